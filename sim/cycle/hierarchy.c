/* The way of an access through an SM's L1, its port, a slice of the L2 and back.
 *
 * The L1 keeps only what is loaded. Stores, atomics and volatile loads go past it, and hold a miss
 * register like any miss. An L2 in two parts is reached through the SM's near part, which treats
 * the other's lines in the same way. The L2 writes back, and fetches nothing for a store. A store
 * that evicts dirty sectors waits for them, which is what holds writers to the speed of DRAM. */
#include "cycle/machine.h"

#include <stdlib.h>
#include <string.h>

#define POOL_BLOCK_ITEMS 1024

typedef struct waiter {
    struct waiter *next;
    request *request;
} waiter;

/* A spare item, and the first item of a block, begin with a link to the next. */
static void give_back(void **list, void *item) {
    memcpy(item, list, sizeof *list);
    *list = item;
}

/* Without memory it gives NULL and the run fails, so what is left undone does not matter. */
static void *take_item(machine *machine, item_pool *pool, size_t size) {
    if (!pool->spare) {
        char *block = malloc(POOL_BLOCK_ITEMS * size);
        machine->out_of_memory |= !block;
        if (!block)
            return NULL;
        give_back(&pool->blocks, block);
        for (size_t i = 1; i < POOL_BLOCK_ITEMS; i++)
            give_back(&pool->spare, block + i * size);
    }
    void *item = pool->spare;
    memcpy(&pool->spare, item, sizeof pool->spare);
    return item;
}

void item_pool_free(item_pool *pool) {
    for (void *block; (block = pool->blocks); free(block))
        memcpy(&pool->blocks, block, sizeof block);
}

static uint64_t sectors_in(uint32_t sectors) {
    return (uint64_t)__builtin_popcount(sectors);
}

static void await(machine *machine, request *waiting, request *awaited) {
    waiter *link = take_item(machine, &machine->waiters, sizeof *link);
    if (!link)
        return;
    *link = (waiter){awaited->waiters, waiting};
    awaited->waiters = link;
    waiting->awaited++;
}

static void resume_if_free(machine *machine, request *request) {
    if (request->awaited == 0)
        calendar_add(&machine->calendar, &request->event, request->ready, request->resume);
}

void request_finish(machine *machine, event *event) {
    request *done = (request *)event;
    /* Its line may have been evicted meanwhile. */
    for (request **link = done->filling ? &done->filling->fetches : NULL; link && *link;
         link = &(*link)->next_fetch)
        if (*link == done) {
            *link = done->next_fetch;
            break;
        }
    for (waiter *link; (link = done->waiters); give_back(&machine->waiters.spare, link)) {
        request *waiting = link->request;
        done->waiters = link->next;
        waiting->first_arrival = MIN(waiting->first_arrival, machine->calendar.now);
        waiting->awaited--;
        resume_if_free(machine, waiting);
    }
    give_back(&machine->requests.spare, done);
}

/* A request for the next level, for which `parent` waits unless it is NULL. */
static request *pass_on(machine *machine, request *parent, line_access line) {
    request *child = take_item(machine, &machine->requests, sizeof *child);
    if (!child)
        return NULL;
    *child = (request){.line = line, .access = parent ? parent->access : NULL};
    if (parent)
        await(machine, parent, child);
    return child;
}

/* Makes `reader` wait for the sectors that the line lacks, and returns any new fetch. */
static request *read_line(machine *machine, request *reader, cache_line *held, line_access line) {
    for (request *fetch = held->fetches; fetch; fetch = fetch->next_fetch)
        if (fetch->line.sectors & line.sectors)
            await(machine, reader, fetch);
    line.sectors &= ~held->present;
    request *fetch = line.sectors ? pass_on(machine, reader, line) : NULL;
    if (fetch) {
        fetch->filling = held;
        fetch->next_fetch = held->fetches;
        held->fetches = fetch;
        held->present |= line.sectors;
    }
    return fetch;
}

static double port_cycles(const machine *machine, const request *miss) {
    return (double)(sectors_in(miss->line.sectors) * SECTOR_BYTES) /
           machine->gpu->port_bytes_per_cycle;
}

static void reach_sm(machine *machine, event *event) {
    const request *miss = (request *)event;
    __builtin_prefetch(miss->filling);
    __builtin_prefetch(miss->waiters);
    sm_miss_done(machine, miss->access->slot->sm);
    request_finish(machine, event);
}

static void leave_l2(machine *machine, event *event) {
    const request *miss = (request *)event, *access = miss->access;
    uint64_t start = machine->calendar.now;
    if (access->instruction->output_count)
        start = take_turn(&access->slot->sm->from_l2_free, start, port_cycles(machine, miss));
    calendar_add(&machine->calendar, event, start + machine->gpu->l2_latency / 2, reach_sm);
}

static void write_back(machine *machine, request *cause, eviction evicted) {
    bool waits = cause->access->instruction->kind != DO_LOAD;
    request *write = pass_on(machine, waits ? cause : NULL,
                             (line_access){.line = evicted.line, .sectors = evicted.dirty});
    cause->access->counts->dram_sectors += sectors_in(evicted.dirty);
    if (write) {
        write->access = NULL;
        dram_submit(machine, write);
    }
}

/* Finds or makes the request's line in a part of the L2. */
static cache_line *use_part(machine *machine, request *miss, unsigned part) {
    eviction evicted;
    tag_cache *tags = &machine->l2[part];
    cache_line *held = machine->gpu->l2_sharing != SHARING_MIXED
                           ? stream_use_l2(machine, tags, miss, &evicted)
                           : tags_use(tags, miss->line.line, miss->line.addresses, &evicted);
    if (evicted.dirty)
        write_back(machine, miss, evicted);
    return held;
}

static unsigned home_of(const machine *machine, const request *miss) {
    return home_part(machine->gpu, miss->line.line << machine->line_shift);
}

/* A line has one slice at its home, and another in the other part. */
static void queue_at_slice(machine *machine, request *miss, bool is_home) {
    const gpu *gpu = machine->gpu;
    uint64_t slice = scatter(miss->line.line, gpu->l2_slices);
    double cycles = (double)sectors_in(miss->line.sectors) * sector_cycles(gpu);
    if (is_home)
        cycles += merge_cycles(gpu, miss->access->instruction, miss->line);
    else
        slice = (slice + gpu->l2_slices / 2) % gpu->l2_slices;
    miss->ready = take_turn(&machine->slice_free[slice], machine->calendar.now, cycles);
}

static void reach_home(machine *machine, event *event) {
    request *miss = (request *)event;
    line_access line = miss->line;
    unsigned home = home_of(machine, miss);
    tags_expect(&machine->l2[home], line.line);
    memory_counts *counts = miss->access->counts;
    instruction_kind kind = miss->access->instruction->kind;
    queue_at_slice(machine, miss, true);
    cache_line *held = use_part(machine, miss, home);
    request *fetch = kind == DO_STORE ? NULL : read_line(machine, miss, held, line);
    if (fetch) {
        counts->l2_misses += sectors_in(fetch->line.sectors);
        counts->dram_sectors += sectors_in(fetch->line.sectors);
        dram_submit(machine, fetch);
    }
    if (kind != DO_LOAD) {
        held->present |= line.sectors;
        held->dirty |= line.sectors;
    }
    resume_if_free(machine, miss);
}

/* The crossing is charged on the way out, for both ways. */
static void reach_l2(machine *machine, event *event) {
    request *miss = (request *)event, *crossing = miss;
    const request *access = miss->access;
    instruction_kind kind = access->instruction->kind;
    access->counts->l2_reads += kind != DO_STORE ? sectors_in(miss->line.sectors) : 0;
    access->counts->l2_writes += kind != DO_LOAD ? sectors_in(miss->line.sectors) : 0;
    miss->resume = leave_l2;
    unsigned near = near_part(machine->gpu, (uint64_t)(access->slot->sm - machine->sms));
    if (near == home_of(machine, miss)) {
        reach_home(machine, event);
        return;
    }
    queue_at_slice(machine, miss, false);
    if (uses_copies(access->instruction)) {
        crossing = read_line(machine, miss, use_part(machine, miss, near), miss->line);
        resume_if_free(machine, miss);
        if (!crossing)
            return;
        crossing->resume = request_finish;
    }
    calendar_add(&machine->calendar, &crossing->event,
                 miss->ready + machine->gpu->l2_crossing_latency, reach_home);
}

static void finish_access(machine *machine, event *event) {
    request *access = (request *)event;
    memory_counts *counts = access->counts;
    uint64_t now = machine->calendar.now;
    if (access->instruction->kind == DO_LOAD) {
        counts->loads++;
        counts->load_cycles += now - access->issued;
        counts->spread_loads += access->line_count > 1;
        counts->spread_cycles += access->line_count > 1 ? now - access->first_arrival : 0;
    }
    sm_access_done(machine, access);
    request_finish(machine, event);
}

/* Returns the request for the L2, if the line needs one. */
static request *look_in_l1(machine *machine, request *access, line_access line, uint64_t time) {
    if (!uses_copies(access->instruction))
        return pass_on(machine, access, line);
    eviction clean;
    uint32_t awaited = access->awaited;
    cache_line *held = tags_use(&access->slot->sm->l1, line.line, line.addresses, &clean);
    request *fetch = read_line(machine, access, held, line);
    access->counts->l1_reads += sectors_in(line.sectors);
    access->counts->l1_misses += fetch ? sectors_in(fetch->line.sectors) : 0;
    if (access->awaited == awaited)
        access->first_arrival = MIN(access->first_arrival, time + machine->gpu->l1_latency);
    return fetch;
}

void hierarchy_access(machine *machine, warp_slot *slot, const warp_step *step, uint64_t start,
                      uint32_t cycles) {
    request *access = take_item(machine, &machine->requests, sizeof *access);
    if (!access)
        return;
    *access = (request){.resume = finish_access,
                        .ready = start + cycles - 1 + machine->gpu->l1_latency,
                        .line_count = step->line_count,
                        .access = access,
                        .slot = slot,
                        .age = slot->sm->ages[slot->number],
                        .owner = slot->group->owner,
                        .instruction = step->instruction,
                        .counts = &slot->group->owner->launch->tally.memory,
                        .issued = machine->calendar.now,
                        .first_arrival = UINT64_MAX};
    for (uint32_t i = 0; i < step->line_count; i++)
        tags_expect(&slot->sm->l1, step->lines[i].line);
    for (uint32_t i = 0; i < step->line_count; i++) {
        uint64_t time = start + i * cycles / step->line_count;
        request *miss = look_in_l1(machine, access, step->lines[i], time);
        if (!miss)
            continue;
        slot->sm->misses++;
        /* The port takes a request a cycle, and the bytes of a write. */
        double sending = step->instruction->kind != DO_LOAD ? port_cycles(machine, miss) : 0;
        time = take_turn(&slot->sm->to_l2_free, time, MAX(sending, 1));
        calendar_add(&machine->calendar, &miss->event, time + (machine->gpu->l2_latency + 1) / 2,
                     reach_l2);
    }
    resume_if_free(machine, access);
}
