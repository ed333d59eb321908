/* Buddy SMs, against SMs that each use their own front end. The mechanism is the simulator's; this
 * file has a workload in which every warp takes the same path. */
#include "workloads.h"

extern const char buddy_source[];

enum { SIDE = 64 };

static bool run_dense(trial *trial) {
    uint64_t entries = (uint64_t)trial_scaled(trial, 448) * TRIAL_GROUP,
             bytes = entries * sizeof(uint32_t);
    const uint64_t square_entries = (uint64_t)SIDE * SIDE;
    const uint32_t *tall = input_words(trial, entries, 1),
                   *square = input_words(trial, square_entries, 2);
    input_describe(trial, NULL, "%s by %d, times %d by %d",
                   report_spell((double)entries / SIDE, UNIT_COUNT).text, SIDE, SIDE, SIDE);
    trial_build(trial, buddy_source);
    cl_mem buffers[] = {trial_buffer(trial, tall, bytes),
                        trial_buffer(trial, square, square_entries * sizeof *square),
                        trial_buffer(trial, NULL, bytes)};
    trial_launch(trial, &(launch){"multiply", entries,
                                  .arguments = {BUFFER(buffers[0]), BUFFER(buffers[1]),
                                                BUFFER(buffers[2]), NUMBER(SIDE)}});
    const uint32_t *product = trial_read(trial, buffers[2], bytes);
    bool same = product;
    for (uint64_t entry = 0; same && entry < entries; entry++) {
        uint32_t sum = 0;
        for (uint64_t at = 0; at < SIDE; at++)
            sum += tall[entry / SIDE * SIDE + at] * square[at * SIDE + entry % SIDE];
        same = product[entry] == sum;
    }
    return same;
}

const study buddy_study = {
    "buddy",
    "SMs that run in step on one front end, in twos and fours",
    "Adjacent SMs run in step, and one of them fetches, decodes and issues for all. They ungroup "
    "when a branch parts them, and regroup when all are empty. With drain, they take no more "
    "groups until then.",
    INPUT_GRAPH,
    .workloads = {{"dense", run_dense, .built_in = true},
                  {"product", .run = run_spmv},
                  {"product-grid", run_spmv, .shape = WEIR_GRID, .built_in = true},
                  {"pagerank", .run = run_pagerank}},
    .variants = {{"alone", .settings = {"buddy_sms=1"}},
                 {"buddy-2", .settings = {"buddy_sms=2", "buddy_regroup=launch"}},
                 {"buddy-4", .settings = {"buddy_sms=4", "buddy_regroup=launch"}},
                 {"buddy-4-drain", .settings = {"buddy_sms=4", "buddy_regroup=drain"}}},
    .columns = {{{"front_end_joules", "front-end energy", UNIT_JOULES}, "energy", "front_end"},
                {.field = {"share_followed", "issued by a buddy", UNIT_SHARE}},
                {{"groupings", "groupings", UNIT_COUNT}, "policy_events", "groupings"},
                {{"ungroupings", "ungroupings", UNIT_COUNT}, "policy_events", "ungroupings"}}};
