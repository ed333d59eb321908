/* Irregular tasks, each as a `begin` and a `step`, and three kernels for each. */
#define UNREACHED UINT_MAX

typedef struct job {
    global uint *results;
    uint setting;
    global const uint *starts, *targets;
    global uint *queue, *queue_end;
    uint first_queued;
} job;

/* A vertex of the frontier offers `setting` hops along its arcs, and queues those that take it. */
typedef struct frontier {
    uint at, end;
} frontier;

static inline void frontier_begin(const job *job, frontier *task, uint number) {
    uint vertex = job->queue[job->first_queued + number];
    task->at = job->starts[vertex];
    task->end = job->starts[vertex + 1];
}

static inline bool frontier_step(const job *job, frontier *task) {
    if (task->at < task->end) {
        uint target = job->targets[task->at++];
        if (job->results[target] == UNREACHED &&
            atomic_cmpxchg(&job->results[target], UNREACHED, job->setting) == UNREACHED)
            job->queue[atomic_inc(job->queue_end)] = target;
    }
    return task->at < task->end;
}

/* A photon scatters until it is absorbed: by chance, or after `setting` steps if that is not 0. */
typedef struct photon {
    uint number, random, depth, steps;
} photon;

static inline void photon_begin(const job *job, photon *task, uint number) {
    task->number = number;
    task->random = (number + 1) * 2654435761U;
    task->depth = task->steps = 0;
}

static inline bool photon_step(const job *job, photon *task) {
    task->random ^= task->random << 13;
    task->random ^= task->random >> 17;
    task->random ^= task->random << 5;
    task->depth += task->random % 256;
    bool absorbed = job->setting ? ++task->steps == job->setting : task->random >> 28 == 0;
    if (absorbed)
        job->results[task->number] = task->depth;
    return !absorbed;
}

/* The steps that take a number, from 2 up, to 1. */
typedef struct collatz {
    uint number, steps;
    ulong value;
} collatz;

static inline void collatz_begin(const job *job, collatz *task, uint number) {
    task->number = number;
    task->steps = 0;
    task->value = number + 2;
}

static inline bool collatz_step(const job *job, collatz *task) {
    task->value = task->value % 2 ? 3 * task->value + 1 : task->value / 2;
    task->steps++;
    if (task->value == 1)
        job->results[task->number] = task->steps;
    return task->value != 1;
}

// clang-format off
#define KERNEL(name, way, ...)                                                                     \
    kernel void name##_##way(uint tasks, global uint *taken, global uint *all_steps,               \
                             global uint *results, uint setting, global const uint *starts,        \
                             global const uint *targets, global uint *queue,                       \
                             global uint *queue_end, uint first_queued) {                          \
        const job given = {results, setting, starts, targets, queue, queue_end, first_queued};     \
        name task;                                                                                 \
        uint number = get_global_id(0), steps = 0;                                                 \
        __VA_ARGS__                                                                                \
        all_steps[get_global_id(0)] = steps;                                                       \
    }

#define KERNELS(name)                                                                              \
    KERNEL(name, plain,                                                                            \
        if (number < tasks) {                                                                      \
            name##_begin(&given, &task, number);                                                   \
            do steps++; while (name##_step(&given, &task));                                        \
        })                                                                                         \
    KERNEL(name, launch_pool,                                                                      \
        WEIR_POOL_LOOP(weir_pool_of_launch(tasks), taken, number, steps,                           \
                       name##_begin(&given, &task, number), name##_step(&given, &task));)          \
    KERNEL(name, group_pool,                                                                       \
        local uint taken_here;                                                                     \
        WEIR_POOL_LOOP(weir_pool_of_group(tasks, &taken_here), &taken_here, number, steps,         \
                       name##_begin(&given, &task, number), name##_step(&given, &task));)

KERNELS(frontier)
KERNELS(photon)
KERNELS(collatz)
