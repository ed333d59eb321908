/* Telling a program's mistakes from what the simulator lacks. */
#ifndef WEIR_SIM_UNSUPPORTED_H
#define WEIR_SIM_UNSUPPORTED_H

#include "weir.h"

/* Fails as WEIR_BAD_INPUT with the first line of `messages`, which is the compiler's first error.
 */
weir_status fail_compilation(const char *clang, const char *messages, weir_error *error);

#endif
