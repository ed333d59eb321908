/* A device's share of a dense round, a window at a time. Shards that it has room for cross the link
 * once. The others pass through two buffers, so that one fills while kernels read the other. */
#include "lane.h"

#include "fail.h"
#include "machine.h"

#define LARGEST_SLAB (1024 * MIB)

static bool has_all_messages(const lane *lane) {
    return lane->message_room >= lane->run->graph->header.vertices;
}

static weir_status sweep_requests(lane *lane, uint32_t count, shard_visitor *visitor, bool once,
                                  weir_error *error) {
    sweep sweep = {.requests = lane->requests,
                   .count = count,
                   .once = once,
                   .visitor = visitor,
                   .data = lane,
                   .stage = lane->run->program->name,
                   .progress = run_progress(lane->run)};
    return shard_stream_sweep(lane->stream, &sweep, error);
}

static uint32_t count_pieces(const tile *tile, uint32_t least_arcs) {
    return tile->header.longest >= least_arcs ? tile->longer[least_arcs - 1] : 0;
}

/* Copies the wanted tiles to `offset` in a buffer, and then their weights. */
static weir_status send_tiles(lane *lane, const loaded_shard *shard, cl_mem buffer, uint64_t offset,
                              weir_error *error) {
    const shard_table *table = &lane->tiling->table;
    const tile_entry *first = &table->tiles[shard->wanted.first_tile];
    const tile_entry *last = &table->tiles[shard->wanted.end_tile - 1];
    device_bytes arcs = {buffer, offset, last->arcs.offset + last->arcs.bytes - first->arcs.offset};
    device_bytes weights = {buffer, offset + arcs.count,
                            tiling_request_bytes(lane->tiling, shard->wanted) - arcs.count};
    TRY(tiles_check(lane->run->graph, table, shard, error));
    for (uint32_t i = shard->wanted.first_tile; i < shard->wanted.end_tile; i++) {
        tile tile = tiles_open(table, shard, i, false);
        uint32_t full = count_pieces(&tile, PIECE_ARCS);
        lane->placed[i] = (placed_tile){
            (uint32_t)(arcs.offset + table->tiles[i].arcs.offset - first->arcs.offset),
            (uint32_t)(weights.offset + table->tiles[i].weights.offset - first->weights.offset),
            {(uint32_t)divide_up(count_pieces(&tile, LONG_PIECE), LANES),
             (uint32_t)divide_up(full, LANES), tile.slice_count - full / LANES}};
    }
    device *device = lane->device;
    TRY(device_write(device, device->copy, !shard->cached, arcs,
                     view_bytes(shard->arcs, &first->arcs), error));
    if (!lane->run->weights)
        return WEIR_OK;
    return device_write(device, device->copy, !shard->cached, weights,
                        view_bytes(shard->weights, &first->weights), error);
}

/* A new slab is as large as the shards from `shard` on could fill, and the room allows. */
static weir_status find_place(lane *lane, uint32_t shard, uint64_t bytes, weir_error *error) {
    const tiling *tiling = lane->tiling;
    if (lane->slab_used + bytes + DEVICE_SLACK > lane->slab_bytes) {
        uint64_t most = MIN(lane->room, MIN(lane->device->info.largest_buffer, LARGEST_SLAB));
        if (bytes + DEVICE_SLACK > most || lane->slab_count == MOST_SLABS)
            return WEIR_OK;
        uint64_t size = DEVICE_SLACK;
        for (uint32_t next = shard; next < tiling->table.count && size < most; next++)
            size += tiling_request_bytes(tiling, shard_whole(&tiling->table, next));
        size = MIN(size, most);
        TRY(device_allocate(lane->device, CL_MEM_READ_ONLY, size, &lane->slabs[lane->slab_count],
                            error));
        lane->slab_count++;
        lane->slab_used = 0;
        lane->slab_bytes = size;
        lane->room -= size;
    }
    lane->kept[shard] = true;
    lane->slab_of[shard] = (uint8_t)(lane->slab_count - 1);
    lane->placed[tiling->table.shards[shard].first_tile].arcs = (uint32_t)lane->slab_used;
    lane->slab_used += bytes;
    return WEIR_OK;
}

static weir_status keep_shard(void *data, const loaded_shard *shard, weir_error *error) {
    lane *lane = data;
    return send_tiles(lane, shard, lane->slabs[lane->slab_of[shard->wanted.shard]],
                      lane->placed[shard->wanted.first_tile].arcs, error);
}

static bool is_wanted(const lane *lane, uint32_t shard, stretch bands) {
    return tiling_requests(lane->tiling, (stretch){shard, shard + 1}, bands, NULL) > 0;
}

static weir_status keep_shards(lane *lane, stretch shards, stretch bands, timed_work *work,
                               weir_error *error) {
    const tiling *tiling = lane->tiling;
    double start = machine_seconds();
    uint32_t count = 0;
    for (uint32_t shard = shards.first; shard < shards.end; shard++) {
        if (lane->kept[shard] || !is_wanted(lane, shard, bands))
            continue;
        shard_request whole = shard_whole(&tiling->table, shard);
        TRY(find_place(lane, shard, tiling_request_bytes(tiling, whole), error));
        if (!lane->kept[shard])
            break;
        lane->requests[count++] = whole;
        work->bytes += tiling_request_bytes(tiling, whole);
    }
    TRY(sweep_requests(lane, count, keep_shard, true, error));
    DEVICE_TRY(lane->device, clFinish, lane->device->copy);
    work->seconds = machine_seconds() - start;
    return WEIR_OK;
}

static weir_status launch_kept(lane *lane, uint32_t count, stretch bands, weir_error *error) {
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint8_t slab = lane->slab_of[lane->requests[first].shard];
        while (end < count && lane->slab_of[lane->requests[end].shard] == slab)
            end++;
        TRY(lane_launch(lane, lane->slabs[slab], lane->requests + first, end - first, bands,
                        error));
    }
    return WEIR_OK;
}

/* The kernels of the batch before ran while this one was sent; then their buffer is free. */
static weir_status launch_batch(lane *lane, weir_error *error) {
    cl_mem filled = lane->buffers[BUFFER_STREAM];
    DEVICE_TRY(lane->device, clFinish, lane->device->copy);
    TRY(lane_finish(lane, error));
    lane->buffers[BUFFER_STREAM] = lane->buffers[BUFFER_OTHER_STREAM];
    lane->buffers[BUFFER_OTHER_STREAM] = filled;
    stretch batch = lane->batch;
    lane->batch.first = batch.end;
    lane->batch_bytes = 0;
    return lane_launch(lane, filled, lane->requests + batch.first, batch.end - batch.first,
                       lane->bands, error);
}

static weir_status stream_shard(void *data, const loaded_shard *shard, weir_error *error) {
    lane *lane = data;
    uint64_t bytes = tiling_request_bytes(lane->tiling, shard->wanted);
    if (lane->batch_bytes + bytes + DEVICE_SLACK > lane->bytes[BUFFER_STREAM])
        TRY(launch_batch(lane, error));
    TRY(send_tiles(lane, shard, lane->buffers[BUFFER_STREAM], lane->batch_bytes, error));
    lane->batch.end++;
    lane->batch_bytes += bytes;
    return WEIR_OK;
}

static weir_status launch_streamed(lane *lane, uint32_t count, stretch bands, weir_error *error) {
    lane->bands = bands;
    lane->batch = (stretch){0};
    TRY(sweep_requests(lane, count, stream_shard, false, error));
    return launch_batch(lane, error);
}

static weir_status send_messages(lane *lane, uint32_t band, weir_error *error) {
    const tiling *tiling = lane->tiling;
    stretch sources = tiling_sources(tiling, band);
    lane->first_source = has_all_messages(lane) ? 0 : sources.first;
    return device_write(lane->device, lane->device->compute, false,
                        lane_entries(lane, BUFFER_MESSAGES, sources.first - lane->first_source,
                                     sources.end - sources.first),
                        run_entry(lane->run, RUN_MESSAGES, sources.first), error);
}

static device_bytes partials_of(const lane *lane, stretch window) {
    return lane_entries(lane, BUFFER_INBOX, (uint64_t)lane->row_room + window.first,
                        window.end - window.first);
}

static weir_status send_inboxes(lane *lane, stretch window, stretch bands, weir_error *error) {
    const run *run = lane->run;
    device *device = lane->device;
    stretch rows = tiling_rows(lane->tiling, window);
    device_bytes inboxes = lane_entries(lane, BUFFER_INBOX, 0, rows.end - rows.first);
    lane->first_row = rows.first;
    TRY(device_write(device, device->compute, false, partials_of(lane, window),
                     lane->tiling->partials + window.first * run->kernels.size, error));
    if (bands.first == 0 && run->program->trigger <= WEIR_ON_MESSAGE)
        return device_fill(device, inboxes, &run->kernels.identity, run->kernels.size, error);
    return device_write(device, device->compute, false, inboxes,
                        run_entry(run, RUN_INBOX, rows.first), error);
}

TEMPLATE void adopt(const run *run, const uint8_t *found, stretch rows, size_t size) {
    uint8_t *held = run_entry(run, RUN_INBOX, rows.first);
    for (uint32_t row = rows.first; row < rows.end; row++, held += size, found += size)
        if (memcmp(held, found, size) != 0) {
            memcpy(held, found, size);
            vertex_set_add(&run->sets[RUN_TOUCHED], row, true);
        }
}

static weir_status fetch_inboxes(lane *lane, stretch window, weir_error *error) {
    const run *run = lane->run;
    size_t size = run->kernels.size;
    stretch rows = tiling_rows(lane->tiling, window);
    TRY(device_read(lane->device, partials_of(lane, window),
                    lane->tiling->partials + window.first * size, error));
    if (!run->arrays[RUN_TOUCHED])
        return device_read(lane->device, lane_entries(lane, BUFFER_INBOX, 0, rows.end - rows.first),
                           run_entry(run, RUN_INBOX, rows.first), error);
    for (stretch part = {rows.first, rows.first}; part.end < rows.end; part.first = part.end) {
        part.end += (uint32_t)MIN(rows.end - part.first, STAGING_BYTES / size);
        TRY(device_read(
            lane->device,
            lane_entries(lane, BUFFER_INBOX, part.first - rows.first, part.end - part.first),
            lane->staging, error));
        if (size == 4)
            adopt(run, lane->staging, part, 4);
        else
            adopt(run, lane->staging, part, 8);
    }
    return WEIR_OK;
}

static weir_status pull_window(lane *lane, stretch window, stretch bands, timed_work *work,
                               weir_error *error) {
    const tiling *tiling = lane->tiling;
    double start = machine_seconds();
    TRY(weir_check_cancelled(lane->arena.context, error));
    if (!lane->holds_state)
        TRY(send_inboxes(lane, window, bands, error));
    bool kept = lane->kept[window.first];
    uint32_t at_once = kept && has_all_messages(lane) ? bands.end - bands.first : 1;
    for (uint32_t band = bands.first; band < bands.end; band += at_once) {
        stretch some = {band, band + at_once};
        uint32_t count = tiling_requests(tiling, window, some, lane->requests);
        if (count == 0)
            continue;
        for (uint32_t i = 0; i < count; i++)
            work->bytes += tiling_request_bytes(tiling, lane->requests[i]);
        if (!has_all_messages(lane))
            TRY(send_messages(lane, band, error));
        TRY((kept ? launch_kept : launch_streamed)(lane, count, some, error));
    }
    TRY(lane_finish(lane, error));
    if (!lane->holds_state)
        TRY(fetch_inboxes(lane, window, error));
    work->seconds += machine_seconds() - start;
    return WEIR_OK;
}

weir_status lane_pull(lane *lane, stretch shards, stretch bands, lane_times *times,
                      weir_error *error) {
    const tiling *tiling = lane->tiling;
    TRY(keep_shards(lane, shards, bands, &times->keeping, error));
    if (has_all_messages(lane) && !lane->holds_state) {
        double start = machine_seconds();
        for (uint32_t band = bands.first; band < bands.end; band++)
            if (tiling_requests(tiling, shards, (stretch){band, band + 1}, NULL) > 0)
                TRY(send_messages(lane, band, error));
        TRY(lane_finish(lane, error));
        times->setup = machine_seconds() - start;
    }
    /* A window's wanted shards are all kept or all streamed, so that each kind is timed apart. */
    for (stretch window = {shards.first, shards.first}; window.end < shards.end;) {
        stretch most = tiling_window(tiling, (stretch){window.end, shards.end}, lane->row_room);
        bool kept = lane->kept[most.first];
        for (window.first = most.first;
             window.end < most.end &&
             (lane->kept[window.end] == kept || !is_wanted(lane, window.end, bands));)
            window.end++;
        if (tiling_requests(tiling, window, bands, NULL) > 0)
            TRY(pull_window(lane, window, bands, kept ? &times->kept : &times->streamed, error));
    }
    return WEIR_OK;
}
