/* What the algorithms that take `weighted` ask of a graph. */
#include "algorithms.h"

#include <inttypes.h>

weir_status require_weights(weir_graph *graph, const char *algorithm, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    if (!info->weighted && !info->weight_doubt && info->arcs > 0)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: %s needs weights, and the graph has none",
                         info->name, algorithm);
    if (info->weighted && info->repeats > 0 && info->duplicates == WEIR_DUPLICATES_DEFAULT)
        weir_tell(weir_graph_context(graph), WEIR_WARNING,
                  "%" PRIu64
                  " repeated edge%s kept only the least weight (import with --duplicates "
                  "sum to add the weights)",
                  info->repeats, info->repeats == 1 ? "" : "s");
    return WEIR_OK;
}
