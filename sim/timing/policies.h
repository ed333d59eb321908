/* The choices that a GPU's parameters name. Each table ends with a row that has no name. */
#ifndef WEIR_SIM_POLICIES_H
#define WEIR_SIM_POLICIES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct warp_policy {
    const char *name;
    /* Picks one of the bits of `ready`. `last` was picked before, and a lower age is older. */
    unsigned (*choose)(uint64_t ready, unsigned last, const uint64_t *ages);
} warp_policy;

typedef struct cache_use {
    uint64_t clock;     /* counts the cache's uses */
    uint64_t rank;      /* the line's until now, or 0 if it is new */
    unsigned addresses; /* different ones that the warp wants from the line */
} cache_use;

typedef struct cache_policy {
    const char *name;
    /* A line's rank after a use, above 0. The lowest of a set is evicted. */
    uint64_t (*rank)(cache_use use);
    /* A line's rank after another of its set is evicted. NULL leaves it. */
    uint64_t (*age)(uint64_t rank, uint64_t evicted);
} cache_policy;

typedef struct dram_candidate {
    bool row_is_open;
    uint32_t warp_requests; /* that its warp's access still waits for; 0 for a write-back */
    bool is_overdue;        /* it is the oldest, and a whole window of others has gone before it */
} dram_candidate;

typedef struct dram_policy {
    const char *name;
    /* A bank serves the lowest of its window first, and the oldest of equals. */
    uint64_t (*rank)(dram_candidate candidate);
} dram_policy;

/* Policies that change how groups are dispatched. The cycle model has a file for each. */
enum { REGROUP_BETWEEN_LAUNCHES, REGROUP_BY_DRAINING };
enum { SHARING_MIXED, SHARING_STATIC, SHARING_STREAM, SHARING_TIME_SLICES };

/* eabp.c and dams.c */
uint64_t eabp_rank(cache_use use);
uint64_t eabp_age(uint64_t rank, uint64_t evicted);
uint64_t dams_rank(dram_candidate candidate);

extern const warp_policy warp_policies[];
extern const cache_policy cache_policies[];
extern const dram_policy dram_policies[];
extern const char *const regroup_policies[], *const sm_sharing_policies[],
                                                 *const l2_sharing_policies[];

#endif
