/* What an access costs at the L1 and the L2. The cycle model, its samples and SDAM all use these.
 */
#ifndef WEIR_SIM_COSTS_H
#define WEIR_SIM_COSTS_H

#include "cycle/cache.h"
#include "timing/gpu.h"
#include "warp/warp.h"

/* Addresses are scattered over the parts of the L2 in pieces of 4 KiB. */
#define PART_SHIFT 12

/* The exclusive or of the line number's digits, in the base of the number of banks. */
static inline uint64_t tag_bank(const gpu *gpu, uint64_t line) {
    for (int shift = __builtin_ctzll(gpu->l1_tag_banks); shift > 0 && shift < 32; shift *= 2)
        line ^= line >> shift;
    return line & (gpu->l1_tag_banks - 1);
}

/* In a cycle, each bank of the L1's tags looks up a line, and each bank of data gives a word. */
static inline uint32_t l1_cycles(const gpu *gpu, const warp_step *step) {
    uint8_t lookups[MOST_TAG_BANKS] = {0};
    uint32_t cycles = step->passes;
    for (uint32_t i = 0; step->line_count > step->passes && i < step->line_count; i++) {
        uint32_t at_bank = ++lookups[tag_bank(gpu, step->lines[i].line)];
        cycles = MAX(cycles, at_bank);
    }
    return cycles;
}

/* The part of the L2 that an SM is joined to. */
static inline unsigned near_part(const gpu *gpu, uint64_t sm) {
    return gpu->l2_parts > 1 && sm % 2;
}

/* The part that an address belongs to: it alone is written, and fetches from DRAM. */
static inline unsigned home_part(const gpu *gpu, uint64_t address) {
    return gpu->l2_parts > 1 && mix_bits(address >> PART_SHIFT) % 2;
}

/* What the crossing adds to a mean request that must reach its home. dram_latency includes it. */
static inline uint64_t mean_crossing(const gpu *gpu) {
    return gpu->l2_parts > 1 ? gpu->l2_crossing_latency / 2 : 0;
}

/* Whether the L1, and a near part that is not the line's home, may answer the access. */
static inline bool uses_copies(const instruction *access) {
    return access->kind == DO_LOAD && !access->skips_l1;
}

/* The cycles that a slice of the L2 takes to pass one sector. */
static inline double sector_cycles(const gpu *gpu) {
    return SECTOR_BYTES * (double)gpu->l2_slices / gpu->l2_bytes_per_cycle;
}

/* The further cycles that a write takes at its home. Atomics on one address take a cycle each. A
 * sector that is stored in part is read and merged, since its error code covers all of it. */
static inline double merge_cycles(const gpu *gpu, const instruction *access, line_access line) {
    if (access->kind != DO_STORE)
        return access->kind == DO_ATOMIC ? line.lanes - line.addresses + 1 : 0;
    uint64_t bytes = (access->input_count - 1U) * access->type.bits / 8U;
    uint64_t unwritten =
        (uint64_t)__builtin_popcount(line.sectors) * SECTOR_BYTES - line.addresses * bytes;
    /* The fewest sectors that can hold those gaps. */
    return unwritten ? (double)divide_up(unwritten, SECTOR_BYTES - bytes) * gpu->l2_merge_cycles
                     : 0;
}

#endif
