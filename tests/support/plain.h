/* The independent answer: a graph in memory, and textbook algorithms that share no code with the
 * library. A vertex here is its position, and every answer is an array by position. */
#ifndef WEIR_TEST_PLAIN_H
#define WEIR_TEST_PLAIN_H

#include "sample.h"

typedef struct plain_arc {
    uint32_t source, target;
    double weight;
} plain_arc;

typedef struct plain_graph {
    uint32_t vertices;
    uint64_t *ids;
    size_t arc_count;
    plain_arc *arcs; /* in the order of plain_compare_arcs */
    size_t *starts;  /* where each vertex's arcs begin, and then `arc_count` */
    uint64_t edges, loops, loops_dropped, repeats;
    bool directed, weighted;
} plain_graph;

/* The graph that a sample means under its build options. */
plain_graph plain_build(const sample *sample);

uint32_t plain_position(const plain_graph *graph, uint64_t id);

/* For qsort: by source, then target, then weight. */
int plain_compare_arcs(const void *first, const void *second);

/* Power iteration. `residual` gets the last step's L1 change, and `steps` their number. */
double *plain_pagerank(const plain_graph *graph, const weir_pagerank_options *options,
                       double *residual, uint32_t *steps);

/* Takes one such step from any ranks, and returns its L1 change. */
double plain_pagerank_step(const plain_graph *graph, const weir_pagerank_options *options,
                           double *ranks);

/* Both give infinity for an unreached vertex. */
double *plain_hops(const plain_graph *graph, uint32_t source);
double *plain_distances(const plain_graph *graph, uint32_t source);

/* The parents that search.c defines, or WEIR_NONE. `positions` has that of each index. */
uint32_t *plain_parents(const plain_graph *graph, const uint32_t *positions, uint32_t source,
                        const double *distances, bool weighted);

/* The graph whose out-arcs are those that lead this way. */
plain_graph plain_along(const plain_graph *graph, weir_along along);

/* The first position in each vertex's weak, or strong, component. */
uint32_t *plain_components(const plain_graph *graph);
uint32_t *plain_strong_components(const plain_graph *graph);

/* In the graph with no directions, loops or repeats. */
double *plain_cores(const plain_graph *given);

/* As the examples define them. */
double *plain_widths(const plain_graph *graph, uint32_t source);
double *plain_hubs(const plain_graph *graph, unsigned iterations);

#endif
