/* Asking the OpenCL loader which devices there are, and what each can do. */
#include "device.h"

#include "fail.h"

#include <CL/cl_ext.h>
#include <stdio.h>

#define MOST_PLATFORMS 16
#define LARGEST_GROUP 128

void device_describe(device *device, cl_platform_id platform) {
    weir_device_info *info = &device->info;
    char name[1024] = "";
    char platform_name[1024] = "";
    char version[1024] = "";
    cl_device_type type = 0;
    char extensions[16 * KIB] = "";
    cl_device_fp_config floats = 0, doubles = 0;
    cl_bool available = 0, compiler = 0, little_endian = 0, unified = 0;
    const struct {
        cl_device_info key;
        size_t size;
        void *value;
    } facts[] = {{CL_DEVICE_NAME, sizeof name, name},
                 {CL_DRIVER_VERSION, sizeof version, version},
                 {CL_DEVICE_TYPE, sizeof type, &type},
                 {CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles},
                 {CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats},
                 {CL_DEVICE_EXTENSIONS, sizeof extensions, extensions},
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
    info->doubles = doubles;
    info->denormals = floats & CL_FP_DENORM;
    device->group = (size_t)1 << (bit_width(clamp(device->group, 1, LARGEST_GROUP)) - 1);
    info->unusable = !answers         ? "its driver does not answer the questions of OpenCL 1.2"
                     : !available     ? "it is not available"
                     : !compiler      ? "its driver has no compiler"
                     : !little_endian ? "it is big-endian"
                                      : NULL;
    (void)snprintf(device->label, sizeof device->label, "opencl:%u (%s)", device->number,
                   info->name);
    device->draws_power = info->accelerator;
    device->long_atomics = strstr(extensions, "cl_khr_int64_base_atomics");
    device->keeps_binaries = device->runs_by_clock = true;
}

weir_status devices_find(device_pool *pool, weir_error *error) {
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
            device_describe(&pool->devices[pool->count], platforms[platform]);
        }
    }
    return WEIR_OK;
}

weir_status weir_list_devices(weir_device_info devices[WEIR_MAX_DEVICES], uint32_t *count,
                              weir_error *error) {
    device_pool pool = {0};
    *count = 0;
    TRY(devices_find(&pool, error));
    for (; *count < pool.count; ++*count)
        devices[*count] = pool.devices[*count].info;
    return WEIR_OK;
}
