/* The pages of an algorithm, `weir sim` and `weir bench`, as a real browser lays them out.
 * inspect.html measures them. */
#include "command.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#define GRAPH_NAME "<img src=x>&amp;.txt"
#define GPU_NAME "</title><script>x</script>"

/* It gets a profile of its own, and can resolve no name. Its sandbox does not start as root. */
#define BROWSER                                                                                    \
    "HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_CACHE_HOME=$PWD DBUS_SESSION_BUS_ADDRESS=disabled: "       \
    "DBUS_SYSTEM_BUS_ADDRESS=disabled: chromium --headless --no-sandbox --disable-gpu "            \
    "--disable-background-networking --no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND' "   \
    "--allow-file-access-from-files --user-data-dir=profile"

static json_t *inspect_page(void) {
    write_file("inspect.html", read_file(WEIR_SOURCE_DIR "/tests/report/inspect.html", NULL));
    const char *shown = shell_output(BROWSER " --dump-dom inspect.html");
    const char *from = strstr(shown, "<body>VIEWS ");
    REQUIRE(from, "the browser did not inspect the page: %.1500s", shown);
    char *decoded = test_allocate(strlen(from), 1), *to = decoded;
    for (from += strlen("<body>VIEWS "); *from && *from != '<'; from += *from == '%' ? 3 : 1)
        *to++ = (char)(*from == '%' ? strtol((char[]){from[1], from[2], 0}, NULL, 16) : *from);
    return json_loads(decoded, 0, NULL);
}

static double number_at(const json_t *object, const char *key) {
    REQUIRE(json_is_number(json_object_get(object, key)), "there is no number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}

static void check_look(const json_t *view, bool dark) {
    ck_assert_double_eq(number_at(view, "outsiders"), 0);
    ck_assert_double_eq(number_at(view, "overflow"), 0);
    ck_assert_double_gt(number_at(view, dark ? "ink" : "paper"), 0.8);
    ck_assert_double_lt(number_at(view, dark ? "paper" : "ink"), 0.2);
}

static void check_view(const json_t *view, bool dark, const json_t *sim) {
    static const char *const states[] = {"fully_active", "partial_active", "idle", "memory_stall",
                                         "core_stall"};
    static const char *const times[] = {"kernels", "copies", "transfers", "launch_delays",
                                        "transfer_delays"};
    const char *text = json_string_value(json_object_get(view, "text"));
    ASSERT_CONTAINS(text, "pagerank of " GRAPH_NAME " on a simulated " GPU_NAME);
    ASSERT_CONTAINS(text, json_string_value(json_object_get(sim, "main_cause")));
    ASSERT_CONTAINS(text, "Simulated energy");
    ASSERT_CONTAINS(text, "published measurements");
    ASSERT_CONTAINS(text, test_format("The graph has %.0f vertices",
                                      number_at(json_object_get(sim, "graph"), "vertices")));
    ASSERT_CONTAINS(text, "The graph is too small to fill this GPU");
    check_look(view, dark);

    const json_t *bars = json_object_get(view, "bars");
    double slots = number_at(sim, "cycles") * number_at(sim, "sms") * number_at(sim, "schedulers");
    size_t bar = 0;
    for (size_t i = 0; i < LENGTH(times); i++)
        ck_assert_double_eq_tol(
            json_number_value(json_array_get(bars, bar++)),
            number_at(json_object_get(sim, "time"), times[i]) / number_at(sim, "seconds"), 0.01);
    for (size_t i = 0; i < LENGTH(states); i++)
        ck_assert_double_eq_tol(json_number_value(json_array_get(bars, bar++)),
                                number_at(json_object_get(sim, "states"), states[i]) / slots, 0.01);
    ck_assert_double_eq_tol(json_number_value(json_array_get(bars, bar)), 1, 0.01);

    const json_t *strips = json_object_get(view, "strips"), *sms = json_object_get(sim, "per_sm");
    ck_assert_double_eq((double)json_array_size(strips), number_at(sim, "sms"));
    for (size_t sm = 0; sm < json_array_size(sms); sm++)
        ck_assert_str_eq(json_string_value(json_array_get(strips, sm)),
                         json_string_value(json_object_get(json_array_get(sms, sm), "timeline")));

    const json_t *curves = json_object_get(sim, "curves");
    size_t points = json_array_size(json_object_get(curves, "l1")) +
                    json_array_size(json_object_get(curves, "l2"));
    ck_assert_uint_gt(points, 0);
    ck_assert_double_eq(number_at(view, "dots"), (double)points);
}

START_TEST(the_page_draws_the_figures_at_any_width_in_light_and_dark) {
    json_t *stats = json_loads(shell_output("weir sim wcc $SAMPLE --set sms=3 --stats -"), 0, NULL);
    json_t *model =
        json_object_get(json_object_get(json_object_get(stats, "sim"), "config"), "parameters");
    json_object_set_new(model, "name", json_string(GPU_NAME));
    ck_assert_int_eq(json_dump_file(model, test_path("model.json"), 0), 0);
    json_decref(stats);
    shell_output("weir generate kronecker --scale 9 -o '" GRAPH_NAME "'");
    stats = json_loads(shell_output("weir sim pagerank '" GRAPH_NAME "' --iterations 2 "
                                    "--gpu model.json --report page.html --stats -"),
                       0, NULL);
    json_t *views = inspect_page();
    ck_assert_uint_eq(json_array_size(views), 2);
    check_view(json_array_get(views, 0), false, json_object_get(stats, "sim"));
    check_view(json_array_get(views, 1), true, json_object_get(stats, "sim"));
    json_decref(views);
    json_decref(stats);
}
END_TEST

/* Each chart has a bar for weir, one for a peer and an empty one for a peer that fails. */
static void check_bench_view(const json_t *view, bool dark, const json_t *rows) {
    static const char *const charted[] = {"edges_per_second", "peak_memory_bytes",
                                          "edges_per_joule"};
    const char *text = json_string_value(json_object_get(view, "text"));
    ASSERT_CONTAINS(text, "Benchmark of " GRAPH_NAME);
    ASSERT_CONTAINS(text, GPU_NAME ": false ended with status 1");
    ASSERT_CONTAINS(text, "The machine has");
    check_look(view, dark);
    ck_assert_double_gt(number_at(view, "picture"), 150);
    const json_t *bars = json_object_get(view, "bars");
    ck_assert_uint_eq(json_array_size(bars), 3 * LENGTH(charted));
    for (size_t chart = 0; chart < LENGTH(charted); chart++) {
        double values[3] = {number_at(json_array_get(rows, 0), charted[chart]),
                            number_at(json_array_get(rows, 1), charted[chart])};
        for (size_t row = 0; row < 3; row++)
            ck_assert_double_eq_tol(json_number_value(json_array_get(bars, 3 * chart + row)),
                                    values[row] / MAX(values[0], values[1]), 0.01);
    }
}

START_TEST(a_benchmark_draws_throughput_memory_and_energy) {
    write_file(
        "quick.json",
        "{\"name\": \"quick\", \"algorithms\": {\"wcc\": {\"run\": [\"cat\", \"{input}\"]}}}");
    write_file("bad.json",
               "{\"name\": \"" GPU_NAME "\", \"algorithms\": {\"wcc\": {\"run\": [\"false\"]}}}");
    shell_output("cp $SAMPLE '" GRAPH_NAME "'");
    json_t *results = json_loads(
        shell_output(
            "weir bench '" GRAPH_NAME "' --algorithm wcc --device cpu --peer quick.json "
            "--peer bad.json --report page.html --chart chart.svg --scratch . --json --runs 1"),
        0, NULL);
    json_t *views = inspect_page();
    ck_assert_uint_eq(json_array_size(views), 2);
    for (size_t dark = 0; dark < 2; dark++)
        check_bench_view(json_array_get(views, dark), dark, json_object_get(results, "rows"));
    json_decref(views);
    json_decref(results);
}
END_TEST

/* From 0, two vertices lie one hop away and one lies two, and four are out of reach. */
START_TEST(a_result_draws_its_distribution_and_keeps_long_labels_in_the_page) {
    static const double lengths[] = {0.25, 0.5, 0.25, 1};
    write_file(GRAPH_NAME, "0 1\n0 2\n2 3\n4 5\n6 7\n");
    write_file("labels", test_format("2\t" GPU_NAME "%0300d\n", 0));
    shell_output("weir bfs '" GRAPH_NAME "' --source 0 --labels labels --report page.html");
    json_t *views = inspect_page();
    ck_assert_uint_eq(json_array_size(views), 2);
    for (size_t dark = 0; dark < 2; dark++) {
        const json_t *view = json_array_get(views, dark), *bars = json_object_get(view, "bars");
        const char *text = json_string_value(json_object_get(view, "text"));
        ASSERT_CONTAINS(text, "BFS of " GRAPH_NAME);
        ASSERT_CONTAINS(text, "2\t1\t" GPU_NAME "000");
        check_look(view, dark);
        ck_assert_uint_eq(json_array_size(bars), LENGTH(lengths));
        for (size_t bar = 0; bar < LENGTH(lengths); bar++)
            ck_assert_double_eq_tol(json_number_value(json_array_get(bars, bar)), lengths[bar],
                                    0.01);
    }
    json_decref(views);
}
END_TEST

Suite *test_suite(void) {
    require_program("clang");
    require_program("chromium");
    if (access("/snap/bin/chromium", F_OK) == 0)
        skip_suite("chromium is a snap, which cannot read the test's folder");
    TCase *tests = tcase_create("browser");
    tcase_add_test(tests, the_page_draws_the_figures_at_any_width_in_light_and_dark);
    tcase_add_test(tests, a_benchmark_draws_throughput_memory_and_energy);
    tcase_add_test(tests, a_result_draws_its_distribution_and_keeps_long_labels_in_the_page);
    Suite *suite = suite_create("browser");
    suite_add_tcase(suite, tests);
    return suite;
}
