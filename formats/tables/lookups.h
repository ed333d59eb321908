/* Finding the positions of the ids that a text lists. If the graph's ids do not fit in memory, the
 * text is visited twice, a batch of chunks at a time. The first visit only collects what is asked,
 * so that one pass over the store answers it all. */
#ifndef WEIR_LOOKUPS_H
#define WEIR_LOOKUPS_H

#include "text.h"

typedef struct lookups lookups;

/* Takes `bytes`, and NAME_FINDER_BYTES, at most. The caller frees it even after a failure. */
weir_status lookups_create(const weir_graph *graph, uint64_t bytes, lookups **created,
                           weir_error *error);
void lookups_free(lookups *lookups);

/* The position, or WEIR_NONE, as it always is while collecting. */
uint32_t lookups_find(lookups *lookups, text_span text);

/* Reports the first failure of any call. */
weir_status lookups_check(const lookups *lookups, weir_error *error);

/* Visits the rest of the file, in order. */
typedef weir_status lookups_visitor(void *data, text_chunk chunk, bool collecting,
                                    weir_error *error);
weir_status lookups_visit(lookups *lookups, text_file *text, lookups_visitor *visitor, void *data,
                          weir_error *error);

#endif
