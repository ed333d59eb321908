/* Pulls on a device. executor.c sets an executor up, and executor_pull.c does its share of a pull
 * with the launches of executor_launch.c. */
#ifndef WEIR_EXECUTOR_H
#define WEIR_EXECUTOR_H

#include "site.h"

struct executor {
    arena arena;
    site *site;
    tiling *tiling;
    pace *pace;
    kept_tiles *tiles;
    shard_stream *stream;
    shard_request *requests;
    cl_mem first_rows; /* of each shard, once a row has had to be joined on the device */

    /* The pull at hand. */
    const flow *flow;
    cl_kernel pull, fold;
    cl_mem messages, inbox;
    bool in_place; /* those are the task's arrays */

    /* The window and the bands at hand. */
    uint32_t first_row, first_source;
    interval bands;
    interval batch; /* the requests in BUFFER_STREAM */
    uint64_t batch_bytes;
};

extern const backend opencl_backend;

weir_status executor_pull(executor *executor, interval shards, interval bands, pull_times *times,
                          weir_error *error);

/* Finds the kernels and the buffers for the tiling's flow. */
weir_status executor_prepare(executor *executor, weir_error *error);

/* Starts the kernels on the requests' tiles in these bands, which lie in `tiles`. */
weir_status executor_launch(executor *executor, cl_mem tiles, const shard_request *requests,
                            uint32_t count, interval bands, weir_error *error);

/* Adds the partial inboxes to their rows. */
weir_status executor_join(executor *executor, weir_error *error);

/* Runs each of the edge kernels on nothing, so that a driver's late compiling is not measured. */
weir_status executor_warm_up(executor *executor, weir_error *error);

/* Waits for every kernel. */
weir_status executor_finish(executor *executor, weir_error *error);

#endif
