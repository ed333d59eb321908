/* The graph as peers see it: a number for each vertex, and files of edges between those numbers. */
#ifndef WEIR_BENCH_CENSUS_H
#define WEIR_BENCH_CENSUS_H

#include "peer.h"

typedef struct census {
    weir_graph *graph;
    /* A vertex's number is its id if the ids are integers that fill a quarter of their range, and
     * otherwise its position. To a peer, a number that no vertex has is a vertex with no edge. */
    bool by_id;
    uint32_t span; /* every number is below it */
    bool integer_weights;
    uint64_t fingerprints[2]; /* of the numbered arcs, in any order: without weights, and with */
    uint32_t *numbers;        /* by index */
    uint32_t *edges;          /* by number; an edge counts at its source, or at just one end */
} census;

/* Reads every arc once. */
weir_status census_take(weir_graph *graph, census *census, weir_error *error);

/* Frees the two arrays, and keeps the rest. */
void census_shrink(census *census);

/* Weights are written if `weighted`, as 1 if the graph has none. */
weir_status census_write(const census *census, input_format format, bool weighted, const char *file,
                         weir_error *error);

/* Whether `file`, which the graph was imported from, is as good as INPUT_EDGES, but for repeated
 * edges and dropped loops. Its weights may have decimal `points`, or not. */
bool census_is_plain(const census *census, bool weighted, bool points, const char *file);

#endif
