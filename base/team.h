/* The thread pool. One task runs at once on a team of workers, of which the caller is worker 0.
 * Workers share the work out by claiming numbered tickets, and can take turns in ticket order. */
#ifndef WEIR_TEAM_H
#define WEIR_TEAM_H

#include "arithmetic.h"
#include "weir.h"

#include <pthread.h>

/* The addresses that each worker after the first may reserve, when they are limited: the heap that
 * glibc gives a thread, its stack, and those of the three threads that may read for it. */
#define TEAM_WORKER_ADDRESSES (64 * MIB + 4 * WEIR_MIN_STACK)

typedef struct team team;
typedef weir_status team_task(team *team, unsigned worker, void *data, weir_error *error);

/* Threads start when they are first needed. */
weir_status team_create(weir_context *context, team **created, weir_error *error);
void team_free(team *team);

/* Runs `task` once on each of `workers` workers, from 1 to the context's threads, and returns the
 * first failure. If the system refuses threads, only the first few workers run, so none may have
 * work that is its alone. The caller must have the context's turn. */
weir_status team_run(weir_context *context, unsigned workers, team_task *task, void *data,
                     weir_error *error);

/* The same for a brief task that any one worker could finish. Those that have not started when the
 * caller ends are left out, so a busy machine costs no wait for them to be scheduled. */
weir_status team_offer(weir_context *context, unsigned workers, team_task *task, void *data,
                       weir_error *error);

/* The next ticket of this run, from 0. */
uint64_t team_claim(team *team);

/* Or takes one of `count` tickets, if any is left: first from the worker's own part of them, and
 * then from the others'. Work that shifts little from task to task then stays in one core's cache.
 * Every claim of a run must give the same count. */
bool team_claim_near(team *team, unsigned worker, uint64_t count, uint64_t *ticket);

/* Fails if the run was cancelled or another worker has failed. Call it between pieces of work. */
weir_status team_check(team *team, weir_error *error);

/* Waits until team_pass_turn has been called `ticket` times, or team_check fails. */
weir_status team_await_turn(team *team, uint64_t ticket, weir_error *error);
void team_pass_turn(team *team);

/* How many workers fit in `memory` at `each` bytes apiece, with no more than `pieces` of work:
 * at least 1, at most the context's threads. */
unsigned team_size(const weir_context *context, uint64_t memory, uint64_t each, uint64_t pieces);

/* The context's threads, less those that the system has refused. */
unsigned team_threads(const weir_context *context);

/* Starts a thread that takes no signals, so that the host's handlers run on the host's threads. */
weir_status team_start_thread(pthread_t *thread, void *(*routine)(void *), void *argument,
                              weir_error *error);

#endif
