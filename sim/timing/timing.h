/* How a launch is handed to a timing model. A model executes the launch (warp.h), fills its tally,
 * and gives the record a span for every cycle that it takes. */
#ifndef WEIR_SIM_TIMING_H
#define WEIR_SIM_TIMING_H

#include "timing/record.h"
#include "weir_sim.h"

typedef struct timed_launch {
    grid grid; /* at least one of its groups fits an SM */
    tally tally;
    bool finished;
} timed_launch;

/* It outlives the model. Of the options, only the numbers and the callbacks are kept. */
typedef struct timing_setup {
    const gpu *gpu;
    record *record;
    weir_sim_options options;
} timing_setup;

typedef struct timing_model {
    const char *name;

    /* `*state` is closed even if opening fails, unless it is NULL. */
    weir_status (*open)(const timing_setup *setup, void **state, weir_error *error);
    void (*close)(void *state);

    /* Without `advance`, this runs the whole launch, and launches take turns on the GPU. */
    weir_status (*start)(void *state, timed_launch *launch, weir_error *error);

    /* Runs the started launches side by side for `*cycles`, or until one is finished, and leaves
     * there how many cycles passed. */
    weir_status (*advance)(void *state, uint64_t *cycles, weir_error *error);

    /* These bytes were replaced from outside a kernel, so no cache holds them. */
    void (*forget)(void *state, uint64_t address, uint64_t bytes);

    /* Adds keys of its own to a report, or is NULL. False for lack of memory. */
    bool (*describe)(const void *state, json_t *report);
} timing_model;

/* sim.c has the table of those that a user can name. */
extern const timing_model cycle_model, sampled_model, curves_model, sdam_model;

/* Fails if the caller has cancelled. A model asks at least every few milliseconds. */
weir_status timing_check_cancelled(const timing_setup *setup, weir_error *error);

#endif
