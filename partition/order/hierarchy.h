/* The blocked order: shrink the graph level by level until it is small, order that by bisection,
 * and hand the order back down. Clusters stay together at every level, so neighbours end up close
 * at every scale. Each step is a pass over edges or arrays, and no array has to fit in memory.
 *
 * Nothing depends on the order in which edges or records arrive: choices are the greatest of some
 * hashes, and ties go by number. */
#ifndef WEIR_HIERARCHY_H
#define WEIR_HIERARCHY_H

#include "bisect.h"
#include "job.h"
#include "relay.h"

/* The label of a vertex with no edges, which joins no cluster. */
#define NO_CLUSTER UINT32_MAX

/* Directions and weights play no part. The tag is a hash that tells parallel edges apart. */
typedef struct tagged_edge {
    uint32_t ends[2], tag;
} tagged_edge;

/* A graph whose vertices are the clusters of the level before, or at first the positions. */
typedef struct level {
    job *job;
    uint64_t room; /* for buffers, which arrays must leave free */
    uint32_t vertices;

    /* A uint32_t for each vertex: first its cluster, in the end its place in this level's order. */
    weir_array *labels;

    weir_array *choices; /* for each vertex, the greatest tag << 32 | neighbour, or 0 */
    weir_relay *offers;  /* on their way to those */

    /* A sample of the edges waits for the labels, and then takes on one end's at a time. */
    uint64_t tag_limit;
    _Atomic uint64_t edges;
    weir_relay *waiting, *half_labelled;
    struct level *coarser; /* where they go then, */
    bisector *bisector;    /* or those of the last level */
} level;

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

/* For any thread. It ignores loops. */
void level_add(level *level, const tagged_edge *edges, size_t count);

/* Once the labels are clusters, adds the waiting edges to the coarser level. With none, it gives
 * them to the bisector. */
weir_status level_pass_edges(level *level, weir_error *error);

/* The caller frees these two even after a failure. */
weir_status level_create_array(const level *level, size_t entry_size, weir_array **created,
                               weir_error *error);
weir_status level_create_relay(const level *level, const weir_relay_options *options,
                               weir_relay **created, weir_error *error);

/* At most four relays exist at once, and one is flushed. */
static inline relay_plan level_relay_plan(const char *scratch_folder, uint64_t room) {
    return (relay_plan){scratch_folder, room / 16, room / 2};
}

/* ---- clusters.c ---- */

/* Once all edges are added, labels each vertex with its cluster, and counts the clusters: at most
 * half as many as the vertices. */
weir_status level_find_clusters(level *level, uint32_t *clusters, weir_error *error);

/* ---- places.c ---- */

/* Replaces each label with the vertex's place, given the places of the clusters. */
weir_status level_place(level *level, weir_array *cluster_places, weir_error *error);

#endif
