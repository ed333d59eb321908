/* A flow's executors: one for each of the task's devices, and last the CPU's. For each part of a
 * pull the schedule splits the shards, a thread drives each device that got some, and the times go
 * back to the schedule. */
#ifndef WEIR_DEVICE_GROUP_H
#define WEIR_DEVICE_GROUP_H

#include "backend.h"

typedef struct device_group device_group;

/* These are as a backend's, for all the executors. */
uint64_t group_bytes(const flow *flow, unsigned workers);
weir_status group_create(const flow *flow, uint64_t *band_vertices, device_group **created,
                         weir_error *error);
weir_status group_open(device_group *group, tiling *tiling, uint64_t cache_bytes,
                       weir_error *error);
void group_free(device_group *group);

weir_status group_pull(device_group *group, interval shards, interval bands, weir_error *error);

#endif
