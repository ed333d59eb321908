/* Core numbers by peeling. Vertices with at most k neighbours left leave the graph, which takes a
 * neighbour from each of theirs, and k rises to the least degree that is left when no more leave.
 */
#include "algorithms.h"

enum { DEGREES = 1, CORES };
enum { LEAVING = 1, STAYING };
enum { COUNT = 1 };

// clang-format off
WEIR_SHARED(source,
enum { LEFT = 1 << 30 }; /* no core number has this bit, since there are too few edges */

static inline bool leaves(weir_visit *vertex) {
    const uint32_t *degree = vertex->entries[0], *k = vertex->state;
    uint32_t *core = vertex->entries[1];
    bool now = *core == 0 && *degree <= *k;
    if (now)
        *core = *k | LEFT;
    return now;
}

static inline bool stays(weir_visit *vertex) {
    const uint32_t *degree = vertex->entries[0], *core = vertex->entries[1];
    if (*core == 0 && *degree < vertex->least)
        vertex->least = *degree;
    return *core == 0;
}

static inline bool unmark(weir_visit *vertex) {
    *(uint32_t *)vertex->entries[0] &= ~(uint32_t)LEFT;
    return false;
})
// clang-format on

WEIR_SHARED_KERNEL(leaving, source, leaves)
WEIR_SHARED_KERNEL(staying, source, stays)
WEIR_SHARED_KERNEL(unmarking, source, unmark)

static weir_status peel(weir_task *task, void *state, weir_error *error) {
    uint32_t *k = state;
    weir_tally all, left;
    TRY(weir_edge_step(task, COUNT, WEIR_ALL, 0, 1, error));
    TRY(weir_vertex_step(task, &(weir_vertex_work){staying, {DEGREES, CORES}, .to = STAYING}, &all,
                         error));
    for (left = all; left.count > 0;) {
        *k = (uint32_t)left.least;
        for (unsigned from = STAYING;; from = LEAVING) {
            TRY(weir_vertex_step(
                task, &(weir_vertex_work){leaving, {DEGREES, CORES}, .from = from, .to = LEAVING},
                NULL, error));
            if (weir_is_empty(task, LEAVING))
                break;
            TRY(weir_edge_step(task, COUNT, LEAVING, LEAVING, -1, error));
            TRY(weir_end_round(task, 1 - (double)left.count / (double)all.count, error));
        }
        TRY(weir_vertex_step(
            task, &(weir_vertex_work){staying, {DEGREES, CORES}, .from = STAYING, .to = STAYING},
            &left, error));
    }
    return weir_vertex_step(task, &(weir_vertex_work){unmarking, .arrays = {CORES}}, NULL, error);
}

static const weir_job kcore = {
    .name = "k-core",
    .run = peel,
    .state_size = sizeof(uint32_t),
    .arrays = {[DEGREES].size = sizeof(uint32_t), [CORES].size = sizeof(uint32_t)},
    .sets = STAYING,
    .flows[COUNT] = {.reduce = WEIR_SUM, .inbox = DEGREES, .skips_loops = true},
    .result = CORES,
    .kind = WEIR_COUNTS,
    .column = "core",
    .simple = true};

weir_status weir_kcore(weir_graph *graph, weir_result **cores, weir_error *error) {
    return weir_job_run(graph, &kcore, cores, error);
}

weir_status weir_kcore_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_job_needs(graph, &kcore, needs, error);
}
