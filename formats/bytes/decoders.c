/* gzip through zlib, since libarchive does not compare its checksum; UTF-16 through iconv. */
#include "decoders.h"

#include "fail.h"
#include "text.h"
#include "unpacker.h"

#include <iconv.h>
#include <limits.h>
#include <zlib.h>

#define INPUT_BYTES (64 * KIB)

/* A file can be made to unpack to itself. */
#define MOST_COMPRESSIONS 3

typedef struct gzip_source {
    source source;
    z_stream stream;
    bool between_members;
    unsigned char input[INPUT_BYTES];
} gzip_source;

typedef struct wide_source {
    source source;
    iconv_t converter; /* NULL if there is none */
    char *next;
    size_t left;
    char input[INPUT_BYTES];
} wide_source;

/* After a member come zeros, which pad a tape's block, or another member. */
static weir_status find_member(gzip_source *gzip, weir_error *error) {
    z_stream *stream = &gzip->stream;
    for (; stream->avail_in > 0 && *stream->next_in == 0; stream->avail_in--)
        stream->next_in++;
    if (stream->avail_in == 0)
        return WEIR_OK;
    if (*stream->next_in != 0x1f)
        return fail_trailing(&gzip->source, error);
    gzip->between_members = false;
    (void)inflateReset(stream);
    return WEIR_OK;
}

static weir_status produce_gzip(source *source, char *buffer, size_t capacity, size_t *bytes,
                                weir_error *error) {
    gzip_source *gzip = (gzip_source *)source;
    z_stream *stream = &gzip->stream;
    stream->next_out = (unsigned char *)buffer;
    stream->avail_out = (unsigned)MIN(capacity, UINT_MAX);
    while (*bytes == 0) {
        bool starved = false;
        if (stream->avail_in == 0) {
            size_t added = 0;
            TRY(source_read(source->below, gzip->input, INPUT_BYTES, &added, error));
            stream->next_in = gzip->input;
            stream->avail_in = (unsigned)added;
            starved = added == 0;
        }
        if (gzip->between_members) {
            if (starved)
                return WEIR_OK;
            TRY(find_member(gzip, error));
            continue;
        }
        int result = inflate(stream, Z_NO_FLUSH);
        *bytes = (size_t)((char *)stream->next_out - buffer);
        gzip->between_members = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return fail_allocation(error);
        if (result != Z_OK && result != Z_STREAM_END)
            return fail_damaged(source, result == Z_BUF_ERROR ? NULL : stream->msg, error);
    }
    return WEIR_OK;
}

static void release_gzip(source *source) {
    (void)inflateEnd(&((gzip_source *)source)->stream);
}

static weir_status push_gzip(source **top, weir_error *error) {
    static const source_type type = {sizeof(gzip_source), produce_gzip, release_gzip};
    TRY(source_push(top, &type, container_title(CONTAINER_GZIP), error));
    const int gzip_wrapper = 16;
    return inflateInit2(&((gzip_source *)*top)->stream, MAX_WBITS + gzip_wrapper) == Z_OK
               ? WEIR_OK
               : fail_allocation(error);
}

weir_status decode_compression(source **top, weir_error *error) {
    for (unsigned depth = 0; depth < MOST_COMPRESSIONS; depth++) {
        container found = signature_container(source_head(*top));
        if (found == CONTAINER_NONE || found == CONTAINER_TAR || found == CONTAINER_ZIP)
            break;
        TRY(found == CONTAINER_GZIP ? push_gzip(top, error) : unpacker_push(top, found, error));
    }
    return WEIR_OK;
}

static weir_status produce_narrow(source *source, char *buffer, size_t capacity, size_t *bytes,
                                  weir_error *error) {
    wide_source *wide = (wide_source *)source;
    size_t added = 0, room = capacity;
    if (wide->left < SOURCE_HEAD) {
        wide->next = memmove(wide->input, wide->next, wide->left);
        TRY(source_read(source->below, wide->input + wide->left, INPUT_BYTES - wide->left, &added,
                        error));
        wide->left += added;
    }
    (void)iconv(wide->converter, &wide->next, &wide->left, &buffer, &room);
    *bytes = capacity - room;
    if (*bytes == 0 && wide->left > 0)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "the UTF-16 text is cut short or damaged (save it again, as UTF-8)");
    return WEIR_OK;
}

static void release_wide(source *source) {
    if (((wide_source *)source)->converter)
        (void)iconv_close(((wide_source *)source)->converter);
}

static bool take_mark(source *source, const char *mark) {
    text_span head = source_head(source);
    size_t length = strlen(mark);
    char unused[sizeof BYTE_ORDER_MARK];
    return (size_t)(head.end - head.start) >= length && memcmp(head.start, mark, length) == 0 &&
           source_read(source, unused, length, &length, NULL) == WEIR_OK;
}

weir_status decode_characters(source **top, weir_error *error) {
    static const source_type type = {sizeof(wide_source), produce_narrow, release_wide};
    if (take_mark(*top, BYTE_ORDER_MARK))
        return WEIR_OK;
    bool little = take_mark(*top, "\xff\xfe");
    if (!little && !take_mark(*top, "\xfe\xff"))
        return WEIR_OK;
    TRY(source_push(top, &type, "UTF-16", error));
    wide_source *wide = (wide_source *)*top;
    iconv_t converter = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
    if ((intptr_t)converter == -1)
        return fail_system(error, errno, "weir", "convert UTF-16 text");
    wide->converter = converter;
    wide->next = wide->input;
    return WEIR_OK;
}
