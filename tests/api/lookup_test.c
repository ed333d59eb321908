/* Neighbours by id. */
#include "fixture.h"

#include <stdlib.h>

static int compare_neighbours(const void *first, const void *second) {
    const weir_neighbour *one = first, *other = second;
    if (one->id != other->id)
        return one->id < other->id ? -1 : 1;
    return (one->weight > other->weight) - (one->weight < other->weight);
}

static void check_vertex(weir_lookup *lookup, const plain_graph *plain, uint32_t vertex) {
    const weir_neighbour *neighbours = NULL;
    size_t count = 0;
    ASSERT_OK(weir_lookup_neighbours(lookup, plain->ids[vertex], &neighbours, &count, &error));
    REQUIRE(count == plain->starts[vertex + 1] - plain->starts[vertex], "a wrong degree");
    for (size_t i = 1; i < count; i++)
        REQUIRE(neighbours[i - 1].id <= neighbours[i].id, "the ids do not rise");

    /* Repeats that were kept come in any order of weight. */
    weir_neighbour *sorted = test_allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = neighbours[i];
    qsort(sorted, count, sizeof *sorted, compare_neighbours);
    const plain_arc *arcs = plain->arcs + plain->starts[vertex];
    for (size_t i = 0; i < count; i++)
        REQUIRE(sorted[i].id == plain->ids[arcs[i].target] &&
                    sorted[i].weight == (plain->weighted ? arcs[i].weight : 1),
                "neighbour %zu of position %u is wrong", i, vertex);
}

START_TEST(neighbours_are_those_of_the_edge_list) {
    fixture fixture = fixture_open(sample_make(varied_recipe(_i * 5 % VARIED_RECIPES)));
    weir_lookup *lookup = NULL;
    ASSERT_OK(weir_lookup_create(fixture.graph, &lookup, &error));
    uint32_t vertices = fixture.plain.vertices;
    for (uint32_t vertex = 0; vertex < vertices; vertex += 1 + vertices / 50)
        check_vertex(lookup, &fixture.plain, vertex);
    weir_lookup_free(lookup);
    fixture_close(&fixture);
}
END_TEST

static uint32_t largest_hub(const plain_graph *plain) {
    uint32_t hub = 0;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        if (plain->starts[vertex + 1] - plain->starts[vertex] >
            plain->starts[hub + 1] - plain->starts[hub])
            hub = vertex;
    return hub;
}

START_TEST(a_short_budget_keeps_the_ids_on_disk_and_names_what_a_hub_needs) {
    sample sample =
        sample_make((sample_recipe){.shape = SHAPE_HUBS, .size = 500000, .ids = IDS_SPARSE});
    plain_graph plain = plain_build(&sample);
    const char *path = store_sample(&sample);
    uint32_t hub = largest_hub(&plain);
    weir_graph *graph = open_alone(path, (weir_context_options){.memory = 8 * MIB});
    weir_lookup *lookup = NULL;
    ASSERT_OK(weir_lookup_create(graph, &lookup, &error));
    ck_assert_uint_gt(weir_context_stats(weir_graph_context(graph)).bytes_written, 0);

    const weir_neighbour *neighbours = NULL;
    size_t count = 0;
    weir_error refusal;
    ck_assert_int_eq(weir_lookup_neighbours(lookup, plain.ids[hub], &neighbours, &count, &refusal),
                     WEIR_OVER_BUDGET);
    for (uint32_t vertex = 0; vertex < plain.vertices; vertex += 9973)
        if (vertex != hub)
            check_vertex(lookup, &plain, vertex);
    weir_lookup_free(lookup);
    close_alone(graph);

    graph = open_alone(path, (weir_context_options){.memory = refusal.least_memory});
    ASSERT_OK(weir_lookup_create(graph, &lookup, &error));
    check_vertex(lookup, &plain, hub);
    weir_lookup_free(lookup);
    close_alone(graph);
}
END_TEST

START_TEST(a_lookup_outlasts_its_failures_and_other_runs) {
    fixture fixture = fixture_open(
        (sample){.edges = 2, .sources = (uint64_t[]){7, 7}, .targets = (uint64_t[]){9, 3}});
    weir_lookup *lookup = NULL;
    weir_result *components = NULL;
    const weir_neighbour *neighbours = NULL;
    size_t count = 1;
    ASSERT_OK(weir_lookup_create(fixture.graph, &lookup, &error));
    ASSERT_FAILS(weir_lookup_neighbours(lookup, 8, &neighbours, &count, &error), WEIR_NOT_FOUND,
                 "vertex 8");
    ck_assert(!neighbours && count == 0);
    weir_cancel(fixture.context);
    ASSERT_FAILS(weir_lookup_neighbours(lookup, 7, &neighbours, &count, &error), WEIR_CANCELLED,
                 "cancelled");
    weir_resume(fixture.context);
    ASSERT_OK(weir_wcc(fixture.graph, &components, &error));
    ASSERT_OK(weir_lookup_neighbours(lookup, 7, &neighbours, &count, &error));
    ck_assert(count == 2 && neighbours[0].id == 3 && neighbours[1].id == 9);
    weir_result_free(components);
    weir_lookup_free(lookup);
    fixture_close(&fixture);
}
END_TEST

/* It reads the index, the degree and the list. */
START_TEST(a_lookup_in_memory_does_not_search_the_disk) {
    fixture fixture = fixture_open(
        sample_make((sample_recipe){.shape = SHAPE_GRID, .size = 40000, .ids = IDS_SPARSE}));
    weir_lookup *lookup = NULL;
    ASSERT_OK(weir_lookup_create(fixture.graph, &lookup, &error));
    uint64_t before = weir_context_stats(fixture.context).bytes_read;
    check_vertex(lookup, &fixture.plain, 12345);
    ck_assert_uint_le(weir_context_stats(fixture.context).bytes_read - before, 16 * KIB);
    weir_lookup_free(lookup);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("lookup");
    TCase *tests = tcase_create("lookup");
    tcase_add_loop_test(tests, neighbours_are_those_of_the_edge_list, 0, 2 * SHAPE_COUNT);
    tcase_add_test(tests, a_lookup_outlasts_its_failures_and_other_runs);
    tcase_add_test(tests, a_lookup_in_memory_does_not_search_the_disk);
    suite_add_tcase(suite, tests);
    tcase_add_test(add_exhaustive_case(suite),
                   a_short_budget_keeps_the_ids_on_disk_and_names_what_a_hub_needs);
    return suite;
}
