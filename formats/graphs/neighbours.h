/* Lines that list a vertex's neighbours, as METIS and adjacency lists have them. A line may be of
 * any length, so it is handed over a word at a time, in order, on one thread. */
#ifndef WEIR_NEIGHBOURS_H
#define WEIR_NEIGHBOURS_H

#include "words.h"

typedef struct list_place {
    uint64_t line;
    uint64_t words; /* before this place on the line */
    char separator;
} list_place;

typedef struct list_visitor {
    /* 0 for those of words_of; a comma for the same, but even between digits; or the only one. */
    char separator;
    bool (*opens_comment)(text_span word, const list_place *place);
    weir_status (*word)(void *data, text_span word, const list_place *place, weir_error *error);
    /* Ends every line but those that are all comment. */
    weir_status (*end)(void *data, const list_place *place, weir_error *error);
} list_visitor;

/* Visits the rest of the file. */
weir_status neighbours_visit(text_file *text, const list_visitor *visitor, void *data,
                             weir_error *error);

#endif
