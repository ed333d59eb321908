/* A graph in WebGraph's format is two files, NAME.graph and NAME.properties. The first has no mark
 * of its own, and METIS uses the same ending, so it is the second that tells. */
#ifndef WEIR_WEBGRAPH_FILES_H
#define WEIR_WEBGRAPH_FILES_H

#include "file_names.h"
#include "text.h"

/* Sets `*lists` to the .graph file that `path` stands for, as either file or as their stem; or to
 * an empty name. With `declared`, any properties are taken to be WebGraph's. */
weir_status webgraph_find(weir_context *context, const char *path, bool declared, file_name *lists,
                          weir_error *error);

typedef weir_status properties_visitor(void *data, text_file *text, weir_error *error);

/* Opens the properties beside `lists`. It fails if there are none. */
weir_status webgraph_visit_properties(weir_context *context, const char *lists,
                                      properties_visitor *visitor, void *data, weir_error *error);

/* Refuses a stream that was not found to be WebGraph, but is named so and is no text. `name` is
 * for the message. */
weir_status webgraph_check_stray(text_span head, const char *path, const char *name,
                                 weir_error *error);

#endif
