/* Syncing a large file, or giving its disk back, is one long system call that nothing interrupts. A
 * thread of its own makes the call, so that the caller can stop waiting when it is cancelled. */
#ifndef WEIR_ERRAND_H
#define WEIR_ERRAND_H

#include "weir.h"

/* Closes a descriptor, after an fsync if `syncs`. Returns the errno value of that fsync, or 0, or
 * ECANCELED if the work goes on without the caller. */
int errand_close(weir_context *context, int descriptor, bool syncs);

/* Waits for all such work. */
void errands_finish(weir_context *context);

#endif
