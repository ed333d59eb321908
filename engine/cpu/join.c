/* Joining, by union-find. Each vertex points to a lesser one in its part, or is a root: it points
 * to itself, or is blank.
 *
 * A forest that is paged is held a window at a time. An edge whose greater root lies outside the
 * window is shuffled to that root's, from the last window to the first, as in the sweep of
 * Dementiev, Sanders, Schultes and Sibeyn. Links that leave a window are followed through the
 * shuffle too. */
#include "array_shuffle.h"
#include "fail.h"
#include "flow.h"

#define RECORDS_AT_ONCE 1024
#define FLATTEN_AHEAD 32 /* vertices between fetching a parent's entry and using it */

typedef struct link_record {
    uint32_t vertex, other;
    enum { EDGE, QUESTION, ANSWER } kind; /* `other` asks for the root of `vertex`; or is that */
} link_record;

typedef struct window {
    const flow *flow;
    uint32_t *links;
    uint32_t first, end;
    size_t count;
    link_record records[RECORDS_AT_ONCE];
} window;

static void open_window(window *window, const flow *flow, uint32_t first, uint32_t end) {
    bool paged = task_is_paged(flow->task, flow->given.inbox);
    window->flow = flow;
    window->links = task_entry(flow->task, flow->given.inbox, 0);
    window->first = paged ? first : 0;
    window->end = paged ? end : flow->task->graph->header.vertices;
    window->count = 0;
}

static void flush(window *window) {
    if (window->count > 0)
        array_shuffle_send(window->flow->task->shuffle, window->records, window->count);
    window->count = 0;
}

static void post(window *window, link_record record) {
    window->records[window->count++] = record;
    if (window->count == RECORDS_AT_ONCE)
        flush(window);
}

/* The root of a vertex's tree, or the first vertex on the way there that is below `first`. */
// NOLINTNEXTLINE(readability-non-const-parameter): it does not see the atomic store
static inline uint32_t find_root(uint32_t *links, uint32_t first, uint32_t vertex) {
    while (vertex >= first) {
        uint32_t parent = __atomic_load_n(&links[vertex], __ATOMIC_RELAXED);
        if (parent >= vertex || parent < first)
            return MIN(parent, vertex);
        uint32_t next = __atomic_load_n(&links[parent], __ATOMIC_RELAXED);
        if (next >= parent)
            return parent;
        __atomic_store_n(&links[vertex], next, __ATOMIC_RELAXED);
        vertex = next;
    }
    return vertex;
}

static void join(window *window, uint32_t one, uint32_t other) {
    uint32_t *links = window->links, greater = MAX(one, other), lesser = MIN(one, other);
    while (greater < window->end) {
        one = find_root(links, window->first, greater);
        other = find_root(links, window->first, lesser);
        greater = MAX(one, other);
        lesser = MIN(one, other);
        if (one == other)
            return;
        if (greater < window->first)
            break;
        uint32_t held = __atomic_load_n(&links[greater], __ATOMIC_RELAXED);
        if (held >= greater && __atomic_compare_exchange_n(&links[greater], &held, lesser, false,
                                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return;
    }
    post(window, (link_record){greater, lesser, EDGE});
}

/* A vertex's parent, or itself if it has none or lies outside the window. */
static inline uint32_t above(const uint32_t *links, uint32_t first, uint32_t width,
                             uint32_t vertex) {
    uint32_t parent =
        vertex - first < width ? __atomic_load_n(&links[vertex], __ATOMIC_RELAXED) : vertex;
    return MIN(parent, vertex);
}

static inline uint32_t link_of(const uint32_t *links, uint32_t vertex) {
    return __atomic_load_n(&links[vertex], __ATOMIC_RELAXED);
}

/* Has a vertex point to its root, and gives that. It does no harm if that is a root no longer. */
static inline uint32_t shorten(uint32_t *links, uint32_t vertex) {
    uint32_t root = find_root(links, 0, vertex);
    if (root != vertex)
        __atomic_store_n(&links[vertex], root, __ATOMIC_RELAXED);
    return root;
}

/* Most arcs lie within a part that is already known, so a loop with no branch picks the others. */
static void join_in_memory(window *window, const uint32_t *sources, const uint32_t *targets,
                           size_t count, size_t ahead) {
    uint32_t *links = window->links;
    uint64_t picked = 0;
    for (size_t i = count; i-- > 0;) {
        uint32_t source = sources[i], link = link_of(links, source);
        __builtin_prefetch(&links[targets[i + ahead]]);
        picked += picked + (MIN(link, source) != link_of(links, targets[i]));
    }
    for (; picked; picked &= picked - 1) {
        uint32_t source = sources[__builtin_ctzll(picked)],
                 target = targets[__builtin_ctzll(picked)];
        uint32_t one = shorten(links, source), other = shorten(links, target);
        if (one != other)
            join(window, one, other);
    }
}

static void join_batch(const pushing *pushing, walker *walker) {
    window window;
    open_window(&window, pushing->flow, pushing->first, pushing->end);
    bool paged = task_is_paged(pushing->flow->task, pushing->flow->given.inbox);
    for (size_t arc = 0; !paged && arc < walker->count; arc += 64)
        join_in_memory(&window, walker->sources + arc, walker->targets + arc,
                       MIN(walker->count - arc, 64), arc + 128 <= walker->count ? 64 : 0);
    for (size_t arc = 0; paged && arc < walker->count; arc++)
        join(&window, walker->sources[arc], walker->targets[arc]);
    flush(&window);
}

static bool wants_all(const column_walk *walk, uint32_t first, uint32_t end) {
    return !walk->flow->from || vertex_set_next(walk->flow->from, first, end) < end;
}

/* A root can point to any lesser vertex, and only its own worker writes its entry. */
static void join_first_neighbours(const column_walk *walk, const uint32_t *neighbours,
                                  uint32_t first, uint32_t end) {
    uint32_t members[PAGE_MEMBERS],
        *links = task_entry(walk->flow->task, walk->flow->given.inbox, 0);
    uint32_t count = vertex_set_list(walk->flow->from, first, end, members);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = members[i], sample = MIN(neighbours[vertex - first], vertex);
        links[vertex] = links[vertex] < vertex ? links[vertex] : sample;
    }
}

static weir_status receive_links(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    window window;
    open_window(&window, data, delivery->first, delivery->end);
    const link_record *records = delivery->records;
    for (const link_record *next = records; next < records + delivery->count; next++) {
        uint32_t root = next->vertex; /* find_root's shortcuts could undo another thread's answer */
        for (uint32_t last = WEIR_NONE; next->kind == QUESTION && root != last;)
            root = above(window.links, window.first, window.end - window.first, last = root);
        if (next->kind == EDGE)
            join(&window, next->vertex, next->other);
        else if (next->kind == ANSWER)
            __atomic_store_n(&window.links[next->vertex], next->other, __ATOMIC_RELAXED);
        else
            post(&window, root < window.first ? (link_record){root, next->other, QUESTION}
                                              : (link_record){next->other, root, ANSWER});
    }
    flush(&window);
    return WEIR_OK;
}

/* Only its own worker writes an entry now, so none can undo another's. */
// NOLINTNEXTLINE(readability-non-const-parameter): span_function sets the type
static uint32_t flatten_span(const pass *pass, uint32_t span, uint32_t *vertices, uint32_t count,
                             span_outcome *outcome) {
    (void)span, (void)outcome;
    window window;
    open_window(&window, pass->data, pass->first * SPAN_VERTICES, 0);
    uint32_t *links = window.links, first = window.first, width = UINT32_MAX - first;
    for (uint32_t vertex = *vertices, end = vertex + count; vertex < end; vertex++) {
        __builtin_prefetch(
            &links[above(links, first, width, MIN(vertex + FLATTEN_AHEAD, end - 1))]);
        /* A parent in this span has been done, and so points to the root. */
        uint32_t parent = above(links, first, width, vertex);
        uint32_t root = above(links, first, width, parent);
        for (uint32_t next;
             parent < *vertices && (next = above(links, first, width, root)) != root;)
            root = next;
        __atomic_store_n(&links[vertex], root, __ATOMIC_RELAXED);
        if (root < first)
            post(&window, (link_record){root, vertex, QUESTION});
    }
    flush(&window);
    return 0;
}

static weir_status join_samples(flow *flow, task_access forest, weir_error *error) {
    weir_task *task = flow->task;
    uint32_t spans =
        store_bytes(task->graph, SECTION_FIRST_NEIGHBOURS) ? task_list_spans(task, NULL) : 0;
    forest.reads = SLOT_BIT(flow->from_slot);
    for (uint32_t first = 0, end = 0; first < spans; first = end) {
        TRY(task_hold_spans(task, NULL, forest, first, spans, &end, error));
        uint32_t last = (uint32_t)MIN((uint64_t)end * SPAN_VERTICES, task->graph->header.vertices);
        TRY(strips_walk_first_neighbours(
            &(column_walk){flow, first * SPAN_VERTICES, last, wants_all, join_first_neighbours},
            error));
    }
    return WEIR_OK;
}

weir_status flow_join(flow *flow, unsigned workers, weir_error *error) {
    weir_task *task = flow->task;
    task_access forest = {0, SLOT_BIT(flow->given.inbox)};
    bool paged = task_is_paged(task, flow->given.inbox);
    TRY(task_fill(task, forest.writes, error));
    if (paged)
        TRY(push_open_shuffle(flow, sizeof(link_record), receive_links, error));
    TRY(flow->given.samples
            ? join_samples(flow, forest, error)
            : push_arcs(&(pushing){flow, .deliver = join_batch}, forest, true, workers, error));
    TRY(paged ? array_shuffle_flush_on(task->shuffle, task->pager, error) : WEIR_OK);
    TRY(task_pass((pass){task, flatten_span, flow, .access = forest}, NULL, error));
    return paged ? array_shuffle_flush_on(task->shuffle, task->pager, error) : WEIR_OK;
}
