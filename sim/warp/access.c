/* A warp's loads, stores and atomics: checked lane by lane, then coalesced into cache lines or
 * counted against the banks of local memory. */
#include "warp/access.h"

#include "arithmetic.h"
#include "fail.h"
#include "ptx/operations.h"

#include <inttypes.h>

#define BANKS 32

static unsigned access_bytes(const instruction *access) {
    unsigned elements = access->kind == DO_LOAD    ? access->output_count
                        : access->kind == DO_STORE ? access->input_count - 1U
                                                   : 1;
    return elements * access->type.bits / 8;
}

typedef struct stretch {
    uint8_t *bytes;
    uint64_t size;
    size_t lane_stride;
    bool writable;
    const char *name;
} stretch;

static weir_status find_region(const warp *warp, uint64_t number, bool writes, stretch *found,
                               weir_error *error) {
    const grid *grid = warp->group->grid;
    uint32_t private_bytes = grid->kernel->private_bytes;
    *found = (stretch){.writable = true, .name = "no buffer (a null or wild pointer)"};
    if (number == REGION_LOCAL)
        *found = (stretch){warp->group->local_memory, grid->local_bytes, 0, true, "local memory"};
    else if (number == REGION_PRIVATE)
        *found =
            (stretch){warp->private_memory, private_bytes, private_bytes, true, "private memory"};
    else if (number == REGION_ARGUMENTS)
        *found =
            (stretch){grid->arguments, grid->kernel->argument_bytes, 0, false, "the arguments"};
    else if (number == REGION_DATA)
        *found =
            (stretch){grid->program->data, grid->program->data_bytes, 0, false, "constant data"};
    else if (number - REGION_BUFFERS < grid->memory->count) {
        region *region = &grid->memory->regions[number - REGION_BUFFERS];
        if (region->bytes && writes && !regions_prepare_write(grid->memory, region))
            return fail_allocation(error);
        if (region->bytes)
            *found = (stretch){region->bytes, region->size, 0, true, "a buffer"};
    }
    return WEIR_OK;
}

/* An address just before a region is taken to be meant for it. */
static weir_status locate(const warp *warp, const warp_step *step, uint64_t *addresses,
                          uint8_t **places, weir_error *error) {
    const instruction *access = step->instruction;
    const uint64_t *bases = warp_row(warp, access->inputs[0]);
    uint64_t bytes = access_bytes(access), current = UINT64_MAX;
    bool writes = access->kind != DO_LOAD;
    stretch region = {0};
    FOR_LANES(lane, step->lanes) {
        uint64_t address = addresses[lane] = bases[lane] + (uint64_t)access->offset;
        uint64_t number = (address + REGION_ADDRESS(1) / 4) >> REGION_SHIFT;
        uint64_t offset = address - REGION_ADDRESS(number);
        if (number != current)
            TRY(find_region(warp, current = number, writes, &region, error));
        const char *fault = offset >= region.size || offset + bytes > region.size ? "out-of-bounds"
                            : address & (bytes - 1)                               ? "misaligned"
                            : writes && !region.writable                          ? "forbidden"
                                                                                  : NULL;
        if (fault)
            return warp_fail(warp, access, lane, error,
                             "%s %s of %" PRIu64 " bytes at offset %" PRId64
                             " of %s, which has %" PRIu64 " bytes",
                             fault, writes ? "write" : "read", bytes, (int64_t)offset, region.name,
                             region.size);
        places[lane] = region.bytes + lane * region.lane_stride + offset;
    }
    return WEIR_OK;
}

/* Copies of a known size are single instructions. */
static inline void copy_value(void *to, const void *from, unsigned bytes) {
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else if (bytes == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, 1);
}

static void load(warp *warp, const warp_step *step, uint8_t *const *places) {
    const instruction *access = step->instruction;
    unsigned bytes = access->type.bits / 8U;
    for (unsigned element = 0; element < access->output_count; element++) {
        uint64_t *row = warp->rows[access->outputs[element]];
        FOR_LANES(lane, step->lanes) {
            uint64_t value = 0;
            copy_value(&value, places[lane] + element * bytes, bytes);
            row[lane] = widen(value, access->type, access->register_bits);
        }
    }
}

static void store(const warp *warp, const warp_step *step, uint8_t *const *places) {
    const instruction *access = step->instruction;
    unsigned bytes = access->type.bits / 8U;
    for (unsigned element = 0; element + 1 < access->input_count; element++) {
        const uint64_t *row = warp_row(warp, access->inputs[element + 1]);
        FOR_LANES(lane, step->lanes) {
            copy_value(places[lane] + element * bytes, &row[lane], bytes);
        }
    }
}

/* Lanes take turns, in order. */
static void update(warp *warp, const warp_step *step, uint8_t *const *places) {
    const instruction *access = step->instruction;
    unsigned bytes = access->type.bits / 8U;
    lane_row old = {0}, new;
    const uint64_t *in[MOST_INPUTS] = {old};
    for (unsigned i = 1; i < access->input_count; i++)
        in[i] = warp_row(warp, access->inputs[i]);
    FOR_LANES(lane, step->lanes) {
        copy_value(&old[lane], places[lane], bytes);
        access->compute(access, new, in);
        copy_value(places[lane], &new[lane], bytes);
        if (access->output_count)
            warp->rows[access->outputs[0]][lane] = old[lane];
    }
}

/* Numbers different keys in the order in which they come. */
typedef struct numbering {
    uint64_t keys[WARP_LANES];
    uint8_t slots[4 * WARP_LANES]; /* a number plus 1 */
    unsigned count;
} numbering;

static inline unsigned number_key(numbering *seen, uint64_t key) {
    size_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> 57;
    while (seen->slots[slot] && seen->keys[seen->slots[slot] - 1] != key)
        slot = (slot + 1) % LENGTH(seen->slots);
    if (!seen->slots[slot]) {
        seen->keys[seen->count++] = key;
        seen->slots[slot] = (uint8_t)seen->count;
    }
    return seen->slots[slot] - 1U;
}

/* An access is aligned and of at most 32 bytes, so each lane touches one sector. The L1 has the
 * banks of local memory. */
static void coalesce(warp_step *step, const uint64_t *addresses, unsigned line_shift,
                     work_counts *counts) {
    numbering lines = {0}, different = {0}, words = {0};
    uint64_t sectors = 0;
    unsigned bytes = access_bytes(step->instruction);
    uint8_t demands[BANKS] = {0};
    step->passes =
        (uint32_t)divide_up((unsigned)__builtin_popcount(step->lanes) * bytes, 4 * BANKS);
    FOR_LANES(lane, step->lanes) {
        uint64_t address = addresses[lane];
        unsigned known = different.count;
        unsigned number = number_key(&lines, address >> line_shift);
        line_access *line = &step->lines[number];
        if (number == step->line_count)
            step->lines[step->line_count++] = (line_access){.line = address >> line_shift};
        uint32_t sector = 1U << (address & low_bits(line_shift)) / 32;
        sectors += !(line->sectors & sector);
        line->sectors |= sector;
        line->lanes++;
        if (number_key(&different, address) != known)
            continue;
        line->addresses++;
        known = words.count;
        if (bytes >= 4 || number_key(&words, address / 4) == known)
            demands[address / 4 % BANKS]++;
        step->passes = MAX(step->passes, demands[address / 4 % BANKS]);
    }
    counts->sectors += sectors;
    counts->useful_bytes += different.count * bytes;
}

/* Lanes that read one word share a pass. Private memory is interleaved, so it has no conflicts. */
static uint32_t bank_passes(const warp_step *step, const uint64_t *addresses) {
    unsigned words = (access_bytes(step->instruction) + 3) / 4;
    uint8_t demands[BANKS] = {0};
    numbering different = {0};
    uint32_t passes = 0;
    FOR_LANES(lane, step->lanes) {
        if (addresses[lane] >> REGION_SHIFT != REGION_LOCAL)
            return words;
        uint64_t word = addresses[lane] / 4;
        unsigned known = different.count;
        if (number_key(&different, word) == known || step->instruction->kind == DO_ATOMIC)
            demands[word % BANKS]++;
        passes = MAX(passes, demands[word % BANKS]);
    }
    return passes;
}

weir_status warp_access(warp *warp, unsigned line_shift, warp_step *step, work_counts *counts,
                        weir_error *error) {
    const instruction *access = step->instruction;
    lane_row addresses;
    uint8_t *places[WARP_LANES];
    TRY(locate(warp, step, addresses, places, error));
    if (access->kind == DO_LOAD)
        load(warp, step, places);
    else if (access->kind == DO_STORE)
        store(warp, step, places);
    else
        update(warp, step, places);
    if (access->unit == UNIT_GLOBAL)
        coalesce(step, addresses, line_shift, counts);
    if (access->unit == UNIT_LOCAL)
        counts->local_passes += step->passes = bank_passes(step, addresses);
    return WEIR_OK;
}
