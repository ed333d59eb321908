/* Tasks of uneven length, with a work item for each or with the pools of weir_pool.h. */
#include "weir_pool.h"
#include "workloads.h"

#include <math.h>
#include <stdio.h>

#define USUAL_TASKS 65536
#define POOL_ITEMS 512 /* for each compute unit */
#define MEAN_SCATTERINGS 16

enum { TASKS_PLAIN, TASKS_LAUNCH_POOL, TASKS_GROUP_POOL };

extern const char taskpool_source[];

/* The kernels' arguments from `results` on, and the totals of the launches so far. */
typedef struct job {
    const char *name;
    cl_mem results, starts, targets, queue, queue_end;
    uint32_t setting, first_queued;
    double steps, held_steps;
} job;

static void run_tasks(trial *trial, job *job, uint32_t tasks) {
    static const char *const ways[] = {"plain", "launch_pool", "group_pool"};
    char kernel[64];
    snprintf(kernel, sizeof kernel, "%s_%s", job->name, ways[trial->way]);
    uint32_t items = (tasks + TRIAL_GROUP - 1) / TRIAL_GROUP * TRIAL_GROUP;
    if (trial->way != TASKS_PLAIN && items > trial->compute_units * POOL_ITEMS)
        items = trial->compute_units * POOL_ITEMS;
    cl_mem taken = trial_buffer(trial, NULL, sizeof(uint32_t));
    cl_mem counted = trial_buffer(trial, NULL, items * sizeof(uint32_t));
    trial_launch(trial, &(launch){kernel, items,
                                  .arguments = {NUMBER(tasks), BUFFER(taken), BUFFER(counted),
                                                BUFFER(job->results), NUMBER(job->setting),
                                                BUFFER(job->starts), BUFFER(job->targets),
                                                BUFFER(job->queue), BUFFER(job->queue_end),
                                                NUMBER(job->first_queued)}});
    const uint32_t *steps = trial_read(trial, counted, items * sizeof *steps);
    if (!steps)
        return;
    double total = 0;
    for (uint32_t item = 0; item < items; item++)
        total += steps[item];
    job->steps += total;
    job->held_steps += total * weir_pool_imbalance(steps, items, WARP);
    trial_note(trial, "steps", job->steps);
    trial_note(trial, "imbalance", job->held_steps / job->steps);
}

static bool run_frontier(trial *trial) {
    matrix arcs = input_arcs(trial, input_graph(trial));
    uint32_t *hops = trial_take(trial, arcs.rows, sizeof *hops);
    uint32_t *queue = trial_take(trial, arcs.rows, sizeof *queue);
    const uint32_t *end = &(uint32_t){1};
    if (trial->status != WEIR_OK)
        return false;
    *queue = longest_row(&arcs);
    for (uint32_t vertex = 0; vertex < arcs.rows; vertex++)
        hops[vertex] = vertex == *queue ? 0 : WEIR_NONE;
    trial_build(trial, taskpool_source);
    job job = {"frontier",
               trial_buffer(trial, hops, arcs.rows * sizeof *hops),
               trial_buffer(trial, arcs.starts, (arcs.rows + 1) * sizeof *arcs.starts),
               trial_buffer(trial, arcs.indexes, arcs.entries * sizeof *arcs.indexes),
               trial_buffer(trial, queue, arcs.rows * sizeof *queue),
               .queue_end = trial_buffer(trial, end, sizeof *end)};
    while (end && job.first_queued < *end) {
        job.setting++;
        run_tasks(trial, &job, *end - job.first_queued);
        job.first_queued = *end;
        end = trial_read(trial, job.queue_end, sizeof *end);
    }
    hops = trial_read(trial, job.results, arcs.rows * sizeof *hops);
    arcs.values = NULL;
    const double *expected = plain_distances(trial, &arcs, *queue);
    bool same = trial->status == WEIR_OK;
    for (uint32_t vertex = 0; same && vertex < arcs.rows; vertex++)
        same = hops[vertex] == fmin(expected[vertex], WEIR_NONE);
    return same;
}

static bool run_numbered(trial *trial, job job,
                         uint32_t expected(uint32_t task, uint32_t setting)) {
    uint32_t tasks = trial_scaled(trial, USUAL_TASKS);
    input_describe(trial, NULL, "%s tasks", report_spell(tasks, UNIT_COUNT).text);
    trial_build(trial, taskpool_source);
    job.results = trial_buffer(trial, NULL, tasks * sizeof(uint32_t));
    run_tasks(trial, &job, tasks);
    const uint32_t *results = trial_read(trial, job.results, tasks * sizeof *results);
    bool same = results;
    for (uint32_t task = 0; same && task < tasks; task++)
        same = results[task] == expected(task, job.setting);
    return same;
}

static uint32_t photon_depth(uint32_t task, uint32_t fixed_steps) {
    uint32_t random = (task + 1) * 2654435761U, depth = 0;
    for (uint32_t steps = 1;; steps++) {
        random ^= random << 13;
        random ^= random >> 17;
        random ^= random << 5;
        depth += random % 256;
        if (fixed_steps ? steps == fixed_steps : random <= UINT32_MAX / MEAN_SCATTERINGS)
            return depth;
    }
}

static bool run_photons(trial *trial) {
    bool even = trial->workload->shape != WEIR_KRONECKER;
    return run_numbered(trial, (job){"photon", .setting = even ? MEAN_SCATTERINGS : 0},
                        photon_depth);
}

static uint32_t collatz_steps(uint32_t task, uint32_t setting) {
    (void)setting;
    uint32_t steps = 0;
    for (uint64_t value = task + 2; value != 1; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    return steps;
}

static bool run_collatz(trial *trial) {
    return run_numbered(trial, (job){.name = "collatz"}, collatz_steps);
}

const study taskpool_study = {
    "taskpool",
    "work items that finish early take the next task from a pool",
    "plain has a work item for each task, so a warp lasts as long as its longest. In a pool, which "
    "serves the launch or one group, a work item that ends a task takes the next. Imbalance is the "
    "steps for which lanes were held, over those in which they worked.",
    INPUT_GRAPH,
    .portable = true,
    .workloads = {{"frontier", .run = run_frontier},
                  {"photons", run_photons, .built_in = true},
                  {"collatz", run_collatz, .built_in = true},
                  {"photons-even", run_photons, .shape = WEIR_UNIFORM, .built_in = true}},
    .variants = {{"plain", .way = TASKS_PLAIN},
                 {"launch-pool", .way = TASKS_LAUNCH_POOL},
                 {"group-pool", .way = TASKS_GROUP_POOL}},
    .columns = {{.field = {"imbalance", "imbalance", UNIT_PLAIN}},
                {.field = {"steps", "steps", UNIT_COUNT}},
                {.field = {"warp_instructions", "warp instructions", UNIT_COUNT}}}};
