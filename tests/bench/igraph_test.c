/* A real peer, through its built-in description and the Python adapter. */
#include "benching.h"

#define IGRAPH "graph.txt --drop-loops --peer igraph=" SYSTEM_PYTHON " "

START_TEST(igraph_agrees_on_the_usual_algorithms) {
    shell_output("weir generate kronecker --scale 7 --degree 3 --weighted -o graph.txt");
    expect_right(bench_rows(IGRAPH "--sources 1"), 8);
}
END_TEST

/* Some numbers have no vertex, so igraph sees more than weir does in file order. */
START_TEST(igraph_agrees_on_the_others) {
    shell_output("weir generate kronecker --scale 7 --degree 3 -o graph.txt");
    expect_right(bench_rows(IGRAPH "--sources 128 --algorithm scc --algorithm kcore --algorithm "
                                   "degree --algorithm betweenness --algorithm harmonic"),
                 10);
    expect_right(bench_rows(IGRAPH "--undirected --algorithm triangles --algorithm lcc"), 4);
}
END_TEST

/* Debian 12's igraph cannot be given sources. */
START_TEST(networkx_agrees_on_betweenness_from_the_sources_that_weir_drew) {
    shell_output("weir generate kronecker --scale 7 --degree 3 -o graph.txt");
    write_file(
        "sampled.py",
        "import sys, networkx as nx\n"
        "g = nx.read_edgelist(sys.argv[1], create_using=nx.DiGraph)\n"
        "print('total', sum(nx.betweenness_centrality_subset(g, sys.argv[2:], g).values()))\n");
    describe_peer("sampled",
                  "`algorithms`: {`betweenness`: {`figures`: {`total`: `^total (.*)`}, "
                  "`run`: [`" SYSTEM_PYTHON "`, `{here}/sampled.py`, `{input}`, `{drawn}`]}}");
    expect_right(
        bench_rows(
            "graph.txt --drop-loops --peer sampled.json --sources 5 --algorithm betweenness"),
        2);
}
END_TEST

Suite *test_suite(void) {
    require_python_module("igraph");
    require_python_module("networkx");
    TCase *tests = tcase_create("igraph");
    tcase_add_test(tests, igraph_agrees_on_the_usual_algorithms);
    Suite *suite = suite_create("igraph");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_test(exhaustive, igraph_agrees_on_the_others);
    tcase_add_test(exhaustive, networkx_agrees_on_betweenness_from_the_sources_that_weir_drew);
    return suite;
}
