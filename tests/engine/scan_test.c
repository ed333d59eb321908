/* Scans deliver exactly the out-arcs of the vertices asked for. */
#include "fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct collector {
    const uint32_t *positions;
    pthread_t caller;
    size_t capacity;
    plain_arc *arcs; /* by position, and weighing 0 when no weights came */
    atomic_size_t count;
    atomic_bool other_thread;
} collector;

static void collect(void *data, const weir_arcs *arcs) {
    collector *into = data;
    size_t first = atomic_fetch_add(&into->count, arcs->count);
    for (size_t i = 0; i < arcs->count && first + i < into->capacity; i++)
        into->arcs[first + i] =
            (plain_arc){into->positions[arcs->sources[i]], into->positions[arcs->targets[i]],
                        arcs->weights ? arcs->weights[i] : 0};
    if (!pthread_equal(pthread_self(), into->caller))
        into->other_thread = true;
}

static void check_visit(const plain_graph *plain, const uint32_t *positions, weir_scan *scan,
                        weir_scan_options options, const uint32_t *indexes, size_t count) {
    plain_arc *expected = test_allocate(plain->arc_count, sizeof *expected);
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = positions[indexes[i]];
        for (size_t arc = plain->starts[vertex]; arc < plain->starts[vertex + 1]; arc++)
            expected[total++] = (plain_arc){vertex, plain->arcs[arc].target,
                                            options.weights ? plain->arcs[arc].weight : 0};
    }
    collector found = {.positions = positions,
                       .caller = pthread_self(),
                       .capacity = total,
                       .arcs = test_allocate(total, sizeof(plain_arc))};
    ASSERT_OK(weir_scan_visit(scan, indexes, count, collect, &found, &error));
    ck_assert_uint_eq(found.count, total);
    if (options.in_order) {
        ck_assert(!found.other_thread);
        for (size_t i = 0; i < total; i++)
            REQUIRE(found.arcs[i].source == expected[i].source, "arc %zu is out of order", i);
    }
    qsort(expected, total, sizeof *expected, plain_compare_arcs);
    qsort(found.arcs, total, sizeof *found.arcs, plain_compare_arcs);
    for (size_t i = 0; i < total; i++)
        REQUIRE(plain_compare_arcs(&found.arcs[i], &expected[i]) == 0,
                "the arc from position %u to %u is missing or has another weight",
                expected[i].source, expected[i].target);
}

/* Each kind of weight is asked for once, and then four scans ask for none. */
START_TEST(a_visit_gives_the_arcs_of_all_some_or_no_vertices) {
    weir_scan_options options = {.weights = _i < WEIGHTS_COUNT, .in_order = _i & 1};
    fixture fixture =
        fixture_open(sample_make((sample_recipe){.shape = _i % 3 ? SHAPE_SKEWED : SHAPE_HUBS,
                                                 .size = _i % 3 ? 3000 : 20000,
                                                 .isolated = 200,
                                                 .weights = (sample_weights)(_i % WEIGHTS_COUNT),
                                                 .ids = IDS_GAPPED,
                                                 .options.duplicates = WEIR_DUPLICATES_KEEP}));
    const plain_graph *plain = &fixture.plain;
    const uint32_t *positions = read_positions(fixture.graph);
    uint32_t *rising = test_allocate(plain->vertices, sizeof *rising);
    uint32_t *shuffled = test_allocate(plain->vertices, sizeof *shuffled);
    uint64_t random = (uint64_t)_i;
    for (uint32_t index = 0; index < plain->vertices; index++) {
        uint64_t other = random_below(&random, index + 1);
        shuffled[index] = shuffled[other];
        shuffled[other] = rising[index] = index;
    }
    weir_scan *scan = NULL;
    ASSERT_OK(weir_scan_open(fixture.graph, &options, &scan, &error));
    check_visit(plain, positions, scan, options, shuffled, 500);
    check_visit(plain, positions, scan, options, rising, plain->vertices);
    check_visit(plain, positions, scan, options, rising, 0);
    check_visit(plain, positions, scan, options, rising, 1);
    check_visit(plain, positions, scan, options, rising + plain->vertices - 1, 1);
    weir_scan_close(scan);
    fixture_close(&fixture);
}
END_TEST

static void count_arcs(void *total, const weir_arcs *arcs) {
    atomic_fetch_add((atomic_size_t *)total, arcs->count);
}

START_TEST(an_index_past_the_last_vertex_is_refused) {
    fixture fixture = fixture_open(sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 77}));
    atomic_size_t total = 0;
    weir_scan *scan = NULL;
    ASSERT_OK(weir_scan_open(fixture.graph, NULL, &scan, &error));
    ASSERT_FAILS(weir_scan_visit(scan, (uint32_t[]){77}, 1, count_arcs, &total, &error),
                 WEIR_BAD_ARGUMENT, "77");
    weir_scan_close(scan);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("scan");
    tcase_add_loop_test(tests, a_visit_gives_the_arcs_of_all_some_or_no_vertices, 0,
                        WEIGHTS_COUNT + 4);
    tcase_add_test(tests, an_index_past_the_last_vertex_is_refused);
    Suite *suite = suite_create("scan");
    suite_add_tcase(suite, tests);
    return suite;
}
