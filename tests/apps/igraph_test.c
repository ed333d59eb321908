/* The algorithms against igraph's, on real graphs from WEIR_TEST_DATA. against_igraph.py compares
 * them. */
#include "command.h"

#include <stdlib.h>

static const char *const graphs[] = {
    "snap/email-Eu-core.txt",       /* directed, with loops and many strong components */
    "mtx/Erdos971.mtx",             /* undirected, with isolated vertices */
    "konect/foodweb-baydry.konect", /* directed, with real weights */
    "csv/marsden-edges.csv"};       /* undirected, with weights and text ids */

START_TEST(answers_on_real_graphs_are_igraphs) {
    const char *said = shell_output(
        test_format(SYSTEM_PYTHON " '" WEIR_SOURCE_DIR "/tests/apps/against_igraph.py' 1e8 '%s/%s'",
                    getenv("WEIR_TEST_DATA"), graphs[_i]));
    ASSERT_CONTAINS(said, "betweenness");
}
END_TEST

Suite *test_suite(void) {
    const char *folder = getenv("WEIR_TEST_DATA");
    if (!folder || folder[0] != '/')
        skip_suite("WEIR_TEST_DATA is not the absolute path of the reference graphs");
    require_python_module("igraph");
    Suite *suite = suite_create("igraph");
    tcase_add_loop_test(add_exhaustive_case(suite), answers_on_real_graphs_are_igraphs, 0,
                        LENGTH(graphs));
    return suite;
}
