/* What a stream's first bytes say that it is. A refusal completes "this is ...". */
#ifndef WEIR_SIGNATURES_H
#define WEIR_SIGNATURES_H

#include "names.h"

typedef enum container {
    CONTAINER_NONE,
    CONTAINER_GZIP,
    CONTAINER_BZIP2,
    CONTAINER_XZ,
    CONTAINER_ZSTD,
    CONTAINER_TAR,
    CONTAINER_ZIP
} container;

container signature_container(text_span head);
const char *container_title(container container);

/* The refusal for a stream that is not text, or NULL. */
const char *signature_of_bytes(text_span head);

/* The refusal for text in a format that is not read, or NULL. */
const char *signature_of_text(text_span head);

/* The refusal for an archive that has a member with this path, or NULL. */
const char *signature_of_member(const char *path);

#endif
