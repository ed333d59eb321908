/* Gathering pages into reads, and keeping those reads under way. */
#include "walker.h"

#include "context.h"
#include "fail.h"

#define GAP_PAGES 2   /* unwanted pages that cost less than another read */
#define START_EVERY 4 /* reads started by one system call */
#define READ_BYTES ((size_t)READ_PAGES * PAGE_BYTES)

typedef struct walker_team {
    arena arena;
    unsigned count;
    walker walkers[];
} walker_team;

uint64_t walkers_bytes(unsigned count, unsigned depth) {
    return sizeof(walker_team) + count * (sizeof(walker) + depth * READ_BYTES + PREFETCHER_BYTES);
}

weir_status walkers_create(const weir_graph *graph, page_cache *cache, unsigned count,
                           unsigned depth, walker **created, weir_error *error) {
    walker_team *team = NULL;
    TRY(arena_object(graph->context, sizeof *team + count * sizeof(walker), &team, error));
    *created = team->walkers;
    team->count = count;
    uint8_t *buffers = arena_take(&team->arena, (uint64_t)count * depth, READ_BYTES);
    TRY(arena_check(&team->arena, error));
    for (unsigned i = 0; i < count; i++) {
        team->walkers[i].graph = graph;
        team->walkers[i].cache = cache;
        team->walkers[i].decode = run_decoder_for(graph->context->options.simd);
        team->walkers[i].depth = depth;
        team->walkers[i].buffers = buffers + (size_t)i * depth * READ_BYTES;
    }
    return WEIR_OK;
}

void walkers_free(walker *walkers) {
    if (!walkers)
        return;
    walker_team *team = (walker_team *)((char *)walkers - offsetof(walker_team, walkers));
    for (unsigned i = 0; i < team->count; i++)
        prefetcher_free(walkers[i].prefetcher);
    arena_release(&team->arena);
}

static uint64_t page_in_file(const walker *walker, uint32_t page) {
    return walker->graph->header.sections[walker->section].first_page + page;
}

weir_status walker_fail_list(const walker *walker, uint32_t page, weir_error *error) {
    return store_damaged(walker->graph,
                         walker->section == SECTION_LISTS ? "an out-list is malformed"
                                                          : "an in-list is malformed",
                         page_in_file(walker, page) * PAGE_BYTES, error);
}

static weir_status finish_oldest(walker *walker, weir_error *error) {
    size_t slot = walker->oldest++ % walker->depth;
    struct page_read *read = &walker->reads[slot];
    TRY(weir_check_cancelled(walker->graph->context, error));
    TRY(prefetcher_claim(walker->prefetcher, error));
    for (const page_stop *stop = read->stops; stop < read->stops + read->count; stop++) {
        const uint8_t *bytes = walker->buffers + slot * READ_BYTES +
                               (size_t)(stop->page - read->stops->page) * PAGE_BYTES;
        TRY(store_check_page(walker->graph, bytes, page_in_file(walker, stop->page), error));
        if (walker->cache)
            page_cache_offer(walker->cache, page_in_file(walker, stop->page), stop->worth, bytes);
        TRY(walker->visit(walker, bytes, *stop, error));
    }
    read->count = 0;
    return WEIR_OK;
}

/* Queues the read being gathered, and frees a place for the next. */
static weir_status queue_read(walker *walker, weir_error *error) {
    if (!walker->prefetcher)
        TRY(prefetcher_create(walker->graph->context, &walker->prefetcher, error));
    size_t slot = walker->next++ % walker->depth;
    const struct page_read *read = &walker->reads[slot];
    prefetcher_read(
        walker->prefetcher, &walker->graph->file,
        page_in_file(walker, read->stops->page) * PAGE_BYTES, walker->buffers + slot * READ_BYTES,
        (size_t)(read->stops[read->count - 1].page + 1 - read->stops->page) * PAGE_BYTES);
    if (walker->next % START_EVERY == 0)
        TRY(prefetcher_start(walker->prefetcher, error));
    return walker->next - walker->oldest == walker->depth ? finish_oldest(walker, error) : WEIR_OK;
}

weir_status walker_want(walker *walker, page_stop stop, weir_error *error) {
    const uint8_t *cached =
        walker->cache ? page_cache_find(walker->cache, page_in_file(walker, stop.page)) : NULL;
    if (cached)
        return walker->visit(walker, cached, stop, error);
    struct page_read *read = &walker->reads[walker->next % walker->depth];
    if (read->count > 0 && (stop.page - read->stops[read->count - 1].page - 1 > GAP_PAGES ||
                            stop.page - read->stops->page >= READ_PAGES)) {
        TRY(queue_read(walker, error));
        read = &walker->reads[walker->next % walker->depth];
    }
    read->stops[read->count++] = stop;
    return WEIR_OK;
}

weir_status walker_start(walker *walker, weir_error *error) {
    if (walker->reads[walker->next % walker->depth].count > 0)
        TRY(queue_read(walker, error));
    return walker->oldest < walker->next ? prefetcher_start(walker->prefetcher, error) : WEIR_OK;
}

weir_status walker_finish(walker *walker, weir_error *error) {
    if (walker->reads[walker->next % walker->depth].count > 0)
        TRY(queue_read(walker, error));
    while (walker->oldest < walker->next)
        TRY(finish_oldest(walker, error));
    return WEIR_OK;
}
