/* Translating between the ids, positions and indexes of a store's vertices. */
#ifndef WEIR_IDS_H
#define WEIR_IDS_H

#include "array.h"

/* A read at random costs about as much as this many bytes in sequence. */
#define RANDOM_READ_BYTES (128 * KIB)

/* The indexes at `count` positions from `first`. */
weir_status ids_read_indexes(const weir_graph *graph, uint32_t first, uint32_t count,
                             uint32_t *indexes, weir_error *error);

/* Finds an id at or after `*position`, at little cost if it is near. Unless NULL, `ids` is what
 * ids_load gave, and is searched in place of the store. `index` may be NULL. */
weir_status ids_find(weir_graph *graph, const entry_array *ids, uint64_t id, uint32_t *position,
                     uint32_t *index, weir_error *error);

/* Whether every vertex's index is its position. */
static inline bool ids_follow_indexes(const weir_graph *graph) {
    return graph->header.order == WEIR_ORDER_INPUT;
}

/* Whether ids_read_positions can be used: a store of version 1 may lack them. */
static inline bool ids_have_positions(const weir_graph *graph) {
    return ids_follow_indexes(graph) || store_bytes(graph, SECTION_POSITIONS) > 0;
}

/* Gives an array the position of each index. */
weir_status ids_fill_positions(const weir_graph *graph, entry_array *positions, weir_error *error);

/* The positions of `count` indexes from `first`. */
weir_status ids_read_positions(const weir_graph *graph, uint32_t first, uint32_t count,
                               uint32_t *positions, weir_error *error);

/* These make an array that is paged if need be, which the caller frees even after a failure: the
 * position of each index, and SECTION_IDS, or NULL if the ids are consecutive. */
weir_status ids_load_positions(const weir_graph *graph, entry_array **positions, weir_error *error);
weir_status ids_load(const weir_graph *graph, entry_array **ids, weir_error *error);

/* As array_gather, from SECTION_IDS or SECTION_POSITIONS, at a cost in proportion to few keys. For
 * positions, `output` must be `keys`. */
weir_status ids_translate(const weir_graph *graph, section section, entry_array *output,
                          entry_array *keys, weir_error *error);

#endif
