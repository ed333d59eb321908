/* The labels of a result's vertices, kept in a shuffle as they come and made into a table to be
 * written. */
#ifndef WEIR_LABELS_H
#define WEIR_LABELS_H

#include "shuffle.h"
#include "texts.h"

typedef struct labels {
    shuffle shuffle;
    spill_buffer bin;
} labels;

/* Free the table even after a failure. */
weir_status labels_load(text_table *table, const labels *labels, const weir_graph *graph,
                        weir_error *error);

#endif
