/* An SM's warp schedulers. Each lists its warps by what they wait for, issues at most one
 * instruction a cycle, and charges every cycle to exactly one cause. */
#include "cycle/machine.h"

#include "fail.h"

#define LOADING UINT64_MAX

/* How many cycles of work may queue for the pipeline of L1 and local memory. */
#define PIPELINE_QUEUE 8

void scheduler_wake(machine *machine, sm *sm, const scheduler *scheduler) {
    sm->awake |= 1U << scheduler->number;
    machine->any_awake = true;
}

void sm_set_front_end(machine *machine, sm *sm, front_end *issue) {
    sm->issue = issue;
    for (size_t i = 0; i < machine->gpu->schedulers; i++)
        scheduler_wake(machine, sm, &sm->schedulers[i]);
}

void sm_hold(const machine *machine, sm *sm, uint64_t cycles) {
    uint64_t until = machine->calendar.now + cycles;
    sm->pipeline_free = MAX(sm->pipeline_free, until);
    for (scheduler *held = sm->schedulers; held < sm->schedulers + machine->gpu->schedulers; held++)
        for (execution_unit unit = 0; unit < UNITS; unit++)
            held->unit_free[unit] = MAX(held->unit_free[unit], until);
}

void sm_settle(const machine *machine, sm *sm) {
    uint64_t cycles = machine->calendar.now - sm->since;
    sm->usage->warp_cycles += cycles * sm->warps;
    sm->usage->memory_cycles += sm->accesses ? cycles : 0;
    sm->since = machine->calendar.now;
}

void scheduler_settle(const machine *machine, const sm *sm, scheduler *scheduler) {
    sm->usage->causes[scheduler->cause] += machine->calendar.now - scheduler->since;
    scheduler->since = machine->calendar.now;
}

static void list_in(warp_slot *slot, uint64_t *set) {
    uint64_t bit = UINT64_C(1) << slot->number;
    if (slot->listed)
        *slot->listed &= ~bit;
    if (set)
        *set |= bit;
    slot->listed = set;
}

void slot_unlist(warp_slot *slot) {
    list_in(slot, NULL);
}

static void become_ready(machine *machine, event *event) {
    warp_slot *slot = (warp_slot *)event;
    list_in(slot, &slot->scheduler->ready[slot->unit]);
    scheduler_wake(machine, slot->sm, slot->scheduler);
}

/* Thousands of warps do not fit the host's caches, so it also starts fetching the row. */
static uint64_t row_ready(const warp_slot *slot, operand row) {
    for (size_t lane = 0; lane < WARP_LANES; lane += 8)
        __builtin_prefetch(&slot->warp->rows[row][lane], 0, 2);
    return slot->ready_at[row];
}

/* Returns the cycle from which the next instruction has its operands. */
static uint64_t decode_next(warp_slot *slot) {
    const instruction *next = warp_next(slot->warp);
    uint64_t time = next->kind == DO_FENCE && slot->accesses ? LOADING : slot->earliest;
    slot->unit = next->unit;
    for (unsigned i = 0; i < next->input_count + next->output_count; i++) {
        operand row =
            i < next->input_count ? next->inputs[i] : next->outputs[i - next->input_count];
        uint64_t ready = row < 0 ? 0 : row_ready(slot, row);
        time = MAX(time, ready);
    }
    return time;
}

void slot_review(machine *machine, warp_slot *slot, uint64_t soonest) {
    scheduler *scheduler = slot->scheduler;
    warp_state state = slot->warp->state;
    uint64_t time = state == WARP_RUNNING ? decode_next(slot) : LOADING;
    scheduler_wake(machine, slot->sm, scheduler);
    if (state == WARP_AT_BARRIER) {
        list_in(slot, &scheduler->at_barrier);
    } else if (state == WARP_DONE) {
        slot_unlist(slot);
        machine_retire_warp(machine, slot);
    } else if (time == LOADING) {
        list_in(slot, &scheduler->awaiting_memory);
    } else if (time > soonest) {
        list_in(slot, &scheduler->awaiting_result);
        calendar_add(&machine->calendar, &slot->event, time, become_ready);
    } else {
        become_ready(machine, &slot->event);
    }
}

static void begin(machine *machine, event *event) {
    slot_review(machine, (warp_slot *)event, machine->calendar.now);
}

void slot_start(machine *machine, warp_slot *slot, uint64_t time) {
    if (time <= machine->calendar.now) {
        begin(machine, &slot->event);
        return;
    }
    list_in(slot, &slot->scheduler->starting);
    scheduler_wake(machine, slot->sm, slot->scheduler);
    calendar_add(&machine->calendar, &slot->event, time, begin);
}

static void set_results(const warp_slot *slot, const instruction *issued, uint64_t time) {
    for (unsigned i = 0; i < issued->output_count; i++)
        slot->ready_at[issued->outputs[i]] = time;
}

void sm_access_done(machine *machine, const request *access) {
    warp_slot *slot = access->slot;
    sm_settle(machine, slot->sm);
    slot->sm->accesses--;
    access->owner->accesses--;
    machine->has_finished |= launch_is_over(access->owner);
    if (!slot->group || slot->sm->ages[slot->number] != access->age)
        return;
    slot->accesses--;
    set_results(slot, access->instruction, machine->calendar.now);
    if (slot->listed == &slot->scheduler->awaiting_memory)
        slot_review(machine, slot, machine->calendar.now);
}

void sm_miss_done(machine *machine, sm *sm) {
    if (sm->misses-- != machine->gpu->l1_miss_registers)
        return;
    for (size_t i = 0; i < machine->gpu->schedulers; i++)
        scheduler_wake(machine, sm, &sm->schedulers[i]);
}

/* Books the instruction's unit, and notes when its results will be ready. */
static void occupy(machine *machine, warp_slot *slot, const warp_step *step) {
    sm *sm = slot->sm;
    execution_unit unit = step->instruction->unit;
    uint64_t start = machine->calendar.now, interval = machine->interval[unit];
    uint32_t passes = unit == UNIT_GLOBAL ? l1_cycles(machine->gpu, step) : step->passes;
    if (unit >= UNIT_LOCAL) {
        start = MAX(start, sm->pipeline_free);
        sm->pipeline_free = start + passes;
        sm->favoured = (slot->scheduler->number + 1) % (unsigned)machine->gpu->schedulers;
    } else {
        slot->scheduler->unit_free[unit] = start + passes * interval;
    }
    if (unit == UNIT_GLOBAL) {
        sm_settle(machine, sm);
        sm->accesses++;
        slot->accesses++;
        slot->group->owner->accesses++;
        hierarchy_access(machine, slot, step, start, passes);
    }
    set_results(slot, step->instruction,
                unit == UNIT_GLOBAL ? LOADING
                                    : start + (passes - 1) * interval + machine->latency[unit]);
}

weir_status slot_issue(machine *machine, warp_slot *slot, weir_error *error) {
    uint64_t now = machine->calendar.now;
    warp_step step;
    TRY(warp_execute(slot->warp, machine->line_shift, &step,
                     &slot->group->owner->launch->tally.work, error));
    slot->scheduler->cause = step.lanes == UINT32_MAX ? CAUSE_ALL_LANES : CAUSE_SOME_LANES;
    occupy(machine, slot, &step);
    /* The last warp to reach a barrier starts them all again. */
    uint64_t changed = step.released ? slot->group->slots : UINT64_C(1) << slot->number;
    for (warp_slot *slots = slot->sm->slots; changed; changed &= changed - 1) {
        warp_slot *each = &slots[__builtin_ctzll(changed)];
        each->earliest =
            now + (step.instruction->kind >= DO_BRANCH ? machine->gpu->branch_latency : 1);
        slot_review(machine, each, now + 1);
    }
    return WEIR_OK;
}

cause stall_cause(const scheduler *scheduler, uint64_t ready) {
    return scheduler->ready[UNIT_GLOBAL] ? CAUSE_MEMORY_FULL
           : scheduler->awaiting_memory  ? CAUSE_MEMORY_WAIT
           : ready                       ? CAUSE_UNIT_BUSY
           : scheduler->awaiting_result  ? CAUSE_RESULT_WAIT
           : scheduler->at_barrier       ? CAUSE_BARRIER
           : scheduler->starting         ? CAUSE_GROUP_START
                                         : CAUSE_NO_WARPS;
}

candidates scheduler_candidates(const machine *machine, const scheduler *scheduler, uint64_t misses,
                                uint64_t pipeline_free) {
    uint64_t now = machine->calendar.now, ready = 0, able = 0;
    bool has_miss_register = misses < machine->gpu->l1_miss_registers;
    for (execution_unit unit = 0; unit < UNIT_LOCAL; unit++) {
        ready |= scheduler->ready[unit];
        able |= scheduler->unit_free[unit] <= now ? scheduler->ready[unit] : 0;
    }
    uint64_t for_pipeline =
        scheduler->ready[UNIT_LOCAL] | (has_miss_register ? scheduler->ready[UNIT_GLOBAL] : 0);
    ready |= for_pipeline;
    able |= pipeline_free <= now + PIPELINE_QUEUE ? for_pipeline : 0;
    return (candidates){ready, able};
}

static weir_status schedule(machine *machine, sm *sm, scheduler *scheduler, weir_error *error) {
    candidates warps = scheduler_candidates(machine, scheduler, sm->misses, sm->pipeline_free);
    scheduler_settle(machine, sm, scheduler);
    if (warps.ready)
        scheduler_wake(machine, sm, scheduler);
    if (!warps.able) {
        scheduler->cause = stall_cause(scheduler, warps.ready);
        return WEIR_OK;
    }
    scheduler->last =
        warp_policies[machine->gpu->warp_scheduler].choose(warps.able, scheduler->last, sm->ages);
    return slot_issue(machine, &sm->slots[scheduler->last], error);
}

weir_status sm_issue(machine *machine, sm *sm, weir_error *error) {
    uint32_t awake = sm->awake;
    sm->awake = 0;
    for (unsigned favoured = sm->favoured; awake;)
        TRY(schedule(machine, sm, &sm->schedulers[take_scheduler(&awake, favoured)], error));
    return WEIR_OK;
}
