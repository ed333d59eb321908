/* Ordering a small graph by cutting it in two with METIS, again and again. */
#ifndef WEIR_BISECT_H
#define WEIR_BISECT_H

#include "budget.h"

/* The largest graph, which keeps each call to METIS to milliseconds. */
#define BISECT_VERTICES UINT64_C(2048)
#define BISECT_EDGES UINT64_C(32768)

#define BISECT_BYTES (3 * MIB) /* of the budget, METIS's own memory included */

/* Fails in a build without METIS. */
weir_status bisect_check_built(weir_error *error);

/* Sets each vertex's place in the order. An arc is source << 32 | target. They are sorted, with
 * both arcs of every edge and no loops; repeats give an edge weight. */
weir_status bisect_order(weir_context *context, uint32_t vertices, const uint64_t *arcs,
                         size_t count, uint32_t *places, weir_error *error);

#endif
