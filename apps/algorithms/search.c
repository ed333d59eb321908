/* What surrounds a search from one source: its ends, its parents and its path.
 *
 * Parents come from finished distances, so that they depend on the store alone. An arc is *tight*
 * when it lies on a shortest path, and each vertex takes the least index that has a tight arc to it
 * from nearer the source. *Flat* arcs, which add nothing to the distance, could form cycles, so the
 * vertices that have only those are reached by a breadth-first search along them. */
#include "algorithms.h"

#include <inttypes.h>

weir_status refuse_negative_weights(weir_graph *graph, const char *algorithm, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    if (info->lightest.weight >= 0)
        return WEIR_OK;
    char source[200];
    char target[200];
    TRY(weir_graph_name(graph, info->lightest.source, source, sizeof source, error));
    TRY(weir_graph_name(graph, info->lightest.target, target, sizeof target, error));
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: the edge from %s to %s has the negative weight %g, and %s takes none",
                     info->name, source, target, info->lightest.weight, algorithm);
}

static weir_status find_end(weir_graph *graph, const char *end, uint64_t id, uint32_t *index,
                            weir_error *error) {
    weir_status status = weir_graph_find(graph, id, index, error);
    if (status != WEIR_NOT_FOUND)
        return status;
    return weir_fail(error, status, "%s: the %s %" PRIu64 " is not in the graph",
                     weir_graph_describe(graph)->name, end, id);
}

static inline bool has_parent(weir_visit *vertex) {
    return *(const uint32_t *)vertex->entries[0] != WEIR_NONE;
}

WEIR_KERNEL(having_parents, has_parent)

weir_status find_parents(weir_task *task, const search *search, bool flat_arcs, weir_error *error) {
    if (!search->parents)
        return WEIR_OK;
    TRY(weir_put(task, PARENTS, search->source, &search->source, error));
    TRY(weir_edge_step(task, CLAIM, REACHED, 0, 0, error));
    if (!flat_arcs)
        return WEIR_OK;
    TRY(weir_vertex_step(
        task, &(weir_vertex_work){having_parents, {PARENTS}, .from = REACHED, .to = FRONTIER}, NULL,
        error));
    while (!weir_is_empty(task, FRONTIER))
        TRY(weir_edge_step(task, CLAIM_FLAT, FRONTIER, FRONTIER, 0, error));
    return WEIR_OK;
}

static void plan_parents(weir_job *job) {
    bool weights = job->flows[SPREAD].combine != WEIR_WEIGHT_IGNORE;
    job->parents = PARENTS;
    job->arrays[PARENTS].size = sizeof(uint32_t);
    job->sets = job->sets > REACHED ? job->sets : REACHED;
    job->flows[CLAIM] = (weir_flow){.along = job->flows[SPREAD].along,
                                    .sends_index = true,
                                    .reduce = WEIR_MIN,
                                    .inbox = PARENTS,
                                    .once = true,
                                    .guard = DISTANCES,
                                    .rule = weights ? WEIR_WEIGHT_MORE : WEIR_ONE_MORE};
    if (weights) {
        job->flows[CLAIM_FLAT] = job->flows[CLAIM];
        job->flows[CLAIM_FLAT].rule = WEIR_WEIGHT_FLAT;
    }
}

weir_status run_search(weir_graph *graph, const weir_search_options *options, weir_job *job,
                       weir_result **result, weir_error *error) {
    const weir_search_options defaults = {0};
    options = options ? options : &defaults;
    search *search = job->state;
    *result = NULL;
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_search_options",
                            error));
    TRY(find_end(graph, "source", options->source, &search->source, error));
    search->target = WEIR_NONE;
    if (options->has_target)
        TRY(find_end(graph, "target", options->target, &search->target, error));
    search->parents = options->parents || options->has_target;
    job->flows[SPREAD].along = options->along;
    if (search->parents)
        plan_parents(job);
    if (!options->has_target)
        return weir_job_run(graph, job, result, error);
    weir_result *all = NULL;
    TRY(weir_job_run(graph, job, &all, error));
    weir_status status = weir_result_path(all, options->target, options->parents, result, error);
    weir_result_free(all);
    return status;
}
