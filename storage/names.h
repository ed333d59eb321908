/* A store's ids as text, for jobs that translate many of them. */
#ifndef WEIR_NAMES_H
#define WEIR_NAMES_H

#include "section_cache.h"
#include "texts.h"

/* Byte order, as strcmp gives. */
int names_compare(text_span a, text_span b);

/* What a table of a graph's names takes if none of it is paged. */
uint64_t names_bytes(const weir_graph *graph);

/* For a named graph. Free the table even after a failure. */
weir_status names_load(text_table *table, const weir_graph *graph, weir_error *error);

/* The position of the first name that passes `test`, or WEIR_NONE, as it is if the ids are numbers.
 * It takes none of the budget. */
weir_status names_find_first(const weir_graph *graph, bool (*test)(text_span name),
                             uint32_t *position, weir_error *error);

/* Looks up the text of ids, numeric ones too. Unless it is `complete`, it is fast only if they come
 * in the order of name_finder_compare. */
typedef struct name_finder {
    const weir_graph *graph;
    bool complete;
    section_cache keys; /* the ids, or where the names end */
    section_cache names;
    char *name;
    uint32_t last; /* where the last search ended */
} name_finder;

#define NAME_FINDER_BYTES (MIB + WEIR_MAX_NAME) /* the most that an incomplete one takes */

/* It is complete if that takes at most `bytes`. */
weir_status name_finder_open(name_finder *finder, const weir_graph *graph, arena *arena,
                             uint64_t bytes, weir_error *error);

int name_finder_compare(const name_finder *finder, text_span a, text_span b);

/* The position of the vertex that a file would write as `text`, or WEIR_NONE. */
weir_status name_finder_find(name_finder *finder, text_span text, uint32_t *position,
                             weir_error *error);

/* In a named graph. The name lasts until the next call. */
weir_status name_finder_read(name_finder *finder, uint32_t position, text_span *name,
                             weir_error *error);

#endif
