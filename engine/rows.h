/* Showing vertices their whole lists, for the row and triangle steps. The vertices are cut into
 * *pieces* whose lists take a few pages, and one worker takes all the rows of a piece in order. */
#ifndef WEIR_ROWS_H
#define WEIR_ROWS_H

#include "task.h"

/* A loop over those that the job uses. */
// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared
#define EACH_ROWS(each, owner)                                                                     \
    for (const weir_rows *each = (owner)->job->rows + 1;                                           \
         each <= (owner)->job->rows + WEIR_MAX_ROWS; each++)                                       \
        if (each->used)
// NOLINTEND(bugprone-macro-parentheses)

#define PIECE_PAGES 64U /* the most, unless a piece is one vertex */

typedef struct piece {
    uint32_t first, end;
    /* In the walk at hand. Values that are gathered on disk each have a place. */
    uint64_t places, first_place;
    weir_tally tally;
} piece;

/* The row at hand on one worker. */
typedef struct row {
    weir_list list;
    uint32_t vertex;
    piece *piece;
    weir_visit visit; /* its sums and its least are those of the piece so far */
    uint64_t given;   /* likewise */

    /* For row_values.c: rows that wait for their values, questions that are yet to be sent, or
     * the answers at some places. */
    uint64_t place, read_first, read_end; /* the first is the next in the piece */
    size_t waiting, asked;
    uint32_t buffer[STORE_READ_BYTES / sizeof(uint32_t)];
} row;

typedef struct row_walk row_walk;
typedef weir_status row_visitor(const row_walk *walk, row *row, weir_error *error);

struct row_walk {
    weir_task *task;
    const weir_rows *rows;
    unsigned from;
    task_access access;             /* what is held for the rows' own vertices */
    row_visitor *visit, *end_piece; /* either may be NULL */
    void *data;
};

/* ---- cpu/rows.c ---- */

/* The most neighbours in a row. */
uint64_t rows_longest(const weir_task *task);
uint64_t rows_most_pieces(const weir_task *task);

/* Returns the size of the task's `rows`, and takes them unless `arena` is NULL. */
uint64_t rows_take(weir_task *task, arena *arena, unsigned workers);

/* Lists the pieces in which the walk's set may have members. They last until the next call. */
weir_status rows_list_pieces(const row_walk *walk, piece ***pieces, uint32_t *count,
                             weir_error *error);

/* Visits the rows of some of those, with room for values but none there. */
weir_status rows_walk(const row_walk *walk, piece **pieces, uint32_t count, weir_error *error);

/* ---- cpu/row_values.c ---- */

/* What gathering paged values takes, beside the plan's `shuffle_bytes`; 0 if none are paged. */
uint64_t row_values_bytes(const weir_task *task, const task_plan *plan);

/* Visits the rows of the walk's set, with their values. `tally` may be NULL. */
weir_status rows_visit(const row_walk *walk, weir_tally *tally, weir_error *error);

/* ---- cpu/triangles.c ---- */

/* What the job's triangle steps take: at least, and beyond that to read their lists only once. */
uint64_t triangles_least_bytes(const weir_task *task, unsigned workers);
uint64_t triangles_block_bytes(const weir_task *task);

#endif
