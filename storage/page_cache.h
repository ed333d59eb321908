/* A cache of a file's pages that workers share without a lock. Time passes in rounds, and a page
 * that is used in a round stays for the rest of it. */
#ifndef WEIR_PAGE_CACHE_H
#define WEIR_PAGE_CACHE_H

#include "budget.h"
#include "format.h"

#include <stdatomic.h>

typedef struct page_cache {
    uint64_t first_page; /* of those that it may hold */
    /* For each of those: the round of its last use << 32 | its slot + 1. 0 if it is not here. */
    _Atomic uint64_t *entries;
    _Atomic uint64_t *owners; /* for each slot: its page, less the first, << 16 | its worth */
    uint8_t *bytes;
    uint32_t slots;
    bool roomy; /* it has a slot for every page that is much used */
    uint64_t round;
    _Atomic uint64_t hand;
    atomic_bool missed; /* in this round */
} page_cache;

/* The size of a cache of so many slots, for some of `pages` pages. */
uint64_t page_cache_bytes(uint64_t pages, uint64_t slots);

/* Takes at most `bytes` from the arena. A cache with no slots works, and holds nothing. */
void page_cache_take(page_cache *cache, arena *arena, uint64_t first_page, uint64_t pages,
                     uint64_t bytes);

/* Starts a round, while no worker is using the cache. */
void page_cache_tick(page_cache *cache);

/* The page's bytes, which last until the round ends, or NULL. */
static inline const uint8_t *page_cache_find(page_cache *cache, uint64_t page) {
    if (cache->slots == 0)
        return NULL;
    _Atomic uint64_t *place = &cache->entries[page - cache->first_page];
    uint64_t entry = atomic_load_explicit(place, memory_order_acquire), now = cache->round << 32;
    while ((uint32_t)entry && entry < now &&
           !atomic_compare_exchange_weak(place, &entry, now | (uint32_t)entry))
        ;
    return (uint32_t)entry ? cache->bytes + (size_t)((uint32_t)entry - 1) * PAGE_BYTES : NULL;
}

/* Keeps a copy of a page, if that is better than one that it has. A page's `worth` is how many
 * rounds more recent than it is that it counts as. One of no worth is never kept. */
void page_cache_offer(page_cache *cache, uint64_t page, uint16_t worth, const uint8_t *bytes);

#endif
