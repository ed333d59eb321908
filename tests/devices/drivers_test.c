/* The habits of real drivers, as the shim imitates them. */
#include "../energy/mock_nvml.h"
#include "shimmed.h"

#include "context.h"
#include "store.h"

#include <dlfcn.h>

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

/* Its tiles take about 2 MiB, and its lists 4 on a device. */
static const char *store_large(void) {
    shell_output("weir generate kronecker --scale 15 --weighted --shard-size 64K -o large.weir");
    return test_path("large.weir");
}

static uint64_t digest_of(weir_graph *graph, test_job job) {
    uint64_t source = 0, digest = 0;
    weir_result *ranks = NULL;
    ASSERT_OK(weir_graph_ids(graph, 0, 1, &source, &error));
    if (job != JOB_PAGERANK) {
        ASSERT_OK(job_digest(graph, job, source, &digest, &error));
        return digest;
    }
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    ASSERT_OK(
        weir_pagerank(graph, &(weir_pagerank_options){.iterations = 3}, &ranks, NULL, &error));
    return store_checksum(take_rows(ranks, vertices), vertices * sizeof(weir_row), 0);
}

/* Passes and searches take turns on the device, and must give the CPU's bytes. */
static weir_stats compare_with_cpu(const char *path, weir_context_options options) {
    static const test_job jobs[] = {JOB_PAGERANK, JOB_SSSP, JOB_WCC, JOB_PAGERANK};
    weir_graph *plain = open_alone(path, (weir_context_options){0});
    weir_graph *graph = open_alone(path, options);
    for (size_t i = 0; i < LENGTH(jobs); i++)
        ck_assert_uint_eq(digest_of(graph, jobs[i]), digest_of(plain, jobs[i]));
    weir_stats stats = weir_context_stats(weir_graph_context(graph));
    close_alone(graph);
    close_alone(plain);
    REQUIRE(stats.devices->arcs > 0 && !strstr(notes, "warning"), "it was not used: %s", notes);
    return stats;
}

START_TEST(a_device_whose_memory_is_partly_taken_works_in_the_rest) {
    enum { FREE = 2000000 };
    static const char *const makers[] = {"amd", "nvidia", ""};
    imitate(test_format("discrete taken=%d %s", FREE, makers[_i]));
    void *library = dlopen(MOCK_NVML, RTLD_NOW); /* and so it is found before any real one */
    REQUIRE(library, "%s", dlerror());
    ((mock_nvml *)dlsym(library, "mock"))->free_bytes = FREE;
    compare_with_cpu(store_large(), noting(WEIR_DEVICE_OPENCL));
    ck_assert_int_eq(shim.refusals > 0, !*makers[_i]);
    ck_assert_int_eq(strstr(notes, "starts again with") != NULL, !*makers[_i]);
}
END_TEST

/* The shim counts the buffers for itself. */
START_TEST(an_integrated_device_stays_within_the_one_budget) {
    imitate("integrated copies secret");
    const char *path = store_large();
    weir_context_options options = noting(_i % 2 ? WEIR_DEVICE_HYBRID : WEIR_DEVICE_OPENCL);
    options.memory = _i < 2 ? 8 * MIB : 24 * MIB;
    options.device_memory = _i == 0 ? 1024 * MIB : 0; /* which must not lift the limit */
    weir_stats stats = compare_with_cpu(path, options);
    ck_assert_uint_le(stats.peak_memory, options.memory);
    ck_assert_uint_gt(stats.peak_memory, shim.peak_bytes);

    /* What stays on the device between runs goes as soon as the budget is wanted. */
    weir_graph *graph = open_alone(path, options);
    weir_context *context = weir_graph_context(graph);
    void *all = NULL;
    digest_of(graph, JOB_PAGERANK);
    uint64_t kept = shim.bytes;
    ck_assert(kept > 0 && context->idle_bytes >= kept);
    ASSERT_OK(weir_allocate(context, budget_spare(context, 0), &all, &error));
    ck_assert_uint_eq(shim.bytes, 0);
    close_alone(graph);
}
END_TEST

static weir_status rank_with_spare(const char *path, weir_device_choice device, uint64_t spare,
                                   weir_error *error) {
    weir_context_options options = noting(device);
    weir_graph *graph = open_alone(path, options);
    weir_context *context = weir_graph_context(graph);
    weir_result *ranks = NULL;
    ASSERT_OK(weir_allocate(context, budget_spare(context, spare), &(void *){NULL}, &error));
    weir_status status =
        weir_pagerank(graph, &(weir_pagerank_options){.iterations = 1}, &ranks, NULL, error);
    error->least_memory -= status == WEIR_OVER_BUDGET ? options.memory - spare : 0;
    weir_result_free(ranks);
    close_alone(graph);
    return status;
}

/* A refusal names a budget that has room for the device too. With less, `hybrid` does without. */
START_TEST(a_device_that_the_budget_has_no_room_for_is_refused_or_dropped) {
    imitate("integrated");
    shell_output("weir generate uniform --scale 16 --degree 8 --shard-size 4M -o wide.weir");
    const char *path = test_path("wide.weir");
    weir_error refusal = {0};
    ck_assert_int_eq(rank_with_spare(path, WEIR_DEVICE_OPENCL, MIB, &refusal), WEIR_OVER_BUDGET);
    ASSERT_OK(rank_with_spare(path, WEIR_DEVICE_OPENCL, refusal.least_memory, &error));
    ASSERT_OK(rank_with_spare(path, WEIR_DEVICE_HYBRID, refusal.least_memory - 4096, &error));
    ASSERT_CONTAINS(notes, "warning: going on without opencl:0");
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
    tcase_add_loop_test(tests, a_device_whose_memory_is_partly_taken_works_in_the_rest, 0, 3);
    tcase_add_loop_test(tests, an_integrated_device_stays_within_the_one_budget, 0, 3);
    tcase_add_loop_test(tests, an_integrated_gpus_joules_are_not_counted_twice, 0, 2);
    tcase_add_test(tests, a_device_that_the_budget_has_no_room_for_is_refused_or_dropped);
    Suite *suite = suite_create("drivers");
    suite_add_tcase(suite, tests);
    return suite;
}
