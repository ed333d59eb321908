/* Algorithms that are not built in, as models for your own: two jobs of steps and two vertex
 * programs. Each runs unchanged on the CPU and on OpenCL devices. main.c runs them on a store. */
#ifndef WEIR_EXAMPLES_H
#define WEIR_EXAMPLES_H

#include <weir.h>

/* WEIR_HOPS: the arcs on the longest path to each vertex, which is infinite after a cycle. */
weir_status layers(weir_graph *graph, weir_result **result, weir_error *error);

/* WEIR_SCORES: the most that can be carried from `source` along one path, where an edge's weight is
 * its capacity. It is infinite at the source, and 0 where no path carries anything. */
weir_status widest_path(weir_graph *graph, uint64_t source, weir_result **widths,
                        weir_error *error);

/* WEIR_SCORES that sum to 1: each vertex's as a hub, or else as an authority. */
weir_status hits(weir_graph *graph, uint32_t iterations, bool hubs, weir_result **scores,
                 weir_error *error);

#define MOST_SOURCES 64

/* WEIR_COUNTS: a vertex's hops from each of the sources that reach it, added up. */
weir_status total_hops(weir_graph *graph, const uint64_t *sources, size_t count,
                       weir_result **totals, weir_error *error);

#endif
