/* Weakly connected components, by joining the ends of every arc.
 *
 * One arc of each vertex often makes a giant component already. Its members can then be skipped,
 * since the other vertices bring their own arcs to it, from both sides. The idea is that of Sutton,
 * Ben-Nun and Barak's Afforest. */
#include "algorithms.h"

#define SAMPLES 64

enum { PARTS = 1 };
enum { OUTSIDERS = 1 };
enum { ONE_ARC = 1, ONE_SIDE, BOTH_SIDES };

// clang-format off
WEIR_SHARED(source,
typedef struct joining {
    uint32_t vertices;
    uint32_t giant;
    uint32_t two_sided; /* whether the store has the arcs that lead to a vertex */
} joining;

static inline bool is_outsider(weir_visit *vertex) {
    return *(const uint32_t *)vertex->entries[0] != ((const joining *)vertex->state)->giant;
})
// clang-format on

WEIR_SHARED_KERNEL(outsiders, source, is_outsider)

/* The part of more than half of a sample of the vertices, or WEIR_NONE. */
static weir_status find_giant(weir_task *task, joining *state, weir_error *error) {
    uint32_t parts[SAMPLES];
    state->giant = WEIR_NONE;
    for (uint64_t i = 0; i < SAMPLES && state->vertices > 0; i++) {
        TRY(weir_get(task, PARTS, (uint32_t)(i * 2654435761U % state->vertices), &parts[i], error));
        unsigned members = 0;
        for (uint64_t j = 0; j <= i; j++)
            members += parts[j] == parts[i];
        if (members > SAMPLES / 2)
            state->giant = parts[i];
    }
    return WEIR_OK;
}

static weir_status join(weir_task *task, void *data, weir_error *error) {
    joining *state = data;
    TRY(weir_edge_step(task, ONE_ARC, WEIR_ALL, 0, 0, error));
    TRY(find_giant(task, state, error));
    if (state->giant == WEIR_NONE || !state->two_sided) {
        TRY(weir_edge_step(task, ONE_SIDE, WEIR_ALL, 0, 0, error));
    } else {
        TRY(weir_vertex_step(
            task, &(weir_vertex_work){outsiders, {PARTS}, .to = OUTSIDERS, .read_only = 1}, NULL,
            error));
        TRY(weir_edge_step(task, BOTH_SIDES, OUTSIDERS, 0, 0, error));
    }
    return weir_end_round(task, 1, error);
}

static weir_job job_for(const weir_graph *graph, joining *state) {
    const weir_graph_info *info = weir_graph_describe(graph);
    *state = (joining){info->vertices, .two_sided = !info->directed || info->in_list_bytes > 0};
    /* Either side has every arc, and a crawl's in-lists are much the smaller. */
    weir_along along = info->in_list_bytes > 0 && info->in_list_bytes < info->list_bytes
                           ? WEIR_IN_ARCS
                           : WEIR_OUT_ARCS;
    return (weir_job){"WCC",
                      join,
                      state,
                      sizeof *state,
                      .arrays[PARTS].size = sizeof(uint32_t),
                      .sets = OUTSIDERS,
                      .flows = {[ONE_ARC] = {.reduce = WEIR_JOIN, .inbox = PARTS, .samples = true},
                                [ONE_SIDE] = {along, .reduce = WEIR_JOIN, .inbox = PARTS},
                                [BOTH_SIDES] = {WEIR_BOTH_WAYS, .reduce = WEIR_JOIN,
                                                .inbox = state->two_sided ? PARTS : 0}},
                      .result = PARTS,
                      .kind = WEIR_GROUPS};
}

weir_status weir_wcc(weir_graph *graph, weir_result **components, weir_error *error) {
    joining state;
    weir_job job = job_for(graph, &state);
    return weir_job_run(graph, &job, components, error);
}

weir_status weir_wcc_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    joining state;
    weir_job job = job_for(graph, &state);
    return weir_job_needs(graph, &job, needs, error);
}
