/* Least-digit-first radix sort. Most keys are two 32-bit numbers that each span a narrow range, so
 * the halves are sorted apart, over only the bits in which they vary.
 *
 * Arcs often come in long stretches that rise by row or by column. Those are only grouped by their
 * high halves, which keeps their order, and the few stretches in each group are merged. */
#include "sort.h"

#include "context.h"
#include "fail.h"

#include <string.h>

#define DIGIT_BITS 12
#define WIDE_DIGIT_BITS 16 /* records with some order touch few places at a time */
#define FEW 32             /* records, which are quicker to sort by insertion */
#define LONG_STRETCH 16    /* records, on average */
#define SAMPLE_STRIDE 61

typedef struct digit {
    unsigned half, shift; /* `half` is 0 or 32 */
    uint32_t least, mask;
} digit;

static inline uint32_t digit_of(digit digit, uint64_t key) {
    return (((uint32_t)(key >> digit.half) - digit.least) >> digit.shift) & digit.mask;
}

TEMPLATE weir_status scatter(const weir_context *context, const uint64_t *from, uint64_t *to,
                             size_t count, unsigned width, digit digit, weir_error *error) {
    uint32_t next[digit.mask + 1];
    memset(next, 0, sizeof next);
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

TEMPLATE weir_status sort_half(const weir_context *context, uint64_t **records, uint64_t **spare,
                               size_t count, unsigned width, unsigned half, unsigned digit_bits,
                               weir_error *error) {
    uint32_t least = UINT32_MAX;
    uint32_t most = 0;
    for (size_t i = 0; i < count;) {
        TRY(context_check_at(context, i, error));
        for (size_t end = MIN(count, i + CANCEL_STEPS); i < end; i++) {
            least = MIN(least, (uint32_t)((*records)[i * width] >> half));
            most = MAX(most, (uint32_t)((*records)[i * width] >> half));
        }
    }
    unsigned bits = bit_width(most - least);
    uint64_t passes = divide_up(bits, clamp(bit_width(count), 4, digit_bits));
    for (unsigned shift = 0; passes > 0; passes--) {
        unsigned step = (unsigned)divide_up(bits - shift, passes);
        uint64_t *from = *records;
        TRY(scatter(context, from, *spare, count, width,
                    (digit){half, shift, least, (1U << step) - 1}, error));
        *records = *spare;
        *spare = from;
        shift += step;
    }
    return WEIR_OK;
}

TEMPLATE void insert_each(uint64_t *records, size_t count, unsigned width) {
    for (size_t i = 1; i < count; i++) {
        uint64_t moving[2] = {records[i * width], records[i * width + width - 1]};
        size_t place = i;
        for (; place > 0 && records[(place - 1) * width] > moving[0]; place--)
            memcpy(records + place * width, records + (place - 1) * width, 8 * (size_t)width);
        memcpy(records + place * width, moving, 8 * (size_t)width);
    }
}

TEMPLATE size_t stretch_end(const uint64_t *records, size_t start, size_t count, unsigned width) {
    size_t end = MIN(start + 1, count);
    while (end < count && records[end * width] >= records[(end - 1) * width])
        end++;
    return end;
}

/* Merges neighbouring stretches in pairs, and returns how many pairs there were. */
TEMPLATE size_t merge_pairs(uint64_t *records, uint64_t *spare, size_t count, unsigned width) {
    size_t pairs = 0;
    for (size_t start = 0, end = 0; start < count; start = end, pairs++) {
        size_t middle = stretch_end(records, start, count, width);
        end = stretch_end(records, middle, count, width);
        const uint64_t *left = spare, *right = records + middle * width;
        const uint64_t *left_end =
            mempcpy(spare, records + start * width, 8 * (middle - start) * width);
        uint64_t *to = records + start * width;
        while (left < left_end && right < records + end * width) {
            for (; left < left_end && *left <= *right; left += width, to += width)
                memcpy(to, left, 8 * (size_t)width);
            for (; left < left_end && right < records + end * width && *right < *left;
                 right += width, to += width)
                memcpy(to, right, 8 * (size_t)width);
        }
        memcpy(to, left, 8 * (size_t)(left_end - left));
    }
    return pairs;
}

/* The records are in the order of their high halves. */
TEMPLATE weir_status mend_groups(const weir_context *context, uint64_t *records, uint64_t *spare,
                                 size_t count, unsigned width, weir_error *error) {
    for (size_t end = 0, due = CANCEL_STEPS;
         (end = stretch_end(records, end, count, width)) < count;) {
        size_t start = end;
        uint64_t group = records[start * width] >> 32;
        while (start > 0 && records[(start - 1) * width] >> 32 == group)
            start--;
        while (end < count && records[end * width] >> 32 == group)
            end++;
        if (end - start <= FEW)
            insert_each(records + start * width, end - start, width);
        for (bool mended = end - start <= FEW; !mended;) {
            mended = merge_pairs(records + start * width, spare, end - start, width) == 1;
            if (end >= due)
                TRY(context_check_at(context, CANCEL_STEPS, error));
            due = MAX(due, start + CANCEL_STEPS / 2);
        }
    }
    return WEIR_OK;
}

TEMPLATE weir_status sort_keys(const weir_context *context, uint64_t **records, uint64_t **spare,
                               size_t count, unsigned width, weir_error *error) {
    size_t samples = 0;
    size_t falls = 0;
    for (size_t i = 1; i < count; i += SAMPLE_STRIDE, samples++) {
        uint64_t before = (*records)[(i - 1) * width];
        uint64_t key = (*records)[i * width];
        falls += key < before && (uint32_t)key < (uint32_t)before;
    }
    bool rising = samples >= FEW && falls * LONG_STRETCH < samples;
    TRY(rising ? WEIR_OK : sort_half(context, records, spare, count, width, 0, DIGIT_BITS, error));
    TRY(sort_half(context, records, spare, count, width, 32, rising ? WIDE_DIGIT_BITS : DIGIT_BITS,
                  error));
    return rising ? mend_groups(context, *records, *spare, count, width, error) : WEIR_OK;
}

weir_status sort_by_key(const weir_context *context, uint64_t *records, uint64_t *spare,
                        size_t count, weir_error *error) {
    uint64_t *sorted = records;
    if (count <= FEW)
        insert_each(records, count, 2);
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
