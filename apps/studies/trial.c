/* A trial's device, its OpenCL calls, and the list of what it must release. */
#include "trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SPELLED(number) #number
#define DEFINITION(name) "#define " #name " " SPELLED(name) "\n"

extern const char weir_pool_source[];

typedef struct owned {
    struct owned *earlier;
    void *handle;
    void (*release)(void *handle); /* NULL for the budget's memory */
} owned;

bool trial_passes(trial *trial, weir_status status) {
    trial->status = trial->status ? trial->status : status;
    return trial->status == WEIR_OK;
}

bool trial_goes_on(trial *trial) {
    return TRIAL_CALL(trial, weir_check_cancelled, trial->request->context);
}

static void lack_memory(trial *trial) {
    if (trial->status == WEIR_OK)
        trial->status = weir_fail(trial->error, WEIR_SYSTEM, "out of memory in a study");
}

static bool succeeded(trial *trial, cl_int code, const char *call) {
    if (code != CL_SUCCESS && trial->status == WEIR_OK) {
        if (!trial->sim || weir_sim_failure(trial->sim, trial->error) == WEIR_OK)
            weir_fail(trial->error, WEIR_DEVICE_FAILED, "%s: %s failed with OpenCL error %d",
                      trial->workload->name, call, code);
        trial->status = WEIR_DEVICE_FAILED;
    }
    return trial->status == WEIR_OK;
}

#define OPENCL(trial, call, ...)                                                                   \
    succeeded(trial, (trial)->status ? CL_SUCCESS : call(__VA_ARGS__), #call)

static void release_one(trial *trial, const owned *thing) {
    if (thing->release)
        thing->release(thing->handle);
    else
        weir_free(trial->request->context, thing->handle);
}

void trial_own(trial *trial, void *handle, void (*release)(void *handle)) {
    if (!handle)
        return;
    owned thing = {trial->owned, handle, release}, *kept = malloc(sizeof thing);
    if (kept) {
        *(trial->owned = kept) = thing;
    } else {
        release_one(trial, &thing);
        lack_memory(trial);
    }
}

static void release_program(void *program) {
    clReleaseProgram(program);
}

static void release_buffer(void *buffer) {
    clReleaseMemObject(buffer);
}

static void release_event(void *event) {
    clReleaseEvent(event);
}

void *trial_take(trial *trial, uint64_t count, size_t size) {
    void *memory = NULL;
    if (TRIAL_CALL(trial, weir_allocate, trial->request->context, count * size + 1, &memory))
        trial_own(trial, memory, NULL);
    return trial->status == WEIR_OK ? memory : NULL;
}

uint32_t trial_scaled(trial *trial, uint32_t usual) {
    return (uint32_t)fmin(fmax(usual * trial->request->size, 1), INT32_MAX);
}

void trial_note_json(trial *trial, const char *key, json_t *value) {
    if (json_object_set_new(trial->row, key, value) != 0)
        lack_memory(trial);
}

void trial_note(trial *trial, const char *key, double value) {
    bool whole = value == floor(value) && fabs(value) < 0x1p53;
    trial_note_json(trial, key,
                    whole             ? json_integer((json_int_t)value)
                    : isfinite(value) ? json_real(value)
                                      : json_null());
}

static void simulate(trial *trial, const variant *variant) {
    weir_sim_options options = *trial->request->sim;
    const char **settings =
        trial_take(trial, options.setting_count + LENGTH(variant->settings), sizeof *settings);
    if (!settings)
        return;
    for (size_t i = 0; i < options.setting_count; i++)
        settings[i] = options.settings[i];
    for (size_t i = 0; i < LENGTH(variant->settings) && variant->settings[i]; i++)
        settings[options.setting_count++] = variant->settings[i];
    options.settings = settings;
    TRIAL_CALL(trial, weir_context_simulate, trial->request->context, &options, &trial->sim);
}

void trial_open(trial *trial, const variant *variant) {
    cl_int code = CL_SUCCESS;
    if (trial->request->sim)
        simulate(trial, variant);
    TRIAL_CALL(trial, weir_context_device, trial->request->context, &trial->device);
    if (OPENCL(trial, clGetDeviceInfo, trial->device, CL_DEVICE_MAX_COMPUTE_UNITS,
               sizeof trial->compute_units, &trial->compute_units, NULL))
        trial->opened = clCreateContext(NULL, 1, &trial->device, NULL, NULL, &code);
    succeeded(trial, code, "clCreateContext");
}

static cl_command_queue queue_of(trial *trial, unsigned number) {
    cl_int code = CL_SUCCESS;
    if (trial->status == WEIR_OK && !trial->queues[number])
        trial->queues[number] =
            clCreateCommandQueue(trial->opened, trial->device, CL_QUEUE_PROFILING_ENABLE, &code);
    succeeded(trial, code, "clCreateCommandQueue");
    return trial->queues[number];
}

/* Even after a failure, since commands may be using what is about to be released. */
static void finish(trial *trial) {
    for (unsigned number = 0; number < TRIAL_QUEUES; number++)
        if (trial->queues[number])
            succeeded(trial, clFinish(trial->queues[number]), "clFinish");
}

void trial_build(trial *trial, const char *source) {
    const char *sources[] = {"#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                             "#pragma OPENCL FP_CONTRACT OFF\n" DEFINITION(TRIAL_GROUP)
                                 DEFINITION(WARP),
                             weir_pool_source, "#line 1\n", source};
    cl_int code = CL_SUCCESS;
    if (trial->status != WEIR_OK)
        return;
    trial->program =
        clCreateProgramWithSource(trial->opened, LENGTH(sources), sources, NULL, &code);
    trial_own(trial, trial->program, release_program);
    if (succeeded(trial, code, "clCreateProgramWithSource"))
        OPENCL(trial, clBuildProgram, trial->program, 1, &trial->device, "", NULL, NULL);
}

cl_mem trial_buffer(trial *trial, const void *contents, uint64_t bytes) {
    cl_int code = CL_SUCCESS;
    if (!contents || bytes == 0)
        contents = trial_take(trial, bytes, 1);
    if (trial->status != WEIR_OK)
        return NULL;
    cl_mem buffer = clCreateBuffer(trial->opened, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                   bytes > 0 ? bytes : 1, (void *)contents, &code);
    trial_own(trial, buffer, release_buffer);
    return succeeded(trial, code, "clCreateBuffer") ? buffer : NULL;
}

void *trial_read(trial *trial, cl_mem buffer, uint64_t bytes) {
    void *copy = trial_take(trial, bytes, 1);
    cl_command_queue queue = queue_of(trial, 0);
    finish(trial);
    if (bytes > 0)
        OPENCL(trial, clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, bytes, copy, 0, NULL, NULL);
    return trial->status == WEIR_OK ? copy : NULL;
}

cl_event trial_launch(trial *trial, const launch *launch) {
    cl_command_queue queue = queue_of(trial, launch->queue);
    cl_event after[MOST_WAITS], event = NULL;
    cl_uint waits = 0;
    cl_int code = CL_SUCCESS;
    if (!trial->sim)
        finish(trial); /* what a real device has queued cannot be cancelled */
    if (!trial_goes_on(trial))
        return NULL;
    cl_kernel kernel = clCreateKernel(trial->program, launch->kernel, &code);
    if (!succeeded(trial, code, "clCreateKernel"))
        return NULL;
    for (cl_uint i = 0; i < LENGTH(launch->arguments) && launch->arguments[i].size > 0; i++)
        OPENCL(trial, clSetKernelArg, kernel, i, launch->arguments[i].size,
               &launch->arguments[i].value);
    for (size_t i = 0; i < MOST_WAITS; i++)
        if (launch->after[i])
            after[waits++] = launch->after[i];
    size_t group = TRIAL_GROUP;
    size_t items = launch->items > 0 ? (launch->items + group - 1) / group * group : group;
    size_t largest = 0;
    if (OPENCL(trial, clGetKernelWorkGroupInfo, kernel, trial->device, CL_KERNEL_WORK_GROUP_SIZE,
               sizeof largest, &largest, NULL) &&
        largest < group)
        trial->status =
            weir_fail(trial->error, WEIR_DEVICE_FAILED,
                      "%s needs groups of %zu work items, and the device's have at most %zu",
                      trial->workload->name, group, largest);
    OPENCL(trial, clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items, &group, waits,
           waits > 0 ? after : NULL, &event);
    clReleaseKernel(kernel);
    trial_own(trial, event, release_event);
    OPENCL(trial, clFlush, queue);
    return event;
}

double trial_kernel_seconds(trial *trial) {
    double seconds = 0;
    finish(trial);
    for (const owned *thing = trial->owned; thing; thing = thing->earlier) {
        cl_ulong start = 0, end = 0;
        if (thing->release == release_event &&
            OPENCL(trial, clGetEventProfilingInfo, thing->handle, CL_PROFILING_COMMAND_START,
                   sizeof start, &start, NULL) &&
            OPENCL(trial, clGetEventProfilingInfo, thing->handle, CL_PROFILING_COMMAND_END,
                   sizeof end, &end, NULL))
            seconds += 1e-9 * (double)(end - start);
    }
    return seconds;
}

void trial_close(trial *trial) {
    finish(trial);
    while (trial->owned) {
        owned *thing = trial->owned;
        trial->owned = thing->earlier;
        release_one(trial, thing);
        free(thing);
    }
    for (unsigned number = 0; number < TRIAL_QUEUES; number++)
        if (trial->queues[number])
            clReleaseCommandQueue(trial->queues[number]);
    if (trial->opened)
        clReleaseContext(trial->opened);
}
