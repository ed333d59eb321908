/* Executes a launch in the order in which hardware would make its accesses, with no clock.
 *
 * Groups are dealt to SMs as occupancy allows. A *round* stands for one trip to memory: in it each
 * SM gives its warps a turn, in its scheduler's order, until its miss registers are taken. A turn
 * lasts until the warp needs a value that missed the L1. A *window* is some rounds, which are
 * estimated together. */
#ifndef WEIR_SIM_INTERLEAVE_H
#define WEIR_SIM_INTERLEAVE_H

#include "sdam/profile.h"
#include "timing/timing.h"

/* What an SM did in a window, whatever its caches. */
typedef struct sm_work {
    uint64_t all_lanes, some_lanes; /* instructions */
    uint64_t unit_cycles[UNIT_GLOBAL];
    uint64_t new_groups;
    uint64_t new_warps; /* of this round, unless it is the launch's first */
    double path_cycles; /* that its mean running warp would take alone, if memory were instant */
    double starting;    /* cycles that that warp waits to start */
    double waits;       /* for memory, of that warp */
    uint64_t rounds, running_warps, resident_warps; /* the last two summed over the rounds */
} sm_work;

typedef struct interleaver interleaver;

/* Accesses go to all the profiles. The first is the GPU's own, whose L1 has `l1_chances`. The
 * interleaver is closed even if opening fails. */
weir_status interleaver_open(const timing_setup *setup, timed_launch *launch, profile *profiles,
                             size_t profile_count, const double *l1_chances, interleaver **opened,
                             weir_error *error);
void interleaver_close(interleaver *order);

typedef struct window {
    sm_work *sms;
    bool first, last; /* of its launch */
    bool balanced;    /* groups are left, so an SM that is ahead gets more */
} window;

/* The window lasts until the next call. */
weir_status interleaver_run(interleaver *order, window *window, weir_error *error);

#endif
