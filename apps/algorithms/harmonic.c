/* Harmonic centrality by Boldi and Vigna's HyperBall. A vertex has a HyperLogLog *counter* of the
 * vertices within d hops of it, and its union with those of its in-neighbours counts the vertices
 * within d + 1. Only the counters that have changed are sent.
 *
 * A counter here is one word of eight registers. Its estimate has next to no bias, so more
 * registers are more runs, with other hashes, whose results are averaged: they need no more memory.
 */
#include "algorithms.h"

#include <math.h>

enum { COUNTERS = 1, UNIONS, SUMS, POSITIONS };
enum { CHANGED = 1 };
enum { SPREAD_COUNTERS = 1 };

// clang-format off
WEIR_SHARED(source,
typedef struct counting {
    uint64_t seed;
    uint32_t runs, run;
    uint32_t hops, most_hops;
} counting;

static inline uint64_t mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* A vertex draws a register, and a fraction from 0 to 1. A register keeps the least fraction as a
 * level, which rises by 8 each time that halves, or is 0 while it has none. */
static inline bool count_itself(weir_visit *vertex) {
    const counting *state = vertex->state;
    uint64_t position = *(const uint32_t *)vertex->entries[0];
    uint64_t hash = mix(mix(state->seed) + mix((uint64_t)(state->run + 1) << 32 | position));
    uint64_t level = 1 + hash % 8;
    for (uint64_t bits = hash >> 6; bits % 2 == 0 && level < 256; bits /= 2)
        level += 8;
    uint64_t counter = (level < 256 ? level : 255) << (hash & 56);
    *(uint64_t *)vertex->entries[1] = *(uint64_t *)vertex->entries[2] = counter;
    return true;
}

/* How many vertices a counter has, less one. Each vertex is a point on one of eight unit lines. The
 * stretches before their first points show how dense the points are, and so how many lie behind.
 * That is exact on average for a few points, and one too many once all the lines have some. The
 * last term goes from the one case to the other, and leaves a bias of under 0.4%. */
static inline double others_in(uint64_t counter) {
    const uint64_t line = UINT64_C(1) << 36;
    uint64_t stretches = 0, points = 0;
    for (int shift = 0; shift < 64; shift += 8) {
        uint64_t level = counter >> shift & 255, rank = (level - 1) & 255;
        stretches += (31 - 2 * (rank % 8)) << (31 - rank / 8); /* next to nothing if it is empty */
        points += level > 0;
    }
    double seen = (double)(int64_t)(stretches + (8 - points) * line) * 0x1p-39; /* of the lines */
    double others = (double)(int64_t)points - 1;
    return others / seen - others * others * others * (1.0 / 343) * (1 - seen);
}

static inline bool add_newcomers(weir_visit *vertex) {
    const counting *state = vertex->state;
    const uint64_t *merged = vertex->entries[0];
    uint64_t *counter = vertex->entries[1];
    *(double *)vertex->entries[2] +=
        (others_in(*merged) - others_in(*counter)) / ((double)state->hops * state->runs);
    *counter = *merged;
    return false;
})
// clang-format on

WEIR_SHARED_KERNEL(selves, source, count_itself)
WEIR_SHARED_KERNEL(newcomers, source, add_newcomers)

static weir_status grow_balls(weir_task *task, void *data, weir_error *error) {
    const weir_vertex_work start = {
        selves, {POSITIONS, COUNTERS, UNIONS}, .to = CHANGED, .read_only = 1};
    const weir_vertex_work add = {
        newcomers, {UNIONS, COUNTERS, SUMS}, .from = CHANGED, .read_only = 1};
    for (counting *state = data; state->run < state->runs; state->run++, state->hops = 0) {
        if (state->hops == 0)
            TRY(weir_vertex_step(task, &start, NULL, error));
        while (!weir_is_empty(task, CHANGED)) {
            state->most_hops += ++state->hops > state->most_hops;
            TRY(weir_edge_step(task, SPREAD_COUNTERS, CHANGED, CHANGED, 0, error));
            TRY(weir_vertex_step(task, &add, NULL, error));
            double share = state->hops / (state->most_hops + 8.0);
            TRY(weir_end_round(task, (state->run + share) / state->runs, error));
        }
    }
    return WEIR_OK;
}

static const weir_job harmonic = {
    .name = "harmonic centrality",
    .run = grow_balls,
    .state_size = sizeof(counting),
    .arrays = {[COUNTERS].size = sizeof(uint64_t),
               [UNIONS].size = sizeof(uint64_t),
               [SUMS].size = sizeof(double),
               [POSITIONS] = {sizeof(uint32_t), WEIR_POSITIONS, true}},
    .sets = CHANGED,
    .flows[SPREAD_COUNTERS] = {.type = WEIR_U64,
                               .messages = COUNTERS,
                               .reduce = WEIR_BYTEWISE_MAX,
                               .inbox = UNIONS,
                               .complete = true},
    .result = SUMS,
    .kind = WEIR_SCORES,
    .column = "harmonic",
    .checkpoints = true};

weir_status weir_harmonic(weir_graph *graph, const weir_harmonic_options *options,
                          weir_result **centralities, weir_error *error) {
    const weir_harmonic_options defaults = {0};
    options = options ? options : &defaults;
    *centralities = NULL;
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_harmonic_options",
                            error));
    uint32_t registers = options->registers ? options->registers : WEIR_DEFAULT_REGISTERS;
    if (registers > WEIR_MAX_REGISTERS)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "there may be at most %d registers, not %u",
                         WEIR_MAX_REGISTERS, registers);
    counting state = {options->seed, .runs = (registers + 7) / 8};
    weir_job job = harmonic;
    job.state = &state;
    job.expected_rounds = 16.0 * state.runs;
    TRY(weir_job_run(graph, &job, centralities, error));
    /* The variance of one run is at most a sixth of the square of what it counts. */
    weir_tell(weir_graph_context(graph), WEIR_SUMMARY,
              "these are estimates from %u registers, each with a standard error of up to %.2g%%",
              8 * state.runs, 100 / sqrt(6.0 * state.runs));
    return WEIR_OK;
}

weir_status weir_harmonic_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_job_needs(graph, &harmonic, needs, error);
}
