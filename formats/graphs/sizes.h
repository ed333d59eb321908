/* The sizes that a header declares, and the vertices that it thereby numbers from 1. */
#ifndef WEIR_SIZES_H
#define WEIR_SIZES_H

#include "preamble.h"

typedef struct sizes {
    uint64_t line; /* that declares them; 0 if none does, and then any id will do */
    uint64_t rows, columns, entries;
    bool bipartite; /* rows and columns are different vertices: r1, c1, ... */
} sizes;

/* Takes words of the walk's line, and warns if the disk looks too small. A graph's rows and columns
 * are one word. The entries of a dense matrix are not declared, and their word is empty. */
weir_status sizes_read(sizes *sizes, const preamble *walk, text_span rows, text_span columns,
                       text_span entries, weir_error *error);

/* Reads the id of a row, or of a column. */
weir_status sizes_read_id(const sizes *sizes, const text_file *text, uint64_t line, text_span word,
                          bool column, uint64_t *id, weir_error *error);

/* For a file that has ended. `things` is a plural. */
weir_status sizes_check_count(const sizes *sizes, const reader_job *job, const char *things,
                              uint64_t found, uint64_t declared, weir_error *error);

/* Adds an edge from a row to a column, by their names. */
weir_status sizes_put_bipartite(spool *spool, edge_batch *batch, weir_arc edge, weir_error *error);

/* Writes out the batch, and then uses it to add every vertex. */
weir_status sizes_add_vertices(const sizes *sizes, const reader_job *job, edge_batch *batch,
                               weir_error *error);

#endif
