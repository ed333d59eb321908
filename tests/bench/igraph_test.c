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
    expect_right(bench_rows(IGRAPH "--sources 5 --algorithm scc --algorithm kcore --algorithm "
                                   "degree --algorithm betweenness --algorithm harmonic"),
                 10);
    expect_right(bench_rows(IGRAPH "--undirected --algorithm triangles --algorithm lcc"), 4);
}
END_TEST

Suite *test_suite(void) {
    require_igraph();
    TCase *tests = tcase_create("igraph");
    tcase_add_test(tests, igraph_agrees_on_the_usual_algorithms);
    Suite *suite = suite_create("igraph");
    suite_add_tcase(suite, tests);
    tcase_add_test(add_exhaustive_case(suite), igraph_agrees_on_the_others);
    return suite;
}
