/* Breadth-first search. A vertex's first message is its depth. Knowing that, the engine pushes
 * from small frontiers, and has the unreached vertices seek a sender in large ones: Beamer,
 * Asanovic and Patterson's direction-optimising search. */
#include "algorithms.h"

static weir_status spread(weir_task *task, void *state, weir_error *error) {
    search *search = state;
    if (search->rounds == 0) {
        TRY(weir_put(task, DISTANCES, search->source, &(uint32_t){0}, error));
        TRY(weir_add(task, FRONTIER, search->source, error));
    }
    for (uint32_t hops = WEIR_NONE; !weir_is_empty(task, FRONTIER);) {
        if (search->target != WEIR_NONE)
            TRY(weir_get(task, DISTANCES, search->target, &hops, error));
        if (hops != WEIR_NONE)
            break;
        if (search->parents)
            TRY(weir_vertex_step(task,
                                 &(weir_vertex_work){.from = FRONTIER, .to = REACHED, .adds = true},
                                 NULL, error));
        TRY(weir_edge_step(task, SPREAD, FRONTIER, FRONTIER, ++search->rounds, error));
        TRY(weir_end_round(task, -1, error));
    }
    return find_parents(task, search, false, error);
}

static const weir_job bfs = {
    .name = "BFS",
    .run = spread,
    .arrays[DISTANCES].size = sizeof(uint32_t),
    .sets = FRONTIER,
    .flows[SPREAD] = {.reduce = WEIR_MIN, .inbox = DISTANCES, .once = true},
    .result = DISTANCES,
    .kind = WEIR_HOPS,
    .checkpoints = true};

weir_status weir_bfs(weir_graph *graph, const weir_search_options *options, weir_result **hops,
                     weir_error *error) {
    weir_job job = bfs;
    job.state = &(search){0};
    job.state_size = sizeof(search);
    return run_search(graph, options, &job, hops, error);
}

weir_status weir_bfs_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_job_needs(graph, &bfs, needs, error);
}
