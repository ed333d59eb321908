/* libarchive writes them. */
#include "packing.h"

#include <archive.h>
#include <archive_entry.h>

bytes pack_members(const char *format, const char *filter, const member *members) {
    bytes packed = {test_allocate(MIB, 1), 0};
    struct archive *archive = archive_write_new();
    ck_assert_int_eq(archive_write_set_format_by_name(archive, format), ARCHIVE_OK);
    if (filter)
        ck_assert_int_eq(archive_write_add_filter_by_name(archive, filter), ARCHIVE_OK);
    archive_write_set_bytes_in_last_block(archive, 1);
    archive_write_open_memory(archive, packed.start, MIB, &packed.size);
    for (; members->path; members++) {
        size_t size = members->size ? members->size : strlen(members->text);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, members->path);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)size);
        ck_assert_int_eq(archive_write_header(archive, entry), ARCHIVE_OK);
        archive_write_data(archive, members->text, size);
        archive_entry_free(entry);
    }
    ck_assert_int_eq(archive_write_free(archive), ARCHIVE_OK);
    return packed;
}
