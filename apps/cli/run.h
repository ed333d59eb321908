/* The whole command as a function, for apps/main.c and for the `weir` that pip installs. */
#ifndef WEIR_RUN_H
#define WEIR_RUN_H

#include "weir.h"

/* Returns the exit status. It takes over the process's signals and standard streams, and ends the
 * process by a signal that stopped it. `arrow_files` may be NULL. */
int weir_command(int argc, char **argv, const weir_arrow_files *arrow_files);

#endif
