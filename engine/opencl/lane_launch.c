/* Launching the edge kernels. Tiles are gathered, a source range after another, in a table of tasks
 * in which each warp looks up its own. */
#include "lane.h"

#include "fail.h"

#define MOST_WARPS (UINT32_C(1) << 26) /* so that work items can be numbered in 32 bits */

typedef struct launch {
    cl_mem tiles;
    uint32_t first_task, tasks;
    stretch warps[PIECE_KINDS];
} launch;

static weir_status start_kernel(lane *lane, const launch *launch, uint32_t kind,
                                weir_error *error) {
    lane_kernel kernel = kind == FULL_PIECES ? KERNEL_FOLD : KERNEL_PULL;
    stretch warps = launch->warps[kind];
    cl_mem flags = lane->holds_state ? lane->buffers[BUFFER_FLAGS] : NULL;
    const kernel_argument arguments[] = {BUFFER_ARGUMENT(launch->tiles),
                                         BUFFER_ARGUMENT(lane->buffers[BUFFER_TASKS]),
                                         NUMBER_ARGUMENT(launch->first_task),
                                         NUMBER_ARGUMENT(launch->tasks),
                                         NUMBER_ARGUMENT(warps.first),
                                         NUMBER_ARGUMENT(warps.end),
                                         BUFFER_ARGUMENT(lane->buffers[BUFFER_INBOX]),
                                         BUFFER_ARGUMENT(flags),
                                         BUFFER_ARGUMENT(lane->buffers[BUFFER_SLOTS]),
                                         NUMBER_ARGUMENT(kind), /* these four only for a pull */
                                         BUFFER_ARGUMENT(lane->buffers[BUFFER_MESSAGES]),
                                         NUMBER_ARGUMENT(lane->first_source),
                                         NUMBER_ARGUMENT(lane->message_room - 1)};
    return device_launch(lane->device, lane->kernels[kernel], arguments,
                         LENGTH(arguments) - (kernel == KERNEL_PULL ? 0 : 4),
                         (uint64_t)(warps.end - warps.first) * LANES, error);
}

weir_status lane_finish(lane *lane, weir_error *error) {
    DEVICE_TRY(lane->device, clFinish, lane->device->compute);
    lane->tasks_used = 0;
    return WEIR_OK;
}

weir_status lane_warm_up(lane *lane, weir_error *error) {
    launch nothing = {.tiles = lane->buffers[BUFFER_STREAM]};
    TRY(start_kernel(lane, &nothing, LONG_SLICES, error));
    TRY(start_kernel(lane, &nothing, FULL_PIECES, error));
    return lane_finish(lane, error);
}

static uint64_t task_room(const lane *lane) {
    return lane->bytes[BUFFER_TASKS] / sizeof(device_task);
}

/* The tasks from `first` that have its source range. */
static launch part_of_range(const lane *lane, const launch *whole, uint32_t first) {
    const device_task *tasks = lane->tasks;
    uint32_t end = first, last = whole->first_task + whole->tasks;
    while (end < last && tasks[end].range == tasks[first].range)
        end++;
    launch part = {whole->tiles, first, .tasks = end - first};
    for (size_t kind = 0; kind < PIECE_KINDS; kind++)
        part.warps[kind] =
            (stretch){tasks[first].first_warp[kind],
                      end < last ? tasks[end].first_warp[kind] : whole->warps[kind].end};
    return part;
}

/* Starts the tasks that have been gathered, and makes room for more. */
static weir_status start(lane *lane, launch *launch, weir_error *error) {
    device_bytes table = {lane->buffers[BUFFER_TASKS], launch->first_task * sizeof(device_task),
                          launch->tasks * sizeof(device_task)};
    TRY(device_write(lane->device, lane->device->compute, false, table,
                     lane->tasks + launch->first_task, error));
    if (launch->warps[LONG_SLICES].end > 0)
        TRY(start_kernel(lane, launch, LONG_SLICES, error));
    for (uint32_t done = 0; done < launch->tasks;) {
        struct launch part = part_of_range(lane, launch, launch->first_task + done);
        for (uint32_t kind = FULL_PIECES; kind < PIECE_KINDS; kind++)
            if (part.warps[kind].end > part.warps[kind].first)
                TRY(start_kernel(lane, &part, kind, error));
        done += part.tasks;
    }
    lane->tasks_used += launch->tasks;
    if (lane->tasks_used == task_room(lane))
        TRY(lane_finish(lane, error));
    *launch = (struct launch){launch->tiles, .first_task = lane->tasks_used};
    return WEIR_OK;
}

static weir_status add_task(lane *lane, launch *launch, uint32_t shard, uint32_t tile,
                            weir_error *error) {
    const shard_table *table = &lane->tiling->table;
    const placed_tile *placed = &lane->placed[tile];
    uint64_t slot_warps = lane->bytes[BUFFER_SLOTS] / lane->run->kernels.size / LANES;
    if (placed->warps[LONG_SLICES] > slot_warps)
        return store_malformed(lane->run->graph, SECTION_TILE_TABLE, error);
    if (launch->first_task + launch->tasks == task_room(lane) ||
        launch->warps[LONG_SLICES].end + placed->warps[LONG_SLICES] > slot_warps ||
        launch->warps[SHORT_PIECES].end + placed->warps[SHORT_PIECES] > MOST_WARPS)
        TRY(start(lane, launch, error));
    lane->tasks[launch->first_task + launch->tasks++] = (device_task){
        placed->arcs,
        placed->weights,
        table->tiles[tile].weight_type,
        tiling_continues(lane->tiling, shard) ? lane->row_room + shard
                                              : table->shards[shard].first_row - lane->first_row,
        table->tiles[tile].range,
        placed->warps[LONG_SLICES],
        {launch->warps[LONG_SLICES].end, launch->warps[FULL_PIECES].end,
         launch->warps[SHORT_PIECES].end}};
    for (size_t kind = 0; kind < PIECE_KINDS; kind++)
        launch->warps[kind].end += placed->warps[kind];
    return WEIR_OK;
}

weir_status lane_launch(lane *lane, cl_mem tiles, const shard_request *requests, uint32_t count,
                        stretch bands, weir_error *error) {
    const tiling *tiling = lane->tiling;
    weir_device_stats done = {.shards = count};
    launch launch = {tiles, .first_task = lane->tasks_used};
    for (uint32_t range = tiling->bands[bands.first].first;
         range < tiling->bands[bands.end - 1].end; range++) {
        for (uint32_t i = 0; i < count && tiling->active_ranges[range]; i++) {
            uint32_t tile = requests[i].first_tile;
            while (tile + 1 < requests[i].end_tile && tiling->table.tiles[tile].range < range)
                tile++;
            if (tiling->table.tiles[tile].range != range)
                continue;
            TRY(add_task(lane, &launch, requests[i].shard, tile, error));
            done.arcs += tiling->table.tiles[tile].arc_count;
        }
    }
    TRY(start(lane, &launch, error));
    DEVICE_TRY(lane->device, clFlush, lane->device->compute);
    context_count_device(lane->device->context, lane->device->number, &done);
    return WEIR_OK;
}
