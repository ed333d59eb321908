/* A result is either a value for each vertex, by index, or a list of chosen rows. */
#ifndef WEIR_RESULT_H
#define WEIR_RESULT_H

#include "column.h"
#include "dealers.h"

#include <math.h>

struct weir_result {
    arena arena;
    weir_graph *graph;
    weir_result_info info;
    char column_name[32];
    column positions; /* absent unless it is a list */
    column values, parents;
    double limit;         /* greater distances count as unreached when it is ranked */
    weir_result *whole;   /* if it is the list of the rows within that one's limit; it owns that */
    dealers labels;       /* none until there are any; the writers keep them here */
    uint64_t labels_came; /* and number them as they come */
};

static inline size_t result_value_bytes(weir_kind kind) {
    return kind == WEIR_HOPS || kind == WEIR_GROUPS ? 4 : 8;
}

/* What a result takes from the budget, with values of this shape. */
uint64_t result_bytes(array_shape shape);

/* The free budget in which a result, paged or not, can be given parents, ranked, labelled, read and
 * written: at least, and at full speed. The second is without parents and labels. */
uint64_t result_least_bytes(const weir_graph *graph);
uint64_t result_full_speed_bytes(const weir_graph *graph, weir_kind kind);

/* The calls below are for a caller that has the context's turn. After a failure it frees `*result`
 * all the same. */

/* Takes over a job's values and any parents, which are indexes, and sets those to NULL. */
weir_status result_adopt(weir_graph *graph, const weir_job *job, entry_array *arrays[2],
                         weir_result **result, weir_error *error);

/* Makes groups, which any index may name, be named by their least positions. */
weir_status result_name_groups(weir_result *result, weir_error *error);

/* Puts in a result's place the list of its rows within `limit`, in the order of their ids. */
weir_status result_keep_within(weir_result **result, double limit, weir_error *error);

/* A list whose positions are still to be filled, and whose other columns are absent. */
weir_status result_create_list(weir_graph *graph, weir_result_info info, weir_result **result,
                               weir_error *error);

/* Gives a list one of those, to be filled likewise. */
weir_status result_add_column(weir_result *result, column *column, weir_error *error);

/* Gives a list the values, and the parents if it is to have them, of the vertices at `indexes`. */
weir_status result_select(weir_result *list, const weir_result *all, entry_array *indexes,
                          weir_error *error);

/* It must come before result_read. */
weir_status result_prepare(weir_result *result, weir_error *error);

/* The row, but for its ids, of a value that a column holds. */
static inline weir_row result_row(const weir_result *result, uint64_t value) {
    weir_kind kind = result->info.kind;
    weir_row row = {0};
    if (kind == WEIR_DISTANCES && result->values.width == 4) {
        row.real = value == WEIR_NONE ? INFINITY : (double)value;
    } else if (kind == WEIR_SCORES || kind == WEIR_DISTANCES) {
        memcpy(&row.real, &value, sizeof row.real);
    } else {
        row.integer = value;
        row.real = kind == WEIR_HOPS && value == WEIR_NONE ? INFINITY : (double)value;
    }
    return row;
}

/* As weir_result_read, on any thread, for at most COLUMN_ROWS rows. */
weir_status result_read(const weir_result *result, uint32_t first, uint32_t count, weir_row *rows,
                        weir_error *error);

/* Enters the context, unless the result is a list. */
weir_status result_enter(weir_result *result, weir_error *error);

/* Leaves the context, and frees `*result` if `status` is a failure. */
weir_status result_leave(weir_context *context, weir_result **result, weir_status status);

#endif
