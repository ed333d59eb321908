/* Checked calls on an open device. */
#include "device.h"

#include "fail.h"
#include "meter.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

weir_status device_fail(device *device, weir_error *error, const char *format, ...) {
    char clause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    device->state = DEVICE_FAILED;
    weir_fail(error, WEIR_DEVICE_FAILED, "%s: %s", device->label, clause);
    return WEIR_DEVICE_FAILED;
}

weir_status device_check(device *device, cl_int code, const char *call, weir_error *error) {
    if (code == CL_SUCCESS)
        return WEIR_OK;
    weir_error said;
    bool lacks_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    if (device->sim && !lacks_memory && weir_sim_failure(device->sim, &said) != WEIR_OK) {
        TRY(weir_check_cancelled(device->context, error));
        return device_fail(device, error, "%s", said.message);
    }
    const char *hint = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES
                           ? ", out of device memory or resources (try a lower --device-memory)"
                       : code == CL_OUT_OF_HOST_MEMORY ? ", out of host memory"
                                                       : "";
    device_fail(device, error, "%s failed with OpenCL error %d%s", call, code, hint);
    device->state = code == CL_MEM_OBJECT_ALLOCATION_FAILURE ? DEVICE_FULL : DEVICE_FAILED;
    return WEIR_DEVICE_FAILED;
}

static weir_status create_queue(device *device, cl_command_queue *queue, weir_error *error) {
    cl_int code = CL_SUCCESS;
    *queue = clCreateCommandQueue(device->opened, device->id, 0, &code);
    return device_check(device, code, "clCreateCommandQueue", error);
}

weir_status device_open(device *device, weir_error *error) {
    if (device->opened)
        return WEIR_OK;
    if (device->info.unusable)
        return device_fail(device, error, "%s", device->info.unusable);
    weir_error failure;
    if (device->draws_power && meters_include_gpus(device->context, &failure) != WEIR_OK)
        return device_fail(device, error, "%s", failure.message);
    cl_int code = CL_SUCCESS;
    device->opened = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    TRY(device_check(device, code, "clCreateContext", error));
    uint64_t unused = device_find_free_memory(device);
    device->memory = device->most_memory ? MIN(device->most_memory, unused)
                                         : unused - unused / 8; /* the driver needs some */
    device->allocated = 0;
    TRY(create_queue(device, &device->compute, error));
    return create_queue(device, &device->copy, error);
}

static void free_programs(device *device) {
    for (built_program *built; (built = device->programs);) {
        device->programs = built->next;
        for (size_t i = 0; i < MOST_KERNELS && built->kernels[i].kernel; i++)
            clReleaseKernel(built->kernels[i].kernel);
        if (built->program)
            clReleaseProgram(built->program);
        free(built);
    }
}

void device_close(device *device) {
    budget_forget(device->context, device->shelf_owner, 1);
    free_programs(device);
    if (device->compute)
        clReleaseCommandQueue(device->compute);
    if (device->copy)
        clReleaseCommandQueue(device->copy);
    if (device->opened)
        clReleaseContext(device->opened);
    device->compute = device->copy = NULL;
    device->opened = NULL;
}

weir_status device_allocate(device *device, arena *payer, cl_mem_flags flags, uint64_t bytes,
                            cl_mem *buffer, weir_error *error) {
    if (device->info.shares_memory || (flags & CL_MEM_ALLOC_HOST_PTR))
        arena_charge(payer, bytes);
    TRY(arena_check(payer, error));
    device->allocated += flags & CL_MEM_ALLOC_HOST_PTR ? 0 : bytes;
    cl_int code = CL_SUCCESS;
    *buffer = clCreateBuffer(device->opened, flags, MAX(bytes, 1), NULL, &code);
    /* Here, and only here, a lack of resources can be nothing else. */
    return device_check(device,
                        code == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : code,
                        "clCreateBuffer", error);
}

weir_status device_write(device *device, cl_command_queue queue, bool waits, device_bytes to,
                         const void *from, weir_error *error) {
    if (to.count > 0)
        DEVICE_TRY(device, clEnqueueWriteBuffer, queue, to.buffer, waits, to.offset, to.count, from,
                   0, NULL, NULL);
    context_count_device(device->context, device->number,
                         &(weir_device_stats){.bytes_sent = to.count});
    return WEIR_OK;
}

weir_status device_fill(device *device, device_bytes to, const void *pattern, size_t size,
                        weir_error *error) {
    if (to.count > 0)
        DEVICE_TRY(device, clEnqueueFillBuffer, device->compute, to.buffer, pattern, size,
                   to.offset, to.count, 0, NULL, NULL);
    return WEIR_OK;
}

weir_status device_launch(device *device, cl_kernel kernel, const kernel_argument *arguments,
                          size_t count, uint64_t items, weir_error *error) {
    for (cl_uint i = 0; i < count; i++)
        DEVICE_TRY(device, clSetKernelArg, kernel, i, arguments[i].size, arguments[i].value);
    size_t all = round_up(MAX(items, 1), device->group);
    DEVICE_TRY(device, clEnqueueNDRangeKernel, device->compute, kernel, 1, NULL, &all,
               &device->group, 0, NULL, NULL);
    return WEIR_OK;
}
