/* Strongly connected components, by Orzan's colouring with random priorities.
 *
 * The vertices lie in *groups*, each a union of components, and only arcs within a group count. The
 * least priority spreads forwards, so a vertex's *colour* is that of the best vertex that reaches
 * it. The vertices of a colour that reach that *root* in turn are its component. The rest of each
 * colour become a group, so a chain of components is cut at random places, and ends in a number of
 * turns that grows as its logarithm.
 *
 * Most of a real graph is settled before that. The vertices that lead to no cycle are *trimmed*,
 * from the sinks back, and two plain searches find the component of a *pivot*. */
#include "algorithms.h"

#define STAGE_BITS 6 /* a stage starts 64 times as many colours as the one before */
#define FEWEST_COLOURS 16

enum { COLOURS = 1, GROUPS, FOUND };
enum { MOVING = 1, UNSETTLED, UPSTREAM, HELD, SENT };
enum { FORWARDS = 1, BACKWARDS, TRIM, TO_PIVOT, FROM_PIVOT };

// clang-format off
WEIR_SHARED(source,
enum { SETTLED = 0 }; /* a group that is no priority */

typedef struct colouring {
    uint32_t pivot, turn;
    uint32_t worst; /* the priority up to which vertices start to spread */
} colouring;

/* Each turn shuffles the indexes anew. */
static inline uint32_t priority_of(const weir_visit *vertex) {
    uint32_t turn = ((const colouring *)vertex->state)->turn;
    uint32_t mixed = (vertex->index + 1) * (2654435761U + 2 * turn);
    mixed = (mixed ^ mixed >> 15) * 2246822519U;
    return mixed ^ mixed >> 13;
}

/* Until the first split, a vertex's group counts its arcs to those that are not trimmed. */
static inline bool is_sink(weir_visit *vertex) {
    return *(const uint32_t *)vertex->entries[0] == 0;
}

/* The pivot has the most, and is the low 32 bits of the least rank. */
static inline bool has_out_arcs(weir_visit *vertex) {
    uint32_t degree = *(const uint32_t *)vertex->entries[0];
    double rank = (degree < 1048576 ? 1048576 - degree : 0) * 4294967296.0 + vertex->index;
    if (rank < vertex->least)
        vertex->least = rank;
    return degree > 0;
}

/* Starts a search at the pivot, and gives the vertices that it has reached. */
static inline bool is_reached(weir_visit *vertex) {
    if (vertex->index == ((const colouring *)vertex->state)->pivot)
        *(uint32_t *)vertex->entries[0] = vertex->index;
    return *(const uint32_t *)vertex->entries[0] != WEIR_NONE;
}

/* A vertex that the pivot reaches is in its component only if it also reaches the pivot. */
static inline bool split_at_pivot(weir_visit *vertex) {
    uint32_t *colour = vertex->entries[0], *group = vertex->entries[1], *found = vertex->entries[2];
    *found = *group == 0 ? vertex->index : *colour != WEIR_NONE ? *found : WEIR_NONE;
    *group = *found != WEIR_NONE ? SETTLED : *colour != WEIR_NONE ? 1 : 2;
    *colour = WEIR_NONE;
    return *found == WEIR_NONE;
}

static inline bool take_own_colour(weir_visit *vertex) {
    uint32_t *colour = vertex->entries[0], own = priority_of(vertex);
    bool starts = own <= ((const colouring *)vertex->state)->worst && *colour == WEIR_NONE;
    if (starts)
        *colour = own;
    return starts;
}

/* A root keeps its own colour, and names its component. */
static inline bool regroup(weir_visit *vertex) {
    uint32_t *colour = vertex->entries[0], *group = vertex->entries[1], *found = vertex->entries[2];
    *group = *colour;
    *colour = WEIR_NONE;
    if (*group == priority_of(vertex))
        *found = vertex->index;
    return *found != WEIR_NONE;
}

static inline bool is_unsettled(weir_visit *vertex) {
    bool unsettled = *(const uint32_t *)vertex->entries[0] == WEIR_NONE;
    if (!unsettled)
        *(uint32_t *)vertex->entries[1] = SETTLED;
    return unsettled;
})
// clang-format on

WEIR_SHARED_KERNEL(sinks, source, is_sink)
WEIR_SHARED_KERNEL(senders, source, has_out_arcs)
WEIR_SHARED_KERNEL(reached, source, is_reached)
WEIR_SHARED_KERNEL(split, source, split_at_pivot)
WEIR_SHARED_KERNEL(own_colours, source, take_own_colour)
WEIR_SHARED_KERNEL(roots, source, regroup)
WEIR_SHARED_KERNEL(unsettled, source, is_unsettled)

static weir_status spread(weir_task *task, unsigned flow, double constant, double done,
                          weir_error *error) {
    unsigned inbox = flow == TRIM ? GROUPS : flow == FORWARDS || flow == TO_PIVOT ? COLOURS : FOUND;
    weir_buckets parts = {inbox, WEIR_U32, HELD, SENT, .first_width = 0x1p32};
    const weir_vertex_work trimming = {sinks, {GROUPS}, MOVING, MOVING, .read_only = 1};
    while (!weir_is_empty(task, MOVING)) {
        TRY(weir_edge_step(task, flow, MOVING, MOVING, constant, error));
        TRY(flow == TRIM ? weir_vertex_step(task, &trimming, NULL, error) : WEIR_OK);
        TRY(weir_is_scattered(task) ? weir_bucket_step(task, &parts, MOVING, error) : WEIR_OK);
        TRY(weir_end_round(task, done, error));
    }
    return WEIR_OK;
}

/* Backwards comes first, since a crawl has few pages that lead to its core and many beyond it. */
static weir_status search_from(weir_task *task, uint32_t pivot, weir_error *error) {
    TRY(weir_vertex_step(task, &(weir_vertex_work){reached, {COLOURS}, UNSETTLED, .to = MOVING},
                         NULL, error));
    TRY(spread(task, TO_PIVOT, pivot, 0, error));
    TRY(weir_vertex_step(task, &(weir_vertex_work){reached, {COLOURS}, UNSETTLED, .to = UPSTREAM},
                         NULL, error));
    TRY(weir_vertex_step(task, &(weir_vertex_work){reached, {FOUND}, UPSTREAM, .to = MOVING}, NULL,
                         error));
    return spread(task, FROM_PIVOT, pivot, 0, error);
}

/* The best colours go ahead in stages, or most vertices would pass on many worse ones first. */
static weir_status take_turn(weir_task *task, colouring *state, weir_tally *left, double done,
                             weir_error *error) {
    int bits = 0;
    while (left->count >> (bits + STAGE_BITS) > FEWEST_COLOURS)
        bits += STAGE_BITS;
    for (; bits >= 0; bits -= STAGE_BITS) {
        state->worst = UINT32_MAX >> bits;
        TRY(weir_vertex_step(task,
                             &(weir_vertex_work){own_colours, {COLOURS}, UNSETTLED, .to = MOVING},
                             NULL, error));
        TRY(spread(task, FORWARDS, 0, done, error));
    }
    TRY(weir_vertex_step(
        task, &(weir_vertex_work){roots, {COLOURS, GROUPS, FOUND}, UNSETTLED, .to = MOVING}, NULL,
        error));
    TRY(spread(task, BACKWARDS, 0, done, error));
    return weir_vertex_step(
        task, &(weir_vertex_work){unsettled, {FOUND, GROUPS}, UNSETTLED, UNSETTLED, .read_only = 1},
        left, error);
}

static weir_status colour(weir_task *task, void *data, weir_error *error) {
    colouring *state = data;
    weir_tally all, left;
    TRY(weir_vertex_step(task, &(weir_vertex_work){sinks, {GROUPS}, .to = MOVING, .read_only = 1},
                         NULL, error));
    TRY(spread(task, TRIM, -1, 0, error));
    TRY(weir_vertex_step(task,
                         &(weir_vertex_work){senders, {GROUPS}, .to = UNSETTLED, .read_only = 1},
                         &all, error));
    state->pivot = all.count > 0 ? (uint32_t)(uint64_t)all.least : 0;
    TRY(search_from(task, state->pivot, error));
    TRY(weir_vertex_step(
        task, &(weir_vertex_work){split, {COLOURS, GROUPS, FOUND}, .to = UNSETTLED}, &left, error));
    for (; left.count > 0; state->turn++)
        TRY(take_turn(task, state, &left, 1 - (double)left.count / (double)all.count, error));
    return WEIR_OK;
}

#define WITHIN_GROUPS(array)                                                                       \
    .messages = (array), .reduce = WEIR_MIN, .inbox = (array), .guard = GROUPS
#define SEARCHING(array) .reduce = WEIR_MIN, .inbox = (array), .once = true

static const weir_job scc = {
    .name = "SCC",
    .run = colour,
    .state_size = sizeof(colouring),
    .arrays = {[COLOURS].size = sizeof(uint32_t),
               [GROUPS] = {sizeof(uint32_t), .start = WEIR_OUT_DEGREES},
               [FOUND].size = sizeof(uint32_t)},
    .sets = SENT,
    .flows = {[FORWARDS] = {WEIR_OUT_ARCS, WITHIN_GROUPS(COLOURS), .receivers = UNSETTLED},
              [BACKWARDS] = {WEIR_IN_ARCS, WITHIN_GROUPS(FOUND), .receivers = UNSETTLED},
              [TRIM] = {WEIR_IN_ARCS, .reduce = WEIR_SUM, .inbox = GROUPS},
              [TO_PIVOT] = {WEIR_IN_ARCS, SEARCHING(COLOURS), .receivers = UNSETTLED},
              [FROM_PIVOT] = {WEIR_OUT_ARCS, SEARCHING(FOUND), .receivers = UPSTREAM}},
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
