/* Sharing out the pages of a set's lists. A worker takes a *strip* of consecutive pages at a time,
 * so that its share is one of arcs, however they are spread over the vertices. */
#include "fail.h"
#include "flow.h"
#include "team.h"

#define WORKER_BYTES 1536 /* the least lists that repay a worker */
#define FEW_WORDS 64
#define COLUMN_ENTRIES (PAGE_PAYLOAD / sizeof(uint32_t)) /* in a page */

static uint32_t strip_end(const list_index *index, uint32_t strip) {
    return (uint32_t)MIN(((uint64_t)strip + 1) * STRIP_PAGES, index->pages);
}

/* The first strip from `strip` on in which the set may have members from `first` to `end`; or one
 * past the last page. It reads only the set's upper layers. */
static uint32_t next_strip(const list_index *index, const vertex_set *set, uint32_t strip,
                           uint32_t first, uint32_t end) {
    uint32_t none = (uint32_t)divide_up(index->pages, STRIP_PAGES);
    if (strip >= none)
        return none;
    uint32_t vertex = MAX(first, index->entries[(size_t)strip * STRIP_PAGES].first);
    vertex = set ? vertex_set_next_word(set, vertex, end) : vertex;
    uint32_t page = vertex < end ? list_first_page(index, vertex) : index->pages;
    return page < index->pages ? MAX(strip, page / STRIP_PAGES) : none;
}

list_load strips_weigh(const weir_task *task, const list_index *index, const vertex_set *set,
                       uint64_t members) {
    if (!set)
        return (list_load){index->pages, (uint64_t)index->pages * PAGE_BYTES};
    uint32_t vertices = task->graph->header.vertices;
    double density = (double)members / (double)MAX(vertex_set_words(set, 0, vertices), 1),
           pages = 0, bytes = 0;
    for (uint32_t strip = 0;
         (uint64_t)(strip = next_strip(index, set, strip, 0, vertices)) * STRIP_PAGES <
         index->pages;
         strip++) {
        uint32_t first = index->entries[(size_t)strip * STRIP_PAGES].first;
        uint32_t end = index->entries[strip_end(index, strip) - 1].last + 1;
        uint32_t words = (end - 1) / 64 - first / 64 + 1,
                 all = strip_end(index, strip) - strip * STRIP_PAGES;
        /* Of the strip's vertices. Where they are few, each has long lists, and counting is cheap.
         */
        double share =
            words <= FEW_WORDS && !task_is_paged(task, set_slot(SET_GIVEN)) && !task->program
                ? (double)vertex_set_members(set, first, end) / (end - first)
                : MIN((double)vertex_set_words(set, first, end) * density / (64.0 * words), 1);
        bytes += share * all * PAGE_BYTES;
        pages += MIN(share * MAX(end - first, all), all);
    }
    return (list_load){(uint64_t)pages, (uint64_t)bytes};
}

unsigned strips_workers(const weir_task *task, list_load load) {
    return (unsigned)clamp(load.bytes / WORKER_BYTES, 1, task->plan.workers);
}

typedef struct walking {
    const list_walk *walk;
    uint32_t *list, strips; /* or spans */
    weir_status (*finish)(walker *walker, weir_error *error);
} walking;

static weir_status walk_strip(const list_walk *walk, walker *walker, uint32_t strip,
                              weir_error *error) {
    const list_index *index = walk->index;
    uint32_t vertex = walk->by_spans ? strip * SPAN_VERTICES : walk->first;
    uint32_t page = walk->by_spans ? list_first_page(index, vertex) : strip * STRIP_PAGES;
    uint32_t last = (walk->by_spans ? index->pages : strip_end(index, strip)) - 1;
    uint32_t end = MIN(index->entries[last].last + 1, walk->end);
    end = walk->by_spans ? (uint32_t)MIN((uint64_t)vertex + SPAN_VERTICES, end) : end;
    while (page <= last) {
        vertex = MAX(vertex, index->entries[page].first);
        vertex = walk->set ? vertex_set_next(walk->set, vertex, end) : vertex;
        if (vertex >= end)
            break;
        while (index->entries[page].last < vertex)
            page++;
        if (!list_page_has(index, page, vertex))
            continue; /* that one has no list */
        uint16_t worth = walk->last_use ? 0 : list_page_worth(index, page, walker->cache->roomy);
        if (!walk->wants || walk->wants(walk, page))
            TRY(walker_want(walker, (page_stop){page, vertex, worth}, error));
        page++;
    }
    return WEIR_OK;
}

static weir_status walk_task(team *team, unsigned worker, void *data, weir_error *error) {
    const walking *walking = data;
    const list_walk *walk = walking->walk;
    walker *walker = &walk->task->walkers[worker];
    walker->section = lists_section(walk->index->side);
    walker->visit = walk->visit;
    walker->data = walk;
    for (uint64_t ticket; team_claim_near(team, worker, walking->strips, &ticket);) {
        TRY(team_check(team, error));
        TRY(walk_strip(walk, walker, walking->list[ticket], error));
    }
    TRY(walker_finish(walker, error));
    TRY(walking->finish(walker, error));
    walk->task->arena.context->arcs += walker->arcs;
    walker->arcs = 0;
    return WEIR_OK;
}

weir_status strips_walk(const list_walk *walk, unsigned workers,
                        weir_status (*finish)(walker *walker, weir_error *error),
                        weir_error *error) {
    const list_index *index = walk->index;
    walking walking = {walk, walk->by_spans ? walk->task->spans : walk->task->strips, 0, finish};
    if (walk->by_spans && index->pages > 0)
        walking.strips = task_list_spans(walk->task, walk->set);
    for (uint32_t strip = 0;
         !walk->by_spans &&
         (uint64_t)(strip = next_strip(index, walk->set, strip, walk->first, walk->end)) *
                 STRIP_PAGES <
             index->pages;
         strip++)
        walking.list[walking.strips++] = strip;
    return walking.strips ? team_offer(walk->task->arena.context, MIN(workers, walking.strips),
                                       walk_task, &walking, error)
                          : WEIR_OK;
}

static weir_status visit_column(walker *walker, const uint8_t *bytes, page_stop stop,
                                weir_error *error) {
    const column_walk *walk = walker->data;
    const uint32_t *neighbours = (const uint32_t *)bytes, vertices = walker->graph->header.vertices;
    uint64_t start = stop.page * COLUMN_ENTRIES;
    uint32_t first = (uint32_t)MAX(start, walk->first),
             end = (uint32_t)MIN(start + COLUMN_ENTRIES, walk->end);
    bool sound = true;
    for (size_t i = 0; i < COLUMN_ENTRIES; i++)
        sound &= neighbours[i] + 1 <= vertices;
    if (!sound)
        return store_malformed(walker->graph, SECTION_FIRST_NEIGHBOURS, error);
    walk->visit(walk, neighbours + (first - start), first, end);
    walker->arcs += end - first;
    return WEIR_OK;
}

static weir_status column_task(team *team, unsigned worker, void *data, weir_error *error) {
    const column_walk *walk = data;
    walker *walker = &walk->flow->task->walkers[worker];
    walker->section = SECTION_FIRST_NEIGHBOURS;
    walker->visit = visit_column;
    walker->data = walk;
    uint64_t first_strip = walk->first / COLUMN_ENTRIES / STRIP_PAGES;
    for (uint64_t page;
         (page = (first_strip + team_claim(team)) * STRIP_PAGES) * COLUMN_ENTRIES < walk->end;) {
        TRY(team_check(team, error));
        for (uint64_t last = page + STRIP_PAGES; page < last; page++) {
            uint64_t first = MAX(page * COLUMN_ENTRIES, walk->first),
                     end = MIN((page + 1) * COLUMN_ENTRIES, walk->end);
            if (first < end && walk->wants(walk, (uint32_t)first, (uint32_t)end))
                TRY(walker_want(
                    walker,
                    (page_stop){(uint32_t)page, 0, walk->flow->given.samples ? 0 : MOST_WORTH},
                    error));
        }
    }
    return walker_finish(walker, error);
}

weir_status strips_walk_first_neighbours(const column_walk *walk, weir_error *error) {
    const weir_task *task = walk->flow->task;
    uint64_t strips = divide_up(walk->end - walk->first, COLUMN_ENTRIES * STRIP_PAGES);
    return team_run(task->arena.context, (unsigned)clamp(strips, 1, task->plan.workers),
                    column_task, (void *)walk, error);
}
