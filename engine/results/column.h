/* A column of a result, read in the order of its rows. One that is in memory is read at random. One
 * that is paged is first put in order by a gather, as are the ids of the vertices that it names. */
#ifndef WEIR_COLUMN_H
#define WEIR_COLUMN_H

#include "array.h"

/* A good number of rows to read at once: a whole number of pages of each of the store's columns. */
#define COLUMN_ROWS PAGE_PAYLOAD

/* A zeroed column is absent, and can be freed. */
typedef struct column {
    entry_array *entries; /* each begins with a value */
    size_t width;         /* of that: 4 or 8 bytes */
    bool by_index;        /* otherwise by row */
    bool holds_indexes;   /* which are yet to become positions */

    entry_array *arranged; /* the bare values by row, or NULL if `entries` serve */
    entry_array *ids;      /* by row, as the store has them, of the positions that are its values */
} column;

void column_free(column *column);

/* Fills its blanks, and turns any indexes into positions. */
weir_status column_settle(column *column, const weir_graph *graph, weir_error *error);

/* That and this must come before column_read. */
weir_status column_arrange(column *column, const weir_graph *graph, weir_error *error);

/* Likewise before column_read_ids. `*ids` is what ids_load gives, and is loaded if need be. */
weir_status column_translate(column *column, const weir_graph *graph, entry_array **ids,
                             weir_error *error);

/* The value in one entry. */
weir_status column_entry(const column *column, uint32_t entry, uint64_t *value, weir_error *error);

/* Up to COLUMN_ROWS rows, whose vertices have `indexes` if the column is by index. */
typedef struct row_range {
    uint32_t first, count;
    const uint32_t *indexes;
} row_range;

weir_status column_read(const column *column, row_range rows, uint64_t *values, weir_error *error);

/* The ids at the positions that the column holds. Unless `own` is NULL, WEIR_NONE stands for the id
 * of that row. */
weir_status column_read_ids(const column *column, const weir_graph *graph, const entry_array *ids,
                            row_range rows, const weir_row *own, uint64_t *values,
                            weir_error *error);

/* For a value that should be a position and is not. */
weir_status column_refuse(uint64_t value, weir_error *error);

#endif
