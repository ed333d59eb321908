/* Writing a store back out. A format of text is a row of functions, which are shown the edges. */
#include "arrow_writer.h"

#include <inttypes.h>

typedef struct exporter {
    weir_graph *graph;
    const struct export_format *format;
    edges_job job;
    uint32_t line; /* in METIS, the position whose line is open */
    bool line_begun;
} exporter;

typedef struct export_format {
    bool numbers_vertices; /* from 1, instead of writing their ids */
    bool by_position;      /* it lists every arc, in order of the sources' positions */
    bool safe;             /* for a spreadsheet to open */
    bool binary;           /* it is this, and has no functions */
    weir_file_format file_format;
    void (*begin)(void *exporter, pen *pen);
    void (*write)(void *exporter, const edge *edge, pen *pen);
    void (*end)(void *exporter, pen *pen);
} export_format;

static const weir_graph_info *info_of(const void *data) {
    return &((const exporter *)data)->graph->info;
}

static void write_ends(pen *pen, const edge *edge, char separator) {
    pen_id(pen, edge->names[0], edge->ids[0]);
    pen_byte(pen, separator);
    pen_id(pen, edge->names[1], edge->ids[1]);
}

static void write_weight(pen *pen, char separator, const double *weight) {
    if (weight) {
        pen_byte(pen, separator);
        pen_real(pen, *weight);
    }
}

static void begin_edges(void *exporter, pen *pen) {
    const weir_graph_info *info = info_of(exporter);
    /* With no direction, weights of 0 could be the empty cells of a matrix. */
    if (!info->directed || (info->weighted && info->lightest.weight <= 0))
        pen_words(pen, info->directed ? "# Directed graph\n" : "# Undirected graph\n");
    /* With no header, numbers could be counts, times or row numbers. */
    pen_words(pen, info->named ? "" : "# ");
    pen_words(pen, info->weighted ? "source\ttarget\tweight\n" : "source\ttarget\n");
}

static void write_edge(void *exporter, const edge *edge, pen *pen) {
    (void)exporter;
    write_ends(pen, edge, '\t');
    write_weight(pen, '\t', edge->weight);
    pen_byte(pen, '\n');
}

static void begin_csv(void *exporter, pen *pen) {
    pen_words(pen, "Source,Target,Type");
    pen_words(pen, info_of(exporter)->weighted ? ",Weight\n" : "\n");
}

static void write_csv_row(void *exporter, const edge *edge, pen *pen) {
    write_ends(pen, edge, ',');
    pen_words(pen, info_of(exporter)->directed ? ",Directed" : ",Undirected");
    write_weight(pen, ',', edge->weight);
    pen_byte(pen, '\n');
}

static void write_pair(pen *pen, uint64_t first, uint64_t second) {
    pen_integer(pen, first);
    pen_byte(pen, ' ');
    pen_integer(pen, second);
}

static void begin_matrix(void *exporter, pen *pen) {
    const weir_graph_info *info = info_of(exporter);
    pen_words(pen, "%%MatrixMarket matrix coordinate ");
    pen_words(pen, info->weighted ? "real " : "pattern ");
    pen_words(pen, info->directed ? "general\n" : "symmetric\n");
    write_pair(pen, info->vertices, info->vertices);
    pen_byte(pen, ' ');
    pen_integer(pen, info->edges);
    pen_byte(pen, '\n');
}

static void write_entry(void *exporter, const edge *edge, pen *pen) {
    uint32_t source = edge->positions[0];
    uint32_t target = edge->positions[1];
    if (info_of(exporter)->directed)
        write_pair(pen, source + 1, target + 1);
    else /* the lower triangle */
        write_pair(pen, target + 1, source + 1);
    write_weight(pen, ' ', edge->weight);
    pen_byte(pen, '\n');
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

static void begin_metis(void *exporter, pen *pen) {
    const weir_graph_info *info = info_of(exporter);
    write_pair(pen, info->vertices, info->edges);
    pen_words(pen, info->weighted ? " 001\n" : "\n");
}

static void end_lines_before(exporter *exporter, uint32_t position, pen *pen) {
    for (; exporter->line < position; exporter->line++) {
        pen_byte(pen, '\n');
        exporter->line_begun = false;
    }
}

static void write_neighbour(void *data, const edge *edge, pen *pen) {
    exporter *exporter = data;
    end_lines_before(exporter, edge->positions[0], pen);
    if (exporter->line_begun)
        pen_byte(pen, ' ');
    exporter->line_begun = true;
    pen_integer(pen, edge->positions[1] + 1);
    write_weight(pen, ' ', edge->weight);
}

static void end_metis(void *exporter, pen *pen) {
    end_lines_before(exporter, info_of(exporter)->vertices, pen);
}

static const export_format formats[] = {
    [WEIR_EXPORT_EDGES] = {.begin = begin_edges, .write = write_edge},
    [WEIR_EXPORT_CSV] = {.safe = true, .begin = begin_csv, .write = write_csv_row},
    [WEIR_EXPORT_CSV_EXACT] = {.begin = begin_csv, .write = write_csv_row},
    [WEIR_EXPORT_MATRIX_MARKET] = {.numbers_vertices = true,
                                   .begin = begin_matrix,
                                   .write = write_entry},
    [WEIR_EXPORT_METIS] = {.numbers_vertices = true,
                           .by_position = true,
                           .begin = begin_metis,
                           .write = write_neighbour,
                           .end = end_metis},
    [WEIR_EXPORT_PARQUET] = {.binary = true, .file_format = WEIR_FILE_PARQUET},
    [WEIR_EXPORT_ARROW] = {.binary = true, .file_format = WEIR_FILE_ARROW}};

static void begin_vertices(void *exporter, pen *pen) {
    pen_words(pen, info_of(exporter)->named ? "id\n" : "");
}

static void write_vertex(void *exporter, const edge *vertex, pen *pen) {
    (void)exporter;
    pen_id(pen, *vertex->names, *vertex->ids);
    pen_byte(pen, '\n');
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
    uint32_t lost = graph->header.vertices - exporter->job.ends;
    if (lost > 0)
        weir_tell(graph->context, WEIR_WARNING,
                  "%" PRIu32 " %s no edge, and an edge list leaves %s out (--save-vertices FILE "
                  "lists every id, for import's --vertices)",
                  lost, lost == 1 ? "vertex has" : "vertices have", lost == 1 ? "it" : "them");
}

static void warn_of_differences(const exporter *exporter, const weir_output *output,
                                bool saves_vertices) {
    const weir_graph *graph = exporter->graph;
    if (!saves_vertices && exporter->format->numbers_vertices)
        warn_of_renumbering(graph);
    else if (!saves_vertices)
        warn_of_isolated(exporter);
    if (graph->info.repeats > 0 && graph->info.duplicates == WEIR_DUPLICATES_KEEP)
        weir_tell(graph->context, WEIR_WARNING,
                  "the graph has repeated edges (import the export with "
                  "--duplicates keep, or they will be merged)");
    if (exporter->format->safe && exporter->job.met_formula)
        output_warn_of_apostrophes(output, "--format");
}

/* Either every name is in quotes or none is. A reader can then tell the quotes from the ids even
 * between tabs, and a name such as NA or 2.0 from a missing value or a number. */
static weir_status choose_speller(exporter *exporter, weir_error *error) {
    name_cursor cursor;
    name_cursor_start(&cursor, exporter->graph);
    uint32_t count = exporter->graph->info.named ? exporter->graph->info.vertices : 0;
    bool quotes = false;
    for (uint32_t position = 0; position < count && !quotes; position++) {
        text_span name = {0};
        TRY(names_read(&cursor, position, count, &name, error));
        quotes = spelling_is_ambiguous(name);
    }
    exporter->job.spell = exporter->format->safe
                              ? (quotes ? spell_quoted_safely : spell_for_safe_csv)
                              : (quotes ? spell_quoted : spell_for_csv);
    return WEIR_OK;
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
    const export_format *chosen = exporter->format = &formats[format];
    edges_job *job = &exporter->job;
    *job = (edges_job){graph,
                       output,
                       .serial = chosen->by_position,
                       .stage = "exporting",
                       .both_ways = chosen->by_position,
                       .by_position = chosen->by_position,
                       .needs_ids = !chosen->numbers_vertices,
                       .counts_ends = !chosen->numbers_vertices && !vertices,
                       chosen->begin,
                       chosen->write,
                       chosen->end,
                       .data = exporter};
    TRY(chosen->binary ? WEIR_OK : output_check_text(output, error));
    TRY((job->needs_ids && !chosen->binary) || vertices ? choose_speller(exporter, error)
                                                        : WEIR_OK);
    TRY(chosen->binary ? arrow_write_edges(job, chosen->file_format, error)
                       : edges_write(job, error));
    job->output = vertices;
    job->serial = false;
    job->begin = begin_vertices;
    job->write = write_vertex;
    if (vertices)
        TRY(vertices->named_binary ? arrow_write_vertices(job, vertices->named_format, error)
                                   : edges_write_vertices(job, error));
    warn_of_differences(exporter, output, vertices != NULL);
    return WEIR_OK;
}

weir_status weir_export(weir_graph *graph, weir_export_format format, weir_output *output,
                        weir_output *vertices, weir_error *error) {
    weir_error unasked;
    error = error ? error : &unasked;
    weir_status status = context_enter(graph->context, error);
    if (status == WEIR_OK)
        status = context_leave(graph->context, write_graph(&(exporter){.graph = graph}, format,
                                                           output, vertices, error));
    return output_outcome(output, vertices ? output_outcome(vertices, status, error) : status,
                          error);
}
