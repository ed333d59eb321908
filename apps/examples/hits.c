/* Kleinberg's HITS, as a model of an algorithm made of steps. A good authority is linked to by good
 * hubs, and a good hub links to good authorities. So scores go along the arcs, and back. */
#include "examples.h"

enum { HUBS = 1, AUTHORITIES }; /* arrays */
enum { ENDORSE = 1, CREDIT };   /* flows */

// clang-format off
WEIR_SHARED(source,
typedef struct scoring {
    uint32_t iterations;
    double factor;
} scoring;

static inline bool set_to_factor(weir_visit *vertex) {
    *(double *)vertex->entries[0] = ((const scoring *)vertex->state)->factor;
    return false;
}

static inline bool multiply_and_sum(weir_visit *vertex) {
    vertex->sums[0] += *(double *)vertex->entries[0] *= ((const scoring *)vertex->state)->factor;
    return false;
})
// clang-format on

WEIR_SHARED_KERNEL(setting, source, set_to_factor)
WEIR_SHARED_KERNEL(scaling, source, multiply_and_sum)

/* Replaces `scores` with what the flow brings, scaled to sum to 1. */
static weir_status gather(weir_task *task, scoring *state, unsigned flow, unsigned scores,
                          weir_error *error) {
    weir_tally tally;
    WEIR_TRY(weir_blank(task, scores, WEIR_ALL, error));
    WEIR_TRY(weir_edge_step(task, flow, WEIR_ALL, 0, 0, error));
    state->factor = 1;
    WEIR_TRY(
        weir_vertex_step(task, &(weir_vertex_work){scaling, .arrays = {scores}}, &tally, error));
    state->factor = tally.sums[0] > 0 ? 1 / tally.sums[0] : 0;
    return weir_vertex_step(task, &(weir_vertex_work){scaling, .arrays = {scores}}, NULL, error);
}

static weir_status iterate(weir_task *task, void *data, weir_error *error) {
    scoring *state = data;
    state->factor = 1;
    WEIR_TRY(weir_vertex_step(task, &(weir_vertex_work){setting, .arrays = {HUBS}}, NULL, error));
    for (uint32_t done = 0; done < state->iterations; done++) {
        WEIR_TRY(gather(task, state, ENDORSE, AUTHORITIES, error));
        WEIR_TRY(gather(task, state, CREDIT, HUBS, error));
        WEIR_TRY(weir_end_round(task, (done + 1.0) / state->iterations, error));
    }
    return WEIR_OK;
}

weir_status hits(weir_graph *graph, uint32_t iterations, bool hubs, weir_result **scores,
                 weir_error *error) {
    weir_job job = {.name = "HITS",
                    .run = iterate,
                    .state = &(scoring){.iterations = iterations},
                    .state_size = sizeof(scoring),
                    .arrays = {[HUBS].size = sizeof(double), [AUTHORITIES].size = sizeof(double)},
                    .flows = {[ENDORSE] = {WEIR_OUT_ARCS, WEIR_F64, HUBS, .reduce = WEIR_SUM,
                                           .inbox = AUTHORITIES, .complete = true},
                              [CREDIT] = {WEIR_IN_ARCS, WEIR_F64, AUTHORITIES, .reduce = WEIR_SUM,
                                          .inbox = HUBS, .complete = true}},
                    .result = hubs ? HUBS : AUTHORITIES,
                    .kind = WEIR_SCORES,
                    .column = hubs ? "hub" : "authority"};
    return weir_job_run(graph, &job, scores, error);
}
