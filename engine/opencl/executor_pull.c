/* A device's share of a dense round, a window at a time. Shards that it has room for cross the link
 * once. The others pass through two buffers, so that one fills while kernels read the other. */
#include "executor.h"

#include "fail.h"
#include "machine.h"

#define LARGEST_SLAB (1024 * MIB)

static bool has_all_messages(const executor *executor) {
    return executor->site->message_room >= executor->flow->graph->header.vertices;
}

static weir_status sweep_requests(executor *executor, uint32_t count, shard_visitor *visitor,
                                  bool once, weir_error *error) {
    sweep sweep = {.requests = executor->requests,
                   .count = count,
                   .once = once,
                   .visitor = visitor,
                   .data = executor,
                   .stage = executor->flow->task->job->name,
                   .progress = executor->flow->task->progress};
    return shard_stream_sweep(executor->stream, &sweep, error);
}

static uint32_t count_pieces(const tile *tile, uint32_t least_arcs) {
    return tile->header.longest >= least_arcs ? tile->longer[least_arcs - 1] : 0;
}

/* The device may keep weights that this flow has no use for. */
static uint64_t bytes_of(const executor *executor, shard_request request) {
    const tile_entry *tiles = executor->tiling->table.tiles;
    uint64_t bytes = 0;
    for (uint32_t i = request.first_tile; i < request.end_tile; i++)
        bytes += tiles[i].arcs.bytes + (executor->tiles->weights ? tiles[i].weights.bytes : 0);
    return bytes;
}

static device_bytes entries_of(const executor *executor, cl_mem buffer, uint64_t first,
                               uint64_t count) {
    size_t size = executor->flow->kernels.size;
    return (device_bytes){buffer, first * size, count * size};
}

static weir_status finish_sending(executor *executor, weir_error *error) {
    TRY(site_flush(executor->site, STAGE_EDGES, error));
    return site_wait(executor->site, executor->site->device->copy, error);
}

/* Copies the wanted tiles to `offset` in a buffer, and then their weights. */
static weir_status send_tiles(executor *executor, const loaded_shard *shard, cl_mem buffer,
                              uint64_t offset, weir_error *error) {
    const shard_table *table = &executor->tiling->table;
    const tile_entry *first = &table->tiles[shard->wanted.first_tile];
    const tile_entry *last = &table->tiles[shard->wanted.end_tile - 1];
    device_bytes arcs = {buffer, offset, last->arcs.offset + last->arcs.bytes - first->arcs.offset};
    device_bytes weights = {buffer, offset + arcs.count,
                            bytes_of(executor, shard->wanted) - arcs.count};
    TRY(tiles_check(executor->flow->graph, table, shard, error));
    for (uint32_t i = shard->wanted.first_tile; i < shard->wanted.end_tile; i++) {
        tile tile = tiles_open(table, shard, i, false);
        uint32_t full = count_pieces(&tile, PIECE_ARCS);
        executor->tiles->placed[i] = (placed_tile){
            (uint32_t)(arcs.offset + table->tiles[i].arcs.offset - first->arcs.offset),
            (uint32_t)(weights.offset + table->tiles[i].weights.offset - first->weights.offset),
            {(uint32_t)divide_up(count_pieces(&tile, LONG_PIECE), LANES),
             (uint32_t)divide_up(full, LANES), tile.slice_count - full / LANES}};
    }
    TRY(site_write(executor->site, STAGE_EDGES, arcs, view_bytes(shard->arcs, &first->arcs),
                   error));
    if (!executor->tiles->weights)
        return WEIR_OK;
    return site_write(executor->site, STAGE_EDGES, weights,
                      view_bytes(shard->weights, &first->weights), error);
}

/* A new slab is as large as the shards from `shard` on could fill, and the room allows. */
static weir_status find_place(executor *executor, uint32_t shard, uint64_t bytes,
                              weir_error *error) {
    const tiling *tiling = executor->tiling;
    if (executor->tiles->slab_used + bytes + DEVICE_SLACK > executor->tiles->slab_bytes) {
        uint64_t most = MIN(executor->site->room,
                            MIN(executor->site->device->info.largest_buffer, LARGEST_SLAB));
        if (bytes + DEVICE_SLACK > most || executor->tiles->slab_count == MOST_SLABS)
            return WEIR_OK;
        uint64_t size = DEVICE_SLACK;
        for (uint32_t next = shard; next < tiling->table.count && size < most; next++)
            size += bytes_of(executor, shard_whole(&tiling->table, next));
        size = MIN(size, most);
        TRY(device_allocate(executor->site->device, &executor->site->shelf->idle.arena,
                            CL_MEM_READ_ONLY, size,
                            &executor->tiles->slabs[executor->tiles->slab_count], error));
        executor->tiles->slab_count++;
        executor->tiles->slab_used = 0;
        executor->tiles->slab_bytes = size;
        executor->site->room -= size;
        executor->site->shelf->bytes += size;
    }
    executor->tiles->kept[shard] = true;
    executor->tiles->slab_of[shard] = (uint8_t)(executor->tiles->slab_count - 1);
    executor->tiles->placed[tiling->table.shards[shard].first_tile].arcs =
        (uint32_t)executor->tiles->slab_used;
    executor->tiles->slab_used += bytes;
    return WEIR_OK;
}

static weir_status keep_shard(void *data, const loaded_shard *shard, weir_error *error) {
    executor *executor = data;
    return send_tiles(executor, shard,
                      executor->tiles->slabs[executor->tiles->slab_of[shard->wanted.shard]],
                      executor->tiles->placed[shard->wanted.first_tile].arcs, error);
}

static bool is_wanted(const executor *executor, uint32_t shard, interval bands) {
    return tiling_requests(executor->tiling, (interval){shard, shard + 1}, bands, NULL) > 0;
}

static weir_status keep_shards(executor *executor, interval shards, interval bands,
                               timed_work *work, weir_error *error) {
    const tiling *tiling = executor->tiling;
    double start = machine_seconds();
    uint32_t count = 0;
    for (uint32_t shard = shards.first; shard < shards.end; shard++) {
        if (executor->tiles->kept[shard] || !is_wanted(executor, shard, bands))
            continue;
        shard_request whole = shard_whole(&tiling->table, shard);
        TRY(find_place(executor, shard, bytes_of(executor, whole), error));
        if (!executor->tiles->kept[shard])
            break;
        executor->requests[count++] = whole;
        work->bytes += bytes_of(executor, whole);
    }
    TRY(sweep_requests(executor, count, keep_shard, true, error));
    TRY(finish_sending(executor, error));
    work->seconds = machine_seconds() - start;
    return WEIR_OK;
}

static weir_status launch_kept(executor *executor, uint32_t count, interval bands,
                               weir_error *error) {
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint8_t slab = executor->tiles->slab_of[executor->requests[first].shard];
        while (end < count && executor->tiles->slab_of[executor->requests[end].shard] == slab)
            end++;
        TRY(executor_launch(executor, executor->tiles->slabs[slab], executor->requests + first,
                            end - first, bands, error));
    }
    return WEIR_OK;
}

/* The kernels of the batch before ran while this one was sent; then their buffer is free. */
static weir_status launch_batch(executor *executor, weir_error *error) {
    cl_mem filled = executor->site->buffers[BUFFER_STREAM];
    TRY(finish_sending(executor, error));
    TRY(executor_finish(executor, error));
    executor->site->buffers[BUFFER_STREAM] = executor->site->buffers[BUFFER_OTHER_STREAM];
    executor->site->buffers[BUFFER_OTHER_STREAM] = filled;
    interval batch = executor->batch;
    executor->batch.first = batch.end;
    executor->batch_bytes = 0;
    return executor_launch(executor, filled, executor->requests + batch.first,
                           batch.end - batch.first, executor->bands, error);
}

static weir_status stream_shard(void *data, const loaded_shard *shard, weir_error *error) {
    executor *executor = data;
    uint64_t bytes = bytes_of(executor, shard->wanted);
    if (executor->batch_bytes + bytes + DEVICE_SLACK > executor->site->bytes[BUFFER_STREAM])
        TRY(launch_batch(executor, error));
    TRY(send_tiles(executor, shard, executor->site->buffers[BUFFER_STREAM], executor->batch_bytes,
                   error));
    executor->batch.end++;
    executor->batch_bytes += bytes;
    return WEIR_OK;
}

static weir_status launch_streamed(executor *executor, uint32_t count, interval bands,
                                   weir_error *error) {
    executor->bands = bands;
    executor->batch = (interval){0};
    TRY(sweep_requests(executor, count, stream_shard, false, error));
    return launch_batch(executor, error);
}

static weir_status send_messages(executor *executor, uint32_t band, weir_error *error) {
    const tiling *tiling = executor->tiling;
    interval sources = tiling_sources(tiling, band);
    executor->first_source = has_all_messages(executor) ? 0 : sources.first;
    return site_put(executor->site,
                    entries_of(executor, executor->messages, sources.first - executor->first_source,
                               sources.end - sources.first),
                    task_entry(executor->flow->task, executor->flow->messages, sources.first),
                    executor->flow->kernels.size, error);
}

static device_bytes partials_of(const executor *executor, interval window) {
    return entries_of(executor, executor->inbox, (uint64_t)executor->site->row_room + window.first,
                      window.end - window.first);
}

static bool has_partials(const executor *executor, interval window) {
    while (window.first < window.end && !tiling_continues(executor->tiling, window.first))
        window.first++;
    return window.first < window.end;
}

static weir_status send_partials(executor *executor, interval window, weir_error *error) {
    size_t size = executor->flow->kernels.size;
    return has_partials(executor, window)
               ? site_put(executor->site, partials_of(executor, window),
                          executor->tiling->partials + window.first * size, size, error)
               : WEIR_OK;
}

static weir_status send_inboxes(executor *executor, interval window, weir_error *error) {
    const flow *flow = executor->flow;
    interval rows = tiling_rows(executor->tiling, window);
    executor->first_row = rows.first;
    TRY(send_partials(executor, window, error));
    return site_put(executor->site, entries_of(executor, executor->inbox, 0, rows.end - rows.first),
                    task_entry(flow->task, flow->given.inbox, rows.first), flow->kernels.size,
                    error);
}

TEMPLATE void adopt(const flow *flow, const uint8_t *found, interval rows, size_t size) {
    uint8_t *held = task_entry(flow->task, flow->given.inbox, rows.first);
    for (uint32_t row = rows.first; row < rows.end; row++, held += size, found += size)
        if (memcmp(held, found, size) != 0) {
            memcpy(held, found, size);
            vertex_set_add(&flow->task->sets[SET_GIVEN], row, true);
        }
}

static weir_status fetch_inboxes(executor *executor, interval window, weir_error *error) {
    const flow *flow = executor->flow;
    size_t size = flow->kernels.size;
    interval rows = tiling_rows(executor->tiling, window);
    device_bytes left = entries_of(executor, executor->inbox, 0, rows.end - rows.first);
    if (has_partials(executor, window))
        TRY(site_read(executor->site, partials_of(executor, window),
                      executor->tiling->partials + window.first * size, error));
    if (!flow->gives)
        return site_read(executor->site, left,
                         task_entry(flow->task, flow->given.inbox, rows.first), error);
    for (interval part = {rows.first, rows.first}; left.count > 0; part.first = part.end) {
        const uint8_t *found = NULL;
        uint64_t bytes = 0;
        TRY(site_read_some(executor->site, &left, size, &found, &bytes, error));
        part.end += (uint32_t)(bytes / size);
        if (size == 4)
            adopt(flow, found, part, 4);
        else
            adopt(flow, found, part, 8);
    }
    return WEIR_OK;
}

static weir_status pull_window(executor *executor, interval window, interval bands,
                               timed_work *work, weir_error *error) {
    const tiling *tiling = executor->tiling;
    double start = machine_seconds();
    TRY(weir_check_cancelled(executor->arena.context, error));
    if (!executor->in_place)
        TRY(send_inboxes(executor, window, error));
    bool kept = executor->tiles->kept[window.first];
    uint32_t at_once = kept && has_all_messages(executor) ? bands.end - bands.first : 1;
    for (uint32_t band = bands.first; band < bands.end; band += at_once) {
        interval some = {band, band + at_once};
        uint32_t count = tiling_requests(tiling, window, some, executor->requests);
        if (count == 0)
            continue;
        for (uint32_t i = 0; i < count; i++)
            work->bytes += tiling_request_bytes(tiling, executor->requests[i]);
        if (!has_all_messages(executor))
            TRY(send_messages(executor, band, error));
        TRY((kept ? launch_kept : launch_streamed)(executor, count, some, error));
    }
    TRY(executor_finish(executor, error));
    if (!executor->in_place)
        TRY(fetch_inboxes(executor, window, error));
    work->seconds += machine_seconds() - start;
    return WEIR_OK;
}

static weir_status pull_shards(executor *executor, interval shards, interval bands,
                               pull_times *times, weir_error *error) {
    const tiling *tiling = executor->tiling;
    TRY(executor_prepare(executor, error));
    TRY(keep_shards(executor, shards, bands, &times->keeping, error));
    TRY(executor->in_place ? send_partials(executor, shards, error) : WEIR_OK);
    if (has_all_messages(executor) && !executor->in_place) {
        double start = machine_seconds();
        for (uint32_t band = bands.first; band < bands.end; band++)
            if (tiling_requests(tiling, shards, (interval){band, band + 1}, NULL) > 0)
                TRY(send_messages(executor, band, error));
        TRY(executor_finish(executor, error));
        times->setup = machine_seconds() - start;
    }
    /* A window's wanted shards are all kept or all streamed, so that each kind is timed apart. */
    for (interval window = {shards.first, shards.first}; window.end < shards.end;) {
        interval most =
            tiling_window(tiling, (interval){window.end, shards.end}, executor->site->row_room);
        bool kept = executor->tiles->kept[most.first];
        for (window.first = most.first;
             window.end < most.end && (executor->tiles->kept[window.end] == kept ||
                                       !is_wanted(executor, window.end, bands));)
            window.end++;
        if (tiling_requests(tiling, window, bands, NULL) > 0)
            TRY(pull_window(executor, window, bands, kept ? &times->kept : &times->streamed,
                            error));
    }
    return executor->in_place && has_partials(executor, shards) ? executor_join(executor, error)
                                                                : WEIR_OK;
}

weir_status executor_pull(executor *executor, interval shards, interval bands, pull_times *times,
                          weir_error *error) {
    double start = machine_seconds();
    weir_status status = pull_shards(executor, shards, bands, times, error);
    executor->pace->room =
        executor->site->room + executor->tiles->slab_bytes - executor->tiles->slab_used;
    context_count_device(executor->site->device->context, executor->site->device->number,
                         &(weir_device_stats){.seconds = machine_seconds() - start});
    return status;
}
