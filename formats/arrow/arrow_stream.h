/* An Arrow stream over a file of rows, which is all that it needs.
 *
 * In the file, a field is a byte that is 0 for a null, which ends it, or 1. Then comes the value as
 * its column holds it, or for text a 16-bit length and the bytes. */
#ifndef WEIR_ARROW_STREAM_H
#define WEIR_ARROW_STREAM_H

#include "arrow_types.h"

#define STREAM_COLUMNS 4

typedef struct stream_layout {
    unsigned count;
    struct stream_column {
        char name[64];
        arrow_type type;
    } columns[STREAM_COLUMNS];
    const char *direction; /* static text for the metadata, or NULL */
} stream_layout;

/* Takes a copy of the descriptor of a file that has `bytes`. */
weir_status arrow_stream_open(const stream_layout *layout, int descriptor, uint64_t bytes,
                              struct ArrowArrayStream *stream, weir_error *error);

#endif
