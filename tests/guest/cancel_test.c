/* Who can cancel a call: a callback or another thread, without harm to the next call. */
#include "fixture.h"

#include <pthread.h>
#include <semaphore.h>

static const sample_recipe recipe = {
    .shape = SHAPE_SKEWED, .size = 3000, .weights = WEIGHTS_REAL, .options.shard_size = 1024};

static bool start(weir_vertex *vertex, double *value) {
    *value = vertex->index;
    return true;
}

static bool apply(weir_vertex *vertex, double *value, double sum) {
    *value = sum / vertex->round;
    return true;
}

static double send(weir_vertex *vertex, const double *value) {
    (void)vertex, (void)value;
    return 1;
}

WEIR_VERTEX_PHASE(endless_phase, NULL, char, double, double, start, apply, send)

typedef struct endless_run {
    weir_context *context;
    weir_graph *graph;
    pthread_t caller;
    sem_t under_way;
    uint32_t last_round;
} endless_run;

/* Runs a program that only cancellation can end, and then checks that the context still works. */
static void check_cancelled(endless_run *run, bool (*done)(void *, weir_round *)) {
    sample sample = sample_make(recipe);
    uint64_t before = 0, after = 0;
    ASSERT_OK(sample_build(&sample, run->context, NULL, &run->graph, &error));
    ASSERT_OK(job_digest(run->graph, JOB_PAGERANK, 0, &before, &error));
    weir_program program = {
        .name = "endless", .vertex_phase = &endless_phase, .done = done, .data = run};
    weir_result *result = (weir_result *)run;
    ASSERT_FAILS(weir_run(run->graph, &program, &result, &error), WEIR_CANCELLED, "cancel");
    ck_assert_ptr_null(result);
    ASSERT_FAILS(weir_check_cancelled(run->context, &error), WEIR_CANCELLED, "cancel");
    weir_resume(run->context);
    ASSERT_OK(weir_check_cancelled(run->context, &error));
    ASSERT_OK(job_digest(run->graph, JOB_PAGERANK, 0, &after, &error));
    ck_assert_uint_eq(after, before);
    weir_graph_close(run->graph);
    ck_assert_uint_eq(count_files(), 0);
}

static bool cancel_in_round_three(void *data, weir_round *round) {
    endless_run *run = data;
    run->last_round = round->number;
    if (round->number == 3)
        weir_cancel(run->context);
    return false;
}

START_TEST(the_done_callback_can_cancel) {
    endless_run run = {.context = test_context((weir_context_options){0})};
    check_cancelled(&run, cancel_in_round_three);
    ck_assert_uint_eq(run.last_round, 3);
    weir_context_free(run.context);
}
END_TEST

static bool cancel_on_progress(void *data, const char *stage, double fraction) {
    const endless_run *run = data;
    ck_assert(pthread_equal(pthread_self(), run->caller));
    ck_assert_double_le(fraction, 1);
    if (strcmp(stage, "endless") == 0)
        weir_cancel(run->context);
    return false;
}

START_TEST(the_progress_callback_runs_on_the_calling_thread_and_can_cancel) {
    endless_run run = {.caller = pthread_self()};
    run.context =
        test_context((weir_context_options){.progress = cancel_on_progress, .data = &run});
    check_cancelled(&run, NULL);
    weir_context_free(run.context);
}
END_TEST

static bool announce_round_three(void *data, weir_round *round) {
    if (round->number == 3)
        sem_post(&((endless_run *)data)->under_way);
    return false;
}

static void *cancel_when_under_way(void *data) {
    endless_run *run = data;
    sem_wait(&run->under_way);
    weir_cancel(run->context);
    return NULL;
}

START_TEST(another_thread_can_cancel) {
    endless_run run = {.context = test_context((weir_context_options){0})};
    pthread_t thread;
    ck_assert_int_eq(sem_init(&run.under_way, 0, 0), 0);
    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_when_under_way, &run), 0);
    check_cancelled(&run, announce_round_three);
    pthread_join(thread, NULL);
    weir_context_free(run.context);
}
END_TEST

START_TEST(cancellation_holds_for_later_calls_until_resumed) {
    fixture fixture = fixture_open(sample_make(recipe));
    uint64_t digest = 0;
    weir_cancel(fixture.context);
    for (test_job job = 0; job < JOB_COUNT; job++)
        ASSERT_FAILS(job_digest(fixture.graph, job, 0, &digest, &error), WEIR_CANCELLED, "cancel");
    ASSERT_FAILS(weir_graph_verify(fixture.graph, &error), WEIR_CANCELLED, "cancel");
    weir_resume(fixture.context);
    ASSERT_OK(weir_graph_verify(fixture.graph, &error));
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("cancel");
    tcase_add_test(tests, the_done_callback_can_cancel);
    tcase_add_test(tests, the_progress_callback_runs_on_the_calling_thread_and_can_cancel);
    tcase_add_test(tests, another_thread_can_cancel);
    tcase_add_test(tests, cancellation_holds_for_later_calls_until_resumed);
    Suite *suite = suite_create("cancel");
    suite_add_tcase(suite, tests);
    return suite;
}
