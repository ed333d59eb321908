/* Temporary names, for files that cannot do without one: a finished file on its way to being
 * renamed, and any file where the file system has no nameless ones. A process that is killed leaves
 * such a name, and a later one removes it. */
#ifndef WEIR_TEMPORARY_H
#define WEIR_TEMPORARY_H

#include "weir.h"

#include <sys/types.h>

/* Both set `*name`, for the caller to free, or return -1 and set errno. The name is safe from
 * temporary_clear until the descriptor is closed or given to temporary_release. */
int temporary_create(const char *folder, mode_t mode, char **name); /* returns the descriptor */
int temporary_link(const char *folder, int nameless, char **name);

/* For a file that now has its lasting name. */
void temporary_release(int descriptor);

/* Removes, as far as it can, the names that dead processes left in `folder`. A context that
 * writes many files in one folder lists it only once a minute. */
void temporary_clear(weir_context *context, const char *folder);

#endif
