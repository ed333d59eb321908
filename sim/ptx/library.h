/* The mathematics that a GPU takes from a library, and rounding to its three kinds of real. */
#ifndef WEIR_SIM_LIBRARY_H
#define WEIR_SIM_LIBRARY_H

#include "ptx/code.h"

/* It has one of the three functions. */
typedef struct library_function {
    const char *name;
    double (*of_one)(double), (*of_two)(double, double), (*with_int)(double, int);
} library_function;

/* The instructions that builtins.cl makes up, and PTX's own roots. The last has no name. */
extern const library_function library_functions[];

/* Rounds to a value that a half, a float or a double has. */
double library_round(long double value, number_class class, rounding mode);

double library_from_half(uint16_t bits);
uint16_t library_to_half(double rounded);

#endif
