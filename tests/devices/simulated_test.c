/* What the engine adds to the simulator: cancelling, and its words on a fault. */
#include "fixture.h"
#include "weir_sim.h"

#include <jansson.h>
#include <pthread.h>
#include <time.h>

/* With a parameter of 1 its kernel never ends, since a product of odd numbers is odd. */
// clang-format off
WEIR_SHARED(shared,
static inline bool start(weir_vertex *vertex, uint32_t *state) {
    *state = vertex->index;
    return true;
}

static inline bool apply(weir_vertex *vertex, uint32_t *state, uint32_t received) {
    uint32_t endless = *(const uint32_t *)vertex->parameters;
    for (received |= 1; received & endless;)
        received *= 2 * *state + 3;
    *state = received;
    return false;
}

static inline uint32_t send(weir_vertex *vertex, const uint32_t *state) {
    return *state + vertex->round;
})
// clang-format on

WEIR_VERTEX_PHASE(spinning, shared, uint32_t, uint32_t, uint32_t, start, apply, send)

static weir_status spin(weir_graph *graph, uint32_t endless, weir_error *error) {
    weir_result *result = NULL;
    weir_program program = {.vertex_phase = &spinning, .kind = WEIR_HOPS, .parameters = &endless};
    weir_status status = weir_run(graph, &program, &result, error);
    weir_result_free(result);
    return status;
}

static weir_graph *open_small(weir_device_choice device) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_UNIFORM, .size = 300});
    return open_alone(store_sample(&sample), (weir_context_options){.device = device});
}

static void *cancel_in_the_kernel(void *context) {
    const struct timespec moment = {.tv_nsec = 50000000};
    do
        nanosleep(&moment, NULL);
    while (weir_context_stats(context).arcs == 0);
    nanosleep(&moment, NULL);
    weir_cancel(context);
    return NULL;
}

START_TEST(an_endless_kernel_can_be_cancelled) {
    weir_graph *graph = open_small(WEIR_DEVICE_SIM);
    weir_context *context = weir_graph_context(graph);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_in_the_kernel, context), 0);
    ASSERT_FAILS(spin(graph, 1, &error), WEIR_CANCELLED, "cancelled");
    pthread_join(thread, NULL);
    weir_resume(context);
    ASSERT_OK(weir_context_simulate(context, NULL, NULL, &error));
    ASSERT_OK(spin(graph, 0, &error));
    close_alone(graph);
}
END_TEST

START_TEST(a_kernel_past_its_limit_is_named) {
    weir_graph *graph = open_small(WEIR_DEVICE_SIM);
    weir_sim_options options = {.settings = (const char *[]){"cycle_limit=200000"},
                                .setting_count = 1};
    ASSERT_OK(weir_context_simulate(weir_graph_context(graph), &options, NULL, &error));
    ASSERT_FAILS(spin(graph, 1, &error), WEIR_DEVICE_FAILED, "weir_vertex_step");
    close_alone(graph);
}
END_TEST

START_TEST(a_simulator_never_replaces_another_device) {
    weir_graph *graph = open_small(WEIR_DEVICE_CPU);
    ASSERT_FAILS(weir_context_simulate(weir_graph_context(graph), NULL, NULL, &error),
                 WEIR_BAD_ARGUMENT, "WEIR_DEVICE_SIM");
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    require_program("clang");
    TCase *tests = tcase_create("simulated");
    tcase_add_test(tests, an_endless_kernel_can_be_cancelled);
    tcase_add_test(tests, a_kernel_past_its_limit_is_named);
    tcase_add_test(tests, a_simulator_never_replaces_another_device);
    Suite *suite = suite_create("simulated");
    suite_add_tcase(suite, tests);
    return suite;
}
