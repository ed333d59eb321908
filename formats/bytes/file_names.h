/* What the name of a file, in a folder or an archive, says about its place in a graph. Compression
 * endings such as ".gz" make no difference. */
#ifndef WEIR_FILE_NAMES_H
#define WEIR_FILE_NAMES_H

#include "weir.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef enum file_kind {
    FILE_ASIDE, /* never a graph: hidden, a README, a checksum, ... */
    FILE_OTHER,
    FILE_PART,       /* part-00000 */
    FILE_KONECT,     /* out.NAME */
    FILE_MATRIX,     /* NAME.mtx, in a folder or an archive called NAME */
    FILE_EDGES,      /* Graphalytics: NAME.e */
    FILE_VERTICES,   /* NAME.v */
    FILE_PROPERTIES, /* NAME.properties */
    FILE_WEBGRAPH    /* NAME.graph; only its properties can tell, so name_kind never gives this */
} file_kind;

static inline bool is_companion(file_kind kind) {
    return kind == FILE_VERTICES || kind == FILE_PROPERTIES;
}

typedef struct file_name {
    char text[PATH_MAX];
} file_name;

/* Parted by spaces. The first is empty. */
#define CONTAINER_ENDINGS " .gz .bz2 .xz .zst .zstd .zip .tar .tgz .tbz2 .txz .tzst"

const char *name_base(const char *path);

/* Ignores letter case. `endings` have their dots, and are parted by spaces. */
bool name_ends_with(const char *path, const char *endings);

/* Without the endings of containers; and then without its own ending too. */
file_name name_unpacked(const char *path);
file_name name_stem(const char *path);

/* Gives in turn the names that a file of `kind` may have beside `path`. `*packings`
 * starts as CONTAINER_ENDINGS. */
bool name_beside(const char *path, file_kind kind, const char **packings, file_name *name);

/* The first of those that exists; or an empty name. */
weir_status name_find_beside(const char *path, file_kind kind, file_name *name, weir_error *error);

bool name_is_webgraph(const char *path);

/* Whether `path` could stand for a WebGraph: as one of its files, or, if nothing `exists` there, as
 * their stem. `*name` then has an ending, for name_beside. */
bool name_in_webgraph(const char *path, bool exists, file_name *name);

/* Whether it is named as a table of edges might be. */
bool name_is_table(const char *path);

/* Whether a folder is named KEY=VALUE, as those of a Hive partition are. */
static inline bool name_is_partition(const char *name) {
    return strchr(name, '=') != NULL;
}

#define MOST_PARTITIONS 16 /* of those, one inside another */

/* `holder` is the archive or the folder in which `path` lies, or "". */
file_kind name_kind(const char *path, const char *holder);

/* Names joined by commas, as many as suit a message. Starts zeroed. */
typedef struct name_list {
    size_t count;
    bool full;
    char text[400];
} name_list;

void name_list_add(name_list *list, const char *name);

/* Replaces control characters and bytes that are not UTF-8, in a name that a file supplied. */
void name_make_printable(char *name);

#endif
