/* Users' vertex programs of every kind, buckets, and programs that break the rules. */
#include "hashing.h"

#include <math.h>

static bool is_valid(hashing_kind kind, const plain_graph *plain) {
    if (kind.reduce == WEIR_OR && kind.message >= WEIR_F32)
        return false;
    if (kind.reduce == WEIR_SUM)
        return kind.trigger <= WEIR_ON_MESSAGE;
    /* Weights would make equal messages unequal, and break the promise. */
    return kind.trigger != WEIR_ON_FIRST_MESSAGE || kind.combine == WEIR_WEIGHT_IGNORE ||
           !plain->weighted;
}

/* One store, opened under each instruction set that this machine has. */
typedef struct bench {
    plain_graph plain;
    const uint32_t *positions;
    size_t graph_count;
    weir_graph *graphs[3];
} bench;

static void check_program(const bench *bench, hashing_kind kind) {
    hashing *hashing = hashing_simulate(kind, &bench->plain, bench->positions);
    for (size_t i = 0; i < bench->graph_count; i++)
        ASSERT_OK(hashing_check(hashing, bench->graphs[i], &error));
}

static const struct {
    weir_type message;
    sample_weights weights;
} pairings[] = {
    {WEIR_U32, WEIGHTS_NONE}, {WEIR_U32, WEIGHTS_MOSTLY_ZERO}, {WEIR_U32, WEIGHTS_32_BITS},
    {WEIR_U64, WEIGHTS_NONE}, {WEIR_U64, WEIGHTS_16_BITS},     {WEIR_U64, WEIGHTS_32_BITS},
    {WEIR_F32, WEIGHTS_NONE}, {WEIR_F32, WEIGHTS_8_BITS},      {WEIR_F32, WEIGHTS_EIGHTHS},
    {WEIR_F64, WEIGHTS_NONE}, {WEIR_F64, WEIGHTS_32_BITS},     {WEIR_F64, WEIGHTS_EIGHTHS},
};

START_TEST(every_kind_of_program_follows_the_documented_rounds) {
    sample sample = sample_make(
        (sample_recipe){.shape = _i % 2 ? SHAPE_SKEWED : SHAPE_UNIFORM,
                        .size = 2000,
                        .isolated = 50,
                        .weights = pairings[_i].weights,
                        .seed = (uint64_t)_i,
                        .options = {.direction = _i % 4 == 0 ? WEIR_UNDIRECTED : WEIR_DIRECTED,
                                    .duplicates = WEIR_DUPLICATES_KEEP,
                                    .shard_size = 2048}});
    bench bench = {.plain = plain_build(&sample)};
    for (weir_simd simd = WEIR_SIMD_SCALAR; simd <= WEIR_SIMD_AVX512; simd++)
        if (has_simd(simd))
            ASSERT_OK(sample_build(&sample, test_context((weir_context_options){.simd = simd}),
                                   NULL, &bench.graphs[bench.graph_count++], &error));
    bench.positions = read_positions(bench.graphs[0]);

    hashing_kind kind = {.message = pairings[_i].message};
    for (kind.trigger = 0; kind.trigger <= WEIR_ON_FIRST_MESSAGE; kind.trigger++) {
        weir_stats before = weir_context_stats(weir_graph_context(bench.graphs[0]));
        for (kind.combine = 0; kind.combine <= WEIR_WEIGHT_MIN; kind.combine++)
            for (kind.reduce = 0; kind.reduce <= WEIR_OR; kind.reduce++)
                if (is_valid(kind, &bench.plain))
                    check_program(&bench, kind);
        weir_stats after = weir_context_stats(weir_graph_context(bench.graphs[0]));
        uint64_t pulls = after.pull_rounds - before.pull_rounds;
        ck_assert_msg(pulls > 0 && pulls < after.rounds - before.rounds,
                      "trigger %d did not both push and pull: %ju pulls", kind.trigger,
                      (uintmax_t)pulls);
    }
    for (size_t i = 0; i < bench.graph_count; i++)
        close_alone(bench.graphs[i]);
}
END_TEST

static bool start_distance(weir_vertex *vertex, uint32_t *distance) {
    *distance = vertex->input > 0 ? 0 : WEIR_NONE;
    return *distance == 0;
}

static bool apply_distance(weir_vertex *vertex, uint32_t *distance, double offer) {
    (void)vertex;
    if (offer >= *distance)
        return false;
    *distance = (uint32_t)offer;
    return true;
}

static uint32_t send_distance(weir_vertex *vertex, const uint32_t *distance) {
    (void)vertex;
    return *distance;
}

#define APPLY_DISTANCE(vertex, distance, offer) apply_distance(vertex, distance, (double)(offer))
WEIR_VERTEX_PHASE(distances_u32, NULL, char, uint32_t, uint32_t, start_distance, APPLY_DISTANCE,
                  send_distance)
WEIR_VERTEX_PHASE(distances_u64, NULL, char, uint32_t, uint64_t, start_distance, APPLY_DISTANCE,
                  send_distance)
WEIR_VERTEX_PHASE(distances_f32, NULL, char, uint32_t, float, start_distance, APPLY_DISTANCE,
                  send_distance)

static const struct {
    const weir_phase *phase;
    double width;
} bucketings[] = {{&distances_u32, 0.5}, {&distances_u64, 40}, {&distances_f32, 300}};

typedef struct floor_watch {
    double distance; /* of the watched vertex */
    double highest_floor;
} floor_watch;

static bool check_floor(void *data, weir_round *round) {
    floor_watch *watch = data;
    REQUIRE(watch->distance >= round->floor || *(const uint32_t *)round->watched == watch->distance,
            "round %u has floor %g, and distance %g unsettled", round->number, round->floor,
            watch->distance);
    if (round->active > 0)
        watch->highest_floor = fmax(watch->highest_floor, round->floor);
    return false;
}

START_TEST(buckets_settle_all_that_is_below_the_floor) {
    fixture fixture = fixture_open(sample_make(
        (sample_recipe){.shape = SHAPE_UNIFORM, .size = 5000, .weights = WEIGHTS_8_BITS}));
    uint32_t vertices = fixture.plain.vertices;
    const uint32_t *positions = read_positions(fixture.graph);
    const double *distances = plain_distances(&fixture.plain, 0);
    floor_watch watch;
    weir_program program = {.name = "distances",
                            .combine = WEIR_WEIGHT_ADD,
                            .reduce = WEIR_MIN,
                            .trigger = WEIR_ON_IMPROVEMENT,
                            .vertex_phase = bucketings[_i].phase,
                            .kind = WEIR_HOPS,
                            .inputs = &(weir_input){0, 1},
                            .input_count = 1,
                            .bucket_width = bucketings[_i].width,
                            .done = check_floor,
                            .data = &watch};
    for (uint32_t index = 0; index < vertices; index += 250) {
        weir_result *result = NULL;
        watch = (floor_watch){.distance = distances[positions[index]]};
        program.watched = &index;
        ASSERT_OK(weir_run(fixture.graph, &program, &result, &error));
        const weir_row *rows = take_rows(result, vertices);
        for (uint32_t vertex = 0; vertex < vertices; vertex++)
            REQUIRE(rows[vertex].real == distances[vertex], "position %u is at %g, not %g", vertex,
                    rows[vertex].real, distances[vertex]);
        ck_assert_double_gt(watch.highest_floor, 0);
    }
    fixture_close(&fixture);
}
END_TEST

/* A chain of free arcs, which the source also reaches at rising weights: in one wide bucket every
 * round would improve all the rest of the chain. */
START_TEST(a_bucket_that_is_too_wide_narrows) {
    enum { CHAIN = 5000 };
    sample sample = {.sources = test_allocate(CHAIN, 2 * sizeof(uint64_t)),
                     .targets = test_allocate(CHAIN, 2 * sizeof(uint64_t)),
                     .weights = test_allocate(CHAIN, 2 * sizeof(double))};
    for (uint64_t i = 1; i <= CHAIN; i++, sample.edges += 2) {
        sample.sources[sample.edges] = sample.targets[sample.edges + 1] = i;
        sample.targets[sample.edges] = i + 1;
        sample.weights[sample.edges + 1] = (double)i;
    }
    fixture fixture = fixture_open(sample);
    weir_result *result = NULL;
    ASSERT_OK(weir_sssp(fixture.graph, NULL, &result, &error));
    ck_assert_double_eq(take_rows(result, CHAIN + 2)[CHAIN + 1].real, 1);
    ck_assert_uint_lt(weir_context_stats(fixture.context).arcs, UINT64_C(200) * CHAIN);
    fixture_close(&fixture);
}
END_TEST

static weir_status refusal(weir_graph *graph, weir_program program) {
    weir_result *result = (weir_result *)&program;
    weir_status status = weir_run(graph, &program, &result, NULL);
    ck_assert_ptr_null(result);
    return status;
}

START_TEST(programs_outside_the_rules_are_refused) {
    fixture fixture = fixture_open(
        sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 9, .weights = WEIGHTS_REAL}));
    weir_program wrong[6];
    for (size_t i = 0; i < LENGTH(wrong); i++)
        wrong[i] = hashing_make((hashing_kind){.message = WEIR_F64})->program;
    wrong[0].reduce = WEIR_OR;
    wrong[1].trigger = WEIR_ON_IMPROVEMENT;
    wrong[2].bucket_width = 1;
    wrong[3].vertex_phase = NULL;
    wrong[4].vertex_phase = &distances_u32; /* its state is too small for a count */
    wrong[5].watched = &(uint32_t){9};
    for (size_t i = 0; i < LENGTH(wrong); i++)
        ck_assert_msg(refusal(fixture.graph, wrong[i]) == WEIR_BAD_ARGUMENT, "program %zu", i);

    weir_program integers = hashing_make((hashing_kind){.message = WEIR_U64})->program;
    weir_program stranger = integers;
    integers.combine = WEIR_WEIGHT_ADD;
    ck_assert_int_eq(refusal(fixture.graph, integers), WEIR_BAD_INPUT);
    stranger.inputs = &(weir_input){9, 1};
    stranger.input_count = 1;
    ck_assert_int_eq(refusal(fixture.graph, stranger), WEIR_NOT_FOUND);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("program");
    tcase_add_loop_test(tests, every_kind_of_program_follows_the_documented_rounds, 0, 1);
    tcase_add_loop_test(tests, buckets_settle_all_that_is_below_the_floor, 0, LENGTH(bucketings));
    tcase_add_test(tests, a_bucket_that_is_too_wide_narrows);
    tcase_add_test(tests, programs_outside_the_rules_are_refused);
    Suite *suite = suite_create("program");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(exhaustive, every_kind_of_program_follows_the_documented_rounds, 1,
                        LENGTH(pairings));
    return suite;
}
