/* Reads lists that attach a value or a label to a graph's vertices, on one worker, in order.
 *
 * Below a header the rows are those of a table. Otherwise the graph itself settles where an id
 * ends, since a name may hold spaces and commas: at a tab, else at the end of the line, else at any
 * separator that leaves a vertex before it. */
#include "allowance.h"
#include "context.h"
#include "fail.h"
#include "lookups.h"
#include "numbers.h"
#include "parts.h"
#include "row.h"
#include "shuffle.h"

#include <inttypes.h>

#define READING_BYTES (2 * MIB) /* for the text itself */

typedef struct list_entry {
    text_line line;
    text_span id;
    uint32_t position; /* or WEIR_NONE */
    text_span value;   /* whose start is NULL if there is none */
    char separator;
} list_entry;

typedef struct list_reader list_reader;
typedef weir_status entry_taker(list_reader *reader, const list_entry *entry, weir_error *error);

struct list_reader {
    arena arena;
    lookups *lookups;
    table_kind kind;
    entry_taker *take;
    void *data; /* the taker's */

    const text_file *text; /* the part being read */
    dialect dialect;
    bool by_columns; /* the dialect's; if not, the graph settles where an id ends */
    bool numeric;    /* the graph's ids are */
    char *buffers;   /* for an id, and for a value */
};

static bool try_id(const list_reader *reader, text_span id, list_entry *entry) {
    entry->id = id;
    entry->position = field_length(id) > 0 ? lookups_find(reader->lookups, id) : WEIR_NONE;
    return entry->position != WEIR_NONE;
}

/* As it is written, or else as the integer that it spells. */
static bool try_cell(const list_reader *reader, cell id, list_entry *entry) {
    const id_rules rules = {.numeric = true,
                            .all_quoted = true,
                            .quotes_numbers = true,
                            .locale = reader->text->locale};
    text_span text;
    return try_id(reader, cell_decode(id, reader->buffers, WEIR_MAX_NAME + 1), entry) ||
           (reader->numeric &&
            cell_id(&rules, id, reader->buffers, &text, &(uint64_t){0}) == ID_RESPELLED &&
            try_id(reader, text, entry));
}

static text_span decode_value(const list_reader *reader, cell value) {
    return cell_decode(value, reader->buffers + ID_BUFFER, WEIR_MAX_NAME + 1);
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
    const dialect *dialect = &reader->dialect;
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

static weir_status take_entries(void *data, text_chunk chunk, bool collecting, weir_error *error) {
    list_reader *reader = data;
    while (chunk.next < chunk.end) {
        text_chunk at = chunk;
        list_entry entry = {0};
        text_next_line(&chunk, &entry.line);
        if (reader->by_columns)
            TRY(read_columns(reader, at, &chunk, &entry, error));
        else
            find_entry(reader, at, &entry);
        TRY(lookups_check(reader->lookups, error));
        if (collecting || (entry.position == WEIR_NONE && line_look_of(at.next) != LINE_ORDINARY))
            continue;
        TRY(check_encoding(reader, &entry, error));
        TRY(reader->take(reader, &entry, error));
    }
    return WEIR_OK;
}

/* Moves `text` past a header, unless that line is about a vertex after all. */
static void follow_header(list_reader *reader, text_file *text) {
    const dialect *dialect = &reader->dialect;
    tokenizer tokens =
        tokenizer_start(dialect->header, (char)(dialect->empty ? '\t' : dialect->separator), false);
    cell id, value;
    bool vertex = tokenizer_next(&tokens, &id) && try_cell(reader, id, &(list_entry){0});
    if (vertex && !(tokenizer_next(&tokens, &value) &&
                    field_is_among(value.text, "id weight value label name title")))
        return;
    /* An id and the rest of the line need no columns, unless that rest may be quoted. */
    bool blank = dialect->separator == '\t' || dialect->separator == BLANKS;
    reader->by_columns =
        !dialect->empty && (dialect->columns[ROLE_SOURCE] > 0 || dialect->width > (blank ? 2 : 1));
    text->separator = dialect->separator;
    text->end_of_rows = reader->by_columns ? tokenizer_end_of_rows : NULL;
    text_skip_to(text, dialect->body);
}

static weir_status read_part(void *data, text_file *text, file_kind kind, weir_error *error) {
    (void)kind;
    list_reader *reader = data;
    reader_job job = {text, &(weir_import_options){.build.direction = WEIR_DIRECTED},
                      .spool = NULL};
    TRY(sniff(&job, reader->kind, NULL, &reader->dialect, error));
    reader->text = text;
    reader->by_columns = reader->dialect.numeric = false;
    if (reader->dialect.header_length)
        follow_header(reader, text);
    TRY(lookups_check(reader->lookups, error));
    return lookups_visit(reader->lookups, text, take_entries, reader, error);
}

/* The caller has the context's turn. */
static weir_status read_list(weir_graph *graph, weir_paths files, table_kind kind,
                             entry_taker *take, void *data, weir_error *error) {
    list_reader reader = {
        {.context = graph->context}, .kind = kind, take, data, .numeric = !graph->info.named};
    reader.buffers = arena_take(&reader.arena, 2, ID_BUFFER);
    uint64_t bytes = budget_spare(graph->context, READING_BYTES + NAME_FINDER_BYTES) / 4 * 3;
    weir_status status = arena_check(&reader.arena, error);
    if (status == WEIR_OK)
        status = lookups_create(graph, bytes, &reader.lookups, error);
    if (status == WEIR_OK)
        status = parts_visit(graph->context, files,
                             &(parts_request){read_part, &reader, .list = true}, error);
    lookups_free(reader.lookups);
    arena_release(&reader.arena);
    return status;
}

/* ---- Inputs ---- */

typedef struct input_list {
    weir_graph *graph;
    shuffle shuffle;
    spill_buffer inputs;
} input_list;

static weir_status take_input(list_reader *reader, const list_entry *entry, weir_error *error) {
    input_list *list = reader->data;
    const text_file *text = reader->text;
    const weir_graph_info *info = weir_graph_describe(list->graph);
    if (entry->position == WEIR_NONE)
        return weir_fail(error, WEIR_NOT_FOUND,
                         "%s:%" PRIu64 ": %s is not a vertex of %s (write `id` or `id<TAB>value`)",
                         text->name, entry->line.number, field_quote(entry->id).text, info->name);
    weir_input input = {entry->position, 1};
    if (!info->named)
        (void)scan_id(entry->id.start, &input.id);
    bool valued =
        entry->value.start && (field_length(entry->value) > 0 || !strchr(" \t", entry->separator));
    const char *fault = valued
                            ? number_parse_weight(entry->value, entry->separator == ';' ? "," : "",
                                                  text->locale, true, &input.value)
                            : NULL;
    if (fault)
        return text_fail(text, entry->line.number, error,
                         "value %s %s (write `id` or `id<TAB>value`)",
                         field_quote(entry->value).text, fault);
    void *room = NULL;
    TRY(shuffle_add(&list->shuffle, &list->inputs, sizeof input, &room, error));
    memcpy(room, &input, sizeof input);
    return WEIR_OK;
}

static weir_status copy_inputs(void *inputs, const uint8_t *records, uint64_t offset, size_t bytes,
                               weir_error *error) {
    (void)error;
    memcpy((uint8_t *)inputs + offset, records, bytes);
    return WEIR_OK;
}

static weir_status read_inputs(input_list *list, const char *path, void **inputs,
                               weir_error *error) {
    weir_graph *graph = list->graph;
    TRY(read_list(graph, (weir_paths){&path, 1}, TABLE_INPUTS, take_input, list, error));
    uint64_t bytes = list->inputs.filed + list->inputs.used;
    if (bytes == 0)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the file lists no ids (write lines of `id` or `id<TAB>value`)", path);
    /* A run sorts a copy of them, with as much to spare. */
    uint64_t for_run = 2 * bytes + run_allowance(graph->info.vertices, graph->info.arcs,
                                                 graph->info.largest_shard_bytes);
    if (bytes > budget_spare(graph->context, 0))
        return budget_require(graph->context, bytes + for_run, "a run with this list of vertices",
                              error);
    TRY(weir_allocate(graph->context, bytes, inputs, error));
    return shuffle_visit(&list->shuffle, &list->inputs, copy_inputs, *inputs, error);
}

weir_status weir_read_inputs(weir_graph *graph, const char *path, weir_input **inputs,
                             size_t *count, weir_error *error) {
    *inputs = NULL;
    *count = 0;
    TRY(context_enter(graph->context, error));
    input_list list = {.graph = graph, .shuffle.context = graph->context};
    void *memory = NULL;
    weir_status status = read_inputs(&list, path, &memory, error);
    if (status == WEIR_OK) {
        *inputs = memory;
        *count = (list.inputs.filed + list.inputs.used) / sizeof **inputs;
    } else {
        weir_free(graph->context, memory);
    }
    file_close(&list.shuffle.file);
    return context_leave(graph->context, status);
}

/* ---- Labels ---- */

typedef struct label_list {
    weir_label_visitor *visitor;
    void *data;
    uint64_t taken, skipped;
    weir_error first_skipped; /* which says where it is */
} label_list;

static weir_status take_label(list_reader *reader, const list_entry *entry, weir_error *error) {
    label_list *list = reader->data;
    if (entry->position == WEIR_NONE) {
        if (list->skipped++ == 0)
            text_fail(reader->text, entry->line.number, &list->first_skipped, "%s",
                      field_quote(entry->id).text);
        return WEIR_OK;
    }
    if (!entry->value.start)
        return text_fail(reader->text, entry->line.number, error,
                         "%s has no label (write `id<TAB>label`)",
                         field_quote(entry->line.span).text);
    list->taken++;
    return list->visitor(list->data, entry->position, entry->value.start,
                         field_length(entry->value), error);
}

weir_status weir_read_labels(weir_graph *graph, weir_paths files, weir_label_visitor *visitor,
                             void *data, weir_error *error) {
    weir_context *context = weir_graph_context(graph);
    TRY(context_enter(context, error));
    label_list list = {.visitor = visitor, .data = data};
    weir_status status = read_list(graph, files, TABLE_LABELS, take_label, &list, error);
    if (status == WEIR_OK && list.skipped > 0)
        weir_tell(context, list.taken > 0 ? WEIR_SUMMARY : WEIR_WARNING,
                  "skipped %" PRIu64 " label%s whose id is not in the graph; the first is at %s",
                  list.skipped, plural(list.skipped), list.first_skipped.message);
    return context_leave(context, status);
}
