/* Where the path of an output leads, and whether a new file can be put there. */
#ifndef WEIR_DESTINATION_H
#define WEIR_DESTINATION_H

#include "weir.h"

#include <limits.h>
#include <sys/stat.h>

typedef struct destination {
    const char *name;    /* for messages; borrowed */
    bool in_place;       /* a descriptor, a device or a pipe: written into, and never replaced */
    int descriptor;      /* the one that the path names, as /dev/stdout does; or -1 */
    struct stat old;     /* what is there now; all zero if nothing is */
    struct stat folder;  /* that holds `path`; all zero if the output is in place */
    char path[PATH_MAX]; /* with links followed, even to nothing */

    /* These are for the guard. */
    bool is_store;
    int opened; /* weir's own descriptor for it */
    struct destination *next;
} destination;

/* `path` is borrowed as the name. */
weir_status destination_find(destination *destination, const char *path, weir_error *error);
weir_status destination_of_descriptor(destination *destination, int descriptor, const char *name,
                                      weir_error *error);

void path_folder(const char *path, char folder[PATH_MAX]);
const char *destination_file_name(const destination *destination);

/* These go by device and inode, which sees through links and other spellings of a path. Only
 * regular files count, or names that nothing has yet. */
bool destination_is_file(const destination *destination, const struct stat *file);
bool destination_is_in(const destination *destination, const struct stat *folder);
bool destinations_are_same(const destination *one, const destination *other);

/* Fails if the last step, which renames a draft to the path, is sure to be refused. */
weir_status destination_check_replaceable(const destination *destination, weir_error *error);

/* Gives a draft the owner, group and permissions of the file that it will replace, as far as the
 * system allows. */
void destination_pass_on_access(const destination *destination, int draft);

#endif
