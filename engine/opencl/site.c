/* Setting a site up. A device that works alone takes the task's arrays and the graph's lists, if it
 * has room for both. Otherwise its memory goes first to the least that any pull needs; then to the
 * arrays if they fit and would stay, or else to the messages and a window of inboxes. What is left
 * keeps shards. */
#include "site.h"

#include "device_sources.h"
#include "fail.h"

#include <inttypes.h>
#include <stdio.h>

#define USUAL_STREAM (32 * MIB) /* enough for a launch to fill a large GPU */
#define MOST_TASKS 16384
#define UNIT_ITEMS 2048 /* that a compute unit runs at once */

/* The most that any of a task's pulls needs. */
typedef struct pulls {
    uint64_t size; /* of a message; 0 if there are none */
    uint64_t shards, tiles, range, shard_bytes, shard_arcs, tile_bytes;
    bool in_place;
} pulls;

bool site_keeps_weights(const flow *flow) {
    bool weights = false;
    EACH_FLOW (other, flow->task)
        weights |= other->graph == flow->graph && other->weights;
    return weights;
}

static pulls survey_pulls(const weir_task *task, bool pushes, shelf_wants *wants) {
    pulls most = {0};
    *wants = (shelf_wants){0};
    EACH_FLOW (flow, task) {
        const weir_graph *graph = flow->graph;
        if (!graph || (pushes && flow->pushes))
            continue;
        const store_header *header = &graph->header;
        bool weights = wants->weights[graph != task->graph] = site_keeps_weights(flow);
        wants->graphs[graph != task->graph] = graph;
        most = (pulls){MAX(most.size, flow->kernels.size),
                       MAX(most.shards, graph->info.shards),
                       clamp(store_bytes(graph, SECTION_TILE_TABLE) / sizeof(tile_entry),
                             MAX(most.tiles, 1), MOST_TASKS),
                       MAX(most.range, UINT64_C(1) << header->range_shift),
                       MAX(most.shard_bytes, header->largest_shard +
                                                 (weights ? header->largest_shard_weights : 0ULL)),
                       MAX(most.shard_arcs, graph->info.largest_shard_arcs),
                       MAX(most.tile_bytes, shard_stream_cache_bytes(graph, weights)),
                       most.in_place || (!flow->pushes && flow->given.complete)};
    }
    return most;
}

static uint64_t pinned_bytes(const weir_task *task, pulls pulls) {
    return site_half_bytes(task->graph) * 2 * STAGERS + pulls.tiles * sizeof(device_task);
}

unsigned site_sides(const flow *flow, bool seeks) {
    const weir_graph *graph = flow->task->graph;
    if (flow->given.samples)
        return store_bytes(graph, SECTION_FIRST_NEIGHBOURS) ? 1U << graph->header.directed : 0;
    return seeks && graph->header.directed ? flow_sides(flow) ^ (1U << OUT_LISTS | 1U << IN_LISTS)
                                           : flow_sides(flow);
}

weight_type site_weight_type(const weir_graph *graph) {
    const store_header *header = &graph->header;
    return !header->weighted                ? WEIGHTS_ONE
           : !header->integer_weights       ? WEIGHTS_F64
           : header->heaviest <= UINT8_MAX  ? WEIGHTS_U8
           : header->heaviest <= UINT16_MAX ? WEIGHTS_U16
                                            : WEIGHTS_U32;
}

static bool can_push(const device *device, const flow *flow) {
    const weir_task *task = flow->task;
    bool real_guard =
        task->job->arrays[flow->given.guard].size == sizeof(double) ||
        (flow->weights && flow->given.guard && site_weight_type(task->graph) == WEIGHTS_F64);
    return (flow->kernels.size == 4 || device->long_atomics) &&
           (device->info.doubles || (flow->given.type != WEIR_F64 && !real_guard));
}

/* Says whether the task has flows that push, and the device can take them all. */
static bool want_lists(site *site) {
    const weir_task *task = site->task;
    const store_header *header = &task->graph->header;
    bool any = false, able = header->arcs < UINT32_MAX - 2 * QUEUED_ARCS;
    EACH_FLOW (flow, task) {
        unsigned sides =
            site_sides(flow, false) | site_sides(flow, site->seeks && flow_may_seek(flow));
        any |= flow->pushes;
        able &= !flow->pushes || can_push(site->device, flow);
        for (list_side side = 0; side < LIST_SIDES && flow->pushes; side++) {
            uint64_t *bytes = site->wants.list_bytes[side];
            if (!(sides >> side & 1))
                continue;
            able &= task_sections(task, true) >> lists_section(side) & 1;
            bytes[LIST_STARTS] = (header->vertices + UINT64_C(1)) * sizeof(uint32_t);
            bytes[LIST_OTHERS] = header->arcs * sizeof(uint32_t);
            if (flow->weights)
                bytes[LIST_WEIGHTS] = header->arcs * weight_bytes(site_weight_type(task->graph));
        }
    }
    site->bytes[BUFFER_MARKS] = header->vertices;
    site->bytes[BUFFER_QUEUE] = (header->vertices + header->arcs / QUEUED_ARCS) * sizeof(cl_uint2);
    return any && able;
}

static uint64_t total_bytes(const site *site) {
    uint64_t total = 0;
    for (site_buffer buffer = 0; buffer < SITE_BUFFERS; buffer++)
        total += site->bytes[buffer];
    return total;
}

static uint64_t largest_bytes(const site *site) {
    uint64_t largest = 0;
    for (site_buffer buffer = 0; buffer < SITE_BUFFERS; buffer++)
        largest = MAX(largest, site->bytes[buffer]);
    for (list_side side = 0; side < LIST_SIDES; side++)
        for (size_t i = 0; i < LIST_BUFFERS; i++)
            largest = MAX(largest, site->wants.list_bytes[side][i]);
    return largest;
}

static void size_windows(site *site, pulls pulls, uint64_t messages, uint64_t rows) {
    uint32_t vertices = site->task->graph->header.vertices;
    site->message_room = (uint32_t)clamp(messages, 1, vertices);
    site->row_room = (uint32_t)MIN(MIN(rows, vertices), UINT32_MAX - pulls.shards);
    site->bytes[BUFFER_MESSAGES] = site->message_room * pulls.size;
    site->bytes[BUFFER_INBOX] = (site->row_room + pulls.shards) * pulls.size;
}

/* The slots take the long slices of any one tile, and of a stream's worth of ordinary ones. */
static void size_streams(site *site, pulls pulls, uint64_t spare) {
    uint64_t bytes = MIN(MIN(spare / 16, pulls.tile_bytes),
                         MIN(USUAL_STREAM, site->device->info.largest_buffer));
    bytes = pulls.size ? MAX(bytes, pulls.shard_bytes + DEVICE_SLACK) : 0;
    site->bytes[BUFFER_TASKS] = pulls.tiles * sizeof(device_task);
    site->bytes[BUFFER_STREAM] = site->bytes[BUFFER_OTHER_STREAM] = bytes;
    site->bytes[BUFFER_SLOTS] =
        round_up(MAX(pulls.shard_arcs, bytes) / LONG_PIECE + 1, LANES) * pulls.size;
}

/* Of the budget, for the buffers of a device whose memory is the host's. */
static uint64_t allowance(const weir_task *task, const device *device) {
    site least = {.device = (struct device *)device, .task = (weir_task *)task};
    pulls pulls = survey_pulls(task, false, &least.wants);
    size_streams(&least, pulls, 0);
    size_windows(&least, pulls, pulls.range, SHARD_ROWS);
    return device->info.shares_memory ? total_bytes(&least) + task->devices->granted : 0;
}

uint64_t site_bytes(const weir_task *task, const device *device) {
    shelf_wants wants;
    pulls pulls = survey_pulls(task, false, &wants);
    return sizeof(site) + shelf_bytes(task, &wants) + pinned_bytes(task, pulls) +
           allowance(task, device);
}

/* Sizes the copies, and says whether they fit beside the lists that are wanted. */
static bool size_copies(site *site, pulls pulls, uint64_t memory) {
    const weir_task *task = site->task;
    uint64_t vertices = site->message_room = site->row_room = task->graph->header.vertices;
    for (unsigned slot = 1; slot < SLOT_STAGED + (pulls.size > 0); slot++) {
        uint64_t bits = task->plan.shapes[slot].entry_bits;
        site->bytes[BUFFER_COPIES + slot] =
            array_entry_bytes(vertices + (bits <= 64 ? pulls.shards : 0), bits);
    }
    site->bytes[BUFFER_SETS] = task->job->sets || site->bytes[BUFFER_MARKS] ? vertices : 0;
    site->bytes[BUFFER_OUTCOMES] =
        (1 + MAX(site_groups(site, vertices), divide_up(vertices, SPAN_VERTICES))) *
        sizeof(site_outcome);
    site->bytes[BUFFER_STATE] = round_up(clamp(task->job->state_size, 1, MOST_PRIVATE), 8);
    size_streams(site, pulls, 0);
    uint64_t bytes = total_bytes(site) + shelf_lacks_lists(NULL, &site->wants);
    if (bytes > memory || vertices + pulls.shards > UINT32_MAX)
        return false;
    size_streams(site, pulls, memory - bytes);
    return MAX(largest_bytes(site), pinned_bytes(task, pulls)) <= site->device->info.largest_buffer;
}

static weir_status plan_windows(site *site, pulls pulls, uint64_t memory, weir_error *error) {
    const weir_task *task = site->task;
    uint64_t largest = site->device->info.largest_buffer, vertices = task->graph->header.vertices;
    size_streams(site, pulls, 0);
    size_windows(site, pulls, pulls.range, SHARD_ROWS);
    uint64_t in_one = MAX(largest_bytes(site), pinned_bytes(task, pulls));
    if (in_one > largest)
        return device_fail(site->device, error,
                           "too little memory: %s needs a buffer of %" PRIu64
                           "K, and its largest is %" PRIu64
                           "K (use another device, or import with a smaller --shard-size)",
                           task->job->name, divide_up(in_one, KIB), largest / KIB);
    if (total_bytes(site) > memory)
        return device_fail(site->device, error,
                           "too little memory: %s needs at least %" PRIu64
                           "K there, and may use %" PRIu64
                           "K (raise --device-memory, or import with a smaller --shard-size)",
                           task->job->name, divide_up(total_bytes(site), KIB), memory / KIB);
    size_streams(site, pulls, memory - total_bytes(site));
    uint64_t most = largest / pulls.size, spare = (memory - total_bytes(site)) / pulls.size;
    if (vertices <= MIN(most, site->message_room + spare / 4 * 3))
        size_windows(site, pulls, vertices, site->row_room);
    spare = (memory - total_bytes(site)) / pulls.size;
    /* Unless all the messages are there, every window sends them again. */
    uint64_t more = site->message_room == vertices ? spare / 4 : spare;
    size_windows(site, pulls, site->message_room, MIN(site->row_room + more, most - pulls.shards));
    return WEIR_OK;
}

/* A directed graph needs a second side of the lists for seeking, which it can do without. */
static weir_status plan_memory(site *site, uint64_t memory, weir_error *error) {
    weir_task *task = site->task;
    bool may_copy =
        site == task->sites[0] && task->plan.pager_bytes == 0 && task->graph->header.vertices > 0;
    enum { SEEKING, PUSHING, PULLING } way = task->devices->takes_lists ? SEEKING : PULLING;
    for (const struct site blank = *site; may_copy && way <= PULLING; *site = blank, way++) {
        pulls pulls = survey_pulls(task, way < PULLING, &site->wants);
        site->seeks = way == SEEKING;
        if ((way < PULLING ? want_lists(site) : pulls.in_place) &&
            size_copies(site, pulls, memory)) {
            task->placement =
                (struct placement){site, .pushes = way < PULLING,
                                   .returned = !context_names_device(task->arena.context)};
            return WEIR_OK;
        }
    }
    pulls pulls = survey_pulls(task, false, &site->wants);
    return pulls.size ? plan_windows(site, pulls, memory, error) : WEIR_OK;
}

weir_status site_open(weir_task *task, device *device, site **opened, weir_error *error) {
    TRY(arena_object(task->arena.context, sizeof **opened, opened, error));
    site *site = *opened;
    site->device = device;
    site->task = task;
    TRY(device_open(device, error));
    EACH_FLOW (flow, task)
        if (flow->given.type == WEIR_F64 && !device->info.doubles)
            return device_fail(device, error, "it has no doubles, and %s sends those",
                               task->job->name);
    uint64_t memory =
        MIN(device->memory, device->info.shares_memory ? allowance(task, device) : UINT64_MAX);
    TRY(plan_memory(site, memory, error));
    site->room = memory - total_bytes(site);
    TRY(shelf_take(device, task, &site->wants, site->room, &site->shelf, error));
    site->room -= site->shelf->bytes + shelf_lacks_lists(site->shelf, &site->wants);
    for (site_buffer buffer = 0; buffer < SITE_BUFFERS; buffer++)
        if (site->bytes[buffer] > 0)
            TRY(device_allocate(device, &site->arena, CL_MEM_READ_WRITE, site->bytes[buffer],
                                &site->buffers[buffer], error));
    const site_buffer zeroed[] = {BUFFER_MARKS, BUFFER_OUTCOMES};
    for (size_t i = 0; i < LENGTH(zeroed) && site->bytes[BUFFER_MARKS]; i++)
        TRY(device_fill(device, (device_bytes){site->buffers[zeroed[i]], 0, site->bytes[zeroed[i]]},
                        &(uint8_t){0}, 1, error));
    return site_open_stagers(site, error);
}

void site_close(site *site, bool succeeded) {
    device *device = site->device;
    if (site->mapping) { /* transfers may still be reading the host's memory */
        clFinish(device->compute);
        clEnqueueUnmapMemObject(device->copy, site->pinned, site->mapping, 0, NULL, NULL);
        clFinish(device->copy);
    }
    if (site->pinned)
        clReleaseMemObject(site->pinned);
    for (site_buffer buffer = 0; buffer < SITE_BUFFERS; buffer++)
        if (site->buffers[buffer])
            clReleaseMemObject(site->buffers[buffer]);
    shelf_give_back(device, site->shelf, succeeded);
    arena_release(&site->arena);
}

uint32_t site_groups(const site *site, uint64_t items) {
    const device *device = site->device;
    return (uint32_t)divide_up(
        clamp(items, 1, (uint64_t)MAX(device->info.compute_units, 1) * UNIT_ITEMS), device->group);
}

weir_status site_kernel(const site *site, const char *definitions, const char *first,
                        const char *second, const char *name, cl_kernel *kernel,
                        weir_error *error) {
    device *device = site->device;
    char abilities[128];
    (void)snprintf(abilities, sizeof abilities,
                   "#define WEIR_GROUP %zu\n#define WEIR_DOUBLES %d\n#define WEIR_DENORMALS %d\n",
                   device->group, device->info.doubles, device->info.denormals);
    const char *sources[] = {abilities, definitions,   prelude_source, "#line 1\n",
                             first,     "\n#line 1\n", second};
    return device_kernel(device, sources, LENGTH(sources), name, kernel, error);
}

weir_status site_flow_kernel(const site *site, const flow *flow, const char *definitions,
                             const char *source, const char *name, cl_kernel *kernel,
                             weir_error *error) {
    static const char *const types[] = {"uint", "ulong", "float", "double"};
    const weir_flow *given = &flow->given;
    bool wide = flow->kernels.size == 8;
    char all[1024];
    (void)snprintf(all, sizeof all,
                   "#define WEIR_TYPE %u\n#define WEIR_MESSAGE %s\n#define WEIR_AS_MESSAGE as_%s\n"
                   "#define WEIR_IDENTITY WEIR_AS_MESSAGE(%" PRIu64 "%s)\n"
                   "#define WEIR_COMBINE %u\n#define WEIR_REDUCE %u\n#define WEIR_ONCE %d\n%s",
                   given->type, types[given->type], types[given->type],
                   wide ? flow->kernels.identity.u64 : flow->kernels.identity.u32,
                   wide ? "UL" : "U", given->combine, given->reduce, given->once, definitions);
    return site_kernel(site, all, flow_source, source, name, kernel, error);
}
