/* Outputs, and the pen that gathers fields for one. A pen remembers its first failure and writes
 * nothing after it, so that a line is a row of plain calls. */
#ifndef WEIR_OUTPUT_H
#define WEIR_OUTPUT_H

#include "context.h"
#include "decimal.h"
#include "spelling.h"
#include "team.h"

struct weir_output {
    file file;
    bool terminal;
    bool syncs; /* when it is committed */
    bool committed;
    bool named_binary; /* like this format, so that it takes no text */
    weir_file_format named_format;
    uint64_t bytes;
    uint64_t sent;      /* of those, which the system has been told to put on disk */
    weir_error failure; /* the first */
};

/* Fails unless more may be written. Cancelling ends an output too. */
weir_status output_check(weir_output *output, weir_error *error);

/* Likewise, and fails if its name promises something else. */
weir_status output_check_text(weir_output *output, weir_error *error);

/* Returns `status`. If that is a failure, later calls give `error` again, so it is never NULL. */
weir_status output_outcome(weir_output *output, weir_status status, const weir_error *error);

/* For an output with an apostrophe before each formula, which has one. `option` is the command's
 * for choosing a format. */
void output_warn_of_apostrophes(const weir_output *output, const char *option);

/* Holds the longest name however it is spelled, or thousands of lines of numbers. */
#define PEN_BYTES (400 * KIB)

typedef struct pen {
    weir_output *output;
    speller *spell;
    team *team; /* unless NULL, the pen waits for the turn of `ticket` before it writes */
    uint64_t ticket;
    weir_error *error;
    weir_status status;
    bool met_formula; /* in any text so far */
    size_t used;
    char text[PEN_BYTES];
} pen;

/* For a pen that is zeroed, or was flushed without a failure. */
void pen_start(pen *pen, weir_output *output, speller *spell, team *team, weir_error *error);

/* Writes out what the pen holds, and returns its status. */
weir_status pen_flush(pen *pen);

/* Likewise, and then lets the next ticket of its team write. */
weir_status pen_end_turn(pen *pen);

/* Where the next `bytes` go. */
static inline char *pen_room(pen *pen, size_t bytes) {
    if (bytes > PEN_BYTES - pen->used)
        pen_flush(pen);
    return pen->text + pen->used;
}

static inline void pen_byte(pen *pen, char byte) {
    *pen_room(pen, 1) = byte;
    pen->used++;
}

static inline void pen_integer(pen *pen, uint64_t value) {
    pen->used = (size_t)(decimal_integer(pen_room(pen, DECIMAL_BYTES), value) - pen->text);
}

static inline void pen_real(pen *pen, double value) {
    locale_t c_locale = pen->output->file.context->c_locale;
    pen->used = (size_t)(decimal_real(pen_room(pen, DECIMAL_BYTES), value, c_locale) - pen->text);
}

/* The format's own words, as they are. */
void pen_words(pen *pen, const char *words);

/* A name or a label, of at most WEIR_MAX_NAME bytes. */
void pen_text(pen *pen, text_span field);

/* An id, or its name if that has a start. */
static inline void pen_id(pen *pen, text_span name, uint64_t id) {
    if (name.start)
        pen_text(pen, name);
    else
        pen_integer(pen, id);
}

#endif
