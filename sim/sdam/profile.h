/* The stack distances of a run's accesses at one line size, counted in a histogram that serves
 * caches of every size.
 *
 * Each SM has a stack of its loads. The L2's stack sees every access, even one that an L1 would
 * answer, so that it does not depend on the L1's design: an access goes to DRAM if it misses by
 * both its distances. A sector is as cold as its line has ever been since the sector was used.
 *
 * An L2 in two parts has one stack, in which a line's copy in the other part is a line too. */
#ifndef WEIR_SIM_PROFILE_H
#define WEIR_SIM_PROFILE_H

#include "sdam/misses.h"
#include "timing/gpu.h"
#include "warp/warp.h"

/* Its warmth in an L1 and in the L2. What goes past the L1 is cold there. */
typedef struct reuse {
    warmth l1, l2;
} reuse;

#define REUSE_HOTTEST ((reuse){HOTTEST, HOTTEST})

static inline reuse reuse_colder(reuse one, reuse other) {
    return (reuse){MIN(one.l1, other.l1), MIN(one.l2, other.l2)};
}

/* What is counted for each reuse. A difference counts 1 at one reuse and -1 at another. */
typedef enum reuse_event {
    READ_SECTORS,
    READ_LINES,
    READ_ROWS,        /* difference: a line, and the coldest that its DRAM row lately had */
    CROSSING_SECTORS, /* read from the far part, by the distance of their copy */
    USED_LINES,       /* by the line's own distance, so a miss evicts another */
    DIRTIED_SECTORS,  /* by the distance since the last write */
    DIRTIED_ROWS,     /* as READ_ROWS */
    LOADS,            /* these two by the coldest line, which may be on its way for another warp */
    WAITS,
    SPREADS, /* difference: a load's coldest line, and its hottest */
    REUSE_EVENTS
} reuse_event;

typedef struct reuse_counts {
    int32_t events[REUSE_EVENTS];
    reuse reuse;
    bool listed;
} reuse_counts;

/* Lines that go through an SM's L1 pipeline, and the cycles that they take there. */
typedef struct sm_lines {
    uint64_t read, written, cycles;
} sm_lines;

/* The atomics at a slice of the L2. Those on one address take turns. */
typedef struct slice_load {
    uint64_t sectors, turns;
} slice_load;

/* The counts are those since the last profile_clear. */
typedef struct profile {
    const gpu *gpu;
    unsigned line_shift;
    lru_stack *l1s, l2;
    struct recent_row *rows;
    uint64_t row_mask, requests;
    uint16_t round;
    reuse awaited; /* of the reads since the last wait */

    reuse_counts *counts, **listed; /* for each reuse; and those in use */
    size_t listed_count;
    sm_lines *sms;
    slice_load *slices;
    uint64_t stored_lines, written_sectors, uncached_sectors; /* the last are read past the L1 */
    uint64_t spread_loads, spread_cycles;
    uint64_t crossing_writes; /* sectors */
    double merge_cycles;      /* of stores */
} profile;

/* It serves caches of up to these sizes. A zeroed profile may be freed, as may one that failed. */
weir_status profile_open(profile *opened, const gpu *gpu, uint64_t line_bytes, uint64_t l1_bytes,
                         uint64_t l2_bytes, weir_error *error);
void profile_free(profile *profile);
void profile_clear(profile *profile);

/* Empties the L1s, as a launch does. */
void profile_start_launch(profile *profile);
void profile_forget(profile *profile, uint64_t address, uint64_t bytes);

/* Counts an access that was coalesced into lines of 2^`step_shift` bytes, which are no smaller than
 * the profile's. Adds to `*misses` those of its lines that would miss by `l1_chances`, unless that
 * is NULL. False for lack of memory. */
bool profile_access(profile *profile, size_t sm, const warp_step *step, unsigned step_shift,
                    const double *l1_chances, double *misses);

/* The warp waits for its reads since its last wait, and perhaps for its stores. */
void profile_wait(profile *profile, bool for_stores);

#endif
