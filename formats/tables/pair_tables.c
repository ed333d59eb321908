/* Reads tables of pairs of a graph's vertices. They are sniffed and split as tables of edges are,
 * but the graph itself settles whether a first row is a header. */
#include "arrow_text.h"
#include "context.h"
#include "fail.h"
#include "lookups.h"
#include "numbers.h"
#include "pair_list.h"
#include "parts.h"
#include "row.h"
#include "store.h"

#include <inttypes.h>
#include <stdio.h>

#define ADVICE "(write two columns of ids, below the header `source,target`)"

#define ID_BUFFERS round_up(2 * (size_t)ID_BUFFER, 64) /* an asker's, before its row_reader */

/* What is known of a file. Its lines may be read after it is closed. */
typedef struct pair_part {
    dialect dialect;
    char name[sizeof((weir_error *)NULL)->message];
} pair_part;

typedef struct pair_reader {
    weir_graph *graph;
    lookups *lookups;
    weir_pairs *pairs;
} pair_reader;

/* A vertex may well be called NA, so no row is refused for that. */
static const weir_import_options reading_options = {
    .build.direction = WEIR_DIRECTED, .unweighted = true, .skip_missing = true};

/* The options that a complaint about a table names are those of an import. */
static weir_status with_own_advice(weir_status status, weir_error *error) {
    const char *advice = status == WEIR_BAD_INPUT ? strrchr(error->message, '(') : NULL;
    if (!advice || !strstr(advice, "--"))
        return status;
    weir_error old = *error;
    return weir_fail(error, status, "%.*s" ADVICE, (int)(advice - error->message), old.message);
}

/* As an import would read it or weir would write it, or else as the integer that it spells. */
static weir_status find_end(const pair_reader *reader, asker *asker, const row_reader *rows,
                            const table_row *row, unsigned end, uint64_t *id, weir_error *error) {
    const weir_graph_info *info = &reader->graph->info;
    text_span text = row->id_sorts[end] == ID_TEXT
                         ? row->ids[end]
                         : cell_decode(row->cells[end], asker->buffers, WEIR_MAX_NAME + 1);
    TRY(asker_start_line(asker, row->line.number, end, error));
    uint32_t position = asker_find_spelled(asker, text, asker->buffers + ID_BUFFER);
    if (position == WEIR_NONE && row->id_sorts[end] == ID_RESPELLED)
        position = asker_find(asker, text = row->ids[end]);
    TRY(asker_check(asker, error));
    if (position == WEIR_NONE && !asker->collecting)
        return weir_fail(error, WEIR_NOT_FOUND, "%s:%" PRIu64 ": the %s %s is not a vertex of %s",
                         rows->job->text->name, row->line.number, end ? "target" : "source",
                         field_quote(text).text, info->name);
    *id = position;
    if (!info->named && position != WEIR_NONE)
        (void)scan_id(text.start, id);
    return WEIR_OK;
}

static weir_status take_pairs(void *data, asker *asker, text_chunk chunk, weir_error *error) {
    const pair_reader *reader = data;
    const pair_part *part = asker->setting;
    text_file text = {.name = part->name, .locale = reader->graph->context->c_locale};
    reader_job job = {&text, &reading_options, .spool = NULL};
    row_reader *rows = (row_reader *)(void *)(asker->buffers + ID_BUFFERS);
    rows->dialect = &part->dialect;
    rows->job = &job;
    weir_status status = WEIR_OK;
    while (chunk.next < chunk.end && status == WEIR_OK) {
        table_row row;
        uint64_t ids[2] = {0};
        status = with_own_advice(row_read(rows, &chunk, &row, error), error);
        bool pair = row.sort != ROW_NOTHING;
        for (unsigned end = 0; end < 2 && pair && status == WEIR_OK; end++)
            status = find_end(reader, asker, rows, &row, end, &ids[end], error);
        if (pair && status == WEIR_OK && !asker->collecting)
            status = pairs_add(reader->pairs, ids, error);
    }
    rows->job = NULL;
    return status;
}

/* Whether what was taken for a header is a pair of vertices. */
static bool heads_nothing(asker *asker, const dialect *dialect) {
    if (!dialect->header_length || (dialect->width != 2 && !dialect->doubts.header.status))
        return false;
    text_chunk at = dialect->header;
    table_row row;
    row_split(dialect, &at, &row);
    bool pair = !field_is_among(row.cells[ROLE_SOURCE].text, "source");
    for (unsigned end = 0; end < 2 && pair; end++)
        pair = asker_find(asker, cell_decode(row.cells[end], asker->buffers, WEIR_MAX_NAME + 1)) !=
               WEIR_NONE;
    return pair;
}

static weir_status read_part(void *data, text_file *text, file_kind kind, weir_error *error) {
    (void)kind;
    pair_reader *reader = data;
    asker *asker = lookups_asker(reader->lookups);
    weir_import_options options = reading_options;
    options.header = text->has_header ? WEIR_HEADER_YES : WEIR_HEADER_AUTO;
    options.delimiter = text->has_header ? ',' : 0;
    reader_job job = {text, &options, .spool = NULL};
    pair_part part = {0};
    dialect *dialect = &part.dialect;
    TRY(with_own_advice(sniff(&job, TABLE_EDGES, NULL, dialect, error), error));
    if (!dialect->empty && !text->has_header && heads_nothing(asker, dialect)) {
        options.header = WEIR_HEADER_NO;
        TRY(with_own_advice(sniff(&job, TABLE_EDGES, NULL, dialect, error), error));
    }
    TRY(asker_check(asker, error));
    if (dialect->empty)
        return WEIR_OK;
    for (column_role role = ROLE_WEIGHT; role < ROLES; role++)
        dialect->columns[role] = NO_COLUMN;
    dialect->weighted = false;
    (void)snprintf(part.name, sizeof part.name, "%s", text->name);
    text->separator = dialect->separator;
    text->end_of_rows = tokenizer_end_of_rows;
    text_skip_to(text, dialect->body);
    return lookups_visit(reader->lookups, text, &part, error);
}

static weir_status read_table(void *data, const char *path, weir_file_format format, bool list,
                              weir_error *error) {
    (void)list;
    const pair_reader *reader = data;
    return arrow_visit_as_text(reader->graph->context, path, format,
                               &(parts_request){read_part, .data = data}, error);
}

static weir_status read_pairs(pair_reader *reader, weir_paths files, weir_error *error) {
    lookups_job job = {reader->graph,
                       .buffer_bytes = ID_BUFFERS + sizeof(row_reader),
                       .setting_bytes = sizeof(pair_part),
                       .visit = take_pairs,
                       .data = reader,
                       .pairs = true};
    parts_request request = {read_part, reader, .list = true, .visit_table = read_table};
    TRY(pairs_start(reader->graph, &reader->pairs, error));
    TRY(lookups_create(&job, &reader->lookups, error));
    TRY(parts_visit(reader->graph->context, files, &request, error));
    TRY(lookups_finish(reader->lookups, error));
    if (pairs_count(reader->pairs) == 0)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: the file lists no pairs " ADVICE,
                         files.count > 0 ? *files.paths : "weir");
    return WEIR_OK;
}

weir_status weir_read_pairs(weir_graph *graph, weir_paths files, weir_pairs **pairs,
                            weir_error *error) {
    weir_error unasked;
    error = error ? error : &unasked;
    *pairs = NULL;
    TRY(context_enter(graph->context, error));
    pair_reader reader = {.graph = graph};
    weir_status status = read_pairs(&reader, files, error);
    lookups_free(reader.lookups);
    *pairs = reader.pairs;
    return pairs_leave(graph->context, pairs, status, error);
}
