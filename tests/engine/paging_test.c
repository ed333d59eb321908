/* Vertex state that does not fit in the budget. */
#include "hashing.h"

static const sample_recipe recipe = {.shape = SHAPE_HUBS,
                                     .size = 300000,
                                     .isolated = 300000,
                                     .weights = WEIGHTS_8_BITS,
                                     .options.direction = WEIR_UNDIRECTED};

static uint64_t bytes_written(weir_graph *graph) {
    weir_stats stats = weir_context_stats(weir_graph_context(graph));
    ck_assert_uint_le(stats.peak_memory, stats.memory);
    return stats.bytes_written;
}

START_TEST(a_paged_program_follows_the_documented_rounds) {
    sample sample = sample_make(recipe);
    plain_graph plain = plain_build(&sample);
    const char *path = store_sample(&sample);
    weir_graph *graph = open_alone(path, (weir_context_options){0});
    const uint32_t *positions = read_positions(graph);
    close_alone(graph);
    for (size_t kind = 0; kind < HASHING_KINDS; kind++) {
        hashing *hashing = hashing_simulate(hashing_kinds[kind], &plain, positions);
        graph = open_alone(path, (weir_context_options){.memory = (8 + kind % 3 * 3) * MIB,
                                                        .io = kind % 2 ? WEIR_IO_PREAD : 0});
        ASSERT_OK(hashing_check(hashing, graph, &error));
        ck_assert_uint_gt(bytes_written(graph), 0);
        close_alone(graph);
    }
}
END_TEST

START_TEST(the_algorithms_give_the_same_bits_when_paged) {
    sample_recipe larger = recipe;
    larger.isolated = 1200000;
    sample sample = sample_make(larger);
    const char *path = store_sample(&sample);
    weir_graph *roomy = open_alone(path, (weir_context_options){.memory = 256 * MIB});
    weir_graph *tight = open_alone(path, (weir_context_options){.memory = 8 * MIB});
    for (test_job job = 0; job < JOB_COUNT; job++) {
        uint64_t expected = 0, found = 1, before = bytes_written(tight);
        ASSERT_OK(job_digest(roomy, job, sample.sources[0], &expected, &error));
        ASSERT_OK(job_digest(tight, job, sample.sources[0], &found, &error));
        ck_assert_msg(found == expected && bytes_written(tight) > before, "job %d: %s", job,
                      found == expected ? "not paged" : "differs");
    }
    ck_assert_uint_eq(bytes_written(roomy), 0);
    close_alone(roomy);
    close_alone(tight);
}
END_TEST

START_TEST(the_planned_budgets_do_what_they_promise) {
    sample sample = sample_make(recipe);
    const char *path = store_sample(&sample);
    weir_graph *graph = open_alone(path, (weir_context_options){0});
    weir_memory_needs needs;
    ASSERT_OK(weir_pagerank_needs(graph, &needs, &error));
    uint64_t tiles = weir_graph_describe(graph)->tile_bytes,
             vertices = weir_graph_describe(graph)->vertices;
    close_alone(graph);
    const uint64_t budgets[] = {needs.least, needs.streaming, needs.cached};
    for (size_t i = 0; i < LENGTH(budgets); i++) {
        weir_result *ranks = NULL;
        weir_pagerank_options options = {.iterations = 10};
        graph = open_alone(path, (weir_context_options){.memory = budgets[i]});
        ASSERT_OK(weir_pagerank(graph, &options, &ranks, NULL, &error));
        /* With little room to spare, the degrees are written once and streamed too. */
        ck_assert_int_eq(bytes_written(graph) > 5 * vertices, budgets[i] == needs.least);
        if (budgets[i] == needs.cached)
            ck_assert_uint_lt(weir_context_stats(weir_graph_context(graph)).bytes_read, 5 * tiles);
        weir_result_free(ranks);
        close_alone(graph);
    }
}
END_TEST

START_TEST(components_stay_in_memory_in_their_planned_budget) {
    sample sample = sample_make(_i ? recipe : (sample_recipe){.shape = SHAPE_HUBS, .size = 100});
    const char *path = store_sample(&sample);
    weir_graph *graph = open_alone(path, (weir_context_options){0});
    weir_memory_needs needs;
    ASSERT_OK(weir_wcc_needs(graph, &needs, &error));
    close_alone(graph);
    ck_assert_int_eq(needs.streaming > needs.least, _i);
    weir_result *components = NULL;
    graph = open_alone(path, (weir_context_options){.memory = needs.streaming});
    ASSERT_OK(weir_wcc(graph, &components, &error));
    ck_assert_uint_eq(bytes_written(graph), 0);
    weir_result_free(components);
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("paging");
    TCase *tests = tcase_create("paging");
    tcase_add_test(tests, the_planned_budgets_do_what_they_promise);
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(exhaustive, components_stay_in_memory_in_their_planned_budget, 0, 2);
    tcase_add_test(exhaustive, a_paged_program_follows_the_documented_rounds);
    tcase_add_test(exhaustive, the_algorithms_give_the_same_bits_when_paged);
    return suite;
}
