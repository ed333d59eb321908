/* The OpenCL backend. executor.c divides a device's memory and builds the kernels, executor_pull.c
 * does its share of a pull with the launches of executor_launch.c, and executor_state.c keeps the
 * vertex state there when it fits. */
#ifndef WEIR_EXECUTOR_H
#define WEIR_EXECUTOR_H

#include "backend.h"
#include "device.h"

#define STAGING_BYTES MIB
#define ITEM_VERTICES 16 /* for each work item of the vertex phase */
#define MOST_SLABS 256
#define LONG_PIECE 16 /* arcs; a slice that has such a piece is long */

/* A kernel may read this far past a tile. */
#define DEVICE_SLACK 8

typedef enum executor_buffer {
    BUFFER_MESSAGES, /* all, or those of one band */
    BUFFER_INBOX,    /* a window's rows, and then a partial inbox for every shard */
    BUFFER_SLOTS,
    BUFFER_TASKS,
    BUFFER_STREAM, /* one of two takes tiles while kernels read the other */
    BUFFER_OTHER_STREAM,
    /* The rest are for an executor that can hold the state. */
    BUFFER_STATES,
    BUFFER_FLAGS,
    BUFFER_OUT_WEIGHTS,
    BUFFER_INPUTS,
    BUFFER_PARAMETERS,
    BUFFER_SUMS,
    BUFFER_FIRST_ROWS,
    EXECUTOR_BUFFERS
} executor_buffer;

typedef enum executor_kernel {
    KERNEL_PULL,
    KERNEL_FOLD,
    KERNEL_JOIN,
    KERNEL_APPLY,
    EXECUTOR_KERNELS
} executor_kernel;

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

struct executor {
    arena arena;
    device *device;
    const flow *flow;
    tiling *tiling;
    pace *pace;

    uint64_t bytes[EXECUTOR_BUFFERS];
    cl_mem buffers[EXECUTOR_BUFFERS];
    cl_kernel kernels[EXECUTOR_KERNELS];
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
    interval bands;
    interval batch; /* the requests in BUFFER_STREAM */
    uint64_t batch_bytes;
};

extern const backend opencl_backend;

/* Its functions that lie outside executor.c. */
weir_status executor_pull(executor *executor, interval shards, interval bands, pull_times *times,
                          weir_error *error);
weir_status executor_take_state(executor *executor, weir_error *error);
weir_status executor_return_state(executor *executor, weir_error *error);
weir_status executor_apply(executor *executor, weir_tally *total, weir_error *error);
weir_status executor_read_flags(executor *executor, uint32_t first, uint32_t *end,
                                const uint8_t **flags, weir_error *error);
weir_status executor_read_state(executor *executor, uint32_t vertex, void *state,
                                weir_error *error);

/* Starts the kernels on the requests' tiles in these bands, which lie in `tiles`. */
weir_status executor_launch(executor *executor, cl_mem tiles, const shard_request *requests,
                            uint32_t count, interval bands, weir_error *error);

/* Runs each of the edge kernels on nothing, so that a driver's late compiling is not measured. */
weir_status executor_warm_up(executor *executor, weir_error *error);

/* Waits for every kernel. */
weir_status executor_finish(executor *executor, weir_error *error);

/* Some entries of the messages or of the inboxes. */
static inline device_bytes executor_entries(const executor *executor, executor_buffer buffer,
                                            uint64_t first, uint64_t count) {
    size_t size = executor->flow->kernels.size;
    return (device_bytes){executor->buffers[buffer], first * size, count * size};
}

#endif
