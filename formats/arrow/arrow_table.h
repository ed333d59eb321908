/* A table that is being read: a caller's stream, or a file that the host opens as one. */
#ifndef WEIR_ARROW_TABLE_H
#define WEIR_ARROW_TABLE_H

#include "arrow_cells.h"

#define GROUP_BATCHES 1024

/* Consecutive batches, none of them empty, that are held together. */
typedef struct batch_group {
    unsigned count;
    uint64_t first, rows; /* the rows of the table above them, and their own */
    struct ArrowArray batches[GROUP_BATCHES];
} batch_group;

/* Start from zeroes and the first five members, and end with arrow_table_close. */
typedef struct arrow_table {
    weir_context *context;
    const char *name;
    bool is_file; /* `name` is then its path */
    weir_file_format format;
    struct ArrowArrayStream stream;

    struct ArrowSchema schema; /* of the stream that is open */
    bool ended, failed;
    uint64_t rows; /* fetched so far */
    batch_group groups[2];
} arrow_table;

/* Opens a file afresh, with some columns or with NULL for all. A stream is opened once, and stays
 * as it is. */
weir_status arrow_table_open(arrow_table *table, const char *const *columns, size_t count,
                             size_t batch_rows, weir_error *error);

/* Adds batches to a group until it has `rows`, or is full, or the table ends. */
weir_status arrow_table_fetch(arrow_table *table, batch_group *group, uint64_t rows,
                              weir_error *error);

void batch_group_release(batch_group *group);
void arrow_table_close(arrow_table *table);

static inline const char *arrow_field_name(const struct ArrowSchema *schema, int64_t child) {
    return schema->children[child]->name ? schema->children[child]->name : "";
}

/* The first column of exactly that name, or -1. */
int64_t arrow_find_field(const struct ArrowSchema *schema, const char *name);

/* WEIR_BAD_INPUT, as "NAME: column "COLUMN" ...", or with a `row` from 1 as "NAME: row ROW of ...".
 */
weir_status arrow_fail(const arrow_table *table, int64_t child, uint64_t row, weir_error *error,
                       const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Fails unless the column is sound in every batch. */
weir_status arrow_check_group(const arrow_table *table, const batch_group *group,
                              const arrow_column *column, weir_error *error);

#endif
