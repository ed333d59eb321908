/* One row of a table, read in full and checked. Every complaint about a row comes from here. */
#ifndef WEIR_ROW_H
#define WEIR_ROW_H

#include "row_layout.h"

#include <string.h>

typedef enum row_sort {
    ROW_DATA,
    ROW_NOTHING, /* a comment, or an empty row */
    ROW_HEADER,  /* a repeat of it */
    ROW_MISSING  /* it lacks an end, and the options allow that */
} row_sort;

typedef struct table_row {
    row_sort sort;
    uint64_t line;
    bool marked;              /* it begins with # or %, and yet has the shape of a row */
    text_span source, target; /* in a list of vertices, both are the id */
    double weight;
} table_row;

/* Takes the first row of `chunk`, which must not be empty. */
weir_status row_read(const row_layout *layout, unquoter *unquoter, text_chunk *chunk,
                     table_row *row, weir_error *error);

static inline bool row_repeats_header(const row_layout *layout, text_span line) {
    size_t length = field_length(layout->header);
    return length > 0 && length == field_length(line) &&
           memcmp(line.start, layout->header.start, length) == 0;
}

#endif
