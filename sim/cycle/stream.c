/* Dividing the SMs and the L2's ways among the stages of a pipeline.
 *
 * A *stage* is a kernel, known by its name. It joins the pipeline when it first runs beside
 * another, and until then has the whole GPU. A static split gives the stages equal parts. The
 * policy `stream` gives them SMs by their backlogs, and ways by the traffic in the data that they
 * hold. Nothing is thrown out: a part says only where a stage's next groups and lines may go. */
#include "cycle/machine.h"

#include "fail.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Further kernels count as the last. */
#define MOST_STAGES 32

typedef struct stage {
    char name[64];
    double group_cost; /* SM-cycles that one of its groups takes, or 0 if none has finished */
    double traffic;    /* sectors that it wrote, or that any stage found in its lines */
} stage;

typedef struct pipeline {
    stage stages[MOST_STAGES];
    portion sms[MOST_STAGES], ways[MOST_STAGES];
    uint8_t count;
    uint32_t joined, waiting;   /* a bit for each stage; the latter had groups to place */
    uint64_t sms_due, ways_due; /* the cycles of the next decisions */
} pipeline;

void apportion(const double *weights, uint32_t claimants, uint64_t total, portion *portions) {
    uint64_t count = (uint64_t)__builtin_popcount(claimants), place = 0, given = 0;
    double sum = 0, so_far = 0;
    for (uint32_t left = claimants; left; left &= left - 1)
        sum += weights[__builtin_ctz(left)];
    for (uint32_t left = claimants; left; left &= left - 1) {
        int claimant = __builtin_ctz(left);
        so_far += weights[claimant];
        place++;
        double share = sum > 0 ? so_far / sum : (double)place / (double)count;
        uint64_t end = place + (uint64_t)llround(share * (double)(total - MIN(count, total)));
        portions[claimant] = (portion){given % total, end - given};
        given = end;
    }
}

/* Returns how many of the places are now in a portion that lacked them. */
static uint64_t reapportion(const double *weights, uint32_t claimants, uint64_t total,
                            portion *portions) {
    portion before[MOST_STAGES];
    uint64_t moved = 0;
    memcpy(before, portions, sizeof before);
    apportion(weights, claimants, total, portions);
    for (size_t i = 0; i < MOST_STAGES; i++)
        for (uint64_t at = portions[i].first; portion_has(portions[i], at); at++)
            moved += !portion_has(before[i], at);
    return moved;
}

weir_status stream_open(machine *machine, weir_error *error) {
    pipeline *new = machine->pipeline = calloc(1, sizeof *new);
    if (!new)
        return fail_allocation(error);
    for (size_t i = 0; i < MOST_STAGES; i++) {
        new->sms[i] = (portion){0, machine->gpu->sms};
        new->ways[i] = (portion){0, machine->gpu->l2_ways};
    }
    return WEIR_OK;
}

static uint8_t find_stage(pipeline *pipeline, const char *name) {
    const size_t length = sizeof pipeline->stages->name - 1;
    for (uint8_t i = 0; i < pipeline->count; i++)
        if (!strncmp(pipeline->stages[i].name, name, length))
            return i;
    if (pipeline->count < MOST_STAGES)
        strncpy(pipeline->stages[pipeline->count++].name, name, length);
    return (uint8_t)(pipeline->count - 1);
}

void stream_admit(machine *machine, running_launch *started) {
    static const double equal[MOST_STAGES];
    pipeline *pipeline = machine->pipeline;
    uint32_t joined = pipeline->joined;
    started->stage = find_stage(pipeline, started->launch->grid.kernel->name);
    for (const running_launch *other = machine->launches; other; other = other->next)
        if (other->stage != started->stage)
            pipeline->joined |= 1U << other->stage | 1U << started->stage;
    if (pipeline->joined == joined)
        return;
    apportion(equal, pipeline->joined, machine->gpu->sms, pipeline->sms);
    apportion(equal, pipeline->joined, machine->gpu->l2_ways, pipeline->ways);
    pipeline->sms_due = 0;
}

static uint64_t next_period(const machine *machine) {
    return machine->calendar.now +
           (uint64_t)gpu_cycles(machine->gpu, machine->gpu->stream_period_us * 1e-6);
}

static uint32_t waiting_stages(const machine *machine) {
    uint32_t stages = 0;
    for (const running_launch *running = machine->launches; running; running = running->next)
        stages |= groups_waiting(running) ? 1U << running->stage : 0;
    return stages;
}

/* A backlog is the SM-cycles that a stage's waiting groups will take, or their number until every
 * stage has shown what one takes. */
static void reassign_sms(machine *machine) {
    pipeline *pipeline = machine->pipeline;
    double groups[MOST_STAGES] = {0}, backlogs[MOST_STAGES] = {0};
    bool is_known = true;
    for (const running_launch *running = machine->launches; running; running = running->next) {
        stage *stage = &pipeline->stages[running->stage];
        uint64_t side_by_side = occupancy_of(machine->gpu, &running->launch->grid).groups;
        if (running->retired)
            stage->group_cost =
                (double)running->group_cycles / (double)(running->retired * side_by_side);
        groups[running->stage] += (double)groups_waiting(running);
        backlogs[running->stage] += (double)groups_waiting(running) * stage->group_cost;
        is_known &= stage->group_cost > 0 || !groups_waiting(running);
    }
    pipeline->waiting = waiting_stages(machine);
    pipeline->sms_due = next_period(machine);
    machine->record->policy_events.moved_sms += reapportion(
        is_known ? backlogs : groups, pipeline->waiting, machine->gpu->sms, pipeline->sms);
}

weir_status stream_offer(machine *machine, sm *sm, running_launch *running, weir_error *error) {
    return portion_has(machine->pipeline->sms[running->stage], (uint64_t)(sm - machine->sms))
               ? sm_offer(machine, sm, running, error)
               : WEIR_OK;
}

weir_status stream_dispatch(machine *machine, weir_error *error) {
    const pipeline *pipeline = machine->pipeline;
    do {
        if (waiting_stages(machine) != pipeline->waiting ||
            machine->calendar.now >= pipeline->sms_due)
            reassign_sms(machine);
        TRY(machine_dispatch(machine, error));
    } while (waiting_stages(machine) != pipeline->waiting);
    return WEIR_OK;
}

/* Each period counts half as much as the next. */
static void reassign_ways(machine *machine) {
    pipeline *pipeline = machine->pipeline;
    double traffic[MOST_STAGES];
    for (size_t i = 0; i < MOST_STAGES; i++) {
        traffic[i] = pipeline->stages[i].traffic;
        pipeline->stages[i].traffic /= 2;
    }
    pipeline->ways_due = next_period(machine);
    machine->record->policy_events.moved_ways +=
        reapportion(traffic, pipeline->joined, machine->gpu->l2_ways, pipeline->ways);
}

cache_line *stream_use_l2(machine *machine, tag_cache *part, const request *miss,
                          eviction *evicted) {
    pipeline *pipeline = machine->pipeline;
    if (machine->gpu->l2_sharing == SHARING_STREAM && machine->calendar.now >= pipeline->ways_due)
        reassign_ways(machine);
    uint8_t user = miss->access->owner->stage;
    bool writes = miss->access->instruction->kind != DO_LOAD;
    cache_line *held =
        tags_use_within(part, miss->line.line, miss->line.addresses, pipeline->ways[user], evicted);
    if (!held->present)
        held->stage = user;
    pipeline->stages[held->stage].traffic +=
        __builtin_popcount(miss->line.sectors & (writes ? UINT32_MAX : held->present));
    return held;
}
