/* Other programs on the simulator, through its vendor file. */
#include "command.h"
#include "rig.h"

#include <stdlib.h>

static void use_driver(void) {
    setenv("OCL_ICD_VENDORS", SIMULATOR_VENDORS, 1);
    setenv("XDG_CACHE_HOME", test_path("cache"), 1);
    setenv("WEIR_SIM_REPORT", test_path("report.json"), 1);
}

static void expect_kernel(const char *name) {
    json_t *report = json_load_file(test_path("report.json"), 0, NULL);
    ck_assert_str_eq(json_string_value(json_at(report, "kernels.0.name")), name);
    ck_assert_double_gt(figure(report, "cycles"), 0);
    json_decref(report);
}

START_TEST(clinfo_lists_the_device_that_the_environment_describes) {
    const char *listing =
        shell_output("WEIR_SIM_GPU=h100 WEIR_SIM_SET=sms=7,l2_bytes=1M clinfo --raw | tr -s ' '");
    ASSERT_CONTAINS(listing, "CL_DEVICE_NAME simulated h100");
    ASSERT_CONTAINS(listing, "CL_DEVICE_MAX_COMPUTE_UNITS 7");
    ASSERT_CONTAINS(listing, "CL_DEVICE_GLOBAL_MEM_CACHE_SIZE 1048576");
    ck_assert_ptr_null(strstr(listing, "error"));
    ASSERT_CONTAINS(shell_run("WEIR_SIM_SAMPLE=half clinfo -l").messages,
                    "WEIR_SIM_SAMPLE=half is not a number");
}
END_TEST

START_TEST(pyopencl_runs_a_reduction) {
    write_file("sum.py", "import numpy, pyopencl, pyopencl.array\n"
                         "queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))\n"
                         "numbers = pyopencl.array.to_device(queue, numpy.arange(10000))\n"
                         "print(pyopencl.array.sum(numbers).get())\n");
    ck_assert_str_eq(shell_output("/usr/bin/python3 sum.py"), "49995000\n");
    expect_kernel("reduce_kernel_stage1");
}
END_TEST

START_TEST(another_program_gets_the_page_where_it_began) {
    write_file("fill.py",
               "import os, pyopencl as cl\n"
               "queue = cl.CommandQueue(cl.create_some_context(False))\n"
               "code = 'kernel void fill(global int *a) { a[get_global_id(0)]++; }'\n"
               "words = cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 4096)\n"
               "cl.Program(queue.context, code).build().fill(queue, (1024,), None, words)\n"
               "os.chdir('cache')\n");
    const char *page = shell_output(
        "mkdir cache; WEIR_SIM_REPORT=page.html WEIR_SIM_SWEEP='l1_ways=2,4 l2_ways=8' "
        "/usr/bin/python3 fill.py && cat page.html");
    ASSERT_CONTAINS(page, "python3 on a simulated a100");
    ASSERT_CONTAINS(page, ">fill<");
    ASSERT_CONTAINS(page, "Estimated from stack distances");
    ASSERT_CONTAINS(page, "Cache designs");
    ASSERT_CONTAINS(shell_run("WEIR_SIM_REPORT=none/page.html clinfo -l").messages,
                    "none/page.html: cannot write the report");
}
END_TEST

START_TEST(a_kernels_printf_goes_to_standard_output) {
    write_file("say.py", "import pyopencl as cl\n"
                         "queue = cl.CommandQueue(cl.create_some_context(False))\n"
                         "code = 'kernel void say() { printf(\"%lu;\", get_global_id(0)); }'\n"
                         "cl.Program(queue.context, code).build().say(queue, (3,), None).wait()\n");
    ck_assert_str_eq(shell_output("/usr/bin/python3 say.py"), "0;1;2;");
}
END_TEST

START_TEST(weirs_kernels_give_the_cpus_ranks) {
    const char *line = "weir generate kronecker --scale 9 | weir pagerank - --iterations 1 --quiet "
                       "--top 9 --device";
    ck_assert_str_eq(shell_output(test_format("%s opencl | cut -c 1-14", line)),
                     shell_output(test_format("%s cpu | cut -c 1-14", line)));
    expect_kernel("weir_pull");
}
END_TEST

Suite *test_suite(void) {
    if (SANITIZED)
        skip_suite("a sanitized driver cannot be loaded by other programs");
    Suite *suite = suite_create("the simulator's driver");
    TCase *cases = tcase_create("driver");
    tcase_set_timeout(cases, 120);
    tcase_add_checked_fixture(cases, use_driver, NULL);
    tcase_add_test(cases, clinfo_lists_the_device_that_the_environment_describes);
    tcase_add_test(cases, pyopencl_runs_a_reduction);
    tcase_add_test(cases, another_program_gets_the_page_where_it_began);
    tcase_add_test(cases, a_kernels_printf_goes_to_standard_output);
    tcase_add_test(cases, weirs_kernels_give_the_cpus_ranks);
    suite_add_tcase(suite, cases);
    return suite;
}
