/* The steps around a search from one source. */
#include "algorithms.h"

#include <inttypes.h>
#include <math.h>

#define VAST 0x1p970 /* no lesser distance overflows when a weight is added */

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

/* An infinite distance means no path, unless a sum overflowed on the way. */
static weir_status rule_out_overflow(weir_graph *graph, const weir_search_options *options,
                                     weir_error *error) {
    weir_result *path = NULL;
    weir_row first = {0};
    TRY(weir_bfs(graph, options, &path, error));
    weir_status status = weir_result_read(path, 0, 1, &first, error);
    weir_result_free(path);
    if (status != WEIR_OK || first.real == INFINITY)
        return status;
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: there is a path to the target, but its length is too great for a double "
                     "(scale the weights down)",
                     weir_graph_describe(graph)->name);
}

static weir_status trace_path(weir_graph *graph, const weir_search_options *options, search search,
                              weir_result *all, weir_result **path, bool *may_overflow,
                              weir_error *error) {
    weir_row target = {0};
    weir_array *values = weir_result_values(all), *parents = NULL;
    TRY(weir_result_find(all, options->target, &target, error));
    if (target.real == INFINITY && weir_result_describe(all)->kind == WEIR_DISTANCES) {
        double farthest = 0;
        TRY(find_farthest(values, &farthest, error));
        *may_overflow = farthest >= VAST;
    }
    TRY(target.real < INFINITY ? find_parents(graph, search, target.real, all, error)
                               : weir_result_add_parents(all, &parents, error));
    return weir_result_path(all, options->target, options->parents, path, error);
}

static weir_status keep_path(weir_graph *graph, const weir_search_options *options, search search,
                             weir_result **result, weir_error *error) {
    weir_result *all = *result;
    bool may_overflow = false;
    *result = NULL;
    weir_status status = trace_path(graph, options, search, all, result, &may_overflow, error);
    weir_result_free(all);
    return status == WEIR_OK && may_overflow ? rule_out_overflow(graph, options, error) : status;
}

weir_status run_search(weir_graph *graph, const weir_search_options *options, weir_program program,
                       weir_result **result, weir_error *error) {
    const weir_search_options defaults = {0};
    options = options ? options : &defaults;
    search search = {0};
    program.parameters = &search.source;
    program.watched = options->has_target ? &search.target : NULL;

    *result = NULL;
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_search_options",
                            error));
    TRY(find_end(graph, "source", options->source, &search.source, error));
    if (options->has_target)
        TRY(find_end(graph, "target", options->target, &search.target, error));
    weir_status status = weir_run(graph, &program, result, error);
    if (status == WEIR_OK && options->has_target)
        status = keep_path(graph, options, search, result, error);
    else if (status == WEIR_OK && options->parents)
        status = find_parents(graph, search, INFINITY, *result, error);
    return keep_if_ok(status, result);
}
