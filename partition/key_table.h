/* A hash table of keys that threads fill at once, with no lock. It never grows, so its size is
 * estimated first. A key is known by its slot. */
#ifndef WEIR_KEY_TABLE_H
#define WEIR_KEY_TABLE_H

#include "keys.h"

#include <stdatomic.h>

typedef struct key_room {
    uint64_t keys;
    uint64_t words; /* of 8 bytes, that they take in the heap */
} key_room;

/* A key in the heap is a word of its slot << 16 | its length, then its bytes, then zeros to a
 * whole word. */
static inline uint64_t key_words(text_span key) {
    return 1 + divide_up((uint64_t)(key.end - key.start), 8);
}

static inline text_span key_in_heap(const uint64_t *entry) {
    return (text_span){(const char *)(entry + 1), (const char *)(entry + 1) + (uint16_t)*entry};
}

static inline uint64_t key_slots(key_room room) {
    return room.keys + room.keys / 2 + WEIR_MAX_THREADS + 1;
}

#define KEY_PLACE_BITS 40

typedef struct key_table {
    key_room room;
    _Atomic uint64_t *slots; /* 0, or bits of the hash over 1 + the key's place in the heap */
    uint64_t *heap;
    _Atomic uint64_t keys, words;
} key_table;

static inline uint64_t key_place(uint64_t slot_value) {
    return slot_value % (UINT64_C(1) << KEY_PLACE_BITS) - 1;
}

uint64_t key_hash(text_span key);

/* Takes an empty table from `arena`, which the caller checks. */
void key_table_take(key_table *table, key_room room, arena *arena);

/* Finds or adds up to KEYS_AT_ONCE keys, overlapping their cache misses. False if it is full. */
bool key_table_add(key_table *table, const text_span *keys, size_t count, uint64_t *slots);

/* Sets the second word of a record to each key's place. This and the next fail as a sort does. */
weir_status key_table_list(const weir_context *context, const key_table *table, uint64_t *records,
                           weir_error *error);

/* Sorts records of a spare word and a key's place, into the keys' byte order. */
weir_status key_table_sort(const weir_context *context, const uint64_t *heap, uint64_t *records,
                           uint64_t *spare, size_t count, weir_error *error);

#endif
