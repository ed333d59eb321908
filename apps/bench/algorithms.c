/* The table of algorithms, in the order of a report. */
#include "algorithms.h"

#include "bench.h"

#include <string.h>

static weir_status find_components(weir_graph *graph, const weir_search_options *search,
                                   weir_result **result, weir_error *error) {
    (void)search;
    return weir_wcc(graph, result, error);
}

const algorithm_row algorithm_table[ALGORITHMS] = {
    {"pagerank", "PageRank", "pagerank", WEIR_SCORES, NULL, false},
    {"bfs", "BFS", "bfs", WEIR_HOPS, weir_bfs, false},
    {"parents", "BFS with parents", "bfs", WEIR_HOPS, weir_bfs, true},
    {"sssp", "SSSP", "sssp", WEIR_DISTANCES, weir_sssp, false},
    {"wcc", "WCC", "wcc", WEIR_GROUPS, find_components, false}};

algorithm algorithm_find(const char *name) {
    algorithm place = 0;
    while (place < ALGORITHMS && strcmp(algorithm_table[place].name, name) != 0)
        place++;
    return place;
}

const char *bench_algorithm_name(size_t number) {
    return number < ALGORITHMS ? algorithm_table[number].name : NULL;
}
