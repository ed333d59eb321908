/* A table's rows as cells. Blanks round a cell are dropped. One that opens with a double quote is
 * read by libcsv, and may hold anything, line ends too; elsewhere a quote is an ordinary byte.
 *
 * NetworkX ends a row with a Python dictionary, such as {'weight': 0.5, 'road': 'A1'}. That is one
 * cell, which holds the weight or is empty. */
#ifndef WEIR_CELLS_H
#define WEIR_CELLS_H

#include "fields.h"

#include <csv.h>
#include <limits.h>

/* The separator that stands for any run of spaces and tabs. */
#define BLANKS ' '

typedef struct table_dialect {
    char separator;
    /* The ids are numbers, so a comment may follow a row, and spaces may stand in for tabs. */
    bool numeric;
} table_dialect;

/* Where one thread decodes quoted cells. They last until it turns to another chunk. */
typedef struct unquoter {
    struct csv_parser parser;
    char *decoded;
} unquoter;

/* What an unquoter takes from its arena. */
#define UNQUOTER_BYTES (2 * (TEXT_CHUNK + 64))

weir_status unquoter_open(unquoter *unquoter, arena *arena, weir_error *error);

typedef struct table_cell {
    text_span text; /* what follows it is no digit, and eight bytes there may be loaded */
    bool quoted;
} table_cell;

typedef struct cell_cursor {
    unquoter *unquoter;
    table_dialect dialect;
    text_chunk rest;
    unsigned column; /* of the next cell */
    bool done;
    bool bad_quote; /* one was not closed, or text followed it; that ends the row */
} cell_cursor;

/* Starts on the first row of `at`, which must not be empty. */
cell_cursor cells_of(unquoter *unquoter, text_chunk at, table_dialect dialect);
bool cell_next(cell_cursor *cursor, table_cell *cell);

/* A list of vertices has no target, and its values or labels play the weight. Gephi's type gives a
 * direction. */
typedef enum column_role { ROLE_SOURCE, ROLE_TARGET, ROLE_WEIGHT, ROLE_TYPE, ROLES } column_role;

#define NO_COLUMN UINT_MAX

typedef struct column_map {
    unsigned of[ROLES]; /* from 0, or NO_COLUMN */
} column_map;

#define NO_COLUMNS ((column_map){{NO_COLUMN, NO_COLUMN, NO_COLUMN, NO_COLUMN}})

/* One row's cells, by role. One that the row lacks is empty. */
typedef struct row_cells {
    table_cell of[ROLES];
    unsigned count;  /* of all cells */
    unsigned filled; /* without the empty ones at the end */
    bool bad_quote;
    text_line line;   /* the whole row as it was written */
    text_chunk after; /* what follows it */
} row_cells;

row_cells cells_split(unquoter *unquoter, text_chunk at, table_dialect dialect,
                      const column_map *map);

/* Empty, or a database's \N. */
static inline bool cell_is_missing(table_cell cell) {
    const char *text = cell.text.start;
    size_t length = field_length(cell.text);
    return length == 0 || (length == 2 && !cell.quoted && text[0] == '\\' && text[1] == 'N');
}

/* How a line looks before it is split. */
typedef enum line_look {
    LINE_BARE,    /* nothing but blanks, the usual separators and quotes */
    LINE_COMMENT, /* # or %, and then a space or nothing */
    LINE_MARKED,  /* # or %, and then what may be the rest of a text id */
    LINE_ORDINARY
} line_look;

line_look line_look_of(text_span line);

#endif
