/* Moves a stream of bits on to its file's next chunk. */
#include "webgraph_codes.h"

#include "context.h"
#include "disk_watch.h"
#include "fail.h"
#include "source.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are loaded as they lie");

static weir_status load(text_file *text, const char *next, weir_error *error) {
    text_skip_to(text, (text_chunk){.next = next});
    TRY(text_load(text, error));
    double fraction = source_fraction(text->source);
    disk_watch_progress(text->watch, fraction);
    return weir_report_progress(text->arena.context, "reading", fraction, error);
}

const char *bits_reload(bit_stream *stream, const char *next) {
    text_file *text = stream->text;
    if (!text->ended && !stream->dry) {
        stream->dry = load(text, next, &stream->failure) != WEIR_OK;
        next = text->pending;
    }
    char *end = text->pending + text->pending_bytes;
    stream->end = memset(end, 0, 16);
    /* A cursor holds under eight bytes, so one that is further has taken some of the zeros. */
    stream->dry |= next - end >= 8;
    return stream->dry ? end : next;
}
