/* Counting each vertex's arcs, through shuffles. A batch's ends are first added up in a small
 * table, since most inputs name the same vertices again and again. */
#include "job.h"

#include "context.h"
#include "fail.h"

#include <stdlib.h>

#define AHEAD 32 /* counts between fetching a cache line and using it */

#define RECENT 1024

typedef struct tally {
    uint32_t position, count;
} tally;

typedef struct counter {
    job *job;
    array_shuffle *sources, *targets; /* one and the same in an undirected graph */
} counter;

static weir_status count_ends(void *data, const shuffle_delivery *delivery, weir_error *error) {
    uint32_t *degrees = data;
    const tally *tallies = delivery->records;
    bool fits = true;
    for (size_t i = 0, count = delivery->count; i < count; i++) {
        __builtin_prefetch(&degrees[tallies[MIN(i + AHEAD, count - 1)].position], 1);
        fits &= __atomic_fetch_add(&degrees[tallies[i].position], tallies[i].count,
                                   __ATOMIC_RELAXED) <= UINT32_MAX - tallies[i].count;
    }
    return fits ? WEIR_OK
                : weir_fail(error, WEIR_BAD_INPUT, "a vertex has more than the limit of %u edges",
                            UINT32_MAX);
}

/* Sends one end of each edge, but of loops only if `loops`. A tally is a word here, with its count
 * on top. */
static void send_ends(array_shuffle *shuffle, edge_batch *batch, bool targets, bool loops) {
    const uint64_t *ends = targets ? batch->targets : batch->sources;
    uint64_t recent[RECENT] = {0};
    uint64_t *tallies = (uint64_t *)batch->packed;
    size_t count = 0;
    for (size_t i = 0, edges = batch->count; i < edges; i++) {
        uint64_t held = tallies[count] = recent[ends[i] % RECENT];
        uint64_t same = -(uint64_t)((uint32_t)held == ends[i]);
        count += (held & ~same) >> 32 > 0;
        recent[ends[i] % RECENT] =
            (ends[i] | (held & same)) +
            ((uint64_t)(loops | (batch->sources[i] != batch->targets[i])) << 32);
    }
    for (size_t i = 0; i < RECENT; i++) {
        tallies[count] = recent[i];
        count += recent[i] >> 32 > 0;
    }
    array_shuffle_send(shuffle, tallies, count);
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
    if (job->options->drop_loops)
        __atomic_fetch_add(&job->writer->header.loops_dropped, batch->count - gaps,
                           __ATOMIC_RELAXED);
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
    send_ends(counter->sources, batch, reverse, loops);
    /* An undirected loop is one arc, so only one of its ends counts. */
    send_ends(counter->targets, batch, !reverse, loops && header->directed);
    return WEIR_OK;
}

static weir_status open_shuffle(const job *job, entry_array *degrees, array_shuffle **shuffle,
                                weir_error *error) {
    shuffle_options options = {
        sizeof(tally), {{degrees, true}}, count_ends, .data = degrees->bytes, .parallel = true};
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
    TRY(spool_replay(job->spool, (replay){"counting degrees", count_batch, .data = counter},
                     error));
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
