/* Linear probing over a heap of keys, and sorting them eight bytes at a time. */
#include "key_table.h"

#include "context.h"
#include "fail.h"
#include "sort.h"

#include <string.h>

__extension__ typedef unsigned __int128 uint128;

uint64_t key_hash(text_span key) {
    return store_checksum(key.start, (size_t)(key.end - key.start), 0);
}

void key_table_take(key_table *table, key_room room, arena *arena) {
    *table = (key_table){.room = room};
    table->slots = arena_take(arena, key_slots(room), sizeof(uint64_t));
    table->heap = arena_take(arena, room.words, sizeof(uint64_t));
}

/* Copies a key to the heap, and returns 1 + its place, or 0 if there is no room. */
static uint64_t keep(key_table *table, text_span key) {
    uint64_t words = key_words(key);
    uint64_t place = atomic_fetch_add(&table->words, words);
    if (place + words > table->room.words || table->keys >= table->room.keys)
        return 0;
    memcpy(table->heap + place + 1, key.start, (size_t)(key.end - key.start));
    return place + 1;
}

static bool probe(key_table *table, text_span key, uint64_t hash, uint64_t *slot) {
    uint64_t slots = key_slots(table->room);
    uint64_t tag = hash << KEY_PLACE_BITS;
    size_t length = (size_t)(key.end - key.start);
    for (uint64_t kept = 0;; *slot = *slot + 1 < slots ? *slot + 1 : 0) {
        uint64_t held = atomic_load_explicit(&table->slots[*slot], memory_order_acquire);
        if (!held) {
            kept = kept ? kept : keep(table, key);
            if (!kept)
                return false;
            table->heap[kept - 1] = *slot << 16 | length;
            if (atomic_compare_exchange_strong(&table->slots[*slot], &held, tag | kept)) {
                table->keys++;
                return true;
            }
        }
        const uint64_t *entry = table->heap + key_place(held);
        if ((held ^ tag) >> KEY_PLACE_BITS == 0 && (uint16_t)*entry == length &&
            memcmp(entry + 1, key.start, length) == 0)
            return true;
    }
}

bool key_table_add(key_table *table, const text_span *keys, size_t count, uint64_t *slots) {
    uint64_t hashes[KEYS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = key_hash(keys[i]);
        slots[i] = (uint64_t)((uint128)hashes[i] * key_slots(table->room) >> 64);
        __builtin_prefetch((const void *)&table->slots[slots[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t held = atomic_load_explicit(&table->slots[slots[i]], memory_order_relaxed);
        __builtin_prefetch(table->heap + (held ? key_place(held) : 0));
    }
    for (size_t i = 0; i < count; i++)
        if (!probe(table, keys[i], hashes[i], &slots[i]))
            return false;
    return true;
}

weir_status key_table_list(const weir_context *context, const key_table *table, uint64_t *records,
                           weir_error *error) {
    for (uint64_t slot = 0, count = 0; slot < key_slots(table->room); slot++) {
        TRY(context_check_at(context, slot, error));
        uint64_t held = atomic_load_explicit(&table->slots[slot], memory_order_relaxed);
        if (held)
            records[2 * count++ + 1] = key_place(held);
    }
    return WEIR_OK;
}

/* The keys agree before word `depth`. They are distinct, and either all as long or free of NULs, so
 * they part in the end. The largest group is left to the loop, which keeps the recursion shallow.
 */
// NOLINTNEXTLINE(misc-no-recursion)
static weir_status sort_from(const weir_context *context, const uint64_t *heap, uint64_t *records,
                             uint64_t *spare, size_t count, uint64_t depth, weir_error *error) {
    for (; count > 1; depth++) {
        TRY(context ? weir_check_cancelled(context, error) : WEIR_OK);
        for (size_t i = 0; i < count; i++) {
            TRY(context_check_at(context, i, error));
            const uint64_t *entry = heap + records[2 * i + 1];
            records[2 * i] =
                depth < key_words(key_in_heap(entry)) ? __builtin_bswap64(entry[depth]) : 0;
        }
        TRY(sort_by_key(context, records, spare, count, error));
        uint64_t *majority = records;
        size_t majority_count = 0;
        for (size_t start = 0, end = 1; start < count; start = end++) {
            while (end < count && records[2 * end] == records[2 * start])
                end++;
            if (end - start > count / 2) {
                majority = records + 2 * start;
                majority_count = end - start;
            } else {
                TRY(sort_from(context, heap, records + 2 * start, spare, end - start, depth + 1,
                              error));
            }
        }
        records = majority;
        count = majority_count;
    }
    return WEIR_OK;
}

weir_status key_table_sort(const weir_context *context, const uint64_t *heap, uint64_t *records,
                           uint64_t *spare, size_t count, weir_error *error) {
    return sort_from(context, heap, records, spare, count, 1, error);
}
