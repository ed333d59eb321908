/* The model "sdam": its accuracy, its report, and sweeps. */
#include "command.h"
#include "rig.h"

#define WORDS 16384
#define ITEMS 4096
#define SMALL_GPU "sms=2", "l1_bytes=16K", "l2_bytes=32K"
#define SWEEPS(...)                                                                                \
    .sweeps = (const char *[]){__VA_ARGS__}, .sweep_count = LENGTH(((const char *[]){__VA_ARGS__}))

static const char source[] =
    "kernel void mix(global uint *words, uint n) {\n"
    "    local uint shared[64];\n"
    "    uint i = get_global_id(0), sum = words[n / 2 + i];\n"
    "    for (uint step = 0; step < i % 4; step++)\n"
    "        sum += words[n / 2 + (i * 2654435761u >> 9 + step) % (n / 2)];\n"
    "    shared[i % 64] = sum;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    words[i + 1] = shared[63 - i % 64];\n"
    "    atomic_add(words, sum);\n"
    "}\n"
    "kernel void read(global uint *words, uint n) {\n"
    "    if (words[get_global_id(0)] == 1) words[0] = n;\n"
    "}\n"
    "kernel void await(global volatile uint *words, uint n) {\n"
    "    if (get_group_id(0) == 1) words[0] = 1;\n"
    "    else while (words[0] != n) {}\n"
    "}\n";

static rig rig_with_kernels(weir_sim_options options) {
    options.gpu = "c2050";
    rig rig = rig_simulated(options);
    rig_build(&rig, source);
    uint32_t *contents = test_allocate(WORDS, sizeof *contents);
    for (uint32_t i = 0; i < WORDS; i++)
        contents[i] = 2 * i;
    rig_load(&rig, contents, WORDS);
    return rig;
}

static json_t *run_mix(weir_sim_options options, uint32_t **words) {
    rig rig = rig_with_kernels(options);
    for (int launch = 0; launch < 2; launch++)
        rig_run(&rig, "mix", WORDS, ITEMS, 64);
    json_t *report = rig_report(&rig);
    if (words)
        *words = rig_read(&rig);
    rig_close(&rig);
    return report;
}

/* The command fails unless memory cycles are within 20% and miss rates within 5 points. */
START_TEST(held_out_kernels_agree_with_the_cycle_model) {
    ASSERT_CONTAINS(shell_output(COMPARE_SDAM " '" WEIR_SOURCE_DIR
                                              "/apps/experiments/sdam/held_out.cl'"
                                              " 16 v100 sms=4 l2_bytes=192K"),
                    "embedding");
}
END_TEST

START_TEST(it_computes_the_same_and_repeats_itself) {
    uint32_t *expected, *words;
    json_t *cycle = run_mix((weir_sim_options){SETTINGS(SMALL_GPU)}, &expected);
    json_t *first = run_mix((weir_sim_options){SETTINGS(SMALL_GPU), .model = "sdam"}, &words);
    json_t *second = run_mix((weir_sim_options){SETTINGS(SMALL_GPU), .model = "sdam"}, NULL);
    ck_assert_mem_eq(words, expected, WORDS * sizeof *words);
    ck_assert(json_equal(first, second));
    const char *exact[] = {"warp_instructions", "states.fully_active", "states.partial_active",
                           "coalescing"};
    for (size_t i = 0; i < LENGTH(exact); i++)
        ck_assert_double_eq(figure(first, exact[i]), figure(cycle, exact[i]));
    const char *key;
    json_t *value;
    double slots = 0;
    json_object_foreach(cycle, key, value) {
        REQUIRE(json_object_get(first, key), "the report lacks %s", key);
    }
    json_object_foreach(json_at(first, "states"), key, value) {
        slots += json_number_value(value);
    }
    ck_assert_double_eq(slots, figure(first, "cycles") * 2 * figure(first, "schedulers"));
    ck_assert_str_eq(json_string_value(json_at(first, "main_state")),
                     json_string_value(json_at(cycle, "main_state")));
    json_decref(cycle);
    json_decref(first);
    json_decref(second);
}
END_TEST

START_TEST(curves_fall_and_pass_through_the_gpus_own_caches) {
    json_t *report = run_mix((weir_sim_options){SETTINGS(SMALL_GPU), .model = "sdam"}, NULL);
    const char *level = _i ? "l2" : "l1";
    json_t *curve = json_at(report, test_format("curves.%s", level)), *point;
    double bytes = 0, rate = 1, own = -1;
    size_t i;
    json_array_foreach(curve, i, point) {
        ck_assert(figure(point, "bytes") > bytes && figure(point, "miss_rate") <= rate + 1e-9);
        bytes = figure(point, "bytes");
        rate = figure(point, "miss_rate");
        own = bytes == (16384 << _i) ? rate : own;
    }
    ck_assert_double_eq_tol(own, figure(report, test_format("%s_miss_rate", level)), 1e-3);
    ck_assert_double_lt(rate, 0.9 * own);
    json_decref(report);
}
END_TEST

/* The order of accesses depends on the L1 and the line size, so there a row is only close. */
START_TEST(a_sweeps_rows_are_the_runs_with_their_settings) {
    json_t *report = run_mix((weir_sim_options){SETTINGS(SMALL_GPU), SWEEPS("line_bytes=128,32,256",
                                                                            "l2_bytes=16K,64K")},
                             NULL);
    ck_assert_uint_eq(json_array_size(json_at(report, "sweep")), 6);
    ck_assert_double_eq(figure(report, "sweep.3.settings.line_bytes"), 32);
    ck_assert_double_eq(figure(report, "sweep.3.settings.l2_bytes"), 65536);
    json_t *row;
    size_t i;
    json_array_foreach(json_at(report, "sweep"), i, row) {
        const char *line = test_format("line_bytes=%.0f", figure(row, "settings.line_bytes"));
        const char *size = test_format("l2_bytes=%.0f", figure(row, "settings.l2_bytes"));
        json_t *alone =
            run_mix((weir_sim_options){SETTINGS(SMALL_GPU, line, size), .model = "sdam"}, NULL);
        double tolerance = i < 2 ? 0.01 : 0.1;
        ck_assert_double_eq_tol(figure(row, "l1_miss_rate"), figure(alone, "l1_miss_rate"),
                                tolerance);
        ck_assert_double_eq_tol(figure(row, "l2_miss_rate"), figure(alone, "l2_miss_rate"),
                                tolerance);
        ck_assert_double_eq_tol(figure(row, "cycles") / figure(alone, "cycles"), 1, tolerance);
        ck_assert_double_eq_tol(figure(row, "memory_cycles") / figure(alone, "memory_cycles"), 1,
                                tolerance);
        json_decref(alone);
    }
    json_decref(report);
}
END_TEST

START_TEST(the_l2_outlasts_a_launch_but_not_a_write_from_the_host) {
    rig rig = rig_with_kernels((weir_sim_options){.model = "sdam"});
    rig_run(&rig, "read", 0, ITEMS, 64);
    rig_run(&rig, "read", 0, ITEMS, 64);
    ASSERT_CL(clEnqueueWriteBuffer(rig.queue, rig.buffer, CL_TRUE, 0, 2 * ITEMS,
                                   test_allocate(2, ITEMS), 0, NULL, NULL));
    rig_run(&rig, "read", 0, ITEMS, 64);
    json_t *report = rig_report(&rig);
    ck_assert_double_eq(figure(report, "l1_miss_rate"), 1);
    ck_assert_double_eq_tol(figure(report, "l2_miss_rate"), (1 + 0 + 0.5) / 3, 1e-6);
    json_decref(report);
    rig_close(&rig);
}
END_TEST

START_TEST(a_group_may_wait_for_another_but_not_for_ever) {
    rig rig = rig_with_kernels((weir_sim_options){SETTINGS("cycle_limit=100000"), .model = "sdam"});
    rig_run(&rig, "await", 1, 64, 32);
    ck_assert_int_ne(rig_try_run(&rig, "await", 2, 64, 32), CL_SUCCESS);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_DEVICE_FAILED, "await is past its limit");
    rig_close(&rig);
}
END_TEST

START_TEST(what_cannot_be_estimated_is_refused) {
    const char *many = "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17";
    const struct {
        weir_sim_options options;
        const char *words;
    } cases[] = {
        {{SWEEPS("sms=1,2")}, "can be swept are l1_bytes, l1_ways, l2_bytes, l2_ways, line_bytes"},
        {{SWEEPS("l1_bytes")}, "is not KEY=V1,V2"},
        {{SWEEPS("l1_bytes=16K,")}, "l1_bytes must be a whole number"},
        {{SWEEPS(test_format("l1_bytes=%0100d", 1))}, "too long"},
        {{SWEEPS("line_bytes=64,96")}, "line_bytes=96: line_bytes must be a power of two"},
        {{SWEEPS("l1_ways=1,2", "l1_ways=4")}, "l1_ways is swept twice"},
        {{SWEEPS(test_format("l1_ways=%s", many), test_format("l2_ways=%s", many))}, "at most 256"},
        {{SWEEPS("l1_ways=1,2"), .model = "cycle"}, "needs the model sdam"},
        {{.model = "sdam", .sample = 0.5}, "takes no sample"},
        {{SETTINGS("l2_policy=fifo"), .model = "sdam"}, "only lru"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        weir_sim *sim;
        ASSERT_FAILS(weir_sim_open(&cases[i].options, &sim, &error), WEIR_BAD_ARGUMENT,
                     cases[i].words);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("sdam");
    tcase_set_timeout(tests, 120);
    tcase_add_test(tests, held_out_kernels_agree_with_the_cycle_model);
    tcase_add_test(tests, it_computes_the_same_and_repeats_itself);
    tcase_add_loop_test(tests, curves_fall_and_pass_through_the_gpus_own_caches, 0, 2);
    tcase_add_test(tests, a_sweeps_rows_are_the_runs_with_their_settings);
    tcase_add_test(tests, the_l2_outlasts_a_launch_but_not_a_write_from_the_host);
    tcase_add_test(tests, a_group_may_wait_for_another_but_not_for_ever);
    tcase_add_test(tests, what_cannot_be_estimated_is_refused);
    Suite *suite = suite_create("sdam");
    suite_add_tcase(suite, tests);
    return suite;
}
