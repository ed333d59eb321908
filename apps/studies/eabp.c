/* Effective Address Based Priority, against LRU. The policy is the simulator's; this file has the
 * workload that it is meant for. */
#include "workloads.h"

extern const char eabp_source[];

enum {
    ITEMS = 64 * TRIAL_GROUP,
    TABLE_WORDS = 1 << 17,
    SPACING = 8 /* of the work items that also read a scattered word, each from its own line */
};

static bool run_table(trial *trial) {
    uint32_t steps = trial_scaled(trial, 128);
    uint64_t scattered_words = (uint64_t)steps * ITEMS / SPACING * WARP;
    const uint32_t *table = input_words(trial, TABLE_WORDS, 1);
    const uint32_t *scattered = input_words(trial, scattered_words, 2);
    input_describe(trial, NULL, "a table of %s, read among scattered words",
                   report_spell(TABLE_WORDS * sizeof *table, UNIT_BYTES).text);
    trial_build(trial, eabp_source);
    cl_mem buffers[] = {trial_buffer(trial, table, TABLE_WORDS * sizeof *table),
                        trial_buffer(trial, scattered, scattered_words * sizeof *scattered),
                        trial_buffer(trial, NULL, ITEMS * sizeof(uint32_t))};
    trial_launch(trial,
                 &(launch){"look_up", ITEMS,
                           .arguments = {BUFFER(buffers[0]), BUFFER(buffers[1]), BUFFER(buffers[2]),
                                         NUMBER(TABLE_WORDS), NUMBER(steps), NUMBER(SPACING)}});
    const uint32_t *sums = trial_read(trial, buffers[2], ITEMS * sizeof *sums);
    bool same = sums;
    for (uint32_t item = 0; same && item < ITEMS; item++) {
        uint32_t sum = 0;
        for (uint64_t turn = item; turn < (uint64_t)steps * ITEMS; turn += ITEMS)
            sum +=
                table[turn % TABLE_WORDS] + (item % SPACING ? 0 : scattered[turn / SPACING * WARP]);
        same = sums[item] == sum;
    }
    return same;
}

const study eabp_study = {
    "eabp",
    "keeping cache lines by the addresses wanted from them, against LRU",
    "Effective Address Based Priority evicts the line from which warps have lately wanted the "
    "fewest addresses. eabp is that in the L2, and eabp-l1 in the L1s.",
    INPUT_GRAPH,
    .workloads = {{"table", run_table, .built_in = true},
                  {"product", run_spmv, .shape = WEIR_UNIFORM},
                  {"product-grid", run_spmv, .shape = WEIR_GRID, .built_in = true},
                  {"pagerank", .run = run_pagerank}},
    .variants = {{"lru", .settings = {"l1_policy=lru", "l2_policy=lru"}},
                 {"eabp", .settings = {"l1_policy=lru", "l2_policy=eabp"}},
                 {"eabp-l1", .settings = {"l1_policy=eabp", "l2_policy=lru"}},
                 {"eabp+dams",
                  .settings = {"l1_policy=lru", "l2_policy=eabp", "dram_scheduler=dams"}}},
    .columns = {{.field = {"dram_bytes", "DRAM traffic", UNIT_BYTES}},
                {.field = {"load_latency", "cycles of a load", UNIT_COUNT}}}};
