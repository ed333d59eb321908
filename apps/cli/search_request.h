/* The options of bfs and sssp, in the library's terms. */
#ifndef WEIR_CLI_SEARCH_REQUEST_H
#define WEIR_CLI_SEARCH_REQUEST_H

#include "job.h"

/* Finds the ids and reads the files that they name. The job has its graph, and owns what is read.
 */
weir_status search_prepare(struct job *job, weir_search_options *search, weir_error *error);

/* Tells if the job's result is a path that does not exist. */
weir_status search_note_missing_path(struct job *job, weir_error *error);

#endif
