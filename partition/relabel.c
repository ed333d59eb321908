/* With paged labels, the edges go through two shuffles, one to look up each end. A record is the
 * end to look up, the other end, and any weight. */
#include "job.h"

#include "context.h"
#include "fail.h"

#define AT_ONCE 1024
#define AHEAD 16 /* lookups between fetching a cache line and using it */

typedef struct relabeller {
    entry_array *labels;
    spool_visitor *visitor;
    void *data;
    size_t words; /* of 4 bytes, in a record */
    array_shuffle *sources, *targets;
    edge_batch *batch;
} relabeller;

static weir_status send_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    (void)error;
    const relabeller *relabeller = data;
    uint32_t *record = (uint32_t *)batch->packed;
    for (size_t i = 0, count = batch->count; i < count; i++, record += relabeller->words) {
        record[0] = (uint32_t)batch->sources[i];
        record[1] = (uint32_t)batch->targets[i];
        if (batch->weighted)
            memcpy(record + 2, &batch->weights[i], sizeof(double));
    }
    array_shuffle_send(relabeller->sources, batch->packed, batch->count);
    return WEIR_OK;
}

static weir_status look_up_sources(void *data, const shuffle_delivery *delivery,
                                   weir_error *error) {
    (void)error;
    const relabeller *relabeller = data;
    const uint32_t *labels = array_entries(relabeller->labels);
    const uint32_t *record = delivery->records;
    size_t words = relabeller->words;
    for (size_t left = delivery->count, count; left > 0; left -= count) {
        uint32_t turned[4 * AT_ONCE];
        count = MIN(left, AT_ONCE);
        for (uint32_t *next = turned; next < turned + count * words;
             next += words, record += words) {
            next[0] = record[1];
            next[1] = labels[record[0]];
            if (words > 2)
                memcpy(next + 2, record + 2, sizeof(double));
        }
        array_shuffle_send(relabeller->targets, turned, count);
    }
    return WEIR_OK;
}

static weir_status look_up_targets(void *data, const shuffle_delivery *delivery,
                                   weir_error *error) {
    const relabeller *relabeller = data;
    const uint32_t *labels = array_entries(relabeller->labels);
    const uint32_t *record = delivery->records;
    edge_batch *batch = relabeller->batch;
    size_t words = relabeller->words;
    for (size_t left = delivery->count; left > 0; left--, record += words) {
        __builtin_prefetch(&labels[record[MIN(AHEAD, left - 1) * words]]);
        batch->sources[batch->count] = record[1];
        batch->targets[batch->count] = labels[record[0]];
        if (words > 2)
            memcpy(&batch->weights[batch->count], record + 2, sizeof(double));
        if (++batch->count == BATCH_EDGES) {
            TRY(relabeller->visitor(relabeller->data, 0, batch, error));
            batch->count = 0;
        }
    }
    return WEIR_OK;
}

static weir_status pass(relabeller *relabeller, spool *spool, shuffle_plan plan, const char *stage,
                        arena *arena, weir_error *error) {
    shuffle_options options = {4 * relabeller->words,
                               {{relabeller->labels, false}},
                               look_up_sources,
                               .data = relabeller,
                               .parallel = true};
    TRY(array_shuffle_create_planned(&options, plan, &relabeller->sources, error));
    options.receive = look_up_targets;
    options.parallel = false;
    TRY(array_shuffle_create_planned(&options, plan, &relabeller->targets, error));
    TRY(spool_replay(spool, (replay){stage, send_batch, .data = relabeller}, error));
    spool_close(spool);
    TRY(array_shuffle_flush(relabeller->sources, error));
    relabeller->batch = arena_take(arena, 1, sizeof(edge_batch));
    TRY(arena_check(arena, error));
    relabeller->batch->weighted = spool->weighted;
    TRY(weir_report_progress(arena->context, stage, -1, error));
    TRY(array_shuffle_flush(relabeller->targets, error));
    return relabeller->visitor(relabeller->data, 0, relabeller->batch, error);
}

weir_status relabel(spool *spool, entry_array *labels, shuffle_plan plan, const char *stage,
                    spool_visitor *visitor, void *data, weir_error *error) {
    spool->last_use = true;
    if (!array_is_paged(labels))
        return spool_replay(spool, (replay){stage, visitor, data, .labels = labels}, error);
    arena arena = {.context = spool->shuffle.context};
    relabeller relabeller = {labels, visitor, data, .words = spool->weighted ? 4 : 2};
    weir_status status = pass(&relabeller, spool, plan, stage, &arena, error);
    array_shuffle_free(relabeller.sources);
    array_shuffle_free(relabeller.targets);
    arena_release(&arena);
    return status;
}
