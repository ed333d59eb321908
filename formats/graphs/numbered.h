/* Vertices that a file only numbers: the range that a header declares, and the two sides of a
 * bipartite graph, whose numbers are told apart by a letter. */
#ifndef WEIR_NUMBERED_H
#define WEIR_NUMBERED_H

#include "input_format.h"

#define ROW_SIDE 'r'
#define COLUMN_SIDE 'c'

/* For a file whose line `header` declares ids from 1 to `last`, or `declared` of `things`, which is
 * a plural. The second is for a file that has ended. */
weir_status numbered_fail_range(const text_file *text, uint64_t line, uint64_t id, uint64_t last,
                                uint64_t header, weir_error *error);
weir_status numbered_check_count(const reader_job *job, const char *things, uint64_t found,
                                 uint64_t declared, uint64_t header, weir_error *error);

/* Adds an edge from a row to a column. */
weir_status numbered_put_bipartite(spool *spool, edge_batch *batch, weir_arc edge,
                                   weir_error *error);

/* Adds the vertices 1 to `count`, of `side` unless that is 0. The batch is empty before and after,
 * and is left for vertices only. */
weir_status numbered_add_vertices(const reader_job *job, edge_batch *batch, char side,
                                  uint64_t count, weir_error *error);

#endif
