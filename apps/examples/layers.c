/* The layers of a graph of dependencies, by Kahn's method: docs/writing-algorithms.md goes through
 * this file. A vertex is ready when all those with an arc to it have their layers. */
#include "examples.h"

enum { WAITING = 1, LAYERS }; /* arrays */
enum { READY = 1 };           /* sets */
enum { COUNT = 1 };           /* flows */

// clang-format off
WEIR_SHARED(source,
static inline bool place(weir_visit *vertex) {
    const uint32_t *waiting = vertex->entries[0], *current = vertex->state;
    uint32_t *layer = vertex->entries[1];
    *layer = *waiting == 0 ? *current : WEIR_NONE;
    return *waiting == 0;
})
// clang-format on

WEIR_SHARED_KERNEL(placing, source, place)

static weir_status peel(weir_task *task, void *state, weir_error *error) {
    uint32_t *current = state;
    weir_vertex_work work = {placing, {WAITING, LAYERS}, .from = WEIR_ALL, .to = READY};
    WEIR_TRY(weir_edge_step(task, COUNT, WEIR_ALL, 0, 1, error));
    WEIR_TRY(weir_vertex_step(task, &work, NULL, error));
    work.from = READY;
    while (!weir_is_empty(task, READY)) {
        ++*current;
        WEIR_TRY(weir_edge_step(task, COUNT, READY, READY, -1, error));
        WEIR_TRY(weir_vertex_step(task, &work, NULL, error));
        WEIR_TRY(weir_end_round(task, -1, error));
    }
    return WEIR_OK;
}

static const weir_job job = {
    .name = "layers",
    .run = peel,
    .state_size = sizeof(uint32_t),
    .arrays = {[WAITING].size = sizeof(uint32_t), [LAYERS].size = sizeof(uint32_t)},
    .sets = READY,
    .flows[COUNT] = {WEIR_OUT_ARCS, WEIR_U32, .reduce = WEIR_SUM, .inbox = WAITING},
    .result = LAYERS,
    .kind = WEIR_HOPS,
    .column = "layer"};

weir_status layers(weir_graph *graph, weir_result **result, weir_error *error) {
    return weir_job_run(graph, &job, result, error);
}
