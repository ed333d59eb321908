/* Core numbers by peeling. Vertices with at most k neighbours left leave the graph, which takes a
 * neighbour from each of theirs, and k rises to the least degree that is left when no more leave.
 */
#include "algorithms.h"

enum { DEGREES = 1, CORES };
enum { LEAVING = 1, STAYING };
enum { COUNT = 1 };

// clang-format off
WEIR_SHARED(source,
/* One that leaves with a core number of 0 has no neighbour to wake it again. */
static inline bool leaves(weir_visit *vertex) {
    const uint32_t *degree = vertex->entries[0], *k = vertex->state;
    uint32_t *core = vertex->entries[1];
    bool now = *degree <= *k && *core == 0;
    if (now)
        *core = *k;
    return now;
}

/* Once no more leave, those with at most k neighbours are those that have left. */
static inline bool stays(weir_visit *vertex) {
    const uint32_t *degree = vertex->entries[0], *k = vertex->state;
    if (*degree > *k && *degree < vertex->least)
        vertex->least = *degree;
    return *degree > *k;
})
// clang-format on

WEIR_SHARED_KERNEL(leaving, source, leaves)
WEIR_SHARED_KERNEL(staying, source, stays)

typedef struct peeling {
    uint32_t k; /* first, for shared code */
    uint32_t counts_degrees;
} peeling;

static weir_status peel(weir_task *task, void *data, weir_error *error) {
    peeling *state = data;
    weir_tally all;
    TRY(weir_vertex_step(task, &(weir_vertex_work){.to = STAYING}, &all, error));
    TRY(state->counts_degrees ? weir_edge_step(task, COUNT, WEIR_ALL, 0, 1, error) : WEIR_OK);
    for (weir_tally left = {.count = all.count, .least = 0}; left.count > 0;) {
        state->k = (uint32_t)left.least;
        for (unsigned from = STAYING;; from = LEAVING) {
            TRY(weir_vertex_step(
                task, &(weir_vertex_work){leaving, {DEGREES, CORES}, from, LEAVING, .read_only = 1},
                NULL, error));
            if (weir_is_empty(task, LEAVING))
                break;
            TRY(weir_edge_step(task, COUNT, LEAVING, LEAVING, -1, error));
            TRY(weir_end_round(task, 1 - (double)left.count / (double)all.count, error));
        }
        TRY(weir_vertex_step(
            task, &(weir_vertex_work){staying, {DEGREES}, STAYING, STAYING, .read_only = 1}, &left,
            error));
    }
    return WEIR_OK;
}

/* The stored degrees include loops. */
static weir_job job_for(const weir_graph *graph, peeling *state) {
    *state = (peeling){.counts_degrees = weir_graph_describe(graph)->loops > 0};
    return (weir_job){
        "k-core",
        peel,
        state,
        sizeof *state,
        .arrays = {[DEGREES] = {sizeof(uint32_t),
                                .start = state->counts_degrees ? WEIR_ZEROS : WEIR_OUT_DEGREES},
                   [CORES].size = sizeof(uint32_t)},
        .sets = STAYING,
        .flows[COUNT] = {.reduce = WEIR_SUM,
                         .inbox = DEGREES,
                         .skips_loops = true,
                         .receivers = STAYING},
        .result = CORES,
        .kind = WEIR_COUNTS,
        .column = "core",
        .simple = true};
}

weir_status weir_kcore(weir_graph *graph, weir_result **cores, weir_error *error) {
    peeling state;
    weir_job job = job_for(graph, &state);
    return weir_job_run(graph, &job, cores, error);
}

weir_status weir_kcore_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    peeling state;
    weir_job job = job_for(graph, &state);
    return weir_job_needs(graph, &job, needs, error);
}
