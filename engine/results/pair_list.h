/* A list of pairs of ids in a scratch file. These calls are for a caller that has the turn. */
#ifndef WEIR_PAIR_LIST_H
#define WEIR_PAIR_LIST_H

#include "weir.h"

/* The caller ends it with pairs_leave even after a failure. */
weir_status pairs_start(weir_graph *graph, weir_pairs **pairs, weir_error *error);
weir_status pairs_add(weir_pairs *pairs, const uint64_t ids[2], weir_error *error);
uint32_t pairs_count(const weir_pairs *pairs);

/* Finishes the list, or frees it if `status` is a failure, and leaves the context. */
weir_status pairs_leave(weir_context *context, weir_pairs **pairs, weir_status status,
                        weir_error *error);

#endif
