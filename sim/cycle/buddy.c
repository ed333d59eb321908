/* Buddy SM, after Zhang and Liang: adjacent SMs run in step on one front end.
 *
 * A *cluster* groups whenever it is empty. It then takes a work-group for each member at once, into
 * the same slots, and its *leader* issues an instruction to all when all can take it. When the
 * warps of one slot differ in what comes next, the cluster ungroups and its *followers* wake their
 * own front ends. */
#include "cycle/machine.h"

#include "fail.h"

#include <stdlib.h>

typedef struct cluster {
    event event;
    sm *leader, *end;
    bool is_grouped, has_diverged;
    uint64_t next_issue; /* the cycle; every member that is awake asks, and one is answered */
    uint64_t parted_by;  /* the serial of the launch that diverged */
} cluster;

#define FOR_MEMBERS(member, cluster)                                                               \
    for (struct sm * (member) = (cluster)->leader; (member) < (cluster)->end; (member)++)

weir_status buddy_open(machine *machine, weir_error *error) {
    uint64_t sms = machine->gpu->sms, size = machine->gpu->buddy_sms;
    if (!(machine->clusters = calloc(divide_up(sms, size), sizeof(cluster))))
        return fail_allocation(error);
    for (uint64_t first = 0; first < sms; first += size)
        machine->clusters[first / size] =
            (cluster){.leader = &machine->sms[first], .end = &machine->sms[MIN(first + size, sms)]};
    return WEIR_OK;
}

static cluster *cluster_of(const machine *machine, const sm *sm) {
    return &machine->clusters[(uint64_t)(sm - machine->sms) / machine->gpu->buddy_sms];
}

static void ungroup(machine *machine, event *event) {
    cluster *parted = (cluster *)event;
    parted->is_grouped = parted->has_diverged = false;
    machine->record->policy_events.ungroupings++;
    FOR_MEMBERS(member, parted) {
        sm_set_front_end(machine, member, sm_issue);
        if (member != parted->leader)
            sm_hold(machine, member, machine->gpu->buddy_wake_cycles);
    }
}

/* The members' schedulers of one number, seen as one: a warp is ready when all in its slot are. */
static scheduler join_schedulers(const cluster *cluster, unsigned number) {
    scheduler joint = cluster->leader->schedulers[number];
    FOR_MEMBERS(member, cluster) {
        const scheduler *own = &member->schedulers[number];
        for (execution_unit unit = 0; unit < UNITS; unit++) {
            joint.ready[unit] &= own->ready[unit] | ~member->taken;
            joint.unit_free[unit] = MAX(joint.unit_free[unit], own->unit_free[unit]);
        }
        joint.awaiting_memory |= own->awaiting_memory;
        joint.awaiting_result |= own->awaiting_result;
        joint.starting |= own->starting;
    }
    return joint;
}

static const instruction *next_of(const warp_slot *slot) {
    return slot->group && slot->warp->state == WARP_RUNNING ? warp_next(slot->warp) : NULL;
}

/* The last groups of a launch may be too few for all the members, but the leader has one. */
static weir_status issue_to_all(machine *machine, cluster *cluster, unsigned place,
                                weir_error *error) {
    running_launch *running = cluster->leader->slots[place].group->owner;
    FOR_MEMBERS(member, cluster) {
        warp_slot *slot = &member->slots[place];
        if (!slot->group)
            continue;
        slot->scheduler->last = place;
        running->launch->tally.followed_instructions += member != cluster->leader;
        TRY(slot_issue(machine, slot, error));
        if (!cluster->has_diverged && next_of(slot) != next_of(&cluster->leader->slots[place])) {
            cluster->has_diverged = true;
            cluster->parted_by = running->serial;
            calendar_add(&machine->calendar, &cluster->event, machine->calendar.now + 1, ungroup);
        }
    }
    return WEIR_OK;
}

static weir_status schedule_all(machine *machine, cluster *cluster, unsigned number,
                                weir_error *error) {
    scheduler joint = join_schedulers(cluster, number);
    uint64_t misses = 0, pipeline_free = 0;
    FOR_MEMBERS(member, cluster) {
        misses = MAX(misses, member->misses);
        pipeline_free = MAX(pipeline_free, member->pipeline_free);
    }
    candidates warps = scheduler_candidates(machine, &joint, misses, pipeline_free);
    cause stall = stall_cause(&joint, warps.ready);
    FOR_MEMBERS(member, cluster) {
        scheduler_settle(machine, member, &member->schedulers[number]);
        member->schedulers[number].cause = member->taken ? stall : CAUSE_NO_WARPS;
    }
    if (warps.ready)
        scheduler_wake(machine, cluster->leader, &joint);
    if (!warps.able)
        return WEIR_OK;
    const warp_policy *policy = &warp_policies[machine->gpu->warp_scheduler];
    return issue_to_all(machine, cluster,
                        policy->choose(warps.able, joint.last, cluster->leader->ages), error);
}

static weir_status issue_in_step(machine *machine, sm *sm, weir_error *error) {
    cluster *cluster = cluster_of(machine, sm);
    if (cluster->next_issue > machine->calendar.now)
        return WEIR_OK;
    cluster->next_issue = machine->calendar.now + 1;
    uint32_t awake = 0;
    FOR_MEMBERS(member, cluster) {
        awake |= member->awake;
        member->awake = 0;
    }
    for (unsigned favoured = cluster->leader->favoured; awake;)
        TRY(schedule_all(machine, cluster, take_scheduler(&awake, favoured), error));
    return WEIR_OK;
}

weir_status buddy_offer(machine *machine, sm *sm, running_launch *running, weir_error *error) {
    cluster *cluster = cluster_of(machine, sm);
    uint64_t taken = 0;
    bool has_room = true;
    FOR_MEMBERS(member, cluster) {
        taken |= member->taken;
        has_room &= sm_has_room(machine->gpu, member, running);
    }
    if (!taken && !cluster->is_grouped && cluster->end - cluster->leader > 1) {
        cluster->is_grouped = true;
        machine->record->policy_events.groupings++;
        FOR_MEMBERS(member, cluster) {
            sm_set_front_end(machine, member, issue_in_step);
        }
    }
    /* Only the launch that diverged is kept out, since its groups may wait for another's. */
    if (!cluster->is_grouped)
        return machine->gpu->buddy_regroup == REGROUP_BY_DRAINING &&
                       cluster->parted_by == running->serial
                   ? WEIR_OK
                   : sm_offer(machine, sm, running, error);
    if (sm != cluster->leader || !has_room ||
        (uint32_t)__builtin_popcountll(~taken) < running->launch->grid.group_warps)
        return WEIR_OK;
    FOR_MEMBERS(member, cluster) {
        if (groups_waiting(running))
            TRY(sm_place_group(machine, member, running, taken, error));
    }
    return WEIR_OK;
}
