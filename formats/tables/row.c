/* The general way to read a row: split it, then check its ids, its weight and its width. */
#include "row.h"

#include "context.h"
#include "fail.h"
#include "numbers.h"

#include <inttypes.h>
#include <math.h>

/* Rows of numbers that differ in length may be no table at all. */
static const char *hint_at_lists(const row_layout *layout) {
    bool alike = layout->kind == TABLE_EDGES && layout->dialect.numeric && !layout->header.start &&
                 (layout->dialect.separator == BLANKS || layout->dialect.separator == '\t');
    return alike ? "; for lists of neighbours, give --format adjacency or metis" : "";
}

static weir_status check_id(const row_layout *layout, const row_cells *cells, column_role role,
                            table_row *row, weir_error *error) {
    bool edge = layout->kind == TABLE_EDGES;
    const char *noun = !edge ? "id" : role == ROLE_SOURCE ? "source" : "target";
    unsigned column = layout->columns.of[role];
    text_span id = cells->of[role].text;
    if (column >= cells->count)
        return text_fail(layout->text, row->line, error,
                         "%s has no %s in column %u (complete or remove the line, or name the "
                         "separator with --delimiter%s)",
                         field_quote(cells->line.span).text, noun, column + 1,
                         hint_at_lists(layout));
    if (cell_is_missing(cells->of[role])) {
        row->sort = ROW_MISSING;
        return layout->options->skip_missing
                   ? WEIR_OK
                   : text_fail(layout->text, row->line, error,
                               "%s has no %s in column %u (--skip-missing skips such rows)",
                               field_quote(cells->line.span).text, noun, column + 1);
    }
    const char *fault = field_id_fault(id);
    return fault ? text_fail(layout->text, row->line, error, "%s %s %s", noun, field_quote(id).text,
                             fault)
                 : WEIR_OK;
}

static weir_status read_weight(const row_layout *layout, const row_cells *cells, table_row *row,
                               weir_error *error) {
    const char *advice = "--unweighted ignores weights";
    text_span field = cells->of[ROLE_WEIGHT].text;
    unsigned column = layout->columns.of[ROLE_WEIGHT] + 1;
    locale_t locale = layout->text->arena.context->c_locale;
    if (layout->weights_barred && number_intended(field, locale))
        return text_fail(layout->text, row->line, error,
                         "weight %s is given here, but the first row has no number in column %u "
                         "(%s%s)",
                         field_quote(field).text, column, advice, hint_at_lists(layout));
    if (!layout->weighted)
        return WEIR_OK;
    if (field_length(field) == 0)
        return text_fail(layout->text, row->line, error, "%s has no weight in column %u (%s%s)",
                         field_quote(cells->line.span).text, column, advice, hint_at_lists(layout));
    bool commas = layout->decimal_mark == ',';
    if (layout->decimal_mark && field_has(field, commas ? '.' : ','))
        return text_fail(layout->text, row->line, error,
                         "weight %s has a %s, but the file has decimal %s (write one kind of "
                         "decimal mark, and no thousands separator)",
                         field_quote(field).text, commas ? "point" : "comma",
                         commas ? "commas" : "points");
    if (!number_parse_real(field, layout->dialect.separator == ';', locale, &row->weight) ||
        !isfinite(row->weight))
        return text_fail(layout->text, row->line, error,
                         "weight %s is not a finite number like 1234.5 (%s)",
                         field_quote(field).text, advice);
    if (row->weight < 0 && layout->options->refuse_negative)
        return text_fail(layout->text, row->line, error,
                         "weight %s is negative, which this job cannot use (%s)",
                         field_quote(field).text, advice);
    return WEIR_OK;
}

static weir_status fail_width(const row_layout *layout, const row_cells *cells, weir_error *error) {
    return text_fail(layout->text, cells->line.number, error,
                     "%s has %u fields, but line %" PRIu64
                     " has %u (give every row the same columns, put double quotes round a field "
                     "that holds the separator, and put \"# \" before any line that is not data%s)",
                     field_quote(cells->line.span).text, cells->filled, layout->model_line,
                     layout->model_cells, hint_at_lists(layout));
}

static weir_status check_type(const row_layout *layout, const row_cells *cells, weir_error *error) {
    text_span type = cells->of[ROLE_TYPE].text;
    if (!field_equals(type, field_of_string(layout->undirected ? "directed" : "undirected")))
        return WEIR_OK;
    return text_fail(layout->text, cells->line.number, error,
                     "the Type column says %s, but the file opens as %s (give --directed or "
                     "--undirected, for all the edges)",
                     field_quote(type).text, layout->undirected ? "undirected" : "directed");
}

static bool has_row_shape(const row_layout *layout, const row_cells *cells) {
    for (unsigned role = 0; role < id_roles(layout->kind); role++)
        if (field_length(cells->of[role].text) == 0)
            return false;
    return !cells->bad_quote && cells->count >= layout->least_cells &&
           cells->filled <= layout->most_cells &&
           (!layout->weighted ||
            number_intended(cells->of[ROLE_WEIGHT].text, layout->text->arena.context->c_locale));
}

static weir_status check_row(const row_layout *layout, const row_cells *cells, table_row *row,
                             weir_error *error) {
    if (cells->bad_quote)
        return text_fail(layout->text, row->line, error,
                         "%s has a quote that is not closed, or text after one that is (write a "
                         "quote inside quotes twice)",
                         field_quote(cells->line.span).text);
    unsigned roles = id_roles(layout->kind);
    for (unsigned role = 0; role < roles; role++)
        TRY(check_id(layout, cells, role, row, error));
    /* In a row that is too wide, a cell was cut in two, and the weight is out of its place. */
    if (cells->filled > layout->most_cells && !layout->dialect.numeric)
        return fail_width(layout, cells, error);
    if (row->sort == ROW_DATA)
        TRY(read_weight(layout, cells, row, error));
    if (cells->count < layout->least_cells || cells->filled > layout->most_cells)
        return fail_width(layout, cells, error);
    row->source = cells->of[ROLE_SOURCE].text;
    row->target = cells->of[roles - 1].text;
    return check_type(layout, cells, error);
}

weir_status row_read(const row_layout *layout, unquoter *unquoter, text_chunk *chunk,
                     table_row *row, weir_error *error) {
    /* Files that were joined may each have had one. */
    if (strncmp(chunk->next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        chunk->next += strlen(BYTE_ORDER_MARK);
    text_chunk at = *chunk;
    text_line line;
    (void)text_next_line(chunk, &line);
    *row = (table_row){.sort = ROW_NOTHING, .line = line.number, .weight = 1};
    line_look look = line_look_of(line.span);
    if (look == LINE_COMMENT)
        return WEIR_OK;
    row_cells cells = cells_split(unquoter, at, layout->dialect, &layout->columns);
    /* A name may be a comma or a quote, but a lone one is an empty row with another separator. */
    bool has_ids =
        cells.filled >= id_roles(layout->kind) && (cells.count > 1 || cells.of[ROLE_SOURCE].quoted);
    if (look == LINE_BARE && (has_ids || cells.bad_quote))
        look = LINE_ORDINARY;
    row->marked = look == LINE_MARKED && has_row_shape(layout, &cells);
    if (look != LINE_ORDINARY && (!row->marked || layout->dialect.numeric))
        return WEIR_OK;
    *chunk = cells.after;
    row->sort = row_repeats_header(layout, cells.line.span) ? ROW_HEADER : ROW_DATA;
    return row->sort == ROW_DATA ? check_row(layout, &cells, row, error) : WEIR_OK;
}
