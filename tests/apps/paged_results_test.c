/* Components, parents, paths, top lists and their text, in budgets that no vertex array fits. */
#include "command.h"
#include "fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The isolated vertices spread the others over several windows, and cost the textbook little. */
static const sample_recipe forests[] = {
    {.shape = SHAPE_PATH}, {.shape = SHAPE_ISLANDS, .options.direction = WEIR_UNDIRECTED}};

START_TEST(components_and_their_sizes_match_the_textbook) {
    enum { LISTED = 300000 }; /* too many to sort in memory */
    sample_recipe recipe = forests[_i];
    recipe.size = 20000;
    recipe.isolated = 900000;
    recipe.ids = IDS_GAPPED;
    recipe.options.order = WEIR_ORDER_INPUT;
    fixture fixture = fixture_open(sample_make(recipe));
    const plain_graph *plain = &fixture.plain;
    const uint32_t *expected = plain_components(plain);
    uint32_t *sizes = test_allocate(plain->vertices, sizeof *sizes);
    uint64_t groups = 0, among = 0;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        groups += sizes[expected[vertex]]++ == 0;
    fixture_starve(&fixture);
    weir_result *result = NULL, *top = NULL;
    ASSERT_OK(weir_wcc(fixture.graph, &result, &error));
    ck_assert(array_is_paged(result->values.entries));
    ASSERT_OK(weir_result_top(result, LISTED, &top, &among, &error));
    ck_assert_uint_eq(among, groups);
    const weir_row *rows = take_rows(top, LISTED);
    for (size_t i = 0; i < LISTED; i++)
        REQUIRE(rows[i].integer == sizes[plain_position(plain, rows[i].id)] &&
                    (i == 0 || rows[i - 1].integer > rows[i].integer ||
                     (rows[i - 1].integer == rows[i].integer && rows[i - 1].id < rows[i].id)),
                "place %zu is wrong", i);
    rows = take_rows(result, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        REQUIRE(rows[vertex].id == plain->ids[vertex] &&
                    rows[vertex].integer == plain->ids[expected[vertex]],
                "vertex %u is in the wrong component", vertex);
    fixture_close(&fixture);
}
END_TEST

static const sample_recipe trees[] = {
    {SHAPE_HUBS, 20000, 9, WEIGHTS_NONE, IDS_SPARSE, .options.order = WEIR_ORDER_DEGREE},
    {SHAPE_UNIFORM, 12000, 9, WEIGHTS_MOSTLY_ZERO, IDS_GAPPED, .options.order = WEIR_ORDER_DEGREE},
    {SHAPE_SKEWED, 10000, 9, WEIGHTS_SPREAD, IDS_DENSE,
     .options = {.direction = WEIR_UNDIRECTED, .order = WEIR_ORDER_INPUT}}};

typedef struct answer {
    const plain_graph *graph;
    const double *distances;
    const uint32_t *parents;
} answer;

static void check_row(answer answer, weir_row row, uint32_t vertex) {
    const uint64_t *ids = answer.graph->ids;
    REQUIRE(row.id == ids[vertex] && row.real == answer.distances[vertex] &&
                row.parent == (isinf(row.real) ? row.id : ids[answer.parents[vertex]]),
            "the row of vertex %u is wrong", vertex);
}

START_TEST(parents_paths_and_the_nearest_match_the_textbook) {
    sample sample = sample_make(trees[_i]);
    fixture fixture = fixture_open(sample);
    const plain_graph *plain = &fixture.plain;
    uint32_t source = plain_position(plain, sample.sources[0]), farthest = source;
    answer answer = {plain, (plain->weighted ? plain_distances : plain_hops)(plain, source), NULL};
    answer.parents = plain_parents(plain, read_positions(fixture.graph), source, answer.distances,
                                   plain->weighted);
    uint64_t reached = 0, steps = 1;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++) {
        reached += answer.distances[vertex] < INFINITY;
        if (answer.distances[vertex] < INFINITY &&
            answer.distances[vertex] >= answer.distances[farthest])
            farthest = vertex;
    }
    ck_assert_uint_gt(reached, plain->vertices / 4);

    fixture_starve(&fixture);
    weir_search_options options = {.source = plain->ids[source], .parents = true};
    weir_result *result = NULL, *list = NULL;
    ASSERT_OK((plain->weighted ? weir_sssp : weir_bfs)(fixture.graph, &options, &result, &error));
    ck_assert(array_is_paged(result->values.entries));
    weir_row found;
    ASSERT_OK(weir_result_find(result, plain->ids[farthest], &found, &error));
    check_row(answer, found, farthest);
    ASSERT_OK(weir_result_top(result, reached - 1, &list, NULL, &error));
    const weir_row *rows = take_rows(list, reached - 1);
    for (size_t i = 0; i < reached - 1; i++) {
        check_row(answer, rows[i], plain_position(plain, rows[i].id));
        REQUIRE(i == 0 || rows[i - 1].real < rows[i].real ||
                    (rows[i - 1].real == rows[i].real && rows[i - 1].id < rows[i].id),
                "place %zu is out of order", i);
    }
    weir_result *path = NULL; /* after a read, which gives the parents other numbers */
    ASSERT_OK(weir_result_read(result, 0, 1, &found, &error));
    ASSERT_OK(weir_result_path(result, plain->ids[farthest], true, &path, &error));
    rows = take_rows(result, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        check_row(answer, rows[vertex], vertex);

    options.has_target = true;
    options.target = plain->ids[farthest];
    ASSERT_OK((plain->weighted ? weir_sssp : weir_bfs)(fixture.graph, &options, &list, &error));
    for (uint32_t vertex = farthest; vertex != source; vertex = answer.parents[vertex])
        steps++;
    rows = take_rows(list, steps);
    const weir_row *traced = take_rows(path, steps);
    for (uint32_t vertex = farthest; steps-- > 0; vertex = answer.parents[vertex]) {
        check_row(answer, rows[steps], vertex);
        check_row(answer, traced[steps], vertex);
    }
    fixture_close(&fixture);
}
END_TEST

static weir_status link_to_previous(void *parents, uint32_t first, uint32_t end,
                                    weir_error *error) {
    (void)error;
    for (uint32_t vertex = first; vertex < end; vertex++)
        ((uint32_t *)parents)[vertex] = vertex - (vertex > 0);
    return WEIR_OK;
}

START_TEST(a_path_may_be_too_long_for_memory) {
    enum { STEPS = 100000 };
    fixture fixture = fixture_open(sample_make(
        (sample_recipe){SHAPE_PATH, STEPS, .ids = IDS_SPARSE, .options.order = WEIR_ORDER_INPUT}));
    fixture_starve(&fixture);
    weir_result *result = NULL, *path = NULL;
    ASSERT_OK(result_blank(fixture.graph, WEIR_HOPS, true, &result, &error));
    entry_array *parents = result->parents.entries;
    ASSERT_OK(array_walk(&(array_use){parents, true}, 1, link_to_previous, array_entries(parents),
                         &error));
    const uint64_t *ids = fixture.plain.ids;
    ASSERT_OK(weir_result_path(result, ids[STEPS - 1], true, &path, &error));
    const weir_row *rows = take_rows(path, STEPS);
    for (size_t i = 1; i < STEPS; i++)
        REQUIRE(rows[i].id == ids[i] && rows[i].parent == ids[i - 1], "step %zu is wrong", i);
    weir_result_free(result);
    fixture_close(&fixture);
}
END_TEST

/* A tree whose names, and whose labels, take more than 8M can spare. */
static void write_lists(void) {
    enum { VERTICES = 8000 };
    FILE *edges = fopen(test_path("g"), "w"), *labels = fopen(test_path("labels"), "w"),
         *seeds = fopen(test_path("seeds"), "w");
    ck_assert(edges && labels && seeds);
    uint64_t random = 5;
    for (uint64_t vertex = 1; vertex < VERTICES; vertex++) {
        char texts[2][4096];
        uint64_t ends[] = {vertex, random_below(&random, vertex % 3 ? vertex : 1 + vertex / 999)};
        for (size_t i = 0; i < 2; i++) {
            uintmax_t id = random_next(&(uint64_t){ends[i]});
            (void)sprintf(texts[i], "%jx %0*d", id, ends[i] % 1000 == 1 ? 3000 : (int)(id % 1000),
                          0);
        }
        if (vertex % 500 != 0)
            (void)fprintf(edges, "%s\t%s\t%d\n", texts[0], texts[1], (int)(1 + vertex % 4));
        (void)fprintf(labels, "%s\t%0*ju\n", texts[vertex % 2], 600, (uintmax_t)vertex);
        if (vertex % 500 == 1)
            (void)fprintf(seeds, "%s\t%d\n", texts[0], (int)(vertex % 7));
    }
    ck_assert(fclose(edges) == 0 && fclose(labels) == 0 && fclose(seeds) == 0);
}

START_TEST(text_is_the_same_in_the_least_budget) {
    static const char *const lines[] = {
        "wcc s",
        "bfs s --source \"$(head -1 g | cut -f1)\" --parents --labels labels",
        "pagerank s --iterations 1 --personalize seeds --top 6000 --labels labels",
        "export s",
        "export s --format metis --save-vertices v$memory && cat v$memory",
        "verify s"};
    write_lists();
    shell_output("weir import g --undirected --order degree -o s");
    for (size_t i = 0; i < LENGTH(lines); i++)
        shell_output(test_format("for memory in 8M 1G; do run() { weir \"$@\" --memory $memory; }; "
                                 "(run %s) >$memory 2>notes$memory || { cat notes* >&2; exit 1; }; "
                                 "done; cmp 8M 1G && cmp notes8M notes1G",
                                 lines[i]));
    shell_expect("(cat seeds; echo 77; echo 1,x,y) >more; weir pagerank s --personalize more "
                 "--memory 8M",
                 1, "more:17: \"77\" is not a vertex");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("paged_results");
    tcase_add_loop_test(tests, components_and_their_sizes_match_the_textbook, 0, LENGTH(forests));
    tcase_add_loop_test(tests, parents_paths_and_the_nearest_match_the_textbook, 0, LENGTH(trees));
    tcase_add_test(tests, a_path_may_be_too_long_for_memory);
    tcase_add_test(tests, text_is_the_same_in_the_least_budget);
    Suite *suite = suite_create("paged_results");
    suite_add_tcase(suite, tests);
    return suite;
}
