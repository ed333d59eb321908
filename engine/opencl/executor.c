/* Setting an executor up, and the backend's table. */
#include "executor.h"

#include "fail.h"

static uint64_t executor_bytes(const flow *flow, unsigned workers) {
    return sizeof(executor) +
           flow->graph->info.shards * (sizeof(shard_request) + sizeof(uint32_t)) +
           shard_stream_bytes(flow->graph, site_keeps_weights(flow), workers);
}

static weir_status executor_create(const flow *flow, site *site, uint64_t *band_vertices,
                                   executor **created, weir_error *error) {
    TRY(arena_object(flow->task->arena.context, sizeof **created, created, error));
    executor *executor = *created;
    executor->site = site;
    executor->tiles = &site->shelf->tiles[flow->graph != flow->task->graph];
    executor->requests =
        arena_take(&executor->arena, flow->graph->info.shards, sizeof(shard_request));
    *band_vertices = MIN(*band_vertices, site->message_room);
    return arena_check(&executor->arena, error);
}

/* The host caches only what the device has no room for. */
static weir_status executor_open(executor *executor, tiling *tiling, uint64_t *cache_bytes,
                                 pace *pace, weir_error *error) {
    const site *site = executor->site;
    const weir_graph *graph = tiling->flow->graph;
    bool weights = executor->tiles->weights;
    uint64_t tiles = shard_stream_cache_bytes(graph, weights),
             room = site->room + site->shelf->bytes;
    *cache_bytes = MIN(*cache_bytes, tiles - MIN(tiles, room / 8 * 7));
    stream_options options = {
        weights, 1, *cache_bytes, true,
        arena_take(&executor->arena, shard_stream_ring_bytes(graph, weights) + *cache_bytes, 1)};
    TRY(arena_check(&executor->arena, error));
    TRY(shard_stream_open(graph, &tiling->table, options, &executor->stream, error));
    executor->tiling = tiling;
    executor->pace = pace;
    pace->kept = executor->tiles->kept;
    pace->room = site->room;
    return context_names_device(graph->context) ? WEIR_OK : executor_warm_up(executor, error);
}

static void executor_free(executor *executor) {
    shard_stream_free(executor->stream);
    if (executor->first_rows)
        clReleaseMemObject(executor->first_rows);
    arena_release(&executor->arena);
}

const backend opencl_backend = {.bytes = executor_bytes,
                                .create = executor_create,
                                .open = executor_open,
                                .pull = executor_pull,
                                .free = executor_free,
                                .site_bytes = site_bytes,
                                .open_site = site_open,
                                .close_site = site_close,
                                .send = site_send,
                                .fetch = site_fetch,
                                .get = site_get,
                                .can_run = site_can_run,
                                .vertex_step = site_vertex_step,
                                .blank = site_blank,
                                .sort_out = site_sort_out,
                                .carry = site_carry};
