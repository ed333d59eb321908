/* Choosing the devices of a run. */
#include "executor.h"

#include "fail.h"

/* Of two drivers for one card, the maker's own is the quicker as a rule. */
static unsigned merit(const device *device) {
    const weir_device_info *info = &device->info;
    return 16U * !info->unusable + 8U * info->accelerator + 4U * !info->shares_memory +
           2U * info->doubles + (strcmp(info->platform, "rusticl") != 0);
}

static weir_status choose_one(weir_context *context, device_list *chosen, weir_error *error) {
    if (!context->device_pool)
        TRY(device_pool_open(context, error));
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

/* The best device of each card that has any worth. */
static void choose_many(device_pool *pool, const double *worths, device_list *chosen) {
    for (unsigned card = 0; card < pool->count; card++) {
        device *best = NULL;
        for (device *one = pool->devices; one < pool->devices + pool->count; one++)
            if (one->info.card == card && one->state == DEVICE_FIT &&
                worths[one->number] > (best ? worths[best->number] : 0))
                best = one;
        if (best)
            chosen->devices[chosen->count++] = best;
    }
}

/* A run that starts again keeps the advice that it had. */
static weir_status choose_by_advice(weir_context *context, const job_outline *job,
                                    device_list *chosen, weir_error *error) {
    device_pool *pool = context->device_pool;
    if (!pool || !pool->advised) {
        double savings[WEIR_MAX_DEVICES] = {0}, most = 0;
        TRY(context->advisor->advise(context, job, savings, error));
        for (size_t i = 0; i < LENGTH(savings); i++)
            most = MAX(most, savings[i]);
        if (!pool && most > 0)
            TRY(device_pool_open(context, error));
        if ((pool = context->device_pool)) {
            memcpy(pool->savings, savings, sizeof savings);
            pool->advised = true;
        }
    }
    if (pool)
        choose_many(pool, pool->savings, chosen);
    chosen->takes_lists = job->measure != WEIR_RESIDENT_PASS;
    for (; chosen->takes_lists && chosen->count > 1;
         chosen->count--) { /* one has the whole search */
        device *last = chosen->devices[chosen->count - 1];
        if (pool->savings[last->number] > pool->savings[(*chosen->devices)->number])
            *chosen->devices = last;
    }
    return WEIR_OK;
}

static weir_status choose_all(weir_context *context, device_list *chosen, weir_error *error) {
    double merits[WEIR_MAX_DEVICES];
    if (!context->device_pool) {
        TRY(device_pool_open(context, error));
        if (context->device_pool->count == 0)
            weir_tell(context, WEIR_WARNING, "no OpenCL device was found, so the CPU works alone");
    }
    for (unsigned number = 0; number < context->device_pool->count; number++)
        merits[number] = 1 + merit(&context->device_pool->devices[number]);
    choose_many(context->device_pool, merits, chosen);
    return WEIR_OK;
}

weir_status devices_choose(weir_context *context, const job_outline *job, device_list *chosen,
                           weir_error *error) {
    *chosen = (device_list){&opencl_backend, .takes_lists = context_names_device(context)};
    if (context->options.device == WEIR_DEVICE_AUTO)
        return choose_by_advice(context, job, chosen, error);
    if (context->options.device == WEIR_DEVICE_HYBRID)
        return choose_all(context, chosen, error);
    return context_names_device(context) ? choose_one(context, chosen, error) : WEIR_OK;
}

/* A device that works alone keeps the edges, so the host has little use for its caches. */
void devices_settle(weir_context *context, device_list *chosen, uint64_t spare) {
    uint64_t sharers = 0, most = context->options.device_memory;
    for (unsigned i = 0; i < chosen->count; i++)
        sharers += chosen->devices[i]->info.shares_memory;
    chosen->granted =
        MIN(spare / 4 * (chosen->takes_lists ? 3 : 2) / MAX(sharers, 1), most ? most : UINT64_MAX);
    if (context->options.device != WEIR_DEVICE_AUTO)
        return;
    if (chosen->count == 0)
        weir_tell(context, WEIR_DETAIL, "auto chose the CPU alone");
    for (unsigned i = 0; i < chosen->count; i++)
        weir_tell(context, WEIR_DETAIL, "auto chose %s", chosen->devices[i]->label);
}

static weir_status find_named(weir_context *context, cl_device_id *id, weir_error *error) {
    device_list chosen = {0};
    if (!context_names_device(context))
        return WEIR_OK;
    TRY(choose_one(context, &chosen, error));
    *id = chosen.count > 0 ? (*chosen.devices)->id : NULL;
    return WEIR_OK;
}

weir_status weir_context_device(weir_context *context, cl_device_id *device, weir_error *error) {
    *device = NULL;
    TRY(context_enter(context, error));
    return context_leave(context, find_named(context, device, error));
}
