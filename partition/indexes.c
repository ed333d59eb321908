/* The indexes, once they are chosen. They wait in the store's section, and come back for each pass
 * that deals arcs. If they do not fit, the edges instead go once through two relays, one to look up
 * each end, and make a new spool. */
#include "job.h"

#include "context.h"
#include "fail.h"
#include "relay.h"

#define AT_ONCE 1024
#define AHEAD 16 /* lookups between fetching a cache line and using it */

typedef struct saving {
    store_writer *writer;
    section section;
    const uint32_t *numbers;
} saving;

static weir_status save_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const saving *saving = data;
    return store_writer_append(saving->writer, saving->section, saving->numbers + first,
                               sizeof(uint32_t) * (end - first), error);
}

static weir_status save(const job *job, section section, weir_array *array, weir_error *error) {
    return weir_array_walk(&(weir_use){array, false}, 1, save_range,
                           &(saving){job->writer, section, weir_array_entries(array)}, error);
}

weir_status job_save_indexes(job *job, weir_error *error) {
    TRY(save(job, SECTION_INDEXES, job->indexes, error));
    job->spool_has_indexes = job->writer->header.order == WEIR_ORDER_INPUT;
    if (!job->spool_has_indexes) {
        weir_array *positions = job->out_degrees; /* which are no longer needed */
        TRY(array_scatter(positions, job->indexes, NULL, job->scratch_folder, error));
        TRY(save(job, SECTION_POSITIONS, positions, error));
    }
    job_free_arrays(job);
    return WEIR_OK;
}

/* A record is the end to look up, the other end, and any weight. */
typedef struct relabeller {
    job *job;
    size_t words; /* of 4 bytes, in a record */
    weir_relay *sources, *targets;
    spool fresh;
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
    weir_relay_send(relabeller->sources, batch->packed, batch->count);
    return WEIR_OK;
}

static weir_status look_up_sources(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    const relabeller *relabeller = data;
    const uint32_t *indexes = weir_array_entries(relabeller->job->indexes);
    const uint32_t *record = delivery->records;
    size_t words = relabeller->words;
    for (size_t left = delivery->count, count; left > 0; left -= count) {
        uint32_t turned[4 * AT_ONCE];
        count = MIN(left, AT_ONCE);
        for (uint32_t *next = turned; next < turned + count * words;
             next += words, record += words) {
            next[0] = record[1];
            next[1] = indexes[record[0]];
            if (words > 2)
                memcpy(next + 2, record + 2, sizeof(double));
        }
        weir_relay_send(relabeller->targets, turned, count);
    }
    return WEIR_OK;
}

static weir_status look_up_targets(void *data, const weir_delivery *delivery, weir_error *error) {
    relabeller *relabeller = data;
    const uint32_t *indexes = weir_array_entries(relabeller->job->indexes);
    const uint32_t *record = delivery->records;
    size_t words = relabeller->words;
    for (size_t left = delivery->count; left > 0; left--, record += words) {
        __builtin_prefetch(&indexes[record[MIN(AHEAD, left - 1) * words]]);
        weir_arc edge = {record[1], indexes[record[0]], 1};
        if (words > 2)
            memcpy(&edge.weight, record + 2, sizeof edge.weight);
        TRY(spool_put(&relabeller->fresh, relabeller->batch, edge, error));
    }
    return WEIR_OK;
}

static weir_status relabel(relabeller *relabeller, arena *arena, weir_error *error) {
    job *job = relabeller->job;
    weir_relay_options options = {
        4 * relabeller->words, {{job->indexes, false}}, look_up_sources, .data = relabeller};
    TRY(job_create_relay(job, &options, &relabeller->sources, error));
    options.receive = look_up_targets;
    TRY(job_create_relay(job, &options, &relabeller->targets, error));
    job->spool->last_use = true;
    TRY(job_replay_positions(job, spool_workers(job->spool, 0), "renumbering the edges", send_batch,
                             relabeller, error));
    spool_close(job->spool);
    TRY(weir_report_progress(arena->context, "renumbering the sources", -1, error));
    TRY(weir_relay_flush(relabeller->sources, error));

    relabeller->batch = arena_take(arena, 1, sizeof(edge_batch));
    TRY(arena_check(arena, error));
    relabeller->batch->weighted = job->spool->weighted;
    TRY(spool_open(&relabeller->fresh, arena->context, job->scratch_folder, error));
    TRY(weir_report_progress(arena->context, "renumbering the targets", -1, error));
    TRY(weir_relay_flush(relabeller->targets, error));
    return spool_add(&relabeller->fresh, relabeller->batch, error);
}

static weir_status load_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const job *job = data;
    uint32_t *indexes = weir_array_entries(job->indexes);
    return file_read(&job->writer->parts[SECTION_INDEXES], sizeof *indexes * first, indexes + first,
                     sizeof *indexes * (end - first), error);
}

weir_status job_load_indexes(job *job, weir_error *error) {
    if (job->spool_has_indexes)
        return WEIR_OK;
    TRY(job_create_array(job, sizeof(uint32_t), &job->indexes, error));
    TRY(weir_array_walk(&(weir_use){job->indexes, true}, 1, load_range, job, error));
    if (!weir_array_is_paged(job->indexes))
        return WEIR_OK;
    arena arena = {.context = job->arena.context};
    relabeller relabeller = {.job = job, .words = job->spool->weighted ? 4 : 2};
    weir_status status = relabel(&relabeller, &arena, error);
    weir_relay_free(relabeller.sources);
    weir_relay_free(relabeller.targets);
    arena_release(&arena);
    spool_replace(job->spool, &relabeller.fresh);
    job->spool_has_indexes = true;
    job_free_arrays(job);
    return status;
}
