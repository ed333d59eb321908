/* How many bytes a search moves: little more under a small budget, and none the second time. */
#include "fixture.h"

#define MOST_STORES 20 /* the bytes that a search may move, in sizes of its store */

static uint64_t bytes_moved(weir_graph *graph) {
    weir_stats stats = weir_context_stats(weir_graph_context(graph));
    return stats.bytes_read + stats.bytes_written;
}

static sample make_grid(uint32_t scale) {
    weir_generator generator = {.shape = WEIR_GRID, .scale = scale};
    size_t edges = weir_generator_edges(&generator);
    sample grid = {edges, test_allocate(edges, 8), test_allocate(edges, 8), test_allocate(edges, 8),
                   .options.direction = WEIR_UNDIRECTED};
    weir_generate(&generator, 0, edges, grid.sources, grid.targets, grid.weights);
    return grid;
}

/* From the least budget, by halves and a bit, up to the one that holds everything. */
static void sweep(const char *path, weir_search_options options, bool weighted) {
    weir_graph *graph = open_alone(path, (weir_context_options){0});
    weir_memory_needs needs;
    ASSERT_OK((weighted ? weir_sssp_needs : weir_bfs_needs)(graph, &needs, &error));
    uint64_t most = MOST_STORES * weir_graph_describe(graph)->bytes, first_rows = 0;
    close_alone(graph);
    for (uint64_t budget = needs.least; budget < needs.cached * 3 / 2; budget += budget / 2) {
        weir_result *result = NULL;
        graph = open_alone(path, (weir_context_options){.memory = budget, .threads = 2});
        ASSERT_OK((weighted ? weir_sssp : weir_bfs)(graph, &options, &result, &error));
        uint64_t rows = weir_result_describe(result)->rows;
        first_rows = first_rows ? first_rows : rows;
        REQUIRE(bytes_moved(graph) <= most && rows == first_rows && rows > 1,
                "in %ju bytes it moved %ju, and the most is %ju", (uintmax_t)budget,
                (uintmax_t)bytes_moved(graph), (uintmax_t)most);
        weir_result_free(result);
        close_alone(graph);
    }
}

START_TEST(a_search_of_a_grid_has_no_cliff) {
    sample grid = make_grid(20);
    const char *path = store_sample(&grid);
    for (int weighted = 0; weighted < 2; weighted++)
        sweep(path, (weir_search_options){.source = 300000}, weighted);
}
END_TEST

static uint64_t digest_within(const char *path, uint64_t budget, test_job job) {
    weir_graph *graph = open_alone(path, (weir_context_options){.memory = budget, .threads = 2});
    uint64_t digest = 0;
    ASSERT_OK(job_digest(graph, job, 300500, &digest, &error));
    ck_assert_uint_le(bytes_moved(graph), MOST_STORES * weir_graph_describe(graph)->bytes);
    close_alone(graph);
    return digest;
}

START_TEST(nor_has_one_of_a_grid_in_rows_and_its_answers_are_the_same) {
    sample grid = make_grid(20);
    grid.options.order = WEIR_ORDER_INPUT;
    const char *path = store_sample(&grid);
    for (test_job job = JOB_BFS; job <= JOB_SSSP; job++)
        ck_assert_uint_eq(digest_within(path, 8 * MIB, job), digest_within(path, 256 * MIB, job));
    weir_search_options near = {524800, .has_target = true, .target = 524800 + 330 * 1024};
    for (int weighted = 0; weighted < 2; weighted++) {
        weir_row ends[2];
        for (size_t roomy = 0; roomy < 2; roomy++) {
            weir_result *way = NULL;
            weir_graph *graph =
                open_alone(path, (weir_context_options){.memory = (roomy ? 256 : 8) * MIB});
            ASSERT_OK((weighted ? weir_sssp : weir_bfs)(graph, &near, &way, &error));
            ck_assert_uint_lt(weir_context_stats(weir_graph_context(graph)).arcs, 3 * grid.edges);
            ASSERT_OK(weir_result_read(way, weir_result_describe(way)->rows - 1, 1, &ends[roomy],
                                       &error));
            weir_result_free(way);
            close_alone(graph);
        }
        ck_assert(ends[0].id == near.target && ends[0].real == ends[1].real);
    }
}
END_TEST

START_TEST(nor_have_the_strong_components_of_long_cycles) {
    const uint32_t length = 700, vertices = 1000 * length;
    sample cycles = {vertices, test_allocate(vertices, 8), test_allocate(vertices, 8),
                     .options.direction = WEIR_DIRECTED};
    for (uint32_t vertex = 0; vertex < vertices; vertex++) {
        cycles.sources[vertex] = vertex;
        cycles.targets[vertex] = vertex / length * length + (vertex + 1) % length;
    }
    weir_graph *graph =
        open_alone(store_sample(&cycles), (weir_context_options){.memory = 8 * MIB, .threads = 1});
    weir_result *components = NULL;
    ASSERT_OK(weir_scc(graph, &components, &error));
    ck_assert_uint_le(bytes_moved(graph), 3 * MOST_STORES * weir_graph_describe(graph)->bytes);
    const weir_row *rows = take_rows(components, vertices);
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        REQUIRE(rows[vertex].integer == vertex / length * length, "position %u is in %ju", vertex,
                (uintmax_t)rows[vertex].integer);
    close_alone(graph);
}
END_TEST

START_TEST(nor_has_the_way_along_a_shuffled_path) {
    sample line = sample_make(
        (sample_recipe){SHAPE_PATH, 400000, .weights = WEIGHTS_8_BITS, .ids = IDS_GAPPED});
    const char *path = store_sample(&line);
    for (int weighted = 0; weighted < 2; weighted++)
        sweep(path,
              (weir_search_options){line.sources[0], .has_target = true,
                                    .target = line.targets[line.edges - 1]},
              weighted);
}
END_TEST

START_TEST(a_second_search_reads_nothing_until_the_budget_wants_the_memory) {
    fixture fixture = fixture_open(make_grid(14));
    weir_result *result = NULL;
    uint64_t moved[3];
    for (size_t turn = 0; turn < LENGTH(moved); turn++) {
        void *all = NULL;
        if (turn == 2)
            ASSERT_OK(
                weir_allocate(fixture.context, budget_spare(fixture.context, 0), &all, &error));
        weir_free(fixture.context, all);
        uint64_t before = bytes_moved(fixture.graph);
        ASSERT_OK((_i ? weir_sssp : weir_bfs)(fixture.graph, &(weir_search_options){.source = 77},
                                              &result, &error));
        weir_result_free(result);
        moved[turn] = bytes_moved(fixture.graph) - before;
    }
    ck_assert(moved[0] > 0 && moved[1] == 0 && moved[2] > 0);
    weir_stats stats = weir_context_stats(fixture.context);
    ck_assert_uint_le(stats.peak_memory, stats.memory);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("traffic");
    TCase *tests = tcase_create("traffic"), *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(tests, a_second_search_reads_nothing_until_the_budget_wants_the_memory, 0,
                        2);
    tcase_add_test(exhaustive, a_search_of_a_grid_has_no_cliff);
    tcase_add_test(exhaustive, nor_has_one_of_a_grid_in_rows_and_its_answers_are_the_same);
    tcase_add_test(exhaustive, nor_have_the_strong_components_of_long_cycles);
    tcase_add_test(exhaustive, nor_has_the_way_along_a_shuffled_path);
    suite_add_tcase(suite, tests);
    return suite;
}
