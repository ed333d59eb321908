/* Launching the edge kernels. Tiles are gathered, a source range after another, in a table of tasks
 * in which each warp looks up its own. */
#include "executor.h"

#include "device_sources.h"
#include "fail.h"

#define MOST_WARPS (UINT32_C(1) << 26) /* so that work items can be numbered in 32 bits */

typedef struct launch {
    cl_mem tiles;
    uint32_t first_task, tasks;
    interval warps[PIECE_KINDS];
} launch;

static weir_status start_kernel(executor *executor, const launch *launch, uint32_t kind,
                                weir_error *error) {
    interval warps = launch->warps[kind];
    const kernel_argument arguments[] = {BUFFER_ARGUMENT(launch->tiles),
                                         BUFFER_ARGUMENT(executor->site->buffers[BUFFER_TASKS]),
                                         NUMBER_ARGUMENT(launch->first_task),
                                         NUMBER_ARGUMENT(launch->tasks),
                                         NUMBER_ARGUMENT(warps.first),
                                         NUMBER_ARGUMENT(warps.end),
                                         BUFFER_ARGUMENT(executor->inbox),
                                         BUFFER_ARGUMENT(executor->site->buffers[BUFFER_SLOTS]),
                                         NUMBER_ARGUMENT(kind), /* these four only for a pull */
                                         BUFFER_ARGUMENT(executor->messages),
                                         NUMBER_ARGUMENT(executor->first_source),
                                         NUMBER_ARGUMENT(executor->site->message_room - 1)};
    return device_launch(executor->site->device,
                         kind == FULL_PIECES ? executor->fold : executor->pull, arguments,
                         LENGTH(arguments) - (kind == FULL_PIECES ? 4 : 0),
                         (uint64_t)(warps.end - warps.first) * LANES, error);
}

weir_status executor_finish(executor *executor, weir_error *error) {
    executor->site->tasks_used = 0;
    return site_wait(executor->site, executor->site->device->compute, error);
}

static weir_status find_kernel(const executor *executor, const char *name, cl_kernel *kernel,
                               weir_error *error) {
    return site_flow_kernel(executor->site, executor->flow,
                            executor->flow->local ? "#define WEIR_LOCAL 1\n"
                                                  : "#define WEIR_LOCAL 0\n",
                            pull_source, name, kernel, error);
}

weir_status executor_prepare(executor *executor, weir_error *error) {
    site *site = executor->site;
    const flow *flow = executor->flow = executor->tiling->flow;
    bool copies = site == flow->task->placement.site;
    executor->messages = copies ? *site_copy(site, flow->messages) : site->buffers[BUFFER_MESSAGES];
    executor->inbox = copies ? *site_copy(site, flow->given.inbox) : site->buffers[BUFFER_INBOX];
    executor->in_place = task_is_away(flow->task, (task_access){SLOT_BIT(flow->given.inbox), 0});
    executor->first_row = executor->first_source = 0;
    TRY(find_kernel(executor, "weir_pull", &executor->pull, error));
    return find_kernel(executor, "weir_fold_slots", &executor->fold, error);
}

static weir_status send_first_rows(executor *executor, weir_error *error) {
    const shard_table *table = &executor->tiling->table;
    TRY(device_allocate(executor->site->device, &executor->arena, CL_MEM_READ_ONLY,
                        table->count * sizeof(uint32_t), &executor->first_rows, error));
    for (uint32_t shard = 0; shard < table->count; shard++)
        TRY(site_write(
            executor->site, STAGE_IN_TURN,
            (device_bytes){executor->first_rows, shard * sizeof(uint32_t), sizeof(uint32_t)},
            &table->shards[shard].first_row, error));
    return site_flush(executor->site, STAGE_IN_TURN, error);
}

weir_status executor_join(executor *executor, weir_error *error) {
    uint32_t shards = executor->tiling->table.count;
    cl_kernel kernel = NULL;
    TRY(executor->first_rows ? WEIR_OK : send_first_rows(executor, error));
    TRY(find_kernel(executor, "weir_join", &kernel, error));
    const kernel_argument arguments[] = {BUFFER_ARGUMENT(executor->first_rows),
                                         NUMBER_ARGUMENT(shards), BUFFER_ARGUMENT(executor->inbox),
                                         NUMBER_ARGUMENT(executor->site->row_room)};
    return device_launch(executor->site->device, kernel, arguments, LENGTH(arguments), shards,
                         error);
}

weir_status executor_warm_up(executor *executor, weir_error *error) {
    launch nothing = {.tiles = executor->site->buffers[BUFFER_STREAM]};
    TRY(executor_prepare(executor, error));
    TRY(start_kernel(executor, &nothing, LONG_SLICES, error));
    TRY(start_kernel(executor, &nothing, FULL_PIECES, error));
    return executor_finish(executor, error);
}

static uint64_t task_room(const executor *executor) {
    return executor->site->bytes[BUFFER_TASKS] / sizeof(device_task);
}

/* The tasks from `first` that have its source range. */
static launch part_of_range(const executor *executor, const launch *whole, uint32_t first) {
    const device_task *tasks = executor->site->tasks;
    uint32_t end = first, last = whole->first_task + whole->tasks;
    while (end < last && tasks[end].range == tasks[first].range)
        end++;
    launch part = {whole->tiles, first, .tasks = end - first};
    for (size_t kind = 0; kind < PIECE_KINDS; kind++)
        part.warps[kind] =
            (interval){tasks[first].first_warp[kind],
                       end < last ? tasks[end].first_warp[kind] : whole->warps[kind].end};
    return part;
}

/* Starts the tasks that have been gathered, and makes room for more. */
static weir_status start(executor *executor, launch *launch, weir_error *error) {
    device_bytes table = {executor->site->buffers[BUFFER_TASKS],
                          launch->first_task * sizeof(device_task),
                          launch->tasks * sizeof(device_task)};
    TRY(device_write(executor->site->device, executor->site->device->compute, false, table,
                     executor->site->tasks + launch->first_task, error));
    if (launch->warps[LONG_SLICES].end > 0)
        TRY(start_kernel(executor, launch, LONG_SLICES, error));
    for (uint32_t done = 0; done < launch->tasks;) {
        struct launch part = part_of_range(executor, launch, launch->first_task + done);
        for (uint32_t kind = FULL_PIECES; kind < PIECE_KINDS; kind++)
            if (part.warps[kind].end > part.warps[kind].first)
                TRY(start_kernel(executor, &part, kind, error));
        done += part.tasks;
    }
    executor->site->tasks_used += launch->tasks;
    if (executor->site->tasks_used == task_room(executor))
        TRY(executor_finish(executor, error));
    *launch = (struct launch){launch->tiles, .first_task = executor->site->tasks_used};
    return WEIR_OK;
}

static weir_status add_task(executor *executor, launch *launch, uint32_t shard, uint32_t tile,
                            weir_error *error) {
    const shard_table *table = &executor->tiling->table;
    const placed_tile *placed = &executor->tiles->placed[tile];
    uint64_t slot_warps =
        executor->site->bytes[BUFFER_SLOTS] / executor->flow->kernels.size / LANES;
    if (placed->warps[LONG_SLICES] > slot_warps)
        return store_malformed(executor->flow->graph, SECTION_TILE_TABLE, error);
    if (launch->first_task + launch->tasks == task_room(executor) ||
        launch->warps[LONG_SLICES].end + placed->warps[LONG_SLICES] > slot_warps ||
        launch->warps[SHORT_PIECES].end + placed->warps[SHORT_PIECES] > MOST_WARPS)
        TRY(start(executor, launch, error));
    executor->site->tasks[launch->first_task + launch->tasks++] =
        (device_task){placed->arcs,
                      placed->weights,
                      table->tiles[tile].weight_type,
                      tiling_continues(executor->tiling, shard)
                          ? executor->site->row_room + shard
                          : table->shards[shard].first_row - executor->first_row,
                      table->tiles[tile].range,
                      placed->warps[LONG_SLICES],
                      table->shards[shard].first_row,
                      table->shards[shard].rows,
                      {launch->warps[LONG_SLICES].end, launch->warps[FULL_PIECES].end,
                       launch->warps[SHORT_PIECES].end}};
    for (size_t kind = 0; kind < PIECE_KINDS; kind++)
        launch->warps[kind].end += placed->warps[kind];
    return WEIR_OK;
}

weir_status executor_launch(executor *executor, cl_mem tiles, const shard_request *requests,
                            uint32_t count, interval bands, weir_error *error) {
    const tiling *tiling = executor->tiling;
    weir_device_stats done = {.shards = count};
    launch launch = {tiles, .first_task = executor->site->tasks_used};
    for (uint32_t range = tiling->bands[bands.first].first;
         range < tiling->bands[bands.end - 1].end; range++) {
        for (uint32_t i = 0; i < count && tiling->active_ranges[range]; i++) {
            uint32_t tile = requests[i].first_tile;
            while (tile + 1 < requests[i].end_tile && tiling->table.tiles[tile].range < range)
                tile++;
            if (tiling->table.tiles[tile].range != range)
                continue;
            TRY(add_task(executor, &launch, requests[i].shard, tile, error));
            done.arcs += tiling->table.tiles[tile].arc_count;
        }
    }
    TRY(start(executor, &launch, error));
    DEVICE_TRY(executor->site->device, clFlush, executor->site->device->compute);
    context_count_device(executor->site->device->context, executor->site->device->number, &done);
    return WEIR_OK;
}
