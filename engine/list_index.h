/* Which pages hold a vertex's list. */
#ifndef WEIR_LIST_INDEX_H
#define WEIR_LIST_INDEX_H

#include "out_list.h"
#include "store.h"

#define LIST_GROUP 64

typedef enum list_side { OUT_LISTS, IN_LISTS, LIST_SIDES } list_side;

typedef struct list_index {
    list_side side;
    list_entry *entries; /* for each page, and one more that is past every vertex */
    uint32_t *groups;    /* for each LIST_GROUP vertices: the first page not wholly before them */
    uint32_t pages;
} list_index;

static inline section lists_section(list_side side) {
    return side == IN_LISTS ? SECTION_IN_LISTS : SECTION_LISTS;
}

#define BOTH_SIDES (1U << OUT_LISTS | 1U << IN_LISTS)

/* The lists that lead this way, as a bit for each list_side. */
static inline unsigned list_sides(const weir_graph *graph, weir_along along) {
    return !graph->header.directed || along == WEIR_OUT_ARCS ? 1U << OUT_LISTS
           : along == WEIR_IN_ARCS                           ? 1U << IN_LISTS
                                                             : BOTH_SIDES;
}

static inline uint32_t list_pages(const weir_graph *graph, list_side side) {
    return (uint32_t)(store_bytes(graph, lists_section(side)) / PAGE_PAYLOAD);
}

static inline bool graph_has_in_lists(const weir_graph *graph) {
    return graph->header.version > 1;
}

uint64_t list_index_bytes(const weir_graph *graph, list_side side);
weir_status list_index_load(list_index *index, const weir_graph *graph, list_side side,
                            arena *arena, weir_error *error);

/* A vertex's pages are those from this one for which list_page_has is true: perhaps none. */
static inline uint32_t list_first_page(const list_index *index, uint32_t vertex) {
    uint32_t page = index->groups[vertex / LIST_GROUP];
    while (index->entries[page].last < vertex)
        page++;
    return page;
}

static inline bool list_page_has(const list_index *index, uint32_t page, uint32_t vertex) {
    return index->entries[page].first <= vertex;
}

static inline uint32_t list_page_vertices(const list_index *index, uint32_t page) {
    return index->entries[page].last - index->entries[page].first + 1;
}

#define MOST_WORTH 64

/* For the page cache. The more vertices a page has, the more often it will be wanted again. */
static inline uint16_t list_page_worth(const list_index *index, uint32_t page, bool roomy) {
    return (uint16_t)clamp(list_page_vertices(index, page) / 4, roomy, MOST_WORTH);
}

#endif
