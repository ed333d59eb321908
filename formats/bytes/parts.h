/* From the paths that a user names to streams of text: folders are listed, files unpacked, and an
 * archive's members chosen. What is passed over goes to the context's notes. */
#ifndef WEIR_PARTS_H
#define WEIR_PARTS_H

#include "file_names.h"
#include "text.h"

/* `text` is open and unread, and is closed afterwards. */
typedef weir_status part_visitor(void *data, text_file *text, weir_error *error);

/* Visits each part in turn, refusing any that is not text. The caller has the context's turn. */
weir_status parts_visit_text(weir_context *context, weir_paths paths, part_visitor *visitor,
                             void *data, weir_error *error);

typedef struct graph_part {
    text_file text;
    file_kind kind;      /* FILE_VERTICES and FILE_PROPERTIES accompany a Graphalytics graph */
    const char *name;    /* its own, without folders and the endings of containers */
    char containers[64]; /* "gzip, tar", from the outside in */
} graph_part;

typedef struct parts_request {
    const char *member; /* may be NULL */
    bool binary;        /* the parts are not text */
    bool any_text;      /* even text that looks like a format which is not read */
    weir_status (*visit)(void *data, graph_part *part, weir_error *error);
    void *data;
} parts_request;

/* Likewise for the parts of a graph, and the files that accompany them. */
weir_status parts_visit_graph(weir_context *context, weir_paths paths, const parts_request *request,
                              weir_error *error);

#endif
