/* What the opening rows of a table have in common: a separator, a width, numbers in a column. */
#ifndef WEIR_SURVEY_H
#define WEIR_SURVEY_H

#include "cells.h"

#include <locale.h>

/* In the order they are tried: cells parted by an earlier one often hold a later one. */
#define USUAL_SEPARATORS "\t;|, "

typedef struct surveyor {
    unquoter *unquoter;
    locale_t locale;
    bool marked; /* lines that begin with # or % count as rows, since there are no others */
} surveyor;

/* Moves `at` past comments and bare lines. Returns whether a row is left. */
bool survey_seek(const surveyor *surveyor, text_chunk *at);

/* Whether a cell is a number, and whether it is a word: not one, nor a mark for a missing one. */
bool survey_is_number(const surveyor *surveyor, table_cell cell);
bool survey_is_word(const surveyor *surveyor, table_cell cell);

typedef struct survey {
    unsigned rows;
    unsigned width, agreeing; /* the commonest number of cells past one, and the rows with it */
    unsigned parted;          /* rows of more than one cell */
    /* Rows by what the column of each role holds. A name is any id but a plain integer. */
    unsigned numbers[ROLES], words[ROLES], names[ROLES];
    char decimal_mark; /* ',' if some weight has a comma, else '.' if one has a point, else 0 */
} survey;

/* Looks at the first hundred rows from `at`. */
survey survey_rows(const surveyor *surveyor, text_chunk at, table_dialect dialect,
                   const column_map *map);

/* The usual separator that gives the most rows one width, of at least `least_width`. Names hold
 * spaces too often for blanks to compete: they are the answer if no other fits half the rows. */
char survey_separator(const surveyor *surveyor, text_chunk at, unsigned least_width);

#endif
