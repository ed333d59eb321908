/* Reading a list of vertices that need not fit in memory. */
#ifndef WEIR_VERTEX_LISTS_H
#define WEIR_VERTEX_LISTS_H

#include "array_shuffle.h"

/* Sends the position of each vertex that the files list, as weir_read_vertices reads them. The
 * caller has the context's turn. */
weir_status vertex_lists_send(weir_graph *graph, weir_paths files, array_shuffle *positions,
                              weir_error *error);

#endif
