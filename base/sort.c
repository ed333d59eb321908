/* Least-digit-first radix sort. Most keys are two 32-bit numbers that each span a narrow range, so
 * the halves are sorted apart, over only the bits in which they vary. */
#include "sort.h"

#include "context.h"
#include "fail.h"

#include <string.h>

#define DIGIT_BITS 12
#define FEW 48 /* records, which are quicker to sort by insertion */

typedef struct digit {
    unsigned half, shift; /* `half` is 0 or 32 */
    uint32_t least, mask;
} digit;

static inline uint32_t digit_of(digit digit, uint64_t key) {
    return (((uint32_t)(key >> digit.half) - digit.least) >> digit.shift) & digit.mask;
}

TEMPLATE weir_status scatter(const weir_context *context, const uint64_t *from, uint64_t *to,
                             size_t count, unsigned width, digit digit, weir_error *error) {
    uint32_t next[1 << DIGIT_BITS];
    memset(next, 0, (digit.mask + 1) * sizeof *next);
    for (size_t i = 0; i < count;) {
        TRY(context_check_at(context, i, error));
        for (size_t end = MIN(count, i + CANCEL_STEPS); i < end; i++)
            next[digit_of(digit, from[i * width])]++;
    }
    uint32_t total = 0;
    for (uint32_t value = 0; value <= digit.mask; value++) {
        uint32_t these = next[value];
        next[value] = total;
        total += these;
    }
    for (size_t i = 0; i < count;) {
        TRY(context_check_at(context, i, error));
        for (size_t end = MIN(count, i + CANCEL_STEPS); i < end; i++) {
            size_t place = next[digit_of(digit, from[i * width])]++;
            memcpy(to + place * width, from + i * width, width * sizeof *to);
        }
    }
    return WEIR_OK;
}

TEMPLATE weir_status sort_keys(const weir_context *context, uint64_t **records, uint64_t **spare,
                               size_t count, unsigned width, weir_error *error) {
    uint32_t least[2] = {UINT32_MAX, UINT32_MAX};
    uint32_t most[2] = {0, 0};
    for (size_t i = 0; i < count;) {
        TRY(context_check_at(context, i, error));
        for (size_t end = MIN(count, i + CANCEL_STEPS); i < end; i++)
            for (unsigned half = 0; half < 2; half++) {
                uint32_t value = (uint32_t)((*records)[i * width] >> 32 * half);
                least[half] = MIN(least[half], value);
                most[half] = MAX(most[half], value);
            }
    }
    for (unsigned half = 0; half < 2; half++) {
        unsigned bits = bit_width(most[half] - least[half]);
        uint64_t passes = divide_up(bits, clamp(bit_width(count), 4, DIGIT_BITS));
        for (unsigned shift = 0; passes > 0; passes--) {
            unsigned step = (unsigned)divide_up(bits - shift, passes);
            uint64_t *from = *records;
            TRY(scatter(context, from, *spare, count, width,
                        (digit){32 * half, shift, least[half], (1U << step) - 1}, error));
            *records = *spare;
            *spare = from;
            shift += step;
        }
    }
    return WEIR_OK;
}

static void insert_each(uint64_t *records, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t moving[2] = {records[2 * i], records[2 * i + 1]};
        size_t place = i;
        for (; place > 0 && records[2 * (place - 1)] > moving[0]; place--)
            memcpy(records + 2 * place, records + 2 * (place - 1), sizeof moving);
        memcpy(records + 2 * place, moving, sizeof moving);
    }
}

weir_status sort_by_key(const weir_context *context, uint64_t *records, uint64_t *spare,
                        size_t count, weir_error *error) {
    uint64_t *sorted = records;
    if (count <= FEW)
        insert_each(records, count);
    else
        TRY(sort_keys(context, &sorted, &spare, count, 2, error));
    for (size_t i = 0; sorted != records && i < count; i += CANCEL_STEPS) {
        TRY(context_check_at(context, i, error));
        memcpy(records + 2 * i, sorted + 2 * i, 16 * MIN(count - i, CANCEL_STEPS));
    }
    return WEIR_OK;
}

static void swap_words(uint64_t *records, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t first = records[2 * i];
        records[2 * i] = records[2 * i + 1];
        records[2 * i + 1] = first;
    }
}

static weir_status sort_ties(const weir_context *context, uint64_t *records, uint64_t *spare,
                             size_t count, weir_error *error) {
    for (size_t start = 0, end = 1, due = CANCEL_STEPS; start < count; start = end++) {
        if (start >= due) {
            TRY(context_check_at(context, due, error));
            due += CANCEL_STEPS;
        }
        while (end < count && records[2 * end] == records[2 * start])
            end++;
        if (end - start > 1) {
            swap_words(records + 2 * start, end - start);
            TRY(sort_by_key(context, records + 2 * start, spare, end - start, error));
            swap_words(records + 2 * start, end - start);
        }
    }
    return WEIR_OK;
}

weir_status sort_records(const weir_context *context, uint64_t **records, uint64_t **spare,
                         size_t count, unsigned width, weir_error *error) {
    if (count < 2)
        return WEIR_OK;
    if (width == 1)
        return sort_keys(context, records, spare, count, 1, error);
    TRY(sort_keys(context, records, spare, count, 2, error));
    return sort_ties(context, *records, *spare, count, error);
}
