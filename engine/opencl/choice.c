/* Choosing the devices of a run. */
#include "executor.h"

#include "fail.h"

#include <unistd.h>

/* Listing the platforms loads every driver, and one for the CPU brings a whole compiler with it. */
static bool may_have_accelerator(void) {
    static const char *const nodes[] = {"/dev/nvidiactl", "/dev/kfd", "/dev/dri/renderD128",
                                        "/dev/dxg", "/dev/mali0"};
    for (size_t i = 0; i < LENGTH(nodes); i++)
        if (access(nodes[i], F_OK) == 0)
            return true;
    return false;
}

static unsigned merit(const device *device) {
    return (device->info.unusable ? 0U : 4U) + 2U * device->info.accelerator +
           !device->info.shares_memory;
}

static weir_status choose_one(weir_context *context, device_list *chosen, weir_error *error) {
    device_pool *pool = context->device_pool;
    unsigned number = context->options.device_number;
    if (pool->count == 0)
        return weir_fail(error, WEIR_DEVICE_FAILED,
                         "no OpenCL device was found (install a driver, or use --device cpu)");
    if (context->options.device != WEIR_DEVICE_NUMBERED) {
        number = 0;
        for (unsigned other = 1; other < pool->count; other++)
            number = merit(&pool->devices[other]) > merit(&pool->devices[number]) ? other : number;
    }
    if (number >= pool->count)
        return weir_fail(error, WEIR_DEVICE_FAILED,
                         "there is no device opencl:%u; the last is opencl:%u (weir devices lists "
                         "them)",
                         number, pool->count - 1);
    chosen->devices[chosen->count++] = &pool->devices[number];
    return WEIR_OK;
}

weir_status devices_choose(weir_context *context, bool worth_starting, device_list *chosen,
                           weir_error *error) {
    weir_device_choice choice = context->options.device;
    chosen->backend = &opencl_backend;
    chosen->count = 0;
    if (choice == WEIR_DEVICE_CPU ||
        (choice == WEIR_DEVICE_AUTO && !(worth_starting && may_have_accelerator())))
        return WEIR_OK;
    bool first = !context->device_pool;
    weir_error failure;
    if (first && device_pool_open(context, &failure) != WEIR_OK) {
        if (failure.status != WEIR_DEVICE_FAILED || context_names_device(context))
            return fail_with(error, &failure);
        weir_tell(context, WEIR_WARNING, "%s", failure.message);
    }
    if (context_names_device(context))
        return choose_one(context, chosen, error);
    device_pool *pool = context->device_pool;
    if (first && choice == WEIR_DEVICE_HYBRID && pool->count == 0)
        weir_tell(context, WEIR_WARNING, "no OpenCL device was found, so the CPU works alone");
    for (device *device = pool->devices; device < pool->devices + pool->count; device++)
        if (device->state == DEVICE_FIT &&
            (choice == WEIR_DEVICE_HYBRID || (device->info.accelerator && !device->info.unusable)))
            chosen->devices[chosen->count++] = device;
    return WEIR_OK;
}

static weir_status find_named(weir_context *context, cl_device_id *id, weir_error *error) {
    device_list chosen;
    if (!context_names_device(context))
        return WEIR_OK;
    TRY(devices_choose(context, true, &chosen, error));
    *id = chosen.count > 0 ? (*chosen.devices)->id : NULL;
    return WEIR_OK;
}

weir_status weir_context_device(weir_context *context, cl_device_id *device, weir_error *error) {
    *device = NULL;
    TRY(context_enter(context, error));
    return context_leave(context, find_named(context, device, error));
}
