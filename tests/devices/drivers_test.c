/* The habits of real drivers, as the shim imitates them. */
#include "shimmed.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static weir_status search(const char *path, weir_context_options options, weir_error *error) {
    weir_graph *graph = open_alone(path, options);
    uint64_t source = 0;
    ASSERT_OK(weir_graph_ids(graph, 0, 1, &source, &error));
    weir_status status = job_digest(graph, JOB_PAGERANK, source, &(uint64_t){0}, error);
    close_alone(graph);
    return status;
}

START_TEST(a_driver_of_opencl_1_1_is_never_given_work) {
    imitate("discrete old");
    const char *path = store_skewed();
    ASSERT_CONTAINS(shell_output(SHIMMED_WEIR " devices --check"), "older than OpenCL 1.2");
    ASSERT_FAILS(search(path, noting(WEIR_DEVICE_OPENCL), &error), WEIR_DEVICE_FAILED, "older");
    ASSERT_OK(search(path, noting(WEIR_DEVICE_HYBRID), &error));
    ASSERT_CONTAINS(notes, "warning: going on without opencl:0");
    weir_graph *graph = open_alone(path, noting(WEIR_DEVICE_AUTO));
    rank_as_if_for(graph, 100, false);
    ck_assert(shim.launches == 0 && strstr(notes, "older") && !strstr(notes, "warning"));
    close_alone(graph);
}
END_TEST

/* The maker's driver is opencl:1, and only by the forged rates is rusticl the quicker. */
START_TEST(a_card_under_two_drivers_is_used_once) {
    static const weir_device_choice choices[] = {WEIR_DEVICE_HYBRID, WEIR_DEVICE_OPENCL,
                                                 WEIR_DEVICE_AUTO};
    imitate(_i ? "discrete twice nvidia" : "discrete twice amd");
    ASSERT_CONTAINS(shell_output(SHIMMED_WEIR " devices"), "the same card as opencl:0");
    forge_report(0, 10, 0);
    forge_report(1, 5, 0);
    const char *path = store_skewed();
    for (size_t i = 0; i < LENGTH(choices); i++) {
        weir_graph *graph = open_alone(path, noting(choices[i]));
        rank_as_if_for(graph, 1, false);
        ck_assert_int_eq(arcs_on(graph, 0) > 0, choices[i] == WEIR_DEVICE_AUTO);
        ck_assert_int_eq(arcs_on(graph, 1) > 0, choices[i] != WEIR_DEVICE_AUTO);
        close_alone(graph);
    }
}
END_TEST

START_TEST(an_integrated_gpus_joules_are_not_counted_twice) {
    imitate(_i ? "integrated" : "discrete");
    weir_graph *graph = open_alone(store_skewed(), noting(WEIR_DEVICE_OPENCL));
    weir_meter *meter = NULL;
    shell_output("mkdir -p class/powercap/intel-rapl:0 && cd class/powercap/intel-rapl:0 && "
                 "echo package-0 >name && echo 99000000 >max_energy_range_uj && echo 0 >energy_uj");
    ASSERT_OK(weir_meter_create(weir_graph_context(graph),
                                &(weir_meter_options){.sysfs = test_folder()}, &meter, &error));
    rank_as_if_for(graph, 1, false);
    shell_output("printf 7000000 1<>class/powercap/intel-rapl:0/energy_uj");
    weir_energy energy = weir_meter_read(meter, NULL);
    ck_assert_double_eq_tol(energy.parts->joules, 7, 1e-9);
    ck_assert_uint_eq(energy.part_count, _i ? 1 : 2);
    weir_meter_free(meter);
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    require_device();
    TCase *tests = tcase_create("drivers");
    tcase_add_test(tests, a_driver_of_opencl_1_1_is_never_given_work);
    tcase_add_loop_test(tests, a_card_under_two_drivers_is_used_once, 0, 2);
    tcase_add_loop_test(tests, an_integrated_gpus_joules_are_not_counted_twice, 0, 2);
    Suite *suite = suite_create("drivers");
    suite_add_tcase(suite, tests);
    return suite;
}
