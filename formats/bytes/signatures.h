/* What a stream's first bytes say that it is. */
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

bool signature_is_at(text_span head, size_t offset, const char *magic, size_t length);
container signature_container(text_span head);
const char *container_title(container container);

/* Refuses a stream that is not text or, without `any_text`, is in a format that is not read.
 * `is_file` says that `name` is the path of just those bytes, which a recipe can then use. */
weir_status signature_check(text_span head, bool any_text, const char *name, bool is_file,
                            weir_error *error);

/* Refuses an archive that is really a document, as the member at `path` shows. */
weir_status signature_check_member(const char *archive, const char *path, weir_error *error);

#endif
