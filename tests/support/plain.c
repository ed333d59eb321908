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

double *plain_pagerank(const plain_graph *graph, const weir_pagerank_options *options,
                       double *residual) {
    const plain_arc *end = graph->arcs + graph->arc_count;
    const double *teleports = teleport_shares(graph, options);
    double *ranks = filled(graph->vertices, 1.0 / graph->vertices);
    if (options->iterations == 0)
        memcpy(ranks, teleports, graph->vertices * sizeof *ranks);
    double *received = filled(graph->vertices, 0), *out_weights = filled(graph->vertices, 0);
    for (const plain_arc *arc = graph->arcs; arc < end; arc++)
        out_weights[arc->source] += weight_of(arc, options->weighted);

    *residual = options->iterations ? 0 : INFINITY;
    double damping = options->damping == 0 ? 0.85 : fmax(options->damping, 0);
    double tolerance = options->tolerance > 0 ? options->tolerance : 1e-6;
    for (int64_t step = 0;
         options->iterations ? step < options->iterations : *residual >= tolerance; step++) {
        double dangling = 0;
        for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
            dangling += out_weights[vertex] == 0 ? ranks[vertex] : 0;
            received[vertex] = 0;
        }
        for (const plain_arc *arc = graph->arcs; arc < end; arc++)
            if (out_weights[arc->source] > 0)
                received[arc->target] += ranks[arc->source] * weight_of(arc, options->weighted) /
                                         out_weights[arc->source];
        *residual = 0;
        for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
            double rank = (1 - damping) * teleports[vertex] +
                          damping * (received[vertex] + dangling * teleports[vertex]);
            *residual += fabs(rank - ranks[vertex]);
            ranks[vertex] = rank;
        }
    }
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

uint32_t *plain_parents(const plain_graph *graph, uint32_t source, const double *distances,
                        bool weighted) {
    uint32_t *parents = unassigned(graph->vertices), *levels = unassigned(graph->vertices);
    parents[source] = source;
    for (const plain_arc *arc = graph->arcs; arc < graph->arcs + graph->arc_count; arc++)
        if (on_shortest_path(arc, distances, weighted) &&
            distances[arc->source] < distances[arc->target])
            parents[arc->target] = MIN(parents[arc->target], arc->source);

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
            parents[target] = MIN(parents[target], vertex);
        }
    }
    return parents;
}

uint32_t *plain_components(const plain_graph *graph) {
    plain_graph both_ways = *graph;
    if (graph->directed) {
        both_ways.arcs = memcpy(test_allocate(2 * graph->arc_count, sizeof(plain_arc)), graph->arcs,
                                graph->arc_count * sizeof(plain_arc));
        add_reverse_arcs(&both_ways);
        find_starts(&both_ways);
    }
    uint32_t *labels = unassigned(graph->vertices);
    uint32_t *stack = test_allocate(graph->vertices, sizeof *stack);
    for (uint32_t first = 0; first < graph->vertices; first++) {
        if (labels[first] != WEIR_NONE)
            continue;
        labels[first] = stack[0] = first;
        for (size_t depth = 1; depth > 0;) {
            uint32_t vertex = stack[--depth];
            for (size_t i = both_ways.starts[vertex]; i < both_ways.starts[vertex + 1]; i++) {
                uint32_t target = both_ways.arcs[i].target;
                if (labels[target] == WEIR_NONE) {
                    labels[target] = first;
                    stack[depth++] = target;
                }
            }
        }
    }
    return labels;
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

/* Matula and Beck: always remove a vertex of the least degree. */
double *plain_cores(const plain_graph *graph) {
    double *cores = test_allocate(graph->vertices, sizeof *cores);
    double *degrees = test_allocate(graph->vertices, sizeof *degrees);
    for (size_t arc = 0; arc < graph->arc_count; arc++)
        degrees[graph->arcs[arc].source]++;
    double core = 0;
    for (uint32_t removed = 0; removed < graph->vertices; removed++) {
        uint32_t least = 0;
        for (uint32_t vertex = 1; vertex < graph->vertices; vertex++)
            least = degrees[vertex] < degrees[least] ? vertex : least;
        cores[least] = core = fmax(core, degrees[least]);
        degrees[least] = INFINITY;
        for (size_t arc = graph->starts[least]; arc < graph->starts[least + 1]; arc++)
            degrees[graph->arcs[arc].target]--;
    }
    return cores;
}
