/* What every file of the command uses. Failures travel as they do in the library: a status is
 * returned and the message is left in a weir_error, which `main` alone prints. */
#ifndef WEIR_CLI_COMMON_H
#define WEIR_CLI_COMMON_H

#include "report.h"

#define TRY WEIR_TRY

/* A number that the user gave, for an option of the library in which 0 would be the default. */
static inline double literally(double given) {
    return given == 0 ? WEIR_ZERO : given;
}

/* Fails as wrong usage, which is exit status 2. */
#define WRONG_USAGE(error, ...) weir_fail(error, WEIR_BAD_ARGUMENT, __VA_ARGS__)

/* The two arguments for "%" PRIu64 " %s": a count, and a noun that agrees with it. */
#define COUNTED(count, one, many) (uint64_t)(count), ((count) == 1 ? (one) : (many))

#endif
