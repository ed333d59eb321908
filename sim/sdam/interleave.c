/* Rounds, turns, and a scoreboard that finds where a warp would stall. */
#include "sdam/interleave.h"

#include "fail.h"
#include "timing/policies.h"

#include <stdlib.h>

#define WINDOW_ROUNDS 16
#define LONGEST_TURN 1024        /* cycles, so that a warp that spins lets others run */
#define LONGEST_RESULT (1 << 20) /* cycles */
#define MOST_WARPS 64

/* Warp `w` of group `g` is number g * group_warps + w. */
typedef struct sm_groups {
    work_group *groups[MOST_WARPS]; /* NULL until it is first needed */
    uint64_t ages[MOST_WARPS];
    uint64_t busy; /* a bit for each group that is running */
    unsigned last;
} sm_groups;

typedef struct row_state {
    uint64_t ready;   /* on the clock */
    uint64_t awaited; /* the number of the wait after which a load has filled it */
} row_state;

struct interleaver {
    const timing_setup *setup;
    const grid *grid;
    work_counts *counts;
    profile *profiles;
    size_t profile_count;
    const double *l1_chances;
    unsigned line_shift; /* the largest */
    uint64_t latency[UNIT_GLOBAL], interval[UNIT_GLOBAL];

    sm_groups *sms;
    sm_work *work;
    uint64_t all_groups; /* `busy` of a full SM */
    uint64_t dispatched, resident, next_sm;

    /* One scoreboard serves all warps, since a turn ends with nothing under way. */
    row_state *rows;
    uint64_t clock, wait;
};

/* An SM's part of a round. */
typedef struct sm_round {
    size_t sm;
    double misses;
    uint64_t path_cycles, waits;
} sm_round;

weir_status interleaver_open(const timing_setup *setup, timed_launch *launch, profile *profiles,
                             size_t profile_count, const double *l1_chances, interleaver **opened,
                             weir_error *error) {
    const gpu *gpu = setup->gpu;
    interleaver *new = *opened = malloc(sizeof *new);
    if (!new)
        return fail_allocation(error);
    *new = (interleaver){.setup = setup,
                         .grid = &launch->grid,
                         .counts = &launch->tally.work,
                         .profiles = profiles,
                         .profile_count = profile_count,
                         .l1_chances = l1_chances,
                         .latency = {1, gpu->integer_latency, gpu->float_latency,
                                     gpu->double_latency, gpu->special_latency, gpu->local_latency},
                         .interval = {1, gpu->integer_interval, gpu->float_interval,
                                      gpu->double_interval, gpu->special_interval, 1},
                         .sms = calloc(gpu->sms, sizeof(sm_groups)),
                         .work = calloc(gpu->sms, sizeof(sm_work)),
                         .all_groups =
                             UINT64_MAX >> (MOST_WARPS - occupancy_of(gpu, &launch->grid).groups),
                         .rows = calloc(launch->grid.kernel->rows + 1, sizeof(row_state)),
                         .wait = 1};
    for (size_t i = 0; i < profile_count; i++) {
        new->line_shift = MAX(new->line_shift, profiles[i].line_shift);
        profile_start_launch(&profiles[i]);
    }
    return new->sms &&new->work &&new->rows ? WEIR_OK : fail_allocation(error);
}

void interleaver_close(interleaver *order) {
    if (!order)
        return;
    for (size_t sm = 0; order->sms && sm < order->setup->gpu->sms; sm++)
        for (size_t i = 0; i < MOST_WARPS; i++)
            free(order->sms[sm].groups[i]);
    free(order->sms);
    free(order->work);
    free(order->rows);
    free(order);
}

static weir_status dispatch(interleaver *order, weir_error *error) {
    uint64_t sms = order->setup->gpu->sms;
    uint32_t warps = order->grid->group_warps;
    for (uint64_t full = 0; full < sms && order->dispatched < order->grid->group_count;) {
        sm_groups *sm = &order->sms[order->next_sm];
        sm_work *work = &order->work[order->next_sm];
        order->next_sm = (order->next_sm + 1) % sms;
        full = sm->busy == order->all_groups ? full + 1 : 0;
        if (full)
            continue;
        unsigned place = (unsigned)__builtin_ctzll(~sm->busy);
        if (!sm->groups[place] && !(sm->groups[place] = group_allocate(order->grid)))
            return fail_allocation(error);
        for (uint32_t i = 0; i < warps; i++)
            sm->ages[place * warps + i] = order->dispatched * warps + i;
        group_start(sm->groups[place], order->dispatched++);
        sm->busy |= UINT64_C(1) << place;
        order->resident++;
        work->new_groups++;
        work->new_warps += order->clock ? warps : 0;
    }
    return WEIR_OK;
}

/* Moves the clock to when the operands are computed. Returns whether a load is filling one. */
static inline bool await_operands(interleaver *order, const instruction *next) {
    bool loading = false;
    for (unsigned i = 0; i < next->input_count; i++) {
        if (next->inputs[i] >= 0) {
            order->clock = MAX(order->clock, order->rows[next->inputs[i]].ready);
            loading |= order->rows[next->inputs[i]].awaited == order->wait;
        }
    }
    for (unsigned i = 0; i < next->output_count; i++)
        loading |= order->rows[next->outputs[i]].awaited == order->wait;
    return loading;
}

static inline void count_step(interleaver *order, sm_work *work, const warp_step *step) {
    const instruction *issued = step->instruction;
    row_state result = {order->clock + step->passes - 1, order->wait};
    if (issued->unit != UNIT_GLOBAL) {
        uint64_t interval = order->interval[issued->unit];
        work->unit_cycles[issued->unit] += step->passes * interval;
        result = (row_state){
            order->clock + (step->passes - 1) * interval + order->latency[issued->unit], 0};
    }
    for (unsigned i = 0; i < issued->output_count; i++)
        order->rows[issued->outputs[i]] = result;
    order->clock += issued->kind >= DO_BRANCH ? order->setup->gpu->branch_latency : 1;
    ++*(step->lanes == UINT32_MAX ? &work->all_lanes : &work->some_lanes);
}

/* Runs a warp until it needs memory, or its turn ends at `end` on the clock, and lets it wait. Says
 * whether the L1 answered. */
static weir_status run_to_wait(interleaver *order, sm_round *round, warp *warp, uint64_t end,
                               bool *hit, weir_error *error) {
    bool reads = false, stores = false, fenced = false;
    while (warp->state == WARP_RUNNING && order->clock < end && !fenced &&
           !await_operands(order, warp_next(warp))) {
        warp_step step;
        TRY(warp_execute(warp, order->line_shift, &step, order->counts, error));
        count_step(order, &order->work[round->sm], &step);
        fenced = step.instruction->kind == DO_FENCE;
        for (size_t i = 0; step.line_count > 0 && i < order->profile_count; i++) {
            *(step.instruction->kind == DO_STORE ? &stores : &reads) = true;
            if (!profile_access(&order->profiles[i], round->sm, &step, order->line_shift,
                                i == 0 ? order->l1_chances : NULL, &round->misses))
                return fail_allocation(error);
        }
    }
    stores &= fenced;
    *hit = !stores && order->l1_chances[order->profiles->awaited.l1] < 0.5;
    order->wait++;
    round->waits += reads || stores;
    for (size_t i = 0; (reads || stores) && i < order->profile_count; i++)
        profile_wait(&order->profiles[i], stores);
    return WEIR_OK;
}

/* A warp that hits the L1 goes on, for as long as a miss would take. */
static weir_status take_turn(interleaver *order, sm_round *round, warp *warp, weir_error *error) {
    const gpu *gpu = order->setup->gpu;
    uint64_t start = order->clock, waited = 0;
    for (bool hit = true;
         hit && warp->state == WARP_RUNNING && order->clock - start + waited < gpu->l2_latency;
         waited += gpu->l1_latency)
        TRY(run_to_wait(order, round, warp, order->clock + LONGEST_TURN, &hit, error));
    round->path_cycles += order->clock - start;
    order->clock += LONGEST_RESULT;
    return WEIR_OK;
}

static weir_status run_sm(interleaver *order, size_t number, weir_error *error) {
    const gpu *gpu = order->setup->gpu;
    sm_groups *sm = &order->sms[number];
    sm_work *work = &order->work[number];
    uint32_t warps = order->grid->group_warps, running = 0;
    uint64_t ready = 0;
    for (uint64_t left = sm->busy; left; left &= left - 1) {
        unsigned place = (unsigned)__builtin_ctzll(left);
        const work_group *group = sm->groups[place];
        running += group->running - group->waiting;
        work->resident_warps += group->running;
        for (uint32_t i = 0; i < warps; i++)
            ready |= (uint64_t)(group->warps[i].state == WARP_RUNNING) << (place * warps + i);
    }
    sm_round round = {.sm = number};
    /* The warp that went last is the one that has just stalled. */
    for (uint64_t others = ready & ~(UINT64_C(1) << sm->last);
         ready && round.misses < (double)gpu->l1_miss_registers; others = ready) {
        sm->last =
            warp_policies[gpu->warp_scheduler].choose(others ? others : ready, sm->last, sm->ages);
        ready &= ~(UINT64_C(1) << sm->last);
        work_group *group = sm->groups[sm->last / warps];
        TRY(take_turn(order, &round, &group->warps[sm->last % warps], error));
        if (group->running == 0) {
            sm->busy &= ~(UINT64_C(1) << sm->last / warps);
            order->resident--;
        }
    }
    work->rounds++;
    work->starting += (double)(work->new_warps * gpu->group_start_latency) / running;
    work->new_warps = 0;
    work->running_warps += running;
    work->path_cycles += (double)round.path_cycles / running;
    work->waits += (double)round.waits / running;
    return timing_check_cancelled(order->setup, error);
}

weir_status interleaver_run(interleaver *order, window *window, weir_error *error) {
    uint64_t sms = order->setup->gpu->sms;
    *window = (struct window){.sms = order->work, .first = order->dispatched == 0};
    memset(order->work, 0, sms * sizeof *order->work);
    for (unsigned round = 0; round < WINDOW_ROUNDS && !window->last; round++) {
        TRY(dispatch(order, error));
        for (size_t i = 0; i < order->profile_count; i++)
            order->profiles[i].round++;
        for (size_t sm = 0; sm < sms; sm++)
            if (order->sms[sm].busy)
                TRY(run_sm(order, sm, error));
        window->balanced = order->dispatched < order->grid->group_count;
        window->last = !window->balanced && order->resident == 0;
    }
    return WEIR_OK;
}
