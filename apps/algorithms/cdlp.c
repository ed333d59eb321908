/* Communities by label propagation, as LDBC Graphalytics defines it. Each vertex starts with its
 * own id for a label. In each round all take the commonest label at the other ends of their arcs,
 * in and out, and the least of those that tie. */
#include "algorithms.h"

#include <string.h>

#define FEW 1024 /* labels, that are counted in a table on the stack */

/* The two arrays take turns, and each has the rows of the same number that show it. */
enum { EVEN = 1, ODD };

typedef struct propagation {
    uint32_t round, rounds;
} propagation;

/* A label's count above its complement, so that the greatest vote wins. */
static uint64_t vote(size_t count, uint32_t label) {
    return (uint64_t)(count < UINT32_MAX ? count : UINT32_MAX) << 32 | ~label;
}

static uint64_t best_of_few(const uint32_t *labels, size_t count, uint64_t best) {
    uint64_t votes[4 * FEW];
    unsigned bits = 33 - (unsigned)__builtin_clz((unsigned)count | 1);
    memset(votes, 0, sizeof *votes << bits);
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = labels[i] * 2654435761U >> (32 - bits);
        while (votes[slot] && (uint32_t)votes[slot] != ~labels[i])
            slot = (slot + 1) & ((1U << bits) - 1);
        votes[slot] = vote((votes[slot] >> 32) + 1, labels[i]);
        best = votes[slot] > best ? votes[slot] : best;
    }
    return best;
}

/* Many labels are split in place by a bit of their hashes, until few are left or all are the same.
 * A part that is too small to win is passed over. */
// NOLINTNEXTLINE(misc-no-recursion): at most 32 deep
static uint64_t best_of(uint32_t *labels, size_t count, uint32_t bit, uint64_t best) {
    if (count < best >> 32 || count <= FEW)
        return count < best >> 32 ? best : best_of_few(labels, count, best);
    size_t low = 0, same = 0;
    for (size_t i = 0, first = labels[0]; i < count; i++) {
        uint32_t label = labels[i];
        labels[i] = labels[low];
        labels[low] = label;
        low += !(label * 2246822519U & bit);
        same += label == first;
    }
    if (same == count)
        return vote(count, *labels) > best ? vote(count, *labels) : best;
    best = best_of(labels, low, bit >> 1, best);
    return best_of(labels + low, count - low, bit >> 1, best);
}

static bool take_commonest(weir_visit *vertex, const weir_list *list) {
    const uint32_t *label = vertex->entries[0];
    uint32_t *next = vertex->entries[1];
    *next = list->count ? ~(uint32_t)best_of(list->values, list->count, 1U << 31, 0) : *label;
    return *next != *label;
}

/* After a round that changes nothing the two arrays are the same, and stay so. */
static weir_status propagate(weir_task *task, void *data, weir_error *error) {
    propagation *state = data;
    for (weir_tally changed = {.count = 1}; state->round < state->rounds && changed.count > 0;) {
        unsigned now = state->round % 2 ? ODD : EVEN, next = EVEN + ODD - now;
        TRY(weir_row_step(task, &(weir_row_work){now, take_commonest, {now, next}, .read_only = 1},
                          &changed, error));
        state->round++;
        TRY(weir_end_round(task, (double)state->round / state->rounds, error));
    }
    return WEIR_OK;
}

static weir_job job_for(propagation *state) {
    return (weir_job){
        "CDLP",
        propagate,
        state,
        sizeof *state,
        .arrays =
            {[EVEN] = {sizeof(uint32_t), .start = WEIR_POSITIONS}, [ODD].size = sizeof(uint32_t)},
        .rows = {[EVEN] = {true, WEIR_BOTH_WAYS, .values = EVEN},
                 [ODD] = {true, WEIR_BOTH_WAYS, .values = ODD}},
        .result = state->rounds % 2 ? ODD : EVEN,
        .kind = WEIR_GROUPS,
        .column = "community",
        .named_groups = true,
        .checkpoints = true,
        .expected_rounds = state->rounds};
}

weir_status weir_cdlp(weir_graph *graph, const weir_cdlp_options *options,
                      weir_result **communities, weir_error *error) {
    const weir_cdlp_options given = options ? *options : (weir_cdlp_options){0};
    *communities = NULL;
    TRY(weir_check_reserved(given.reserved, sizeof given.reserved, "weir_cdlp_options", error));
    propagation state = {.rounds =
                             given.iterations ? given.iterations : WEIR_DEFAULT_CDLP_ITERATIONS};
    weir_job job = job_for(&state);
    return weir_job_run(graph, &job, communities, error);
}

weir_status weir_cdlp_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    weir_job job = job_for(&(propagation){.rounds = WEIR_DEFAULT_CDLP_ITERATIONS});
    return weir_job_needs(graph, &job, needs, error);
}
