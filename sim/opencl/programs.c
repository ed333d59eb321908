/* Programs. A program's binary is its PTX. */
#include "opencl/objects.h"

#include "arithmetic.h"
#include "fail.h"
#include "warp/known_answer.h"

#include <stdio.h>
#include <stdlib.h>

static void destroy_program(void *handle) {
    cl_program program = handle;
    free(program->source);
    free(program->options);
    free(program->ptx);
    free(program->log);
    ptx_free(&program->code);
}

static cl_program create_program(cl_context context, bool is_source, cl_uint count,
                                 const char *const *parts, const size_t *lengths, cl_int *code) {
    if (!object_is(context, KIND_CONTEXT))
        return object_deliver(NULL, CL_INVALID_CONTEXT, code);
    for (cl_uint i = 0; i < MAX(count, 1); i++)
        if (count == 0 || !parts || !parts[i])
            return object_deliver(NULL, CL_INVALID_VALUE, code);
    size_t size = 0;
    cl_program program = object_create(context, KIND_PROGRAM, sizeof *program, destroy_program);
    FILE *text =
        program ? open_memstream(is_source ? &program->source : &program->ptx, &size) : NULL;
    if (!text)
        return object_deliver(program, CL_OUT_OF_HOST_MEMORY, code);
    program->status = CL_BUILD_NONE;
    for (cl_uint i = 0; i < count; i++)
        fwrite(parts[i], 1, strnlen(parts[i], lengths && lengths[i] ? lengths[i] : PTRDIFF_MAX),
               text);
    return object_deliver(program, fclose(text) ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS, code);
}

cl_program simCreateProgramWithSource(cl_context context, cl_uint count, const char **parts,
                                      const size_t *lengths, cl_int *code) {
    return create_program(context, true, count, parts, lengths, code);
}

cl_program simCreateProgramWithBinary(cl_context context, cl_uint count,
                                      const cl_device_id *devices, const size_t *lengths,
                                      const unsigned char **binaries, cl_int *statuses,
                                      cl_int *code) {
    if (count != 1 || !devices || !lengths || !lengths[0])
        return object_deliver(NULL, CL_INVALID_VALUE, code);
    if (statuses)
        *statuses = CL_SUCCESS;
    return create_program(context, false, count, (const char *const *)binaries, lengths, code);
}

static weir_status compile(cl_program program, weir_error *error) {
    weir_sim *sim = program->object.sim;
    if (!sim->trusts_clang)
        TRY(known_answer_check(sim->clang, error));
    sim->trusts_clang = true;
    return ptx_compile(sim->clang, program->source, program->options, &program->ptx, &program->log,
                       error);
}

static weir_status build(cl_program program, const char *options, weir_error *error) {
    ptx_free(&program->code);
    free(program->options);
    free(program->log);
    program->log = NULL;
    if (!(program->options = strdup(options ? options : "")))
        return fail_allocation(error);
    if (program->source)
        TRY(compile(program, error));
    return ptx_parse(program->ptx, &program->code, error);
}

/* A failure's message goes before whatever the compiler said. */
static void add_to_log(cl_program program, const char *message) {
    char *log = NULL;
    if (asprintf(&log, "%s\n%s", message, program->log ? program->log : "") < 0)
        return;
    free(program->log);
    program->log = log;
}

cl_int simBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                       const char *options, void (*notify)(cl_program, void *), void *data) {
    (void)count, (void)devices;
    if (!object_is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    if (program->kernels > 0)
        return CL_INVALID_OPERATION;
    weir_error failure;
    weir_status status = build(program, options, &failure);
    program->status = status ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    if (status) {
        add_to_log(program, failure.message);
        object_fail(program, CL_BUILD_PROGRAM_FAILURE, &failure);
    }
    if (notify)
        notify(program, data);
    return !status                       ? CL_SUCCESS
           : status == WEIR_BAD_ARGUMENT ? CL_INVALID_BUILD_OPTIONS
           : status == WEIR_SYSTEM       ? CL_COMPILER_NOT_AVAILABLE
                                         : CL_BUILD_PROGRAM_FAILURE;
}

static cl_int reply_names(reply to, const program_code *code) {
    char *names = NULL;
    size_t size = 0;
    FILE *text = open_memstream(&names, &size);
    for (uint32_t i = 0; text && i < code->kernel_count; i++)
        fprintf(text, "%s%s", i ? ";" : "", code->kernels[i].name);
    cl_int outcome = !text || fclose(text) ? CL_OUT_OF_HOST_MEMORY : reply_text(to, names);
    free(names);
    return outcome;
}

/* The caller gives a pointer to where the binary should go. */
static cl_int reply_binary(reply to, const char *ptx, size_t bytes) {
    char *place = NULL;
    if (to.value && to.room >= sizeof place)
        memcpy(&place, to.value, sizeof place);
    if (place && bytes > 0)
        memcpy(place, ptx, bytes);
    return reply_bytes(to, &place, sizeof place);
}

cl_int simGetProgramInfo(cl_program program, cl_program_info key, size_t room, void *value,
                         size_t *size) {
    if (!object_is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    reply to = reply_to(room, value, size);
    bool built = program->status == CL_BUILD_SUCCESS;
    size_t binary_bytes = built || !program->source ? strlen(program->ptx) : 0;
    if ((key == CL_PROGRAM_NUM_KERNELS || key == CL_PROGRAM_KERNEL_NAMES) && !built)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    const fact facts[] = {FACT(CL_PROGRAM_REFERENCE_COUNT, cl_uint, program->object.references),
                          HANDLE_FACT(CL_PROGRAM_CONTEXT, program->object.parent),
                          FACT(CL_PROGRAM_NUM_DEVICES, cl_uint, 1),
                          HANDLE_FACT(CL_PROGRAM_DEVICES, &program->object.sim->device),
                          FACT(CL_PROGRAM_BINARY_SIZES, size_t, binary_bytes),
                          FACT(CL_PROGRAM_NUM_KERNELS, size_t, program->code.kernel_count)};
    return key == CL_PROGRAM_SOURCE         ? reply_text(to, program->source)
           : key == CL_PROGRAM_KERNEL_NAMES ? reply_names(to, &program->code)
           : key == CL_PROGRAM_BINARIES     ? reply_binary(to, program->ptx, binary_bytes)
                                            : reply_fact(to, key, facts, LENGTH(facts));
}

cl_int simGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info key,
                              size_t room, void *value, size_t *size) {
    (void)device;
    if (!object_is(program, KIND_PROGRAM))
        return CL_INVALID_PROGRAM;
    reply to = reply_to(room, value, size);
    const fact facts[] = {
        FACT(CL_PROGRAM_BUILD_STATUS, cl_int, program->status),
        FACT(CL_PROGRAM_BINARY_TYPE, cl_uint,
             program->status ? CL_PROGRAM_BINARY_TYPE_NONE : CL_PROGRAM_BINARY_TYPE_EXECUTABLE)};
    return key == CL_PROGRAM_BUILD_LOG       ? reply_text(to, program->log)
           : key == CL_PROGRAM_BUILD_OPTIONS ? reply_text(to, program->options)
                                             : reply_fact(to, key, facts, LENGTH(facts));
}
