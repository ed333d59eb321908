/* The split is found by bisection on the round's length: given a deadline, each executor in turn
 * takes the shards that it can finish by then. Only an executor's latest round counts, so the split
 * follows a change of speed in the next. */
#include "schedule.h"

#include "arithmetic.h"

#include <math.h>

#define BISECTIONS 40
#define TRIAL_SHARE 8 /* the devices together try one part in this many */

static double cost_of(timed_work work, double otherwise) {
    return work.bytes > 0 && work.seconds > 0 ? work.seconds / (double)work.bytes : otherwise;
}

void schedule_learn(pace *pace, const pull_times *times) {
    if (times->setup > 0)
        pace->setup = times->setup;
    pace->kept_cost = cost_of(times->kept, pace->kept_cost);
    pace->streamed_cost = cost_of(times->streamed, pace->streamed_cost);
    if (pace->streamed_cost == 0)
        pace->streamed_cost = fmax(cost_of(times->keeping, 0), pace->kept_cost);
}

static bool is_measured(const pace *pace) {
    return pace->streamed_cost > 0;
}

/* Takes shards while it can finish by `deadline`. Returns where they end, and sets how long. */
static uint32_t take(const pace *pace, workload load, double deadline, double *seconds) {
    uint64_t room = pace->room;
    double kept_cost = pace->kept_cost > 0 ? pace->kept_cost : pace->streamed_cost;
    *seconds = pace->setup;
    for (; load.first < load.end; load.first++) {
        uint64_t bytes = load.bytes[load.first];
        bool kept = pace->kept && pace->kept[load.first];
        bool joins = !kept && bytes <= room;
        double next = *seconds + (double)bytes * (kept || joins ? kept_cost : pace->streamed_cost);
        if (bytes > 0 && next > deadline)
            break;
        room -= joins ? bytes : 0;
        *seconds = next;
    }
    return load.first;
}

static bool meets(const pace *paces, unsigned executors, workload load, double deadline,
                  uint32_t *ends) {
    double seconds = 0;
    for (unsigned executor = 0; executor < executors; executor++)
        load.first = ends[executor] = take(&paces[executor], load, deadline, &seconds);
    return load.first == load.end;
}

static void split_for_trial(const pace *paces, unsigned executors, workload load, uint32_t *ends) {
    uint64_t total = 0;
    for (uint32_t shard = load.first; shard < load.end; shard++)
        total += load.bytes[shard];
    uint64_t share = MAX(total / TRIAL_SHARE / MAX(executors - 1, 1), 1);
    for (unsigned executor = 0; executor + 1 < executors; executor++) {
        for (uint64_t taken = 0;
             !is_measured(&paces[executor]) && taken < share && load.first < load.end;)
            taken += load.bytes[load.first++];
        ends[executor] = load.first;
    }
    ends[executors - 1] = load.end;
}

static void give_all(unsigned executors, unsigned chosen, workload load, uint32_t *ends) {
    for (unsigned executor = 0; executor < executors; executor++)
        ends[executor] = executor < chosen ? load.first : load.end;
}

void schedule_split(const pace *paces, unsigned executors, workload load, uint32_t *ends) {
    double late = INFINITY;
    double alone = INFINITY;
    unsigned holder = 0;
    for (unsigned executor = 0; executor < executors; executor++) {
        double seconds = 0;
        if (!is_measured(&paces[executor])) {
            split_for_trial(paces, executors, load, ends);
            return;
        }
        take(&paces[executor], load, INFINITY, &seconds);
        late = fmin(late, seconds);
        if (paces[executor].holds_state && seconds - paces[executor].setup < alone) {
            alone = seconds - paces[executor].setup;
            holder = executor;
        }
    }
    /* Executors before the quickest may take what it keeps, which can make it miss its own time. */
    while (!meets(paces, executors, load, late, ends))
        late *= 2;
    double early = 0;
    for (unsigned step = 0; step < BISECTIONS; step++) {
        double middle = (early + late) / 2;
        *(meets(paces, executors, load, middle, ends) ? &late : &early) = middle;
    }
    if (alone < late + load.vertex_seconds)
        give_all(executors, holder, load, ends);
    else
        meets(paces, executors, load, late, ends);
}
