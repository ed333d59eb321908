/* Taking a graph's cache from the idle pool and putting it back, and filling it ahead of need. */
#include "graph_cache.h"

#include "context.h"
#include "fail.h"
#include "team.h"

/* Steps that each wait for a few pages would soon have paid for reading them all. A wait costs
 * about as much as reading half of this. */
#define STALL_BYTES MIB

struct graph_cache {
    idle_memory idle;
    weir_graph *graph;
    unsigned sections, main;
    uint64_t bytes;  /* for pages */
    uint64_t stalls; /* or UINT64_MAX once the main sections have been read whole */
    list_index indexes[LIST_SIDES];
    bool loaded[LIST_SIDES];
    page_cache pages;
    walker *walkers; /* while they are reading those */
};

static uint64_t count_pages(const weir_graph *graph, unsigned sections) {
    uint64_t pages = 0;
    for (section section = 0; section < SECTIONS; section++)
        pages += sections >> section & 1 ? store_pages(section, store_bytes(graph, section)) : 0;
    return pages;
}

/* From the first of the sections to the last. */
static unsigned spanned(unsigned sections) {
    return sections ? (1U << bit_width(sections)) - (sections & -sections) : 0;
}

uint64_t graph_cache_least_bytes(const weir_graph *graph, unsigned sections) {
    uint64_t bytes = sizeof(graph_cache);
    for (list_side side = 0; side < LIST_SIDES; side++)
        bytes += sections >> lists_section(side) & 1 ? list_index_bytes(graph, side) : 0;
    return bytes;
}

uint64_t graph_cache_bytes(const weir_graph *graph, unsigned sections) {
    return page_cache_bytes(count_pages(graph, spanned(sections)), count_pages(graph, sections));
}

weir_status graph_cache_take(weir_graph *graph, unsigned sections, unsigned main, uint64_t bytes,
                             graph_cache **taken, weir_error *error) {
    graph_cache *cache = *taken = (graph_cache *)budget_wake(graph->context, graph);
    uint64_t allowed = bytes + graph_cache_least_bytes(graph, sections);
    if (cache && (sections & ~cache->sections) == 0 && cache->bytes >= bytes / 4 * 3 &&
        cache->bytes + graph_cache_least_bytes(graph, cache->sections) <= allowed)
        return WEIR_OK;
    if (cache)
        arena_release(&cache->idle.arena);
    TRY(arena_object(graph->context, sizeof *cache, taken, error));
    cache = *taken;
    cache->graph = graph;
    cache->main = main;
    cache->bytes = bytes;
    page_cache_take(&cache->pages, &cache->idle.arena,
                    graph->header.sections[__builtin_ctz(sections)].first_page,
                    count_pages(graph, spanned(sections)), bytes);
    cache->pages.roomy = cache->pages.slots >= count_pages(graph, main);
    TRY(arena_check(&cache->idle.arena, error));
    cache->sections = sections;
    return WEIR_OK;
}

void graph_cache_give_back(graph_cache *cache) {
    if (cache)
        budget_idle(&cache->idle, cache->graph);
}

page_cache *graph_cache_pages(graph_cache *cache) {
    return &cache->pages;
}

weir_status graph_cache_index(graph_cache *cache, list_side side, const list_index **index,
                              weir_error *error) {
    *index = &cache->indexes[side];
    if (cache->loaded[side])
        return WEIR_OK;
    weir_status status =
        list_index_load(&cache->indexes[side], cache->graph, side, &cache->idle.arena, error);
    cache->loaded[side] = status == WEIR_OK;
    if (status != WEIR_OK)
        cache->sections = 0; /* so that it is not taken again */
    return status;
}

static weir_status ignore_page(walker *walker, const uint8_t *bytes, page_stop stop,
                               weir_error *error) {
    (void)walker, (void)bytes, (void)stop, (void)error;
    return WEIR_OK;
}

static weir_status read_ahead_task(team *team, unsigned worker, void *data, weir_error *error) {
    const graph_cache *cache = data;
    walker *walker = &cache->walkers[worker];
    uint64_t pages = count_pages(cache->graph, 1U << walker->section);
    walker->visit = ignore_page;
    for (uint64_t first; (first = team_claim(team) * STRIP_PAGES) < pages;)
        for (uint64_t page = first; page < MIN(first + STRIP_PAGES, pages); page++)
            TRY(walker_want(walker, (page_stop){(uint32_t)page, .worth = 1}, error));
    return walker_finish(walker, error);
}

weir_status graph_cache_start_step(graph_cache *cache, walker *walkers, unsigned workers,
                                   weir_error *error) {
    page_cache *pages = &cache->pages;
    page_cache_tick(pages);
    if (!pages->roomy || !pages->missed || cache->stalls == UINT64_MAX)
        return WEIR_OK;
    pages->missed = false;
    if (++cache->stalls * STALL_BYTES < count_pages(cache->graph, cache->main) * PAGE_BYTES ||
        cache->stalls < READ_PAGES)
        return WEIR_OK;
    cache->stalls = UINT64_MAX;
    cache->walkers = walkers;
    for (unsigned sections = cache->main; sections; sections &= sections - 1) {
        for (unsigned worker = 0; worker < workers; worker++)
            walkers[worker].section = (section)__builtin_ctz(sections);
        TRY(team_run(cache->graph->context, workers, read_ahead_task, cache, error));
    }
    return WEIR_OK;
}
