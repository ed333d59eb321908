/* Compiling programs, and keeping them: while the device is open, and as the driver's binaries in
 * the context's cache folder. */
#include "device.h"

#include "fail.h"
#include "kept_file.h"
#include "store.h"

#include <stdlib.h>

#define BUILD_OPTIONS "-cl-std=CL1.2 -w"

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
    return clBuildProgram(program, 1, &device->id,
                          device->exact_division ? BUILD_OPTIONS
                              " -cl-fp32-correctly-rounded-divide-sqrt"
                                                 : BUILD_OPTIONS,
                          NULL, NULL);
}

static void load_binary(device *device, built_program *built) {
    size_t bytes = 0;
    unsigned char *binary = kept_file_load(device->context, built->key, &bytes);
    if (binary)
        built->program = clCreateProgramWithBinary(device->opened, 1, &device->id, &bytes,
                                                   &(const unsigned char *){binary}, NULL, NULL);
    if (built->program && build(device, built->program) != CL_SUCCESS) {
        clReleaseProgram(built->program);
        built->program = NULL;
    }
    free(binary);
}

/* Asking for a binary may be more work than the build was. */
static void save_binary(const device *device, const built_program *built) {
    size_t bytes = 0;
    unsigned char *binary = NULL;
    if (kept_folder_is_writable(device->context) &&
        !clGetProgramInfo(built->program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL) &&
        bytes > 0 && bytes <= LARGEST_KEPT_FILE && (binary = malloc(bytes)) &&
        !clGetProgramInfo(built->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        kept_file_save(device->context, built->key, binary, bytes);
    free(binary);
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

    if (device->keeps_binaries)
        load_binary(device, built);
    if (!built->program) {
        cl_int code = CL_SUCCESS;
        built->program =
            clCreateProgramWithSource(device->opened, (cl_uint)count, sources, NULL, &code);
        TRY(device_check(device, code, "clCreateProgramWithSource", error));
        if ((code = build(device, built->program)) != CL_SUCCESS)
            return fail_build(device, built->program, code, error);
        if (device->keeps_binaries)
            save_binary(device, built);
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
