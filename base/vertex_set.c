/* Making and reading vertex sets. */
#include "vertex_set.h"

#include <string.h>

#define BLOCK_VERTICES (SPAN_VERTICES / SPAN_BLOCKS)

uint64_t vertex_set_take(vertex_set *set, arena *arena, uint32_t vertices) {
    uint64_t spans = divide_up(vertices, SPAN_VERTICES);
    set->span_count = (uint32_t)spans;
    const arena_part parts[] = {{&set->words, spans * SPAN_BLOCKS * sizeof(uint64_t)},
                                {&set->spans, spans}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

void vertex_set_add_rising(const vertex_set *set, const uint32_t *vertices, uint32_t count) {
    /* Where many share a word, adding each in memory would wait for the one before. */
    bool dense = count > 0 && (vertices[count - 1] - vertices[0]) / 2 < count;
    for (uint32_t i = 0; i < count;) {
        uint32_t first = vertices[i++];
        uint64_t bits = UINT64_C(1) << first % 64;
        for (; dense && i < count && vertices[i] / 64 == first / 64; i++)
            bits |= UINT64_C(1) << vertices[i] % 64;
        set->vertices[first / 64] |= bits;
        set->words[first / BLOCK_VERTICES] |= UINT64_C(1) << first / 64 % 64;
    }
    if (count > 0)
        set->spans[*vertices / SPAN_VERTICES] = 1;
}

uint32_t vertex_set_spans(const vertex_set *set, uint32_t *spans) {
    uint32_t count = 0;
    const uint8_t *end = set->spans + set->span_count;
    for (const uint8_t *at = set->spans; (at = memchr(at, 1, (size_t)(end - at))); at++)
        spans[count++] = (uint32_t)(at - set->spans);
    return count;
}

/* The first block from `block` that may have members, or one past `last`. */
static uint32_t next_block(const vertex_set *set, uint32_t block, uint32_t last) {
    while (block <= last && !__atomic_load_n(&set->words[block], __ATOMIC_RELAXED)) {
        if (++block % SPAN_BLOCKS || block > last)
            continue;
        const uint8_t *found = memchr(set->spans + block / SPAN_BLOCKS, 1,
                                      last / SPAN_BLOCKS - block / SPAN_BLOCKS + 1);
        block = found ? (uint32_t)(found - set->spans) * SPAN_BLOCKS : last + 1;
    }
    return block;
}

/* The words of a block that may have members from `first` to `end`. */
static uint64_t words_of(const vertex_set *set, uint32_t block, uint32_t first, uint32_t end) {
    return __atomic_load_n(&set->words[block], __ATOMIC_RELAXED) &
           word_mask(block, first / 64, (end - 1) / 64 + 1);
}

#define EACH_BLOCK(block)                                                                          \
    for (uint32_t block = first / BLOCK_VERTICES, last = (end - 1) / BLOCK_VERTICES;               \
         first < end && ((block) = next_block(set, block, last)) <= last; (block)++)

uint32_t vertex_set_next_word(const vertex_set *set, uint32_t first, uint32_t end) {
    EACH_BLOCK(block) {
        uint64_t words = words_of(set, block, first, end);
        if (words)
            return MAX(first, block * BLOCK_VERTICES + 64 * (uint32_t)__builtin_ctzll(words));
    }
    return end;
}

uint32_t vertex_set_next(const vertex_set *set, uint32_t first, uint32_t end) {
    EACH_BLOCK(block) {
        for (uint64_t words = words_of(set, block, first, end); words; words &= words - 1) {
            uint32_t word = block * 64 + (uint32_t)__builtin_ctzll(words);
            uint64_t bits = vertex_set_word(set, word, first, end);
            if (bits)
                return word * 64 + (uint32_t)__builtin_ctzll(bits);
        }
    }
    return end;
}

uint64_t vertex_set_words(const vertex_set *set, uint32_t first, uint32_t end) {
    uint64_t count = 0;
    EACH_BLOCK(block)
    count += (uint64_t)__builtin_popcountll(words_of(set, block, first, end));
    return count;
}

uint64_t vertex_set_members(const vertex_set *set, uint32_t first, uint32_t end) {
    uint64_t count = 0;
    EACH_BLOCK(block)
    for (uint64_t words = words_of(set, block, first, end); words; words &= words - 1)
        count += (uint64_t)__builtin_popcountll(
            vertex_set_word(set, block * 64 + (uint32_t)__builtin_ctzll(words), first, end));
    return count;
}

uint64_t vertex_set_estimate(const vertex_set *set) {
    uint64_t count = 0;
    for (uint32_t block = 0, last = set->span_count * SPAN_BLOCKS - 1;
         set->span_count > 0 && (block = next_block(set, block, last)) <= last; block++) {
        uint64_t words = set->words[block], upper = words >> 32 << 32;
        uint64_t sample =
            set->vertices[block * 64 + (uint32_t)__builtin_ctzll(upper ? upper : words)];
        count += (uint64_t)__builtin_popcountll(words) * (uint64_t)__builtin_popcountll(sample);
    }
    return count;
}

uint32_t vertex_set_extent(const vertex_set *set, uint32_t block, uint32_t *first) {
    uint64_t words = set->words[block];
    uint32_t skipped = words ? (uint32_t)__builtin_ctzll(words) : 0;
    *first = block * BLOCK_VERTICES + 64 * skipped;
    return 64 * (bit_width(words) - skipped);
}

/* How many a word has is hard to predict, so the first few are written whatever that is. */
static inline uint32_t *list_word(uint64_t bits, uint32_t word, uint32_t *members) {
    do {
#pragma GCC unroll 8
        for (int i = 0; i < 6; i++) {
            *members = word * 64 + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
            members += bits != 0;
            bits &= bits - 1;
        }
    } while (bits);
    return members;
}

uint32_t vertex_set_list(const vertex_set *set, uint32_t first, uint32_t end, uint32_t *members) {
    uint32_t *next = members;
    for (uint32_t vertex = first; !set && vertex < end; vertex++)
        *next++ = vertex;
    for (uint32_t block = first / BLOCK_VERTICES; set && block <= (end - 1) / BLOCK_VERTICES;
         block++)
        for (uint64_t words = words_of(set, block, first, end); words; words &= words - 1) {
            uint32_t word = block * 64 + (uint32_t)__builtin_ctzll(words);
            next = list_word(vertex_set_word(set, word, first, end), word, next);
        }
    return (uint32_t)(next - members);
}

void vertex_set_empty_span(const vertex_set *set, uint32_t span) {
    for (uint32_t block = span * SPAN_BLOCKS; block < (span + 1) * SPAN_BLOCKS; block++) {
        for (uint64_t words = set->words[block]; words; words &= words - 1)
            set->vertices[block * 64 + (uint32_t)__builtin_ctzll(words)] = 0;
        set->words[block] = 0;
    }
    set->spans[span] = 0;
}
