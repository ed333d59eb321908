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
    enum { HOLDS_NUMBERS, HOLDS_POSITIONS, HOLDS_INDEXES } holds;

    /* These are by row, and NULL unless column_prepare needed them. */
    entry_array *arranged; /* the bare values, with positions for indexes */
    entry_array *ids;      /* of those positions, as the store has them */
} column;

void column_free(column *column);

/* The values in some of an array's entries, which are not blank. */
weir_status column_read_entries(const entry_array *array, size_t width, uint32_t first,
                                uint32_t count, uint64_t *values, weir_error *error);

/* It must come before column_read. */
weir_status column_prepare(column *column, const weir_graph *graph, weir_error *error);

/* Up to COLUMN_ROWS rows, whose vertices have `indexes` if the column needs them. */
typedef struct row_range {
    uint32_t first, count;
    const uint32_t *indexes;
} row_range;

static inline bool column_needs_indexes(const column *column, const weir_graph *graph) {
    return column->entries && column->by_index && !column->arranged &&
           graph->header.order != WEIR_ORDER_INPUT;
}

/* It gives ids for vertices. Unless `own` is NULL, WEIR_NONE stands for the id of that row. */
weir_status column_read(const column *column, const weir_graph *graph, row_range rows,
                        const weir_row *own, uint64_t *values, weir_error *error);

/* For a value that should be a position and is not. */
weir_status column_refuse(uint64_t value, weir_error *error);

#endif
