/* Strongly connected components, by Orzan's colouring with random priorities.
 *
 * The vertices lie in *groups*, each a union of components, and only arcs within a group count. The
 * least priority spreads forwards, so a vertex's *colour* is that of the best vertex that reaches
 * it. The vertices of a colour that reach that *root* in turn are its component. The rest of each
 * colour become a group, so a chain of components is cut at random places, and ends in a number of
 * turns that grows as its logarithm. */
#include "algorithms.h"

enum { COLOURS = 1, GROUPS, FOUND };
enum { MOVING = 1, UNSETTLED, HELD, SENT };
enum { FORWARDS = 1, BACKWARDS };

// clang-format off
WEIR_SHARED(source,
typedef struct colouring {
    uint32_t turn;
} colouring;

/* Each turn shuffles the indexes anew. Vertex 0, which is usually the greatest hub, comes first. */
static inline uint32_t priority_of(const weir_visit *vertex) {
    uint32_t mixed = vertex->index * (2654435761U + 2 * ((const colouring *)vertex->state)->turn);
    mixed = (mixed ^ mixed >> 15) * 2246822519U;
    return mixed ^ mixed >> 13;
}

/* In the first turn it spreads alone, since a giant component then takes two plain searches. */
static inline bool take_own_colour(weir_visit *vertex) {
    bool spreads = vertex->index == 0 || ((const colouring *)vertex->state)->turn > 0;
    *(uint32_t *)vertex->entries[0] = spreads ? priority_of(vertex) : WEIR_NONE;
    return spreads;
}

/* A root keeps its own colour, and names its component. */
static inline bool regroup(weir_visit *vertex) {
    const uint32_t *colour = vertex->entries[0];
    uint32_t *group = vertex->entries[1], *found = vertex->entries[2];
    *group = *colour;
    if (*colour == priority_of(vertex) && *colour != WEIR_NONE)
        *found = vertex->index;
    return *found != WEIR_NONE;
}

/* Settled vertices take the colour and the group of vertex 0, which is settled first. So no colour
 * improves on theirs, and no later root shares their group. */
static inline bool is_unsettled(weir_visit *vertex) {
    uint32_t *colour = vertex->entries[0], *group = vertex->entries[1];
    bool unsettled = *(const uint32_t *)vertex->entries[2] == WEIR_NONE;
    if (!unsettled)
        *colour = *group = 0;
    return unsettled;
})
// clang-format on

WEIR_SHARED_KERNEL(own_colours, source, take_own_colour)
WEIR_SHARED_KERNEL(roots, source, regroup)
WEIR_SHARED_KERNEL(unsettled, source, is_unsettled)

static weir_status spread(weir_task *task, unsigned flow, double done, weir_error *error) {
    weir_buckets parts = {flow == FORWARDS ? COLOURS : FOUND, WEIR_U32, HELD, SENT,
                          .first_width = 0x1p32};
    while (!weir_is_empty(task, MOVING)) {
        TRY(weir_edge_step(task, flow, MOVING, MOVING, 0, error));
        TRY(weir_is_scattered(task) ? weir_bucket_step(task, &parts, MOVING, error) : WEIR_OK);
        TRY(weir_end_round(task, done, error));
    }
    return WEIR_OK;
}

static weir_status colour(weir_task *task, void *state, weir_error *error) {
    weir_tally all, left;
    TRY(weir_vertex_step(task, &(weir_vertex_work){.to = UNSETTLED}, &all, error));
    for (left = all; left.count > 0; ((colouring *)state)->turn++) {
        double done = 1 - (double)left.count / (double)all.count;
        TRY(weir_vertex_step(
            task, &(weir_vertex_work){own_colours, {COLOURS}, .from = UNSETTLED, .to = MOVING},
            NULL, error));
        TRY(spread(task, FORWARDS, done, error));
        TRY(weir_vertex_step(
            task,
            &(weir_vertex_work){roots, {COLOURS, GROUPS, FOUND}, .from = UNSETTLED, .to = MOVING},
            NULL, error));
        TRY(spread(task, BACKWARDS, done, error));
        TRY(weir_vertex_step(
            task,
            &(weir_vertex_work){
                unsettled, {COLOURS, GROUPS, FOUND}, .from = UNSETTLED, .to = UNSETTLED},
            &left, error));
    }
    return WEIR_OK;
}

static const weir_job scc = {
    .name = "SCC",
    .run = colour,
    .state_size = sizeof(colouring),
    .arrays = {[COLOURS].size = sizeof(uint32_t),
               [GROUPS].size = sizeof(uint32_t),
               [FOUND].size = sizeof(uint32_t)},
    .sets = SENT,
    .flows =
        {[FORWARDS] = {.messages = COLOURS, .reduce = WEIR_MIN, .inbox = COLOURS, .guard = GROUPS},
         [BACKWARDS] = {WEIR_IN_ARCS, .messages = FOUND, .reduce = WEIR_MIN, .inbox = FOUND,
                        .guard = GROUPS}},
    .result = FOUND,
    .kind = WEIR_GROUPS};

weir_status weir_scc(weir_graph *graph, weir_result **components, weir_error *error) {
    return weir_graph_describe(graph)->directed ? weir_job_run(graph, &scc, components, error)
                                                : weir_wcc(graph, components, error);
}

weir_status weir_scc_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_graph_describe(graph)->directed ? weir_job_needs(graph, &scc, needs, error)
                                                : weir_wcc_needs(graph, needs, error);
}
