/* The thread pool. A traversal of a road network runs thousands of tasks of some microseconds
 * each, so a thread that waits for a task, or for the end of one, spins briefly before it sleeps.
 */
#include "team.h"

#include "context.h"
#include "fail.h"
#include "machine.h"

#include <signal.h>
#include <stdlib.h>

#define SPIN_SECONDS 100e-6

typedef struct member {
    team *team;
    pthread_t thread;
    _Atomic uint64_t offered; /* 1 until it takes the task, or that is withdrawn */
    char apart[64];           /* keeps each counter on a cache line of its own */
    _Atomic uint64_t claimed; /* of its own part of the tickets */
    unsigned helping;         /* whose part it is taking from, counted from itself */
    char behind[64];
    /* A place to sleep: for the member itself, and for whoever awaits a turn that falls to it. */
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} member;

struct team {
    weir_context *context;
    atomic_uint most; /* the context's threads, or as many as the system would start */
    unsigned started; /* counting the caller, which is member 0 */
    unsigned workers; /* at this task */
    bool spins;       /* not when threads outnumber CPUs */

    team_task *task; /* NULL tells members to end */
    void *data;
    _Atomic uint64_t tickets, turn, running;
    atomic_bool failed;
    weir_error failure; /* written by whoever set `failed` */

    member members[];
};

/* Waits until `counter` is `value`, or else until `escape`, if there is one, is set. */
static void await(const team *team, member *place, const _Atomic uint64_t *counter, uint64_t value,
                  const atomic_bool *escape) {
    if (*counter != value && team->spins) {
        double until = machine_seconds() + SPIN_SECONDS;
        while (*counter != value && machine_seconds() < until)
            ;
    }
    if (*counter == value)
        return;
    pthread_mutex_lock(&place->lock);
    place->sleepers++;
    while (*counter != value && !(escape && *escape))
        pthread_cond_wait(&place->changed, &place->lock);
    place->sleepers--;
    pthread_mutex_unlock(&place->lock);
}

static void wake(member *place) {
    if (place->sleepers) {
        pthread_mutex_lock(&place->lock);
        pthread_cond_broadcast(&place->changed);
        pthread_mutex_unlock(&place->lock);
    }
}

static void work(team *team, unsigned worker) {
    weir_error error;
    if (team->task(team, worker, team->data, &error) != WEIR_OK &&
        !atomic_exchange(&team->failed, true)) {
        team->failure = error;
        for (member *place = team->members; place < team->members + team->workers; place++)
            wake(place);
    }
}

static void *serve(void *argument) {
    member *self = argument;
    team *team = self->team;
    for (;;) {
        await(team, self, &self->offered, 1, NULL);
        if (!atomic_exchange(&self->offered, 0))
            continue;
        if (!team->task)
            return NULL;
        work(team, (unsigned)(self - team->members));
        if (--team->running == 0)
            wake(team->members);
    }
}

weir_status team_start_thread(pthread_t *thread, void *(*routine)(void *), void *argument,
                              weir_error *error) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    size_t stack = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &stack);
    bool frugal = machine_addresses() != UINT64_MAX;
    pthread_attr_setstacksize(&attributes, frugal ? WEIR_MIN_STACK : MAX(stack, WEIR_MIN_STACK));
    int number = pthread_create(thread, &attributes, routine, argument);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return number ? fail_system(error, number, "weir", "start a thread") : WEIR_OK;
}

weir_status team_create(weir_context *context, team **created, weir_error *error) {
    unsigned threads = context->options.threads;
    team *team = *created = calloc(1, sizeof *team + threads * sizeof(member));
    if (!team)
        return fail_allocation(error);
    team->context = context;
    team->most = threads;
    team->started = 1;
    team->spins = threads <= machine_cpus("");
    for (member *member = team->members; member < team->members + threads; member++) {
        pthread_mutex_init(&member->lock, NULL);
        pthread_cond_init(&member->changed, NULL);
    }
    return WEIR_OK;
}

static void assign(team *team, unsigned workers, team_task *task) {
    team->task = task;
    team->workers = workers;
    team->running = workers - 1;
    for (unsigned worker = 0; worker < workers; worker++) {
        atomic_store_explicit(&team->members[worker].claimed, 0, memory_order_relaxed);
        team->members[worker].helping = 0;
    }
    for (member *member = team->members + 1; member < team->members + workers; member++) {
        member->offered = 1;
        wake(member);
    }
}

void team_free(team *team) {
    if (!team)
        return;
    assign(team, team->started, NULL);
    for (unsigned worker = 1; worker < team->started; worker++)
        pthread_join(team->members[worker].thread, NULL);
    for (unsigned worker = 0; worker < team->context->options.threads; worker++) {
        pthread_mutex_destroy(&team->members[worker].lock);
        pthread_cond_destroy(&team->members[worker].changed);
    }
    free(team);
}

/* Returns how many of the workers there are. Fewer threads beat a failure. */
static unsigned recruit(team *team, unsigned workers) {
    while (team->started < MIN(workers, team->most)) {
        member *next = &team->members[team->started];
        next->team = team;
        if (team_start_thread(&next->thread, serve, next, NULL) == WEIR_OK) {
            team->started++;
        } else {
            weir_tell(team->context, WEIR_WARNING,
                      "using %u of %u threads: the system starts no more (see ulimit -u)",
                      team->started, team->most);
            team->most = team->started;
        }
    }
    return MIN(workers, team->started);
}

static weir_status run(weir_context *context, unsigned workers, bool withdraws, team_task *task,
                       void *data, weir_error *error) {
    team *team = context->team;
    workers = recruit(team, workers);
    team->data = data;
    team->tickets = 0;
    team->turn = 0;
    team->failed = false;
    assign(team, workers, task);
    work(team, 0);
    for (member *late = team->members + 1; withdraws && late < team->members + workers; late++)
        if (late->offered && atomic_exchange(&late->offered, 0))
            team->running--;
    await(team, team->members, &team->running, 0, NULL);
    return team->failed ? fail_with(error, &team->failure) : WEIR_OK;
}

weir_status team_run(weir_context *context, unsigned workers, team_task *task, void *data,
                     weir_error *error) {
    return run(context, workers, false, task, data, error);
}

weir_status team_offer(weir_context *context, unsigned workers, team_task *task, void *data,
                       weir_error *error) {
    return run(context, workers, true, task, data, error);
}

uint64_t team_claim(team *team) {
    return team->tickets++;
}

bool team_claim_near(team *team, unsigned worker, uint64_t count, uint64_t *ticket) {
    member *self = &team->members[worker];
    if (team->workers == 1) { /* a locked instruction would wait for every miss before it */
        *ticket = atomic_load_explicit(&self->claimed, memory_order_relaxed);
        atomic_store_explicit(&self->claimed, *ticket + 1, memory_order_relaxed);
        return *ticket < count;
    }
    for (; self->helping < team->workers; self->helping++) {
        unsigned owner = (worker + self->helping) % team->workers;
        uint64_t first = count * owner / team->workers, end = count * (owner + 1) / team->workers;
        /* A part that is used up is only read, so its counter stays in every core's cache. */
        if (first + team->members[owner].claimed < end &&
            (*ticket = first + team->members[owner].claimed++) < end)
            return true;
    }
    return false;
}

weir_status team_check(team *team, weir_error *error) {
    if (team->failed)
        return weir_fail(error, WEIR_CANCELLED, "another worker failed");
    return weir_check_cancelled(team->context, error);
}

weir_status team_await_turn(team *team, uint64_t ticket, weir_error *error) {
    await(team, &team->members[ticket % team->workers], &team->turn, ticket, &team->failed);
    return team_check(team, error);
}

void team_pass_turn(team *team) {
    wake(&team->members[++team->turn % team->workers]);
}

unsigned team_size(const weir_context *context, uint64_t memory, uint64_t each, uint64_t pieces) {
    uint64_t fit = each ? memory / each : UINT64_MAX;
    return (unsigned)clamp(MIN(fit, pieces), 1, team_threads(context));
}

unsigned team_threads(const weir_context *context) {
    return context->team->most;
}

typedef struct sharing {
    uint64_t count;
    weir_item_worker *work;
    void *data;
} sharing;

static weir_status share_task(team *team, unsigned worker, void *data, weir_error *error) {
    const sharing *job = data;
    for (uint64_t item; (item = team_claim(team)) < job->count;) {
        TRY(team_check(team, error));
        TRY(job->work(job->data, worker, item, error));
    }
    return WEIR_OK;
}

weir_status weir_share(weir_context *context, unsigned workers, uint64_t count,
                       weir_item_worker *work, void *data, weir_error *error) {
    TRY(context_enter(context, error));
    workers = (unsigned)clamp(MIN(workers, count), 1, team_threads(context));
    return context_leave(
        context, team_run(context, workers, share_task, &(sharing){count, work, data}, error));
}
