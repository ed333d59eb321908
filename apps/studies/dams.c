/* Divergence Aware Memory Scheduling, against FR-FCFS. The policy is the simulator's; this file has
 * the workload that it is meant for, in which warps that want one line queue behind those that
 * want 32. */
#include "workloads.h"

extern const char dams_source[];

enum {
    LINKS = 1 << 22,
    ITEMS = 28 * TRIAL_GROUP,
    ITEMS_TOGETHER = ITEMS / 2,
    FURTHER = 8 /* times as many steps, for lanes that keep together */
};

static bool run_walks(trial *trial) {
    uint32_t steps = trial_scaled(trial, 64);
    const uint32_t *links = input_words(trial, LINKS, 1);
    input_describe(trial, NULL, "%s of random links",
                   report_spell(LINKS * sizeof *links, UNIT_BYTES).text);
    trial_build(trial, dams_source);
    cl_mem buffers[] = {trial_buffer(trial, links, LINKS * sizeof *links),
                        trial_buffer(trial, NULL, ITEMS * sizeof(uint32_t))};
    trial_launch(trial, &(launch){"walk", ITEMS,
                                  .arguments = {BUFFER(buffers[0]), BUFFER(buffers[1]),
                                                NUMBER(LINKS), NUMBER(ITEMS_TOGETHER),
                                                NUMBER(FURTHER * steps), NUMBER(steps)}});
    const uint32_t *ends = trial_read(trial, buffers[1], ITEMS * sizeof *ends);
    bool same = ends;
    for (uint32_t item = 0; same && item < ITEMS; item++) {
        bool together = item < ITEMS_TOGETHER;
        uint32_t walker = together ? item / WARP : item, at = 0;
        for (uint32_t step = 0; step < (together ? FURTHER * steps : steps); step++)
            at = links[(at + walker * 2654435761U + step) % LINKS];
        same = ends[item] == at;
    }
    return same;
}

const study dams_study = {
    "dams",
    "serving first the warp that lacks the fewest lines, against FR-FCFS",
    "A warp goes on only when the last of its lines has come. Divergence Aware Memory Scheduling "
    "therefore has each DRAM bank serve the warp that lacks the fewest, after those that want its "
    "open row.",
    INPUT_GRAPH,
    .workloads = {{"walks", run_walks, .built_in = true},
                  {"product", run_spmv, .shape = WEIR_UNIFORM},
                  {"product-grid", run_spmv, .shape = WEIR_GRID, .built_in = true},
                  {"pagerank", .run = run_pagerank}},
    .variants = {{"fr-fcfs", .settings = {"dram_scheduler=fr-fcfs"}},
                 {"dams", .settings = {"dram_scheduler=dams"}},
                 {"eabp+dams", .settings = {"dram_scheduler=dams", "l2_policy=eabp"}}},
    .columns = {{.field = {"load_latency", "cycles of a load", UNIT_COUNT}},
                {.field = {"latency_divergence", "first line to last", UNIT_COUNT}},
                {.field = {"row_hit_rate", "row hits", UNIT_SHARE}}}};
