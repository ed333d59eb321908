/* Looking up and replacing lines. An empty way has rank 0, so it is taken first. */
#include "cycle/cache.h"

#include "fail.h"

#include <stdlib.h>

weir_status tags_open(tag_cache *cache, uint64_t lines, uint64_t ways, uint64_t policy,
                      weir_error *error) {
    *cache = (tag_cache){.policy = &cache_policies[policy],
                         .sets = lines / ways,
                         .ways = ways,
                         .tags = calloc(lines, sizeof *cache->tags),
                         .ranks = calloc(lines, sizeof *cache->ranks),
                         .lines = calloc(lines, sizeof *cache->lines)};
    return cache->tags && cache->ranks && cache->lines ? WEIR_OK : fail_allocation(error);
}

void tags_free(tag_cache *cache) {
    free(cache->tags);
    free(cache->ranks);
    free(cache->lines);
}

void tags_expect(const tag_cache *cache, uint64_t line) {
    uint64_t first = scatter(line, cache->sets) * cache->ways;
    for (uint64_t place = first; place < first + cache->ways + 8; place += 8) {
        __builtin_prefetch(&cache->tags[MIN(place, first + cache->ways - 1)]);
        __builtin_prefetch(&cache->ranks[MIN(place, first + cache->ways - 1)]);
    }
}

cache_line *tags_use_within(tag_cache *cache, uint64_t line, unsigned addresses, portion ways,
                            eviction *evicted) {
    uint64_t first = scatter(line, cache->sets) * cache->ways, end = first + cache->ways;
    uint64_t place = first;
    while (place < end && cache->tags[place] != line)
        place++;
    *evicted = (eviction){0};
    if (place == end) {
        place = first += ways.first;
        end = first + ways.count;
        for (uint64_t other = first + 1; other < end; other++)
            place = cache->ranks[other] < cache->ranks[place] ? other : place;
        *evicted = (eviction){cache->tags[place], cache->lines[place].dirty};
        uint64_t lowest = cache->ranks[place];
        for (uint64_t other = first; cache->policy->age && other < end; other++)
            cache->ranks[other] = cache->policy->age(cache->ranks[other], lowest);
        tags_drop_at(cache, place);
        cache->tags[place] = line;
    }
    cache->ranks[place] =
        cache->policy->rank((cache_use){++cache->clock, cache->ranks[place], addresses});
    return &cache->lines[place];
}

static void drop_among(tag_cache *cache, uint64_t place, uint64_t count, uint64_t first,
                       uint64_t last) {
    for (; count > 0; count--, place++)
        if (cache->tags[place] && cache->tags[place] >= first && cache->tags[place] <= last)
            tags_drop_at(cache, place);
}

void tags_drop(tag_cache *cache, uint64_t first, uint64_t last) {
    if (last - first >= cache->sets)
        drop_among(cache, 0, cache->sets * cache->ways, first, last);
    else
        for (uint64_t line = first; line <= last; line++)
            drop_among(cache, scatter(line, cache->sets) * cache->ways, cache->ways, line, line);
}
