/* Translating between the ids, positions and indexes of a store's vertices. */
#ifndef WEIR_IDS_H
#define WEIR_IDS_H

#include "array.h"

/* The indexes at `count` positions from `first`. */
weir_status ids_read_indexes(const weir_graph *graph, uint32_t first, uint32_t count,
                             uint32_t *indexes, weir_error *error);

/* Looks ids up, keeping the last window it read, so that rising ids read the store once. Start
 * from {.graph = graph}. */
#define FINDER_WINDOW 1024
typedef struct id_finder {
    weir_graph *graph;
    uint32_t first, count; /* the window's positions */
    uint32_t position;     /* of the id found last */
    uint64_t ids[FINDER_WINDOW];
    uint32_t indexes[FINDER_WINDOW];
} id_finder;

weir_status ids_find(id_finder *finder, uint64_t id, uint32_t *index, weir_error *error);

/* Whether every vertex's index is its position. */
static inline bool ids_follow_indexes(const weir_graph *graph) {
    return graph->header.order == WEIR_ORDER_INPUT;
}

/* Whether ids_read_positions can be used: a store of version 1 may lack them. */
static inline bool ids_have_positions(const weir_graph *graph) {
    return ids_follow_indexes(graph) || store_bytes(graph, SECTION_POSITIONS) > 0;
}

/* The positions of `count` indexes from `first`. */
weir_status ids_read_positions(const weir_graph *graph, uint32_t first, uint32_t count,
                               uint32_t *positions, weir_error *error);

/* These make an array that is paged if need be, which the caller frees even after a failure: the
 * position of each index, and SECTION_IDS, or NULL if the ids are consecutive. */
weir_status ids_load_positions(const weir_graph *graph, entry_array **positions, weir_error *error);
weir_status ids_load(const weir_graph *graph, entry_array **ids, weir_error *error);

/* As ids_find, in what ids_load gave. If that is in memory, it reads only the index. */
weir_status ids_search(const weir_graph *graph, const entry_array *ids, uint64_t id,
                       uint32_t *index, weir_error *error);

/* An id, from entries as SECTION_IDS has them; with consecutive ids, from its position. */
static inline uint64_t ids_at(const store_header *header, const void *ids, uint32_t entry) {
    return header->least_id + (header->id_bytes == 0   ? entry
                               : header->id_bytes == 4 ? ((const uint32_t *)ids)[entry]
                                                       : ((const uint64_t *)ids)[entry]);
}

#endif
