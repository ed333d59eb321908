/* The chains of blocks in a shuffle's file. */
#include "shuffle.h"

#include "context.h"
#include "fail.h"

#define DISK_BLOCK (4 * KIB) /* the disk can be given back in multiples of it */

/* A block that is not small has whole blocks of the disk to itself. */
static uint64_t disk_unit(size_t bytes) {
    return bytes > DISK_BLOCK / 2 ? DISK_BLOCK : 1;
}

weir_status shuffle_write(shuffle *shuffle, shuffle_link *bin, void *block, size_t bytes,
                          weir_error *error) {
    TRY(weir_check_cancelled(shuffle->context, error));
    pthread_mutex_lock(&shuffle->lock);
    weir_status status = shuffle->file.name ? WEIR_OK
                                            : file_scratch(&shuffle->file, shuffle->context,
                                                           shuffle->scratch_folder, error);
    shuffle_link link = {round_up(shuffle->end, disk_unit(bytes)), bytes};
    shuffle->end = round_up(link.offset + LINK_BYTES + bytes, disk_unit(bytes));
    memcpy(block, bin, LINK_BYTES);
    *bin = link;
    pthread_mutex_unlock(&shuffle->lock);
    TRY(status);
    return file_write(&shuffle->file, link.offset, block, LINK_BYTES + bytes, error);
}

weir_status shuffle_read(const shuffle *shuffle, shuffle_link link, bool keeps, void *block,
                         weir_error *error) {
    TRY(weir_check_cancelled(shuffle->context, error));
    TRY(file_read(&shuffle->file, link.offset, block, LINK_BYTES + link.bytes, error));
    if (!keeps && disk_unit(link.bytes) > 1)
        file_punch(&shuffle->file, link.offset, round_up(LINK_BYTES + link.bytes, DISK_BLOCK));
    return WEIR_OK;
}
