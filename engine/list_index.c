/* Loading the table of out-list pages, and indexing it. */
#include "list_index.h"

#include "fail.h"

static uint64_t take(list_index *index, const weir_graph *graph, arena *arena) {
    index->pages = list_pages(graph);
    const arena_part parts[] = {
        {&index->entries, ((uint64_t)index->pages + 1) * sizeof *index->entries},
        {&index->groups, divide_up(graph->header.vertices, LIST_GROUP) * sizeof *index->groups}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t list_index_bytes(const weir_graph *graph) {
    list_index index;
    return take(&index, graph, NULL);
}

weir_status list_index_load(list_index *index, const weir_graph *graph, arena *arena,
                            weir_error *error) {
    uint32_t vertices = graph->header.vertices;
    take(index, graph, arena);
    TRY(arena_check(arena, error));
    list_entry *entries = index->entries;
    TRY(store_read(graph, SECTION_LIST_TABLE, 0, entries, index->pages * sizeof *entries, error));
    if (!list_table_is_sound(entries, index->pages, vertices))
        return store_malformed(graph, SECTION_LIST_TABLE, error);
    entries[index->pages] = (list_entry){UINT32_MAX, UINT32_MAX};
    uint32_t page = 0;
    for (uint64_t vertex = 0; vertex < vertices; vertex += LIST_GROUP) {
        while (entries[page].last < vertex)
            page++;
        index->groups[vertex / LIST_GROUP] = page;
    }
    return WEIR_OK;
}

list_load list_weigh(const list_index *index, const uint32_t *vertices, size_t count) {
    list_load load = {0};
    uint32_t last_page = UINT32_MAX;
    uint32_t share = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = vertices[i];
        if (load.pages > 0 && vertex > index->entries[last_page].first &&
            vertex < index->entries[last_page].last) {
            load.bytes += share;
            continue;
        }
        for (uint32_t page = list_first_page(index, vertex); list_page_has(index, page, vertex);
             last_page = page++) {
            if (page != last_page) {
                load.pages++;
                share = PAGE_BYTES / list_page_vertices(index, page);
            }
            load.bytes += share;
        }
    }
    return load;
}
