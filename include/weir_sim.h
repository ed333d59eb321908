/* A simulated GPU behind the OpenCL 1.2 API.
 *
 * Open one, give its device to clCreateContext with no platform property, and use OpenCL as usual
 * through the loader; no vendor file is needed. Commands run when the host waits for them, on the
 * waiting thread, and event times are simulated. The same calls give the same report.
 *
 * This header needs no other library's. A program that calls OpenCL, or reads the report with
 * Jansson, includes and links those itself. In a build without the simulator there are no models,
 * and opening one fails with WEIR_NOT_BUILT.
 *
 * Any thread may use a simulator. Release its OpenCL objects before closing it. Its memory is
 * outside any weir budget. docs/simulator.md describes the model, its parameters and the report. */
#ifndef WEIR_SIM_H
#define WEIR_SIM_H

#include "weir.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct weir_sim weir_sim;
struct json_t;

typedef struct weir_sim_options {
    const char *gpu;             /* a built-in model's name or a model file's path; NULL is a100 */
    const char *const *settings; /* each KEY=VALUE, applied in order */
    size_t setting_count;
    const char *model; /* the timing model's name; NULL is "cycle" */
    double sample;     /* the share of work-groups to time; 0 is all, like 1 */
    uint64_t seed;     /* chooses the sample */
    bool curves; /* unless there is a sample, also run each launch on "sdam", for its `curves` */

    /* Each KEY=V1,V2,... where KEY is l1_bytes, l1_ways, l2_bytes, l2_ways or line_bytes. Every
     * combination, of at most 256, is estimated from the one execution. A sweep needs the model
     * "sdam", which NULL then means. */
    const char *const *sweeps;
    size_t sweep_count;

    /* Each may be NULL, and none may call OpenCL. */
    bool (*cancelled)(void *data); /* asked often while a kernel runs; true fails the kernel */
    void (*on_failure)(void *data, const char *message);
    void *data;
    void (*on_print)(void *data, const char *text, size_t size); /* what a kernel's printf wrote */
    uint64_t reserved[7];
} weir_sim_options;

/* The names of the built-in GPU models, from 0, and then NULL. */
const char *weir_sim_gpu_name(size_t number);

/* A wrong name, setting or share is WEIR_BAD_ARGUMENT, and a wrong file WEIR_BAD_INPUT. */
weir_status weir_sim_open(const weir_sim_options *options, weir_sim **sim, weir_error *error);
void weir_sim_close(weir_sim *sim);

/* A cl_device_id. */
struct _cl_device_id *weir_sim_device(weir_sim *sim);

/* What an OpenCL error code cannot say. Gives the latest failure that the simulator described, or
 * WEIR_OK if there was none. A failed kernel is final: every later command fails too. */
weir_status weir_sim_failure(weir_sim *sim, weir_error *error);

/* Finishes every queued command, and describes all that has run. The caller owns the report.
 *
 * The run and each kernel have these *figures*. Rates and shares are from 0 to 1.
 *   cycles              in which a kernel was running
 *   warp_instructions
 *   states              scheduler-cycles: {fully_active, partial_active, idle, memory_stall,
 *                       core_stall}, which sum to cycles * sms * schedulers
 *   causes              the same cycles more finely: {all_lanes, some_lanes, no_warps, group_start,
 *                       barrier, memory_wait, memory_full, result_wait, unit_busy}
 *   main_state          the largest state's key
 *   main_cause          a sentence on the largest cause of that state
 *   occupancy, lane_use, coalescing, l1_miss_rate, l2_miss_rate, row_hit_rate, dram_bytes
 *   memory_cycles       in which an SM has a global access in flight, as a mean over SMs
 *   load_latency        mean cycles of a warp's load
 *   latency_divergence  mean cycles from the first to the last line of a load of several
 *   joules, energy      the total, and {front_end, lanes, registers, caches, dram, link, static}
 *   share_followed      of warp instructions: issued by the front end of a buddy SM
 *   share_timed         of warp instructions: under 1 with a sample
 *   cycles_error        the sample's estimated relative error, by chance and by bias; or 0
 *
 * The report has the run's figures, and:
 *   gpu, model, sms, schedulers (of one SM), clock_mhz
 *   seconds             from the first command to the last, with transfers and launch delays
 *   time                those seconds by what went on: {kernels, copies (within DRAM), transfers,
 *                       launch_delays, transfer_delays}; of several at once, the first counts
 *   kernel_seconds, launches
 *   transfers, link_seconds, link_bytes, pageable_bytes (those not from or to a pinned buffer)
 *   share_unfilled      of the seconds: in delays, or in launches with under half the groups that
 *                       the GPU holds
 *   hardware_error      {measurements, median, worst}: the factors by which the cycle model
 *                       differs from published measurements of real GPUs
 *   share_simulated     1, for a caller that did part of its work elsewhere to lower
 *   policy_events       {groupings, ungroupings} of buddy SMs, {preemptions} of time slicing, and
 *                       {moved_sms, moved_ways} between stages
 *   kernels             [{name, launches, groups, registers, local_bytes, occupancy_limit (what
 *                       bounds resident groups: warps, groups, registers or local_memory),
 *                       and figures}], in order of first launch
 *   per_sm              [{states, timeline}]; timeline has a digit for each interval: its largest
 *                       state, numbered from 0 in the order above
 *   timeline            {interval_cycles, states: {KEY: [its share of each interval]}}
 *   config              {model, sample, seed, parameters}; parameters is itself a model file
 *
 * With the model "sdam" it also has these, and with the option `curves` the first:
 *   curves              {l1, l2}, each [{bytes, miss_rate}] in order of rising size
 *   sweep               [{settings: {KEY: number}, l1_miss_rate, l2_miss_rate, memory_cycles,
 *                       cycles}], with the last key changing fastest; only if there are sweeps */
weir_status weir_sim_report(weir_sim *sim, struct json_t **report, weir_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
