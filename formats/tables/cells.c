/* Splits rows into cells. Each quoted cell is fed to libcsv a piece at a time, up to each place
 * where it may end, so that the parser never runs on into the next. */
#include "cells.h"

#include "fail.h"
#include "numbers.h"

/* A spreadsheet writes these in place of a value, so a row that begins with one is no comment. */
static const char *const error_cells[] = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"};

line_look line_look_of(text_span line) {
    line.start += strspn(line.start, " \t");
    if (!is_comment_mark(*line.start))
        return line.start + strspn(line.start, " \t,;|\"") < line.end ? LINE_ORDINARY : LINE_BARE;
    for (size_t i = 0; i < LENGTH(error_cells); i++)
        if (field_begins(line, field_of_string(error_cells[i])))
            return LINE_ORDINARY;
    line.start += strspn(line.start, "#%");
    return line.start == line.end || *line.start == ' ' ? LINE_COMMENT : LINE_MARKED;
}

weir_status unquoter_open(unquoter *unquoter, arena *arena, weir_error *error) {
    char *memory = arena_take(arena, UNQUOTER_BYTES, 1);
    TRY(arena_check(arena, error));
    (void)csv_init(&unquoter->parser, CSV_STRICT);
    /* With room for any cell, the parser never allocates, and so has nothing to free. */
    unquoter->parser.entry_buf = (unsigned char *)memory;
    unquoter->parser.entry_size = UNQUOTER_BYTES / 2;
    unquoter->decoded = memory + UNQUOTER_BYTES / 2;
    return WEIR_OK;
}

cell_cursor cells_of(unquoter *unquoter, text_chunk at, table_dialect dialect) {
    /* Among lines with tabs, one of numbers with none was typed with spaces. */
    if (dialect.numeric && dialect.separator == '\t' &&
        is_line_end(at.next[strspn(at.next, " 0123456789.+-eE")]))
        dialect.separator = BLANKS;
    return (cell_cursor){.unquoter = unquoter, .dialect = dialect, .rest = at};
}

static const char *find_boundary(const char *next, char separator) {
    while (*next != separator && !is_line_end(*next) && !(separator == BLANKS && *next == '\t'))
        next++;
    return next;
}

typedef struct decoding {
    char *start, *end; /* `end` is NULL until the cell is complete */
} decoding;

static void keep_decoded(void *text, size_t length, void *data) {
    decoding *cell = data;
    memcpy(cell->start, text, length);
    cell->end = cell->start + length;
    *cell->end = '\0';
}

/* Returns the boundary after the quoted cell at `start`, or NULL if it is malformed. */
static const char *unquote(cell_cursor *cursor, const char *start, table_cell *cell) {
    struct csv_parser *parser = &cursor->unquoter->parser;
    char separator = cursor->dialect.separator;
    /* Cells lie as they do in the chunk, so none overwrites another. */
    decoding decoded = {cursor->unquoter->decoded + TEXT_CHUNK - (cursor->rest.end - start), NULL};
    uint64_t lines = 0;
    for (const char *next = start; next < cursor->rest.end;) {
        const char *boundary = find_boundary(next, separator);
        size_t bytes = (size_t)(boundary + 1 - next);
        csv_set_delim(parser, (unsigned char)(is_line_end(*boundary) ? separator : *boundary));
        if (csv_parse(parser, next, bytes, keep_decoded, NULL, &decoded) < bytes)
            break;
        if (decoded.end) {
            *cell = (table_cell){{decoded.start, decoded.end}, true};
            cursor->rest.line += lines;
            return boundary;
        }
        lines += *boundary == '\n' || (*boundary == '\r' && boundary[1] != '\n');
        next = boundary + 1;
    }
    (void)csv_fini(parser, NULL, NULL, NULL);
    return NULL;
}

/* Where the cell at `start` ends if it is a number and a comment follows it, or else NULL. Since
 * cells may hold spaces, the comment's mark needs a blank on each side. */
static const char *end_before_comment(const char *start) {
    const char *end = start;
    while (is_digit(*end) || *end == '.' || *end == '-')
        end++;
    const char *mark = end;
    while (is_blank(*mark))
        mark++;
    return end > start && mark > end && is_comment_mark(mark[0]) && mark[1] == ' ' ? end : NULL;
}

/* Reads the cell at `start` if it is a dictionary that ends the line. */
static bool take_attributes(cell_cursor *cursor, const char *start, table_cell *cell) {
    static const char key[] = "'weight':";
    if (start[0] != '{' || (start[1] != '}' && start[1] != '\''))
        return false;
    text_span all = field_trim((text_span){start, start + strcspn(start, "\r\n")});
    if (all.end[-1] != '}')
        return false;
    const char *value = memmem(start, field_length(all), key, strlen(key));
    value = value ? value + strlen(key) : all.end - 1;
    text_span weight = {value, value + strcspn(value, ",}")};
    if (field_has(weight, '(') && weight.end[-1] == ')') /* np.float64(0.5) */
        weight = (text_span){strchr(value, '(') + 1, weight.end - 1};
    *cell = (table_cell){field_trim(weight), false};
    cursor->rest.next = all.end;
    cursor->done = true;
    return true;
}

bool cell_next(cell_cursor *cursor, table_cell *cell) {
    if (cursor->done)
        return false;
    const char *start = cursor->rest.next, separator = cursor->dialect.separator;
    bool blanks = separator == BLANKS, numeric = cursor->dialect.numeric;
    while (is_blank(*start) && (blanks || *start != separator))
        start++;
    if (blanks && is_line_end(*start))
        return false;
    if (cursor->column++ == 2 && take_attributes(cursor, start, cell))
        return true;

    const char *end = *start == '"' ? unquote(cursor, start, cell) : NULL;
    if (!end) {
        /* Writers of tabs seldom quote, so there a name such as `"Weird Al" Yankovic` is whole. */
        cursor->bad_quote = *start == '"' && separator != '\t';
        end = find_boundary(start, separator);
        const char *early = numeric ? end_before_comment(start) : NULL;
        cursor->done = cursor->bad_quote || (early && early <= end);
        *cell = (table_cell){field_trim((text_span){start, early ? MIN(early, end) : end}), false};
    }
    cursor->done |=
        is_line_end(*end) || (blanks && numeric && is_comment_mark(end[strspn(end, " \t")]));
    cursor->rest.next = cursor->done ? end : end + 1;
    return true;
}

row_cells cells_split(unquoter *unquoter, text_chunk at, table_dialect dialect,
                      const column_map *map) {
    table_cell cell = {{at.next, at.next}, false};
    row_cells cells = {.of = {cell, cell, cell, cell}};
    cell_cursor cursor = cells_of(unquoter, at, dialect);
    while (cell_next(&cursor, &cell)) {
        for (unsigned role = 0; role < ROLES; role++)
            if (map->of[role] == cells.count)
                cells.of[role] = cell;
        cells.count++;
        if (field_length(cell.text) > 0)
            cells.filled = cells.count;
    }
    cells.bad_quote = cursor.bad_quote;
    cells.after = cursor.rest;
    (void)text_next_line(&cells.after, &cells.line);
    cells.line.span.start = at.next;
    cells.line.number = at.line;
    return cells;
}
