/* Written to be plainly right rather than fast. */
#include "plain.h"

#include <math.h>
#include <stdlib.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_ids(const void *first, const void *second) {
    return COMPARE(*(const uint64_t *)first, *(const uint64_t *)second);
}

int plain_compare_arcs(const void *first, const void *second) {
    const plain_arc *a = first, *b = second;
    if (a->source != b->source)
        return COMPARE(a->source, b->source);
    return a->target != b->target ? COMPARE(a->target, b->target) : COMPARE(a->weight, b->weight);
}

uint32_t plain_position(const plain_graph *graph, uint64_t id) {
    const uint64_t *found = bsearch(&id, graph->ids, graph->vertices, sizeof id, compare_ids);
    REQUIRE(found, "%ju is not a vertex", (uintmax_t)id);
    return (uint32_t)(found - graph->ids);
}

static void collect_ids(plain_graph *graph, const sample *sample) {
    uint64_t *ids = test_allocate(2 * sample->edges + sample->listed, sizeof *ids);
    size_t count = 0;
    for (size_t edge = 0; edge < sample->edges; edge++) {
        ids[count++] = sample->sources[edge];
        ids[count++] = sample->targets[edge];
    }
    for (size_t i = 0; i < sample->listed; i++)
        ids[count++] = sample->vertices[i];
    qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || ids[i] != ids[i - 1])
            ids[graph->vertices++] = ids[i];
    graph->ids = ids;
}

/* One arc for each edge; an undirected edge runs from its lesser end. */
static void collect_edges(plain_graph *graph, const sample *sample) {
    graph->arcs = test_allocate(2 * sample->edges, sizeof *graph->arcs);
    for (size_t edge = 0; edge < sample->edges; edge++) {
        uint32_t source = plain_position(graph, sample->sources[edge]);
        uint32_t target = plain_position(graph, sample->targets[edge]);
        double weight = sample->weights ? sample->weights[edge] : 1;
        if (source == target && sample->options.drop_loops)
            graph->loops_dropped++;
        else if (graph->directed ? sample->options.reverse : source > target)
            graph->arcs[graph->arc_count++] = (plain_arc){target, source, weight};
        else
            graph->arcs[graph->arc_count++] = (plain_arc){source, target, weight};
    }
    qsort(graph->arcs, graph->arc_count, sizeof *graph->arcs, plain_compare_arcs);
}

static void merge_repeats(plain_graph *graph, weir_duplicates rule) {
    plain_arc *arcs = graph->arcs;
    size_t kept = 0;
    for (size_t i = 0; i < graph->arc_count; i++) {
        bool repeat = kept > 0 && arcs[i].source == arcs[kept - 1].source &&
                      arcs[i].target == arcs[kept - 1].target;
        graph->repeats += repeat;
        if (!repeat || rule == WEIR_DUPLICATES_KEEP) {
            graph->loops += arcs[i].source == arcs[i].target;
            arcs[kept++] = arcs[i];
        } else if (rule == WEIR_DUPLICATES_SUM) {
            arcs[kept - 1].weight += arcs[i].weight;
        } else if (rule == WEIR_DUPLICATES_MAX) {
            arcs[kept - 1].weight = arcs[i].weight; /* they rise */
        }
    }
    graph->edges = graph->arc_count = kept;
}

/* The arcs must have room to double. */
static void add_reverse_arcs(plain_graph *graph) {
    for (size_t i = graph->arc_count; i-- > 0;) {
        plain_arc arc = graph->arcs[i];
        if (arc.source != arc.target)
            graph->arcs[graph->arc_count++] = (plain_arc){arc.target, arc.source, arc.weight};
    }
    qsort(graph->arcs, graph->arc_count, sizeof *graph->arcs, plain_compare_arcs);
}

static void find_starts(plain_graph *graph) {
    graph->starts = test_allocate((size_t)graph->vertices + 1, sizeof *graph->starts);
    for (size_t i = 0; i < graph->arc_count; i++)
        graph->starts[graph->arcs[i].source + 1]++;
    for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
        graph->starts[vertex + 1] += graph->starts[vertex];
}

plain_graph plain_build(const sample *sample) {
    plain_graph graph = {
        .directed = sample->options.direction != WEIR_UNDIRECTED,
        .weighted = sample->weights || sample->options.duplicates == WEIR_DUPLICATES_SUM,
    };
    collect_ids(&graph, sample);
    collect_edges(&graph, sample);
    merge_repeats(&graph, sample->options.duplicates);
    if (!graph.directed)
        add_reverse_arcs(&graph);
    find_starts(&graph);
    return graph;
}

static double *filled(uint32_t count, double value) {
    double *values = test_allocate(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

static double weight_of(const plain_arc *arc, bool weighted) {
    return weighted ? arc->weight : 1;
}

static double *teleport_shares(const plain_graph *graph, const weir_pagerank_options *options) {
    double *shares = filled(graph->vertices, options->teleport_count ? 0 : 1.0 / graph->vertices);
    double total = 0;
    for (size_t i = 0; i < options->teleport_count; i++)
        total += options->teleports[i].value;
    for (size_t i = 0; i < options->teleport_count; i++)
        shares[plain_position(graph, options->teleports[i].id)] +=
            options->teleports[i].value / total;
    return shares;
}

typedef struct surfer {
    const double *teleports;
    double *received, *out_weights;
} surfer;

static surfer make_surfer(const plain_graph *graph, const weir_pagerank_options *options) {
    surfer made = {teleport_shares(graph, options), filled(graph->vertices, 0),
                   filled(graph->vertices, 0)};
    for (const plain_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
        made.out_weights[arc->source] += weight_of(arc, options->weighted);
    return made;
}

static double surf(const plain_graph *graph, const weir_pagerank_options *options, surfer surfer,
                   double *ranks) {
    double damping = options->damping == 0 ? 0.85 : fmax(options->damping, 0);
    double dangling = 0, change = 0;
    for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
        dangling += surfer.out_weights[vertex] == 0 ? ranks[vertex] : 0;
        surfer.received[vertex] = 0;
    }
    for (const plain_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
        if (surfer.out_weights[arc->source] > 0)
            surfer.received[arc->target] += ranks[arc->source] * weight_of(arc, options->weighted) /
                                            surfer.out_weights[arc->source];
    for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
        double rank = (1 - damping) * surfer.teleports[vertex] +
                      damping * (surfer.received[vertex] + dangling * surfer.teleports[vertex]);
        change += fabs(rank - ranks[vertex]);
        ranks[vertex] = rank;
    }
    return change;
}

double plain_pagerank_step(const plain_graph *graph, const weir_pagerank_options *options,
                           double *ranks) {
    return surf(graph, options, make_surfer(graph, options), ranks);
}

double *plain_pagerank(const plain_graph *graph, const weir_pagerank_options *options,
                       double *residual, uint32_t *steps) {
    surfer surfer = make_surfer(graph, options);
    double *ranks = filled(graph->vertices, 1.0 / graph->vertices);
    if (options->iterations == 0)
        memcpy(ranks, surfer.teleports, graph->vertices * sizeof *ranks);
    *residual = options->iterations ? 0 : INFINITY;
    double tolerance = options->tolerance > 0 ? options->tolerance : 1e-6;
    for (*steps = 0; options->iterations ? *steps < options->iterations : *residual >= tolerance;
         ++*steps)
        *residual = surf(graph, options, surfer, ranks);
    return ranks;
}

double *plain_hops(const plain_graph *graph, uint32_t source) {
    double *hops = filled(graph->vertices, INFINITY);
    uint32_t *queue = test_allocate(graph->vertices, sizeof *queue);
    hops[source] = 0;
    queue[0] = source;
    for (size_t head = 0, tail = 1; head < tail; head++) {
        uint32_t vertex = queue[head];
        for (size_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++) {
            uint32_t target = graph->arcs[i].target;
            if (isinf(hops[target])) {
                hops[target] = hops[vertex] + 1;
                queue[tail++] = target;
            }
        }
    }
    return hops;
}

typedef struct heap_entry {
    double distance;
    uint32_t vertex;
} heap_entry;

/* A binary heap in entries 1 to `*count`, with the nearest first. */
static void heap_push(heap_entry *heap, size_t *count, heap_entry entry) {
    size_t hole = ++*count;
    for (; hole > 1 && heap[hole / 2].distance > entry.distance; hole /= 2)
        heap[hole] = heap[hole / 2];
    heap[hole] = entry;
}

static heap_entry heap_pop(heap_entry *heap, size_t *count) {
    heap_entry nearest = heap[1], last = heap[(*count)--];
    size_t hole = 1;
    for (size_t child = 2; child <= *count; hole = child, child *= 2) {
        child += child < *count && heap[child + 1].distance < heap[child].distance;
        if (heap[child].distance >= last.distance)
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return nearest;
}

double *plain_distances(const plain_graph *graph, uint32_t source) {
    double *distances = filled(graph->vertices, INFINITY);
    heap_entry *heap = test_allocate(graph->arc_count + 2, sizeof *heap);
    size_t count = 0;
    distances[source] = 0;
    heap_push(heap, &count, (heap_entry){0, source});
    while (count > 0) {
        heap_entry nearest = heap_pop(heap, &count);
        if (nearest.distance > distances[nearest.vertex])
            continue;
        for (size_t i = graph->starts[nearest.vertex]; i < graph->starts[nearest.vertex + 1]; i++) {
            heap_entry next = {nearest.distance + graph->arcs[i].weight, graph->arcs[i].target};
            if (next.distance < distances[next.vertex]) {
                distances[next.vertex] = next.distance;
                heap_push(heap, &count, next);
            }
        }
    }
    return distances;
}

static uint32_t *unassigned(uint32_t count) {
    return memset(test_allocate(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static bool on_shortest_path(const plain_arc *arc, const double *distances, bool weighted) {
    return distances[arc->source] + weight_of(arc, weighted) == distances[arc->target];
}

static void offer(uint32_t *parent, uint32_t vertex, const uint32_t *indexes) {
    if (*parent == WEIR_NONE || indexes[vertex] < indexes[*parent])
        *parent = vertex;
}

uint32_t *plain_parents(const plain_graph *graph, const uint32_t *positions, uint32_t source,
                        const double *distances, bool weighted) {
    uint32_t *parents = unassigned(graph->vertices), *levels = unassigned(graph->vertices);
    uint32_t *indexes = unassigned(graph->vertices);
    for (uint32_t index = 0; index < graph->vertices; index++)
        indexes[positions[index]] = index;
    parents[source] = source;
    for (const plain_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
        if (on_shortest_path(arc, distances, weighted) &&
            distances[arc->source] < distances[arc->target])
            offer(&parents[arc->target], arc->source, indexes);

    /* The rest are found breadth first from those, over arcs that add nothing. */
    uint32_t *queue = test_allocate(graph->vertices, sizeof *queue);
    size_t tail = 0;
    for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
        if (parents[vertex] != WEIR_NONE) {
            levels[vertex] = 0;
            queue[tail++] = vertex;
        }
    for (size_t head = 0; head < tail; head++) {
        uint32_t vertex = queue[head];
        for (size_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++) {
            uint32_t target = graph->arcs[i].target;
            if (levels[target] <= levels[vertex] ||
                !on_shortest_path(&graph->arcs[i], distances, weighted))
                continue;
            if (levels[target] == WEIR_NONE)
                queue[tail++] = target;
            levels[target] = levels[vertex] + 1;
            offer(&parents[target], vertex, indexes);
        }
    }
    return parents;
}

plain_graph plain_along(const plain_graph *graph, weir_along along) {
    plain_graph seen = *graph;
    if (!graph->directed || along == WEIR_OUT_ARCS)
        return seen;
    seen.arcs = test_allocate(2 * graph->arc_count, sizeof(plain_arc));
    for (size_t i = 0; i < graph->arc_count; i++)
        seen.arcs[i] =
            (plain_arc){graph->arcs[i].target, graph->arcs[i].source, graph->arcs[i].weight};
    qsort(seen.arcs, seen.arc_count, sizeof(plain_arc), plain_compare_arcs);
    if (along == WEIR_BOTH_WAYS)
        add_reverse_arcs(&seen);
    find_starts(&seen);
    return seen;
}

/* From each of `roots` in turn, labels all that it reaches and that has no label yet. Then it
 * renames each label as the first position that has it. */
static uint32_t *label_reached(const plain_graph *graph, const uint32_t *roots) {
    uint32_t *labels = unassigned(graph->vertices), *names = unassigned(graph->vertices);
    uint32_t *stack = test_allocate(graph->vertices, sizeof *stack);
    for (uint32_t turn = 0; turn < graph->vertices; turn++) {
        uint32_t root = roots ? roots[turn] : turn;
        if (labels[root] != WEIR_NONE)
            continue;
        labels[root] = stack[0] = root;
        for (size_t depth = 1; depth > 0;) {
            uint32_t vertex = stack[--depth];
            for (size_t i = graph->starts[vertex]; i < graph->starts[vertex + 1]; i++) {
                uint32_t target = graph->arcs[i].target;
                if (labels[target] == WEIR_NONE) {
                    labels[target] = root;
                    stack[depth++] = target;
                }
            }
        }
    }
    for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
        labels[vertex] = names[labels[vertex]] = MIN(names[labels[vertex]], vertex);
    return labels;
}

uint32_t *plain_components(const plain_graph *graph) {
    plain_graph both_ways = plain_along(graph, WEIR_BOTH_WAYS);
    return label_reached(&both_ways, NULL);
}

/* Kosaraju's: search against the arcs, from the vertex that a depth-first search left last. */
uint32_t *plain_strong_components(const plain_graph *graph) {
    uint32_t *order = unassigned(graph->vertices), *stack = unassigned(graph->vertices);
    uint32_t *followed = unassigned(graph->vertices), left = graph->vertices;
    for (uint32_t root = 0; root < graph->vertices; root++) {
        if (followed[root] != WEIR_NONE)
            continue;
        followed[root] = 0;
        stack[0] = root;
        for (size_t depth = 1; depth > 0;) {
            uint32_t vertex = stack[depth - 1];
            size_t arc = graph->starts[vertex] + followed[vertex]++;
            if (arc == graph->starts[vertex + 1])
                order[--left] = stack[--depth];
            else if (followed[graph->arcs[arc].target] == WEIR_NONE)
                followed[stack[depth++] = graph->arcs[arc].target] = 0;
        }
    }
    plain_graph reversed = plain_along(graph, WEIR_IN_ARCS);
    return label_reached(&reversed, order);
}

double *plain_widths(const plain_graph *graph, uint32_t source) {
    double *widths = test_allocate(graph->vertices, sizeof *widths);
    widths[source] = INFINITY;
    for (bool changed = true; changed;) {
        changed = false;
        for (const plain_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++) {
            double through = fmin(widths[arc->source], arc->weight);
            changed |= through > widths[arc->target];
            widths[arc->target] = fmax(widths[arc->target], through);
        }
    }
    return widths;
}

double *plain_hubs(const plain_graph *graph, unsigned iterations) {
    double *hubs = filled(graph->vertices, 1), total = 0;
    const plain_arc *end = graph->arcs + graph->arc_count;
    while (iterations-- > 0) {
        double *authorities = filled(graph->vertices, 0);
        for (const plain_arc *arc = graph->arcs; arc < end; arc++)
            authorities[arc->target] += hubs[arc->source];
        hubs = filled(graph->vertices, total = 0);
        for (const plain_arc *arc = graph->arcs; arc < end; arc++) {
            hubs[arc->source] += authorities[arc->target];
            total += authorities[arc->target];
        }
    }
    for (uint32_t vertex = 0; vertex < graph->vertices; vertex++)
        hubs[vertex] /= total;
    return hubs;
}

/* By the definition: the k-core is what is left when no vertex has fewer than k neighbours. */
double *plain_cores(const plain_graph *given) {
    plain_graph graph = plain_along(given, WEIR_BOTH_WAYS);
    bool *counts = test_allocate(graph.arc_count, sizeof *counts);
    double *cores = filled(graph.vertices, INFINITY);
    uint32_t *degrees = test_allocate(graph.vertices, sizeof *degrees);
    uint32_t *queue = unassigned(graph.vertices);
    for (const plain_arc *arc = graph.arcs; arc < graph.arcs + graph.arc_count; arc++)
        degrees[arc->source] += counts[arc - graph.arcs] =
            arc->source != arc->target &&
            (arc == graph.arcs || arc[-1].source != arc->source || arc[-1].target != arc->target);
    for (uint32_t core = 0, head = 0, tail = 0; tail < graph.vertices; core++) {
        for (uint32_t vertex = 0; vertex < graph.vertices; vertex++)
            if (isinf(cores[vertex]) && degrees[vertex] <= core)
                cores[queue[tail++] = vertex] = core;
        for (; head < tail; head++)
            for (size_t i = graph.starts[queue[head]]; i < graph.starts[queue[head] + 1]; i++) {
                uint32_t target = graph.arcs[i].target;
                if (counts[i] && isinf(cores[target]) && --degrees[target] <= core)
                    cores[queue[tail++] = target] = core;
            }
    }
    return cores;
}
