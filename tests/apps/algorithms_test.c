/* The built-in algorithms against textbook ones, on seeded random graphs and on small ones whose
 * answers can be seen at a glance. */
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

static void check_pagerank(const fixture *fixture, weir_pagerank_options options) {
    const plain_graph *plain = &fixture->plain;
    double precision = options.single_precision ? 1e-4 : 1e-10;
    double residual = NAN, expected_residual = NAN;
    const double *expected = plain_pagerank(plain, &options, &expected_residual, &(uint32_t){0});
    weir_result *result = NULL;
    ASSERT_OK(weir_pagerank(fixture->graph, &options, &result, &residual, &error));
    const weir_row *rows = take_rows(result, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        REQUIRE(rows[vertex].id == plain->ids[vertex] &&
                    fabs(rows[vertex].real - expected[vertex]) <= precision * expected[vertex],
                "position %u has rank %.17g, not %.17g", vertex, rows[vertex].real,
                expected[vertex]);
    ck_assert_double_eq_tol(residual, expected_residual, precision);
}

static weir_result *search(const fixture *fixture, bool weighted, weir_search_options options) {
    weir_result *result = NULL;
    ASSERT_OK((weighted ? weir_sssp : weir_bfs)(fixture->graph, &options, &result, &error));
    return result;
}

/* `path` must follow `parents` back from `target`. */
static void check_path(const plain_graph *plain, weir_result *path, uint32_t target,
                       const double *distances, const uint32_t *parents) {
    uint64_t length = 1;
    for (uint32_t at = target; parents[at] != WEIR_NONE && parents[at] != at; at = parents[at])
        length++;
    const weir_row *rows = take_rows(path, length);
    for (uint32_t at = target; length-- > 0; at = parents[at])
        REQUIRE(rows[length].id == plain->ids[at] && rows[length].real == distances[at],
                "step %ju of the path to position %u is not position %u", (uintmax_t)length, target,
                at);
}

static void check_search(const fixture *fixture, bool weighted, uint64_t source_id,
                         weir_along along) {
    const plain_graph seen = plain_along(&fixture->plain, along), *plain = &seen;
    uint32_t source = plain_position(plain, source_id);
    const double *distances = (weighted ? plain_distances : plain_hops)(plain, source);
    const uint32_t *parents =
        plain_parents(plain, read_positions(fixture->graph), source, distances, weighted);

    weir_search_options options = {.source = source_id, .along = along};
    const weir_row *rows = take_rows(search(fixture, weighted, options), plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        REQUIRE(rows[vertex].id == plain->ids[vertex] && rows[vertex].real == distances[vertex],
                "position %u is at %.17g, not %.17g", vertex, rows[vertex].real, distances[vertex]);

    uint64_t random = source;
    uint32_t target = (uint32_t)random_below(&random, plain->vertices);
    options.parents = true;
    weir_result *tree = search(fixture, weighted, options), *path = NULL;
    ASSERT_OK(weir_result_path(tree, plain->ids[target], true, &path, &error));
    check_path(plain, path, target, distances, parents);
    rows = take_rows(tree, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        REQUIRE(
            rows[vertex].real == distances[vertex] &&
                (isinf(distances[vertex]) || rows[vertex].parent == plain->ids[parents[vertex]]),
            "position %u does not have position %u as its parent", vertex, parents[vertex]);

    options = (weir_search_options){
        .source = source_id, .has_target = true, .target = plain->ids[target], .along = along};
    check_path(plain, search(fixture, weighted, options), target, distances, parents);
}

static void check_structure(const fixture *fixture) {
    const plain_graph *plain = &fixture->plain;
    weir_result *result = NULL;
    for (int strong = 0; strong < 2; strong++) {
        const uint32_t *labels = (strong ? plain_strong_components : plain_components)(plain);
        ASSERT_OK((strong ? weir_scc : weir_wcc)(fixture->graph, &result, &error));
        const weir_row *rows = take_rows(result, plain->vertices);
        for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
            REQUIRE(rows[vertex].id == plain->ids[vertex] &&
                        rows[vertex].integer == plain->ids[labels[vertex]],
                    "position %u is not in the %s component of position %u", vertex,
                    strong ? "strong" : "weak", labels[vertex]);
    }
    const double *cores = plain_cores(plain);
    ASSERT_OK(weir_kcore(fixture->graph, &result, &error));
    const weir_row *rows = take_rows(result, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        REQUIRE(rows[vertex].id == plain->ids[vertex] && rows[vertex].real == cores[vertex],
                "position %u has core number %g, not %g", vertex, rows[vertex].real, cores[vertex]);
}

static void check_every_algorithm(const fixture *fixture, uint64_t source) {
    check_pagerank(fixture, (weir_pagerank_options){.iterations = 3});
    check_search(fixture, false, source, WEIR_OUT_ARCS);
    check_search(fixture, true, source, WEIR_OUT_ARCS);
    check_structure(fixture);
}

static void check_pagerank_variants(const fixture *fixture) {
    const plain_graph *plain = &fixture->plain;
    weir_input teleports[] = {{plain->ids[plain->vertices - 1], 2},
                              {plain->ids[0], 0.5},
                              {plain->ids[1], 0},
                              {plain->ids[0], 3}};
    weir_pagerank_options options = {.iterations = 4};
    check_pagerank(fixture, options);
    options.weighted = plain->weighted;
    options.single_precision = true;
    check_pagerank(fixture, options);
    options.single_precision = false;
    options.damping = 0.6;
    options.teleports = teleports;
    options.teleport_count = LENGTH(teleports);
    check_pagerank(fixture, options);
}

START_TEST(every_algorithm_agrees_with_the_textbook) {
    sample sample = sample_make(varied_recipe(_i));
    fixture fixture = fixture_open(sample);
    const plain_graph *plain = &fixture.plain;
    check_pagerank_variants(&fixture);
    for (int weighted = 0; weighted < 2; weighted++) {
        check_search(&fixture, weighted, sample.sources[0], WEIR_OUT_ARCS);
        for (weir_along along = 0; along <= WEIR_BOTH_WAYS; along++)
            check_search(&fixture, weighted, plain->ids[plain->arcs[plain->arc_count / 2].source],
                         along);
    }
    check_structure(&fixture);
    fixture_close(&fixture);
}
END_TEST

START_TEST(answers_hold_across_row_blocks_and_source_ranges) {
    sample large = sample_make(large_recipe(_i));
    fixture fixture = fixture_open(large);
    check_every_algorithm(&fixture, large.sources[0]);
    fixture_close(&fixture);
}
END_TEST

/* The isolated vertices make the arrays too large, and cost the textbook little. */
START_TEST(answers_hold_with_state_on_disk) {
    const sample_shape shapes[] = {SHAPE_SKEWED, SHAPE_UNIFORM, SHAPE_ISLANDS};
    sample sample =
        sample_make((sample_recipe){shapes[_i], 20000, 600000, WEIGHTS_MOSTLY_ZERO, IDS_GAPPED,
                                    .options.order = _i ? WEIR_ORDER_INPUT : WEIR_ORDER_DEGREE});
    fixture fixture = fixture_open(sample);
    fixture_starve(&fixture);
    check_structure(&fixture);
    check_search(&fixture, _i, sample.targets[0], _i == 1 ? WEIR_IN_ARCS : WEIR_BOTH_WAYS);
    ck_assert_uint_gt(weir_context_stats(fixture.context).bytes_written, 0);
    fixture_close(&fixture);
}
END_TEST

/* Workers count for the first 131,072 vertices in a byte each. Here there are more, hubs lose more
 * than 255 neighbours at once, and the degrees are stored or, with loops, counted. */
START_TEST(cores_hold_where_workers_count_for_hubs_and_weights_need_no_copy) {
    const uint32_t vertices = 150000, hubs = 5;
    sample skewed = {3 * (size_t)vertices, test_allocate(vertices, 24), test_allocate(vertices, 24),
                     test_allocate(vertices, 24),
                     .options = {WEIR_UNDIRECTED, .order = WEIR_ORDER_DEGREE, .drop_loops = _i}};
    uint64_t random = 1;
    for (size_t edge = 0; edge < skewed.edges; edge++) {
        skewed.sources[edge] = edge / 3;
        skewed.targets[edge] = random_below(&random, edge % 3 ? edge / 3 + 1 : hubs);
        skewed.weights[edge] = (double)(edge % 7);
    }
    fixture fixture = fixture_open(skewed);
    weir_graph *graph = open_alone(store_sample(&skewed), (weir_context_options){.threads = 3});
    weir_result *result = NULL;
    ASSERT_OK(weir_kcore(graph, &result, &error));
    ck_assert_uint_eq(weir_context_stats(weir_graph_context(graph)).bytes_written, 0);
    const weir_row *rows = take_rows(result, vertices);
    const double *cores = plain_cores(&fixture.plain);
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        REQUIRE(rows[vertex].real == cores[vertex], "position %u has core number %g, not %g",
                vertex, rows[vertex].real, cores[vertex]);
    close_alone(graph);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_graph_of_one_edge_or_one_loop_works) {
    fixture fixture = fixture_open((sample){.edges = 1,
                                            .sources = (uint64_t[]){UINT64_MAX},
                                            .targets = (uint64_t[]){_i ? UINT64_MAX : 0}});
    check_every_algorithm(&fixture, UINT64_MAX);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_graph_of_vertices_and_no_edges_works) {
    fixture fixture = fixture_open((sample){.listed = 4, .vertices = (uint64_t[]){9, 4, 9, 700}});
    check_every_algorithm(&fixture, 9);
    fixture_close(&fixture);
}
END_TEST

START_TEST(an_empty_graph_gives_empty_results) {
    fixture fixture = fixture_open((sample){0});
    weir_result *result = NULL, *top = NULL;
    ASSERT_OK(weir_pagerank(fixture.graph, NULL, &result, NULL, &error));
    take_rows(result, 0);
    ASSERT_OK(weir_wcc(fixture.graph, &result, &error));
    ASSERT_OK(weir_result_top(result, 10, &top, NULL, &error));
    take_rows(top, 0);
    take_rows(result, 0);
    ASSERT_FAILS(weir_bfs(fixture.graph, &(weir_search_options){0}, &result, &error),
                 WEIR_NOT_FOUND, "0");
    fixture_close(&fixture);
}
END_TEST

START_TEST(pagerank_tells_an_option_of_zero_from_its_default) {
    fixture fixture = fixture_open(sample_make((sample_recipe){.shape = SHAPE_GRID, .size = 400}));
    check_pagerank(&fixture, _i ? (weir_pagerank_options){.iterations = WEIR_ZERO}
                                : (weir_pagerank_options){.damping = 0.5, .iterations = 9});
    check_pagerank(&fixture,
                   (weir_pagerank_options){.damping = _i ? 1 : WEIR_ZERO, .iterations = 4});
    fixture_close(&fixture);
}
END_TEST

/* All but 50 are at distance 1. 40 is entered from 50; 10, 20 and 30 hang off it by weightless
 * arcs and form a cycle, which taking each one's least neighbour would cut off from the source. */
START_TEST(weightless_cycles_and_chains_still_give_a_tree) {
    fixture fixture =
        fixture_open((sample){.edges = 9,
                              .sources = (uint64_t[]){50, 40, 40, 30, 20, 10, 10, 10, 20},
                              .targets = (uint64_t[]){40, 30, 20, 10, 10, 20, 30, 40, 20},
                              .weights = (double[]){1, 0, 0, 0, 0, 0, 0, 0, 0}});
    const uint64_t parents[] = {20, 40, 40, 50, 50};
    const weir_row *rows =
        take_rows(search(&fixture, true, (weir_search_options){.source = 50, .parents = true}), 5);
    for (size_t i = 0; i < LENGTH(parents); i++)
        ck_assert_uint_eq(rows[i].parent, parents[i]);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_search_stops_early_at_its_target) {
    fixture fixture = fixture_open(sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 2000}));
    take_rows(search(&fixture, _i, (weir_search_options){.has_target = true, .target = 3}), 4);
    ck_assert_uint_lt(weir_context_stats(fixture.context).rounds, 100);
    fixture_close(&fixture);
}
END_TEST

/* By rising `real`, and then by id. */
static int compare_rows(const void *first, const void *second) {
    const weir_row *a = first, *b = second;
    if (a->real != b->real)
        return a->real < b->real ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* `sign` is 1 if the least values are best, and -1 if the greatest are. */
static void check_top(weir_result *result, weir_row *candidates, size_t count, double sign) {
    for (size_t i = 0; i < count; i++)
        candidates[i].real *= sign;
    qsort(candidates, count, sizeof *candidates, compare_rows);
    const uint64_t requests[] = {1, 10, UINT64_MAX};
    for (size_t request = 0; request < LENGTH(requests); request++) {
        weir_result *top = NULL;
        uint64_t among = 0, length = MIN(requests[request], count);
        ASSERT_OK(weir_result_top(result, requests[request], &top, &among, &error));
        ck_assert_uint_eq(among, count);
        const weir_row *rows = take_rows(top, length);
        for (size_t i = 0; i < length; i++)
            REQUIRE(rows[i].id == candidates[i].id && rows[i].real == sign * candidates[i].real,
                    "place %zu has id %ju, not %ju", i, (uintmax_t)rows[i].id,
                    (uintmax_t)candidates[i].id);
    }
    weir_result_free(result);
}

/* Every vertex with a finite value is a candidate. */
static void check_top_vertices(weir_result *result, double sign) {
    size_t count = weir_result_describe(result)->rows, reached = 0;
    weir_row *rows = test_allocate(count, sizeof *rows);
    ASSERT_OK(weir_result_read(result, 0, count, rows, &error));
    for (size_t i = 0; i < count; i++)
        if (isfinite(rows[i].real))
            rows[reached++] = rows[i];
    check_top(result, rows, reached, sign);
}

START_TEST(top_gives_the_best_rows_with_ties_in_id_order) {
    sample sample = sample_make((sample_recipe){.shape = _i ? SHAPE_ISLANDS : SHAPE_HUBS,
                                                .size = 900,
                                                .isolated = 30,
                                                .weights = WEIGHTS_MOSTLY_ZERO,
                                                .ids = IDS_SPARSE,
                                                .options.order = WEIR_ORDER_DEGREE});
    fixture fixture = fixture_open(sample);
    weir_result *result = NULL;
    ASSERT_OK(weir_pagerank(fixture.graph, NULL, &result, NULL, &error));
    check_top_vertices(result, -1);
    weir_search_options options = {.source = sample.sources[0]};
    check_top_vertices(search(&fixture, false, options), 1);
    check_top_vertices(search(&fixture, true, options), 1);

    const uint32_t *labels = plain_components(&fixture.plain);
    weir_row *groups = test_allocate(fixture.plain.vertices, sizeof *groups);
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < fixture.plain.vertices; vertex++)
        groups[labels[vertex]].real++;
    for (uint32_t vertex = 0; vertex < fixture.plain.vertices; vertex++)
        if (labels[vertex] == vertex)
            groups[count++] =
                (weir_row){.id = fixture.plain.ids[vertex], .real = groups[vertex].real};
    ASSERT_OK(weir_wcc(fixture.graph, &result, &error));
    check_top(result, groups, count, -1);
    fixture_close(&fixture);
}
END_TEST

/* 11 -> 22 -> 33, and 44 -> 55. */
static fixture open_two_paths(double *weights) {
    return fixture_open((sample){.edges = 3,
                                 .sources = (uint64_t[]){11, 22, 44},
                                 .targets = (uint64_t[]){22, 33, 55},
                                 .weights = weights});
}

START_TEST(a_row_is_found_by_its_id) {
    fixture fixture = open_two_paths(NULL);
    weir_result *hops =
        search(&fixture, false, (weir_search_options){.source = 11, .parents = true});
    weir_row row;
    ASSERT_OK(weir_result_find(hops, 33, &row, &error));
    ck_assert(row.id == 33 && row.integer == 2 && row.parent == 22);
    ASSERT_FAILS(weir_result_find(hops, 34, &row, &error), WEIR_NOT_FOUND, "34");
    weir_result_free(hops);
    fixture_close(&fixture);
}
END_TEST

START_TEST(counts_are_ranked_exactly_beyond_what_a_double_holds) {
    fixture fixture = open_two_paths(NULL);
    weir_result *counts = NULL, *top = NULL;
    ASSERT_OK(result_blank(fixture.graph, WEIR_COUNTS, false, &counts, &error));
    const uint32_t *positions = read_positions(fixture.graph);
    uint64_t *values = array_entries(counts->values.entries);
    for (uint32_t index = 0; index < 5; index++)
        values[index] = UINT64_MAX - 4 + positions[index];
    ASSERT_OK(weir_result_top(counts, 2, &top, NULL, &error));
    const weir_row *rows = take_rows(top, 2);
    ck_assert(rows[0].id == 55 && rows[0].integer == UINT64_MAX);
    ck_assert(rows[1].id == 44 && rows[1].integer == UINT64_MAX - 1);
    weir_result_free(counts);
    fixture_close(&fixture);
}
END_TEST

START_TEST(an_absent_source_target_or_teleport_is_named) {
    fixture fixture = open_two_paths(NULL);
    weir_result *result = NULL;
    weir_search_options from = {.source = 987654};
    weir_search_options to = {.source = 11, .has_target = true, .target = 987654};
    weir_pagerank_options ranking = {0};
    ranking.teleports = &(weir_input){987654, 1};
    ranking.teleport_count = 1;
    ASSERT_FAILS(weir_bfs(fixture.graph, &from, &result, &error), WEIR_NOT_FOUND, "987654");
    ASSERT_FAILS(weir_sssp(fixture.graph, &from, &result, &error), WEIR_NOT_FOUND, "987654");
    ASSERT_FAILS(weir_bfs(fixture.graph, &to, &result, &error), WEIR_NOT_FOUND, "987654");
    ASSERT_FAILS(weir_pagerank(fixture.graph, &ranking, &result, NULL, &error), WEIR_NOT_FOUND,
                 "987654");
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_negative_weight_out_of_reach_stops_only_weighted_algorithms) {
    fixture fixture = open_two_paths((double[]){1, 2, -2.5});
    weir_result *result = NULL;
    weir_pagerank_options ranking = {.iterations = 2, .weighted = true};
    ASSERT_FAILS(weir_sssp(fixture.graph, &(weir_search_options){.source = 11}, &result, &error),
                 WEIR_BAD_INPUT, "-2.5");
    ASSERT_FAILS(weir_pagerank(fixture.graph, &ranking, &result, NULL, &error), WEIR_BAD_INPUT,
                 "-2.5");
    ranking.weighted = false;
    check_pagerank(&fixture, ranking);
    check_search(&fixture, false, 44, WEIR_OUT_ARCS);
    fixture_close(&fixture);
}
END_TEST

START_TEST(pagerank_refuses_what_it_cannot_do) {
    const struct {
        weir_pagerank_options options;
        weir_status status;
        const char *words;
    } cases[] = {
        {{.tolerance = 1e-12, .max_iterations = 3}, WEIR_NOT_CONVERGED, "3"},
        {{.iterations = 3, .weighted = true}, WEIR_BAD_INPUT, "weight"},
        {{.damping = 1.5, .max_iterations = 3}, WEIR_BAD_ARGUMENT, "damping"},
        {{.tolerance = 1e-3, .iterations = 3}, WEIR_BAD_ARGUMENT, "iterations"},
        {{.iterations = -2}, WEIR_BAD_ARGUMENT, "iterations"},
        {{.damping = NAN, .max_iterations = 3}, WEIR_BAD_ARGUMENT, "damping"},
        {{.teleports = &(weir_input){11, 0}, .teleport_count = 1}, WEIR_BAD_INPUT, "positive"},
    };
    fixture fixture = open_two_paths(NULL);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        weir_result *result = (weir_result *)&fixture;
        ASSERT_FAILS(weir_pagerank(fixture.graph, &cases[i].options, &result, NULL, &error),
                     cases[i].status, cases[i].words);
        ck_assert_ptr_null(result);
    }
    fixture_close(&fixture);
}
END_TEST

/* A float cannot hold a rank divided by the first weight, nor a double twice the second. */
START_TEST(extreme_weights_give_right_ranks_or_a_refusal) {
    double weight = _i ? 1e50 : 1e308;
    fixture fixture = fixture_open((sample){.edges = 3,
                                            .sources = (uint64_t[]){1, 2, 3},
                                            .targets = (uint64_t[]){2, 3, 1},
                                            .weights = (double[]){weight, weight, weight},
                                            .options.direction = WEIR_UNDIRECTED});
    weir_pagerank_options options = {.iterations = 5, .weighted = true, .single_precision = _i};
    weir_result *result = NULL;
    weir_status status = weir_pagerank(fixture.graph, &options, &result, NULL, NULL);
    if (status == WEIR_OK) {
        double rank = take_rows(result, 3)->real;
        ck_assert_double_eq_tol(rank, 1.0 / 3, 1e-4);
    } else {
        ck_assert_int_eq(status, WEIR_BAD_INPUT);
    }
    fixture_close(&fixture);
}
END_TEST

START_TEST(parents_for_a_path_leave_the_lists_beyond_it_unread) {
    fixture fixture = fixture_open(
        sample_make((sample_recipe){SHAPE_OUT_STAR, 5000, .options.direction = WEIR_UNDIRECTED}));
    const plain_graph *plain = &fixture.plain;
    uint32_t hub = 0;
    while (plain->starts[hub + 1] - plain->starts[hub] < 1000)
        hub++;
    weir_search_options options = {plain->ids[hub ? 0 : 1], .has_target = true,
                                   .target = plain->ids[hub]};
    take_rows(search(&fixture, false, options), 2);
    ck_assert_uint_lt(weir_context_stats(fixture.context).arcs, 1000);
    fixture_close(&fixture);
}
END_TEST

/* Every arc but the first is lost in rounding, so each vertex is a step of the flat search. */
START_TEST(a_long_flat_search_reads_its_lists_once) {
    sample sample = sample_make((sample_recipe){SHAPE_PATH, 2000, .weights = WEIGHTS_REAL});
    sample.weights[0] = 1e30;
    fixture fixture = fixture_open(sample);
    weir_search_options options = {.source = sample.sources[0], .parents = true};
    ck_assert(take_rows(search(&fixture, true, options), 2000)[1999].parent == 1998);
    ck_assert_uint_lt(weir_context_stats(fixture.context).bytes_read,
                      4 * weir_graph_describe(fixture.graph)->bytes);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_distance_that_overflows_is_not_taken_for_no_path) {
    fixture fixture = fixture_open((sample){.edges = 4,
                                            .sources = (uint64_t[]){1, 2, 3, 5},
                                            .targets = (uint64_t[]){2, 3, 4, 1},
                                            .weights = (double[]){1e308, 1e308, 1, 1}});
    weir_search_options options = {.source = 1, .has_target = true, .target = 5};
    ck_assert(isinf(take_rows(search(&fixture, true, options), 1)->real));
    weir_result *path = NULL;
    options.target = 4;
    ASSERT_FAILS(weir_sssp(fixture.graph, &options, &path, &error), WEIR_BAD_INPUT, "too great");
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("algorithms");
    tcase_add_loop_test(tests, every_algorithm_agrees_with_the_textbook, 0, VARIED_RECIPES);
    tcase_add_loop_test(tests, answers_hold_across_row_blocks_and_source_ranges, 0, LARGE_RECIPES);
    tcase_add_loop_test(tests, cores_hold_where_workers_count_for_hubs_and_weights_need_no_copy, 0,
                        2);
    tcase_add_loop_test(tests, a_graph_of_one_edge_or_one_loop_works, 0, 2);
    tcase_add_test(tests, a_graph_of_vertices_and_no_edges_works);
    tcase_add_test(tests, an_empty_graph_gives_empty_results);
    tcase_add_loop_test(tests, pagerank_tells_an_option_of_zero_from_its_default, 0, 2);
    tcase_add_test(tests, parents_for_a_path_leave_the_lists_beyond_it_unread);
    tcase_add_test(tests, a_long_flat_search_reads_its_lists_once);
    tcase_add_test(tests, a_distance_that_overflows_is_not_taken_for_no_path);
    tcase_add_test(tests, weightless_cycles_and_chains_still_give_a_tree);
    tcase_add_loop_test(tests, a_search_stops_early_at_its_target, 0, 2);
    tcase_add_loop_test(tests, top_gives_the_best_rows_with_ties_in_id_order, 0, 2);
    tcase_add_test(tests, a_row_is_found_by_its_id);
    tcase_add_test(tests, counts_are_ranked_exactly_beyond_what_a_double_holds);
    tcase_add_test(tests, an_absent_source_target_or_teleport_is_named);
    tcase_add_test(tests, a_negative_weight_out_of_reach_stops_only_weighted_algorithms);
    tcase_add_test(tests, pagerank_refuses_what_it_cannot_do);
    tcase_add_loop_test(tests, extreme_weights_give_right_ranks_or_a_refusal, 0, 2);
    Suite *suite = suite_create("algorithms");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite), answers_hold_with_state_on_disk, 0, 3);
    return suite;
}
