/* Replacing both ends of every edge with their entries in an array, which may be paged. */
#ifndef WEIR_RELABEL_H
#define WEIR_RELABEL_H

#include "array_shuffle.h"
#include "spool.h"

/* As spool_replay_edges, but it uses the spool up, and needs no more than one batch and two
 * shuffles of `plan`. The visitor is on several threads only if the labels are in memory. */
weir_status relabel(spool *spool, entry_array *labels, shuffle_plan plan, const char *stage,
                    spool_visitor *visitor, void *data, weir_error *error);

#endif
