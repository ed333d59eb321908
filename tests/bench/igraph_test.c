/* A real peer, through its built-in description and the Python adapter. */
#include "benching.h"

START_TEST(igraph_agrees_on_every_algorithm) {
    shell_output("weir generate kronecker --scale 7 --degree 3 --weighted -o graph.txt");
    expect_right(bench_rows("graph.txt --drop-loops --sources 1 --peer igraph=" SYSTEM_PYTHON), 8);
    expect_right(bench_rows("graph.txt --drop-loops --algorithm scc --algorithm kcore --peer "
                            "igraph=" SYSTEM_PYTHON),
                 4);
}
END_TEST

Suite *test_suite(void) {
    require_igraph();
    TCase *tests = tcase_create("igraph");
    tcase_add_test(tests, igraph_agrees_on_every_algorithm);
    Suite *suite = suite_create("igraph");
    suite_add_tcase(suite, tests);
    return suite;
}
