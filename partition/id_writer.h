/* Writing a store's ids or names in rising order, and counting them as its vertices. */
#ifndef WEIR_ID_WRITER_H
#define WEIR_ID_WRITER_H

#include "spool.h"
#include "store_writer.h"

#define ID_WRITER_BYTES (128 * KIB)

typedef struct id_writer {
    store_writer *store;
    uint64_t span; /* from the least id to the greatest */
    size_t number_bytes, name_bytes;
    uint8_t numbers[ID_WRITER_BYTES]; /* ids, or the ends of names */
    char names[ID_WRITER_BYTES];
} id_writer;

/* For the ids in `spool`, which must have some. */
void id_writer_start(id_writer *writer, store_writer *store, const spool *spool);

/* Both fail for a vertex past WEIR_MAX_VERTICES. */
weir_status id_writer_add(id_writer *writer, uint64_t id, weir_error *error);
weir_status id_writer_add_name(id_writer *writer, text_span name, weir_error *error);

weir_status id_writer_finish(id_writer *writer, weir_error *error);

/* As job_map_ids, for ids of any kind and number, within any budget. */
weir_status key_map_apply(spool *spool, const char *scratch_folder, id_writer *ids,
                          weir_error *error);

/* Reads back the id at a position of a store that is being written. */
weir_status id_writer_recall(const store_writer *store, uint64_t position, uint64_t *id,
                             weir_error *error);

#endif
