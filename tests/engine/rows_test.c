/* The row step against a graph in memory: each vertex of a set must see just its own arcs, with
 * their weights and its neighbours' values, wherever those are kept. */
#include "fixture.h"

enum { NAMES = 1, DIGESTS };
enum { CHOSEN = 1 };
enum { SHOWN = 1 };

typedef struct looking {
    uint32_t one_in; /* of the positions is chosen */
    weir_tally tally;
} looking;

static uint64_t digest_of(uint32_t position, double weight) {
    return mix_bits(position + 1) * mix_bits((uint64_t)(weight * 8) + 1);
}

static inline bool choose(weir_visit *vertex) {
    return *(const uint32_t *)vertex->entries[0] % ((const looking *)vertex->state)->one_in == 0;
}

WEIR_KERNEL(choosing, choose)

static bool take_digest(weir_visit *vertex, const weir_list *list) {
    for (size_t i = 0; i < list->count; i++)
        *(uint64_t *)vertex->entries[0] +=
            digest_of(((const uint32_t *)list->values)[i], list->weights[i]);
    vertex->sums[0] += (double)list->count;
    return list->count % 2;
}

static inline bool mark(weir_visit *vertex) {
    *(uint64_t *)vertex->entries[0] ^= 1;
    return false;
}

WEIR_KERNEL(marking, mark)

static weir_status look(weir_task *task, void *state, weir_error *failure) {
    WEIR_TRY(weir_vertex_step(task, &(weir_vertex_work){choosing, {NAMES}, .to = CHOSEN}, NULL,
                              failure));
    WEIR_TRY(weir_row_step(task,
                           &(weir_row_work){SHOWN, take_digest, {DIGESTS}, CHOSEN, .to = CHOSEN},
                           &((looking *)state)->tally, failure));
    return weir_vertex_step(task, &(weir_vertex_work){marking, {DIGESTS}, .from = CHOSEN}, NULL,
                            failure);
}

static weir_job job_for(looking *state, weir_along along, bool distinct) {
    return (weir_job){"looking",
                      look,
                      state,
                      sizeof *state,
                      .arrays = {[NAMES] = {4, .start = WEIR_POSITIONS}, [DIGESTS].size = 8},
                      .sets = CHOSEN,
                      .rows[SHOWN] = {true, along, NAMES, .weights = true, .distinct = distinct},
                      .result = DIGESTS,
                      .kind = WEIR_COUNTS};
}

/* `lists` counts, for each target, the sides that have it, and is left zero. */
static uint64_t expected_digest(const plain_graph *sides, size_t side_count, uint32_t vertex,
                                bool distinct, uint8_t *lists, uint64_t *count) {
    uint64_t digest = *count = 0;
    for (int pass = 0; pass < 2; pass++)
        for (size_t side = 0; side < side_count; side++)
            for (size_t at = sides[side].starts[vertex]; at < sides[side].starts[vertex + 1];
                 at++) {
                plain_arc arc = sides[side].arcs[at];
                if (pass == 0) {
                    lists[arc.target] |= (uint8_t)(1 << side);
                    continue;
                }
                if (!distinct || (lists[arc.target] && arc.target != vertex)) {
                    digest +=
                        digest_of(arc.target, distinct ? 1 + (lists[arc.target] == 3) : arc.weight);
                    ++*count;
                }
                lists[arc.target] = 0;
            }
    return digest;
}

static void check_rows(const fixture *fixture, weir_along along, bool distinct, uint32_t one_in) {
    const plain_graph *plain = &fixture->plain;
    const plain_graph sides[] = {plain_along(plain, along == WEIR_IN_ARCS ? along : WEIR_OUT_ARCS),
                                 plain_along(plain, WEIR_IN_ARCS)};
    looking state = {.one_in = one_in};
    weir_job job = job_for(&state, along, distinct);
    weir_result *result = NULL;
    ASSERT_OK(weir_job_run(fixture->graph, &job, &result, &error));
    const weir_row *rows = take_rows(result, plain->vertices);
    uint8_t *lists = test_allocate(plain->vertices, 1);
    uint64_t neighbours = 0, odd = 0;
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++) {
        uint64_t count = 0, digest = 0;
        if (vertex % one_in == 0)
            digest = expected_digest(sides, plain->directed && along == WEIR_BOTH_WAYS ? 2 : 1,
                                     vertex, distinct, lists, &count);
        REQUIRE(rows[vertex].integer == (digest ^ count % 2), "position %u saw another row",
                vertex);
        neighbours += count;
        odd += count % 2;
    }
    ck_assert_uint_eq(state.tally.count, odd);
    ck_assert_double_eq(state.tally.sums[0], (double)neighbours);
}

START_TEST(a_vertex_sees_its_own_row) {
    sample_recipe recipe = varied_recipe(_i);
    recipe.weights = _i % 2 ? WEIGHTS_EIGHTHS : WEIGHTS_NONE;
    fixture fixture = fixture_open(sample_make(recipe));
    for (weir_along along = 0; along <= WEIR_BOTH_WAYS; along++)
        check_rows(&fixture, along, (along + (unsigned)_i / 2) % 2, 1 + (unsigned)_i % 3);
    fixture_close(&fixture);
}
END_TEST

/* The hubs' rows pass a worker's arrays, and their pages its tray. */
START_TEST(long_rows_and_values_on_disk_are_seen_whole) {
    fixture fixture = fixture_open(sample_make(
        (sample_recipe){SHAPE_HUBS, 200000, 400000, WEIGHTS_32_BITS, IDS_GAPPED,
                        .options.order = _i % 2 ? WEIR_ORDER_INPUT : WEIR_ORDER_DEGREE}));
    if (_i >= 2) {
        weir_memory_needs needs;
        weir_job job = job_for(&(looking){0}, WEIR_BOTH_WAYS, true);
        ASSERT_OK(weir_job_needs(fixture.graph, &job, &needs, &error));
        fixture_leave(&fixture, needs.least);
    }
    check_rows(&fixture, WEIR_BOTH_WAYS, _i % 2, 1);
    check_rows(&fixture, WEIR_IN_ARCS, false, 4999);
    ck_assert_int_eq(weir_context_stats(fixture.context).bytes_written > 0, _i >= 2);
    fixture_close(&fixture);
}
END_TEST

static weir_status write_values(weir_task *task, void *state, weir_error *failure) {
    (void)state;
    return weir_row_step(task, &(weir_row_work){SHOWN, take_digest, .arrays = {DIGESTS, NAMES}},
                         NULL, failure);
}

static weir_status count_by_positions(weir_task *task, void *state, weir_error *failure) {
    (void)state;
    return weir_triangle_step(task, SHOWN, failure);
}

START_TEST(rows_that_could_go_wrong_are_refused) {
    fixture fixture = fixture_open(
        sample_make((sample_recipe){SHAPE_OUT_STAR, 1000, .options.order = WEIR_ORDER_INPUT}));
    weir_result *result = NULL;
    weir_job job = job_for(&(looking){.one_in = 1}, WEIR_BOTH_WAYS, true);
    job.run = write_values;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                 "read only");
    job.run = count_by_positions;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                 "no rows 1");
    job.rows[SHOWN].triangles = DIGESTS;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                 "numbers of neighbours");
    job.rows[SHOWN].values = WEIR_MAX_ARRAYS + 1;
    ASSERT_FAILS(weir_job_run(fixture.graph, &job, &result, &error), WEIR_BAD_ARGUMENT,
                 "values of");
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("rows");
    tcase_add_loop_test(tests, a_vertex_sees_its_own_row, 0, VARIED_RECIPES);
    tcase_add_loop_test(tests, long_rows_and_values_on_disk_are_seen_whole, 1, 3);
    tcase_add_test(tests, rows_that_could_go_wrong_are_refused);
    Suite *suite = suite_create("rows");
    suite_add_tcase(suite, tests);
    return suite;
}
