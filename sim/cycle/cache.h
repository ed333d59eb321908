/* The tags of a sectored, set-associative cache. It holds no data and knows no time. */
#ifndef WEIR_SIM_CACHE_H
#define WEIR_SIM_CACHE_H

#include "arithmetic.h"
#include "timing/policies.h"
#include "weir.h"

typedef struct cache_line {
    uint32_t present, dirty; /* sectors; one that is on its way is present */
    struct request *fetches; /* those on their way */
    uint64_t filler;         /* for sampling: the untimed group that last missed here */
    uint8_t stage;           /* for stream.c: the one that brought it in */
} cache_line;

typedef struct tag_cache {
    const cache_policy *policy;
    uint64_t sets, ways, clock;
    uint64_t *tags; /* line numbers, of which none is 0 */
    uint64_t *ranks;
    cache_line *lines;
} tag_cache;

typedef struct eviction {
    uint64_t line;
    uint32_t dirty;
} eviction;

/* Adjacent ways, or SMs. */
typedef struct portion {
    uint64_t first, count;
} portion;

static inline bool portion_has(portion portion, uint64_t place) {
    return place - portion.first < portion.count;
}

/* A zeroed cache may be freed. */
weir_status tags_open(tag_cache *cache, uint64_t lines, uint64_t ways, uint64_t policy,
                      weir_error *error);
void tags_free(tag_cache *cache);

/* Finds the line in any way, or makes room for it, with no sectors, in one of `ways`. */
cache_line *tags_use_within(tag_cache *cache, uint64_t line, unsigned addresses, portion ways,
                            eviction *evicted);

static inline cache_line *tags_use(tag_cache *cache, uint64_t line, unsigned addresses,
                                   eviction *evicted) {
    return tags_use_within(cache, line, addresses, (portion){0, cache->ways}, evicted);
}

/* A GPU's tags do not fit the host's caches. This starts fetching those that a use will read. */
void tags_expect(const tag_cache *cache, uint64_t line);

/* Drops the lines from `first` to `last`, dirty or not. */
void tags_drop(tag_cache *cache, uint64_t first, uint64_t last);

static inline void tags_drop_at(tag_cache *cache, uint64_t place) {
    cache->tags[place] = cache->ranks[place] = 0;
    cache->lines[place] = (cache_line){0};
}

/* One of `count` places. Neighbours get different ones, and no stride favours any. A buffer starts
 * a lap of the places, since the numbers of its lines and rows start with 20 zero bits or more. */
static inline uint64_t scatter(uint64_t number, uint64_t count) {
    uint32_t low = number % (1U << 20), lap = low / (uint32_t)count;
    uint64_t place = low - lap * count + ((mix_bits(number - low + lap) >> 32) * count >> 32);
    return place < count ? place : place - count;
}

#endif
