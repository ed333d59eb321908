/* Reading Arrow tables of edges, and of vertices, into the spool. */
#ifndef WEIR_ARROW_READER_H
#define WEIR_ARROW_READER_H

#include "arrow_roles.h"

/* What the Arrow tables of one import share. It starts zeroed. */
typedef struct arrow_import {
    arrow_roles edges;
    id_type ids;
    id_type empty_ids; /* of the tables with no rows, for a graph that has no others */
} arrow_import;

/* Takes over `stream`, or if that is NULL reads the file that the job's text names. That text has
 * no source, and its arena is the caller's to release. */
weir_status arrow_read(arrow_import *import, reader_job *job, table_kind kind,
                       struct ArrowArrayStream *stream, weir_file_format format, weir_error *error);

#endif
