/* How a set of numbers is spread, in constant memory. The numbers are shown to it twice: first to
 * choose a scale, and then to count them. */
#ifndef WEIR_REPORT_DISTRIBUTION_H
#define WEIR_REPORT_DISTRIBUTION_H

#include "report.h"

#define MOST_BINS 34

typedef struct bin {
    double from; /* it ends where the next begins */
    double count, total;
} bin;

/* It starts zeroed. */
typedef struct distribution {
    double count, infinite; /* those that are finite, and the rest */
    double least, greatest, least_positive, total;
    bool fractions, heavy_tail;
    size_t bin_count;
    bin bins[MOST_BINS + 1]; /* the last is only an end */
} distribution;

void distribution_survey(distribution *spread, double number);

/* Small integers get a bin each, and so does 0. Other bins have round ends, which are evenly
 * spaced, or grow by factors if the numbers have a heavy tail. */
void distribution_choose_bins(distribution *spread);

void distribution_count(distribution *spread, double number);

/* A bar for each bin: of how many numbers it has, or of their total. `infinite` labels the bar of
 * those that are not finite. */
void report_distribution(report *report, const distribution *spread, bool totals,
                         const char *infinite);

#endif
