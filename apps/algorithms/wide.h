/* Reals that are not negative and may lie far outside a double's range, as counts of paths do: a
 * grid of 520 by 520 has more than 2^1024 between its corners.
 *
 * One is *packed* into a double. Within the usual range it is itself. Otherwise the double is
 * negative, with the exponent before its point and the mantissa behind. So each doubling of the
 * exponent costs a bit of precision, and 2^100000 still has ten digits. */
#ifndef WEIR_WIDE_H
#define WEIR_WIDE_H

#include <math.h>
#include <stddef.h>

#define WIDE_USUAL 0x1p480 /* a product of two sums of such is still a double */

typedef struct wide {
    double part, power; /* part x 2^power */
} wide;

/* With a part from a half up to 1. */
static inline wide wide_normal(wide number) {
    int power = 0;
    double part = frexp(number.part, &power);
    return (wide){part, number.power + power};
}

/* As a plain double, which may round to 0. It must not be too great for one. */
static inline double wide_value(wide number) {
    return number.power == 0 ? number.part : ldexp(number.part, (int)fmax(number.power, -4096));
}

/* For a number above 0. */
static inline double wide_pack(wide number) {
    if (number.power == 0 && number.part < WIDE_USUAL && number.part > 1 / WIDE_USUAL)
        return number.part;
    number = wide_normal(number);
    if (fabs(number.power) < ilogb(WIDE_USUAL))
        return wide_value(number);
    return 0.5 - number.part - (2 * fabs(number.power) + (number.power < 0));
}

static inline wide wide_unpack(double packed) {
    if (packed >= 0)
        return (wide){packed, 0};
    double whole = floor(-packed), power = floor(whole / 2);
    return (wide){0.5 + (-packed - whole), whole == 2 * power ? power : -power};
}

static inline wide wide_sum_slowly(const double *packed, size_t count) {
    wide total = {0, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (packed[i] == 0)
            continue;
        wide next = packed[i] > 0 ? wide_normal((wide){packed[i], 0}) : wide_unpack(packed[i]);
        double power = fmax(total.power, next.power);
        total = (wide){wide_value((wide){total.part, total.power - power}) +
                           wide_value((wide){next.part, next.power - power}),
                       power};
    }
    return total;
}

/* Of packed numbers, in an order that depends on nothing else. */
static inline wide wide_sum(const double *packed, size_t count) {
    double sums[4] = {0}, least[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t k = 0; k < 4; k++) {
            sums[k] += packed[i + k];
            least[k] = packed[i + k] < least[k] ? packed[i + k] : least[k];
        }
    double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    double any = (least[0] + least[1]) + (least[2] + least[3]);
    for (; i < count; i++) {
        sum += packed[i];
        any = packed[i] < any ? packed[i] : any;
    }
    return any < 0 ? wide_sum_slowly(packed, count) : (wide){sum, 0};
}

#endif
