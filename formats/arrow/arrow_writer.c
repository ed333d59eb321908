/* Rows are written to a scratch file just as text is, on all threads and in linear time, but with
 * each field in the bytes of its Arrow type. A stream then reads them back as batches. */
#include "arrow_writer.h"

#include "arrow_files.h"
#include "arrow_stream.h"
#include "fail.h"
#include "fields.h"
#include "result_rows.h"

#include <math.h>
#include <stdio.h>

typedef struct encoder {
    weir_graph *graph;
    weir_result *result; /* or else the edges or the vertices of the job */
    edges_job *job;
    bool vertices;
    arrow_type ids;
    stream_layout layout;
    weir_output scratch;
} encoder;

static void put_null(pen *pen) {
    pen_byte(pen, 0);
}

static void put_value(pen *pen, const void *value, size_t bytes) {
    char *field = pen_room(pen, 1 + bytes);
    *field = 1;
    memcpy(field + 1, value, bytes);
    pen->used += 1 + bytes;
}

static void put_text(const encoder *encoder, pen *pen, text_span text, bool binary) {
    if (!binary && !names_is_utf_8(text) && pen->status == WEIR_OK)
        pen->status = weir_fail(pen->error, WEIR_BAD_INPUT,
                                "%s: %s is not UTF-8, as Arrow's strings must be (--encoding names "
                                "the encoding of the file that it came from)",
                                encoder->graph->info.name, field_quote(text).text);
    uint16_t length = (uint16_t)field_length(text);
    put_value(pen, &length, sizeof length);
    memcpy(pen_room(pen, length), text.start, length);
    pen->used += length;
}

static bool parse_integer(text_span text, wide_integer *value) {
    bool negative = *text.start == '-';
    *value = 0;
    if (field_length(text) > 20 || field_length(text) == negative)
        return false;
    for (const char *digit = text.start + negative; digit < text.end; digit++) {
        if (*digit < '0' || *digit > '9')
            return false;
        *value = *value * 10 + (*digit - '0');
    }
    *value = negative ? -*value : *value;
    return true;
}

static bool fits(const arrow_type *type, wide_integer value) {
    if (type->width == sizeof value)
        return true;
    wide_integer range = (wide_integer)1 << 8 * type->width;
    wide_integer least = type->kind == ARROW_UNSIGNED ? 0 : -range / 2;
    return value >= least && value < least + range;
}

/* An id, or its name if that has a start. */
static void put_id(const encoder *encoder, pen *pen, text_span name, uint64_t id) {
    const arrow_type *type = &encoder->ids;
    wide_integer value = id;
    char digits[DECIMAL_BYTES];
    if (arrow_is_text(type)) {
        put_text(encoder, pen, name.start ? name : (text_span){digits, decimal_integer(digits, id)},
                 type->binary);
        return;
    }
    bool sound = type->kind == ARROW_UUID
                     ? name.start && uuid_parse(name, (uint8_t *)&value)
                     : (!name.start || parse_integer(name, &value)) && fits(type, value);
    if (!sound && pen->status == WEIR_OK)
        pen->status = store_damaged(encoder->graph, "an id is not of the ids' type", 0, pen->error);
    put_value(pen, &value, type->width);
}

static void put_row(void *data, const row *texts, pen *pen) {
    const encoder *encoder = ((const result_rows *)data)->writer;
    const weir_result *result = encoder->result;
    const weir_row *row = (const weir_row *)texts->values + texts->number;
    const text_span *name = texts->names;
    weir_kind kind = result->info.kind;
    bool unreached = row->real == INFINITY && kind != WEIR_SCORES;
    bool parents = result->info.parents && !result->info.pairs;
    put_id(encoder, pen, *name, row->id);
    if (result->info.pairs)
        put_id(encoder, pen, *++name, row->parent);
    if (kind == WEIR_SCORES || kind == WEIR_DISTANCES)
        put_value(pen, &row->real, sizeof row->real);
    else if (kind == WEIR_GROUPS)
        put_id(encoder, pen, *++name, row->integer);
    else if (unreached)
        put_null(pen);
    else
        put_value(pen, &row->integer, sizeof row->integer);
    if (parents && unreached)
        put_null(pen);
    else if (parents)
        put_id(encoder, pen, *++name, row->parent);
    if (result->labels.count > 0 && field_length(texts->label) == 0)
        put_null(pen);
    else if (result->labels.count > 0)
        put_text(encoder, pen, texts->label, false);
}

static void put_edge(void *data, const edge *edge, pen *pen) {
    const encoder *encoder = data;
    for (unsigned end = 0; end < (encoder->vertices ? 1U : 2U); end++)
        put_id(encoder, pen, edge->names[end], edge->ids[end]);
    if (edge->weight)
        put_value(pen, edge->weight, sizeof *edge->weight);
}

static void add_column(encoder *encoder, const char *name, const char *type) {
    struct stream_column *column = &encoder->layout.columns[encoder->layout.count++];
    snprintf(column->name, sizeof column->name, "%s", name);
    column->type = arrow_type_named(type);
}

static weir_status encode_result(encoder *encoder, weir_error *error) {
    weir_result *result = encoder->result;
    weir_kind kind = result->info.kind;
    add_column(encoder, result->info.pairs ? "source" : "id", encoder->ids.name);
    if (result->info.pairs)
        add_column(encoder, "target", encoder->ids.name);
    add_column(encoder, result->info.column,
               kind == WEIR_GROUPS                             ? encoder->ids.name
               : kind == WEIR_SCORES || kind == WEIR_DISTANCES ? "g"
                                                               : "l");
    if (result->info.parents && !result->info.pairs)
        add_column(encoder, result->info.nearest ? "source" : "parent", encoder->ids.name);
    if (result->labels.count > 0)
        add_column(encoder, "label", "u");
    result_rows listed = {result, .writer = encoder};
    weir_status status = result_rows_create(&listed, &encoder->scratch, NULL, put_row, error);
    if (status == WEIR_OK)
        status = rows_write(listed.rows, (uint32_t)result->info.rows, error);
    rows_free(listed.rows);
    return status;
}

static weir_status encode_edges(encoder *encoder, weir_error *error) {
    const weir_graph_info *info = &encoder->graph->info;
    edges_job job = {encoder->graph,
                     &encoder->scratch,
                     .stage = encoder->job->stage,
                     .needs_ids = true,
                     .counts_ends = encoder->job->counts_ends,
                     .write = put_edge,
                     .data = encoder};
    add_column(encoder, encoder->vertices ? "id" : "source", encoder->ids.name);
    if (encoder->vertices)
        return edges_write_vertices(&job, error);
    add_column(encoder, "target", encoder->ids.name);
    if (info->weighted)
        add_column(encoder, "weight", "g");
    encoder->layout.direction = info->directed ? "directed" : "undirected";
    TRY(edges_write(&job, error));
    encoder->job->ends = job.ends;
    return WEIR_OK;
}

static weir_status find_id_type(weir_graph *graph, arrow_type *type, weir_error *error) {
    const store_header *header = &graph->header;
    uint64_t greatest = 0;
    if (header->vertices > 0)
        TRY(weir_graph_ids(graph, header->vertices - 1, 1, &greatest, error));
    *type = arrow_type_named(*header->id_type       ? header->id_type
                             : header->named        ? "u"
                             : greatest > INT64_MAX ? "L"
                                                    : "l");
    return arrow_holds_ids(type) ? WEIR_OK
                                 : store_damaged(graph, "the ids' type is unknown", 0, error);
}

/* The caller has the context's turn. `error` is not NULL. */
static weir_status encode(encoder *encoder, struct ArrowArrayStream *stream, weir_error *error) {
    file *file = &encoder->scratch.file;
    TRY(find_id_type(encoder->graph, &encoder->ids, error));
    TRY(file_scratch(file, encoder->graph->context, NULL, error));
    weir_status status =
        encoder->result ? encode_result(encoder, error) : encode_edges(encoder, error);
    if (status == WEIR_OK)
        status = arrow_stream_open(&encoder->layout, file->descriptor, encoder->scratch.bytes,
                                   stream, error);
    file_close(file);
    return status;
}

static weir_status make_stream(encoder encoder, struct ArrowArrayStream *stream,
                               weir_error *error) {
    weir_error unasked;
    *stream = (struct ArrowArrayStream){0};
    TRY(context_enter(encoder.graph->context, error));
    return context_leave(encoder.graph->context,
                         encode(&encoder, stream, error ? error : &unasked));
}

weir_status weir_result_stream(weir_result *result, struct ArrowArrayStream *stream,
                               weir_error *error) {
    return make_stream((encoder){result->graph, .result = result}, stream, error);
}

weir_status weir_edges_stream(weir_graph *graph, struct ArrowArrayStream *stream,
                              weir_error *error) {
    return make_stream((encoder){graph, .job = &(edges_job){.stage = "exporting"}}, stream, error);
}

weir_status weir_vertices_stream(weir_graph *graph, struct ArrowArrayStream *stream,
                                 weir_error *error) {
    return make_stream((encoder){graph, .job = &(edges_job){0}, .vertices = true}, stream, error);
}

static weir_status write_file(encoder encoder, weir_output *output, weir_file_format format,
                              weir_error *error) {
    const weir_arrow_files *files = encoder.graph->context->options.arrow_files;
    const char *name = output->file.name;
    TRY(weir_check_arrow_files(encoder.graph->context, name, error));
    if (output->terminal || output->bytes > 0 ||
        (output->named_binary && output->named_format != format))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s %s, and cannot take %s", name,
                         output->terminal    ? "is a terminal"
                         : output->bytes > 0 ? "has been written to"
                                             : "is named like another format",
                         arrow_format_title(format));
    struct ArrowArrayStream stream = {0};
    TRY(encode(&encoder, &stream, error));
    weir_error failure = {0};
    bool named_binary = output->named_binary;
    output->named_binary = false;
    weir_status status = files->write(files->data, &stream, format, output, &failure);
    output->named_binary = named_binary;
    if (stream.release)
        stream.release(&stream);
    TRY(output_check(output, error));
    return status == WEIR_OK ? WEIR_OK : arrow_relay_failure(name, status, &failure, error);
}

weir_status arrow_write_result(weir_result *result, weir_output *output, weir_file_format format,
                               weir_error *error) {
    return write_file((encoder){result->graph, .result = result}, output, format, error);
}

weir_status arrow_write_edges(edges_job *job, weir_file_format format, weir_error *error) {
    return write_file((encoder){job->graph, .job = job}, job->output, format, error);
}

weir_status arrow_write_vertices(edges_job *job, weir_file_format format, weir_error *error) {
    return write_file((encoder){job->graph, .job = job, .vertices = true}, job->output, format,
                      error);
}
