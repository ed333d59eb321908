/* Lines that list a vertex's neighbours, as METIS and adjacency lists have them. A line may be of
 * any length, so it is handed over a word at a time, in order, on one thread. */
#ifndef WEIR_NEIGHBOURS_H
#define WEIR_NEIGHBOURS_H

#include "words.h"

typedef struct list_walk list_walk;

/* Set the first four. A reader's own state may follow it in a larger struct. */
struct list_walk {
    weir_status (*take_word)(list_walk *walk, text_span word, weir_error *error);
    weir_status (*end_line)(list_walk *walk, weir_error *error); /* unless it is all comment */
    /* 0 for those of words_of; a comma for the same, but even between digits; or the only one. */
    char separators;
    bool text_ids; /* which may begin with # or %, as hashtags and escaped names do */

    uint64_t line, words; /* the words before this place on the line */
    char separator;
    bool in_comment;
};

/* A text_visitor for a list_walk. The file must allow long lines. */
weir_status neighbours_take(void *data, unsigned worker, text_chunk chunk, weir_error *error);

#endif
