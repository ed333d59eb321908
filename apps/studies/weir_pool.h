/* A task pool for OpenCL kernels whose tasks take uneven numbers of steps.
 *
 * With a work item for each task, a warp runs until its longest task ends. With a pool there are
 * fewer work items than tasks, and one that ends a task takes the next. That helps only if the loop
 * over tasks and the loop over steps are one loop, or the lanes would still wait for each other.
 *
 *     kernel void run(global uint *taken, uint tasks, global uint *steps, ...) {
 *         my_task task;
 *         uint number, done = 0;
 *         WEIR_POOL_LOOP(weir_pool_of_launch(tasks), taken, number, done,
 *                        my_begin(&task, number), my_step(&task));
 *         steps[get_global_id(0)] = done;
 *     }
 *
 * Include this file in the kernel's source. A host program that includes it gets
 * weir_pool_imbalance, which says from those steps what a pool can gain, or has left to gain. */
#ifndef WEIR_POOL_H
#define WEIR_POOL_H

#ifdef __OPENCL_VERSION__

/* Tasks are numbered below 2^31. Each work item starts with its `own`; the rest are `shared`. */
typedef struct weir_pool {
    uint own, shared, end;
} weir_pool;

/* One pool for a launch. Its counter is a global uint that starts at 0. */
static inline weir_pool weir_pool_of_launch(uint tasks) {
    weir_pool pool = {(uint)get_global_id(0), (uint)get_global_size(0), tasks};
    return pool;
}

/* A pool for each group, with an equal share of the tasks. Its counter is in local memory, and so
 * quicker, but groups do not help each other. Every work item of the group must call this. */
static inline weir_pool weir_pool_of_group(uint tasks, local uint *taken) {
    uint groups = (uint)get_num_groups(0), share = (tasks + groups - 1) / groups;
    uint first = (uint)get_group_id(0) * share;
    weir_pool pool = {first + (uint)get_local_id(0), first + (uint)get_local_size(0),
                      min(first + share, tasks)};
    if (get_local_id(0) == 0)
        *taken = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    return pool;
}

/* `begin` is an expression that readies the task `number`. `step` is one that does a step of it and
 * is true while more remain. `steps` counts those. Neither may have a barrier.
 *
 * `begin` must change only the work item's own variables, because one that finds the pool empty
 * readies the last task again, without running it. A branch around `begin` would let the compiler
 * leave the loop from there, and lanes that had parted would then not meet until the end. */
#define WEIR_POOL_LOOP(pool, taken, number, steps, begin, step)                                    \
    do {                                                                                           \
        const weir_pool weir_tasks = (pool);                                                       \
        if (weir_tasks.own < weir_tasks.end) {                                                     \
            uint weir_next = (number) = weir_tasks.own;                                            \
            (void)(begin);                                                                         \
            do {                                                                                   \
                ++(steps);                                                                         \
                if (!(step)) {                                                                     \
                    weir_next = weir_tasks.shared + atomic_inc(taken);                             \
                    (number) = min(weir_next, weir_tasks.end - 1);                                 \
                    (void)(begin);                                                                 \
                }                                                                                  \
            } while (weir_next < weir_tasks.end);                                                  \
        }                                                                                          \
    } while (0)

#else

#include <stddef.h>
#include <stdint.h>

/* The steps for which lanes were held, over those in which they worked, when each `lanes` work
 * items run together. It is 1 for even work, and at most `lanes`. */
static inline double weir_pool_imbalance(const uint32_t *steps, size_t items, size_t lanes) {
    double held = 0, worked = 0;
    for (size_t first = 0; first < items; first += lanes) {
        uint32_t longest = 0;
        for (size_t item = first; item < first + lanes && item < items; item++) {
            longest = steps[item] > longest ? steps[item] : longest;
            worked += steps[item];
        }
        held += (double)longest * (double)lanes;
    }
    return worked > 0 ? held / worked : 1;
}

#endif
#endif
