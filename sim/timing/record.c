/* Adding up launches, and keeping each SM's usage over time in a fixed number of intervals. */
#include "timing/record.h"

#include "arithmetic.h"
#include "fail.h"

#include <math.h>
#include <stdlib.h>

#define FIRST_INTERVAL_CYCLES 64
#define REGISTER_GRANULE 8

/* For a struct that is nothing but 64-bit counts. */
static void add_counts(void *to, const void *from, size_t bytes, double scale) {
    for (size_t i = 0; i < bytes / sizeof(uint64_t); i++) {
        double added = (double)((const uint64_t *)from)[i] * scale + 0.5;
        ((uint64_t *)to)[i] += (uint64_t)added;
    }
}

void usage_add(sm_usage *to, const sm_usage *from, double scale) {
    add_counts(to, from, sizeof *to, scale);
}

static void work_add(work_counts *to, const work_counts *from, double scale) {
    add_counts(to, from, sizeof *to, scale);
}

void memory_add(memory_counts *to, const memory_counts *from, double scale) {
    add_counts(to, from, sizeof *to, scale);
}

void usage_fit(sm_usage *usage, uint64_t slots) {
    sm_usage fitted = {0};
    uint64_t total = 0, so_far = 0, given = 0;
    for (cause cause = 0; cause < CAUSES; cause++)
        total += usage->causes[cause];
    double scale = total ? (double)slots / (double)total : 0;
    usage_add(&fitted, usage, scale);
    /* Rounding the running sum, not each part, loses nothing. */
    for (cause cause = 0; cause < CAUSES && total; cause++) {
        so_far += usage->causes[cause];
        fitted.causes[cause] =
            (so_far == total ? slots : (uint64_t)((double)so_far * scale)) - given;
        given += fitted.causes[cause];
    }
    fitted.causes[CAUSE_NO_WARPS] += slots - given;
    *usage = fitted;
}

occupancy occupancy_of(const gpu *gpu, const grid *grid) {
    uint64_t registers =
        MIN(round_up(grid->kernel->registers, REGISTER_GRANULE), gpu->thread_registers);
    const struct {
        const char *name;
        uint64_t groups;
    } limits[] = {{"warps", gpu->sm_warps / grid->group_warps},
                  {"groups", gpu->sm_groups},
                  {"registers", gpu->sm_registers / (registers * WARP_LANES * grid->group_warps)},
                  {"local_memory", gpu->sm_local_bytes / MAX(grid->local_bytes, 1)}};
    size_t least = 0;
    for (size_t i = 1; i < LENGTH(limits); i++)
        least = limits[i].groups < limits[least].groups ? i : least;
    return (occupancy){(uint32_t)limits[least].groups, (uint32_t)registers, limits[least].name};
}

weir_status record_open(record *opened, const gpu *gpu, weir_error *error) {
    *opened = (record){.gpu = gpu,
                       .sms = calloc(gpu->sms, sizeof(sm_usage)),
                       .intervals = calloc(RECORD_INTERVALS * gpu->sms, sizeof(sm_usage)),
                       .interval_cycles = FIRST_INTERVAL_CYCLES};
    return opened->sms && opened->intervals ? WEIR_OK : fail_allocation(error);
}

void record_free(record *freed) {
    for (size_t i = 0; i < freed->kernel_count; i++)
        free(freed->kernels[i].name);
    free(freed->kernels);
    free(freed->sms);
    free(freed->intervals);
    *freed = (record){0};
}

static void join_intervals(record *record) {
    size_t sms = record->gpu->sms;
    for (size_t at = sms; at < RECORD_INTERVALS * sms; at++) {
        usage_add(&record->intervals[at / sms / 2 * sms + at % sms], &record->intervals[at], 1);
        record->intervals[at] = (sm_usage){0};
    }
    record->interval_cycles *= 2;
}

sm_usage record_span(record *record, uint64_t cycles, const sm_usage *sms) {
    size_t count = record->gpu->sms;
    uint64_t end = record->run.cycles + cycles;
    while (end > RECORD_INTERVALS * record->interval_cycles)
        join_intervals(record);
    for (uint64_t from = record->run.cycles, to = 0; from < end; from = to) {
        uint64_t interval = from / record->interval_cycles;
        to = MIN(end, (interval + 1) * record->interval_cycles);
        for (size_t sm = 0; sm < count; sm++)
            usage_add(&record->intervals[interval * count + sm], &sms[sm],
                      (double)(to - from) / (double)cycles);
    }
    sm_usage sum = {0};
    for (size_t sm = 0; sm < count; sm++) {
        usage_add(&record->sms[sm], &sms[sm], 1);
        usage_add(&sum, &sms[sm], 1);
    }
    record->run.cycles = end;
    usage_add(&record->run.usage, &sum, 1);
    return sum;
}

static void add_events(tally *to, const tally *from) {
    work_add(&to->work, &from->work, 1);
    memory_add(&to->memory, &from->memory, 1);
    to->untimed_instructions += from->untimed_instructions;
    to->followed_instructions += from->followed_instructions;
}

weir_status record_launch(record *record, const grid *grid, const tally *tally, weir_error *error) {
    size_t number = 0;
    while (number < record->kernel_count &&
           strcmp(record->kernels[number].name, grid->kernel->name) != 0)
        number++;
    if (number == record->kernel_count) {
        kernel_record *more = realloc(record->kernels, (number + 1) * sizeof *more);
        if (!more)
            return fail_allocation(error);
        record->kernels = more;
        more[number] = (kernel_record){.name = strdup(grid->kernel->name)};
        if (!more[number].name)
            return fail_allocation(error);
        record->kernel_count++;
    }
    kernel_record *kernel = &record->kernels[number];
    kernel->launches++;
    kernel->groups += grid->group_count;
    kernel->occupancy = occupancy_of(record->gpu, grid);
    kernel->local_bytes = grid->local_bytes;
    if (2 * grid->group_count < record->gpu->sms * kernel->occupancy.groups)
        record->small_cycles += tally->cycles;
    kernel->tally.cycles += tally->cycles;
    usage_add(&kernel->tally.usage, &tally->usage, 1);
    add_events(&kernel->tally, tally);
    add_events(&record->run, tally);
    /* A kernel's launches err the same way, and different kernels independently. */
    kernel->tally.cycle_error += tally->cycle_error;
    record->run.cycle_error = 0;
    for (size_t i = 0; i < record->kernel_count; i++)
        record->run.cycle_error =
            hypot(record->run.cycle_error, record->kernels[i].tally.cycle_error);
    return WEIR_OK;
}
