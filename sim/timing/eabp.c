/* Effective Address Based Priority, after Mu et al. (2014): a cache keeps the lines from which
 * warps have wanted the most.
 *
 * Each use adds its different addresses to the line's priority, up to a warp's worth. The lowest
 * is evicted, the least recently used of equals, and the rest of its set lose what it had left, so
 * that a line which is no longer wanted goes in the end. */
#include "timing/policies.h"

#include "arithmetic.h"
#include "ptx/code.h"

/* A rank is the priority above the time of the last use. */
#define PRIORITY_SHIFT 56

uint64_t eabp_rank(cache_use use) {
    uint64_t priority = MIN((use.rank >> PRIORITY_SHIFT) + use.addresses, WARP_LANES);
    return priority << PRIORITY_SHIFT | use.clock;
}

uint64_t eabp_age(uint64_t rank, uint64_t evicted) {
    return rank - (evicted >> PRIORITY_SHIFT << PRIORITY_SHIFT);
}
