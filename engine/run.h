/* One run of a vertex program. run.c holds the round loop and plan.c divides the budget. The two
 * phases of a round are in vertices.c and edges.c, with dense rounds in pull.c.
 *
 * Any of the run's arrays may be paged, so every step first has the pager hold what it will touch.
 * With no pager that costs nothing, and a phase is one step. */
#ifndef WEIR_RUN_H
#define WEIR_RUN_H

#include "edge_phase.h"
#include "relay.h"
#include "scan.h"

/* In the order in which they deserve memory. The first three are the bits of the run's sets. */
typedef enum run_array {
    RUN_TOUCHED,  /* by the edge phase; there is none if every vertex is applied */
    RUN_FRONTIER, /* there is none if every round pulls and applies every vertex */
    RUN_WAITING,  /* for a later bucket */
    RUN_INBOX,
    RUN_MESSAGES, /* with one more entry, the identity, for the lanes that have no arc */
    RUN_STATES,
    RUN_OUT_WEIGHTS,
    RUN_INPUTS,
    RUN_ARRAYS
} run_array;

#define RUN_SETS RUN_INBOX

typedef struct run_plan {
    array_shape shapes[RUN_ARRAYS]; /* with no bits for an array that is not needed */
    unsigned workers;
    uint64_t pager_bytes, relay_bytes, list_cache_bytes, shard_cache_bytes;
} run_plan;

/* Of a pager's room, for the part-used pages at the ends of a step. */
#define RUN_RAGGED_BYTES ((2 * RUN_ARRAYS + 2) * ARRAY_PAGE)

static inline uint64_t plan_paged_bits(const run_plan *plan, run_array array) {
    return plan->shapes[array].paged ? plan->shapes[array].entry_bits : 0;
}

/* For each vertex that the edge phase may deliver to. */
static inline uint64_t plan_row_bits(const run_plan *plan) {
    return plan_paged_bits(plan, RUN_INBOX) + plan_paged_bits(plan, RUN_TOUCHED);
}

/* What the vertex phase found in one span. Spans are added up in order, so that sums do not depend
 * on the threads. */
typedef struct span_outcome {
    double sums[WEIR_SUMS];
    uint64_t active;
    list_load load; /* of the active vertices' out-lists */
    /* With buckets. */
    double least_sent, most_sent, least_waiting; /* messages */
    uint64_t waiting, resent;
} span_outcome;

/* Where a run stands between rounds, besides its arrays. */
typedef struct run_mark {
    weir_round round;
    uint64_t sent;  /* messages so far */
    list_load load; /* of the frontier */
    struct bucket_mark {
        double width, end, least_waiting;
        uint64_t waiting;
        uint64_t sent_before; /* it began */
        uint64_t resent;      /* since then: messages from vertices that had sent one, */
        uint64_t resent_seen; /* and as many as that when it last narrowed */
    } bucket;
} run_mark;

#define WORKER_MEMBERS (2 * (size_t)SPAN_VERTICES)

/* Room for each worker in the vertex phase, and for enough of a frontier to keep the disk busy. */
static inline uint64_t run_members(unsigned workers) {
    return MAX(workers, 4) * WORKER_MEMBERS;
}

typedef struct run {
    arena arena;
    weir_graph *graph;
    const weir_program *program;
    message_type message;
    edge_kernels kernels;
    bool pushes;  /* sums of reals never do, since the order of additions would vary */
    bool weights; /* whether the program uses them */

    const struct device_list *devices; /* NULL for none */
    run_plan plan;
    weir_array *arrays[RUN_ARRAYS]; /* the result owns the states */
    vertex_set sets[RUN_SETS];
    pager *pager; /* NULL unless some array is paged */
    void *parameters, *watched;
    run_mark mark;

    uint32_t *spans;        /* those that a pass will take */
    span_outcome *outcomes; /* in the same order */
    uint32_t *starts; /* likewise, and one more: where a span's vertices are among the members */
    uint32_t *members;
    uint16_t *senders; /* by span: how many it has in the frontier, if any */

    unsigned edge_workers; /* that the last edge phase used */
    weir_scan *scan;       /* if the run pushes, */
    weir_relay *relay;     /* and if that is to paged inboxes */
    struct puller *puller; /* once it has been needed */

    struct lane *holder;   /* the device that has the states, messages and inboxes, or NULL */
    double vertex_seconds; /* that the CPU took for the last vertex phase */
} run;

/* ---- plan.c ---- */

weir_memory_needs run_needs(const run *run);

/* Fills the plan, or refuses the budget. */
weir_status run_divide_budget(run *run, weir_error *error);

/* Returns the size of the run's small buffers, and takes them unless `arena` is NULL. */
uint64_t run_take_buffers(run *run, arena *arena, unsigned workers);

/* ---- holding.c ---- */

/* Takes the arrays, with `result` to own the states, and the pager. */
weir_status run_open_arrays(run *run, weir_result **result, weir_error *error);
weir_status run_close_arrays(run *run, weir_status status, weir_error *error);

/* Sets of arrays, as a bit for each. */
#define ARRAY_BIT(array) (1U << (array))
typedef struct run_access {
    unsigned reads, writes;
} run_access;

/* As pager_want. */
bool run_want(const run *run, run_access access, uint32_t first, uint32_t count);

/* Fills `spans` with those of a set, or with all if it is NULL, and returns how many. */
uint32_t run_list_spans(const run *run, const vertex_set *set);

/* Holds as many of `spans` from `first` to `count` as fit, at least one, and sets `*end`. Only the
 * members of `set` are held, unless it is NULL. */
weir_status run_hold_spans(const run *run, const vertex_set *set, run_access access, uint32_t first,
                           uint32_t count, uint32_t *end, weir_error *error);

/* Makes held entries of the inboxes or the messages the identity. */
void run_clear(const run *run, run_array array, uint32_t first, uint32_t count);

/* ---- vertices.c ---- */

/* Starts the vertices in round 0, and later applies their inboxes. Fills the frontier and the mark.
 */
weir_status run_vertex_phase(run *run, weir_error *error);

/* ---- bucket.c ---- */

/* Keeps the vertices that belong to the current bucket, makes the others wait, and returns how many
 * it kept. */
uint32_t bucket_hold_back(const run *run, uint32_t *vertices, uint32_t count,
                          span_outcome *outcome);

/* These two adapt the width: when the frontier has run dry, and after any other vertex phase. */
void bucket_begin(run *run);
void bucket_narrow_if_wasteful(run_mark *mark, const span_outcome *total);

/* ---- edges.c ---- */

/* Opens the scan, the relay and the devices. */
weir_status run_prepare_edges(run *run, weir_error *error);

/* Carries the frontier's messages to the inboxes, and empties the frontier. */
weir_status run_edge_phase(run *run, weir_error *error);

/* What the kernels need to know, for an edge phase on `workers` workers. */
edge_job run_edge_job(const run *run, unsigned workers);

/* ---- opencl/crew.c ---- */

/* Brings the holder's arrays back to the host, if there is a holder. */
weir_status run_reclaim_state(run *run, weir_error *error);

static inline void *run_entry(const run *run, run_array array, size_t vertex) {
    return run->arrays[array]->bytes + vertex * (run->arrays[array]->entry_bits / 8);
}

/* Whether a held entry of the inboxes or the messages is other than the identity. */
static inline bool run_has_message(const run *run, run_array array, uint32_t vertex) {
    const uint8_t *entries = run->arrays[array]->bytes;
    const void *none = &run->kernels.identity;
    return run->kernels.size == 4 ? memcmp(entries + 4 * (size_t)vertex, none, 4) != 0
                                  : memcmp(entries + 8 * (size_t)vertex, none, 8) != 0;
}

static inline bool run_is_paged(const run *run, run_array array) {
    return run->plan.shapes[array].paged;
}

/* The share of the run that is done, by estimate. */
static inline double run_progress(const run *run) {
    const weir_round *round = &run->mark.round;
    if (round->expected_rounds > 0)
        return round->number / round->expected_rounds;
    return run->program->trigger >= WEIR_ON_IMPROVEMENT
               ? (double)run->mark.sent / ((double)run->graph->header.vertices + 1)
               : -1;
}

#endif
