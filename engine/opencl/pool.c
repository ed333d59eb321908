/* A context's devices: the machine's, or one simulated GPU. They last as long as the context. */
#include "device.h"

#include "fail.h"

#include <inttypes.h>
#include <stdlib.h>

static void free_pool(device_pool *pool) {
    for (unsigned number = 0; number < pool->count; number++)
        device_close(&pool->devices[number]);
    if (pool->devices->sim)
        weir_sim_close(pool->devices->sim);
    free(pool);
}

static void give_pool(weir_context *context, device_pool *pool) {
    if (context->device_pool)
        free_pool(context->device_pool);
    context->device_pool = pool;
    context->free_device_pool = free_pool;
    pthread_mutex_lock(&context->device_lock);
    for (unsigned number = 0; number < pool->count; number++) {
        pool->devices[number].context = context;
        pool->devices[number].most_memory = context->options.device_memory;
        memcpy(context->device_stats[number].name, pool->devices[number].info.name,
               sizeof context->device_stats->name);
        context->device_stats[number].simulated = pool->devices[number].sim != NULL;
        context->device_stats[number].accelerator = pool->devices[number].info.accelerator;
        context->device_stats[number].shares_memory = pool->devices[number].info.shares_memory;
    }
    pthread_mutex_unlock(&context->device_lock);
}

static bool is_cancelled(void *context) {
    return weir_check_cancelled(context, NULL) != WEIR_OK;
}

/* Nothing of the host may change a simulation, and its name does not say which clang it starts. */
static void describe_simulated(device *device) {
    cl_platform_id platform = NULL;
    device->id = weir_sim_device(device->sim);
    (void)clGetDeviceInfo(device->id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    device_describe(device, platform);
    memcpy(device->label, device->info.name, sizeof device->info.name);
    device->draws_power = device->keeps_binaries = device->runs_by_clock = false;
    device->exact_division = false; /* only `auto` needs it */
}

static weir_status simulate(weir_context *context, weir_sim_options options, weir_sim **sim,
                            weir_error *error) {
    if (context->options.device != WEIR_DEVICE_SIM)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "the context's device is not WEIR_DEVICE_SIM");
    if (context->options.checkpoint)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "a simulated run cannot have a checkpoint, since saving by the clock "
                         "would change its figures");
    options.cancelled = is_cancelled;
    options.on_failure = NULL;
    options.data = context;
    device device = {0};
    TRY(weir_sim_open(&options, &device.sim, error));
    device_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        weir_sim_close(device.sim);
        return fail_allocation(error);
    }
    describe_simulated(&device);
    pool->devices[pool->count++] = device;
    give_pool(context, pool);
    if (sim)
        *sim = device.sim;
    return WEIR_OK;
}

weir_status weir_context_simulate(weir_context *context, const weir_sim_options *options,
                                  weir_sim **sim, weir_error *error) {
    if (sim)
        *sim = NULL;
    TRY(context_enter(context, error));
    return context_leave(context,
                         simulate(context, options ? *options : (weir_sim_options){0}, sim, error));
}

weir_status device_pool_open(weir_context *context, weir_error *error) {
    if (context->options.device == WEIR_DEVICE_SIM)
        return weir_context_simulate(context, NULL, NULL, error);
    device_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return fail_allocation(error);
    weir_error failure;
    weir_status status = devices_find(pool, &failure);
    give_pool(context, pool);
    if (status != WEIR_OK && context_names_device(context))
        return fail_with(error, &failure);
    if (status != WEIR_OK)
        weir_tell(context, WEIR_WARNING, "%s", failure.message);
    return WEIR_OK;
}

/* No driver need tell what is free, and most refuse a buffer only when it is first used. */
static bool lower_memory(device *device) {
    const uint64_t least = 64 * KIB;
    uint64_t lower = MIN(device->memory, device->allocated) / 4 * 3;
    if (device->state != DEVICE_FULL || lower < least)
        return false;
    device->most_memory = lower;
    weir_tell(device->context, WEIR_SUMMARY,
              "%s is short of memory, so the run starts again with %" PRIu64 "K of it",
              device->label, lower / KIB);
    return true;
}

/* The CPU alone needs less memory and fewer threads, so devices are blamed for a lack of those. */
bool devices_recover(weir_context *context, const device_list *used, const weir_error *failure) {
    bool lacks = failure->status == WEIR_OVER_BUDGET ||
                 (failure->status == WEIR_SYSTEM &&
                  (failure->system_error == ENOMEM || failure->system_error == EAGAIN));
    bool optional = !context_names_device(context), lowered = false, dropped = false;
    for (unsigned i = 0; i < used->count; i++) {
        device *device = used->devices[i];
        if (device->state == DEVICE_FIT && !(lacks && optional))
            continue;
        if (lacks && optional)
            weir_tell(context, WEIR_WARNING, "going on without %s: %s", device->label,
                      failure->message);
        device->state = lower_memory(device) ? DEVICE_FIT : DEVICE_DROPPED;
        *(device->state == DEVICE_FIT ? &lowered : &dropped) = true;
        device_close(device);
    }
    if (failure->status != WEIR_DEVICE_FAILED)
        return lacks && optional && dropped;
    if (dropped && optional)
        weir_tell(context, WEIR_WARNING, "going on without %s", failure->message);
    return dropped ? optional : lowered;
}

void devices_forgive(weir_context *context) {
    device_pool *pool = context->device_pool;
    if (!pool)
        return;
    pool->advised = false;
    for (unsigned number = 0; number < pool->count; number++)
        pool->devices[number].state = DEVICE_FIT;
}
