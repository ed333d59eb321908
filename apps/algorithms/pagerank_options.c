/* Checking PageRank's options. */
#include "pagerank.h"

#include <math.h>

static weir_status settle(weir_pagerank_options *options, weir_error *error) {
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_pagerank_options",
                            error));
    if (options->damping == 0 || options->damping == WEIR_ZERO)
        options->damping = options->damping == 0 ? WEIR_DEFAULT_DAMPING : 0;
    if (!(options->damping >= 0 && options->damping <= 1 && options->tolerance >= 0))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "the damping must be from 0 to 1, and the tolerance not negative");
    if (options->iterations == 0) {
        if (options->tolerance == 0)
            options->tolerance = WEIR_DEFAULT_TOLERANCE;
        if (options->max_iterations == 0)
            options->max_iterations = WEIR_DEFAULT_MAX_ITERATIONS;
        return WEIR_OK;
    }
    if (options->iterations < WEIR_ZERO || options->iterations > UINT32_MAX ||
        options->tolerance > 0 || options->max_iterations > 0)
        return weir_fail(
            error, WEIR_BAD_ARGUMENT,
            "`iterations` must be under 2^32, with no `tolerance` or `max_iterations`");
    options->max_iterations = options->iterations == WEIR_ZERO ? 0 : (uint32_t)options->iterations;
    return WEIR_OK;
}

static weir_status check_weights(weir_graph *graph, bool used, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    if (!used && (info->weighted || info->weight_doubt))
        weir_tell(weir_graph_context(graph), WEIR_SUMMARY,
                  "PageRank ignores the weights (--weighted follows them)");
    if (!used)
        return WEIR_OK;
    TRY(require_weights(graph, "weighted PageRank", error));
    return refuse_negative_weights(graph, "weighted PageRank", error);
}

weir_status pagerank_settle(weir_graph *graph, weir_pagerank_options *options, double *teleported,
                            weir_error *error) {
    TRY(settle(options, error));
    TRY(check_weights(graph, options->weighted, error));
    *teleported = 0;
    for (size_t i = 0; i < options->teleport_count; i++)
        *teleported += options->teleports[i].value >= 0 ? options->teleports[i].value : NAN;
    if (options->teleport_count > 0 && !isnormal(*teleported))
        return weir_fail(
            error, WEIR_BAD_INPUT,
            "the personalisation weights must not be negative, and need a positive, finite sum");
    return WEIR_OK;
}
