/* One function serves an integer operation at every width, since rows hold 64 bits. It also runs on
 * inactive lanes, so it must be harmless for any input. */
#include "ptx/operations.h"

#include "arithmetic.h"
#include "ptx/library.h"

#include <math.h>
#include <string.h>

/* Lanes are independent. GCC is told so, to keep it from checking rows for overlap. */
#ifdef __clang__
#define INDEPENDENT
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif
#define EACH_LANE INDEPENDENT for (unsigned lane = 0; lane < WARP_LANES; lane++)
#define LANE_FUNCTION(name)                                                                        \
    static void name(const instruction *self, uint64_t *out, const uint64_t *const *in)

#define A in[0][lane]
#define B in[1][lane]
#define C in[2][lane]
#define SIGNED(value) sign_extend(value, bits)

/* The result is cut to the width of its register. */
#define INTEGER(name, value)                                                                       \
    LANE_FUNCTION(name) {                                                                          \
        const unsigned bits __attribute__((unused)) = self->type.bits;                             \
        const uint64_t kept = low_bits(self->register_bits);                                       \
        EACH_LANE out[lane] = kept & (uint64_t)(value);                                            \
    }

static uint64_t high_product(uint64_t a, uint64_t b, number_type type) {
    __extension__ typedef unsigned __int128 wide;
    wide product = type.class == AS_SIGNED
                       ? (wide)sign_extend(a, type.bits) * (wide)sign_extend(b, type.bits)
                       : (wide)a * b;
    return (uint64_t)(product >> type.bits);
}

static uint64_t bit_field(uint64_t value, uint64_t first, uint64_t length, number_type type) {
    uint64_t whole = widen(value, type, 64);
    uint64_t fill = type.class == AS_SIGNED && (int64_t)whole < 0 ? UINT64_MAX : 0;
    whole = first >= 64 ? fill : ((whole ^ fill) >> first) ^ fill;
    return length ? widen(whole, (number_type){type.class, (uint8_t)MIN(length, 64)}, 64) : 0;
}

static uint64_t with_field(uint64_t field, uint64_t value, uint64_t first, uint64_t length) {
    if (first >= 64 || length == 0)
        return value;
    uint64_t mask = low_bits((unsigned)MIN(length, 64)) << first;
    return (value & ~mask) | (field << first & mask);
}

static uint64_t reverse(uint64_t value, unsigned bits) {
    uint64_t reversed = 0;
    for (unsigned bit = 0; bit < bits; bit++)
        reversed = reversed << 1 | (value >> bit & 1);
    return reversed;
}

static uint64_t permute(uint64_t bytes, uint64_t choices) {
    uint64_t result = 0;
    for (unsigned place = 0; place < 4; place++, choices >>= 4) {
        uint64_t byte = bytes >> 8 * (choices & 7) & 0xff;
        result |= (choices & 8 ? (byte >> 7) * 0xff : byte) << 8 * place;
    }
    return result;
}

#define OUTCOME(a, b)                                                                              \
    ((a) < (b) ? IS_LESS : (a) == (b) ? IS_EQUAL : (a) > (b) ? IS_GREATER : IS_UNORDERED)

// clang-format off
INTEGER(move, A)
INTEGER(take_second, B)
INTEGER(choose, C ? A : B)
INTEGER(add, A + B)
INTEGER(subtract, A - B)
INTEGER(negate, -A)
INTEGER(magnitude, SIGNED(A) < 0 ? -A : A)
INTEGER(multiply, A * B)
INTEGER(multiply_signed, (uint64_t)SIGNED(A) * (uint64_t)SIGNED(B))
INTEGER(multiply_high, high_product(A, B, self->type))
INTEGER(multiply_add, A * B + C)
INTEGER(multiply_add_signed, (uint64_t)SIGNED(A) * (uint64_t)SIGNED(B) + C)
INTEGER(divide, B ? A / B : UINT64_MAX)
INTEGER(modulo, B ? A % B : A)
INTEGER(divide_signed, !SIGNED(B) ? UINT64_MAX : SIGNED(B) == -1 ? -A : (uint64_t)(SIGNED(A) / SIGNED(B)))
INTEGER(modulo_signed, !SIGNED(B) ? A : SIGNED(B) == -1 ? 0 : (uint64_t)(SIGNED(A) % SIGNED(B)))
INTEGER(least, MIN(A, B))
INTEGER(greatest, MAX(A, B))
INTEGER(least_signed, MIN(SIGNED(A), SIGNED(B)))
INTEGER(greatest_signed, MAX(SIGNED(A), SIGNED(B)))
INTEGER(bits_and, A & B)
INTEGER(bits_or, A | B)
INTEGER(bits_xor, A ^ B)
INTEGER(bits_not, ~A)
INTEGER(shift_left, B < 64 ? A << B : 0)
INTEGER(shift_right, B < 64 ? A >> B : 0)
INTEGER(shift_right_signed, SIGNED(A) >> MIN(B, 63))
INTEGER(funnel_left, (B << 32 | A) << (C & 31) >> 32)
INTEGER(funnel_right, (B << 32 | A) >> (C & 31))
INTEGER(funnel_left_clamped, (B << 32 | A) << MIN(C, 32) >> 32)
INTEGER(funnel_right_clamped, (B << 32 | A) >> MIN(C, 32))
INTEGER(extract, bit_field(A, B & 0xff, C & 0xff, self->type))
INTEGER(insert, with_field(A, B, C & 0xff, in[3][lane] & 0xff))
INTEGER(count_ones, __builtin_popcountll(A))
INTEGER(count_zeros, bits - bit_width(A))
INTEGER(reverse_bits, reverse(A, bits))
INTEGER(permute_bytes, permute(B << 32 | A, C))
INTEGER(pack_two, A | B << bits / 2)
INTEGER(pack_four, A | B << bits / 4 | C << bits / 2 | in[3][lane] << 3 * bits / 4)
INTEGER(compare, !!(self->variant & (A < B ? IS_LESS : A == B ? IS_EQUAL : IS_GREATER)))
INTEGER(compare_signed, !!(self->variant & (SIGNED(A) < SIGNED(B) ? IS_LESS : A == B ? IS_EQUAL : IS_GREATER)))
INTEGER(swap_if_equal, A == B ? C : A)
INTEGER(resize, widen(widen(A, self->from, 64), self->type, 64))
// clang-format on

/* A float is worked on as a double. That rounds twice, which is exact for all but fma. */
static inline double real_of(uint64_t bits, number_type type) {
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type.class == AS_FLOAT ? narrow : wide;
}

static inline uint64_t bits_of(double value, number_type type) {
    uint64_t bits = 0;
    float narrow = (float)value;
    if (type.class == AS_FLOAT)
        memcpy(&bits, &narrow, sizeof narrow);
    else
        memcpy(&bits, &value, sizeof value);
    return bits;
}

#define X real_of(A, type)
#define Y real_of(B, type)
#define Z real_of(C, type)
#define REAL(name, value)                                                                          \
    LANE_FUNCTION(name) {                                                                          \
        const number_type type = self->type;                                                       \
        EACH_LANE out[lane] = bits_of(value, type);                                                \
    }

// clang-format off
REAL(real_add, X + Y)
REAL(real_subtract, X - Y)
REAL(real_multiply, X * Y)
REAL(real_divide, X / Y)
REAL(real_fused, type.class == AS_FLOAT ? fmaf((float)X, (float)Y, (float)Z) : fma(X, Y, Z))
REAL(real_least, fmin(X, Y))
REAL(real_greatest, fmax(X, Y))
REAL(library_of_one, library_functions[self->variant].of_one(X))
REAL(library_of_two, library_functions[self->variant].of_two(X, Y))
REAL(library_with_int, library_functions[self->variant].with_int(X, (int)sign_extend(B, 32)))
INTEGER(real_negate, A ^ UINT64_C(1) << (bits - 1))
INTEGER(real_magnitude, A & low_bits(bits - 1))
INTEGER(real_copy_sign, (A & ~low_bits(bits - 1)) | (B & low_bits(bits - 1)))
INTEGER(real_compare, !!(self->variant & OUTCOME(real_of(A, self->type), real_of(B, self->type))))
// clang-format on

/* Out of range, PTX gives the nearest integer, and 0 for NaN. */
static uint64_t integer_of(double value, number_type type) {
    unsigned bits = type.class == AS_SIGNED ? type.bits - 1U : type.bits;
    double limit = ldexp(1, (int)bits);
    if (value >= limit)
        return low_bits(bits);
    if (value < 0 && type.class == AS_SIGNED)
        return (uint64_t)(int64_t)fmax(value, -limit);
    return value > 0 ? (uint64_t)value : 0;
}

static uint64_t convert_real(const instruction *self, uint64_t bits) {
    static double (*const roundings[])(double) = {rint, trunc, floor, ceil};
    double value = real_of(bits, self->from);
    value = self->integral ? roundings[self->variant](value) : value;
    if (self->type.class < AS_FLOAT)
        return integer_of(value, self->type);
    return bits_of(self->saturates ? fmin(fmax(value, 0), 1) : value, self->type);
}

/* Going through a double would round a long twice. */
static uint64_t convert_integer(const instruction *self, uint64_t bits) {
    uint64_t whole = widen(bits, self->from, 64);
    bool narrow = self->type.class == AS_FLOAT;
    if (self->from.class == AS_SIGNED)
        return bits_of(narrow ? (float)(int64_t)whole : (double)(int64_t)whole, self->type);
    return bits_of(narrow ? (float)whole : (double)whole, self->type);
}

/* For halves and directed roundings. A long double holds any number exactly. */
static uint64_t convert_slowly(const instruction *self, uint64_t bits) {
    long double value =
        self->from.class == AS_HALF       ? library_from_half((uint16_t)bits)
        : self->from.class == AS_SIGNED   ? (long double)sign_extend(bits, self->from.bits)
        : self->from.class == AS_UNSIGNED ? (long double)(bits & low_bits(self->from.bits))
                                          : real_of(bits, self->from);
    double rounded = library_round(value, self->type.class, self->variant);
    return self->type.class == AS_HALF ? library_to_half(rounded) : bits_of(rounded, self->type);
}

// clang-format off
INTEGER(from_any, convert_slowly(self, A))
INTEGER(from_real, convert_real(self, A))
INTEGER(from_integer, convert_integer(self, A))
// clang-format on

enum { WHOLE = AS_UNSIGNED | AS_SIGNED, REALS = AS_FLOAT | AS_DOUBLE, ANY = WHOLE | REALS };

/* The first row that fits is taken. An integer of 64 bits doubles the passes, and doubles them
 * again in a product, which is made of its halves' products. No passes means that no unit is
 * needed. */
static const struct {
    const char *name;
    uint8_t classes, inputs, passes;
    lane_function *compute;
} operations[] = {{"mov", ANY, 1, 0, move},
                  {"cvta", WHOLE, 1, 0, move},
                  {"pack2", WHOLE, 2, 0, pack_two},
                  {"pack4", WHOLE, 4, 0, pack_four},
                  {"selp", ANY, 3, 1, choose},
                  {"add", WHOLE, 2, 1, add},
                  {"sub", WHOLE, 2, 1, subtract},
                  {"neg", WHOLE, 1, 1, negate},
                  {"abs", WHOLE, 1, 1, magnitude},
                  {"mul.lo", WHOLE, 2, 1, multiply},
                  {"mul.hi", WHOLE, 2, 2, multiply_high},
                  {"mul.wide", AS_SIGNED, 2, 1, multiply_signed},
                  {"mul.wide", AS_UNSIGNED, 2, 1, multiply},
                  {"mad.lo", WHOLE, 3, 1, multiply_add},
                  {"mad.wide", AS_SIGNED, 3, 1, multiply_add_signed},
                  {"mad.wide", AS_UNSIGNED, 3, 1, multiply_add},
                  {"div", AS_SIGNED, 2, 20, divide_signed},
                  {"div", AS_UNSIGNED, 2, 20, divide},
                  {"rem", AS_SIGNED, 2, 20, modulo_signed},
                  {"rem", AS_UNSIGNED, 2, 20, modulo},
                  {"min", AS_SIGNED, 2, 1, least_signed},
                  {"min", AS_UNSIGNED, 2, 1, least},
                  {"max", AS_SIGNED, 2, 1, greatest_signed},
                  {"max", AS_UNSIGNED, 2, 1, greatest},
                  {"and", WHOLE, 2, 1, bits_and},
                  {"or", WHOLE, 2, 1, bits_or},
                  {"xor", WHOLE, 2, 1, bits_xor},
                  {"not", WHOLE, 1, 1, bits_not},
                  {"shl", WHOLE, 2, 1, shift_left},
                  {"shr", AS_SIGNED, 2, 1, shift_right_signed},
                  {"shr", AS_UNSIGNED, 2, 1, shift_right},
                  {"shf.l.wrap", WHOLE, 3, 1, funnel_left},
                  {"shf.r.wrap", WHOLE, 3, 1, funnel_right},
                  {"shf.l.clamp", WHOLE, 3, 1, funnel_left_clamped},
                  {"shf.r.clamp", WHOLE, 3, 1, funnel_right_clamped},
                  {"bfe", WHOLE, 3, 1, extract},
                  {"bfi", WHOLE, 4, 1, insert},
                  {"popc", WHOLE, 1, 4, count_ones},
                  {"clz", WHOLE, 1, 4, count_zeros},
                  {"brev", WHOLE, 1, 4, reverse_bits},
                  {"prmt", WHOLE, 3, 1, permute_bytes},
                  {"setp", AS_SIGNED, 2, 1, compare_signed},
                  {"setp", AS_UNSIGNED, 2, 1, compare},
                  {"exch", WHOLE, 2, 1, take_second},
                  {"cas", WHOLE, 3, 1, swap_if_equal},
                  {"add", REALS, 2, 1, real_add},
                  {"sub", REALS, 2, 1, real_subtract},
                  {"mul", REALS, 2, 1, real_multiply},
                  {"div", REALS, 2, 8, real_divide},
                  {"fma", REALS, 3, 1, real_fused},
                  {"min", REALS, 2, 1, real_least},
                  {"max", REALS, 2, 1, real_greatest},
                  {"neg", REALS, 1, 1, real_negate},
                  {"abs", REALS, 1, 1, real_magnitude},
                  {"copysign", REALS, 2, 1, real_copy_sign},
                  {"setp", REALS, 2, 1, real_compare}};

static unsigned find_conversion(instruction *found) {
    bool directed = found->variant != ROUND_NEAREST && !found->integral;
    if (directed || (found->from.class | found->type.class) & AS_HALF) {
        found->compute = from_any;
        found->unit = UNIT_SPECIAL;
        return found->from.bits && !(found->type.class & WHOLE) && !found->integral &&
               !found->saturates;
    }
    bool from_reals = found->from.class & REALS, reals = from_reals || found->type.class & REALS;
    found->compute = from_reals ? from_real : reals ? from_integer : resize;
    found->unit = reals ? UNIT_SPECIAL : UNIT_NONE;
    return found->from.bits && (from_reals || !found->saturates);
}

unsigned operation_find(const char *name, instruction *found) {
    number_type type = found->type;
    found->passes = 1;
    found->unit = type.class == AS_FLOAT    ? UNIT_FLOAT
                  : type.class == AS_DOUBLE ? UNIT_DOUBLE
                                            : UNIT_INTEGER;
    if (!strcmp(name, "cvt"))
        return find_conversion(found);
    for (size_t i = 0; i < LENGTH(operations); i++) {
        if (strcmp(name, operations[i].name) != 0 || !(operations[i].classes & type.class))
            continue;
        found->compute = operations[i].compute;
        bool is_product = !strncmp(name, "mul", 3) || !strncmp(name, "mad", 3);
        int doublings = type.class & WHOLE && type.bits == 64 ? 1 + is_product : 0;
        if (operations[i].passes)
            found->passes = (uint8_t)(operations[i].passes << doublings);
        else
            found->unit = UNIT_NONE;
        return operations[i].inputs;
    }
    for (uint8_t i = 0; library_functions[i].name && type.class & REALS; i++) {
        const library_function *function = &library_functions[i];
        if (strcmp(name, function->name) != 0)
            continue;
        found->compute = function->of_one   ? library_of_one
                         : function->of_two ? library_of_two
                                            : library_with_int;
        found->variant = i;
        found->passes = strstr(name, "sqrt") || !strcmp(name, "rcp") ? 8 : 24;
        return function->of_one ? 1 : 2;
    }
    return 0;
}
