/* Vertex state on the device. While an executor holds it, the host's copy is out of date, and a
 * round moves nothing over the link but the sums and what a frontier needs. */
#include "executor.h"

#include "fail.h"

/* The last two never change. */
static const executor_buffer copies[] = {BUFFER_STATES, BUFFER_MESSAGES, BUFFER_INBOX,
                                         BUFFER_OUT_WEIGHTS, BUFFER_INPUTS};
#define CHANGING_COPIES 3

static entry_array *copy_on_host(const executor *executor, size_t copy) {
    const flow *flow = executor->flow;
    const program_view *view = flow->task->view;
    const unsigned slots[] = {view->states, flow->messages, flow->given.inbox, view->out_weights,
                              view->inputs};
    return flow->task->arrays[slots[copy]];
}

static device_bytes copy_on_device(const executor *executor, size_t copy) {
    return (device_bytes){executor->buffers[copies[copy]], 0,
                          executor->flow->graph->header.vertices *
                              (copy_on_host(executor, copy)->entry_bits / 8)};
}

static device_bytes whole(const executor *executor, executor_buffer buffer) {
    return (device_bytes){executor->buffers[buffer], 0, executor->bytes[buffer]};
}

static weir_status send_constants(executor *executor, weir_error *error) {
    device *device = executor->device;
    const shard_table *table = &executor->tiling->table;
    uint32_t *rows = (uint32_t *)executor->staging;
    for (uint32_t first = 0, count = 0; first < table->count; first += count) {
        count = (uint32_t)MIN(table->count - first, STAGING_BYTES / sizeof *rows);
        for (uint32_t i = 0; i < count; i++)
            rows[i] = table->shards[first + i].first_row;
        device_bytes part = {executor->buffers[BUFFER_FIRST_ROWS], first * sizeof *rows,
                             count * sizeof *rows};
        TRY(device_write(device, device->compute, true, part, rows, error));
    }
    return device_write(device, device->compute, true, whole(executor, BUFFER_PARAMETERS),
                        executor->flow->task->view->parameters, error);
}

weir_status executor_take_state(executor *executor, weir_error *error) {
    const flow *flow = executor->flow;
    device *device = executor->device;
    for (size_t copy = 0; copy < (executor->sent_constants ? CHANGING_COPIES : LENGTH(copies));
         copy++)
        if (copy_on_host(executor, copy))
            TRY(device_write(device, device->compute, true, copy_on_device(executor, copy),
                             copy_on_host(executor, copy)->bytes, error));
    if (!executor->sent_constants)
        TRY(send_constants(executor, error));
    TRY(device_fill(
        device,
        executor_entries(executor, BUFFER_INBOX, executor->row_room, executor->tiling->table.count),
        &flow->kernels.identity, flow->kernels.size, error));
    TRY(device_fill(device, whole(executor, BUFFER_FLAGS), &(uint8_t){0}, 1, error));
    executor->first_row = 0;
    executor->holds_state = executor->sent_constants = true;
    return WEIR_OK;
}

weir_status executor_return_state(executor *executor, weir_error *error) {
    executor->holds_state = false;
    for (size_t copy = 0; copy < CHANGING_COPIES; copy++)
        TRY(device_read(executor->device, copy_on_device(executor, copy),
                        copy_on_host(executor, copy)->bytes, error));
    return WEIR_OK;
}

static weir_status add_sums(executor *executor, weir_tally *total, weir_error *error) {
    const double(*groups)[WEIR_SUMS + 1] = (const void *)executor->staging;
    device_bytes part = {executor->buffers[BUFFER_SUMS], 0, 0};
    for (; part.offset < executor->bytes[BUFFER_SUMS]; part.offset += part.count) {
        part.count = MIN(executor->bytes[BUFFER_SUMS] - part.offset,
                         STAGING_BYTES / sizeof *groups * sizeof *groups);
        TRY(device_read(executor->device, part, executor->staging, error));
        for (size_t group = 0; group < part.count / sizeof *groups; group++) {
            for (size_t sum = 0; sum < WEIR_SUMS; sum++)
                total->sums[sum] += groups[group][sum];
            total->count += (uint64_t)groups[group][WEIR_SUMS];
        }
    }
    return WEIR_OK;
}

weir_status executor_apply(executor *executor, weir_tally *total, weir_error *error) {
    const flow *flow = executor->flow;
    const cl_mem *buffers = executor->buffers;
    uint32_t vertices = flow->graph->header.vertices;
    uint32_t shards = executor->tiling->table.count;
    const kernel_argument join[] = {BUFFER_ARGUMENT(buffers[BUFFER_FIRST_ROWS]),
                                    NUMBER_ARGUMENT(shards), BUFFER_ARGUMENT(buffers[BUFFER_INBOX]),
                                    BUFFER_ARGUMENT(buffers[BUFFER_FLAGS]),
                                    NUMBER_ARGUMENT(executor->row_room)};
    TRY(device_launch(executor->device, executor->kernels[KERNEL_JOIN], join, LENGTH(join), shards,
                      error));
    cl_double4 totals;
    memcpy(&totals, flow->task->view->round->totals, sizeof totals);
    const kernel_argument apply[] = {BUFFER_ARGUMENT(buffers[BUFFER_STATES]),
                                     BUFFER_ARGUMENT(buffers[BUFFER_MESSAGES]),
                                     BUFFER_ARGUMENT(buffers[BUFFER_INBOX]),
                                     BUFFER_ARGUMENT(buffers[BUFFER_FLAGS]),
                                     BUFFER_ARGUMENT(buffers[BUFFER_OUT_WEIGHTS]),
                                     BUFFER_ARGUMENT(buffers[BUFFER_INPUTS]),
                                     BUFFER_ARGUMENT(buffers[BUFFER_PARAMETERS]),
                                     BUFFER_ARGUMENT(buffers[BUFFER_SUMS]),
                                     NUMBER_ARGUMENT(vertices),
                                     NUMBER_ARGUMENT(flow->task->view->round->number),
                                     {sizeof totals, &totals}};
    TRY(device_launch(executor->device, executor->kernels[KERNEL_APPLY], apply, LENGTH(apply),
                      divide_up(vertices, ITEM_VERTICES), error));
    TRY(add_sums(executor, total, error));
    context_count_device(flow->task->arena.context, executor->device->number,
                         &(weir_device_stats){.vertex_phases = 1});
    if (flow->task->view->program->bucket_width == 0)
        return WEIR_OK;
    return device_read(executor->device, executor_entries(executor, BUFFER_MESSAGES, 0, vertices),
                       flow->task->arrays[flow->messages]->bytes, error);
}

/* Once read, they are cleared for the next edge phase. */
weir_status executor_read_flags(executor *executor, uint32_t first, uint32_t *end,
                                const uint8_t **flags, weir_error *error) {
    uint64_t offset = (uint64_t)first * SPAN_VERTICES;
    device_bytes part = {executor->buffers[BUFFER_FLAGS], offset,
                         MIN(executor->flow->graph->header.vertices - offset, STAGING_BYTES)};
    *end = first + (uint32_t)divide_up(part.count, SPAN_VERTICES);
    *flags = executor->staging;
    TRY(device_read(executor->device, part, executor->staging, error));
    return device_fill(executor->device, part, &(uint8_t){0}, 1, error);
}

weir_status executor_read_state(executor *executor, uint32_t vertex, void *state,
                                weir_error *error) {
    size_t size = executor->flow->task->view->program->vertex_phase->state_size;
    return device_read(executor->device,
                       (device_bytes){executor->buffers[BUFFER_STATES], vertex * size, size}, state,
                       error);
}
