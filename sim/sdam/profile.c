/* Following each line of an access through the stacks. */
#include "sdam/profile.h"

#include "cycle/costs.h"
#include "fail.h"

#include <stdlib.h>

/* A stack is this many times as deep as its largest cache, beyond which hits are too rare to tell.
 */
#define DEPTH_FACTOR 8

/* Set in the number of a line's copy. No address reaches it. */
#define COPY (UINT64_C(1) << 59)

/* What a stack keeps of a line. */
typedef struct line_note {
    uint16_t round;
    warmth awaited;   /* of its coldest read in that round, for which later ones also wait */
    warmth sectors[]; /* since each was used; in the L2 also since each was written */
} line_note;

/* A DRAM row serves without being opened again the requests that are in flight together. */
typedef struct recent_row {
    uint64_t key, until;
    warmth coldest;
} recent_row;

static unsigned sector_count(const profile *profile) {
    return (1U << profile->line_shift) / SECTOR_BYTES;
}

static uint64_t requests_in_flight(const gpu *gpu) {
    return MIN(gpu->sms * gpu->l1_miss_registers,
               gpu->dram_channels * gpu->dram_banks * gpu->dram_window);
}

static lru_stack make_stack(const profile *profile, uint64_t cache_bytes, unsigned warmths) {
    return stack_make((uint32_t)(cache_bytes >> profile->line_shift) * DEPTH_FACTOR,
                      offsetof(line_note, sectors) + warmths);
}

weir_status profile_open(profile *opened, const gpu *gpu, uint64_t line_bytes, uint64_t l1_bytes,
                         uint64_t l2_bytes, weir_error *error) {
    uint64_t rows = UINT64_C(2) << MIN(bit_width(requests_in_flight(gpu)), 16);
    *opened = (profile){.gpu = gpu,
                        .line_shift = bit_width(line_bytes) - 1,
                        .l1s = calloc(gpu->sms, sizeof(lru_stack)),
                        .rows = calloc(rows, sizeof(recent_row)),
                        .row_mask = rows - 1,
                        .awaited = REUSE_HOTTEST,
                        .counts = calloc(WARMTHS * WARMTHS, sizeof(reuse_counts)),
                        .listed = calloc(WARMTHS * WARMTHS, sizeof(reuse_counts *)),
                        .sms = calloc(gpu->sms, sizeof(sm_lines)),
                        .slices = calloc(gpu->l2_slices, sizeof(slice_load))};
    if (!opened->l1s || !opened->rows || !opened->counts || !opened->listed || !opened->sms ||
        !opened->slices)
        return fail_allocation(error);
    for (size_t sm = 0; sm < gpu->sms; sm++)
        opened->l1s[sm] = make_stack(opened, l1_bytes, sector_count(opened));
    opened->l2 = make_stack(opened, l2_bytes, 2 * sector_count(opened));
    return WEIR_OK;
}

void profile_start_launch(profile *profile) {
    for (size_t sm = 0; profile->l1s && sm < profile->gpu->sms; sm++)
        stack_free(&profile->l1s[sm]);
}

void profile_free(profile *profile) {
    profile_start_launch(profile);
    stack_free(&profile->l2);
    free(profile->l1s);
    free(profile->rows);
    free(profile->counts);
    free(profile->listed);
    free(profile->sms);
    free(profile->slices);
}

void profile_clear(profile *profile) {
    while (profile->listed_count > 0)
        *profile->listed[--profile->listed_count] = (reuse_counts){0};
    memset(profile->sms, 0, profile->gpu->sms * sizeof *profile->sms);
    memset(profile->slices, 0, profile->gpu->l2_slices * sizeof *profile->slices);
    profile->stored_lines = profile->written_sectors = profile->uncached_sectors = 0;
    profile->spread_loads = profile->spread_cycles = profile->crossing_writes = 0;
    profile->merge_cycles = 0;
}

void profile_forget(profile *profile, uint64_t address, uint64_t bytes) {
    uint64_t first = address >> profile->line_shift,
             last = (address + bytes - 1) >> profile->line_shift;
    stack_clear_notes(&profile->l2, first, last);
    if (profile->gpu->l2_parts > 1)
        stack_clear_notes(&profile->l2, first | COPY, last | COPY);
}

static inline int32_t *events_of(profile *profile, reuse reuse) {
    reuse_counts *counts = &profile->counts[reuse.l1 * WARMTHS + reuse.l2];
    if (!counts->listed) {
        counts->listed = true;
        counts->reuse = reuse;
        profile->listed[profile->listed_count++] = counts;
    }
    return counts->events;
}

static inline line_note *use_line(const profile *profile, lru_stack *stack, uint64_t line,
                                  unsigned warmths, warmth *own) {
    uint32_t distance;
    line_note *note = stack_use(stack, line, &distance);
    warmth found = *own = warmth_of(distance);
    for (unsigned i = 0; i < warmths; i++)
        note->sectors[i] = MIN(note->sectors[i], found);
    if (note->round != profile->round || found == COLD) {
        note->round = profile->round;
        note->awaited = HOTTEST;
    }
    return note;
}

static inline void count_row(profile *profile, reuse_event event, uint64_t line, reuse found) {
    uint64_t key =
        (line << profile->line_shift) / profile->gpu->dram_row_bytes * REUSE_EVENTS + event;
    recent_row *row = &profile->rows[mix_bits(key) & profile->row_mask];
    if (row->key != key || row->until < profile->requests)
        *row = (recent_row){key, profile->requests + requests_in_flight(profile->gpu), HOTTEST};
    if (found.l2 < row->coldest) {
        events_of(profile, found)[event]++;
        events_of(profile, (reuse){found.l1, row->coldest})[event]--;
        row->coldest = found.l2;
    }
}

#define FOR_SECTORS(sector, sectors)                                                               \
    for (unsigned left = (sectors), sector; left && ((sector) = (unsigned)__builtin_ctz(left), 1); \
         left &= left - 1)

/* Returns the reuse of its coldest sector. `l1` is NULL for a read past the L1. */
static inline reuse read_line(profile *profile, line_access line, line_note *l1, line_note *l2) {
    reuse coldest = REUSE_HOTTEST;
    FOR_SECTORS(sector, line.sectors) {
        reuse found = {l1 ? l1->sectors[sector] : COLD, l2->sectors[sector]};
        events_of(profile, found)[READ_SECTORS]++;
        coldest = reuse_colder(coldest, found);
        l2->sectors[sector] = HOTTEST;
        if (l1)
            l1->sectors[sector] = HOTTEST;
        else
            profile->uncached_sectors++;
    }
    events_of(profile, coldest)[READ_LINES]++;
    count_row(profile, READ_ROWS, line.line, coldest);
    l2->awaited = MIN(l2->awaited, coldest.l2);
    if (l1)
        l1->awaited = MIN(l1->awaited, coldest.l1);
    return coldest;
}

static inline void write_line(profile *profile, line_access line, line_note *l2) {
    warmth *written = l2->sectors + sector_count(profile), hottest = COLD;
    for (unsigned sector = 0; sector < sector_count(profile); sector++)
        hottest = MAX(hottest, written[sector]);
    count_row(profile, DIRTIED_ROWS, line.line, (reuse){COLD, hottest});
    FOR_SECTORS(sector, line.sectors) {
        events_of(profile, (reuse){COLD, written[sector]})[DIRTIED_SECTORS]++;
        l2->sectors[sector] = written[sector] = HOTTEST;
        profile->written_sectors++;
    }
}

/* For a line whose home is the far part. `l1` is NULL if no copy may answer. */
static inline void cross(profile *profile, instruction_kind kind, line_access line,
                         const line_note *l1) {
    uint64_t sectors = (uint64_t)__builtin_popcount(line.sectors);
    if (kind == DO_STORE) {
        profile->crossing_writes += sectors;
    } else if (!l1) {
        events_of(profile, (reuse){COLD, COLD})[CROSSING_SECTORS] += (int32_t)sectors;
    } else {
        warmth own;
        line_note *copy =
            use_line(profile, &profile->l2, line.line | COPY, sector_count(profile), &own);
        reuse coldest = {HOTTEST, own};
        FOR_SECTORS(sector, line.sectors) {
            events_of(profile,
                      (reuse){l1->sectors[sector], copy->sectors[sector]})[CROSSING_SECTORS]++;
            copy->sectors[sector] = HOTTEST;
            coldest.l1 = MIN(coldest.l1, l1->sectors[sector]);
        }
        events_of(profile, coldest)[USED_LINES]++;
    }
}

/* Cuts a line of 2^`step_shift` bytes into the profile's. Returns how many are touched. */
static inline unsigned split_line(const profile *profile, line_access whole, unsigned step_shift,
                                  line_access *parts) {
    unsigned count = 0, width = sector_count(profile);
    uint64_t line = whole.line << (step_shift - profile->line_shift);
    for (uint64_t left = whole.sectors; left; left >>= width, line++) {
        uint32_t sectors = (uint32_t)(left & ((UINT64_C(1) << width) - 1));
        if (sectors)
            parts[count++] = (line_access){.line = line, .sectors = sectors};
    }
    return count;
}

bool profile_access(profile *profile, size_t sm, const warp_step *step, unsigned step_shift,
                    const double *l1_chances, double *misses) {
    instruction_kind kind = step->instruction->kind;
    const gpu *gpu = profile->gpu;
    lru_stack *l1_stack = uses_copies(step->instruction) ? &profile->l1s[sm] : NULL;
    line_access lines[WARP_LANES]; /* a lane touches one sector */
    unsigned count = 0;
    for (const line_access *whole = step->lines; whole < step->lines + step->line_count; whole++) {
        count += split_line(profile, *whole, step_shift, lines + count);
        if (kind == DO_STORE)
            profile->merge_cycles += merge_cycles(gpu, step->instruction, *whole);
        if (kind == DO_ATOMIC) {
            slice_load *slice = &profile->slices[scatter(
                whole->line << (step_shift - profile->line_shift), gpu->l2_slices)];
            slice->sectors += (uint64_t)__builtin_popcount(whole->sectors);
            slice->turns += whole->lanes - whole->addresses + 1U;
        }
    }
    if (!stack_reserve(&profile->l2, 2 * count) || (l1_stack && !stack_reserve(l1_stack, count)))
        return false;
    for (unsigned i = 0; i < count; i++) {
        stack_prefetch(&profile->l2, lines[i].line);
        if (l1_stack)
            stack_prefetch(l1_stack, lines[i].line);
    }

    reuse coldest = REUSE_HOTTEST, hottest = {COLD, COLD};
    for (const line_access *line = lines; line < lines + count; line++) {
        reuse own = {COLD, COLD}, read = own;
        unsigned sectors = sector_count(profile);
        line_note *l1 = l1_stack ? use_line(profile, l1_stack, line->line, sectors, &own.l1) : NULL;
        if (near_part(gpu, sm) != home_part(gpu, line->line << profile->line_shift))
            cross(profile, kind, *line, l1);
        line_note *l2 = use_line(profile, &profile->l2, line->line, 2 * sectors, &own.l2);
        events_of(profile, own)[USED_LINES]++;
        if (kind != DO_STORE) {
            read = read_line(profile, *line, l1, l2);
            reuse awaited = {l1 ? l1->awaited : COLD, l2->awaited};
            coldest = reuse_colder(coldest, awaited);
            hottest = (reuse){MAX(hottest.l1, awaited.l1), MAX(hottest.l2, awaited.l2)};
        }
        if (kind != DO_LOAD)
            write_line(profile, *line, l2);
        if (l1_chances)
            *misses += l1_chances[read.l1];
        profile->requests++;
    }

    profile->awaited = reuse_colder(profile->awaited, coldest);
    *(kind == DO_STORE ? &profile->sms[sm].written : &profile->sms[sm].read) += count;
    uint32_t cycles = l1_cycles(gpu, step);
    profile->sms[sm].cycles += cycles;
    profile->stored_lines += kind == DO_STORE ? count : 0;
    if (kind == DO_LOAD)
        events_of(profile, coldest)[LOADS]++;
    if (kind == DO_LOAD && count > 1) {
        events_of(profile, coldest)[SPREADS]++;
        events_of(profile, hottest)[SPREADS]--;
        profile->spread_loads++;
        profile->spread_cycles += cycles - 1;
    }
    return true;
}

void profile_wait(profile *profile, bool for_stores) {
    profile->awaited.l1 = for_stores ? COLD : profile->awaited.l1;
    events_of(profile, profile->awaited)[WAITS]++;
    profile->awaited = REUSE_HOTTEST;
}
