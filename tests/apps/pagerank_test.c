/* PageRank to a tolerance: what it promises of its ranks, and how many passes that takes. */
#include "fixture.h"

#include <math.h>

typedef struct outcome {
    const weir_row *rows;
    uint64_t passes, written;
} outcome;

static outcome rank(const char *path, weir_context_options settings,
                    const weir_pagerank_options *options) {
    weir_graph *graph = open_alone(path, settings);
    weir_result *result = NULL;
    ASSERT_OK(weir_pagerank(graph, options, &result, NULL, &error));
    weir_stats stats = weir_context_stats(weir_graph_context(graph));
    outcome found = {take_rows(result, weir_graph_describe(graph)->vertices), stats.rounds,
                     stats.bytes_written};
    close_alone(graph);
    return found;
}

/* Returns the passes that plain steps take. */
static uint32_t check_promise(const plain_graph *plain, const weir_pagerank_options *options,
                              outcome found) {
    uint32_t steps = 0;
    plain_pagerank(plain, options, &(double){0}, &steps);
    double *ranks = test_allocate(plain->vertices, sizeof *ranks);
    long double total = 0;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++) {
        total += ranks[vertex] = found.rows[vertex].real;
        REQUIRE(ranks[vertex] >= 0 && (options->teleports || ranks[vertex] > 0),
                "position %u has rank %g", vertex, ranks[vertex]);
    }
    ck_assert_double_eq_tol((double)total, 1, options->single_precision ? 1e-5 : 1e-11);
    ck_assert_double_lt(plain_pagerank_step(plain, options, ranks), options->tolerance);
    ck_assert_msg(
        found.passes <= steps,
        "%d passes for %u plain steps, damping %g, tolerance %g, on a%s graph of %u vertices",
        (int)found.passes, steps, options->damping, options->tolerance,
        plain->directed ? " directed" : "n undirected", plain->vertices);
    return steps;
}

START_TEST(one_more_plain_step_changes_little_and_plain_steps_are_no_fewer) {
    static const double dampings[] = {0.85, 0.5, 0.85, 0.95, 0.85},
                        tolerances[] = {1e-6, 1e-3, 1e-10};
    sample_recipe recipe = varied_recipe(_i % VARIED_RECIPES);
    recipe.seed += (uint64_t)(_i / VARIED_RECIPES);
    sample sample = sample_make(recipe);
    plain_graph plain = plain_build(&sample);
    const char *path = store_sample(&sample);
    weir_input seed = {plain.ids[plain.vertices / 3], 2};
    for (int variant = 0; variant < 4; variant++) {
        weir_pagerank_options options = {dampings[(_i + variant) % 5],
                                         variant == 3 ? 1e-4 : tolerances[(_i + variant) % 3],
                                         .weighted = variant == 1 && plain.weighted &&
                                                     recipe.weights != WEIGHTS_SPREAD,
                                         .single_precision = variant == 3,
                                         .teleports = variant == 2 ? &seed : NULL,
                                         .teleport_count = variant == 2};
        check_promise(&plain, &options, rank(path, (weir_context_options){0}, &options));
    }
}
END_TEST

START_TEST(slow_graphs_take_far_fewer_passes_and_the_same_bits_under_any_settings) {
    sample web = sample_web(600000, _i);
    plain_graph plain = plain_build(&web);
    const char *path = store_sample(&web);
    weir_pagerank_options options = {.tolerance = 1e-5};
    outcome roomy = rank(path, (weir_context_options){.memory = 256 * MIB}, &options);
    ck_assert_uint_lt(roomy.passes, check_promise(&plain, &options, roomy) * 3 / 4);
    const weir_context_options others[] = {
        {.memory = 8 * MIB, .io = WEIR_IO_PREAD},
        {.memory = 16 * MIB, .threads = 1, .simd = WEIR_SIMD_SCALAR}};
    for (size_t i = 0; i < LENGTH(others); i++) {
        outcome other = rank(path, others[i], &options);
        ck_assert(i > 0 || other.written > 0);
        for (uint32_t vertex = 0; vertex < plain.vertices; vertex++)
            REQUIRE(other.rows[vertex].real == roomy.rows[vertex].real, "position %u differs",
                    vertex);
    }
}
END_TEST

START_TEST(it_stays_in_memory_with_sixteen_bytes_a_vertex) {
    uint64_t needs[2], vertices[2];
    for (size_t i = 0; i < 2; i++) {
        sample web = sample_web(i ? 3000000 : 1500000, true);
        weir_graph *graph = open_alone(store_sample(&web), (weir_context_options){.threads = 1});
        weir_memory_needs found;
        ASSERT_OK(weir_pagerank_needs(graph, &found, &error));
        needs[i] = found.streaming;
        vertices[i] = weir_graph_describe(graph)->vertices;
        close_alone(graph);
    }
    ck_assert_double_eq_tol((double)(needs[1] - needs[0]) / (double)(vertices[1] - vertices[0]), 16,
                            0.9);
}
END_TEST

START_TEST(a_run_that_falls_short_says_why) {
    fixture fixture = fixture_open(sample_make((sample_recipe){
        SHAPE_OUT_STAR, 1000, .weights = WEIGHTS_8_BITS, .options.direction = WEIR_UNDIRECTED}));
    weir_result *result = NULL;
    weir_pagerank_options options = {.max_iterations = 2, .weighted = true};
    ASSERT_FAILS(weir_pagerank(fixture.graph, &options, &result, NULL, &error), WEIR_NOT_CONVERGED,
                 "--max-iterations");
    options = (weir_pagerank_options){.tolerance = 1e-7, .single_precision = true};
    ASSERT_FAILS(weir_pagerank(fixture.graph, &options, &result, NULL, &error), WEIR_NOT_CONVERGED,
                 "--precision f64");
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("pagerank");
    TCase *tests = tcase_create("pagerank");
    tcase_add_loop_test(tests, one_more_plain_step_changes_little_and_plain_steps_are_no_fewer, 0,
                        3 * VARIED_RECIPES);
    tcase_add_test(tests, a_run_that_falls_short_says_why);
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(
        exhaustive, slow_graphs_take_far_fewer_passes_and_the_same_bits_under_any_settings, 0, 2);
    tcase_add_test(exhaustive, it_stays_in_memory_with_sixteen_bytes_a_vertex);
    return suite;
}
