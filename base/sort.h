/* Sorting records in memory. A record is `width` 64-bit words, 1 or 2, compared in that order. A
 * sort fails only if `context`, which may be NULL, is cancelled; the records are then lost. */
#ifndef WEIR_SORT_H
#define WEIR_SORT_H

#include "weir.h"

/* Sorts fewer than 2^32 records using `*spare`, which is as large. The two may change places. */
weir_status sort_records(const weir_context *context, uint64_t **records, uint64_t **spare,
                         size_t count, unsigned width, weir_error *error);

/* Sorts records of width 2 by their first words alone, leaving them in `records`. */
weir_status sort_by_key(const weir_context *context, uint64_t *records, uint64_t *spare,
                        size_t count, weir_error *error);

#endif
