/* The simulator computes what PoCL does. */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>

/* The last warp of a group is not full. */
enum { GROUP = 80, ITEMS = 5 * GROUP, COUNTERS = 16, PROGRAMS = 3, STATEMENTS = 14 };

typedef struct author {
    FILE *text;
    uint64_t seed;
} author;

#define PICK(author, choices) (choices)[random_below(&(author)->seed, LENGTH(choices))]

/* In these templates E is an expression, V a variable, N a number, S some statements, T some that
 * may have barriers, and L some in a loop. No result depends on the order of work-items. */
static const char *const expressions[] = {"(E + E)",
                                          "(E - E)",
                                          "(E * E)",
                                          "(E ^ E)",
                                          "(E | N)",
                                          "(E & E)",
                                          "(E >> E)",
                                          "(E << E)",
                                          "(E / (E | 1))",
                                          "(E % (E | 1))",
                                          "(uint)((int)E >> 3)",
                                          "(uint)((int)E / 7)",
                                          "(uint)(char)E",
                                          "(uint)((short)E * (short)E)",
                                          "((int)E < (int)E ? E : E)",
                                          "(uint)((ulong)E * E >> 19)",
                                          "(uint)((long)(int)E * 3777777777L % 1000003)",
                                          "(uint)((double)E * 0.37)",
                                          "as_uint((float)E / 3.0f)",
                                          "own[E % 6]",
                                          "table[E % 5]",
                                          "words[E % 400]",
                                          "as_uint(as_uchar4(E).wzyx + (uchar4)(3))",
                                          "((uint4)(V, V, V, N) * V).z"};

static const char *const statements[] = {
    "V = E;",
    "V += E;",
    "own[E % 6] = E;",
    "if (E & 4) { S }",
    "if (E % 3) { S } else { S }",
    "for (uint i = E % 5; i > 0; i--) { V += i; L }",
    "switch (E % 4) { case 0: S break; case 1: V ^= N; case 2: S }",
    "atomic_add(&counters[E % 8], E);",
    "atomic_max(&counters[8 + E % 8], E);",
    "atomic_xor(&tallies[E % 4], E);"};

static const char *const loop_bodies[] = {"S", "if (E % 3 == 0) break; S",
                                          "if (E & 1) continue; S"};

static const char *const group_statements[] = {
    "S", "S", "shared[item] = E; barrier(1); V += shared[E % 80]; barrier(1);",
    "for (uint j = 0; j < rounds; j++) { T barrier(1); }",
    "barrier(1); V ^= tallies[item % 4]; barrier(1);"};

// NOLINTNEXTLINE(misc-no-recursion): it ends by `depth`
static void expand(author *author, const char *template, int depth) {
    for (const char *at = template; *at; at++) {
        bool alone = !strchr("0123456789", at == template ? ' ' : at[-1]);
        if (!alone || !strchr("EVNSTL", *at))
            fputc(*at, author->text);
        else if (*at == 'V' || (*at == 'E' && depth <= 0))
            fputc('a' + (int)random_below(&author->seed, 4), author->text);
        else if (*at == 'N')
            fprintf(author->text, "%uu", (unsigned)random_next(&author->seed));
        else if (*at == 'E')
            expand(author, PICK(author, expressions), MIN(depth - 1, 1));
        else if (depth <= 0)
            expand(author, "V += V * N;", 0);
        else if (*at == 'S')
            expand(author, PICK(author, statements), depth - 1);
        else
            expand(author, *at == 'T' ? PICK(author, group_statements) : PICK(author, loop_bodies),
                   depth - (*at == 'T'));
    }
}

static const char *random_program(uint64_t seed) {
    char *text = NULL;
    size_t size = 0;
    author author = {open_memstream(&text, &size), seed};
    fputs("constant uint table[] = {3, 141, 59265, 35897932, 3846264338u};\n"
          "kernel void run(global uint *words, uint rounds) {\n"
          "local uint shared[80], tallies[4];\n"
          "global uint *counters = words + 800;\n"
          "uint item = get_local_id(0), own[6] = {1, 2, 3, 4, 5, 6};\n"
          "uint a = words[get_global_id(0)], b = item, c = get_group_id(0), d = a >> 9;\n"
          "if (item < 4) tallies[item] = 0;\n"
          "barrier(1);\n",
          author.text);
    for (int i = 0; i < STATEMENTS; i++)
        expand(&author, "T\n", 4);
    fputs("barrier(1);\n"
          "words[400 + get_global_id(0)] = a + 3 * b + 5 * c + 7 * d + own[a % 6] + tallies[b % "
          "4];\n}\n",
          author.text);
    fclose(author.text);
    const char *kept = test_format("%s", text);
    free(text);
    return kept;
}

static uint32_t *random_words(uint64_t seed, size_t count) {
    uint32_t *words = test_allocate(count, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)random_next(&seed);
    return words;
}

static const uint32_t *results(rig rig, const char *source, const uint32_t *input, size_t words) {
    rig_build(&rig, source);
    rig_load(&rig, input, words);
    rig_run(&rig, "run", 3, ITEMS, GROUP);
    const uint32_t *output = rig_read(&rig);
    rig_close(&rig);
    return output;
}

START_TEST(random_kernels_give_pocls_results) {
    const size_t words = 2 * ITEMS + COUNTERS;
    const char *source = random_program((uint64_t)_i);
    const uint32_t *input = random_words((uint64_t)_i, words);
    const uint32_t *expected = results(rig_on_pocl(), source, input, words);
    const weir_sim_options ways[] = {{.gpu = "c2050"}, {SETTINGS("sms=4"), .sample = 0.25}};
    for (size_t way = 0; way < LENGTH(ways); way++) {
        const uint32_t *got = results(rig_simulated(ways[way]), source, input, words);
        for (size_t i = 0; i < words; i++)
            REQUIRE(got[i] == expected[i], "way %zu: word %zu is %u, not %u", way, i, got[i],
                    expected[i]);
    }
}
END_TEST

/* Each is of two uints a and b, longs p and q, floats x and y, and a double z. */
static const char *const exact[] = {
    "abs((int)a) + abs_diff((short)a, (short)b)",
    "add_sat((char)a, (char)b)",
    "sub_sat(a, b)",
    "add_sat(p, q) >> 32",
    "sub_sat((int)a, (int)b)",
    "hadd(a, b) ^ rhadd((int)a, (int)b)",
    "clz(a >> b) + 64 * clz((ushort)a) + 4096 * clz(p >> (b & 63))",
    "popcount((char)a) + popcount(p)",
    "mul_hi((int)a, (int)b) + mul_hi((uchar)a, (uchar)b)",
    "mul_hi(p, q) + mad_hi((ulong)p, (ulong)q, 1UL)",
    "rotate(a, b) + rotate((uchar)a, (uchar)b)",
    "rotate(p, q)",
    "upsample((short)a, (ushort)b)",
    "mad24(a & 4095, b & 4095, a)",
    "p / (q >> 40 | 1) + (ulong)p % (b | 1)",
    "clamp((int)a, -99999999, 999999999)",
    "max((int2)(a, b), 5).y + min((uint3)(a), (uint3)(b)).z",
    "as_uint(fma(x, y, x))",
    "as_uint(floor(x) + ceil(y) + trunc(x) + rint(y) + round(x))",
    "as_uint(sqrt(fabs(x)))",
    "as_uint(fmin(x, y)) ^ as_uint(fmax(x, NAN)) ^ as_uint(copysign(x, y))",
    "as_ulong(z / y) >> 3",
    "as_uint((float)p) + as_uint((float)(ulong)q) + as_uint((float)z)",
    "as_uint(sign(x) + step(x, y))",
    "convert_uchar_sat((int)a >> 22) + convert_int_sat(p >> 31)",
    "convert_short_sat_rte(x * 999)",
    "convert_int4_rtn((float4)(x, y, x, y)).w",
    "convert_uint_sat(z * 1e8)",
    "as_uint(convert_float2((int2)(a, b)).y)",
    "select(a, b, a & 1) + select((uint2)(a), (uint2)(b), (int2)(a, b)).y",
    "as_uint(bitselect(x, y, 3.0f))",
    "any((int2)(a, b)) + 2 * all((char4)(a, b, a, a))",
    "isless(x, y) + isgreater((float2)(x), (float2)(y)).x * 4",
    "signbit(x) + 2 * isnan(sqrt(x)) + 4 * isinf(x * 1e37f) + 8 * signbit((double2)(z)).y",
    "vload3(a % 9, words).z + vload8(b % 9, (global uchar *)words).s5",
    "as_ulong(copysign(z, (double)y)) >> 32",
    "as_uint(as_char4(a) * as_char4(b) - (as_char4(a) >> (char)2) + (as_char4(a) < as_char4(b)))",
    "as_uint(as_uchar4(a) < as_uchar4(b)) ^ as_uint(as_uchar4(a) >= as_uchar4(b).yxwz) >> 4",
    "((char)a < (char)b) + 2 * ((uchar)(a >> 3) >= (uchar)(b * 3))",
    "(char)(a * 64) == (char)(b * 64)",
    "(char)as_uint(as_char4(a) > as_char4(b * 3))",
    "as_uint(max(as_uchar4(a), as_uchar4(b)).ywxz ^ (uchar4)(a, 7, b >> 9, p >> 50))",
    "as_uint(as_short2(a) * as_short2(b).yx + min(as_short2(a), (short2)(b, -3)))",
    "as_int(convert_char4(convert_int4(as_char4(a)) / 3)) + convert_short4(as_char4(b)).z",
    "as_uchar4(a)[b & 3] + as_short4(p)[a & 3] + (int)(a << 7) / 4096",
    "(a & ~0xff00) | (b & 255) << 8",
    "(a & (1 << (b & 31)) - 1) + ((int)(a << (b & 31)) >> (b & 31))",
    "a >> 24 | (a >> 8 & 0xff00) | (a << 8 & 0xff0000) | a << 24",
    "(a & 1 ? as_uint(1 / x) : (uint)(ulong)fabs(z)) + (((long)(int)a * (int)b ^ q) >> 9)",
    "isnormal(x * 1e-38f) + 2 * isfinite(z * 1e307) + 4 * isunordered(sqrt(x), y)",
    "(x < y) + 2 * !(sqrt(x) >= y)",
    "get_work_dim() + get_global_size(0) + 7 * get_num_groups(0) + get_local_size(1)"};

static const char *const close_to[] = {"exp(x / 16)",
                                       "log(fabs(z) + 2)",
                                       "sin(x) + 2",
                                       "pow(fabs(x), 1.5f)",
                                       "atan2(x, y)",
                                       "hypot(x, y)",
                                       "fmod(x, 7.0f)",
                                       "rsqrt(fabs(z))",
                                       "ldexp(x, (int)a % 9)",
                                       "pown(x, 3)",
                                       "mix(x, x * 3, 0.25f)",
                                       "dot((float3)(x, y, 1), (float3)(x, y, 2))",
                                       "length((double2)(z, x))",
                                       "normalize((float2)(x, y)).x",
                                       "cross((float3)(x, 0, 0), (float3)(0, y, 0)).z",
                                       "smoothstep(-200.0f, 200.0f, x)",
                                       "native_divide(x, y)"};

START_TEST(built_in_functions_give_pocls_results) {
    const size_t rows = LENGTH(exact) + LENGTH(close_to), words = (1 + rows) * ITEMS;
    const char *source =
        "kernel void run(global uint *words, uint unused) {\n"
        "uint id = get_global_id(0), a = words[id], b = words[399 - id];\n"
        "long p = upsample(a, b), q = upsample(b, ~a);\n"
        "float x = (int)a * 0x1p-24f, y = (int)b * 0x1p-24f; double z = p * 0x1p-56;\n";
    for (size_t row = 0; row < rows; row++)
        source = test_format("%swords[%zu + id] = %s(%s));\n", source, (row + 1) * ITEMS,
                             row < LENGTH(exact) ? "(" : "as_uint((float)",
                             row < LENGTH(exact) ? exact[row] : close_to[row - LENGTH(exact)]);
    source = test_format("%s}", source);
    const uint32_t *input = random_words(1, words);
    const uint32_t *expected = results(rig_on_pocl(), source, input, words) + ITEMS;
    const uint32_t *got =
        results(rig_simulated((weir_sim_options){0}), source, input, words) + ITEMS;
    for (size_t i = 0; i < rows * ITEMS; i++) {
        size_t row = i / ITEMS;
        REQUIRE(labs((long)got[i] - (long)expected[i]) <= (row < LENGTH(exact) ? 0 : 16),
                "%s gives %#x, not %#x",
                row < LENGTH(exact) ? exact[row] : close_to[row - LENGTH(exact)], got[i],
                expected[i]);
    }
}
END_TEST

/* Newer compilers make the switch a jump table, and declare local arrays outside their kernels. */
START_TEST(each_kernel_has_its_own_body_and_local_memory) {
    rig rig = rig_simulated((weir_sim_options){0});
    rig_build(&rig,
              "#define REVERSE(name, size) kernel void name(global uint *words, uint n) { \\\n"
              "  local uint shared[size]; uint id = get_local_id(0); \\\n"
              "  shared[id] = words[id] + pick(id, n); barrier(CLK_LOCAL_MEM_FENCE); \\\n"
              "  words[id] = shared[31 - id]; }\n"
              "uint pick(uint id, uint n) { switch (id % 6) {\n"
              "  case 0: return n; case 1: return n * n; case 2: return n / 3;\n"
              "  case 3: return n ^ 1; case 4: return n << 4; default: return 0; } }\n"
              "REVERSE(small, 32) REVERSE(large, 500)");
    char names[64];
    ASSERT_CL(clGetProgramInfo(rig.program, CL_PROGRAM_KERNEL_NAMES, sizeof names, names, NULL));
    ck_assert_str_eq(names, "small;large");
    const char *kernels[] = {"small", "large"};
    const cl_ulong local_words[] = {32, 500};
    const uint32_t picked[] = {9, 81, 3, 8, 144, 0};
    for (size_t i = 0; i < LENGTH(kernels); i++) {
        rig_load(&rig, NULL, 32);
        cl_kernel kernel = rig_kernel(&rig, kernels[i], 9);
        cl_ulong bytes = 0;
        ASSERT_CL(clGetKernelWorkGroupInfo(kernel, rig.device, CL_KERNEL_LOCAL_MEM_SIZE,
                                           sizeof bytes, &bytes, NULL));
        ASSERT_CL(clReleaseKernel(kernel));
        ck_assert_uint_eq(bytes, 4 * local_words[i]);
        rig_run(&rig, kernels[i], 9, 32, 32);
        const uint32_t *words = rig_read(&rig);
        for (uint32_t id = 0; id < 32; id++)
            ck_assert_uint_eq(words[31 - id], picked[id % 6]);
    }
    rig_close(&rig);
}
END_TEST

/* Some compilers drop such a call, and all that follows it. */
START_TEST(a_kernel_that_calls_a_kernel_is_refused) {
    rig rig = rig_simulated((weir_sim_options){0});
    const char *source = "__kernel void inner(global uint *words) { words[0] = 1; }\n"
                         "kernel void outer(global uint *words) { inner(words); }";
    ck_assert_int_eq(rig_try_build(&rig, source, "-w"), CL_BUILD_PROGRAM_FAILURE);
    ASSERT_FAILS(weir_sim_failure(rig.sim, &error), WEIR_BAD_INPUT,
                 "does not support a call of a kernel");
    rig_close(&rig);
}
END_TEST

/* The exit that is never taken moves the branch's post-dominator past the barrier. */
START_TEST(lanes_may_reach_a_barrier_by_different_ways) {
    rig rig = rig_simulated((weir_sim_options){0});
    rig_build(&rig, "kernel void run(global uint *words, uint never) {\n"
                    "  local uint shared[64]; uint id = get_local_id(0);\n"
                    "  shared[id] = id;\n"
                    "  if (id % 3) { if (words[id] == never) return; shared[id] += 100; }\n"
                    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
                    "  words[id] = shared[63 - id]; }");
    rig_load(&rig, NULL, 64);
    rig_run(&rig, "run", 1, 64, 64);
    const uint32_t *words = rig_read(&rig);
    for (uint32_t id = 0; id < 64; id++)
        ck_assert_uint_eq(words[63 - id], id + (id % 3 ? 100 : 0));
    rig_close(&rig);
}
END_TEST

START_TEST(ranges_have_three_dimensions_offsets_and_local_arguments) {
    rig rig = rig_simulated((weir_sim_options){0});
    rig_build(&rig,
              "typedef struct { char small; long scales[3]; } given;\n"
              "kernel void run(global uint *words, uint unused, local uint *count, given by) {\n"
              "  long place = 0;\n"
              "  for (uint d = 0; d < get_work_dim(); d++) place += (get_global_id(d) - 7) * "
              "by.scales[d];\n"
              "  atomic_inc(count); barrier(CLK_LOCAL_MEM_FENCE);\n"
              "  atomic_cmpxchg(&words[place], 0, place + *count * by.small); }");
    rig_load(&rig, NULL, 6 * 10 * 4);
    const struct {
        cl_char small;
        cl_long scales[3];
    } by = {-2, {1, 6, 60}};
    cl_kernel kernel = rig_kernel(&rig, "run", 0);
    ASSERT_CL(clSetKernelArg(kernel, 2, sizeof(cl_uint), NULL));
    ASSERT_CL(clSetKernelArg(kernel, 3, sizeof by, &by));
    ASSERT_CL(clEnqueueNDRangeKernel(rig.queue, kernel, 3, (size_t[]){7, 7, 7},
                                     (size_t[]){6, 10, 4}, (size_t[]){3, 5, 4}, 0, NULL, NULL));
    ASSERT_CL(clReleaseKernel(kernel));
    const uint32_t *words = rig_read(&rig);
    for (uint32_t place = 0; place < rig.words; place++)
        ck_assert_uint_eq(words[place], place - 2 * 60);
    rig_close(&rig);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("simulated results");
    TCase *cases = tcase_create("results");
    tcase_set_timeout(cases, 120);
    tcase_add_loop_test(cases, random_kernels_give_pocls_results, 0, PROGRAMS);
    tcase_add_test(cases, built_in_functions_give_pocls_results);
    tcase_add_test(cases, each_kernel_has_its_own_body_and_local_memory);
    tcase_add_test(cases, a_kernel_that_calls_a_kernel_is_refused);
    tcase_add_test(cases, lanes_may_reach_a_barrier_by_different_ways);
    tcase_add_test(cases, ranges_have_three_dimensions_offsets_and_local_arguments);
    suite_add_tcase(suite, cases);
    return suite;
}
