/* An array shuffle turns random access into a few passes. It takes records that begin with a
 * uint32_t, the number of an entry, and hands each to a receiver while that entry of its arrays is
 * held. If none of them is paged it does so at once, on the sender's thread. Otherwise records
 * wait, on disk if need be, and a flush delivers them one window of entries at a time, from the
 * last to the first.
 */
#ifndef WEIR_ARRAY_SHUFFLE_H
#define WEIR_ARRAY_SHUFFLE_H

#include "pager.h"

typedef struct array_shuffle array_shuffle;

typedef struct shuffle_delivery {
    const void *records; /* in no fixed order, and aligned as an array of them is */
    size_t count;
    uint32_t first, end; /* the window that they are for */
} shuffle_delivery;

typedef struct shuffle_options {
    size_t record_size;        /* a multiple of 4, up to 1024 */
    array_use uses[MOST_USES]; /* at least one; the rest are NULL */
    /* It may send to another shuffle, and with `whole_windows` to this one. */
    weir_status (*receive)(void *data, const shuffle_delivery *delivery, weir_error *error);
    void *data;
    bool whole_windows; /* hold all of a window, not only the entries that have records */
    bool parallel;      /* a flush may call the receiver on several threads at once */
} shuffle_options;

/* One whose records wait takes an eighth of the free budget, and half while it is flushed. The
 * caller frees `*created` even after a failure. */
weir_status array_shuffle_create(const shuffle_options *options, array_shuffle **created,
                                 weir_error *error);
void array_shuffle_free(array_shuffle *shuffle);

/* Between flushes: puts an array in the place of one of the same shape among the `uses`. */
void array_shuffle_replace(array_shuffle *shuffle, size_t use, entry_array *array);

/* For any thread, in any callback. The next flush reports a failure. */
void array_shuffle_send(array_shuffle *shuffle, const void *records, size_t count);

/* Delivers every record, those sent meanwhile too. After a failure it can only be freed. */
weir_status array_shuffle_flush(array_shuffle *shuffle, weir_error *error);

/* For callers that plan their memory and have a pager. */
typedef struct shuffle_plan {
    const char *scratch_folder; /* NULL for the usual one */
    uint64_t buffer_bytes;      /* more is taken if the windows are many */
    uint64_t pager_bytes;       /* of the pagers that will flush it */
} shuffle_plan;

/* At most what a shuffle takes from the budget, for `count` entries with `paged_bits` in each. */
uint64_t shuffle_bytes(shuffle_plan plan, uint32_t count, uint64_t paged_bits);

weir_status array_shuffle_create_planned(const shuffle_options *options, shuffle_plan plan,
                                         array_shuffle **created, weir_error *error);

weir_status array_shuffle_flush_on(array_shuffle *shuffle, pager *pager, weir_error *error);

/* Sends questions: each a key that is in range, and then a place in the output, as uint32_t. */
typedef weir_status array_asker(void *data, array_shuffle *questions, weir_error *error);

/* As array_gather, for keys that are in no array. It makes two shuffles by the plan, and flushes
 * them on `pager` unless that is NULL. */
weir_status array_gather_asked(entry_array *output, entry_array *values, shuffle_plan plan,
                               pager *pager, array_asker *asker, void *data, weir_error *error);

/* Sets output[keys[i]] to values[i], or with no `values` to i. All have entries of 4 bytes, and the
 * keys are in range and all differ. */
weir_status array_scatter(entry_array *output, entry_array *keys, entry_array *values,
                          const char *scratch_folder, weir_error *error);

#endif
