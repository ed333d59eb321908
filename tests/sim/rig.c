/* Checked OpenCL calls for the simulator's suites. */
#include "rig.h"

#include <stdlib.h>

/* PoCL leaks whenever it compiles a kernel that is not in its cache. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer's name
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) {
    return "leak:libpocl\nleak:libLLVM\nleak:libclang-cpp\n";
}

static rig open_on(weir_sim *sim, cl_device_id device) {
    rig opened = {.sim = sim, .device = device};
    cl_int code = CL_SUCCESS;
    opened.context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    ASSERT_CL(code);
    opened.queue = clCreateCommandQueue(opened.context, device, CL_QUEUE_PROFILING_ENABLE, &code);
    ASSERT_CL(code);
    return opened;
}

rig rig_simulated(weir_sim_options options) {
    weir_sim *sim = NULL;
    setenv("OCL_ICD_VENDORS", WEIR_SOURCE_DIR "/tests/sim", 1); /* none, for it needs none */
    ASSERT_OK(weir_sim_open(&options, &sim, &error));
    return open_on(sim, weir_sim_device(sim));
}

rig rig_on_pocl(void) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    setenv("POCL_DEVICES", "basic", 1);
    ASSERT_CL(clGetPlatformIDs(1, &platform, NULL));
    ASSERT_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    return open_on(NULL, device);
}

void rig_close(rig *rig) {
    if (rig->buffer)
        ASSERT_CL(clReleaseMemObject(rig->buffer));
    if (rig->program)
        ASSERT_CL(clReleaseProgram(rig->program));
    ASSERT_CL(clReleaseCommandQueue(rig->queue));
    ASSERT_CL(clReleaseContext(rig->context));
    weir_sim_close(rig->sim);
}

cl_int rig_try_build(rig *rig, const char *source, const char *options) {
    if (rig->program)
        ASSERT_CL(clReleaseProgram(rig->program));
    rig->program = clCreateProgramWithSource(rig->context, 1, &source, NULL, NULL);
    return clBuildProgram(rig->program, 1, &rig->device, options, NULL, NULL);
}

void rig_build(rig *rig, const char *source) {
    if (rig_try_build(rig, source, "-w") == CL_SUCCESS)
        return;
    char *log = test_allocate(MIB, 1);
    clGetProgramBuildInfo(rig->program, rig->device, CL_PROGRAM_BUILD_LOG, MIB, log, NULL);
    ck_abort_msg("the program does not build: %.1500s", log);
}

void rig_build_ptx(rig *rig, const char *ptx) {
    rig->program = clCreateProgramWithBinary(rig->context, 1, &rig->device, &(size_t){strlen(ptx)},
                                             (const unsigned char **)&ptx, NULL, NULL);
    ASSERT_CL(clBuildProgram(rig->program, 0, NULL, NULL, NULL, NULL));
}

void rig_load(rig *rig, const uint32_t *contents, size_t words) {
    cl_int code = CL_SUCCESS;
    if (rig->buffer)
        ASSERT_CL(clReleaseMemObject(rig->buffer));
    rig->words = words;
    rig->buffer = clCreateBuffer(rig->context, contents ? CL_MEM_COPY_HOST_PTR : 0, 4 * words,
                                 (void *)contents, &code);
    ASSERT_CL(code);
}

uint32_t *rig_read(const rig *rig) {
    uint32_t *words = test_allocate(rig->words, sizeof *words);
    ASSERT_CL(clEnqueueReadBuffer(rig->queue, rig->buffer, CL_TRUE, 0, 4 * rig->words, words, 0,
                                  NULL, NULL));
    return words;
}

cl_kernel rig_kernel(const rig *rig, const char *name, cl_uint number) {
    cl_kernel kernel = clCreateKernel(rig->program, name, NULL);
    ASSERT_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &rig->buffer));
    ASSERT_CL(clSetKernelArg(kernel, 1, sizeof number, &number));
    return kernel;
}

static cl_int launch(const rig *rig, cl_kernel kernel, size_t items, size_t group,
                     cl_event *event) {
    cl_int code =
        clEnqueueNDRangeKernel(rig->queue, kernel, 1, NULL, &items, &group, 0, NULL, event);
    ASSERT_CL(clReleaseKernel(kernel));
    return code ? code : clFinish(rig->queue);
}

cl_int rig_try_run(const rig *rig, const char *name, cl_uint number, size_t items, size_t group) {
    return launch(rig, rig_kernel(rig, name, number), items, group, NULL);
}

double event_time(cl_event event, cl_profiling_info which) {
    cl_ulong nanoseconds = 0;
    ASSERT_CL(clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, NULL));
    return (double)nanoseconds;
}

double rig_run(const rig *rig, const char *name, cl_uint number, size_t items, size_t group) {
    cl_event event = NULL;
    cl_int code = launch(rig, rig_kernel(rig, name, number), items, group, &event);
    if (rig->sim)
        ASSERT_OK(weir_sim_failure(rig->sim, &error));
    ASSERT_CL(code);
    double taken =
        event_time(event, CL_PROFILING_COMMAND_END) - event_time(event, CL_PROFILING_COMMAND_START);
    ASSERT_CL(clReleaseEvent(event));
    return taken;
}

json_t *rig_report(const rig *rig) {
    json_t *report = NULL;
    ASSERT_OK(weir_sim_report(rig->sim, &report, &error));
    return report;
}

static unsigned char binary[256 * KIB];

void rig_compile_timing_kernels(void) {
    rig rig = rig_simulated((weir_sim_options){0});
    unsigned char *place = binary;
    rig_build(&rig, read_file(WEIR_SOURCE_DIR "/tests/sim/timing.cl", NULL));
    size_t bytes = 0;
    ASSERT_CL(clGetProgramInfo(rig.program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    ck_assert_uint_lt(bytes, sizeof binary);
    ASSERT_CL(clGetProgramInfo(rig.program, CL_PROGRAM_BINARIES, sizeof place, &place, NULL));
    rig_close(&rig);
}

rig rig_start(weir_sim_options options, size_t words) {
    rig rig = rig_simulated(options);
    rig_build_ptx(&rig, (const char *)binary);
    rig_load(&rig, NULL, words);
    return rig;
}

static double sum_of(json_t *object) {
    double sum = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        sum += json_number_value(json_object_iter_value(at));
    return sum;
}

json_t *rig_finish(rig *rig) {
    json_t *report = rig_report(rig), *part = NULL;
    double schedulers = figure(report, "schedulers"), sms = figure(report, "sms");
    size_t i = 0;
    ck_assert_double_eq(sum_of(json_at(report, "states")),
                        figure(report, "cycles") * sms * schedulers);
    json_array_foreach(json_at(report, "kernels"), i, part) ck_assert_double_eq(
        sum_of(json_at(part, "states")), figure(part, "cycles") * sms * schedulers);
    json_array_foreach(json_at(report, "per_sm"), i, part)
        REQUIRE(sum_of(json_at(part, "states")) == figure(report, "cycles") * schedulers,
                "SM %zu does not add up", i);
    if (figure(report, "share_timed") == 1)
        ck_assert_double_eq(figure(report, "states.fully_active") +
                                figure(report, "states.partial_active"),
                            figure(report, "warp_instructions"));
    ASSERT_NEAR(sum_of(json_at(report, "time")), figure(report, "seconds"), 1e-9);
    ASSERT_NEAR(sum_of(json_at(report, "energy")), figure(report, "joules"), 1e-9);
    rig_close(rig);
    return report;
}
