/* A way into the middle of any call. The linker sends the library's checks for cancellation through
 * here, so the library needs no hook of its own. */
#ifndef WEIR_TEST_CHECKS_H
#define WEIR_TEST_CHECKS_H

#include "fixture.h"

/* Unless NULL, it is called before each check, on the thread that makes it. */
extern void (*_Atomic before_check)(weir_context *context);

/* Writes a sample's edges to a file in the test's folder, and returns its path. */
const char *write_edges(const char *name, const sample *sample);

#endif
