/* What a table says about itself: SNAP's comments, and Excel's line for the separator. */
#ifndef WEIR_DECLARATIONS_H
#define WEIR_DECLARATIONS_H

#include "text.h"

typedef struct declarations {
    weir_direction direction; /* the first that is declared */
    uint64_t vertices, edges; /* or 0 */
} declarations;

/* Reads the comments from `at` up to line `limit` or the end, and returns what is left. */
text_chunk declarations_read(declarations *declared, text_chunk at, uint64_t limit);

/* If `at` is a file's first line and is like "sep=;", moves past it and returns the separator.
 * Otherwise 0. */
char declared_separator(text_chunk *at);

#endif
