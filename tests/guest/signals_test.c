/* Signals belong to the host: its handlers run, weir's threads take none, and nothing that weir
 * writes raises one. */
#include "checks.h"
#include "command.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static const sample_recipe recipe = {
    .shape = SHAPE_GRID, .size = 20000, .weights = WEIGHTS_8_BITS, .ids = IDS_GAPPED};

static const int rained[] = {SIGUSR1, SIGALRM, SIGTERM};

static atomic_int handled[NSIG], handled_elsewhere;
static pid_t host_thread;

static void count_signal(int number) {
    handled[number]++;
    handled_elsewhere += gettid() != host_thread;
}

/* Without SA_RESTART, so that every wait is interrupted. */
static void handle(int number) {
    host_thread = gettid();
    ck_assert_int_eq(sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL), 0);
}

static timer_t start_rain(int number) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    struct timespec period = {.tv_nsec = 500000};
    handle(number);
    ck_assert_int_eq(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    ck_assert_int_eq(timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL), 0);
    return timer;
}

/* So that a machine of any speed has signals that arrive, and are handled, inside the call. */
static void send_and_await_signals(weir_context *context) {
    (void)context;
    for (size_t i = 0; gettid() == host_thread && i < LENGTH(rained); i++) {
        int before = handled[rained[i]];
        raise(rained[i]);
        REQUIRE(handled[rained[i]] > before, "signal %d is held back", rained[i]);
    }
}

START_TEST(an_import_and_runs_in_a_rain_of_signals_are_right) {
    sample sample = sample_make(recipe);
    sample.options.order = _i % 2 ? WEIR_ORDER_METIS : WEIR_ORDER_DEGREE;
    plain_graph plain = plain_build(&sample);
    uint64_t expected = hash_file(store_sample(&sample));
    write_edges("edges.txt", &sample);
    shell_output("mkfifo pipe");
    shell writer = shell_start("gzip -1 <edges.txt >pipe", false);
    weir_context *context =
        test_context((weir_context_options){.io = _i % 2 ? WEIR_IO_PREAD : WEIR_IO_AUTO});
    weir_import_options options = {.build = sample.options};
    const char *input = test_path("pipe"), *store = test_path("rained.weir");
    weir_graph *graph = NULL;
    timer_t timers[LENGTH(rained)];
    for (size_t i = 0; i < LENGTH(rained); i++)
        timers[i] = start_rain(rained[i]);
    before_check = send_and_await_signals;
    ASSERT_OK(weir_import(context, &input, 1, store, &options, &graph, &error));
    before_check = NULL;
    check_job(graph, &plain, JOB_PAGERANK);
    check_job(graph, &plain, JOB_WCC);
    for (size_t i = 0; i < LENGTH(rained); i++) {
        timer_delete(timers[i]);
        ck_assert_int_gt(handled[rained[i]], 0);
    }
    ck_assert_int_eq(handled_elsewhere, 0);
    ck_assert_uint_eq(hash_file(store), expected);
    shell_finish(&writer);
    close_alone(graph);
}
END_TEST

/* The kernel gives a process's signal to any thread that does not block it. */
static void signal_the_other_threads(weir_context *context) {
    (void)context;
    sigset_t one, before;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    if (gettid() != host_thread)
        return;
    pthread_sigmask(SIG_BLOCK, &one, &before);
    kill(getpid(), SIGUSR1);
    sched_yield();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

START_TEST(no_thread_of_the_library_takes_a_signal) {
    sample sample = sample_make(recipe);
    weir_context *context = test_context((weir_context_options){.io = WEIR_IO_PREAD});
    weir_graph *graph = NULL;
    handle(SIGUSR1);
    before_check = signal_the_other_threads;
    ASSERT_OK(sample_build(&sample, context, test_path("graph.weir"), &graph, &error));
    ASSERT_OK(weir_graph_verify(graph, &error));
    ck_assert_int_gt(handled[SIGUSR1], 0);
    ck_assert_int_eq(handled_elsewhere, 0);
    close_alone(graph);
}
END_TEST

/* The signal would end this test: neither at once, nor when the host looks, is it there. */
static void check_no_signal(int number, weir_status status, const weir_error *error, int reason) {
    sigset_t pending, blocked;
    ck_assert_msg(status == WEIR_SYSTEM && error->system_error == reason, "status %d: %s", status,
                  error->message);
    sigpending(&pending);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    ck_assert(!sigismember(&pending, number) && !sigismember(&blocked, number));
}

START_TEST(writing_to_a_closed_pipe_is_an_error_and_no_signal) {
    fixture fixture = fixture_open(sample_make(recipe));
    weir_output *output = NULL;
    weir_error failure = {0};
    int ends[2];
    ck_assert(signal(SIGPIPE, SIG_DFL) != SIG_ERR && pipe(ends) == 0 && close(ends[0]) == 0);
    ASSERT_OK(weir_output_attach(fixture.context, ends[1], "pipe", &output, &error));
    check_no_signal(SIGPIPE, weir_export(fixture.graph, WEIR_EXPORT_EDGES, output, NULL, &failure),
                    &failure, EPIPE);
    weir_output_free(output);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_failed_write_leaves_a_signal_that_the_host_had_pending) {
    weir_context *context = test_context((weir_context_options){0});
    weir_output *output = NULL;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPIPE);
    ck_assert(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0 && raise(SIGPIPE) == 0);
    ASSERT_OK(weir_output_create(context, "/dev/full", &output, &error));
    ASSERT_FAILS(weir_output_text(output, "text", 4, &error), WEIR_SYSTEM, "the disk is full");
    ck_assert(sigpending(&set) == 0 && sigismember(&set, SIGPIPE));
    weir_output_free(output);
    weir_context_free(context);
}
END_TEST

START_TEST(passing_the_limit_on_a_file_is_an_error_and_no_signal) {
    sample sample = sample_make(recipe);
    fixture fixture = fixture_open(sample);
    weir_output *output = NULL;
    entry_array *array = NULL;
    weir_error failure = {0};
    struct rlimit limit;
    ck_assert(signal(SIGXFSZ, SIG_DFL) != SIG_ERR && getrlimit(RLIMIT_FSIZE, &limit) == 0);
    limit.rlim_cur = 64 * KIB;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &limit), 0);
    ASSERT_OK(weir_output_create(fixture.context, test_path("edges.txt"), &output, &error));
    weir_status status =
        _i == 0 ? weir_export(fixture.graph, WEIR_EXPORT_EDGES, output, NULL, &failure)
        : _i == 1
            ? sample_build(&sample, fixture.context, test_path("graph.weir"), NULL, &failure)
            : array_create(fixture.context, NULL, (array_shape){MIB, 64, true}, &array, &failure);
    check_no_signal(SIGXFSZ, status, &failure, EFBIG);
    array_free(array);
    weir_output_free(output);
    fixture_close(&fixture);
    ck_assert_uint_eq(count_files(), 0);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("signals");
    tcase_add_loop_test(tests, an_import_and_runs_in_a_rain_of_signals_are_right, 0, 2);
    tcase_add_test(tests, no_thread_of_the_library_takes_a_signal);
    tcase_add_test(tests, writing_to_a_closed_pipe_is_an_error_and_no_signal);
    tcase_add_test(tests, a_failed_write_leaves_a_signal_that_the_host_had_pending);
    tcase_add_loop_test(tests, passing_the_limit_on_a_file_is_an_error_and_no_signal, 0, 3);
    Suite *suite = suite_create("signals");
    suite_add_tcase(suite, tests);
    return suite;
}
