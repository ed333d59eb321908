/* Choosing the devices of a task. opencl/ does it, or else absent/ says that this build cannot. */
#ifndef WEIR_DEVICES_H
#define WEIR_DEVICES_H

#include "context.h"
#include "weir_check.h"

/* A job, as far as WEIR_DEVICE_AUTO cares. */
typedef struct job_outline {
    const char *name;
    const weir_graph *graph;
    weir_measure measure; /* that it is most like */
    double passes;        /* so many times */
    bool doubles;         /* it sends them */
} job_outline;

/* Sets the seconds that each device would save, where that repays starting it. check/ has it. */
typedef struct advisor {
    weir_status (*advise)(weir_context *context, const job_outline *job,
                          double savings[WEIR_MAX_DEVICES], weir_error *error);
} advisor;

typedef struct device_list {
    const struct backend *backend;
    struct device *devices[WEIR_MAX_DEVICES];
    unsigned count;
    bool takes_lists; /* the first is to push too, if it has room */
    /* Of the budget, for each device whose memory is the host's, beyond the least that it needs. */
    uint64_t granted;
} device_list;

/* Those that the context's options ask for, and that have not failed. */
weir_status devices_choose(weir_context *context, const job_outline *job, device_list *chosen,
                           weir_error *error);

/* Ends the choice. The task could do without `spare` bytes of the budget. */
void devices_settle(weir_context *context, device_list *chosen, uint64_t spare);

/* After an attempt that has failed, closes the devices that are to blame. Says whether to start
 * again, without them or with less of their memory, and tells the user so. */
bool devices_recover(weir_context *context, const device_list *used, const weir_error *failure);

/* Gives them another chance. */
void devices_forgive(weir_context *context);

#endif
