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
} device_list;

/* Those that the context's options ask for, and that have not failed. */
weir_status devices_choose(weir_context *context, const job_outline *job, device_list *chosen,
                           weir_error *error);

/* Tells what WEIR_DEVICE_AUTO has come to. */
void devices_announce(weir_context *context, const device_list *chosen);

/* Closes those that failed, and says whether any had not been closed for that before. */
bool devices_drop_failed(weir_context *context);

/* Gives them another chance. */
void devices_forgive(weir_context *context);

#endif
