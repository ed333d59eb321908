/* The cycle model's GPU. Each cycle runs its events, gives groups to SMs with room, and lets each
 * scheduler that is awake issue. A scheduler sleeps while only an event could change its state.
 *
 * machine.c has the loop and the dispatcher, scheduler.c the SMs, hierarchy.c the way through L1
 * and L2, and dram.c the channels. An instruction is executed when it issues, so the memory system
 * moves no data and only decides when results count as ready.
 *
 * buddy.c, slices.c and stream.c are policies, which stand in for the dispatcher, for its offer of
 * a group to an SM, or for an SM's front end. */
#ifndef WEIR_SIM_MACHINE_H
#define WEIR_SIM_MACHINE_H

#include "cycle/calendar.h"
#include "cycle/costs.h"
#include "timing/timing.h"

#define MOST_SM_WARPS 64

/* The groups of a launch to run, in order, and where to leave the cycles that each took. */
typedef struct group_choice {
    const uint64_t *numbers;
    uint64_t count;
    uint64_t *cycles;
} group_choice;

typedef struct running_launch {
    struct running_launch *next;
    timed_launch *launch;
    group_choice choice; /* with no numbers, all */
    uint64_t serial, dispatched, retired;
    uint64_t group_registers;
    uint64_t accesses;            /* in flight, which may outlast their warps */
    uint64_t group_cycles;        /* that the retired ones took */
    struct resident_group *saved; /* preempted, and on no SM */
    uint8_t stage;                /* of the pipeline */
} running_launch;

static inline uint64_t groups_waiting(const running_launch *running) {
    return running->choice.count - running->dispatched;
}

static inline bool launch_is_over(const running_launch *running) {
    return running->retired == running->choice.count && !running->accesses;
}

typedef struct resident_group {
    running_launch *owner;
    work_group *work;
    struct sm *sm;
    struct resident_group *next_saved;
    uint64_t position, started; /* in its launch's choice, and in time */
    uint64_t slots;             /* a bit for each of its warps' */
    uint32_t unfinished;        /* warps that are not done */
    uint64_t scoreboards[];
} resident_group;

/* A place for a warp. */
typedef struct warp_slot {
    event event;
    struct sm *sm;
    struct scheduler *scheduler;
    resident_group *group; /* NULL if the slot is free */
    warp *warp;
    uint64_t *ready_at;   /* for each row; UINT64_MAX while a load is filling it */
    uint64_t earliest;    /* cycle of its next issue */
    uint32_t accesses;    /* in flight */
    uint8_t number, unit; /* the latter of its next instruction */
    uint64_t *listed;     /* the set of its scheduler that it is in, or NULL */
} warp_slot;

/* Its sets have a bit for each slot of the SM. */
typedef struct scheduler {
    uint64_t ready[UNITS]; /* by the unit of the next instruction */
    uint64_t awaiting_memory, awaiting_result, at_barrier, starting;
    uint64_t unit_free[UNITS];
    unsigned number, last;
    cause cause; /* of the cycles from `since` */
    uint64_t since;
} scheduler;

/* Of a scheduler's warps: those with their operands, and those of them that a unit can take. */
typedef struct candidates {
    uint64_t ready, able;
} candidates;

/* Lets the SM's schedulers that are awake issue. */
typedef weir_status front_end(struct machine *machine, struct sm *sm, weir_error *error);

/* Places as many of the launch's waiting groups as the SM takes in one turn, which may be none. */
typedef weir_status group_offer(struct machine *machine, struct sm *sm, running_launch *running,
                                weir_error *error);

/* Runs in each cycle in which there may be new room or new work. */
typedef weir_status dispatcher(struct machine *machine, weir_error *error);

typedef struct sm {
    front_end *issue;
    scheduler *schedulers;
    uint32_t awake;    /* a bit for each scheduler */
    unsigned favoured; /* the scheduler that goes first */
    sm_usage *usage;
    uint64_t since; /* its warps and accesses are counted in `usage` until then */
    uint64_t warps, groups, registers, local_bytes; /* in use */
    uint64_t accesses, misses;                      /* in flight */
    uint64_t taken;                                 /* a bit for each slot in use */
    uint64_t pipeline_free;                         /* of L1 and local memory */
    double to_l2_free, from_l2_free, start_free;
    tag_cache l1;
    uint64_t launch_seen; /* the L1 has nothing older than the launch with this serial */
    uint64_t ages[MOST_SM_WARPS];
    warp_slot slots[MOST_SM_WARPS];
} sm;

/* A warp's *access*, or one of its lines on the way to the L2, to its far part or to DRAM. Each
 * waits for those of the next kind that bring its sectors, whoever started them. */
typedef struct request {
    event event;
    event_handler *resume; /* when it waits for nothing more, and not before `ready` */
    uint64_t ready;
    uint32_t awaited;
    struct waiter *waiters;

    line_access line;
    uint32_t line_count; /* of an access */
    cache_line *filling; /* or NULL */
    struct request *next_fetch, *next_in_bank;
    struct request *access; /* that started it; NULL for a write-back */

    /* These are of an access. */
    warp_slot *slot;
    uint64_t age; /* of its warp, which may have left the slot */
    running_launch *owner;
    const instruction *instruction;
    memory_counts *counts;
    uint64_t issued, first_arrival;
} request;

typedef struct dram_bank {
    event event;
    struct dram_channel *channel;
    request *first, *last, *chosen;
    uint64_t open_row;
    uint64_t overtakings; /* of the first request, since it became so */
    bool busy;
} dram_bank;

typedef struct dram_channel {
    double bus_free, activation_free;
    bool is_writing;
} dram_channel;

/* Items of one size, freed together. */
typedef struct item_pool {
    void *blocks, *spare;
} item_pool;

typedef struct machine {
    const timing_setup *setup;
    const gpu *gpu;
    record *record;
    unsigned line_shift;
    uint64_t latency[UNITS], interval[UNITS];

    sm *sms;
    scheduler *schedulers;
    sm_usage *usage; /* of each SM, since `recorded` */
    uint64_t recorded;
    bool any_awake, has_room, has_finished;
    running_launch *launches; /* oldest first */
    uint64_t launch_count, warp_count, next_sm;
    dispatcher *dispatch;
    group_offer *offer;
    struct cluster *clusters; /* these three are the policies' own, or NULL */
    struct slicer *slicer;
    struct pipeline *pipeline;

    tag_cache *l2; /* each part */
    double *slice_free;
    dram_channel *channels;
    dram_bank *banks;
    item_pool requests, waiters;
    bool out_of_memory;
    calendar calendar;
} machine;

/* ---- machine.c ---- */

/* `gpu` and `record` may be other than the setup's. They and `l2` outlive the machine, which is
 * closed even if opening fails. */
weir_status machine_open(const timing_setup *setup, const gpu *gpu, record *record, tag_cache *l2,
                         machine **opened, weir_error *error);
void machine_close(machine *machine);

/* As those of a timing_model. */
weir_status machine_start(machine *machine, timed_launch *launch, group_choice choice,
                          weir_error *error);
weir_status machine_advance(machine *machine, uint64_t *cycles, weir_error *error);

/* Offers the launch's groups to the SMs in turn, until none takes more. */
weir_status machine_deal(machine *machine, running_launch *running, weir_error *error);

/* Deals each launch, from the oldest. */
dispatcher machine_dispatch;

/* Takes one group if there is room. */
group_offer sm_offer;
bool sm_has_room(const gpu *gpu, const sm *sm, const running_launch *running);

/* These two use the first slots that are not `barred`. The first starts the launch's next group.
 * The second's warps can issue from `start`. */
weir_status sm_place_group(machine *machine, sm *sm, running_launch *running, uint64_t barred,
                           weir_error *error);
void group_seat(machine *machine, resident_group *group, uint64_t barred, uint64_t start);

/* Its warps must have no access or result in flight. */
void group_unseat(machine *machine, resident_group *group);

/* The warp is done. It does not wait for its stores. */
void machine_retire_warp(machine *machine, warp_slot *slot);

/* ---- scheduler.c ---- */

/* Lists a warp by what it waits for. `soonest` is the next cycle in which it could issue. */
void slot_review(machine *machine, warp_slot *slot, uint64_t soonest);

/* Lists a newly seated warp, which can issue from `time`. */
void slot_start(machine *machine, warp_slot *slot, uint64_t time);
void slot_unlist(warp_slot *slot);

/* An SM's own front end, and the parts from which to make another. */
front_end sm_issue;
void sm_set_front_end(machine *machine, sm *sm, front_end *issue);
void scheduler_wake(machine *machine, sm *sm, const scheduler *scheduler);
candidates scheduler_candidates(const machine *machine, const scheduler *scheduler, uint64_t misses,
                                uint64_t pipeline_free);
cause stall_cause(const scheduler *scheduler, uint64_t ready);
weir_status slot_issue(machine *machine, warp_slot *slot, weir_error *error);

/* Takes the next scheduler out of a set, going round from the favoured one. */
static inline unsigned take_scheduler(uint32_t *set, unsigned favoured) {
    uint32_t later = *set & UINT32_MAX << favoured;
    unsigned number = (unsigned)__builtin_ctz(later ? later : *set);
    *set &= ~(1U << number);
    return number;
}

/* Keeps all the SM's units busy for `cycles` from now. */
void sm_hold(const machine *machine, sm *sm, uint64_t cycles);

/* Counts its warps and accesses up to now, before either changes. */
void sm_settle(const machine *machine, sm *sm);

/* Counts the scheduler's cycles up to now. */
void scheduler_settle(const machine *machine, const sm *sm, scheduler *scheduler);

/* The two things that the memory system tells an SM. */
void sm_access_done(machine *machine, const request *access);
void sm_miss_done(machine *machine, sm *sm);

/* ---- hierarchy.c ---- */

/* Starts a warp's global access, which has the L1 for `cycles` from `start`. */
void hierarchy_access(machine *machine, warp_slot *slot, const warp_step *step, uint64_t start,
                      uint32_t cycles);

/* Ends a request from DRAM, and lets those that wait for it go on. */
event_handler request_finish;

void item_pool_free(item_pool *pool);

/* ---- dram.c ---- */

void dram_submit(machine *machine, request *request);

/* ---- buddy.c ---- */

weir_status buddy_open(machine *machine, weir_error *error);
group_offer buddy_offer;

/* ---- slices.c ---- */

weir_status slices_open(machine *machine, weir_error *error);
dispatcher slices_dispatch;

/* ---- stream.c ---- */

weir_status stream_open(machine *machine, weir_error *error);
void stream_admit(machine *machine, running_launch *started);
group_offer stream_offer;
dispatcher stream_dispatch;

/* As tags_use, for a request that has reached a part of the L2. */
cache_line *stream_use_l2(machine *machine, tag_cache *part, const request *miss,
                          eviction *evicted);

/* Gives each of `claimants`, a set of indexes, one of `total` places, and the rest by weight, or
 * equally if none has any. With too few places, claimants share them. */
void apportion(const double *weights, uint32_t claimants, uint64_t total, portion *portions);

#endif
