/* A store's edges and vertices in the user's terms, for an export or another import. Arcs are
 * scanned into batches, whose ends are translated by gathers and then written as rows. */
#ifndef WEIR_EDGES_H
#define WEIR_EDGES_H

#include "rows.h"

/* A vertex is an edge with one end. */
typedef struct edge {
    const uint32_t *positions;
    const uint64_t *ids;
    const text_span *names; /* as in a row */
    const double *weight;   /* NULL if the graph has none */
} edge;

typedef struct edges_job {
    weir_graph *graph;
    weir_output *output; /* these three as in a rows_job */
    speller *spell;
    bool serial;
    const char *stage;
    bool both_ways;   /* an undirected edge comes from each end, and not only from its lesser */
    bool by_position; /* in order of the sources' positions, and not of their indexes */
    bool needs_ids;   /* or names */
    bool counts_ends;

    void (*begin)(void *data, pen *pen); /* this and `end` may be NULL */
    void (*write)(void *data, const edge *edge, pen *pen);
    void (*end)(void *data, pen *pen);
    void *data;

    /* Unless NULL, by position: that position, or WEIR_NONE for a vertex that is left out with its
     * edges. It does not go with `by_position` or `counts_ends`. */
    entry_array *kept;

    /* What was found. */
    uint32_t ends; /* vertices that have an edge, if it counts them */
    bool met_formula;
} edges_job;

weir_status edges_write(edges_job *job, weir_error *error);

/* Likewise every vertex, by position. The caller has the context's turn. */
weir_status edges_write_vertices(edges_job *job, weir_error *error);

#endif
