/* Bringing pages of a store to one worker. A page that is cached is visited at once. Those that are
 * not share reads with their neighbours, and are visited in order as the reads arrive. */
#ifndef WEIR_WALKER_H
#define WEIR_WALKER_H

#include "list_index.h"
#include "page_cache.h"
#include "prefetcher.h"

#define READ_PAGES 16  /* the most in one read */
#define STRIP_PAGES 32 /* that a worker takes at a time */

/* The most arcs in a batch. */
#define WALKER_ARCS (1024 + RUN_ROOM)

typedef struct walker walker;

/* A page of the section at hand, and whatever its visitor needs to know. */
typedef struct page_stop {
    uint32_t page, token;
    uint16_t worth; /* of keeping it, as for page_cache_offer */
} page_stop;

typedef weir_status page_visitor(walker *walker, const uint8_t *bytes, page_stop stop,
                                 weir_error *error);

struct walker {
    const weir_graph *graph;
    page_cache *cache; /* or NULL */
    run_decoder *decode;
    /* These three change only between walks. */
    section section;
    page_visitor *visit;
    const void *data;

    prefetcher *prefetcher; /* once it has been needed */
    unsigned depth;
    uint8_t *buffers;
    uint64_t oldest, next; /* reads; the next is being gathered if it has stops */
    struct page_read {
        page_stop stops[READ_PAGES];
        unsigned count;
    } reads[PREFETCH_DEPTH];

    uint8_t *strays; /* the end of those that it has kept in a push, or NULL if some were lost */
    uint64_t arcs;   /* decoded in a walk, and not yet counted in the context */
    size_t count;    /* of a batch of them */
    uint32_t sources[WALKER_ARCS], targets[WALKER_ARCS];
    double weights[WALKER_ARCS];
};

uint64_t walkers_bytes(unsigned count, unsigned depth);

/* Each has up to `depth` reads under way. The caller frees `*created` even after a failure. */
weir_status walkers_create(const weir_graph *graph, page_cache *cache, unsigned count,
                           unsigned depth, walker **created, weir_error *error);
void walkers_free(walker *walkers);

weir_status walker_want(walker *walker, page_stop stop, weir_error *error);

/* Starts every read that is wanted, without waiting. */
weir_status walker_start(walker *walker, weir_error *error);

/* Visits all that was wanted. */
weir_status walker_finish(walker *walker, weir_error *error);

weir_status walker_fail_list(const walker *walker, uint32_t page, weir_error *error);

/* Adds the next run of a list to a batch of `*size`, which must have room for one. */
TEMPLATE bool walker_decode(walker *walker, list_reader *reader, uint32_t vertices, bool weights,
                            size_t *size) {
    size_t at = *size, count = 0;
    bool sound = list_read_run(reader, walker->decode, vertices, walker->targets + at,
                               weights ? walker->weights + at : NULL, &count);
    size_t i = 0;
    do /* whole groups, for fewer branches */
        for (size_t end = i + RUN_SLACK; i < end; i++)
            walker->sources[at + i] = reader->vertex;
    while (i < count);
    *size += count;
    return sound;
}

static inline bool walker_is_full(size_t size) {
    return size >= WALKER_ARCS - RUN_ROOM;
}

#endif
