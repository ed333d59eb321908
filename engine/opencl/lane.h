/* A device's part in one run. lane.c divides its memory and builds the kernels, lane_pull.c does
 * its share of a dense round with the launches of lane_launch.c, and lane_state.c keeps the vertex
 * state there when it fits. One host thread at a time drives a lane. */
#ifndef WEIR_LANE_H
#define WEIR_LANE_H

#include "device.h"
#include "schedule.h"
#include "tiling.h"

#define STAGING_BYTES MIB
#define ITEM_VERTICES 16 /* for each work item of the vertex phase */
#define MOST_SLABS 256
#define LONG_PIECE 16 /* arcs; a slice that has such a piece is long */

/* A kernel may read this far past a tile. */
#define DEVICE_SLACK 8

typedef enum lane_buffer {
    BUFFER_MESSAGES, /* all, or those of one band */
    BUFFER_INBOX,    /* a window's rows, and then a partial inbox for every shard */
    BUFFER_SLOTS,
    BUFFER_TASKS,
    BUFFER_STREAM, /* one of two takes tiles while kernels read the other */
    BUFFER_OTHER_STREAM,
    /* The rest are for a lane that can hold the state. */
    BUFFER_STATES,
    BUFFER_FLAGS,
    BUFFER_OUT_WEIGHTS,
    BUFFER_INPUTS,
    BUFFER_PARAMETERS,
    BUFFER_SUMS,
    BUFFER_FIRST_ROWS,
    LANE_BUFFERS
} lane_buffer;

typedef enum lane_kernel {
    KERNEL_PULL,
    KERNEL_FOLD,
    KERNEL_JOIN,
    KERNEL_APPLY,
    LANE_KERNELS
} lane_kernel;

/* A tile to launch on, as weir_task in edge_phase.cl. */
enum { LONG_SLICES, FULL_PIECES, SHORT_PIECES, PIECE_KINDS };
typedef struct device_task {
    uint32_t arcs, weights;
    uint32_t weight_type, first_row;
    uint32_t range, long_slices;
    uint32_t first_warp[PIECE_KINDS];
} device_task;

/* A tile that is on the device: where in its buffer, and the slices that have each kind of piece.
 */
typedef struct placed_tile {
    uint32_t arcs, weights;
    uint32_t warps[PIECE_KINDS];
} placed_tile;

typedef struct lane {
    arena arena;
    device *device;
    const run *run;
    tiling *tiling;

    uint64_t bytes[LANE_BUFFERS];
    cl_mem buffers[LANE_BUFFERS];
    cl_kernel kernels[LANE_KERNELS];
    uint32_t message_room, row_room; /* entries */
    bool can_hold_state, holds_state, sent_constants;

    /* Shards stay, as they first come, in slabs that are made when needed. */
    cl_mem slabs[MOST_SLABS];
    uint32_t slab_count;
    uint64_t slab_used, slab_bytes, room; /* of the last slab; and for more slabs */
    bool *kept;
    uint8_t *slab_of; /* both for each shard */
    placed_tile *placed;

    /* The driver's page-locked memory: the stream's, then these two. */
    cl_mem pinned;
    void *mapping;
    uint8_t *staging;
    device_task *tasks;
    uint32_t tasks_used; /* by launches that may not have run yet */
    shard_stream *stream;
    uint64_t cache_bytes;
    shard_request *requests;

    /* The window and the bands at hand. */
    uint32_t first_row, first_source;
    stretch bands;
    stretch batch; /* the requests in BUFFER_STREAM */
    uint64_t batch_bytes;
} lane;

/* What a lane takes from the budget, besides its cache. */
uint64_t lane_bytes(const run *run);

/* Plans the device's memory, which sets how many messages a band may have. The caller frees
 * `*created` even after a failure. */
weir_status lane_create(const run *run, device *device, lane **created, weir_error *error);

/* Takes at most `cache_bytes` for a cache. */
weir_status lane_open(lane *lane, tiling *tiling, uint64_t cache_bytes, weir_error *error);
void lane_free(lane *lane);

/* Reduces the held messages of these bands into the held inboxes of these shards, or into the
 * lane's own if it holds the state. */
weir_status lane_pull(lane *lane, stretch shards, stretch bands, lane_times *times,
                      weir_error *error);

/* Starts the kernels on the requests' tiles in these bands, which lie in `tiles`. */
weir_status lane_launch(lane *lane, cl_mem tiles, const shard_request *requests, uint32_t count,
                        stretch bands, weir_error *error);

/* Runs each of the edge kernels on nothing, so that a driver's late compiling is not measured. */
weir_status lane_warm_up(lane *lane, weir_error *error);

/* Waits for every kernel. */
weir_status lane_finish(lane *lane, weir_error *error);

/* Moves the states, messages and inboxes to the device, and back. */
weir_status lane_take_state(lane *lane, weir_error *error);
weir_status lane_return_state(lane *lane, weir_error *error);

/* Some entries of the messages or of the inboxes. */
static inline device_bytes lane_entries(const lane *lane, lane_buffer buffer, uint64_t first,
                                        uint64_t count) {
    size_t size = lane->run->kernels.size;
    return (device_bytes){lane->buffers[buffer], first * size, count * size};
}

#endif
