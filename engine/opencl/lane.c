/* Setting a lane up. A device's memory goes first to the least that any round needs; then to the
 * whole vertex state if that fits, or else to the messages and a window of inboxes; and what is
 * left keeps shards. */
#include "lane.h"

#include "device_sources.h"
#include "fail.h"

#include <inttypes.h>
#include <stdio.h>

#define USUAL_STREAM (32 * MIB) /* enough for a launch to fill a large GPU */
#define MOST_TASKS 16384
#define LARGEST_PRIVATE (2 * KIB) /* each work item has a copy of a state and the parameters */

static uint64_t tile_count(const run *run) {
    return store_bytes(run->graph, SECTION_TILE_TABLE) / sizeof(tile_entry);
}

static uint64_t task_bytes(const run *run) {
    return clamp(tile_count(run), 1, MOST_TASKS) * sizeof(device_task);
}

static uint64_t take_arrays(lane *lane, const run *run, arena *arena) {
    uint64_t shards = run->graph->info.shards;
    const arena_part parts[] = {{&lane->kept, shards * sizeof *lane->kept},
                                {&lane->slab_of, shards * sizeof *lane->slab_of},
                                {&lane->requests, shards * sizeof *lane->requests},
                                {&lane->placed, tile_count(run) * sizeof *lane->placed}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

/* Besides the stream's. */
static uint64_t pinned_bytes(const run *run) {
    return BUDGET_ALIGNMENT + STAGING_BYTES + task_bytes(run);
}

/* With the stream's ring, but no cache. */
static uint64_t least_pinned_bytes(const run *run) {
    return shard_stream_ring_bytes(run->graph, run->weights) + pinned_bytes(run);
}

uint64_t lane_bytes(const run *run) {
    lane lane;
    return sizeof lane + take_arrays(&lane, run, NULL) + pinned_bytes(run) +
           shard_stream_bytes(run->graph, run->weights, 1);
}

static uint64_t memory_of(const device *device) {
    const weir_context_options *options = &device->context->options;
    uint64_t usable = device->info.memory - device->info.memory / 8; /* the driver needs some */
    if (options->device_memory)
        return MIN(options->device_memory, device->info.memory);
    return device->info.shares_memory ? MIN(usable, options->memory) : usable;
}

static uint64_t total_bytes(const lane *lane) {
    uint64_t total = 0;
    for (lane_buffer buffer = 0; buffer < LANE_BUFFERS; buffer++)
        total += lane->bytes[buffer];
    return total;
}

static uint64_t largest_bytes(const lane *lane) {
    uint64_t largest = 0;
    for (lane_buffer buffer = 0; buffer < LANE_BUFFERS; buffer++)
        largest = MAX(largest, lane->bytes[buffer]);
    return largest;
}

static void size_vectors(lane *lane, uint64_t messages, uint64_t rows) {
    const run *run = lane->run;
    uint64_t shards = run->graph->info.shards;
    lane->message_room = (uint32_t)clamp(messages, 1, run->graph->header.vertices);
    lane->row_room = (uint32_t)MIN(MIN(rows, run->graph->header.vertices), UINT32_MAX - shards);
    lane->bytes[BUFFER_MESSAGES] = lane->message_room * run->kernels.size;
    lane->bytes[BUFFER_INBOX] = (lane->row_room + shards) * run->kernels.size;
}

/* The slots take the long slices of any one tile, and of a stream's worth of ordinary ones. */
static void size_streams(lane *lane, uint64_t bytes) {
    const run *run = lane->run;
    const weir_graph_info *info = &run->graph->info;
    const store_header *header = &run->graph->header;
    uint64_t shard = header->largest_shard + (run->weights ? header->largest_shard_weights : 0ULL);
    lane->bytes[BUFFER_STREAM] = lane->bytes[BUFFER_OTHER_STREAM] =
        MAX(bytes, shard + DEVICE_SLACK);
    uint64_t pieces = MAX(info->largest_shard_arcs, lane->bytes[BUFFER_STREAM]) / LONG_PIECE;
    lane->bytes[BUFFER_SLOTS] = round_up(pieces + 1, LANES) * run->kernels.size;
}

static void size_state(lane *lane) {
    const run *run = lane->run;
    uint64_t vertices = run->graph->header.vertices;
    size_vectors(lane, vertices, vertices);
    lane->bytes[BUFFER_STATES] = vertices * run->program->vertex_phase->state_size;
    lane->bytes[BUFFER_FLAGS] = vertices + run->graph->info.shards;
    lane->bytes[BUFFER_OUT_WEIGHTS] = vertices * run->plan.shapes[RUN_OUT_WEIGHTS].entry_bits / 8;
    lane->bytes[BUFFER_INPUTS] = vertices * run->plan.shapes[RUN_INPUTS].entry_bits / 8;
    lane->bytes[BUFFER_PARAMETERS] = run->program->vertex_phase->parameters_size;
    lane->bytes[BUFFER_SUMS] =
        divide_up(vertices, lane->device->group * ITEM_VERTICES) * (WEIR_SUMS + 1) * sizeof(double);
    lane->bytes[BUFFER_FIRST_ROWS] = run->graph->info.shards * sizeof(uint32_t);
}

/* Where the vertex phase runs decides the order of the global sums. In a shared round that follows
 * the clock, and a resumed run must give the same bits. */
static bool may_apply(const run *run) {
    const weir_phase *phase = run->program->vertex_phase;
    const weir_context *context = run->arena.context;
    return phase->source && phase->state_size + phase->parameters_size <= LARGEST_PRIVATE &&
           run->plan.pager_bytes == 0 &&
           (context_names_device(context) || !context->options.checkpoint);
}

static weir_status plan_memory(lane *lane, weir_error *error) {
    const run *run = lane->run;
    const store_header *header = &run->graph->header;
    uint64_t memory = memory_of(lane->device);
    uint64_t largest = lane->device->info.largest_buffer;
    lane->bytes[BUFFER_TASKS] = task_bytes(run);
    size_streams(lane, 0);
    size_vectors(lane, UINT64_C(1) << header->range_shift, SHARD_ROWS);
    uint64_t in_one = MAX(largest_bytes(lane), least_pinned_bytes(run));
    if (in_one > largest)
        return device_fail(lane->device, error,
                           "too little memory: %s needs a buffer of %" PRIu64
                           "K, and its largest is %" PRIu64
                           "K (use another device, or import with a smaller --shard-size)",
                           run->program->name, divide_up(in_one, KIB), largest / KIB);
    if (total_bytes(lane) > memory)
        return device_fail(lane->device, error,
                           "too little memory: %s needs at least %" PRIu64
                           "K there, and may use %" PRIu64
                           "K (raise --device-memory, or import with a smaller --shard-size)",
                           run->program->name, divide_up(total_bytes(lane), KIB), memory / KIB);
    uint64_t tiles = shard_stream_cache_bytes(run->graph, run->weights);
    size_streams(lane,
                 MIN(MIN((memory - total_bytes(lane)) / 16, tiles), MIN(USUAL_STREAM, largest)));

    struct lane whole = *lane;
    size_state(&whole);
    if (may_apply(run) && total_bytes(&whole) <= memory && largest_bytes(&whole) <= largest &&
        whole.row_room == header->vertices) {
        *lane = whole;
        lane->can_hold_state = true;
    } else {
        uint64_t most = largest / run->kernels.size;
        uint64_t spare = (memory - total_bytes(lane)) / run->kernels.size;
        if (header->vertices <= MIN(most, lane->message_room + spare / 4 * 3))
            size_vectors(lane, header->vertices, lane->row_room);
        spare = (memory - total_bytes(lane)) / run->kernels.size;
        /* Unless all the messages are there, every window sends them again. */
        uint64_t more = lane->message_room == header->vertices ? spare / 4 : spare;
        size_vectors(lane, lane->message_room,
                     MIN(lane->row_room + more, most - run->graph->info.shards));
    }
    lane->room = memory - total_bytes(lane);
    return WEIR_OK;
}

weir_status lane_create(const run *run, device *device, lane **created, weir_error *error) {
    TRY(arena_object(run->arena.context, sizeof **created, created, error));
    lane *lane = *created;
    lane->device = device;
    lane->run = run;
    take_arrays(lane, run, &lane->arena);
    TRY(arena_check(&lane->arena, error));
    TRY(device_open(device, error));
    return plan_memory(lane, error);
}

static void write_definitions(const lane *lane, char *text, size_t size) {
    static const char *const types[] = {"uint", "ulong", "float", "double"};
    const run *run = lane->run;
    const weir_program *program = run->program;
    const weir_phase *phase = program->vertex_phase;
    bool wide = run->kernels.size == 8;
    (void)snprintf(text, size,
                   "#define WEIR_MESSAGE %s\n#define WEIR_REAL_MESSAGES %d\n"
                   "#define WEIR_IDENTITY as_%s(%" PRIu64 "%s)\n"
                   "#define WEIR_COMBINE %u\n#define WEIR_REDUCE %u\n#define WEIR_TRIGGER %u\n"
                   "#define WEIR_GROUP %zu\n#define WEIR_ITEM_VERTICES %d\n"
                   "#define WEIR_OUT_WEIGHT %s\n"
                   "#define WEIR_PARAMETERS %s\n#define WEIR_PARAMETERS_SIZE %zu\n"
                   "#define WEIR_STATE %s\n#define WEIR_STATE_SIZE %zu\n"
                   "#define WEIR_APPLY %s\n#define WEIR_SEND %s\n",
                   types[run->message], phase->real_messages, types[run->message],
                   wide ? run->kernels.identity.u64 : run->kernels.identity.u32, wide ? "UL" : "U",
                   program->combine, program->reduce, program->trigger, lane->device->group,
                   ITEM_VERTICES,
                   run->plan.shapes[RUN_OUT_WEIGHTS].entry_bits == 64 ? "double" : "uint",
                   phase->parameters_type, phase->parameters_size, phase->state_type,
                   phase->state_size, phase->apply, phase->send);
}

/* Shared code is built even where the state will not fit, so that its faults show on any graph. */
static weir_status create_kernels(lane *lane, weir_error *error) {
    static const char *const names[] = {"weir_pull", "weir_fold_slots", "weir_join",
                                        "weir_apply_all"};
    const char *shared = lane->run->program->vertex_phase->source;
    char definitions[4096];
    write_definitions(lane, definitions, sizeof definitions);
    const char *sources[] = {definitions,
                             prelude_source,
                             edge_phase_source,
                             "#line 1 \"shared code\"\n",
                             shared,
                             "\n#line 1 \"vertex_phase.cl\"\n",
                             vertex_phase_source};
    cl_program program = NULL;
    TRY(device_build(lane->device, sources, shared ? LENGTH(sources) : 3, &program, error));
    for (lane_kernel kernel = 0; kernel < (lane->can_hold_state ? LANE_KERNELS : KERNEL_JOIN);
         kernel++) {
        cl_int code = CL_SUCCESS;
        lane->kernels[kernel] = clCreateKernel(program, names[kernel], &code);
        TRY(device_check(lane->device, code, "clCreateKernel", error));
    }
    return WEIR_OK;
}

/* The host caches only what the device has no room for. */
static weir_status open_stream(lane *lane, uint64_t cache_bytes, weir_error *error) {
    const run *run = lane->run;
    device *device = lane->device;
    uint64_t tiles = shard_stream_cache_bytes(run->graph, run->weights);
    uint64_t fixed = least_pinned_bytes(run);
    uint64_t largest = device->info.largest_buffer;
    cache_bytes = MIN(cache_bytes,
                      MIN(tiles - MIN(tiles, lane->room / 8 * 7), largest - MIN(largest, fixed)));
    /* Cached shards are sent without waiting, so free memory would change a simulation. */
    lane->cache_bytes =
        device->runs_by_clock ? cache_bytes / BUDGET_ALIGNMENT * BUDGET_ALIGNMENT : 0;
    uint64_t bytes = fixed + lane->cache_bytes;
    arena_charge(&lane->arena, bytes);
    TRY(arena_check(&lane->arena, error));
    TRY(device_allocate(device, CL_MEM_ALLOC_HOST_PTR, bytes, &lane->pinned, error));
    cl_int code = CL_SUCCESS;
    lane->mapping = clEnqueueMapBuffer(device->copy, lane->pinned, CL_TRUE,
                                       CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    TRY(device_check(device, code, "clEnqueueMapBuffer", error));
    uint8_t *aligned = (uint8_t *)lane->mapping + -(uintptr_t)lane->mapping % BUDGET_ALIGNMENT;
    lane->staging = aligned + (bytes - pinned_bytes(run));
    lane->tasks = (device_task *)(lane->staging + STAGING_BYTES);
    stream_options options = {run->weights, 1, lane->cache_bytes, HOMES_FIRST_COME, aligned};
    return shard_stream_open(run->graph, &lane->tiling->table, options, &lane->stream, error);
}

weir_status lane_open(lane *lane, tiling *tiling, uint64_t cache_bytes, weir_error *error) {
    lane->tiling = tiling;
    TRY(create_kernels(lane, error));
    for (lane_buffer buffer = 0; buffer < LANE_BUFFERS; buffer++)
        if (lane->bytes[buffer] > 0)
            TRY(device_allocate(lane->device, CL_MEM_READ_WRITE, lane->bytes[buffer],
                                &lane->buffers[buffer], error));
    TRY(open_stream(lane, cache_bytes, error));
    return lane->device->runs_by_clock ? lane_warm_up(lane, error) : WEIR_OK;
}

void lane_free(lane *lane) {
    if (!lane)
        return;
    const device *device = lane->device;
    shard_stream_free(lane->stream);
    if (lane->mapping) { /* transfers may still be reading the host's memory */
        clFinish(device->compute);
        clEnqueueUnmapMemObject(device->copy, lane->pinned, lane->mapping, 0, NULL, NULL);
        clFinish(device->copy);
    }
    if (lane->pinned)
        clReleaseMemObject(lane->pinned);
    for (uint32_t slab = 0; slab < lane->slab_count; slab++)
        clReleaseMemObject(lane->slabs[slab]);
    for (lane_buffer buffer = 0; buffer < LANE_BUFFERS; buffer++)
        if (lane->buffers[buffer])
            clReleaseMemObject(lane->buffers[buffer]);
    for (lane_kernel kernel = 0; kernel < LANE_KERNELS; kernel++)
        if (lane->kernels[kernel])
            clReleaseKernel(lane->kernels[kernel]);
    arena_release(&lane->arena);
}
