/* Compares the cycle model with published measurements of real GPUs. An *error* is the larger of
 * a simulated and a measured figure, divided by the smaller. */
#include "bench.h"

#include <math.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_POINTS 1024
#define MOST_MEDIAN 1.12
#define MOST_ERROR 1.6

static const char usage[] =
    "Usage: compare-hardware KERNELS.cl MEASUREMENTS.tsv [REGEX]\n\n"
    "Simulates each row of the table, or those that match. The exit status is 0 if the fitted and\n"
    "the held-out rows each have a median error of at most 1.12 and none above 1.6; 1 if not or\n"
    "on failure; and 2 for wrong usage.\n";

typedef struct errors {
    const char *use;
    double values[MOST_POINTS];
    size_t count;
} errors;

static bool read_number(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return !*end && *number > 0 && *number < 1e9;
}

static bool read_point(const char *line, point *point) {
    char numbers[3][32];
    return sscanf(line, "%15s %15s %127s %15s %31s %31s %31s %31s", point->use, point->gpu,
                  point->settings, point->benchmark, point->kernel, numbers[0], numbers[1],
                  numbers[2]) == 8 &&
           read_number(numbers[0], &point->size) && read_number(numbers[1], &point->group) &&
           read_number(numbers[2], &point->measured);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Says whether they are within the bounds. */
static bool summarise(errors *errors) {
    size_t count = errors->count;
    if (count == 0)
        return true;
    qsort(errors->values, count, sizeof(double), ascending);
    double median = (errors->values[count / 2] + errors->values[(count - 1) / 2]) / 2;
    printf("%zu %s: median error %.3f, worst %.3f\n", count, errors->use, median,
           errors->values[count - 1]);
    return median <= MOST_MEDIAN && errors->values[count - 1] <= MOST_ERROR;
}

int main(int count, char **arguments) {
    regex_t wanted;
    if (count < 3 || count > 4 ||
        regcomp(&wanted, count == 4 ? arguments[3] : "", REG_EXTENDED | REG_NOSUB) != 0) {
        fputs(usage, stderr);
        return 2;
    }
    FILE *table = fopen(arguments[2], "r");
    require(table, arguments[2], "cannot read it");
    bench_compile(arguments[1]);
    errors fitted = {.use = "fitted"}, held_out = {.use = "held-out"};
    puts("use\tgpu\tbenchmark\tkernel\tsize\tgroup\tmeasured\tsimulated\tratio");
    char line[1024], place[1024];
    for (size_t number = 1; fgets(line, sizeof line, table); number++) {
        if (*line == '#' || *line == '\n' || regexec(&wanted, line, 0, NULL, 0) != 0)
            continue;
        point point;
        snprintf(place, sizeof place, "%s:%zu", arguments[2], number);
        require(read_point(line, &point), place, "a row has five words and three positive numbers");
        errors *errors = strcmp(point.use, fitted.use) == 0 ? &fitted : &held_out;
        require(strcmp(point.use, errors->use) == 0, place, "its use is not fitted or held-out");
        require(errors->count < MOST_POINTS, place, "there are too many rows");
        double simulated = bench_simulate(&point), ratio = simulated / point.measured;
        errors->values[errors->count++] = ratio > 0 ? fmax(ratio, 1 / ratio) : INFINITY;
        printf("%s\t%s\t%s\t%s\t%g\t%g\t%g\t%.5g\t%.3f\n", point.use, point.gpu, point.benchmark,
               point.kernel, point.size, point.group, point.measured, simulated, ratio);
        fflush(stdout);
    }
    fclose(table);
    regfree(&wanted);
    require(fitted.count + held_out.count > 0, arguments[2], "no row matches");
    bool is_close = summarise(&fitted);
    return !(summarise(&held_out) && is_close);
}
