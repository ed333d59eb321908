/* Setting an executor up. A device's memory goes first to the least that any round needs; then to
 * the whole vertex state if that fits, or else to the messages and a window of inboxes; and what is
 * left keeps shards. */
#include "executor.h"

#include "device_sources.h"
#include "fail.h"

#include <inttypes.h>
#include <stdio.h>

#define USUAL_STREAM (32 * MIB) /* enough for a launch to fill a large GPU */
#define MOST_TASKS 16384
#define LARGEST_PRIVATE (2 * KIB) /* each work item has a copy of a state and the parameters */

static uint64_t tile_count(const flow *flow) {
    return store_bytes(flow->graph, SECTION_TILE_TABLE) / sizeof(tile_entry);
}

static uint64_t task_bytes(const flow *flow) {
    return clamp(tile_count(flow), 1, MOST_TASKS) * sizeof(device_task);
}

static uint64_t take_arrays(executor *executor, const flow *flow, arena *arena) {
    uint64_t shards = flow->graph->info.shards;
    const arena_part parts[] = {{&executor->kept, shards * sizeof *executor->kept},
                                {&executor->slab_of, shards * sizeof *executor->slab_of},
                                {&executor->requests, shards * sizeof *executor->requests},
                                {&executor->placed, tile_count(flow) * sizeof *executor->placed}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

/* Besides the stream's. */
static uint64_t pinned_bytes(const flow *flow) {
    return BUDGET_ALIGNMENT + STAGING_BYTES + task_bytes(flow);
}

/* With the stream's ring, but no cache. */
static uint64_t least_pinned_bytes(const flow *flow) {
    return shard_stream_ring_bytes(flow->graph, flow->weights) + pinned_bytes(flow);
}

static uint64_t executor_bytes(const flow *flow, unsigned workers) {
    executor executor;
    return sizeof executor + take_arrays(&executor, flow, NULL) + pinned_bytes(flow) +
           shard_stream_bytes(flow->graph, flow->weights, workers);
}

static uint64_t memory_of(const device *device) {
    const weir_context_options *options = &device->context->options;
    uint64_t usable = device->info.memory - device->info.memory / 8; /* the driver needs some */
    if (options->device_memory)
        return MIN(options->device_memory, device->info.memory);
    return device->info.shares_memory ? MIN(usable, options->memory) : usable;
}

static uint64_t total_bytes(const executor *executor) {
    uint64_t total = 0;
    for (executor_buffer buffer = 0; buffer < EXECUTOR_BUFFERS; buffer++)
        total += executor->bytes[buffer];
    return total;
}

static uint64_t largest_bytes(const executor *executor) {
    uint64_t largest = 0;
    for (executor_buffer buffer = 0; buffer < EXECUTOR_BUFFERS; buffer++)
        largest = MAX(largest, executor->bytes[buffer]);
    return largest;
}

static void size_vectors(executor *executor, uint64_t messages, uint64_t rows) {
    const flow *flow = executor->flow;
    uint64_t shards = flow->graph->info.shards;
    executor->message_room = (uint32_t)clamp(messages, 1, flow->graph->header.vertices);
    executor->row_room =
        (uint32_t)MIN(MIN(rows, flow->graph->header.vertices), UINT32_MAX - shards);
    executor->bytes[BUFFER_MESSAGES] = executor->message_room * flow->kernels.size;
    executor->bytes[BUFFER_INBOX] = (executor->row_room + shards) * flow->kernels.size;
}

/* The slots take the long slices of any one tile, and of a stream's worth of ordinary ones. */
static void size_streams(executor *executor, uint64_t bytes) {
    const flow *flow = executor->flow;
    const weir_graph_info *info = &flow->graph->info;
    const store_header *header = &flow->graph->header;
    uint64_t shard = header->largest_shard + (flow->weights ? header->largest_shard_weights : 0ULL);
    executor->bytes[BUFFER_STREAM] = executor->bytes[BUFFER_OTHER_STREAM] =
        MAX(bytes, shard + DEVICE_SLACK);
    uint64_t pieces = MAX(info->largest_shard_arcs, executor->bytes[BUFFER_STREAM]) / LONG_PIECE;
    executor->bytes[BUFFER_SLOTS] = round_up(pieces + 1, LANES) * flow->kernels.size;
}

static void size_state(executor *executor) {
    const flow *flow = executor->flow;
    uint64_t vertices = flow->graph->header.vertices;
    size_vectors(executor, vertices, vertices);
    executor->bytes[BUFFER_STATES] = vertices * flow->task->view->program->vertex_phase->state_size;
    executor->bytes[BUFFER_FLAGS] = vertices + flow->graph->info.shards;
    executor->bytes[BUFFER_OUT_WEIGHTS] =
        vertices * flow->task->plan.shapes[flow->task->view->out_weights].entry_bits / 8;
    executor->bytes[BUFFER_INPUTS] =
        vertices * flow->task->plan.shapes[flow->task->view->inputs].entry_bits / 8;
    executor->bytes[BUFFER_PARAMETERS] = flow->task->view->program->vertex_phase->parameters_size;
    executor->bytes[BUFFER_SUMS] = divide_up(vertices, executor->device->group * ITEM_VERTICES) *
                                   (WEIR_SUMS + 1) * sizeof(double);
    executor->bytes[BUFFER_FIRST_ROWS] = flow->graph->info.shards * sizeof(uint32_t);
}

static const weir_phase *phase_of(const flow *flow) {
    static const weir_phase none = {
        .parameters_type = "", .state_type = "", .apply = "", .send = ""};
    return flow->task->view ? flow->task->view->program->vertex_phase : &none;
}

/* Where the vertex phase runs decides the order of the global sums. In a shared round that follows
 * the clock, and a resumed run must give the same bits. */
static bool may_apply(const flow *flow) {
    const weir_phase *phase = phase_of(flow);
    const weir_context *context = flow->task->arena.context;
    return phase->source && phase->state_size + phase->parameters_size <= LARGEST_PRIVATE &&
           flow->task->plan.pager_bytes == 0 &&
           (context_names_device(context) || !context->options.checkpoint);
}

static weir_status plan_memory(executor *executor, weir_error *error) {
    const flow *flow = executor->flow;
    const store_header *header = &flow->graph->header;
    uint64_t memory = memory_of(executor->device);
    uint64_t largest = executor->device->info.largest_buffer;
    executor->bytes[BUFFER_TASKS] = task_bytes(flow);
    size_streams(executor, 0);
    size_vectors(executor, UINT64_C(1) << header->range_shift, SHARD_ROWS);
    uint64_t in_one = MAX(largest_bytes(executor), least_pinned_bytes(flow));
    if (in_one > largest)
        return device_fail(executor->device, error,
                           "too little memory: %s needs a buffer of %" PRIu64
                           "K, and its largest is %" PRIu64
                           "K (use another device, or import with a smaller --shard-size)",
                           flow->task->job->name, divide_up(in_one, KIB), largest / KIB);
    if (total_bytes(executor) > memory)
        return device_fail(
            executor->device, error,
            "too little memory: %s needs at least %" PRIu64 "K there, and may use %" PRIu64
            "K (raise --device-memory, or import with a smaller --shard-size)",
            flow->task->job->name, divide_up(total_bytes(executor), KIB), memory / KIB);
    uint64_t tiles = shard_stream_cache_bytes(flow->graph, flow->weights);
    size_streams(executor, MIN(MIN((memory - total_bytes(executor)) / 16, tiles),
                               MIN(USUAL_STREAM, largest)));

    struct executor whole = *executor;
    if (may_apply(flow))
        size_state(&whole);
    if (may_apply(flow) && total_bytes(&whole) <= memory && largest_bytes(&whole) <= largest &&
        whole.row_room == header->vertices) {
        *executor = whole;
        executor->can_hold_state = true;
    } else {
        uint64_t most = largest / flow->kernels.size;
        uint64_t spare = (memory - total_bytes(executor)) / flow->kernels.size;
        if (header->vertices <= MIN(most, executor->message_room + spare / 4 * 3))
            size_vectors(executor, header->vertices, executor->row_room);
        spare = (memory - total_bytes(executor)) / flow->kernels.size;
        /* Unless all the messages are there, every window sends them again. */
        uint64_t more = executor->message_room == header->vertices ? spare / 4 : spare;
        size_vectors(executor, executor->message_room,
                     MIN(executor->row_room + more, most - flow->graph->info.shards));
    }
    executor->room = memory - total_bytes(executor);
    return WEIR_OK;
}

static weir_status executor_create(const flow *flow, device *device, uint64_t *band_vertices,
                                   executor **created, weir_error *error) {
    TRY(arena_object(flow->task->arena.context, sizeof **created, created, error));
    executor *executor = *created;
    executor->device = device;
    executor->flow = flow;
    take_arrays(executor, flow, &executor->arena);
    TRY(arena_check(&executor->arena, error));
    TRY(device_open(device, error));
    TRY(plan_memory(executor, error));
    *band_vertices = MIN(*band_vertices, executor->message_room);
    return WEIR_OK;
}

static void write_definitions(const executor *executor, char *text, size_t size) {
    static const char *const types[] = {"uint", "ulong", "float", "double"};
    const flow *flow = executor->flow;
    const weir_phase *phase = phase_of(flow);
    bool wide = flow->kernels.size == 8;
    (void)snprintf(text, size,
                   "#define WEIR_MESSAGE %s\n#define WEIR_REAL_MESSAGES %d\n"
                   "#define WEIR_IDENTITY as_%s(%" PRIu64 "%s)\n"
                   "#define WEIR_COMBINE %u\n#define WEIR_REDUCE %u\n#define WEIR_TRIGGER %u\n"
                   "#define WEIR_GROUP %zu\n#define WEIR_ITEM_VERTICES %d\n"
                   "#define WEIR_OUT_WEIGHT %s\n"
                   "#define WEIR_PARAMETERS %s\n#define WEIR_PARAMETERS_SIZE %zu\n"
                   "#define WEIR_STATE %s\n#define WEIR_STATE_SIZE %zu\n"
                   "#define WEIR_APPLY %s\n#define WEIR_SEND %s\n",
                   types[flow->given.type], flow->given.type >= WEIR_F32, types[flow->given.type],
                   wide ? flow->kernels.identity.u64 : flow->kernels.identity.u32,
                   wide ? "UL" : "U", flow->given.combine, flow->given.reduce, flow->trigger,
                   executor->device->group, ITEM_VERTICES,
                   flow->task->view &&
                           flow->task->plan.shapes[flow->task->view->out_weights].entry_bits == 64
                       ? "double"
                       : "uint",
                   phase->parameters_type, phase->parameters_size, phase->state_type,
                   phase->state_size, phase->apply, phase->send);
}

/* Shared code is built even where the state will not fit, so that its faults show on any graph. */
static weir_status create_kernels(executor *executor, weir_error *error) {
    static const char *const names[] = {"weir_pull", "weir_fold_slots", "weir_join",
                                        "weir_apply_all"};
    const char *shared = phase_of(executor->flow)->source;
    char definitions[4096];
    write_definitions(executor, definitions, sizeof definitions);
    const char *sources[] = {definitions,
                             prelude_source,
                             edge_phase_source,
                             "#line 1 \"shared code\"\n",
                             shared,
                             "\n#line 1 \"vertex_phase.cl\"\n",
                             vertex_phase_source};
    cl_program program = NULL;
    TRY(device_build(executor->device, sources, shared ? LENGTH(sources) : 3, &program, error));
    for (executor_kernel kernel = 0;
         kernel < (executor->can_hold_state ? EXECUTOR_KERNELS : KERNEL_JOIN); kernel++) {
        cl_int code = CL_SUCCESS;
        executor->kernels[kernel] = clCreateKernel(program, names[kernel], &code);
        TRY(device_check(executor->device, code, "clCreateKernel", error));
    }
    return WEIR_OK;
}

/* The host caches only what the device has no room for. */
static weir_status open_stream(executor *executor, uint64_t cache_bytes, weir_error *error) {
    const flow *flow = executor->flow;
    device *device = executor->device;
    uint64_t tiles = shard_stream_cache_bytes(flow->graph, flow->weights);
    uint64_t fixed = least_pinned_bytes(flow);
    uint64_t largest = device->info.largest_buffer;
    cache_bytes = MIN(cache_bytes, MIN(tiles - MIN(tiles, executor->room / 8 * 7),
                                       largest - MIN(largest, fixed)));
    /* Cached shards are sent without waiting, so free memory would change a simulation. */
    executor->cache_bytes =
        device->runs_by_clock ? cache_bytes / BUDGET_ALIGNMENT * BUDGET_ALIGNMENT : 0;
    uint64_t bytes = fixed + executor->cache_bytes;
    arena_charge(&executor->arena, bytes);
    TRY(arena_check(&executor->arena, error));
    TRY(device_allocate(device, CL_MEM_ALLOC_HOST_PTR, bytes, &executor->pinned, error));
    cl_int code = CL_SUCCESS;
    executor->mapping =
        clEnqueueMapBuffer(device->copy, executor->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           bytes, 0, NULL, NULL, &code);
    TRY(device_check(device, code, "clEnqueueMapBuffer", error));
    uint8_t *aligned =
        (uint8_t *)executor->mapping + -(uintptr_t)executor->mapping % BUDGET_ALIGNMENT;
    executor->staging = aligned + (bytes - pinned_bytes(flow));
    executor->tasks = (device_task *)(executor->staging + STAGING_BYTES);
    stream_options options = {flow->weights, 1, executor->cache_bytes, true, aligned};
    return shard_stream_open(flow->graph, &executor->tiling->table, options, &executor->stream,
                             error);
}

static weir_status executor_open(executor *executor, tiling *tiling, uint64_t *cache_bytes,
                                 pace *pace, weir_error *error) {
    executor->tiling = tiling;
    TRY(create_kernels(executor, error));
    for (executor_buffer buffer = 0; buffer < EXECUTOR_BUFFERS; buffer++)
        if (executor->bytes[buffer] > 0)
            TRY(device_allocate(executor->device, CL_MEM_READ_WRITE, executor->bytes[buffer],
                                &executor->buffers[buffer], error));
    TRY(open_stream(executor, *cache_bytes, error));
    *cache_bytes = executor->cache_bytes;
    executor->pace = pace;
    *pace = (struct pace){.kept = executor->kept, executor->room, executor->can_hold_state};
    return executor->device->runs_by_clock ? executor_warm_up(executor, error) : WEIR_OK;
}

static void executor_free(executor *executor) {
    const device *device = executor->device;
    shard_stream_free(executor->stream);
    if (executor->mapping) { /* transfers may still be reading the host's memory */
        clFinish(device->compute);
        clEnqueueUnmapMemObject(device->copy, executor->pinned, executor->mapping, 0, NULL, NULL);
        clFinish(device->copy);
    }
    if (executor->pinned)
        clReleaseMemObject(executor->pinned);
    for (uint32_t slab = 0; slab < executor->slab_count; slab++)
        clReleaseMemObject(executor->slabs[slab]);
    for (executor_buffer buffer = 0; buffer < EXECUTOR_BUFFERS; buffer++)
        if (executor->buffers[buffer])
            clReleaseMemObject(executor->buffers[buffer]);
    for (executor_kernel kernel = 0; kernel < EXECUTOR_KERNELS; kernel++)
        if (executor->kernels[kernel])
            clReleaseKernel(executor->kernels[kernel]);
    arena_release(&executor->arena);
}

const backend opencl_backend = {executor_bytes,        executor_create, executor_open,
                                executor_pull,         executor_free,   executor_take_state,
                                executor_return_state, executor_apply,  executor_read_flags,
                                executor_read_state};
