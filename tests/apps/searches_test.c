/* Searches from many sources, within a distance and between pairs, against textbook ones. */
#include "fixture.h"

#include <math.h>

#define SOURCES 4

typedef struct question {
    weir_graph *graph;
    plain_graph plain; /* as the search sees it */
    bool weighted;
    weir_along along;
} question;

static question ask(weir_graph *graph, const plain_graph *plain, bool weighted, weir_along along) {
    return (question){graph, plain_along(plain, along), weighted, along};
}

static weir_result *search(const question *asked, weir_search_options options) {
    weir_result *result = NULL;
    options.along = asked->along;
    ASSERT_OK((asked->weighted ? weir_sssp : weir_bfs)(asked->graph, &options, &result, &error));
    return result;
}

static double *from_one(const question *asked, uint32_t source) {
    return (asked->weighted ? plain_distances : plain_hops)(&asked->plain, source);
}

static uint32_t any_end(const plain_graph *plain, uint64_t *random) {
    const plain_arc *arc = &plain->arcs[random_below(random, plain->arc_count)];
    return random_next(random) % 2 ? arc->source : arc->target;
}

/* Rounding can make a source as near to a vertex as another, though it is not to one on the way. */
static void check_nearest(const question *asked, const weir_input *sources, double **from,
                          const weir_row *row, uint32_t vertex) {
    bool among = false;
    for (size_t i = 0; i < SOURCES; i++) {
        among |= from[i][vertex] == row->real && sources[i].id == row->parent;
        REQUIRE(from[i][vertex] > row->real || sources[i].id >= row->parent ||
                    (asked->weighted && !weir_graph_describe(asked->graph)->integer_weights),
                "position %u has an earlier source that is as near", vertex);
    }
    REQUIRE(among, "position %u has a source that is not the nearest", vertex);
}

/* The rows within a limit must be those of the whole search, with either further column. */
static void check_within(const question *asked, weir_search_options options, const weir_row *all,
                         double limit) {
    uint64_t count = 0, among = 0;
    for (uint32_t vertex = 0; vertex < asked->plain.vertices; vertex++)
        count += all[vertex].real <= limit;
    options.within = limit > 0 ? limit : WEIR_ZERO;
    weir_result *near = search(asked, options), *top = NULL;
    ASSERT_OK(weir_result_top(near, UINT64_MAX, &top, &among, &error));
    const weir_row *rows = take_rows(near, count), *ranked = take_rows(top, count);
    ck_assert(among == count && ranked[0].real == 0 && ranked[count - 1].real == limit);
    for (const weir_row *row = all; row < all + asked->plain.vertices; row++)
        if (row->real <= limit) {
            REQUIRE(rows->id == row->id && rows->real == row->real && rows->parent == row->parent,
                    "the row of %ju differs within %g", (uintmax_t)row->id, limit);
            rows++;
        }
}

static void check_sources(const question *asked, uint64_t random) {
    const plain_graph *plain = &asked->plain;
    weir_input sources[SOURCES];
    double *from[SOURCES];
    for (size_t i = 0; i < SOURCES; i++) {
        uint32_t source = any_end(plain, &random);
        sources[i] = (weir_input){.id = plain->ids[source]};
        from[i] = from_one(asked, source);
    }
    for (int nearest = 0; nearest < 2; nearest++) {
        weir_search_options options = {
            .parents = !nearest, .nearest = nearest, .sources = sources, .source_count = SOURCES};
        const weir_row *rows = take_rows(search(asked, options), plain->vertices);
        for (uint32_t vertex = 0; vertex < plain->vertices; vertex++) {
            double least = INFINITY;
            for (size_t i = 0; i < SOURCES; i++)
                least = fmin(least, from[i][vertex]);
            REQUIRE(rows[vertex].real == least, "position %u is at %.17g, not %.17g", vertex,
                    rows[vertex].real, least);
            if (nearest && least < INFINITY)
                check_nearest(asked, sources, from, &rows[vertex], vertex);
        }
        double limit = rows[any_end(plain, &random)].real;
        check_within(asked, options, rows, limit < INFINITY ? limit : 0);
    }
}

/* The pairs have `ends` sources between them, and one target unless those are `spread`. */
static void check_pairs(const question *asked, size_t count, size_t ends, bool spread,
                        uint64_t random) {
    const plain_graph *plain = &asked->plain;
    uint64_t *ids[] = {test_allocate(count, sizeof(uint64_t)),
                       test_allocate(count, sizeof(uint64_t))};
    double *expected = test_allocate(count, sizeof *expected);
    const uint32_t common = any_end(plain, &random);
    for (size_t end = 0; end < ends; end++) {
        uint32_t source = any_end(plain, &random);
        const double *distances = from_one(asked, source);
        for (size_t i = end; i < count; i += ends) {
            uint32_t target = !spread  ? common
                              : i == 1 ? source
                              : i % 16 ? any_end(plain, &random)
                                       : (uint32_t)random_below(&random, plain->vertices);
            ids[0][i] = plain->ids[source];
            ids[1][i] = plain->ids[target];
            expected[i] = distances[target];
        }
    }
    weir_pairs *pairs = NULL;
    ASSERT_OK(weir_pairs_create(asked->graph, ids[0], ids[1], count, &pairs, &error));
    const weir_row *rows = take_rows(search(asked, (weir_search_options){.pairs = pairs}), count);
    weir_pairs_free(pairs);
    for (size_t i = 0; i < count; i++)
        REQUIRE(rows[i].id == ids[0][i] && rows[i].parent == ids[1][i] &&
                    rows[i].real == expected[i],
                "pair %zu is at %.17g, not %.17g", i, rows[i].real, expected[i]);
}

static void check_all(const question *asked, uint64_t seed) {
    check_sources(asked, seed);
    check_pairs(asked, 24, 8, true, seed);
    check_pairs(asked, 40, 2, true, seed);
    check_pairs(asked, 12, 12, false, seed);
}

START_TEST(searches_agree_with_the_textbook) {
    fixture fixture = fixture_open(sample_make(varied_recipe(_i)));
    for (int weighted = 0; weighted < 2; weighted++) {
        question asked =
            ask(fixture.graph, &fixture.plain, weighted, (weir_along)((_i + weighted) % 3));
        check_all(&asked, (uint64_t)_i);
    }
    fixture_close(&fixture);
}
END_TEST

START_TEST(and_so_they_do_with_state_on_disk) {
    fixture fixture = fixture_open(sample_make(
        (sample_recipe){SHAPE_SKEWED, 3000, 300000, _i ? WEIGHTS_REAL : WEIGHTS_MOSTLY_ZERO,
                        IDS_GAPPED, .options.order = WEIR_ORDER_DEGREE}));
    fixture_starve(&fixture);
    question asked = ask(fixture.graph, &fixture.plain, true, WEIR_BOTH_WAYS);
    check_sources(&asked, 1);
    check_pairs(&asked, 12, 3, true, 1);
    ck_assert_uint_gt(weir_context_stats(fixture.context).bytes_written, 0);
    fixture_close(&fixture);
}
END_TEST

START_TEST(and_on_a_device) {
    sample sample = sample_make(
        (sample_recipe){SHAPE_SKEWED, 300, .weights = _i ? WEIGHTS_REAL : WEIGHTS_MOSTLY_ZERO});
    plain_graph plain = plain_build(&sample);
    weir_graph *graph =
        open_alone(store_sample(&sample), (weir_context_options){.device = WEIR_DEVICE_SIM});
    for (int weighted = _i; weighted < 2; weighted++) {
        question asked = ask(graph, &plain, weighted, WEIR_OUT_ARCS);
        check_sources(&asked, 2);
        check_pairs(&asked, 4, 2, true, 2);
    }
    ck_assert(weir_context_stats(weir_graph_context(graph)).devices[0].used);
    close_alone(graph);
}
END_TEST

/* A grid of streets, of which some are one-way if it is directed, beside a small island. */
static sample make_town(uint32_t side, sample_weights weights, bool directed) {
    const size_t most = 4 * (size_t)side * side;
    sample town = {0, test_allocate(most, sizeof(uint64_t)), test_allocate(most, sizeof(uint64_t)),
                   weights ? test_allocate(most, sizeof(double)) : NULL,
                   .options.direction = directed ? WEIR_DIRECTED : WEIR_UNDIRECTED};
    uint64_t random = weights;
    for (size_t street = 0; street < most; street += directed ? 1 : 2) {
        uint64_t here = street / 4, there = here + (street & 2 ? side : 1);
        if (there / side >= side ||
            (here / side != there / side && (here / side == 0 || !(street & 2))) ||
            random_below(&random, 8) == 0)
            continue;
        double share = random_fraction(&random);
        if (weights)
            town.weights[town.edges] = weights == WEIGHTS_REAL ? share
                                       : weights == WEIGHTS_SPREAD
                                           ? (share < 0.2 ? share * 1e-16 : share)
                                       : weights == WEIGHTS_8_BITS ? floor(9 * share)
                                                                   : floor(share * 0x1p32);
        town.sources[town.edges] = street & 1 ? there : here;
        town.targets[town.edges++] = street & 1 ? here : there;
    }
    return town;
}

static void note_landmarks(void *noted, const char *line) {
    *(bool *)noted |= strstr(line, "landmarks guide") != NULL;
}

START_TEST(landmarks_change_no_bit_of_a_distance) {
    const sample_weights weights[] = {WEIGHTS_NONE, WEIGHTS_8_BITS, WEIGHTS_32_BITS, WEIGHTS_REAL,
                                      WEIGHTS_SPREAD};
    sample town = make_town(_i % 5 ? 64 : 100, weights[_i % 5], _i >= 5);
    plain_graph plain = plain_build(&town);
    bool noted = false;
    weir_graph *graph = open_alone(store_sample(&town),
                                   (weir_context_options){.note = note_landmarks, .data = &noted});
    question asked = ask(graph, &plain, _i != 0, (weir_along)(_i % 3));
    check_pairs(&asked, 600, 30, true, 3);
    ck_assert(noted);
    close_alone(graph);
}
END_TEST

static uint64_t arcs_so_far(const fixture *fixture) {
    return weir_context_stats(fixture->context).arcs;
}

START_TEST(pairs_with_an_end_in_common_share_a_search) {
    fixture fixture = fixture_open(make_town(40, WEIGHTS_8_BITS, false));
    question asked = ask(fixture.graph, &fixture.plain, true, WEIR_OUT_ARCS);
    check_pairs(&asked, _i ? 200 : 20000, _i ? 200 : 1, !_i, 4);
    ck_assert_uint_lt(arcs_so_far(&fixture), 10 * fixture.plain.arc_count);
    fixture_close(&fixture);
}
END_TEST

START_TEST(more_pairs_than_fit_the_budget_keep_their_order) {
    sample town = make_town(8, WEIGHTS_REAL, true);
    plain_graph plain = plain_build(&town);
    weir_graph *graph = open_alone(store_sample(&town), (weir_context_options){.memory = 8 * MIB});
    question asked = ask(graph, &plain, true, WEIR_OUT_ARCS);
    check_pairs(&asked, 200000, 7, true, 5);
    close_alone(graph);
}
END_TEST

START_TEST(a_hub_is_not_searched_from_unless_it_must_be) {
    fixture fixture = fixture_open(
        sample_make((sample_recipe){SHAPE_OUT_STAR, 100000, .options.direction = WEIR_UNDIRECTED}));
    question asked = ask(fixture.graph, &fixture.plain, _i, WEIR_OUT_ARCS);
    const uint64_t *leaves = fixture.plain.ids + 1000;
    weir_pairs *pairs = NULL;
    ASSERT_OK(weir_pairs_create(fixture.graph, leaves, leaves + 50000, 100, &pairs, &error));
    const weir_row *rows = take_rows(search(&asked, (weir_search_options){.pairs = pairs}), 100);
    ck_assert(rows[0].real == 2 && rows[99].real == 2);
    weir_pairs_free(pairs);
    ck_assert_uint_ge(fixture.plain.starts[1], 99999);
    take_rows(search(&asked, (weir_search_options){fixture.plain.ids[5], .within = 1}), 2);
    ck_assert_uint_lt(arcs_so_far(&fixture), 1000);
    fixture_close(&fixture);
}
END_TEST

START_TEST(among_hubs_a_pair_costs_far_less_than_a_whole_search) {
    fixture fixture = fixture_open(sample_make((sample_recipe){
        SHAPE_SKEWED, 10000, .weights = WEIGHTS_8_BITS, .options.direction = WEIR_UNDIRECTED}));
    question asked = ask(fixture.graph, &fixture.plain, true, WEIR_OUT_ARCS);
    check_pairs(&asked, 20, 20, true, 6);
    ck_assert_uint_lt(arcs_so_far(&fixture), 4 * fixture.plain.arc_count);
    fixture_close(&fixture);
}
END_TEST

static bool cancel_at_once(void *data, const char *stage, double fraction) {
    (void)data, (void)stage, (void)fraction;
    return true;
}

/* On four paths whose edges weigh nothing, all of a path's sources are as near as each other. */
START_TEST(sources_that_tie_do_not_each_sweep_the_graph) {
    enum { PATH = 2500, VERTICES = 4 * PATH, STRIDE = 5 };
    static uint64_t ends[2][VERTICES];
    static double weights[VERTICES];
    static weir_input sources[VERTICES / STRIDE];
    for (uint64_t id = 0; id < VERTICES; id++) {
        ends[0][id] = id;
        ends[1][id] = id + ((id + 1) % PATH > 0);
        sources[id / STRIDE].id = id;
    }
    weir_context *context = test_context((weir_context_options){0});
    question asked = {.weighted = true};
    ASSERT_OK(weir_build(context, ends[0], ends[1], weights, VERTICES, NULL,
                         &(weir_build_options){.direction = WEIR_UNDIRECTED}, &asked.graph,
                         &error));
    const weir_row *rows =
        take_rows(search(&asked, (weir_search_options){.nearest = true,
                                                       .sources = sources,
                                                       .source_count = LENGTH(sources)}),
                  VERTICES);
    for (uint64_t id = 0; id < VERTICES; id++)
        REQUIRE(rows[id].real == 0 && rows[id].parent == id - id % PATH + STRIDE - 1,
                "%ju has the source %ju", (uintmax_t)id, (uintmax_t)rows[id].parent);
    ck_assert_uint_lt(weir_context_stats(context).arcs, 100 * (uint64_t)VERTICES);
    close_alone(asked.graph);
}
END_TEST

START_TEST(what_a_search_cannot_do_is_refused) {
    sample town = make_town(4, WEIGHTS_NONE, false);
    fixture fixture = fixture_open(town);
    weir_graph *other = open_alone(store_sample(&town), (weir_context_options){0});
    weir_result *result = NULL, *more = NULL;
    weir_pairs *pairs = NULL;
    const uint64_t *ids = fixture.plain.ids;
    ASSERT_OK(weir_pairs_create(fixture.graph, ids, ids + 1, 3, &pairs, &error));
    const weir_search_options wrong[] = {{*ids, .parents = true, .nearest = true},
                                         {*ids, .has_target = true, .target = *ids, .within = 1},
                                         {*ids, .within = -2},
                                         {*ids, .within = NAN},
                                         {.within = 1, .pairs = pairs}};
    for (size_t i = 0; i < LENGTH(wrong); i++)
        ASSERT_FAILS(weir_bfs(fixture.graph, &wrong[i], &result, &error), WEIR_BAD_ARGUMENT, "`");
    weir_search_options options = {.pairs = pairs};
    ASSERT_FAILS(weir_bfs(other, &options, &result, &error), WEIR_BAD_ARGUMENT, "this graph");
    ASSERT_OK(weir_bfs(fixture.graph, &options, &result, &error));
    ASSERT_FAILS(weir_result_top(result, 1, &more, NULL, &error), WEIR_BAD_ARGUMENT, "for pairs");
    ASSERT_FAILS(weir_result_set_label(result, 0, "", 0, &error), WEIR_BAD_ARGUMENT, "for pairs");
    weir_result_free(result);
    weir_pairs_free(pairs);
    ASSERT_OK(weir_pairs_create(fixture.graph, ids, (uint64_t[]){99}, 1, &pairs, &error));
    options.pairs = pairs;
    ASSERT_FAILS(weir_sssp(fixture.graph, &options, &result, &error), WEIR_NOT_FOUND, "vertex 99");
    weir_pairs_free(pairs);
    close_alone(other);
    fixture_close(&fixture);
}
END_TEST

/* Each run saves every round, and is stopped by a report of progress. */
START_TEST(a_search_resumes_while_it_finds_the_nearest_sources) {
    sample town = make_town(12, WEIGHTS_8_BITS, false);
    fixture fixture = fixture_open(town);
    const uint64_t *ids = fixture.plain.ids;
    const weir_input sources[] = {{.id = ids[20]}, {.id = ids[90]}};
    weir_search_options options = {.nearest = true, .sources = sources, .source_count = 2};
    question asked = ask(fixture.graph, &fixture.plain, _i, WEIR_OUT_ARCS);
    const weir_row *expected = take_rows(search(&asked, options), fixture.plain.vertices);
    const char *path = store_sample(&town);
    uint64_t runs = 0;
    for (weir_result *result = NULL; !result; runs++) {
        weir_graph *graph =
            open_alone(path, (weir_context_options){.progress = cancel_at_once,
                                                    .checkpoint = test_path("saved"),
                                                    .checkpoint_seconds = 1e-9});
        weir_status status = (_i ? weir_sssp : weir_bfs)(graph, &options, &result, NULL);
        ck_assert(status == WEIR_OK || status == WEIR_CANCELLED);
        const weir_row *rows = result ? take_rows(result, fixture.plain.vertices) : NULL;
        for (uint32_t vertex = 0; rows && vertex < fixture.plain.vertices; vertex++)
            ck_assert(rows[vertex].real == expected[vertex].real &&
                      rows[vertex].parent == expected[vertex].parent);
        close_alone(graph);
    }
    ck_assert_uint_gt(runs, 10);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("searches");
    tcase_add_loop_test(tests, searches_agree_with_the_textbook, 0, VARIED_RECIPES);
    tcase_add_loop_test(tests, and_on_a_device, 0, 2);
    tcase_add_loop_test(tests, landmarks_change_no_bit_of_a_distance, 0, 10);
    tcase_add_loop_test(tests, pairs_with_an_end_in_common_share_a_search, 0, 2);
    tcase_add_test(tests, more_pairs_than_fit_the_budget_keep_their_order);
    tcase_add_loop_test(tests, a_hub_is_not_searched_from_unless_it_must_be, 0, 2);
    tcase_add_test(tests, among_hubs_a_pair_costs_far_less_than_a_whole_search);
    tcase_add_test(tests, sources_that_tie_do_not_each_sweep_the_graph);
    tcase_add_test(tests, what_a_search_cannot_do_is_refused);
    tcase_add_loop_test(tests, a_search_resumes_while_it_finds_the_nearest_sources, 0, 2);
    Suite *suite = suite_create("searches");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite), and_so_they_do_with_state_on_disk, 0, 2);
    return suite;
}
