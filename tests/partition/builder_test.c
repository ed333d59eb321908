/* Building a store: it holds the graph it was given, its bytes depend on nothing else, and a build
 * that fails changes nothing on disk. */
#include "fixture.h"
#include "store.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static void check_counts(const fixture *fixture) {
    const weir_graph_info *info = weir_graph_describe(fixture->graph);
    const plain_graph *plain = &fixture->plain;
    ck_assert_uint_eq(info->vertices, plain->vertices);
    ck_assert_uint_eq(info->edges, plain->edges);
    ck_assert_uint_eq(info->arcs, plain->arc_count);
    ck_assert_uint_eq(info->loops, plain->loops);
    ck_assert_uint_eq(info->loops_dropped, plain->loops_dropped);
    ck_assert_uint_eq(info->repeats, plain->repeats);
    ck_assert_int_eq(info->directed, plain->directed);
    ck_assert_int_eq(info->weighted, plain->weighted);

    size_t largest_degree = 0;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        largest_degree = MAX(largest_degree, plain->starts[vertex + 1] - plain->starts[vertex]);
    ck_assert_uint_eq(info->largest_out_degree, largest_degree);
    bool lightest_exists = !plain->weighted;
    for (const plain_arc *arc = plain->arcs; arc < plain->arcs + plain->arc_count; arc++) {
        REQUIRE(arc->weight >= info->lightest.weight, "%g is lighter than %g", arc->weight,
                info->lightest.weight);
        lightest_exists |= plain->ids[arc->source] == info->lightest.source &&
                           plain->ids[arc->target] == info->lightest.target &&
                           arc->weight == info->lightest.weight;
    }
    ck_assert(lightest_exists);

    double heaviest = plain->arc_count > 0 ? -INFINITY : 1;
    for (size_t arc = 0; arc < plain->arc_count; arc++)
        heaviest = MAX(heaviest, plain->arcs[arc].weight);
    ck_assert_double_eq(info->heaviest, heaviest);
}

static void check_first_neighbours(const fixture *fixture) {
    const plain_graph *plain = &fixture->plain;
    uint32_t *indexes = test_allocate(plain->vertices, sizeof *indexes);
    uint32_t *expected = test_allocate(plain->vertices, sizeof *expected);
    uint32_t *stored = test_allocate(plain->vertices, sizeof *stored);
    size_t bytes = plain->vertices * sizeof *stored;
    ASSERT_OK(store_read(fixture->graph, SECTION_INDEXES, 0, indexes, bytes, &error));
    ASSERT_OK(store_read(fixture->graph, SECTION_FIRST_NEIGHBOURS, 0, stored, bytes, &error));
    memset(expected, 0xff, bytes);
    for (const plain_arc *arc = plain->arcs; arc < plain->arcs + plain->arc_count; arc++)
        if (arc->source != arc->target)
            expected[indexes[arc->target]] =
                MIN(expected[indexes[arc->target]], indexes[arc->source]);
    ck_assert_int_eq(memcmp(stored, expected, bytes), 0);
}

static void check_numbering(const fixture *fixture) {
    const plain_graph *plain = &fixture->plain;
    uint64_t *ids = test_allocate(plain->vertices, sizeof *ids);
    ASSERT_OK(weir_graph_ids(fixture->graph, 0, plain->vertices, ids, &error));
    ck_assert_int_eq(memcmp(ids, plain->ids, plain->vertices * sizeof *ids), 0);
    const uint32_t *positions = read_positions(fixture->graph);
    bool input_order = weir_graph_describe(fixture->graph)->order == WEIR_ORDER_INPUT;
    for (uint32_t index = 0, found = 0; index < plain->vertices; index += plain->vertices / 9) {
        ASSERT_OK(weir_graph_find(fixture->graph, ids[positions[index]], &found, &error));
        ck_assert_uint_eq(found, index);
        ck_assert(!input_order || positions[index] == index);
    }
}

static void check_export(const fixture *fixture) {
    const plain_graph *plain = &fixture->plain;
    weir_output *output = NULL;
    ASSERT_OK(weir_output_create(fixture->context, test_path("edges.tsv"), &output, &error));
    ASSERT_OK(weir_export(fixture->graph, WEIR_EXPORT_EDGES, output, NULL, &error));
    ASSERT_OK(weir_output_commit(output, &error));
    weir_output_free(output);

    plain_arc *arcs = test_allocate(2 * plain->edges, sizeof *arcs);
    size_t count = 0, lines = 0;
    char *text = read_file("edges.tsv", NULL);
    for (char *line; (line = strtok_r(NULL, "\n", &text));) {
        if (line[0] == '#')
            continue;
        REQUIRE(++lines <= plain->edges, "the export has too many edges");
        uint32_t source = plain_position(plain, strtoull(line, &line, 10));
        uint32_t target = plain_position(plain, strtoull(line, &line, 10));
        double weight = plain->weighted ? strtod(line, &line) : 1;
        REQUIRE(*line == '\0', "edge %zu ends in \"%s\"", lines, line);
        arcs[count++] = (plain_arc){source, target, weight};
        if (!plain->directed && source != target)
            arcs[count++] = (plain_arc){target, source, weight};
    }
    ck_assert_uint_eq(count, plain->arc_count);
    qsort(arcs, count, sizeof *arcs, plain_compare_arcs);
    for (size_t i = 0; i < count; i++)
        REQUIRE(plain_compare_arcs(&arcs[i], &plain->arcs[i]) == 0,
                "the arc from position %u to %u, weighing %.17g, is not in the export",
                plain->arcs[i].source, plain->arcs[i].target, plain->arcs[i].weight);
}

START_TEST(a_store_verifies_and_has_the_counts_ids_and_edges_it_was_given) {
    fixture fixture = fixture_open(
        sample_make(_i < VARIED_RECIPES ? varied_recipe(_i) : large_recipe(_i - VARIED_RECIPES)));
    ASSERT_OK(weir_graph_verify(fixture.graph, &error));
    check_counts(&fixture);
    check_numbering(&fixture);
    check_first_neighbours(&fixture);
    check_export(&fixture);
    fixture_close(&fixture);
}
END_TEST

START_TEST(edges_without_weights_weigh_one_among_weighted_ones) {
    sample mixed = {.edges = 3,
                    .sources = (uint64_t[]){1, 2, 3},
                    .targets = (uint64_t[]){2, 3, 4},
                    .weights = (double[]){1, 0.25, 1}};
    fixture fixture = {.context = test_context((weir_context_options){0}),
                       .plain = plain_build(&mixed)};
    weir_builder *builder = NULL;
    ASSERT_OK(weir_builder_create(fixture.context, NULL, NULL, &builder, &error));
    for (size_t i = 0; i < mixed.edges; i++)
        ASSERT_OK(weir_builder_add_edges(builder, &mixed.sources[i], &mixed.targets[i],
                                         i == 1 ? &mixed.weights[i] : NULL, 1, &error));
    ASSERT_OK(weir_builder_finish(builder, &fixture.graph, &error));
    weir_builder_free(builder);
    check_export(&fixture);
    fixture_close(&fixture);
}
END_TEST

#define STORE "graph.weir"

typedef struct snapshot {
    const char *bytes;
    size_t size;
} snapshot;

static snapshot take_snapshot(void) {
    snapshot taken;
    taken.bytes = read_file(STORE, &taken.size);
    return taken;
}

/* The test's folder holds these bytes as the store, and nothing else. */
static void check_store(snapshot expected) {
    snapshot found = take_snapshot();
    ck_assert_uint_eq(found.size, expected.size);
    ck_assert_msg(memcmp(found.bytes, expected.bytes, found.size) == 0, "the store differs");
    ck_assert_uint_eq(count_files(), 1);
}

static weir_status build(const sample *sample, weir_context_options options, weir_error *error) {
    weir_context *context = test_context(options);
    weir_status status = sample_build(sample, context, test_path(STORE), NULL, error);
    uint64_t peak = weir_context_stats(context).peak_memory;
    REQUIRE(status != WEIR_OK || options.memory == 0 || peak <= options.memory,
            "the build set aside %ju bytes", (uintmax_t)peak);
    weir_context_free(context);
    return status;
}

static uint64_t least_budget(const sample *sample) {
    weir_error refusal;
    ck_assert_int_eq(build(sample, (weir_context_options){.memory = 1}, &refusal),
                     WEIR_OVER_BUDGET);
    return refusal.least_memory;
}

/* Gives the edges in batches of random size, from the last batch to the first, with the ends
 * swapped where that means the same. The listed vertices come first, and twice. */
static void build_in_disorder(const sample *sample) {
    weir_context *context = test_context((weir_context_options){.threads = 2});
    weir_builder *builder = NULL;
    ASSERT_OK(weir_builder_create(context, test_path(STORE), &sample->options, &builder, &error));
    for (int i = 0; i < 2; i++)
        ASSERT_OK(weir_builder_add_vertices(builder, sample->vertices, sample->listed, &error));
    const uint64_t *ends[] = {sample->sources, sample->targets};
    uint64_t random = 1;
    for (size_t first = sample->edges; first > 0;) {
        size_t count = random_below(&random, 100);
        count = MIN(count, first);
        first -= count;
        bool swap = sample->options.direction == WEIR_UNDIRECTED && count % 2;
        ASSERT_OK(weir_builder_add_edges(builder, ends[swap] + first, ends[!swap] + first,
                                         sample->weights ? sample->weights + first : NULL, count,
                                         &error));
    }
    ASSERT_OK(weir_builder_finish(builder, NULL, &error));
    weir_builder_free(builder);
    weir_context_free(context);
}

/* The first two have more edges than the least budget can sort at once. */
static const sample_recipe repeatable[] = {
    {.shape = SHAPE_SKEWED,
     .size = 50000,
     .isolated = 100,
     .weights = WEIGHTS_REAL,
     .ids = IDS_SPARSE,
     .options = {.direction = WEIR_UNDIRECTED, .duplicates = WEIR_DUPLICATES_SUM}},
    {.shape = SHAPE_UNIFORM, .size = 140000, .options.shard_size = 64 * KIB},
    /* No array of its first level fits the least budget. */
    {.shape = SHAPE_GRID,
     .size = 90000,
     .isolated = 900000,
     .ids = IDS_GAPPED,
     .options = {.direction = WEIR_UNDIRECTED, .order = WEIR_ORDER_BLOCKED}},
    {.shape = SHAPE_GRID, .size = 70000, .ids = IDS_SPARSE, .options.order = WEIR_ORDER_AUTO},
    {.shape = SHAPE_UNIFORM, .size = 20000, .options.order = WEIR_ORDER_METIS},
    {.shape = SHAPE_REPEATS,
     .size = 50,
     .weights = WEIGHTS_SPREAD,
     .options = {.duplicates = WEIR_DUPLICATES_KEEP, .shard_size = 256}},
    {.shape = SHAPE_HUBS,
     .size = 3000,
     .weights = WEIGHTS_REAL,
     .options = {.duplicates = WEIR_DUPLICATES_MAX, .shard_size = 256}},
    {.shape = SHAPE_ISLANDS,
     .size = 2000,
     .weights = WEIGHTS_MOSTLY_ZERO,
     .ids = IDS_GAPPED,
     .options = {.order = WEIR_ORDER_DEGREE, .shard_size = WEIR_MIN_SHARD_SIZE}},
};

START_TEST(store_bytes_ignore_threads_budget_and_the_order_of_edges) {
    sample sample = sample_make(repeatable[_i]);
    ASSERT_OK(build(&sample, (weir_context_options){.threads = 1, .memory = 256 * MIB}, &error));
    snapshot expected = take_snapshot();
    weir_context_options tight = {.threads = 5, .memory = least_budget(&sample)};
    ASSERT_OK(build(&sample, tight, &error));
    check_store(expected);
    build_in_disorder(&sample);
    check_store(expected);
}
END_TEST

static snapshot build_old_store(void) {
    sample old = sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 10});
    ASSERT_OK(build(&old, (weir_context_options){0}, &error));
    return take_snapshot();
}

START_TEST(a_refusal_names_the_least_budget_that_would_do) {
    snapshot old = build_old_store();
    sample sample = sample_make((sample_recipe){.shape = SHAPE_SKEWED,
                                                .size = 1000,
                                                .isolated = 500000,
                                                .ids = _i ? IDS_SPARSE : IDS_DENSE});
    uint64_t least = least_budget(&sample);
    ASSERT_FAILS(build(&sample, (weir_context_options){.memory = least - 1}, &error),
                 WEIR_OVER_BUDGET, "memory");
    check_store(old);
    ASSERT_OK(build(&sample, (weir_context_options){.memory = least}, &error));
}
END_TEST

START_TEST(wrong_weights_and_options_are_refused_and_leave_the_old_store) {
    snapshot old = build_old_store();
    sample sample = {.edges = 2, .sources = (uint64_t[]){1, 1}, .targets = (uint64_t[]){2, 2}};
    const weir_context_options defaults = {0};
    sample.weights = (double[]){1, NAN};
    ASSERT_FAILS(build(&sample, defaults, &error), WEIR_BAD_INPUT, "weight");
    sample.weights = (double[]){INFINITY, 1};
    ASSERT_FAILS(build(&sample, defaults, &error), WEIR_BAD_INPUT, "weight");
    sample.weights = (double[]){1e308, 1e308};
    sample.options.duplicates = WEIR_DUPLICATES_SUM;
    ASSERT_FAILS(build(&sample, defaults, &error), WEIR_BAD_INPUT, "weight");
    sample.options = (weir_build_options){.shard_size = WEIR_MIN_SHARD_SIZE - 1};
    ASSERT_FAILS(build(&sample, defaults, &error), WEIR_BAD_ARGUMENT, "shard");
    check_store(old);
}
END_TEST

static const sample_recipe replacement = {
    .shape = SHAPE_SKEWED, .size = 5000, .weights = WEIGHTS_REAL, .ids = IDS_SPARSE};

START_TEST(an_abandoned_build_leaves_the_old_store) {
    snapshot old = build_old_store();
    sample sample = sample_make(replacement);
    weir_context *context = test_context((weir_context_options){0});
    weir_builder *builder = NULL;
    ASSERT_OK(weir_builder_create(context, test_path(STORE), NULL, &builder, &error));
    ASSERT_OK(weir_builder_add_edges(builder, sample.sources, sample.targets, NULL, sample.edges,
                                     &error));
    weir_builder_free(builder);
    check_store(old);
    weir_context_free(context);
}
END_TEST

typedef struct canceller {
    weir_context *context;
    useconds_t delay;
} canceller;

static void *cancel_after_delay(void *data) {
    const canceller *self = data;
    usleep(self->delay);
    weir_cancel(self->context);
    return NULL;
}

/* Cancels before the build starts, and then later and later until one gets through. */
START_TEST(a_build_cancelled_at_any_moment_leaves_the_old_store) {
    snapshot old = build_old_store();
    sample sample = sample_make(replacement);
    const char *path = test_path(STORE);
    canceller canceller = {test_context((weir_context_options){0}), 100};
    weir_cancel(canceller.context);
    weir_status status = sample_build(&sample, canceller.context, path, NULL, NULL);
    do {
        ck_assert_int_eq(status, WEIR_CANCELLED);
        check_store(old);
        weir_resume(canceller.context);
        pthread_t thread;
        ck_assert_int_eq(pthread_create(&thread, NULL, cancel_after_delay, &canceller), 0);
        status = sample_build(&sample, canceller.context, path, NULL, NULL);
        pthread_join(thread, NULL);
        canceller.delay += canceller.delay / 2;
    } while (status != WEIR_OK);
    ck_assert_uint_gt(take_snapshot().size, old.size);
    weir_context_free(canceller.context);
}
END_TEST

/* A limit on file size stands in for a full disk, and rises so that each write gets to fail. */
START_TEST(a_full_disk_is_named_and_leaves_the_old_store) {
    snapshot old = build_old_store();
    sample sample = sample_make(replacement);
    struct rlimit usual;
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &usual) == 0);
    for (rlim_t limit = 1000;; limit += limit / 2) {
        weir_error failure;
        /* Check logs each of its own assertions to a file, which the limit would stop. */
        REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, usual.rlim_max}) == 0,
                "cannot limit the size of files");
        weir_status status = build(&sample, (weir_context_options){0}, &failure);
        ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
        if (status == WEIR_OK) {
            size_t size = take_snapshot().size;
            ck_assert(size > old.size && size <= limit);
            return;
        }
        ck_assert_msg(status == WEIR_SYSTEM && strstr(failure.message, test_folder()) &&
                          strstr(failure.message, strerror(EFBIG)),
                      "status %d: %s", status, failure.message);
        check_store(old);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("builder");
    tcase_add_loop_test(tests, a_store_verifies_and_has_the_counts_ids_and_edges_it_was_given, 0,
                        SHAPE_COUNT);
    tcase_add_test(tests, edges_without_weights_weigh_one_among_weighted_ones);
    tcase_add_loop_test(tests, store_bytes_ignore_threads_budget_and_the_order_of_edges, 0, 1);
    tcase_add_test(tests, wrong_weights_and_options_are_refused_and_leave_the_old_store);
    tcase_add_test(tests, an_abandoned_build_leaves_the_old_store);
    tcase_add_test(tests, a_build_cancelled_at_any_moment_leaves_the_old_store);
    tcase_add_test(tests, a_full_disk_is_named_and_leaves_the_old_store);
    Suite *suite = suite_create("builder");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(exhaustive, a_store_verifies_and_has_the_counts_ids_and_edges_it_was_given,
                        SHAPE_COUNT, VARIED_RECIPES + 1);
    tcase_add_loop_test(exhaustive, store_bytes_ignore_threads_budget_and_the_order_of_edges, 1,
                        LENGTH(repeatable));
    tcase_add_loop_test(exhaustive, a_refusal_names_the_least_budget_that_would_do, 0, 2);
    return suite;
}
