/* Streams through libarchive, with only the one decoder that was recognised enabled.
 *
 * libarchive stops quietly at whatever follows the data, and takes some archives that are cut short
 * for whole ones, so the input is watched on its way in and the end is checked here. */
#include "unpacker.h"

#include "fail.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#define INPUT_BYTES (64 * KIB)

/* Old programs pad a tar archive to a multiple of this with whatever was in their buffer. */
#define TAR_RECORD 10240

/* The record that closes a zip archive. */
#define ZIP_END_MAGIC "PK\5\6"
#define ZIP_END_BYTES 22

typedef struct unpacker {
    source source;
    container container;
    struct archive *archive;
    locale_t utf8; /* libarchive drops a name that the thread's locale cannot spell */
    bool started;
    uint64_t fed;
    uint64_t padding_from; /* what was fed from here on is zeros */
    bool has_zip_end;
    size_t input_bytes;
    char input[ZIP_END_BYTES + INPUT_BYTES]; /* starts with the end of the block before */
} unpacker;

weir_status fail_damaged(const source *layer, const char *detail, weir_error *error) {
    if (!detail)
        return weir_fail(error, WEIR_BAD_INPUT, "the %s data is cut short (fetch the file again)",
                         layer->title);
    return weir_fail(error, WEIR_BAD_INPUT,
                     "cannot unpack the %s data: %.*s (if the file is cut short or damaged, fetch "
                     "it again)",
                     layer->title, (int)strcspn(detail, "\n"), detail);
}

weir_status fail_trailing(const source *layer, weir_error *error) {
    return weir_fail(error, WEIR_BAD_INPUT,
                     "other bytes follow the end of the %s data (the file is damaged, or several "
                     "were joined)",
                     layer->title);
}

static la_ssize_t feed(struct archive *archive, void *data, const void **block) {
    (void)archive;
    unpacker *layer = data;
    char *fresh = layer->input + ZIP_END_BYTES;
    memmove(layer->input, layer->input + layer->input_bytes, ZIP_END_BYTES);
    if (source_read(layer->source.below, fresh, INPUT_BYTES, &layer->input_bytes, NULL) != WEIR_OK)
        return -1;
    size_t bytes = layer->input_bytes, filled = bytes;
    while (filled > 0 && fresh[filled - 1] == 0)
        filled--;
    if (filled > 0)
        layer->padding_from = layer->fed + filled;
    layer->fed += bytes;
    if (layer->container == CONTAINER_ZIP && !layer->has_zip_end)
        layer->has_zip_end = memmem(layer->input, bytes + strlen(ZIP_END_MAGIC), ZIP_END_MAGIC,
                                    strlen(ZIP_END_MAGIC)) != NULL;
    *block = fresh;
    return (la_ssize_t)bytes;
}

/* libarchive reports some refused allocations as damage, so errno is cleared before it is called.
 */
static weir_status explain(const unpacker *layer, weir_error *error) {
    const source *below = layer->source.below;
    if (below->failure.status != WEIR_OK)
        return fail_with(error, &below->failure);
    if (errno == ENOMEM)
        return fail_allocation(error);
    return fail_damaged(&layer->source, archive_error_string(layer->archive), error);
}

static weir_status check_end(unpacker *layer, weir_error *error) {
    uint64_t used = (uint64_t)archive_filter_bytes(layer->archive, -1);
    const void *block = NULL;
    for (la_ssize_t bytes = 1; bytes != 0;) {
        bytes = feed(layer->archive, layer, &block);
        if (bytes < 0)
            return explain(layer, error);
    }
    if (layer->container == CONTAINER_ZIP)
        return layer->has_zip_end ? WEIR_OK : fail_damaged(&layer->source, NULL, error);
    if (layer->container == CONTAINER_TAR) {
        if (used == (uint64_t)archive_read_header_position(layer->archive))
            return fail_damaged(&layer->source, NULL, error); /* it has no closing block */
        used = divide_up(used, TAR_RECORD) * TAR_RECORD;
    }
    return layer->padding_from > used ? fail_trailing(&layer->source, error) : WEIR_OK;
}

/* Anything but ARCHIVE_OK from a filter means that libarchive would start a program for it. */
static int enable(struct archive *archive, container container) {
    if (container == CONTAINER_TAR)
        return archive_read_support_format_tar(archive);
    if (container == CONTAINER_ZIP)
        return archive_read_support_format_zip_streamable(archive);
    if (archive_read_support_format_raw(archive) || archive_read_support_format_empty(archive))
        return ARCHIVE_FATAL;
    if (container == CONTAINER_BZIP2)
        return archive_read_support_filter_bzip2(archive);
    return container == CONTAINER_XZ ? archive_read_support_filter_xz(archive)
                                     : archive_read_support_filter_zstd(archive);
}

/* `*entry` is NULL after the last. */
static weir_status next_entry(unpacker *layer, struct archive_entry **entry, weir_error *error) {
    *entry = NULL;
    errno = 0;
    if (!layer->started && archive_read_open(layer->archive, layer, NULL, feed, NULL) != ARCHIVE_OK)
        return explain(layer, error);
    layer->started = true;
    struct archive_entry *found = NULL;
    int result = archive_read_next_header(layer->archive, &found);
    if (result == ARCHIVE_EOF)
        return check_end(layer, error);
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN) /* a warning is about names or owners */
        return explain(layer, error);
    *entry = found;
    return WEIR_OK;
}

static weir_status produce_unpacked(source *source, char *buffer, size_t capacity, size_t *bytes,
                                    weir_error *error) {
    unpacker *layer = (unpacker *)source;
    if (!layer->started) {
        struct archive_entry *entry = NULL;
        TRY(next_entry(layer, &entry, error));
        if (archive_filter_count(layer->archive) < 2) /* the decoder did not know the header */
            return fail_damaged(source, "bad header", error);
        if (!entry)
            return WEIR_OK;
    }
    errno = 0;
    la_ssize_t result = archive_read_data(layer->archive, buffer, capacity);
    if (result < 0)
        return explain(layer, error);
    *bytes = (size_t)result;
    bool member = layer->container == CONTAINER_TAR || layer->container == CONTAINER_ZIP;
    return result > 0 || member ? WEIR_OK : check_end(layer, error);
}

static void release_unpacker(source *source) {
    unpacker *layer = (unpacker *)source;
    (void)archive_read_free(layer->archive);
    if (layer->utf8)
        freelocale(layer->utf8);
}

weir_status unpacker_push(source **top, container container, weir_error *error) {
    static const source_type type = {sizeof(unpacker), produce_unpacked, release_unpacker};
    TRY(source_push(top, &type, container_title(container), error));
    unpacker *layer = (unpacker *)*top;
    layer->container = container;
    layer->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    layer->archive = archive_read_new();
    if (!layer->archive)
        return fail_allocation(error);
    if (enable(layer->archive, container) == ARCHIVE_OK)
        return WEIR_OK;
    if (archive_errno(layer->archive) == ENOMEM)
        return fail_allocation(error);
    return weir_fail(error, WEIR_SYSTEM,
                     "this system's libarchive cannot unpack %s (unpack the file first)",
                     container_title(container));
}

const char *unpacker_next(source *layer) {
    unpacker *archive = (unpacker *)layer;
    locale_t before = uselocale(archive->utf8);
    const char *path = NULL;
    struct archive_entry *entry = NULL;
    while (!path && layer->failure.status == WEIR_OK &&
           next_entry(archive, &entry, &layer->failure) == WEIR_OK && entry) {
        if (archive_entry_filetype(entry) != AE_IFREG)
            continue;
        source_restart(layer, (uint64_t)MAX(archive_entry_size(entry), 0));
        path = archive_entry_pathname(entry);
        path = path ? path : "?";
    }
    (void)uselocale(before);
    return path;
}
