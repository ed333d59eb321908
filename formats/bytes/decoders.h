/* Layers that turn one stream into another. */
#ifndef WEIR_DECODERS_H
#define WEIR_DECODERS_H

#include "source.h"

/* Both add layers to an unread `*top` if it needs them, as source_push does. */
weir_status decode_compression(source **top, weir_error *error);

/* Leaves UTF-8 or whatever else has no byte-order mark, without the mark. */
weir_status decode_characters(source **top, weir_error *error);

#endif
