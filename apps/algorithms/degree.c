/* Degrees, or with weights their totals. The store has those of the out-arcs, and one edge step
 * finds those of the in-arcs. A loop has two ends at its vertex, but an undirected store holds it
 * as one arc, so it must be counted once more. */
#include "algorithms.h"

enum { DEGREES = 1, OUT };
enum { ARRIVE = 1 };
enum { LISTS = 1 };

// clang-format off
WEIR_SHARED(source,
typedef struct shares { int64_t out, in; } shares; /* how often each counts */

static inline bool add_counts(weir_visit *vertex) {
    const shares *share = vertex->state;
    const uint32_t *out = vertex->entries[0];
    int64_t *degree = vertex->entries[1];
    *degree = share->out * *out + share->in * *degree;
    return false;
})
// clang-format on

static bool add_weights(weir_visit *vertex) {
    const shares *share = vertex->state;
    const double *out = vertex->entries[0];
    double *degree = vertex->entries[1];
    *degree += share->out ? *out : 0;
    return false;
}

static bool weigh_loops(weir_visit *vertex, const weir_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (list->neighbours[i] == vertex->index)
            *(double *)vertex->entries[0] += list->weights[i];
    return false;
}

WEIR_SHARED_KERNEL(adding_counts, source, add_counts)
WEIR_KERNEL(adding_weights, add_weights)

typedef struct counting {
    shares share;
    bool weighted, weighs_loops;
} counting;

static weir_status count(weir_task *task, void *state, weir_error *error) {
    const counting *counting = state;
    if (counting->share.in)
        TRY(weir_edge_step(task, ARRIVE, WEIR_ALL, 0, 1, error));
    if (counting->weighs_loops)
        TRY(weir_row_step(task, &(weir_row_work){LISTS, weigh_loops, .arrays = {DEGREES}}, NULL,
                          error));
    weir_vertex_work adding = {
        counting->weighted ? adding_weights : adding_counts, {OUT, DEGREES}, .read_only = 1};
    TRY(weir_vertex_step(task, &adding, NULL, error));
    return weir_end_round(task, 1, error);
}

static const weir_job plain = {
    .name = "degree",
    .run = count,
    .state_size = sizeof(counting),
    .arrays =
        {[DEGREES].size = sizeof(uint64_t), [OUT] = {sizeof(uint32_t), .start = WEIR_OUT_DEGREES}},
    .flows[ARRIVE] = {.type = WEIR_U64, .reduce = WEIR_SUM, .inbox = DEGREES},
    .result = DEGREES,
    .kind = WEIR_COUNTS,
    .column = "degree"};

weir_status weir_degree(weir_graph *graph, const weir_degree_options *options,
                        weir_result **degrees, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    weir_degree_options given = options ? *options : (weir_degree_options){0};
    *degrees = NULL;
    TRY(weir_check_reserved(given.reserved, sizeof given.reserved, "weir_degree_options", error));
    if (given.along > WEIR_BOTH_WAYS)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "`along` is not a weir_along");
    counting counting = {{1, 0}, .weighted = given.weighted};
    weir_job job = plain;
    job.state = &counting;
    if (info->directed) {
        counting.share = (shares){given.along != WEIR_IN_ARCS, given.along != WEIR_OUT_ARCS};
    } else if (info->loops > 0 && !given.weighted) {
        counting.share = (shares){2, -1}; /* all arcs twice, less those that are no loops */
        job.flows[ARRIVE].skips_loops = true;
    } else if (info->loops > 0) {
        counting.weighs_loops = true;
        job.rows[LISTS] = (weir_rows){true, .weights = true};
    }
    if (given.weighted) {
        TRY(require_weights(graph, "weighted degree", error));
        job.arrays[OUT] = (weir_array_plan){
            sizeof(double), .start = info->weighted ? WEIR_OUT_WEIGHTS : WEIR_ZEROS};
        job.flows[ARRIVE].type = WEIR_F64;
        job.flows[ARRIVE].combine = WEIR_WEIGHT_MULTIPLY;
        job.kind = WEIR_SCORES;
    }
    return weir_job_run(graph, &job, degrees, error);
}

weir_status weir_degree_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_job_needs(graph, &plain, needs, error);
}
