/* Parents from finished distances, so that they depend on the graph alone.
 *
 * An arc is tight when it lies on a shortest path. In one scan, each vertex offers itself along its
 * arcs, and a target takes the least of the tight offers from nearer vertices. *Flat* arcs, which
 * add nothing to the distance, could form cycles, so the vertices that have only those are reached
 * by a breadth-first search along them. */
#include "algorithms.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define VERTICES_AT_ONCE 32768
#define OFFERS_AHEAD 16

typedef struct __attribute__((packed, aligned(4))) offer {
    uint32_t target, position;
    double distance; /* of the target, if the arc is tight */
} offer;

typedef struct batch {
    double distances[VERTICES_AT_ONCE]; /* or hops */
    uint32_t positions[VERTICES_AT_ONCE], chosen[VERTICES_AT_ONCE];
} batch;

typedef struct tree {
    weir_graph *graph;
    weir_scan *scan;
    batch *batch;
    bool weighted, searching;
    weir_array *distances, *parents, *positions;
    weir_array *best; /* in the search: the complement of the least position offered, or 0 */
    weir_relay *offers, *frontier;
    uint64_t waiting; /* offers */
    bool has_frontier;

    /* What is known of the vertices being scanned, from the index `first` on. */
    uint32_t first;
    const void *source_distances;
    const uint32_t *source_positions;
} tree;

static inline double distance_in(const void *values, bool weighted, uint32_t entry) {
    if (weighted)
        return ((const double *)values)[entry];
    uint32_t hops = ((const uint32_t *)values)[entry];
    return hops == WEIR_NONE ? INFINITY : (double)hops;
}

static void make_offers(void *data, const weir_arcs *arcs) {
    tree *tree = data;
    const bool weighted = tree->weighted, searching = tree->searching;
    /* Offers that are known not to be tight need not be sent. */
    const char *known =
        weir_array_is_paged(tree->distances) ? NULL : weir_array_entries(tree->distances);
    uint32_t last_flat = WEIR_NONE;
    for (size_t i = 0; known && i < arcs->count; i++)
        __builtin_prefetch(known + ((size_t)arcs->targets[i] << (weighted ? 3 : 2)));
    for (size_t i = 0; i < arcs->count;) {
        offer offers[RECORDS_AT_ONCE];
        size_t count = 0;
        for (; i < arcs->count && count < RECORDS_AT_ONCE; i++) {
            uint32_t source = arcs->sources[i], target = arcs->targets[i];
            double from = distance_in(tree->source_distances, weighted, source - tree->first);
            double to = from + (weighted ? arcs->weights[i] : 1);
            if (known && distance_in(known, weighted, target) != to)
                continue;
            if ((from == to) == searching && to < INFINITY) {
                offers[count++] = (offer){target, tree->source_positions[source - tree->first], to};
            } else if (from == to && source != last_flat && tree->frontier) {
                last_flat = source;
                weir_relay_send(tree->frontier, &source, 1);
                __atomic_store_n(&tree->has_frontier, true, __ATOMIC_RELAXED);
            }
        }
        weir_relay_send(tree->offers, offers, count);
        __atomic_fetch_add(&tree->waiting, count, __ATOMIC_RELAXED);
    }
}

static weir_status take_offers(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    const tree *tree = data;
    const void *distances = weir_array_entries(tree->distances);
    uint32_t *parents = weir_array_entries(tree->parents);
    const offer *offers = delivery->records;
    for (const offer *at = offers, *end = offers + delivery->count; at < end; at++) {
        if (end - at > OFFERS_AHEAD) {
            size_t later = at[OFFERS_AHEAD].target;
            __builtin_prefetch((const char *)distances + (later << (tree->weighted ? 3 : 2)));
            __builtin_prefetch(&parents[later]);
        }
        if (distance_in(distances, tree->weighted, at->target) != at->distance)
            continue;
        uint32_t held = __atomic_load_n(&parents[at->target], __ATOMIC_RELAXED);
        while (at->position < held &&
               !__atomic_compare_exchange_n(&parents[at->target], &held, at->position, true,
                                            __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            ;
    }
    return WEIR_OK;
}

/* Scans the vertices whose distances are from `least` up to `bound`. */
static weir_status scan_between(tree *tree, double least, double bound, weir_error *error) {
    uint32_t vertices = weir_graph_describe(tree->graph)->vertices;
    batch *batch = tree->batch;
    tree->source_distances = batch->distances;
    tree->source_positions = batch->positions;
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        /* Few at first, where hubs lie. */
        count = first < VERTICES_AT_ONCE / 2 ? first + 1024 : VERTICES_AT_ONCE;
        count = count < vertices - first ? count : vertices - first;
        TRY(weir_array_read(tree->distances, first, count, batch->distances, error));
        size_t chosen = 0;
        for (uint32_t i = 0; i < count; i++) {
            double distance = distance_in(batch->distances, tree->weighted, i);
            if (distance >= least && distance < bound)
                batch->chosen[chosen++] = first + i;
        }
        if (chosen == 0)
            continue;
        tree->first = first;
        TRY(weir_array_read(tree->positions, first, count, batch->positions, error));
        TRY(weir_scan_visit(tree->scan, batch->chosen, chosen, make_offers, tree, error));
        if (tree->waiting > 2 * (uint64_t)vertices) { /* which bounds the disk that they take */
            TRY(weir_relay_flush(tree->offers, error));
            tree->waiting = 0;
        }
        TRY(weir_report_progress(weir_graph_context(tree->graph), "finding parents",
                                 (double)first / vertices, error));
    }
    return weir_relay_flush(tree->offers, error);
}

static weir_status take_flat_offers(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    tree *tree = data;
    const double *distances = weir_array_entries(tree->distances);
    const uint32_t *parents = weir_array_entries(tree->parents);
    uint32_t *best = weir_array_entries(tree->best);
    const offer *offers = delivery->records;
    for (const offer *at = offers; at < offers + delivery->count; at++) {
        uint32_t target = at->target;
        if (parents[target] != WEIR_NONE || distances[target] != at->distance)
            continue;
        if (best[target] == 0)
            weir_relay_send(tree->frontier, &target, 1);
        best[target] = best[target] > ~at->position ? best[target] : ~at->position;
        tree->has_frontier = true;
    }
    return WEIR_OK;
}

static int compare_indexes(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Vertices take the best offer of the last step, and those with a parent make the next. */
static weir_status advance(void *data, const weir_delivery *delivery, weir_error *error) {
    tree *tree = data;
    const uint32_t *vertices = delivery->records, *best = weir_array_entries(tree->best);
    uint32_t *parents = weir_array_entries(tree->parents), *chosen = tree->batch->chosen;
    for (size_t i = 0; i < delivery->count;) {
        size_t count = 0;
        for (; i < delivery->count && count < VERTICES_AT_ONCE; i++) {
            if (parents[vertices[i]] == WEIR_NONE)
                parents[vertices[i]] = ~best[vertices[i]];
            if (parents[vertices[i]] != WEIR_NONE)
                chosen[count++] = vertices[i];
        }
        qsort(chosen, count, sizeof *chosen, compare_indexes);
        TRY(weir_scan_visit(tree->scan, chosen, count, make_offers, tree, error));
    }
    return WEIR_OK;
}

static weir_status search_flat_arcs(tree *tree, weir_error *error) {
    weir_relay_options offers = {
        sizeof(offer),
        {{tree->distances, false}, {tree->parents, false}, {tree->best, true}},
        take_flat_offers,
        tree,
        .waits = true};
    weir_relay_free(tree->offers);
    tree->offers = NULL;
    TRY(weir_relay_create(&offers, &tree->offers, error));
    tree->searching = true;
    tree->first = 0;
    tree->source_distances = weir_array_entries(tree->distances);
    tree->source_positions = weir_array_entries(tree->positions);
    while (tree->has_frontier) {
        tree->has_frontier = false;
        TRY(weir_relay_flush(tree->frontier, error));
        TRY(weir_relay_flush(tree->offers, error));
    }
    return WEIR_OK;
}

typedef struct reach {
    const double *distances;
    double farthest;
} reach;

static weir_status extend_reach(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    reach *reach = data;
    for (uint32_t vertex = first; vertex < end; vertex++)
        if (reach->distances[vertex] > reach->farthest && reach->distances[vertex] < INFINITY)
            reach->farthest = reach->distances[vertex];
    return WEIR_OK;
}

weir_status find_farthest(weir_array *distances, double *farthest, weir_error *error) {
    reach reach = {weir_array_entries(distances), 0};
    TRY(weir_array_walk(&(weir_use){distances, false}, 1, extend_reach, &reach, error));
    *farthest = reach.farthest;
    return WEIR_OK;
}

static weir_status prepare(tree *tree, weir_result *result, weir_error *error) {
    void *memory = NULL;
    double farthest = 0;
    if (tree->weighted)
        TRY(find_farthest(tree->distances, &farthest, error));
    /* A weight need not be 0 to be lost in rounding. */
    bool may_be_flat = tree->weighted &&
                       weir_graph_describe(tree->graph)->lightest.weight <= farthest * DBL_EPSILON;
    weir_scan_options options = {.weights = tree->weighted, .revisits = may_be_flat};
    TRY(weir_scan_open(tree->graph, &options, &tree->scan, error));
    TRY(weir_allocate(weir_graph_context(tree->graph), sizeof(batch), &memory, error));
    tree->batch = memory;
    TRY(weir_result_add_parents(result, &tree->parents, error));
    TRY(weir_graph_positions(tree->graph, &tree->positions, error));
    if (may_be_flat) {
        TRY(weir_array_create(tree->graph, sizeof(uint32_t), &tree->best, error));
        weir_relay_options frontier = {sizeof(uint32_t),
                                       {{tree->distances, false},
                                        {tree->parents, true},
                                        {tree->positions, false},
                                        {tree->best, false}},
                                       advance,
                                       tree,
                                       .waits = true};
        TRY(weir_relay_create(&frontier, &tree->frontier, error));
    }
    weir_relay_options offers = {sizeof(offer),
                                 {{tree->distances, false}, {tree->parents, true}},
                                 take_offers,
                                 .data = tree};
    return weir_relay_create(&offers, &tree->offers, error);
}

static weir_status grow(tree *tree, search search, double limit, weir_error *error) {
    uint32_t position = 0;
    TRY(weir_array_read(tree->positions, search.source, 1, &position, error));
    weir_relay_send(tree->offers, &(offer){search.source, position, 0}, 1);
    TRY(scan_between(tree, 0, limit, error));
    if (limit < INFINITY) {
        /* Vertices as far as the target matter only if no nearer one leads to it. */
        TRY(weir_array_read(tree->parents, search.target, 1, &position, error));
        if (position == WEIR_NONE)
            TRY(scan_between(tree, limit, nextafter(limit, INFINITY), error));
    }
    return tree->has_frontier ? search_flat_arcs(tree, error) : WEIR_OK;
}

weir_status find_parents(weir_graph *graph, search search, double limit, weir_result *distances,
                         weir_error *error) {
    tree tree = {.graph = graph,
                 .weighted = weir_result_describe(distances)->kind == WEIR_DISTANCES,
                 .distances = weir_result_values(distances)};
    weir_status status = prepare(&tree, distances, error);
    if (status == WEIR_OK)
        status = grow(&tree, search, limit, error);
    weir_relay_free(tree.offers);
    weir_relay_free(tree.frontier);
    weir_array_free(tree.best);
    weir_array_free(tree.positions);
    weir_free(weir_graph_context(graph), tree.batch);
    weir_scan_close(tree.scan);
    return status;
}
