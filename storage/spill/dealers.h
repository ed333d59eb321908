/* Dealing to a shuffle's bins from many threads. A *dealer* has an open block and a chain of full
 * ones for every bin, and serves one thread at a time. So threads deal side by side, and read a bin
 * back side by side. There are as many dealers as have room. */
#ifndef WEIR_DEALERS_H
#define WEIR_DEALERS_H

#include "budget.h"
#include "fail.h"
#include "shuffle.h"

#include <stdatomic.h>

/* Dealers' blocks are smaller. This holds any text, and a few words about it. */
#define SHUFFLE_LARGEST_BLOCK (LINK_BYTES + 32 + WEIR_MAX_NAME + 1)

typedef struct open_bin {
    shuffle_link last;
    uint64_t used, filed; /* bytes of records: in the open block, and in the chain */
} open_bin;

typedef struct dealer {
    _Alignas(64) pthread_mutex_t lock;
    open_bin *bins;
    uint8_t *blocks;
    uint64_t block_bytes;
    shuffle *shuffle;
    bool draining;
    open_bin rest; /* what is then left of that bin */
} dealer;

/* Start from its shuffle and its number of bins, and end by closing the shuffle's file. */
typedef struct dealers {
    shuffle shuffle;
    uint64_t bins;
    unsigned count;
    atomic_uint next;
    dealer *each;
} dealers;

/* What one dealer needs for each bin: at least, and for good speed. */
#define DEALER_LEAST_BYTES (4 * KIB + sizeof(open_bin))
#define DEALER_GOOD_BYTES (16 * KIB + sizeof(open_bin))

/* Takes `bytes` at most, unless one dealer needs more. */
weir_status dealers_open(dealers *dealers, arena *arena, uint64_t bytes, weir_error *error);

/* Waits for a dealer, which is the caller's until it unlocks it. */
dealer *dealers_lock(dealers *dealers);

/* Adds a full block, as for shuffle_write, to a bin's chain. A failure changes nothing. */
weir_status dealer_write(dealer *dealer, uint64_t bin, void *block, size_t bytes,
                         weir_error *error);

/* Adds a record, for the caller to fill at `*record`. It must fit a block after the link. */
static inline weir_status dealer_add(dealer *dealer, uint64_t bin, size_t bytes, void **record,
                                     weir_error *error) {
    open_bin *open = &dealer->bins[bin];
    uint8_t *block = dealer->blocks + bin * dealer->block_bytes;
    if (LINK_BYTES + open->used + bytes > dealer->block_bytes) {
        TRY(dealer_write(dealer, bin, block, open->used, error));
        open->used = 0;
    }
    *record = block + LINK_BYTES + open->used;
    open->used += bytes;
    return WEIR_OK;
}

/* The bytes of records in a bin, while no thread deals. */
uint64_t dealers_bytes(const dealers *dealers, uint64_t bin);

/* `offset` counts the bytes that the same dealer took for the bin before these. */
typedef weir_status block_visitor(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                                  weir_error *error);

/* Shows a bin a block at a time, on the team if `parallel`. Unless it `keeps` them, the records and
 * their disk are then gone, and the visitor may deal more. */
weir_status dealers_drain(dealers *dealers, uint64_t bin, bool parallel, bool keeps,
                          block_visitor *visitor, void *data, weir_error *error);

#endif
