/* One workload under one variant. A trial owns all that these calls make, and remembers its first
 * failure, after which they do nothing. So a workload need look at `status` only before it touches
 * memory that they gave or filled. */
#ifndef WEIR_TRIAL_H
#define WEIR_TRIAL_H

#include "study.h"

#include <CL/cl.h>

#define TRIAL_GROUP 128 /* work items in every group */
#define TRIAL_QUEUES 8
#define MOST_WAITS 4
#define WARP 32

typedef struct trial {
    const study_request *request;
    const workload *workload;
    unsigned way;
    weir_status status;
    weir_error *error;
    json_t *row;
    bool skipped; /* a workload sets this if it has no meaning on the input */

    weir_sim *sim; /* NULL on a real device */
    cl_device_id device;
    cl_uint compute_units;
    cl_context opened;
    cl_command_queue queues[TRIAL_QUEUES];
    cl_program program;
    struct owned *owned;
} trial;

/* ---- For the harness ---- */

/* The trial starts with its first six members. */
void trial_open(trial *trial, const variant *variant);

/* What its own kernels took on a real device. */
double trial_kernel_seconds(trial *trial);
void trial_close(trial *trial);

/* ---- For workloads ---- */

/* Takes the status of a call that was given trial->error, and says whether all is still well. */
bool trial_passes(trial *trial, weir_status status);
#define TRIAL_CALL(trial, call, ...)                                                               \
    trial_passes(trial, (trial)->status ? WEIR_OK : call(__VA_ARGS__, (trial)->error))

/* Says whether all is still well and nobody has cancelled. Long loops on the CPU ask it. */
bool trial_goes_on(trial *trial);

/* Has `release` called on a handle, unless that is NULL, when the trial closes. */
void trial_own(trial *trial, void *handle, void (*release)(void *handle));

/* Zeroed memory from the budget. */
void *trial_take(trial *trial, uint64_t count, size_t size);

/* A default input's `usual` count, times the request's size. It is at least 1. */
uint32_t trial_scaled(trial *trial, uint32_t usual);

/* These two add a member to the row. The second takes over `value`. */
void trial_note(trial *trial, const char *key, double value);
void trial_note_json(trial *trial, const char *key, json_t *value);

/* Makes this the program whose kernels are launched. FILE.cl in this folder is `FILE_source`. It
 * can use weir_pool.h, doubles, TRIAL_GROUP and WARP, and nothing is fused. */
void trial_build(trial *trial, const char *source);

/* Zeroed if `contents` is NULL. */
cl_mem trial_buffer(trial *trial, const void *contents, uint64_t bytes);

/* Waits for every queue, and gives a copy of a buffer's first bytes. */
void *trial_read(trial *trial, cl_mem buffer, uint64_t bytes);

typedef struct argument {
    size_t size;
    union {
        cl_mem buffer;
        cl_uint number;
    } value;
} argument;

// clang-format off
#define BUFFER(memory) {sizeof(cl_mem), {.buffer = (memory)}}
#define NUMBER(integer) {sizeof(cl_uint), {.number = (integer)}}
// clang-format on

typedef struct launch {
    const char *kernel;
    uint64_t items; /* rounded up to whole groups, of which there is at least one */
    argument arguments[10];
    unsigned queue;             /* each runs in order, and in a simulation beside the others */
    cl_event after[MOST_WAITS]; /* launches to wait for; any may be NULL */
} launch;

cl_event trial_launch(trial *trial, const launch *launch);

#endif
