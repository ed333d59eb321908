/* What the calls on one context share: the budget, the threads, the callbacks and the totals. */
#ifndef WEIR_CONTEXT_H
#define WEIR_CONTEXT_H

#include "budget.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>

struct weir_context {
    weir_context_options options; /* with `memory`, `threads` and `simd` resolved */
    locale_t c_locale;            /* numbers are read and written in it, whatever the host's is */
    struct team *team;
    atomic_bool cancelled;

    pthread_mutex_t turn; /* recursive */
    double progress_time; /* guarded by `turn` */

    pthread_mutex_t lent_lock;
    void *lent; /* what weir_allocate handed out: blocks in a tree of search.h */

    pthread_mutex_t errand_lock;
    struct errand *errands; /* that cancelled calls left behind */

    pthread_mutex_t guard_lock;
    struct guarded_input *inputs; /* two lists, of what is being read and written */
    struct destination *outputs;

    idle_memory *idle; /* a list, which `lent_lock` guards too */
    _Atomic uint64_t idle_bytes;
    _Atomic uint64_t used, peak; /* of the budget */
    _Atomic uint64_t rounds, pull_rounds, arcs, shards, bytes_read, bytes_written;
    _Atomic uint64_t file_bytes[2]; /* read, and written */
    atomic_bool uring_denied, direct_io;
    _Atomic uint64_t cleared_folder; /* a hash of temporary_clear's last, and when */

    struct device_pool *device_pool; /* the engine's, once it has looked for devices */
    void (*free_device_pool)(struct device_pool *pool);
    struct advisor *advisor;     /* one block of the heap, under WEIR_DEVICE_AUTO */
    pthread_mutex_t device_lock; /* guards their totals, and the rest */
    weir_device_stats device_stats[WEIR_MAX_DEVICES];
    bool uses_gpu;
    weir_meter *meters; /* a list */
};

/* As weir_context_create, but it makes no `advisor`. That runs algorithms, and so lies in check/.
 */
weir_status context_create(const weir_context_options *options, weir_context **context,
                           weir_error *error);

/* The deadline for one timed wait. A signal handler that cancels cannot wake a waiter, so a wait
 * ends now and then to look. */
struct timespec context_next_check(void);

/* Waits for the context's turn, which a public call holds while it uses the threads or the budget.
 * A thread that has the turn may enter again. */
weir_status context_enter(weir_context *context, weir_error *error);

/* Gives the turn back, and returns `status`. */
static inline weir_status context_leave(weir_context *context, weir_status status) {
    pthread_mutex_unlock(&context->turn);
    return status;
}

/* Steps of a loop, of a cache miss or so each, that may pass between checks for cancellation. */
#define CANCEL_STEPS ((uint64_t)1 << 18)

/* For a loop whose `step` counts from 0. `context` may be NULL. */
static inline weir_status context_check_at(const weir_context *context, uint64_t step,
                                           weir_error *error) {
    return step % CANCEL_STEPS == 0 && step > 0 && context ? weir_check_cancelled(context, error)
                                                           : WEIR_OK;
}

/* Whether one device is to do every dense round. */
static inline bool context_names_device(const weir_context *context) {
    return context->options.device >= WEIR_DEVICE_OPENCL;
}

/* Adds to a device's totals, and to the context's. */
void context_count_device(weir_context *context, unsigned number, const weir_device_stats *more);

#endif
