/* The table of algorithms, from which the command, its help, `info`, the benchmark and Python take
 * all that they know of each. */
#include "algorithms.h"

static weir_status run_pagerank(weir_graph *graph, const weir_arguments *arguments,
                                weir_result **result, weir_error *error) {
    return weir_pagerank(graph, arguments->pagerank, result, arguments->residual, error);
}

static weir_status run_leiden(weir_graph *graph, const weir_arguments *arguments,
                              weir_result **result, weir_error *error) {
    return weir_leiden(graph, arguments->options, result, NULL, error);
}

#define SEARCH(name)                                                                               \
    static weir_status run_##name(weir_graph *graph, const weir_arguments *arguments,              \
                                  weir_result **result, weir_error *error) {                       \
        return weir_##name(graph, arguments->search, result, error);                               \
    }

#define WITH_OPTIONS(name)                                                                         \
    static weir_status run_##name(weir_graph *graph, const weir_arguments *arguments,              \
                                  weir_result **result, weir_error *error) {                       \
        return weir_##name(graph, arguments->options, result, error);                              \
    }

#define WITHOUT_OPTIONS(name)                                                                      \
    static weir_status run_##name(weir_graph *graph, const weir_arguments *arguments,              \
                                  weir_result **result, weir_error *error) {                       \
        (void)arguments;                                                                           \
        return weir_##name(graph, result, error);                                                  \
    }

SEARCH(bfs)
SEARCH(sssp)
WITH_OPTIONS(degree)
WITH_OPTIONS(harmonic)
WITH_OPTIONS(betweenness)
WITHOUT_OPTIONS(wcc)
WITHOUT_OPTIONS(scc)
WITHOUT_OPTIONS(kcore)
WITHOUT_OPTIONS(triangles)
WITHOUT_OPTIONS(lcc)
WITH_OPTIONS(cdlp)

/* Where a parameter lies in weir_NAME_options. */
#define FIELD(name, field)                                                                         \
    offsetof(weir_##name##_options, field), sizeof(((weir_##name##_options *)NULL)->field)

static const weir_choice directions[] = {
    {"out", WEIR_OUT_ARCS}, {"in", WEIR_IN_ARCS}, {"both", WEIR_BOTH_WAYS}, {0}};

static const weir_algorithm table[] = {
    {"pagerank", "PageRank", "rank the vertices",
     "Writes each vertex's PageRank. The ranks sum to 1, and --top gives the highest.\n",
     "  weir pagerank links.txt --top 20 --labels titles.tsv\n"
     "  weir pagerank links.weir --iterations 10 --memory 512M -o ranks.csv\n"
     "  weir pagerank links.weir --personalize seeds.txt --weighted\n",
     "The highest ranks", WEIR_SCORES, run_pagerank, weir_pagerank_needs, .takes_pagerank = true,
     .checkpoints = true},
    {"bfs", "BFS", "count hops from a vertex",
     "Writes the fewest hops from the source to each vertex, or `inf`. With several sources\n"
     "they are from the nearest. --top gives the vertices with the fewest.\n",
     "  weir bfs links.weir --source 1 --parents -o hops.tsv\n"
     "  weir bfs links.weir --source 1 --direction in --top 20\n"
     "  weir bfs links.weir --source 1 --source 13 --within 2 --nearest\n"
     "  weir bfs friends.txt --undirected --source Ann --target Bob\n",
     "The nearest", WEIR_HOPS, run_bfs, weir_bfs_needs, .takes_search = true, .checkpoints = true},
    {"sssp", "SSSP", "find shortest distances from a vertex",
     "Writes the least total weight from the source to each vertex, or `inf`. An edge with\n"
     "no weight weighs 1, and none may be negative. --top gives the nearest.\n",
     "  weir sssp roads.weir --source 1 -o distances.tsv\n"
     "  weir sssp roads.weir --source 1 --target 13\n"
     "  echo 1 13 | weir sssp roads.weir --pairs -\n",
     "The nearest", WEIR_DISTANCES, run_sssp, weir_sssp_needs, .takes_search = true,
     .needs_weights = true, .checkpoints = true},
    {"degree", "degree", "count each vertex's edges",
     "Writes the number of edges that leave each vertex, or that enter it, or both. A loop\n"
     "does both, and counts twice in an undirected graph. --top gives the highest.\n",
     "  weir degree links.weir --direction in --top 20\n"
     "  weir degree roads.weir --weighted -o lengths.csv\n",
     "The highest degrees", WEIR_COUNTS, run_degree, weir_degree_needs, .signed_weights = true,
     .options_size = sizeof(weir_degree_options),
     .parameters = {{"direction", FIELD(degree, along), WEIR_TAKES_CHOICE,
                     .help = "which edges to count (out)", .choices = directions},
                    {"weighted", FIELD(degree, weighted), .help = "add up their weights"}}},
    {"wcc", "WCC", "find weakly connected components",
     "Gives each vertex the first id in its weakly connected component. --top gives\n"
     "the largest components and their sizes.\n",
     "  weir wcc links.weir -o components.tsv\n"
     "  weir wcc links.txt --top 5 --save links.weir\n",
     "The largest components and their sizes", WEIR_GROUPS, run_wcc, .needs = weir_wcc_needs,
     .only_components = true, .group = "component", .groups = "components"},
    {"scc", "SCC", "find strongly connected components",
     "Gives each vertex the first id among those that it can reach and that can reach it.\n"
     "--top gives the largest components and their sizes.\n",
     "  weir scc links.weir -o components.tsv\n"
     "  weir scc links.txt --top 5\n",
     "The largest components and their sizes", WEIR_GROUPS, run_scc, .needs = weir_scc_needs,
     .group = "component", .groups = "components"},
    {"kcore", "k-core", "find core numbers",
     "Gives each vertex the greatest k for which it lies in a subgraph where every vertex has\n"
     "k neighbours or more. Directions, loops and repeats are ignored. --top gives the highest.\n",
     "  weir kcore links.weir -o cores.tsv\n"
     "  weir kcore friends.txt --undirected --top 20\n",
     "The highest core numbers", WEIR_COUNTS, run_kcore, .needs = weir_kcore_needs},
    {"triangles", "triangle counting", "count the triangles at each vertex",
     "Gives each vertex the number of pairs of its neighbours that are neighbours too.\n"
     "Directions, loops and repeats are ignored. --top gives the highest.\n",
     "  weir triangles links.weir -o triangles.tsv\n"
     "  weir triangles friends.txt --undirected --top 20\n",
     "The most triangles", WEIR_COUNTS, run_triangles, weir_triangles_needs, .only_cpu = true},
    {"lcc", "LCC", "find local clustering coefficients",
     "Gives each vertex the share of the possible edges among its neighbours that are there,\n"
     "as LDBC Graphalytics defines it. --top gives the highest.\n",
     "  weir lcc links.weir -o clustering.tsv\n"
     "  weir lcc friends.txt --undirected --report clustering.html\n",
     "The highest coefficients", WEIR_SCORES, run_lcc, weir_lcc_needs, .only_cpu = true},
    {"cdlp", "CDLP", "find communities by label propagation",
     "Each vertex starts with its id for a label, and in each iteration takes the commonest\n"
     "among its neighbours', as LDBC Graphalytics defines it. --top gives the largest\n"
     "communities and their sizes.\n",
     "  weir cdlp links.weir -o communities.tsv\n"
     "  weir cdlp friends.txt --undirected --iterations 20 --top 5\n",
     "The largest communities and their sizes", WEIR_GROUPS, run_cdlp, weir_cdlp_needs,
     .checkpoints = true, .only_cpu = true, .group = "community", .groups = "communities",
     .options_size = sizeof(weir_cdlp_options),
     .parameters = {{"iterations", FIELD(cdlp, iterations), WEIR_TAKES_INTEGER, "N",
                     "how many to take (10)", .least = 1, .most = UINT32_MAX}}},
    {"leiden", "Leiden", "find communities by modularity",
     "Gives each vertex the first id in its community, and tells the modularity. Communities\n"
     "are connected, and directions are ignored. It keeps 32 bytes a vertex in memory. --top\n"
     "gives the largest communities and their sizes.\n",
     "  weir leiden links.weir -o communities.tsv\n"
     "  weir leiden friends.txt --undirected --resolution 2 --top 5\n",
     "The largest communities and their sizes", WEIR_GROUPS, run_leiden, weir_leiden_needs,
     .only_cpu = true, .group = "community", .groups = "communities",
     .options_size = sizeof(weir_leiden_options),
     .parameters = {{"resolution", FIELD(leiden, resolution), WEIR_TAKES_POSITIVE, "R",
                     .help = "a greater one makes communities smaller (1)"},
                    {"weighted", FIELD(leiden, weighted), .help = "count edges by their weights"},
                    {"seed", FIELD(leiden, seed), WEIR_TAKES_INTEGER, "N",
                     "for the order of the moves (0)", .most = UINT64_MAX}}},
    {"harmonic", "harmonic centrality", "estimate harmonic centrality",
     "Estimates, for each vertex, the sum of 1 / hops from every other vertex to it. A note gives\n"
     "the standard error, and --top gives the highest.\n",
     "  weir harmonic links.weir --top 20\n"
     "  weir harmonic links.weir --registers 1024 -o harmonic.tsv\n",
     "The highest harmonic centralities", WEIR_SCORES, run_harmonic, weir_harmonic_needs,
     .checkpoints = true, .options_size = sizeof(weir_harmonic_options),
     .parameters = {{"registers", FIELD(harmonic, registers), WEIR_TAKES_INTEGER, "N",
                     "four times as many halve the error (64)", 8, .most = WEIR_MAX_REGISTERS},
                    {"seed", FIELD(harmonic, seed), WEIR_TAKES_INTEGER, "N",
                     "another gives an independent estimate (0)", .most = UINT64_MAX}}},
    {"betweenness", "betweenness", "find betweenness centrality",
     "Gives each vertex its share of the paths of fewest hops between other vertices, added up\n"
     "over all pairs. That takes a search from every vertex, so on a large graph give --samples.\n"
     "--top gives the highest.\n",
     "  weir betweenness friends.txt --undirected --top 20\n"
     "  weir betweenness links.weir --samples 100 -o betweenness.tsv\n",
     "The highest betweenness", WEIR_SCORES, run_betweenness, weir_betweenness_needs,
     .checkpoints = true, .only_cpu = true, .options_size = sizeof(weir_betweenness_options),
     .parameters = {{"samples", FIELD(betweenness, samples), WEIR_TAKES_INTEGER, "N",
                     "estimate it from so many sources (all)", 1, .most = UINT32_MAX},
                    {"seed", FIELD(betweenness, seed), WEIR_TAKES_INTEGER, "N",
                     "which sources are drawn (0)", .most = UINT64_MAX}}},
};

_Static_assert(sizeof table / sizeof *table <= WEIR_MAX_ALGORITHMS,
               "callers' arrays are too short");

const weir_algorithm *weir_algorithm_at(size_t number) {
    return number < sizeof table / sizeof *table ? &table[number] : NULL;
}
