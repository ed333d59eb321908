/* Sorting in memory and merging on disk, against qsort. */
#include "merger.h"
#include "sort.h"
#include "support.h"

#include <stdlib.h>

static int compare_word(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static int compare_pair(const void *first, const void *second) {
    int order = compare_word(first, second);
    return order ? order : compare_word((const uint64_t *)first + 1, (const uint64_t *)second + 1);
}

/* Sorts `runs` random runs, merges them, and compares with qsort of them all. */
static void check_sorting(uint64_t *state, unsigned width, size_t runs, size_t longest) {
    weir_context *context = NULL;
    merger *merger = NULL;
    ASSERT_OK(weir_context_create(NULL, &context, &error));
    ASSERT_OK(merger_create(context, test_folder(), width, &merger, &error));
    uint64_t *all = test_allocate(runs * longest + 1, 16);
    uint64_t *run = test_allocate(longest, 16);
    uint64_t *spare = test_allocate(longest, 16);
    uint64_t mask = random_next(state) >> random_below(state, 64) & random_next(state);
    uint64_t offset = random_next(state);
    size_t total = 0;
    for (size_t i = 0; i < runs; i++) {
        size_t count = random_below(state, longest);
        for (size_t word = 0; word < count * width; word++)
            run[word] = all[total * width + word] = (random_next(state) & mask) + offset;
        (void)sort_records(NULL, &run, &spare, count, width, NULL);
        ASSERT_OK(merger_add(merger, run, count, &error));
        total += count;
    }
    qsort(all, total, 8 * width, width == 1 ? compare_word : compare_pair);
    size_t done = 0;
    for (size_t count = longest; count == longest; done += count) {
        ASSERT_OK(merger_read(merger, run, longest, &count, &error));
        REQUIRE(done + count <= total && memcmp(run, all + done * width, 8 * width * count) == 0,
                "records from %zu differ", done);
    }
    ck_assert_uint_eq(done, total);
    merger_free(merger);
    weir_context_free(context);
}

START_TEST(long_runs_merge_in_order) {
    uint64_t state = 3;
    for (unsigned trial = 0; trial < 24; trial++)
        check_sorting(&state, 1 + trial % 2, trial % 5, 9000);
}
END_TEST

START_TEST(more_runs_than_ways_merge_in_several_passes) {
    uint64_t state = 4;
    check_sorting(&state, 1, 5000, 20);
    check_sorting(&state, 2, 200, 300);
}
END_TEST

/* Stretches that rise by their high halves or their low ones, in no order, with a few strays. */
START_TEST(records_in_rising_stretches_sort_as_qsort_does) {
    uint64_t state = (uint64_t)_i;
    const unsigned width = 1 + (unsigned)_i % 2, by_rows = (unsigned)_i / 2 % 2;
    const size_t count = 20000, rows = (size_t)1 << 3 * (_i / 4);
    uint64_t *records = test_allocate(count, 16), *spare = test_allocate(count, 16);
    for (uint64_t i = 0, rising = 0; i < count; i++) {
        rising = random_below(&state, 300) ? rising + random_below(&state, 3)
                                           : random_below(&state, 1 << 20);
        uint64_t row = by_rows ? rising / 64 % rows : random_below(&state, rows);
        records[i * width + width - 1] = random_below(&state, 4);
        records[i * width] =
            row << 32 | (random_below(&state, 200) ? rising : random_below(&state, 1 << 20));
    }
    uint64_t *expected = memcpy(test_allocate(count, 16), records, count * 16);
    qsort(expected, count, 8 * width, width == 1 ? compare_word : compare_pair);
    ASSERT_OK(sort_records(NULL, &records, &spare, count, width, &error));
    ck_assert_mem_eq(records, expected, 8 * width * count);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("sorting");
    tcase_add_test(tests, long_runs_merge_in_order);
    tcase_add_test(tests, more_runs_than_ways_merge_in_several_passes);
    tcase_add_loop_test(tests, records_in_rising_stretches_sort_as_qsort_does, 0, 28);
    Suite *suite = suite_create("sorting");
    suite_add_tcase(suite, tests);
    return suite;
}
