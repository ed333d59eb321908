/* Buffers, and the commands that move their bytes. The bytes are in the host's memory, so a mapping
 * copies nothing. It takes the link's time all the same, unless the buffer is pinned. */
#include "opencl/objects.h"

#include "arithmetic.h"

#include <stdlib.h>
#include <string.h>

static bool is_pinned(cl_mem buffer) {
    return buffer->flags & CL_MEM_ALLOC_HOST_PTR;
}

static void destroy_buffer(void *handle) {
    cl_mem buffer = handle;
    weir_sim *sim = buffer->object.sim;
    pthread_mutex_lock(&sim->lock);
    if (buffer->address) {
        sim->model->forget(sim->model_state, buffer->address, buffer->size);
        regions_remove(&sim->memory, buffer->address);
        sim->allocated -= is_pinned(buffer) ? 0 : buffer->size;
    }
    for (cl_mem *link = &sim->pinned; *link; link = &(*link)->next_pinned)
        if (*link == buffer) {
            *link = buffer->next_pinned;
            break;
        }
    pthread_mutex_unlock(&sim->lock);
    if (!(buffer->flags & CL_MEM_USE_HOST_PTR))
        free(buffer->bytes);
}

static cl_int allocate(cl_mem buffer, void *host) {
    weir_sim *sim = buffer->object.sim;
    uint64_t charged = is_pinned(buffer) ? 0 : buffer->size;
    if (!(buffer->bytes = buffer->flags & CL_MEM_USE_HOST_PTR ? host : calloc(buffer->size, 1)))
        return CL_OUT_OF_HOST_MEMORY;
    if (host && host != buffer->bytes)
        memcpy(buffer->bytes, host, buffer->size);
    pthread_mutex_lock(&sim->lock);
    if (sim->allocated + charged <= sim->gpu.dram_bytes &&
        (buffer->address = regions_add(&sim->memory, buffer->bytes, buffer->size)))
        sim->allocated += charged;
    if (is_pinned(buffer)) {
        buffer->next_pinned = sim->pinned;
        sim->pinned = buffer;
    }
    pthread_mutex_unlock(&sim->lock);
    return !buffer->address  ? CL_MEM_OBJECT_ALLOCATION_FAILURE
           : host && charged ? timeline_upload(buffer->context, charged)
                             : CL_SUCCESS;
}

cl_mem simCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                       cl_int *code) {
    if (!object_is(context, KIND_CONTEXT))
        return object_deliver(NULL, CL_INVALID_CONTEXT, code);
    if (size == 0 || size > context->object.sim->gpu.dram_bytes / 4) {
        weir_error failure;
        weir_fail(&failure, WEIR_BAD_ARGUMENT,
                  "a buffer may have from 1 byte to a quarter of dram_bytes, not %zu bytes", size);
        return object_deliver(NULL, object_fail(context, CL_INVALID_BUFFER_SIZE, &failure), code);
    }
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return object_deliver(NULL, CL_INVALID_HOST_PTR, code);
    cl_mem buffer = object_create(context, KIND_BUFFER, sizeof *buffer, destroy_buffer);
    if (!buffer)
        return object_deliver(NULL, CL_OUT_OF_HOST_MEMORY, code);
    buffer->context = context;
    buffer->flags = flags;
    buffer->size = size;
    return object_deliver(buffer, allocate(buffer, host), code);
}

static cl_int check_range(cl_mem buffer, size_t offset, size_t bytes) {
    return !object_is(buffer, KIND_BUFFER)                          ? CL_INVALID_MEM_OBJECT
           : offset > buffer->size || bytes > buffer->size - offset ? CL_INVALID_VALUE
                                                                    : CL_SUCCESS;
}

cl_mem simCreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                          const void *details, cl_int *code) {
    const cl_buffer_region *part = details;
    cl_int refusal = !part || type != CL_BUFFER_CREATE_TYPE_REGION ? CL_INVALID_VALUE
                     : part->size == 0                             ? CL_INVALID_BUFFER_SIZE
                     : part->origin % BUFFER_ALIGNMENT
                         ? CL_MISALIGNED_SUB_BUFFER_OFFSET
                         : check_range(whole, part->origin, part->size);
    cl_mem buffer = refusal ? NULL : object_create(whole, KIND_BUFFER, sizeof *buffer, NULL);
    if (buffer) {
        buffer->context = whole->context;
        buffer->flags = whole->flags | flags;
        buffer->bytes = whole->bytes + part->origin;
        buffer->address = whole->address + part->origin;
        buffer->size = part->size;
    }
    return object_deliver(buffer, refusal, code);
}

cl_int simGetMemObjectInfo(cl_mem buffer, cl_mem_info key, size_t room, void *value, size_t *size) {
    if (!object_is(buffer, KIND_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    cl_mem whole = object_is(buffer->object.parent, KIND_BUFFER) ? buffer->object.parent : NULL;
    const fact facts[] = {
        FACT(CL_MEM_TYPE, cl_uint, CL_MEM_OBJECT_BUFFER),
        FACT(CL_MEM_FLAGS, cl_ulong, buffer->flags),
        FACT(CL_MEM_SIZE, size_t, buffer->size),
        HANDLE_FACT(CL_MEM_HOST_PTR, buffer->flags & CL_MEM_USE_HOST_PTR ? buffer->bytes : NULL),
        FACT(CL_MEM_REFERENCE_COUNT, cl_uint, buffer->object.references),
        HANDLE_FACT(CL_MEM_CONTEXT, buffer->context),
        HANDLE_FACT(CL_MEM_ASSOCIATED_MEMOBJECT, whole),
        FACT(CL_MEM_OFFSET, size_t, whole ? buffer->address - whole->address : 0)};
    return reply_fact(reply_to(room, value, size), key, facts, LENGTH(facts));
}

typedef struct movement {
    cl_command_type type;
    cl_mem buffers[2]; /* the second may be NULL */
    bool blocks;
    transfer transfer;
} movement;

static bool is_pageable(weir_sim *sim, const void *host) {
    pthread_mutex_lock(&sim->lock);
    cl_mem buffer = sim->pinned;
    while (buffer && (uintptr_t)host - (uintptr_t)buffer->bytes >= buffer->size)
        buffer = buffer->next_pinned;
    pthread_mutex_unlock(&sim->lock);
    return !buffer;
}

static cl_int enqueue(cl_command_queue queue, const movement *movement, ordering order) {
    cl_event command = NULL;
    cl_int code = command_create(queue, movement->type, order, 2, &command);
    if (code)
        return code;
    transfer *moved = &command->transfer;
    *moved = movement->transfer;
    /* A mapping has no end of the caller's: the driver gives it pinned memory. */
    const void *host = moved->bus == BUS_TO_HOST     ? moved->to
                       : moved->bus == BUS_TO_DEVICE ? moved->from
                                                     : NULL;
    moved->is_pageable = host && is_pageable(command->object.sim, host);
    command_hold(command, movement->buffers[0]);
    command_hold(command, movement->buffers[1]);
    return command_submit(command, movement->blocks, order.event);
}

static transfer into(cl_mem buffer, size_t offset, size_t bytes, bus bus, const void *from) {
    return (transfer){.bus = bus,
                      .bytes = bytes,
                      .to = buffer->bytes + offset,
                      .from = from,
                      .replaced = buffer->address + offset};
}

cl_int simEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, void *to, cl_uint count, const cl_event *waits,
                            cl_event *event) {
    cl_int code = to ? check_range(buffer, offset, bytes) : CL_INVALID_VALUE;
    if (code)
        return code;
    movement read = {
        CL_COMMAND_READ_BUFFER,
        {buffer},
        blocks,
        {.bus = BUS_TO_HOST, .bytes = bytes, .to = to, .from = buffer->bytes + offset}};
    return enqueue(queue, &read, (ordering){count, waits, event});
}

cl_int simEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                             size_t bytes, const void *from, cl_uint count, const cl_event *waits,
                             cl_event *event) {
    cl_int code = from ? check_range(buffer, offset, bytes) : CL_INVALID_VALUE;
    if (code)
        return code;
    movement write = {CL_COMMAND_WRITE_BUFFER,
                      {buffer},
                      blocks,
                      into(buffer, offset, bytes, BUS_TO_DEVICE, from)};
    return enqueue(queue, &write, (ordering){count, waits, event});
}

cl_int simEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                            size_t to_offset, size_t bytes, cl_uint count, const cl_event *waits,
                            cl_event *event) {
    cl_int code = check_range(from, from_offset, bytes);
    if (code || (code = check_range(to, to_offset, bytes)))
        return code;
    movement copy = {CL_COMMAND_COPY_BUFFER,
                     {from, to},
                     false,
                     into(to, to_offset, bytes, BUS_DRAM, from->bytes + from_offset)};
    return enqueue(queue, &copy, (ordering){count, waits, event});
}

cl_int simEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                            size_t pattern_bytes, size_t offset, size_t bytes, cl_uint count,
                            const cl_event *waits, cl_event *event) {
    bool fits = pattern && pattern_bytes > 0 && pattern_bytes <= LARGEST_PATTERN &&
                offset % pattern_bytes == 0 && bytes % pattern_bytes == 0;
    cl_int code = fits ? check_range(buffer, offset, bytes) : CL_INVALID_VALUE;
    if (code)
        return code;
    movement fill = {
        CL_COMMAND_FILL_BUFFER, {buffer}, false, into(buffer, offset, bytes, BUS_DRAM, NULL)};
    fill.transfer.pattern_bytes = pattern_bytes;
    memcpy(fill.transfer.pattern, pattern, pattern_bytes);
    return enqueue(queue, &fill, (ordering){count, waits, event});
}

void *simEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                          size_t offset, size_t bytes, cl_uint count, const cl_event *waits,
                          cl_event *event, cl_int *code_out) {
    cl_int code = check_range(buffer, offset, bytes);
    if (code == CL_SUCCESS) {
        bool reads = !is_pinned(buffer) && !(flags & CL_MAP_WRITE_INVALIDATE_REGION);
        movement map = {CL_COMMAND_MAP_BUFFER,
                        {buffer},
                        blocks,
                        {.bus = reads ? BUS_TO_HOST : BUS_NONE, .bytes = bytes}};
        buffer->mapped_for_writing += flags == CL_MAP_READ ? 0 : bytes;
        code = enqueue(queue, &map, (ordering){count, waits, event});
    }
    if (code_out)
        *code_out = code;
    return code ? NULL : buffer->bytes + offset;
}

/* The first unmapping pays for all that is mapped for writing. */
cl_int simEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *mapping, cl_uint count,
                                const cl_event *waits, cl_event *event) {
    if (!object_is(buffer, KIND_BUFFER))
        return CL_INVALID_MEM_OBJECT;
    uint64_t offset = (uintptr_t)mapping - (uintptr_t)buffer->bytes;
    if (offset > buffer->size)
        return CL_INVALID_VALUE;
    uint64_t bytes = atomic_exchange(&buffer->mapped_for_writing, 0);
    movement unmap = {
        CL_COMMAND_UNMAP_MEM_OBJECT,
        {buffer},
        false,
        into(buffer, offset, bytes, bytes && !is_pinned(buffer) ? BUS_TO_DEVICE : BUS_NONE, NULL)};
    return enqueue(queue, &unmap, (ordering){count, waits, event});
}
