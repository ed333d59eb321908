/* Ids and weights, from text that lies in a chunk. The scanners take the plain spellings, eight
 * digits at a time, and are inline because they are most of the cost of reading. */
#ifndef WEIR_NUMBERS_H
#define WEIR_NUMBERS_H

#include "text.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first digit must be the low byte");

#define EVERY_BYTE UINT64_C(0x0101010101010101)

/* A double holds any integer of this many digits. */
#define EXACT_DIGITS 15

// clang-format off
static const uint64_t powers_of_ten[EXACT_DIGITS + 1] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000,
    100000000000, 1000000000000, 10000000000000, 100000000000000, 1000000000000000};
// clang-format on

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* The first byte that is `separator` or less than `least`, as a line end must be. */
static inline const char *scan_to(const char *next, char separator, char least) {
    for (uint64_t word;; next += sizeof word) {
        memcpy(&word, next, sizeof word);
        uint64_t other = word ^ (uint8_t)separator * EVERY_BYTE;
        /* A borrow spoils only bytes after the first that is found. */
        uint64_t found =
            (((word - (uint8_t)least * EVERY_BYTE) & ~word) | ((other - EVERY_BYTE) & ~other)) &
            (0x80 * EVERY_BYTE);
        if (found)
            return next + __builtin_ctzll(found) / 8;
    }
}

/* Reads up to eight digits, of which there must be one, and returns how many. */
static inline unsigned scan_word(const char *next, uint64_t *value) {
    uint64_t word;
    memcpy(&word, next, sizeof word);
    word ^= '0' * EVERY_BYTE;
    /* The top bit of each byte past 9. A carry spoils only bytes after the first of those. */
    uint64_t others = (word | (word + 0x76 * EVERY_BYTE)) & (0x80 * EVERY_BYTE);
    unsigned digits = ((unsigned)__builtin_ctzll(others >> 1 | UINT64_C(1) << 63) + 1) / 8;
    word <<= 64 - 8 * digits;
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return digits;
}

/* Each scanner returns the end of what it read, or `next` if that is not a number it takes. */
TEMPLATE const char *scan_digits(const char *next, uint64_t *value) {
    if (!is_digit(*next))
        return next;
    const char *end = next + scan_word(next, value);
    while (is_digit(*end)) {
        uint64_t low;
        unsigned digits = scan_word(end, &low);
        if (__builtin_mul_overflow(*value, powers_of_ten[digits], value) ||
            __builtin_add_overflow(*value, low, value))
            return next;
        end += digits;
    }
    return end;
}

TEMPLATE const char *scan_id(const char *next, uint64_t *id) {
    return next[0] == '0' && is_digit(next[1]) ? next : scan_digits(next, id);
}

/* Digits, perhaps with a point among them. There are so few that both sides of the division are
 * exact, so it rounds as strtod does. */
TEMPLATE const char *scan_decimal(const char *next, double *value) {
    uint64_t whole = 0, fraction = 0;
    const char *point = scan_digits(next, &whole);
    if (point == next || point - next > EXACT_DIGITS)
        return next;
    if (*point != '.') {
        *value = (double)(int64_t)whole;
        return point;
    }
    const char *end = scan_digits(point + 1, &fraction);
    if (end - next > EXACT_DIGITS + 1)
        return next;
    uint64_t scale = powers_of_ten[end - point - 1];
    *value = (double)(int64_t)(whole * scale + fraction) / (double)(int64_t)scale;
    return end;
}

static inline bool field_integer(text_span field, uint64_t *value) {
    return field.start < field.end && scan_digits(field.start, value) == field.end;
}

/* Whether the field is a real in decimal notation, which need not be finite. A comma among the
 * `spellings` may stand for the point, and a letter for the e of an exponent. */
bool number_parse_real(text_span field, const char *spellings, locale_t locale, double *value);

/* Why the field is no weight, as in "is negative"; or NULL. */
const char *number_parse_weight(text_span field, const char *spellings, locale_t locale,
                                bool refuse_negative, double *value);

#endif
