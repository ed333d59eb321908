/* One program on one device, simulated or PoCL's, with a buffer of words to run kernels on. */
#ifndef WEIR_TEST_RIG_H
#define WEIR_TEST_RIG_H

#include "json_path.h"
#include "weir_sim.h"

#include <CL/cl.h>
#include <jansson.h>

#define ASSERT_CL(call) ck_assert_int_eq(call, CL_SUCCESS)

#define ASSERT_NEAR(value, expected, share)                                                        \
    ck_assert_double_eq_tol(value, expected, (share) * (expected))

/* The two fields of weir_sim_options, from strings. */
#define SETTINGS(...)                                                                              \
    .settings = (const char *[]){__VA_ARGS__},                                                     \
    .setting_count = LENGTH(((const char *[]){__VA_ARGS__}))

typedef struct rig {
    weir_sim *sim; /* NULL on PoCL */
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_mem buffer;
    size_t words;
} rig;

rig rig_simulated(weir_sim_options options);
rig rig_on_pocl(void);
void rig_close(rig *rig);

cl_int rig_try_build(rig *rig, const char *source, const char *options);
void rig_build(rig *rig, const char *source);
void rig_build_ptx(rig *rig, const char *ptx);

/* Replaces the buffer. With no contents it holds zeros, and takes no time. */
void rig_load(rig *rig, const uint32_t *contents, size_t words);
uint32_t *rig_read(const rig *rig);

/* A kernel takes the buffer and one uint. */
cl_kernel rig_kernel(const rig *rig, const char *name, cl_uint number);
cl_int rig_try_run(const rig *rig, const char *name, cl_uint number, size_t items, size_t group);

/* Returns the kernel's nanoseconds. */
double rig_run(const rig *rig, const char *name, cl_uint number, size_t items, size_t group);

double event_time(cl_event event, cl_profiling_info which);

/* The caller frees the report. */
json_t *rig_report(const rig *rig);

/* A fixture compiles timing.cl once, before the tests are forked. A rig then starts with it. */
void rig_compile_timing_kernels(void);
rig rig_start(weir_sim_options options, size_t words);

/* Gives the report, checks that its parts add up, and closes the rig. */
json_t *rig_finish(rig *rig);

#endif
