/* weir's own algorithms as workloads, and the plain answers that check them. */
#include "workloads.h"

#include <math.h>

const weir_row *read_result(trial *trial, weir_result *result, uint32_t count) {
    weir_row *rows = trial_take(trial, count, sizeof *rows);
    TRIAL_CALL(trial, weir_result_read, result, 0, count, rows);
    weir_result_free(result);
    return rows;
}

uint32_t longest_row(const matrix *matrix) {
    const uint32_t *starts = matrix->starts;
    uint32_t longest = 0;
    for (uint32_t row = 1; row < matrix->rows; row++)
        if (starts[row + 1] - starts[row] > starts[longest + 1] - starts[longest])
            longest = row;
    return longest;
}

const double *plain_distances(trial *trial, const matrix *arcs, uint32_t source) {
    double *distances = trial_take(trial, arcs->rows, sizeof *distances);
    uint64_t room = arcs->rows + 1ULL;
    uint32_t *ring = trial_take(trial, room, sizeof *ring);
    bool *is_queued = trial_take(trial, arcs->rows, sizeof *is_queued);
    if (trial->status != WEIR_OK)
        return NULL;
    for (uint32_t vertex = 0; vertex < arcs->rows; vertex++)
        distances[vertex] = vertex == source ? 0 : INFINITY;
    *ring = source;
    for (uint64_t next = 0, end = 1; next < end; next++) {
        if (next % room == 0 && !trial_goes_on(trial))
            return NULL;
        uint32_t vertex = ring[next % room];
        is_queued[vertex] = false;
        for (uint32_t at = arcs->starts[vertex]; at < arcs->starts[vertex + 1]; at++) {
            uint32_t target = arcs->indexes[at];
            double offer = distances[vertex] + matrix_value(arcs, at);
            if (offer >= distances[target])
                continue;
            distances[target] = offer;
            if (!is_queued[target])
                ring[end++ % room] = target;
            is_queued[target] = true;
        }
    }
    return distances;
}

bool run_pagerank(trial *trial) {
    const weir_pagerank_options one_pass = {.iterations = 1};
    weir_graph *graph = input_graph(trial);
    weir_result *result = NULL;
    matrix arcs = input_arcs(trial, graph);
    TRIAL_CALL(trial, weir_pagerank, graph, &one_pass, &result, NULL);
    const weir_row *ranks = read_result(trial, result, arcs.rows);
    double *received = trial_take(trial, arcs.rows, sizeof *received), dangling = 0;
    if (trial->status != WEIR_OK)
        return false;
    for (uint32_t vertex = 0; vertex < arcs.rows; vertex++) {
        uint32_t degree = arcs.starts[vertex + 1] - arcs.starts[vertex];
        dangling += degree == 0;
        for (uint32_t at = arcs.starts[vertex]; at < arcs.starts[vertex + 1]; at++)
            received[arcs.indexes[at]] += 1.0 / degree;
    }
    for (uint32_t vertex = 0; vertex < arcs.rows; vertex++) {
        double rank = (0.15 + 0.85 * (received[vertex] + dangling / arcs.rows)) / arcs.rows;
        if (!(fabs(ranks[vertex].real - rank) <= 1e-10 * rank))
            return false;
    }
    return true;
}

static void note_share(trial *trial, const weir_stats *before) {
    weir_stats after = weir_context_stats(trial->request->context);
    if (trial->sim)
        trial_note(trial, "share_simulated",
                   (double)(after.devices->arcs - before->devices->arcs) /
                       (double)(after.arcs - before->arcs));
}

bool run_search_of_weir(trial *trial) {
    weir_graph *graph = input_graph(trial);
    matrix arcs = input_arcs(trial, graph);
    if (trial->status != WEIR_OK)
        return false;
    if (trial->way == SEARCH_HOPS)
        arcs.values = NULL;
    else if ((trial->skipped = weir_graph_describe(graph)->lightest.weight < 0))
        return false;
    uint32_t source = longest_row(&arcs);
    weir_search_options options = {0};
    weir_result *result = NULL;
    weir_stats before = weir_context_stats(trial->request->context);
    TRIAL_CALL(trial, weir_graph_ids, graph, source, 1, &options.source);
    TRIAL_CALL(trial, (trial->way == SEARCH_HOPS ? weir_bfs : weir_sssp), graph, &options, &result);
    note_share(trial, &before);
    const weir_row *found = read_result(trial, result, arcs.rows);
    const double *expected = plain_distances(trial, &arcs, source);
    bool same = trial->status == WEIR_OK;
    for (uint32_t vertex = 0; same && vertex < arcs.rows; vertex++)
        same = found[vertex].real == expected[vertex];
    return same;
}
