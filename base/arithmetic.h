/* Small arithmetic that every folder needs. The macros evaluate their arguments twice. */
#ifndef WEIR_ARITHMETIC_H
#define WEIR_ARITHMETIC_H

#include <stdint.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* For a template: a function that is compiled anew for the constant arguments of each caller. */
#define TEMPLATE static inline __attribute__((always_inline))

static inline uint64_t clamp(uint64_t value, uint64_t least, uint64_t most) {
    return MAX(least, MIN(value, most));
}

static inline uint64_t divide_up(uint64_t value, uint64_t unit) {
    return (value + unit - 1) / unit;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit) {
    return divide_up(value, unit) * unit;
}

/* How many bits `value` needs: none for 0. */
static inline unsigned bit_width(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* A hash: each bit of the result depends on every bit of `value`. */
static inline uint64_t mix_bits(uint64_t value) {
    value = (value ^ value >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ value >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return value ^ value >> 32;
}

#endif
