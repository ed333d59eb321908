/* The lines that open a table: comments, titles, a header, and the first row of data. */
#ifndef WEIR_OPENING_H
#define WEIR_OPENING_H

#include "columns.h"
#include "declarations.h"
#include "survey.h"

/* Each chunk is the rest of the opening from some line, and lasts until the text is read further.
 * One whose `line` is 0 is absent. */
typedef struct table_opening {
    const text_file *text;
    table_kind kind;
    column_choice choice;
    surveyor surveyor;

    declarations declared;

    text_chunk header;
    text_chunk body;  /* after the titles and the header, but before comments that may be data */
    text_chunk first; /* the first row */
    unsigned titles;
    char header_separator, separator;
    column_map named; /* what the header names */
    bool names_ids;   /* it is known for a header by those names, not just by its place */
    column_map ids;   /* the source and the target */
} table_opening;

/* Finds where the data begin, following the options for columns, header and delimiter. A line that
 * may be data is never taken for a title. `text` is not moved past anything but comments. */
weir_status opening_read(text_file *text, table_kind kind, const weir_import_options *options,
                         unquoter *unquoter, table_opening *opening, weir_error *error);

/* The cells of the header, which there must be. */
row_cells opening_header(const table_opening *opening, const column_map *map);

/* What a line would name if it were the header. `exactly` is as for columns_named. */
column_map opening_names(const table_opening *opening, text_chunk at, char separator, bool exactly);

static inline unsigned id_roles(table_kind kind) {
    return kind == TABLE_EDGES ? 2 : 1;
}

#endif
