/* The host's C library computes in doubles, whatever the kernel's type. What C lacks follows
 * chapter 7 of the OpenCL 1.2 specification, on error bounds and edge cases. */
#include "ptx/library.h"

#include "arithmetic.h"

#include <float.h>
#include <math.h>

static double inverse_root(double value) {
    return 1 / sqrt(value);
}

static double inverse(double value) {
    return 1 / value;
}

/* glibc's cbrt errs by more than OpenCL allows. */
static double cube_root(double value) {
    return (double)cbrtl(value);
}

static double log_gamma(double value) {
    int sign = 0;
    return lgamma_r(value, &sign);
}

/* It is 0 at the poles. */
static double gamma_sign(double value) {
    return value > 0 ? 1 : !(floor(value) < value) ? 0 : fmod(floor(value), 2) == 0 ? 1 : -1;
}

static double acos_pi(double value) {
    return acos(value) / M_PI;
}

static double asin_pi(double value) {
    return asin(value) / M_PI;
}

static double atan_pi(double value) {
    return atan(value) / M_PI;
}

static double atan2_pi(double rise, double run) {
    return atan2(rise, run) / M_PI;
}

/* These reduce the angle before they multiply it, while that is still exact. */
static double sin_pi(double value) {
    double angle = remainder(value, 2);
    angle = fabs(angle) > 0.5 ? copysign(1, angle) - angle : angle;
    return angle == 0 ? copysign(0, value) : sin(M_PI * angle);
}

static double cos_pi(double value) {
    return sin(M_PI * (0.5 - fabs(remainder(value, 2))));
}

static double tan_pi(double value) {
    return sin_pi(value) / cos_pi(value);
}

/* It has no value where exp(exponent * log(base)) has none. */
static double real_power(double base, double exponent) {
    return isnan(exponent * log(base)) ? NAN : pow(fabs(base), exponent);
}

static double whole_power(double base, int exponent) {
    return pow(base, exponent);
}

static double root(double value, int degree) {
    if (degree == 0 || (value < 0 && degree % 2 == 0))
        return NAN;
    return copysign((double)powl(fabs(value), 1.0L / degree), degree % 2 ? value : 1);
}

/* The sign and the low seven bits of what `remainder` rounds to. C's remquo promises only three. */
static double quotient(double dividend, double divisor) {
    double size = fabs(divisor), rest = fmod(fabs(dividend), 128 * size);
    double low = fmod(rint(rest / size - remainder(rest, size) / size), 128);
    return isnan(low) ? 0 : (dividend < 0) == (divisor < 0) ? low : -low;
}

#define OF_ONE(function)                                                                           \
    { #function, .of_one = (function) }
#define OF_TWO(function)                                                                           \
    { #function, .of_two = (function) }

// clang-format off
const library_function library_functions[] = {
    OF_ONE(acos), OF_ONE(acosh), OF_ONE(asin), OF_ONE(asinh), OF_ONE(atan), OF_ONE(atanh),
    OF_ONE(cos), OF_ONE(cosh), OF_ONE(erf), OF_ONE(erfc), OF_ONE(exp), OF_ONE(exp2), OF_ONE(exp10),
    OF_ONE(expm1), OF_ONE(log), OF_ONE(log2), OF_ONE(log10), OF_ONE(log1p), OF_ONE(logb),
    OF_ONE(round), OF_ONE(sin), OF_ONE(sinh), OF_ONE(sqrt), OF_ONE(tan), OF_ONE(tanh), OF_ONE(tgamma),
    OF_TWO(atan2), OF_TWO(fdim), OF_TWO(fmod), OF_TWO(hypot), OF_TWO(pow), OF_TWO(remainder),
    {"acospi", .of_one = acos_pi},
    {"asinpi", .of_one = asin_pi},
    {"atanpi", .of_one = atan_pi},
    {"cbrt", .of_one = cube_root},
    {"cospi", .of_one = cos_pi},
    {"gammasign", .of_one = gamma_sign},
    {"lgamma", .of_one = log_gamma},
    {"rcp", .of_one = inverse},
    {"rsqrt", .of_one = inverse_root},
    {"sinpi", .of_one = sin_pi},
    {"tanpi", .of_one = tan_pi},
    {"atan2pi", .of_two = atan2_pi},
    {"powr", .of_two = real_power},
    {"quotient", .of_two = quotient},
    {"ldexp", .with_int = ldexp},
    {"pown", .with_int = whole_power},
    {"rootn", .with_int = root},
    {0}};
// clang-format on

/* As <float.h> counts them. */
enum { HALF_DIGITS = 11, HALF_LEAST_EXPONENT = -13, HALF_GREATEST = 65504 };
enum { HALF_SIGN = 0x8000, HALF_NAN = 0x7e00, HALF_INFINITY = 0x7c00, HALF_UNIT = 0x400 };

/* The exponent of a value's last digit. */
static int last_place(long double value, int digits, int least_exponent) {
    int exponent = 0;
    return (frexpl(value, &exponent) == 0 ? least_exponent : MAX(exponent, least_exponent)) -
           digits;
}

double library_round(long double value, number_class class, rounding mode) {
    static long double (*const roundings[])(long double) = {rintl, truncl, floorl, ceill};
    static const struct {
        int digits, least_exponent;
        double greatest;
    } formats[] = {{HALF_DIGITS, HALF_LEAST_EXPONENT, HALF_GREATEST},
                   {FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX},
                   {DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX}};
    size_t format = class == AS_HALF ? 0 : class == AS_FLOAT ? 1 : 2;
    if (!isfinite(value))
        return (double)value;
    int place = last_place(value, formats[format].digits, formats[format].least_exponent);
    value = ldexpl(roundings[mode](ldexpl(value, -place)), place);
    if (fabsl(value) <= formats[format].greatest)
        return (double)value;
    bool overflows = mode == ROUND_NEAREST || mode == (value < 0 ? ROUND_DOWN : ROUND_UP);
    return copysign(overflows ? INFINITY : formats[format].greatest, (double)value);
}

double library_from_half(uint16_t bits) {
    int size = bits & ~HALF_SIGN, steps = MAX(size / HALF_UNIT - 1, 0);
    double value = size > HALF_INFINITY ? NAN
                   : size == HALF_INFINITY
                       ? INFINITY
                       : ldexp(size - steps * HALF_UNIT, HALF_LEAST_EXPONENT - HALF_DIGITS + steps);
    return bits & HALF_SIGN ? -value : value;
}

uint16_t library_to_half(double rounded) {
    int sign = signbit(rounded) ? HALF_SIGN : 0;
    if (!isfinite(rounded))
        return (uint16_t)(sign | (isnan(rounded) ? HALF_NAN : HALF_INFINITY));
    int place = last_place(rounded, HALF_DIGITS, HALF_LEAST_EXPONENT);
    int steps = place - (HALF_LEAST_EXPONENT - HALF_DIGITS);
    return (uint16_t)(sign | (steps * HALF_UNIT + (int)ldexp(fabs(rounded), -place)));
}
