/* Breadth-first search. A vertex's first message is its depth, or its parent if those are wanted.
 * Knowing that, the engine pushes from small frontiers, and has the unreached vertices seek a
 * sender in large ones: Beamer, Asanovic and Patterson's direction-optimising search. */
#include "algorithms.h"

// clang-format off
WEIR_SHARED(source,
static inline bool take_depth(weir_visit *vertex) {
    *(uint32_t *)vertex->entries[0] = *(const uint32_t *)vertex->state; /* its rounds */
    return false;
})
// clang-format on

WEIR_SHARED_KERNEL(depths, source, take_depth)

/* The rest of a search that is better taken in parts: a depth may then be corrected later, and so
 * parents come last. */
static weir_status revise(weir_task *task, search *search, weir_error *error) {
    if (!search->buckets.priorities) {
        search->buckets = (weir_buckets){DISTANCES, WEIR_U32, WAITING, .sent = REACHED};
        TRY(weir_bucket_step(task, &search->buckets, FRONTIER, error));
    }
    for (uint32_t hops = WEIR_NONE; search->buckets.count > 0;) {
        if (search->target != WEIR_NONE)
            TRY(weir_get(task, DISTANCES, search->target, &hops, error));
        search->buckets.limit = hops;
        TRY(weir_edge_step(task, REVISE, FRONTIER, FRONTIER, search->buckets.ceiling + 1, error));
        TRY(drop_far(task, search, error));
        TRY(weir_bucket_step(task, &search->buckets, FRONTIER, error));
        TRY(weir_end_round(task, -1, error));
    }
    return search->parents ? weir_edge_step(task, CLAIM_LATER, REACHED, 0, 0, error) : WEIR_OK;
}

static weir_status spread(weir_task *task, search *search, weir_error *error) {
    if (search->rounds == 0)
        TRY(start_search(task, search, error));
    for (uint32_t hops = WEIR_NONE; search->buckets.priorities || !weir_is_empty(task, FRONTIER);) {
        if (!search->buckets.priorities && search->rounds + 1.0 > search->within)
            break;
        if (search->buckets.priorities || weir_is_scattered(task))
            return revise(task, search, error);
        if (search->target != WEIR_NONE)
            TRY(weir_get(task, DISTANCES, search->target, &hops, error));
        if (hops != WEIR_NONE)
            break;
        TRY(weir_edge_step(task, search->parents ? CLAIM : SPREAD, FRONTIER, FRONTIER,
                           ++search->rounds, error));
        if (search->parents)
            TRY(weir_vertex_step(task, &(weir_vertex_work){depths, {DISTANCES}, .from = FRONTIER},
                                 NULL, error));
        TRY(weir_end_round(task, -1, error));
    }
    return WEIR_OK;
}

static weir_status run(weir_task *task, void *state, weir_error *error) {
    search *search = state;
    TRY(search->nearest == NEAREST_BEGUN ? WEIR_OK : spread(task, search, error));
    return find_nearest(task, search, error);
}

static const weir_job bfs = {
    .name = "BFS",
    .run = run,
    .arrays[DISTANCES].size = sizeof(uint32_t),
    .sets = WAITING,
    .flows = {[SPREAD] = {.reduce = WEIR_MIN, .inbox = DISTANCES, .once = true},
              [CLAIM] = CLAIMING(),
              [CLAIM_LATER] = CLAIMING(.guard = DISTANCES, .rule = WEIR_ONE_MORE),
              [REVISE] = {.reduce = WEIR_MIN, .inbox = DISTANCES, .skips_loops = true}},
    .result = DISTANCES,
    .kind = WEIR_HOPS,
    .checkpoints = true};

weir_status weir_bfs(weir_graph *graph, const weir_search_options *options, weir_result **hops,
                     weir_error *error) {
    weir_job job = bfs;
    job.state = &(search){.lightest = 1};
    job.state_size = sizeof(search);
    return run_search(graph, options, &job, hops, error);
}

weir_status weir_bfs_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_job_needs(graph, &bfs, needs, error);
}
