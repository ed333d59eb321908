/* The steps, as an author of an algorithm meets them. */
#include "fixture.h"

#include <math.h>

enum { VALUES = 1, INBOX };
enum { CHOSEN = 1, CHANGED, WAITING, SENT };

typedef struct probe {
    weir_tally chosen, changed;
} probe;

static inline bool number_and_choose(weir_visit *vertex) {
    *(uint64_t *)vertex->entries[0] = vertex->index + 1;
    vertex->sums[1] += vertex->index;
    return vertex->index % 3 == 0;
}

WEIR_KERNEL(numbering, number_and_choose)

static weir_status send_numbers(weir_task *task, void *state, weir_error *error) {
    probe *probe = state;
    WEIR_TRY(weir_vertex_step(task, &(weir_vertex_work){numbering, {VALUES}, .to = CHOSEN},
                              &probe->chosen, error));
    WEIR_TRY(weir_edge_step(task, 1, CHOSEN, CHANGED, 0, error));
    return weir_vertex_step(task, &(weir_vertex_work){.from = CHANGED}, &probe->changed, error);
}

static weir_job numbers_job(probe *probe, weir_along along, weir_reduce reduce) {
    return (weir_job){"numbers",
                      send_numbers,
                      probe,
                      sizeof *probe,
                      .arrays = {[VALUES].size = 8, [INBOX].size = 8},
                      .sets = SENT,
                      .flows[1] = {along, WEIR_U64, VALUES, .combine = WEIR_WEIGHT_MULTIPLY,
                                   .reduce = reduce, .inbox = INBOX},
                      .result = INBOX,
                      .kind = WEIR_COUNTS,
                      .column = "total"};
}

START_TEST(an_edge_step_follows_the_arcs_each_way_in_memory_and_on_disk) {
    weir_along along = (weir_along)(_i % 3);
    bool paged = _i >= 3, sums = _i % 2;
    fixture fixture = fixture_open(sample_make(
        (sample_recipe){SHAPE_SKEWED, 5000, paged ? 500000 : 50, WEIGHTS_8_BITS, IDS_GAPPED,
                        .options = {.drop_loops = true, .order = WEIR_ORDER_INPUT}}));
    const plain_graph plain = plain_along(&fixture.plain, along);
    uint64_t *expected = test_allocate(plain.vertices, sizeof *expected), changed = 0;
    for (const plain_arc *arc = plain.arcs; arc < plain.arcs + plain.arc_count; arc++) {
        uint64_t message = arc->source % 3 ? 0 : (arc->source + 1) * (uint64_t)arc->weight;
        changed += message > 0 && expected[arc->target] == 0;
        expected[arc->target] =
            sums ? expected[arc->target] + message : MAX(expected[arc->target], message);
    }
    if (paged)
        fixture_starve(&fixture);
    probe probe = {0};
    weir_job job = numbers_job(&probe, along, sums ? WEIR_SUM : WEIR_MAX);
    weir_result *result = NULL;
    ASSERT_OK(weir_job_run(fixture.graph, &job, &result, &error));
    ck_assert_str_eq(weir_result_describe(result)->column, "total");
    ck_assert_uint_eq(probe.chosen.count, divide_up(plain.vertices, 3));
    ck_assert(probe.chosen.sums[1] == plain.vertices * (plain.vertices - 1.0) / 2);
    ck_assert_uint_eq(probe.changed.count, changed);
    ck_assert_int_eq(weir_context_stats(fixture.context).bytes_written > 0, paged);
    const weir_row *rows = take_rows(result, plain.vertices);
    for (uint32_t vertex = 0; vertex < plain.vertices; vertex++)
        REQUIRE(rows[vertex].integer == expected[vertex], "position %u is wrong", vertex);
    fixture_close(&fixture);
}
END_TEST

static weir_status send_from_all(weir_task *task, void *state, weir_error *error) {
    ck_assert(!weir_is_empty(task, WEIR_ALL) && *(const int *)state == 0);
    return weir_edge_step(task, 1, WEIR_ALL, 0, 0, error);
}

/* So many senders make the receivers seek. */
START_TEST(the_least_sender_may_be_a_vertex_itself) {
    fixture fixture = fixture_open(
        sample_make((sample_recipe){SHAPE_ISLANDS, 3000, .options.order = WEIR_ORDER_INPUT}));
    const plain_graph in = plain_along(&fixture.plain, WEIR_IN_ARCS);
    weir_job job = {.run = send_from_all,
                    .state_size = sizeof(int),
                    .arrays[1].size = 4,
                    .flows[1] = {.sends_index = true, .reduce = WEIR_MIN, .inbox = 1, .once = true},
                    .result = 1,
                    .kind = WEIR_HOPS};
    weir_result *result = NULL;
    ASSERT_OK(weir_job_run(fixture.graph, &job, &result, &error));
    ck_assert(in.loops > 0 && weir_context_stats(fixture.context).pull_rounds == 1);
    const weir_row *rows = take_rows(result, in.vertices);
    for (uint32_t vertex = 0; vertex < in.vertices; vertex++)
        ck_assert_uint_eq(rows[vertex].integer, in.starts[vertex] < in.starts[vertex + 1]
                                                    ? in.arcs[in.starts[vertex]].target
                                                    : WEIR_NONE);
    fixture_close(&fixture);
}
END_TEST

static inline bool scramble(weir_visit *vertex) {
    *(uint64_t *)vertex->entries[0] = vertex->index * 2654435761U;
    return true;
}

WEIR_KERNEL(scrambling, scramble)

static weir_status drain_buckets(weir_task *task, void *state, weir_error *error) {
    uint64_t *given = state, steps = 0;
    weir_buckets buckets = {VALUES, WEIR_U64, WAITING, SENT, .first_width = 1};
    WEIR_TRY(weir_vertex_step(task, &(weir_vertex_work){scrambling, {VALUES}, .to = CHOSEN}, NULL,
                              error));
    for (;;) {
        double ceiling = steps ? buckets.ceiling : -INFINITY;
        WEIR_TRY(weir_bucket_step(task, &buckets, CHOSEN, error));
        if (weir_is_empty(task, CHOSEN))
            return WEIR_OK;
        REQUIRE(buckets.floor > ceiling && ++steps < 200, "bucket %ju is wrong", (uintmax_t)steps);
        *given += buckets.count;
        WEIR_TRY(weir_edge_step(task, 1, CHOSEN, CHOSEN, 0, error)); /* there are no arcs */
    }
}

START_TEST(buckets_give_every_vertex_once_in_rising_order_and_few_steps) {
    enum { VERTICES = 30000 };
    uint64_t *ids = test_allocate(VERTICES, sizeof *ids), given = 0;
    for (size_t i = 0; i < VERTICES; i++)
        ids[i] = i;
    fixture fixture = fixture_open((sample){.listed = VERTICES, .vertices = ids});
    weir_job job = numbers_job(NULL, WEIR_OUT_ARCS, WEIR_MAX);
    job.run = drain_buckets;
    job.state = &given;
    job.state_size = sizeof given;
    ASSERT_OK(weir_job_run(fixture.graph, &job, NULL, &error));
    ck_assert_uint_eq(given, VERTICES);
    fixture_close(&fixture);
}
END_TEST

static weir_status misuse(weir_task *task, void *state, weir_error *error) {
    uint64_t entry = 0;
    switch (*(const int *)state) {
    case 0:
        return weir_edge_step(task, 2, WEIR_ALL, 0, 0, error);
    case 1:
        return weir_edge_step(task, 1, SENT + 1, 0, 0, error);
    case 2:
        return weir_vertex_step(task, &(weir_vertex_work){numbering, .arrays = {3}}, NULL, error);
    case 3:
        return weir_get(task, VALUES, 5, &entry, error);
    case 4:
        return weir_add(task, 0, 0, error);
    default:
        return weir_bucket_step(task,
                                &(weir_buckets){VALUES, WEIR_U32, WAITING, SENT, .first_width = 1},
                                CHOSEN, error);
    }
}

START_TEST(a_wrong_step_or_job_is_refused_by_name) {
    static const char *const words[] = {"no flow 2", "no set 5", "no array 3",
                                        "index 5",   "no set",   "their type"};
    fixture fixture = fixture_open(sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 5}));
    weir_result *result = NULL;
    weir_job job = numbers_job(NULL, WEIR_OUT_ARCS, WEIR_SUM);
    job.run = misuse;
    job.state_size = sizeof(int);
    for (int mistake = 0; mistake < (int)LENGTH(words); mistake++) {
        job.state = &mistake;
        ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                     words[mistake]);
        ck_assert_ptr_null(result);
    }
    job.state = &(int){0};
    job.column = "=1+1";
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT, "letters");
    job.column = NULL;
    job.flows[1].receivers = job.sets + 1;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                 "receivers");
    job.flows[1].receivers = 0;
    job.flows[2] = (weir_flow){.type = WEIR_U64, .reduce = WEIR_MIN, .inbox = INBOX};
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                 "identities");
    job.arrays[3].size = sizeof(float);
    job.flows[2] = (weir_flow){.type = WEIR_F32, .inbox = 3};
    job.flows[3] = (weir_flow){.type = WEIR_F64, .inbox = VALUES};
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT, "one type");
    job.arrays[3].start = WEIR_OUT_DEGREES;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                 "other start");
    job.flows[1].type = WEIR_U32;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT, "its type");
    fixture_close(&fixture);
}
END_TEST

enum { LISTED = 3 };

/* Puts every third vertex away from the entry that its state gives, and takes all but one back. */
static weir_status put_away(weir_task *task, void *state, weir_error *error) {
    uint32_t first = *(const uint32_t *)state;
    weir_tally tally;
    WEIR_TRY(weir_vertex_step(task, &(weir_vertex_work){numbering, {VALUES}, .to = CHOSEN}, &tally,
                              error));
    WEIR_TRY(weir_list_set(task, CHOSEN, LISTED, first, error));
    WEIR_TRY(first == 1 ? weir_put(task, LISTED, 2, &(uint32_t){WEIR_NONE}, error) : WEIR_OK);
    WEIR_TRY(weir_take_set(task, CHOSEN, LISTED, first, (uint32_t)tally.count - 1, error));
    WEIR_TRY(weir_vertex_step(task, &(weir_vertex_work){numbering, {VALUES}, .from = CHOSEN},
                              &tally, error));
    ck_assert_double_eq(tally.sums[1], 1.5 * 19999 * 19998);
    return WEIR_OK;
}

START_TEST(a_set_comes_back_from_an_array_that_has_room_for_it) {
    fixture fixture =
        fixture_open(sample_make((sample_recipe){SHAPE_PATH, 2, .isolated = 60000 - 2}));
    weir_job job = {"lists",
                    put_away,
                    &(uint32_t){40000},
                    sizeof(uint32_t),
                    .arrays = {[VALUES].size = 8, [LISTED].size = 4},
                    .sets = CHOSEN};
    ASSERT_OK(weir_job_run(fixture.graph, &job, NULL, &error));
    job.state = &(uint32_t){40001};
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, NULL, &error), WEIR_BAD_ARGUMENT, "lie within");
    job.state = &(uint32_t){1};
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, NULL, &error), WEIR_BAD_ARGUMENT, "no vertex");
    job.arrays[LISTED].size = 2;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, NULL, &error), WEIR_BAD_ARGUMENT, "uint32_t");
    fixture_close(&fixture);
}
END_TEST

static weir_status take_dense_step(weir_task *task, void *state, weir_error *error) {
    weir_tally tallies[2];
    const weir_dense_work works[] = {
        {1, .first = {numbering, .arrays = {1}}},
        {1, .first = {numbering, .arrays = {2}}, .again = {numbering, .arrays = {2}}},
        {1, .first = {numbering, {2}, .from = 1}}};
    int mistake = *(const int *)state;
    return mistake == 3 ? weir_edge_step(task, 1, WEIR_ALL, 0, 0, error)
           : mistake == 4
               ? weir_vertex_step(task, &(weir_vertex_work){numbering, .arrays = {3}}, NULL, error)
               : weir_dense_step(task, &works[mistake], tallies, error);
}

START_TEST(a_dense_step_that_could_race_or_keep_its_inbox_is_refused) {
    static const char *const words[] = {"read only", "with the arrays", "no sets",
                                        "for an edge step", "no array 3"};
    fixture fixture = fixture_open(sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 5}));
    weir_job job = {
        "dense",
        take_dense_step,
        .state_size = sizeof(int),
        .arrays = {{0}, {.size = 8}, {.size = 8}, {.size = 8}},
        .sets = 1,
        .flows[1] = {
            .type = WEIR_F64, .messages = 1, .inbox = 3, .complete = true, .alternate = 2}};
    for (int mistake = 0; mistake < (int)LENGTH(words); mistake++) {
        job.state = &mistake;
        ASSERT_FAILS(weir_job_run(fixture.graph, &job, NULL, &error), WEIR_BAD_ARGUMENT,
                     words[mistake]);
    }
    job.state = NULL;
    job.flows[1].alternate = 1;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, NULL, &error), WEIR_BAD_ARGUMENT,
                 "each purpose");
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("steps");
    tcase_add_loop_test(tests, an_edge_step_follows_the_arcs_each_way_in_memory_and_on_disk, 0, 6);
    tcase_add_test(tests, the_least_sender_may_be_a_vertex_itself);
    tcase_add_test(tests, buckets_give_every_vertex_once_in_rising_order_and_few_steps);
    tcase_add_test(tests, a_wrong_step_or_job_is_refused_by_name);
    tcase_add_test(tests, a_set_comes_back_from_an_array_that_has_room_for_it);
    tcase_add_test(tests, a_dense_step_that_could_race_or_keep_its_inbox_is_refused);
    Suite *suite = suite_create("steps");
    suite_add_tcase(suite, tests);
    return suite;
}
