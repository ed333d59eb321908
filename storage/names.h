/* A store's ids as text. Numeric ones are given in decimal. */
#ifndef WEIR_NAMES_H
#define WEIR_NAMES_H

#include "ids.h"

typedef struct text_span {
    const char *start, *end;
} text_span;

/* Byte order, as strcmp gives. */
int names_compare(text_span a, text_span b);

/* The order of a graph's positions: that, or for numbers the shorter first. */
int names_order(const weir_graph *graph, text_span a, text_span b);

bool names_is_utf_8(text_span text);

#define CURSOR_NAMES 4096

/* Holds some consecutive names. Start with name_cursor_start, which touches few of its bytes. */
typedef struct name_cursor {
    weir_graph *graph;
    uint32_t first, end;             /* the positions */
    uint64_t held_from, held_to;     /* the bytes of SECTION_NAMES in `text` */
    uint64_t ends[1 + CURSOR_NAMES]; /* of the name before them and of each; or their ids */
    char text[3 * WEIR_MAX_NAME];
} name_cursor;

static inline name_cursor *name_cursor_start(name_cursor *cursor, weir_graph *graph) {
    cursor->graph = graph;
    cursor->held_from = cursor->held_to = cursor->first = cursor->end = 0;
    return cursor;
}

/* Makes `ends` those of up to CURSOR_NAMES positions. */
weir_status name_cursor_hold(name_cursor *cursor, uint32_t first, uint32_t end, weir_error *error);

/* The name lasts until the next call. It reads ahead up to the position `end`. */
weir_status names_read(name_cursor *cursor, uint32_t position, uint32_t end, text_span *name,
                       weir_error *error);

/* The first position whose name is not before `text`, and whether it is that. */
weir_status names_search(name_cursor *cursor, text_span text, uint32_t *position, bool *found,
                         weir_error *error);

#endif
