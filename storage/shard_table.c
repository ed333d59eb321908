/* Loading the tables of shards and tiles. */
#include "shard_stream.h"

#include "fail.h"

uint64_t shard_table_bytes(const weir_graph *graph) {
    return store_bytes(graph, SECTION_SHARD_TABLE) + store_bytes(graph, SECTION_TILE_TABLE);
}

/* Whether a shard's tiles, or their weights, lie together from `*offset` in at most `most` bytes.
 */
static bool is_packed(const tile_entry *tiles, uint32_t count, bool weights, uint64_t most,
                      uint64_t *offset) {
    uint64_t end = *offset + most;
    for (uint32_t i = 0; i < count; i++) {
        const extent *extent = weights ? &tiles[i].weights : &tiles[i].arcs;
        if (extent->offset != *offset || extent->bytes > end - *offset || extent->bytes % 8 != 0)
            return false;
        *offset += extent->bytes;
    }
    return true;
}

static bool is_sound(const weir_graph *graph, const shard_table *table) {
    const store_header *header = &graph->header;
    uint64_t tile_count = store_bytes(graph, SECTION_TILE_TABLE) / sizeof(tile_entry);
    uint64_t next_tile = 0;
    uint64_t next_row = 0;
    uint64_t start = header->sections[SECTION_TILES].first_page * PAGE_BYTES;
    uint64_t offset = start;
    uint64_t tile_bytes = 0;
    for (const shard_entry *shard = table->shards; shard < table->shards + table->count; shard++) {
        bool continues = shard > table->shards && shard->first_row == shard[-1].first_row &&
                         shard->rows == 1 && shard[-1].rows == 1;
        if (shard->first_row < next_row && !continues)
            return false;
        next_row = (uint64_t)shard->first_row + shard->rows;
        if (shard->rows == 0 || shard->rows > SHARD_ROWS || next_row > header->vertices ||
            shard->first_tile != next_tile || shard->tiles == 0 ||
            shard->tiles > tile_count - next_tile)
            return false;
        const tile_entry *tiles = table->tiles + next_tile;
        next_tile += shard->tiles;
        if (!is_packed(tiles, shard->tiles, false, header->largest_shard, &offset) ||
            !is_packed(tiles, shard->tiles, true, header->largest_shard_weights, &offset))
            return false;
        tile_bytes += tiles->weights.offset - tiles->arcs.offset;
    }
    return tile_bytes == header->tile_bytes && next_tile == tile_count &&
           tile_count <= UINT32_MAX && offset == start + store_bytes(graph, SECTION_TILES);
}

weir_status shard_table_load(const weir_graph *graph, arena *arena, shard_table *table,
                             weir_error *error) {
    table->count = (uint32_t)graph->info.shards;
    TRY(store_load(graph, SECTION_SHARD_TABLE, arena, &table->shards, error));
    TRY(store_load(graph, SECTION_TILE_TABLE, arena, &table->tiles, error));
    if (!is_sound(graph, table))
        return store_malformed(graph, SECTION_SHARD_TABLE, error);
    return WEIR_OK;
}
