/* Reads lists that attach a value or a label to a graph's vertices, on one worker, in order.
 *
 * Below a header the rows are those of a table. Otherwise the graph itself settles where an id
 * ends, since a name may hold spaces and commas: at a tab, else at the end of the line, else at any
 * separator that leaves a vertex before it.
 *
 * If the graph's ids do not fit in memory, lines are read twice, a batch at a time: once to collect
 * the texts that might be ids, and again when those have been looked up together. */
#include "allowance.h"
#include "context.h"
#include "fail.h"
#include "journal.h"
#include "lookups.h"
#include "numbers.h"
#include "opening.h"
#include "parts.h"

#include <inttypes.h>
#include <math.h>

#define BATCHED_CHUNK (TEXT_CHUNK + 128)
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
    unquoter unquoter;
    table_kind kind;
    entry_taker *take;
    void *data; /* the taker's */

    const text_file *text; /* the part being read */
    char separator;        /* 0 unless it has a header */
    column_map columns;
    unsigned width;

    char *batch; /* chunks that wait for their ids, each after its text_chunk */
    size_t batch_bytes, batch_used;
};

static bool try_id(const list_reader *reader, text_span id, list_entry *entry) {
    entry->id = id;
    entry->position = field_length(id) > 0 ? lookups_find(reader->lookups, id) : WEIR_NONE;
    return entry->position != WEIR_NONE;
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
    cell_cursor cursor = cells_of(&reader->unquoter, at, (table_dialect){separator, false});
    table_cell id, value;
    if (!cell_next(&cursor, &id) || cursor.rest.line != at.line || !try_id(reader, id.text, entry))
        return false;
    entry->separator = separator;
    entry->value = cursor.done ? (text_span){0}
                               : field_trim((text_span){cursor.rest.next, entry->line.span.end});
    if ((separator != '\t' || reader->kind == TABLE_INPUTS || id.quoted) &&
        cell_next(&cursor, &value) && cursor.done && !cursor.bad_quote &&
        cursor.rest.line == at.line)
        entry->value = value.text;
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
    row_cells cells = cells_split(&reader->unquoter, at, (table_dialect){reader->separator, false},
                                  &reader->columns);
    entry->separator = reader->separator;
    if (!try_id(reader, cells.of[ROLE_SOURCE].text, entry))
        return WEIR_OK;
    if (cells.bad_quote || cells.filled > reader->width)
        return text_fail(reader->text, at.line, error,
                         "%s does not fit the header (put double quotes round a field that holds "
                         "the separator, and write a quote inside them twice)",
                         field_quote(entry->line.span).text);
    if (reader->columns.of[ROLE_WEIGHT] < cells.count)
        entry->value = cells.of[ROLE_WEIGHT].text;
    *after = cells.after;
    return WEIR_OK;
}

static weir_status take_entries(list_reader *reader, text_chunk chunk, bool collecting,
                                weir_error *error) {
    lookups_collect(reader->lookups, collecting);
    while (chunk.next < chunk.end) {
        text_chunk at = chunk;
        list_entry entry = {0};
        (void)text_next_line(&chunk, &entry.line);
        if (reader->separator)
            TRY(read_columns(reader, at, &chunk, &entry, error));
        else
            find_entry(reader, at, &entry);
        TRY(lookups_check(reader->lookups, error));
        if (!collecting &&
            (entry.position != WEIR_NONE || line_look_of(entry.line.span) == LINE_ORDINARY))
            TRY(reader->take(reader, &entry, error));
    }
    return WEIR_OK;
}

/* What a chunk takes in the batch, with the bytes past its end that may be loaded. */
static size_t batched_bytes(text_chunk chunk) {
    return round_up(sizeof chunk + (size_t)(chunk.end - chunk.next) + 8, sizeof(void *));
}

static weir_status take_batch(list_reader *reader, weir_error *error) {
    size_t used = reader->batch_used;
    reader->batch_used = 0;
    lookups_resolve(reader->lookups);
    for (size_t at = 0; at < used;) {
        const text_chunk *chunk = (const text_chunk *)(reader->batch + at);
        TRY(take_entries(reader, *chunk, false, error));
        at += batched_bytes(*chunk);
    }
    lookups_clear(reader->lookups);
    return WEIR_OK;
}

static weir_status take_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    (void)worker;
    list_reader *reader = data;
    if (!reader->batch)
        return take_entries(reader, chunk, false, error);
    size_t length = (size_t)(chunk.end - chunk.next);
    text_chunk *kept = (text_chunk *)(reader->batch + reader->batch_used);
    *kept = chunk;
    kept->next = memcpy(kept + 1, chunk.next, length + 8);
    kept->end = kept->next + length;
    reader->batch_used += batched_bytes(chunk);
    TRY(take_entries(reader, *kept, true, error));
    bool full = reader->batch_used + BATCHED_CHUNK > reader->batch_bytes;
    return full || lookups_are_many(reader->lookups) ? take_batch(reader, error) : WEIR_OK;
}

/* Moves `text` past a header, unless that line is about a vertex after all. */
static void follow_header(list_reader *reader, text_file *text, const table_opening *opening) {
    row_cells names = opening_header(opening, &(column_map){{0, NO_COLUMN, NO_COLUMN, NO_COLUMN}});
    bool names_both = opening->names_ids && opening->named.of[ROLE_WEIGHT] != NO_COLUMN;
    if (!names_both && try_id(reader, names.of[ROLE_SOURCE].text, &(list_entry){0}))
        return;
    weir_tell(text->arena.context, WEIR_DETAIL, "%s: took line %" PRIu64 ", %s, for a header",
              text->name, names.line.number, field_quote(names.line.span).text);
    unsigned id = opening->ids.of[ROLE_SOURCE], value = opening->named.of[ROLE_WEIGHT];
    reader->columns = NO_COLUMNS;
    reader->columns.of[ROLE_SOURCE] = id;
    reader->columns.of[ROLE_WEIGHT] = value != NO_COLUMN ? value : id + 1;
    reader->width = names.count;
    /* An id and the rest of the line need no columns, unless that rest may be quoted. */
    bool plain = id == 0 && names.count <= 2 &&
                 (names.count == 1 || opening->separator == '\t' || opening->separator == BLANKS);
    if (!plain && opening->first.line) {
        reader->separator = text->separator = opening->separator;
        text->quote_aware = true;
    }
    text_skip_to(text, opening->body);
}

static weir_status read_part(void *data, text_file *text, weir_error *error) {
    list_reader *reader = data;
    table_opening opening;
    TRY(opening_read(text, reader->kind, &(weir_import_options){0}, &reader->unquoter, &opening,
                     error));
    reader->text = text;
    reader->separator = 0;
    if (opening.header.line)
        follow_header(reader, text, &opening);
    TRY(lookups_check(reader->lookups, error));
    weir_status status = text_visit(text, 1, take_chunk, reader, error);
    /* A fault among the lines that still wait comes first. */
    TRY(take_batch(reader, error));
    return status;
}

static weir_status prepare(const weir_graph *graph, list_reader *reader, weir_error *error) {
    TRY(unquoter_open(&reader->unquoter, &reader->arena, error));
    uint64_t bytes = budget_spare(graph->context, READING_BYTES + NAME_FINDER_BYTES) / 2;
    TRY(lookups_create(graph, bytes, &reader->lookups, error));
    if (lookups_are_batched(reader->lookups)) {
        reader->batch_bytes = MAX(bytes / 2, BATCHED_CHUNK);
        reader->batch = arena_take(&reader->arena, reader->batch_bytes, 1);
    }
    return arena_check(&reader->arena, error);
}

/* The caller has the context's turn. */
static weir_status read_list(weir_graph *graph, weir_paths files, list_reader *reader,
                             weir_error *error) {
    reader->arena.context = graph->context;
    weir_status status = prepare(graph, reader, error);
    if (status == WEIR_OK)
        status = parts_visit_text(graph->context, files, read_part, reader, error);
    lookups_free(reader->lookups);
    arena_release(&reader->arena);
    return status;
}

/* ---- Inputs ---- */

typedef struct input_list {
    weir_graph *graph;
    journal *inputs;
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
    if (valued && (!number_parse_real(entry->value, entry->separator == ';',
                                      text->arena.context->c_locale, &input.value) ||
                   !isfinite(input.value)))
        return text_fail(text, entry->line.number, error,
                         "value %s is not a finite number like 1234.5 (write `id` or "
                         "`id<TAB>value`)",
                         field_quote(entry->value).text);
    if (input.value < 0)
        return text_fail(text, entry->line.number, error, "value %s is negative (give 0 or more)",
                         field_quote(entry->value).text);
    void *room = NULL;
    TRY(journal_append(list->inputs, sizeof input, &room, error));
    memcpy(room, &input, sizeof input);
    return WEIR_OK;
}

static weir_status read_inputs(input_list *list, const char *path, void **inputs,
                               weir_error *error) {
    weir_graph *graph = list->graph;
    list_reader reader = {.kind = TABLE_INPUTS, .take = take_input, .data = list};
    TRY(journal_create(graph->context, &list->inputs, error));
    TRY(read_list(graph, (weir_paths){&path, 1}, &reader, error));
    uint64_t bytes = journal_size(list->inputs);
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
    return journal_read(list->inputs, 0, *inputs, bytes, error);
}

weir_status weir_read_inputs(weir_graph *graph, const char *path, weir_input **inputs,
                             size_t *count, weir_error *error) {
    *inputs = NULL;
    *count = 0;
    TRY(context_enter(graph->context, error));
    input_list list = {.graph = graph};
    void *memory = NULL;
    weir_status status = read_inputs(&list, path, &memory, error);
    if (status == WEIR_OK) {
        *inputs = memory;
        *count = journal_size(list.inputs) / sizeof **inputs;
    } else {
        weir_free(graph->context, memory);
    }
    journal_free(list.inputs);
    return context_leave(graph->context, status);
}

/* ---- Labels ---- */

typedef struct label_list {
    weir_label_visitor *visitor;
    void *data;
    uint64_t skipped;
    weir_error first_skipped; /* which says where it is */
} label_list;

static weir_status take_label(list_reader *reader, const list_entry *entry, weir_error *error) {
    label_list *list = reader->data;
    if (entry->position == WEIR_NONE) {
        if (list->skipped++ == 0)
            (void)text_fail(reader->text, entry->line.number, &list->first_skipped, "%s",
                            field_quote(entry->id).text);
        return WEIR_OK;
    }
    if (!entry->value.start)
        return text_fail(reader->text, entry->line.number, error,
                         "%s has no label (write `id<TAB>label`)",
                         field_quote(entry->line.span).text);
    return list->visitor(list->data, entry->position, entry->value.start,
                         field_length(entry->value), error);
}

weir_status weir_read_labels(weir_graph *graph, weir_paths files, weir_label_visitor *visitor,
                             void *data, weir_error *error) {
    weir_context *context = weir_graph_context(graph);
    TRY(context_enter(context, error));
    label_list list = {.visitor = visitor, .data = data};
    list_reader reader = {.kind = TABLE_LABELS, .take = take_label, .data = &list};
    weir_status status = read_list(graph, files, &reader, error);
    if (status == WEIR_OK && list.skipped > 0)
        weir_tell(context, WEIR_DETAIL,
                  "skipped %" PRIu64 " label%s whose id is not in the graph; the first is at %s",
                  list.skipped, plural(list.skipped), list.first_skipped.message);
    return context_leave(context, status);
}
