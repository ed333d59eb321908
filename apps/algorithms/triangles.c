/* The triangles at each vertex, and the local clustering coefficient: how many of the edges that
 * could join a vertex's neighbours are there. */
#include "algorithms.h"

enum { DEGREES = 1, TRIANGLES };
enum { NEIGHBOURS = 1, PAIRS };

static bool count_neighbours(weir_visit *vertex, const weir_list *list) {
    *(uint32_t *)vertex->entries[0] = (uint32_t)list->count;
    return false;
}

static weir_status count(weir_task *task, void *state, weir_error *error) {
    (void)state;
    TRY(weir_row_step(task, &(weir_row_work){NEIGHBOURS, count_neighbours, .arrays = {DEGREES}},
                      NULL, error));
    TRY(weir_triangle_step(task, PAIRS, error));
    return weir_end_round(task, 1, error);
}

/* The count becomes the coefficient, in the same entry. An undirected edge stands for two arcs. */
static inline bool divide(weir_visit *vertex) {
    const double degree = *(const uint32_t *)vertex->entries[0];
    const bool *directed = vertex->state;
    union {
        uint64_t arcs;
        double coefficient;
    } *entry = vertex->entries[1];
    double arcs = (double)entry->arcs * (*directed ? 1 : 2);
    entry->coefficient = degree < 2 ? 0 : arcs / (degree * (degree - 1));
    return false;
}

WEIR_KERNEL(dividing, divide)

static weir_status cluster(weir_task *task, void *state, weir_error *error) {
    TRY(count(task, state, error));
    return weir_vertex_step(
        task, &(weir_vertex_work){dividing, {DEGREES, TRIANGLES}, .read_only = 1}, NULL, error);
}

static const weir_job triangles = {
    .name = "triangle counting",
    .run = count,
    .arrays = {[DEGREES].size = sizeof(uint32_t), [TRIANGLES].size = sizeof(uint64_t)},
    .rows = {[NEIGHBOURS] = {true, WEIR_BOTH_WAYS, .distinct = true},
             [PAIRS] = {true, WEIR_BOTH_WAYS, DEGREES, .distinct = true, .triangles = TRIANGLES}},
    .result = TRIANGLES,
    .kind = WEIR_COUNTS,
    .column = "triangles"};

/* Two neighbours with arcs both ways count twice, which is what the weights of distinct rows say.
 */
static weir_job lcc_job(const weir_graph *graph, bool *directed) {
    weir_job job = triangles;
    job.name = "LCC";
    job.run = cluster;
    job.state = directed;
    job.state_size = sizeof *directed;
    job.rows[PAIRS].weights = *directed = weir_graph_describe(graph)->directed;
    job.kind = WEIR_SCORES;
    job.column = "clustering";
    return job;
}

weir_status weir_triangles(weir_graph *graph, weir_result **counts, weir_error *error) {
    return weir_job_run(graph, &triangles, counts, error);
}

weir_status weir_triangles_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_job_needs(graph, &triangles, needs, error);
}

weir_status weir_lcc(weir_graph *graph, weir_result **coefficients, weir_error *error) {
    bool directed;
    weir_job job = lcc_job(graph, &directed);
    return weir_job_run(graph, &job, coefficients, error);
}

weir_status weir_lcc_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    bool directed;
    weir_job job = lcc_job(graph, &directed);
    return weir_job_needs(graph, &job, needs, error);
}
