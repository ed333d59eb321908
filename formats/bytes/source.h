/* A stream of bytes that can be looked into before it is read: a file, or a layer that decodes the
 * source below it.
 *
 * A failure is kept, and reported only when the bytes before it have been read, so that a reader
 * can say at which line it lies. The message of a WEIR_BAD_INPUT is the cause alone. */
#ifndef WEIR_SOURCE_H
#define WEIR_SOURCE_H

#include "budget.h"
#include "names.h"

/* How far source_head looks, and the least room that a producer is given. */
#define SOURCE_HEAD (4 * KIB)

typedef struct source source;

typedef struct source_type {
    size_t size; /* of a struct whose first member is the source */
    /* Gives some bytes, or none at the end. Those given with a failure count too. */
    weir_status (*produce)(source *source, char *buffer, size_t capacity, size_t *bytes,
                           weir_error *error);
    void (*release)(source *source);
} source_type;

struct source {
    arena arena;
    const source_type *type;
    source *below;     /* NULL for a file */
    const char *title; /* of a layer: "gzip" */
    uint64_t size;     /* 0 if unknown, as for a pipe */
    uint64_t produced;
    bool ended;
    weir_error failure;
    size_t held_from, held_to; /* the bytes in `held` that are still to be read */
    char held[2 * SOURCE_HEAD];
};

/* These two put a new source on `*top`, which is to be closed even after a failure. The path "-"
 * is standard input. */
weir_status source_open(source **top, weir_context *context, const char *path, const char *name,
                        weir_error *error);
weir_status source_push(source **top, const source_type *type, const char *title,
                        weir_error *error);

/* Closes the sources from `top` down to `kept`, which stays open and may be NULL. */
void source_close(source *top, const source *kept);

/* What is unread of a source's first SOURCE_HEAD bytes. No more than those may have been read. */
text_span source_head(source *source);

/* Stops short of `capacity` only at the end, or with a failure. */
weir_status source_read(source *source, void *buffer, size_t capacity, size_t *bytes,
                        weir_error *error);

/* Reads to the end, so that every checksum is compared. */
weir_status source_drain(source *source, weir_error *error);

/* After a fault in the text of a file: looks some way ahead for a layer that finds its own data
 * damaged, which a checksum shows only later, and returns it or NULL. Nothing can be read after. */
const source *source_find_damage(source *top);

/* Lets a layer that has moved on to another stream be read again. */
void source_restart(source *source, uint64_t size);

/* Hands on the source's failure, placing a WEIR_BAD_INPUT in the file `name`. */
weir_status source_fail(const source *source, const char *name, weir_error *error);

/* The share of the file at the bottom that has been read, or -1. */
double source_fraction(const source *source);

#endif
