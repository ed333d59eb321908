/* Fault sweeps, in the manner of SQLite: a job runs again and again while the first call of some
 * kind fails, then the second, and so on until it makes no more. Each attempt must give the right
 * answer or an error that names the fault, and leave nothing behind. */
#ifndef WEIR_TEST_SWEEP_H
#define WEIR_TEST_SWEEP_H

#include "fixture.h"

typedef struct swept_job {
    const char *name;
    /* Sets `*answer` to a hash of what it computed, if that is not in its outputs. It frees all
     * that it takes, and makes no assertion. */
    weir_status (*run)(const struct swept_job *job, weir_context *context, uint64_t *answer,
                       weir_error *error);
    /* Compares the first run, which has no fault, with an independent answer. */
    void (*check)(const struct swept_job *job, weir_context *context, uint64_t answer);
    const void *data;
    weir_context_options options; /* as for test_context */
    uint64_t room;          /* if not 0, only so much of the budget is free, or what it asks for */
    const char *outputs[2]; /* paths; each holds something else before an attempt, */
    bool fresh;             /* or with this does not exist */
    size_t spared;          /* these two are as in a fault */
    unsigned lacks;
    unsigned only; /* if not 0, the kinds of call to fail */
    /* For a job that is too long to fail at every call: the distance between those that do. The
     * environment variable WEIR_EVERY_FAULT makes it 1. */
    unsigned stride;
} swept_job;

void sweep(const swept_job *job);

/* A suite that ends by printing how many faults of each kind its tests injected. */
Suite *sweep_suite(const char *name);

#endif
