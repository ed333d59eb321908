/* The test that a compiler must pass before the simulator uses it. */
#ifndef WEIR_SIM_KNOWN_ANSWER_H
#define WEIR_SIM_KNOWN_ANSWER_H

#include "weir.h"

/* Compiles a kernel with `clang` and runs it. Any failure is WEIR_SYSTEM. */
weir_status known_answer_check(const char *clang, weir_error *error);

#endif
