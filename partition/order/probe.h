/* Telling a mesh from a random graph, whatever its ids, by a look around a few vertices. */
#ifndef WEIR_PROBE_H
#define WEIR_PROBE_H

#include "job.h"

#define PROBE_BYTES (3 * MIB + sizeof(edge_batch)) /* of the budget */

typedef enum surroundings {
    SURROUNDINGS_RANDOM, /* each hop leads to many new vertices, as in any tangle */
    SURROUNDINGS_CYCLES, /* short cycles are common */
    SURROUNDINGS_NARROW  /* hop after hop leads to few, as on a path or in small components */
} surroundings;

/* Takes a pass over the edges for each hop: two, unless the graph is very sparse. */
weir_status probe_graph(job *job, surroundings *found, weir_error *error);

#endif
