/* Layers that turn one stream into another. Each is added to an unread `*top`, as by source_push.
 */
#ifndef WEIR_LAYERS_H
#define WEIR_LAYERS_H

#include "signatures.h"
#include "source.h"

#define BZIP2_WINDOW 3700000 /* the most memory that its manual gives */

/* These two add nothing to a stream that does not need them. The second converts from the context's
 * encoding, or else from UTF-16 with a byte-order mark, and drops a mark. */
weir_status decode_compression(source **top, weir_error *error);
weir_status decode_characters(source **top, weir_error *error);

/* For tar or zip. */
weir_status unpacker_push(source **top, container container, weir_error *error);

/* Makes an archive's layer give the next member that is a file, and returns its path, which lasts
 * until the next call. Returns NULL at the end, and if the layer has a failure. */
const char *unpacker_next(source *layer);

#endif
