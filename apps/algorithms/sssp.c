/* Shortest paths by Meyer and Sanders's delta-stepping: a vertex whose distance has fallen sends
 * it on, and buckets hold back those that are more than delta past the nearest. */
#include "algorithms.h"

#include <float.h>
#include <math.h>

/* Meyer and Sanders take a delta near weight / degree. Fewer, wider buckets repay the arcs that are
 * then followed twice, and the more so the fewer arcs a vertex has. */
#define DELTA_FACTOR 32

#define VAST 0x1p970 /* no lesser distance overflows when a weight is added */

// clang-format off
WEIR_SHARED(source,
static inline bool has_parent(weir_visit *vertex) {
    return *(const uint32_t *)vertex->entries[0] != WEIR_NONE;
})
// clang-format on

WEIR_SHARED_KERNEL(having_parents, source, has_parent)

/* Parents come from finished distances, so that they depend on the store alone. An arc is *tight*
 * when it lies on a shortest path, and each vertex takes the least index that has a tight arc to it
 * from nearer the source. *Flat* arcs, which add nothing to the distance, could form cycles, so the
 * vertices that have only those are reached by a breadth-first search along them. */
static weir_status find_parents(weir_task *task, bool flat_arcs, weir_error *error) {
    TRY(weir_edge_step(task, CLAIM, REACHED, 0, 0, error));
    if (!flat_arcs)
        return WEIR_OK;
    TRY(weir_vertex_step(
        task,
        &(weir_vertex_work){
            having_parents, {PARENTS}, .from = REACHED, .to = FRONTIER, .read_only = 1},
        NULL, error));
    while (!weir_is_empty(task, FRONTIER))
        TRY(weir_edge_step(task, CLAIM_LATER, FRONTIER, FRONTIER, 0, error));
    return WEIR_OK;
}

static weir_status relax(weir_task *task, void *state, weir_error *error) {
    search *search = state;
    if (search->rounds == 0 && search->nearest != NEAREST_BEGUN) {
        TRY(start_search(task, search, error));
        TRY(weir_bucket_step(task, &search->buckets, FRONTIER, error));
    }
    /* Vertices as near as the target must be settled too: any may be its parent. */
    for (double target = INFINITY; search->buckets.count > 0;) {
        if (search->target != WEIR_NONE)
            TRY(distance_of(task, DISTANCES, search->buckets.type, search->target, &target, error));
        search->buckets.limit = target;
        if (target < search->buckets.floor)
            break;
        TRY(check_round(&search->buckets, search->rounds++, search->vertices, error));
        search->farthest = fmax(search->farthest, search->buckets.ceiling);
        TRY(weir_edge_step(task, SPREAD, FRONTIER, FRONTIER, 0, error));
        TRY(drop_far(task, search, error));
        TRY(weir_bucket_step(task, &search->buckets, FRONTIER, error));
        TRY(weir_end_round(task, -1, error));
    }
    return search->parents ? find_parents(task, search->flat_arcs, error)
                           : find_nearest(task, search, error);
}

/* Distances take 32 bits if no path can be too long for those. */
static weir_job job_for(const weir_graph *graph, search *search) {
    const weir_graph_info *info = weir_graph_describe(graph);
    double longest = info->heaviest * info->vertices,
           degree = fmax((double)info->arcs / fmax(info->vertices, 1), 1);
    weir_type type = info->integer_weights && longest < WEIR_NONE ? WEIR_U32 : WEIR_F64;
    search->vertices = info->vertices;
    search->lightest = info->lightest.weight;
    search->flat_arcs = !(info->lightest.weight > longest * DBL_EPSILON);
    search->buckets = (weir_buckets){
        DISTANCES, type, WAITING, REACHED,
        .first_width = fmax(DELTA_FACTOR * info->typical_weight / pow(degree, 1.5), DBL_MIN)};
    return (weir_job){"SSSP",
                      relax,
                      search,
                      sizeof *search,
                      .arrays[DISTANCES].size =
                          type == WEIR_U32 ? sizeof(uint32_t) : sizeof(double),
                      .sets = WAITING,
                      .flows[SPREAD] = {.type = type,
                                        .messages = DISTANCES,
                                        .combine = WEIR_WEIGHT_ADD,
                                        .reduce = WEIR_MIN,
                                        .inbox = DISTANCES},
                      .flows[CLAIM] = CLAIMING(.guard = DISTANCES, .rule = WEIR_WEIGHT_MORE),
                      .flows[CLAIM_LATER] = CLAIMING(.guard = DISTANCES, .rule = WEIR_WEIGHT_FLAT),
                      .result = DISTANCES,
                      .kind = WEIR_DISTANCES,
                      .checkpoints = true};
}

static weir_status ends_at_infinity(weir_result *path, bool *infinite, weir_error *error) {
    weir_row first = {0};
    TRY(weir_result_read(path, 0, 1, &first, error));
    *infinite = first.real == INFINITY;
    return WEIR_OK;
}

/* An infinite distance means no path, unless a sum overflowed on the way. */
static weir_status rule_out_overflow(weir_graph *graph, const weir_search_options *options,
                                     weir_result *path, weir_error *error) {
    weir_result *hops = NULL;
    bool infinite = false;
    TRY(ends_at_infinity(path, &infinite, error));
    if (!infinite)
        return WEIR_OK;
    TRY(weir_bfs(graph, options, &hops, error));
    weir_status status = ends_at_infinity(hops, &infinite, error);
    weir_result_free(hops);
    if (status != WEIR_OK || infinite)
        return status;
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: there is a path to the target, but its length is too great for a double "
                     "(scale the weights down)",
                     weir_graph_describe(graph)->name);
}

weir_status weir_sssp(weir_graph *graph, const weir_search_options *options,
                      weir_result **distances, weir_error *error) {
    *distances = NULL;
    TRY(refuse_negative_weights(graph, "SSSP", error));
    search search = {.target = WEIR_NONE};
    weir_job job = job_for(graph, &search);
    TRY(run_search(graph, options, &job, distances, error));
    if (search.target == WEIR_NONE || search.farthest < VAST)
        return WEIR_OK;
    return keep_if_ok(rule_out_overflow(graph, options, *distances, error), distances);
}

weir_status weir_sssp_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    search search = {0};
    weir_job job = job_for(graph, &search);
    job.flows[SPREAD].combine =
        weir_graph_describe(graph)->weight_doubt ? WEIR_WEIGHT_IGNORE : WEIR_WEIGHT_ADD;
    return weir_job_needs(graph, &job, needs, error);
}
