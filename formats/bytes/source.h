/* A stream of bytes that can be looked into before it is read: a file, or a layer that decodes the
 * source below it.
 *
 * A failure is kept, and reported only when the bytes before it have been read, so that a reader
 * can say at which line it lies. The message of a WEIR_BAD_INPUT is the cause alone. */
#ifndef WEIR_SOURCE_H
#define WEIR_SOURCE_H

#include "budget.h"
#include "signatures.h"

/* How far source_head looks, and the least room that a producer is given. */
#define SOURCE_HEAD (4 * KIB)

#define SOURCE_BLOCK (64 * KIB) /* what a layer reads at once */

#define BZIP2_WINDOW 3700000 /* the most memory that its manual gives */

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
    char titles[64];   /* of the layers so far: "gzip, tar" */
    uint64_t size;     /* 0 if unknown, as for a pipe */
    uint64_t produced;
    uint64_t unpaid; /* the part of its window that the budget has no room for */
    bool ended;
    weir_error failure;
    size_t held_from, held_to; /* the bytes in `held` that are still to be read */
    char held[2 * SOURCE_HEAD];
};

/* These three put a new source on `*top`, which is to be closed even after a failure. The path "-"
 * is standard input. */
weir_status source_open(source **top, weir_context *context, const char *path, const char *name,
                        weir_error *error);
weir_status source_attach(source **top, weir_context *context, int descriptor, const char *name,
                          weir_error *error);
weir_status source_push(source **top, const source_type *type, const char *title,
                        weir_error *error);

/* Likewise the layers, for a `*top` that is unread. The first two add nothing to a stream that does
 * not need them. The second converts from the context's encoding, or else from UTF-16 with a
 * byte-order mark, and drops a mark. The third is for tar or zip. */
weir_status decode_compression(source **top, weir_error *error);
weir_status decode_characters(source **top, weir_error *error);
weir_status unpacker_push(source **top, container container, weir_error *error);

/* Makes an archive's layer give the next member that is a file, and returns its path, which lasts
 * until the next call. Returns NULL at the end, and if the layer has a failure. */
const char *unpacker_next(source *layer);

/* Closes the sources from `top` down to `kept`, which stays open and may be NULL. */
void source_close(source *top, const source *kept);

/* What is unread of a source's first SOURCE_HEAD bytes. No more than those may have been read. */
text_span source_head(source *source);

/* Stops short of `capacity` only at the end, or with a failure. */
weir_status source_read(source *source, void *buffer, size_t capacity, size_t *bytes,
                        weir_error *error);

/* Passes over about `most` bytes, or the rest, and so has their checksums compared. */
weir_status source_skip(source *source, uint64_t most);

/* Charges a layer's window to the budget: all of it if there is room, but at least what is
 * `filled`, since the rest is not yet resident. A refusal names a budget for all of it. */
weir_status source_hold_window(source *layer, uint64_t window, uint64_t filled, weir_error *error);

/* What any layer says of its input. With no `detail`, that is cut short. */
weir_status fail_damaged(const source *layer, const char *detail, weir_error *error);
weir_status fail_trailing(const source *layer, weir_error *error);

/* Hands on the source's failure, placing a WEIR_BAD_INPUT in the file `name`. */
weir_status source_fail(const source *source, const char *name, weir_error *error);

/* The share of the file at the bottom that has been read, or -1. */
double source_fraction(const source *source);

#endif
