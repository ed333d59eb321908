/* Archives and compressed files, made in memory. */
#ifndef WEIR_TEST_PACKING_H
#define WEIR_TEST_PACKING_H

#include "support.h"

typedef struct bytes {
    char *start;
    size_t size;
} bytes;

typedef struct member {
    const char *path, *text;
    size_t size; /* 0 for the length of the text */
} member;

/* `format` and `filter`, which may be NULL, are libarchive's names. `members` ends with one that
 * has no path. The result has room for 1 MiB. */
bytes pack_members(const char *format, const char *filter, const member *members);

#endif
