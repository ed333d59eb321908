/* The platform, its one device, and contexts. */
#include "opencl/objects.h"

#include "arithmetic.h"

#include <stdio.h>
#include <string.h>

#define VERSION "OpenCL 1.2 weir " WEIR_VERSION
#define LOCAL_BYTES (48 * KIB)

cl_int simGetPlatformInfo(cl_platform_id platform, cl_platform_info key, size_t room, void *value,
                          size_t *size) {
    (void)platform;
    const char *text = key == CL_PLATFORM_PROFILE          ? "FULL_PROFILE"
                       : key == CL_PLATFORM_VERSION        ? VERSION
                       : key == CL_PLATFORM_NAME           ? "weir simulator"
                       : key == CL_PLATFORM_VENDOR         ? "weir"
                       : key == CL_PLATFORM_EXTENSIONS     ? "cl_khr_icd"
                       : key == CL_PLATFORM_ICD_SUFFIX_KHR ? "WEIR"
                                                           : NULL;
    return text ? reply_text(reply_to(room, value, size), text) : CL_INVALID_VALUE;
}

cl_int simGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room,
                       cl_device_id *devices, cl_uint *count) {
    bool found = type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT);
    if (!platform)
        return CL_INVALID_PLATFORM;
    if (devices ? room == 0 : !count)
        return CL_INVALID_VALUE;
    if (devices && found)
        *devices = &platform->object.sim->device;
    if (count)
        *count = found;
    return found ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static const char *device_text(cl_device_info key) {
    static const struct {
        cl_device_info key;
        const char *text;
    } texts[] = {{CL_DEVICE_VENDOR, "weir"},
                 {CL_DRIVER_VERSION, WEIR_VERSION},
                 {CL_DEVICE_PROFILE, "FULL_PROFILE"},
                 {CL_DEVICE_VERSION, VERSION},
                 {CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 "},
                 {CL_DEVICE_BUILT_IN_KERNELS, ""},
                 {CL_DEVICE_EXTENSIONS,
                  "cl_khr_icd cl_khr_fp64 cl_khr_byte_addressable_store "
                  "cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics "
                  "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics "
                  "cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"}};
    for (size_t i = 0; i < LENGTH(texts); i++)
        if (texts[i].key == key)
            return texts[i].text;
    return NULL;
}

#define NUMBER(name, value) FACT(CL_DEVICE_##name, cl_uint, value)
#define LARGE(name, value) FACT(CL_DEVICE_##name, cl_ulong, value)
#define SIZE(name, value) FACT(CL_DEVICE_##name, size_t, value)
#define WIDTH(type, value)                                                                         \
    NUMBER(PREFERRED_VECTOR_WIDTH_##type, value), NUMBER(NATIVE_VECTOR_WIDTH_##type, value)

static cl_int reply_device_fact(reply to, weir_sim *sim, cl_device_info key) {
    const gpu *gpu = &sim->gpu;
    const cl_device_fp_config reals =
        CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
    // clang-format off
    const fact facts[] = {
        LARGE(TYPE, CL_DEVICE_TYPE_GPU), NUMBER(VENDOR_ID, 0), NUMBER(ADDRESS_BITS, 64),
        HANDLE_FACT(CL_DEVICE_PLATFORM, &sim->platform), HANDLE_FACT(CL_DEVICE_PARENT_DEVICE, NULL),
        NUMBER(AVAILABLE, true), NUMBER(COMPILER_AVAILABLE, true), NUMBER(LINKER_AVAILABLE, false),
        NUMBER(ENDIAN_LITTLE, true), NUMBER(REFERENCE_COUNT, 1),
        NUMBER(MAX_COMPUTE_UNITS, gpu->sms), NUMBER(MAX_CLOCK_FREQUENCY, gpu->clock_mhz),
        NUMBER(MAX_WORK_ITEM_DIMENSIONS, 3), SIZE(MAX_WORK_GROUP_SIZE, largest_group(gpu)),
        WIDTH(CHAR, 1), WIDTH(SHORT, 1), WIDTH(INT, 1), WIDTH(LONG, 1), WIDTH(FLOAT, 1),
        WIDTH(DOUBLE, 1), WIDTH(HALF, 0), LARGE(SINGLE_FP_CONFIG, reals), LARGE(DOUBLE_FP_CONFIG, reals),
        LARGE(GLOBAL_MEM_SIZE, gpu->dram_bytes), LARGE(MAX_MEM_ALLOC_SIZE, gpu->dram_bytes / 4),
        NUMBER(GLOBAL_MEM_CACHE_TYPE, CL_READ_WRITE_CACHE), LARGE(GLOBAL_MEM_CACHE_SIZE, gpu->l2_bytes),
        NUMBER(GLOBAL_MEM_CACHELINE_SIZE, gpu->line_bytes), NUMBER(HOST_UNIFIED_MEMORY, false),
        NUMBER(MEM_BASE_ADDR_ALIGN, 8 * BUFFER_ALIGNMENT), NUMBER(MIN_DATA_TYPE_ALIGN_SIZE, 128),
        NUMBER(LOCAL_MEM_TYPE, CL_LOCAL), LARGE(LOCAL_MEM_SIZE, MIN(gpu->sm_local_bytes, LOCAL_BYTES)),
        LARGE(MAX_CONSTANT_BUFFER_SIZE, 64 * KIB), NUMBER(MAX_CONSTANT_ARGS, 8),
        SIZE(MAX_PARAMETER_SIZE, 4 * KIB), NUMBER(ERROR_CORRECTION_SUPPORT, false),
        SIZE(PROFILING_TIMER_RESOLUTION, 1), SIZE(PRINTF_BUFFER_SIZE, MIB),
        LARGE(EXECUTION_CAPABILITIES, CL_EXEC_KERNEL), LARGE(QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE),
        NUMBER(PREFERRED_INTEROP_USER_SYNC, true), NUMBER(PARTITION_MAX_SUB_DEVICES, 0),
        SIZE(PARTITION_PROPERTIES, 0), SIZE(PARTITION_TYPE, 0), LARGE(PARTITION_AFFINITY_DOMAIN, 0),
        NUMBER(IMAGE_SUPPORT, false), NUMBER(MAX_READ_IMAGE_ARGS, 0), NUMBER(MAX_WRITE_IMAGE_ARGS, 0),
        NUMBER(MAX_SAMPLERS, 0), SIZE(IMAGE2D_MAX_WIDTH, 0), SIZE(IMAGE2D_MAX_HEIGHT, 0),
        SIZE(IMAGE3D_MAX_WIDTH, 0), SIZE(IMAGE3D_MAX_HEIGHT, 0), SIZE(IMAGE3D_MAX_DEPTH, 0),
        SIZE(IMAGE_MAX_BUFFER_SIZE, 0), SIZE(IMAGE_MAX_ARRAY_SIZE, 0)};
    // clang-format on
    return reply_fact(to, key, facts, LENGTH(facts));
}

cl_int simGetDeviceInfo(cl_device_id device, cl_device_info key, size_t room, void *value,
                        size_t *size) {
    if (!object_is(device, KIND_DEVICE))
        return CL_INVALID_DEVICE;
    const gpu *gpu = &device->object.sim->gpu;
    reply to = reply_to(room, value, size);
    const size_t items[] = {largest_group(gpu), largest_group(gpu), largest_group(gpu)};
    char name[sizeof gpu->name + 16];
    snprintf(name, sizeof name, "simulated %s", gpu->name);
    const char *text = key == CL_DEVICE_NAME ? name : device_text(key);
    return text                                   ? reply_text(to, text)
           : key == CL_DEVICE_MAX_WORK_ITEM_SIZES ? reply_bytes(to, items, sizeof items)
                                                  : reply_device_fact(to, device->object.sim, key);
}

cl_context simCreateContext(const cl_context_properties *properties, cl_uint count,
                            const cl_device_id *devices,
                            void (*notify)(const char *, const void *, size_t, void *), void *data,
                            cl_int *code) {
    if (count == 0 || !devices)
        return object_deliver(NULL, CL_INVALID_VALUE, code);
    for (cl_uint i = 0; i < count; i++)
        if (!object_is(devices[i], KIND_DEVICE) || devices[i] != devices[0])
            return object_deliver(NULL, CL_INVALID_DEVICE, code);
    bool has_properties = properties && properties[0];
    if (has_properties && (properties[0] != CL_CONTEXT_PLATFORM || properties[2]))
        return object_deliver(NULL, CL_INVALID_PROPERTY, code);
    cl_context context = object_create(devices[0], KIND_CONTEXT, sizeof *context, NULL);
    if (context) {
        if (has_properties)
            memcpy(context->properties, properties, sizeof context->properties);
        context->notify = notify;
        context->data = data;
    }
    return object_deliver(context, CL_SUCCESS, code);
}

cl_context simCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                    void (*notify)(const char *, const void *, size_t, void *),
                                    void *data, cl_int *code) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (properties && properties[0] == CL_CONTEXT_PLATFORM)
        memcpy(&platform, &properties[1], sizeof properties[1]);
    cl_int found = simGetDeviceIDs(platform, type, 1, &device, NULL);
    return found ? object_deliver(NULL, found, code)
                 : simCreateContext(properties, 1, &device, notify, data, code);
}

cl_int simGetContextInfo(cl_context context, cl_context_info key, size_t room, void *value,
                         size_t *size) {
    if (!object_is(context, KIND_CONTEXT))
        return CL_INVALID_CONTEXT;
    reply to = reply_to(room, value, size);
    if (key == CL_CONTEXT_PROPERTIES)
        return reply_bytes(to, context->properties,
                           context->properties[0] ? sizeof context->properties : 0);
    const fact facts[] = {FACT(CL_CONTEXT_REFERENCE_COUNT, cl_uint, context->object.references),
                          FACT(CL_CONTEXT_NUM_DEVICES, cl_uint, 1),
                          HANDLE_FACT(CL_CONTEXT_DEVICES, context->object.parent)};
    return reply_fact(to, key, facts, LENGTH(facts));
}

cl_int simGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                   cl_uint room, cl_image_format *formats, cl_uint *count) {
    (void)context, (void)flags, (void)type, (void)room, (void)formats;
    if (count)
        *count = 0;
    return CL_SUCCESS;
}

void *simGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    (void)platform, (void)name;
    return NULL;
}

cl_int simUnloadPlatformCompiler(cl_platform_id platform) {
    (void)platform;
    return CL_SUCCESS;
}
