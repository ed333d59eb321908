/* Takes the place of opencl/ in a build without OpenCL. No task gets a device. */
#include "devices.h"
#include "fail.h"
#include "weir_sim.h"

#define ABSENT "this build of weir was made without OpenCL (-DWEIR_OPENCL=ON brings it back)"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

static weir_status refuse(weir_error *error) {
    return weir_fail(error, WEIR_NOT_BUILT, ABSENT);
}

weir_status weir_list_devices(weir_device_info devices[WEIR_MAX_DEVICES], uint32_t *count,
                              weir_error *error) {
    *count = 0;
    return refuse(error);
}

/* The simulator is absent too, and says so itself. */
weir_status weir_context_simulate(weir_context *context, const weir_sim_options *options,
                                  weir_sim **sim, weir_error *error) {
    return weir_sim_open(options, sim ? sim : &(weir_sim *){NULL}, error);
}

weir_status weir_context_device(weir_context *context, struct _cl_device_id **device,
                                weir_error *error) {
    *device = NULL;
    if (context->options.device == WEIR_DEVICE_SIM)
        return weir_context_simulate(context, NULL, NULL, error);
    return context_names_device(context) ? refuse(error) : WEIR_OK;
}

weir_status devices_choose(weir_context *context, const job_outline *job, device_list *chosen,
                           weir_error *error) {
    chosen->count = 0;
    if (context->options.device == WEIR_DEVICE_HYBRID)
        weir_tell(context, WEIR_WARNING, ABSENT ", so the CPU works alone");
    return weir_context_device(context, &(struct _cl_device_id *){NULL}, error);
}

void devices_settle(weir_context *context, device_list *chosen, uint64_t spare) {}

bool devices_recover(weir_context *context, const device_list *used, const weir_error *failure) {
    return false;
}

void devices_forgive(weir_context *context) {}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
