/* Linear probing over a heap of keys, and sorting them eight bytes at a time. */
#include "key_table.h"

#include "context.h"
#include "fail.h"
#include "sort.h"

#include <string.h>
#include <xxhash.h>

bool keys_next(some_keys *some, const edge_batch *batch, bool text) {
    size_t first = some->first += some->count;
    bool sources = first < batch->count;
    size_t start = sources ? first : first - batch->count;
    if (!sources && (batch->vertices_only || start == batch->count))
        return false;
    const uint64_t *ids = (sources ? batch->sources : batch->targets) + start;
    size_t count = some->count = MIN(batch->count - start, KEYS_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        char *bytes = some->spellings[i];
        uint64_t swapped = __builtin_bswap64(ids[i]);
        some->keys[i] = batch->named ? batch_name(batch, ids[i])
                        : text       ? (text_span){bytes, decimal_integer(bytes, ids[i])}
                                     : (text_span){bytes, mempcpy(bytes, &swapped, sizeof swapped)};
    }
    return true;
}

void key_table_start(key_table *table, key_room room, uint64_t *memory) {
    *table = (key_table){room,
                         {0},
                         memory,
                         memset(memory + room.words, 0, 8 * room.keys),
                         memory + room.words + room.keys};
}

static uint64_t place_of(uint32_t held) {
    return held % (1U << KEY_PLACE_BITS) - 1;
}

/* A call would cost more than comparing most keys. */
static bool is_same(const uint64_t *words, const char *bytes, size_t length) {
    uint64_t differences = 0, own = 0, other = 0;
    for (size_t at = 0; length >= 8 && at < length; at += 8, differences |= own ^ other) {
        memcpy(&own, (const char *)words + MIN(at, length - 8), 8);
        memcpy(&other, bytes + MIN(at, length - 8), 8);
    }
    return length >= 8 ? differences == 0 : memcmp(words, bytes, length) == 0;
}

static uint64_t probe(key_table *table, text_span key, uint32_t tag, uint64_t slot) {
    size_t length = (size_t)(key.end - key.start);
    for (uint32_t held; (held = table->slots[slot]);
         slot = slot + 1 < 2 * table->room.keys ? slot + 1 : 0) {
        const uint64_t *entry = table->heap + place_of(held);
        if ((held ^ tag) >> KEY_PLACE_BITS == 0 && (uint16_t)*entry == length &&
            is_same(entry + 1, key.start, length))
            return *entry >> 16;
    }
    uint64_t *entry = table->heap + table->used.words;
    table->slots[slot] = tag | (uint32_t)(table->used.words + 1);
    table->used.words += key_words(key);
    table->heap[table->used.words - 1] = 0;
    *entry = table->used.keys << 16 | length;
    memcpy(entry + 1, key.start, length);
    return table->used.keys++;
}

void key_table_add(key_table *table, const text_span *keys, size_t count, uint64_t *numbers) {
    uint32_t tags[KEYS_AT_ONCE];
    uint64_t *slots = numbers;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = XXH3_64bits(keys[i].start, (size_t)(keys[i].end - keys[i].start));
        tags[i] = (uint32_t)hash << KEY_PLACE_BITS;
        slots[i] = (hash >> 32) * 2 * table->room.keys >> 32;
        __builtin_prefetch(&table->slots[slots[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t held = table->slots[slots[i]];
        __builtin_prefetch(table->heap +
                           (held && (held ^ tags[i]) >> KEY_PLACE_BITS == 0 ? place_of(held) : 0));
    }
    for (size_t i = 0; i < count; i++)
        numbers[i] = probe(table, keys[i], tags[i], slots[i]);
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
            } else if (end - start > 1) {
                TRY(sort_from(context, heap, records + 2 * start, spare, end - start, depth + 1,
                              error));
            }
        }
        records = majority;
        count = majority_count;
    }
    return WEIR_OK;
}

weir_status key_table_sort(const weir_context *context, const key_table *table, weir_error *error) {
    uint64_t *records = table->spare;
    size_t count = table->used.keys;
    for (uint64_t i = 0, place = 0; i < count; place += key_words(key_in_heap(table->heap + place)))
        records[2 * i++ + 1] = place;
    return sort_from(context, table->heap, records, records + 2 * count, count, 1, error);
}
