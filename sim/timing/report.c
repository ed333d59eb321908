/* The record as JSON: counts become states, rates and energy. weir_sim.h lists the keys. */
#include "timing/record.h"

#include "arithmetic.h"

enum { FULLY_ACTIVE, PARTIAL_ACTIVE, IDLE, MEMORY_STALL, CORE_STALL, STATES };

static const char *const state_keys[STATES] = {"fully_active", "partial_active", "idle",
                                               "memory_stall", "core_stall"};

static const struct {
    const char *key;
    unsigned state;
    const char *sentence;
} causes[CAUSES] = {
    {"all_lanes", FULLY_ACTIVE,
     "The SMs are busy with all 32 lanes: only fewer instructions would be faster."},
    {"some_lanes", PARTIAL_ACTIVE,
     "Warps run with lanes switched off, by divergent branches or by groups that do not fill "
     "them."},
    {"no_warps", IDLE,
     "Schedulers have no warps: there is too little parallel work, or it is uneven."},
    {"group_start", IDLE, "Schedulers wait for groups to start: each group does too little work."},
    {"barrier", IDLE, "Warps wait at barriers for the rest of their group."},
    {"memory_wait", MEMORY_STALL,
     "Warps wait for global memory, and too few others are ready to hide its latency."},
    {"memory_full", MEMORY_STALL,
     "The memory system is full: warps ask for more cache lines than it can serve."},
    {"result_wait", CORE_STALL,
     "Instructions wait for the results of earlier ones, and too few other warps are ready."},
    {"unit_busy", CORE_STALL, "Ready warps queue for a busy arithmetic unit or for local memory."}};

static double ratio(uint64_t part, uint64_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

/* These three take over what they are given, and give NULL if any of it is NULL. */
static json_t *kept_unless(int failed, json_t *value) {
    if (failed)
        json_decref(value);
    return failed ? NULL : value;
}

static json_t *with(json_t *object, const char *key, json_t *value) {
    return kept_unless(json_object_set_new(object, key, value), object);
}

static json_t *followed_by(json_t *array, json_t *value) {
    return kept_unless(json_array_append_new(array, value), array);
}

static json_t *with_count(json_t *object, const char *key, uint64_t count) {
    return with(object, key, json_integer((json_int_t)count));
}

static json_t *with_real(json_t *object, const char *key, double value) {
    return with(object, key, json_real(value));
}

static uint64_t state_cycles(const sm_usage *usage, unsigned state) {
    uint64_t cycles = 0;
    for (cause cause = 0; cause < CAUSES; cause++)
        cycles += causes[cause].state == state ? usage->causes[cause] : 0;
    return cycles;
}

static unsigned main_state(const sm_usage *usage) {
    unsigned largest = IDLE;
    for (unsigned state = 0; state < STATES; state++)
        largest = state_cycles(usage, state) > state_cycles(usage, largest) ? state : largest;
    return largest;
}

static json_t *describe_states(const sm_usage *usage) {
    json_t *states = json_object();
    for (unsigned state = 0; state < STATES; state++)
        states = with_count(states, state_keys[state], state_cycles(usage, state));
    return states;
}

static json_t *with_causes(json_t *figures, const sm_usage *usage) {
    json_t *all = json_object();
    unsigned state = main_state(usage);
    cause largest = CAUSES;
    for (cause cause = 0; cause < CAUSES; cause++) {
        all = with_count(all, causes[cause].key, usage->causes[cause]);
        if (causes[cause].state == state &&
            (largest == CAUSES || usage->causes[cause] > usage->causes[largest]))
            largest = cause;
    }
    figures = with(with(figures, "states", describe_states(usage)), "causes", all);
    figures = with(figures, "main_state", json_string(state_keys[state]));
    return with(figures, "main_cause", json_string(causes[largest].sentence));
}

/* What a run spends outside its kernels' own counts. */
typedef struct overhead {
    uint64_t powered_cycles, link_bytes, copied_bytes;
} overhead;

static json_t *with_energy(json_t *figures, const gpu *gpu, const tally *tally, overhead overhead) {
    const work_counts *work = &tally->work;
    const memory_counts *memory = &tally->memory;
    const double sector_bits = 8 * SECTOR_BYTES, pass_bits = 32 * WARP_LANES;
    const struct {
        const char *key;
        double picojoules;
    } parts[] = {
        {"front_end",
         (double)(work->instructions - tally->followed_instructions) * gpu->front_end_pj +
             (double)tally->followed_instructions * gpu->buddy_pj},
        {"lanes", (double)work->operations[UNIT_INTEGER] * gpu->integer_pj +
                      (double)work->operations[UNIT_FLOAT] * gpu->float_pj +
                      (double)work->operations[UNIT_DOUBLE] * gpu->double_pj +
                      (double)work->operations[UNIT_SPECIAL] * gpu->special_pj},
        {"registers", (double)work->register_words * gpu->register_pj},
        {"caches",
         ((double)work->sectors * sector_bits + (double)work->local_passes * pass_bits) *
                 gpu->l1_pj_per_bit +
             (double)(memory->l2_reads + memory->l2_writes) * sector_bits * gpu->l2_pj_per_bit},
        {"dram", ((double)memory->dram_sectors * sector_bits + 8 * (double)overhead.copied_bytes) *
                     gpu->dram_pj_per_bit},
        {"link", 8 * (double)overhead.link_bytes * gpu->link_pj_per_bit},
        {"static", gpu_seconds(gpu, overhead.powered_cycles) * gpu->static_watts * 1e12}};
    json_t *energy = json_object();
    double joules = 0;
    for (size_t i = 0; i < LENGTH(parts); i++) {
        energy = with_real(energy, parts[i].key, parts[i].picojoules * 1e-12);
        joules += parts[i].picojoules * 1e-12;
    }
    return with(with_real(figures, "joules", joules), "energy", energy);
}

static json_t *with_figures(json_t *figures, const gpu *gpu, const tally *tally,
                            overhead overhead) {
    const work_counts *work = &tally->work;
    const memory_counts *memory = &tally->memory;
    const struct {
        const char *key;
        double value;
    } rates[] = {
        {"occupancy", ratio(tally->usage.warp_cycles, tally->cycles * gpu->sms * gpu->sm_warps)},
        {"lane_use", ratio(work->lanes, work->instructions * WARP_LANES)},
        {"coalescing", ratio(work->useful_bytes, work->sectors * SECTOR_BYTES)},
        {"l1_miss_rate", ratio(memory->l1_misses, memory->l1_reads)},
        {"l2_miss_rate", ratio(memory->l2_misses, memory->l2_reads)},
        {"row_hit_rate", ratio(memory->row_hits, memory->dram_requests)},
        {"load_latency", ratio(memory->load_cycles, memory->loads)},
        {"latency_divergence", ratio(memory->spread_cycles, memory->spread_loads)},
        {"share_followed", ratio(tally->followed_instructions, work->instructions)},
        {"share_timed", 1 - ratio(tally->untimed_instructions, work->instructions)},
        {"cycles_error", tally->cycle_error * ratio(1, tally->cycles)}};
    figures = with_count(figures, "cycles", tally->cycles);
    figures = with_count(figures, "warp_instructions", work->instructions);
    figures = with_count(figures, "memory_cycles", divide_up(tally->usage.memory_cycles, gpu->sms));
    figures = with_count(figures, "dram_bytes", memory->dram_sectors * SECTOR_BYTES);
    for (size_t i = 0; i < LENGTH(rates); i++)
        figures = with_real(figures, rates[i].key, rates[i].value);
    return with_energy(with_causes(figures, &tally->usage), gpu, tally, overhead);
}

static json_t *describe_kernels(const record *record) {
    json_t *kernels = json_array();
    for (size_t i = 0; i < record->kernel_count; i++) {
        const kernel_record *kernel = &record->kernels[i];
        json_t *about = with(json_object(), "name", json_string(kernel->name));
        about = with_count(about, "launches", kernel->launches);
        about = with_count(about, "groups", kernel->groups);
        about = with_count(about, "registers", kernel->occupancy.registers);
        about = with_count(about, "local_bytes", kernel->local_bytes);
        about = with(about, "occupancy_limit", json_string(kernel->occupancy.limit));
        overhead own = {.powered_cycles = kernel->tally.cycles};
        kernels = followed_by(kernels, with_figures(about, record->gpu, &kernel->tally, own));
    }
    return kernels;
}

static size_t interval_count(const record *record) {
    return divide_up(record->run.cycles, record->interval_cycles);
}

static json_t *describe_sms(const record *record) {
    json_t *sms = json_array();
    for (size_t sm = 0; sm < record->gpu->sms; sm++) {
        char digits[RECORD_INTERVALS + 1] = "";
        for (size_t i = 0; i < interval_count(record); i++)
            digits[i] = (char)('0' + main_state(&record->intervals[i * record->gpu->sms + sm]));
        json_t *about = with(json_object(), "states", describe_states(&record->sms[sm]));
        sms = followed_by(sms, with(about, "timeline", json_string(digits)));
    }
    return sms;
}

static double share_of_interval(const record *record, size_t interval, unsigned state) {
    uint64_t part = 0, whole = 0;
    for (size_t sm = 0; sm < record->gpu->sms; sm++) {
        const sm_usage *usage = &record->intervals[interval * record->gpu->sms + sm];
        part += state_cycles(usage, state);
        for (cause cause = 0; cause < CAUSES; cause++)
            whole += usage->causes[cause];
    }
    return ratio(part, whole);
}

static json_t *describe_timeline(const record *record) {
    json_t *states = json_object();
    for (unsigned state = 0; state < STATES; state++) {
        json_t *shares = json_array();
        for (size_t i = 0; i < interval_count(record); i++)
            shares = followed_by(shares, json_real(share_of_interval(record, i, state)));
        states = with(states, state_keys[state], shares);
    }
    return with(with_count(json_object(), "interval_cycles", record->interval_cycles), "states",
                states);
}

static json_t *describe_policy_events(const policy_events *events) {
    json_t *counts = with_count(json_object(), "groupings", events->groupings);
    counts = with_count(counts, "ungroupings", events->ungroupings);
    counts = with_count(counts, "preemptions", events->preemptions);
    counts = with_count(counts, "moved_sms", events->moved_sms);
    return with_count(counts, "moved_ways", events->moved_ways);
}

/* What compare-hardware finds for all its rows. docs/simulator.md gives them by benchmark. */
static json_t *describe_hardware_error(void) {
    return json_pack("{si sf sf}", "measurements", 130, "median", 1.04, "worst", 1.28);
}

static json_t *with_time(json_t *report, const record *record) {
    static const char *const keys[ACTIVITIES] = {"kernels", "copies", "transfers", "launch_delays",
                                                 "transfer_delays"};
    const uint64_t *cycles = record->activities;
    json_t *time = json_object();
    for (activity activity = 0; activity < ACTIVITIES; activity++)
        time = with_real(time, keys[activity], gpu_seconds(record->gpu, cycles[activity]));
    uint64_t launches = 0;
    for (size_t i = 0; i < record->kernel_count; i++)
        launches += record->kernels[i].launches;
    report = with_count(with(report, "time", time), "launches", launches);
    report = with_count(report, "transfers", record->transfers);
    uint64_t unfilled = MIN(record->small_cycles, cycles[ACTIVITY_KERNELS]) +
                        cycles[ACTIVITY_LAUNCH_DELAYS] + cycles[ACTIVITY_TRANSFER_DELAYS];
    return with_real(report, "share_unfilled", ratio(unfilled, record->elapsed));
}

json_t *record_report(const record *record) {
    const gpu *gpu = record->gpu;
    json_t *report = with(json_object(), "gpu", json_string(gpu->name));
    report = with_count(report, "sms", gpu->sms);
    report = with_count(report, "schedulers", gpu->schedulers);
    report = with_real(report, "clock_mhz", gpu->clock_mhz);
    report = with_real(report, "seconds", gpu_seconds(gpu, record->elapsed));
    report = with_real(report, "kernel_seconds", gpu_seconds(gpu, record->run.cycles));
    report = with_real(report, "link_seconds", gpu_seconds(gpu, record->link_cycles));
    report = with_count(report, "link_bytes", record->link_bytes);
    report = with_time(with_count(report, "pageable_bytes", record->pageable_bytes), record);
    report = with_real(report, "share_simulated", 1);
    report = with(report, "hardware_error", describe_hardware_error());
    report = with_figures(report, gpu, &record->run,
                          (overhead){record->elapsed, record->link_bytes, record->copied_bytes});
    report = with(report, "policy_events", describe_policy_events(&record->policy_events));
    report = with(report, "kernels", describe_kernels(record));
    report = with(report, "per_sm", describe_sms(record));
    return with(report, "timeline", describe_timeline(record));
}
