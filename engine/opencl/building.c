/* Compiling programs, and keeping them: while the device is open, and as the driver's binaries in
 * the context's cache folder. That folder is a convenience, so its failures are ignored. */
#include "device.h"

#include "fail.h"
#include "store.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BUILD_OPTIONS "-cl-std=CL1.2 -w"
#define LARGEST_BINARY (16 * MIB)

/* A cached file is this, and then the binary. */
typedef struct binary_header {
    uint64_t bytes, checksum;
} binary_header;

static uint64_t key_of(const device *device, const char **sources, size_t count) {
    const char *about[] = {device->info.name, device->info.platform, device->info.driver};
    uint64_t key = 0;
    for (size_t i = 0; i < LENGTH(about) + count; i++) {
        const char *text = i < LENGTH(about) ? about[i] : sources[i - LENGTH(about)];
        key = store_checksum(text, strlen(text), key);
    }
    return key;
}

static cl_int build(const device *device, cl_program program) {
    return clBuildProgram(program, 1, &device->id, BUILD_OPTIONS, NULL, NULL);
}

static void load_binary(device *device, const char *path, built_program *built) {
    file file = {0};
    binary_header header = {0};
    unsigned char *binary = NULL;
    if (file_open(&file, device->context, path, O_RDONLY, NULL) == WEIR_OK &&
        file_read(&file, 0, &header, sizeof header, NULL) == WEIR_OK &&
        header.bytes <= LARGEST_BINARY && (binary = malloc(header.bytes + 1)) &&
        file_read(&file, sizeof header, binary, header.bytes, NULL) == WEIR_OK &&
        store_checksum(binary, header.bytes, built->key) == header.checksum)
        built->program =
            clCreateProgramWithBinary(device->opened, 1, &device->id, &(size_t){header.bytes},
                                      &(const unsigned char *){binary}, NULL, NULL);
    if (built->program && build(device, built->program) != CL_SUCCESS) {
        clReleaseProgram(built->program);
        built->program = NULL;
    }
    free(binary);
    file_close(&file);
}

static void save_binary(const device *device, const char *path, const built_program *built) {
    file file = {0};
    size_t bytes = 0;
    unsigned char *binary = NULL;
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s", device->context->options.kernel_cache);
    (void)mkdir(dirname(folder), 0700); /* a new account has no ~/.cache */
    (void)mkdir(device->context->options.kernel_cache, 0700);
    if (file_draft(&file, device->context, path, NULL) == WEIR_OK &&
        !clGetProgramInfo(built->program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL) &&
        bytes > 0 && bytes <= LARGEST_BINARY && (binary = malloc(bytes)) &&
        !clGetProgramInfo(built->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL)) {
        binary_header header = {bytes, store_checksum(binary, bytes, built->key)};
        if (file_write(&file, 0, &header, sizeof header, NULL) == WEIR_OK &&
            file_write(&file, sizeof header, binary, bytes, NULL) == WEIR_OK)
            (void)file_publish(&file, NULL);
    }
    free(binary);
    file_close(&file);
}

/* A message is one line, and the log's first errors are the ones that matter. */
static weir_status fail_build(device *device, cl_program program, cl_int code, weir_error *error) {
    size_t bytes = 0;
    (void)clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        (void)clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    for (char *at = log; at && (at = strchr(at, '\n'));)
        *at = ' ';
    weir_status status = device_fail(
        device, error, "the kernels do not build (OpenCL error %d): %s", code, log ? log : "");
    free(log);
    return status;
}

static weir_status find_program(device *device, const char **sources, size_t count,
                                built_program **found, weir_error *error) {
    uint64_t key = key_of(device, sources, count);
    built_program *built = device->programs;
    while (built && built->key != key)
        built = built->next;
    if ((*found = built))
        return WEIR_OK;
    if (!(built = *found = malloc(sizeof *built)))
        return fail_allocation(error);
    *built = (built_program){device->programs, .key = key};
    device->programs = built;

    char path[PATH_MAX];
    const char *folder = device->keeps_binaries ? device->context->options.kernel_cache : NULL;
    bool cached = folder && snprintf(path, sizeof path, "%s/%016" PRIx64, folder, key) < PATH_MAX;
    if (cached)
        load_binary(device, path, built);
    if (!built->program) {
        cl_int code = CL_SUCCESS;
        built->program =
            clCreateProgramWithSource(device->opened, (cl_uint)count, sources, NULL, &code);
        TRY(device_check(device, code, "clCreateProgramWithSource", error));
        if ((code = build(device, built->program)) != CL_SUCCESS)
            return fail_build(device, built->program, code, error);
        if (cached)
            save_binary(device, path, built);
    }
    return WEIR_OK;
}

weir_status device_kernel(device *device, const char **sources, size_t count, const char *name,
                          cl_kernel *kernel, weir_error *error) {
    built_program *built = NULL;
    TRY(find_program(device, sources, count, &built, error));
    size_t i = 0;
    while (i + 1 < MOST_KERNELS && built->kernels[i].kernel &&
           strcmp(built->kernels[i].name, name) != 0)
        i++;
    cl_int code = CL_SUCCESS;
    if (!built->kernels[i].kernel)
        built->kernels[i].kernel =
            clCreateKernel(built->program, built->kernels[i].name = name, &code);
    *kernel = built->kernels[i].kernel;
    return device_check(device, code, "clCreateKernel", error);
}
