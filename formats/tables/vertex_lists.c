/* Reads lists of a graph's vertices, which may attach a value or a label to each.
 *
 * Below a header the rows are those of a table. Otherwise the graph itself settles where an id
 * ends, since a name may hold spaces and commas: at a tab, else at the end of the line, else at any
 * separator that leaves a vertex before it. */
#include "vertex_lists.h"

#include "allowance.h"
#include "arrow_text.h"
#include "column_names.h"
#include "context.h"
#include "fail.h"
#include "labels.h"
#include "lookups.h"
#include "numbers.h"
#include "parts.h"
#include "row.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct list_entry {
    text_line line;
    text_span id;
    uint32_t position; /* or WEIR_NONE */
    text_span value;   /* whose start is NULL if there is none */
    char separator;
} list_entry;

/* What is known of a file. Its lines may be read after it is closed. */
typedef struct list_part {
    dialect dialect;
    bool by_columns; /* the dialect's; if not, the graph settles where an id ends */
    char name[sizeof((weir_error *)NULL)->message];
} list_part;

typedef struct list_reader list_reader;
typedef weir_status entry_taker(list_reader *reader, const list_entry *entry, weir_error *error);

/* Each worker has a copy, with the last three its own. */
struct list_reader {
    weir_graph *graph;
    lookups *lookups;
    table_kind kind;
    entry_taker *take;
    void *data; /* the taker's */

    asker *asker;          /* whose buffers are for an id, a value and an id with no escapes */
    const list_part *part; /* being read */
    const text_file *text; /* for its name and its locale */
};

static bool try_id(const list_reader *reader, text_span id, list_entry *entry) {
    entry->id = id;
    entry->position =
        asker_find_spelled(reader->asker, id, reader->asker->buffers + 2 * (size_t)ID_BUFFER);
    return entry->position != WEIR_NONE;
}

/* As it is written, or else as the integer that it spells. */
static bool try_cell(const list_reader *reader, cell id, list_entry *entry) {
    const id_rules rules = {.numeric = true,
                            .all_quoted = true,
                            .quotes_numbers = true,
                            .locale = reader->text->locale};
    text_span text;
    return try_id(reader, cell_decode(id, reader->asker->buffers, WEIR_MAX_NAME + 1), entry) ||
           (!reader->graph->info.named &&
            cell_id(&rules, id, reader->asker->buffers, &text, &(uint64_t){0}) == ID_RESPELLED &&
            try_id(reader, text, entry));
}

static text_span decode_value(const list_reader *reader, cell value) {
    return cell_decode(value, reader->asker->buffers + ID_BUFFER, WEIR_MAX_NAME + 1);
}

/* Takes the text before `end` for the id, and the rest of the line for its value. */
static bool try_split(const list_reader *reader, const char *end, list_entry *entry) {
    text_span line = entry->line.span, id = {line.start, end};
    entry->separator = *end;
    entry->value = end < line.end ? field_trim((text_span){end + 1, line.end}) : (text_span){0};
    return try_id(reader, id, entry) || try_id(reader, field_trim(id), entry);
}

/* The same with the first cell, which may be quoted. So may the rest, if it is one cell of CSV. */
static bool try_cells(list_reader *reader, text_chunk at, char separator, list_entry *entry) {
    tokenizer tokens = tokenizer_start(at, separator, false);
    cell id, value;
    if (!tokenizer_next(&tokens, &id) || tokens.rest.line != at.line ||
        !try_cell(reader, id, entry))
        return false;
    entry->separator = separator;
    entry->value = tokens.done ? (text_span){0}
                               : field_trim((text_span){tokens.rest.next, entry->line.span.end});
    if ((separator != '\t' || reader->kind == TABLE_INPUTS || id.quoted) &&
        tokenizer_next(&tokens, &value) && tokens.done && !tokens.bad_quote &&
        tokens.rest.line == at.line)
        entry->value = decode_value(reader, value);
    return true;
}

static void find_entry(list_reader *reader, text_chunk at, list_entry *entry) {
    text_span line = entry->line.span, trimmed = field_trim(line);
    const char *tab = memchr(trimmed.start, '\t', (size_t)(line.end - trimmed.start));
    if (try_split(reader, tab ? tab : line.end, entry))
        return;
    list_entry unknown = *entry;
    if (try_cells(reader, at, '\t', entry))
        return;
    for (const char *separator = &USUAL_SEPARATORS[1]; *separator && !tab; separator++) {
        /* A value is one word, and so the id is all before it. */
        const char *last = memrchr(trimmed.start, *separator, field_length(trimmed));
        if (last && ((reader->kind == TABLE_INPUTS && last[1] != '"' && trimmed.end[-1] != '"' &&
                      try_split(reader, last, entry)) ||
                     try_cells(reader, at, *separator, entry)))
            return;
    }
    *entry = unknown;
}

static weir_status read_columns(list_reader *reader, text_chunk at, text_chunk *after,
                                list_entry *entry, weir_error *error) {
    const dialect *dialect = &reader->part->dialect;
    table_row row;
    row_split(dialect, &at, &row);
    entry->separator = dialect->separator;
    if (!try_cell(reader, row.cells[ROLE_SOURCE], entry))
        return WEIR_OK;
    if (row.bad_quote || row.filled > dialect->most_cells)
        return text_fail(reader->text, entry->line.number, error,
                         "%s does not fit the header (put double quotes round a field that holds "
                         "the separator, and write a quote inside them twice)",
                         field_quote(entry->line.span).text);
    if (dialect->columns[ROLE_WEIGHT] < row.count)
        entry->value = decode_value(reader, row.cells[ROLE_WEIGHT]);
    *after = at;
    return WEIR_OK;
}

/* A miss that the encoding may have caused is never passed over. */
static weir_status check_encoding(const list_reader *reader, const list_entry *entry,
                                  weir_error *error) {
    for (text_span rest = entry->id; entry->position == WEIR_NONE && rest.start < rest.end;) {
        size_t bytes =
            *rest.start & 0x80 ? weir_printable_character(rest.start, field_length(rest)) : 1;
        if (bytes == 0)
            return text_fail(reader->text, entry->line.number, error,
                             "%s is not a vertex, and is not UTF-8 (--encoding names the file's)",
                             field_quote(entry->id).text);
        rest.start += bytes;
    }
    return WEIR_OK;
}

static weir_status take_entries(void *data, asker *asker, text_chunk chunk, weir_error *error) {
    list_reader own = *(const list_reader *)data, *reader = &own;
    own.asker = asker;
    own.part = asker->setting;
    own.text = &(text_file){.name = own.part->name, .locale = own.graph->context->c_locale};
    while (chunk.next < chunk.end) {
        text_chunk at = chunk;
        list_entry entry = {0};
        text_next_line(&chunk, &entry.line);
        TRY(asker_start_line(asker, at.line, 0, error));
        if (reader->part->by_columns)
            TRY(read_columns(reader, at, &chunk, &entry, error));
        else
            find_entry(reader, at, &entry);
        TRY(asker_check(asker, error));
        if (asker->collecting ||
            (entry.position == WEIR_NONE && line_look_of(at.next) != LINE_ORDINARY))
            continue;
        TRY(check_encoding(reader, &entry, error));
        TRY(reader->take(reader, &entry, error));
    }
    return WEIR_OK;
}

/* Moves `text` past a header, unless that line is about a vertex after all. */
static void follow_header(list_reader *reader, text_file *text, list_part *part) {
    const dialect *dialect = &part->dialect;
    tokenizer tokens =
        tokenizer_start(dialect->header, (char)(dialect->empty ? '\t' : dialect->separator), false);
    cell id, value;
    bool vertex = tokenizer_next(&tokens, &id) && try_cell(reader, id, &(list_entry){0});
    /* A bare list has further columns only below a header, or after a tab. */
    bool needs_header = reader->kind == TABLE_VERTICES && dialect->separator == ',';
    if (vertex && !text->has_header &&
        !(tokenizer_next(&tokens, &value) &&
          (needs_header || field_is_among(value.text, "id weight value label name title"))))
        return;
    /* An id and the rest of the line need no columns, unless that rest may be quoted. */
    bool blank = dialect->separator == '\t' || dialect->separator == BLANKS;
    part->by_columns = !dialect->empty && (text->has_header || dialect->columns[ROLE_SOURCE] > 0 ||
                                           dialect->width > (blank ? 2 : 1));
    text->separator = dialect->separator;
    text->end_of_rows = part->by_columns ? tokenizer_end_of_rows : NULL;
    text_skip_to(text, dialect->body);
}

/* Where ids are numbers, those of the wrong column may well be vertices too. */
static weir_status check_rivals(const text_file *text, const dialect *dialect, weir_error *error) {
    tokenizer tokens = tokenizer_start(dialect->header, dialect->separator, false);
    cell heading, rival = {0}, chosen = {0};
    for (unsigned column = 0; tokenizer_next(&tokens, &heading); column++) {
        column_name name = column_name_of(heading.text);
        if (column == dialect->columns[ROLE_SOURCE] &&
            field_is_among(field_of_string(name.letters), VERTEX_NAMES))
            return WEIR_OK;
        if (column == dialect->columns[ROLE_SOURCE])
            chosen = heading;
        else if (name_ends_as_id(&name))
            rival = heading;
    }
    if (!rival.text.start || !chosen.text.start)
        return WEIR_OK;
    return text_fail(text, dialect->header.line, error,
                     "the vertices may be in column %s or in %s (call theirs `id`)",
                     field_quote(chosen.text).text, field_quote(rival.text).text);
}

static weir_status read_part(void *data, text_file *text, file_kind kind, weir_error *error) {
    (void)kind;
    list_reader *reader = data;
    weir_import_options options = {.build.direction = WEIR_DIRECTED,
                                   .header = text->has_header ? WEIR_HEADER_YES : WEIR_HEADER_AUTO,
                                   .delimiter = text->has_header ? ',' : 0};
    reader_job job = {text, &options, .spool = NULL};
    list_part part = {0};
    TRY(sniff(&job, reader->kind, NULL, &part.dialect, error));
    (void)snprintf(part.name, sizeof part.name, "%s", text->name);
    part.dialect.numeric = false;
    reader->text = text;
    if (part.dialect.header_length && !part.dialect.empty && reader->kind == TABLE_VERTICES &&
        !reader->graph->info.named)
        TRY(check_rivals(text, &part.dialect, error));
    if (part.dialect.header_length)
        follow_header(reader, text, &part);
    TRY(asker_check(reader->asker, error));
    return lookups_visit(reader->lookups, text, &part, error);
}

static weir_status read_table(void *data, const char *path, weir_file_format format, bool list,
                              weir_error *error) {
    (void)list;
    const list_reader *reader = data;
    return arrow_visit_as_text(reader->graph->context, path, format,
                               &(parts_request){read_part, .data = data}, error);
}

static weir_status read_parts(list_reader *reader, weir_paths files, weir_error *error) {
    weir_error failure;
    reader->asker = lookups_asker(reader->lookups);
    parts_request request = {read_part, reader, .list = true, .visit_table = read_table};
    weir_status status = parts_visit(reader->graph->context, files, &request, &failure);
    if (status == WEIR_OK || status == WEIR_BAD_INPUT) /* a fault in the lines before comes first */
        TRY(lookups_finish(reader->lookups, error));
    return status == WEIR_OK ? WEIR_OK : fail_with(error, &failure);
}

/* The caller has the context's turn. Unless `lines` is NULL, the taker is called on all threads,
 * and that gets a number past the order of any line. */
static weir_status read_list(list_reader reader, weir_paths files, uint64_t *lines,
                             weir_error *error) {
    lookups_job job = {reader.graph,      lines != NULL, 3 * (size_t)ID_BUFFER,
                       sizeof(list_part), take_entries,  .data = &reader};
    weir_status status = lookups_create(&job, &reader.lookups, error);
    if (status == WEIR_OK)
        status = read_parts(&reader, files, error);
    if (lines && reader.lookups)
        *lines = lookups_lines(reader.lookups);
    lookups_free(reader.lookups);
    return status;
}

/* ---- Inputs ---- */

typedef struct input_list {
    arena arena;
    weir_graph *graph;
    dealers inputs; /* one, with one bin */
    table_kind kind;
} input_list;

/* Of a line, for messages. */
static const char *form_of(table_kind kind) {
    return kind == TABLE_INPUTS ? "lines of `id` or `id<TAB>value`"
                                : "an id on each line, and call their column `id` in any header";
}

static weir_status check_listed(const list_reader *reader, const list_entry *entry,
                                weir_error *error) {
    const text_file *text = reader->text;
    if (entry->position == WEIR_NONE)
        return weir_fail(error, WEIR_NOT_FOUND,
                         "%s:%" PRIu64 ": %s is not a vertex of %s (write %s)", text->name,
                         entry->line.number, field_quote(entry->id).text, reader->graph->info.name,
                         form_of(reader->kind));
    if (reader->kind == TABLE_VERTICES && entry->value.start && entry->separator != '\t' &&
        !reader->part->dialect.header_length && field_length(entry->value) > 0)
        return text_fail(text, entry->line.number, error,
                         "%s has more than an id (write one id to a line, or put a header above "
                         "the columns that calls one `id`)",
                         field_quote(entry->line.span).text);
    return WEIR_OK;
}

static weir_status refuse_empty(weir_paths files, table_kind kind, weir_error *error) {
    return weir_fail(error, WEIR_BAD_INPUT, "%s: the file lists no ids (write %s)",
                     files.count > 0 ? *files.paths : "weir", form_of(kind));
}

static weir_status take_input(list_reader *reader, const list_entry *entry, weir_error *error) {
    input_list *list = reader->data;
    const text_file *text = reader->text;
    TRY(check_listed(reader, entry, error));
    weir_input input = {entry->position, 1};
    if (!list->graph->info.named)
        (void)scan_id(entry->id.start, &input.id);
    bool valued =
        entry->value.start && (field_length(entry->value) > 0 || !strchr(" \t", entry->separator));
    const char *fault = valued && list->kind == TABLE_INPUTS
                            ? number_parse_weight(entry->value, entry->separator == ';' ? "," : "",
                                                  text->locale, true, &input.value)
                            : NULL;
    if (fault)
        return text_fail(text, entry->line.number, error,
                         "value %s %s (write `id` or `id<TAB>value`)",
                         field_quote(entry->value).text, fault);
    void *room = NULL;
    TRY(dealer_add(list->inputs.each, 0, sizeof input, &room, error));
    memcpy(room, &input, sizeof input);
    return WEIR_OK;
}

static weir_status copy_inputs(void *inputs, const uint8_t *records, uint64_t offset, size_t bytes,
                               weir_error *error) {
    (void)error;
    memcpy((uint8_t *)inputs + offset, records, bytes);
    return WEIR_OK;
}

static weir_status read_inputs(input_list *list, weir_paths files, void **inputs,
                               weir_error *error) {
    weir_graph *graph = list->graph;
    TRY(dealers_open(&list->inputs, &list->arena, 2 * DEALER_GOOD_BYTES, error));
    TRY(read_list((list_reader){graph, .kind = list->kind, take_input, list}, files, NULL, error));
    uint64_t bytes = dealers_bytes(&list->inputs, 0);
    if (bytes == 0)
        return refuse_empty(files, list->kind, error);
    /* A run sorts a copy of them, with as much to spare. */
    uint64_t for_run = 2 * bytes + run_allowance(graph->info.vertices, graph->info.arcs,
                                                 graph->info.largest_shard_bytes);
    if (bytes > budget_spare(graph->context, 0))
        return budget_require(graph->context, bytes + for_run, "a run with this list of vertices",
                              error);
    TRY(weir_allocate(graph->context, bytes, inputs, error));
    return dealers_drain(&list->inputs, 0, false, true, copy_inputs, *inputs, error);
}

static weir_status give_inputs(weir_graph *graph, weir_paths files, table_kind kind,
                               weir_input **inputs, size_t *count, weir_error *error) {
    *inputs = NULL;
    *count = 0;
    TRY(context_enter(graph->context, error));
    input_list list = {
        {.context = graph->context}, graph, {{.context = graph->context}, .bins = 1}, kind};
    void *memory = NULL;
    weir_status status = read_inputs(&list, files, &memory, error);
    if (status == WEIR_OK) {
        *inputs = memory;
        *count = dealers_bytes(&list.inputs, 0) / sizeof **inputs;
    } else {
        weir_free(graph->context, memory);
    }
    file_close(&list.inputs.shuffle.file);
    arena_release(&list.arena);
    return context_leave(graph->context, status);
}

weir_status weir_read_inputs(weir_graph *graph, const char *path, weir_input **inputs,
                             size_t *count, weir_error *error) {
    return give_inputs(graph, (weir_paths){&path, 1}, TABLE_INPUTS, inputs, count, error);
}

weir_status weir_read_vertices(weir_graph *graph, weir_paths files, weir_input **inputs,
                               size_t *count, weir_error *error) {
    return give_inputs(graph, files, TABLE_VERTICES, inputs, count, error);
}

/* ---- Positions ---- */

typedef struct position_list {
    array_shuffle *positions;
    bool any;
} position_list;

static weir_status take_position(list_reader *reader, const list_entry *entry, weir_error *error) {
    position_list *list = reader->data;
    TRY(check_listed(reader, entry, error));
    array_shuffle_send(list->positions, &entry->position, 1);
    list->any = true;
    return WEIR_OK;
}

weir_status vertex_lists_send(weir_graph *graph, weir_paths files, array_shuffle *positions,
                              weir_error *error) {
    position_list list = {positions, false};
    TRY(read_list((list_reader){graph, .kind = TABLE_VERTICES, take_position, &list}, files, NULL,
                  error));
    return list.any ? WEIR_OK : refuse_empty(files, TABLE_VERTICES, error);
}

/* ---- Labels ---- */

typedef struct label_tally {
    uint64_t taken, skipped;
    uint64_t order;           /* of the first that was skipped, */
    weir_error first_skipped; /* and where it is */
} label_tally;

/* The labels go to the result, or else to the visitor. */
typedef struct label_list {
    weir_result *result;
    weir_label_visitor *visitor;
    void *data;
    label_tally tallies[LOOKUPS_WORKERS];
} label_list;

static weir_status take_label(list_reader *reader, const list_entry *entry, weir_error *error) {
    label_list *list = reader->data;
    const asker *asker = reader->asker;
    label_tally *tally = &list->tallies[asker->worker];
    if (entry->position == WEIR_NONE) {
        if (tally->skipped++ == 0 || asker->order < tally->order) {
            tally->order = asker->order;
            text_fail(reader->text, entry->line.number, &tally->first_skipped, "%s",
                      field_quote(entry->id).text);
        }
        return WEIR_OK;
    }
    if (!entry->value.start)
        return text_fail(reader->text, entry->line.number, error,
                         "%s has no label (write `id<TAB>label`)",
                         field_quote(entry->line.span).text);
    tally->taken++;
    return list->result ? labels_add(list->result, asker->worker, entry->position, asker->order,
                                     entry->value, error)
                        : list->visitor(list->data, entry->position, entry->value.start,
                                        field_length(entry->value), error);
}

static weir_status read_labels(weir_graph *graph, weir_paths files, label_list *list,
                               weir_error *error) {
    uint64_t lines = 0;
    TRY(list->result ? labels_open(list->result, error) : WEIR_OK);
    weir_status status = read_list((list_reader){graph, .kind = TABLE_LABELS, take_label, list},
                                   files, list->result ? &lines : NULL, error);
    if (list->result)
        list->result->labels_came += lines;
    const label_tally *first = NULL;
    uint64_t taken = 0, skipped = 0;
    for (const label_tally *tally = list->tallies; tally < list->tallies + LOOKUPS_WORKERS;
         tally++) {
        taken += tally->taken;
        skipped += tally->skipped;
        first = tally->skipped > 0 && (!first || tally->order < first->order) ? tally : first;
    }
    if (status == WEIR_OK && first)
        weir_tell(graph->context, taken > 0 ? WEIR_SUMMARY : WEIR_WARNING,
                  "skipped %" PRIu64 " label%s whose id is not in the graph; the first is at %s",
                  skipped, plural(skipped), first->first_skipped.message);
    return status;
}

weir_status weir_read_labels(weir_graph *graph, weir_paths files, weir_label_visitor *visitor,
                             void *data, weir_error *error) {
    TRY(context_enter(graph->context, error));
    return context_leave(graph->context,
                         read_labels(graph, files, &(label_list){.visitor = visitor, data}, error));
}

weir_status weir_result_read_labels(weir_result *result, weir_paths files, weir_error *error) {
    weir_graph *graph = result->graph;
    TRY(context_enter(graph->context, error));
    return context_leave(graph->context,
                         read_labels(graph, files, &(label_list){.result = result}, error));
}
