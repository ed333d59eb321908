/* Finds a header by its names for the source and the target. What lies above it is titles, and the
 * data follow it at once. */
#include "opening_search.h"

/* The rows keep their header's separator unless it does not fit the first of them. */
static char separator_below_header(const search *search) {
    const table_opening *opening = search->opening;
    char own = opening->header_separator;
    unsigned width = opening_header(opening, &NO_COLUMNS).filled;
    unsigned parted = search_split(search, opening->first, own, false).count;
    if (own != BLANKS && parted >= width)
        return own;
    char numeric = search_numeric_separator(search, opening->first);
    if (numeric && search_split(search, opening->first, numeric, true).count > 1)
        return numeric;
    if (own != BLANKS && (parted > 1 || opening->kind != TABLE_EDGES))
        return own;
    return search_text_separator(search, opening->first);
}

static bool names_ids(const search *search, text_chunk at, char separator, bool exactly) {
    const column_choice *choice = &search->opening->choice;
    column_map named = opening_names(search->opening, at, separator, exactly);
    for (unsigned role = 0; role < ROLES; role++) {
        bool needed = choice->by_name ? choice->names[role].start != NULL
                                      : role < id_roles(search->opening->kind);
        if (needed && named.of[role] == NO_COLUMN)
            return false;
    }
    return true;
}

/* The separator under which a line names the ids, or 0. */
static char naming_separator(const search *search, text_chunk at) {
    if (*search->delimiter && names_ids(search, at, *search->delimiter, false))
        return *search->delimiter;
    for (const char *separator = USUAL_SEPARATORS; *separator; separator++)
        if (names_ids(search, at, *separator, false))
            return *separator;
    return 0;
}

/* Whether the next line seems to name the ids too, or the one before does among rows of text. */
static bool has_like_neighbour(const search *search, unsigned index, char separator) {
    bool last = index + 1 == search->count;
    if (!last && naming_separator(search, search->lines[index + 1]))
        return true;
    return index > 0 && separator != BLANKS &&
           naming_separator(search, search->lines[index - 1]) == separator &&
           (last || !search_numeric_separator(search, search->lines[index + 1]));
}

/* Takes a line for the header if it names the ids, unless it may as well be a row such as
 * "src1,dst1" above "src2,dst2", or a title such as "Flights from Rome to Bari". */
static bool take_named_header(const search *search, unsigned index) {
    table_opening *opening = search->opening, before = *opening;
    text_chunk at = search->lines[index];
    char separator = naming_separator(search, at);
    if (!separator)
        return false;
    bool sure = separator != BLANKS && names_ids(search, at, separator, true);
    if (!sure && search->wish == WEIR_HEADER_AUTO && !opening->choice.by_name &&
        has_like_neighbour(search, index, separator))
        return false;
    search_take_header(search, at, separator);
    opening->titles = index;
    opening->names_ids = true;
    for (unsigned role = 0; role < id_roles(opening->kind); role++)
        if (opening->choice.numbers.of[role] == NO_COLUMN)
            opening->ids.of[role] = opening->named.of[role];
    if (!opening->first.line)
        return true;
    opening->separator = separator_below_header(search);
    if (separator != BLANKS || (opening->kind == TABLE_EDGES && search_least_width(search) == 2) ||
        opening_header(opening, &NO_COLUMNS).count ==
            search_split(search, opening->first, opening->separator, true).count)
        return true;
    *opening = before;
    return false;
}

/* Whether the lines above a header are all, in shape and place, rows of text like those below. */
static bool titles_may_be_rows(const search *search) {
    const table_opening *opening = search->opening;
    unsigned width = opening_header(opening, &NO_COLUMNS).filled;
    for (unsigned i = 0; i < opening->titles; i++)
        if (search_split(search, search->lines[i], opening->header_separator, false).filled !=
                width ||
            search->lines[i + 1].line != search->lines[i].line + 1)
            return false;
    return opening->titles > 0 &&
           !(opening->first.line && search_numeric_separator(search, opening->first));
}

weir_status search_named_header(const search *search, weir_error *error) {
    table_opening *opening = search->opening, before = *opening;
    for (unsigned i = 0; i < MIN(search->count, MOST_TITLES + 1); i++) {
        if (!opening->choice.by_name && search_numeric_separator(search, search->lines[i]))
            break;
        if (!take_named_header(search, i))
            continue;
        if (search->wish == WEIR_HEADER_YES || opening->choice.by_name ||
            !titles_may_be_rows(search))
            break;
        if (opening->kind == TABLE_EDGES)
            return text_fail(opening->text, opening->header.line, error,
                             "%s may be a header below titles, or an edge below others (give "
                             "--header or --no-header)",
                             field_quote(first_line(opening->header).span).text);
        *opening = before;
        break;
    }
    return WEIR_OK;
}
