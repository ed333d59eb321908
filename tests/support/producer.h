/* An Arrow producer and consumer, written from Arrow's specification and sharing nothing with the
 * library. Cells are text either way: decimal numbers, UUIDs with hyphens, or NULL. */
#ifndef WEIR_TEST_PRODUCER_H
#define WEIR_TEST_PRODUCER_H

#include "support.h"

#define PRODUCED_COLUMNS 5

typedef struct produced_column {
    const char *name;
    const char *format; /* Arrow's, or "uuid" */
    const char *const *cells;
    const char *keys; /* the format of a dictionary's indexes, or NULL */
} produced_column;

typedef struct produced_table {
    size_t rows;
    produced_column columns[PRODUCED_COLUMNS]; /* up to the first with no name */
    size_t most_rows;                          /* in a batch; by default all */
    uint64_t seed;                             /* for batches' sizes and offsets */
    size_t fails_after;                        /* rows, unless it is 0 */
} produced_table;

/* The streams, schemas and batches that were handed out and not yet released. */
extern int produced_alive;

struct ArrowArrayStream *produce(produced_table table);

typedef struct consumed {
    char *schema; /* "id:l,rank:g", and then any metadata's value after a space */
    char **rows;  /* with commas between the cells, and `null` */
    size_t count, batches;
} consumed;

/* Reads a stream to its end, and releases it. */
consumed consume(struct ArrowArrayStream *stream);

/* The schema and then the rows in byte order, with a space before each. */
char *consumed_text(consumed table);

#endif
