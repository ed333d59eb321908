/* The name of an output promises a format, and the next program to open it will believe that. The
 * library refuses the names of binary formats; these are the checks that depend on the command. */
#ifndef WEIR_CLI_EXTENSIONS_H
#define WEIR_CLI_EXTENSIONS_H

#include "request.h"

/* Refuses an output that is named like another text format than the one it would get. */
weir_status extensions_check(const struct request *request, weir_error *error);

/* Refuses *.csv for a graph with an id that a spreadsheet would run, until an option has chosen
 * between safe and exact. */
weir_status extensions_check_ids(const struct request *request, weir_graph *graph,
                                 weir_error *error);

/* Whether the main output is to be Parquet or Arrow. */
bool extensions_want_arrow(const struct request *request);

#endif
