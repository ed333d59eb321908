/* The CPU's backend: each worker takes a shard at a time from a stream, and pulls its tiles. */
#include "backend.h"
#include "fail.h"
#include "machine.h"

struct executor {
    arena arena;
    const flow *flow;
    tiling *tiling;
    edge_job job;
    shard_stream *stream; /* once it has been needed */
    shard_request *requests;
    uint32_t cycle; /* a flow on the CPU alone that never pushes repeats this many requests */
    uint64_t cache_bytes;
};

static uint64_t request_bytes(const weir_graph *graph) {
    return store_bytes(graph, SECTION_TILE_TABLE) / sizeof(tile_entry) * sizeof(shard_request);
}

static uint64_t bytes(const flow *flow, unsigned workers) {
    return sizeof(executor) + request_bytes(flow->graph) +
           shard_stream_bytes(flow->graph, flow->weights, workers);
}

// NOLINTBEGIN(readability-non-const-parameter): the table sets the types
static weir_status create(const flow *flow, site *site, uint64_t *band_vertices, executor **created,
                          weir_error *error) {
    (void)site, (void)band_vertices;
    TRY(arena_object(flow->task->arena.context, sizeof **created, created, error));
    (*created)->flow = flow;
    (*created)->requests = arena_take(&(*created)->arena, request_bytes(flow->graph), 1);
    return arena_check(&(*created)->arena, error);
}

static weir_status open_cpu(executor *cpu, tiling *tiling, uint64_t *cache_bytes, pace *pace,
                            weir_error *error) {
    (void)pace, (void)error;
    bool repeats = !cpu->flow->pushes && !cpu->flow->task->devices;
    cpu->tiling = tiling;
    cpu->cache_bytes = *cache_bytes;
    for (interval window = {0}; repeats && window.end < tiling->table.count;) {
        window = tiling_next_window(tiling, window);
        for (uint32_t band = 0; band < tiling->band_count; band++)
            cpu->cycle += tiling_requests(tiling, window, (interval){band, band + 1},
                                          cpu->requests + cpu->cycle);
    }
    return WEIR_OK;
}
// NOLINTEND(readability-non-const-parameter)

static void free_cpu(executor *cpu) {
    shard_stream_free(cpu->stream);
    arena_release(&cpu->arena);
}

static weir_status pull_shard(void *data, const loaded_shard *shard, weir_error *error) {
    executor *cpu = data;
    const flow *flow = cpu->flow;
    const shard_table *table = &cpu->tiling->table;
    edge_job job = cpu->job;
    uint32_t number = shard->wanted.shard;
    uint32_t first_row = table->shards[number].first_row;
    if (tiling_continues(cpu->tiling, number)) {
        job.inbox = cpu->tiling->partials + number * flow->kernels.size;
        job.changed = NULL;
        first_row = 0;
    }
    TRY(tiles_check(flow->graph, table, shard, error));
    if (flow->local) {
        job.messages = task_entry(flow->task, flow->messages, job.origin = first_row);
        job.vertices = table->shards[number].rows;
        job.skipped = flow->graph->header.vertices - first_row - job.vertices;
    }
    tiling_pull(cpu->tiling, shard, &job, first_row);
    return WEIR_OK;
}

static weir_status pull(executor *cpu, interval shards, interval bands, pull_times *times,
                        weir_error *error) {
    const flow *flow = cpu->flow;
    tiling *tiling = cpu->tiling;
    double start = machine_seconds();
    cpu->job = flow_edge_job(flow, true, flow->task->plan.workers + (flow->task->devices != NULL));
    stream_options options = {flow->weights, flow->task->plan.workers, cpu->cache_bytes,
                              .first_come = flow->task->devices != NULL};
    if (!cpu->stream)
        TRY(shard_stream_open(flow->graph, &tiling->table, options, &cpu->stream, error));
    double per_shard = flow->task->round_share / tiling->table.count;
    sweep sweep = {.requests = cpu->requests,
                   .cycle = cpu->cycle,
                   .visitor = pull_shard,
                   .data = cpu,
                   .stage = flow->task->job->name,
                   .share = per_shard * (shards.end - shards.first) / tiling->band_count};
    for (uint32_t band = bands.first; band < bands.end; band++) {
        TRY(tiling_settle(tiling, shards, error));
        sweep.count = tiling_requests(tiling, shards, (interval){band, band + 1},
                                      cpu->cycle ? NULL : cpu->requests);
        sweep.progress = flow->task->progress + per_shard * shards.first + sweep.share * band;
        TRY(shard_stream_sweep(cpu->stream, &sweep, error));
    }
    times->streamed.seconds = machine_seconds() - start;
    return WEIR_OK;
}

const backend cpu_backend = {bytes, create, open_cpu, pull, .free = free_cpu};
