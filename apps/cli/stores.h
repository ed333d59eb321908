/* Gets the graph that a command works on. */
#ifndef WEIR_CLI_STORES_H
#define WEIR_CLI_STORES_H

#include "job.h"

/* What a command does with weights. The last two take none that is negative, and the last adds
 * those of repeated edges. */
typedef enum weight_use { WEIGHTS_KEPT, WEIGHTS_IGNORED, WEIGHTS_NEEDED, WEIGHTS_ADDED } weight_use;

/* Sets job->graph: opens the store, or imports the file, which the measurement leaves out. */
weir_status obtain_graph(struct job *job, weight_use use, weir_error *error);

/* Sets job->graph by importing to the store `path`, or to scratch space if that is NULL. */
weir_status import_operands(struct job *job, const char *path, weight_use use, weir_error *error);

#endif
