/* What the cycle model says of small kernels whose behaviour is known. */
#include "command.h"
#include "rig.h"

static const char *const states[] = {"fully_active", "partial_active", "idle", "memory_stall",
                                     "core_stall"};

static json_t *report_on(weir_sim_options options, const char *kernel) {
    rig rig = rig_start(options, MIB / 4);
    rig_run(&rig, kernel, 256, 2048, 1024);
    return rig_finish(&rig);
}

START_TEST(each_state_has_a_kernel_that_makes_it_the_largest) {
    json_t *report = report_on((weir_sim_options){SETTINGS("sms=1")}, states[_i]);
    ck_assert_str_eq(json_string_value(json_at(report, "main_state")), states[_i]);
    for (int other = 0; other < (int)LENGTH(states); other++)
        ck_assert(other == _i || figure(json_at(report, "states"), states[other]) <
                                     figure(json_at(report, "states"), states[_i]));
    json_decref(report);
}
END_TEST

START_TEST(a_reports_config_repeats_it_exactly_and_each_policy_matters) {
    static const char *const policies[] = {"warp_scheduler=round-robin", "l1_policy=fifo",
                                           "l2_policy=fifo", "dram_scheduler=fcfs"};
    json_t *plain = report_on((weir_sim_options){SETTINGS("sms=2", "l1_bytes=64K", "l1_ways=16",
                                                          "l2_bytes=256K", "dram_channels=1")},
                              "memory_stall");
    const char *file = test_path("gpu.json");
    ck_assert_int_eq(json_dump_file(json_at(plain, "config.parameters"), file, 0), 0);
    json_t *again = report_on((weir_sim_options){.gpu = file}, "memory_stall");
    ck_assert(json_equal(plain, again));
    for (size_t i = 0; i < LENGTH(policies); i++) {
        json_t *other =
            report_on((weir_sim_options){.gpu = file, SETTINGS(policies[i])}, "memory_stall");
        REQUIRE(!json_equal(json_at(other, "causes"), json_at(plain, "causes")),
                "%s changes nothing", policies[i]);
        json_decref(other);
    }
    json_decref(plain);
    json_decref(again);
}
END_TEST

/* A few rows of each kind that is quick. The command fails if they are too far from the cards'. */
START_TEST(it_is_close_to_published_measurements) {
    const char *rows = "a100.*stream.(init|read).8.64\t|scale.(4096|63237)\t|"
                       "chase.(125.4|513.1|6537.1|24129.5)\t|a100.*strided|v100.*reread|"
                       "chain_(long|double)|mixed_72|delay|send";
    const char *folder = WEIR_SOURCE_DIR "/apps/experiments/hardware";
    const char *said = shell_output(test_format(
        COMPARE_HARDWARE " '%s/kernels.cl' '%s/measurements.tsv' '%s'", folder, folder, rows));
    ASSERT_CONTAINS(said, "\n20 fitted: median");
    ASSERT_CONTAINS(said, "\n9 held-out: median");
}
END_TEST

START_TEST(a_comparison_fails_on_a_far_or_wrong_row) {
    static const char *const cases[][2] = {
        {"held-out a100 - delay init 32 32 3.5", "worst 1.646"},
        {"fitted a100 - delay init 32 32 5", "median error 1.152"},
        {"fitted a100 - delay init 32 32 x", "rows.tsv:1: "}};
    write_file("rows.tsv", cases[_i][0]);
    write_file("init.cl", "kernel void init(global int *a, global int *b, int c, int d) {}");
    const char *said = shell_output(COMPARE_HARDWARE " init.cl rows.tsv 2>&1; echo status $?");
    ASSERT_CONTAINS(said, cases[_i][1]);
    ASSERT_CONTAINS(said, "status 1");
}
END_TEST

/* Three launches that are queued together, then an upload from each kind of memory. */
START_TEST(the_time_is_itemised) {
    rig rig =
        rig_start((weir_sim_options){SETTINGS("clock_mhz=1000", "launch_latency_us=8",
                                              "launch_gap_us=2", "link_latency_us=3",
                                              "link_gb_per_second=20", "pageable_gb_per_second=5")},
                  MIB);
    cl_kernel kernel = rig_kernel(&rig, "count_up", 0);
    for (int launch = 0; launch < 3; launch++)
        ASSERT_CL(clEnqueueTask(rig.queue, kernel, 0, NULL, NULL));
    cl_mem pinned = clCreateBuffer(rig.context, CL_MEM_ALLOC_HOST_PTR, 2 * MIB, NULL, NULL);
    void *sources[] = {test_allocate(MIB, 1),
                       clEnqueueMapBuffer(rig.queue, pinned, CL_TRUE, CL_MAP_WRITE, MIB, MIB, 0,
                                          NULL, NULL, NULL)};
    for (size_t i = 0; i < LENGTH(sources); i++)
        ASSERT_CL(clEnqueueWriteBuffer(rig.queue, rig.buffer, CL_TRUE, 0, 1000000, sources[i], 0,
                                       NULL, NULL));
    ASSERT_CL(clReleaseKernel(kernel) | clReleaseMemObject(pinned));
    json_t *report = rig_finish(&rig);
    ASSERT_NEAR(figure(report, "time.launch_delays"), (8 + 2 + 2) * 1e-6, 0.001);
    ASSERT_NEAR(figure(report, "time.transfer_delays"), (3 + 3) * 1e-6, 0.001);
    ASSERT_NEAR(figure(report, "time.transfers"), (200 + 50) * 1e-6, 0.001);
    ck_assert_double_eq(figure(report, "time.kernels"), figure(report, "kernel_seconds"));
    ck_assert_double_eq(figure(report, "pageable_bytes"), 1000000);
    ck_assert_double_eq(figure(report, "launches"), 3);
    ck_assert_double_eq(figure(report, "transfers"), 2);
    ASSERT_NEAR(figure(report, "share_unfilled"), 1 - 250e-6 / figure(report, "seconds"), 0.001);
    json_decref(report);
}
END_TEST

/* One warp stores, and so has left long before the launch is over. */
START_TEST(a_launch_waits_for_its_stores_but_their_warp_does_not) {
    rig rig = rig_start(
        (weir_sim_options){SETTINGS("sms=1", "l2_latency=9000", "dram_latency=9999")}, 32);
    rig_run(&rig, "fully_active", 0, 32, 32);
    json_t *report = rig_finish(&rig);
    ck_assert_double_gt(figure(report, "cycles"), 9000);
    ck_assert_double_lt(figure(report, "occupancy") * 64 * figure(report, "cycles"), 1000);
    json_decref(report);
}
END_TEST

START_TEST(counters_are_those_worked_out_on_paper) {
    rig rig = rig_start((weir_sim_options){0}, 1024);
    rig_run(&rig, "strided", 4, 48, 48); /* 24 sectors, each a quarter used, and cold */
    rig_run(&rig, "strided", 4, 48, 48); /* now in the L2, and in no L1 */
    json_t *report = rig_finish(&rig);
    ck_assert_double_eq(figure(report, "lane_use"), 0.75);
    ck_assert_double_eq(figure(report, "coalescing"), 0.25);
    ck_assert_double_eq(figure(report, "l1_miss_rate"), 1);
    ck_assert_double_eq(figure(report, "l2_miss_rate"), 0.5);
    ck_assert_double_eq(figure(report, "dram_bytes"), 24 * 32);
    ck_assert_double_eq(figure(report, "kernels.0.launches"), 2);
    ASSERT_NEAR(figure(report, "energy.dram"), 24 * 256 * 8.3e-12, 1e-9);
    ASSERT_NEAR(figure(report, "causes.group_start"), 2 * 2 * 300, 0.01);
    json_decref(report);
}
END_TEST

START_TEST(queues_run_side_by_side) {
    rig rig = rig_start((weir_sim_options){SETTINGS("cycle_limit=1M")}, MIB);
    cl_command_queue other =
        clCreateCommandQueue(rig.context, rig.device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_kernel kernels[] = {rig_kernel(&rig, "wait_for_flag", 0), rig_kernel(&rig, "raise_flag", 0)};
    cl_event waiting = NULL, sending = NULL;
    ASSERT_CL(clEnqueueTask(rig.queue, kernels[0], 0, NULL, &waiting));
    ASSERT_CL(clEnqueueWriteBuffer(other, rig.buffer, CL_FALSE, 128, 1000000, test_allocate(MIB, 1),
                                   0, NULL, &sending));
    ASSERT_CL(clEnqueueTask(other, kernels[1], 0, NULL, NULL));
    double sent = event_time(sending, CL_PROFILING_COMMAND_END);
    ASSERT_NEAR(sent - event_time(sending, CL_PROFILING_COMMAND_START), 1000000 / 14.54, 0.001);
    ck_assert_double_lt(event_time(waiting, CL_PROFILING_COMMAND_START), sent);
    ck_assert_double_gt(event_time(waiting, CL_PROFILING_COMMAND_END), sent);
    ASSERT_CL(clReleaseEvent(waiting) | clReleaseEvent(sending) | clReleaseCommandQueue(other) |
              clReleaseKernel(kernels[0]) | clReleaseKernel(kernels[1]));
    json_t *report = rig_finish(&rig);
    ck_assert_double_eq(figure(report, "link_bytes"), 1000000);
    ck_assert_double_lt(figure(report, "cycles"),
                        figure(report, "kernels.0.cycles") + figure(report, "kernels.1.cycles"));
    json_decref(report);
}
END_TEST

START_TEST(a_sample_gives_the_same_results_and_nearly_the_same_cycles) {
    const cl_uint size = 1 << 18, items = 1 << 17;
    json_t *whole = NULL;
    for (uint64_t seed = 0; seed < 3; seed++) {
        rig rig = rig_start((weir_sim_options){"c2050", .sample = seed ? 0.15 : 1, .seed = seed},
                            size + items);
        rig_run(&rig, "uneven", size, items, 128);
        const uint32_t *words = rig_read(&rig);
        for (size_t i = 0; i < items; i++)
            REQUIRE(words[size + i] == 1, "work-item %zu ran %u times", i, words[size + i]);
        json_t *report = rig_finish(&rig);
        if (!whole) {
            whole = report;
            continue;
        }
        ASSERT_NEAR(figure(report, "cycles"), figure(whole, "cycles"), 0.1);
        ASSERT_NEAR(figure(report, "share_timed"), 0.15, 0.1);
        ck_assert_double_eq(figure(report, "warp_instructions"),
                            figure(whole, "warp_instructions"));
        ck_assert_double_gt(figure(report, "cycles_error"), 0);
        json_decref(report);
    }
    json_decref(whole);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("simulated timing");
    TCase *cases = tcase_create("timing");
    tcase_set_timeout(cases, 60);
    tcase_add_unchecked_fixture(cases, rig_compile_timing_kernels, NULL);
    tcase_add_loop_test(cases, each_state_has_a_kernel_that_makes_it_the_largest, 0,
                        LENGTH(states));
    tcase_add_test(cases, a_reports_config_repeats_it_exactly_and_each_policy_matters);
    tcase_add_test(cases, it_is_close_to_published_measurements);
    tcase_add_loop_test(cases, a_comparison_fails_on_a_far_or_wrong_row, 0, 3);
    tcase_add_test(cases, the_time_is_itemised);
    tcase_add_test(cases, a_launch_waits_for_its_stores_but_their_warp_does_not);
    tcase_add_test(cases, counters_are_those_worked_out_on_paper);
    tcase_add_test(cases, queues_run_side_by_side);
    tcase_add_test(cases, a_sample_gives_the_same_results_and_nearly_the_same_cycles);
    suite_add_tcase(suite, cases);
    return suite;
}
