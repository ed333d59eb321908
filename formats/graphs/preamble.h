/* The lines above a file's data: titles, comments, and a header with the sizes it declares. */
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
bool preamble_has(text_chunk opening, bool (*wanted)(const preamble *walk));

/* Leaves the file to be read from the current line, or from the one after it. */
void preamble_stop_before(const preamble *walk);
void preamble_stop_after(const preamble *walk);

/* Reads a size from the current line. `what` is a plural: "vertices". */
weir_status preamble_size(const preamble *walk, text_span word, const char *what, uint64_t most,
                          uint64_t *size, weir_error *error);

/* No disk holds a file of so many edges. */
#define MOST_DECLARED_EDGES (UINT64_C(1) << 48)

/* Takes the sizes that the current line declares: refuses too many vertices, and warns if the disk
 * looks too small. */
weir_status preamble_admit(const preamble *walk, uint64_t vertices, uint64_t edges,
                           weir_error *error);

#endif
