/* Which column plays which role: as the user chose, or as a header's names say. */
#ifndef WEIR_COLUMNS_H
#define WEIR_COLUMNS_H

#include "cells.h"

typedef enum table_kind { TABLE_EDGES, TABLE_VERTICES, TABLE_INPUTS, TABLE_LABELS } table_kind;

/* What --columns asked for. A role has a number, a name or neither. */
typedef struct column_choice {
    bool given, by_name;
    column_map numbers;
    text_span names[ROLES];
} column_choice;

/* `option` may be NULL, and must outlast the choice. */
weir_status columns_choose(const char *option, column_choice *choice, weir_error *error);

/* The columns to which a header gives the chosen names, or else the usual ones. Unless `exactly`,
 * those of a table of edges may be qualified, as in "source_id". */
column_map columns_named(cell_cursor header, const column_choice *choice, table_kind kind,
                         bool exactly);

/* Whether a column's name shows that its numbers are no weights, as "time" does. */
bool column_rules_out_weight(text_span name);

#endif
