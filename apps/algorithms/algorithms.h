/* What the built-in algorithms share. Like them, it uses only the public API. */
#ifndef WEIR_ALGORITHMS_H
#define WEIR_ALGORITHMS_H

#include "weir.h"

#define TRY WEIR_TRY

#define RECORDS_AT_ONCE 1024 /* made for a relay */

/* What BFS and SSSP know of their search, by index. */
typedef struct search {
    uint32_t source, target;
} search;

/* Runs a program whose states are hops or distances, with the source's index as its parameters,
 * and adds the parents or the path that the options ask for. It watches the target, if any. */
weir_status run_search(weir_graph *graph, const weir_search_options *options, weir_program program,
                       weir_result **result, weir_error *error);

/* Gives parents to every vertex that was reached or, with the target's distance as a finite
 * `limit`, at least to those on the way to it. */
weir_status find_parents(weir_graph *graph, search search, double limit, weir_result *distances,
                         weir_error *error);

/* The greatest finite one of some doubles, or 0. */
weir_status find_farthest(weir_array *distances, double *farthest, weir_error *error);

weir_status refuse_negative_weights(weir_graph *graph, const char *algorithm, weir_error *error);

/* Returns `status`, having freed the result if that is a failure. */
static inline weir_status keep_if_ok(weir_status status, weir_result **result) {
    if (status != WEIR_OK) {
        weir_result_free(*result);
        *result = NULL;
    }
    return status;
}

#endif
