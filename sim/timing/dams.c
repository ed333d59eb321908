/* Divergence Aware Memory Scheduling, after Mu et al. (2014): a warp goes on only when the last of
 * its lines has come, so a bank serves the warp that lacks the fewest.
 *
 * Requests for the open row still come before the others, since changing rows costs every warp.
 * Write-backs come last of their kind, and an overdue request before all. */
#include "timing/policies.h"

#define WRITE_BACK UINT32_MAX

uint64_t dams_rank(dram_candidate candidate) {
    uint64_t lacking = candidate.warp_requests ? candidate.warp_requests : WRITE_BACK;
    return candidate.is_overdue ? 0 : (uint64_t)!candidate.row_is_open << 32 | lacking;
}
