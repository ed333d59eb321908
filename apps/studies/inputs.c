/* Graphs and matrices come through weir's own readers and scans. */
#include "inputs.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define USUAL_ARCS (1 << 19)
#define DEGREE 16

void input_describe(trial *trial, const char *name, const char *format, ...) {
    char more[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(more, sizeof more, format, arguments);
    va_end(arguments);
    json_t *named = name ? json_sprintf("%s, %s", name, more) : NULL; /* unless it is not UTF-8 */
    trial_note_json(trial, "input", named ? named : json_string(more));
}

const uint32_t *input_words(trial *trial, uint64_t count, uint64_t seed) {
    uint32_t *words = trial_take(trial, count, sizeof *words);
    for (uint64_t i = 0; words && i < count; i++)
        words[i] = input_random(&seed);
    return words;
}

static void close_graph(void *graph) {
    weir_graph_close(graph);
}

/* Its vertices are the ids below `vertices`. */
static weir_graph *build(trial *trial, weir_build_options options, uint32_t vertices,
                         uint64_t *const ends[2], const double *weights, size_t edges) {
    weir_builder *builder = NULL;
    weir_graph *graph = NULL;
    uint64_t *ids = trial_take(trial, vertices, sizeof *ids);
    for (uint32_t id = 0; ids && id < vertices; id++)
        ids[id] = id;
    TRIAL_CALL(trial, weir_builder_create, trial->request->context, NULL, &options, &builder);
    TRIAL_CALL(trial, weir_builder_add_vertices, builder, ids, vertices);
    TRIAL_CALL(trial, weir_builder_add_edges, builder, ends[0], ends[1], weights, edges);
    TRIAL_CALL(trial, weir_builder_finish, builder, &graph);
    weir_builder_free(builder);
    trial_own(trial, graph, close_graph);
    return graph;
}

static weir_graph *generate(trial *trial) {
    weir_shape shape = trial->workload->shape;
    double vertices = trial_scaled(trial, USUAL_ARCS / (shape == WEIR_GRID ? 4U : 2U * DEGREE));
    weir_generator generator = {shape, (uint32_t)fmax(round(log2(vertices)), 2), DEGREE, .seed = 1};
    uint64_t edges = weir_generator_edges(&generator);
    uint64_t *ends[] = {trial_take(trial, edges, sizeof **ends),
                        trial_take(trial, edges, sizeof **ends)};
    double *weights = trial_take(trial, edges, sizeof *weights);
    if (trial->status != WEIR_OK)
        return NULL;
    weir_generate(&generator, 0, edges, ends[0], ends[1], weights);
    return build(trial, (weir_build_options){.direction = WEIR_UNDIRECTED},
                 UINT32_C(1) << generator.scale, ends, weights, edges);
}

weir_graph *input_tiles(trial *trial, const matrix *matrix) {
    uint64_t *ends[] = {trial_take(trial, matrix->entries, sizeof **ends),
                        trial_take(trial, matrix->entries, sizeof **ends)};
    if (trial->status != WEIR_OK)
        return NULL;
    for (uint32_t row = 0; row < matrix->rows; row++)
        for (uint32_t at = matrix->starts[row]; at < matrix->starts[row + 1]; at++) {
            ends[0][at] = matrix->indexes[at];
            ends[1][at] = row;
        }
    return build(trial, (weir_build_options){.duplicates = WEIR_DUPLICATES_KEEP},
                 matrix->rows > matrix->columns ? matrix->rows : matrix->columns, ends,
                 matrix->values, matrix->entries);
}

static const char *name_of(const trial *trial) {
    static const char *const shapes[] = {"Kronecker", "uniform", "grid"};
    weir_graph *given = trial->request->graph;
    return given ? weir_graph_describe(given)->name : shapes[trial->workload->shape];
}

weir_graph *input_graph(trial *trial) {
    weir_graph *graph = trial->request->graph ? trial->request->graph : generate(trial);
    if (trial->status != WEIR_OK)
        return NULL;
    const weir_graph_info *info = weir_graph_describe(graph);
    if (info->arcs == 0 || info->arcs > INT32_MAX || info->vertices > INT32_MAX)
        trial->status =
            weir_fail(trial->error, WEIR_BAD_INPUT,
                      "%s: a study needs an arc, and under 2^31 arcs and vertices", name_of(trial));
    input_describe(trial, name_of(trial), "%s vertices, %s arcs",
                   report_spell(info->vertices, UNIT_COUNT).text,
                   report_spell((double)info->arcs, UNIT_COUNT).text);
    return trial->status == WEIR_OK ? graph : NULL;
}

static matrix make_room(trial *trial, uint32_t rows, uint32_t columns, uint64_t entries,
                        bool values) {
    return (matrix){rows,
                    columns,
                    0,
                    trial_take(trial, rows + 2ULL, sizeof(uint32_t)),
                    trial_take(trial, entries, sizeof(uint32_t)),
                    values ? trial_take(trial, entries, sizeof(double)) : NULL};
}

static void append_arcs(void *data, const weir_arcs *arcs) {
    matrix *matrix = data;
    for (size_t i = 0; i < arcs->count; i++, matrix->entries++) {
        matrix->starts[arcs->sources[i] + 1]++;
        matrix->indexes[matrix->entries] = arcs->targets[i];
        if (matrix->values)
            matrix->values[matrix->entries] = arcs->weights[i];
    }
}

/* In the store's order. */
static matrix scan_all(trial *trial, weir_graph *graph) {
    if (trial->status != WEIR_OK)
        return (matrix){0};
    const weir_graph_info *info = weir_graph_describe(graph);
    weir_scan_options options = {.weights = info->weighted, .in_order = true};
    weir_scan *scan = NULL;
    TRIAL_CALL(trial, weir_scan_open, graph, &options, &scan);
    matrix all = make_room(trial, info->vertices, info->vertices, info->arcs, info->weighted);
    uint32_t *indexes = trial_take(trial, all.rows, sizeof *indexes);
    for (uint32_t index = 0; indexes && index < all.rows; index++)
        indexes[index] = index;
    TRIAL_CALL(trial, weir_scan_visit, scan, indexes, all.rows, append_arcs, &all);
    weir_scan_close(scan);
    if (trial->status != WEIR_OK)
        return (matrix){0};
    for (uint32_t row = 0; row < all.rows; row++)
        all.starts[row + 1] += all.starts[row];
    uint32_t ones = 0;
    while (ones < all.entries && matrix_value(&all, ones) == 1)
        ones++;
    all.values = ones < all.entries ? all.values : NULL;
    return all;
}

/* New numbers for the rows or the columns of a matrix. NULL keeps the old ones. */
typedef struct numbering {
    uint32_t count;
    uint32_t *numbers; /* WEIR_NONE leaves one out */
} numbering;

static uint32_t renumbered(numbering numbering, uint32_t old) {
    return numbering.numbers ? numbering.numbers[old] : old;
}

/* A counting sort by column: the first pass counts, and the second places. */
static matrix transpose(trial *trial, matrix old, numbering rows, numbering columns) {
    matrix turned = make_room(trial, columns.count, rows.count, old.entries, old.values);
    for (uint32_t pass = 0; pass < 2 && trial->status == WEIR_OK; pass++) {
        for (uint32_t row = 0; row < old.rows; row++)
            for (uint32_t at = old.starts[row];
                 at < old.starts[row + 1] && renumbered(rows, row) != WEIR_NONE; at++) {
                uint32_t *next = &turned.starts[renumbered(columns, old.indexes[at]) + 2 - pass];
                if (pass == 1)
                    turned.indexes[*next] = renumbered(rows, row);
                if (pass == 1 && old.values)
                    turned.values[*next] = old.values[at];
                ++*next;
            }
        for (uint32_t row = 0; pass == 0 && row < turned.rows; row++)
            turned.starts[row + 2] += turned.starts[row + 1];
        turned.entries = turned.starts[turned.rows + 1];
    }
    return trial->status == WEIR_OK ? turned : (matrix){0};
}

/* Transposing twice leaves each row in order. */
static matrix renumber(trial *trial, matrix old, numbering rows, numbering columns) {
    return transpose(trial, transpose(trial, old, rows, columns), (numbering){columns.count, NULL},
                     (numbering){rows.count, NULL});
}

static numbering positions_of(trial *trial, weir_graph *graph, uint32_t vertices) {
    numbering positions = {vertices, trial_take(trial, vertices, sizeof(uint32_t))};
    TRIAL_CALL(trial, weir_graph_read_positions, graph, positions.numbers);
    return positions;
}

matrix input_arcs(trial *trial, weir_graph *graph) {
    matrix arcs = scan_all(trial, graph);
    numbering positions = positions_of(trial, graph, arcs.rows);
    return renumber(trial, arcs, positions, positions);
}

/* Import names the rows of a rectangular matrix r1, r2, ... and its columns c1, c2, ... This gives
 * each side those numbers, if every vertex is on one and every arc goes to the other. The arcs
 * from columns are then dropped, so they must be only the mirror of the rest. */
static bool find_sides(trial *trial, weir_graph *graph, const matrix *arcs, numbering positions,
                       numbering sides[2]) {
    if (trial->status != WEIR_OK || !weir_graph_describe(graph)->named)
        return false;
    for (int side = 0; side < 2; side++)
        sides[side] = (numbering){0, trial_take(trial, arcs->rows, sizeof(uint32_t))};
    for (uint32_t index = 0; index < arcs->rows; index++) {
        char name[16] = "", *end;
        if (!TRIAL_CALL(trial, weir_graph_name, graph, positions.numbers[index], name, sizeof name))
            return false;
        unsigned long number = strtoul(name + 1, &end, 10);
        if ((*name != 'r' && *name != 'c') || name[1] < '1' || *end || number > arcs->rows)
            return false;
        numbering *own = &sides[*name == 'c'];
        own->numbers[index] = (uint32_t)number - 1;
        own->count = number > own->count ? (uint32_t)number : own->count;
        sides[*name != 'c'].numbers[index] = WEIR_NONE;
    }
    bool directed = weir_graph_describe(graph)->directed;
    for (uint32_t vertex = 0; vertex < arcs->rows; vertex++)
        for (uint32_t at = arcs->starts[vertex]; at < arcs->starts[vertex + 1]; at++) {
            bool from_column = sides->numbers[vertex] == WEIR_NONE;
            if (from_column == (sides->numbers[arcs->indexes[at]] == WEIR_NONE) ||
                (from_column && directed))
                return false;
        }
    return true;
}

matrix input_matrix(trial *trial) {
    weir_graph *graph = input_graph(trial);
    matrix found = scan_all(trial, graph);
    numbering positions = positions_of(trial, graph, found.rows), sides[2];
    if (find_sides(trial, graph, &found, positions, sides))
        found = renumber(trial, found, sides[0], sides[1]);
    else if (!trial->request->from_store)
        found = renumber(trial, found, positions, positions);
    input_describe(
        trial, name_of(trial), "%s by %s, %s entries", report_spell(found.rows, UNIT_COUNT).text,
        report_spell(found.columns, UNIT_COUNT).text, report_spell(found.entries, UNIT_COUNT).text);
    return trial->status == WEIR_OK ? found : (matrix){0};
}
