/* Tries separators on the opening lines of a table. */
#include "opening_search.h"

#include "numbers.h"

row_cells search_split(const search *search, text_chunk at, char separator, bool numeric) {
    const table_opening *opening = search->opening;
    return cells_split(opening->surveyor.unquoter, at, (table_dialect){separator, numeric},
                       &opening->ids);
}

const char *search_separators(const search *search) {
    return *search->delimiter ? search->delimiter : USUAL_SEPARATORS;
}

bool search_worth_trying(const search *search, text_chunk at, char separator) {
    return *search->delimiter || separator == BLANKS || field_has(first_line(at).span, separator);
}

unsigned search_least_width(const search *search) {
    const table_opening *opening = search->opening;
    const unsigned *ids = opening->ids.of;
    return 1 + (opening->kind == TABLE_EDGES ? MAX(ids[0], ids[1]) : ids[0]);
}

unsigned search_count_numbers(const search *search, const row_cells *cells) {
    unsigned numbers = 0;
    for (unsigned role = 0; role < id_roles(search->opening->kind); role++) {
        double value;
        numbers += number_parse_real(cells->of[role].text, false, search->opening->surveyor.locale,
                                     &value);
    }
    return numbers;
}

char search_numeric_separator(const search *search, text_chunk at) {
    const table_opening *opening = search->opening;
    unsigned roles = id_roles(opening->kind);
    for (const char *separator = search_separators(search); *separator; separator++) {
        row_cells cells = search_split(search, at, *separator, true);
        if (!search_worth_trying(search, at, *separator) ||
            search_count_numbers(search, &cells) < roles)
            continue;
        survey found =
            survey_rows(&opening->surveyor, at, (table_dialect){*separator, true}, &opening->ids);
        if (2 * MAX(found.words[ROLE_SOURCE], found.words[ROLE_TARGET]) <= found.rows)
            return (char)(cells.count > 1 || *search->delimiter ? *separator : '\t');
    }
    return 0;
}

char search_text_separator(const search *search, text_chunk at) {
    const table_opening *opening = search->opening;
    if (*search->delimiter)
        return *search->delimiter;
    char separator = survey_separator(&opening->surveyor, at, search_least_width(search));
    if (opening->kind == TABLE_EDGES)
        return separator;
    /* A list may be of bare names, which only a tab can end. */
    survey found =
        survey_rows(&opening->surveyor, at, (table_dialect){separator, false}, &NO_COLUMNS);
    return (char)(separator != BLANKS && found.parted == found.rows ? separator : '\t');
}

bool search_find_first(const search *search, char separator) {
    table_opening *opening = search->opening;
    opening->first = opening->body;
    if (survey_seek(&opening->surveyor, &opening->first))
        return true;
    opening->surveyor.marked = true;
    opening->first = opening->body;
    if (survey_seek(&opening->surveyor, &opening->first)) {
        if (!separator)
            separator = search_text_separator(search, opening->first);
        survey found = survey_rows(&opening->surveyor, opening->first,
                                   (table_dialect){separator, false}, &NO_COLUMNS);
        if (opening->kind != TABLE_EDGES || 2 * found.agreeing > found.rows)
            return true;
    }
    opening->surveyor.marked = false;
    opening->first.line = 0;
    return false;
}

void search_take_header(const search *search, text_chunk at, char separator) {
    table_opening *opening = search->opening;
    opening->header = at;
    opening->header_separator = separator;
    opening->named = opening_names(search->opening, at, separator, false);
    opening->body = opening_header(opening, &NO_COLUMNS).after;
    (void)search_find_first(search, separator);
}
