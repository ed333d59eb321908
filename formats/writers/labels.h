/* A result's labels wait in one bin of its dealers, keyed by position and tagged in the order that
 * they came, until they are written. */
#ifndef WEIR_LABELS_H
#define WEIR_LABELS_H

#include "result.h"
#include "text_shuffle.h"

/* The field that a label has in a row. */
#define LABEL_FIELD 0

/* Gives a result a column of labels, unless it has one. The caller has the context's turn. */
weir_status labels_open(weir_result *result, weir_error *error);

/* For any thread. `order` counts from the result's `labels_came`. */
weir_status labels_add(weir_result *result, unsigned worker, uint32_t position, uint64_t order,
                       text_span label, weir_error *error);

/* Puts the label of each of a result's rows in a shuffle whose keys are those rows. */
weir_status labels_put(weir_result *result, text_shuffle *rows, weir_error *error);

#endif
