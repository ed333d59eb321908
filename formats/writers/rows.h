/* Writing rows that name vertices, in order, in time linear in the rows and the names under any
 * budget. Workers read and format a *page* of rows at a time, and take turns to write.
 *
 * Where row N is about position N, its own name is read from the store as it goes. The other names
 * are held in memory if they fit. If not, each is asked for, and a shuffle brings the answers and
 * any labels into the order of the rows. */
#ifndef WEIR_ROWS_H
#define WEIR_ROWS_H

#include "name_table.h"
#include "output.h"
#include "result.h"

#define ROW_NAMES 3 /* the most in a row */

typedef struct row {
    void *values;               /* what `read` left for its page */
    uint32_t number;            /* in that */
    text_span names[ROW_NAMES]; /* with no start if the ids are numbers */
    text_span label;
} row;

typedef struct rows_job {
    weir_graph *graph;
    weir_output *output; /* may be NULL */
    speller *spell;
    unsigned names;        /* in each row */
    bool by_position;      /* row N is about position N */
    bool serial;           /* only the caller's thread may write */
    weir_result *labelled; /* whose rows these are, if it has labels */
    size_t value_bytes;    /* that `read` needs for a page of up to COLUMN_ROWS */
    uint64_t most_rows;    /* in one call of rows_write */
    const char *stage;     /* for progress reports, or NULL */

    /* For any thread, and more than once. If the ids are text, it also gives the positions that
     * each row names, or WEIR_NONE for those that it does not need. */
    weir_status (*read)(void *data, uint32_t first, uint32_t count, void *values,
                        uint32_t *positions, weir_error *error);
    /* A failure goes in the pen's status. */
    void (*write)(void *data, const row *row, pen *pen);
    void *data;
} rows_job;

typedef struct rows rows;

/* The caller frees `*created` even after a failure. */
weir_status rows_create(const rows_job *job, rows **created, weir_error *error);
void rows_free(rows *rows);

/* For many calls of rows_write: loads all the names if they fit, and says whether each call would
 * otherwise cost a pass over them. */
weir_status rows_hold_names(rows *rows, bool *costly, weir_error *error);

/* Writes rows 0 up to `count`. */
weir_status rows_write(rows *rows, uint32_t count, weir_error *error);

/* For what comes before and after the rows. The caller flushes it. */
pen *rows_pen(rows *rows, weir_error *error);

bool rows_met_formula(const rows *rows);

#endif
