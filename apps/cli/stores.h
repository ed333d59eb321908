/* Gets the graph that a command works on. */
#ifndef WEIR_CLI_STORES_H
#define WEIR_CLI_STORES_H

#include "job.h"

/* Sets job->graph: opens the store, or imports the file, which the measurement leaves out.
 * `refuse_negative` says that the command will fail on a negative weight. */
weir_status obtain_graph(struct job *job, bool refuse_negative, weir_error *error);

/* Sets job->graph by importing to the store `path`, or to scratch space if that is NULL. */
weir_status import_operands(struct job *job, const char *path, bool refuse_negative,
                            weir_error *error);

#endif
