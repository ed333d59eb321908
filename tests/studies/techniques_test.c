/* The studies that are OpenCL code: cases worked out on paper, where each technique helps and where
 * it does not, and the command around them. The command itself fails if a result is not the CPU's.
 */
#include "../../apps/studies/weir_pool.h"
#include "../sim/rig.h"
#include "command.h"

#include <stdlib.h>

#define BANNER "%%MatrixMarket matrix coordinate "

static json_t *study(const char *arguments) {
    json_t *result = json_loads(shell_output(test_format("weir study %s --json", arguments)), 0, 0);
    REQUIRE(json_array_size(json_at(result, "rows")) > 0, "%s gave no rows", arguments);
    return result;
}

static double of_row(json_t *result, size_t row, const char *key) {
    return figure(result, test_format("rows.%zu.%s", row, key));
}

static void expect_in_each_row(const char *arguments, size_t rows, const char *key, double value) {
    json_t *result = study(arguments);
    ck_assert_uint_eq(json_array_size(json_at(result, "rows")), rows);
    for (size_t row = 0; row < rows; row++) {
        ck_assert(json_is_true(json_at(result, test_format("rows.%zu.correct", row))));
        ck_assert_double_eq_tol(of_row(result, row, key), value, 1e-9);
    }
    json_decref(result);
}

/* Of a baseline and one variant, on a workload and then on one that it should not help. */
static void expect_gain_only_on_the_first(const char *arguments, double least_gain) {
    json_t *result = study(arguments);
    ck_assert_double_gt(of_row(result, 1, "speedup"), least_gain);
    ck_assert_double_lt(of_row(result, 3, "speedup"), 1.1);
    json_decref(result);
}

/* Two lanes share tasks of 4, 1, 1, 2 and 1 steps. While the first is in task 0, the second does 1,
 * 2 and 3. Both then ask, and the first gets task 4. */
START_TEST(a_lane_that_finishes_early_takes_the_next_task) {
    enum { TAKEN, STEPS, LEFT = STEPS + 2, OWNERS = LEFT + 5, WORDS = OWNERS + 5 };
    const uint32_t before[WORDS] = {[LEFT] = 4, 1, 1, 2, 1};
    const uint32_t after[WORDS] = {5, 5, 4, [OWNERS] = 0, 1, 1, 1, 0};
    rig rig = rig_simulated((weir_sim_options){0});
    rig_build(&rig, test_format("%s kernel void run(global uint *w, uint tasks) {\n"
                                "  uint n, steps = 0, id = get_global_id(0);\n"
                                "  WEIR_POOL_LOOP(weir_pool_of_launch(tasks), w, n, steps, 0,\n"
                                "                 (w[8 + n] = id, --w[3 + n] > 0));\n"
                                "  w[1 + id] = steps; }",
                                read_file(WEIR_SOURCE_DIR "/apps/studies/weir_pool.h", NULL)));
    rig_load(&rig, before, WORDS);
    rig_run(&rig, "run", 5, 2, 2);
    ck_assert_mem_eq(rig_read(&rig), after, sizeof after);
    rig_close(&rig);
    ck_assert_double_eq(weir_pool_imbalance(before + LEFT, 5, 2), 2 * (4 + 2 + 1) / 9.0);
    ck_assert_double_eq(weir_pool_imbalance(after + STEPS, 2, 2), 2 * 5 / 9.0);
}
END_TEST

/* From vertex 1, whose 3 arcs take 3 steps, come {2, 3, 4} with 1, 1 and 2 steps, and then {5}. */
START_TEST(imbalance_is_measured_over_every_level_of_a_search) {
    write_file("g.txt", "1 2\n1 3\n1 4\n2 1\n4 5\n4 2\n6 1\n");
    expect_in_each_row("taskpool g.txt --only launch-pool", 1, "imbalance", 32 * (3 + 2 + 1) / 8.0);
}
END_TEST

/* The vector is 1, 2, 3 and the checksum is y1 + 2 y2 + 3 y3. */
static const struct {
    const char *file, *options;
    size_t rows;
    double checksum;
} products[] = {
    {BANNER "real general\n2 3 4\n1 3 2\n2 1 -1.5\n2 2 4\n1 3 1\n", "", 5, 9 + 2 * 6.5},
    {BANNER "integer symmetric\n3 3 2\n2 1 5\n3 3 7\n", "--only tiles", 1, 10 + 2 * 5 + 3 * 21},
    {BANNER "real skew-symmetric\n3 3 2\n3 1 2\n2 1 5\n", "--only csr", 1, -16 + 2 * 5 + 3 * 2},
    {BANNER "pattern general\n3 2 2\n3 2\n1 1\n", "--only expanded", 1, 1 + 3 * 2},
    /* Names like those of a rectangular matrix, whose vertices in order are c1, r1 and r2. */
    {"c1 r2 5\nr1 c1 7\n", "--only csr", 1, 15 + 2 * 7},
    {BANNER "real general\n2 3 3\n1 3 3\n2 1 -1.5\n2 2 4\n", "--device opencl --only expanded", 1,
     9 + 2 * 6.5}};

START_TEST(a_product_is_of_the_matrix_that_the_file_means) {
    write_file("a.mtx", products[_i].file);
    expect_in_each_row(test_format("spmv a.mtx %s", products[_i].options), products[_i].rows,
                       "checksum", products[_i].checksum);
}
END_TEST

/* `ushers` holds she, he and hers, and 40 a's hold `aaa` 38 times, some across the cuts. */
START_TEST(matches_that_overlap_or_cross_a_cut_count_once) {
    write_file("words", "\xef\xbb\xbfhe\r\nshe\r\n\r\nhis\r\nhers\r\naaa");
    write_file("again", "he\naa\nhe \na\nhe\n");
    write_file("text", "ushers\n\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\nhi\ns");
    expect_in_each_row("match text --patterns words", 4, "matches", 3 + 38);
    json_t *result = study("match text --patterns - --only lines < again");
    ck_assert_double_eq(of_row(result, 0, "matches"), 2 + 40 + 39);
    ASSERT_CONTAINS(json_string_value(json_at(result, "rows.0.input")), "end in a blank");
    json_decref(result);
}
END_TEST

/* R is (5 4; 0 3). */
START_TEST(a_small_matrix_has_the_known_factor) {
    write_file("a.mtx", BANNER "real general\n2 2 3\n1 1 3\n2 1 4\n2 2 5\n");
    expect_in_each_row("qr a.mtx --only pipelined", 1, "checksum", 5 + 3);
    write_file("a.mtx", "%%MatrixMarket matrix array real general\n2 2\n3\n4\n0\n5\n");
    expect_in_each_row("qr a.mtx --only pipelined", 1, "checksum", 5 + 3);
}
END_TEST

/* With 20 rows, column 0 takes blocks 0 to 2 at times 0 to 2, and column 2 ends at time 4. */
START_TEST(a_pipeline_runs_each_column_one_block_behind) {
    write_file("a.mtx", BANNER "real general\n20 3 4\n20 1 3e200\n9 1 4e200\n1 3 1e200\n17 3 1\n");
    json_t *result = study("qr a.mtx");
    ck_assert_double_eq(of_row(result, 0, "launches"), 3);
    ck_assert_double_eq(of_row(result, 1, "launches"), 5);
    json_decref(result);
}
END_TEST

/* Each kernel is spoilt on its way to the compiler. The product's first row overflows. */
static const struct {
    const char *arguments, *edit;
} spoilt[] = {{"taskpool --only plain", "s/UNREACHED, job->setting/UNREACHED, 9/"},
              {"spmv --only csr", "s/y.row. = sum/y[row] = row ? sum : 0/"},
              {"match --patterns '<i>' --only partitioned", "s/own.start + step/own.start/"},
              {"qr --only pipelined", "s/lower - sine/lower + sine/"}};

START_TEST(a_wrong_result_fails_and_is_still_reported) {
    write_file("<i>", BANNER "real general\n2 2 3\n1 1 1e308\n1 2 1e308\n2 1 1e307\n");
    write_file("spoil", test_format("#!/bin/sh\nsed '%s' | clang \"$@\"\n", spoilt[_i].edit));
    shell_expect(test_format("chmod +x spoil && WEIR_SIM_CLANG=./spoil weir study %s '<i>' "
                             "-o text --report page.html",
                             spoilt[_i].arguments),
                 1, "did not give the CPU's result");
    ASSERT_CONTAINS(read_file("text", NULL), " no\n");
    ASSERT_CONTAINS(read_file("text", NULL), "memory stall");
    ASSERT_CONTAINS(read_file("page.html", NULL), ": &lt;i&gt;, ");
}
END_TEST

static const struct {
    const char *arguments;
    double least_gain;
} gains[] = {{"taskpool --size 0.06 --set sms=1 --only plain --only group-pool --only photons "
              "--only photons-even",
              1.2},
             {"spmv --size 0.02 --only csr --only expanded", 1.05},
             {"match --size 0.02 --set sms=1 --only lines --only both", 2},
             {"qr --size 0.06 --set sms=1", 1.5}};

START_TEST(a_technique_helps_only_where_it_should) {
    expect_gain_only_on_the_first(gains[_i].arguments, gains[_i].least_gain);
}
END_TEST

static const char *const on_pocl[] = {"taskpool --only frontier --only group-pool",
                                      "match --only text --only both",
                                      "qr --only factors --only pipelined"};

START_TEST(a_real_device_gives_the_results_of_the_cpu) {
    json_t *result = study(test_format("%s --size 0.05 --device opencl", on_pocl[_i]));
    ck_assert(json_is_false(json_at(result, "simulated")));
    ck_assert(json_is_null(json_at(result, "rows.0.cycles")));
    ck_assert_double_gt(of_row(result, 0, "kernel_seconds"), 0);
    json_decref(result);
}
END_TEST

START_TEST(states_covers_weir_and_the_other_studies) {
    json_t *result = study("states $SAMPLE --only pagerank --only bfs --only steady "
                           "--set l2_sharing=stream");
    ck_assert_uint_eq(json_array_size(json_at(result, "rows")), 3);
    ck_assert_str_eq(json_string_value(json_at(result, "rows.2.config.parameters.l2_sharing")),
                     "stream");
    ck_assert_str_eq(json_string_value(json_at(result, "rows.2.config.parameters.sm_sharing")),
                     "mixed");
    for (size_t row = 0; row < 3; row++) {
        double cycles = 0;
        const char *key;
        json_t *state;
        json_object_foreach(json_at(result, test_format("rows.%zu.states", row)), key, state) {
            cycles += json_number_value(state);
        }
        ck_assert_double_eq(cycles, of_row(result, row, "cycles") * 14 * 2);
    }
    json_decref(result);
}
END_TEST

START_TEST(wrong_usage_and_input_are_named) {
    write_file("empty", "\n");
    write_file("wide", "\xff\xfe"
                       "a");
    write_file("none.mtx", BANNER "real general\n2 2 0\n");
    ASSERT_CONTAINS(shell_output("weir study"), "taskpool");
    shell_expect("weir study --only csr", 2, "--only needs a study's NAME");
    shell_expect("weir study pool", 2, "no study \"pool\"");
    shell_expect("weir study qr --only fast", 2, "no variant or workload \"fast\"");
    shell_expect("weir study qr --set colour=red", 2, "colour");
    shell_expect("weir study qr --size 0.001 --set sm_warps=2", 1, "have at most 64");
    shell_expect("echo 1 2 -1 | weir study states - --only sssp", 1, "no chosen workload");
    shell_expect("weir study qr --device cpu", 2, "sim or opencl");
    shell_expect("weir study qr --device opencl --gpu a100", 2, "for a simulated GPU");
    shell_expect("weir study states --device opencl", 2, "runs on a simulated GPU");
    shell_expect("weir study match empty", 2, "--patterns");
    shell_expect("weir study match empty --patterns empty", 1, "empty:1: there is no pattern");
    shell_expect("weir study match empty --patterns wide", 1, "UTF-16");
    shell_expect("weir study match absent --patterns wide", 1, "absent: cannot open");
    shell_expect("weir study spmv none.mtx", 1, "needs an arc");
    shell_expect("weir study match empty --patterns wide --report wide", 2, "would replace");
}
END_TEST

Suite *test_suite(void) {
    require_program("clang");
    Suite *suite = suite_create("studies");
    TCase *all = tcase_create("all"), *long_ones = add_exhaustive_case(suite);
    tcase_add_test(all, a_lane_that_finishes_early_takes_the_next_task);
    tcase_add_test(all, imbalance_is_measured_over_every_level_of_a_search);
    tcase_add_loop_test(all, a_product_is_of_the_matrix_that_the_file_means, 0, LENGTH(products));
    tcase_add_test(all, matches_that_overlap_or_cross_a_cut_count_once);
    tcase_add_test(all, a_small_matrix_has_the_known_factor);
    tcase_add_test(all, a_pipeline_runs_each_column_one_block_behind);
    tcase_add_loop_test(long_ones, a_wrong_result_fails_and_is_still_reported, 0, LENGTH(spoilt));
    tcase_add_loop_test(long_ones, a_technique_helps_only_where_it_should, 0, LENGTH(gains));
    tcase_add_loop_test(long_ones, a_real_device_gives_the_results_of_the_cpu, 0, LENGTH(on_pocl));
    tcase_add_test(all, states_covers_weir_and_the_other_studies);
    tcase_add_test(all, wrong_usage_and_input_are_named);
    suite_add_tcase(suite, all);
    return suite;
}
