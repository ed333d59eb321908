/* Hands each part of a graph to the reader of its format, holds the parts to the first, and sums up
 * what was understood. */
#include "import.h"

#include "arrow_reader.h"
#include "context.h"
#include "evidence.h"
#include "fail.h"
#include "parts.h"
#include "source.h"

#include <inttypes.h>
#include <stdio.h>

#define UNNAMED_STREAM "the Arrow stream"

typedef struct importer {
    weir_context *context;
    const weir_import_options *options;
    spool *spool;
    disk_watch *watch;
    const input_format *given; /* by the options; else NULL */
    import_findings *findings;
    table_evidence evidence;
    arrow_import arrow;

    size_t parts;
    char first[400];            /* the name of the first part with edges, if any has them */
    const input_format *format; /* these three are that part's */
    reading reading;
    char containers[sizeof((source *)NULL)->titles];

    char directing[400]; /* the first file to give a direction */
    bool named, listed;  /* some part had a text id; some file listed vertices */
    uint64_t missing_rows;
    uint64_t declared_edges, declaring_rows; /* of the parts that declare a count */
} importer;

static weir_status take_direction(importer *importer, weir_direction said, const char *name,
                                  weir_error *error) {
    weir_direction asked = importer->options->build.direction,
                   *known = &importer->findings->direction;
    if (said && !*importer->directing) {
        *known = asked ? asked : said;
        snprintf(importer->directing, sizeof importer->directing, "%s", name);
        weir_tell(importer->context, WEIR_DETAIL, "%s says that the graph is %s%s", name,
                  said == WEIR_UNDIRECTED ? "undirected" : "directed",
                  said == *known ? "" : ", but the options overrule it");
    }
    if (!said || asked || said == *known)
        return WEIR_OK;
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s and %s differ in direction (give --directed or --undirected)",
                     importer->directing, name);
}

/* Weights that only some parts have are a fault, unless they were a guess that nothing needs. */
static weir_status compare_weights(const importer *importer, const reading *reading,
                                   const char *name, weir_error *error) {
    char *doubt = importer->findings->weight_doubt;
    if (*doubt)
        return WEIR_OK;
    if (reading->weight_doubt[0])
        memcpy(doubt, reading->weight_doubt, sizeof reading->weight_doubt);
    else if (importer->options->ignores_weights && reading->has_weights)
        snprintf(doubt, WEIR_MAX_DOUBT, "the import ignored them");
    else if (reading->weighted == importer->reading.weighted)
        return WEIR_OK;
    else if (!importer->options->needs_weights &&
             (reading->weights_guessed || importer->reading.weights_guessed))
        snprintf(doubt, WEIR_MAX_DOUBT,
                 "only some parts have a column that might be the weight (--unweighted makes "
                 "each edge weigh 1)");
    else
        return weir_fail(error, WEIR_BAD_INPUT,
                         "only one of %s and %s has weights (--unweighted ignores them)",
                         importer->first, name);
    return WEIR_OK;
}

/* Each header or schema of these names its own columns. */
static bool is_table(const input_format *format) {
    return format == &table_format || format == &parquet_format || format == &arrow_format;
}

static weir_status compare_with_first(importer *importer, const reader_job *job,
                                      const input_format *format, weir_error *error) {
    const reading *reading = &job->reading, *first = &importer->reading;
    const char *name = job->text->name;
    if (importer->parts++ == 0 || (reading->has_edges && !first->has_edges)) {
        snprintf(importer->first, sizeof importer->first, "%s", name);
        importer->format = format;
        importer->reading = *reading;
        snprintf(importer->containers, sizeof importer->containers, "%s",
                 job->text->source ? job->text->source->titles : "");
        if (job->text->skipped)
            weir_tell(importer->context, WEIR_DETAIL,
                      "%s: skipped %" PRIu64 " line%s above the data", name, job->text->skipped,
                      plural(job->text->skipped));
    }
    if (!reading->has_edges)
        return WEIR_OK;
    bool tables = is_table(format) && is_table(importer->format);
    if (tables || format == importer->format)
        TRY(compare_weights(importer, reading, name, error));
    if (tables || (format == importer->format && strcmp(reading->layout, first->layout) == 0))
        return WEIR_OK;
    return weir_fail(
        error, WEIR_BAD_INPUT,
        "%s (%s; %s) and %s (%s; %s) differ in format (the parts of a graph must agree)",
        importer->first, importer->format->title, first->layout, name, format->title,
        reading->layout);
}

static weir_status read_edges(importer *importer, reader_job *job, file_kind kind,
                              weir_error *error) {
    const input_format *format = kind == FILE_WEBGRAPH ? &webgraph_format : importer->given;
    reading *reading = &job->reading;
    job->text->watch = importer->watch;
    if (!job->text->place || job->text->place->number == 0)
        disk_watch_start_file(importer->watch);
    TRY(format_read(job, &format, error));
    lineup_await_earlier(job->text->place);
    importer->declared_edges += reading->declared_edges;
    if (reading->declared_edges)
        importer->declaring_rows +=
            importer->spool->edges - job->edges_before + reading->missing_rows;
    if (importer->options->bipartite && !reading->direction)
        reading->direction = WEIR_UNDIRECTED;
    return compare_with_first(importer, job, format, error);
}

/* Graphalytics writes `graph.NAME.directed = false`. */
static weir_status read_properties(reader_job *job, weir_error *error) {
    TRY(text_load(job->text, error));
    text_chunk chunk = text_opening(job->text);
    for (text_line line; !job->reading.direction && text_next_line(&chunk, &line);) {
        tokenizer tokens = tokenizer_start(
            (text_chunk){.next = line.span.start, .end = line.span.end}, '=', false);
        cell key, value;
        if (!tokenizer_next(&tokens, &key) || !tokenizer_next(&tokens, &value) ||
            *key.text.start == '#')
            continue;
        const char *dot = memrchr(key.text.start, '.', field_length(key.text));
        key.text.start = dot ? dot + 1 : key.text.start;
        if (field_is_among(key.text, "directed") && field_is_among(value.text, "true false"))
            job->reading.direction =
                field_is_among(value.text, "true") ? WEIR_DIRECTED : WEIR_UNDIRECTED;
    }
    return WEIR_OK;
}

static weir_status read_part(void *data, text_file *text, file_kind kind, weir_error *error) {
    importer *importer = data;
    reader_job job = {text, importer->options, importer->spool, .evidence = &importer->evidence};
    TRY(kind == FILE_PROPERTIES ? read_properties(&job, error)
        : kind == FILE_VERTICES ? read_vertex_table(&job, error)
                                : read_edges(importer, &job, kind, error));
    if (kind == FILE_VERTICES && !importer->listed)
        weir_tell(importer->context, WEIR_DETAIL, "vertices are also taken from %s", text->name);
    if (job.reading.named_line && !importer->named)
        weir_tell(importer->context, WEIR_DETAIL,
                  "ids are text, since %s:%" PRIu64 " has one that is not a plain number",
                  text->name, job.reading.named_line);
    if (kind != FILE_PROPERTIES)
        id_type_add(&importer->arrow.ids, "");
    importer->listed |= kind == FILE_VERTICES;
    importer->named |= job.reading.named_line > 0;
    importer->missing_rows += job.reading.missing_rows;
    return take_direction(importer, job.reading.direction, text->name, error);
}

/* A stream, or with NULL the file `name`. */
static weir_status read_arrow(importer *importer, const char *name, struct ArrowArrayStream *stream,
                              weir_file_format format, bool list, weir_error *error) {
    weir_context *context = importer->context;
    text_file text = {{.context = context},
                      .name = name,
                      .locale = context->c_locale,
                      .binary = true,
                      .watch = importer->watch};
    const weir_import_options listing = {.build.direction = WEIR_DIRECTED,
                                         .delimiter = ',',
                                         .skip_missing = importer->options->skip_missing};
    reader_job job = {&text, list ? &listing : importer->options, importer->spool,
                      .evidence = &importer->evidence};
    disk_watch_start_file(importer->watch);
    weir_status status = arrow_read(&importer->arrow, &job, list ? TABLE_VERTICES : TABLE_EDGES,
                                    stream, format, error);
    arena_release(&text.arena);
    TRY(status);
    importer->listed |= list;
    importer->missing_rows += job.reading.missing_rows;
    if (list)
        return WEIR_OK;
    if (importer->options->bipartite && !job.reading.direction)
        job.reading.direction = WEIR_UNDIRECTED;
    TRY(compare_with_first(importer, &job,
                           format == WEIR_FILE_PARQUET ? &parquet_format : &arrow_format, error));
    return take_direction(importer, job.reading.direction, name, error);
}

static weir_status read_table_file(void *importer, const char *path, weir_file_format format,
                                   bool list, weir_error *error) {
    return read_arrow(importer, path, NULL, format, list, error);
}

static weir_status read_streams(importer *importer, weir_error *error) {
    for (size_t i = 0; i < importer->options->stream_count; i++) {
        const weir_stream *table = &importer->options->streams[i];
        TRY(read_arrow(importer, table->name ? table->name : UNNAMED_STREAM, table->stream,
                       WEIR_FILE_ARROW, table->vertices, error));
    }
    return WEIR_OK;
}

static weir_status read_store(void *data, const char *path, weir_error *error) {
    importer *importer = data;
    heritage *heritage = &importer->findings->heritage;
    TRY(old_store_read(path, importer->options, importer->spool, importer->watch, heritage, error));
    id_type_add(&importer->arrow.ids, heritage->id_type);
    return take_direction(importer, heritage->direction, path, error);
}

static void tell_summary(const importer *importer) {
    const char *layout = importer->reading.layout, *doubt = importer->findings->weight_doubt;
    char others[64] = "", missing[64] = "";
    if (importer->parts > 1)
        snprintf(others, sizeof others, " and %zu more part%s", importer->parts - 1,
                 plural(importer->parts - 1));
    if (importer->missing_rows)
        snprintf(missing, sizeof missing, "; skipped %" PRIu64 " row%s with a missing id",
                 importer->missing_rows, plural(importer->missing_rows));
    if (importer->parts > 0)
        weir_tell(importer->context, WEIR_SUMMARY, "%s%s: %s%s%s%s%s%s", importer->first, others,
                  importer->format->title, *importer->containers ? " in " : "",
                  importer->containers, *layout ? "; " : "", layout, missing);
    if (*doubt && !importer->options->ignores_weights)
        weir_tell(importer->context, WEIR_DETAIL, "took no weights: %s", doubt);
}

/* A count may be of its own part, or of all the parts that a file was split into. */
static weir_status check_declared_edges(const importer *importer, weir_error *error) {
    uint64_t declared = importer->declared_edges;
    uint64_t rows = importer->spool->edges + importer->missing_rows;
    if (declared == importer->declaring_rows || declared == rows)
        return WEIR_OK;
    rows = rows < declared ? rows : importer->declaring_rows;
    if (rows < declared && !importer->options->allow_partial)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: a comment declares %" PRIu64 " edges, but there are only %" PRIu64
                         " (was the download cut short? --allow-partial takes what there is)",
                         importer->first, declared, rows);
    weir_tell(importer->context, WEIR_WARNING,
              "%s: a comment declares %" PRIu64 " edge%s, but there are %" PRIu64, importer->first,
              declared, plural(declared), rows);
    return WEIR_OK;
}

static weir_status read_all(importer *importer, weir_paths inputs, weir_error *error) {
    const weir_import_options *options = importer->options;
    if (options->format)
        TRY(format_named(options->format, &importer->given, error));
    parts_request vertices = {read_part, importer, .list = true, .visit_table = read_table_file};
    parts_request edges = {read_part,
                           importer,
                           options->member,
                           .binary = importer->given && importer->given->binary,
                           .any_text = importer->given != NULL,
                           .webgraph = importer->given == &webgraph_format,
                           .side_by_side = true,
                           .visit_store = read_store};
    weir_file_format told = importer->given == &arrow_format ? WEIR_FILE_ARROW : WEIR_FILE_PARQUET;
    edges.table_format = importer->given && !importer->given->read ? &told : NULL;
    edges.visit_table = !importer->given || edges.table_format ? read_table_file : NULL;
    TRY(parts_visit(importer->context, options->vertices, &vertices, error));
    TRY(parts_visit(importer->context, inputs, &edges, error));
    TRY(read_streams(importer, error));
    TRY(evidence_conclude(&importer->evidence, error));
    TRY(check_declared_edges(importer, error));
    tell_summary(importer);
    import_findings *findings = importer->findings;
    const arrow_import *arrow = &importer->arrow;
    memcpy(findings->id_type, (arrow->ids.any ? &arrow->ids : &arrow->empty_ids)->name,
           ID_TYPE_BYTES);
    TRY(old_store_compare(&findings->heritage, &importer->reading, importer->first,
                          findings->weight_doubt, error));
    if (!findings->weight_doubt[0])
        memcpy(findings->weight_doubt, findings->heritage.weight_doubt, WEIR_MAX_DOUBT);
    if (findings->weight_doubt[0] && options->build.has_min_weight)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: --min-weight needs weights: %s",
                         importer->parts ? importer->first : findings->heritage.name,
                         findings->weight_doubt);
    if (options->build.has_min_weight && importer->spool->edges > 0 && !importer->spool->weighted)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: --min-weight needs weights, and %s",
                         importer->parts ? importer->first : findings->heritage.name,
                         options->unweighted
                             ? "--unweighted ignores them (import twice, with one option each time)"
                             : "there are none (to count repeats as weights, import with "
                               "--duplicates sum, and then import that store with --min-weight)");
    if (options->build.reverse && importer->parts > 0 && findings->heritage.name[0])
        return weir_fail(error, WEIR_BAD_INPUT,
                         "--reverse would turn the edges of the store %s round too (import %s with "
                         "--reverse first, and then the two stores together)",
                         findings->heritage.name, importer->first);
    if (findings->weight_doubt[0] && !findings->heritage.weighted)
        spool_drop_weights(importer->spool);
    if (importer->parts == 1 && !importer->listed && !findings->heritage.name[0])
        findings->declared_vertices = importer->reading.declared_vertices;
    return WEIR_OK;
}

weir_status import_read(weir_context *context, weir_paths inputs,
                        const weir_import_options *options, spool *spool, disk_watch *watch,
                        import_findings *findings, weir_error *error) {
    weir_import_options own = *options;
    own.ignores_weights &= !own.unweighted && !own.build.has_min_weight;
    own.unweighted |= own.ignores_weights;
    *findings = (import_findings){.direction = own.build.direction,
                                  .heritage.duplicates = options->build.duplicates};
    importer importer = {
        context, &own, spool, watch, .findings = findings, .evidence.arena.context = context};
    weir_status status = read_all(&importer, inputs, error);
    arena_release(&importer.evidence.arena);
    return status;
}

void import_hand_over(const import_findings *findings, weir_builder *builder) {
    builder->options.direction = findings->direction;
    builder->options.duplicates = findings->heritage.duplicates;
    builder->writer.header.repeats = findings->heritage.repeats;
    builder->writer.header.loops_dropped = findings->heritage.loops_dropped;
    memcpy(builder->writer.header.weight_doubt, findings->weight_doubt,
           strlen(findings->weight_doubt));
    memcpy(builder->writer.header.id_type, findings->id_type, ID_TYPE_BYTES);
}

static weir_status build(weir_builder *builder, weir_context *context, weir_paths inputs,
                         const weir_import_options *options, weir_graph **graph,
                         weir_error *error) {
    import_findings findings;
    TRY(import_read(context, inputs, options, &builder->spool, &builder->watch, &findings, error));
    import_hand_over(&findings, builder);
    if (options->stream_count > 0)
        builder->name = options->streams->name ? options->streams->name : UNNAMED_STREAM;
    if (inputs.count > 0)
        builder->name = strcmp(inputs.paths[0], "-") == 0 ? "standard input" : inputs.paths[0];
    TRY(weir_builder_finish(builder, graph, error));
    if (graph && findings.declared_vertices &&
        findings.declared_vertices != weir_graph_describe(*graph)->vertices)
        weir_tell(context, WEIR_WARNING,
                  "a comment declares %" PRIu64 " vertices, but the edges have %" PRIu32
                  " (--vertices adds those with no edge)",
                  findings.declared_vertices, weir_graph_describe(*graph)->vertices);
    return WEIR_OK;
}

static weir_status import(weir_context *context, weir_paths inputs, const char *path,
                          const weir_import_options *options, weir_graph **graph,
                          weir_error *error) {
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_import_options",
                            error));
    TRY(context_enter(context, error));
    weir_builder *builder = NULL;
    weir_status status = weir_builder_create(context, path, &options->build, &builder, error);
    if (status == WEIR_OK)
        status = build(builder, context, inputs, options, graph, error);
    weir_builder_free(builder);
    return context_leave(context, status);
}

weir_status weir_import(weir_context *context, const char *const *inputs, size_t input_count,
                        const char *path, const weir_import_options *options, weir_graph **graph,
                        weir_error *error) {
    const weir_import_options defaults = {0};
    options = options ? options : &defaults;
    if (graph)
        *graph = NULL;
    weir_status status =
        import(context, (weir_paths){inputs, input_count}, path, options, graph, error);
    for (size_t i = 0; i < options->stream_count; i++) {
        struct ArrowArrayStream *unread = options->streams[i].stream;
        if (unread->release)
            unread->release(unread);
    }
    return status;
}
