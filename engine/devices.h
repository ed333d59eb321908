/* Choosing the devices of a task. opencl/ does it, or else absent/ says that this build cannot. */
#ifndef WEIR_DEVICES_H
#define WEIR_DEVICES_H

#include "context.h"

typedef struct device_list {
    const struct backend *backend;
    struct device *devices[WEIR_MAX_DEVICES];
    unsigned count;
} device_list;

/* Those that the context's options ask for, and that have not failed. */
weir_status devices_choose(weir_context *context, bool worth_starting, device_list *chosen,
                           weir_error *error);

/* Closes those that failed, and says whether any had not been closed for that before. */
bool devices_drop_failed(weir_context *context);

/* Gives them another chance. */
void devices_forgive(weir_context *context);

#endif
