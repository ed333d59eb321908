/* Shortest paths by Meyer and Sanders's delta-stepping: a vertex whose distance has fallen sends
 * it on, and the engine holds back those that are more than delta past the nearest. */
#include "algorithms.h"

#include <float.h>
#include <math.h>

/* Meyer and Sanders take a delta near weight / degree. A round from disk costs more than one in
 * memory, so fewer, wider buckets repay the arcs that are then followed twice. */
#define DELTA_FACTOR 8

// clang-format off
WEIR_SHARED(source,
static inline bool start(weir_vertex *vertex, double *distance) {
    const uint32_t *root = vertex->parameters;
    *distance = vertex->index == *root ? 0 : INFINITY;
    return *distance == 0;
}

static inline bool apply(weir_vertex *vertex, double *distance, double received) {
    (void)vertex;
    if (received >= *distance)
        return false;
    *distance = received;
    return true;
}

static inline double send(weir_vertex *vertex, const double *distance) {
    (void)vertex;
    return *distance;
})
// clang-format on

WEIR_VERTEX_PHASE(vertex_phase, source, uint32_t, double, double, start, apply, send)

typedef struct guard {
    uint32_t vertices;
    bool met_negative;
} guard;

/* Each round settles a vertex, unless the store hides a negative weight, which could keep the run
 * going round a cycle. Vertices as near as the target must be settled too: any may be its parent.
 */
static bool done(void *data, weir_round *round) {
    guard *guard = data;
    guard->met_negative = round->floor < 0 || round->number > guard->vertices;
    return guard->met_negative ||
           (round->watched && *(const double *)round->watched < round->floor);
}

static weir_program program_for(const weir_graph *graph) {
    const weir_graph_info *info = weir_graph_describe(graph);
    double degree = fmax((double)info->arcs / fmax(info->vertices, 1), 1);
    return (weir_program){.name = "SSSP",
                          .combine = WEIR_WEIGHT_ADD,
                          .reduce = WEIR_MIN,
                          .trigger = WEIR_ON_IMPROVEMENT,
                          .vertex_phase = &vertex_phase,
                          .kind = WEIR_DISTANCES,
                          .bucket_width =
                              fmax(DELTA_FACTOR * info->typical_weight / degree, DBL_MIN),
                          .done = done};
}

weir_status weir_sssp(weir_graph *graph, const weir_search_options *options,
                      weir_result **distances, weir_error *error) {
    *distances = NULL;
    TRY(refuse_negative_weights(graph, "SSSP", error));
    const weir_graph_info *info = weir_graph_describe(graph);
    guard guard = {info->vertices, false};
    weir_program program = program_for(graph);
    program.data = &guard;
    weir_status status = run_search(graph, options, program, distances, error);
    if (guard.met_negative)
        status = weir_fail(error, WEIR_DAMAGED,
                           "%s: the store is damaged: it has a negative weight that its header "
                           "denies (import the graph again)",
                           info->name);
    return keep_if_ok(status, distances);
}

weir_status weir_sssp_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    weir_program program = program_for(graph);
    return weir_program_needs(graph, &program, needs, error);
}
