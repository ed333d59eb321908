/* Dividing the budget for a task. If the arrays fit they come first, then the workers, and what is
 * left caches edges. Otherwise the sets and the first arrays stay in memory, and a pager and the
 * caches share the rest. */
#include "array_shuffle.h"
#include "backend.h"
#include "dense.h"
#include "devices.h"
#include "fail.h"
#include "flow.h"
#include "graph_cache.h"
#include "pull.h"
#include "result.h"
#include "rows.h"
#include "shard_stream.h"
#include "team.h"

#define LEAST_SHUFFLE (256 * KIB)
#define LEAST_READ_DEPTH 8

#define WINDOW_SHARE                                                                               \
    16 /* of the rows: each message that a window fetches then has several uses                    \
        */
#define AMPLE_PAGER (256 * MIB)

static const flow *fused_flow(const weir_task *task) {
    EACH_FLOW (flow, task)
        if (flow_is_fused(flow))
            return flow;
    return NULL;
}

static task_plan shape_arrays(const weir_task *task, bool paged) {
    const weir_job *job = task->job;
    task_plan plan = {.workers = 1, .read_depth = LEAST_READ_DEPTH};
    array_shape *shapes = plan.shapes;
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++)
        shapes[slot] =
            (array_shape){task->graph->header.vertices,
                          .entry_bits = slot <= WEIR_MAX_ARRAYS
                                            ? 8 * job->arrays[slot].size
                                            : slot > SLOT_STAGED && slot <= set_slot(job->sets)};
    shapes[set_slot(SET_GIVEN)].entry_bits = job->sets > 0;
    EACH_FLOW (flow, task) {
        shapes[set_slot(SET_GIVEN)].entry_bits |= flow->given.once;
        shapes[set_slot(SET_SOUGHT)].entry_bits |= flow_may_seek(flow);
        if (flow->graph) { /* with one more entry, the identity, for the lanes that have no arc */
            shapes[flow->messages].count = task->graph->header.vertices + 1;
            shapes[flow->messages].entry_bits = 8 * flow->kernels.size;
        }
        if (flow->given.alternate)
            shapes[flow->given.alternate].count = shapes[flow->given.changes].count =
                shapes[flow->messages].count;
        if (flow_is_fused(flow))
            shapes[flow->given.inbox].entry_bits = shapes[flow->given.changes].entry_bits = 0;
    }
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++)
        shapes[slot].paged = paged && shapes[slot].entry_bits > 0;
    return plan;
}

unsigned task_sections(const weir_task *task, bool all) {
    unsigned sections = 0;
    EACH_FLOW (flow, task) {
        bool seeks = all && flow_may_seek(flow);
        unsigned sides = flow->pushes && !flow->given.samples ? flow_sides(flow) : 0;
        sides |= seeks && task->graph->header.directed ? 1U << OUT_LISTS | 1U << IN_LISTS : 0;
        for (list_side side = 0; side < LIST_SIDES; side++)
            sections |= (sides >> side & 1) << lists_section(side);
        sections |= (unsigned)(seeks || (all && flow->given.samples)) << SECTION_FIRST_NEIGHBOURS;
    }
    EACH_ROWS (rows, task)
        for (list_side side = 0; side < LIST_SIDES; side++)
            sections |= (list_sides(task->graph, rows->along) >> side & 1) << lists_section(side);
    return sections;
}

uint64_t task_take_buffers(weir_task *task, arena *arena, const task_plan *plan) {
    uint32_t vertices = task->graph->header.vertices;
    uint64_t spans = divide_up(vertices, SPAN_VERTICES);
    uint64_t pages = MAX(list_pages(task->graph, OUT_LISTS), list_pages(task->graph, IN_LISTS));
    const arena_part parts[] = {
        {&task->spans, spans * sizeof *task->spans},
        {&task->outcomes, spans * sizeof *task->outcomes},
        {&task->members, plan->workers * WORKER_MEMBERS * sizeof *task->members},
        {&task->strips, divide_up(pages, STRIP_PAGES) * sizeof *task->strips},
        {&task->state, task->job->state_size}};
    uint64_t bytes = arena_take_parts(arena, parts, LENGTH(parts));
    task->sets->span_count = (uint32_t)spans;
    for (unsigned set = 1; set < TASK_SETS; set++)
        if (plan->shapes[set_slot(set)].entry_bits)
            bytes += vertex_set_take(&task->sets[set], arena, vertices);
    return bytes + rows_take(task, arena, plan->workers);
}

/* The tables and buffers, which the job's sorted inputs make way for. */
static uint64_t worker_bytes(const weir_task *task, const task_plan *plan) {
    weir_task copy = *task;
    unsigned sections = task_sections(task, true);
    uint64_t reading = sections ? graph_cache_least_bytes(task->graph, sections) +
                                      walkers_bytes(plan->workers, plan->read_depth)
                                : 0;
    EACH_FLOW (flow, task)
        reading += flow_is_fused(flow) ? dense_bytes(flow, plan)
                   : flow->graph       ? puller_bytes(flow, plan->workers)
                                       : 0;
    for (unsigned i = 0; task->devices && i < task->devices->count; i++)
        reading += task->devices->backend->site_bytes(task, task->devices->devices[i]);
    reading += triangles_least_bytes(task, plan->workers);
    uint64_t inputs = task->job->input_count;
    return task_take_buffers(&copy, NULL, plan) + reading + 2 * inputs * sizeof(weir_input);
}

/* What is held at once: a span of everything, or the rows of a shard and the messages of a range.
 */
static uint64_t least_pager_bytes(const weir_task *task, const task_plan *plan) {
    const store_header *header = &task->graph->header;
    uint64_t bits = 0, range = MIN(UINT64_C(1) << header->range_shift, header->vertices);
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++)
        bits += SPAN_VERTICES * plan_paged_bits(plan, slot);
    bits *= fused_flow(task) ? SHARD_ROWS / SPAN_VERTICES : 1;
    EACH_FLOW (flow, task)
        if (flow->graph)
            bits = MAX(bits, SHARD_ROWS * flow_row_bits(flow, plan) +
                                 range * plan_paged_bits(plan, flow->messages));
    return bits > 0 ? pager_bytes_for(bits / 8 + TASK_RAGGED_BYTES) : 0;
}

static uint64_t shuffle_total(const weir_task *task, const task_plan *plan) {
    uint64_t bits = 0;
    EACH_FLOW (flow, task)
        bits = MAX(bits, flow->pushes ? flow_row_bits(flow, plan) : 0);
    EACH_ROWS (rows, task)
        bits = MAX(bits, plan_paged_bits(plan, rows->triangles));
    uint64_t bytes = bits ? shuffle_bytes((shuffle_plan){NULL, 0, plan->pager_bytes},
                                          task->graph->header.vertices, bits)
                          : 0;
    bytes = MAX(bytes, row_values_bytes(task, plan));
    return bytes ? plan->shuffle_bytes + bytes : 0;
}

/* Gives the pager and the shuffle their least, and returns all that the plan then takes. */
static uint64_t tighten(const weir_task *task, task_plan *plan) {
    const flow *fused = fused_flow(task);
    bool banded = fused && (!graph_is_local(task->graph) || plan->shapes[fused->messages].paged);
    plan->window_rows = banded ? MIN(task->graph->header.vertices, SHARD_ROWS) : 0;
    plan->pager_bytes = least_pager_bytes(task, plan);
    plan->shuffle_bytes = LEAST_SHUFFLE;
    uint64_t bytes = worker_bytes(task, plan) + plan->pager_bytes + shuffle_total(task, plan);
    for (unsigned slot = 1; slot < TASK_SLOTS; slot++)
        bytes += plan->shapes[slot].entry_bits ? array_bytes(plan->shapes[slot]) : 0;
    return bytes;
}

static uint64_t kept_bytes(const weir_task *task, const task_plan *plan) {
    return result_bytes(plan->shapes[task->job->result]) +
           array_bytes(plan->shapes[task->job->parents]);
}

/* The result outlives the task, and must leave room to be read. */
static uint64_t least_bytes(const weir_task *task, task_plan plan) {
    uint64_t after = kept_bytes(task, &plan) + result_least_bytes(task->graph);
    return MAX(tighten(task, &plan), after);
}

/* A triangle step's block comes out of this share, and first. */
static uint64_t page_cache_needs(const weir_task *task) {
    return graph_cache_bytes(task->graph, task_sections(task, true)) + triangles_block_bytes(task);
}

static uint64_t shard_cache_needs(const weir_task *task) {
    uint64_t bytes = 0;
    EACH_FLOW (flow, task)
        bytes += flow->graph ? shard_stream_cache_bytes(flow->graph, flow->weights) : 0;
    return bytes;
}

/* Adds workers to a plan that has one, and then deepens their reading, within `bytes` more. */
static void add_workers(const weir_task *task, task_plan *plan, uint64_t bytes) {
    uint64_t most = worker_bytes(task, plan) + bytes;
    task_plan more = *plan;
    more.read_depth = PREFETCH_DEPTH;
    if (worker_bytes(task, &more) + 2 * walkers_bytes(1, PREFETCH_DEPTH) <= most)
        *plan = more;
    if (task->arena.context->options.device == WEIR_DEVICE_SIM)
        return; /* or the threads would change the windows, and so the simulation */
    more = *plan;
    more.workers = 2;
    uint64_t each = worker_bytes(task, &more) - worker_bytes(task, plan);
    more.workers =
        team_size(task->arena.context, most - worker_bytes(task, plan) + each, each,
                  MAX(task->graph->info.shards, task->graph->header.vertices / SPAN_VERTICES));
    while (worker_bytes(task, &more) > most)
        more.workers--;
    *plan = more;
}

/* The rows that a banded dense step would have in a window, beyond its least. */
static uint64_t more_window_rows(const weir_task *task, const task_plan *plan) {
    uint64_t vertices = task->graph->header.vertices;
    if (plan->window_rows == 0)
        return 0;
    uint64_t rows = plan->shapes[fused_flow(task)->messages].paged
                        ? vertices
                        : MAX(vertices / WINDOW_SHARE, (uint64_t)4 * SHARD_ROWS * plan->workers);
    return MIN(rows, vertices) - plan->window_rows;
}

/* A dense step reads in order all but its messages, so it loses little if only those are in memory.
 */
static task_plan lean(const weir_task *task, task_plan plan) {
    const flow *fused = fused_flow(task);
    for (unsigned slot = 1; fused && slot < SLOT_STAGED; slot++)
        plan.shapes[slot].paged = plan.shapes[slot].entry_bits && slot != fused->given.messages &&
                                  slot != fused->given.alternate;
    return plan;
}

weir_memory_needs task_needs(const weir_task *task) {
    task_plan resident = shape_arrays(task, false);
    uint64_t least = MIN(least_bytes(task, resident), least_bytes(task, shape_arrays(task, true)));
    add_workers(task, &resident, UINT64_MAX / 2);
    uint64_t after =
        kept_bytes(task, &resident) + result_full_speed_bytes(task->graph, task->job->kind);
    uint64_t streaming =
        MAX(MIN(least_bytes(task, resident), least_bytes(task, lean(task, resident))), after);
    uint64_t cached = tighten(task, &resident) + page_cache_needs(task) + shard_cache_needs(task);
    cached += more_window_rows(task, &resident) * sizeof(double);
    return (weir_memory_needs){least, streaming, MAX(cached, streaming)};
}

static void share_caches(const weir_task *task, task_plan *plan, uint64_t spare) {
    /* A program with buckets nearly always pushes. */
    bool pulls = shard_cache_needs(task) > 0 && !(task->program && task->program->bucket_width > 0);
    uint64_t needed = page_cache_needs(task);
    plan->page_cache_bytes = needed <= spare ? needed : pulls ? spare / 2 : spare;
    plan->shard_cache_bytes = spare - plan->page_cache_bytes;
    plan->block_bytes = MIN(plan->page_cache_bytes, triangles_block_bytes(task));
    plan->page_cache_bytes -= plan->block_bytes;
    unsigned pullers = 0;
    EACH_FLOW (flow, task)
        pullers += flow->graph != NULL;
    plan->shard_cache_bytes /= MAX(pullers, 1);
}

/* A few workers keep up with a disk, so more must not crowd the caches out. */
static void plan_resident(const weir_task *task, task_plan *plan, uint64_t budget) {
    uint64_t spare = budget - tighten(task, plan);
    task_plan few = *plan;
    add_workers(task, &few, spare);
    few.workers = MIN(few.workers, 2);
    add_workers(task, plan,
                spare - MIN(spare / 2, page_cache_needs(task) + shard_cache_needs(task)));
    if (plan->workers < few.workers && (shard_cache_needs(task) > 0 || spare > 16 * MIB))
        *plan = few;
    share_caches(task, plan, budget - tighten(task, plan));
}

static void plan_paged(const weir_task *task, task_plan *plan, uint64_t budget) {
    bool pulls = shard_cache_needs(task) > 0, windows = false;
    add_workers(task, plan, (budget - tighten(task, plan)) / (pulls ? 2 : 8));
    uint64_t kept_free = (budget - tighten(task, plan)) / (pulls ? 4 : 2);
    for (unsigned slot = 0; slot <= SLOT_STAGED; slot++) { /* 0 stands for all the sets */
        task_plan tried = *plan;
        tried.shapes[slot].paged = false;
        EACH_FLOW (flow, task) /* arrays that take turns as messages are paged alike */
            for (size_t i = 0; i < 2 && flow->given.alternate; i++) {
                array_shape *shape = &tried.shapes[i ? flow->given.changes : flow->given.alternate];
                shape->paged = shape->entry_bits && tried.shapes[flow->messages].paged;
            }
        for (unsigned set = 1; set < TASK_SETS && slot == 0; set++)
            tried.shapes[set_slot(set)].paged = false;
        if (least_bytes(task, tried) + (slot ? kept_free : kept_free / 2) <= budget)
            *plan = tried;
    }
    EACH_FLOW (flow, task)
        windows |= flow_row_bits(flow, plan) > 0 || plan->shapes[flow->given.messages].paged;
    windows |= row_values_bytes(task, plan) > 0;
    uint64_t spare = budget - tighten(task, plan);
    uint64_t for_caches = !windows                 ? spare / 4 * 3
                          : !pulls                 ? spare / 2
                          : page_cache_needs(task) ? spare / 4
                                                   : 0;
    uint64_t for_shuffle = shuffle_total(task, plan) > 0 ? spare / 16 : 0;
    for_caches = MIN(for_caches, page_cache_needs(task) + shard_cache_needs(task));
    plan->shuffle_bytes += for_shuffle;
    plan->pager_bytes += spare - for_caches - for_shuffle;
    share_caches(task, plan, for_caches);
}

/* Each window reads paged messages again, so it gets all that a busy pager can do without. */
static void plan_dense(const weir_task *task, const flow *flow, task_plan *plan, uint64_t budget) {
    add_workers(task, plan, (budget - tighten(task, plan)) / 2);
    uint64_t spare = budget - tighten(task, plan);
    uint64_t for_pager = plan->pager_bytes ? MIN(spare / 4, AMPLE_PAGER) : 0;
    uint64_t rows = MIN(more_window_rows(task, plan), (spare - for_pager) / flow->kernels.size);
    plan->pager_bytes += for_pager;
    plan->window_rows += rows;
    share_caches(task, plan, spare - for_pager - rows * flow->kernels.size);
}

/* Beside caches that are too small for a wave to cross a mesh in, arrays are better paged. */
static uint64_t least_cache(const weir_task *task, uint64_t budget) {
    return shard_cache_needs(task) > 0 ? 0 : MIN(budget / 8, page_cache_needs(task));
}

weir_status task_divide_budget(weir_task *task, weir_error *error) {
    weir_context *context = task->arena.context;
    TRY(budget_require(context, task_needs(task).least, task->job->name, error));
    uint64_t budget = budget_spare(context, 0);
    task_plan resident = shape_arrays(task, false), paged = shape_arrays(task, true);
    bool pages = least_bytes(task, resident) > budget ||
                 (tighten(task, &resident) + least_cache(task, budget) > budget &&
                  least_bytes(task, paged) <= budget);
    task->plan = pages ? paged : resident;
    const flow *fused = fused_flow(task);
    if (fused && pages && least_bytes(task, lean(task, resident)) <= budget)
        task->plan = lean(task, resident);
    if (fused)
        plan_dense(task, fused, &task->plan, budget);
    else
        (pages ? plan_paged : plan_resident)(task, &task->plan, budget);
    return WEIR_OK;
}
