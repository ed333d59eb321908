/* Defines some calls of OpenCL, and passes them on to the loader with the changes of shim.h. */
#include "shim.h"

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma GCC visibility push(default)

#define REAL(call) ((__typeof__(&(call)))dlsym(RTLD_NEXT, #call))
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

enum { BUS = 0xa1, SLOT = 2, FUNCTION = 1, MOST_MAPPINGS = 64 };

shim_counts shim;

static const char *habit(const char *name) {
    const char *habits = getenv("WEIR_SHIM");
    return habits ? strstr(habits, name) : NULL;
}

static uint64_t free_bytes(void) {
    return habit("taken=") ? strtoull(habit("taken=") + strlen("taken="), NULL, 10) : UINT64_MAX;
}

static cl_int answer(const void *bytes, size_t count, size_t room, void *value, size_t *size) {
    if (size)
        *size = count;
    if (value && room < count)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, bytes, count);
    return CL_SUCCESS;
}

#define ANSWER(type, ...) answer(&(type){__VA_ARGS__}, sizeof(type), room, value, size)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, room, value, size)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    char moved[4096];
    const char *root = strncmp(pattern, "/dev/", 5) == 0 ? getenv("WEIR_SHIM_ROOT") : NULL;
    snprintf(moved, sizeof moved, "%s%s", root ? root : "", pattern);
    /* With 64-bit offsets the header gives both this function and the real one that name. */
    return ((__typeof__(&glob))dlsym(RTLD_NEXT, "glob64"))(moved, flags, on_error, found);
}

/* ---- Describing. The twin has the same handle as the device, and differs by its platform. ---- */

static char twin_platform;
static _Thread_local bool listing_twin;

static cl_platform_id real_platform(void) {
    cl_platform_id platforms[16] = {0};
    cl_uint count = 0, first = 0;
    REAL(clGetPlatformIDs)(16, platforms, &count);
    while (first + 1 < count &&
           REAL(clGetDeviceIDs)(platforms[first], CL_DEVICE_TYPE_ALL, 0, NULL, &(cl_uint){0}))
        first++;
    return platforms[first];
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *count) {
    cl_platform_id all[] = {(cl_platform_id)&twin_platform, real_platform()};
    cl_uint offered = habit("twice") ? 2 : 1;
    shim.listings++;
    for (cl_uint i = 0; i < offered && i < room; i++)
        ids[i] = all[2 - offered + i];
    if (count)
        *count = offered;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_uint key, size_t room, void *value, size_t *size) {
    return (char *)id == &twin_platform ? ANSWER_TEXT("rusticl")
                                        : REAL(clGetPlatformInfo)(id, key, room, value, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *count) {
    listing_twin = (char *)platform == &twin_platform;
    return REAL(clGetDeviceIDs)(real_platform(), type, room, ids, count);
}

static cl_int list_extensions(cl_device_id id, size_t room, void *value, size_t *size) {
    char real[8192] = "", all[8300];
    REAL(clGetDeviceInfo)(id, CL_DEVICE_EXTENSIONS, sizeof real, real, NULL);
    char *doubles = strstr(real, "cl_khr_fp64");
    if (doubles && habit("no-doubles"))
        memset(doubles, ' ', strlen("cl_khr_fp64"));
    snprintf(all, sizeof all, "%s %s", real,
             listing_twin      ? "cl_khr_pci_bus_info"
             : habit("amd")    ? "cl_amd_device_attribute_query"
             : habit("nvidia") ? "cl_nv_device_attribute_query"
                               : "");
    return ANSWER_TEXT(all);
}

cl_int clGetDeviceInfo(cl_device_id id, cl_uint key, size_t room, void *value, size_t *size) {
    bool gpu = habit("discrete") || habit("integrated");
    if (key == CL_DEVICE_EXTENSIONS)
        return list_extensions(id, room, value, size);
    if (key == CL_DEVICE_TYPE && gpu)
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (key == CL_DEVICE_HOST_UNIFIED_MEMORY && gpu)
        return ANSWER(cl_bool, !habit("discrete"));
    if (key == CL_DEVICE_VERSION && habit("old"))
        return ANSWER_TEXT("OpenCL 1.1 Mesa");
    if (key == CL_DEVICE_DOUBLE_FP_CONFIG && habit("no-doubles"))
        return ANSWER(cl_device_fp_config, 0);
    if (key == CL_DEVICE_SINGLE_FP_CONFIG && habit("flushes"))
        return ANSWER(cl_device_fp_config, CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                                               (habit("conceals") ? CL_FP_DENORM : 0));
    if (key == CL_DEVICE_PCI_BUS_INFO_KHR && listing_twin)
        return ANSWER(cl_device_pci_bus_info_khr, 0, BUS, SLOT, FUNCTION);
    if (key == CL_DEVICE_TOPOLOGY_AMD && habit("amd"))
        return ANSWER(cl_device_topology_amd, .pcie = {CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD,
                                                       .bus = (cl_char)BUS, SLOT, FUNCTION});
    if (key == CL_DEVICE_GLOBAL_FREE_MEMORY_AMD && habit("amd"))
        return answer((size_t[]){free_bytes() / 1024, 1}, 2 * sizeof(size_t), room, value, size);
    if ((key == 0x4008 || key == 0x4009) && habit("nvidia"))
        return ANSWER(cl_uint, key == 0x4008 ? BUS : SLOT << 3 | FUNCTION);
    return REAL(clGetDeviceInfo)(id, key, room, value, size);
}

/* ---- Compiling ---- */

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code) {
    const char *all[64] = {"#undef cl_khr_fp64\n#define double no_such_type\n"};
    if (!habit("no-doubles") || lengths || count >= 64)
        return REAL(clCreateProgramWithSource)(context, count, texts, lengths, code);
    memcpy(all + 1, texts, count * sizeof *texts);
    return REAL(clCreateProgramWithSource)(context, count + 1, all, NULL, code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
    char all[1024];
    snprintf(all, sizeof all, "%s%s", options ? options : "",
             habit("flushes") ? " -cl-denorms-are-zero" : "");
    return REAL(clBuildProgram)(program, count, ids, all, notify, data);
}

/* ---- Memory ---- */

static uint64_t counted_bytes(cl_mem buffer) {
    size_t size = 0;
    cl_mem_flags flags = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    return (flags & CL_MEM_ALLOC_HOST_PTR) && !habit("integrated") ? 0 : size;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, code);
    shim.bytes += buffer ? counted_bytes(buffer) : 0;
    uint64_t bytes = shim.bytes;
    if (bytes > shim.peak_bytes)
        shim.peak_bytes = bytes;
    return buffer;
}

cl_int clReleaseMemObject(cl_mem buffer) {
    shim.bytes -= counted_bytes(buffer);
    return REAL(clReleaseMemObject)(buffer);
}

static bool lacks_memory(void) {
    shim.refusals += shim.bytes > free_bytes();
    return shim.bytes > free_bytes();
}

static struct {
    pthread_mutex_t lock;
    struct copy {
        void *bytes;
        size_t offset, size;
    } copies[MOST_MAPPINGS];
} mappings = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Takes the entry that has these bytes out of the table, and puts another there. */
static struct copy exchange(const void *bytes, struct copy other) {
    pthread_mutex_lock(&mappings.lock);
    struct copy *entry = mappings.copies;
    while (entry->bytes != bytes)
        if (++entry == mappings.copies + MOST_MAPPINGS)
            abort();
    struct copy found = *entry;
    *entry = other;
    pthread_mutex_unlock(&mappings.lock);
    return found;
}

/* Where the kernel has no memfd_secret, or limits it, the copy is ordinary memory. */
static void *map_copy(size_t size) {
    int file = habit("secret") ? (int)syscall(SYS_memfd_secret, 0) : -1;
    void *bytes = file >= 0 && ftruncate(file, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                      : MAP_FAILED;
    if (file >= 0)
        close(file);
    return bytes != MAP_FAILED
               ? bytes
               : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, EVENTS, cl_int *code) {
    if (!habit("copies"))
        return REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, size, waits,
                                        wait_list, event, code);
    void *bytes = map_copy(size);
    exchange(NULL, (struct copy){bytes, offset, size});
    cl_int outcome = REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, offset, size, bytes, waits,
                                               wait_list, event);
    if (code)
        *code = outcome;
    return bytes;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *bytes, EVENTS) {
    if (!habit("copies"))
        return REAL(clEnqueueUnmapMemObject)(queue, buffer, bytes, waits, wait_list, event);
    struct copy copy = exchange(bytes, (struct copy){0});
    cl_int code = REAL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, copy.offset, copy.size, bytes,
                                             waits, wait_list, event);
    munmap(bytes, copy.size);
    return code;
}

/* ---- Working ---- */

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *from, EVENTS) {
    return lacks_memory() ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                          : REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, from,
                                                       waits, wait_list, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *to, EVENTS) {
    bool spoils = habit("wrong") && size >= 4096;
    cl_int code = REAL(clEnqueueReadBuffer)(queue, buffer, blocks || spoils, offset, size, to,
                                            waits, wait_list, event);
    if (spoils)
        memset((char *)to + 64, 0, 8);
    return code;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t length, size_t offset, size_t size, EVENTS) {
    if (habit("old"))
        abort();
    return lacks_memory() ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                          : REAL(clEnqueueFillBuffer)(queue, buffer, pattern, length, offset, size,
                                                      waits, wait_list, event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *all, const size_t *group,
                              EVENTS) {
    if (habit("crashes"))
        raise(SIGKILL);
    shim.launches++;
    return lacks_memory() ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                          : REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, all,
                                                         group, waits, wait_list, event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
