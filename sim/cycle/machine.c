/* The cycle loop, and the dispatcher that gives each launch's groups in turn to SMs with room. */
#include "cycle/machine.h"

#include "fail.h"

#include <stdlib.h>

/* Between looks at the limit and at cancelling. */
#define SLICE_CYCLES 1024

static weir_status open_sm(machine *machine, size_t number, weir_error *error) {
    const gpu *gpu = machine->gpu;
    sm *sm = &machine->sms[number];
    sm->issue = sm_issue;
    sm->schedulers = &machine->schedulers[number * gpu->schedulers];
    sm->usage = &machine->usage[number];
    for (unsigned i = 0; i < gpu->schedulers; i++)
        sm->schedulers[i] = (scheduler){.number = i, .cause = CAUSE_NO_WARPS};
    for (uint8_t i = 0; i < MOST_SM_WARPS; i++)
        sm->slots[i] =
            (warp_slot){.sm = sm, .scheduler = &sm->schedulers[i % gpu->schedulers], .number = i};
    return tags_open(&sm->l1, gpu->l1_bytes / gpu->line_bytes, gpu->l1_ways, gpu->l1_policy, error);
}

static weir_status open_policies(machine *machine, weir_error *error) {
    static const struct {
        dispatcher *dispatch;
        group_offer *offer;
    } sharings[] = {[SHARING_MIXED] = {machine_dispatch, sm_offer},
                    [SHARING_STATIC] = {machine_dispatch, stream_offer},
                    [SHARING_STREAM] = {stream_dispatch, stream_offer},
                    [SHARING_TIME_SLICES] = {slices_dispatch, sm_offer}};
    const gpu *gpu = machine->gpu;
    machine->dispatch = sharings[gpu->sm_sharing].dispatch;
    machine->offer = gpu->buddy_sms > 1 ? buddy_offer : sharings[gpu->sm_sharing].offer;
    if (machine->offer == buddy_offer)
        TRY(buddy_open(machine, error));
    if (machine->dispatch == slices_dispatch)
        TRY(slices_open(machine, error));
    if (machine->offer == stream_offer || gpu->l2_sharing != SHARING_MIXED)
        TRY(stream_open(machine, error));
    return WEIR_OK;
}

weir_status machine_open(const timing_setup *setup, const gpu *gpu, record *record, tag_cache *l2,
                         machine **opened, weir_error *error) {
    machine *new = *opened = malloc(sizeof *new);
    if (!new)
        return fail_allocation(error);
    *new = (machine){.setup = setup,
                     .gpu = gpu,
                     .record = record,
                     .line_shift = bit_width(gpu->line_bytes) - 1,
                     .latency = {1, gpu->integer_latency, gpu->float_latency, gpu->double_latency,
                                 gpu->special_latency, gpu->local_latency},
                     .interval = {1, gpu->integer_interval, gpu->float_interval,
                                  gpu->double_interval, gpu->special_interval, 1},
                     .sms = calloc(gpu->sms, sizeof(sm)),
                     .schedulers = calloc(gpu->sms * gpu->schedulers, sizeof(scheduler)),
                     .usage = calloc(gpu->sms, sizeof(sm_usage)),
                     .l2 = l2,
                     .slice_free = calloc(gpu->l2_slices, sizeof(double)),
                     .channels = calloc(gpu->dram_channels, sizeof(dram_channel)),
                     .banks = calloc(gpu->dram_channels * gpu->dram_banks, sizeof(dram_bank))};
    if (!new->sms || !new->schedulers || !new->usage || !new->slice_free || !new->channels ||
        !new->banks)
        return fail_allocation(error);
    for (size_t number = 0; number < gpu->sms; number++)
        TRY(open_sm(new, number, error));
    return open_policies(new, error);
}

static void free_group(resident_group *group) {
    free(group->work);
    free(group);
}

/* After a failure there are groups left, whose launches may be gone. */
void machine_close(machine *machine) {
    if (!machine)
        return;
    for (size_t number = 0; machine->sms && number < machine->gpu->sms; number++) {
        sm *sm = &machine->sms[number];
        while (sm->taken) {
            resident_group *group = sm->slots[__builtin_ctzll(sm->taken)].group;
            sm->taken &= ~group->slots;
            free_group(group);
        }
        tags_free(&sm->l1);
    }
    for (running_launch *left; (left = machine->launches); free(left)) {
        machine->launches = left->next;
        for (resident_group *group; (group = left->saved); free_group(group))
            left->saved = group->next_saved;
    }
    item_pool_free(&machine->requests);
    item_pool_free(&machine->waiters);
    void *blocks[] = {machine->sms,      machine->schedulers,
                      machine->usage,    machine->slice_free,
                      machine->channels, machine->banks,
                      machine->clusters, machine->slicer,
                      machine->pipeline, machine};
    for (size_t i = 0; i < LENGTH(blocks); i++)
        free(blocks[i]);
}

weir_status machine_start(machine *machine, timed_launch *launch, group_choice choice,
                          weir_error *error) {
    const grid *grid = &launch->grid;
    running_launch **end = &machine->launches;
    machine->next_sm = *end ? machine->next_sm : 0;
    while (*end)
        end = &(*end)->next;
    if (!(*end = malloc(sizeof **end)))
        return fail_allocation(error);
    choice.count = choice.numbers ? choice.count : grid->group_count;
    **end =
        (running_launch){.launch = launch,
                         .choice = choice,
                         .serial = ++machine->launch_count,
                         .group_registers = (uint64_t)occupancy_of(machine->gpu, grid).registers *
                                            WARP_LANES * grid->group_warps};
    if (machine->pipeline)
        stream_admit(machine, *end);
    machine->has_room = true;
    return WEIR_OK;
}

bool sm_has_room(const gpu *gpu, const sm *sm, const running_launch *running) {
    const grid *grid = &running->launch->grid;
    return sm->warps + grid->group_warps <= gpu->sm_warps && sm->groups < gpu->sm_groups &&
           sm->registers + running->group_registers <= gpu->sm_registers &&
           sm->local_bytes + grid->local_bytes <= gpu->sm_local_bytes;
}

/* Adds one group's needs to those in use, or with a `count` of -1 takes them away. */
static void charge(const machine *machine, sm *sm, const running_launch *running, int count) {
    sm_settle(machine, sm);
    sm->groups += (uint64_t)count;
    sm->warps += (uint64_t)count * running->launch->grid.group_warps;
    sm->registers += (uint64_t)count * running->group_registers;
    sm->local_bytes += (uint64_t)count * running->launch->grid.local_bytes;
}

void group_seat(machine *machine, resident_group *group, uint64_t barred, uint64_t start) {
    sm *sm = group->sm;
    const grid *grid = &group->owner->launch->grid;
    charge(machine, sm, group->owner, 1);
    /* L1s are not coherent, so a launch starts with them empty. */
    if (sm->launch_seen < group->owner->serial)
        tags_drop(&sm->l1, 0, UINT64_MAX);
    sm->launch_seen = MAX(sm->launch_seen, group->owner->serial);
    for (size_t i = 0; i < grid->group_warps; i++) {
        warp_slot *slot = &sm->slots[__builtin_ctzll(~(barred | group->slots))];
        slot->group = group;
        slot->warp = &group->work->warps[i];
        slot->ready_at = group->scoreboards + i * grid->kernel->rows;
        slot->earliest = slot->accesses = 0;
        group->slots |= UINT64_C(1) << slot->number;
        sm->ages[slot->number] = machine->warp_count++;
        if (slot->warp->state != WARP_DONE)
            slot_start(machine, slot, start);
    }
    sm->taken |= group->slots;
}

void group_unseat(machine *machine, resident_group *group) {
    sm *sm = group->sm;
    charge(machine, sm, group->owner, -1);
    sm->taken &= ~group->slots;
    for (; group->slots; group->slots &= group->slots - 1) {
        warp_slot *slot = &sm->slots[__builtin_ctzll(group->slots)];
        slot_unlist(slot);
        slot->group = NULL;
    }
}

weir_status sm_place_group(machine *machine, sm *sm, running_launch *running, uint64_t barred,
                           weir_error *error) {
    const grid *grid = &running->launch->grid;
    size_t rows = grid->kernel->rows;
    resident_group *group = calloc(1, sizeof *group + grid->group_warps * rows * sizeof(uint64_t));
    if (!group || !(group->work = group_allocate(grid))) {
        free(group);
        return fail_allocation(error);
    }
    group->owner = running;
    group->sm = sm;
    group->position = running->dispatched++;
    group->started = machine->calendar.now;
    group->unfinished = grid->group_warps;
    group_start(group->work, running->choice.numbers ? running->choice.numbers[group->position]
                                                     : group->position);
    uint64_t turn =
        take_turn(&sm->start_free, machine->calendar.now, machine->gpu->group_start_interval);
    group_seat(machine, group, barred, turn + machine->gpu->group_start_latency);
    return WEIR_OK; // NOLINT(clang-analyzer-unix.Malloc): its slots own it, and it has at least one
}

weir_status sm_offer(machine *machine, sm *sm, running_launch *running, weir_error *error) {
    return sm_has_room(machine->gpu, sm, running)
               ? sm_place_group(machine, sm, running, sm->taken, error)
               : WEIR_OK;
}

weir_status machine_deal(machine *machine, running_launch *running, weir_error *error) {
    uint64_t sms = machine->gpu->sms;
    for (uint64_t refusals = 0; refusals < sms && groups_waiting(running);) {
        uint64_t before = running->dispatched;
        sm *sm = &machine->sms[machine->next_sm];
        machine->next_sm = machine->next_sm + 1 < sms ? machine->next_sm + 1 : 0;
        TRY(machine->offer(machine, sm, running, error));
        refusals = running->dispatched == before ? refusals + 1 : 0;
    }
    return WEIR_OK;
}

weir_status machine_dispatch(machine *machine, weir_error *error) {
    for (running_launch *running = machine->launches; running; running = running->next)
        TRY(machine_deal(machine, running, error));
    return WEIR_OK;
}

void machine_retire_warp(machine *machine, warp_slot *slot) {
    resident_group *group = slot->group;
    running_launch *running = group->owner;
    if (--group->unfinished > 0)
        return;
    if (running->choice.cycles)
        running->choice.cycles[group->position] = machine->calendar.now - group->started;
    running->group_cycles += machine->calendar.now - group->started;
    group_unseat(machine, group);
    free_group(group);
    machine->has_room = true;
    running->retired++;
    machine->has_finished |= launch_is_over(running);
}

static weir_status run_until(machine *machine, uint64_t end, weir_error *error) {
    for (; machine->calendar.now < end && !machine->has_finished; machine->calendar.now++) {
        calendar_run(&machine->calendar, machine);
        if (machine->has_room) {
            machine->has_room = false;
            TRY(machine->dispatch(machine, error));
        }
        if (!machine->any_awake)
            continue;
        machine->any_awake = false;
        for (sm *sm = machine->sms; sm < machine->sms + machine->gpu->sms; sm++)
            if (sm->awake)
                TRY(sm->issue(machine, sm, error));
    }
    return machine->out_of_memory ? fail_allocation(error) : WEIR_OK;
}

/* Gives the cycles so far to the record and to every running launch, and lets finished ones go. */
static void close_span(machine *machine) {
    const gpu *gpu = machine->gpu;
    for (sm *sm = machine->sms; sm < machine->sms + gpu->sms; sm++) {
        sm_settle(machine, sm);
        for (size_t i = 0; i < gpu->schedulers; i++)
            scheduler_settle(machine, sm, &sm->schedulers[i]);
    }
    uint64_t cycles = machine->calendar.now - machine->recorded;
    sm_usage usage = record_span(machine->record, cycles, machine->usage);
    memset(machine->usage, 0, gpu->sms * sizeof usage);
    machine->recorded = machine->calendar.now;
    machine->has_finished = false;
    for (running_launch **link = &machine->launches, *running; (running = *link);) {
        running->launch->tally.cycles += cycles;
        usage_add(&running->launch->tally.usage, &usage, 1);
        if ((running->launch->finished = launch_is_over(running))) {
            *link = running->next;
            free(running);
        } else {
            link = &running->next;
        }
    }
}

weir_status machine_advance(machine *machine, uint64_t *cycles, weir_error *error) {
    const uint64_t *now = &machine->calendar.now;
    uint64_t start = *now, end = start + MIN(*cycles, UINT64_MAX - start);
    for (bool stops = false; !stops;) {
        uint64_t span = machine->record->interval_cycles;
        const timed_launch *oldest = machine->launches->launch;
        TRY(run_until(machine, MIN(end, *now + MIN(span, SLICE_CYCLES)), error));
        if (oldest->tally.cycles + *now - machine->recorded > machine->gpu->cycle_limit)
            return grid_fail_limit(&oldest->grid, error);
        TRY(timing_check_cancelled(machine->setup, error));
        stops = machine->has_finished || *now == end;
        if (stops || *now - machine->recorded >= span / 4)
            close_span(machine);
    }
    *cycles = *now - start;
    return WEIR_OK;
}
