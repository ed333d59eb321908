/* A queue of reads and writes that go on while its owner computes. Each worker has its own, so
 * nothing is shared between workers. It runs on io_uring, or on a few threads that call pread. */
#ifndef WEIR_PREFETCHER_H
#define WEIR_PREFETCHER_H

#include "file.h"

#define PREFETCH_DEPTH 32

/* What one costs outside its owner's buffers: the rings, or its threads' stacks. */
#define PREFETCHER_BYTES (64 * UINT64_C(1024))

typedef struct prefetcher prefetcher;

weir_status prefetcher_create(weir_context *context, prefetcher **created, weir_error *error);

/* For buffers that are not yet in memory: other threads, not the owner, then take the faults. */
void prefetcher_offload(prefetcher *prefetcher);

/* Waits for the transfers under way, so free their buffers only after this. */
void prefetcher_free(prefetcher *prefetcher);

/* Both queue a transfer, with everything a multiple of 4096. At most PREFETCH_DEPTH may be
 * unclaimed. */
void prefetcher_read(prefetcher *prefetcher, const file *file, uint64_t offset, void *buffer,
                     size_t bytes);
void prefetcher_write(prefetcher *prefetcher, const file *file, uint64_t offset, void *buffer,
                      size_t bytes);

/* Starts the queued ones. */
weir_status prefetcher_start(prefetcher *prefetcher, weir_error *error);

/* Claims the oldest, starting it and waiting for it if need be. */
weir_status prefetcher_claim(prefetcher *prefetcher, weir_error *error);

#endif
