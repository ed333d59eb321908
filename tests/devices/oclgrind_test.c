/* The kernels under Oclgrind, an OpenCL interpreter that logs every data race, access out of bounds
 * and misuse of the API. */
#include "hashing.h"

#include <stdlib.h>
#include <unistd.h>

static void use_oclgrind(void) {
    setenv("OCL_ICD_VENDORS", OCLGRIND_DRIVER, 1);
    setenv("OCLGRIND_DATA_RACES", "1", 1);
    setenv("OCLGRIND_CHECK_API", "1", 1);
    setenv("OCLGRIND_LOG", write_file("log", ""), 1);
}

/* A push reads inboxes while others change them, by design, so only its bounds are checked. */
START_TEST(the_kernels_have_no_race_and_stay_in_bounds) {
    if (_i > 0)
        unsetenv("OCLGRIND_DATA_RACES");
    /* The hubs have full pieces, and one spans several shards. */
    sample sample = sample_make((sample_recipe){
        .shape = SHAPE_HUBS,
        .size = 400,
        .weights = _i == 0  ? WEIGHTS_EIGHTHS
                   : _i % 2 ? WEIGHTS_16_BITS
                            : WEIGHTS_8_BITS,
        .seed = (uint64_t)_i,
        .options = {.direction = WEIR_UNDIRECTED, .shard_size = _i % 2 ? 512 : 4096}});
    plain_graph plain = plain_build(&sample);
    weir_graph *graph =
        open_alone(store_sample(&sample), (weir_context_options){.device = WEIR_DEVICE_OPENCL});
    hashing *hashing = hashing_simulate(hashing_kinds[_i], &plain, read_positions(graph));
    ASSERT_OK(hashing_check(hashing, graph, &error));
    weir_device_stats device = weir_context_stats(weir_graph_context(graph)).devices[0];
    ck_assert(strstr(device.name, "Oclgrind") && device.vertex_phases > 0);
    close_alone(graph);
    const char *log = read_file("log", NULL);
    REQUIRE(!*log, "%.1500s", log);
}
END_TEST

/* The host runs this... */
static bool start(weir_vertex *vertex, uint32_t *state) {
    *state = vertex->index;
    return true;
}

#define APPLY(vertex, state, received) false
#define SEND(vertex, state) 1

/* ...and the device reads from nowhere. */
WEIR_VERTEX_PHASE(strays,
                  "#define APPLY(vertex, state, got) *(global int *)(8UL * got + 8)\n"
                  "#define SEND(vertex, state) 1\n",
                  char, uint32_t, uint32_t, start, APPLY, SEND)

static bool after_one_round(void *data, weir_round *round) {
    (void)data;
    return round->number == 1;
}

START_TEST(a_stray_access_would_be_logged) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_UNIFORM, .size = 20});
    weir_graph *graph =
        open_alone(store_sample(&sample), (weir_context_options){.device = WEIR_DEVICE_OPENCL});
    weir_result *result = NULL;
    weir_program program = {.vertex_phase = &strays, .kind = WEIR_HOPS, .done = after_one_round};
    ASSERT_OK(weir_run(graph, &program, &result, &error));
    weir_result_free(result);
    close_alone(graph);
    ck_assert_ptr_nonnull(strstr(read_file("log", NULL), "Invalid read"));
}
END_TEST

Suite *test_suite(void) {
    if (access(OCLGRIND_DRIVER, R_OK) != 0)
        skip_suite("Oclgrind is not installed");
    TCase *tests = tcase_create("oclgrind");
    tcase_add_checked_fixture(tests, use_oclgrind, NULL);
    tcase_add_loop_test(tests, the_kernels_have_no_race_and_stay_in_bounds, 0, 2);
    tcase_add_test(tests, a_stray_access_would_be_logged);
    Suite *suite = suite_create("oclgrind");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_checked_fixture(exhaustive, use_oclgrind, NULL);
    tcase_add_loop_test(exhaustive, the_kernels_have_no_race_and_stay_in_bounds, 2, HASHING_KINDS);
    return suite;
}
