/* What the round loop asks of devices, besides the pulls of crew.h. opencl/ does it, or else
 * absent/ says that this build cannot. */
#ifndef WEIR_DEVICES_H
#define WEIR_DEVICES_H

#include "context.h"

typedef struct device_list {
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

/* ---- A run's `holder`: the lane that has its vertex state ---- */

struct lane;
struct span_outcome;

/* The vertex phase, after a pull of everything. It brings back what the frontier needs, but
 * for the flags, and gives the sums and the number of active vertices. */
weir_status lane_apply(struct lane *lane, struct span_outcome *total, weir_error *error);

/* Those flags, as in vertex_phase.cl, for as many spans from `first` as there is room for. */
enum { FLAG_ACTIVE = 1, FLAG_HAD_SENT = 2 };
weir_status lane_read_flags(struct lane *lane, uint32_t first, uint32_t *end, const uint8_t **flags,
                            weir_error *error);

weir_status lane_read_state(struct lane *lane, uint32_t vertex, void *state, weir_error *error);

#endif
