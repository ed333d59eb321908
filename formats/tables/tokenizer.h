/* Splits rows into cells, for every text format. Blanks round a cell are dropped. A cell that opens
 * with a double quote may hold anything, line ends too; elsewhere a quote is an ordinary byte.
 *
 * NetworkX ends a row with a Python dictionary, such as {'weight': 0.5, 'road': 'A1'}. From the
 * third column on, that is one cell of *attributes*. */
#ifndef WEIR_TOKENIZER_H
#define WEIR_TOKENIZER_H

#include "fields.h"

/* The separator that stands for any run of spaces and tabs. */
#define BLANKS ' '

/* In the order they are tried: cells parted by an earlier one often hold a later one. */
#define USUAL_SEPARATORS "\t;|, "

typedef struct cell {
    text_span text; /* if it is quoted, what lies between the quotes, with its own still escaped */
    bool quoted, attributes;
    char escape; /* before each of those: another quote, or a backslash as R writes */
} cell;

typedef struct tokenizer {
    text_chunk rest;
    char separator;
    bool loose;    /* blanks part cells too */
    bool comments; /* one may end a row that begins with a number */
    unsigned count;
    bool done;
    bool bad_quote;  /* one was not closed, or text followed it */
    bool open_quote; /* the chunk ended inside one */
} tokenizer;

/* Starts on the first row of `at`. */
tokenizer tokenizer_start(text_chunk at, char separator, bool comments);
bool tokenizer_next(tokenizer *tokens, cell *next);

/* What follows the row, once all its cells have been taken. */
text_chunk tokenizer_finish(const tokenizer *tokens);

/* For text_file.end_of_rows. */
const char *tokenizer_end_of_rows(text_chunk chunk, char separator);

/* A cell's text. If that has escaped quotes, at most `room` bytes of it are put in `buffer`. */
text_span cell_decode(cell cell, char *buffer, size_t room);

/* Takes the next of a cell's attributes. */
bool attribute_next(text_span *attributes, text_span *key, text_span *value);

/* How a line looks before it is split. */
typedef enum line_look {
    LINE_BARE,    /* nothing but blanks, the usual separators and quotes */
    LINE_COMMENT, /* # or %, and then a space or nothing; or what psql or Markdown draws */
    LINE_MARKED,  /* # or %, and then what may be the rest of a text id */
    LINE_ORDINARY
} line_look;

line_look line_look_of(const char *line);

#endif
