/* A histogram's bins, against those worked out by hand and against what their labels say. */
#include "command.h"
#include "distribution.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static void add_bars(report *report, const void *spread) {
    report_distribution(report, spread, false, "unreached");
}

static distribution *distribute(const double *numbers, size_t count) {
    distribution *spread = test_allocate(1, sizeof *spread);
    for (size_t i = 0; i < count; i++)
        distribution_survey(spread, numbers[i]);
    distribution_choose_bins(spread);
    for (size_t i = 0; i < count; i++)
        distribution_count(spread, numbers[i]);
    return spread;
}

/* "LABEL=COUNT;" for each bar that is not empty. */
static const char *bars_of(const distribution *spread) {
    char *page = NULL, label[100], count[100];
    const char *bars = "";
    ASSERT_OK(report_write(REPORT_PAGE, "", add_bars, spread, &page, &error));
    for (const char *bar = page; (bar = strstr(bar, "<div class=\"bar\">")); bar++) {
        ck_assert_int_eq(sscanf(bar, "<div class=\"bar\"><span>%99[^<]", label), 1);
        ck_assert_int_eq(sscanf(strstr(bar, "</span><span>"), "</span><span>%99[0-9,]", count), 1);
        if (*count != '0')
            bars = test_format("%s%s=%s;", bars, label, count);
    }
    free(page);
    return bars;
}

static const struct {
    size_t count;
    double numbers[12];
    const char *bars;
} cases[] = {{0, {0}, ""},
             {3, {0}, "0=3;"},
             {2, {INFINITY, INFINITY}, "unreached=2;"},
             {2, {0.1 + 0.2, 0.3}, "0.3=2;"},
             {5, {0, 1, 1, 3, INFINITY}, "0=1;1=2;3=1;unreached=1;"},
             {2, {1e12, 1e12 + 1}, "1,000,000,000,000=1;1,000,000,000,001=1;"},
             {4, {0, 4, 50, 99}, "0=1;1 to 4=1;50 to 54=1;95 to 99=1;"},
             {4, {0, 0.01, 0.3, 1}, "0=1;above 0, to 0.05=1;0.3 to 0.35=1;1=1;"},
             {3, {-30, -1, 12}, "-30 to -29=1;-2 to -1=1;12=1;"},
             {12, {1, 1, 1, 1, 2, 4, 5, 1000000}, "0=4;1=4;2 to 4=2;5 to 9=1;1,000,000=1;"},
             {12, {1e-300, 1e-20, 0.7}, "0=9;above 0, to 2e-11=2;0.5 to 1=1;"}};

START_TEST(bins_suit_the_numbers) {
    ck_assert_str_eq(bars_of(distribute(cases[_i].numbers, cases[_i].count)), cases[_i].bars);
}
END_TEST

/* Even, heavy-tailed, whole, signed and bunched numbers, of any size. */
START_TEST(every_number_is_counted_between_the_ends_of_its_bin) {
    uint64_t seed = 1;
    for (int trial = 0; trial < 3000; trial++) {
        double numbers[40], size = pow(10, (double)random_below(&seed, trial % 2 ? 20 : 617) -
                                               (trial % 2 ? 5 : 309));
        double power = trial % 3 ? 1 : 1 + 60 * random_fraction(&seed);
        double offset = trial % 5 == 0 ? -0.5 : trial % 7 == 0 ? 1e6 : 0;
        for (size_t i = 0; i < LENGTH(numbers); i++) {
            numbers[i] = fmin(size * (pow(random_fraction(&seed), power) + offset), DBL_MAX);
            numbers[i] = trial % 4 == 1 ? floor(numbers[i]) : numbers[i];
        }
        const distribution *spread = distribute(numbers, LENGTH(numbers));
        double counted = 0;
        REQUIRE(spread->bin_count >= 1 && spread->bin_count <= MOST_BINS, "trial %d", trial);
        for (const bin *each = spread->bins; each < spread->bins + spread->bin_count; each++) {
            double inside = 0, end = spread->bin_count > 1 ? each[1].from : INFINITY;
            for (size_t i = 0; i < LENGTH(numbers); i++)
                inside += numbers[i] >= each->from && numbers[i] < end;
            REQUIRE(each->count == inside, "trial %d: %g numbers from %g to %g, not %g", trial,
                    each->count, each->from, end, inside);
            counted += inside;
        }
        REQUIRE(counted == spread->count, "trial %d counts %g", trial, counted);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("distribution");
    tcase_add_loop_test(tests, bins_suit_the_numbers, 0, LENGTH(cases));
    tcase_add_test(tests, every_number_is_counted_between_the_ends_of_its_bin);
    Suite *suite = suite_create("distribution");
    suite_add_tcase(suite, tests);
    return suite;
}
