/* Chooses a histogram's bins, and draws them as bars. */
#include "distribution.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EVEN_BINS = 25, SERIES_INFINITE = 2 };

#define ROUNDING 1e-9 /* reals that differ by no more than this share count as the same */

void distribution_survey(distribution *spread, double number) {
    if (!isfinite(number)) {
        spread->infinite++;
        return;
    }
    if (spread->count == 0 || number < spread->least)
        spread->least = number;
    if (spread->count == 0 || number > spread->greatest)
        spread->greatest = number;
    if (number > 0 && (spread->least_positive == 0 || number < spread->least_positive))
        spread->least_positive = number;
    spread->fractions |= number != floor(number);
    spread->total += number;
    spread->count++;
}

/* The double that its digits stand for, so that 0.3 lies in the bin that is said to begin there. */
static double as_written(double number) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.12g", number);
    return strtod(digits, NULL);
}

/* The round numbers, in rising order, with 1 at place 0. */
static double round_number(int place, bool fine) {
    static const double few[] = {1, 2, 5}, many[] = {1, 1.5, 2, 3, 5, 7};
    int steps = (int)(fine ? LENGTH(many) : LENGTH(few)), step = (place % steps + steps) % steps;
    return as_written((fine ? many : few)[step] * pow(10, (double)(place - step) / steps));
}

static int place_above(double number, bool fine) {
    int place = (fine ? 6 : 3) * (int)floor(log10(fmax(number, DBL_MIN)));
    while (round_number(place, fine) <= number)
        place++;
    return place;
}

/* Ends come in rising order. One that is not above the least number replaces those before it. */
static void add_end(distribution *spread, double end) {
    end = spread->fractions ? end : ceil(end);
    if (end <= spread->least)
        spread->bins->from = spread->fractions ? end : spread->least;
    else if (end > spread->bins[spread->bin_count].from &&
             spread->bins[spread->bin_count].from <= spread->greatest)
        spread->bins[++spread->bin_count].from = end;
    if (end == 0 && spread->least == 0)
        spread->bins[++spread->bin_count].from = spread->fractions ? DBL_TRUE_MIN : 1;
}

/* The first bin takes whatever lies too far below the greatest. */
static void choose_growing_bins(distribution *spread) {
    bool fine = spread->greatest < 1e4 * spread->least_positive;
    int last = place_above(spread->greatest, fine);
    int first = place_above(spread->least_positive, fine) - 1;
    add_end(spread, 0);
    for (int place = first > last - (MOST_BINS - 2) ? first : last - (MOST_BINS - 2); place <= last;
         place++)
        add_end(spread, round_number(place, fine));
}

static void choose_even_bins(distribution *spread) {
    double width = spread->greatest / EVEN_BINS - spread->least / EVEN_BINS;
    width = !spread->fractions && width <= 1 ? 1 : round_number(place_above(width, false), false);
    double first = floor(spread->least / width) - 1;
    for (int step = 0; step < MOST_BINS; step++)
        add_end(spread, width < 1 ? as_written((first + step) * width) : (first + step) * width);
}

static bool is_one_value(const distribution *spread) {
    bool exact = !spread->fractions && fabs(spread->greatest) < 0x1p52;
    return spread->greatest - spread->least <= (exact ? 0 : ROUNDING * fabs(spread->greatest));
}

void distribution_choose_bins(distribution *spread) {
    double range = spread->greatest - spread->least;
    spread->bins->from = spread->least;
    spread->heavy_tail = spread->least >= 0 && (spread->fractions || range > EVEN_BINS) &&
                         spread->greatest > 10 * spread->least_positive &&
                         spread->total / spread->count - spread->least < range / 8;
    if (is_one_value(spread))
        spread->bin_count = spread->count > 0;
    else if (spread->heavy_tail)
        choose_growing_bins(spread);
    else
        choose_even_bins(spread);
}

void distribution_count(distribution *spread, double number) {
    if (!isfinite(number))
        return;
    bin *found = spread->bins;
    for (size_t left = spread->bin_count; left > 1; left -= left / 2)
        found += found[left / 2].from <= number ? left / 2 : 0;
    found->count++;
    found->total += number;
}

static report_number spell_end(double end) {
    report_number spelled;
    if (end == floor(end))
        return report_spell(end, UNIT_VALUE);
    snprintf(spelled.text, sizeof spelled.text, "%.12g", end);
    return spelled;
}

static void label_bin(const distribution *spread, const bin *bin, char *label, size_t size) {
    double last = spread->fractions ? bin[1].from : fmin(bin[1].from - 1, spread->greatest);
    if (is_one_value(spread) || bin->from == spread->greatest)
        snprintf(label, size, "%s", report_spell(spread->greatest, UNIT_VALUE).text);
    else if (bin->from == last || last == DBL_TRUE_MIN)
        snprintf(label, size, "%s", spell_end(bin->from).text);
    else if (bin->from == DBL_TRUE_MIN)
        snprintf(label, size, "above 0, to %s", spell_end(last).text);
    else
        snprintf(label, size, "%s to %s", spell_end(bin->from).text, spell_end(last).text);
}

typedef struct scale {
    double longest, whole;
    bool logarithmic;
} scale;

/* A few among millions still get a mark. */
static void add_bar(report *report, scale scale, const char *label, size_t series, double amount) {
    char figure[2 * sizeof(report_number) + 8];
    double share = amount / scale.whole;
    snprintf(figure, sizeof figure, amount > 0 ? "%s (%s)" : "%s",
             report_spell(amount, UNIT_COUNT).text,
             share < 0.0005                 ? "<0.1%"
             : share >= 0.9995 && share < 1 ? ">99.9%"
                                            : report_spell(share, UNIT_SHARE).text);
    report_bar bar = {label, .figure = figure};
    double length =
        scale.logarithmic ? log1p(amount) / log1p(scale.longest) : amount / scale.longest;
    bar.shares[series] = amount > 0 ? fmax(length, 0.004) : 0;
    report_add_bar(report, &bar);
}

void report_distribution(report *report, const distribution *spread, bool totals,
                         const char *infinite) {
    const bin *end = spread->bins + spread->bin_count;
    scale scale = {spread->infinite, totals ? spread->total : spread->count + spread->infinite,
                   spread->heavy_tail && !totals};
    for (const bin *each = spread->bins; each < end; each++)
        scale.longest = fmax(scale.longest, totals ? each->total : each->count);
    if (scale.logarithmic)
        report_paragraph(report, "The tail is long, so the ranges grow by factors, and the bars' "
                                 "lengths are logarithmic.");
    for (const bin *each = spread->bins; each < end; each++) {
        char label[2 * sizeof(report_number) + 16];
        label_bin(spread, each, label, sizeof label);
        add_bar(report, scale, label, REPORT_PLAIN_SERIES, totals ? each->total : each->count);
    }
    if (spread->infinite > 0)
        add_bar(report, scale, infinite, SERIES_INFINITE, spread->infinite);
    if (spread->fractions && spread->bin_count > 1)
        report_paragraph(report, "A range includes its lower end, and not its upper.");
}
