/* `weir devices --check`, and what `auto` makes of checks. */
#include "shimmed.h"

#include "device.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>

static uint64_t rank_on_cpu(const char *path, bool single_precision) {
    weir_graph *graph = open_alone(path, (weir_context_options){0});
    uint64_t ranks = rank_as_if_for(graph, 1, single_precision);
    close_alone(graph);
    return ranks;
}

/* Runs a PageRank under `auto`, which must give the CPU's bytes. Says whether a device took part.
 */
static bool auto_uses_device(const char *path, weir_context_options options, double seconds) {
    weir_graph *graph = open_alone(path, options);
    REQUIRE(rank_as_if_for(graph, seconds, false) == rank_on_cpu(path, false),
            "auto gives other bytes than the CPU: %s", notes);
    bool used = arcs_on(graph, 0) > 0;
    close_alone(graph);
    return used;
}

START_TEST(a_sound_device_passes_and_auto_takes_the_commands_word) {
    imitate("discrete");
    json_t *listed = json_loads(shell_output(SHIMMED_WEIR " devices --check --json"), 0, NULL);
    const json_t *check = json_object_get(json_array_get(listed, 1), "check");
    ck_assert_str_eq(json_string_value(json_object_get(check, "verdict")), "passed");
    const char *key;
    json_t *rate, *rates = json_object_get(check, "arcs_per_second");
    ck_assert_uint_eq(json_object_size(rates), WEIR_MEASURES);
    json_object_foreach(rates, key, rate) {
        REQUIRE(json_is_real(rate), "%s is not measured", key);
    }
    json_decref(listed);
    auto_uses_device(store_skewed(), noting(WEIR_DEVICE_AUTO), 1);
    REQUIRE(strstr(notes, "auto expects PageRank") || strstr(notes, "not speed"), "%s", notes);
}
END_TEST

static const struct {
    const char *habits, *words;
} unsound[] = {{"discrete wrong", "wrong    PageRank: vertex "},
               {"discrete flushes conceals", "wrong    sums of denormal floats: vertex "},
               {"discrete taken=1000", "failed   PageRank: opencl:0 ("}};

START_TEST(an_unsound_device_is_reported_and_never_trusted) {
    imitate(unsound[_i].habits);
    shell_expect(SHIMMED_WEIR " devices --check -o report.txt", 1, "opencl:0 did not pass");
    ASSERT_CONTAINS(read_file("report.txt", NULL), "weir " WEIR_VERSION " on Linux");
    ASSERT_CONTAINS(read_file("report.txt", NULL), unsound[_i].words);
    ck_assert(!auto_uses_device(store_skewed(), noting(WEIR_DEVICE_AUTO), 100));
    ASSERT_CONTAINS(notes, "which failed its check");
    ck_assert_uint_eq(shim.launches, 0);
}
END_TEST

START_TEST(a_driver_that_kills_the_check_gets_no_second_chance) {
    imitate("discrete crashes");
    shell killed = shell_run(SHIMMED_WEIR " devices --check; echo status $?");
    ASSERT_CONTAINS(killed.output, "opencl:0 ");
    ASSERT_CONTAINS(killed.output, test_format("status %d", 128 + SIGKILL));
    ck_assert(!auto_uses_device(store_skewed(), noting(WEIR_DEVICE_AUTO), 100));
    ASSERT_CONTAINS(notes, "it crashed");
}
END_TEST

START_TEST(auto_checks_once_and_only_for_a_job_that_repays_it) {
    imitate("discrete wrong");
    const char *path = store_skewed();
    weir_context_options forgetful = noting(WEIR_DEVICE_AUTO);
    forgetful.kernel_cache = NULL;
    ck_assert(!auto_uses_device(path, forgetful, 0.1));
    ck_assert(shim.listings == 0 && strstr(notes, "auto looks for no device"));
    ck_assert(!auto_uses_device(path, forgetful, 10));
    ck_assert(!auto_uses_device(path, noting(WEIR_DEVICE_AUTO), 1));
    ck_assert(shim.launches == 0 && strstr(notes, "too short to repay checking"));
    /* The second run remembers, and the third finds the memory damaged. */
    for (int run = 0; run < 3; run++) {
        uint64_t before = shim.launches;
        if (run == 2)
            shell_output("for file in cache/weir/*; do printf 12345678 | "
                         "dd of=$file bs=1 seek=64 conv=notrunc; done");
        ck_assert(!auto_uses_device(path, noting(WEIR_DEVICE_AUTO), 10));
        ASSERT_CONTAINS(notes, "which failed its check");
        ck_assert_int_eq(shim.launches > before, run != 1);
    }
}
END_TEST

static bool stop_a_check(void *data, const char *stage, double fraction) {
    (void)data, (void)fraction;
    return strstr(stage, "checking opencl:0");
}

START_TEST(a_cancelled_check_leaves_the_earlier_verdict) {
    imitate("discrete");
    forge_report(0, 10, 0);
    weir_context_options options = noting(WEIR_DEVICE_CPU);
    options.progress = stop_a_check;
    weir_context *context = test_context(options);
    weir_device_report report;
    ASSERT_FAILS(weir_check_device(context, 0, &report, &error), WEIR_CANCELLED, "cancelled");
    ASSERT_FAILS(weir_check_device(context, 9, &report, &error), WEIR_DEVICE_FAILED, "opencl:9");
    weir_context_free(context);
    ck_assert(auto_uses_device(store_skewed(), noting(WEIR_DEVICE_AUTO), 1));
}
END_TEST

/* By the forged rates, such a job takes the CPU 500 s. */
static const struct {
    double speed, start_seconds;
    const char *words;
} forecasts[] = {{9, 440, "auto chose opencl:0 ("},
                 {9, 460, "auto chose the CPU alone"},
                 {0.05, 0, "it would not speed PageRank up"}};

START_TEST(auto_takes_a_device_that_saves_more_than_its_start) {
    imitate("discrete");
    forge_report(0, forecasts[_i].speed, forecasts[_i].start_seconds);
    ck_assert_int_eq(auto_uses_device(store_skewed(), noting(WEIR_DEVICE_AUTO), 1), _i == 0);
    ASSERT_CONTAINS(notes, forecasts[_i].words);
}
END_TEST

START_TEST(short_jobs_add_up_until_they_repay_a_device) {
    imitate("discrete");
    forge_report(0, 9, 1000);
    const char *path = store_skewed();
    weir_graph *graph = open_alone(path, noting(WEIR_DEVICE_AUTO));
    for (int run = 1; run <= 4; run++) {
        uint64_t before = arcs_on(graph, 0);
        ck_assert_uint_eq(rank_as_if_for(graph, 1, false), rank_on_cpu(path, false));
        ck_assert_int_eq(arcs_on(graph, 0) > before, run >= 3);
    }
    close_alone(graph);
}
END_TEST

START_TEST(whole_searches_go_to_a_device_and_those_with_a_target_do_not) {
    imitate("discrete");
    forge_report(0, 10, 0);
    weir_graph *graph = open_alone(store_skewed(), noting(WEIR_DEVICE_AUTO));
    rank_as_if_for(graph, 1, false); /* enough work for the drivers to be loaded */
    for (int run = 0; run < 3; run++) {
        weir_result *result = NULL;
        weir_search_options options = {.has_target = run == 1};
        ASSERT_OK(weir_graph_ids(graph, 0, 1, &options.source, &error));
        ASSERT_OK(weir_graph_ids(graph, 9, 1, &options.target, &error));
        uint64_t before = arcs_on(graph, 0);
        ASSERT_OK((run < 2 ? weir_bfs : weir_sssp)(graph, &options, &result, &error));
        weir_result_free(result);
        ck_assert_int_eq(arcs_on(graph, 0) > before, run != 1);
    }
    close_alone(graph);
}
END_TEST

START_TEST(only_exact_arithmetic_goes_to_a_device_under_auto) {
    const device exact = {.exact_division = true}, loose = {0};
    ck_assert(
        device_rounds_as_host(&exact, "float distance = sqrt(expected) / my_log(logarithm);"));
    ck_assert(device_rounds_as_host(&loose, "double floating = fabs(a / b);"));
    ck_assert(!device_rounds_as_host(&loose, "float x = a / b;"));
    ck_assert(!device_rounds_as_host(&exact, "x=1+exp (y)"));
    ck_assert(!device_rounds_as_host(&exact, "tgamma"));
}
END_TEST

START_TEST(auto_loads_no_driver_without_a_gpus_node) {
    imitate("discrete");
    shell_output("mv dev/dri/renderD129 dev/dri/card0");
    ck_assert(!auto_uses_device(store_skewed(), noting(WEIR_DEVICE_AUTO), 100));
    ck_assert(shim.listings == 0 && strstr(notes, "auto found no accelerator"));
    ASSERT_CONTAINS(shell_run("weir bfs $SAMPLE --source 1 --verbose").messages, "auto chose");
    ck_assert(!strstr(shell_run("weir bfs $SAMPLE --source 1").messages, "auto"));
}
END_TEST

START_TEST(auto_gives_a_device_with_no_doubles_only_floats) {
    imitate("discrete no-doubles flushes");
    forge_report(0, 10, 0);
    const char *path = store_skewed();
    weir_graph *graph = open_alone(path, noting(WEIR_DEVICE_AUTO));
    ck_assert_uint_eq(rank_as_if_for(graph, 1, _i), rank_on_cpu(path, _i));
    ck_assert_int_eq(arcs_on(graph, 0) > 0, _i);
    ck_assert(!strstr(notes, "warning"));
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    require_device();
    TCase *tests = tcase_create("check");
    tcase_add_test(tests, a_sound_device_passes_and_auto_takes_the_commands_word);
    tcase_add_loop_test(tests, an_unsound_device_is_reported_and_never_trusted, 0, LENGTH(unsound));
    tcase_add_test(tests, a_driver_that_kills_the_check_gets_no_second_chance);
    tcase_add_test(tests, auto_checks_once_and_only_for_a_job_that_repays_it);
    tcase_add_test(tests, a_cancelled_check_leaves_the_earlier_verdict);
    tcase_add_loop_test(tests, auto_takes_a_device_that_saves_more_than_its_start, 0,
                        LENGTH(forecasts));
    tcase_add_test(tests, short_jobs_add_up_until_they_repay_a_device);
    tcase_add_test(tests, whole_searches_go_to_a_device_and_those_with_a_target_do_not);
    tcase_add_test(tests, only_exact_arithmetic_goes_to_a_device_under_auto);
    tcase_add_test(tests, auto_loads_no_driver_without_a_gpus_node);
    tcase_add_loop_test(tests, auto_gives_a_device_with_no_doubles_only_floats, 0, 2);
    Suite *suite = suite_create("check");
    suite_add_tcase(suite, tests);
    return suite;
}
