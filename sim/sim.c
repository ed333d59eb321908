/* Opening a simulator, and asking what became of it. */
#include "opencl/objects.h"

#include "arithmetic.h"
#include "fail.h"
#include "timing/policies.h"

#include <stdlib.h>

/* Each with those that stand in for it, for a sample and for curves. The first is the default. */
static const struct {
    const timing_model *whole, *sampled, *curves;
} models[] = {{&cycle_model, &sampled_model, &curves_model}, {&sdam_model, NULL, &sdam_model}};

weir_status timing_check_cancelled(const timing_setup *setup, weir_error *error) {
    return setup->options.cancelled && setup->options.cancelled(setup->options.data)
               ? weir_fail(error, WEIR_CANCELLED, "the simulation was cancelled")
               : WEIR_OK;
}

static weir_status choose_model(weir_sim *sim, const char *name, weir_error *error) {
    double *sample = &sim->setup.options.sample;
    if (!(*sample >= 0 && *sample <= 1))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "a sample is a share from 0 to 1, not %g",
                         *sample);
    *sample = *sample > 0 ? *sample : 1;
    bool sweeps = sim->setup.options.sweep_count > 0;
    name = !name && sweeps ? sdam_model.name : name;
    size_t row = 0;
    while (row < LENGTH(models) && name && strcmp(name, models[row].whole->name) != 0)
        row++;
    if (row == LENGTH(models))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "there is no timing model \"%s\" (try %s or %s)",
                         name, cycle_model.name, sdam_model.name);
    if (sweeps && models[row].whole != &sdam_model)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "a sweep needs the model sdam, not %s", name);
    sim->model = *sample < 1                 ? models[row].sampled
                 : sim->setup.options.curves ? models[row].curves
                                             : models[row].whole;
    return sim->model ? WEIR_OK
                      : weir_fail(error, WEIR_BAD_ARGUMENT, "the model %s takes no sample", name);
}

/* SDAM and samples run one launch at a time, and no groups beside their true neighbours. A sample
 * also has the whole L2 to itself, where little is evicted. */
static weir_status check_policies(const weir_sim *sim, weir_error *error) {
    const gpu *gpu = &sim->gpu;
    const char *key = gpu->buddy_sms > 1                                 ? "buddy_sms"
                      : gpu->sm_sharing != SHARING_MIXED                 ? "sm_sharing"
                      : gpu->l2_sharing != SHARING_MIXED                 ? "l2_sharing"
                      : cache_policies[gpu->l2_policy].rank == eabp_rank ? "l2_policy"
                                                                         : NULL;
    return key && !sim->model->advance
               ? weir_fail(error, WEIR_BAD_ARGUMENT,
                           "this %s needs the model cycle, with no sample or sweep", key)
               : WEIR_OK;
}

static weir_status set_up(weir_sim *sim, const weir_sim_options *options, weir_error *error) {
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&sim->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    sim->platform.object = (object){.dispatch = &sim_dispatch, .kind = KIND_PLATFORM, .sim = sim};
    sim->device.object = (object){.dispatch = &sim_dispatch, .kind = KIND_DEVICE, .sim = sim};
    sim->setup = (timing_setup){&sim->gpu, &sim->record, *options};
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_sim_options",
                            error));
    const char *clang = secure_getenv("WEIR_SIM_CLANG");
    if (!(sim->clang = strdup(clang && *clang ? clang : "clang")))
        return fail_allocation(error);
    TRY(gpu_load(&sim->gpu, options->gpu ? options->gpu : "a100", error));
    for (size_t i = 0; i < options->setting_count; i++)
        TRY(gpu_set(&sim->gpu, options->settings[i], error));
    TRY(gpu_check(&sim->gpu, error));
    TRY(choose_model(sim, options->model, error));
    TRY(check_policies(sim, error));
    TRY(record_open(&sim->record, &sim->gpu, error));
    return sim->model->open(&sim->setup, &sim->model_state, error);
}

weir_status weir_sim_open(const weir_sim_options *options, weir_sim **sim, weir_error *error) {
    if (!(*sim = calloc(1, sizeof **sim)))
        return fail_allocation(error);
    weir_status status = set_up(*sim, options ? options : &(weir_sim_options){0}, error);
    if (status) {
        weir_sim_close(*sim);
        *sim = NULL;
    }
    return status;
}

void weir_sim_close(weir_sim *sim) {
    if (!sim)
        return;
    if (sim->model_state)
        sim->model->close(sim->model_state);
    record_free(&sim->record);
    free(sim->memory.regions);
    free(sim->clang);
    pthread_mutex_destroy(&sim->lock);
    free(sim);
}

cl_device_id weir_sim_device(weir_sim *sim) {
    return &sim->device;
}

weir_status weir_sim_failure(weir_sim *sim, weir_error *error) {
    pthread_mutex_lock(&sim->lock);
    weir_status status = sim->failure.status ? fail_with(error, &sim->failure) : WEIR_OK;
    pthread_mutex_unlock(&sim->lock);
    return status;
}

static weir_status describe(weir_sim *sim, json_t **report, weir_error *error) {
    if (timeline_finish(sim, NULL) != CL_SUCCESS)
        return weir_sim_failure(sim, error);
    const weir_sim_options *options = &sim->setup.options;
    json_t *config =
        json_pack("{ss sf sI so}", "model", sim->model->name, "sample", options->sample, "seed",
                  (json_int_t)options->seed, "parameters", gpu_describe(&sim->gpu));
    *report = json_pack("{ss}", "model", sim->model->name);
    int failed = json_object_update_new(*report, record_report(&sim->record));
    failed |= sim->model->describe && !sim->model->describe(sim->model_state, *report);
    if (!json_object_set_new(*report, "config", config) && !failed)
        return WEIR_OK;
    json_decref(*report);
    *report = NULL;
    return fail_allocation(error);
}

weir_status weir_sim_report(weir_sim *sim, json_t **report, weir_error *error) {
    *report = NULL;
    pthread_mutex_lock(&sim->lock);
    weir_status status = describe(sim, report, error);
    pthread_mutex_unlock(&sim->lock);
    return status;
}
