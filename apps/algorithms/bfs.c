/* Breadth-first search. A vertex's first message is its depth. Knowing that, the engine pushes
 * from small frontiers and pulls into unreached vertices from large ones, stopping each at its
 * first message: Beamer, Asanovic and Patterson's direction-optimising search. */
#include "algorithms.h"

// clang-format off
WEIR_SHARED(source,
static inline bool start(weir_vertex *vertex, uint32_t *hops) {
    const uint32_t *root = vertex->parameters;
    *hops = vertex->index == *root ? 0 : WEIR_NONE;
    return *hops == 0;
}

static inline bool apply(weir_vertex *vertex, uint32_t *hops, uint32_t received) {
    (void)vertex;
    if (*hops != WEIR_NONE)
        return false;
    *hops = received;
    return true;
}

static inline uint32_t send(weir_vertex *vertex, const uint32_t *hops) {
    (void)vertex;
    return *hops + 1;
})
// clang-format on

WEIR_VERTEX_PHASE(vertex_phase, source, uint32_t, uint32_t, uint32_t, start, apply, send)

static bool target_is_reached(void *data, weir_round *round) {
    (void)data;
    return round->watched && *(const uint32_t *)round->watched != WEIR_NONE;
}

static const weir_program program = {.name = "BFS",
                                     .reduce = WEIR_MIN,
                                     .trigger = WEIR_ON_FIRST_MESSAGE,
                                     .vertex_phase = &vertex_phase,
                                     .kind = WEIR_HOPS,
                                     .done = target_is_reached};

weir_status weir_bfs(weir_graph *graph, const weir_search_options *options, weir_result **hops,
                     weir_error *error) {
    return run_search(graph, options, program, hops, error);
}

weir_status weir_bfs_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_program_needs(graph, &program, needs, error);
}
