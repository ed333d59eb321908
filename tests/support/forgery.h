/* Changing a store's bytes in memory so that only its contents can give the change away. The fuzz
 * target uses this too, so it needs nothing of Check. */
#ifndef WEIR_TEST_FORGERY_H
#define WEIR_TEST_FORGERY_H

#include "format.h"

/* Where byte `offset` of a section lies in the file. */
uint64_t forgery_place(const store_header *header, section section, uint64_t offset);

/* Makes every checksum valid, as far as the header and the tile table say where they are. */
void forgery_seal(uint8_t *store, size_t size);

#endif
