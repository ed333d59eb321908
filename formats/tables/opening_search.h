/* The state of the search for a table's first row, and the questions that it asks of a line. */
#ifndef WEIR_OPENING_SEARCH_H
#define WEIR_OPENING_SEARCH_H

#include "opening.h"

#define MOST_TITLES 16

typedef struct search {
    table_opening *opening;
    weir_header wish;
    char delimiter[2];                 /* as a string, empty unless the user or the file gave one */
    text_chunk lines[MOST_TITLES + 2]; /* the first that are not comments */
    unsigned count;
} search;

/* The cells of a row, with the ids by their roles. */
row_cells search_split(const search *search, text_chunk at, char separator, bool numeric);

/* The one that was given, or else the usual ones. */
const char *search_separators(const search *search);

/* A separator is only tried on a line that it parts, or it would fit every line of one cell. */
bool search_worth_trying(const search *search, text_chunk at, char separator);

/* The cells that a row needs to have its ids. */
unsigned search_least_width(const search *search);

/* How many of the ids are numbers. */
unsigned search_count_numbers(const search *search, const row_cells *cells);

/* The separator that puts numbers in the id columns of a row and of most that follow, or 0. */
char search_numeric_separator(const search *search, text_chunk at);

/* The likeliest separator for rows whose ids are text. */
char search_text_separator(const search *search, text_chunk at);

/* Sets `first`. If only lines that begin with # or % are left, they are rows if they have the shape
 * of them under `separator`, or when that is 0, under the likeliest one. */
bool search_find_first(const search *search, char separator);

/* Makes a line the header, and finds the first row below it. */
void search_take_header(const search *search, text_chunk at, char separator);

/* Takes for the header a line that names the id columns, if there is one, and sets `names_ids`. */
weir_status search_named_header(const search *search, weir_error *error);

#endif
