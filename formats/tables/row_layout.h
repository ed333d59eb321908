/* How the rows of a table are to be read, as worked out from its opening and the options. */
#ifndef WEIR_ROW_LAYOUT_H
#define WEIR_ROW_LAYOUT_H

#include "input_format.h"
#include "opening.h"

typedef struct row_layout {
    const text_file *text;
    const weir_import_options *options;
    table_kind kind;
    bool empty; /* there are no rows, and what follows means nothing */
    table_dialect dialect;
    column_map columns;
    text_span header; /* a copy as it was written, to know its repeats; or empty */
    bool undirected;  /* as a Type column must go on saying */
    bool weighted;
    /* Beside semicolons, that of the first weights, so the other may be for thousands; or 0. */
    char decimal_mark;
    bool weights_barred; /* the first row has no number in the weight column, so none may */
    unsigned least_cells, most_cells; /* empty ones at the end count only towards the least */
    uint64_t model_line;              /* the header or the first row, which set all this */
    unsigned model_cells;
} row_layout;

/* Moves the job's text on to its rows of edges or vertices, and says in its reading what was
 * skipped and assumed. */
weir_status row_layout_find(reader_job *job, table_kind kind, unquoter *unquoter,
                            row_layout *layout, weir_error *error);

#endif
