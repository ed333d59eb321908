/* Questions about the paths on a command line. */
#ifndef WEIR_CLI_PATHS_H
#define WEIR_CLI_PATHS_H

#include <stdbool.h>

/* Whether `path`, which may be NULL, is "-": standard input or output. */
bool path_is_standard(const char *path);

/* What follows the last dot of the file's name, or "". */
const char *path_extension(const char *path);

/* Whether `path` is a terminal, a pipe or the like, rather than a regular file or a new one. */
bool path_is_stream(const char *path);

#endif
