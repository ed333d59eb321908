/* What surrounds a search from one source: its ends, its parents and its path. */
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

weir_status start_search(weir_task *task, const search *search, weir_error *error) {
    TRY(weir_put(task, DISTANCES, search->source, &(uint64_t){0}, error));
    if (search->parents)
        TRY(weir_put(task, PARENTS, search->source, &search->source, error));
    return weir_add(task, FRONTIER, search->source, error);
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
    job->ends_early = options->has_target;
    search->parents = options->parents || options->has_target;
    job->parents = search->parents ? PARENTS : 0;
    job->arrays[PARENTS].size = search->parents ? sizeof(uint32_t) : 0;
    for (weir_flow *flow = &job->flows[SPREAD]; flow <= &job->flows[REVISE]; flow++) {
        flow->along = options->along;
        flow->inbox = flow->sends_index ? job->parents : flow->inbox;
    }
    if (!options->has_target)
        return weir_job_run(graph, job, result, error);
    weir_result *all = NULL;
    TRY(weir_job_run(graph, job, &all, error));
    weir_status status = weir_result_path(all, options->target, options->parents, result, error);
    weir_result_free(all);
    return status;
}
