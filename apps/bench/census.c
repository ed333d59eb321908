/* Numbers the vertices, counts and fingerprints their arcs in one scan, and writes peers' inputs.
 */
#include "census.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { AT_ONCE = 1024, VERTICES_AT_ONCE = 1 << 16, LEAST_FILL = 4 };

const char *const order_names[ORDERS] = {"file", "degree"};

static weir_status allocate(const census *census, uint64_t count, uint32_t **array,
                            weir_error *error) {
    return weir_allocate(weir_graph_context(census->graph), (count + 1) * sizeof **array,
                         (void **)array, error);
}

static weir_status visit_all(weir_scan *scan, uint32_t vertices, weir_visitor *visitor, void *data,
                             weir_error *error) {
    uint32_t indexes[VERTICES_AT_ONCE];
    for (uint32_t next = 0; next < vertices;) {
        size_t count = 0;
        while (count < LENGTH(indexes) && next < vertices)
            indexes[count++] = next++;
        TRY(weir_scan_visit(scan, indexes, count, visitor, data, error));
    }
    return WEIR_OK;
}

weir_status census_scan(const census *census, weir_scan_options options, weir_visitor *visitor,
                        void *data, weir_error *error) {
    weir_graph *graph = census->graph;
    weir_scan *scan = NULL;
    TRY(weir_scan_open(graph, &options, &scan, error));
    weir_status status =
        visit_all(scan, weir_graph_describe(graph)->vertices, visitor, data, error);
    weir_scan_close(scan);
    return status;
}

static weir_status number_vertices(census *census, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    uint64_t ids[AT_ONCE];
    TRY(weir_graph_ids(census->graph, info->vertices - 1, 1, ids, error));
    census->by_id = !info->named && *ids < INT32_MAX && *ids / LEAST_FILL < info->vertices;
    census->spans[ORDER_DEGREE] = info->vertices;
    census->spans[ORDER_FILE] = census->by_id ? (uint32_t)*ids + 1 : info->vertices;
    TRY(allocate(census, info->vertices, &census->numbers, error));
    TRY(allocate(census, census->spans[ORDER_FILE], &census->edges, error));

    TRY(weir_graph_read_positions(census->graph, census->numbers, error));
    if (!census->by_id)
        return WEIR_OK;
    uint32_t *id_at = census->edges; /* which is not in use yet */
    for (uint32_t first = 0; first < info->vertices; first += AT_ONCE) {
        uint32_t count = info->vertices - first < AT_ONCE ? info->vertices - first : AT_ONCE;
        TRY(weir_graph_ids(census->graph, first, count, ids, error));
        for (uint32_t i = 0; i < count; i++)
            id_at[first + i] = (uint32_t)ids[i];
    }
    for (uint32_t index = 0; index < info->vertices; index++)
        census->numbers[index] = id_at[census->numbers[index]];
    memset(id_at, 0, info->vertices * sizeof *id_at);
    return WEIR_OK;
}

/* Until it is sorted, `by_degree` holds each vertex's arcs, in and out, without its loops. */
static void count_degrees(census *census, const weir_arcs *arcs, bool directed) {
    uint32_t degree = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        bool loop = arcs->sources[i] == arcs->targets[i];
        degree += !loop;
        if (directed && !loop)
            __atomic_fetch_add(&census->by_degree[census->numbers[arcs->targets[i]]], 1,
                               __ATOMIC_RELAXED);
        if (i + 1 == arcs->count || arcs->sources[i + 1] != arcs->sources[i]) {
            __atomic_fetch_add(&census->by_degree[census->numbers[arcs->sources[i]]], degree,
                               __ATOMIC_RELAXED);
            degree = 0;
        }
    }
}

/* A counting sort, so that ties keep the locality of the file. Many peers count vertices up to the
 * greatest number in an edge, so vertices with no edge come just before the last that has one. */
static weir_status sort_by_degree(census *census, weir_error *error) {
    uint32_t vertices = census->spans[ORDER_DEGREE], *keys = census->by_degree, *next = NULL;
    uint32_t most = 0, connected = 0;
    for (uint32_t index = 0; index < vertices; index++) {
        uint32_t *key = &keys[census->numbers[index]];
        connected += *key > 0;
        *key = *key < vertices ? *key + 1 : vertices; /* 0 is for a number that no vertex has */
        most = *key > most ? *key : most;
    }
    TRY(allocate(census, most, &next, error));
    for (uint32_t number = 0; number < census->spans[ORDER_FILE]; number++)
        next[keys[number]]++;
    for (uint32_t key = most, first = 0; key > 0; key--) {
        first += next[key];
        next[key] = first - next[key];
    }
    for (uint32_t number = 0; number < census->spans[ORDER_FILE]; number++) {
        if (keys[number] == 0)
            continue;
        uint32_t place = next[keys[number]]++;
        if (connected > 0 && place >= connected - 1)
            place = place == connected - 1 ? vertices - 1 : place - 1;
        keys[number] = place;
    }
    weir_free(weir_graph_context(census->graph), next);
    return WEIR_OK;
}

/* An undirected edge is taken once, at either of its arcs, and given its lesser end first. */
static void count_arcs(void *data, const weir_arcs *arcs) {
    census *census = data;
    bool directed = weir_graph_describe(census->graph)->directed, integers = true;
    uint64_t sums[2] = {0};
    uint32_t owned = 0;
    if (census->by_degree)
        count_degrees(census, arcs, directed);
    for (size_t i = 0; i < arcs->count; i++) {
        uint32_t source = census->numbers[arcs->sources[i]];
        if (directed || arcs->targets[i] <= arcs->sources[i]) {
            uint32_t target = census->numbers[arcs->targets[i]];
            bool turn = !directed && target < source;
            uint32_t ends[] = {turn ? target : source, turn ? source : target};
            uint64_t hash = XXH3_64bits(ends, sizeof ends);
            sums[0] += hash;
            if (arcs->weights) {
                double weight = arcs->weights[i];
                sums[1] += XXH3_64bits_withSeed(&weight, sizeof weight, hash);
                integers &= fabs(weight) <= INT32_MAX && weight == (int32_t)weight;
            }
            owned++;
        }
        if (i + 1 == arcs->count || arcs->sources[i + 1] != arcs->sources[i]) {
            __atomic_fetch_add(&census->edges[source], owned, __ATOMIC_RELAXED);
            owned = 0;
        }
    }
    __atomic_fetch_add(&census->fingerprints[0], sums[0], __ATOMIC_RELAXED);
    __atomic_fetch_add(&census->fingerprints[1], sums[0] + sums[1], __ATOMIC_RELAXED);
    if (!integers)
        __atomic_store_n(&census->integer_weights, false, __ATOMIC_RELAXED);
}

weir_status census_take(weir_graph *graph, bool by_degree, census *census, weir_error *error) {
    *census = (struct census){graph, .integer_weights = true};
    TRY(number_vertices(census, error));
    if (by_degree)
        TRY(allocate(census, census->spans[ORDER_FILE], &census->by_degree, error));
    TRY(census_scan(census, (weir_scan_options){.weights = weir_graph_describe(graph)->weighted},
                    count_arcs, census, error));
    return by_degree ? sort_by_degree(census, error) : WEIR_OK;
}

void census_shrink(census *census) {
    uint32_t *arrays[] = {census->numbers, census->edges, census->by_degree};
    for (size_t i = 0; i < LENGTH(arrays); i++)
        if (arrays[i])
            weir_free(weir_graph_context(census->graph), arrays[i]);
    census->numbers = census->edges = census->by_degree = NULL;
}

/* ---- Inputs ---- */

/* A failure to write is reported when the output is committed. */
typedef struct writer {
    const census *census;
    order order;
    weir_output *output;
    bool binary, every_arc, weighted;
    size_t count;
    uint64_t sources[AT_ONCE], targets[AT_ONCE];
    double weights[AT_ONCE];
} writer;

static void flush_arcs(writer *writer) {
    size_t count = writer->count;
    writer->count = 0;
    if (!writer->binary) {
        weir_output_edges(writer->output, writer->sources, writer->targets,
                          writer->weighted ? writer->weights : NULL, count, NULL);
        return;
    }
    union {
        uint32_t number;
        float weight;
    } fields[3 * AT_ONCE], *field = fields;
    for (size_t i = 0; i < count; i++) {
        field++->number = (uint32_t)writer->sources[i];
        field++->number = (uint32_t)writer->targets[i];
        if (writer->weighted)
            field++->weight = (float)writer->weights[i];
    }
    weir_output_text(writer->output, (const char *)fields, (size_t)(field - fields) * sizeof *field,
                     NULL);
}

static void write_arcs(void *data, const weir_arcs *arcs) {
    writer *writer = data;
    const census *census = writer->census;
    for (size_t i = 0; i < arcs->count; i++) {
        if (!writer->every_arc && arcs->targets[i] > arcs->sources[i])
            continue;
        writer->sources[writer->count] =
            census_number(census, writer->order, census->numbers[arcs->sources[i]]);
        writer->targets[writer->count] =
            census_number(census, writer->order, census->numbers[arcs->targets[i]]);
        writer->weights[writer->count] = arcs->weights ? arcs->weights[i] : 1;
        if (++writer->count == AT_ONCE)
            flush_arcs(writer);
    }
}

weir_status census_write(const census *census, order order, input_format format, bool weighted,
                         const char *file, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    writer writer = {census, order, .binary = format >= INPUT_BINARY_EDGES,
                     .every_arc =
                         info->directed || format == INPUT_ARCS || format == INPUT_BINARY_ARCS,
                     .weighted = weighted};
    TRY(weir_output_create(weir_graph_context(census->graph), file, &writer.output, error));
    weir_scan_options options = {.weights = weighted && info->weighted, .in_order = true};
    weir_status status = census_scan(census, options, write_arcs, &writer, error);
    flush_arcs(&writer);
    if (status == WEIR_OK)
        status = weir_output_commit(writer.output, error);
    weir_output_free(writer.output);
    return status;
}

/* Peers' readers stop in silence at a comment or a header, so only digits between blanks will do.
 */
bool census_is_plain(const census *census, bool weighted, bool points, const char *file) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    if (!file || !census->by_id || weighted != info->weighted ||
        (info->repeats > 0 && info->duplicates > WEIR_DUPLICATES_MIN))
        return false;
    FILE *stream = fopen(file, "re");
    if (!stream)
        return false;
    uint64_t lines = 0;
    int fields = 0, byte = 0;
    for (bool in_field = false; (byte = getc_unlocked(stream)) != EOF;) {
        bool digit =
            (byte >= '0' && byte <= '9') || (byte == '.' && points && fields == 3 && in_field);
        fields += digit && !in_field;
        in_field = digit;
        if (byte == '\n' && fields == (weighted ? 3 : 2))
            lines++, fields = 0;
        else if (!digit && byte != ' ' && byte != '\t')
            break;
    }
    fclose(stream);
    return byte == EOF && fields == 0 && lines == info->edges + info->repeats + info->loops_dropped;
}
