/* Where the store's tiles meet the kernels' view of them. */
#ifndef WEIR_TILES_H
#define WEIR_TILES_H

#include "shard_stream.h"
#include "tile.h"

/* As shard_table_load, and checks that each shard's tiles have rising ranges that exist. */
weir_status tiles_load_table(const weir_graph *graph, arena *arena, shard_table *table,
                             weir_error *error);

/* Checks the structure of the tiles that were just read. */
weir_status tiles_check(const weir_graph *graph, const shard_table *table,
                        const loaded_shard *shard, weir_error *error);

/* A tile that has been checked. Its weights are there only if the stream reads them. */
tile tiles_open(const shard_table *table, const loaded_shard *shard, uint32_t number, bool weights);

#endif
