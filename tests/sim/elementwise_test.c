/* The built-ins that work element by element give what the C library does in long doubles, within
 * the bounds of the OpenCL 1.2 specification, on random values and every pair of edge values.
 *
 * Each function is tried on every type, at one vector width that varies. WEIR_EVERY_WIDTH=1 tries
 * all six. */
#include "rig.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef long double number; /* holds any value of any type */
__extension__ typedef __int128 wide;

typedef enum type { CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, ULONG, FLOAT, DOUBLE, TYPES } type;
static const char *const type_names[] = {"char", "uchar", "short", "ushort", "int",
                                         "uint", "long",  "ulong", "float",  "double"};

static unsigned bits_in(type of) {
    return of < FLOAT ? 8U << of / 2 : of == FLOAT ? 32 : 64;
}

static type signed_like(type of) {
    return of < FLOAT ? of & ~1U : of == FLOAT ? INT : LONG;
}

static number greatest(type of) {
    return UINT64_MAX >> (64 - bits_in(of) + (of % 2 == 0));
}

static number least(type of) {
    return of % 2 ? 0 : -greatest(of) - 1;
}

static number saturated(type of, number value) {
    return isnan(value) ? 0 : fminl(fmaxl(value, least(of)), greatest(of));
}

static number from_bits(type of, uint64_t bits) {
    float narrow = 0;
    double real = 0;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&real, &bits, sizeof real);
    if (of >= FLOAT)
        return of == FLOAT ? narrow : real;
    number value = bits & UINT64_MAX >> (64 - bits_in(of));
    return value > greatest(of) ? value + 2 * least(of) : value;
}

static uint64_t to_bits(type of, number value) {
    uint64_t bits = 0;
    if (of < FLOAT)
        return (uint64_t)(wide)value & UINT64_MAX >> (64 - bits_in(of));
    memcpy(&bits, of == FLOAT ? (void *)&(float){(float)value} : &(double){(double)value},
           bits_in(of) / 8);
    return bits;
}

/* ---- The answers ---- */

/* A signature has a letter for the result and each argument: T is the type under test, U the
 * unsigned one of its size, W the one twice as wide, B a truth, I int, H ushort, F float, and R the
 * type that is converted to. In a call, # is the vector width. */
typedef struct answer {
    const char *signature, *call; /* NULL after the last row */
    double ulps;
    number value;
} answer;

#define UNDEFINED 0x1.234p-16000L
#define ROW(signature, call, ulps, value)                                                          \
    if (row-- == 0)                                                                                \
        return (answer){signature, call, ulps, value};
#define OF_1(name, ulps) ROW("TT", #name "(a)", ulps, name##l(a))
#define OF_2(name, ulps) ROW("TTT", #name "(a, b)", ulps, name##l(a, b))
#define STORED(O, call) "({ " #O "# o; " call "; o; })"
#define BESIDE(O, call) "({ " #O "# o; " call "; })"

typedef answer table(size_t row, type of, number a, number b, number c);

static number sin_pi(number a) {
    number nearest = roundl(a), sine = sinl(M_PIl * (a - nearest));
    return sine == 0 ? copysignl(0, a) : fmodl(nearest, 2) == 0 ? sine : -sine;
}

static number cos_pi(number a) {
    return sin_pi(fabsl(fmodl(a, 2)) + 0.5L);
}

static number root(number a, number n) {
    number size = n == 0 ? NAN : expl(logl(fabsl(a)) / n);
    return fmodl(n, 2) != 0 ? copysignl(size, a) : a < 0 ? NAN : size;
}

static number real_power(number a, number b) {
    bool undefined =
        !(a >= 0) || isnan(b) || (b == 0 && (a == 0 || isinf(a))) || (a == 1 && isinf(b));
    return undefined ? NAN : powl(fabsl(a), b);
}

static number low_quotient(number a, number b) {
    number rest = remainderl(a, b);
    return isnan(rest)              ? 0
           : fabsl(a / b) > 0x1p50L ? UNDEFINED
                                    : fmodl(roundl((a - rest) / b), 128);
}

static number next_after(type of, number a, number b) {
    return of == FLOAT ? nextafterf((float)a, (float)b) : nextafter((double)a, (double)b);
}

static number fraction(type of, number a) {
    return a == 0 || isinf(a) ? copysignl(0, a)
           : isnan(a)         ? a
                              : fminl(a - floorl(a), next_after(of, 1, 0));
}

static number exponent_of(number a) {
    int exponent = 0;
    return isfinite(frexpl(a, &exponent)) ? exponent : 0;
}

static number gamma_sign(number a) {
    int sign = 0;
    return !isfinite(a) ? UNDEFINED : isinf(lgammal_r(a, &sign)) ? 0 : sign;
}

/* Either zero will do for the lesser or the greater of two. */
#define EITHER_ZERO(value) (a == 0 && b == 0 ? UNDEFINED : (value))

// clang-format off
static answer of_reals(size_t row, type of, number a, number b, number c) {
    OF_1(acos, 4) OF_1(acosh, 4) OF_1(asin, 4) OF_1(asinh, 4) OF_1(atan, 5) OF_1(atanh, 5)
    OF_1(cbrt, 2) OF_1(ceil, 0) OF_1(cos, 4) OF_1(cosh, 4) OF_1(erf, 16) OF_1(erfc, 16) OF_1(exp, 3)
    OF_1(exp2, 3) OF_1(exp10, 3) OF_1(expm1, 3) OF_1(fabs, 0) OF_1(floor, 0) OF_1(lgamma, 16)
    OF_1(log, 3) OF_1(log2, 3) OF_1(log10, 3) OF_1(log1p, 2) OF_1(logb, 0) OF_1(rint, 0)
    OF_1(round, 0) OF_1(sin, 4) OF_1(sinh, 4) OF_1(sqrt, 0.501) OF_1(tan, 5) OF_1(tanh, 5)
    OF_1(tgamma, 16) OF_1(trunc, 0) OF_2(atan2, 6) OF_2(copysign, 0) OF_2(fdim, 0.501) OF_2(fmod, 0)
    OF_2(hypot, 4) OF_2(pow, 16) OF_2(remainder, 0)
    ROW("TT", "acospi(a)", 5, acosl(a) / M_PIl)
    ROW("TT", "asinpi(a)", 5, asinl(a) / M_PIl)
    ROW("TT", "atanpi(a)", 5, atanl(a) / M_PIl)
    ROW("TTT", "atan2pi(a, b)", 6, atan2l(a, b) / M_PIl)
    ROW("TT", "cospi(a)", 4, cos_pi(a))
    ROW("TT", "sinpi(a)", 4, sin_pi(a))
    ROW("TT", "tanpi(a)", 6, sin_pi(a) / cos_pi(a))
    ROW("TT", "rsqrt(a)", 2, 1 / sqrtl(a))
    ROW("TTTT", "fma(a, b, c)", 0.501, fmal(a, b, c))
    ROW("TTTT", "mad(a, b, c)", 0.501, fmal(a, b, c))
    ROW("TTT", "fmax(a, b)", 0, EITHER_ZERO(fmaxl(a, b)))
    ROW("TTT", "fmin(a, b)", 0, EITHER_ZERO(fminl(a, b)))
    ROW("TTT", "maxmag(a, b)", 0, EITHER_ZERO(fmaxmagl(a, b)))
    ROW("TTT", "minmag(a, b)", 0, EITHER_ZERO(fminmagl(a, b)))
    ROW("TTT", "nextafter(a, b)", 0, next_after(of, a, b))
    ROW("TU", "nan(a)", 0, NAN)
    ROW("IT", "ilogb(a)", 0, saturated(INT, isnan(a) ? INFINITY : logbl(a)))
    ROW("TTI", "ldexp(a, b)", 0, ldexpl(a, (int)b))
    ROW("TTI", "pown(a, b)", 16, powl(a, b))
    ROW("TTI", "rootn(a, b)", 16, root(a, b))
    ROW("TTT", "powr(a, b)", 16, real_power(a, b))
    ROW("TT", BESIDE(T, "fract(a, &o)"), 0, fraction(of, a))
    ROW("TT", STORED(T, "fract(a, &o)"), 0, floorl(a))
    ROW("TT", BESIDE(T, "modf(a, &o)"), 0, modfl(a, &c))
    ROW("TT", STORED(T, "modf(a, &o)"), 0, truncl(a))
    ROW("TT", BESIDE(T, "sincos(a, &o)"), 4, sinl(a))
    ROW("TT", STORED(T, "sincos(a, &o)"), 4, cosl(a))
    ROW("TT", BESIDE(int, "frexp(a, &o)"), 0, frexpl(a, &(int){0}))
    ROW("IT", STORED(int, "frexp(a, &o)"), 0, exponent_of(a))
    ROW("TT", BESIDE(int, "lgamma_r(a, &o)"), 16, lgammal(a))
    ROW("IT", STORED(int, "lgamma_r(a, &o)"), 0, gamma_sign(a))
    ROW("TTT", BESIDE(int, "remquo(a, b, &o)"), 0, remainderl(a, b))
    ROW("ITT", STORED(int, "remquo(a, b, &o)"), 0, low_quotient(a, b))
    ROW("TT", "degrees(a)", 2, a * 180 / M_PIl)
    ROW("TT", "radians(a)", 2, a * M_PIl / 180)
    ROW("TT", "sign(a)", 0, isnan(a) ? 0 : a == 0 ? a : copysignl(1, a))
    ROW("TTT", "step(a, b)", 0, b < a ? 0 : 1)
    ROW("TTT", "max(a, b)", 0, isfinite(a + b) ? EITHER_ZERO(fmaxl(a, b)) : UNDEFINED)
    ROW("TTT", "min(a, b)", 0, isfinite(a + b) ? EITHER_ZERO(fminl(a, b)) : UNDEFINED)
    ROW("TTTT", "clamp(a, b, c)", 0, b <= c && b * c != 0 ? fminl(fmaxl(a, b), c) : UNDEFINED)
    ROW("BTT", "isequal(a, b)", 0, a == b)
    ROW("BTT", "isnotequal(a, b)", 0, a != b)
    ROW("BTT", "isgreater(a, b)", 0, isgreater(a, b))
    ROW("BTT", "isgreaterequal(a, b)", 0, isgreaterequal(a, b))
    ROW("BTT", "isless(a, b)", 0, isless(a, b))
    ROW("BTT", "islessequal(a, b)", 0, islessequal(a, b))
    ROW("BTT", "islessgreater(a, b)", 0, islessgreater(a, b))
    ROW("BTT", "isordered(a, b)", 0, !isunordered(a, b))
    ROW("BTT", "isunordered(a, b)", 0, isunordered(a, b))
    ROW("BT", "isfinite(a)", 0, !!isfinite(a))
    ROW("BT", "isinf(a)", 0, !!isinf(a))
    ROW("BT", "isnan(a)", 0, !!isnan(a))
    ROW("BT", "isnormal(a)", 0, isfinite(a) && fabsl(a) >= (of == FLOAT ? FLT_MIN : DBL_MIN))
    ROW("BT", "signbit(a)", 0, !!signbit(a))
    return (answer){0};
}

#define ROUGH(signature, call, value) ROW(signature, "half_" call, 8192, value) ROW(signature, "native_" call, 8192, value)
#define ROUGH_1(name) ROUGH("TT", #name "(a)", name##l(a))

static answer of_floats(size_t row, type of, number a, number b, number c) {
    (void)of, (void)c;
    ROUGH_1(cos) ROUGH_1(exp) ROUGH_1(exp2) ROUGH_1(exp10) ROUGH_1(log) ROUGH_1(log2) ROUGH_1(log10)
    ROUGH_1(sin) ROUGH_1(sqrt) ROUGH_1(tan)
    ROUGH("TT", "recip(a)", 1 / a)
    ROUGH("TT", "rsqrt(a)", 1 / sqrtl(a))
    ROUGH("TTT", "divide(a, b)", a / b)
    ROUGH("TTT", "powr(a, b)", real_power(a, b))
    return (answer){0};
}

#define BITS(value) to_bits(of, value)
#define WRAPPED(value) from_bits(of, (uint64_t)(value))
#define PRODUCT ((wide)a * (wide)b) /* but for two ulongs */
#define HIGH ((wide)((__uint128_t)(wide)a * (__uint128_t)(wide)b) >> bits)

static answer of_integers(size_t row, type of, number a, number b, number c) {
    unsigned bits = bits_in(of), turn = (unsigned)(BITS(b) % bits);
    bool small = bits == 32 && fmaxl(fabsl(a), fabsl(b)) < 0x1p23L;
    ROW("UT", "abs(a)", 0, fabsl(a))
    ROW("UTT", "abs_diff(a, b)", 0, fabsl(a - b))
    ROW("TTT", "add_sat(a, b)", 0, saturated(of, a + b))
    ROW("TTT", "sub_sat(a, b)", 0, saturated(of, a - b))
    ROW("TTT", "hadd(a, b)", 0, (number)(((wide)a + (wide)b) >> 1))
    ROW("TTT", "rhadd(a, b)", 0, (number)(((wide)a + (wide)b + 1) >> 1))
    ROW("TTT", "max(a, b)", 0, fmaxl(a, b))
    ROW("TTT", "min(a, b)", 0, fminl(a, b))
    ROW("TTTT", "clamp(a, b, c)", 0, b <= c ? fminl(fmaxl(a, b), c) : UNDEFINED)
    ROW("TT", "clz(a)", 0, bits - exponent_of(BITS(a)))
    ROW("TT", "popcount(a)", 0, __builtin_popcountll(BITS(a)))
    ROW("TTT", "rotate(a, b)", 0, WRAPPED(BITS(a) << turn | BITS(a) >> (bits - turn) % bits))
    ROW("TTT", "mul_hi(a, b)", 0, WRAPPED(HIGH))
    ROW("TTTT", "mad_hi(a, b, c)", 0, WRAPPED(HIGH + (wide)c))
    ROW("TTTT", "mad_sat(a, b, c)", 0, saturated(of, a * b > 0x1p100L ? a * b : (number)(PRODUCT + (wide)c)))
    ROW("TTTT", "bitselect(a, b, c)", 0, WRAPPED(BITS(a) ^ ((BITS(a) ^ BITS(b)) & BITS(c))))
    if (bits < 64)
        ROW("WTU", "upsample(a, b)", 0, ldexpl(a, (int)bits) + b)
    if (bits == 32) {
        ROW("TTT", "mul24(a, b)", 0, small ? WRAPPED(PRODUCT) : UNDEFINED)
        ROW("TTTT", "mad24(a, b, c)", 0, small ? WRAPPED(PRODUCT + (wide)c) : UNDEFINED)
    }
    return (answer){0};
}
// clang-format on

static const struct {
    const char *suffix;
    int mode;
    number (*whole)(number);
} roundings[] = {{"", FE_TONEAREST, truncl},
                 {"_rte", FE_TONEAREST, rintl},
                 {"_rtz", FE_TOWARDZERO, truncl},
                 {"_rtp", FE_UPWARD, ceill},
                 {"_rtn", FE_DOWNWARD, floorl}};

static number rounded_by_the_processor(type to, int mode, number value) {
    volatile number given = value;
    fesetround(mode);
    volatile double result = to == FLOAT ? (float)given : (double)given;
    fesetround(FE_TONEAREST);
    return result;
}

/* A row is a type to convert to, a rounding, and whether it saturates. */
static type target_of(size_t row) {
    return (type)(row / LENGTH(roundings) % TYPES);
}

static answer of_conversions(size_t row, type of, number a, number b, number c) {
    static const char *calls[(TYPES + FLOAT) * LENGTH(roundings)];
    (void)b, (void)c;
    if (row == LENGTH(calls))
        return (answer){0};
    type to = target_of(row);
    size_t rounding = row % LENGTH(roundings);
    bool saturates = row >= TYPES * LENGTH(roundings);
    if (!calls[row])
        calls[row] = test_format("convert_%s#%s%s(a)", type_names[to], saturates ? "_sat" : "",
                                 roundings[rounding].suffix);
    number whole = roundings[rounding].whole(a);
    return (answer){"RT", calls[row], 0,
                    to >= FLOAT ? rounded_by_the_processor(to, roundings[rounding].mode, a)
                    : saturates || saturated(to, whole) == whole ? saturated(to, whole)
                    : of < FLOAT                                 ? from_bits(to, (uint64_t)(wide)a)
                                                                 : UNDEFINED};
}

/* Without its sign. Infinity counts as the next power of two, which is how rounding sees it. */
static number half_size(unsigned bits) {
    return bits < 1024 ? bits * 0x1p-24L
                       : ldexpl(1 + bits % 1024 / 1024.0L, (int)(bits / 1024) - 15);
}

static number half_value(unsigned bits) {
    unsigned size = bits % 0x8000;
    return (bits == size ? 1 : -1) * (size > 0x7c00    ? NAN
                                      : size == 0x7c00 ? INFINITY
                                                       : half_size(size));
}

static unsigned half_bits(number a, int mode) {
    unsigned below = 0;
    for (unsigned step = 0x4000; step > 0; step /= 2)
        if (below + step < 0x7c00 && half_size(below + step) <= fabsl(a))
            below += step;
    number middle = (half_size(below) + half_size(below + 1)) / 2;
    bool up = mode == FE_TONEAREST
                  ? fabsl(a) > middle || (fabsl(a) == middle && below % 2)
                  : mode == (a < 0 ? FE_DOWNWARD : FE_UPWARD) && fabsl(a) > half_size(below);
    return (signbit(a) ? 0x8000 : 0) + below + (up || isinf(a));
}

#define AS_HALVES(function, suffix, mode)                                                          \
    ROW("HT", STORED(ushort, function "#" suffix "(a, 0, (half *)&o)"), 0,                         \
        isnan(a) ? UNDEFINED : half_bits(a, mode))
// clang-format off
#define EACH_ROUNDING(function)                                                                    \
    AS_HALVES(function, "", FE_TONEAREST)                                                          \
    AS_HALVES(function, "_rte", FE_TONEAREST)                                                      \
    AS_HALVES(function, "_rtz", FE_TOWARDZERO)                                                     \
    AS_HALVES(function, "_rtp", FE_UPWARD)                                                         \
    AS_HALVES(function, "_rtn", FE_DOWNWARD)

static answer of_halves(size_t row, type of, number a, number b, number c) {
    (void)of, (void)b, (void)c;
    EACH_ROUNDING("vstore_half") EACH_ROUNDING("vstorea_half")
    ROW("FH", "vload_half#(0, (half *)&a)", 0, half_value((unsigned)a))
    ROW("FH", "vloada_half#(0, (half *)&a)", 0, half_value((unsigned)a))
    ROW("FT", BESIDE(ushort, "vstore_half#(a, 0, (half *)&o); vload_half#(0, (half *)&o)"), 0,
        isnan(a) ? a : half_value(half_bits(a, FE_TONEAREST)))
    return (answer){0};
}
// clang-format on

static const struct {
    table *answers;
    type first, last;
} families[] = {{of_reals, FLOAT, DOUBLE},
                {of_floats, FLOAT, FLOAT},
                {of_integers, CHAR, ULONG},
                {of_conversions, CHAR, DOUBLE},
                {of_halves, FLOAT, DOUBLE}};

/* ---- The inputs ---- */

/* Random values come first, and then pairs of edges. A function of one value needs only the first
 * FEW. Both counts are multiples of every width. */
enum {
    RANDOM = 112,
    EDGES = 32,
    FEW = RANDOM + EDGES,
    MANY = 1152,
    ARGUMENTS = 3,
    SLOT = 8 * MANY
};

static number edge_of(type of, size_t which) {
    // clang-format off
    const number top = of == FLOAT ? FLT_MAX : DBL_MAX, normal = of == FLOAT ? FLT_MIN : DBL_MIN;
    const number reals[EDGES] = {0, -0.0, 1, -1, 0.5, -0.5, 1.5, -2.5, 2, -3, INFINITY, -INFINITY, NAN, top,
        -top, normal, next_after(of, 0, 1), -normal / 4, next_after(of, 1, 0), next_after(of, -1, -2),
        127.5, -128.5, 255.5, 65520, 0x1p-25, -0x3p-25, 2049, 0x1p31, -0x1p31, 0x1p32, 0x1p63, 0x1p64};
    const uint64_t bits = bits_in(of), sign = UINT64_C(1) << (bits - 1);
    const uint64_t integers[EDGES] = {0, 1, 2, 3, 4, 7, -1UL, -2UL, -3UL, sign, sign - 1, sign + 1, sign / 2,
        bits, bits - 1, 127, 128, -129UL, 255, 256, 0x7c00, 0x7c01, 32768, -32769UL, 65536, 0x7fffff,
        0x1000001, -0x1000003UL, 1UL << 31, 1UL << 32, (1UL << 53) + 1, (1UL << 62) + (1UL << 38) + 1};
    // clang-format on
    return of >= FLOAT ? reals[which] : from_bits(of, integers[which]);
}

/* Reals are mostly near 1, where functions are interesting, and integers of any length. */
static number random_value(type of, uint64_t *seed) {
    uint64_t bits = random_next(seed), kind = random_below(seed, 4);
    if (of < FLOAT)
        return from_bits(of, (uint64_t)((int64_t)bits >> (kind ? random_below(seed, 64) : 0)));
    number any = from_bits(of, bits);
    return kind == 0 && !isnan(any)
               ? any
               : ldexpl((int64_t)bits, (int)random_below(seed, 6 * kind + 1) - 66);
}

static uint8_t *element(uint32_t *words, size_t slot, type of, size_t place) {
    return (uint8_t *)words + slot * SLOT + place * bits_in(of) / 8;
}

static number value_at(uint32_t *words, size_t slot, type of, size_t place) {
    uint64_t bits = 0;
    memcpy(&bits, element(words, slot, of, place), bits_in(of) / 8);
    return from_bits(of, bits);
}

/* Each type has a slot for each argument. */
static void fill_inputs(uint32_t *words) {
    uint64_t seed = 16;
    for (size_t slot = 0; slot < TYPES * ARGUMENTS; slot++) {
        type of = (type)(slot / ARGUMENTS);
        for (size_t place = 0; place < MANY; place++) {
            size_t pair = place - RANDOM;
            const size_t edges[] = {pair, pair / EDGES, random_next(&seed)};
            uint64_t bits =
                to_bits(of, place < RANDOM ? random_value(of, &seed)
                                           : edge_of(of, edges[slot % ARGUMENTS] % EDGES));
            memcpy(element(words, slot, of, place), &bits, bits_in(of) / 8);
        }
    }
}

/* ---- Running them ---- */

enum { MOST_TRIALS = 6000, TRIALS_A_KERNEL = 8 };

/* A row of a table, for one type and width. Its results have a slot after the inputs. */
typedef struct trial {
    size_t row, slot, arguments, count;
    unsigned width;
    type of, result, takes[ARGUMENTS];
} trial;

static type type_named(char letter, const trial *trial) {
    type of = trial->of, truth = trial->width > 1 ? signed_like(of) : INT;
    const type types[] = {of,    signed_like(of) + 1,  of + 2, truth, INT, USHORT,
                          FLOAT, target_of(trial->row)};
    const char *letters = "TUWBIHFR";
    return types[strchr(letters, letter) - letters];
}

static trial plan_trial(const char *signature, trial made) {
    made.arguments = strlen(signature) - 1;
    made.count = made.arguments == 1 ? FEW : MANY;
    made.result = type_named(signature[0], &made);
    for (size_t i = 0; i < ARGUMENTS; i++)
        made.takes[i] = i < made.arguments ? type_named(signature[i + 1], &made) : INT;
    return made;
}

static void write_trial(FILE *source, const trial *trial, const char *call) {
    const char *width = trial->width > 1 ? test_format("%u", trial->width) : "";
    fprintf(source, "if (id < %zu) {\n", trial->count / trial->width);
    for (size_t i = 0; i < trial->arguments; i++)
        fprintf(source, "%s%s %c = vload%s(id, (global %s *)(bytes + %zu));\n",
                type_names[trial->takes[i]], width, "abc"[i], width, type_names[trial->takes[i]],
                (trial->takes[i] * ARGUMENTS + i) * SLOT);
    fprintf(source, "vstore%s(", width);
    for (; *call; call++)
        fputs(*call == '#'   ? width
              : *call == 'T' ? type_names[trial->of]
                             : (char[]){*call, 0},
              source);
    fprintf(source, ", id, (global %s *)(bytes + %zu)); }\n", type_names[trial->result],
            trial->slot * SLOT);
}

/* What the specification prescribes at zeros and infinities must be exact. */
static bool is_right(number got, answer right, type of, bool special) {
    number nearest = of < FLOAT ? right.value : from_bits(of, to_bits(of, right.value));
    if (right.value == UNDEFINED || (isnan(got) && isnan(nearest)))
        return true;
    if (got == nearest)
        return of < FLOAT || !signbit(got) == !signbit(nearest);
    if (of < FLOAT || !isfinite(nearest) || right.value == 0 ||
        (special && fmodl(right.value, 0.25L) == 0))
        return false;
    number ulp = fmaxl(next_after(of, 0, 1),
                       ldexpl(of == FLOAT ? FLT_EPSILON : DBL_EPSILON, ilogbl(right.value)));
    return fabsl(got - right.value) <= right.ulps * ulp;
}

static void check_trial(table *answers, const trial *trial, uint32_t *words) {
    size_t defined = 0;
    for (size_t place = 0; place < trial->count; place++) {
        number in[ARGUMENTS] = {0}, got = value_at(words, trial->slot, trial->result, place);
        bool special = false;
        for (size_t i = 0; i < trial->arguments; i++) {
            in[i] = value_at(words, trial->takes[i] * ARGUMENTS + i, trial->takes[i], place);
            special |= in[i] == 0 || isinf(in[i]);
        }
        answer right = answers(trial->row, trial->of, in[0], in[1], in[2]);
        right.value *= right.signature[0] == 'B' && trial->width > 1 ? -1 : 1;
        defined += right.value != UNDEFINED;
        REQUIRE(is_right(got, right, trial->result, special),
                "%s for %s at width %u, of %.20Lg, %.20Lg and %.20Lg, gives %.20Lg, not %.20Lg",
                right.call, type_names[trial->of], trial->width, in[0], in[1], in[2], got,
                right.value);
    }
    REQUIRE(defined >= FEW / 8, "row %zu has too few answers", trial->row);
}

START_TEST(functions_give_the_c_librarys_answers) {
    /* Wide vectors take long to compile, so they get few turns. */
    static const unsigned widths[] = {1, 2, 3, 4, 8, 16, 1, 2, 1, 3, 1, 1, 2, 1, 1, 2, 1};
    table *answers = families[_i].answers;
    trial *trials = test_allocate(MOST_TRIALS, sizeof *trials);
    size_t count = 0, size = 0, repeats = getenv("WEIR_EVERY_WIDTH") ? 6 : 1;
    char *text = NULL;
    FILE *source = open_memstream(&text, &size);
    fputs("#define vload(at, p) (p)[at]\n#define vstore(value, at, p) (p)[at] = value\n", source);
    for (type of = families[_i].first; of <= families[_i].last; of++) {
        answer row;
        for (size_t i = 0; (row = answers(i / repeats, of, 1, 1, 1)).call; i++, count++) {
            if (count % TRIALS_A_KERNEL == 0)
                fprintf(source,
                        "%skernel void run%zu(global char *bytes, uint unused) {\n"
                        "uint id = get_global_id(0);\n",
                        count ? "}\n" : "", count);
            trials[count] = plan_trial(
                row.signature,
                (trial){.row = i / repeats,
                        .slot = TYPES * ARGUMENTS + count,
                        .width = widths[count % (repeats > 1 ? repeats : LENGTH(widths))],
                        .of = of});
            write_trial(source, &trials[count], row.call);
        }
    }
    fputs("}\n", source);
    fclose(source);

    rig rig = rig_simulated((weir_sim_options){SETTINGS("sms=1", "l2_bytes=768K")});
    size_t words = (TYPES * ARGUMENTS + count) * SLOT / 4;
    uint32_t *contents = test_allocate(words, sizeof *contents);
    fill_inputs(contents);
    rig_build(&rig, text);
    free(text);
    rig_load(&rig, contents, words);
    for (size_t first = 0; first < count; first += TRIALS_A_KERNEL)
        rig_run(&rig, test_format("run%zu", first), 0, MANY, 32);
    contents = rig_read(&rig);
    for (size_t i = 0; i < count; i++)
        check_trial(answers, &trials[i], contents);
    rig_close(&rig);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("built-ins of elements");
    TCase *cases = tcase_create("elements");
    tcase_set_timeout(cases, 600);
    tcase_add_loop_test(cases, functions_give_the_c_librarys_answers, 0, LENGTH(families));
    suite_add_tcase(suite, cases);
    return suite;
}
