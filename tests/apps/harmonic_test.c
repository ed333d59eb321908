/* Estimates of harmonic centrality against the sums themselves, from a search at every vertex. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

static double *exact_sums(const plain_graph *plain) {
    double *sums = test_allocate(plain->vertices, sizeof *sums);
    for (uint32_t source = 0; source < plain->vertices; source++) {
        const double *hops = plain_hops(plain, source);
        for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
            sums[vertex] += vertex == source ? 0 : 1 / hops[vertex];
    }
    return sums;
}

static weir_row *estimate(weir_graph *graph, uint32_t registers, uint64_t seed) {
    weir_result *result = NULL;
    ASSERT_OK(
        weir_harmonic(graph, &(weir_harmonic_options){registers, .seed = seed}, &result, &error));
    return take_rows(result, weir_graph_describe(graph)->vertices);
}

static void require_same(const weir_row *rows, const weir_row *expected, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(rows[i].id == expected[i].id && rows[i].real == expected[i].real,
                "position %u has %.17g, not %.17g", i, rows[i].real, expected[i].real);
}

static void keep_note(void *data, const char *text) {
    *(char **)data = test_format("%s", text);
}

/* A vertex that no other reaches gets exactly 0. */
START_TEST(every_estimate_is_within_five_standard_errors) {
    sample_recipe recipe = varied_recipe(_i);
    recipe.size = 20 + recipe.size / 4;
    fixture fixture = fixture_open(sample_make(recipe));
    const double *sums = exact_sums(&fixture.plain);
    const weir_row *rows = estimate(fixture.graph, 1024, (uint64_t)_i);
    for (uint32_t i = 0; i < fixture.plain.vertices; i++)
        REQUIRE(fabs(rows[i].real - sums[i]) <= 5 * 1.16 / 32 * sums[i],
                "position %u has %g, far from %g", i, rows[i].real, sums[i]);
    fixture_close(&fixture);
}
END_TEST

/* The centre of a star counts its leaves once, which is the worst case. The sizes go through those
 * at which the usual HyperLogLog changes its formula. */
START_TEST(over_seeds_there_is_no_bias_and_the_error_is_as_the_note_says) {
    enum { STARS = 400, SEEDS = 10, TRIALS = STARS * SEEDS };
    const uint32_t leaves[] = {1, 2, 5, 12, 20, 40, 150};
    size_t edges = (size_t)STARS * leaves[_i];
    sample stars = {edges, test_allocate(edges, 8), .targets = test_allocate(edges, 8)};
    for (size_t edge = 0; edge < edges; edge++) {
        stars.sources[edge] = STARS + edge;
        stars.targets[edge] = edge % STARS;
    }
    char *note = NULL;
    weir_graph *graph =
        open_alone(store_sample(&stars), (weir_context_options){.note = keep_note, .data = &note});
    double bias = 0, squares = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const weir_row *rows = estimate(graph, 0, seed);
        for (size_t star = 0; star < STARS; star++) {
            double off = rows[star].real / leaves[_i] - 1;
            bias += off / TRIALS;
            squares += off * off / TRIALS;
        }
    }
    ck_assert_ptr_nonnull(strstr(note, "from 64 registers"));
    double stated = strtod(strrchr(note, ' '), NULL) / 100;
    ck_assert_double_lt(fabs(bias), 0.004 + 3 * stated / sqrt(TRIALS));
    ck_assert_double_lt(sqrt(squares), 1.05 * stated);
    ck_assert_double_gt(sqrt(squares), 0.75 * stated);
    close_alone(graph);
}
END_TEST

START_TEST(graphs_with_no_edge_work_and_wrong_options_are_refused) {
    fixture fixture =
        fixture_open((sample){.listed = 3 * (size_t)_i, .vertices = (uint64_t[]){9, 4, 7}});
    const weir_row *rows = estimate(fixture.graph, 1, 0);
    for (uint32_t i = 0; i < fixture.plain.vertices; i++)
        ck_assert_double_eq(rows[i].real, 0);
    weir_result *result = NULL;
    ASSERT_FAILS(weir_harmonic(fixture.graph, &(weir_harmonic_options){.registers = UINT32_MAX},
                               &result, &error),
                 WEIR_BAD_ARGUMENT, "at most 4096 registers");
    fixture_close(&fixture);
}
END_TEST

START_TEST(the_bytes_do_not_depend_on_the_order_the_threads_or_the_budget) {
    sample sample = sample_make((sample_recipe){
        SHAPE_HUBS, 40000, 400000, WEIGHTS_NONE, IDS_GAPPED,
        .options = {_i ? WEIR_UNDIRECTED : WEIR_DIRECTED, .order = WEIR_ORDER_DEGREE}});
    weir_graph *alone = open_alone(store_sample(&sample), (weir_context_options){.threads = 1});
    const weir_row *expected = estimate(alone, 16, 5);
    close_alone(alone);
    sample.options.order = WEIR_ORDER_INPUT;
    fixture fixture = fixture_open(sample);
    require_same(estimate(fixture.graph, 16, 5), expected, fixture.plain.vertices);
    weir_memory_needs needs;
    ASSERT_OK(weir_harmonic_needs(fixture.graph, &needs, &error));
    fixture_leave(&fixture, needs.least);
    uint64_t written = weir_context_stats(fixture.context).bytes_written;
    require_same(estimate(fixture.graph, 16, 5), expected, fixture.plain.vertices);
    ck_assert_uint_gt(weir_context_stats(fixture.context).bytes_written - written,
                      24 * (uint64_t)fixture.plain.vertices);
    fixture_close(&fixture);
}
END_TEST

/* Each of 8 registers changes about ln n times at a vertex, over up to n rounds. */
START_TEST(a_long_path_costs_only_its_changes) {
    enum { SIZE = 20000 };
    fixture fixture = fixture_open(sample_make((sample_recipe){SHAPE_PATH, .size = SIZE}));
    estimate(fixture.graph, 8, 0);
    weir_stats stats = weir_context_stats(fixture.context);
    ck_assert_uint_gt(stats.rounds, SIZE / 4);
    ck_assert_uint_lt(stats.arcs, (uint64_t)(2 * 8 * log(SIZE) * SIZE));
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("harmonic");
    tcase_add_loop_test(tests, every_estimate_is_within_five_standard_errors, 0, 2 * SHAPE_COUNT);
    tcase_add_loop_test(tests, over_seeds_there_is_no_bias_and_the_error_is_as_the_note_says, 0, 7);
    tcase_add_loop_test(tests, graphs_with_no_edge_work_and_wrong_options_are_refused, 0, 2);
    tcase_add_loop_test(tests, the_bytes_do_not_depend_on_the_order_the_threads_or_the_budget, 0,
                        2);
    tcase_add_test(tests, a_long_path_costs_only_its_changes);
    Suite *suite = suite_create("harmonic");
    suite_add_tcase(suite, tests);
    return suite;
}
