/* Streams tar and zip archives through libarchive, with only the recognised format enabled.
 *
 * libarchive stops quietly at whatever follows the data, and takes some archives that are cut short
 * for whole ones, so the input is watched on its way in and the end is checked here. */
#include "source.h"

#include "fail.h"
#include "file_names.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

/* Old programs pad a tar archive to a multiple of this with whatever was in their buffer. */
#define TAR_RECORD 10240

/* The record that closes a zip archive. */
#define ZIP_END_MAGIC "PK\5\6"
#define ZIP_END_BYTES 22

/* How a member may be packed, by the end of libarchive's name for its format. libarchive does not
 * tell a window's size, so it is taken to grow, for each byte given, up to the method's most. */
static const struct method {
    const char *name;
    uint64_t most, growth;
} methods[] = {{"(uncompressed)", 0, 0},    {"(deflation)", 0, 0},     {"(bzip)", BZIP2_WINDOW, 1},
               {"(zstd)", 129 * MIB, 1},    {"(lzma)", UINT32_MAX, 1}, {"(xz)", UINT32_MAX, 1},
               {"(ppmd-1)", 256 * MIB, 256}};

typedef struct unpacker {
    source source;
    bool zip;
    struct archive *archive;
    struct archive_entry *entry;
    locale_t utf8; /* libarchive drops a name that the thread's locale cannot spell */
    uint64_t fed;
    uint64_t padding_from; /* what was fed from here on is zeros */
    bool has_zip_end;
    size_t input_bytes;
    char input[ZIP_END_BYTES + SOURCE_BLOCK]; /* starts with the end of the block before */
} unpacker;

static la_ssize_t feed(struct archive *archive, void *data, const void **block) {
    (void)archive;
    unpacker *layer = data;
    char *fresh = layer->input + ZIP_END_BYTES;
    memmove(layer->input, layer->input + layer->input_bytes, ZIP_END_BYTES);
    if (source_read(layer->source.below, fresh, SOURCE_BLOCK, &layer->input_bytes, NULL) != WEIR_OK)
        return -1;
    size_t bytes = layer->input_bytes, filled = bytes;
    while (filled > 0 && fresh[filled - 1] == 0)
        filled--;
    if (filled > 0)
        layer->padding_from = layer->fed + filled;
    layer->fed += bytes;
    if (layer->zip && !layer->has_zip_end)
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
    for (la_ssize_t bytes; (bytes = feed(layer->archive, layer, &block)) != 0;)
        if (bytes < 0)
            return explain(layer, error);
    if (layer->zip ? !layer->has_zip_end /* or a tar archive has no closing block */
                   : used == (uint64_t)archive_read_header_position(layer->archive))
        return fail_damaged(&layer->source, NULL, error);
    bool trails = !layer->zip && layer->padding_from > divide_up(used, TAR_RECORD) * TAR_RECORD;
    return trails ? fail_trailing(&layer->source, error) : WEIR_OK;
}

/* The entry is NULL after the last. */
static weir_status next_entry(unpacker *layer, weir_error *error) {
    errno = 0;
    if (!layer->entry && archive_read_open(layer->archive, layer, NULL, feed, NULL) != ARCHIVE_OK)
        return explain(layer, error);
    int result = archive_read_next_header(layer->archive, &layer->entry);
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) /* a warning is about names or owners */
        return WEIR_OK;
    layer->entry = NULL;
    return result == ARCHIVE_EOF ? check_end(layer, error) : explain(layer, error);
}

static bool is_file(struct archive_entry *entry) {
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
}

static weir_status produce_member(source *source, char *buffer, size_t capacity, size_t *bytes,
                                  weir_error *error) {
    unpacker *layer = (unpacker *)source;
    const char *format = archive_format_name(layer->archive);
    const struct method *method = methods, *end = methods + LENGTH(methods);
    while (layer->zip && method < end && !strstr(format, method->name))
        method++;
    const char *obstacle = !is_file(layer->entry)                     ? "a link"
                           : archive_entry_is_encrypted(layer->entry) ? "encrypted"
                           : strstr(format, "(deflation-64-bit)")     ? "packed with Deflate64"
                           : method == end                            ? "packed by a rare method"
                                                                      : NULL;
    if (obstacle)
        return weir_fail(
            error, WEIR_BAD_INPUT,
            "the member is %s, and cannot be streamed (unpack the archive first, with %s)",
            obstacle, layer->zip ? "unzip or 7z" : "tar");
    errno = 0;
    la_ssize_t result = archive_read_data(layer->archive, buffer, capacity);
    if (result < 0)
        return explain(layer, error);
    *bytes = (size_t)result;
    uint64_t given = source->produced + *bytes,
             all = source->size ? MAX(source->size, given) : UINT32_MAX;
    return source_hold_window(source, MIN(MIN(all, UINT32_MAX) * method->growth, method->most),
                              given * method->growth, error);
}

static void release_unpacker(source *source) {
    unpacker *layer = (unpacker *)source;
    (void)archive_read_free(layer->archive);
    if (layer->utf8)
        freelocale(layer->utf8);
}

weir_status unpacker_push(source **top, container container, weir_error *error) {
    static const source_type type = {sizeof(unpacker), produce_member, release_unpacker};
    TRY(source_push(top, &type, container_title(container), error));
    unpacker *layer = (unpacker *)*top;
    layer->zip = container == CONTAINER_ZIP;
    layer->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    layer->archive = archive_read_new();
    if (!layer->archive || (layer->zip ? archive_read_support_format_zip_streamable(layer->archive)
                                       : archive_read_support_format_tar(layer->archive)))
        return fail_allocation(error);
    return WEIR_OK;
}

const char *unpacker_next(source *layer) {
    unpacker *archive = (unpacker *)layer;
    locale_t before = uselocale(archive->utf8);
    const char *path = NULL;
    while (!path && layer->failure.status == WEIR_OK &&
           next_entry(archive, &layer->failure) == WEIR_OK && archive->entry) {
        layer->size = (uint64_t)MAX(archive_entry_size(archive->entry), 0);
        layer->produced = layer->held_from = layer->held_to = 0;
        layer->ended = false;
        path = archive_entry_pathname(archive->entry);
        path = path ? path : "?";
        /* To pass over a part that is a link would lose its edges. */
        if (!is_file(archive->entry) && name_kind(path, "") != FILE_PART)
            path = NULL;
    }
    (void)uselocale(before);
    return path;
}
