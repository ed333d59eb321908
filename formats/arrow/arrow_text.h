/* A Parquet or Arrow file as CSV, so that lists of vertices are read by one set of rules. */
#ifndef WEIR_ARROW_TEXT_H
#define WEIR_ARROW_TEXT_H

#include "parts.h"

/* Visits a text that `has_header`, as parts_visit would. The caller has the context's turn. */
weir_status arrow_visit_as_text(weir_context *context, const char *path, weir_file_format format,
                                const parts_request *request, weir_error *error);

#endif
