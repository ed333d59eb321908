/* Devices as the command line shows and chooses them. */
#include "command.h"
#include "fixture.h"

#include <jansson.h>
#include <stdlib.h>

static void keep_cache_apart(void) {
    setenv("XDG_CACHE_HOME", test_path("cache"), 1);
}

static const char *text_of(const json_t *list, size_t place, const char *key) {
    const char *text = json_string_value(json_object_get(json_array_get(list, place), key));
    REQUIRE(text, "item %zu has no \"%s\"", place, key);
    return text;
}

START_TEST(shares_are_reported_for_the_devices_that_are_listed) {
    json_t *listed = json_loads(shell_output("weir devices --json"), 0, NULL);
    ck_assert_str_eq(text_of(listed, 0, "kind"), "cpu");
    ASSERT_CONTAINS(shell_output("weir devices"), text_of(listed, 1, "name"));
    shell run = shell_run("weir pagerank $SAMPLE --device opencl:0 --stats stats.json");
    ASSERT_CONTAINS(run.messages, "100.0% of the arcs");
    json_t *stats = json_load_file(test_path("stats.json"), 0, NULL);
    const json_t *shares = json_object_get(stats, "devices");
    ck_assert_str_eq(text_of(shares, 1, "kind"), "opencl");
    ck_assert_str_eq(text_of(shares, 1, "name"), text_of(listed, 1, "name"));
    ck_assert(json_equal(json_object_get(json_array_get(shares, 1), "edges"),
                         json_object_get(stats, "edges_processed")));
    json_decref(stats);
    json_decref(listed);
}
END_TEST

START_TEST(with_no_platform_only_a_named_device_fails) {
    setenv("OCL_ICD_VENDORS", test_folder(), 1);
    const char *ranks = shell_output("weir pagerank $SAMPLE");
    shell hybrid = shell_run("weir pagerank $SAMPLE --device hybrid");
    ck_assert_str_eq(hybrid.output, ranks);
    ASSERT_CONTAINS(hybrid.messages, "the CPU works alone");
    ASSERT_CONTAINS(shell_output("weir devices"), "cpu");
    shell_expect("weir pagerank $SAMPLE --device opencl", 1, "no OpenCL device");
}
END_TEST

START_TEST(a_device_is_never_silently_replaced) {
    shell_expect("weir bfs $SAMPLE --source 1 --device opencl:15", 1, "no device opencl:15");
    shell_expect("weir bfs $SAMPLE --source 1 --device gpu", 2, "opencl");
    shell_expect("weir wcc $SAMPLE --device opencl:15", 1, "there is no device opencl:15");
    shell_expect("weir wcc $SAMPLE --device cpu --device-memory 1G", 2, "not for --device cpu");
    shell_expect("weir bfs $SAMPLE --source 1 --device opencl --device-memory 100", 1,
                 "too little memory");
    ASSERT_CONTAINS(shell_run("weir wcc $SAMPLE --device opencl").messages, "100.0% of the arcs");
    ASSERT_CONTAINS(shell_run("weir wcc $SAMPLE --device opencl --device-memory 100").messages,
                    "the CPU did all the work");
}
END_TEST

START_TEST(with_a_checkpoint_a_shared_run_gives_the_bits_of_the_cpu) {
    shell_output("weir generate kronecker --scale 12 | weir import - -o graph.weir");
    ck_assert(strcmp(shell_output("weir pagerank graph.weir --device hybrid --checkpoint saved"),
                     shell_output("weir pagerank graph.weir")) == 0);
}
END_TEST

/* PoCL's compiler installs signal handlers of its own. */
START_TEST(a_run_on_a_device_can_be_interrupted) {
    shell_interrupt("weir pagerank $SAMPLE --device opencl --iterations 4000000000 -o ranks.tsv",
                    "PageRank: ");
    ck_assert_str_eq(shell_output("ls"), "cache\n");
}
END_TEST

START_TEST(the_example_program_runs) {
    write_file("edges.txt", "1 2 5\n2 3 4\n1 3 1\n3 4 9\n");
    shell_output("weir import edges.txt --undirected -o graph.weir");
    ck_assert_str_eq(shell_output("weir-example cpu graph.weir widest-path 1"),
                     "1\tinf\n2\t5\n3\t4\n4\t4\n");
    ck_assert_str_eq(
        shell_output(
            "printf '1 3\\n2 3\\n' | weir import - -o vee.weir; weir-example cpu vee.weir hubs"),
        "1\t0.5\n2\t0.5\n3\t0\n");
    ck_assert_str_eq(shell_output("weir-example cpu graph.weir total-hops 1 4"),
                     "1\t2\n2\t3\n3\t2\n4\t2\n");
}
END_TEST

START_TEST(personalised_ranks_are_exactly_0_out_of_the_seeds_reach) {
    write_file("g", "1 2\n2 1\n3 4\n4 3\n4 1\n");
    write_file("seeds", "1\n");
    ASSERT_CONTAINS(shell_output("weir pagerank g --personalize seeds --device opencl"),
                    "\n3\t0\n4\t0\n");
}
END_TEST

Suite *test_suite(void) {
    require_device();
    TCase *tests = tcase_create("command");
    tcase_add_checked_fixture(tests, keep_cache_apart, NULL);
    tcase_add_test(tests, shares_are_reported_for_the_devices_that_are_listed);
    tcase_add_test(tests, with_no_platform_only_a_named_device_fails);
    tcase_add_test(tests, a_device_is_never_silently_replaced);
    tcase_add_test(tests, a_run_on_a_device_can_be_interrupted);
    tcase_add_test(tests, personalised_ranks_are_exactly_0_out_of_the_seeds_reach);
    tcase_add_test(tests, the_example_program_runs);
    tcase_add_test(tests, with_a_checkpoint_a_shared_run_gives_the_bits_of_the_cpu);
    Suite *suite = suite_create("command");
    suite_add_tcase(suite, tests);
    return suite;
}
