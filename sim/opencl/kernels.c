/* Kernels, their arguments, and the command that launches one. */
#include "opencl/objects.h"

#include "arithmetic.h"

#include <stdlib.h>
#include <string.h>

#define LOCAL_ALIGNMENT 128
#define USUAL_GROUP 256
#define MOST_GROUPS INT32_MAX

static void destroy_kernel(void *handle) {
    cl_kernel kernel = handle;
    for (uint32_t i = 0; kernel->values && i < kernel->code->parameter_count; i++)
        object_release(kernel->values[i].buffer);
    free(kernel->values);
    free(kernel->bytes);
    ((cl_program)kernel->object.parent)->kernels--;
}

static cl_int check_built(cl_program program) {
    return !object_is(program, KIND_PROGRAM)     ? CL_INVALID_PROGRAM
           : program->status != CL_BUILD_SUCCESS ? CL_INVALID_PROGRAM_EXECUTABLE
                                                 : CL_SUCCESS;
}

cl_kernel simCreateKernel(cl_program program, const char *name, cl_int *code) {
    if (check_built(program) || !name)
        return object_deliver(NULL, name ? check_built(program) : CL_INVALID_VALUE, code);
    uint32_t number = 0;
    while (number < program->code.kernel_count &&
           strcmp(program->code.kernels[number].name, name) != 0)
        number++;
    if (number == program->code.kernel_count)
        return object_deliver(NULL, CL_INVALID_KERNEL_NAME, code);
    cl_kernel kernel = object_create(program, KIND_KERNEL, sizeof *kernel, destroy_kernel);
    if (kernel) {
        program->kernels++;
        kernel->code = &program->code.kernels[number];
        kernel->bytes = calloc(kernel->code->argument_bytes + 1, 1);
        kernel->values = calloc(kernel->code->parameter_count + 1, sizeof *kernel->values);
    }
    return object_deliver(
        kernel, kernel && kernel->bytes && kernel->values ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY,
        code);
}

cl_int simCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                 cl_uint *count) {
    cl_int code = check_built(program);
    if (code || (kernels && room < program->code.kernel_count))
        return code ? code : CL_INVALID_VALUE;
    if (count)
        *count = program->code.kernel_count;
    cl_uint made = 0;
    for (; kernels && !code && made < program->code.kernel_count; made++)
        kernels[made] = simCreateKernel(program, program->code.kernels[made].name, &code);
    while (code && made > 0)
        object_release(kernels[--made]);
    return code;
}

cl_int simSetKernelArg(cl_kernel kernel, cl_uint number, size_t size, const void *value) {
    if (!object_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    if (number >= kernel->code->parameter_count)
        return CL_INVALID_ARG_INDEX;
    const kernel_parameter *parameter = &kernel->code->parameters[number];
    if (parameter->kind == ARGUMENT_LOCAL ? size == 0 || size > UINT32_MAX
                                          : size != parameter->bytes)
        return CL_INVALID_ARG_SIZE;
    if (parameter->kind == ARGUMENT_LOCAL ? value != NULL
                                          : parameter->kind == ARGUMENT_VALUE && !value)
        return CL_INVALID_ARG_VALUE;
    cl_mem buffer = NULL;
    if (parameter->kind == ARGUMENT_BUFFER && value)
        memcpy(&buffer, value, size);
    if (buffer && (!object_is(buffer, KIND_BUFFER) || buffer->object.sim != kernel->object.sim))
        return CL_INVALID_MEM_OBJECT;
    uint64_t address = buffer ? buffer->address : 0;
    memcpy(kernel->bytes + parameter->offset, parameter->kind == ARGUMENT_VALUE ? value : &address,
           parameter->bytes);
    cl_mem replaced = kernel->values[number].buffer;
    kernel->values[number] = (kernel_argument_value){true, object_retain(buffer),
                                                     parameter->kind == ARGUMENT_LOCAL ? size : 0};
    object_release(replaced);
    return CL_SUCCESS;
}

cl_int simGetKernelInfo(cl_kernel kernel, cl_kernel_info key, size_t room, void *value,
                        size_t *size) {
    if (!object_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    reply to = reply_to(room, value, size);
    const object *program = kernel->object.parent;
    const fact facts[] = {FACT(CL_KERNEL_NUM_ARGS, cl_uint, kernel->code->parameter_count),
                          FACT(CL_KERNEL_REFERENCE_COUNT, cl_uint, kernel->object.references),
                          HANDLE_FACT(CL_KERNEL_CONTEXT, program->parent),
                          HANDLE_FACT(CL_KERNEL_PROGRAM, program)};
    return key == CL_KERNEL_FUNCTION_NAME ? reply_text(to, kernel->code->name)
           : key == CL_KERNEL_ATTRIBUTES  ? reply_text(to, "")
                                          : reply_fact(to, key, facts, LENGTH(facts));
}

/* Returns the local memory that a group needs, and puts its addresses in any `arguments`. */
static uint64_t lay_out_local_memory(cl_kernel kernel, uint8_t *arguments) {
    uint64_t bytes = kernel->code->local_bytes;
    for (uint32_t i = 0; i < kernel->code->parameter_count; i++) {
        if (!kernel->values[i].local_bytes)
            continue;
        bytes = round_up(bytes, LOCAL_ALIGNMENT);
        uint64_t address = REGION_ADDRESS(REGION_LOCAL) + bytes;
        if (arguments)
            memcpy(arguments + kernel->code->parameters[i].offset, &address, sizeof address);
        bytes += kernel->values[i].local_bytes;
    }
    return bytes;
}

static size_t largest_group_of(cl_kernel kernel) {
    const gpu *gpu = &kernel->object.sim->gpu;
    uint32_t registers =
        occupancy_of(gpu, &(grid){.kernel = kernel->code, .group_warps = 1}).registers;
    return MIN(largest_group(gpu), gpu->sm_registers / registers / WARP_LANES * WARP_LANES);
}

cl_int simGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                 cl_kernel_work_group_info key, size_t room, void *value,
                                 size_t *size) {
    (void)device;
    if (!object_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    reply to = reply_to(room, value, size);
    const size_t unspecified[3] = {0};
    const fact facts[] = {
        FACT(CL_KERNEL_WORK_GROUP_SIZE, size_t, largest_group_of(kernel)),
        FACT(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, WARP_LANES),
        FACT(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong, lay_out_local_memory(kernel, NULL)),
        FACT(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong, kernel->code->private_bytes)};
    return key == CL_KERNEL_COMPILE_WORK_GROUP_SIZE
               ? reply_bytes(to, unspecified, sizeof unspecified)
               : reply_fact(to, key, facts, LENGTH(facts));
}

static cl_int shape_grid(cl_kernel kernel, const size_t *offsets, const size_t *items,
                         const size_t *group, grid *grid) {
    size_t most = largest_group_of(kernel);
    grid->group_count = grid->group_items = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        bool given = axis < grid->dimensions;
        size_t all = given ? items[axis] : 1;
        size_t size = given && group ? group[axis] : MIN(most, USUAL_GROUP) / grid->group_items;
        while (!(given && group) && size > 1 && all % size)
            size--;
        size = given ? size : 1;
        if (size == 0 || size > most / grid->group_items || all % size)
            return CL_INVALID_WORK_GROUP_SIZE;
        if (all == 0 || all / size > MOST_GROUPS / grid->group_count)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        grid->offset[axis] = given && offsets ? offsets[axis] : 0;
        grid->local_size[axis] = size;
        grid->group_items *= (uint32_t)size;
        grid->group_count *= grid->groups[axis] = all / size;
    }
    grid->group_warps = (uint32_t)divide_up(grid->group_items, WARP_LANES);
    return CL_SUCCESS;
}

static cl_int bind_arguments(cl_event command, cl_kernel kernel) {
    grid *grid = &command->launch.grid;
    uint64_t available = kernel->object.sim->gpu.sm_local_bytes;
    command_hold(command, kernel);
    for (uint32_t i = 0; i < kernel->code->parameter_count; i++) {
        if (!kernel->values[i].is_set)
            return CL_INVALID_KERNEL_ARGS;
        command_hold(command, kernel->values[i].buffer);
    }
    if (!(grid->arguments = malloc(kernel->code->argument_bytes + 1)))
        return CL_OUT_OF_HOST_MEMORY;
    memcpy(grid->arguments, kernel->bytes, kernel->code->argument_bytes);
    uint64_t local_bytes = lay_out_local_memory(kernel, grid->arguments);
    grid->local_bytes = (uint32_t)local_bytes;
    if (local_bytes <= available)
        return CL_SUCCESS;
    weir_error failure;
    weir_fail(&failure, WEIR_DEVICE_FAILED,
              "kernel %s needs %zu bytes of local memory, and an SM has %zu", kernel->code->name,
              (size_t)local_bytes, (size_t)available);
    return object_fail(kernel, CL_OUT_OF_RESOURCES, &failure);
}

cl_int simEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                               const size_t *offsets, const size_t *items, const size_t *group,
                               cl_uint count, const cl_event *waits, cl_event *event) {
    if (!object_is(kernel, KIND_KERNEL))
        return CL_INVALID_KERNEL;
    if (dimensions < 1 || dimensions > 3 || !items)
        return items ? CL_INVALID_WORK_DIMENSION : CL_INVALID_GLOBAL_WORK_SIZE;
    cl_event command = NULL;
    cl_int code = command_create(queue, CL_COMMAND_NDRANGE_KERNEL, (ordering){count, waits, event},
                                 kernel->code->parameter_count + 1, &command);
    if (code)
        return code;
    weir_sim *sim = kernel->object.sim;
    command->launch.grid = (grid){.program = &((cl_program)kernel->object.parent)->code,
                                  .kernel = kernel->code,
                                  .memory = &sim->memory,
                                  .dimensions = dimensions,
                                  .step_limit = sim->gpu.cycle_limit,
                                  .on_print = sim->setup.options.on_print,
                                  .print_data = sim->setup.options.data};
    code = sim == queue->object.sim
               ? shape_grid(kernel, offsets, items, group, &command->launch.grid)
               : CL_INVALID_CONTEXT;
    if (code || (code = bind_arguments(command, kernel))) {
        object_release(command);
        return code;
    }
    return command_submit(command, false, event);
}

cl_int simEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint count,
                      const cl_event *waits, cl_event *event) {
    const size_t one = 1;
    return simEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, count, waits, event);
}
