/* Whatever the simulator cannot do gets a message that names it. */
#include "command.h"
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define KERNEL(body)                                                                               \
    "kernel void run(global uint *words, uint n) {\nuint id = get_global_id(0);\n" body "}"

static const struct {
    const char *source, *words;
} faults[] = {
    {KERNEL("words[id + 1] = 1;"), "kernel run, line 3, work-item 127: out-of-bounds write of 4 "
                                   "bytes at offset 512 of a buffer, which has 512"},
    {KERNEL("words[id] = words[(int)id - 1];"), "out-of-bounds read of 4 bytes at offset -4"},
    {KERNEL("local uint few[8]; few[id] = 1; barrier(1); words[id] = few[n];"), "of local memory"},
    {KERNEL("uint own[8]; own[n] = 1; words[id] = own[id];"), "of private memory"},
    {KERNEL("*(global uint *)(ulong)words[id] = 1;"), "null or wild pointer"},
    {KERNEL("*(global uint *)((global char *)words + n) = 1;"), "misaligned write"},
    {KERNEL("if (id & 1) barrier(1); words[id] = 1;"), "divergent barrier"},
    {KERNEL("if (id % 64 < 32) return; barrier(1); words[id] = 1;"), "divergent barrier"},
    {KERNEL("printf(\"%u %v2hlu\", id, n);"), "line 3, work-item 0: printf has too few arguments"},
    {KERNEL("printf(\"%*u\", n, id);"), "printf has a conversion that OpenCL C does not have"},
    {KERNEL("printf(\"%s\", words);"), "%s that is no string literal"},
    {KERNEL("while (atomic_add(words, 0) != n) {}"),
     "kernel run is past its limit of 20000 cycles"},
    {KERNEL("for (uint i = 0; i != n; i += 2) words[id] = words[i & 7];"), "past its limit"}};

START_TEST(a_kernels_fault_is_named_and_final) {
    rig rig = rig_simulated(
        (weir_sim_options){SETTINGS("cycle_limit=20000", "sms=1"), .sample = _i % 2 ? 0.5 : 1});
    rig_build(&rig, faults[_i].source);
    rig_load(&rig, NULL, 128);
    ck_assert_int_eq(rig_try_run(&rig, "run", 1, 128, 64), CL_OUT_OF_RESOURCES);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_DEVICE_FAILED, faults[_i].words);
    uint32_t word = 0;
    json_t *report = NULL;
    ck_assert_int_eq(
        clEnqueueReadBuffer(rig.queue, rig.buffer, CL_TRUE, 0, 4, &word, 0, NULL, NULL),
        CL_OUT_OF_RESOURCES);
    ASSERT_FAILS(weir_sim_report(rig.sim, &report, &error), WEIR_DEVICE_FAILED, faults[_i].words);
    rig_close(&rig);
}
END_TEST

START_TEST(what_cannot_be_built_is_named) {
    static const struct {
        const char *source, *words;
    } programs[] = {
        {KERNEL("words[id] = missing;"),
         "program.cl:3:13: error: use of undeclared identifier 'missing'"},
        {KERNEL("words[id] = vload_half(n);"), "failed: program.cl:3:13: error: no matching"},
        {KERNEL("words[id] = convert_float_sat(n);"), "there is no convert_float_sat"},
        {"kernel void run(\nread_only image2d_t picture) {}",
         "program.cl:2:11: error: the simulator does not support images"},
        {"#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" KERNEL("half h = n;"),
         "does not support arithmetic on halves (cl_khr_fp16): program.cl:4:6"},
        {KERNEL("half4 h;"), "does not support arithmetic on halves"},
        {KERNEL("words[id] = sub_group_reduce_add(n);"), "does not support sub-groups"},
        {KERNEL("words[id] = work_group_reduce_add(n);"),
         "does not support the built-ins of OpenCL C 2"},
        {KERNEL("words[id] = amd_bfe(n, n, n);"), "does not support vendors' extensions"},
        {KERNEL("__asm__ volatile(\"vote.all.pred %p0, %p0;\");"),
         "line 3: the simulator does not support the instruction \"vote.all.pred\""},
        {"uint f(uint n) { return n < 2 ? n : f(n - 1) * f(n - 2) - n; }" KERNEL(
             "words[id] = f(n);"),
         "inlined, to \"f\""}};
    rig rig = rig_simulated((weir_sim_options){0});
    for (size_t i = 0; i < LENGTH(programs); i++) {
        ck_assert_int_eq(rig_try_build(&rig, programs[i].source, NULL), CL_BUILD_PROGRAM_FAILURE);
        ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_BAD_INPUT, programs[i].words);
        char log[4096];
        ASSERT_CL(clGetProgramBuildInfo(rig.program, rig.device, CL_PROGRAM_BUILD_LOG, sizeof log,
                                        log, NULL));
        ASSERT_CONTAINS(log, programs[i].words);
    }
    ASSERT_CL(rig_try_build(&rig, KERNEL("words[id] = convert_uint_sat(rotate(a, b));"),
                            "-Werror -D a=\"id + 1\" -Db=n"));
    const char *options[] = {"-O9", "-cl-nv-verbose", "-cl-std=CL2.0"};
    for (size_t i = 0; i < LENGTH(options); i++) {
        ck_assert_int_eq(rig_try_build(&rig, KERNEL(""), options[i]), CL_INVALID_BUILD_OPTIONS);
        ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_BAD_ARGUMENT,
                     test_format("does not support the build option %s", options[i]));
    }
    rig_close(&rig);
}
END_TEST

/* Opens a simulator whose compiler is this shell script. */
static rig rig_compiling_with(const char *script) {
    const char *path = write_file("odd-clang", test_format("#!/bin/sh\n%s\n", script));
    ck_assert_int_eq(chmod(path, 0700), 0);
    setenv("WEIR_SIM_CLANG", path, 1);
    return rig_simulated((weir_sim_options){0});
}

START_TEST(a_compiler_that_does_not_run_is_named) {
    rig rig = rig_compiling_with("exit 1");
    ck_assert_int_eq(rig_try_build(&rig, KERNEL(""), NULL), CL_COMPILER_NOT_AVAILABLE);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_SYSTEM, "message (exit status 1)");
    ck_assert_int_eq(remove(test_path("odd-clang")), 0);
    ck_assert_int_eq(rig_try_build(&rig, KERNEL(""), NULL), CL_COMPILER_NOT_AVAILABLE);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_SYSTEM, "install clang");
    rig_close(&rig);
}
END_TEST

/* What a compiler does to clang's PTX, as a script of sed, and how that shows. */
static const struct {
    const char *edit, *words;
} miscompilations[] = {{"/^{$/,/^}$/{/^[{}]$/!d}", "work-item 0 gave 1000, not "},
                       {"s/^\\.entry /&moved_/", "other entries"},
                       {"/bar\\.sync/d", "work-item 0 gave 0"},
                       {"/st\\.shared/d", "work-item 0 gave 0"},
                       {"s/shr\\.u32/shl.b32/", "gave"},
                       {"s/bra\\.uni/brx.idx/", "does not support the instruction \"brx.idx\""}};

START_TEST(a_compiler_that_misses_a_known_answer_is_refused) {
    rig rig = rig_compiling_with(test_format("clang \"$@\" | sed '%s'", miscompilations[_i].edit));
    for (int attempt = 0; attempt < 2; attempt++)
        ck_assert_int_eq(rig_try_build(&rig, KERNEL(""), NULL), CL_COMPILER_NOT_AVAILABLE);
    const char *words[] = {"odd-clang, which fails", "WEIR_SIM_CLANG", miscompilations[_i].words};
    for (size_t i = 0; i < LENGTH(words); i++)
        ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_SYSTEM, words[i]);
    rig_close(&rig);
}
END_TEST

START_TEST(a_simulator_tries_its_compiler_once) {
    rig rig = rig_compiling_with("echo >>\"$0.runs\"; exec clang \"$@\"");
    size_t runs[2] = {0};
    for (size_t i = 0; i < LENGTH(runs); i++) {
        rig_build(&rig, KERNEL(""));
        read_file("odd-clang.runs", &runs[i]);
    }
    ck_assert_uint_lt(runs[1] - runs[0], runs[0]);
    rig_close(&rig);
}
END_TEST

START_TEST(a_binary_cut_anywhere_builds_or_is_refused) {
    rig rig = rig_simulated((weir_sim_options){0});
    rig_build(&rig, "constant int table[] = {1, 2, 3};" KERNEL(
                        "for (; id < n; id++) words[id] += table[id];"));
    unsigned char *binary = test_allocate(MIB, 1);
    ASSERT_CL(clGetProgramInfo(rig.program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    size_t whole = strlen((char *)binary), refused = 0;
    for (size_t length = 1; length <= whole; length++) {
        cl_program program = clCreateProgramWithBinary(rig.context, 1, &rig.device, &length,
                                                       (const unsigned char **)&binary, NULL, NULL);
        cl_int code = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
        REQUIRE(!code || (length < whole && code == CL_BUILD_PROGRAM_FAILURE), "%zu bytes give %d",
                length, code);
        refused += code != CL_SUCCESS;
        clReleaseProgram(program);
    }
    ck_assert_uint_gt(refused, whole / 2);
    rig_close(&rig);
}
END_TEST

START_TEST(calls_that_cannot_be_served_are_named) {
    rig rig = rig_simulated((weir_sim_options){.gpu = "c2050"});
    cl_int code = CL_SUCCESS;
    ck_assert_ptr_null(
        clCreateSampler(rig.context, CL_FALSE, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &code));
    ck_assert_int_eq(code, CL_INVALID_OPERATION);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_BAD_ARGUMENT,
                 "does not support clCreateSampler");
    ck_assert_ptr_null(clCreateBuffer(rig.context, 0, (size_t)1 << 40, NULL, &code));
    ck_assert_int_eq(code, CL_INVALID_BUFFER_SIZE);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_BAD_ARGUMENT, "a quarter of dram_bytes");
    rig_build(&rig, KERNEL("local uint big[20000]; big[id] = id; barrier(1); words[id] = big[n];"));
    rig_load(&rig, NULL, 64);
    ck_assert_int_eq(rig_try_run(&rig, "run", 0, 64, 48), CL_INVALID_WORK_GROUP_SIZE);
    ck_assert_int_eq(rig_try_run(&rig, "run", 0, 64, 64), CL_OUT_OF_RESOURCES);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_DEVICE_FAILED,
                 "needs 80000 bytes of local memory");
    rig_close(&rig);
}
END_TEST

static bool third_time(void *count) {
    return ++*(int *)count >= 3;
}

START_TEST(an_endless_kernel_can_be_cancelled) {
    int asked = 0;
    rig rig = rig_simulated((weir_sim_options){.cancelled = third_time, .data = &asked});
    rig_build(&rig, faults[LENGTH(faults) - 1].source);
    rig_load(&rig, NULL, 64);
    ck_assert_int_eq(rig_try_run(&rig, "run", 1, 64, 64), CL_OUT_OF_RESOURCES);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_CANCELLED, "cancelled");
    rig_close(&rig);
}
END_TEST

START_TEST(wrong_models_and_settings_are_named) {
    static const char *const files[][2] = {
        {"{\n\"name\": oops}", "gpu.json:2: "},
        {"[]", "needs a \"name\""},
        {"{\"name\": \"mine\"}", "gpu.json: clock_mhz is missing"},
        {"{\"name\": \"mine\", \"like\": \"z80\"}", "must name a built-in model"},
        {"{\"name\": \"mine\", \"like\": \"v100\", \"smz\": 1}", "no parameter \"smz\""},
        {"{\"name\": \"mine\", \"like\": \"v100\", \"sms\": 0}",
         "sms must be a whole number from 1 to 1024"}};
    static const char *const settings[][2] = {{"sms", "not KEY=VALUE"},
                                              {"sms=2.5", "whole number"},
                                              {"clock_mhz=fast", "clock_mhz must be a number"},
                                              {"l1_policy=best", "one of lru, fifo"},
                                              {"line_bytes=96", "power of two"},
                                              {"l2_bytes=1K", "at least l2_ways lines"}};
    weir_sim *sim = NULL;
    for (size_t i = 0; i < LENGTH(files); i++)
        ASSERT_FAILS(weir_sim_open(&(weir_sim_options){.gpu = write_file("gpu.json", files[i][0])},
                                   &sim, &error),
                     WEIR_BAD_INPUT, files[i][1]);
    for (size_t i = 0; i < LENGTH(settings); i++)
        ASSERT_FAILS(weir_sim_open(&(weir_sim_options){SETTINGS(settings[i][0])}, &sim, &error),
                     WEIR_BAD_ARGUMENT, settings[i][1]);
    ASSERT_FAILS(weir_sim_open(&(weir_sim_options){.gpu = "z80"}, &sim, &error), WEIR_BAD_ARGUMENT,
                 "c2050, v100");
    ASSERT_FAILS(weir_sim_open(&(weir_sim_options){.gpu = "."}, &sim, &error), WEIR_BAD_ARGUMENT,
                 "neither a readable model file");
    ASSERT_FAILS(weir_sim_open(&(weir_sim_options){.model = "guess"}, &sim, &error),
                 WEIR_BAD_ARGUMENT, "guess");
    ASSERT_FAILS(weir_sim_open(&(weir_sim_options){.sample = 2}, &sim, &error), WEIR_BAD_ARGUMENT,
                 "from 0 to 1");
    ck_assert_ptr_null(sim);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("simulated failures");
    TCase *cases = tcase_create("failures");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, a_kernels_fault_is_named_and_final, 0, LENGTH(faults));
    tcase_add_test(cases, what_cannot_be_built_is_named);
    tcase_add_test(cases, a_compiler_that_does_not_run_is_named);
    tcase_add_loop_test(cases, a_compiler_that_misses_a_known_answer_is_refused, 0,
                        LENGTH(miscompilations));
    tcase_add_test(cases, a_simulator_tries_its_compiler_once);
    tcase_add_test(cases, a_binary_cut_anywhere_builds_or_is_refused);
    tcase_add_test(cases, calls_that_cannot_be_served_are_named);
    tcase_add_test(cases, an_endless_kernel_can_be_cancelled);
    tcase_add_test(cases, wrong_models_and_settings_are_named);
    suite_add_tcase(suite, cases);
    return suite;
}
