/* Finding the positions of many ids given as text. If the graph's ids do not fit in memory, the
 * caller first asks for a batch of them in vain, so that one pass over the store answers it all. */
#ifndef WEIR_LOOKUPS_H
#define WEIR_LOOKUPS_H

#include "names.h"

typedef struct lookups lookups;

/* Takes `bytes`, and NAME_FINDER_BYTES, at most. The caller frees it even after a failure. */
weir_status lookups_create(const weir_graph *graph, uint64_t bytes, lookups **created,
                           weir_error *error);
void lookups_free(lookups *lookups);

bool lookups_are_batched(const lookups *lookups);

/* The position, or WEIR_NONE. While collecting, it only adds `text` to the batch. One that is not
 * in a resolved batch is looked up alone. */
uint32_t lookups_find(lookups *lookups, text_span text);

/* Reports the first failure of any call. */
weir_status lookups_check(const lookups *lookups, weir_error *error);

void lookups_collect(lookups *lookups, bool collecting);

/* Whether the batch should be resolved before more is added. */
bool lookups_are_many(const lookups *lookups);
void lookups_resolve(lookups *lookups);
void lookups_clear(lookups *lookups);

#endif
