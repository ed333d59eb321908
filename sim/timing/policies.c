/* The tables of policies, and the conventional ones among them. */
#include "timing/policies.h"

#include <stddef.h>

static unsigned round_robin(uint64_t ready, unsigned last, const uint64_t *ages) {
    (void)ages;
    uint64_t later = ready & ~UINT64_C(1) << last;
    return (unsigned)__builtin_ctzll(later ? later : ready);
}

static unsigned greedy_then_oldest(uint64_t ready, unsigned last, const uint64_t *ages) {
    if (ready >> last & 1)
        return last;
    unsigned oldest = (unsigned)__builtin_ctzll(ready);
    for (; ready; ready &= ready - 1)
        if (ages[__builtin_ctzll(ready)] < ages[oldest])
            oldest = (unsigned)__builtin_ctzll(ready);
    return oldest;
}

const warp_policy warp_policies[] = {
    {"greedy-then-oldest", greedy_then_oldest}, {"round-robin", round_robin}, {0}};

static uint64_t least_recently_used(cache_use use) {
    return use.clock;
}

static uint64_t first_in_first_out(cache_use use) {
    return use.rank ? use.rank : use.clock;
}

const cache_policy cache_policies[] = {{"lru", least_recently_used, NULL},
                                       {"fifo", first_in_first_out, NULL},
                                       {"eabp", eabp_rank, eabp_age},
                                       {0}};

static uint64_t open_row_first(dram_candidate candidate) {
    return !candidate.row_is_open;
}

static uint64_t in_order(dram_candidate candidate) {
    (void)candidate;
    return 0;
}

const dram_policy dram_policies[] = {
    {"fr-fcfs", open_row_first}, {"fcfs", in_order}, {"dams", dams_rank}, {0}};

const char *const regroup_policies[] = {"launch", "drain", NULL};
const char *const sm_sharing_policies[] = {"mixed", "static", "stream", "time-slice", NULL};
const char *const l2_sharing_policies[] = {"mixed", "static", "stream", NULL};
