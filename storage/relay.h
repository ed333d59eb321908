/* A relay turns random access into a few passes. It takes records that begin with a uint32_t, the
 * number of an entry, and hands each to a receiver while that entry of its arrays is held. If none
 * of them is paged it does so at once, on the sender's thread. Otherwise records wait, on disk if
 * need be, and a flush delivers them one window of entries at a time, from the last to the first.
 */
#ifndef WEIR_RELAY_H
#define WEIR_RELAY_H

#include "pager.h"

typedef struct weir_relay weir_relay;

typedef struct weir_delivery {
    const void *records; /* in no fixed order, and aligned as an array of them is */
    size_t count;
    uint32_t first, end; /* the window that they are for */
} weir_delivery;

typedef struct weir_relay_options {
    size_t record_size;           /* a multiple of 4, up to 1024 */
    weir_use uses[WEIR_MAX_USES]; /* at least one; the rest are NULL */
    /* It may call the library, and send to any relay. */
    weir_status (*receive)(void *data, const weir_delivery *delivery, weir_error *error);
    void *data;
    bool waits;         /* for a flush, even when no array is paged */
    bool whole_windows; /* hold all of a window, not only the entries that have records */
} weir_relay_options;

/* One whose records wait takes an eighth of the free budget, and half while it is flushed. */
weir_status weir_relay_create(const weir_relay_options *options, weir_relay **relay,
                              weir_error *error);
void weir_relay_free(weir_relay *relay);

/* For any thread, in any callback. The next flush reports a failure. */
void weir_relay_send(weir_relay *relay, const void *records, size_t count);

/* Delivers every record, those sent meanwhile too, on the caller's thread. */
weir_status weir_relay_flush(weir_relay *relay, weir_error *error);

/* For callers that plan their memory and have a pager. */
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
