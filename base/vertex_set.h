/* A set of vertices that threads can add to at once, and that is read in rising order in time
 * proportional to its size: a bit for each vertex, under a bit for each word of those, under a
 * flag for each span. A span is also the unit in which threads share out the reading. */
#ifndef WEIR_VERTEX_SET_H
#define WEIR_VERTEX_SET_H

#include "budget.h"

#define SPAN_VERTICES 16384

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
    } else if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit) && /* spares most locked writes */
               __atomic_fetch_or(word, bit, __ATOMIC_RELAXED) == 0 &&
               __atomic_fetch_or(summary, word_bit, __ATOMIC_RELAXED) == 0) {
        __atomic_store_n(span, 1, __ATOMIC_RELAXED);
    }
}

/* These three are for the thread that owns the span. */
void vertex_set_add_rising(const vertex_set *set, const uint32_t *vertices, uint32_t count);

static inline void vertex_set_remove(const vertex_set *set, uint32_t vertex) {
    set->vertices[vertex / 64] &= ~(UINT64_C(1) << vertex % 64);
}

static inline bool vertex_set_has(const vertex_set *set, uint32_t vertex) {
    return set->vertices[vertex / 64] >> vertex % 64 & 1;
}

/* How many vertices from `*first` take in all of a span's members; only upper layers are read. */
uint32_t vertex_set_extent(const vertex_set *set, uint32_t span, uint32_t *first);

/* Lists the spans that may have members, and returns their number. */
uint32_t vertex_set_spans(const vertex_set *set, uint32_t *spans);

/* Moves a span's members to `members`, and returns their number. NULL just drops them. */
uint32_t vertex_set_drain(const vertex_set *set, uint32_t span, uint32_t *members);

#endif
