/* A GPU's parameters, from a model file and settings. Times are in SM cycles unless named. */
#ifndef WEIR_SIM_GPU_H
#define WEIR_SIM_GPU_H

#include "weir.h"

#include <jansson.h>

#define SECTOR_BYTES 32
#define MOST_TAG_BANKS 32
#define MOST_L2_PARTS 2

/* WHOLE and REAL have their least and greatest values. A POLICY names a row of a table in
 * policies.h. */
#define GPU_PARAMETERS(WHOLE, REAL, POLICY)                                                        \
    REAL(clock_mhz, 1, 1e5)                                                                        \
    WHOLE(sms, 1, 1024)                                                                            \
    WHOLE(schedulers, 1, 16)                                                                       \
    WHOLE(sm_warps, 1, 64)                                                                         \
    WHOLE(sm_groups, 1, 64)                                                                        \
    WHOLE(sm_registers, 1024, 1 << 24)                                                             \
    WHOLE(thread_registers, 16, 1024)                                                              \
    WHOLE(sm_local_bytes, 1024, 1 << 24)                                                           \
    POLICY(warp_scheduler, warp_policies)                                                          \
    WHOLE(group_start_latency, 0, 1e5)                                                             \
    REAL(group_start_interval, 0, 1e5)                                                             \
    WHOLE(integer_latency, 1, 1000)                                                                \
    WHOLE(integer_interval, 1, 1000)                                                               \
    WHOLE(float_latency, 1, 1000)                                                                  \
    WHOLE(float_interval, 1, 1000)                                                                 \
    WHOLE(double_latency, 1, 1000)                                                                 \
    WHOLE(double_interval, 1, 1000)                                                                \
    WHOLE(special_latency, 1, 1000)                                                                \
    WHOLE(special_interval, 1, 1000)                                                               \
    WHOLE(branch_latency, 1, 1000)                                                                 \
    WHOLE(local_latency, 1, 1000)                                                                  \
    WHOLE(line_bytes, SECTOR_BYTES, 1024)                                                          \
    WHOLE(l1_bytes, SECTOR_BYTES, 1 << 24)                                                         \
    WHOLE(l1_ways, 1, 1024)                                                                        \
    WHOLE(l1_tag_banks, 1, MOST_TAG_BANKS)                                                         \
    WHOLE(l1_latency, 1, 1e5)                                                                      \
    WHOLE(l1_miss_registers, 1, 4096)                                                              \
    POLICY(l1_policy, cache_policies)                                                              \
    REAL(port_bytes_per_cycle, 0.1, 1e4)                                                           \
    WHOLE(l2_bytes, SECTOR_BYTES, 1 << 30)                                                         \
    WHOLE(l2_ways, 1, 1024)                                                                        \
    WHOLE(l2_latency, 1, 1e5)                                                                      \
    WHOLE(l2_parts, 1, MOST_L2_PARTS)                                                              \
    WHOLE(l2_crossing_latency, 0, 1e5)                                                             \
    WHOLE(l2_slices, 1, 1024)                                                                      \
    REAL(l2_bytes_per_cycle, 0.1, 1e6)                                                             \
    REAL(l2_merge_cycles, 0, 1e3)                                                                  \
    POLICY(l2_policy, cache_policies)                                                              \
    WHOLE(dram_bytes, 1 << 20, 1ULL << 39)                                                         \
    REAL(dram_gb_per_second, 0.1, 1e6)                                                             \
    REAL(dram_efficiency, 0.01, 1)                                                                 \
    WHOLE(dram_latency, 1, 1e5)                                                                    \
    WHOLE(dram_channels, 1, 1024)                                                                  \
    WHOLE(dram_banks, 1, 256)                                                                      \
    WHOLE(dram_row_bytes, 1024, 1 << 20)                                                           \
    REAL(dram_row_ns, 0, 1e4)                                                                      \
    REAL(dram_activate_ns, 0, 1e4)                                                                 \
    REAL(dram_turn_ns, 0, 1e4)                                                                     \
    WHOLE(dram_window, 1, 1024)                                                                    \
    POLICY(dram_scheduler, dram_policies)                                                          \
    REAL(link_gb_per_second, 0.01, 1e6)                                                            \
    REAL(pageable_gb_per_second, 0.01, 1e6)                                                        \
    REAL(link_latency_us, 0, 1e6)                                                                  \
    REAL(launch_latency_us, 0, 1e6)                                                                \
    REAL(launch_gap_us, 0, 1e6)                                                                    \
    REAL(static_watts, 0, 1e5)                                                                     \
    REAL(front_end_pj, 0, 1e6)                                                                     \
    REAL(register_pj, 0, 1e6)                                                                      \
    REAL(integer_pj, 0, 1e6)                                                                       \
    REAL(float_pj, 0, 1e6)                                                                         \
    REAL(double_pj, 0, 1e6)                                                                        \
    REAL(special_pj, 0, 1e6)                                                                       \
    REAL(l1_pj_per_bit, 0, 1e6)                                                                    \
    REAL(l2_pj_per_bit, 0, 1e6)                                                                    \
    REAL(dram_pj_per_bit, 0, 1e6)                                                                  \
    REAL(link_pj_per_bit, 0, 1e6)                                                                  \
    WHOLE(buddy_sms, 1, 8)                                                                         \
    POLICY(buddy_regroup, regroup_policies)                                                        \
    WHOLE(buddy_wake_cycles, 0, 1e6)                                                               \
    REAL(buddy_pj, 0, 1e6)                                                                         \
    POLICY(sm_sharing, sm_sharing_policies)                                                        \
    POLICY(l2_sharing, l2_sharing_policies)                                                        \
    REAL(stream_period_us, 0.01, 1e6)                                                              \
    REAL(slice_us, 0.01, 1e6)                                                                      \
    WHOLE(cycle_limit, 1, 1ULL << 52)

typedef struct gpu {
    char name[64];
#define WHOLE(key, least, most) uint64_t key;
#define REAL(key, least, most) double key;
#define POLICY(key, table) uint64_t key;
    GPU_PARAMETERS(WHOLE, REAL, POLICY)
#undef WHOLE
#undef REAL
#undef POLICY
} gpu;

/* `name` is a built-in model or a file. */
weir_status gpu_load(gpu *gpu, const char *name, weir_error *error);

/* Applies KEY=VALUE. After the last, gpu_check says whether the parameters fit each other. */
weir_status gpu_set(gpu *gpu, const char *setting, weir_error *error);
weir_status gpu_check(const gpu *gpu, weir_error *error);

/* As a model file, or NULL for lack of memory. */
json_t *gpu_describe(const gpu *gpu);

static inline double gpu_cycles(const gpu *gpu, double seconds) {
    return seconds * gpu->clock_mhz * 1e6;
}

static inline double gpu_seconds(const gpu *gpu, uint64_t cycles) {
    return (double)cycles / (gpu->clock_mhz * 1e6);
}

/* What DRAM can sustain over all its channels, in one direction. */
static inline double gpu_dram_bytes_per_cycle(const gpu *gpu) {
    return gpu->dram_gb_per_second * 1e9 * gpu->dram_efficiency / gpu_cycles(gpu, 1);
}

#endif
