/* Launches that run twice: for a sample, and as a rehearsal for curves. */
#include "rig.h"

#include <math.h>

static json_t *report_on(double sample, const char *kernel, cl_uint number, unsigned launches) {
    const size_t items = 108 * 3 * 128;
    rig rig = rig_start((weir_sim_options){.sample = sample, .seed = 1}, MIB / 8);
    for (unsigned i = 0; i < launches; i++)
        rig_run(&rig, kernel, number, items, 128);
    return rig_finish(&rig);
}

static const struct {
    const char *kernel;
    cl_uint number;
} crowds[] = {{"count_up", 0}, {"same_path", 20}};

START_TEST(a_sample_counts_what_all_the_sms_share) {
    json_t *whole = report_on(1, crowds[_i].kernel, crowds[_i].number, 1);
    json_t *sample = report_on(0.05, crowds[_i].kernel, crowds[_i].number, 1);
    double cycles = figure(sample, "cycles");
    ASSERT_NEAR(cycles, figure(whole, "cycles"), 0.1);
    ck_assert_double_le(fabs(cycles - figure(whole, "cycles")),
                        figure(sample, "cycles_error") * cycles);
    json_decref(whole);
    json_decref(sample);
}
END_TEST

START_TEST(repeating_a_launch_does_not_shrink_its_error) {
    json_t *once = report_on(0.05, "count_up", 0, 1), *often = report_on(0.05, "count_up", 0, 9);
    ck_assert_double_gt(figure(often, "cycles_error"), figure(once, "cycles_error") * 0.7);
    json_decref(once);
    json_decref(often);
}
END_TEST

START_TEST(a_kernel_that_waits_for_another_costs_only_the_curves) {
    rig rig = rig_start((weir_sim_options){SETTINGS("cycle_limit=100000"), .curves = true}, 64);
    cl_command_queue other = clCreateCommandQueue(rig.context, rig.device, 0, NULL);
    cl_kernel kernels[] = {rig_kernel(&rig, "wait_for_flag", 0), rig_kernel(&rig, "raise_flag", 0)};
    ASSERT_CL(clEnqueueTask(rig.queue, kernels[0], 0, NULL, NULL));
    ASSERT_CL(clEnqueueTask(other, kernels[1], 0, NULL, NULL));
    ck_assert_uint_eq(*rig_read(&rig), 1);
    ASSERT_CL(clReleaseCommandQueue(other) | clReleaseKernel(kernels[0]) |
              clReleaseKernel(kernels[1]));
    json_t *report = rig_finish(&rig);
    ck_assert_ptr_null(json_object_get(report, "curves"));
    json_decref(report);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("samples and rehearsals");
    TCase *cases = tcase_create("replay");
    tcase_set_timeout(cases, 60);
    tcase_add_unchecked_fixture(cases, rig_compile_timing_kernels, NULL);
    tcase_add_loop_test(cases, a_sample_counts_what_all_the_sms_share, 0, LENGTH(crowds));
    tcase_add_test(cases, repeating_a_launch_does_not_shrink_its_error);
    tcase_add_test(cases, a_kernel_that_waits_for_another_costs_only_the_curves);
    suite_add_tcase(suite, cases);
    return suite;
}
