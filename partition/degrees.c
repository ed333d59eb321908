/* Counting each vertex's arcs, through shuffles. */
#include "job.h"

#include "context.h"
#include "fail.h"

#include <stdlib.h>

#define AHEAD 32 /* counts between fetching a cache line and using it */

typedef struct counter {
    job *job;
    array_shuffle *sources, *targets; /* one and the same in an undirected graph */
} counter;

static weir_status count_ends(void *data, const shuffle_delivery *delivery, weir_error *error) {
    uint32_t *degrees = data;
    const uint32_t *positions = delivery->records;
    size_t count = delivery->count;
    bool fits = true;
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&degrees[positions[MIN(i + AHEAD, count - 1)]], 1);
        fits &= __atomic_fetch_add(&degrees[positions[i]], 1, __ATOMIC_RELAXED) != UINT32_MAX;
    }
    return fits ? WEIR_OK
                : weir_fail(error, WEIR_BAD_INPUT, "a vertex has more than the limit of %u edges",
                            UINT32_MAX);
}

/* Sends one end of each edge, but of loops only if `loops`, and returns how many. */
static size_t send_ends(array_shuffle *shuffle, edge_batch *batch, bool targets, bool loops) {
    const uint64_t *ends = targets ? batch->targets : batch->sources;
    uint32_t *positions = (uint32_t *)batch->packed;
    size_t count = 0;
    for (size_t i = 0, edges = batch->count; i < edges; i++) {
        positions[count] = (uint32_t)ends[i];
        count += loops || batch->sources[i] != batch->targets[i];
    }
    array_shuffle_send(shuffle, positions, count);
    return count;
}

static void measure_gaps(job *job, const edge_batch *batch) {
    uint64_t gaps = 0;
    uint64_t bits = 0;
    uint64_t far = 0;
    for (size_t i = 0; i < batch->count; i++) {
        uint64_t gap = (uint64_t)llabs((int64_t)(batch->sources[i] - batch->targets[i]));
        gaps += gap > 0;
        far += gap > NEAR_GAP;
        bits += bit_width(2 * gap + 1) - 1; /* which needs no test for 0 */
    }
    job->gaps += gaps;
    job->gap_bits += bits;
    job->far_gaps += far;
}

static weir_status count_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    (void)error;
    const counter *counter = data;
    store_header *header = &counter->job->writer->header;
    bool reverse = counter->job->options->reverse;
    bool loops = !counter->job->options->drop_loops;
    measure_gaps(counter->job, batch);
    size_t kept = send_ends(counter->sources, batch, reverse, loops);
    /* An undirected loop is one arc, so only one of its ends counts. */
    send_ends(counter->targets, batch, !reverse, loops && header->directed);
    __atomic_fetch_add(&header->loops_dropped, batch->count - kept, __ATOMIC_RELAXED);
    return WEIR_OK;
}

static weir_status open_shuffle(const job *job, entry_array *degrees, array_shuffle **shuffle,
                                weir_error *error) {
    shuffle_options options = {
        sizeof(uint32_t), {{degrees, true}}, count_ends, .data = degrees->bytes};
    return array_shuffle_create_planned(&options, job_shuffle_plan(job), shuffle, error);
}

static weir_status count(counter *counter, weir_error *error) {
    job *job = counter->job;
    bool directed = job->writer->header.directed;
    TRY(job_create_array(job, sizeof(uint32_t), &job->out_degrees, error));
    job->in_degrees = job->out_degrees;
    if (directed)
        TRY(job_create_array(job, sizeof(uint32_t), &job->in_degrees, error));
    TRY(open_shuffle(job, job->out_degrees, &counter->sources, error));
    counter->targets = counter->sources;
    if (directed)
        TRY(open_shuffle(job, job->in_degrees, &counter->targets, error));
    TRY(spool_replay_edges(job->spool, NULL, spool_workers(job->spool, 0), "counting degrees",
                           count_batch, counter, error));
    TRY(array_shuffle_flush(counter->sources, error));
    return array_shuffle_flush(counter->targets, error);
}

weir_status job_count_degrees(job *job, weir_error *error) {
    counter counter = {.job = job};
    weir_status status = count(&counter, error);
    if (counter.targets != counter.sources)
        array_shuffle_free(counter.targets);
    array_shuffle_free(counter.sources);
    return status;
}
