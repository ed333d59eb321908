/* Moving bytes over the link, always through a little of the driver's page-locked memory. The disk
 * never reads into that: Intel's driver maps it so that direct reads fail, and Mesa's keeps a
 * second copy of it. */
#include "site.h"

#include "fail.h"
#include "machine.h"

#include <time.h>

#define SPIN_SECONDS 200e-6 /* a search's steps are shorter than a sleep */
#define LONGEST_NAP 1e-3

uint64_t site_half_bytes(const weir_graph *graph) {
    return round_up(clamp(graph->header.arcs / 16, 128 * KIB, 2 * MIB), SPAN_VERTICES);
}

weir_status site_open_stagers(site *site, weir_error *error) {
    device *device = site->device;
    site->half_bytes = site_half_bytes(site->task->graph);
    uint64_t staged = site->half_bytes * 2 * STAGERS, bytes = staged + site->bytes[BUFFER_TASKS];
    TRY(device_allocate(device, &site->arena, CL_MEM_ALLOC_HOST_PTR, bytes, &site->pinned, error));
    cl_int code = CL_SUCCESS;
    site->mapping = clEnqueueMapBuffer(device->copy, site->pinned, CL_TRUE,
                                       CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    TRY(device_check(device, code, "clEnqueueMapBuffer", error));
    for (size_t stage = 0; stage < STAGERS; stage++)
        site->stagers[stage].memory = (uint8_t *)site->mapping + stage * 2 * site->half_bytes;
    site->tasks = (device_task *)((uint8_t *)site->mapping + staged);
    return WEIR_OK;
}

/* Each nap is a small share of the wait so far, so little time is lost in the last. */
static cl_int watch(cl_command_queue queue, cl_event marker) {
    cl_int code = clFlush(queue), state = CL_QUEUED;
    for (double start = machine_seconds(); code == CL_SUCCESS && state > CL_COMPLETE;) {
        double waited = machine_seconds() - start;
        if (waited > SPIN_SECONDS)
            nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * MIN(waited / 32, LONGEST_NAP))},
                      NULL);
        code =
            clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    }
    return code == CL_SUCCESS ? state : code;
}

/* NVIDIA's driver would keep a core busy while it blocks, so a GPU is watched instead. */
weir_status site_wait(const site *site, cl_command_queue queue, weir_error *error) {
    device *device = site->device;
    if (device->info.accelerator && device->runs_by_clock) {
        cl_event marker = NULL;
        DEVICE_TRY(device, clEnqueueMarkerWithWaitList, queue, 0, NULL, &marker);
        cl_int code = watch(queue, marker);
        clReleaseEvent(marker);
        TRY(device_check(device, code, "a queued command", error));
    }
    DEVICE_TRY(device, clFinish, queue);
    return WEIR_OK;
}

static cl_command_queue queue_of(const site *site, unsigned stage) {
    return stage == STAGE_IN_TURN ? site->device->compute : site->device->copy;
}

weir_status site_flush(site *site, unsigned stage, weir_error *error) {
    stager *stager = &site->stagers[stage];
    device_bytes gathered = stager->gathered;
    stager->gathered = (device_bytes){gathered.buffer, gathered.offset + gathered.count, 0};
    if (gathered.count == 0)
        return WEIR_OK;
    TRY(device_write(site->device, queue_of(site, stage), false, gathered,
                     stager->memory + stager->start + stager->used - gathered.count, error));
    DEVICE_TRY(site->device, clFlush, queue_of(site, stage));
    return WEIR_OK;
}

weir_status site_write(site *site, unsigned stage, device_bytes to, const void *from,
                       weir_error *error) {
    stager *stager = &site->stagers[stage];
    device_bytes *gathered = &stager->gathered;
    if (to.buffer != gathered->buffer || to.offset != gathered->offset + gathered->count) {
        TRY(site_flush(site, stage, error));
        *gathered = (device_bytes){to.buffer, to.offset, 0};
    }
    for (uint64_t done = 0, count; done < to.count; done += count) {
        if (stager->used == site->half_bytes) {
            TRY(weir_check_cancelled(site->arena.context, error));
            TRY(site_wait(site, queue_of(site, stage), error)); /* for the other half */
            TRY(site_flush(site, stage, error));
            stager->start ^= site->half_bytes;
            stager->used = 0;
        }
        count = MIN(to.count - done, site->half_bytes - stager->used);
        memcpy(stager->memory + stager->start + stager->used, (const uint8_t *)from + done, count);
        stager->used += count;
        gathered->count += count;
    }
    return WEIR_OK;
}

weir_status site_put(site *site, device_bytes to, const void *from, size_t size,
                     weir_error *error) {
    if (to.count > size && memcmp(from, (const uint8_t *)from + size, to.count - size) == 0)
        return device_fill(site->device, to, from, size, error);
    TRY(site_write(site, STAGE_IN_TURN, to, from, error));
    return site_flush(site, STAGE_IN_TURN, error);
}

/* The queue is in order, so what was staged has gone before the read takes its place. */
weir_status site_read_some(site *site, device_bytes *from, size_t unit, const uint8_t **bytes,
                           uint64_t *count, weir_error *error) {
    stager *stager = &site->stagers[STAGE_IN_TURN];
    *bytes = stager->memory;
    *count = MIN(from->count, 2 * site->half_bytes / unit * unit);
    DEVICE_TRY(site->device, clEnqueueReadBuffer, site->device->compute, from->buffer, CL_FALSE,
               from->offset, *count, stager->memory, 0, NULL, NULL);
    from->offset += *count;
    from->count -= *count;
    stager->used = 0;
    TRY(site_wait(site, site->device->compute, error));
    return weir_check_cancelled(site->arena.context, error);
}

weir_status site_read(site *site, device_bytes from, void *to, weir_error *error) {
    const uint8_t *bytes = NULL;
    for (uint64_t count = 0; from.count > 0; to = mempcpy(to, bytes, count))
        TRY(site_read_some(site, &from, 1, &bytes, &count, error));
    return WEIR_OK;
}
