/* The simulator as OpenCL objects. The loader calls through the table that each begins with.
 *
 * One recursive lock guards what objects share: the timeline, the memory and the failure. */
#ifndef WEIR_SIM_OBJECTS_H
#define WEIR_SIM_OBJECTS_H

/* The loader's table has the calls of every version. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include "timing/timing.h"

#include <pthread.h>
#include <stdatomic.h>

#define LARGEST_PATTERN 128
#define BUFFER_ALIGNMENT 256

typedef enum object_kind {
    KIND_PLATFORM = 0x77656972,
    KIND_DEVICE,
    KIND_CONTEXT,
    KIND_QUEUE,
    KIND_BUFFER,
    KIND_PROGRAM,
    KIND_KERNEL,
    KIND_EVENT
} object_kind;

typedef struct object {
    const cl_icd_dispatch *dispatch;
    object_kind kind;
    atomic_uint references;
    weir_sim *sim;
    void *parent;                  /* the object that it was made from, and holds */
    void (*destroy)(void *object); /* frees what else it has, or is NULL */
} object;

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL names them
struct _cl_platform_id {
    object object;
};

struct _cl_device_id {
    object object;
};

struct _cl_context {
    object object;
    cl_context_properties properties[3];
    void (*notify)(const char *message, const void *detail, size_t size, void *data);
    void *data;
};

struct _cl_command_queue {
    object object;
    cl_command_queue_properties properties;
    cl_event first, last; /* the commands that are not complete */
    cl_command_queue next_busy;
};

/* The parent of a sub-buffer is its buffer. */
struct _cl_mem {
    object object;
    cl_context context;
    cl_mem_flags flags;
    uint8_t *bytes;
    uint64_t size, address;
    _Atomic uint64_t mapped_for_writing; /* bytes */
    cl_mem next_pinned;
};

struct _cl_program {
    object object;
    char *source, *options, *ptx, *log;
    cl_build_status status;
    program_code code;
    atomic_uint kernels; /* that exist, and so forbid building it again */
};

typedef struct kernel_argument_value {
    bool is_set;
    cl_mem buffer; /* held */
    size_t local_bytes;
} kernel_argument_value;

struct _cl_kernel {
    object object;
    const kernel_code *code;
    uint8_t *bytes; /* of the arguments */
    kernel_argument_value *values;
};

typedef enum bus { BUS_NONE, BUS_TO_DEVICE, BUS_TO_HOST, BUS_DRAM, BUSES } bus;

typedef struct transfer {
    bus bus;
    bool is_pageable; /* its end on the host is in no pinned buffer */
    uint64_t bytes;
    void *to;
    const void *from;  /* NULL to repeat the pattern, if there is one */
    uint64_t replaced; /* the device address of `to`, or 0 */
    size_t pattern_bytes;
    uint8_t pattern[LARGEST_PATTERN];
} transfer;

/* A command. Its parent is its queue. */
struct _cl_event {
    object object;
    cl_command_type type;
    cl_int status;
    uint64_t queued, started, due; /* cycles; `due` is its next change, and at last its end */
    cl_event next;
    transfer transfer;
    timed_launch launch; /* if it has a kernel */
    /* What it holds until it is complete: first the events that it waits for. */
    void **held;
    size_t wait_count, held_count;
};
// NOLINTEND(bugprone-reserved-identifier)

struct weir_sim {
    struct _cl_platform_id platform;
    struct _cl_device_id device;
    gpu gpu;
    timing_setup setup;
    const timing_model *model;
    void *model_state;
    char *clang;
    atomic_bool trusts_clang;

    pthread_mutex_t lock;
    weir_error failure;
    bool broken;   /* a kernel has failed */
    record record; /* its `elapsed` is the present */
    region_table memory;
    uint64_t allocated;
    cl_mem pinned; /* a list of those buffers */
    cl_command_queue busy_queues;
    uint64_t bus_free[BUSES], gpu_free;
    unsigned running_kernels;
};

/* ---- objects.c ---- */

/* A zeroed object with one reference, or NULL. */
void *object_create(void *parent, object_kind kind, size_t size, void (*destroy)(void *));
bool object_is(const void *handle, object_kind kind);
void *object_retain(void *handle);
void object_release(void *handle); /* accepts NULL */

/* Ends a call that makes an object: releases it unless `code` is success. */
void *object_deliver(void *made, cl_int code, cl_int *code_out);

/* Describes a failure to the simulator's owner and the object's context, and returns `code`. */
cl_int object_fail(const void *handle, cl_int code, const weir_error *failure);

/* The last three arguments of a clGet...Info call. */
typedef struct reply {
    size_t room;
    void *value;
    size_t *size;
} reply;

static inline reply reply_to(size_t room, void *value, size_t *size) {
    reply to = {room, value, NULL};
    to.size = size;
    return to;
}

cl_int reply_bytes(reply to, const void *bytes, size_t size);
cl_int reply_text(reply to, const char *text);

/* A number or a handle that answers `key`. */
typedef struct fact {
    cl_uint key;
    size_t size;
    uint64_t value;
} fact;

#define FACT(key, type, value)                                                                     \
    { key, sizeof(type), (uint64_t)(value) }
#define HANDLE_FACT(key, handle) FACT(key, void *, (uintptr_t)(handle))
cl_int reply_fact(reply to, cl_uint key, const fact *facts, size_t count);

/* ---- timeline.c ---- */

/* The last three arguments of a clEnqueue call. */
typedef struct ordering {
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
} ordering;

/* Makes a command with room to hold `holds` more objects. command_submit takes it over. */
cl_int command_create(cl_command_queue queue, cl_command_type type, ordering order, size_t holds,
                      cl_event *command);
void command_hold(cl_event command, void *handle);
cl_int command_submit(cl_event command, bool blocks, cl_event *event);

/* These run the simulation until a command, a queue's or with NULL all are over. */
cl_int timeline_await(cl_event command);
cl_int timeline_finish(weir_sim *sim, cl_command_queue queue);

/* Lets the time pass that sending a new buffer's contents takes. */
cl_int timeline_upload(cl_context context, uint64_t bytes);

/* ---- The calls ---- */

// clang-format off
#define SUPPORTED_CALLS(CALL)                                                                      \
    CALL(GetPlatformInfo) CALL(GetDeviceIDs) CALL(GetDeviceInfo) CALL(RetainDevice)                \
    CALL(ReleaseDevice) CALL(CreateContext) CALL(CreateContextFromType) CALL(RetainContext)        \
    CALL(ReleaseContext) CALL(GetContextInfo) CALL(GetSupportedImageFormats)                       \
    CALL(GetExtensionFunctionAddressForPlatform) CALL(UnloadPlatformCompiler)                      \
    CALL(CreateCommandQueue) CALL(RetainCommandQueue) CALL(ReleaseCommandQueue)                    \
    CALL(GetCommandQueueInfo) CALL(Flush) CALL(Finish) CALL(WaitForEvents) CALL(RetainEvent)       \
    CALL(ReleaseEvent) CALL(GetEventInfo) CALL(GetEventProfilingInfo) CALL(SetEventCallback)       \
    CALL(EnqueueMarker) CALL(EnqueueBarrier) CALL(EnqueueWaitForEvents)                            \
    CALL(EnqueueMarkerWithWaitList) CALL(EnqueueBarrierWithWaitList) CALL(CreateBuffer)            \
    CALL(CreateSubBuffer) CALL(RetainMemObject) CALL(ReleaseMemObject) CALL(GetMemObjectInfo)      \
    CALL(EnqueueReadBuffer) CALL(EnqueueWriteBuffer) CALL(EnqueueCopyBuffer)                       \
    CALL(EnqueueFillBuffer) CALL(EnqueueMapBuffer) CALL(EnqueueUnmapMemObject)                     \
    CALL(CreateProgramWithSource) CALL(CreateProgramWithBinary) CALL(RetainProgram)                \
    CALL(ReleaseProgram) CALL(BuildProgram) CALL(GetProgramInfo) CALL(GetProgramBuildInfo)         \
    CALL(CreateKernel) CALL(CreateKernelsInProgram) CALL(RetainKernel) CALL(ReleaseKernel)         \
    CALL(SetKernelArg) CALL(GetKernelInfo) CALL(GetKernelWorkGroupInfo)                            \
    CALL(EnqueueNDRangeKernel) CALL(EnqueueTask)
// clang-format on

#define DECLARE_CALL(name) __typeof__(cl##name) sim##name;
SUPPORTED_CALLS(DECLARE_CALL)

extern const cl_icd_dispatch sim_dispatch;

/* In work-items. */
static inline size_t largest_group(const gpu *gpu) {
    return WARP_LANES * (gpu->sm_warps < 32 ? gpu->sm_warps : 32);
}

#endif
