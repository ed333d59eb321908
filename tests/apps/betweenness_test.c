/* Betweenness against its definition, and against sums that are known in closed form. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

/* A shortest path from s to t passes v if the hops add up, and so many do as the counts multiply.
 */
static double *by_definition(const plain_graph *plain) {
    size_t size = plain->vertices;
    double **hops = test_allocate(size, sizeof *hops), *sums = test_allocate(size, sizeof *sums);
    double *paths = test_allocate(size * size, sizeof *paths);
    for (uint32_t s = 0; s < size; s++) {
        hops[s] = plain_hops(plain, s);
        paths[s * size + s] = 1;
        for (uint32_t level = 0, goes_on = true; goes_on; level++) {
            goes_on = false;
            for (const plain_arc *arc = plain->arcs; arc < plain->arcs + plain->arc_count; arc++)
                if (hops[s][arc->source] == level && hops[s][arc->target] == level + 1) {
                    paths[s * size + arc->target] += paths[s * size + arc->source];
                    goes_on = true;
                }
        }
    }
    for (size_t s = 0; s < size; s++)
        for (size_t v = 0; v < size; v++)
            for (size_t t = 0; t < size && v != s; t++)
                if (t != v && isfinite(hops[s][t]) && hops[s][v] + hops[v][t] == hops[s][t])
                    sums[v] += paths[s * size + v] * paths[v * size + t] / paths[s * size + t] /
                               (plain->directed ? 1 : 2);
    return sums;
}

static weir_row *run(weir_graph *graph, uint32_t samples, uint64_t seed) {
    weir_result *result = NULL;
    ASSERT_OK(weir_betweenness(graph, &(weir_betweenness_options){samples, .seed = seed}, &result,
                               &error));
    return take_rows(result, weir_graph_describe(graph)->vertices);
}

static void require_near(double value, double expected, double precision, uint32_t position) {
    REQUIRE(fabs(value - expected) <= precision * expected, "position %u has %.17g, not %.17g",
            position, value, expected);
}

static void keep_note(void *data, const char *text) {
    *(char **)data = test_format("%s", text);
}

START_TEST(small_graphs_agree_with_the_definition) {
    sample_recipe recipe = varied_recipe(_i);
    recipe.size = 20 + recipe.size / 8;
    fixture fixture = fixture_open(sample_make(recipe));
    const double *sums = by_definition(&fixture.plain);
    const weir_row *rows = run(fixture.graph, _i % 2 ? 0 : UINT32_MAX, (uint64_t)_i);
    for (uint32_t i = 0; i < fixture.plain.vertices; i++)
        require_near(rows[i].real, sums[i], 1e-12, i);
    fixture_close(&fixture);
}
END_TEST

START_TEST(graphs_with_no_edge_work) {
    fixture fixture =
        fixture_open((sample){.listed = 3 * (size_t)_i, .vertices = (uint64_t[]){9, 4, 7}});
    for (uint32_t samples = 0; samples < 3; samples++) {
        const weir_row *rows = run(fixture.graph, samples, 0);
        for (uint32_t i = 0; i < fixture.plain.vertices; i++)
            ck_assert_double_eq(rows[i].real, 0);
    }
    fixture_close(&fixture);
}
END_TEST

/* Two chains of equal length lead from the first vertex to the last. Each link of one is 255 arcs,
 * so 255^160, or over 2^1279, paths reach the end along it. If the other's links are one arc, it
 * has next to no share in that pair; if they are alike but the first is doubled, two thirds. */
START_TEST(counts_of_paths_may_pass_the_range_of_a_double) {
    enum { LINKS = 160, ARCS = 255, LAST = 2 * LINKS - 1 };
    sample chains = {.sources = test_allocate((size_t)3 * LINKS * ARCS, 8),
                     .targets = test_allocate((size_t)3 * LINKS * ARCS, 8),
                     .options.duplicates = WEIR_DUPLICATES_KEEP};
    for (uint64_t link = 0; link < 2 * (uint64_t)LINKS; link++) {
        uint64_t hop = link / 2, side = link % 2;
        int arcs = side == 0 ? ARCS : _i == 0 ? 1 : hop == 0 ? 2 * ARCS : ARCS;
        for (int arc = 0; arc < arcs; arc++) {
            chains.sources[chains.edges] = hop ? link - 1 : 0;
            chains.targets[chains.edges++] = MIN(link + 1, LAST);
        }
    }
    fixture fixture = fixture_open(chains);
    const weir_row *rows = run(fixture.graph, 0, 0);
    for (uint32_t i = 1; i < LAST; i++) {
        uint32_t hops = (i + 1) / 2;
        double share = _i == 0 ? i % 2 : i % 2 ? 1.0 / 3 : 2.0 / 3;
        require_near(rows[i].real, hops * (LINKS - hops) - 1 + share, 1e-10, i);
    }
    fixture_close(&fixture);
}
END_TEST

START_TEST(over_seeds_there_is_no_bias_and_the_error_is_as_the_note_says) {
    enum { SEEDS = 100 };
    const sample_shape shapes[] = {SHAPE_GRID, SHAPE_SKEWED};
    sample sample = sample_make((sample_recipe){
        shapes[_i], 100, .options.direction = _i ? WEIR_DIRECTED : WEIR_UNDIRECTED});
    char *note = NULL;
    weir_graph *graph =
        open_alone(store_sample(&sample), (weir_context_options){.note = keep_note, .data = &note});
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    const weir_row *exact = run(graph, 0, 0);
    double *means = test_allocate(vertices, sizeof *means), stated = 0, found = 0, bias = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const weir_row *rows = run(graph, _i ? 8 : 60, seed);
        stated += pow(strtod(strstr(note, "error of ") + strlen("error of "), NULL), 2) / SEEDS;
        for (uint32_t i = 0; i < vertices; i++) {
            found += pow(rows[i].real - exact[i].real, 2) / vertices / SEEDS;
            means[i] += rows[i].real / SEEDS;
        }
    }
    for (uint32_t i = 0; i < vertices; i++)
        bias += pow(means[i] - exact[i].real, 2) / vertices;
    ck_assert_double_eq_tol(sqrt(found / stated), 1, 0.1);
    ck_assert_double_lt(bias, 3 * found / SEEDS);
    close_alone(graph);
}
END_TEST

START_TEST(the_bytes_do_not_depend_on_the_threads_or_the_budget) {
    sample sample =
        sample_make((sample_recipe){SHAPE_HUBS, 300000, .ids = IDS_GAPPED,
                                    .options = {WEIR_UNDIRECTED, .order = WEIR_ORDER_DEGREE}});
    const char *path = store_sample(&sample);
    weir_graph *graph = open_alone(path, (weir_context_options){.threads = 1});
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    const weir_row *expected = run(graph, 2, 1);
    close_alone(graph);
    graph = open_alone(path, (weir_context_options){0});
    for (int paged = 0; paged < 2; paged++) {
        weir_memory_needs needs;
        ASSERT_OK(weir_betweenness_needs(graph, &needs, &error));
        if (paged)
            fixture_leave(&(fixture){weir_graph_context(graph), .graph = graph}, needs.least);
        const weir_row *rows = run(graph, 2, 1);
        double total = 0;
        for (uint32_t i = 0; i < vertices; i++) {
            require_near(rows[i].real, expected[i].real, 0, i);
            total += rows[i].real;
        }
        ck_assert_double_gt(total, 0);
        ck_assert_int_eq(weir_context_stats(weir_graph_context(graph)).bytes_written > 0, paged);
    }
    close_alone(graph);
}
END_TEST

/* From a source at s, a vertex of a path has all that lie beyond it. */
START_TEST(a_long_path_costs_only_its_arcs) {
    enum { SIZE = 50000 };
    fixture fixture = fixture_open(
        sample_make((sample_recipe){SHAPE_PATH, SIZE, .options.direction = WEIR_UNDIRECTED}));
    const weir_row *rows = run(fixture.graph, 1, 0);
    uint32_t source = 1;
    while (source < SIZE - 1 && rows[source].real > 0)
        source++;
    for (uint32_t i = 0; i < SIZE; i++)
        require_near(rows[i].real,
                     0.5 * SIZE *
                         (i < source   ? i
                          : i > source ? SIZE - 1 - i
                                       : 0),
                     0, i);
    ck_assert_uint_lt(weir_context_stats(fixture.context).arcs, 4 * fixture.plain.arc_count);
    fixture_close(&fixture);
}
END_TEST

static bool has_been_warned(void *data, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    return *(char **)data != NULL;
}

/* Its 2.5e11 levels are days of work on any machine. */
START_TEST(a_job_of_days_says_so_and_can_be_cancelled) {
    sample path =
        sample_make((sample_recipe){SHAPE_PATH, 700000, .options.order = WEIR_ORDER_INPUT});
    char *warning = NULL;
    weir_graph *graph =
        open_alone(store_sample(&path), (weir_context_options){.warning = keep_note,
                                                               .progress = has_been_warned,
                                                               .data = &warning});
    weir_result *result = NULL;
    ASSERT_FAILS(weir_betweenness(graph, NULL, &result, &error), WEIR_CANCELLED, "");
    ck_assert_msg(strstr(warning, "from 700000 sources will take") && strstr(warning, "--samples"),
                  "%s", warning);
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("betweenness");
    tcase_add_loop_test(tests, small_graphs_agree_with_the_definition, 0, VARIED_RECIPES / 2);
    tcase_add_loop_test(tests, graphs_with_no_edge_work, 0, 2);
    tcase_add_loop_test(tests, counts_of_paths_may_pass_the_range_of_a_double, 0, 2);
    tcase_add_loop_test(tests, over_seeds_there_is_no_bias_and_the_error_is_as_the_note_says, 0, 2);
    tcase_add_test(tests, the_bytes_do_not_depend_on_the_threads_or_the_budget);
    tcase_add_test(tests, a_long_path_costs_only_its_arcs);
    Suite *suite = suite_create("betweenness");
    suite_add_tcase(suite, tests);
    tcase_add_test(add_exhaustive_case(suite), a_job_of_days_says_so_and_can_be_cancelled);
    return suite;
}
