/* OpenCL devices: finding them, keeping them, and the calls that all users of one share. A context
 * opens a device when a run first needs it, and keeps it. */
#ifndef WEIR_DEVICE_H
#define WEIR_DEVICE_H

#include "devices.h"
#include "weir_sim.h"

#include <CL/cl.h>

/* In the current run. One that is full or has failed is closed when the attempt has ended. */
typedef enum device_state { DEVICE_FIT, DEVICE_FULL, DEVICE_FAILED, DEVICE_DROPPED } device_state;

#define MOST_KERNELS 4 /* in a program */

typedef struct built_program {
    struct built_program *next;
    uint64_t key;
    cl_program program;
    struct {
        const char *name;
        cl_kernel kernel;
    } kernels[MOST_KERNELS];
} built_program;

typedef struct device {
    weir_context *context;
    unsigned number; /* in weir_list_devices */
    weir_device_info info;
    cl_device_id id;
    size_t group; /* work items in a group: a power of two */
    char bus[16]; /* its PCI address, if its driver tells */
    enum { TELLS_NOTHING, TELLS_AS_AMD, TELLS_BY_NVML } free_memory;
    device_state state;
    uint64_t memory;      /* that its buffers may take together, once it is open */
    uint64_t most_memory; /* that the options allow, or less once it has been full; 0 for any */
    uint64_t allocated;   /* in all, since it was opened */

    /* Where a simulated device differs from a real one. */
    weir_sim *sim;       /* its own, or NULL */
    char label[160];     /* its name in messages */
    bool draws_power;    /* so the GPUs' sensors are to be read */
    bool keeps_binaries; /* its description names its compiler, so they can be cached */
    bool runs_by_clock;  /* so it may be warmed up, and fed from whatever memory is free */

    cl_context opened; /* NULL while it is closed */
    cl_command_queue compute, copy;
    struct built_program *programs;
    bool exact_division;     /* and square roots, of floats, if it is asked for */
    bool long_atomics;       /* it has those on 64 bits */
    const void *shelf_owner; /* of the edges that stay there between tasks */
} device;

/* The devices that a context knows of. */
typedef struct device_pool {
    unsigned count;
    device devices[WEIR_MAX_DEVICES];
    bool advised; /* in the current run, of these: */
    double savings[WEIR_MAX_DEVICES];
} device_pool;

/* ---- discovery.c ---- */

/* Fills in a real device's description, from its `id` and `number`. */
void device_describe(device *device, cl_platform_id platform);

/* The bytes that no program is using, or all of them if the driver cannot tell. */
uint64_t device_find_free_memory(const device *device);

/* No platform, or one with no device, is no failure. */
weir_status devices_find(device_pool *pool, weir_error *error);

/* Whether OpenCL promises shared code the host's bits. It does not for exp, sin and their like. */
bool device_rounds_as_host(const device *device, const char *source);

/* ---- pool.c ---- */

/* Gives a context its pool: the machine's devices, or the default simulator if it asks for one.
 * Unless it names a device, a loader that fails is only worth a warning. */
weir_status device_pool_open(weir_context *context, weir_error *error);

/* ---- device.c ---- */

weir_status device_open(device *device, weir_error *error);
void device_close(device *device);

/* Marks the device as failed, and returns WEIR_DEVICE_FAILED with its name before the clause. */
weir_status device_fail(device *device, weir_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Likewise, unless `code` is success. */
weir_status device_check(device *device, cl_int code, const char *call, weir_error *error);
#define DEVICE_TRY(device, call, ...) TRY(device_check(device, call(__VA_ARGS__), #call, error))

/* Where the buffer is the host's memory, it is charged to `payer`. */
weir_status device_allocate(device *device, arena *payer, cl_mem_flags flags, uint64_t bytes,
                            cl_mem *buffer, weir_error *error);

/* An interval of a buffer. */
typedef struct device_bytes {
    cl_mem buffer;
    uint64_t offset, count;
} device_bytes;

/* Unless `waits`, the host's bytes must stay until the queue is finished. */
weir_status device_write(device *device, cl_command_queue queue, bool waits, device_bytes to,
                         const void *from, weir_error *error);

/* These two are on the compute queue. */
weir_status device_fill(device *device, device_bytes to, const void *pattern, size_t size,
                        weir_error *error);

typedef struct kernel_argument {
    size_t size;
    const void *value;
} kernel_argument;

#define BUFFER_ARGUMENT(buffer)                                                                    \
    { sizeof(cl_mem), &(buffer) }
#define NUMBER_ARGUMENT(number)                                                                    \
    {                                                                                              \
        sizeof(cl_uint), &(cl_uint) {                                                              \
            number                                                                                 \
        }                                                                                          \
    }

/* Runs whole groups: at least one, and enough for `items`. */
weir_status device_launch(device *device, cl_kernel kernel, const kernel_argument *arguments,
                          size_t count, uint64_t items, weir_error *error);

/* ---- building.c ---- */

/* A kernel of the program for the concatenation of `sources`, from a cache if that is in one. The
 * device owns it, and keeps `name`. */
weir_status device_kernel(device *device, const char **sources, size_t count, const char *name,
                          cl_kernel *kernel, weir_error *error);

#endif
