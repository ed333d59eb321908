/* The chains of blocks in a shuffle's file. */
#include "shuffle.h"

#include "context.h"
#include "fail.h"

#define DISK_BLOCK (4 * KIB) /* the disk can be given back in multiples of it */
#define EXTENT_GROWTH 8
#define LARGEST_EXTENT (8 * MIB)

/* A block that is not small has whole blocks of the disk to itself. */
static shuffle_link place(shuffle *shuffle, shuffle_link last, size_t bytes) {
    uint64_t size = LINK_BYTES + bytes;
    uint64_t next = round_up(last.offset + LINK_BYTES + last.bytes, DISK_BLOCK);
    if (last.extent && next + size <= last.offset - last.offset % last.extent + last.extent)
        return (shuffle_link){next, (uint32_t)bytes, last.extent};
    uint64_t extent = bytes <= DISK_BLOCK / 2
                          ? 0
                          : MAX(UINT64_C(1) << bit_width(size - 1),
                                MIN(EXTENT_GROWTH * (uint64_t)last.extent, LARGEST_EXTENT));
    next = round_up(shuffle->end, MAX(extent, 1));
    shuffle->end = next + MAX(extent, size);
    return (shuffle_link){next, (uint32_t)bytes, (uint32_t)extent};
}

weir_status shuffle_write(shuffle *shuffle, shuffle_link *bin, void *block, size_t bytes,
                          weir_error *error) {
    TRY(weir_check_cancelled(shuffle->context, error));
    pthread_mutex_lock(&shuffle->lock);
    weir_status status = shuffle->file.name ? WEIR_OK
                                            : file_scratch(&shuffle->file, shuffle->context,
                                                           shuffle->scratch_folder, error);
    shuffle_link link = place(shuffle, *bin, bytes);
    memcpy(block, bin, LINK_BYTES);
    *bin = link;
    pthread_mutex_unlock(&shuffle->lock);
    TRY(status);
    return file_write(&shuffle->file, link.offset, block, LINK_BYTES + bytes, error);
}

weir_status shuffle_read(const shuffle *shuffle, shuffle_link link, void *block,
                         weir_error *error) {
    TRY(weir_check_cancelled(shuffle->context, error));
    return file_read(&shuffle->file, link.offset, block, LINK_BYTES + link.bytes, error);
}

void shuffle_give_back(const shuffle *shuffle, shuffle_link link) {
    if (shuffle_starts_extent(link))
        file_punch(&shuffle->file, link.offset, link.extent);
}
