/* What the readers' targets share. An input's first byte picks a variant, counting from '0', and
 * the rest is the file. */
#ifndef WEIR_FUZZ_READING_H
#define WEIR_FUZZ_READING_H

#include "harness.h"

typedef enum fuzz_use {
    FUZZ_EDGES,
    FUZZ_COLUMNS,  /* edges, with the first line for --columns too */
    FUZZ_WEBGRAPH, /* edges, after their properties and a NUL */
    FUZZ_VERTICES,
    FUZZ_INPUTS,
    FUZZ_LABELS
} fuzz_use;

typedef struct fuzz_variant {
    weir_import_options options;
    fuzz_use use;
    bool named; /* for inputs and labels: whether the graph has text ids */
} fuzz_variant;

/* Reads the file, and aborts if the reader hangs, keeps memory, or fails without a fit message. */
int fuzz_read(const fuzz_variant *variants, size_t count, const uint8_t *data, size_t size);

#endif
