/* Preemptive time slicing: launches take turns at the whole GPU.
 *
 * When a turn is up and another launch waits, the SMs stop issuing and let what is in flight land.
 * The registers and local memory of their groups then go to DRAM at its full rate, and come back
 * before that launch's next turn. */
#include "cycle/machine.h"

#include "fail.h"

#include <math.h>
#include <stdlib.h>

/* Between looks at the time. */
#define TICK_CYCLES 16

typedef struct slicer {
    event tick;
    uint64_t serial;       /* of the launch whose turn it is, or was last */
    uint64_t starts, ends; /* that turn, once the contexts have moved */
    bool is_stopping;
} slicer;

static void tick(machine *machine, event *event) {
    machine->has_room = true;
    calendar_add(&machine->calendar, event, machine->calendar.now + TICK_CYCLES, tick);
}

weir_status slices_open(machine *machine, weir_error *error) {
    if (!(machine->slicer = calloc(1, sizeof(slicer))))
        return fail_allocation(error);
    tick(machine, &machine->slicer->tick);
    return WEIR_OK;
}

/* The oldest unfinished launch from `serial` on, or else the oldest of all. */
static running_launch *next_from(const machine *machine, uint64_t serial) {
    running_launch *oldest = NULL;
    for (running_launch *running = machine->launches; running; running = running->next) {
        if (running->retired == running->choice.count)
            continue;
        if (running->serial >= serial)
            return running;
        oldest = oldest ? oldest : running;
    }
    return oldest;
}

static weir_status issue_nothing(machine *machine, sm *sm, weir_error *error) {
    (void)error;
    while (sm->awake) {
        scheduler *stopped = &sm->schedulers[take_scheduler(&sm->awake, 0)];
        scheduler_settle(machine, sm, stopped);
        stopped->cause = stall_cause(stopped, 0);
    }
    return WEIR_OK;
}

static void set_stopping(machine *machine, bool is_stopping) {
    machine->slicer->is_stopping = is_stopping;
    for (size_t i = 0; i < machine->gpu->sms; i++)
        sm_set_front_end(machine, &machine->sms[i], is_stopping ? issue_nothing : sm_issue);
}

static bool has_stopped(const machine *machine) {
    uint64_t in_flight = 0;
    for (size_t i = 0; i < machine->gpu->sms; i++)
        in_flight |= machine->sms[i].accesses;
    for (size_t i = 0; i < machine->gpu->sms * machine->gpu->schedulers; i++)
        in_flight |= machine->schedulers[i].awaiting_result | machine->schedulers[i].starting;
    return !in_flight;
}

/* To DRAM or from it, which puts off the next turn. */
static void move_contexts(machine *machine, running_launch *running) {
    uint64_t bytes = 0;
    for (const resident_group *group = running->saved; group; group = group->next_saved)
        bytes += sizeof(uint32_t) * running->group_registers + running->launch->grid.local_bytes;
    running->launch->tally.memory.dram_sectors += divide_up(bytes, SECTOR_BYTES);
    machine->slicer->starts =
        MAX(machine->slicer->starts, machine->calendar.now) +
        (uint64_t)ceil((double)bytes / gpu_dram_bytes_per_cycle(machine->gpu));
}

static void preempt(machine *machine, running_launch *running) {
    for (sm *sm = machine->sms; sm < machine->sms + machine->gpu->sms; sm++)
        while (sm->taken) {
            resident_group *group = sm->slots[__builtin_ctzll(sm->taken)].group;
            group_unseat(machine, group);
            group->next_saved = running->saved;
            running->saved = group;
        }
    move_contexts(machine, running);
    machine->record->policy_events.preemptions++;
}

weir_status slices_dispatch(machine *machine, weir_error *error) {
    slicer *turn = machine->slicer;
    running_launch *holder = next_from(machine, turn->serial),
                   *next = next_from(machine, turn->serial + 1);
    if (!holder)
        return WEIR_OK;
    bool passes = holder->serial != turn->serial;
    if (!turn->is_stopping && holder != next && machine->calendar.now >= turn->ends)
        set_stopping(machine, true);
    if (turn->is_stopping) {
        if (!has_stopped(machine))
            return WEIR_OK;
        if (!passes)
            preempt(machine, holder);
        set_stopping(machine, false);
        passes = true;
    }
    if (passes) {
        move_contexts(machine, holder = next);
        turn->serial = holder->serial;
        turn->ends = turn->starts + TICK_CYCLES +
                     (uint64_t)gpu_cycles(machine->gpu, machine->gpu->slice_us * 1e-6);
    }
    if (machine->calendar.now < turn->starts)
        return WEIR_OK;
    for (; holder->saved; holder->saved = holder->saved->next_saved)
        group_seat(machine, holder->saved, holder->saved->sm->taken, machine->calendar.now);
    return machine_deal(machine, holder, error);
}
