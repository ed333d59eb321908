/* Records of unknown number, dealt to bins and read back a bin at a time. Threads fill blocks of
 * their own. A full one goes to the shuffle's scratch file, and begins with a link to the one
 * before it in its bin. So a bin comes back newest block first, and memory does not grow with the
 * records.
 *
 * A bin's blocks lie together in *extents*, each larger than the one before, and its disk is given
 * back an extent at a time. Each such call can take a millisecond, where the device is told of it.
 */
#ifndef WEIR_SHUFFLE_H
#define WEIR_SHUFFLE_H

#include "file.h"

#include <pthread.h>

/* Start from {context, folder}, where a NULL folder is the usual one, and end by closing the file.
 */
typedef struct shuffle {
    weir_context *context;
    const char *scratch_folder;
    pthread_mutex_t lock; /* guards the rest and the bins' links, and is not held while writing */
    file file;            /* made when it is first needed */
    uint64_t end;
} shuffle;

/* A bin is a link to its newest block. */
typedef struct shuffle_link {
    uint64_t offset;
    uint32_t bytes;  /* of the block's records: none at the end of a bin */
    uint32_t extent; /* a power of two, at a multiple of which its extent starts; 0 for none */
} shuffle_link;

#define LINK_BYTES sizeof(shuffle_link)

/* Adds a block to a bin, from any thread. It has LINK_BYTES of room, and then `bytes` of records.
 */
weir_status shuffle_write(shuffle *shuffle, shuffle_link *bin, void *block, size_t bytes,
                          weir_error *error);

/* Reads a block, which begins with the next link. */
weir_status shuffle_read(const shuffle *shuffle, shuffle_link link, void *block, weir_error *error);

static inline bool shuffle_starts_extent(shuffle_link link) {
    return link.extent && link.offset % link.extent == 0;
}

/* For a block that has been read for the last time, as have all the newer ones of its bin. */
void shuffle_give_back(const shuffle *shuffle, shuffle_link link);

#endif
