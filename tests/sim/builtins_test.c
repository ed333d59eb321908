/* The language of OpenCL 1.2 is whole. elementwise_test.c checks the other built-ins' answers. */
#include "command.h"
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

/* clang's own header is the list. Each line becomes RESULT:NAME:TYPE,TYPE and so on. */
#define DECLARATIONS                                                                               \
    "echo '#include <opencl-c.h>' | clang -xcl -cl-std=CL1.2 -cl-no-stdinc -E -P - "               \
    "--target=nvptx64-nvidia-nvcl "                                                                \
    "-Xclang -cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics | "                 \
    "grep overloadable | grep -v image | LC_ALL=C sed -E 's/__attribute__[^ ]* //g; "              \
    "s/unsigned /u/g; s/([*0-9a-z]) *(\\w+)\\((.*)\\);/\\1:\\2:\\3,/; s/:void,/:/; "               \
    "s/(\\*|\\w ) ?\\w+,/\\1,/g'"

START_TEST(every_overload_that_clang_declares_exists) {
    char *lines = test_format("%s", shell_output(DECLARATIONS)), *text = NULL;
    size_t size = 0, count = 0;
    FILE *source = open_memstream(&text, &size);
    for (char *line; (line = strsep(&lines, "\n")) && *line; count++) {
        const char *result = strsep(&line, ":"), *name = strsep(&line, ":");
        fprintf(source, "_Static_assert(__builtin_types_compatible_p(%s, __typeof__(%s(", result,
                name);
        for (const char *type, *comma = ""; (type = strsep(&line, ",")) && *type; comma = ", ")
            fprintf(source, "%s*(%s *)0", comma, type);
        fputs("))), \"\");\n", source);
    }
    fclose(source);
    ck_assert_uint_gt(count, 9000);
    rig rig = rig_simulated((weir_sim_options){0});
    rig_build(&rig, text);
    free(text);
    rig_close(&rig);
}
END_TEST

START_TEST(moves_choices_geometry_and_atomics_agree_with_plain_code) {
    enum { WORDS = 1024, INPUTS = 256, ITEMS = 40 };
    const char *kernels[] = {"spaces", "choices", "geometry", "copies", "atomics", "fails"};
    uint32_t contents[WORDS] = {0};
    uint64_t seed = 4;
    for (size_t i = 1; i < INPUTS; i++)
        contents[i] = (uint32_t)random_next(&seed);
    rig rig = rig_simulated((weir_sim_options){SETTINGS("sms=1")});
    rig_build(&rig, read_file(WEIR_SOURCE_DIR "/tests/sim/builtins.cl", NULL));
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        rig_load(&rig, contents, WORDS);
        rig_run(&rig, kernels[i], 1, ITEMS, ITEMS);
        uint32_t line = rig_read(&rig)[0];
        REQUIRE((line > 0) == !strcmp(kernels[i], "fails"), "%s gives line %u", kernels[i], line);
    }
    rig_close(&rig);
}
END_TEST

static void collect(void *printed, const char *text, size_t size) {
    *(const char **)printed = test_format("%s%.*s", *(const char **)printed, (int)size, text);
}

/* What follows printf, and what it prints. The first two are the specification's examples. */
static const char *const printings[][2] = {
    {"\"f4 = %2.2v4hlf\", (float4)(1, 2, 3, 4) * n", "f4 = 1.00,2.00,3.00,4.00"},
    {"\"uc = %#v4hhx\", (uchar4)(0xFA, 0xFB, 0xFC, 0xFD)", "uc = 0xfa,0xfb,0xfc,0xfd"},
    {"\"plain, 100%%\"", "plain, 100%"},
    {"\"%d %i %u %x %X %#o\", -n, (char)-n, -n, 255 * n, 255, 8", "-1 -1 4294967295 ff FF 010"},
    {"\"%hhd %hu %ld %lu\", 255 * n, -n, LONG_MIN + n, ULONG_MAX",
     "-1 65535 -9223372036854775807 18446744073709551615"},
    {"\"[%5d|%-5d|%+.3d|% d|%05d]\", n, n, n, n, -n", "[    1|1    |+001| 1|-0001]"},
    {"\"%f %.1e %G %a %F %f\", 0.5f * n, 1234.5, 1e-10, 3.0f, INFINITY, NAN",
     "0.500000 1.2e+03 1E-10 0x1.8p+1 INF nan"},
    {"\"%c%3c %s %.2s|%-4s|\", 'a' + n, 'c', n ? \"yes\" : \"no\", \"cut\", \"\"",
     "b  c yes cu|    |"},
    {"\"%v3hd %v2ld %.0v2lf %d\", (short3)(-1, 2, 3), (long2)(-n), (double2)(7, 8), n > 0",
     "-1,2,3 4294967295,4294967295 7,8 1"},
    {"\"%v16hhu\", (uchar16)n", "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1"},
    {"\"%p\", (global uint *)(ulong)(16 * n)", "0x10"},
    {"\"%u\", n++, words, (bool)n", "1"},
    {"\"%u %d\", n, printf(\"\")", "2 0"}};

START_TEST(printf_follows_its_format) {
    const char *printed = "", *expected = "",
               *source = "kernel void run(global uint *words, uint n) {";
    for (size_t i = 0; i < LENGTH(printings); i++) {
        source = test_format("%sprintf(%s); printf(\"\\n\");\n", source, printings[i][0]);
        expected = test_format("%s%s\n", expected, printings[i][1]);
    }
    rig rig = rig_simulated((weir_sim_options){.on_print = collect, .data = &printed});
    ASSERT_CL(rig_try_build(&rig, test_format("%s}", source), "-Werror"));
    rig_load(&rig, NULL, 1);
    rig_run(&rig, "run", 1, 1, 1);
    ck_assert_str_eq(printed, expected);
    rig_close(&rig);
}
END_TEST

/* Samples and curves run a launch twice. */
START_TEST(each_work_item_prints_once) {
    const weir_sim_options ways[] = {{SETTINGS("sms=2"), .sample = 0.5}, {.curves = true}};
    const char *printed = "";
    weir_sim_options options = ways[_i];
    options.on_print = collect;
    options.data = &printed;
    rig rig = rig_simulated(options);
    rig_build(&rig, "kernel void run(global uint *words, uint n) {\n"
                    "  if (get_global_id(0) % n == 0) printf(\"<%03lu>\", get_global_id(0)); }");
    rig_load(&rig, NULL, 1);
    rig_run(&rig, "run", 5, 400, 40);
    ck_assert_uint_eq(strlen(printed), 400);
    for (unsigned id = 0; id < 400; id += 5)
        ASSERT_CONTAINS(printed, test_format("<%03u>", id));
    rig_close(&rig);
}
END_TEST

/* 1.1 has no popcount. The option on constants must not reach the built-ins' own. */
START_TEST(a_program_may_ask_for_version_1_1) {
    rig rig = rig_simulated((weir_sim_options){0});
    ASSERT_CL(rig_try_build(&rig,
                            "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                            "uint popcount(uint n) { return n + __OPENCL_C_VERSION__; }\n"
                            "kernel void run(global uint *words, uint n) {\n"
                            "  words[0] = popcount(min(n, 7u));\n"
                            "  words[1] = convert_uint(radians(180.0 * (double)n) * 100000000); }",
                            "-cl-std=CL1.1 -cl-single-precision-constant -Werror"));
    rig_load(&rig, NULL, 2);
    rig_run(&rig, "run", 1, 1, 1);
    ck_assert_uint_eq(rig_read(&rig)[0], 111);
    ck_assert_uint_eq(rig_read(&rig)[1], 314159265);
    rig_close(&rig);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("simulated built-ins");
    TCase *cases = tcase_create("built-ins");
    tcase_set_timeout(cases, 120);
    tcase_add_test(cases, every_overload_that_clang_declares_exists);
    tcase_add_test(cases, moves_choices_geometry_and_atomics_agree_with_plain_code);
    tcase_add_test(cases, printf_follows_its_format);
    tcase_add_loop_test(cases, each_work_item_prints_once, 0, 2);
    tcase_add_test(cases, a_program_may_ask_for_version_1_1);
    suite_add_tcase(suite, cases);
    return suite;
}
