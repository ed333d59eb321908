/* A stream of text as chunks of whole lines, which end with LF, CRLF or a bare CR.
 *
 * Workers take turns to read a chunk and count its lines, and then parse side by side. So every
 * line knows its number, and a pipe or a compressed file is read like any other. */
#ifndef WEIR_TEXT_H
#define WEIR_TEXT_H

#include "budget.h"
#include "lineup.h"
#include "names.h"

#include <locale.h>

/* The size of a chunk, and so of the longest line. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#define TEXT_CHUNK KIB /* so that small inputs cross chunks, whose ends ASan then guards */
#else
#define TEXT_CHUNK (256 * KIB)
#endif

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline const char *skip_blanks(const char *next) {
    while (is_blank(*next))
        next++;
    return next;
}

static inline bool is_line_end(char character) {
    return character == '\n' || character == '\r';
}

static inline bool is_comment_mark(char character) {
    return character == '#' || character == '%';
}

/* The start of the next line, or NULL if `end` is not at a line end. */
static inline const char *past_line_end(const char *end) {
    if (*end == '\r')
        return end + (end[1] == '\n' ? 2 : 1);
    return *end == '\n' ? end + 1 : NULL;
}

typedef struct text_line {
    text_span span; /* without its line end */
    uint64_t number;
} text_line;

/* The last line has a line end too, unless it `continues`. Eight bytes past `end` may be loaded. */
typedef struct text_chunk {
    const char *next, *end;
    uint64_t line;  /* the number of the line at `next` */
    bool continues; /* it is a piece of one long line: it has no line end, and ends with a blank */
} text_chunk;

typedef struct text_file {
    arena arena;
    struct source *source;
    const char *name;     /* for messages; a member's is "archive.tar.gz(member)" */
    const char *own_name; /* without folders and the endings of containers */
    locale_t locale;      /* C's, for reading numbers */
    bool binary;          /* it has no lines, and each chunk but the last is full */
    lineup_place *place;  /* NULL, unless it is read beside other parts, by one worker */
    bool has_header;      /* it is known to be CSV that opens with one */
    bool ended;           /* nothing follows what is pending */

    /* A reader may set these between calls. */
    bool long_lines; /* a line past TEXT_CHUNK comes in pieces, and is not refused */
    /* If it is set, says where a chunk's last whole row ends, since a row may have many lines. */
    const char *(*end_of_rows)(text_chunk chunk, char separator);
    char separator;

    struct disk_watch *watch; /* told of progress, unless it is NULL */

    char *pending; /* read, and not yet handed out */
    size_t pending_bytes;
    uint64_t line;    /* the number of the first pending line */
    bool resumes;     /* some of that line was handed out */
    uint64_t skipped; /* the lines above those that text_visit was left */
} text_file;

/* Borrows `source` and `name`. Release its arena even after a failure. */
weir_status text_open(text_file *text, struct source *source, const char *name, weir_error *error);

/* Makes TEXT_CHUNK bytes pending, or all that are left. The opening is their whole lines. */
weir_status text_load(text_file *text, weir_error *error);
text_chunk text_opening(const text_file *text);

/* The next chunk, empty at the end of the file. It stays unread, and lasts until the next call. */
weir_status text_peek(text_file *text, text_chunk *chunk, weir_error *error);

/* Drops what lies before `rest`, of the chunk that was last peeked at. */
void text_skip_to(text_file *text, text_chunk rest);

/* Drops the file's first lines. */
weir_status text_skip_lines(text_file *text, uint64_t count, weir_error *error);

/* Takes a chunk's next line, or its piece of one, if it has one. `line` may be NULL. */
bool text_next_line(text_chunk *chunk, text_line *line);

/* The first line of `at`, which must not be empty. */
text_line first_line(text_chunk at);

/* How many workers the file and the budget allow, if the caller needs `each` bytes for one. */
unsigned text_workers(const text_file *text, uint64_t each);

typedef weir_status text_visitor(void *data, unsigned worker, text_chunk chunk, weir_error *error);

/* Visits the rest of the file. Of several failures, it returns the earliest in the file. In a
 * lineup, only this overlaps with other parts. */
weir_status text_visit(text_file *text, unsigned workers, text_visitor *visitor, void *data,
                       weir_error *error);

/* WEIR_BAD_INPUT, as "FILE:LINE: ...", or if it is binary as "FILE: ...". */
weir_status text_fail(const text_file *text, uint64_t line, weir_error *error, const char *format,
                      ...) __attribute__((format(printf, 4, 5)));

#endif
