/* Checking and opening the tiles of a loaded shard. */
#include "tiles.h"

#include "fail.h"

_Static_assert(TILE_SLACK <= STREAM_SLACK, "decoders would read past the stream's buffers");

weir_status tiles_load_table(const weir_graph *graph, arena *arena, shard_table *table,
                             weir_error *error) {
    uint32_t ranges = range_count(graph->header.vertices, graph->header.range_shift);
    TRY(shard_table_load(graph, arena, table, error));
    for (uint32_t shard = 0; shard < table->count; shard++) {
        shard_request whole = shard_whole(table, shard);
        for (uint32_t i = whole.first_tile; i < whole.end_tile; i++) {
            const tile_entry *tile = &table->tiles[i];
            if (tile->range >= ranges || (i > whole.first_tile && tile->range <= tile[-1].range))
                return store_malformed(graph, SECTION_TILE_TABLE, error);
        }
    }
    return WEIR_OK;
}

weir_status tiles_check(const weir_graph *graph, const shard_table *table,
                        const loaded_shard *shard, weir_error *error) {
    for (uint32_t number = shard->fresh.first_tile; number < shard->fresh.end_tile; number++) {
        const tile_entry *entry = &table->tiles[number];
        tile tile;
        if (!tile_parse(&tile, view_bytes(shard->arcs, &entry->arcs), entry->arcs.bytes) ||
            !tile_is_sound(&tile, table->shards[shard->wanted.shard].rows) ||
            entry->weight_type >= WEIGHT_TYPES ||
            entry->weights.bytes != weight_bytes(entry->weight_type) * LANES * tile.header.steps)
            return store_damaged(graph, "a tile is malformed", entry->arcs.offset, error);
    }
    return WEIR_OK;
}

tile tiles_open(const shard_table *table, const loaded_shard *shard, uint32_t number,
                bool weights) {
    const tile_entry *entry = &table->tiles[number];
    tile tile = {.weight_type = entry->weight_type,
                 .weights = weights ? view_bytes(shard->weights, &entry->weights) : NULL};
    (void)tile_parse(&tile, view_bytes(shard->arcs, &entry->arcs), entry->arcs.bytes);
    return tile;
}
