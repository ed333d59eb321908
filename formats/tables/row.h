/* One row of a table, read in full and checked. Every complaint about a row comes from here. */
#ifndef WEIR_ROW_H
#define WEIR_ROW_H

#include "sniffer.h"

typedef enum row_sort {
    ROW_DATA,
    ROW_NOTHING, /* a comment, an empty row, or a repeat of the header */
    ROW_MISSING  /* it lacks an end, and the options allow that */
} row_sort;

typedef struct table_row {
    row_sort sort;
    text_line line;
    bool marked; /* it begins with # or %, and has the shape of a row, but was passed over */
    cell cells[ROLES];
    unsigned count, filled; /* of its cells; and without the empty ones at the end */
    bool bad_quote;

    /* In a list of vertices, both are the id. */
    id_sort id_sorts[2];
    text_span ids[2];
    uint64_t numbers[2];
    double weight, reverse_weight;
} table_row;

/* What one thread reads rows with. A row's ids last until the next. */
typedef struct row_reader {
    const dialect *dialect;
    const reader_job *job;
    bool bad_weight; /* there was one, and the weights may go */
    char buffers[2][ID_BUFFER];
} row_reader;

/* Takes the first row of `chunk`, which must not be empty, as far as its cells. */
void row_split(const dialect *dialect, text_chunk *chunk, table_row *row);

/* Takes it whole. */
weir_status row_read(row_reader *reader, text_chunk *chunk, table_row *row, weir_error *error);

#endif
