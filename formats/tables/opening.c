/* Tells titles and a header from data, and finds the separator.
 *
 * A line that names the id columns is a header. Without one,
 * numeric data begin at the first line with numbers in those columns, and a line of words just
 * above it is a header. Text data begin at the first line with enough cells, which is a header only
 * if it has a word above a column of numbers. */
#include "opening.h"

#include "context.h"
#include "fail.h"
#include "numbers.h"
#include "opening_search.h"

#include <inttypes.h>

#define MOST_SURVEYED_COLUMNS 16

row_cells opening_header(const table_opening *opening, const column_map *map) {
    return cells_split(opening->surveyor.unquoter, opening->header,
                       (table_dialect){opening->header_separator, false}, map);
}

column_map opening_names(const table_opening *opening, text_chunk at, char separator,
                         bool exactly) {
    cell_cursor cells = cells_of(opening->surveyor.unquoter, at, (table_dialect){separator, false});
    return columns_named(cells, &opening->choice, opening->kind, exactly);
}

/* The separator under which a line has a word over each id, and is as wide as `row`, or 0. */
static char heading_separator(const search *search, text_chunk at, const row_cells *row) {
    for (const char *separator = search_separators(search); *separator; separator++) {
        row_cells cells = search_split(search, at, *separator, false);
        bool words = search_worth_trying(search, at, *separator) && cells.filled >= row->filled &&
                     cells.filled <= row->count;
        for (unsigned role = 0; role < id_roles(search->opening->kind); role++) {
            table_cell cell = cells.of[role];
            words &= field_length(cell.text) == 0
                         ? cells.filled > id_roles(search->opening->kind)
                         : survey_is_word(&search->opening->surveyor, cell) &&
                               !is_digit(*cell.text.start);
        }
        if (words)
            return *separator;
    }
    return 0;
}

/* Skips up to `limit` titles, but none that may be data. `row` is the first of numbers, or NULL if
 * the ids are text. */
static void skip_titles(const search *search, unsigned limit, const row_cells *row) {
    table_opening *opening = search->opening;
    for (; opening->titles < limit; opening->titles++) {
        text_chunk at = search->lines[opening->titles];
        row_cells cells = search_split(search, at, opening->separator, false);
        bool like_row = row ? cells.filled == row->filled || search_count_numbers(search, &cells) >
                                                                 (cells.filled > row->filled)
                            : cells.bad_quote ||
                                  (cells.count >= search_least_width(search) && cells.filled > 1);
        if (like_row || is_digit(*field_trim(cells.line.span).start))
            break;
        opening->body = cells.after;
    }
    opening->first = search->lines[opening->titles];
}

static bool open_numeric_rows(const search *search) {
    table_opening *opening = search->opening;
    unsigned index = 0;
    while (index < search->count &&
           !(opening->separator = search_numeric_separator(search, search->lines[index])))
        index++;
    if (index == search->count)
        return false;
    row_cells row = search_split(search, search->lines[index], opening->separator, true);
    char heading = 0;
    if (index > 0 && search->wish != WEIR_HEADER_NO)
        heading = heading_separator(search, search->lines[index - 1], &row);
    skip_titles(search, index - (heading != 0), &row);
    if (heading && opening->titles == index - 1)
        search_take_header(search, opening->first, heading);
    else if (opening->titles < index && opening->kind == TABLE_EDGES &&
             opening->separator == BLANKS)
        opening->separator = search_text_separator(search, opening->first);
    return true;
}

/* Whether the first row has no number, and a word above a column of nothing else. One number below
 * an id shows little. */
static bool first_row_is_heading(const search *search) {
    const table_opening *opening = search->opening;
    table_dialect dialect = {opening->separator, false};
    text_chunk below = search_split(search, opening->first, opening->separator, false).after;
    cell_cursor cursor = cells_of(opening->surveyor.unquoter, opening->first, dialect);
    bool evidence = false;
    table_cell cell;
    for (unsigned column = 0; cell_next(&cursor, &cell); column++) {
        if (survey_is_number(&opening->surveyor, cell))
            return false;
        if (evidence || column >= MOST_SURVEYED_COLUMNS ||
            !survey_is_word(&opening->surveyor, cell))
            continue;
        column_map map = {{column, NO_COLUMN, NO_COLUMN, NO_COLUMN}};
        survey found = survey_rows(&opening->surveyor, below, dialect, &map);
        bool id = column == opening->ids.of[ROLE_SOURCE] || column == opening->ids.of[ROLE_TARGET];
        evidence =
            found.words[0] == 0 && found.numbers[0] > id && 2 * found.numbers[0] > found.rows;
    }
    return evidence;
}

static void open_text_rows(const search *search) {
    table_opening *opening = search->opening;
    opening->separator = search_text_separator(search, search->lines[0]);
    if (opening->kind == TABLE_EDGES) {
        text_chunk body = opening->body;
        skip_titles(search, search->count - 1, NULL);
        /* With no row below them, they are the data, and reading them says what is wrong. */
        if (search_split(search, opening->first, opening->separator, false).count <
            search_least_width(search)) {
            opening->titles = 0;
            opening->body = body;
            opening->first = search->lines[0];
        }
    }
    if (search->wish == WEIR_HEADER_AUTO && first_row_is_heading(search))
        search_take_header(search, opening->first, opening->separator);
}

/* Whether a header that does not name the ids speaks against taking the first columns for them. */
static bool header_disagrees(const table_opening *opening) {
    row_cells names = opening_header(opening, &opening->ids);
    for (unsigned role = 0; role < id_roles(opening->kind); role++) {
        unsigned named = opening->named.of[role];
        if ((named != NO_COLUMN && named != role) || opening->named.of[ROLE_WEIGHT] == role ||
            field_length(names.of[role].text) == 0)
            return true;
    }
    /* Gephi's columns with the target left out. */
    return opening->named.of[ROLE_SOURCE] == 0 && opening->named.of[ROLE_TYPE] == ROLE_TARGET;
}

static weir_status find_rows(search *search, weir_error *error) {
    table_opening *opening = search->opening;
    text_chunk at = opening->first;
    for (text_line line;
         search->count < LENGTH(search->lines) && survey_seek(&opening->surveyor, &at);) {
        search->lines[search->count++] = at;
        (void)text_next_line(&at, &line);
    }
    if (search->wish != WEIR_HEADER_NO)
        TRY(search_named_header(search, error));
    if (opening->names_ids)
        return WEIR_OK;
    if (opening->choice.by_name)
        return text_fail(opening->text, opening->first.line, error,
                         "no header has the names given to --columns; the file opens with %s "
                         "(give names from its header, or numbers from 1)",
                         field_quote(first_line(opening->first).span).text);
    if (!open_numeric_rows(search))
        open_text_rows(search);
    if (search->wish == WEIR_HEADER_YES && !opening->header.line)
        search_take_header(search, opening->first, opening->separator);
    if (opening->header.line && !opening->choice.given && header_disagrees(opening))
        return text_fail(opening->text, opening->header.line, error,
                         "the header %s leaves it unclear which columns hold ids (%s)",
                         field_quote(first_line(opening->header).span).text,
                         opening->kind == TABLE_EDGES ? "--columns names them"
                                                      : "call one of them id");
    return WEIR_OK;
}

weir_status opening_read(text_file *text, table_kind kind, const weir_import_options *options,
                         unquoter *unquoter, table_opening *opening, weir_error *error) {
    *opening = (table_opening){
        .text = text, .kind = kind, .surveyor = {unquoter, text->arena.context->c_locale, false}};
    search search = {
        .opening = opening, .wish = options->header, .delimiter = {options->delimiter}};
    if (options->delimiter && strchr("\"\r\n0123456789", options->delimiter))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "--delimiter cannot be a double quote, a digit or a line end");
    TRY(columns_choose(options->columns, &opening->choice, error));
    opening->ids = opening->choice.numbers;
    for (unsigned role = 0; role < id_roles(kind) && !opening->choice.given; role++)
        opening->ids.of[role] = role;

    text_chunk top;
    for (;;) {
        TRY(text_peek(text, &top, error));
        opening->body = top;
        char declared = declared_separator(&opening->body);
        if (!*search.delimiter)
            *search.delimiter = declared;
        if (search_find_first(&search, *search.delimiter))
            break;
        text_chunk rest = declarations_read(&opening->declared, top, opening->first.line);
        if (text->ended)
            return WEIR_OK;
        text_skip_to(text, rest);
    }
    TRY(find_rows(&search, error));
    (void)declarations_read(&opening->declared, top, opening->first.line);
    if (!opening->first.line && !text->ended)
        return text_fail(text, opening->header.line, error,
                         "no data follow this header within %" PRIu64
                         " KiB (move the comments above it)",
                         TEXT_CHUNK / KIB);
    return WEIR_OK;
}
