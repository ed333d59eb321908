/* The codes in which WebGraph writes natural numbers, read from a stream of bits.
 *
 * Big-endian bits fill a byte from its top, and a field begins with its highest bit. Little-endian
 * bits fill it from the bottom, and a field begins with its lowest. */
#ifndef WEIR_WEBGRAPH_CODES_H
#define WEIR_WEBGRAPH_CODES_H

#include "text.h"

#include <string.h>

typedef enum code_family { CODE_UNARY, CODE_ZETA, CODE_DELTA, CODE_OMEGA, CODE_PI } code_family;

typedef struct number_code {
    code_family family;
    unsigned k; /* of zeta, where 1 gives Elias's gamma, and of pi */
} number_code;

#define MOST_ZETA_K 16
#define NUMBER_BITS 40 /* a graph's numbers have at most 33 */

/* Stands for a longer number, or one past the stream's end. No check of a range lets it pass. */
#define NO_NUMBER (UINT64_C(1) << 60)

/* The pending bytes of a binary file, as far as `end`. Zeros follow the last. */
typedef struct bit_stream {
    text_file *text;
    const char *end;
    bool dry;           /* it was read well past its end, or has failed */
    weir_error failure; /* of reading */
} bit_stream;

/* Kept apart from the stream, so that it can live in registers. */
typedef struct bit_cursor {
    bit_stream *stream;
    bool little;
    const char *next;
    uint64_t word;
    unsigned count; /* of the bits in `word` that come before `next` */
} bit_cursor;

/* Drops the bytes before `next`, and returns where it is then. Eight can be loaded from there. */
const char *bits_reload(bit_stream *stream, const char *next);

/* Whether any bit that was taken lies past the stream's end. */
TEMPLATE bool bits_overran(const bit_cursor *bits) {
    const bit_stream *stream = bits->stream;
    return stream->dry || 8 * (bits->next - stream->end) > (ptrdiff_t)bits->count;
}

/* Makes at least 56 bits ready. Those past `count` are loaded again next time, which is harmless.
 */
TEMPLATE void bits_fill(bit_cursor *bits) {
    if (__builtin_expect(bits->stream->end - bits->next < 8, 0))
        bits->next = bits_reload(bits->stream, bits->next);
    uint64_t more;
    memcpy(&more, bits->next, sizeof more);
    bits->word |= bits->little ? more << bits->count : __builtin_bswap64(more) >> bits->count;
    bits->next += (63 - bits->count) / 8;
    bits->count |= 56;
}

TEMPLATE void bits_drop(bit_cursor *bits, unsigned count) {
    bits->word = bits->little ? bits->word >> count : bits->word << count;
    bits->count -= count;
}

/* A field of up to 56 bits. */
TEMPLATE uint64_t bits_take(bit_cursor *bits, unsigned count) {
    if (__builtin_expect(count > bits->count, 0))
        bits_fill(bits);
    uint64_t field =
        bits->little ? bits->word & ((UINT64_C(1) << count) - 1) : bits->word >> 1 >> (63 - count);
    bits_drop(bits, count);
    return field;
}

/* The number of zeros before a one. */
TEMPLATE uint64_t bits_unary(bit_cursor *bits) {
    for (uint64_t passed = 0; !bits->stream->dry;) {
        bits_fill(bits);
        unsigned zeros = (unsigned)(bits->little ? __builtin_ctzll(bits->word | UINT64_C(1) << 63)
                                                 : __builtin_clzll(bits->word | 1));
        if (__builtin_expect(zeros < bits->count, 1)) {
            bits_drop(bits, zeros + 1);
            return passed + zeros;
        }
        passed += bits->count;
        bits_drop(bits, bits->count);
    }
    return NO_NUMBER;
}

/* A number n, given the bits of n + 1 below its highest. */
TEMPLATE uint64_t bits_below(bit_cursor *bits, uint64_t count) {
    return count > NUMBER_BITS ? NO_NUMBER
                               : (UINT64_C(1) << count) + bits_take(bits, (unsigned)count) - 1;
}

/* h in unary, where n + 1 has from hk + 1 to hk + k bits, and then its place among such numbers.
 * The shortest of them save a bit. */
TEMPLATE uint64_t bits_zeta(bit_cursor *bits, unsigned k) {
    uint64_t scale = bits_unary(bits);
    if (k == 1)
        return bits_below(bits, scale);
    if (scale > NUMBER_BITS || scale * k > NUMBER_BITS)
        return NO_NUMBER;
    uint64_t least = UINT64_C(1) << (scale * k);
    uint64_t place = bits_take(bits, (unsigned)scale * k + k - 1);
    unsigned longer = place >= least;
    return (place << longer) + bits_take(bits, longer) + (least & (longer - UINT64_C(1))) - 1;
}

/* Fields that each begin with a one and give the next one's length, and then a zero. */
TEMPLATE uint64_t bits_omega(bit_cursor *bits) {
    uint64_t number = 0;
    while (number != NO_NUMBER && bits_take(bits, 1))
        number = bits_below(bits, number + 1);
    return bits->stream->dry ? NO_NUMBER : number;
}

TEMPLATE uint64_t bits_number(bit_cursor *bits, number_code code) {
    if (code.family == CODE_ZETA)
        return bits_zeta(bits, code.k);
    if (code.family == CODE_OMEGA)
        return bits_omega(bits);
    uint64_t opening = bits_unary(bits);
    if (code.family == CODE_UNARY)
        return opening;
    if (opening > NUMBER_BITS)
        return NO_NUMBER;
    return bits_below(bits, code.family == CODE_DELTA
                                ? bits_below(bits, opening)
                                : (opening << code.k) + bits_take(bits, code.k));
}

#endif
