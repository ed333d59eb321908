/* A set of vertices that threads can add to at once, and that is read in rising order in time
 * proportional to its size: a bit for each vertex, under a bit for each word of those, under a
 * flag for each span. A span is also the unit in which threads share out the reading. */
#ifndef WEIR_VERTEX_SET_H
#define WEIR_VERTEX_SET_H

#include "budget.h"

#define SPAN_VERTICES 16384
#define SPAN_BLOCKS 4 /* of the vertices under one word of the second layer */

typedef struct vertex_set {
    uint64_t *vertices; /* lent by the set's owner */
    uint64_t *words;
    uint8_t *spans;
    uint32_t span_count;
} vertex_set;

/* Returns the size of an empty set's upper layers, and takes them unless `arena` is NULL. */
uint64_t vertex_set_take(vertex_set *set, arena *arena, uint32_t vertices);

/* `shared` says whether another thread may be adding to the same span. */
TEMPLATE void vertex_set_add(const vertex_set *set, uint32_t vertex, bool shared) {
    uint64_t *word = &set->vertices[vertex / 64];
    uint64_t *summary = &set->words[vertex / 4096];
    uint8_t *span = &set->spans[vertex / SPAN_VERTICES];
    uint64_t bit = UINT64_C(1) << vertex % 64;
    uint64_t word_bit = UINT64_C(1) << vertex / 64 % 64;
    if (!shared) {
        *word |= bit;
        *summary |= word_bit;
        *span = 1;
        return;
    }
    __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    if (!(__atomic_load_n(summary, __ATOMIC_RELAXED) & word_bit)) {
        __atomic_fetch_or(summary, word_bit, __ATOMIC_RELAXED);
        __atomic_store_n(span, 1, __ATOMIC_RELAXED);
    }
}

/* These two are for any thread, and take the members of one word. */
static inline void vertex_set_add_word(const vertex_set *set, uint32_t word, uint64_t bits) {
    if (bits == 0)
        return;
    vertex_set_add(set, word * 64 + (uint32_t)__builtin_ctzll(bits), true);
    __atomic_fetch_or(&set->vertices[word], bits, __ATOMIC_RELAXED);
}

static inline void vertex_set_remove_word(const vertex_set *set, uint32_t word, uint64_t bits) {
    __atomic_fetch_and(&set->vertices[word], ~bits, __ATOMIC_RELAXED);
}

/* These two are for the thread that owns the span. */
void vertex_set_add_rising(const vertex_set *set, const uint32_t *vertices, uint32_t count);

static inline void vertex_set_remove(const vertex_set *set, uint32_t vertex) {
    set->vertices[vertex / 64] &= ~(UINT64_C(1) << vertex % 64);
}

static inline bool vertex_set_has(const vertex_set *set, uint32_t vertex) {
    return __atomic_load_n(&set->vertices[vertex / 64], __ATOMIC_RELAXED) >> vertex % 64 & 1;
}

/* The bits of a word that stand for the numbers from `first` to `end`, of which it has some. */
static inline uint64_t word_mask(uint32_t word, uint32_t first, uint32_t end) {
    return (first / 64 == word ? UINT64_MAX << first % 64 : UINT64_MAX) &
           (end / 64 == word ? ~(UINT64_MAX << end % 64) : UINT64_MAX);
}

/* The members of a word from `first` to `end`. A NULL set has every vertex. */
static inline uint64_t vertex_set_word(const vertex_set *set, uint32_t word, uint32_t first,
                                       uint32_t end) {
    return (set ? __atomic_load_n(&set->vertices[word], __ATOMIC_RELAXED) : UINT64_MAX) &
           word_mask(word, first, end);
}

/* The first member from `first` to `end`, or at least `end`; and how many there are. */
uint32_t vertex_set_next(const vertex_set *set, uint32_t first, uint32_t end);
uint64_t vertex_set_members(const vertex_set *set, uint32_t first, uint32_t end);

/* About how many there are in all, from a word of each block. */
uint64_t vertex_set_estimate(const vertex_set *set);

/* These three read only the upper layers. They give the first vertex from `first` in a word that
 * may have members; how many such words there are; and how many vertices from `*first` take in all
 * the members of a block. */
uint32_t vertex_set_next_word(const vertex_set *set, uint32_t first, uint32_t end);
uint64_t vertex_set_words(const vertex_set *set, uint32_t first, uint32_t end);
uint32_t vertex_set_extent(const vertex_set *set, uint32_t block, uint32_t *first);

/* Lists the spans that may have members, and returns their number. */
uint32_t vertex_set_spans(const vertex_set *set, uint32_t *spans);

/* Lists the members from `first` to `end`, of which there must be room for one more, and returns
 * their number. A NULL set has every vertex. */
uint32_t vertex_set_list(const vertex_set *set, uint32_t first, uint32_t end, uint32_t *members);

void vertex_set_empty_span(const vertex_set *set, uint32_t span);

#endif
