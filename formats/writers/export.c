/* Writing a store back out as text. A format is a row of functions around one scan of the
 * out-lists, and sees the arcs in batches whose ends have been translated by gathers. */
#include "array_shuffle.h"
#include "fail.h"
#include "ids.h"
#include "names.h"
#include "output.h"
#include "pager.h"
#include "scan.h"

#include <inttypes.h>

#define LEAST_ARCS 4096 /* in a batch, which is enough unless something is paged */
#define MOST_ARCS (256 * MIB)

typedef struct exporter {
    arena arena;
    weir_graph *graph;
    const struct export_format *format;
    weir_scan *scan;
    pen *pen;
    entry_array *positions; /* by index; NULL if they are the same */
    entry_array *ids;
    text_table names;
    /* Either every name is in quotes or none is. A reader can then tell the quotes from the ids
     * even between tabs, and a name such as NA or 2.0 from a missing value or a number. */
    bool quotes;
    entry_array *written; /* a bit for each position whose id has been, if anyone will ask */
    uint32_t written_count;
    uint64_t arcs; /* scanned so far */

    /* The batch. Each arc has two ends, its source's first. */
    uint32_t capacity, count; /* of ends */
    uint32_t *ends;           /* indexes, and then positions */
    void *end_ids;
    double *weights;
    uint32_t first_named; /* the end whose name was fetched first */

    uint32_t line; /* in METIS, the position whose line is open */
    bool line_begun;
} exporter;

/* Writes the arc whose source is number `end` in the batch. */
typedef void arc_writer(exporter *exporter, uint32_t end, const double *weight);

typedef struct export_format {
    bool numbers_vertices; /* from 1, instead of writing their ids */
    bool by_position;      /* it lists every arc, in order of the sources' positions */
    bool safe;             /* for a spreadsheet to open */
    void (*begin)(exporter *exporter);
    arc_writer *arc;
} export_format;

static void write_id(exporter *exporter, uint32_t end) {
    uint32_t entry = exporter->ids ? end : exporter->ends[end];
    pen_id(exporter->pen, &exporter->names, end - exporter->first_named,
           ids_at(&exporter->graph->header, exporter->end_ids, entry));
}

static void write_ends(exporter *exporter, uint32_t end, char separator) {
    write_id(exporter, end);
    pen_byte(exporter->pen, separator);
    write_id(exporter, end + 1);
}

static void write_weight(pen *pen, char separator, const double *weight) {
    if (weight) {
        pen_byte(pen, separator);
        pen_real(pen, *weight);
    }
}

static void begin_edges(exporter *exporter) {
    const weir_graph_info *info = &exporter->graph->info;
    /* With no direction, weights of 0 could be the empty cells of a matrix. */
    if (!info->directed || (info->weighted && info->lightest.weight <= 0))
        pen_words(exporter->pen, info->directed ? "# Directed graph\n" : "# Undirected graph\n");
    /* With no header, numbers could be counts, times or row numbers. */
    pen_words(exporter->pen, info->named ? "" : "# ");
    pen_words(exporter->pen, info->weighted ? "source\ttarget\tweight\n" : "source\ttarget\n");
}

static void write_edge(exporter *exporter, uint32_t end, const double *weight) {
    write_ends(exporter, end, '\t');
    write_weight(exporter->pen, '\t', weight);
    pen_byte(exporter->pen, '\n');
}

static void begin_csv(exporter *exporter) {
    pen_words(exporter->pen, "Source,Target,Type");
    pen_words(exporter->pen, exporter->graph->info.weighted ? ",Weight\n" : "\n");
}

static void write_csv_row(exporter *exporter, uint32_t end, const double *weight) {
    write_ends(exporter, end, ',');
    pen_words(exporter->pen, exporter->graph->info.directed ? ",Directed" : ",Undirected");
    write_weight(exporter->pen, ',', weight);
    pen_byte(exporter->pen, '\n');
}

static void write_pair(pen *pen, uint64_t first, uint64_t second) {
    pen_integer(pen, first);
    pen_byte(pen, ' ');
    pen_integer(pen, second);
}

static void begin_matrix(exporter *exporter) {
    const weir_graph_info *info = &exporter->graph->info;
    pen *pen = exporter->pen;
    pen_words(pen, "%%MatrixMarket matrix coordinate ");
    pen_words(pen, info->weighted ? "real " : "pattern ");
    pen_words(pen, info->directed ? "general\n" : "symmetric\n");
    write_pair(pen, info->vertices, info->vertices);
    pen_byte(pen, ' ');
    pen_integer(pen, info->edges);
    pen_byte(pen, '\n');
}

static void write_entry(exporter *exporter, uint32_t end, const double *weight) {
    uint32_t source = exporter->ends[end];
    uint32_t target = exporter->ends[end + 1];
    if (exporter->graph->info.directed)
        write_pair(exporter->pen, source + 1, target + 1);
    else /* the lower triangle */
        write_pair(exporter->pen, target + 1, source + 1);
    write_weight(exporter->pen, ' ', weight);
    pen_byte(exporter->pen, '\n');
}

/* Why METIS cannot hold the graph, or NULL. */
static const char *metis_obstacle(const weir_graph *graph) {
    const weir_graph_info *info = &graph->info;
    if (info->directed)
        return "a directed graph (import it with --undirected";
    if (info->loops > 0)
        return "loops (import the graph with --drop-loops";
    if (info->repeats > 0 && info->duplicates == WEIR_DUPLICATES_KEEP)
        return "repeated edges (import the graph with --duplicates min or sum";
    if (info->weighted && (!graph->header.integer_weights || info->lightest.weight < 1))
        return "weights that are not positive 32-bit integers (import the graph with --unweighted";
    return NULL;
}

static void begin_metis(exporter *exporter) {
    const weir_graph_info *info = &exporter->graph->info;
    write_pair(exporter->pen, info->vertices, info->edges);
    pen_words(exporter->pen, info->weighted ? " 001\n" : "\n");
}

static void end_lines_before(exporter *exporter, uint32_t position) {
    for (; exporter->line < position; exporter->line++) {
        pen_byte(exporter->pen, '\n');
        exporter->line_begun = false;
    }
}

static void write_neighbour(exporter *exporter, uint32_t end, const double *weight) {
    end_lines_before(exporter, exporter->ends[end]);
    if (exporter->line_begun)
        pen_byte(exporter->pen, ' ');
    exporter->line_begun = true;
    pen_integer(exporter->pen, exporter->ends[end + 1] + 1);
    write_weight(exporter->pen, ' ', weight);
}

static const export_format formats[] = {
    [WEIR_EXPORT_EDGES] = {.begin = begin_edges, .arc = write_edge},
    [WEIR_EXPORT_CSV] = {.safe = true, .begin = begin_csv, .arc = write_csv_row},
    [WEIR_EXPORT_CSV_EXACT] = {.begin = begin_csv, .arc = write_csv_row},
    [WEIR_EXPORT_MATRIX_MARKET] = {.numbers_vertices = true,
                                   .begin = begin_matrix,
                                   .arc = write_entry},
    [WEIR_EXPORT_METIS] = {.numbers_vertices = true,
                           .by_position = true,
                           .begin = begin_metis,
                           .arc = write_neighbour}};

static void start_pen(exporter *exporter, weir_output *output, weir_error *error) {
    speller *safe = exporter->quotes ? spell_quoted_safely : spell_for_safe_csv;
    speller *exact = exporter->quotes ? spell_quoted : spell_for_csv;
    pen_start(exporter->pen, output, exporter->format->safe ? safe : exact, error);
}

static weir_status mark_written(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    exporter *exporter = data;
    uint8_t *bits = exporter->written->bytes;
    const uint32_t *positions = delivery->records;
    for (size_t i = 0; i < delivery->count; i++) {
        uint8_t bit = (uint8_t)(1 << positions[i] % 8);
        exporter->written_count += !(bits[positions[i] / 8] & bit);
        bits[positions[i] / 8] |= bit;
    }
    return WEIR_OK;
}

static weir_status mark_ends(exporter *exporter, weir_error *error) {
    shuffle_options options = {
        sizeof *exporter->ends, {{exporter->written, true}}, mark_written, .data = exporter};
    array_shuffle *shuffle = NULL;
    weir_status status = array_shuffle_create(&options, &shuffle, error);
    if (status == WEIR_OK) {
        array_shuffle_send(shuffle, exporter->ends, exporter->count);
        status = array_shuffle_flush(shuffle, error);
    }
    array_shuffle_free(shuffle);
    return status;
}

/* Writes and empties a batch of positions, `stride` to a line. */
static weir_status write_batch(exporter *exporter, uint32_t stride, arc_writer *writer,
                               bool needs_ids, weir_error *error) {
    if (needs_ids && exporter->ids)
        TRY(array_fetch(exporter->ids, exporter->ends, exporter->count, exporter->end_ids, error));
    for (uint32_t end = 0; end < exporter->count && exporter->pen->status == WEIR_OK;) {
        uint32_t count = exporter->count - end;
        if (needs_ids)
            TRY(texts_fetch(&exporter->names, exporter->ends + end, &count, error));
        exporter->first_named = end;
        for (; count >= stride && exporter->pen->status == WEIR_OK; count -= stride, end += stride)
            writer(exporter, end, exporter->weights ? &exporter->weights[end / 2] : NULL);
    }
    exporter->count = 0;
    return exporter->pen->status;
}

/* An undirected edge is written once, from its lesser end. */
static void drop_reverse_arcs(exporter *exporter) {
    uint32_t *ends = exporter->ends;
    uint32_t kept = 0;
    for (uint32_t end = 0; end < exporter->count; end += 2) {
        bool keeps = ends[end] <= ends[end + 1];
        memmove(ends + kept, ends + end, 2 * sizeof *ends);
        if (exporter->weights)
            exporter->weights[kept / 2] = exporter->weights[end / 2];
        kept += keeps ? 2 : 0;
    }
    exporter->count = kept;
}

static weir_status write_arcs(exporter *exporter, weir_error *error) {
    const export_format *format = exporter->format;
    if (exporter->positions)
        TRY(array_fetch(exporter->positions, exporter->ends, exporter->count, exporter->ends,
                        error));
    if (!exporter->graph->info.directed && !format->by_position)
        drop_reverse_arcs(exporter);
    if (exporter->written)
        TRY(mark_ends(exporter, error));
    return write_batch(exporter, 2, format->arc, !format->numbers_vertices, error);
}

static void collect_arcs(void *data, const weir_arcs *arcs) {
    exporter *exporter = data;
    pen *pen = exporter->pen;
    exporter->arcs += arcs->count;
    for (size_t i = 0; i < arcs->count && pen->status == WEIR_OK; i++) {
        if (exporter->weights)
            exporter->weights[exporter->count / 2] = arcs->weights[i];
        exporter->ends[exporter->count++] = arcs->sources[i];
        exporter->ends[exporter->count++] = arcs->targets[i];
        if (exporter->count == exporter->capacity)
            pen->status = write_arcs(exporter, pen->error);
    }
}

static weir_status scan_all(exporter *exporter, weir_error *error) {
    const weir_graph *graph = exporter->graph;
    uint32_t vertices = graph->header.vertices;
    uint32_t indexes[2 * PAGE_PAYLOAD];
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        /* Few at first, where hubs lie. */
        count = (uint32_t)MIN(vertices - first, clamp(first, 64, LENGTH(indexes)));
        TRY(weir_report_progress(graph->context, "exporting",
                                 (double)exporter->arcs / ((double)graph->header.arcs + 1), error));
        for (uint32_t i = 0; i < count; i++)
            indexes[i] = first + i;
        if (exporter->format->by_position)
            TRY(ids_read_indexes(graph, first, count, indexes, error));
        TRY(scan_visit(exporter->scan, indexes, count, collect_arcs, exporter, error));
        TRY(exporter->pen->status);
    }
    return WEIR_OK;
}

static void write_vertex(exporter *exporter, uint32_t end, const double *weight) {
    (void)weight;
    write_id(exporter, end);
    pen_byte(exporter->pen, '\n');
}

static weir_status write_vertices(exporter *exporter, weir_output *output, weir_error *error) {
    uint32_t vertices = exporter->graph->header.vertices;
    start_pen(exporter, output, error);
    if (exporter->graph->info.named)
        pen_words(exporter->pen, "id\n");
    for (uint32_t position = 0; position < vertices;) {
        while (position < vertices && exporter->count < exporter->capacity)
            exporter->ends[exporter->count++] = position++;
        TRY(write_batch(exporter, 1, write_vertex, true, error));
    }
    return pen_flush(exporter->pen);
}

static void warn_of_renumbering(const weir_graph *graph) {
    const store_header *header = &graph->header;
    if (header->vertices > 0 && (graph->info.named || header->id_bytes || header->least_id != 1))
        weir_tell(graph->context, WEIR_WARNING,
                  "this format numbers the vertices from 1 to %" PRIu32 " in place of their ids "
                  "(the key is --save-vertices FILE, which lists the ids in that order)",
                  header->vertices);
}

static void warn_of_isolated(const exporter *exporter) {
    const weir_graph *graph = exporter->graph;
    uint32_t lost = graph->header.vertices - exporter->written_count;
    if (lost > 0)
        weir_tell(graph->context, WEIR_WARNING,
                  "%" PRIu32 " %s no edge, and an edge list leaves %s out (--save-vertices FILE "
                  "lists every id, for import's --vertices)",
                  lost, lost == 1 ? "vertex has" : "vertices have", lost == 1 ? "it" : "them");
}

static void warn_of_differences(const exporter *exporter, bool saves_vertices) {
    const weir_graph *graph = exporter->graph;
    if (!saves_vertices && exporter->format->numbers_vertices)
        warn_of_renumbering(graph);
    else if (!saves_vertices)
        warn_of_isolated(exporter);
    if (graph->info.repeats > 0 && graph->info.duplicates == WEIR_DUPLICATES_KEEP)
        weir_tell(graph->context, WEIR_WARNING,
                  "the graph has repeated edges (import the export with "
                  "--duplicates keep, or they will be merged)");
    if (exporter->format->safe && exporter->pen->met_formula)
        pen_warn_of_apostrophes(exporter->pen, "--format");
}

static weir_status load_tables(exporter *exporter, bool saves_vertices, weir_error *error) {
    const weir_graph *graph = exporter->graph;
    bool writes_ids = !exporter->format->numbers_vertices;
    if (writes_ids && !saves_vertices)
        TRY(array_create_to_fit(graph->context, graph->header.vertices, 1, &exporter->written,
                                error));
    if (!ids_follow_indexes(graph))
        TRY(ids_load_positions(graph, &exporter->positions, error));
    if (!writes_ids && !saves_vertices)
        return WEIR_OK;
    uint32_t ambiguous = WEIR_NONE;
    TRY(names_find_first(graph, spelling_is_ambiguous, &ambiguous, error));
    exporter->quotes = ambiguous != WEIR_NONE;
    return graph->info.named ? names_load(&exporter->names, graph, error)
                             : ids_load(graph, &exporter->ids, error);
}

/* Each batch costs a pass over whatever is paged, so it is then as large as can be. */
static weir_status take_batch(exporter *exporter, weir_error *error) {
    const weir_graph *graph = exporter->graph;
    const array_use tables[] = {
        {exporter->positions, false}, {exporter->ids, false}, {exporter->written, false}};
    uint64_t id_bytes = exporter->ids ? graph->header.id_bytes : 0;
    uint64_t weight_bytes = graph->header.weighted ? sizeof *exporter->weights : 0;
    uint64_t bytes =
        budget_spare(graph->context, array_least_workspace(graph->header.vertices)) / 4 * 3;
    uint64_t arcs = LEAST_ARCS;
    if (texts_are_paged(&exporter->names)) {
        TRY(texts_take_batch(&exporter->names, bytes, error));
        arcs = exporter->names.capacity / 2;
    } else if (uses_paged_bits(tables, LENGTH(tables)) > 0) {
        arcs = bytes / (2 * (sizeof *exporter->ends + id_bytes) + weight_bytes);
    }
    arcs = clamp(arcs, LEAST_ARCS, MOST_ARCS);
    exporter->capacity = (uint32_t)(2 * arcs);
    exporter->ends = arena_take(&exporter->arena, 2 * arcs, sizeof *exporter->ends);
    exporter->end_ids = arena_take(&exporter->arena, 2 * arcs, id_bytes);
    if (weight_bytes > 0)
        exporter->weights = arena_take(&exporter->arena, arcs, weight_bytes);
    return arena_check(&exporter->arena, error);
}

static weir_status write_graph(exporter *exporter, weir_export_format format, weir_output *output,
                               weir_output *vertices, weir_error *error) {
    weir_graph *graph = exporter->graph;
    TRY(output_check(output, error));
    if (vertices)
        TRY(output_check(vertices, error));
    if (format >= LENGTH(formats))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "unknown export format");
    const char *obstacle = format == WEIR_EXPORT_METIS ? metis_obstacle(graph) : NULL;
    if (obstacle)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: METIS cannot hold %s, or use --format mtx)",
                         graph->info.name, obstacle);
    exporter->format = &formats[format];
    weir_scan_options options = {.weights = graph->header.weighted, .in_order = true};
    TRY(weir_scan_open(graph, &options, &exporter->scan, error));
    exporter->pen = arena_take(&exporter->arena, 1, sizeof(pen));
    TRY(arena_check(&exporter->arena, error));
    TRY(load_tables(exporter, vertices != NULL, error));
    TRY(take_batch(exporter, error));

    start_pen(exporter, output, error);
    exporter->format->begin(exporter);
    TRY(scan_all(exporter, error));
    TRY(write_arcs(exporter, error));
    if (exporter->format->by_position)
        end_lines_before(exporter, graph->header.vertices);
    TRY(pen_flush(exporter->pen));
    if (vertices)
        TRY(write_vertices(exporter, vertices, error));
    warn_of_differences(exporter, vertices != NULL);
    return WEIR_OK;
}

weir_status weir_export(weir_graph *graph, weir_export_format format, weir_output *output,
                        weir_output *vertices, weir_error *error) {
    weir_error unasked;
    error = error ? error : &unasked;
    exporter exporter = {.arena.context = graph->context, .graph = graph};
    weir_status status = write_graph(&exporter, format, output, vertices, error);
    array_free(exporter.positions);
    array_free(exporter.ids);
    array_free(exporter.written);
    texts_free(&exporter.names);
    arena_release(&exporter.arena);
    weir_scan_close(exporter.scan);
    return output_outcome(output, vertices ? output_outcome(vertices, status, error) : status,
                          error);
}
