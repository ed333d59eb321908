/* A pipeline of three kernels, each in its own queue, under the simulator's ways of sharing a GPU.
 *
 * A batch is the arcs of an equal share of the vertices, so on a real graph the batches differ, and
 * with them the load on the stages. Two buffers lie between a stage and the next. */
#include "workloads.h"

extern const char stream_source[];

enum { STAGES = 3, BATCHES = 12, BUFFERS = 2 };
enum { LOAD_STEADY, LOAD_SHIFTING };

/* Of hashing, for each arc. A shifting load makes each stage heavy for a third of the batches. */
static uint32_t rounds_of(const trial *trial, uint32_t stage, uint32_t batch) {
    return trial->way == LOAD_STEADY ? 8 : stage == batch * STAGES / BATCHES ? 32 : 2;
}

static uint32_t first_arc(const matrix *arcs, uint32_t batch) {
    return arcs->starts[(uint64_t)arcs->rows * batch / BATCHES];
}

static const uint32_t *run_stages(trial *trial, const matrix *arcs, const uint32_t *sources) {
    static const char *const kernels[STAGES] = {"gather", "transform", "scatter"};
    uint64_t arc_bytes = arcs->entries * sizeof(uint32_t),
             vertex_bytes = arcs->rows * sizeof(uint32_t);
    trial_build(trial, stream_source);
    cl_mem graph[] = {trial_buffer(trial, sources, arc_bytes),
                      trial_buffer(trial, arcs->indexes, arc_bytes),
                      trial_buffer(trial, arcs->starts, vertex_bytes + sizeof(uint32_t))};
    cl_mem hashes = trial_buffer(trial, NULL, vertex_bytes), inputs[STAGES + 1][BUFFERS] = {0};
    for (size_t stage = 1; stage <= STAGES; stage++)
        for (size_t turn = 0; turn < BUFFERS; turn++)
            inputs[stage][turn] = stage < STAGES ? trial_buffer(trial, NULL, arc_bytes) : hashes;
    cl_event emptied[STAGES + 1][BUFFERS] = {0};
    for (uint32_t batch = 0; batch < BATCHES; batch++) {
        uint32_t first = first_arc(arcs, batch), count = first_arc(arcs, batch + 1) - first,
                 turn = batch % BUFFERS;
        cl_event filled = NULL;
        for (uint32_t stage = 0; stage < STAGES; stage++)
            filled = emptied[stage][turn] = trial_launch(
                trial,
                &(launch){kernels[stage],
                          count,
                          {BUFFER(graph[0]), BUFFER(graph[1]), BUFFER(graph[2]),
                           BUFFER(inputs[stage][turn]), BUFFER(inputs[stage + 1][turn]),
                           NUMBER(first), NUMBER(count), NUMBER(rounds_of(trial, stage, batch))},
                          .queue = stage,
                          .after = {filled, emptied[stage + 1][turn]}});
    }
    return trial_read(trial, hashes, vertex_bytes);
}

static uint32_t plain_hash(const trial *trial, uint32_t value, uint32_t batch) {
    for (uint32_t stage = 0; stage < STAGES; stage++)
        for (uint32_t round = 0; round < rounds_of(trial, stage, batch); round++)
            value = (value ^ value >> 15) * 2654435761U + 1;
    return value;
}

static bool run_pipeline(trial *trial) {
    matrix arcs = input_arcs(trial, input_graph(trial));
    uint32_t *sources = trial_take(trial, arcs.entries, sizeof *sources);
    uint32_t *expected = trial_take(trial, arcs.rows, sizeof *expected);
    if (trial->status != WEIR_OK)
        return false;
    for (uint32_t vertex = 0, batch = 0; vertex < arcs.rows; vertex++)
        for (uint32_t at = arcs.starts[vertex]; at < arcs.starts[vertex + 1]; at++) {
            while (at >= first_arc(&arcs, batch + 1))
                batch++;
            sources[at] = vertex;
            expected[arcs.indexes[at]] +=
                plain_hash(trial, arcs.starts[vertex + 1] - arcs.starts[vertex], batch);
        }
    const uint32_t *hashes = run_stages(trial, &arcs, sources);
    bool same = hashes;
    for (uint32_t vertex = 0; same && vertex < arcs.rows; vertex++)
        same = hashes[vertex] == expected[vertex];
    return same;
}

const study stream_study = {
    "stream",
    "a pipeline whose SMs and L2 ways follow its load, against fixed shares and time slices",
    "Three kernels form a pipeline. static gives each a third of the SMs and of the L2's ways. "
    "time-slice gives them turns at the whole GPU. stream reassigns the SMs by the stages' "
    "backlogs and the ways by their traffic, and stream-sms only the SMs. mixed lets any group go "
    "to any SM.",
    INPUT_GRAPH,
    .workloads = {{"shifting", run_pipeline, LOAD_SHIFTING, .shape = WEIR_UNIFORM},
                  {"steady", run_pipeline, LOAD_STEADY, .shape = WEIR_UNIFORM}},
    .variants = {{"static", .settings = {"sm_sharing=static", "l2_sharing=static"}},
                 {"time-slice", .settings = {"sm_sharing=time-slice", "l2_sharing=mixed"}},
                 {"slice-10us",
                  .settings = {"sm_sharing=time-slice", "l2_sharing=mixed", "slice_us=10"}},
                 {"stream", .settings = {"sm_sharing=stream", "l2_sharing=stream"}},
                 {"stream-sms", .settings = {"sm_sharing=stream", "l2_sharing=mixed"}},
                 {"mixed", .settings = {"sm_sharing=mixed", "l2_sharing=mixed"}}},
    .columns = {{{"moved_sms", "SMs moved", UNIT_COUNT}, "policy_events", "moved_sms"},
                {{"moved_ways", "ways moved", UNIT_COUNT}, "policy_events", "moved_ways"},
                {{"preemptions", "preemptions", UNIT_COUNT}, "policy_events", "preemptions"},
                {.field = {"dram_bytes", "DRAM traffic", UNIT_BYTES}}}};
