/* The policy that shares a dense round among *executors*: the devices, and last the CPU. Each gets
 * an interval of consecutive shards, so that it owns their inboxes and meets much the same shards
 * in the next round. These are pure functions of measured times. */
#ifndef WEIR_SCHEDULE_H
#define WEIR_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct timed_work {
    uint64_t bytes;
    double seconds;
} timed_work;

/* Where an executor's time went in one round. */
typedef struct pull_times {
    double setup;       /* that any share would have cost: sending the messages */
    timed_work keeping; /* sending shards to stay, which is paid once */
    timed_work kept, streamed;
} pull_times;

/* What is known of an executor. It starts zeroed. */
typedef struct pace {
    double setup;
    double kept_cost, streamed_cost; /* seconds a byte */
    /* Its owner sets these. */
    const bool *kept; /* for each shard; NULL if it keeps none */
    uint64_t room;    /* for more bytes of them */
    bool holds_state; /* alone, it could keep the vertex state and do the vertex phase */
} pace;

void schedule_learn(pace *pace, const pull_times *times);

typedef struct workload {
    const uint64_t *bytes; /* for each shard */
    uint32_t first, end;   /* the shards to share */
    double vertex_seconds; /* that the CPU's vertex phase takes */
} workload;

/* Sets where each executor's shards end, the next one's beginning there, so that all end soonest. A
 * executor that has not been measured gets a small share. */
void schedule_split(const pace *paces, unsigned executors, workload load, uint32_t *ends);

#endif
