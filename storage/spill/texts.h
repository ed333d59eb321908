/* A text for each position, such as a name or a label, in arrays that may be paged. */
#ifndef WEIR_TEXTS_H
#define WEIR_TEXTS_H

#include "array.h"

typedef struct text_span {
    const char *start, *end;
} text_span;

/* A zeroed table has nothing, and can be freed. */
typedef struct text_table {
    entry_array *places; /* by position: a text_place */
    entry_array *bytes;  /* the texts, in entries of TEXT_ENTRY_BYTES that they may straddle */
    uint64_t size;

    /* If either is paged, a batch of texts in memory. */
    arena arena;
    uint32_t capacity; /* the most that it is worth asking for at once */
    uint32_t most;
    uint64_t *fetched; /* their places in `room` */
    char *room;
    uint64_t room_bytes;
} text_table;

_Static_assert(WEIR_MAX_NAME <= UINT16_MAX, "a text's length must fit its place");

static inline uint64_t text_place(uint64_t offset, uint64_t length) {
    return offset << 16 | length;
}

#define TEXT_ENTRY_BYTES 128

/* Makes a table with room for `size` bytes, for the caller to fill. Free it even after a failure.
 */
weir_status texts_create(text_table *table, const weir_graph *graph, uint64_t size,
                         weir_error *error);
void texts_free(text_table *table);

static inline bool texts_are_paged(const text_table *table) {
    return table->places && (table->places->pages || table->bytes->pages);
}

/* Gives a paged table a batch of about `bytes`, with room for three texts at least. The caller may
 * count on 8 of those bytes for each text of its capacity. */
weir_status texts_take_batch(text_table *table, uint64_t bytes, weir_error *error);

/* Brings the texts at some positions into the batch, in one pass over the table, and cuts `*count`
 * to those that fit. A position past the last has an empty text. */
weir_status texts_fetch(text_table *table, const uint32_t *positions, uint32_t *count,
                        weir_error *error);

/* The text at a position, which is number `slot` of the batch if there is one. */
static inline text_span texts_get(const text_table *table, uint64_t slot, uint32_t position) {
    uint64_t place = table->fetched ? table->fetched[slot]
                     : position < table->places->count
                         ? ((const uint64_t *)table->places->bytes)[position]
                         : 0;
    const char *start =
        (table->fetched ? table->room : (const char *)table->bytes->bytes) + (place >> 16);
    return (text_span){start, start + (uint16_t)place};
}

#endif
