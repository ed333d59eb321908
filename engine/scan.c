/* Visiting the out-lists of given vertices, in any order. */
#include "scan.h"

#include "array.h"
#include "context.h"
#include "fail.h"
#include "team.h"

#define SHARE 1024 /* the most vertices that a worker takes at a time */
#define READ_DEPTH 16

struct weir_scan {
    arena arena;
    const weir_graph *graph;
    bool weights, failed;
    list_index index;
    unsigned workers;
    walker *walkers;

    const uint32_t *indexes;
    uint32_t count;
    _Atomic uint32_t taken;
    weir_visitor *visitor;
    void *data;
};

static void flush(walker *walker) {
    const weir_scan *scan = walker->data;
    weir_arcs arcs = {walker->count, walker->sources, walker->targets,
                      scan->weights ? walker->weights : NULL};
    scan->graph->context->arcs += arcs.count;
    if (arcs.count > 0)
        scan->visitor(scan->data, &arcs);
    walker->count = 0;
}

/* A stop is for as many vertices as it is worth, from the place that is its token. */
static weir_status visit_page(walker *walker, const uint8_t *bytes, page_stop stop,
                              weir_error *error) {
    const weir_scan *scan = walker->data;
    for (uint32_t place = stop.token; place < stop.token + stop.worth; place++) {
        list_reader reader = {0};
        bool sound =
            list_start(&reader, bytes, scan->index.entries[stop.page], scan->indexes[place]);
        while (sound && reader.next < reader.end) {
            sound = walker_decode(walker, &reader, scan->graph->header.vertices, scan->weights,
                                  &walker->count);
            if (sound && walker_is_full(walker->count))
                flush(walker);
        }
        if (!sound)
            return walker_fail_list(walker, stop.page, error);
    }
    return WEIR_OK;
}

/* Vertices that rise within a page share a stop. */
static weir_status want_share(const weir_scan *scan, walker *walker, uint32_t place, uint32_t end,
                              weir_error *error) {
    page_stop stop = {0};
    for (; place < end; place++) {
        uint32_t vertex = scan->indexes[place], page = list_first_page(&scan->index, vertex);
        if (stop.worth > 0 && page == stop.page && stop.token + stop.worth == place &&
            vertex > scan->indexes[place - 1]) {
            stop.worth++;
            page++;
        }
        for (; list_page_has(&scan->index, page, vertex); stop = (page_stop){page++, place, 1})
            TRY(stop.worth > 0 ? walker_want(walker, stop, error) : WEIR_OK);
    }
    return stop.worth > 0 ? walker_want(walker, stop, error) : WEIR_OK;
}

/* A share lies within a strip of pages, so shares are about equal in arcs. */
static uint32_t end_of_share(const weir_scan *scan, uint32_t place) {
    uint32_t count = MIN(scan->count - place, SHARE);
    uint32_t page = list_first_page(&scan->index, scan->indexes[place]);
    while (list_first_page(&scan->index, scan->indexes[place + count - 1]) - page > STRIP_PAGES)
        count /= 2;
    return place + count;
}

static weir_status visit_task(team *team, unsigned worker, void *data, weir_error *error) {
    weir_scan *scan = data;
    walker *walker = &scan->walkers[worker];
    walker->section = SECTION_LISTS;
    walker->visit = visit_page;
    walker->data = scan;
    for (uint32_t place, end; (place = scan->taken) < scan->count;) {
        TRY(team ? team_check(team, error) : weir_check_cancelled(scan->arena.context, error));
        end = end_of_share(scan, place);
        if (atomic_compare_exchange_strong(&scan->taken, &place, end))
            TRY(want_share(scan, walker, place, end, error));
    }
    TRY(walker_finish(walker, error));
    flush(walker);
    return WEIR_OK;
}

weir_status scan_visit(weir_scan *scan, const uint32_t *indexes, size_t count,
                       weir_visitor *visitor, void *data, weir_error *error) {
    scan->visitor = visitor;
    scan->data = data;
    for (size_t done = 0; done < count; done += scan->count) {
        scan->indexes = indexes + done;
        scan->count = (uint32_t)MIN(count - done, INT32_MAX);
        scan->taken = 0;
        unsigned workers = MIN(scan->count, scan->workers);
        TRY(workers > 1 ? team_offer(scan->arena.context, workers, visit_task, scan, error)
                        : visit_task(NULL, 0, scan, error));
    }
    return WEIR_OK;
}

uint64_t scan_bytes(const weir_graph *graph, unsigned workers) {
    return sizeof(weir_scan) + list_index_bytes(graph, OUT_LISTS) +
           walkers_bytes(workers, READ_DEPTH);
}

weir_status scan_create(const weir_graph *graph, bool weights, unsigned workers,
                        weir_scan **created, weir_error *error) {
    TRY(arena_object(graph->context, sizeof **created, created, error));
    weir_scan *scan = *created;
    scan->graph = graph;
    scan->weights = weights;
    scan->workers = workers;
    TRY(walkers_create(graph, NULL, workers, READ_DEPTH, &scan->walkers, error));
    return list_index_load(&scan->index, graph, OUT_LISTS, &scan->arena, error);
}

void scan_free(weir_scan *scan) {
    if (!scan)
        return;
    walkers_free(scan->walkers);
    arena_release(&scan->arena);
}

static weir_status open_scan(weir_graph *graph, weir_scan_options options, weir_scan **scan,
                             weir_error *error) {
    weir_context *context = graph->context;
    TRY(weir_check_reserved(options.reserved, sizeof options.reserved, "weir_scan_options", error));
    TRY(budget_require(context,
                       scan_bytes(graph, 1) + array_least_workspace(graph->header.vertices),
                       "scanning this graph", error));
    context->rounds++;
    unsigned workers = team_size(context, budget_spare(context, scan_bytes(graph, 0)) / 4,
                                 scan_bytes(graph, 1) - scan_bytes(graph, 0),
                                 options.in_order ? 1 : list_pages(graph, OUT_LISTS));
    return scan_create(graph, options.weights, workers, scan, error);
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
