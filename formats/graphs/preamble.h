/* The lines above a file's data: titles, comments and a header. */
#ifndef WEIR_PREAMBLE_H
#define WEIR_PREAMBLE_H

#include "words.h"

/* Walks a file, or with no `text` just the lines in `rest`, which cannot fail. */
typedef struct preamble {
    text_file *text;
    text_chunk rest;
    bool ended;
    text_line line; /* these two last until the next step */
    word_list words;
    uint64_t titles;
} preamble;

/* Steps to the next line, unless the file has `ended`. */
weir_status preamble_next(preamble *walk, weir_error *error);

/* Steps to the next line that `wanted` takes. It passes comments, empty rows and a few titles, and
 * stops with `ended` at anything else. */
weir_status preamble_find(preamble *walk, bool (*wanted)(const preamble *walk), weir_error *error);

/* Whether that would find a line among the opening ones. */
bool preamble_has(const text_file *text, bool (*wanted)(const preamble *walk));

/* Leaves the file to be read from the line after the current one, or with `keep` from that. */
void preamble_stop(const preamble *walk, bool keep);

/* Refuses the current line, or the end of the file, in place of what is `expected`. */
weir_status preamble_fail(const preamble *walk, const char *expected, weir_error *error);

#endif
