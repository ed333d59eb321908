/* What can pull messages through the tiles: the CPU's threads, or an OpenCL device. A *backend* is
 * the table of functions for one of those, and an *executor* is its part in one flow of one task.
 * Each backend defines that struct for itself. One host thread at a time drives an executor. */
#ifndef WEIR_BACKEND_H
#define WEIR_BACKEND_H

#include "schedule.h"
#include "tiling.h"

struct device;
typedef struct executor executor;

enum { FLAG_ACTIVE = 1 }; /* as in vertex_phase.cl */

typedef struct backend {
    /* What an executor takes from the budget, besides its cache. */
    uint64_t (*bytes)(const flow *flow, unsigned workers);
    /* Lowers `*band_vertices` to what it can hold. The caller frees `*created` even after a
     * failure. */
    weir_status (*create)(const flow *flow, struct device *device, uint64_t *band_vertices,
                          executor **created, weir_error *error);
    /* Takes up to `*cache_bytes` for a cache, and leaves there what it took. It keeps the owner's
     * part of `pace` up to date. */
    weir_status (*open)(executor *executor, tiling *tiling, uint64_t *cache_bytes, pace *pace,
                        weir_error *error);
    /* Reduces the held messages of these bands into the held inboxes of these shards, or into its
     * own if it holds the state. */
    weir_status (*pull)(executor *executor, interval shards, interval bands, pull_times *times,
                        weir_error *error);
    void (*free)(executor *executor);

    /* The rest are for one whose pace says that it can hold a vertex program's state. These move
     * the states, messages and inboxes to it, and back. */
    weir_status (*take_state)(executor *executor, weir_error *error);
    weir_status (*return_state)(executor *executor, weir_error *error);
    /* The vertex phase, after a pull of everything. It brings back what the frontier needs, but for
     * the flags, and gives the sums and the number of active vertices. */
    weir_status (*apply)(executor *executor, weir_tally *total, weir_error *error);
    /* Those flags, for as many spans from `first` as there is room for. */
    weir_status (*read_flags)(executor *executor, uint32_t first, uint32_t *end,
                              const uint8_t **flags, weir_error *error);
    weir_status (*read_state)(executor *executor, uint32_t vertex, void *state, weir_error *error);
} backend;

extern const backend cpu_backend;

#endif
