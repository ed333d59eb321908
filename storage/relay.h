/* The library's side of weir_relay, for callers that plan their memory and have a pager. */
#ifndef WEIR_RELAY_H
#define WEIR_RELAY_H

#include "pager.h"

typedef struct relay_plan {
    const char *scratch_folder; /* NULL for the usual one */
    uint64_t buffer_bytes;      /* more is taken if the windows are many */
    uint64_t pager_bytes;       /* of the pagers that will flush it */
} relay_plan;

/* At most what a relay takes from the budget, for `count` entries with `paged_bits` in each. */
uint64_t relay_bytes(relay_plan plan, uint32_t count, uint64_t paged_bits);

/* The caller frees `*created` even after a failure. */
weir_status relay_create(const weir_relay_options *options, relay_plan plan, weir_relay **created,
                         weir_error *error);

weir_status relay_flush(weir_relay *relay, pager *pager, weir_error *error);

/* Sets output[keys[i]] to values[i], or with no `values` to i. All have entries of 4 bytes, and the
 * keys are in range. */
weir_status array_scatter(weir_array *output, weir_array *keys, weir_array *values,
                          const char *scratch_folder, weir_error *error);

#endif
