/* The layer that libarchive decodes: one compressed stream, or an archive's members in turn. */
#ifndef WEIR_UNPACKER_H
#define WEIR_UNPACKER_H

#include "signatures.h"
#include "source.h"

/* As source_push, for any container but gzip. */
weir_status unpacker_push(source **top, container container, weir_error *error);

/* Makes an archive's layer give the next member that is a file, and returns its path, which lasts
 * until the next call. Returns NULL at the end, and if the layer has a failure. */
const char *unpacker_next(source *layer);

/* What any layer says of its input. With no `detail`, that is cut short. */
weir_status fail_damaged(const source *layer, const char *detail, weir_error *error);
weir_status fail_trailing(const source *layer, weir_error *error);

#endif
