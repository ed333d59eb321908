/* Weakly connected components by union-find. Each vertex points to a lesser one in its component,
 * or to itself.
 *
 * An undirected edge is in the lists of both its ends, so a vertex already joined to vertex 0 can
 * be skipped: its other neighbours bring their own edges. Indexes usually follow falling degree, so
 * going from the last to the first joins the hubs before their turn, and their long lists are
 * never read. The idea is that of Sutton, Ben-Nun and Barak's Afforest.
 *
 * A forest that is paged grows one window at a time, from the last. An edge that joins two trees
 * whose roots lie below the window is passed on to the window of the greater, as in the sweep of
 * Dementiev, Sanders, Schultes and Sibeyn. */
#include "algorithms.h"

#define VERTICES_AT_ONCE 65536

typedef struct pair {
    uint32_t vertex, other;
} pair;

typedef struct forest {
    weir_graph *graph;
    weir_scan *scan;
    weir_array *array, *positions;
    weir_relay *relay;
    uint32_t *links, *chosen;
    bool directed;
    uint32_t first, end; /* the window */
    uint32_t unvisited;  /* the vertices below this are */
    uint64_t total;      /* of the links, which falls as they are shortened */
    bool whole;          /* whether they were all held at once */
} forest;

/* The root of a vertex's tree, or the first vertex on the way there that is below `first`. */
// NOLINTNEXTLINE(readability-non-const-parameter): it does not see the atomic store
static inline uint32_t find_root(uint32_t *links, uint32_t first, uint32_t vertex) {
    while (vertex >= first) {
        uint32_t parent = __atomic_load_n(&links[vertex], __ATOMIC_RELAXED);
        uint32_t above =
            parent < first ? parent : __atomic_load_n(&links[parent], __ATOMIC_RELAXED);
        if (parent == above)
            return parent;
        __atomic_store_n(&links[vertex], above, __ATOMIC_RELAXED);
        vertex = above;
    }
    return vertex;
}

/* Joins the ends of an edge, or else says so and leaves it as another window needs it. */
static inline bool join(uint32_t *links, uint32_t first, pair *edge) {
    for (;;) {
        uint32_t a = find_root(links, first, edge->vertex);
        uint32_t b = find_root(links, first, edge->other);
        if (a == b)
            return true;
        uint32_t root = a > b ? a : b;
        *edge = (pair){root, a < b ? a : b};
        if (root < first)
            return false;
        if (__atomic_compare_exchange_n(&links[root], &root, edge->other, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return true;
    }
}

static inline void join_all(const forest *forest, const uint32_t *sources, const uint32_t *targets,
                            size_t stride, size_t count) {
    uint32_t *links = forest->links;
    const uint32_t first = forest->first, end = forest->end;
    for (size_t done = 0; done < count; done += RECORDS_AT_ONCE) {
        size_t stop = count - done < RECORDS_AT_ONCE ? count : done + RECORDS_AT_ONCE;
        pair passed[RECORDS_AT_ONCE];
        size_t passing = 0;
        for (size_t i = done; i < stop; i++)
            __builtin_prefetch(&links[targets[i * stride] < first ? first : targets[i * stride]]);
        for (size_t i = done; i < stop; i++) {
            pair edge = {targets[i * stride], sources[i * stride]};
            /* An undirected edge to a window above was met there. */
            if (edge.vertex >= end ? forest->directed : !join(links, first, &edge))
                passed[passing++] = edge;
        }
        weir_relay_send(forest->relay, passed, passing);
    }
}

static void join_arcs(void *forest, const weir_arcs *arcs) {
    join_all(forest, arcs->sources, arcs->targets, 1, arcs->count);
}

static weir_status visit_window(forest *forest, weir_error *error) {
    const uint32_t first = forest->first;
    uint32_t vertices = weir_graph_describe(forest->graph)->vertices;
    for (uint32_t vertex = first; vertex < forest->end; vertex++) {
        if (vertex % VERTICES_AT_ONCE == 0)
            TRY(weir_check_cancelled(weir_graph_context(forest->graph), error));
        forest->links[vertex] = vertex;
    }
    while (forest->unvisited > first) {
        uint32_t end = forest->unvisited, half = (end - first + 1) / 2;
        forest->unvisited -= half < VERTICES_AT_ONCE ? half : VERTICES_AT_ONCE;
        size_t count = 0;
        for (uint32_t vertex = forest->unvisited; vertex < end; vertex++)
            if (forest->directed || first > 0 || find_root(forest->links, 0, vertex) != 0)
                forest->chosen[count++] = vertex;
        TRY(weir_scan_visit(forest->scan, forest->chosen, count, join_arcs, forest, error));
        TRY(weir_report_progress(weir_graph_context(forest->graph), "WCC",
                                 1 - (double)forest->unvisited / vertices, error));
    }
    return WEIR_OK;
}

/* A loop joins nothing, but makes sure that the next window has its turn. */
static void call_next_window(const forest *forest) {
    if (forest->unvisited > 0)
        weir_relay_send(forest->relay, &(pair){forest->unvisited - 1, forest->unvisited - 1}, 1);
}

static weir_status receive_edges(void *data, const weir_delivery *delivery, weir_error *error) {
    forest *forest = data;
    forest->first = delivery->first;
    forest->end = delivery->end;
    if (forest->unvisited > delivery->first) {
        TRY(visit_window(forest, error));
        call_next_window(forest);
    }
    const uint32_t *ends = delivery->records;
    join_all(forest, ends + 1, ends, 2, delivery->count);
    return WEIR_OK;
}

static weir_status grow(forest *forest, weir_result **components, weir_error *error) {
    void *chosen = NULL;
    TRY(weir_scan_open(forest->graph, NULL, &forest->scan, error));
    TRY(weir_allocate(weir_graph_context(forest->graph), VERTICES_AT_ONCE * sizeof(uint32_t),
                      &chosen, error));
    forest->chosen = chosen;
    TRY(weir_result_create(forest->graph, WEIR_GROUPS, components, error));
    forest->array = weir_result_values(*components);
    forest->links = weir_array_entries(forest->array);
    weir_relay_options options = {
        sizeof(pair), {{forest->array, true}}, receive_edges, forest, .whole_windows = true};
    TRY(weir_relay_create(&options, &forest->relay, error));
    call_next_window(forest);
    return weir_relay_flush(forest->relay, error);
}

static weir_status shorten_links(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    forest *forest = data;
    uint32_t *links = forest->links;
    uint32_t held = weir_array_is_paged(forest->array) ? first : 0; /* the first entry that is */
    for (uint32_t vertex = first; vertex < end; vertex++) {
        if (links[vertex] >= held)
            links[vertex] = links[links[vertex]];
        forest->total += links[vertex];
    }
    forest->whole = held == 0;
    return WEIR_OK;
}

/* Makes every vertex point to its root. Links that leave a window jump until none changes. */
static weir_status flatten(forest *forest, weir_error *error) {
    for (uint64_t before = 0;; before = forest->total) {
        forest->total = 0;
        TRY(weir_array_walk(&(weir_use){forest->array, true}, 1, shorten_links, forest, error));
        if (forest->whole || forest->total == before)
            return WEIR_OK;
        TRY(weir_array_gather(forest->array, forest->array, forest->array, error));
    }
}

static weir_status offer_positions(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const forest *forest = data;
    const uint32_t *positions = weir_array_entries(forest->positions);
    for (pair last = {WEIR_NONE, 0}; first < end;) {
        pair offers[RECORDS_AT_ONCE];
        size_t count = 0;
        for (; first < end && count < RECORDS_AT_ONCE; first++)
            if (forest->links[first] != first &&
                (forest->links[first] != last.vertex || positions[first] < last.other))
                offers[count++] = last = (pair){forest->links[first], positions[first]};
        weir_relay_send(forest->relay, offers, count);
    }
    return WEIR_OK;
}

static weir_status keep_least(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    uint32_t *positions = data;
    const pair *offers = delivery->records;
    for (const pair *offer = offers; offer < offers + delivery->count; offer++)
        if (offer->other < positions[offer->vertex])
            positions[offer->vertex] = offer->other;
    return WEIR_OK;
}

/* Gives each root the least position in its tree. */
static weir_status name_roots(forest *forest, weir_error *error) {
    TRY(weir_graph_positions(forest->graph, &forest->positions, error));
    weir_relay_options options = {sizeof(pair),
                                  {{forest->positions, true}},
                                  keep_least,
                                  .data = weir_array_entries(forest->positions)};
    const weir_use uses[] = {{forest->array, false}, {forest->positions, false}};
    TRY(weir_relay_create(&options, &forest->relay, error));
    TRY(weir_array_walk(uses, 2, offer_positions, forest, error));
    return weir_relay_flush(forest->relay, error);
}

weir_status weir_wcc(weir_graph *graph, weir_result **components, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    forest forest = {.graph = graph, .directed = info->directed, .unvisited = info->vertices};
    *components = NULL;
    weir_status status = grow(&forest, components, error);
    weir_relay_free(forest.relay);
    forest.relay = NULL;
    weir_free(weir_graph_context(graph), forest.chosen);
    weir_scan_close(forest.scan);
    if (status == WEIR_OK)
        status = flatten(&forest, error);
    /* Where indexes are positions, a root is the least already. */
    if (status == WEIR_OK && info->order != WEIR_ORDER_INPUT)
        status = name_roots(&forest, error);
    weir_relay_free(forest.relay);
    if (status == WEIR_OK && forest.positions)
        status = weir_array_gather(forest.array, forest.array, forest.positions, error);
    weir_array_free(forest.positions);
    return keep_if_ok(status, components);
}

weir_status weir_wcc_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    (void)error;
    size_t arrays = weir_graph_describe(graph)->order == WEIR_ORDER_INPUT ? 1 : 2;
    *needs = weir_scan_needs(graph, arrays * sizeof(uint32_t));
    return WEIR_OK;
}
