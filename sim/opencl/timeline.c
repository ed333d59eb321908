/* Commands in simulated time. Queues run side by side, each in order, and the host is infinitely
 * fast: time passes only while it waits.
 *
 * A command is *submitted* once those before it are over, *runs* after its latency and its turn on
 * a bus, and is then *complete*. It has its effect when it begins to run. */
#include "opencl/objects.h"

#include "arithmetic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define UNKNOWN UINT64_MAX

static void let_go(void *handle) {
    cl_event command = handle;
    for (size_t i = 0; i < command->held_count; i++)
        object_release(command->held[i]);
    free(command->held);
    free(command->launch.grid.arguments);
    command->held = NULL;
    command->launch.grid.arguments = NULL;
    command->held_count = 0;
}

cl_int command_create(cl_command_queue queue, cl_command_type type, ordering order, size_t holds,
                      cl_event *command) {
    if (!object_is(queue, KIND_QUEUE))
        return CL_INVALID_COMMAND_QUEUE;
    for (cl_uint i = 0; i < order.wait_count; i++)
        if (!order.waits || !object_is(order.waits[i], KIND_EVENT) ||
            order.waits[i]->object.sim != queue->object.sim)
            return CL_INVALID_EVENT_WAIT_LIST;
    cl_event made = *command = object_create(queue, KIND_EVENT, sizeof *made, let_go);
    if (!made || !(made->held = calloc(order.wait_count + holds + 1, sizeof(void *)))) {
        object_release(made);
        return CL_OUT_OF_HOST_MEMORY;
    }
    made->type = type;
    made->status = CL_QUEUED;
    while (made->wait_count < order.wait_count)
        command_hold(made, order.waits[made->wait_count++]);
    return CL_SUCCESS;
}

void command_hold(cl_event command, void *handle) {
    command->held[command->held_count++] = object_retain(handle);
}

static uint64_t whole_cycles(const gpu *gpu, double seconds) {
    return (uint64_t)ceil(gpu_cycles(gpu, seconds));
}

static bool is_on_link(const transfer *transfer) {
    return transfer->bus == BUS_TO_DEVICE || transfer->bus == BUS_TO_HOST;
}

static uint64_t dram_traffic(const transfer *transfer) {
    return transfer->bus == BUS_NONE
               ? 0
               : transfer->bytes << (transfer->bus == BUS_DRAM && transfer->from);
}

static uint64_t transfer_cycles(const gpu *gpu, const transfer *transfer) {
    /* The host copies pageable memory to pinned while the link carries the piece before. */
    double rate = fmin(gpu->link_gb_per_second,
                       transfer->is_pageable ? gpu->pageable_gb_per_second : INFINITY);
    return is_on_link(transfer)
               ? whole_cycles(gpu, (double)transfer->bytes / (rate * 1e9))
               : (uint64_t)ceil((double)dram_traffic(transfer) / gpu_dram_bytes_per_cycle(gpu));
}

/* A launch's way from the host overlaps the commands before it, and only a gap is then left. */
static void submit(weir_sim *sim, cl_event command) {
    const gpu *gpu = &sim->gpu;
    const transfer *transfer = &command->transfer;
    if (is_on_link(transfer))
        command->due += whole_cycles(gpu, gpu->link_latency_us * 1e-6);
    else if (transfer->bus || command->launch.grid.kernel)
        command->due =
            MAX(command->queued + whole_cycles(gpu, gpu->launch_latency_us * 1e-6),
                command->due +
                    whole_cycles(gpu, fmin(gpu->launch_gap_us, gpu->launch_latency_us) * 1e-6));
    if (transfer->bus) {
        command->due = MAX(command->due, sim->bus_free[transfer->bus]);
        sim->bus_free[transfer->bus] = command->due + transfer_cycles(gpu, transfer);
    }
}

static void run_transfer(weir_sim *sim, cl_event command) {
    const transfer *transfer = &command->transfer;
    uint64_t cycles = transfer_cycles(&sim->gpu, transfer);
    if (transfer->to && transfer->from)
        memmove(transfer->to, transfer->from, transfer->bytes);
    for (uint64_t at = 0; transfer->to && transfer->pattern_bytes && at < transfer->bytes;
         at += transfer->pattern_bytes)
        memcpy((uint8_t *)transfer->to + at, transfer->pattern, transfer->pattern_bytes);
    if (transfer->replaced && transfer->bytes)
        sim->model->forget(sim->model_state, transfer->replaced, transfer->bytes);
    sim->record.copied_bytes += dram_traffic(transfer);
    if (is_on_link(transfer)) {
        sim->record.transfers++;
        sim->record.link_bytes += transfer->bytes;
        sim->record.pageable_bytes += transfer->is_pageable ? transfer->bytes : 0;
        sim->record.link_cycles += cycles;
    }
    command->due += cycles;
}

static void break_down(weir_sim *sim, const void *handle, const weir_error *failure) {
    object_fail(handle, CL_OUT_OF_RESOURCES, failure);
    sim->broken = true;
}

static void run_kernel(weir_sim *sim, cl_event command) {
    weir_error failure;
    if (sim->model->start(sim->model_state, &command->launch, &failure))
        break_down(sim, command, &failure);
    if (sim->model->advance) {
        sim->running_kernels++;
        command->due = UNKNOWN;
    } else {
        sim->gpu_free = command->due += command->launch.tally.cycles;
    }
}

static void complete(weir_sim *sim, cl_command_queue queue) {
    cl_event command = queue->first;
    weir_error failure;
    if (!sim->broken && command->launch.grid.kernel &&
        record_launch(&sim->record, &command->launch.grid, &command->launch.tally, &failure))
        break_down(sim, command, &failure);
    command->status = sim->broken ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
    if (!(queue->first = command->next)) {
        cl_command_queue *link = &sim->busy_queues;
        while (*link != queue)
            link = &(*link)->next_busy;
        *link = queue->next_busy;
    }
    let_go(command);
    object_release(command);
}

/* When the command next changes. */
static uint64_t due_of(const weir_sim *sim, cl_event command) {
    if (sim->broken)
        return 0;
    if (command->status == CL_SUBMITTED && command->launch.grid.kernel)
        return MAX(command->due, sim->gpu_free);
    if (command->status != CL_QUEUED)
        return command->due == UNKNOWN && command->launch.finished ? 0 : command->due;
    for (size_t i = 0; i < command->wait_count; i++)
        if (((cl_event)command->held[i])->status > CL_COMPLETE)
            return UNKNOWN;
    return 0;
}

static void move_on(weir_sim *sim, cl_command_queue queue) {
    cl_event command = queue->first;
    sim->running_kernels -= command->due == UNKNOWN;
    command->due = sim->record.elapsed;
    if (sim->broken || command->status == CL_RUNNING) {
        complete(sim, queue);
    } else if (command->status == CL_QUEUED) {
        command->status = CL_SUBMITTED;
        submit(sim, command);
    } else {
        command->status = CL_RUNNING;
        command->started = command->due;
        (command->launch.grid.kernel ? run_kernel : run_transfer)(sim, command);
    }
}

static activity activity_of(cl_event command) {
    if (command->status == CL_QUEUED)
        return ACTIVITIES;
    if (is_on_link(&command->transfer))
        return command->status == CL_RUNNING ? ACTIVITY_TRANSFERS : ACTIVITY_TRANSFER_DELAYS;
    return command->status != CL_RUNNING ? ACTIVITY_LAUNCH_DELAYS
           : command->launch.grid.kernel ? ACTIVITY_KERNELS
                                         : ACTIVITY_COPIES;
}

static void pass_time(weir_sim *sim, uint64_t cycles) {
    activity first = ACTIVITIES - 1;
    for (cl_command_queue queue = sim->busy_queues; queue; queue = queue->next_busy)
        first = MIN(first, activity_of(queue->first));
    sim->record.activities[first] += cycles;
    sim->record.elapsed += cycles;
}

/* Changes one command, or lets time pass until one can change. */
static void step(weir_sim *sim) {
    cl_command_queue soonest = sim->busy_queues;
    for (cl_command_queue queue = soonest->next_busy; queue; queue = queue->next_busy)
        if (due_of(sim, queue->first) < due_of(sim, soonest->first))
            soonest = queue;
    uint64_t due = due_of(sim, soonest->first);
    if (due <= sim->record.elapsed) {
        move_on(sim, soonest);
        return;
    }
    weir_error failure;
    uint64_t cycles = due - sim->record.elapsed;
    if (sim->running_kernels && sim->model->advance(sim->model_state, &cycles, &failure))
        break_down(sim, soonest, &failure);
    else
        pass_time(sim, cycles);
}

cl_int timeline_await(cl_event command) {
    weir_sim *sim = command->object.sim;
    pthread_mutex_lock(&sim->lock);
    while (command->status > CL_COMPLETE)
        step(sim);
    cl_int status = command->status;
    pthread_mutex_unlock(&sim->lock);
    return status;
}

cl_int timeline_finish(weir_sim *sim, cl_command_queue queue) {
    pthread_mutex_lock(&sim->lock);
    while (queue ? queue->first != NULL : sim->busy_queues != NULL)
        step(sim);
    cl_int code = sim->broken ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    pthread_mutex_unlock(&sim->lock);
    return code;
}

cl_int command_submit(cl_event command, bool blocks, cl_event *event) {
    weir_sim *sim = command->object.sim;
    cl_command_queue queue = command->object.parent;
    pthread_mutex_lock(&sim->lock);
    command->queued = sim->record.elapsed;
    if (!queue->first) {
        cl_command_queue *end = &sim->busy_queues;
        while (*end)
            end = &(*end)->next_busy;
        *end = queue;
        queue->next_busy = NULL;
    }
    queue->last = *(queue->first ? &queue->last->next : &queue->first) = object_retain(command);
    cl_int code = blocks || sim->broken ? timeline_await(command) : CL_SUCCESS;
    pthread_mutex_unlock(&sim->lock);
    if (event && code == CL_SUCCESS)
        *event = command;
    else
        object_release(command);
    return code;
}

cl_int timeline_upload(cl_context context, uint64_t bytes) {
    cl_command_queue queue = object_create(context, KIND_QUEUE, sizeof *queue, NULL);
    cl_event command = NULL;
    cl_int code = queue ? command_create(queue, CL_COMMAND_WRITE_BUFFER, (ordering){0}, 0, &command)
                        : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS) {
        command->transfer = (transfer){.bus = BUS_TO_DEVICE, .is_pageable = true, .bytes = bytes};
        code = command_submit(command, true, NULL);
    }
    object_release(queue);
    return code;
}
