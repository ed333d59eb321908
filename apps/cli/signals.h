/* Holds back the signals that would end the command, so that it can clean up first. */
#ifndef WEIR_CLI_SIGNALS_H
#define WEIR_CLI_SIGNALS_H

#include "weir.h"

/* Makes a closed pipe or a file size limit an error from the write, and not a signal. */
void signals_ignore_failed_writes(void);

/* From now on SIGINT, SIGTERM and SIGHUP cancel `context`. */
void signals_catch(weir_context *context);

bool signals_caught(void);

/* Call this before the context is freed. */
void signals_forget_context(void);

/* Ends the process as its parent expects to see: by the signal that was caught, or by SIGPIPE if
 * `failure`, which may be NULL, was a closed pipe. Otherwise it returns. */
void signals_raise(const weir_error *failure);

#endif
