/* Results and edges as Parquet or Arrow files. The caller has the context's turn. */
#ifndef WEIR_ARROW_WRITER_H
#define WEIR_ARROW_WRITER_H

#include "edges.h"

weir_status arrow_write_result(weir_result *result, weir_output *output, weir_file_format format,
                               weir_error *error);

/* Of the job, these take the graph, the output, the stage and whether to count the ends. */
weir_status arrow_write_edges(edges_job *job, weir_file_format format, weir_error *error);
weir_status arrow_write_vertices(edges_job *job, weir_file_format format, weir_error *error);

#endif
