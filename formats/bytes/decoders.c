/* One loop feeds every decoder: zlib, libbz2, liblzma, libzstd and iconv. libarchive could do the
 * first four, but it neither tells the size of a window nor compares gzip's checksum. */
#include "source.h"

#include "context.h"
#include "fail.h"
#include "text.h"

#include <bzlib.h>
#include <iconv.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

/* A file can be made to unpack to itself. */
#define MOST_COMPRESSIONS 3

/* A step gives no more, so that it fills little of a window before that is charged. */
#define STEP_BYTES (256 * KIB)

typedef enum outcome { GOES_ON, STREAM_ENDS, DAMAGED, NO_MEMORY } outcome;

typedef struct decoder decoder;

/* Decodes what it can, and lowers `left` and `room`. It starts its library if need be. */
typedef outcome stepper(decoder *decoder, void *input, void *output);

struct decoder {
    source source;
    stepper *step;
    size_t left, room; /* the bytes of input that are not decoded, and of output not filled */
    const char *fault; /* what DAMAGED means */
    uint64_t window;   /* the memory that the library has reserved */
    uint64_t filled;   /* the output of this stream, of which a file may join several */
    bool later, between;
    z_stream gzip;
    bz_stream bzip2;
    lzma_stream xz;
    ZSTD_DCtx *zstd;
    iconv_t converter;
    char *next, input[SOURCE_BLOCK];
};

static outcome step_gzip(decoder *decoder, void *input, void *output) {
    const int gzip_wrapper = 16;
    z_stream *stream = &decoder->gzip;
    if (!stream->state && inflateInit2(stream, MAX_WBITS + gzip_wrapper) != Z_OK)
        return NO_MEMORY;
    stream->next_in = input, stream->avail_in = (unsigned)decoder->left;
    stream->next_out = output, stream->avail_out = (unsigned)decoder->room;
    int result = inflate(stream, Z_NO_FLUSH);
    decoder->left = stream->avail_in, decoder->room = stream->avail_out;
    decoder->fault = stream->msg;
    if (result == Z_OK || result == Z_BUF_ERROR)
        return GOES_ON;
    return result == Z_STREAM_END ? STREAM_ENDS : result == Z_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static outcome step_bzip2(decoder *decoder, void *input, void *output) {
    bz_stream *stream = &decoder->bzip2;
    if (!stream->state && BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
        return NO_MEMORY;
    stream->next_in = input, stream->avail_in = (unsigned)decoder->left;
    stream->next_out = output, stream->avail_out = (unsigned)decoder->room;
    int result = BZ2_bzDecompress(stream);
    decoder->left = stream->avail_in, decoder->room = stream->avail_out;
    decoder->window = BZIP2_WINDOW;
    if (result == BZ_OK)
        return GOES_ON;
    return result == BZ_STREAM_END ? STREAM_ENDS : result == BZ_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static outcome step_xz(decoder *decoder, void *input, void *output) {
    lzma_stream *stream = &decoder->xz;
    if (!stream->internal && lzma_stream_decoder(stream, UINT64_MAX, 0) != LZMA_OK)
        return NO_MEMORY;
    stream->next_in = input, stream->avail_in = decoder->left;
    stream->next_out = output, stream->avail_out = decoder->room;
    lzma_ret result = lzma_code(stream, LZMA_RUN);
    decoder->left = stream->avail_in, decoder->room = stream->avail_out;
    decoder->window = lzma_memusage(stream);
    if (result == LZMA_OK)
        return GOES_ON;
    return result == LZMA_STREAM_END ? STREAM_ENDS : result == LZMA_MEM_ERROR ? NO_MEMORY : DAMAGED;
}

static outcome step_zstd(decoder *decoder, void *input, void *output) {
    if (!decoder->zstd) {
        if (!(decoder->zstd = ZSTD_createDCtx()))
            return NO_MEMORY;
        (void)ZSTD_DCtx_setParameter(decoder->zstd, ZSTD_d_windowLogMax,
                                     ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    ZSTD_inBuffer from = {input, decoder->left, 0};
    ZSTD_outBuffer to = {output, decoder->room, 0};
    size_t result = ZSTD_decompressStream(decoder->zstd, &to, &from);
    decoder->left -= from.pos, decoder->room -= to.pos;
    decoder->window = ZSTD_sizeof_DCtx(decoder->zstd);
    decoder->fault = ZSTD_getErrorName(result);
    if (!ZSTD_isError(result))
        return result == 0 ? STREAM_ENDS : GOES_ON;
    return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation ? NO_MEMORY : DAMAGED;
}

/* With no input, iconv gives up the last letter, which it may have held back for an accent. */
static outcome step_text(decoder *decoder, void *input, void *output) {
    char *from = input, *to = output;
    bool ends = decoder->left == 0;
    size_t result =
        iconv(decoder->converter, ends ? NULL : &from, &decoder->left, &to, &decoder->room);
    return result == (size_t)-1 && errno == EILSEQ ? DAMAGED : ends ? STREAM_ENDS : GOES_ON;
}

/* Each of these calls accepts a stream that was never started. */
static void end_stream(decoder *decoder) {
    (void)inflateEnd(&decoder->gzip);
    (void)BZ2_bzDecompressEnd(&decoder->bzip2);
    lzma_end(&decoder->xz);
    (void)ZSTD_freeDCtx(decoder->zstd);
    decoder->zstd = NULL;
    decoder->filled = 0;
    decoder->later = decoder->between = true;
}

/* With no `fault`, the input is cut short. */
static weir_status explain(const decoder *decoder, const char *fault, weir_error *error) {
    if (decoder->converter)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "the %s text %s (--encoding names another encoding)",
                         decoder->source.title, fault ? "has an invalid byte" : "is cut short");
    return decoder->later && decoder->filled == 0 ? fail_trailing(&decoder->source, error)
                                                  : fail_damaged(&decoder->source, fault, error);
}

static weir_status produce(source *source, char *buffer, size_t capacity, size_t *bytes,
                           weir_error *error) {
    decoder *layer = (decoder *)source;
    capacity = MIN(capacity, STEP_BYTES);
    while (*bytes == 0) {
        size_t added = 0;
        if (layer->left < SOURCE_HEAD) {
            layer->next = memmove(layer->input, layer->next, layer->left);
            TRY(source_read(source->below, layer->input + layer->left, SOURCE_BLOCK - layer->left,
                            &added, error));
        }
        size_t before = layer->left += added;
        if (layer->between && before == 0)
            return WEIR_OK;
        if (layer->between && *layer->next == 0) { /* zeros pad a tape's block */
            layer->next++, layer->left--;
            continue;
        }
        layer->between = false;
        layer->room = capacity;
        outcome result = layer->step(layer, layer->next, buffer);
        layer->next += before - layer->left;
        layer->filled += *bytes = capacity - layer->room;
        if (result == NO_MEMORY)
            return fail_allocation(error);
        if (result == DAMAGED)
            return explain(layer, layer->fault ? layer->fault : "it is not valid", error);
        if (result == STREAM_ENDS)
            end_stream(layer);
        else if (*bytes == 0 && layer->left == before)
            return explain(layer, NULL, error);
        else
            TRY(source_hold_window(source, layer->window, layer->filled, error));
    }
    return WEIR_OK;
}

static void release(source *source) {
    decoder *layer = (decoder *)source;
    end_stream(layer);
    if (layer->converter)
        (void)iconv_close(layer->converter);
}

static weir_status push(source **top, stepper *step, const char *title, weir_error *error) {
    static const source_type type = {sizeof(decoder), produce, release};
    TRY(source_push(top, &type, title, error));
    decoder *layer = (decoder *)*top;
    layer->step = step;
    layer->next = layer->input;
    return WEIR_OK;
}

weir_status decode_compression(source **top, weir_error *error) {
    static stepper *const steps[CONTAINER_ZIP + 1] = {
        [CONTAINER_GZIP] = step_gzip, step_bzip2, step_xz, step_zstd};
    for (unsigned depth = 0; depth < MOST_COMPRESSIONS; depth++) {
        container found = signature_container(source_head(*top));
        if (steps[found])
            TRY(push(top, steps[found], container_title(found), error));
    }
    return WEIR_OK;
}

static void drop_mark(source *source) {
    if (signature_is_at(source_head(source), 0, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        source->held_from += strlen(BYTE_ORDER_MARK);
}

weir_status decode_characters(source **top, weir_error *error) {
    const char *encoding = (*top)->arena.context->options.encoding;
    text_span head = source_head(*top);
    if (!encoding &&
        (signature_is_at(head, 0, "\xff\xfe", 2) || signature_is_at(head, 0, "\xfe\xff", 2)))
        encoding = "UTF-16";
    if (encoding) {
        drop_mark(*top);
        TRY(push(top, step_text, encoding, error));
        iconv_t converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)converter == -1)
            return fail_system(error, errno, encoding, "convert text");
        ((decoder *)*top)->converter = converter;
    }
    drop_mark(*top);
    return WEIR_OK;
}
