/* Ids as opaque keys, whose byte order is the ids' order. In a graph with any text id, a key is a
 * name or the decimal spelling of a number. Otherwise it is a number's 8 bytes, highest first.
 *
 * A table numbers distinct keys in the order that they come. It is one thread's, and never grows.
 */
#ifndef WEIR_KEY_TABLE_H
#define WEIR_KEY_TABLE_H

#include "decimal.h"
#include "spool.h"

#define KEYS_AT_ONCE 64

/* Walks a batch's sources and then its targets. Start with `first` and `count` at 0. */
typedef struct some_keys {
    size_t first, count;
    text_span keys[KEYS_AT_ONCE];
    char spellings[KEYS_AT_ONCE][DECIMAL_BYTES];
} some_keys;

/* False at the end of the batch. */
bool keys_next(some_keys *some, const edge_batch *batch, bool text);

typedef struct key_room {
    uint64_t keys;
    uint64_t words; /* of 8 bytes, that they take in the heap */
} key_room;

#define KEY_PLACE_BITS 26 /* a heap has fewer words than that counts */

/* A key in the heap is a word of its number << 16 | its length, then its bytes, then zeros to a
 * whole word. */
static inline uint64_t key_words(text_span key) {
    return 1 + divide_up((uint64_t)(key.end - key.start), 8);
}

static inline text_span key_in_heap(const uint64_t *entry) {
    return (text_span){(const char *)(entry + 1), (const char *)(entry + 1) + (uint16_t)*entry};
}

typedef struct key_table {
    key_room room, used;
    uint64_t *heap;
    uint32_t *slots; /* two for each key: 0, or bits of the hash over 1 + its place in the heap */
    void *spare;     /* the caller's */
} key_table;

/* What a table takes, with `spare` bytes for each key. */
static inline uint64_t key_table_bytes(key_room room, size_t spare) {
    return 8 * room.words + (8 + spare) * room.keys;
}

/* Makes an empty table in `memory`. */
void key_table_start(key_table *table, key_room room, uint64_t *memory);

static inline bool key_table_fits(const key_table *table, key_room more) {
    return table->used.keys + more.keys <= table->room.keys &&
           table->used.words + more.words <= table->room.words;
}

/* Finds or adds up to KEYS_AT_ONCE keys, which must fit, overlapping their cache misses. */
void key_table_add(key_table *table, const text_span *keys, size_t count, uint64_t *numbers);

#define KEY_SORT_BYTES 32 /* of the spare, for each key */

/* Fills the spare with a record for each key, in their byte order: a word of no meaning, and its
 * place in the heap. It fails as a sort does. */
weir_status key_table_sort(const weir_context *context, const key_table *table, weir_error *error);

static inline const uint64_t *key_table_sorted(const key_table *table, size_t rank) {
    return table->heap + ((const uint64_t *)table->spare)[2 * rank + 1];
}

#endif
