/* The vertex orders: which is chosen and why, what blocks gain, what METIS leaves of its host, and
 * the figures that describe a store's layout. */
#include "command.h"
#include "fixture.h"
#include "store.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MANY 70000 /* vertices: enough for blocks to be considered */

typedef struct outcome {
    weir_graph_info info;
    char note[512];
} outcome;

static void keep_note(void *data, const char *text) {
    outcome *outcome = data;
    if (strncmp(text, "order ", 6) == 0)
        (void)snprintf(outcome->note, sizeof outcome->note, "%s", text);
}

static outcome import_in(weir_order order, sample sample) {
    outcome outcome = {0};
    weir_context *context =
        test_context((weir_context_options){.note = keep_note, .data = &outcome});
    weir_graph *graph = NULL;
    sample.options.order = order;
    ASSERT_OK(sample_build(&sample, context, NULL, &graph, &error));
    outcome.info = *weir_graph_describe(graph);
    weir_graph_close(graph);
    weir_context_free(context);
    return outcome;
}

static const struct {
    sample_recipe recipe;
    weir_order asked, chosen;
    const char *reason;
} choices[] = {
    {{SHAPE_GRID, MANY, .ids = IDS_GAPPED}, WEIR_ORDER_DEFAULT, WEIR_ORDER_BLOCKED, "short cycles"},
    {{SHAPE_PATH, MANY, .ids = IDS_SPARSE}, WEIR_ORDER_AUTO, WEIR_ORDER_BLOCKED, "few others"},
    {{SHAPE_GRID, MANY, .ids = IDS_DENSE}, WEIR_ORDER_AUTO, WEIR_ORDER_BLOCKED, "rows of a mesh"},
    {{SHAPE_PATH, MANY, .ids = IDS_DENSE}, WEIR_ORDER_AUTO, WEIR_ORDER_INPUT, "already close"},
    {{SHAPE_UNIFORM, MANY, .seed = 1}, WEIR_ORDER_AUTO, WEIR_ORDER_INPUT, "no compact parts"},
    {{SHAPE_SKEWED, MANY, .ids = IDS_GAPPED}, WEIR_ORDER_AUTO, WEIR_ORDER_DEGREE, "mean degree"},
    {{SHAPE_SKEWED, 10000, .seed = 1}, WEIR_ORDER_DEFAULT, WEIR_ORDER_DEGREE, "mean degree"},
    {{SHAPE_GRID, 10000, .ids = IDS_GAPPED}, WEIR_ORDER_AUTO, WEIR_ORDER_INPUT, "too few"},
};

START_TEST(the_order_is_chosen_to_suit_the_graph_and_a_note_says_why) {
    outcome outcome = import_in(choices[_i].asked, sample_make(choices[_i].recipe));
    ck_assert_int_eq(outcome.info.order, choices[_i].chosen);
    ASSERT_CONTAINS(outcome.note, choices[_i].reason);
}
END_TEST

START_TEST(the_command_makes_blocks_of_a_mesh_but_not_of_a_random_graph_of_any_density) {
    const char *grid =
        "weir generate grid --scale 17 | "
        "awk '{ print $1 * 40503 % 131072, $2 * 40503 % 131072 }' | weir import - -o s --verbose";
    shell_expect(grid, 0, "order blocked: ");
    for (int degree = 1; degree <= 16; degree *= 2)
        shell_expect(
            test_format("weir generate uniform --scale 17 --degree %d -o s.weir --verbose", degree),
            0, "order input: ");
}
END_TEST

START_TEST(blocks_shrink_a_shuffled_grid_and_cut_few_of_its_edges) {
    sample sample = sample_make((sample_recipe){SHAPE_GRID, 250000, .ids = IDS_GAPPED,
                                                .options.direction = WEIR_UNDIRECTED});
    weir_graph_info blocked = import_in(_i ? WEIR_ORDER_METIS : WEIR_ORDER_BLOCKED, sample).info;
    weir_graph_info by_degree = import_in(WEIR_ORDER_DEGREE, sample).info;
    ck_assert_uint_le(blocked.tile_bytes + blocked.list_bytes,
                      (by_degree.tile_bytes + by_degree.list_bytes) * 13 / 20);
    ck_assert_uint_lt(blocked.cut_edges, blocked.edges / 20);
    ck_assert_uint_gt(by_degree.cut_edges, by_degree.edges / 2);
}
END_TEST

/* A page here is 400 indexes, as one of a mesh's lists is. In rows, a wave over the grid would
 * touch 500 at once; with no order, one along the path would change page at every hop. */
START_TEST(a_wave_over_a_mesh_in_the_default_order_keeps_to_few_pages) {
    enum { VERTICES = 250000, PAGE = 400 };
    sample sample = sample_make((sample_recipe){_i < 2 ? SHAPE_GRID : SHAPE_PATH, VERTICES,
                                                .ids = _i ? IDS_GAPPED : IDS_DENSE,
                                                .options.direction = WEIR_UNDIRECTED});
    fixture fixture = fixture_open(sample);
    const double *hops =
        plain_hops(&fixture.plain, plain_position(&fixture.plain, sample.sources[0]));
    const uint32_t *positions = read_positions(fixture.graph);
    uint32_t *pages = test_allocate(VERTICES, sizeof *pages);   /* for each wave */
    uint32_t *last = test_allocate(VERTICES + 1, sizeof *last); /* its last page, from 1 */
    uint32_t most = 0, entered = 0;
    for (uint32_t index = 0; index < fixture.plain.vertices; index++) {
        size_t wave = (size_t)hops[positions[index]];
        pages[wave] += last[wave] != index / PAGE + 1;
        last[wave] = index / PAGE + 1;
        most = MAX(most, pages[wave]);
    }
    for (size_t wave = 0; wave < VERTICES; wave++)
        entered += last[wave] != last[wave + 1];
    ck_assert_uint_le(most, 125);
    ck_assert_uint_le(entered, 4 * VERTICES / PAGE);
    fixture_close(&fixture);
}
END_TEST

/* Large enough for more than one level. */
START_TEST(any_shape_in_blocks_gives_the_right_answers) {
    sample sample = sample_make(
        (sample_recipe){(sample_shape)(_i / 2), 12000, _i % 2 ? 3000 : 30000, .ids = IDS_GAPPED,
                        .options.order = _i % 2 ? WEIR_ORDER_METIS : WEIR_ORDER_BLOCKED});
    fixture fixture = fixture_open(sample);
    ASSERT_OK(weir_graph_verify(fixture.graph, &error));
    weir_result *result = NULL;
    ASSERT_OK(weir_bfs(fixture.graph, &(weir_search_options){.source = sample.sources[0]}, &result,
                       &error));
    const weir_row *rows = take_rows(result, fixture.plain.vertices);
    const double *hops =
        plain_hops(&fixture.plain, plain_position(&fixture.plain, sample.sources[0]));
    for (uint32_t i = 0; i < fixture.plain.vertices; i++)
        REQUIRE(rows[i].real == hops[i], "position %u is %g hops away", i, rows[i].real);
    fixture_close(&fixture);
}
END_TEST

START_TEST(blocks_take_graphs_with_nothing_to_cut_in_silence) {
    static const char *const graphs[] = {
        "echo 1 1",
        "echo 1 2",
        "echo 1 2; echo 2 3",
        "seq 5000 | sed 's/.*/& &/'",
        "yes 1 2 | head -n 100000",
        "seq 10000 | paste - -",
        "for i in $(seq 300); do seq 300 | sed \"s/^/$i /\"; done"};
    shell run = shell_run(
        test_format("(%s) | weir import - --order %s --quiet -o s && weir verify s --quiet "
                    ">/dev/null",
                    graphs[_i / 2], _i % 2 ? "metis" : "blocked"));
    REQUIRE(run.status == 0 && !*run.output && !*run.messages, "status %d: %s%s", run.status,
            run.output, run.messages);
}
END_TEST

static volatile sig_atomic_t signals_caught;

static void on_signal(int number, siginfo_t *about, void *context) {
    (void)context;
    signals_caught += about->si_signo == number;
}

START_TEST(metis_leaves_the_hosts_handlers_and_random_numbers_alone) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    ck_assert(sigaction(SIGTERM, &action, NULL) == 0 && sigaction(SIGABRT, &action, NULL) == 0);
    sample sample = sample_make((sample_recipe){SHAPE_GRID, 2000, .ids = IDS_GAPPED});
    srandom(7);
    long expected = random();
    srandom(7);

    /* SIGTERM arrives all through the import, and so during the calls to METIS. */
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGTERM};
    const struct timespec often = {.tv_nsec = 500000};
    ck_assert(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    ck_assert(timer_settime(timer, 0, &(struct itimerspec){often, often}, NULL) == 0);
    ck_assert_int_eq(import_in(WEIR_ORDER_METIS, sample).info.order, WEIR_ORDER_METIS);
    timer_delete(timer);

    ck_assert_int_eq(random(), expected);
    ck_assert_int_gt(signals_caught, 0);
    for (int i = 0; i < 2; i++) {
        struct sigaction found;
        ck_assert(sigaction(i ? SIGTERM : SIGABRT, NULL, &found) == 0);
        ck_assert(found.sa_sigaction == on_signal);
        ck_assert_int_eq(found.sa_flags & (SA_SIGINFO | SA_RESTART | SA_NODEFER), action.sa_flags);
    }
}
END_TEST

START_TEST(the_edge_cut_and_the_largest_shard_are_those_of_the_shard_table) {
    sample_recipe recipe = varied_recipe(_i);
    fixture fixture = fixture_open(sample_make(recipe));
    const plain_graph *plain = &fixture.plain;
    const weir_graph_info *info = weir_graph_describe(fixture.graph);
    const uint32_t *positions = read_positions(fixture.graph);
    shard_entry *shards = test_allocate(info->shards, sizeof *shards);
    ASSERT_OK(store_read(fixture.graph, SECTION_SHARD_TABLE, 0, shards,
                         info->shards * sizeof *shards, &error));
    uint64_t *shard_at = test_allocate(plain->vertices, sizeof *shard_at); /* from 1 */
    uint64_t largest = 0;
    for (uint64_t shard = 0; shard < info->shards; shard++) {
        for (uint32_t row = 0; row < shards[shard].rows; row++)
            shard_at[positions[shards[shard].first_row + row]] = shard + 1;
        tile_entry tile; /* the only one, with so few vertices */
        ASSERT_OK(store_read(fixture.graph, SECTION_TILE_TABLE, shard * sizeof tile, &tile,
                             sizeof tile, &error));
        largest = MAX(largest, tile.arc_count);
    }
    uint64_t cut = 0;
    for (const plain_arc *arc = plain->arcs; arc < plain->arcs + plain->arc_count; arc++)
        cut += shard_at[arc->source] != shard_at[arc->target] &&
               (plain->directed || arc->source < arc->target);
    ck_assert_uint_eq(info->cut_edges, cut);
    ck_assert_uint_eq(info->largest_shard_arcs, largest);
    fixture_close(&fixture);
}
END_TEST

START_TEST(the_largest_shard_is_about_the_size_asked_for) {
    static const sample_shape shapes[] = {SHAPE_HUBS, SHAPE_UNIFORM, SHAPE_PATH};
    sample sample = sample_make((sample_recipe){shapes[_i], MANY, .ids = IDS_GAPPED,
                                                .weights = _i == 1 ? WEIGHTS_REAL : WEIGHTS_NONE});
    sample.options.shard_size = 64 * KIB;
    uint64_t largest = import_in(WEIR_ORDER_INPUT, sample).info.largest_shard_bytes;
    ck_assert_uint_le(largest, 96 * KIB);
    ck_assert_uint_ge(largest, 32 * KIB);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("order");
    tcase_add_loop_test(tests, the_order_is_chosen_to_suit_the_graph_and_a_note_says_why, 0, 1);
    tcase_add_test(tests, metis_leaves_the_hosts_handlers_and_random_numbers_alone);
    Suite *suite = suite_create("order");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(exhaustive, the_order_is_chosen_to_suit_the_graph_and_a_note_says_why, 1,
                        LENGTH(choices));
    tcase_add_test(exhaustive,
                   the_command_makes_blocks_of_a_mesh_but_not_of_a_random_graph_of_any_density);
    tcase_add_loop_test(exhaustive, blocks_shrink_a_shuffled_grid_and_cut_few_of_its_edges, 0, 2);
    tcase_add_loop_test(exhaustive, a_wave_over_a_mesh_in_the_default_order_keeps_to_few_pages, 0,
                        3);
    tcase_add_loop_test(exhaustive, any_shape_in_blocks_gives_the_right_answers, 0,
                        2 * SHAPE_COUNT);
    tcase_add_loop_test(exhaustive, blocks_take_graphs_with_nothing_to_cut_in_silence, 0, 14);
    tcase_add_loop_test(exhaustive, the_edge_cut_and_the_largest_shard_are_those_of_the_shard_table,
                        0, 2 * SHAPE_COUNT);
    tcase_add_loop_test(exhaustive, the_largest_shard_is_about_the_size_asked_for, 0, 3);
    return suite;
}
