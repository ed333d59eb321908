/* What a table says about itself: its direction, SNAP's counts, and Excel's line for the separator.
 */
#ifndef WEIR_DECLARATIONS_H
#define WEIR_DECLARATIONS_H

#include "input_format.h"

typedef struct declarations {
    weir_direction direction; /* the first that is declared */
    uint64_t unclear_line;    /* the first that only hints at an undirected graph; or 0 */
    uint64_t vertices, edges; /* or 0 */
} declarations;

/* Reads the lines from `at` up to line `limit` or the end, and returns what is left. */
text_chunk declarations_read(declarations *declared, text_chunk at, uint64_t limit);

weir_status declarations_apply(const declarations *declared, const text_file *text,
                               const weir_import_options *options, reading *reading,
                               weir_error *error);

/* If `at` is a file's first line and is like "sep=;", moves past it and returns the separator.
 * Otherwise 0. */
char declared_separator(text_chunk *at);

#endif
