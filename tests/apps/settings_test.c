/* Threads, the budget, the instruction set and the way of reading change how an algorithm runs,
 * and never a bit of its answer. */
#include "fixture.h"

/* Real weights make the order of additions show. */
static const sample_recipe recipes[] = {
    {.shape = SHAPE_SKEWED,
     .size = 3000,
     .weights = WEIGHTS_REAL,
     .ids = IDS_GAPPED,
     .options = {.duplicates = WEIR_DUPLICATES_KEEP, .shard_size = 512}},
    {.shape = SHAPE_GRID,
     .size = 2500,
     .weights = WEIGHTS_MOSTLY_ZERO,
     .options = {.direction = WEIR_UNDIRECTED, .shard_size = 1024}},
    {.shape = SHAPE_HUBS,
     .size = 140000,
     .weights = WEIGHTS_SPREAD,
     .options = {.direction = WEIR_UNDIRECTED, .shard_size = 32 * KIB}},
};

typedef struct stored {
    const char *path;
    uint64_t source;
} stored;

static stored store(sample_recipe recipe) {
    sample sample = sample_make(recipe);
    return (stored){store_sample(&sample), sample.sources[0]};
}

typedef struct outcome {
    uint64_t digest;
    weir_stats stats;
} outcome;

static weir_status run(stored store, test_job job, weir_context_options options, outcome *outcome,
                       weir_error *error) {
    weir_context *context = test_context(options);
    weir_graph *graph = NULL;
    weir_status status = weir_graph_open(context, store.path, &graph, error);
    if (status == WEIR_OK)
        status = job_digest(graph, job, store.source, &outcome->digest, error);
    outcome->stats = weir_context_stats(context);
    weir_graph_close(graph);
    weir_context_free(context);
    return status;
}

static uint64_t least_budget(stored store, test_job job, uint32_t threads) {
    outcome outcome;
    weir_error refusal;
    weir_context_options options = {.memory = 1, .threads = threads};
    ck_assert_int_eq(run(store, job, options, &outcome, &refusal), WEIR_OVER_BUDGET);
    return refusal.least_memory;
}

START_TEST(answers_are_bit_identical_under_every_setting) {
    stored graph = store(recipes[_i]);
    const weir_context_options plainest = {
        .threads = 1, .io = WEIR_IO_PREAD, .simd = WEIR_SIMD_SCALAR};
    for (test_job job = 0; job < JOB_COUNT; job++) {
        outcome expected = {0}, found = {0};
        ASSERT_OK(run(graph, job, plainest, &expected, &error));
        ck_assert(expected.stats.io == WEIR_IO_PREAD && expected.stats.simd == WEIR_SIMD_SCALAR);
        uint64_t least = least_budget(graph, job, 2);
        const weir_context_options settings[] = {
            {.threads = 2, .memory = least},
            {.threads = 4, .memory = least + 300 * KIB, .io = WEIR_IO_PREAD},
            {.threads = 3, .memory = least + 2 * MIB, .simd = WEIR_SIMD_AVX2},
            {.threads = 7, .memory = 1024 * MIB, .simd = WEIR_SIMD_AVX512},
        };
        for (size_t i = 0; i < LENGTH(settings); i++) {
            weir_context_options options = settings[i];
            if (!has_simd(options.simd))
                options.simd = WEIR_SIMD_SCALAR;
            ASSERT_OK(run(graph, job, options, &found, &error));
            ck_assert_msg(found.digest == expected.digest, "job %d differs in setting %zu", job, i);
            ck_assert_uint_le(found.stats.peak_memory, options.memory);
        }
    }
}
END_TEST

/* So many vertices that their state, and no fixed minimum, decides the least budget. */
static const sample_recipe many_vertices = {
    .shape = SHAPE_SKEWED, .size = 20000, .isolated = 600000, .weights = WEIGHTS_8_BITS};

START_TEST(a_refusal_names_the_least_budget_that_would_do) {
    stored graph = store(many_vertices);
    for (test_job job = 0; job < JOB_COUNT; job++) {
        outcome outcome;
        weir_context_options options = {.memory = least_budget(graph, job, 2), .threads = 2};
        ASSERT_OK(run(graph, job, options, &outcome, &error));
        options.memory--;
        ASSERT_FAILS(run(graph, job, options, &outcome, &error), WEIR_OVER_BUDGET, "memory");
    }
}
END_TEST

START_TEST(a_traversal_pushes_small_frontiers_and_pulls_large_ones) {
    fixture fixture = fixture_open(sample_make((sample_recipe){
        .shape = SHAPE_UNIFORM, .size = 20000, .options.direction = WEIR_UNDIRECTED}));
    weir_result *hops = NULL;
    ASSERT_OK(weir_bfs(fixture.graph, &(weir_search_options){0}, &hops, &error));
    weir_stats stats = weir_context_stats(fixture.context);
    ck_assert_uint_gt(stats.pull_rounds, 0);
    ck_assert_uint_lt(stats.pull_rounds, stats.rounds);
    weir_result_free(hops);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_graph_that_fits_the_budget_is_read_once) {
    fixture fixture = fixture_open(sample_make(recipes[0]));
    weir_result *ranks = NULL;
    weir_pagerank_options options = {.iterations = 30};
    ASSERT_OK(weir_pagerank(fixture.graph, &options, &ranks, NULL, &error));
    const weir_graph_info *info = weir_graph_describe(fixture.graph);
    weir_stats stats = weir_context_stats(fixture.context);
    ck_assert_uint_eq(stats.pull_rounds, 30);
    ck_assert_uint_eq(stats.arcs, 30 * info->arcs);
    ck_assert_uint_lt(stats.bytes_read, 2 * info->bytes);
    weir_result_free(ranks);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("settings");
    tcase_add_loop_test(tests, answers_are_bit_identical_under_every_setting, 0, LENGTH(recipes));
    tcase_add_test(tests, a_traversal_pushes_small_frontiers_and_pulls_large_ones);
    tcase_add_test(tests, a_graph_that_fits_the_budget_is_read_once);
    Suite *suite = suite_create("settings");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_test(exhaustive, a_refusal_names_the_least_budget_that_would_do);
    return suite;
}
