/* Loading the table of list pages, and indexing it. */
#include "list_index.h"

#include "fail.h"

static uint64_t take(list_index *index, const weir_graph *graph, list_side side, arena *arena) {
    index->side = side;
    index->pages = list_pages(graph, side);
    const arena_part parts[] = {
        {&index->entries, ((uint64_t)index->pages + 1) * sizeof *index->entries},
        {&index->groups, divide_up(graph->header.vertices, LIST_GROUP) * sizeof *index->groups}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t list_index_bytes(const weir_graph *graph, list_side side) {
    list_index index;
    return take(&index, graph, side, NULL);
}

weir_status list_index_load(list_index *index, const weir_graph *graph, list_side side,
                            arena *arena, weir_error *error) {
    uint32_t vertices = graph->header.vertices;
    section table = side == IN_LISTS ? SECTION_IN_LIST_TABLE : SECTION_LIST_TABLE;
    take(index, graph, side, arena);
    TRY(arena_check(arena, error));
    list_entry *entries = index->entries;
    TRY(store_read(graph, table, 0, entries, index->pages * sizeof *entries, error));
    if (!list_table_is_sound(entries, index->pages, vertices))
        return store_malformed(graph, table, error);
    entries[index->pages] = (list_entry){UINT32_MAX, UINT32_MAX};
    uint32_t page = 0;
    for (uint64_t vertex = 0; vertex < vertices; vertex += LIST_GROUP) {
        while (entries[page].last < vertex)
            page++;
        index->groups[vertex / LIST_GROUP] = page;
    }
    return WEIR_OK;
}
