/* Listing the devices, and choosing those of a run. */
#include "device.h"

#include "fail.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_PLATFORMS 16
#define LARGEST_GROUP 128

struct device_pool {
    unsigned count;
    device devices[WEIR_MAX_DEVICES];
    bool dropped[WEIR_MAX_DEVICES];
};

static void describe(device *device, cl_platform_id platform) {
    weir_device_info *info = &device->info;
    char name[1024] = "";
    char platform_name[1024] = "";
    char version[1024] = "";
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_bool available = 0, compiler = 0, little_endian = 0, unified = 0;
    const struct {
        cl_device_info key;
        size_t size;
        void *value;
    } facts[] = {{CL_DEVICE_NAME, sizeof name, name},
                 {CL_DRIVER_VERSION, sizeof version, version},
                 {CL_DEVICE_TYPE, sizeof type, &type},
                 {CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles},
                 {CL_DEVICE_AVAILABLE, sizeof available, &available},
                 {CL_DEVICE_COMPILER_AVAILABLE, sizeof compiler, &compiler},
                 {CL_DEVICE_ENDIAN_LITTLE, sizeof little_endian, &little_endian},
                 {CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified},
                 {CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info->memory, &info->memory},
                 {CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof info->largest_buffer, &info->largest_buffer},
                 {CL_DEVICE_MAX_COMPUTE_UNITS, sizeof info->compute_units, &info->compute_units},
                 {CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof device->group, &device->group}};
    bool answers = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name,
                                     platform_name, NULL) == CL_SUCCESS;
    for (size_t i = 0; i < LENGTH(facts); i++)
        answers &= clGetDeviceInfo(device->id, facts[i].key, facts[i].size, facts[i].value, NULL) ==
                   CL_SUCCESS;
    memcpy(info->name, name, sizeof info->name - 1);
    memcpy(info->platform, platform_name, sizeof info->platform - 1);
    memcpy(info->driver, version, sizeof info->driver - 1);
    /* Oclgrind claims to be every type at once. */
    info->accelerator = !(type & CL_DEVICE_TYPE_CPU);
    info->shares_memory = unified;
    device->group = (size_t)1 << (bit_width(clamp(device->group, 1, LARGEST_GROUP)) - 1);
    info->unusable = !answers         ? "its driver does not answer the questions of OpenCL 1.2"
                     : !available     ? "it is not available"
                     : !compiler      ? "its driver has no compiler"
                     : !doubles       ? "it has no doubles"
                     : !little_endian ? "it is big-endian"
                                      : NULL;
}

/* No platform, or one with no device, is no failure. */
static weir_status find_all(struct device_pool *pool, weir_error *error) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    cl_int code = clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    if (code != CL_SUCCESS && code != CL_PLATFORM_NOT_FOUND_KHR)
        return weir_fail(error, WEIR_DEVICE_FAILED,
                         "OpenCL cannot list its platforms: clGetPlatformIDs gave error %d", code);
    for (cl_uint platform = 0; code == CL_SUCCESS && platform < MIN(platform_count, MOST_PLATFORMS);
         platform++) {
        cl_device_id ids[WEIR_MAX_DEVICES];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, WEIR_MAX_DEVICES, ids, &count))
            continue;
        for (cl_uint i = 0; i < count && pool->count < WEIR_MAX_DEVICES; i++, pool->count++) {
            pool->devices[pool->count] = (device){.number = pool->count, .id = ids[i]};
            describe(&pool->devices[pool->count], platforms[platform]);
        }
    }
    return WEIR_OK;
}

weir_status weir_list_devices(weir_device_info devices[WEIR_MAX_DEVICES], uint32_t *count,
                              weir_error *error) {
    struct device_pool pool = {0};
    *count = 0;
    TRY(find_all(&pool, error));
    for (; *count < pool.count; ++*count)
        devices[*count] = pool.devices[*count].info;
    return WEIR_OK;
}

static void close_device(device *device) {
    device_free_programs(device);
    if (device->compute)
        clReleaseCommandQueue(device->compute);
    if (device->copy)
        clReleaseCommandQueue(device->copy);
    if (device->opened)
        clReleaseContext(device->opened);
    device->compute = device->copy = NULL;
    device->opened = NULL;
}

static void free_pool(struct device_pool *pool) {
    for (unsigned number = 0; number < pool->count; number++)
        close_device(&pool->devices[number]);
    if (pool->devices->sim)
        weir_sim_close(pool->devices->sim);
    free(pool);
}

static void give_pool(weir_context *context, struct device_pool *pool) {
    if (context->device_pool)
        free_pool(context->device_pool);
    context->device_pool = pool;
    context->free_device_pool = free_pool;
    pthread_mutex_lock(&context->device_lock);
    for (unsigned number = 0; number < pool->count; number++) {
        pool->devices[number].context = context;
        memcpy(context->device_stats[number].name, pool->devices[number].info.name,
               sizeof context->device_stats->name);
        context->device_stats[number].simulated = pool->devices[number].sim != NULL;
        context->device_stats[number].accelerator = pool->devices[number].info.accelerator;
    }
    pthread_mutex_unlock(&context->device_lock);
}

static bool is_cancelled(void *context) {
    return weir_check_cancelled(context, NULL) != WEIR_OK;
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
    struct device_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        weir_sim_close(device.sim);
        return fail_allocation(error);
    }
    cl_platform_id platform = NULL;
    device.id = weir_sim_device(device.sim);
    (void)clGetDeviceInfo(device.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    describe(&device, platform);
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

static weir_status open_pool(weir_context *context, weir_error *error) {
    if (context->options.device == WEIR_DEVICE_SIM)
        return weir_context_simulate(context, NULL, NULL, error);
    struct device_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return fail_allocation(error);
    weir_status status = find_all(pool, error);
    give_pool(context, pool);
    return status;
}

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
    struct device_pool *pool = context->device_pool;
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
    chosen->count = 0;
    if (choice == WEIR_DEVICE_CPU ||
        (choice == WEIR_DEVICE_AUTO && !(worth_starting && may_have_accelerator())))
        return WEIR_OK;
    bool first = !context->device_pool;
    weir_error failure;
    if (first && open_pool(context, &failure) != WEIR_OK) {
        if (failure.status != WEIR_DEVICE_FAILED || context_names_device(context))
            return fail_with(error, &failure);
        context_note(context, "warning: %s", failure.message);
    }
    if (context_names_device(context))
        return choose_one(context, chosen, error);
    struct device_pool *pool = context->device_pool;
    if (first && choice == WEIR_DEVICE_HYBRID && pool->count == 0)
        context_note(context, "no OpenCL device was found, so the CPU works alone");
    for (device *device = pool->devices; device < pool->devices + pool->count; device++)
        if (!device->failed &&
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

bool devices_drop_failed(weir_context *context) {
    struct device_pool *pool = context->device_pool;
    bool any = false;
    for (unsigned number = 0; pool && number < pool->count; number++)
        if (pool->devices[number].failed && !pool->dropped[number]) {
            close_device(&pool->devices[number]);
            any = pool->dropped[number] = true;
        }
    return any;
}

void devices_forgive(weir_context *context) {
    struct device_pool *pool = context->device_pool;
    for (unsigned number = 0; pool && number < pool->count; number++)
        pool->devices[number].failed = pool->dropped[number] = false;
}
