/* Degrees against a count of the ends of the edges. */
#include "fixture.h"

#include <math.h>

static void check_degrees(const fixture *fixture, weir_degree_options options) {
    const plain_graph *plain = &fixture->plain;
    double *expected = test_allocate(plain->vertices, sizeof *expected);
    for (const plain_arc *arc = plain->arcs; arc < plain->arcs + plain->arc_count; arc++) {
        double weight = options.weighted ? arc->weight : 1;
        if (!plain->directed && arc->source > arc->target)
            continue;
        expected[arc->source] += !plain->directed || options.along != WEIR_IN_ARCS ? weight : 0;
        expected[arc->target] += !plain->directed || options.along != WEIR_OUT_ARCS ? weight : 0;
    }
    weir_result *result = NULL;
    ASSERT_OK(weir_degree(fixture->graph, &options, &result, &error));
    const weir_row *rows = take_rows(result, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        REQUIRE(fabs(rows[vertex].real - expected[vertex]) <= 1e-12 * expected[vertex],
                "position %u has the degree %.17g along %d, not %.17g", vertex, rows[vertex].real,
                options.along, expected[vertex]);
}

static void check_every_way(const fixture *fixture) {
    for (weir_along along = 0; along <= WEIR_BOTH_WAYS; along++)
        for (int weighted = 0; weighted <= fixture->plain.weighted; weighted++)
            check_degrees(fixture, (weir_degree_options){along, .weighted = weighted});
}

START_TEST(small_graphs_agree_with_the_definition) {
    fixture fixture = fixture_open(sample_make(varied_recipe(_i)));
    check_every_way(&fixture);
    fixture_close(&fixture);
}
END_TEST

START_TEST(graphs_with_no_edge_work) {
    fixture fixture =
        fixture_open((sample){.listed = 3 * (size_t)_i, .vertices = (uint64_t[]){9, 4, 7}});
    check_every_way(&fixture);
    check_degrees(&fixture, (weir_degree_options){.weighted = true});
    fixture_close(&fixture);
}
END_TEST

START_TEST(degrees_hold_under_the_least_budget) {
    fixture fixture = fixture_open(sample_make((sample_recipe){
        SHAPE_ISLANDS, 20000, 700000, WEIGHTS_REAL, IDS_GAPPED,
        .options = {_i ? WEIR_UNDIRECTED : WEIR_DIRECTED, .order = WEIR_ORDER_INPUT}}));
    weir_memory_needs needs;
    ASSERT_OK(weir_degree_needs(fixture.graph, &needs, &error));
    fixture_leave(&fixture, needs.least);
    check_degrees(&fixture, (weir_degree_options){.along = WEIR_BOTH_WAYS});
    check_degrees(&fixture, (weir_degree_options){WEIR_BOTH_WAYS, .weighted = true});
    ck_assert_uint_gt(weir_context_stats(fixture.context).bytes_written, 0);
    fixture_close(&fixture);
}
END_TEST

START_TEST(weights_must_be_present) {
    fixture fixture = fixture_open(sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 4}));
    weir_result *result = NULL;
    ASSERT_FAILS(
        weir_degree(fixture.graph, &(weir_degree_options){.weighted = true}, &result, &error),
        WEIR_BAD_INPUT, "needs weights");
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("degree");
    tcase_add_loop_test(tests, small_graphs_agree_with_the_definition, 0, VARIED_RECIPES);
    tcase_add_loop_test(tests, graphs_with_no_edge_work, 0, 2);
    tcase_add_loop_test(tests, degrees_hold_under_the_least_budget, 0, 2);
    tcase_add_test(tests, weights_must_be_present);
    Suite *suite = suite_create("degree");
    suite_add_tcase(suite, tests);
    return suite;
}
