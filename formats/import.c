/* Hands each part of a graph to the reader of its format, holds the parts to the first, and sums up
 * what was understood. */
#include "import.h"

#include "builder.h"
#include "context.h"
#include "evidence.h"
#include "fail.h"
#include "fields.h"
#include "formats.h"
#include "parts.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* A part that is remembered for what it showed. */
typedef struct witness {
    char name[400]; /* empty until there is one */
} witness;

typedef struct importer {
    arena arena;
    weir_context *context;
    const weir_import_options *options;
    table_evidence *evidence;
    spool *spool;
    disk_watch *watch;
    const input_format *given; /* by the options; else NULL */

    size_t parts;
    witness first;              /* with edges, if any part has them */
    const input_format *format; /* these three are that part's */
    reading reading;
    char containers[sizeof((graph_part *)NULL)->containers];

    weir_direction direction;
    witness directing, naming, listing;
    uint64_t named_line, missing_rows, title_lines;
    uint64_t declared_edges, declaring_rows; /* of the parts that declare a count */
    import_findings *findings;
} importer;

static void remember(witness *witness, const char *name) {
    (void)snprintf(witness->name, sizeof witness->name, "%s", name);
}

static const char *direction_word(weir_direction direction) {
    return direction == WEIR_UNDIRECTED ? "undirected" : "directed";
}

static weir_status take_direction(importer *importer, weir_direction direction, const char *name,
                                  weir_error *error) {
    if (!direction || direction == importer->direction)
        return WEIR_OK;
    if (!importer->direction) {
        importer->direction = direction;
        remember(&importer->directing, name);
    } else if (!importer->options->build.direction) {
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s and %s differ in direction (give --directed or --undirected)",
                         importer->directing.name, name);
    }
    return WEIR_OK;
}

static void take_counts(importer *importer, const reading *reading, const char *name) {
    importer->missing_rows += reading->missing_rows;
    importer->title_lines += reading->title_lines;
    if (reading->named_line && !importer->named_line) {
        importer->named_line = reading->named_line;
        remember(&importer->naming, name);
    }
}

static weir_status compare_with_first(importer *importer, const graph_part *part,
                                      const input_format *format, const reading *reading,
                                      weir_error *error) {
    const char *first = importer->first.name, *name = part->text.name;
    if (importer->parts++ == 0 || (reading->has_edges && !importer->reading.has_edges)) {
        remember(&importer->first, name);
        importer->format = format;
        importer->reading = *reading;
        memcpy(importer->containers, part->containers, sizeof importer->containers);
    }
    if (!reading->has_edges)
        return WEIR_OK;
    if (format != importer->format)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s (%s) and %s (%s) differ in format (the parts of a graph must agree)",
                         first, importer->format->title, name, format->title);
    char *doubt = importer->findings->weight_doubt;
    bool mixed = reading->weighted != importer->reading.weighted;
    if (!*doubt && reading->weight_doubt[0])
        memcpy(doubt, reading->weight_doubt, sizeof reading->weight_doubt);
    else if (!*doubt && importer->options->ignores_weights && reading->has_weights)
        strcpy(doubt, "the import ignored them");
    else if (!*doubt && mixed && !importer->options->needs_weights &&
             (reading->weights_guessed || importer->reading.weights_guessed))
        strcpy(doubt, "only some parts have a column that might be the weight (--unweighted makes "
                      "each edge weigh 1)");
    if (mixed && !*doubt)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "only one of %s and %s has weights (--unweighted ignores them)", first,
                         name);
    if (format != &table_format && strcmp(reading->layout, importer->reading.layout) != 0)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s (%s) and %s (%s) differ in layout (the parts of a graph must agree)",
                         first, importer->reading.layout, name, reading->layout);
    if (!importer->reading.remarks[0])
        memcpy(importer->reading.remarks, reading->remarks, sizeof reading->remarks);
    return WEIR_OK;
}

static weir_status read_edges(importer *importer, graph_part *part, weir_error *error) {
    const char *name = part->text.name;
    const input_format *format = importer->given;
    if (!format || !format->binary)
        TRY(text_skip_lines(&part->text, importer->options->skip_lines, error));
    if (!format)
        TRY(format_recognize(&part->text, part->name, &format, error));
    TRY(format_check_options(format, importer->options, name, error));
    reader_job job = {&part->text, importer->options, importer->spool, importer->evidence, {0}};
    uint64_t edges_before = importer->spool->edges;
    part->text.watch = importer->watch;
    disk_watch_start_file(importer->watch);
    TRY(format->read(&job, error));
    if (job.reading.declared_edges) {
        importer->declared_edges += job.reading.declared_edges;
        importer->declaring_rows +=
            importer->spool->edges - edges_before + job.reading.missing_rows;
    }
    take_counts(importer, &job.reading, name);
    TRY(compare_with_first(importer, part, format, &job.reading, error));
    if (importer->options->bipartite && !job.reading.direction)
        job.reading.direction = WEIR_UNDIRECTED;
    return take_direction(importer, job.reading.direction, name, error);
}

static weir_status read_vertices(void *data, text_file *text, weir_error *error) {
    importer *importer = data;
    reader_job job = {text, importer->options, importer->spool, importer->evidence, {0}};
    TRY(read_vertex_table(&job, error));
    take_counts(importer, &job.reading, text->name);
    if (!importer->listing.name[0])
        remember(&importer->listing, text->name);
    return WEIR_OK;
}

/* Graphalytics writes `graph.NAME.directed = false`. */
static weir_status read_properties(importer *importer, text_file *text, weir_error *error) {
    text_chunk chunk;
    TRY(text_opening(text, &chunk, error));
    for (text_line line; text_next_line(&chunk, &line);) {
        char setting[512] = ".";
        size_t length = 1;
        for (const char *next = line.span.start; next < line.span.end; next++)
            if (!is_blank(*next) && length < sizeof setting - 1)
                setting[length++] = *next;
        const char *last = strrchr(setting, '.');
        bool undirected = strcasecmp(last, ".directed=false") == 0;
        if (setting[1] != '#' && (undirected || strcasecmp(last, ".directed=true") == 0))
            return take_direction(importer, undirected ? WEIR_UNDIRECTED : WEIR_DIRECTED,
                                  text->name, error);
    }
    return WEIR_OK;
}

static weir_status read_part(void *data, graph_part *part, weir_error *error) {
    if (part->kind == FILE_PROPERTIES)
        return read_properties(data, &part->text, error);
    return part->kind == FILE_VERTICES ? read_vertices(data, &part->text, error)
                                       : read_edges(data, part, error);
}

static void note_direction(const importer *importer) {
    weir_direction asked = importer->options->build.direction, said = importer->direction;
    if (asked && said && asked != said)
        weir_tell(importer->context, WEIR_DETAIL, "%s, as asked, though %s says %s",
                  direction_word(asked), importer->directing.name, direction_word(said));
    else if (!asked && said)
        weir_tell(importer->context, WEIR_DETAIL, "%s, as %s says", direction_word(said),
                  importer->directing.name);
    else if (!asked)
        weir_tell(importer->context, WEIR_DETAIL,
                  "directed, since the input does not say (--undirected changes that)");
}

static void note_summary(const importer *importer) {
    const weir_context *context = importer->context;
    const reading *reading = &importer->reading;
    char others[64] = "", missing[64] = "";
    if (importer->parts > 1)
        (void)snprintf(others, sizeof others, " and %zu more part%s", importer->parts - 1,
                       plural(importer->parts - 1));
    if (importer->missing_rows)
        (void)snprintf(missing, sizeof missing, "; skipped %" PRIu64 " row%s with a missing id",
                       importer->missing_rows, plural(importer->missing_rows));
    if (importer->parts > 0) {
        weir_tell(context, WEIR_SUMMARY, "%s%s: %s%s%s%s%s%s", importer->first.name, others,
                  importer->format->title, importer->containers[0] ? " in " : "",
                  importer->containers, reading->layout[0] ? "; " : "", reading->layout, missing);
        if (reading->remarks[0])
            weir_tell(context, WEIR_DETAIL, "%s", reading->remarks);
        note_direction(importer);
    }
    if (importer->listing.name[0] && importer->options->vertices.count == 0)
        weir_tell(context, WEIR_DETAIL, "vertices are also taken from %s", importer->listing.name);
    if (importer->title_lines)
        weir_tell(context, WEIR_DETAIL, "skipped %" PRIu64 " line%s of titles or headers",
                  importer->title_lines, plural(importer->title_lines));
    if (importer->named_line)
        weir_tell(context, WEIR_DETAIL,
                  "ids are text, since %s:%" PRIu64 " has one that is not a plain number",
                  importer->naming.name, importer->named_line);
    if (importer->findings->weight_doubt[0] && !importer->options->ignores_weights)
        weir_tell(context, WEIR_DETAIL, "took no weights: %s", importer->findings->weight_doubt);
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
                         importer->first.name, declared, rows);
    weir_tell(importer->context, WEIR_WARNING,
              "%s: a comment declares %" PRIu64 " edge%s, but there are %" PRIu64,
              importer->first.name, declared, plural(declared), rows);
    return WEIR_OK;
}

static weir_status read_all(importer *importer, weir_paths inputs, weir_error *error) {
    const weir_import_options *options = importer->options;
    if (options->format)
        TRY(format_named(options->format, &importer->given, error));
    TRY(evidence_create(&importer->arena, &importer->evidence, error));
    parts_request request = {.member = options->member,
                             .binary = importer->given && importer->given->binary,
                             .any_text = importer->given != NULL,
                             .visit = read_part,
                             .data = importer};
    TRY(parts_visit_text(importer->context, options->vertices, read_vertices, importer, error));
    TRY(parts_visit_graph(importer->context, inputs, &request, error));
    TRY(evidence_conclude(importer->evidence, error));
    TRY(check_declared_edges(importer, error));
    note_summary(importer);
    import_findings *findings = importer->findings;
    if (findings->weight_doubt[0] && options->build.has_min_weight)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: --min-weight needs weights: %s",
                         importer->first.name, findings->weight_doubt);
    if (findings->weight_doubt[0])
        spool_drop_weights(importer->spool);
    findings->direction = options->build.direction ? options->build.direction : importer->direction;
    if (importer->parts == 1 && !importer->listing.name[0])
        findings->declared_vertices = importer->reading.declared_vertices;
    return WEIR_OK;
}

weir_status import_read(weir_context *context, weir_paths inputs,
                        const weir_import_options *options, spool *spool, disk_watch *watch,
                        import_findings *findings, weir_error *error) {
    weir_import_options own = *options;
    own.ignores_weights &= !own.unweighted && !own.build.has_min_weight;
    own.unweighted |= own.ignores_weights;
    *findings = (import_findings){0};
    importer importer = {.arena.context = context,
                         .context = context,
                         .options = &own,
                         .spool = spool,
                         .watch = watch,
                         .findings = findings};
    weir_status status = read_all(&importer, inputs, error);
    arena_release(&importer.arena);
    return status;
}

static weir_status build(weir_builder *builder, weir_context *context, weir_paths inputs,
                         const weir_import_options *options, weir_graph **graph,
                         weir_error *error) {
    import_findings findings;
    TRY(import_read(context, inputs, options, &builder->spool, &builder->watch, &findings, error));
    builder->options.direction = findings.direction;
    memcpy(builder->writer.header.weight_doubt, findings.weight_doubt,
           strlen(findings.weight_doubt));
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

weir_status weir_import(weir_context *context, const char *const *inputs, size_t input_count,
                        const char *path, const weir_import_options *options, weir_graph **graph,
                        weir_error *error) {
    const weir_import_options defaults = {0};
    options = options ? options : &defaults;
    if (graph)
        *graph = NULL;
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_import_options",
                            error));
    TRY(context_enter(context, error));
    weir_builder *builder = NULL;
    weir_status status = weir_builder_create(context, path, &options->build, &builder, error);
    if (status == WEIR_OK)
        status = build(builder, context, (weir_paths){inputs, input_count}, options, graph, error);
    weir_builder_free(builder);
    return context_leave(context, status);
}
