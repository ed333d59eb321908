/* Dividing the budget for a run. If the arrays fit they come first, then the workers, and what is
 * left caches edges. Otherwise the arrays that are used most at random stay in memory, and a pager
 * gets most of the rest. */
#include "context.h"
#include "fail.h"
#include "page_cache.h"
#include "pull.h"
#include "result.h"
#include "run.h"
#include "shard_stream.h"
#include "team.h"

#define LEAST_RELAY (256 * KIB)

static run_plan shape_arrays(const run *run, bool paged) {
    const weir_program *program = run->program;
    const store_header *header = &run->graph->header;
    bool every = program->trigger == WEIR_ON_EVERY_ROUND;
    bool real_weights = run->weights && header->weighted;
    const uint64_t bits[RUN_ARRAYS] = {[RUN_TOUCHED] = !every,
                                       [RUN_FRONTIER] = run->pushes || !every,
                                       [RUN_WAITING] = program->bucket_width > 0,
                                       [RUN_INBOX] = 8 * run->kernels.size,
                                       [RUN_MESSAGES] = 8 * run->kernels.size,
                                       [RUN_STATES] = 8 * program->vertex_phase->state_size,
                                       [RUN_OUT_WEIGHTS] =
                                           program->needs_out_weight ? (real_weights ? 64 : 32) : 0,
                                       [RUN_INPUTS] = program->input_count > 0 ? 64 : 0};
    run_plan plan = {.workers = 1};
    for (run_array array = 0; array < RUN_ARRAYS; array++)
        plan.shapes[array] = (array_shape){header->vertices + (array == RUN_MESSAGES), bits[array],
                                           paged && bits[array] > 0};
    return plan;
}

uint64_t run_take_buffers(run *run, arena *arena, unsigned workers) {
    const weir_phase *phase = run->program->vertex_phase;
    uint32_t vertices = run->graph->header.vertices;
    uint64_t spans = divide_up(vertices, SPAN_VERTICES);
    const arena_part parts[] = {{&run->spans, spans * sizeof *run->spans},
                                {&run->outcomes, spans * sizeof *run->outcomes},
                                {&run->starts, (spans + 1) * sizeof *run->starts},
                                {&run->members, run_members(workers) * sizeof *run->members},
                                {&run->senders, spans * sizeof *run->senders},
                                {&run->parameters, phase->parameters_size},
                                {&run->watched, phase->state_size}};
    uint64_t bytes = arena_take_parts(arena, parts, LENGTH(parts));
    for (run_array set = 0; set < RUN_SETS; set++)
        bytes += vertex_set_take(&run->sets[set], arena, vertices);
    return bytes;
}

/* The tables and buffers, which the sorted inputs make way for. */
static uint64_t worker_bytes(const run *run, unsigned workers) {
    struct run copy = *run;
    uint64_t reading =
        puller_bytes(run, workers) + (run->pushes ? scan_bytes(run->graph, workers) : 0);
    return run_take_buffers(&copy, NULL, workers) +
           MAX(reading, 2 * run->program->input_count * sizeof(weir_input));
}

static uint64_t arrays_bytes(const run_plan *plan) {
    uint64_t bytes = 0;
    for (run_array array = 0; array < RUN_ARRAYS; array++)
        bytes += (array == RUN_STATES ? result_bytes : array_bytes)(plan->shapes[array]);
    return bytes;
}

/* A step takes a span of everything, or the rows of a shard and the messages of a range. */
static uint64_t least_pager_bytes(const run *run, const run_plan *plan) {
    const store_header *header = &run->graph->header;
    uint64_t all_bits = 0;
    for (run_array array = 0; array < RUN_ARRAYS; array++)
        all_bits += plan_paged_bits(plan, array);
    uint64_t range = MIN(UINT64_C(1) << header->range_shift, header->vertices);
    uint64_t bits = MAX(SPAN_VERTICES * all_bits, SHARD_ROWS * plan_row_bits(plan) +
                                                      range * plan_paged_bits(plan, RUN_MESSAGES));
    return bits > 0 ? pager_bytes_for(bits / 8 + RUN_RAGGED_BYTES) : 0;
}

static uint64_t relay_total(const run *run, const run_plan *plan) {
    if (!run->pushes || plan_row_bits(plan) == 0)
        return 0;
    return plan->relay_bytes + relay_bytes((relay_plan){NULL, 0, plan->pager_bytes},
                                           run->graph->header.vertices, plan_row_bits(plan));
}

/* Gives the pager and the relay their least, and returns all that the plan then takes. */
static uint64_t tighten(const run *run, run_plan *plan) {
    plan->pager_bytes = least_pager_bytes(run, plan);
    plan->relay_bytes = LEAST_RELAY;
    return arrays_bytes(plan) + worker_bytes(run, plan->workers) + plan->pager_bytes +
           relay_total(run, plan);
}

/* The states outlive the run, and must leave room to be read. */
static uint64_t least_bytes(const run *run, run_plan plan) {
    uint64_t after = result_bytes(plan.shapes[RUN_STATES]) + result_least_bytes(run->graph);
    return MAX(tighten(run, &plan), after);
}

static uint64_t list_cache_needs(const run *run) {
    return run->pushes ? page_cache_bytes(list_pages(run->graph)) : 0;
}

static uint64_t cache_needs(const run *run) {
    return list_cache_needs(run) + shard_stream_cache_bytes(run->graph, run->weights);
}

static unsigned workers_within(const run *run, uint64_t bytes) {
    if (run->arena.context->options.device == WEIR_DEVICE_SIM)
        return 1; /* or the threads would change the windows, and so the simulation */
    uint64_t each = worker_bytes(run, 9) - worker_bytes(run, 8);
    unsigned workers =
        team_size(run->arena.context, bytes + each, each,
                  MAX(run->graph->info.shards, run->graph->header.vertices / SPAN_VERTICES));
    while (worker_bytes(run, workers) - worker_bytes(run, 1) > bytes)
        workers--;
    return workers;
}

weir_memory_needs run_needs(const run *run) {
    run_plan resident = shape_arrays(run, false);
    uint64_t least = MIN(least_bytes(run, resident), least_bytes(run, shape_arrays(run, true)));
    resident.workers = workers_within(run, UINT64_MAX / 2);
    uint64_t after = result_bytes(resident.shapes[RUN_STATES]) +
                     result_full_speed_bytes(run->graph, run->program->kind);
    uint64_t streaming = MAX(least_bytes(run, resident), after);
    return (weir_memory_needs){least, streaming,
                               MAX(tighten(run, &resident) + cache_needs(run), streaming)};
}

static void share_caches(const run *run, run_plan *plan, uint64_t spare) {
    /* A run with buckets nearly always pushes. */
    uint64_t for_lists = run->program->bucket_width > 0 ? spare : spare / 2;
    plan->list_cache_bytes = list_cache_needs(run) <= spare ? list_cache_needs(run) : for_lists;
    plan->shard_cache_bytes = spare - plan->list_cache_bytes;
}

/* A few workers keep up with a disk, so more must not crowd the caches out. */
static void plan_resident(const run *run, run_plan *plan, uint64_t budget) {
    uint64_t spare = budget - tighten(run, plan);
    unsigned few = MIN(workers_within(run, spare), 2);
    unsigned fair = workers_within(run, spare - MIN(spare / 2, cache_needs(run)));
    plan->workers = MAX(few, fair);
    share_caches(run, plan, budget - tighten(run, plan));
}

static void plan_paged(const run *run, run_plan *plan, uint64_t budget) {
    plan->workers = workers_within(run, (budget - tighten(run, plan)) / 2);
    uint64_t kept_free = (budget - tighten(run, plan)) / 4;
    for (run_array array = 0; array < RUN_ARRAYS; array++) {
        run_plan tried = *plan;
        tried.shapes[array].paged = false;
        if (least_bytes(run, tried) + kept_free <= budget)
            *plan = tried;
    }
    uint64_t spare = budget - tighten(run, plan);
    bool windows = plan->shapes[RUN_INBOX].paged || plan->shapes[RUN_MESSAGES].paged;
    uint64_t for_caches = !windows ? spare / 4 * 3 : run->pushes ? spare / 8 : 0;
    uint64_t for_relay = relay_total(run, plan) > 0 ? spare / 16 : 0;
    plan->relay_bytes += for_relay;
    plan->pager_bytes += spare - for_caches - for_relay;
    share_caches(run, plan, for_caches);
}

weir_status run_divide_budget(run *run, weir_error *error) {
    weir_context *context = run->arena.context;
    TRY(budget_require(context, run_needs(run).least, run->program->name, error));
    uint64_t budget = budget_spare(context, 0);
    bool paged = least_bytes(run, shape_arrays(run, false)) > budget;
    run->plan = shape_arrays(run, paged);
    (paged ? plan_paged : plan_resident)(run, &run->plan, budget);
    return WEIR_OK;
}
