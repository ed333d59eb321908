/* Samples the rows that open a table. They lie in its first chunk, so what is found depends on
 * neither the threads nor the way the bytes arrive. */
#include "survey.h"

#include "numbers.h"

#define SAMPLE_ROWS 100

static const char *const missing_marks[] = {"NA", "N/A", "#N/A", "null", "none", "-", "?"};

bool survey_seek(const surveyor *surveyor, text_chunk *at) {
    text_chunk ahead = *at;
    for (text_line line; text_next_line(&ahead, &line); *at = ahead) {
        line_look look = line_look_of(line.span);
        /* Between tabs, even commas and quotes are names. */
        text_span inside = field_trim(line.span);
        if (look == LINE_BARE && field_has(inside, '\t'))
            return true;
        if (look == LINE_ORDINARY || (look == LINE_MARKED && surveyor->marked))
            return true;
    }
    return false;
}

bool survey_is_number(const surveyor *surveyor, table_cell cell) {
    return number_intended(cell.text, surveyor->locale);
}

bool survey_is_word(const surveyor *surveyor, table_cell cell) {
    for (size_t i = 0; i < LENGTH(missing_marks); i++)
        if (field_equals(cell.text, field_of_string(missing_marks[i])))
            return false;
    return !cell_is_missing(cell) && !survey_is_number(surveyor, cell);
}

survey survey_rows(const surveyor *surveyor, text_chunk at, table_dialect dialect,
                   const column_map *map) {
    survey found = {0};
    unsigned widths[SAMPLE_ROWS];
    for (; found.rows < SAMPLE_ROWS && survey_seek(surveyor, &at); found.rows++) {
        row_cells cells = cells_split(surveyor->unquoter, at, dialect, map);
        at = cells.after;
        for (unsigned role = 0; role < ROLES; role++) {
            table_cell cell = cells.of[role];
            uint64_t id;
            found.numbers[role] += survey_is_number(surveyor, cell);
            found.words[role] += survey_is_word(surveyor, cell);
            found.names[role] +=
                !cell_is_missing(cell) && scan_id(cell.text.start, &id) != cell.text.end;
        }
        text_span weight = cells.of[ROLE_WEIGHT].text;
        if (field_has(weight, ','))
            found.decimal_mark = ',';
        else if (!found.decimal_mark && field_has(weight, '.'))
            found.decimal_mark = '.';
        if (cells.bad_quote || cells.count < 2)
            continue;
        widths[found.parted++] = cells.count;
        unsigned agreeing = 0;
        for (unsigned i = 0; i < found.parted; i++)
            agreeing += widths[i] == cells.count;
        if (agreeing > found.agreeing) {
            found.agreeing = agreeing;
            found.width = cells.count;
        }
    }
    return found;
}

char survey_separator(const surveyor *surveyor, text_chunk at, unsigned least_width) {
    text_span line = first_line(at).span;
    if (memmem(line.start, field_length(line), " {'", 3) && line.end[-1] == '}' &&
        !field_has(line, '\t'))
        return BLANKS; /* the commas are those of NetworkX's attributes */
    char best = BLANKS;
    survey most = {.rows = 1};
    for (const char *separator = USUAL_SEPARATORS; *separator != BLANKS; separator++) {
        survey found = survey_rows(surveyor, at, (table_dialect){*separator, false}, &NO_COLUMNS);
        if (found.width >= least_width && 2 * found.parted >= found.rows &&
            found.agreeing * most.rows > most.agreeing * found.rows) {
            best = *separator;
            most = found;
        }
    }
    return best;
}
