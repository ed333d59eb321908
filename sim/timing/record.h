/* What timing models count, and the record of a run that the report is made from. */
#ifndef WEIR_SIM_RECORD_H
#define WEIR_SIM_RECORD_H

#include "timing/gpu.h"
#include "warp/warp.h"

/* Why a scheduler did or did not issue in a cycle. report.c groups these into the five states. */
typedef enum cause {
    CAUSE_ALL_LANES,
    CAUSE_SOME_LANES,
    CAUSE_NO_WARPS,
    CAUSE_GROUP_START,
    CAUSE_BARRIER,
    CAUSE_MEMORY_WAIT,
    CAUSE_MEMORY_FULL,
    CAUSE_RESULT_WAIT,
    CAUSE_UNIT_BUSY,
    CAUSES
} cause;

/* How SMs spent some cycles. */
typedef struct sm_usage {
    uint64_t causes[CAUSES]; /* scheduler-cycles */
    uint64_t warp_cycles;    /* of resident warps */
    uint64_t memory_cycles;  /* with a global access in flight */
} sm_usage;

/* Miss rates are of the sectors read. One that is already on its way is no miss. */
typedef struct memory_counts {
    uint64_t l1_reads, l1_misses;
    uint64_t l2_reads, l2_misses, l2_writes;
    uint64_t dram_sectors, dram_requests, row_hits;
    uint64_t loads, load_cycles;          /* warps' loads, and the sum of their latencies */
    uint64_t spread_loads, spread_cycles; /* those of several lines, and first line to last */
} memory_counts;

/* Of a launch, a kernel or the run. `usage` is the whole GPU's during `cycles`, so launches that
 * overlap share it. */
typedef struct tally {
    uint64_t cycles;
    sm_usage usage;
    work_counts work;
    memory_counts memory;
    uint64_t untimed_instructions;
    uint64_t followed_instructions; /* that another SM's front end issued */
    double cycle_error;             /* of a sample's estimate, in cycles */
} tally;

/* These add `from` times `scale`. */
void usage_add(sm_usage *to, const sm_usage *from, double scale);
void memory_add(memory_counts *to, const memory_counts *from, double scale);

/* Scales `usage` so that its causes sum to exactly `slots`. */
void usage_fit(sm_usage *usage, uint64_t slots);

/* How many groups of a launch an SM holds. */
typedef struct occupancy {
    uint32_t groups, registers; /* the latter of one work-item */
    const char *limit;
} occupancy;

occupancy occupancy_of(const gpu *gpu, const grid *grid);

typedef struct kernel_record {
    char *name;
    uint64_t launches, groups;
    occupancy occupancy; /* this and the next are of its latest launch */
    uint32_t local_bytes;
    tally tally;
} kernel_record;

typedef struct policy_events {
    uint64_t groupings, ungroupings, preemptions, moved_sms, moved_ways;
} policy_events;

/* What the run waits for. Of several at once, the first in this order counts. */
typedef enum activity {
    ACTIVITY_KERNELS,
    ACTIVITY_COPIES, /* within DRAM */
    ACTIVITY_TRANSFERS,
    ACTIVITY_LAUNCH_DELAYS, /* before kernels and copies */
    ACTIVITY_TRANSFER_DELAYS,
    ACTIVITIES
} activity;

#define RECORD_INTERVALS 64

typedef struct record {
    const gpu *gpu;
    tally run;
    kernel_record *kernels;
    size_t kernel_count;
    sm_usage *sms;
    /* For each interval, each SM. Intervals double in length when the run outgrows them. */
    sm_usage *intervals;
    uint64_t interval_cycles;
    uint64_t elapsed, activities[ACTIVITIES]; /* the latter sum to the former */
    uint64_t transfers, link_cycles, link_bytes, pageable_bytes;
    uint64_t copied_bytes; /* through DRAM, by commands other than kernels */
    uint64_t small_cycles; /* of launches with under half the groups that the GPU holds */
    policy_events policy_events;
} record;

/* A zeroed record may be freed. */
weir_status record_open(record *opened, const gpu *gpu, weir_error *error);
void record_free(record *freed);

/* Appends cycles in which kernels ran, with each SM's usage, and returns the sum of those. A span
 * is spread evenly over the intervals that it covers. */
sm_usage record_span(record *record, uint64_t cycles, const sm_usage *sms);

/* Adds a finished launch to its kernel, and all but its cycles and usage to the run. */
weir_status record_launch(record *record, const grid *grid, const tally *tally, weir_error *error);

/* The report of weir_sim.h without `model` and `config`, or NULL for lack of memory. */
json_t *record_report(const record *record);

#endif
