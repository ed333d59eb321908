/* Each part of the GPU bounds a window's time: a warp's chain of waits, an SM's starts of groups,
 * its units, its port and its miss registers (by Little's law), the L2's slices, and DRAM's buses
 * and row activations. The time is a smooth maximum of the bounds, since queues grow before any one
 * of them is reached. */
#include "sdam/estimate.h"

#include "cycle/costs.h"

#include <math.h>

/* These two and the order of the smooth maximum are fitted. An access issues if one miss register
 * is free, so there are more misses than registers; and a launch's last waits overlap nothing. */
#define OVERSHOOT 16
#define TAIL_WAITS 0.8

/* An event's count, and its expected share that misses the L1, and both caches. */
typedef struct flow {
    double all, past_l1, past_l2;
} flow;

/* A window's traffic, for one design. */
typedef struct traffic {
    flow flows[REUSE_EVENTS];
    double stored_lines, written_sectors;
    double written_back_sectors, written_back_rows;
    double l2_latency; /* of a mean hit, near or far */
} traffic;

/* The bounds on one SM's time. */
typedef struct sm_bounds {
    double starting, path, waiting; /* of a warp */
    double starts, core, memory;    /* throughput */
} sm_bounds;

void design_start(design *design, const gpu *gpu, const profile *profile) {
    *design = (struct design){.gpu = gpu, .profile = profile};
    miss_chances(gpu->l1_bytes / gpu->line_bytes, gpu->l1_ways, design->l1_chances);
    miss_chances(gpu->l2_bytes / gpu->line_bytes, gpu->l2_ways, design->l2_chances);
}

static double share(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static double smooth_maximum(double one, double other) {
    one *= one;
    other *= other;
    return sqrt(sqrt(one * one + other * other));
}

/* Once the L2 is full, new lines push out old ones, which are as dirty as those that it holds. */
static void write_back(design *design, traffic *traffic) {
    uint64_t capacity = design->gpu->l2_bytes / design->gpu->line_bytes;
    double lines = design->l2_lines + traffic->flows[USED_LINES].past_l2;
    design->l2_lines = fmin(lines, (double)capacity);
    double leaving = share(lines - design->l2_lines, lines);
    design->dirty_sectors += traffic->flows[DIRTIED_SECTORS].past_l2;
    design->dirty_rows += traffic->flows[DIRTIED_ROWS].past_l2;
    design->dirty_sectors -= traffic->written_back_sectors = leaving * design->dirty_sectors;
    design->dirty_rows -= traffic->written_back_rows = leaving * design->dirty_rows;
}

static traffic traffic_of(design *design) {
    const profile *profile = design->profile;
    double all[REUSE_EVENTS] = {0}, past_l1[REUSE_EVENTS] = {0}, past_l2[REUSE_EVENTS] = {0};
    for (size_t i = 0; i < profile->listed_count; i++) {
        const reuse_counts *counts = profile->listed[i];
        double l1 = design->l1_chances[counts->reuse.l1];
        double l2 = l1 * design->l2_chances[counts->reuse.l2];
        for (reuse_event event = 0; event < REUSE_EVENTS; event++) {
            all[event] += counts->events[event];
            past_l1[event] += counts->events[event] * l1;
            past_l2[event] += counts->events[event] * l2;
        }
    }
    traffic traffic = {.stored_lines = (double)profile->stored_lines,
                       .written_sectors = (double)profile->written_sectors};
    for (reuse_event event = 0; event < REUSE_EVENTS; event++)
        traffic.flows[event] = (flow){all[event], fmax(past_l1[event], 0), fmax(past_l2[event], 0)};
    write_back(design, &traffic);
    /* dram_latency has the crossings of the misses. */
    const gpu *gpu = design->gpu;
    flow reads = traffic.flows[READ_SECTORS];
    double far_hits = fdim(traffic.flows[CROSSING_SECTORS].past_l2, reads.past_l2 / 2);
    traffic.l2_latency =
        (double)gpu->l2_latency +
        (double)gpu->l2_crossing_latency * fmin(share(far_hits, reads.past_l1 - reads.past_l2), 1);
    return traffic;
}

/* The sum of the latencies of these reads, with no queues. */
static double latency_of(const gpu *gpu, const traffic *traffic, flow reads) {
    return reads.all * (double)gpu->l1_latency +
           reads.past_l1 * (traffic->l2_latency - (double)gpu->l1_latency) +
           reads.past_l2 * ((double)gpu->dram_latency - traffic->l2_latency);
}

/* Of what all SMs share. */
static double shared_bound(const design *design, const traffic *traffic) {
    const gpu *gpu = design->gpu;
    const flow *flows = traffic->flows;
    double slice_sector = sector_cycles(gpu);
    double hottest = 0;
    const slice_load *slices = design->profile->slices;
    for (size_t i = 0; i < gpu->l2_slices; i++)
        hottest = fmax(hottest, (double)slices[i].turns + (double)slices[i].sectors * slice_sector);
    double sectors = flows[READ_SECTORS].past_l1 + flows[CROSSING_SECTORS].past_l2 +
                     traffic->written_sectors + (double)design->profile->crossing_writes;
    double l2 = (sectors * slice_sector + design->profile->merge_cycles) / (double)gpu->l2_slices;
    double buses = (flows[READ_SECTORS].past_l2 + traffic->written_back_sectors) * SECTOR_BYTES /
                   gpu_dram_bytes_per_cycle(gpu);
    /* Reads and writes are taken to come in no order. */
    double reads = flows[READ_LINES].past_l2,
           writes = traffic->written_back_sectors * SECTOR_BYTES / (double)gpu->line_bytes;
    buses += 2 * share(reads * writes, reads + writes) * gpu_cycles(gpu, gpu->dram_turn_ns * 1e-9) /
             (double)gpu->dram_channels;
    double activation_ns = fmax(gpu->dram_activate_ns, gpu->dram_row_ns / (double)gpu->dram_banks);
    double activations = (flows[READ_ROWS].past_l2 + traffic->written_back_rows) *
                         gpu_cycles(gpu, activation_ns * 1e-9) / (double)gpu->dram_channels;
    return smooth_maximum(fmax(l2, hottest), smooth_maximum(buses, activations));
}

static double store_latency(const gpu *gpu) {
    return (double)(gpu->l2_latency + mean_crossing(gpu));
}

/* An SM's lines are taken to fare like all the others. */
static sm_bounds bounds_of(const gpu *gpu, const traffic *traffic, const sm_work *work,
                           sm_lines lines) {
    const flow *flows = traffic->flows;
    double reads = share((double)lines.read, flows[READ_LINES].all);
    double stores = share((double)lines.written, traffic->stored_lines);
    uint64_t busiest = work->all_lanes + work->some_lanes;
    for (execution_unit unit = 0; unit < UNIT_LOCAL; unit++)
        busiest = MAX(busiest, work->unit_cycles[unit]);
    double pipeline = (double)(lines.cycles + work->unit_cycles[UNIT_LOCAL]);
    double port = fmax(reads * flows[READ_SECTORS].past_l1, stores * traffic->written_sectors) *
                  SECTOR_BYTES / gpu->port_bytes_per_cycle;
    port = fmax(port, reads * flows[READ_LINES].past_l1 + (double)lines.written);
    flow misses = {flows[READ_LINES].past_l1, flows[READ_LINES].past_l1, flows[READ_LINES].past_l2};
    double held =
        reads * latency_of(gpu, traffic, misses) + (double)lines.written * store_latency(gpu);
    double registers = (double)gpu->l1_miss_registers + OVERSHOOT;
    return (sm_bounds){
        .starting = work->starting,
        .starts = (double)work->new_groups * gpu->group_start_interval,
        .path = work->path_cycles,
        .waiting = work->waits * share(latency_of(gpu, traffic, flows[WAITS]), flows[WAITS].all),
        .core =
            fmax((double)busiest / (double)gpu->schedulers, (double)work->unit_cycles[UNIT_LOCAL]),
        .memory = fmax(fmax(pipeline, port), held / registers)};
}

static double time_of(sm_bounds bounds) {
    return smooth_maximum(
        bounds.starting + bounds.path + bounds.waiting,
        smooth_maximum(bounds.starts, smooth_maximum(bounds.core, bounds.memory)));
}

/* The chance that any of some warps waits for memory, if each does so for a share of the time. */
static double any_waits(double waiting, double warps) {
    return 1 - pow(1 - waiting, warps);
}

/* The share of the time in which all of some warps wait to start. */
static double starting_share(sm_bounds bounds, double busy, double warps) {
    double each = fmax(bounds.starting, bounds.starts - bounds.path - bounds.waiting);
    return pow(fmin(share(each, busy), 1), warps);
}

static uint64_t take_share(uint64_t *left, double share) {
    uint64_t taken = MIN(*left, (uint64_t)((double)*left * share + 0.5));
    *left -= taken;
    return taken;
}

/* The SM has warps for `busy` of the window's cycles, which wait for a share of them. */
static sm_usage usage_of(const gpu *gpu, const sm_work *work, sm_bounds bounds, uint64_t cycles,
                         double busy, double waiting) {
    double schedulers = (double)gpu->schedulers;
    double resident = share((double)work->resident_warps, (double)work->rounds);
    double running = share((double)work->running_warps, (double)work->rounds);
    sm_usage usage = {.warp_cycles = (uint64_t)(busy * resident)};
    uint64_t *causes = usage.causes;
    causes[CAUSE_ALL_LANES] = work->all_lanes;
    causes[CAUSE_SOME_LANES] = work->some_lanes;
    uint64_t left = cycles * gpu->schedulers - work->all_lanes - work->some_lanes;
    double empty = (double)cycles * schedulers - busy * fmin(resident, schedulers);
    double blocked = busy * (fmin(resident, schedulers) - fmin(running, schedulers));
    causes[CAUSE_NO_WARPS] = take_share(&left, share(fmax(empty, 0), (double)left));
    causes[CAUSE_BARRIER] = take_share(&left, share(blocked, (double)left));
    causes[CAUSE_GROUP_START] =
        take_share(&left, starting_share(bounds, busy, fmax(running / schedulers, 1)));
    uint64_t memory = take_share(&left, any_waits(waiting, fmax(running / schedulers, 1)));
    causes[bounds.memory > bounds.path + bounds.waiting ? CAUSE_MEMORY_FULL : CAUSE_MEMORY_WAIT] =
        memory;
    causes[bounds.core > bounds.path ? CAUSE_UNIT_BUSY : CAUSE_RESULT_WAIT] = left;
    return usage;
}

/* Queues beyond the SMs make every latency `stretch` times as long. */
static void add_traffic(const design *design, const traffic *traffic, double stretch,
                        estimate *total) {
    const flow *flows = traffic->flows, sectors = flows[READ_SECTORS];
    double uncached = (double)design->profile->uncached_sectors;
    double later_lines = (double)design->profile->spread_cycles;
    total->l1_reads += sectors.all - uncached;
    total->l1_misses += fmax(sectors.past_l1 - uncached, 0);
    total->l2_reads += sectors.past_l1;
    total->l2_misses += sectors.past_l2;
    total->l2_writes += traffic->written_sectors;
    total->dram_sectors += sectors.past_l2 + traffic->written_back_sectors;
    total->dram_requests += flows[READ_LINES].past_l2;
    total->row_hits += fmax(flows[READ_LINES].past_l2 - flows[READ_ROWS].past_l2, 0);
    total->loads += flows[LOADS].all;
    total->load_cycles += stretch * latency_of(design->gpu, traffic, flows[LOADS]) + later_lines;
    total->spread_loads += (double)design->profile->spread_loads;
    total->spread_cycles +=
        stretch * latency_of(design->gpu, traffic, flows[SPREADS]) + later_lines;
}

uint64_t estimate_window(design *design, const window *window, estimate *total, sm_usage *usage) {
    const gpu *gpu = design->gpu;
    traffic traffic = traffic_of(design);
    double slowest = 0, mean = 0;
    uint64_t most_issued = 0;
    for (size_t sm = 0; sm < gpu->sms; sm++) {
        const sm_work *work = &window->sms[sm];
        double time = time_of(bounds_of(gpu, &traffic, work, design->profile->sms[sm]));
        slowest = fmax(slowest, time);
        mean += time / (double)gpu->sms;
        most_issued = MAX(most_issued, work->all_lanes + work->some_lanes);
    }
    double pace = window->balanced ? mean : slowest;
    double time = smooth_maximum(pace, shared_bound(design, &traffic));
    time += window->last ? TAIL_WAITS * share(latency_of(gpu, &traffic, traffic.flows[WAITS]),
                                              traffic.flows[WAITS].all)
                         : 0;
    time += window->last && traffic.stored_lines > 0 ? store_latency(gpu) : 0;
    uint64_t cycles = MAX((uint64_t)ceil(time), divide_up(most_issued, gpu->schedulers));
    uint64_t opening = window->first ? gpu->group_start_latency : 0; /* overlaps nothing */
    total->cycles += (double)(opening + cycles);
    add_traffic(design, &traffic, share(time, pace), total);

    for (size_t sm = 0; sm < gpu->sms; sm++) {
        const sm_work *work = &window->sms[sm];
        sm_bounds bounds = bounds_of(gpu, &traffic, work, design->profile->sms[sm]);
        double busy = (double)cycles * (window->balanced ? 1 : share(time_of(bounds), slowest));
        double otherwise = fmax(bounds.starting + bounds.path, fmax(bounds.core, bounds.starts));
        double waiting = bounds.waiting > 0 ? fmax(bounds.waiting, busy - otherwise) : 0;
        waiting = fmin(share(waiting, busy), 1);
        double stores = share((double)design->profile->sms[sm].written * store_latency(gpu), busy);
        double loading =
            any_waits(waiting, share((double)work->running_warps, (double)work->rounds));
        double memory_cycles =
            busy * (1 - (1 - loading) * exp(-stores)); /* by Little and Poisson */
        total->memory_cycles += memory_cycles;
        if (usage) {
            usage[sm] = usage_of(gpu, work, bounds, cycles, busy, waiting);
            usage[sm].memory_cycles = (uint64_t)(memory_cycles + 0.5);
            usage[sm].causes[work->rounds ? CAUSE_GROUP_START : CAUSE_NO_WARPS] +=
                opening * gpu->schedulers;
        }
    }
    return opening + cycles;
}
