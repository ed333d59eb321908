/* Filling the page cache's slots, and replacing the least of a few at a time. */
#include "page_cache.h"

#include <string.h>

#define SLOT_BYTES (PAGE_BYTES + sizeof(uint64_t))
#define TRIES 8 /* slots looked at for one page */

/* Rounds have 32 bits. Time stops at the last, and the cache then keeps what it has. */
#define LAST_ROUND UINT32_MAX

uint64_t page_cache_bytes(uint64_t pages, uint64_t slots) {
    return slots ? pages * sizeof(uint64_t) + slots * SLOT_BYTES : 0;
}

void page_cache_take(page_cache *cache, arena *arena, uint64_t first_page, uint64_t pages,
                     uint64_t bytes) {
    uint64_t entry_bytes = pages * sizeof *cache->entries;
    cache->first_page = first_page;
    cache->slots = (uint32_t)MIN((MAX(bytes, entry_bytes) - entry_bytes) / SLOT_BYTES, UINT32_MAX);
    if (cache->slots == 0)
        return;
    cache->entries = arena_take(arena, entry_bytes, 1);
    cache->owners = arena_take(arena, cache->slots, sizeof *cache->owners);
    cache->bytes = arena_take(arena, cache->slots, PAGE_BYTES);
}

void page_cache_tick(page_cache *cache) {
    cache->round += cache->round < LAST_ROUND;
}

/* Returns a slot that is now the caller's, or `slots`. */
static uint32_t vacate(page_cache *cache, uint64_t hand, uint64_t below) {
    uint32_t best = cache->slots;
    uint64_t best_page = 0, best_entry = 0;
    for (uint64_t i = 0; i < TRIES; i++) {
        uint32_t slot = (uint32_t)(mix_bits(hand * TRIES + i) % cache->slots);
        uint64_t owner = atomic_load_explicit(&cache->owners[slot], memory_order_relaxed);
        uint64_t entry = cache->entries[owner >> 16], used = entry >> 32;
        if ((uint32_t)entry == slot + 1 && used < cache->round && used + (uint16_t)owner < below) {
            below = used + (uint16_t)owner;
            best = slot;
            best_page = owner >> 16;
            best_entry = entry;
        }
    }
    return best < cache->slots &&
                   atomic_compare_exchange_strong(&cache->entries[best_page], &best_entry, 0)
               ? best
               : cache->slots;
}

void page_cache_offer(page_cache *cache, uint64_t page, uint16_t worth, const uint8_t *bytes) {
    page -= cache->first_page;
    /* An entry with a round and no slot keeps other workers from adding the same page. */
    uint64_t absent = 0, now = cache->round << 32;
    if (cache->slots == 0 || worth == 0 ||
        !atomic_compare_exchange_strong(&cache->entries[page], &absent, now))
        return;
    atomic_store_explicit(&cache->missed, true, memory_order_relaxed);
    uint64_t hand = cache->hand++;
    uint32_t slot =
        hand < cache->slots ? (uint32_t)hand : vacate(cache, hand, cache->round + worth);
    if (slot < cache->slots) {
        atomic_store_explicit(&cache->owners[slot], page << 16 | worth, memory_order_relaxed);
        memcpy(cache->bytes + (size_t)slot * PAGE_BYTES, bytes, PAGE_BYTES);
    }
    cache->entries[page] = slot < cache->slots ? now | (slot + 1) : 0;
}
