/* The text waits in a scratch file, since any thread may read it, and only the caller's may read
 * the table. Columns that are neither ids nor numbers are left empty. */
#include "arrow_text.h"

#include "arrow_table.h"
#include "context.h"
#include "decimal.h"
#include "fail.h"
#include "fields.h"
#include "file.h"
#include "source.h"
#include "spelling.h"

#define BATCH_ROWS 8192
#define LONGEST_CELL (WEIR_MAX_NAME + 1) /* which is still too long to be an id or a label */

typedef struct transcript {
    arrow_table table;
    file file;
    uint64_t written;
    char *next, text[SOURCE_BLOCK + SPELLED_BYTES(LONGEST_CELL)];
} transcript;

static weir_status flush(transcript *copy, weir_error *error) {
    size_t bytes = (size_t)(copy->next - copy->text);
    copy->next = copy->text;
    copy->written += bytes;
    return file_write(&copy->file, copy->written - bytes, copy->text, bytes, error);
}

static void put_text(transcript *copy, text_span text) {
    text.end = text.start + MIN(field_length(text), LONGEST_CELL);
    copy->next = spell_quoted(copy->next, text);
}

static weir_status end_cell(transcript *copy, int64_t child, weir_error *error) {
    *copy->next++ = child + 1 < copy->table.schema.n_children ? ',' : '\n';
    return copy->next < copy->text + SOURCE_BLOCK ? WEIR_OK : flush(copy, error);
}

/* Returns false if the cell cannot be read. */
static bool put_cell(transcript *copy, const arrow_column *column, const struct ArrowArray *batch,
                     int64_t row) {
    arrow_cell cell;
    char buffer[SPELLING_BYTES];
    cell_state state = column->child < 0 ? CELL_NULL : arrow_locate(column, batch, row, &cell);
    if (state != CELL_PRESENT)
        return state == CELL_NULL;
    text_span text = arrow_holds_ids(&column->type) ? arrow_spell(cell, buffer) : (text_span){0};
    if (!text.start && arrow_is_number(&column->type))
        copy->next = decimal_real(copy->next, arrow_real(cell), copy->table.context->c_locale);
    else if (!text.start)
        return false;
    else if (arrow_is_integer(&column->type))
        copy->next = mempcpy(copy->next, text.start, field_length(text));
    else
        put_text(copy, text);
    return true;
}

static weir_status put_batch(transcript *copy, const arrow_column *columns, weir_error *error) {
    const arrow_table *table = &copy->table;
    const batch_group *group = table->groups;
    for (int64_t child = 0; child < table->schema.n_children; child++)
        TRY(arrow_check_group(table, group, &columns[child], error));
    for (int64_t row = 0; row < (int64_t)group->rows; row++)
        for (int64_t child = 0; child < table->schema.n_children; child++) {
            if (!put_cell(copy, &columns[child], group->batches, row))
                return arrow_fail(table, child, group->first + (uint64_t)row + 1, error,
                                  "is damaged");
            TRY(end_cell(copy, child, error));
        }
    return WEIR_OK;
}

static weir_status transcribe(transcript *copy, arena *arena, weir_error *error) {
    arrow_table *table = &copy->table;
    TRY(arrow_table_open(table, NULL, 0, BATCH_ROWS, error));
    TRY(file_scratch(&copy->file, table->context, NULL, error));
    arrow_column *columns = arena_take(arena, (size_t)table->schema.n_children, sizeof *columns);
    TRY(arena_check(arena, error));
    for (int64_t child = 0; child < table->schema.n_children; child++) {
        columns[child] = arrow_column_at(&table->schema, child);
        if (!arrow_holds_ids(&columns[child].type) && !arrow_is_number(&columns[child].type))
            columns[child].child = -1;
        put_text(copy, field_of_string(arrow_field_name(&table->schema, child)));
        TRY(end_cell(copy, child, error));
    }
    while (!table->ended) {
        TRY(arrow_table_fetch(table, table->groups, 1, error));
        TRY(put_batch(copy, columns, error));
        batch_group_release(table->groups);
    }
    return flush(copy, error);
}

/* `*top` is to be closed even after a failure. */
static weir_status open_as_text(source **top, weir_context *context, const char *path,
                                weir_file_format format, weir_error *error) {
    arena arena = {.context = context};
    transcript *copy = arena_take(&arena, 1, sizeof *copy);
    TRY(arena_check(&arena, error));
    copy->table.context = context;
    copy->table.name = path;
    copy->table.is_file = true;
    copy->table.format = format;
    copy->next = copy->text;
    weir_status status = transcribe(copy, &arena, error);
    if (status == WEIR_OK)
        status = source_attach(top, context, copy->file.descriptor, path, error);
    arrow_table_close(&copy->table);
    file_close(&copy->file);
    arena_release(&arena);
    return status;
}

weir_status arrow_visit_as_text(weir_context *context, const char *path, weir_file_format format,
                                const parts_request *request, weir_error *error) {
    source *top = NULL;
    text_file text = {.arena.context = context};
    weir_status status = open_as_text(&top, context, path, format, error);
    if (status == WEIR_OK)
        status = text_open(&text, top, path, error);
    text.own_name = "";
    text.has_header = true;
    if (status == WEIR_OK)
        status = request->visit(request->data, &text, FILE_VERTICES, error);
    arena_release(&text.arena);
    source_close(top, NULL);
    return status;
}
