/* Timing a share of a launch's groups on the same share of the GPU.
 *
 * First every group runs without timing, which gives the results, each group's work, and who
 * brought what into the L2. One group is drawn from each stratum of work, and those are replayed on
 * a *scale model*: fewer SMs, as full as ever, with their share of the L2's and DRAM's bandwidth.
 * It takes as long as the whole GPU would, but for what `extrapolate` corrects. */
#include "cycle/model.h"

#include "fail.h"

#include <math.h>
#include <stdlib.h>

typedef struct sampler {
    const timing_setup *setup;
    whole_gpu *whole;
    gpu small;
    record small_record;
    machine *scale_model;
    uint64_t groups_before; /* in earlier launches, so that every group has its own serial */
    uint64_t draws;
} sampler;

typedef struct group_work {
    uint64_t number, work;
} group_work;

typedef struct survey {
    sampler *sampler;
    timed_launch *launch;
    work_group *group;
    group_work *groups;
    uint64_t *work; /* by group: its instructions, and the lines that they access */
    uint64_t total_work;
    bool *is_chosen;
    uint64_t *chosen, *cycles; /* of the sample, in the launch's order */
    uint64_t chosen_count, chosen_work;
    sm_usage *usage;       /* room for each SM's */
    uint64_t first_wave;   /* how many groups the whole GPU starts at once */
    uint64_t *waits_for;   /* by group: of their warps, for lines that it brings */
    uint64_t *slice_turns; /* of atomics, at each slice of the L2 */
} survey;

/* A line's `filler` is its group's serial, above these bits of the steps that its warp had left. */
#define STEP_BITS 16

static uint64_t share_of(uint64_t count, double share) {
    return MAX((uint64_t)llround((double)count * share), 1);
}

static weir_status open_sampler(const timing_setup *setup, void **state, weir_error *error) {
    sampler *new = *state = calloc(1, sizeof *new);
    if (!new)
        return fail_allocation(error);
    void *whole = NULL;
    weir_status status = cycle_model.open(setup, &whole, error);
    *new = (sampler){.setup = setup, .whole = whole, .small = *setup->gpu};
    TRY(status);
    gpu *small = &new->small;
    small->sms = share_of(small->sms, setup->options.sample);
    double share = (double)small->sms / (double)setup->gpu->sms;
    small->l2_slices = share_of(small->l2_slices, share);
    small->l2_bytes_per_cycle *= share;
    small->dram_channels = share_of(small->dram_channels, share);
    small->dram_gb_per_second *= share;
    small->dram_activate_ns *=
        (double)small->dram_channels / ((double)setup->gpu->dram_channels * share);
    return machine_open(setup, small, &new->small_record, new->whole->l2, &new->scale_model, error);
}

static void close_sampler(void *state) {
    sampler *sampler = state;
    machine_close(sampler->scale_model);
    record_free(&sampler->small_record);
    if (sampler->whole)
        cycle_model.close(sampler->whole);
    free(sampler);
}

static cache_line *bring(tag_cache *part, line_access line, uint64_t mark) {
    eviction evicted;
    cache_line *held = tags_use(part, line.line, line.addresses, &evicted);
    if (line.sectors & ~held->present)
        held->filler = mark;
    held->present |= line.sectors;
    return held;
}

/* Groups that start together and read the same new lines at the same step all wait for them. */
static void note_access(void *data, const warp *warp, const warp_step *step) {
    survey *survey = data;
    const sampler *sampler = survey->sampler;
    const gpu *gpu = sampler->setup->gpu;
    instruction_kind kind = step->instruction->kind;
    uint64_t number = warp->group->number, serial = sampler->groups_before + number + 1;
    uint64_t mark = serial << STEP_BITS | warp->steps_left % (1U << STEP_BITS);
    bool shared = kind == DO_LOAD && number < survey->first_wave;
    uint64_t filler = 0; /* as a group of this launch, and vast if it is none */
    survey->work[number] += step->line_count;
    for (const line_access *line = step->lines; line < step->lines + step->line_count; line++) {
        unsigned home = home_part(gpu, line->line << sampler->scale_model->line_shift);
        unsigned near = near_part(gpu, number % gpu->sms);
        if (near != home && uses_copies(step->instruction))
            bring(&sampler->whole->l2[near], *line, mark);
        cache_line *held = bring(&sampler->whole->l2[home], *line, mark);
        filler = (held->filler >> STEP_BITS) - sampler->groups_before - 1;
        shared &= filler < number && (held->filler ^ mark) % (1U << STEP_BITS) == 0;
        held->dirty |= kind == DO_LOAD ? 0 : line->sectors;
        if (kind == DO_ATOMIC)
            survey->slice_turns[scatter(line->line, gpu->l2_slices)] +=
                line->lanes - line->addresses + 1U;
    }
    if (shared)
        survey->waits_for[filler]++;
}

static weir_status run_untimed(survey *survey, weir_error *error) {
    work_counts *counts = &survey->launch->tally.work;
    for (uint64_t number = 0; number < survey->launch->grid.group_count; number++) {
        uint64_t before = counts->instructions;
        TRY(timing_check_cancelled(survey->sampler->setup, error));
        group_start(survey->group, number);
        TRY(group_run(survey->group, survey->sampler->scale_model->line_shift, note_access, survey,
                      counts, error));
        survey->work[number] += counts->instructions - before;
        survey->total_work += survey->work[number];
        survey->groups[number] = (group_work){number, survey->work[number]};
    }
    return WEIR_OK;
}

static int heavier_first(const void *left, const void *right) {
    const group_work *a = left, *b = right;
    return a->work != b->work ? (a->work < b->work ? 1 : -1)
                              : (a->number > b->number) - (a->number < b->number);
}

/* The heaviest group stands for its stratum, since it alone may decide when the launch ends. */
static void draw_sample(survey *survey) {
    sampler *sampler = survey->sampler;
    uint64_t count = survey->launch->grid.group_count;
    uint64_t strata = divide_up(count * sampler->small.sms, sampler->setup->gpu->sms);
    qsort(survey->groups, count, sizeof *survey->groups, heavier_first);
    for (uint64_t stratum = 0; stratum < strata; stratum++) {
        uint64_t first = stratum * count / strata, size = (stratum + 1) * count / strata - first;
        uint64_t draw = mix_bits(mix_bits(sampler->setup->options.seed + 1) + ++sampler->draws);
        survey
            ->is_chosen[survey->groups[stratum ? first + ((draw >> 32) * size >> 32) : 0].number] =
            true;
    }
    for (uint64_t number = 0; number < count; number++)
        if (survey->is_chosen[number]) {
            survey->chosen[survey->chosen_count++] = number;
            survey->chosen_work += survey->work[number];
        }
}

/* The sample must miss again where it missed, and find what the other groups brought. */
static void drop_own_lines(const survey *survey, tag_cache *l2) {
    uint64_t before = survey->sampler->groups_before;
    for (uint64_t place = 0; place < l2->sets * l2->ways; place++) {
        uint64_t serial = l2->lines[place].filler >> STEP_BITS;
        if (serial > before && survey->is_chosen[serial - before - 1])
            tags_drop_at(l2, place);
    }
}

static weir_status run_timed(machine *machine, timed_launch *launch, group_choice choice,
                             weir_error *error) {
    uint64_t cycles = UINT64_MAX;
    TRY(machine_start(machine, launch, choice, error));
    return machine_advance(machine, &cycles, error);
}

/* The relative deviation of a group's time, from how neighbours differ for their work. */
static double relative_deviation(const survey *survey) {
    double differences = 0, times = 0;
    for (uint64_t i = 1; i < survey->chosen_count; i++) {
        double work = (double)survey->work[survey->chosen[i]],
               other = (double)survey->work[survey->chosen[i - 1]], least = fmin(work, other);
        double time = (double)survey->cycles[i] / work * least,
               before = (double)survey->cycles[i - 1] / other * least;
        differences += (time - before) * (time - before) / 2;
        times += time * before;
    }
    return sqrt(differences / fmax(times, 1));
}

/* A launch ends with the slowest of the groups that run together, and the slowest of n is about
 * sqrt(2 ln n) deviations out. The whole GPU has more of them than the scale model. */
static double straggler_cycles(const survey *survey, uint64_t small_wave) {
    uint64_t longest = 0;
    for (uint64_t i = 0; i < survey->chosen_count; i++)
        longest = MAX(longest, survey->cycles[i]);
    return (double)longest * relative_deviation(survey) *
           (sqrt(2 * log((double)survey->first_wave)) -
            sqrt(2 * log((double)MIN(small_wave, survey->chosen_count))));
}

/* Those of a mean warp in the first wave, for lines that the sample found in the L2 at once. */
static double unseen_waits(const survey *survey) {
    uint64_t waits = 0;
    for (uint64_t number = 0; number < survey->first_wave; number++)
        waits += survey->is_chosen[number] ? 0 : survey->waits_for[number];
    return (double)waits / (double)(survey->first_wave * survey->launch->grid.group_warps);
}

/* Each SM is given the course of one of the scale model's, stretched to the launch's cycles. */
static void record_course(const survey *survey, uint64_t cycles) {
    const gpu *gpu = survey->sampler->setup->gpu;
    const record *small = &survey->sampler->small_record;
    tally *tally = &survey->launch->tally;
    for (uint64_t interval = 0; tally->cycles < cycles; interval++) {
        double done = (double)((interval + 1) * small->interval_cycles) / (double)small->run.cycles;
        uint64_t span = (done < 1 ? (uint64_t)(done * (double)cycles) : cycles) - tally->cycles;
        for (size_t sm = 0; sm < gpu->sms; sm++) {
            survey->usage[sm] = small->intervals[interval * small->gpu->sms + sm % small->gpu->sms];
            usage_fit(&survey->usage[sm], span * gpu->schedulers);
        }
        sm_usage sum = record_span(survey->sampler->setup->record, span, survey->usage);
        usage_add(&tally->usage, &sum, 1);
        tally->cycles += span;
    }
}

/* More or less work changes the time for which SMs are full, and not the tail after it. The sample
 * met only its own atomics in the L2. */
static void extrapolate(const survey *survey, const tally *timed) {
    const gpu *gpu = survey->sampler->setup->gpu;
    const grid *grid = &survey->launch->grid;
    tally *tally = &survey->launch->tally;
    uint64_t small_wave = survey->sampler->small.sms * occupancy_of(gpu, grid).groups;
    double scale = (double)survey->total_work / (double)survey->chosen_work;
    double full_cycles =
        (double)timed->usage.warp_cycles / (double)(small_wave * grid->group_warps);
    double for_work =
        full_cycles * (scale * (double)survey->sampler->small.sms / (double)gpu->sms - 1);
    /* Groups that wait together go at the pace of those nearest to the line. */
    double for_waits = unseen_waits(survey) * fdim((double)gpu->dram_latency,
                                                   (double)(gpu->l2_latency + mean_crossing(gpu)));
    double cycles = fmax((double)timed->cycles + for_work + for_waits, 1);
    double by_chance = cycles * relative_deviation(survey) / sqrt((double)survey->chosen_count);
    double error =
        hypot(hypot(by_chance, straggler_cycles(survey, small_wave)), hypot(for_work, for_waits));
    double for_atomics = 0;
    for (size_t slice = 0; slice < gpu->l2_slices; slice++)
        for_atomics = fmax(for_atomics, (double)survey->slice_turns[slice]);
    error = for_atomics > cycles ? cycles : error; /* all the rest may overlap them, or none */
    cycles = fmax(cycles, for_atomics);
    memory_add(&tally->memory, &timed->memory, scale);
    tally->untimed_instructions =
        tally->work.instructions - MIN(timed->work.instructions, tally->work.instructions);
    tally->cycle_error = error;
    record_course(survey, (uint64_t)cycles);
}

static weir_status sample_launch(survey *survey, weir_error *error) {
    sampler *sampler = survey->sampler;
    timed_launch replay = {.grid = survey->launch->grid};
    if (!survey->group || !survey->groups || !survey->work || !survey->is_chosen ||
        !survey->chosen || !survey->cycles || !survey->usage || !survey->waits_for ||
        !survey->slice_turns)
        return fail_allocation(error);
    record_free(&sampler->small_record);
    TRY(record_open(&sampler->small_record, &sampler->small, error));
    regions_set_mode(replay.grid.memory, REGIONS_RECORDING);
    TRY(run_untimed(survey, error));
    draw_sample(survey);
    for (size_t part = 0; part < sampler->small.l2_parts; part++)
        drop_own_lines(survey, &sampler->whole->l2[part]);
    regions_set_mode(replay.grid.memory, REGIONS_REPLAYING);
    TRY(run_timed(sampler->scale_model, &replay,
                  (group_choice){survey->chosen, survey->chosen_count, survey->cycles}, error));
    extrapolate(survey, &replay.tally);
    return WEIR_OK;
}

/* Groups that have an SM each, or whose work depends on each other, are all timed. */
static weir_status start(void *state, timed_launch *launch, weir_error *error) {
    sampler *sampler = state;
    const gpu *gpu = sampler->setup->gpu;
    uint64_t count = launch->grid.group_count, sms = gpu->sms;
    if (count <= sms || launch->grid.kernel->communicates)
        return run_timed(sampler->whole->machine, launch, (group_choice){0}, error);
    survey survey = {.sampler = sampler,
                     .launch = launch,
                     .group = group_allocate(&launch->grid),
                     .groups = calloc(count, sizeof(group_work)),
                     .work = calloc(count, sizeof(uint64_t)),
                     .is_chosen = calloc(count, sizeof(bool)),
                     .chosen = calloc(count, sizeof(uint64_t)),
                     .cycles = calloc(count, sizeof(uint64_t)),
                     .usage = calloc(sms, sizeof(sm_usage)),
                     .first_wave = MIN(count, sms * occupancy_of(gpu, &launch->grid).groups),
                     .waits_for = calloc(count, sizeof(uint64_t)),
                     .slice_turns = calloc(gpu->l2_slices, sizeof(uint64_t))};
    weir_status status = sample_launch(&survey, error);
    regions_set_mode(launch->grid.memory, REGIONS_PLAIN);
    sampler->groups_before += count;
    void *blocks[] = {survey.group,     survey.groups,    survey.work,
                      survey.is_chosen, survey.chosen,    survey.cycles,
                      survey.usage,     survey.waits_for, survey.slice_turns};
    for (size_t i = 0; i < LENGTH(blocks); i++)
        free(blocks[i]);
    return status;
}

static void forget(void *state, uint64_t address, uint64_t bytes) {
    cycle_model.forget(((sampler *)state)->whole, address, bytes);
}

const timing_model sampled_model = {"cycle", open_sampler, close_sampler, start,
                                    NULL,    forget,       NULL};
