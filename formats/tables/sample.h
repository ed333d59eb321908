/* The rows that open a table, split once, and what their columns hold. They lie in its first chunk,
 * so what is found depends on neither the threads nor the way the bytes arrive. */
#ifndef WEIR_SAMPLE_H
#define WEIR_SAMPLE_H

#include "cell_values.h"

#define SAMPLE_ROWS 1000
#define SAMPLE_COLUMNS 256
#define SAMPLE_CELLS 16384
#define SAMPLE_KEYS 16

typedef struct sample_row {
    text_chunk at, after;
    const cell *cells;
    unsigned count;  /* of its cells */
    unsigned filled; /* without the empty ones at the end */
    unsigned kept;   /* in `cells`, where attributes are spread out as columns */
} sample_row;

typedef struct sample {
    locale_t locale;
    char separator;
    bool numeric;   /* the rows begin with two numbers */
    bool whole;     /* there are no more rows */
    unsigned width; /* of most rows */
    sample_row *rows;
    unsigned count;
    text_span keys[SAMPLE_KEYS]; /* of attributes, for the columns from the third on */
    unsigned key_count;

    sample_row row_pool[SAMPLE_ROWS];
    cell cell_pool[SAMPLE_CELLS + SAMPLE_COLUMNS];
} sample;

/* Takes the rows of `at`, which `ends` the file or does not. If `separator` is 0, it finds one. */
void sample_take(sample *sample, text_chunk at, bool ends, char separator);

/* Forgets the first rows, which are not data. */
void sample_drop(sample *sample, unsigned count);

/* Splits the first row of `at` into at most SAMPLE_COLUMNS `cells`. */
sample_row sample_split(text_chunk at, char separator, cell *cells);

/* One that the row lacks is empty. */
cell row_cell(const sample_row *row, unsigned column);
cell_sort sample_sort(const sample *sample, const sample_row *row, unsigned column);

/* Whether an empty line sets a row apart from rows that follow one another. */
bool sample_has_gap_below(const sample *sample, unsigned index);

typedef struct column_facts {
    cell_sort sort; /* of most cells that are not missing; a number's is that of the least whole */
    unsigned present; /* cells that are not missing */
    unsigned words, quoted, zeros;
    bool bare_blanks;  /* a cell has a space and no quotes */
    bool rising;       /* no number is below the one before */
    bool counts;       /* the rows, from 0 or 1 */
    bool clock;        /* the numbers are like seconds or milliseconds since 1970 */
    char decimal_mark; /* ',' if a cell has a comma, else '.' if one has a point, else 0 */
    double greatest;
} column_facts;

/* Of the rows from number `first`. */
column_facts sample_column(const sample *sample, unsigned column, unsigned first);

/* NaN if the cell is no number. */
double sample_number(const sample *sample, unsigned row, unsigned column);

/* How many of a column's first `rows` cells match a pattern of the shell's, by their first bytes.
 */
unsigned sample_matching(const sample *sample, unsigned column, unsigned rows, const char *pattern);

/* How many different values one column has that the other has too. They may be the same column. */
unsigned sample_shared(const sample *sample, unsigned one, unsigned other);

#endif
