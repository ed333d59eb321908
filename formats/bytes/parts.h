/* From the paths that a user names to streams of text: folders are listed, files unpacked, and an
 * archive's members chosen. What is passed over goes to the context's notes. */
#ifndef WEIR_PARTS_H
#define WEIR_PARTS_H

#include "file_names.h"
#include "text.h"

typedef struct parts_request {
    /* `text` is open and unread, and is closed afterwards. */
    weir_status (*visit)(void *data, text_file *text, file_kind kind, weir_error *error);
    void *data;
    const char *member; /* may be NULL */
    bool list;          /* of vertices, and no graph: every part is of the kind FILE_VERTICES */
    bool binary;        /* the parts are not text */
    bool any_text;      /* even text that looks like a format which is not read */
    bool webgraph;      /* they are said to be WebGraph; without `any_text` they may be */
    bool side_by_side;  /* the visitor can take a part that has a place in a lineup */
    weir_status (*visit_store)(void *data, const char *path, weir_error *error); /* may be NULL */
    /* Unless it is NULL, takes Parquet and Arrow files; with a `table_format`, every file. */
    weir_status (*visit_table)(void *data, const char *path, weir_file_format format, bool list,
                               weir_error *error);
    const weir_file_format *table_format;
} parts_request;

/* Visits each part in turn, and the files that accompany it. The caller has the context's turn. */
weir_status parts_visit(weir_context *context, weir_paths paths, const parts_request *request,
                        weir_error *error);

#endif
