/* The blocked order: shrink the graph level by level until it is small, order that by bisection,
 * and hand the order back down. Clusters stay together at every level, so neighbours end up close
 * at every scale. Each step is a pass over edges or arrays, and no array has to fit in memory.
 *
 * Nothing depends on the order in which edges or records arrive: choices are the greatest of some
 * hashes, and ties go by number. */
#ifndef WEIR_HIERARCHY_H
#define WEIR_HIERARCHY_H

#include "job.h"

/* The label of a vertex with no edges, which joins no cluster. */
#define NO_CLUSTER UINT32_MAX

/* A graph whose vertices are the clusters of the level before, or at first the positions. */
typedef struct level {
    job *job;
    uint64_t room; /* for buffers, which arrays must leave free */
    uint32_t vertices;

    /* A uint32_t for each vertex: first its cluster, in the end its place in this level's order. */
    entry_array *labels;

    entry_array *choices;  /* for each vertex, the greatest tag << 32 | neighbour, or 0 */
    array_shuffle *offers; /* on their way to those */

    /* A sample of the edges waits for the labels. Directions and weights play no part: in place of
     * a weight is a *tag*, a 32-bit hash that tells parallel edges apart. */
    uint64_t tag_limit;
    spool edges;
} level;

/* ---- probe.c ---- */

#define PROBE_BYTES (3 * MIB + sizeof(edge_batch)) /* of the budget */

typedef enum surroundings {
    SURROUNDINGS_RANDOM, /* each hop leads to many new vertices, as in any tangle */
    SURROUNDINGS_CYCLES, /* short cycles are common */
    SURROUNDINGS_NARROW  /* hop after hop leads to few, as on a path or in small components */
} surroundings;

/* Whether blocks would pay. It takes a pass over the edges for each hop: two, unless the graph is
 * very sparse. */
weir_status probe_graph(job *job, surroundings *found, weir_error *error);

/* ---- hierarchy.c ---- */

/* Creates and fills the job's indexes. */
weir_status hierarchy_order(job *job, weir_error *error);

/* The least spare budget for that. */
uint64_t hierarchy_bytes(uint32_t vertices);

/* ---- level.c ---- */

/* Prepares a level that has its first three members, for at most `most_edges`. */
weir_status level_open(level *level, uint64_t most_edges, weir_error *error);

/* Frees all but the labels. */
void level_close(level *level);

/* Adds a batch of tagged edges to the level `data`, from any thread. It ignores loops. */
spool_visitor level_add;

/* The caller frees it even after a failure. */
weir_status level_create_array(const level *level, size_t entry_size, entry_array **created,
                               weir_error *error);

/* At most three shuffles exist at once, and one is flushed. */
static inline shuffle_plan level_shuffle_plan(const char *scratch_folder, uint64_t room) {
    return (shuffle_plan){scratch_folder, room / 16, room / 2};
}

/* ---- clusters.c ---- */

/* Once all edges are added, labels each vertex with its cluster, and counts the clusters: at most
 * half as many as the vertices. */
weir_status level_find_clusters(level *level, uint32_t *clusters, weir_error *error);

/* ---- places.c ---- */

/* Replaces each label with the vertex's place, given the places of the clusters. */
weir_status level_place(level *level, entry_array *cluster_places, weir_error *error);

#endif
