/* The labels of a result's vertices, kept in a journal as they come and made into a table to be
 * written. */
#ifndef WEIR_LABELS_H
#define WEIR_LABELS_H

#include "journal.h"
#include "texts.h"

/* Free the table even after a failure. */
weir_status labels_load(text_table *table, journal *labels, const weir_graph *graph,
                        weir_error *error);

#endif
