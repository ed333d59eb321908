/* What can run steps: the CPU's threads, or an OpenCL device. A *backend* is the table of functions
 * for one of those. An *executor* is its part in the pulls of one flow, and a *site* is all that
 * one task has on one device. Each backend defines those structs for itself. One host thread at a
 * time drives a site and its executors. */
#ifndef WEIR_BACKEND_H
#define WEIR_BACKEND_H

#include "schedule.h"
#include "tiling.h"

struct device;
typedef struct executor executor;
typedef struct site site;

typedef struct backend {
    /* What an executor takes from the budget, besides its cache. */
    uint64_t (*bytes)(const flow *flow, unsigned workers);
    /* Lowers `*band_vertices` to what it can hold. The caller frees `*created` even after a
     * failure. */
    weir_status (*create)(const flow *flow, site *site, uint64_t *band_vertices, executor **created,
                          weir_error *error);
    /* Takes up to `*cache_bytes` for a cache, and leaves there what it took. It keeps the owner's
     * part of `pace` up to date. */
    weir_status (*open)(executor *executor, tiling *tiling, uint64_t *cache_bytes, pace *pace,
                        weir_error *error);
    /* Reduces the held messages of these bands into the held inboxes of these shards, or does that
     * with the site's copies if the inboxes are away. */
    weir_status (*pull)(executor *executor, interval shards, interval bands, pull_times *times,
                        weir_error *error);
    void (*free)(executor *executor);

    /* The rest are for devices. What a site takes from the budget: */
    uint64_t (*site_bytes)(const weir_task *task, const struct device *device);
    /* Divides the device's memory, and becomes the task's placement if it is the first and has
     * room. The caller closes `*opened` even after a failure. If the task `succeeded`, the shards
     * and lists stay on the device for the next. */
    weir_status (*open_site)(weir_task *task, struct device *device, site **opened,
                             weir_error *error);
    void (*close_site)(site *site, bool succeeded);

    /* These are for the placement's site. The first two copy an array, or all the sets. */
    weir_status (*send)(site *site, unsigned slot, weir_error *error);
    weir_status (*fetch)(site *site, unsigned slot, weir_error *error);
    weir_status (*get)(site *site, unsigned array, uint32_t index, void *entry, weir_error *error);
    /* The steps, on slots that are there. Each leaves exact counts for the sets that it changes. */
    bool (*can_run)(const site *site, const weir_vertex_work *work);
    weir_status (*vertex_step)(site *site, const weir_vertex_work *work, weir_tally *tally,
                               weir_error *error);
    weir_status (*blank)(site *site, unsigned array, unsigned set, weir_error *error);
    /* It takes the waiting vertices with those of the set. */
    weir_status (*sort_out)(site *site, const weir_buckets *buckets, unsigned set,
                            span_outcome *total, weir_error *error);
    weir_status (*carry)(site *site, const flow *flow, unsigned from, unsigned to,
                         weir_error *error);
} backend;

extern const backend cpu_backend;

#endif
