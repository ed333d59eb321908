/* Somebody else's kernels, unchanged: CLBlast's product of matrices. */
#include "rig.h"

#include <dlfcn.h>

#define LIBRARY "libclblast.so.1"

enum { ROWS = 67, COLUMNS = 45, DEPTH = 33, ROW_MAJOR = 101, AS_GIVEN = 111, SINGLE = 32 };
enum { A = 0, B = A + ROWS * DEPTH, C = B + DEPTH * COLUMNS, WORDS = C + ROWS * COLUMNS };

typedef int product(int, int, int, size_t, size_t, size_t, float, cl_mem, size_t, size_t, cl_mem,
                    size_t, size_t, float, cl_mem, size_t, size_t, cl_command_queue *, cl_event *);
typedef int tuning(cl_device_id, const char *, int, size_t, const char **, const size_t *);

/* CLBlast has one kernel for small matrices, and pads large ones for another. */
START_TEST(sgemm_gives_the_textbooks_product) {
    const char *kernels[] = {"XgemmDirectTN", "Xgemm"};
    const size_t least_large[] = {1000, 1};
    float *matrices = test_allocate(WORDS, sizeof *matrices);
    uint64_t seed = 1;
    for (size_t i = 0; i < WORDS; i++)
        matrices[i] = (float)random_below(&seed, 19) - 9; /* so that every sum is exact */
    rig rig = rig_simulated((weir_sim_options){0});
    rig_load(&rig, (const void *)matrices, WORDS);
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    ASSERT_CL(((tuning *)dlsym(library, "CLBlastOverrideParameters"))(
        rig.device, "GemmRoutine", SINGLE, 1, (const char *[]){"XGEMM_MIN_INDIRECT_SIZE"},
        &least_large[_i]));
    ASSERT_CL(((product *)dlsym(library, "CLBlastSgemm"))(
        ROW_MAJOR, AS_GIVEN, AS_GIVEN, ROWS, COLUMNS, DEPTH, 2, rig.buffer, A, DEPTH, rig.buffer, B,
        COLUMNS, 3, rig.buffer, C, COLUMNS, &rig.queue, NULL));
    const float *got = (const void *)rig_read(&rig);
    for (size_t place = 0; place < ROWS * COLUMNS; place++) {
        float sum = 3 * matrices[C + place];
        for (size_t i = 0; i < DEPTH; i++)
            sum += 2 * matrices[A + place / COLUMNS * DEPTH + i] *
                   matrices[B + i * COLUMNS + place % COLUMNS];
        REQUIRE(got[C + place] == sum, "element %zu is %g, not %g", place, got[C + place], sum);
    }
    ASSERT_CL(((int (*)(void))dlsym(library, "CLBlastClearCache"))());
    json_t *report = rig_finish(&rig), *kernel = NULL;
    size_t number = 0, found = 0;
    json_array_foreach(json_at(report, "kernels"), number, kernel) found +=
        !strcmp(json_string_value(json_at(kernel, "name")), kernels[_i]);
    ck_assert_uint_eq(found, 1);
    json_decref(report);
}
END_TEST

Suite *test_suite(void) {
    if (!dlopen(LIBRARY, RTLD_LAZY))
        skip_suite(LIBRARY " is not installed");
    Suite *suite = suite_create("CLBlast on the simulator");
    TCase *cases = tcase_create("CLBlast");
    tcase_set_timeout(cases, 120);
    tcase_add_loop_test(cases, sgemm_gives_the_textbooks_product, 0, 2);
    suite_add_tcase(suite, cases);
    return suite;
}
