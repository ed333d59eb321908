/* Asking the OpenCL loader which devices there are, and what each can do. */
#include "device.h"

#include "fail.h"
#include "meter.h"

#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdio.h>

#define MOST_PLATFORMS 16
#define LARGEST_GROUP 128

static bool ask(const device *device, cl_device_info key, size_t size, void *value) {
    return clGetDeviceInfo(device->id, key, size, value, NULL) == CL_SUCCESS;
}

/* Only what an extension offers may be asked. NVIDIA's older drivers have questions of their own,
 * which no header names. */
static void find_on_bus(device *device, const char *extensions) {
    enum { BUS_NV = 0x4008, SLOT_NV, DOMAIN_NV };
    cl_device_pci_bus_info_khr at = {0};
    cl_device_topology_amd topology = {0};
    cl_uint slot = 0;
    bool amd = strstr(extensions, "cl_amd_device_attribute_query");
    bool nvidia = strstr(extensions, "cl_nv_device_attribute_query");
    device->free_memory = amd ? TELLS_AS_AMD : nvidia ? TELLS_BY_NVML : TELLS_NOTHING;
    bool found = strstr(extensions, "cl_khr_pci_bus_info") &&
                 ask(device, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof at, &at);
    if (!found && amd && ask(device, CL_DEVICE_TOPOLOGY_AMD, sizeof topology, &topology)) {
        found = topology.raw.type == CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD;
        at.pci_bus = (uint8_t)topology.pcie.bus;
        at.pci_device = (uint8_t)topology.pcie.device;
        at.pci_function = (uint8_t)topology.pcie.function;
    } else if (!found && nvidia && ask(device, SLOT_NV, sizeof slot, &slot)) {
        found = ask(device, BUS_NV, sizeof at.pci_bus, &at.pci_bus);
        (void)ask(device, DOMAIN_NV, sizeof at.pci_domain, &at.pci_domain);
        at.pci_device = slot >> 3;
        at.pci_function = slot & 7;
    }
    if (found)
        (void)snprintf(device->bus, sizeof device->bus, "%04x:%02x:%02x.%x", at.pci_domain & 0xffff,
                       at.pci_bus & 0xff, at.pci_device & 0x1f, at.pci_function & 7);
}

/* Such a driver has no entry for the calls of 1.2, and the loader would jump to nothing. */
static bool is_old(const char *version) {
    return strncmp(version, "OpenCL 1.0", 10) == 0 || strncmp(version, "OpenCL 1.1", 10) == 0;
}

void device_describe(device *device, cl_platform_id platform) {
    weir_device_info *info = &device->info;
    char name[1024] = "", platform_name[1024] = "", driver[1024] = "", version[1024] = "";
    char extensions[16 * KIB] = "";
    cl_device_type type = 0;
    cl_device_fp_config floats = 0;
    cl_bool available = 0, compiler = 0, little_endian = 0, unified = 0;
    const struct {
        cl_device_info key;
        size_t size;
        void *value;
    } facts[] = {{CL_DEVICE_NAME, sizeof name, name},
                 {CL_DRIVER_VERSION, sizeof driver, driver},
                 {CL_DEVICE_VERSION, sizeof version, version},
                 {CL_DEVICE_EXTENSIONS, sizeof extensions, extensions},
                 {CL_DEVICE_TYPE, sizeof type, &type},
                 {CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats},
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
        answers &= ask(device, facts[i].key, facts[i].size, facts[i].value);
    memcpy(info->name, name, sizeof info->name - 1);
    memcpy(info->platform, platform_name, sizeof info->platform - 1);
    memcpy(info->driver, driver, sizeof info->driver - 1);
    /* Oclgrind claims to be every type at once. */
    info->accelerator = !(type & CL_DEVICE_TYPE_CPU);
    info->shares_memory = unified || !info->accelerator;
    cl_device_fp_config doubles = 0;
    info->doubles = strstr(extensions, "cl_khr_fp64") &&
                    ask(device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles) && doubles;
    info->denormals = floats & CL_FP_DENORM;
    info->card = device->number;
    find_on_bus(device, extensions);
    device->group = (size_t)1 << (bit_width(clamp(device->group, 1, LARGEST_GROUP)) - 1);
    info->unusable = is_old(version)  ? "its driver is older than OpenCL 1.2"
                     : !answers       ? "its driver does not answer the questions of OpenCL 1.2"
                     : !available     ? "it is not available"
                     : !compiler      ? "its driver has no compiler"
                     : !little_endian ? "it is big-endian"
                                      : NULL;
    (void)snprintf(device->label, sizeof device->label, "opencl:%u (%s)", device->number,
                   info->name);
    device->draws_power = info->accelerator;
    device->exact_division = floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    device->long_atomics = strstr(extensions, "cl_khr_int64_base_atomics");
    device->keeps_binaries = device->runs_by_clock = true;
}

bool device_rounds_as_host(const device *device, const char *source) {
    static const char inexact[] =
        " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 exp10 expm1 hypot "
        "lgamma log log2 log10 log1p pow sin sinh tan tanh tgamma ";
    for (size_t length; *source; source += MAX(length, 1)) {
        char word[16] = " ";
        for (length = 0; isalnum((unsigned char)source[length]) || source[length] == '_';)
            length++;
        memcpy(mempcpy(word + 1, source, MIN(length, 8)), " ", 2);
        if (strstr(inexact, word) || (!device->exact_division && strcmp(word, " float ") == 0))
            return false;
    }
    return true;
}

uint64_t device_find_free_memory(const device *device) {
    size_t kibibytes[2]; /* in all, and in the largest block */
    uint64_t bytes = UINT64_MAX;
    if (device->free_memory == TELLS_AS_AMD &&
        ask(device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof kibibytes, kibibytes))
        bytes = *kibibytes * KIB;
    if (device->free_memory == TELLS_BY_NVML)
        bytes = nvml_free_memory(device->bus);
    return MIN(bytes, device->info.memory);
}

/* Devices of one platform may share an address, as the parts of a divided card do. */
static void find_twin(device *found, const device *first, const device *end) {
    for (const device *other = first; other < end && *found->bus; other++)
        if (strcmp(other->bus, found->bus) == 0)
            found->info.card = MIN(found->info.card, other->number);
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
        device *first = pool->devices + pool->count;
        for (cl_uint i = 0; i < count && pool->count < WEIR_MAX_DEVICES; i++, pool->count++) {
            first[i] = (device){.number = pool->count, .id = ids[i]};
            device_describe(&first[i], platforms[platform]);
            find_twin(&first[i], pool->devices, first);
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
