/* What the cycle model says of small kernels whose behaviour is known. */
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
    json_t *plain = report_on(
        (weir_sim_options){SETTINGS("sms=2", "l1_bytes=64K", "l2_bytes=256K", "dram_channels=1")},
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

/* From the sources that the model files name. */
static const struct {
    const char *name;
    double megahertz, latencies[3], gigabytes_per_second;
} published[] = {{"c2050", 575, {35, 155, 273}, 144},
                 {"v100", 1380, {28, 212, 430}, 900},
                 {"a100", 1410, {33, 206, 550}, 1555},
                 {"h100", 1980, {32, 280, 685}, 3350}};

/* A small L2 keeps these two tests quick. */
START_TEST(a_pointer_chase_takes_the_published_latencies) {
    const cl_uint lines[] = {32, 4096, 32768}, steps = 4096;
    rig rig = rig_start(
        (weir_sim_options){
            published[_i].name,
            SETTINGS("l2_bytes=768K", test_format("clock_mhz=%g", published[_i].megahertz))},
        MIB);
    for (size_t level = 0; level < LENGTH(lines); level++) {
        rig_run(&rig, "lay_ring", lines[level], lines[level], 32);
        const uint32_t *ring = rig_read(&rig);
        if (level == 2) /* writing it again leaves it in no cache */
            ASSERT_CL(clEnqueueWriteBuffer(rig.queue, rig.buffer, CL_TRUE, 0, 4 * MIB, ring, 0,
                                           NULL, NULL));
        double first = level == 0 ? rig_run(&rig, "chase", steps, 1, 1) : 0;
        double nanoseconds = rig_run(&rig, "chase", level == 0 ? 2 * steps : steps, 1, 1) - first;
        ASSERT_NEAR(nanoseconds / steps * published[_i].megahertz / 1000,
                    published[_i].latencies[level], 0.1);
    }
    json_decref(rig_finish(&rig));
}
END_TEST

START_TEST(a_copy_reaches_most_of_the_peak_bandwidth) {
    const cl_uint vectors = MIB;
    rig rig = rig_start((weir_sim_options){published[_i].name, SETTINGS("l2_bytes=768K")},
                        8 * (size_t)vectors);
    double share = 32.0 * vectors / rig_run(&rig, "copy", vectors, vectors, 256) /
                   published[_i].gigabytes_per_second;
    REQUIRE(share >= 0.75 && share <= 0.95, "it reaches %.3f", share);
    json_decref(rig_finish(&rig));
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
    ASSERT_NEAR(figure(report, "energy.dram"), 24 * 256 * 13.11e-12, 1e-9);
    ASSERT_NEAR(figure(report, "occupancy"), 2.0 / (108 * 64), 0.01);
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
    ASSERT_NEAR(sent - event_time(sending, CL_PROFILING_COMMAND_START), 1000000 / 25.0, 0.001);
    ck_assert_double_lt(event_time(waiting, CL_PROFILING_COMMAND_START), sent);
    ck_assert_double_gt(event_time(waiting, CL_PROFILING_COMMAND_END), sent);
    ASSERT_CL(clReleaseEvent(waiting) | clReleaseEvent(sending) | clReleaseCommandQueue(other) |
              clReleaseKernel(kernels[0]) | clReleaseKernel(kernels[1]));
    json_t *report = rig_finish(&rig);
    ck_assert_double_eq(figure(report, "link_bytes"), 1000000);
    ck_assert_double_eq(figure(report, "cycles"), figure(report, "kernels.1.cycles"));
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
    tcase_add_loop_test(cases, a_pointer_chase_takes_the_published_latencies, 0, LENGTH(published));
    tcase_add_loop_test(cases, a_copy_reaches_most_of_the_peak_bandwidth, 0, LENGTH(published));
    tcase_add_test(cases, counters_are_those_worked_out_on_paper);
    tcase_add_test(cases, queues_run_side_by_side);
    tcase_add_test(cases, a_sample_gives_the_same_results_and_nearly_the_same_cycles);
    suite_add_tcase(suite, cases);
    return suite;
}
