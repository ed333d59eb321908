/* Seeking: each vertex that has no message yet looks through its own list for a sender, and stops
 * at the first. That is the bottom-up step of Beamer, Asanovic and Patterson.
 *
 * Most find one at their first neighbour, so the store's column of those is tried before any list.
 * Then come the pages where lists begin, and last those where the few that are left go on. Lists
 * rise, so the sender that is found has the least index, as the one that a push keeps has. */
#include "fail.h"
#include "flow.h"
#include "graph_cache.h"

typedef struct seeking {
    flow *flow;
    edge_job job;
    bool tails; /* it is looking where lists go on */
} seeking;

TEMPLATE bool counts(const flow *flow, const entry_array *guard, uint32_t sender, uint32_t vertex,
                     double weight) {
    return (!flow->from || vertex_set_has(flow->from, sender)) &&
           (!guard || guard_expected(flow->given.rule, guard_of(guard, sender), weight) ==
                          guard_of(guard, vertex));
}

/* A bit for each of up to 64 entries that is blank. */
static uint64_t find_blanks(const entry_array *array, uint32_t first, uint32_t count) {
    uint8_t blank[64] = {0};
    if (array->entry_bits == 32)
        for (uint32_t i = 0; i < count; i++)
            blank[i] =
                ((const uint32_t *)array->bytes)[(size_t)first + i] == (uint32_t)array->blank;
    else
        for (uint32_t i = 0; i < count; i++)
            blank[i] = ((const uint64_t *)array->bytes)[(size_t)first + i] == array->blank;
    uint64_t bits = 0;
    for (size_t i = 0; i < 8; i++) {
        uint64_t eight;
        memcpy(&eight, blank + 8 * i, sizeof eight);
        bits |= (eight * UINT64_C(0x0102040810204080) >> 56) << 8 * i;
    }
    return bits;
}

/* The column has no weights, and is of the arcs that lead to a vertex. */
static bool has_column(const flow *flow) {
    return !flow->weights && flow_sides(flow) == 1U << OUT_LISTS &&
           store_bytes(flow->task->graph, SECTION_FIRST_NEIGHBOURS) > 0;
}

static bool mark_sought(const column_walk *walk, uint32_t first, uint32_t end) {
    const flow *flow = walk->flow;
    const weir_task *task = flow->task;
    const entry_array *guard = task->arrays[flow->given.guard];
    bool any = false;
    for (uint32_t count; first < end; first += count) {
        count = MIN(end - first, 64 - first % 64);
        uint64_t sought = find_blanks(task->arrays[flow->given.inbox], first, count);
        sought &= vertex_set_word(flow_receivers(flow), first / 64, first, end) >> first % 64;
        /* No arc leads to an infinite distance. */
        if (sought && guard && guard->blank && flow->given.rule != WEIR_SAME)
            sought &= ~find_blanks(guard, first, count);
        vertex_set_add_word(&task->sets[SET_SOUGHT], first / 64, sought << first % 64);
        any |= sought != 0;
    }
    return any && has_column(flow);
}

static void try_first_neighbours(const column_walk *walk, const uint32_t *neighbours,
                                 uint32_t first, uint32_t end) {
    const flow flow = *walk->flow;
    const weir_task *task = flow.task;
    const entry_array *guard = task->arrays[flow.given.guard];
    const vertex_set *sought = &task->sets[SET_SOUGHT];
    uint8_t *inbox = task->arrays[flow.given.inbox]->bytes;
    for (uint32_t word = first / 64; word <= (end - 1) / 64; word++) {
        uint64_t found = 0, lone = 0;
        /* The column leaves out loops, so a vertex that may send to itself needs its list. */
        uint64_t own_senders =
            task->graph->info.loops ? vertex_set_word(flow.from, word, first, end) : 0;
        for (uint64_t bits = vertex_set_word(sought, word, first, end) & ~own_senders; bits;
             bits &= bits - 1) {
            uint32_t vertex = word * 64 + (uint32_t)__builtin_ctzll(bits),
                     sender = neighbours[vertex - first];
            if (sender == WEIR_NONE) {
                lone |= bits & -bits;
            } else if (counts(&flow, guard, sender, vertex, 1)) {
                found |= bits & -bits;
                if (flow.kernels.size == 4)
                    ((uint32_t *)inbox)[vertex] =
                        flow.given.sends_index ? sender : flow.constant.u32;
                else
                    ((uint64_t *)inbox)[vertex] = flow.constant.u64;
            }
        }
        vertex_set_remove_word(sought, word, found | lone);
        vertex_set_add_word(&task->sets[SET_GIVEN], word, flow.gives ? found : 0);
    }
}

/* Whether a page's first vertex has the start of its list in the page before. */
static bool continues(const list_index *index, uint32_t page) {
    return page > 0 && index->entries[page].first == index->entries[page - 1].last;
}

static bool wants_page(const list_walk *walk, uint32_t page) {
    const list_entry entry = walk->index->entries[page];
    if (((const seeking *)walk->data)->tails)
        return continues(walk->index, page) && entry.first >= walk->first &&
               vertex_set_has(walk->set, entry.first);
    uint32_t end = MIN(entry.last + 1, walk->end);
    return vertex_set_next(walk->set, MAX(entry.first + continues(walk->index, page), walk->first),
                           end) < end;
}

static weir_status deliver_found(walker *walker, weir_error *error) {
    (void)error;
    const seeking *seeking = ((const list_walk *)walker->data)->data;
    seeking->flow->kernels.push(
        &seeking->job, &(weir_arcs){walker->count, walker->sources, walker->targets, NULL});
    walker->count = 0;
    return WEIR_OK;
}

static weir_status visit_page(walker *walker, const uint8_t *bytes, page_stop stop,
                              weir_error *error) {
    const list_walk *walk = walker->data;
    const seeking *seeking = walk->data;
    const flow *flow = seeking->flow;
    const entry_array *guard = flow->task->arrays[flow->given.guard];
    const list_entry entry = walk->index->entries[stop.page];
    uint32_t members[PAGE_MEMBERS];
    for (uint32_t i = 0, listed = walk_members(walk, stop, members); i < listed; i++) {
        uint32_t vertex = members[i];
        if ((vertex == entry.first && continues(walk->index, stop.page)) != seeking->tails)
            continue;
        list_reader reader;
        uint32_t senders[RUN_ROOM];
        double weights[RUN_ARCS];
        size_t count = 0, arc = 0;
        bool sound = list_start(&reader, bytes, entry, vertex);
        while (sound && arc == count && reader.next < reader.end) {
            sound = list_read_run(&reader, walker->decode, seeking->job.vertices, senders,
                                  flow->weights ? weights : NULL, &count);
            for (arc = 0;
                 sound && arc < count &&
                 !counts(flow, guard, senders[arc], vertex, flow->weights ? weights[arc] : 1);)
                arc++;
            walker->arcs += count;
        }
        if (!sound)
            return walker_fail_list(walker, stop.page, error);
        if (arc == count)
            continue;
        if (!seeking->tails && vertex == entry.last)
            vertex_set_remove_word(walk->set, vertex / 64, UINT64_C(1) << vertex % 64);
        walker->sources[walker->count] = senders[arc];
        walker->targets[walker->count++] = vertex;
        if (walker_is_full(walker->count))
            TRY(deliver_found(walker, error));
    }
    return WEIR_OK;
}

weir_status flow_seek(flow *flow, weir_error *error) {
    weir_task *task = flow->task;
    const list_index *index = NULL;
    bool against = task->graph->header.directed && flow->given.along == WEIR_OUT_ARCS;
    TRY(graph_cache_index(task->cache, against ? IN_LISTS : OUT_LISTS, &index, error));
    TRY(task_fill(task, SLOT_BIT(flow->given.inbox) | SLOT_BIT(flow->given.guard), error));
    seeking seeking = {flow, flow_edge_job(flow, false, task->plan.workers), false};
    uint32_t spans = task_list_spans(task, NULL);
    for (uint32_t first = 0, end = 0; first < spans; first = end) {
        TRY(task_hold_spans(task, NULL, flow_arrival(flow), first, spans, &end, error));
        uint32_t last = (uint32_t)MIN((uint64_t)end * SPAN_VERTICES, task->graph->header.vertices);
        TRY(strips_walk_first_neighbours(
            &(column_walk){flow, first * SPAN_VERTICES, last, mark_sought, try_first_neighbours},
            error));
        list_walk walk = {task,
                          index,
                          &task->sets[SET_SOUGHT],
                          first * SPAN_VERTICES,
                          last,
                          wants_page,
                          visit_page,
                          &seeking,
                          .last_use = !graph_cache_pages(task->cache)->roomy};
        for (int tails = 0; tails < 2; tails++) {
            seeking.tails = tails;
            TRY(strips_walk(&walk, task->plan.workers, deliver_found, error));
        }
    }
    task->arena.context->pull_rounds++;
    return task_empty(task, SET_SOUGHT, error);
}
