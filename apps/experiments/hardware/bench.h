/* A simulated card with kernels.cl on it, and the benchmarks that can run there. */
#ifndef WEIR_HARDWARE_BENCH_H
#define WEIR_HARDWARE_BENCH_H

#include <stdbool.h>

/* A row of measurements.tsv. */
typedef struct point {
    char use[16], gpu[16], settings[128], benchmark[16], kernel[32];
    double size, group, measured;
} point;

/* Ends the program unless the condition holds. */
void require(bool condition, const char *what, const char *detail);

/* Compiles the kernels, once for all points. */
void bench_compile(const char *path);

/* In the unit of the measurement. */
double bench_simulate(const point *point);

#endif
