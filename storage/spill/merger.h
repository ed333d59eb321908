/* The disk half of an external sort: sorted runs go in, and one sorted stream comes out, through a
 * fixed amount of memory and one file. Records are as in sort.h. */
#ifndef WEIR_MERGER_H
#define WEIR_MERGER_H

#include "budget.h"
#include "file.h"

#define MERGER_BYTES (MIB + 64 * KIB) /* of the budget */

typedef struct merger merger;

weir_status merger_create(weir_context *context, const char *scratch_folder, unsigned width,
                          merger **created, weir_error *error);
void merger_free(merger *merger);

/* Any thread may add a run, until the first merger_read. */
weir_status merger_add(merger *merger, const uint64_t *records, size_t count, weir_error *error);

/* The next records in order: fewer than `capacity` only at the end. */
weir_status merger_read(merger *merger, uint64_t *records, size_t capacity, size_t *count,
                        weir_error *error);

#endif
