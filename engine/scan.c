/* Visiting the out-lists of given vertices. A worker walks its share of them as a series of stops,
 * each one vertex in one page. A stop at a cached page is decoded at once. Stops at nearby pages
 * that are not cached share one read, and are walked again when it arrives. */
#include "scan.h"

#include "array.h"
#include "context.h"
#include "fail.h"
#include "page_cache.h"
#include "prefetcher.h"
#include "result.h"
#include "team.h"

#define READ_PAGES 16 /* the most in one read */
#define GAP_PAGES 2   /* unwanted pages that cost less than another read */
#define START_EVERY 8 /* reads started by one system call */
#define AHEAD_VERTICES 32
/* The least lists that repay a worker: where a core's cache can hold much of the graph, and where
 * nearly every vertex is a miss in any case. */
#define WORKER_BYTES (128 * KIB)
#define WORKER_BYTES_UNCACHED (2 * KIB)
#define CACHED_PAGES 4096
#define CROWDED 32 /* vertices in a page, whose neighbours are then likely to be wanted too */

typedef struct stop {
    const uint32_t *vertex; /* in the caller's array */
    uint32_t page;
} stop;

typedef struct page_read {
    stop first;
    size_t stops;
    uint32_t first_page, pages;
    uint32_t wanted; /* a bit for each of those */
} page_read;

typedef struct walker {
    weir_scan *scan;
    prefetcher *prefetcher;
    uint8_t *buffers;
    uint64_t oldest, next; /* reads; the next is being gathered if it has stops */
    page_read reads[PREFETCH_DEPTH];
    uint64_t arcs;
    size_t count;
    uint32_t sources[SCAN_BATCH], targets[SCAN_BATCH];
    double weights[SCAN_BATCH];
} walker;

struct weir_scan {
    arena arena;
    const weir_graph *graph;
    bool weights;
    bool failed;
    list_index index;
    page_cache cache;
    unsigned workers;
    walker *walkers;

    const uint32_t *indexes;
    size_t count, share; /* of those: all, and those of one ticket */
    weir_visitor *visitor;
    void *data;
};

#define READ_BYTES ((size_t)READ_PAGES * PAGE_BYTES)

static uint64_t page_in_file(const weir_scan *scan, uint32_t page) {
    return scan->graph->header.sections[SECTION_LISTS].first_page + page;
}

/* The more vertices a page has, the more often it will be wanted again. */
static uint32_t lease_of(const weir_scan *scan, uint32_t page) {
    return list_page_vertices(&scan->index, page) / 4;
}

static void flush(walker *walker) {
    const weir_scan *scan = walker->scan;
    weir_arcs arcs = {walker->count, walker->sources, walker->targets,
                      scan->weights ? walker->weights : NULL};
    if (arcs.count > 0)
        scan->visitor(scan->data, &arcs);
    walker->arcs += walker->count;
    walker->count = 0;
}

static inline weir_status decode(walker *walker, stop stop, const uint8_t *page,
                                 weir_error *error) {
    const weir_scan *scan = walker->scan;
    uint32_t vertex = *stop.vertex;
    list_reader reader = {0};
    bool sound = list_start(&reader, page, scan->index.entries[stop.page], vertex);
    while (sound && reader.next < reader.end) {
        size_t at = walker->count;
        size_t count = 0;
        sound = list_read_run(&reader, scan->graph->header.vertices, walker->targets + at,
                              scan->weights ? walker->weights + at : NULL, &count);
        for (size_t i = 0; i < count; i += 4) /* whole groups, which become one store each */
            for (size_t j = 0; j < 4; j++)
                walker->sources[at + i + j] = vertex;
        walker->count += count;
        if (sound && walker->count >= SCAN_BATCH - RUN_ARCS) {
            flush(walker);
            TRY(weir_check_cancelled(scan->arena.context, error));
        }
    }
    return sound ? WEIR_OK
                 : store_damaged(scan->graph, "an out-list is malformed",
                                 page_in_file(scan, stop.page) * PAGE_BYTES, error);
}

/* There must be another stop. */
static stop stop_after(const list_index *index, stop stop) {
    stop.page++;
    while (!list_page_has(index, stop.page, *stop.vertex))
        stop.page = list_first_page(index, *++stop.vertex);
    return stop;
}

static weir_status finish_oldest(walker *walker, weir_error *error) {
    weir_scan *scan = walker->scan;
    size_t slot = walker->oldest++ % PREFETCH_DEPTH;
    page_read *read = &walker->reads[slot];
    const uint8_t *buffer = walker->buffers + slot * READ_BYTES;
    TRY(weir_check_cancelled(scan->arena.context, error));
    TRY(prefetcher_claim(walker->prefetcher, error));
    for (uint32_t wanted = read->wanted; wanted; wanted &= wanted - 1) {
        uint32_t page = read->first_page + (uint32_t)__builtin_ctz(wanted);
        const uint8_t *bytes = buffer + (size_t)(page - read->first_page) * PAGE_BYTES;
        TRY(store_check_page(scan->graph, bytes, page_in_file(scan, page), error));
        if (scan->cache.complete || lease_of(scan, page) > 0)
            page_cache_offer(&scan->cache, page, lease_of(scan, page), bytes);
    }
    for (stop stop = read->first;; stop = stop_after(&scan->index, stop)) {
        TRY(decode(walker, stop, buffer + (size_t)(stop.page - read->first_page) * PAGE_BYTES,
                   error));
        if (--read->stops == 0)
            return WEIR_OK;
    }
}

/* Queues the read being gathered, and frees a place for the next. */
static weir_status queue_read(walker *walker, weir_error *error) {
    size_t slot = walker->next++ % PREFETCH_DEPTH;
    const page_read *read = &walker->reads[slot];
    prefetcher_read(walker->prefetcher, &walker->scan->graph->file,
                    page_in_file(walker->scan, read->first_page) * PAGE_BYTES,
                    walker->buffers + slot * READ_BYTES, (size_t)read->pages * PAGE_BYTES);
    if (walker->next % START_EVERY == 0)
        TRY(prefetcher_start(walker->prefetcher, error));
    return walker->next - walker->oldest == PREFETCH_DEPTH ? finish_oldest(walker, error) : WEIR_OK;
}

static void open_read(const weir_scan *scan, page_read *read, stop stop) {
    *read =
        (page_read){.first = stop, .stops = 1, .first_page = stop.page, .pages = 1, .wanted = 1};
    if (scan->cache.complete && list_page_vertices(&scan->index, stop.page) >= CROWDED) {
        read->first_page = stop.page / READ_PAGES * READ_PAGES;
        read->pages = MIN(scan->index.pages - read->first_page, READ_PAGES);
        read->wanted = (1U << read->pages) - 1;
    }
}

static inline weir_status arrive(walker *walker, stop stop, weir_error *error) {
    weir_scan *scan = walker->scan;
    page_read *read = &walker->reads[walker->next % PREFETCH_DEPTH];
    const uint8_t *cached = page_cache_find(&scan->cache, stop.page, lease_of(scan, stop.page));
    if (read->stops > 0) {
        uint32_t place = stop.page - read->first_page;
        if (place < read->pages ||
            (!cached && place < MIN(read->pages + GAP_PAGES + 1, READ_PAGES))) {
            read->pages = MAX(read->pages, place + 1);
            read->wanted |= 1U << place;
            read->stops++;
            return WEIR_OK;
        }
        TRY(queue_read(walker, error));
    }
    if (cached)
        return decode(walker, stop, cached, error);
    open_read(scan, &walker->reads[walker->next % PREFETCH_DEPTH], stop);
    return WEIR_OK;
}

/* Finding a cached list takes four dependent loads. Doing each for several vertices before the next
 * overlaps their misses, which are most of the cost of a road network's rounds. */
static void look_ahead(weir_scan *scan, const uint32_t *vertices, size_t count, uint32_t *pages) {
    const list_index index = scan->index;
    const uint8_t *cached[AHEAD_VERTICES];
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&index.entries[index.groups[vertices[i] / LIST_GROUP]]);
    for (size_t i = 0; i < count; i++) {
        pages[i] = list_first_page(&index, vertices[i]);
        cached[i] = list_page_has(&index, pages[i], vertices[i])
                        ? page_cache_find(&scan->cache, pages[i], lease_of(scan, pages[i]))
                        : NULL;
        if (cached[i])
            __builtin_prefetch(cached[i] +
                               2 * (size_t)(vertices[i] - index.entries[pages[i]].first));
    }
    for (size_t i = 0; i < count; i++) {
        list_reader reader;
        if (cached[i] && list_start(&reader, cached[i], index.entries[pages[i]], vertices[i])) {
            __builtin_prefetch(reader.next);
            __builtin_prefetch(reader.next + 24);
        }
    }
}

static weir_status walk(walker *walker, const uint32_t *vertices, size_t count, weir_error *error) {
    const list_index index = walker->scan->index;
    uint32_t pages[AHEAD_VERTICES];
    look_ahead(walker->scan, vertices, count, pages);
    for (size_t i = 0; i < count; i++)
        for (stop stop = {vertices + i, pages[i]}; list_page_has(&index, stop.page, vertices[i]);
             stop.page++)
            TRY(arrive(walker, stop, error));
    return WEIR_OK;
}

static weir_status visit_task(team *team, unsigned worker, void *data, weir_error *error) {
    weir_scan *scan = data;
    walker *walker = &scan->walkers[worker];
    for (uint64_t ticket;
         team_claim_near(team, worker, divide_up(scan->count, scan->share), &ticket);) {
        uint64_t first = ticket * scan->share;
        TRY(team_check(team, error));
        for (uint64_t end = MIN(first + scan->share, scan->count); first < end;
             first += AHEAD_VERTICES)
            TRY(walk(walker, scan->indexes + first, MIN(end - first, AHEAD_VERTICES), error));
        if (walker->reads[walker->next % PREFETCH_DEPTH].stops > 0)
            TRY(queue_read(walker, error));
    }
    while (walker->oldest < walker->next)
        TRY(finish_oldest(walker, error));
    flush(walker);
    scan->arena.context->arcs += walker->arcs;
    walker->arcs = 0;
    return WEIR_OK;
}

unsigned scan_workers(const weir_scan *scan, uint64_t list_bytes) {
    uint64_t each = scan->index.pages > CACHED_PAGES ? WORKER_BYTES_UNCACHED : WORKER_BYTES;
    return (unsigned)clamp(list_bytes / each, 1, scan->workers);
}

weir_status scan_visit_on(weir_scan *scan, unsigned workers, const uint32_t *indexes, size_t count,
                          weir_visitor *visitor, void *data, weir_error *error) {
    scan->indexes = indexes;
    scan->count = count;
    scan->share = clamp(workers == 1 ? count : count / workers / 8, 1, 4096);
    scan->visitor = visitor;
    scan->data = data;
    page_cache_tick(&scan->cache);
    return team_run(scan->arena.context, workers, visit_task, scan, error);
}

weir_status scan_visit(weir_scan *scan, const uint32_t *indexes, size_t count,
                       weir_visitor *visitor, void *data, weir_error *error) {
    /* So many have enough for every worker, even if each is one short run. */
    uint64_t bytes = count >= scan->workers * WORKER_BYTES / 8
                         ? UINT64_MAX
                         : list_weigh(&scan->index, indexes, count).bytes;
    return scan_visit_on(scan, scan_workers(scan, bytes), indexes, count, visitor, data, error);
}

uint64_t scan_bytes(const weir_graph *graph, unsigned workers) {
    return sizeof(weir_scan) + list_index_bytes(graph) +
           workers * (sizeof(walker) + PREFETCH_DEPTH * READ_BYTES + PREFETCHER_BYTES);
}

weir_status scan_create(const weir_graph *graph, bool weights, unsigned workers,
                        uint64_t cache_bytes, weir_scan **created, weir_error *error) {
    TRY(arena_object(graph->context, sizeof **created, created, error));
    weir_scan *scan = *created;
    arena *arena = &scan->arena;
    scan->graph = graph;
    scan->weights = weights;
    scan->workers = workers;
    scan->walkers = arena_take(arena, workers, sizeof(walker));
    page_cache_take(&scan->cache, arena, list_pages(graph), cache_bytes);
    TRY(arena_check(arena, error));
    for (walker *walker = scan->walkers; walker < scan->walkers + workers; walker++) {
        walker->scan = scan;
        walker->buffers = arena_take(arena, PREFETCH_DEPTH, READ_BYTES);
        TRY(arena_check(arena, error));
        TRY(prefetcher_create(graph->context, &walker->prefetcher, error));
    }
    return list_index_load(&scan->index, graph, arena, error);
}

void scan_free(weir_scan *scan) {
    if (!scan)
        return;
    for (unsigned worker = 0; scan->walkers && worker < scan->workers; worker++)
        prefetcher_free(scan->walkers[worker].prefetcher);
    arena_release(&scan->arena);
}

const list_index *scan_index(const weir_scan *scan) {
    return &scan->index;
}

static weir_status open_scan(weir_graph *graph, weir_scan_options options, weir_scan **scan,
                             weir_error *error) {
    weir_context *context = graph->context;
    TRY(weir_check_reserved(options.reserved, sizeof options.reserved, "weir_scan_options", error));
    TRY(budget_require(context,
                       scan_bytes(graph, 1) + array_least_workspace(graph->header.vertices),
                       "scanning this graph", error));
    context->rounds++;
    uint64_t left_free = budget_spare(context, scan_bytes(graph, 0)) / 4 * 3;
    uint64_t fixed = left_free + scan_bytes(graph, 0);
    unsigned workers = team_size(context, budget_spare(context, fixed),
                                 scan_bytes(graph, 1) - scan_bytes(graph, 0),
                                 options.in_order ? 1 : list_pages(graph));
    /* Cached pages would be visited ahead of those being read. */
    bool caches = options.revisits && !options.in_order;
    uint64_t cache_bytes =
        caches ? budget_spare(context, left_free + scan_bytes(graph, workers)) : 0;
    return scan_create(graph, options.weights, workers, cache_bytes, scan, error);
}

weir_memory_needs weir_scan_needs(const weir_graph *graph, size_t vertex_bytes) {
    uint64_t least = MAX(result_least_bytes(graph), BUDGET_FLOOR);
    uint64_t workers = clamp(list_pages(graph), 1, graph->context->options.threads);
    uint64_t arrays = vertex_bytes * graph->header.vertices;
    uint64_t held = arrays + scan_bytes(graph, (unsigned)workers);
    uint64_t scanning = held + MAX(held / 3 + MIB, ARRAY_WORKSPACE); /* see array_shape_to_fit */
    uint64_t resident = MAX(MAX(scanning, arrays + result_least_bytes(graph)), least);
    return (weir_memory_needs){least, resident, resident};
}

weir_status weir_scan_open(weir_graph *graph, const weir_scan_options *options, weir_scan **scan,
                           weir_error *error) {
    *scan = NULL;
    TRY(context_enter(graph->context, error));
    weir_status status = open_scan(graph, options ? *options : (weir_scan_options){0}, scan, error);
    if (status == WEIR_OK)
        return WEIR_OK;
    scan_free(*scan);
    *scan = NULL;
    return context_leave(graph->context, status);
}

weir_status weir_scan_visit(weir_scan *scan, const uint32_t *indexes, size_t count,
                            weir_visitor *visitor, void *data, weir_error *error) {
    if (scan->failed)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "the scan has failed, and can only be closed");
    for (size_t i = 0; i < count; i++)
        if (indexes[i] >= scan->graph->header.vertices)
            return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: no vertex has index %u",
                             scan->graph->info.name, indexes[i]);
    weir_status status = scan_visit(scan, indexes, count, visitor, data, error);
    scan->failed = status != WEIR_OK;
    return status;
}

void weir_scan_close(weir_scan *scan) {
    if (!scan)
        return;
    weir_context *context = scan->arena.context;
    scan_free(scan);
    context_leave(context, WEIR_OK);
}
