/* Writing a store. The names, the tiles and a directed graph's out-lists come one after another,
 * and go straight to their place. The other sections grow beside those, so they wait in scratch
 * files, and are copied behind them at the end. */
#ifndef WEIR_STORE_WRITER_H
#define WEIR_STORE_WRITER_H

#include "store.h"

#define STORE_WRITER_BYTES MIB /* of the budget, while finishing */

typedef struct store_writer {
    store_header header;  /* the caller fills in all but the magic, version and sections */
    file parts[SECTIONS]; /* that of the tiles is the store itself */
} store_writer;

/* A NULL `path` makes a scratch store. */
weir_status store_writer_open(store_writer *writer, weir_context *context, const char *path,
                              const char *scratch_folder, weir_error *error);

/* Adds to a section, from one thread at a time. Names and lists come in whole pages' payloads, but
 * for the last. */
weir_status store_writer_append(store_writer *writer, section section, const void *bytes,
                                size_t count, weir_error *error);

/* Where in the file the next tile will lie. */
uint64_t store_writer_tile_offset(const store_writer *writer);

/* Completes and publishes the store, and opens it unless `graph` is NULL. A scratch store is known
 * by `name`, if there is one. */
weir_status store_writer_finish(store_writer *writer, const char *name, weir_graph **graph,
                                weir_error *error);
void store_writer_close(store_writer *writer);

#endif
