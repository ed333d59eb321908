/* Dealing to a shuffle's bins from many threads. A *dealer* has an open block and a chain of full
 * ones for every bin, and serves one thread at a time. So threads deal side by side, and read a bin
 * back side by side, a chain each. There are as many dealers as have room. */
#ifndef WEIR_DEALERS_H
#define WEIR_DEALERS_H

#include "budget.h"
#include "fail.h"
#include "shuffle.h"

#include <stdatomic.h>

typedef struct open_bin {
    shuffle_link last;
    uint64_t used, bytes; /* of records: in the open block, and in all */
} open_bin;

typedef struct dealer {
    _Alignas(64) pthread_mutex_t lock;
    open_bin *bins;
    uint8_t *blocks;
    uint64_t block_bytes;
    shuffle *shuffle;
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

/* Writes a bin's open block out, and empties it. */
weir_status dealer_spill(dealer *dealer, uint64_t bin, weir_error *error);

/* Adds a record, for the caller to fill at `*record`. It must fit a block after the link. */
static inline weir_status dealer_add(dealer *dealer, uint64_t bin, size_t bytes, void **record,
                                     weir_error *error) {
    open_bin *open = &dealer->bins[bin];
    if (LINK_BYTES + open->used + bytes > dealer->block_bytes)
        TRY(dealer_spill(dealer, bin, error));
    *record = dealer->blocks + bin * dealer->block_bytes + LINK_BYTES + open->used;
    open->used += bytes;
    open->bytes += bytes;
    return WEIR_OK;
}

/* The bytes of records in a bin, while no thread deals. */
uint64_t dealers_bytes(const dealers *dealers, uint64_t bin);

/* Empties a bin, a block at a time, on the team if `parallel`. The visitor may deal, and is given
 * no offsets. Unless it `keeps` the disk, that is given back as it goes. */
weir_status dealers_drain(dealers *dealers, uint64_t bin, bool parallel, bool keeps,
                          block_visitor *visitor, void *data, weir_error *error);

#endif
