/* The general way to read a row: split it, then check its width, its ids and its weight. */
#include "row.h"

#include "fail.h"
#include "numbers.h"

static unsigned count_ends(const dialect *dialect) {
    return dialect->kind == TABLE_EDGES ? 2 : 1;
}

static cell find_attribute(const dialect *dialect, cell attributes) {
    for (text_span key, value; attribute_next(&attributes.text, &key, &value);)
        if (field_equals(key, field_of_string(dialect->attribute)))
            return (cell){.text = value};
    return (cell){.text = {attributes.text.end, attributes.text.end}};
}

void row_split(const dialect *dialect, text_chunk *chunk, table_row *row) {
    tokenizer tokens = tokenizer_start(*chunk, dialect->separator, dialect->numeric);
    for (column_role role = 0; role < ROLES; role++)
        row->cells[role] = (cell){.text = {chunk->next, chunk->next}};
    row->filled = 0;
    for (cell next; tokenizer_next(&tokens, &next);) {
        for (column_role role = 0; role < ROLES; role++)
            if (dialect->columns[role] + 1 == tokens.count)
                row->cells[role] = next;
        if (next.attributes && tokens.count == 3 && dialect->kind == TABLE_EDGES)
            row->cells[ROLE_WEIGHT] = find_attribute(dialect, next);
        row->filled = field_length(next.text) > 0 ? tokens.count : row->filled;
    }
    row->count = tokens.count;
    row->bad_quote = tokens.bad_quote;
    row->line.number = chunk->line;
    const char *start = chunk->next;
    *chunk = tokens.rest;
    text_line last;
    text_next_line(chunk, &last);
    row->line.span = (text_span){start, last.span.end};
}

static weir_status check_width(const row_reader *reader, const table_row *row, weir_error *error) {
    const dialect *dialect = reader->dialect;
    const text_file *text = reader->job->text;
    text_span line = row->line.span;
    /* Between blanks, an empty cell leaves no trace but a wider gap. */
    bool shifted = row->count < dialect->width && dialect->most_cells != UINT_MAX &&
                   (dialect->like_lists ||
                    (dialect->separator == BLANKS &&
                     (is_blank(*line.start) || memmem(line.start, field_length(line), "  ", 2))));
    if (row->count >= dialect->least_cells && row->filled <= dialect->most_cells && !shifted)
        return WEIR_OK;
    const char *lists =
        dialect->like_lists && (dialect->numeric || dialect->separator == BLANKS)
            ? "; if each row is a vertex and its neighbours, give --format adjacency"
            : "";
    if (row->count >= dialect->least_cells)
        return text_fail(text, row->line.number, error,
                         "%s has %u fields, but the table has %u (give every row the same columns, "
                         "put double quotes round a field that holds the separator, and put \"# \" "
                         "before any line that is not data%s)",
                         field_quote(line).text, row->filled, dialect->width, lists);
    column_role role = dialect->columns[ROLE_SOURCE] < row->count ? ROLE_TARGET : ROLE_SOURCE;
    return text_fail(text, row->line.number, error,
                     "%s has no %s in column %u (complete or remove the line%s%s)",
                     field_quote(line).text,
                     count_ends(dialect) == 1 ? "id"
                     : role                   ? "target"
                                              : "source",
                     dialect->columns[role] + 1,
                     dialect->width < 2 ? ", or name the separator with --delimiter" : "", lists);
}

static weir_status read_id(row_reader *reader, unsigned end, table_row *row, weir_error *error) {
    const dialect *dialect = reader->dialect;
    const char *noun = count_ends(dialect) == 1 ? "id" : end ? "target" : "source", *fault = NULL;
    text_span *id = &row->ids[end];
    id_sort sort = row->id_sorts[end] =
        cell_id(&dialect->ids[end], row->cells[end], reader->buffers[end], id, &row->numbers[end]);
    if (sort == ID_MISSING) {
        row->sort = ROW_MISSING;
        if (!reader->job->options->skip_missing)
            return text_fail(reader->job->text, row->line.number, error,
                             "%s has no %s in column %u (--skip-missing skips such rows)",
                             field_quote(row->line.span).text, noun, dialect->columns[end] + 1);
    } else if (sort == ID_ROUNDED) {
        fault = "has lost digits, as a real or in a spreadsheet (write the ids again, in full)";
    } else if (sort != ID_INTEGER) {
        fault = field_id_fault(*id);
    }
    return fault ? text_fail(reader->job->text, row->line.number, error, "%s %s %s", noun,
                             field_quote(*id).text, fault)
                 : WEIR_OK;
}

static weir_status read_weight(const row_reader *reader, const table_row *row, column_role role,
                               double *weight, weir_error *error) {
    const dialect *dialect = reader->dialect;
    const text_file *text = reader->job->text;
    text_span field = row->cells[role].text;
    bool two_way = dialect->columns[ROLE_REVERSE] != NO_COLUMN,
         commas = dialect->decimal_mark == ',';
    const char *advice = two_way ? "" : " (--unweighted ignores weights)";
    const char *spellings = dialect->separator == ';' ? "," : "";
    bool positive = reader->job->options->refuse_negative && !two_way;
    const char *fault = number_parse_weight(field, spellings, text->locale, positive, weight);
    if (!dialect->weighted)
        fault = number_parse_real(field, spellings, text->locale, weight)
                    ? "is given here, but the rows above have none"
                    : NULL;
    else if (field_length(field) == 0)
        return text_fail(text, row->line.number, error, "%s has no weight in column %u%s",
                         field_quote(row->line.span).text, dialect->columns[role] + 1, advice);
    else if (dialect->decimal_mark && field_has(field, commas ? '.' : ','))
        fault = commas ? "has a point, but the file has decimal commas"
                       : "has a comma, but the file has decimal points";
    return fault ? text_fail(text, row->line.number, error, "weight %s %s%s",
                             field_quote(field).text, fault, advice)
                 : WEIR_OK;
}

static weir_status read_values(row_reader *reader, table_row *row, weir_error *error) {
    const dialect *dialect = reader->dialect;
    if (dialect->columns[ROLE_WEIGHT] != NO_COLUMN && !reader->bad_weight &&
        read_weight(reader, row, ROLE_WEIGHT, &row->weight,
                    dialect->weights_may_go ? NULL : error) != WEIR_OK) {
        if (!dialect->weights_may_go)
            return WEIR_BAD_INPUT;
        reader->bad_weight = true;
        row->weight = 1;
    }
    if (dialect->columns[ROLE_REVERSE] != NO_COLUMN)
        TRY(read_weight(reader, row, ROLE_REVERSE, &row->reverse_weight, error));
    text_span type = row->cells[ROLE_TYPE].text;
    if (field_length(type) == 0 ||
        !field_is_among(type, dialect->undirected ? "directed" : "undirected"))
        return WEIR_OK;
    return text_fail(reader->job->text, row->line.number, error,
                     "the Type column says %s, but the file opens as %s (give --directed or "
                     "--undirected, for all the edges)",
                     field_quote(type).text, dialect->undirected ? "undirected" : "directed");
}

/* Whether a line that may be a comment, or an empty row, has all that a row needs. */
static bool has_row_shape(const dialect *dialect, const table_row *row) {
    for (unsigned end = 0; end < count_ends(dialect); end++)
        if (field_length(row->cells[end].text) == 0)
            return false;
    return !row->bad_quote && row->filled <= dialect->most_cells &&
           (row->count >= dialect->width || dialect->kind != TABLE_EDGES) &&
           (!dialect->weighted ||
            is_number(cell_sort_of(row->cells[ROLE_WEIGHT], dialect->ids[0].locale)));
}

weir_status row_read(row_reader *reader, text_chunk *chunk, table_row *row, weir_error *error) {
    const dialect *dialect = reader->dialect;
    /* Files that were joined may each have had one. */
    if (memcmp(chunk->next, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        chunk->next += strlen(BYTE_ORDER_MARK);
    text_chunk at = *chunk;
    line_look look = line_look_of(at.next);
    bool data = look == LINE_ORDINARY;
    row->marked = false;
    if (look != LINE_COMMENT)
        row_split(dialect, chunk, row);
    if (look == LINE_MARKED && has_row_shape(dialect, row)) {
        row->marked = dialect->numeric;
        data = !dialect->numeric;
    }
    /* A name may be a comma or a quote, but a lone one is an empty row with another separator. */
    if (look == LINE_BARE)
        data = row->bad_quote || (row->filled >= count_ends(dialect) &&
                                  (row->count > 1 || row->cells[ROLE_SOURCE].quoted));
    row->sort = data && !is_header_of(dialect, row->line.span) ? ROW_DATA : ROW_NOTHING;
    if (!data) {
        *chunk = at;
        text_next_line(chunk, &row->line);
    }
    if (row->sort != ROW_DATA)
        return WEIR_OK;
    if (row->bad_quote)
        return text_fail(reader->job->text, at.line, error,
                         "%s has a quote that is not closed, or text after one that is (write a "
                         "quote inside quotes twice)",
                         field_quote(first_line(at).span).text);
    TRY(check_width(reader, row, error));
    for (unsigned end = 0; end < count_ends(dialect); end++)
        TRY(read_id(reader, end, row, error));
    row->weight = 1;
    if (count_ends(dialect) == 2)
        return row->sort == ROW_DATA ? read_values(reader, row, error) : WEIR_OK;
    row->id_sorts[1] = row->id_sorts[0];
    row->ids[1] = row->ids[0];
    row->numbers[1] = row->numbers[0];
    return WEIR_OK;
}
