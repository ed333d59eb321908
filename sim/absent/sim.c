/* Takes the place of the simulator in a build without it. */
#include "weir_sim.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter)

static weir_status refuse(weir_error *error) {
    return weir_fail(error, WEIR_NOT_BUILT,
                     "this build of weir was made without the simulator (-DWEIR_SIM=ON, with "
                     "-DWEIR_OPENCL=ON, brings it back)");
}

const char *weir_sim_gpu_name(size_t number) {
    return NULL;
}

weir_status weir_sim_open(const weir_sim_options *options, weir_sim **sim, weir_error *error) {
    *sim = NULL;
    return refuse(error);
}

void weir_sim_close(weir_sim *sim) {}

struct _cl_device_id *weir_sim_device(weir_sim *sim) {
    return NULL;
}

weir_status weir_sim_failure(weir_sim *sim, weir_error *error) {
    return refuse(error);
}

weir_status weir_sim_report(weir_sim *sim, struct json_t **report, weir_error *error) {
    *report = NULL;
    return refuse(error);
}

// NOLINTEND(misc-unused-parameters,readability-non-const-parameter)
