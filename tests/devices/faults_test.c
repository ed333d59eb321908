/* A driver that fails. This program defines the OpenCL calls that weir makes, and passes each on to
 * the real driver unless it is the one chosen to fail. It also counts the objects that are alive.
 *
 * A real build takes long and the tests need thousands, so all share one context, and each program
 * is built once.
 */
#include "command.h"
#include "hashing.h"

#include "device.h"
#include "store.h"

#include <dlfcn.h>
#include <float.h>
#include <stdatomic.h>
#include <unistd.h>

static struct {
    atomic_long calls, failing, alive, watched;
    const char *failed; /* the call's name */
    cl_context context;
    struct known_program {
        uint64_t hash; /* of its source or its binary */
        cl_program program;
        bool built;
    } programs[16];
    unsigned compiled; /* programs made from source */
    /* What the device claims, in place of the truth. */
    bool no_doubles, flushes, gpu;
    cl_ulong largest_buffer;
} driver;

#define REAL(call) ((__typeof__(&(call)))dlsym(RTLD_NEXT, #call))

static bool fails(const char *call) {
    if (++driver.calls != driver.failing)
        return false;
    driver.failed = call;
    return true;
}

static void *made(void *object, cl_int *code) {
    driver.alive += object != NULL;
    if (code)
        *code = object ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    return object;
}

/* The object goes even if the call says that it failed. */
static cl_int released(const char *call) {
    driver.alive--;
    return fails(call) ? CL_INVALID_VALUE : CL_SUCCESS;
}

#define PASS(call, ...) return fails(#call) ? CL_OUT_OF_RESOURCES : REAL(call)(__VA_ARGS__)
#define MAKE(call, ...) return made(fails(#call) ? NULL : REAL(call)(__VA_ARGS__, NULL), code)
#define RELEASE(call, ...) return REAL(call)(__VA_ARGS__), released(#call)
#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *ids, cl_uint *count) {
    PASS(clGetPlatformIDs, room, ids, count);
}

cl_int clGetPlatformInfo(cl_platform_id id, cl_uint key, size_t room, void *value, size_t *size) {
    PASS(clGetPlatformInfo, id, key, room, value, size);
}

/* One device is enough, whatever the machine has. */
cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *count) {
    static cl_platform_id first;
    first = first ? first : platform;
    *count = platform == first;
    PASS(clGetDeviceIDs, platform, type, room, ids, NULL);
}

cl_int clGetDeviceInfo(cl_device_id id, cl_uint key, size_t room, void *value, size_t *size) {
    bool denies = (key == CL_DEVICE_DOUBLE_FP_CONFIG && driver.no_doubles) ||
                  (key == CL_DEVICE_SINGLE_FP_CONFIG && driver.flushes);
    cl_ulong claim = key == CL_DEVICE_MAX_MEM_ALLOC_SIZE   ? driver.largest_buffer
                     : key == CL_DEVICE_TYPE && driver.gpu ? CL_DEVICE_TYPE_GPU
                                                           : 0;
    if (denies || claim) {
        *(cl_ulong *)value = claim;
        return CL_SUCCESS;
    }
    PASS(clGetDeviceInfo, id, key, room, value, size);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *ids,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *code) {
    if (!driver.context)
        driver.context = REAL(clCreateContext)(properties, count, ids, notify, data, NULL);
    return made(fails(__func__) ? NULL : driver.context, code);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id id,
                                      cl_command_queue_properties properties, cl_int *code) {
    MAKE(clCreateCommandQueue, context, id, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
    if (driver.largest_buffer && size > driver.largest_buffer)
        return made(NULL, code);
    MAKE(clCreateBuffer, context, flags, size, host);
}

static struct known_program *find_program(uint64_t hash, cl_program program) {
    struct known_program *known = driver.programs;
    while (known->program && known->hash != hash && known->program != program)
        REQUIRE(++known < driver.programs + LENGTH(driver.programs), "too many programs");
    known->hash = known->program ? known->hash : hash;
    return known;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code) {
    uint64_t hash = 0;
    for (cl_uint i = 0; i < count; i++)
        hash = store_checksum(texts[i], strlen(texts[i]), hash);
    struct known_program *known = find_program(hash, NULL);
    if (!known->program)
        known->program = REAL(clCreateProgramWithSource)(context, count, texts, lengths, NULL);
    driver.compiled++;
    return made(fails(__func__) ? NULL : known->program, code);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *ids,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *code) {
    struct known_program *known = find_program(store_checksum(*binaries, *sizes, 0), NULL);
    if (!known->program)
        known->program =
            REAL(clCreateProgramWithBinary)(context, count, ids, sizes, binaries, statuses, NULL);
    return made(fails(__func__) ? NULL : known->program, code);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *ids,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
    struct known_program *known = find_program(0, program);
    options = driver.flushes ? test_format("%s -cl-denorms-are-zero", options) : options;
    if (!known->built)
        known->built = !REAL(clBuildProgram)(program, count, ids, options, notify, data);
    return fails(__func__) || !known->built ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

cl_int clGetProgramInfo(cl_program program, cl_uint key, size_t room, void *value, size_t *size) {
    PASS(clGetProgramInfo, program, key, room, value, size);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code) {
    MAKE(clCreateKernel, program, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint number, size_t size, const void *value) {
    if (number > 0) /* they all fail alike */
        return REAL(clSetKernelArg)(kernel, number, size, value);
    PASS(clSetKernelArg, kernel, number, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *all, const size_t *group,
                              EVENTS) {
    PASS(clEnqueueNDRangeKernel, queue, kernel, dimensions, offset, all, group, waits, wait_list,
         event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *from, EVENTS) {
    PASS(clEnqueueWriteBuffer, queue, buffer, blocks, offset, size, from, waits, wait_list, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *to, EVENTS) {
    PASS(clEnqueueReadBuffer, queue, buffer, blocks, offset, size, to, waits, wait_list, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t length, size_t offset, size_t size, EVENTS) {
    PASS(clEnqueueFillBuffer, queue, buffer, pattern, length, offset, size, waits, wait_list,
         event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, EVENTS, cl_int *code) {
    MAKE(clEnqueueMapBuffer, queue, buffer, blocks, flags, offset, size, waits, wait_list, event);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void *mapping, EVENTS) {
    RELEASE(clEnqueueUnmapMemObject, queue, buffer, mapping, waits, wait_list, event);
}

cl_int clFlush(cl_command_queue queue) {
    PASS(clFlush, queue);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENTS) {
    cl_int code = fails(__func__)
                      ? CL_OUT_OF_RESOURCES
                      : REAL(clEnqueueMarkerWithWaitList)(queue, waits, wait_list, event);
    driver.alive += code == CL_SUCCESS;
    return code;
}

/* It is asked until the answer changes, so only the last time counts as a call. */
cl_int clGetEventInfo(cl_event event, cl_uint key, size_t room, void *value, size_t *size) {
    cl_int code = REAL(clGetEventInfo)(event, key, room, value, size);
    driver.watched++;
    if (*(cl_int *)value == CL_COMPLETE && fails(__func__))
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return code;
}

cl_int clReleaseEvent(cl_event event) {
    RELEASE(clReleaseEvent, event);
}

cl_int clFinish(cl_command_queue queue) {
    PASS(clFinish, queue);
}

cl_int clReleaseMemObject(cl_mem buffer) {
    RELEASE(clReleaseMemObject, buffer);
}

cl_int clReleaseKernel(cl_kernel kernel) {
    RELEASE(clReleaseKernel, kernel);
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
    RELEASE(clReleaseCommandQueue, queue);
}

cl_int clReleaseProgram(cl_program program) {
    return program ? released(__func__) : CL_INVALID_VALUE;
}

cl_int clReleaseContext(cl_context context) {
    return context ? released(__func__) : CL_INVALID_VALUE;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

typedef struct job {
    const char *path;
    hashing *hashing;
} job;

static job make_job(sample_recipe recipe, int number) {
    hashing_kind kind = hashing_kinds[number];
    if (kind.message == WEIR_F64 && !driver.no_doubles && !device_abilities().doubles)
        kind.message = WEIR_F32;
    sample sample = sample_make(recipe);
    fixture fixture = fixture_open(sample);
    job made = {store_sample(&sample),
                hashing_simulate(kind, &fixture.plain, read_positions(fixture.graph))};
    fixture_close(&fixture);
    return made;
}

static const sample_recipe small = {
    .shape = SHAPE_HUBS, .size = 400, .weights = WEIGHTS_8_BITS, .options.shard_size = 2048};

static void keep_note(void *note, const char *text) {
    *(char **)note = test_format("%s", text);
}

static weir_status run(job job, weir_context_options options, const char **note,
                       weir_error *error) {
    *note = "";
    options.threads = 1;
    options.note = keep_note;
    options.data = note;
    driver.calls = 0;
    driver.failed = NULL;
    weir_graph *graph = open_alone(job.path, options);
    weir_status status = hashing_check(job.hashing, graph, error);
    close_alone(graph);
    REQUIRE(driver.alive == 0, "%ld objects are left after a failure of %s", (long)driver.alive,
            driver.failed);
    return status;
}

/* Pushes, a shared pull, and pulls of a GPU that keeps the arrays. */
START_TEST(each_call_may_fail) {
    job job = make_job(small, _i < 2);
    bool shared = _i == 1;
    driver.gpu = _i == 2;
    weir_context_options options = {.device = shared ? WEIR_DEVICE_HYBRID : WEIR_DEVICE_OPENCL,
                                    .kernel_cache = test_path("cache")};
    unsigned refusals = 0, warnings = 0;
    do {
        const char *note = NULL;
        weir_error error;
        driver.failing++;
        weir_status status = run(job, options, &note, &error);
        bool refused = status == WEIR_DEVICE_FAILED && options.device == WEIR_DEVICE_OPENCL &&
                       (strstr(error.message, "opencl:0 (") || strstr(error.message, "OpenCL"));
        REQUIRE(status == WEIR_OK || refused, "a failure of %s gives \"%s\"", driver.failed,
                error.message);
        refusals += refused;
        warnings += strstr(note, "warning: going on without opencl:0 (") ||
                    (shared && strstr(note, "is short of memory, so the run starts again"));
    } while (driver.failed);
    ck_assert_uint_gt(shared ? warnings : refusals, 50);
    ck_assert_uint_eq(shared ? refusals : warnings, 0);
    ck_assert(driver.watched > 0 || !driver.gpu); /* the device beneath may be a GPU too */
}
END_TEST

START_TEST(an_unfit_device_is_named_with_the_cause) {
    driver.no_doubles = _i == 0;
    job job = make_job(small, 0);
    static const char *const causes[] = {"it has no doubles", "may use 1K", "its largest is 512K"};
    const char *note = NULL, *cause = causes[_i];
    weir_context_options options = {.device = WEIR_DEVICE_OPENCL,
                                    .device_memory = _i == 1 ? KIB : 0};
    driver.largest_buffer = _i == 2 ? 512 * KIB : 0;
    ASSERT_FAILS(run(job, options, &note, &error), WEIR_DEVICE_FAILED, cause);
    options.device = WEIR_DEVICE_HYBRID;
    ASSERT_OK(run(job, options, &note, &error));
    ck_assert(strstr(note, "opencl:0 (") && strstr(note, cause));
}
END_TEST

START_TEST(messages_need_not_fit_in_the_largest_buffer) {
    sample_recipe recipe = small;
    recipe.isolated = 1500000;
    const char *note = NULL;
    driver.largest_buffer = 4 * MIB;
    ASSERT_OK(run(make_job(recipe, 1), (weir_context_options){.device = WEIR_DEVICE_OPENCL}, &note,
                  &error));
}
END_TEST

START_TEST(a_program_is_compiled_once_for_all_who_share_a_cache) {
    job job = make_job(small, 1);
    const char *note = NULL;
    weir_context_options options = {.device = WEIR_DEVICE_OPENCL,
                                    .kernel_cache = test_path("cache")};
    ASSERT_OK(run(job, options, &note, &error));
    unsigned compiled = driver.compiled;
    ASSERT_OK(run(job, options, &note, &error));
    ck_assert(compiled > 0 && driver.compiled == compiled);
}
END_TEST

static weir_row *rank_in_floats(const char *path, weir_device_choice device, bool weighted) {
    weir_graph *graph = open_alone(path, (weir_context_options){.device = device});
    weir_result *ranks = NULL;
    weir_pagerank_options options = {.iterations = 12,
                                     .damping = 1e-5,
                                     .weighted = weighted,
                                     .single_precision = true,
                                     .teleports = &(weir_input){0, 1},
                                     .teleport_count = 1};
    ASSERT_OK(weir_pagerank(graph, &options, &ranks, NULL, &error));
    ck_assert_int_eq(weir_context_stats(weir_graph_context(graph)).devices->arcs > 0,
                     device != WEIR_DEVICE_CPU);
    weir_row *rows = take_rows(ranks, weir_graph_describe(graph)->vertices);
    close_alone(graph);
    return rows;
}

/* Each hop from vertex 0 takes a factor of 1e-5 off the ranks, so they pass through every size. */
START_TEST(a_device_with_no_doubles_or_denormals_gives_the_floats_of_the_cpu) {
    enum { VERTICES = 400 };
    const char *edges = "";
    for (int vertex = 0; vertex < VERTICES; vertex++)
        for (int step = 1; step < 30; step += 7)
            edges = test_format("%s%d %d 0.%d\n", edges, vertex, (vertex + step) % VERTICES,
                                vertex * step + 1);
    write_file("edges.txt", edges);
    shell_output("weir import edges.txt -o ring.weir");
    driver.no_doubles = driver.flushes = true;
    const weir_row *expected = rank_in_floats(test_path("ring.weir"), WEIR_DEVICE_CPU, _i);
    const weir_row *rows = rank_in_floats(test_path("ring.weir"), WEIR_DEVICE_OPENCL, _i);
    unsigned tiny = 0;
    for (int vertex = 0; vertex < VERTICES; vertex++) {
        REQUIRE(rows[vertex].real == expected[vertex].real, "vertex %d has %a, not %a", vertex,
                rows[vertex].real, expected[vertex].real);
        tiny += rows[vertex].real > 0 && rows[vertex].real < FLT_MIN;
    }
    ck_assert_uint_gt(tiny, 10);
}
END_TEST

START_TEST(a_device_with_no_doubles_pushes_and_leaves_vertex_steps_to_the_host) {
    job job = make_job(small, _i ? 3 : 1);
    driver.no_doubles = driver.flushes = true;
    weir_graph *graph = open_alone(job.path, (weir_context_options){.device = WEIR_DEVICE_OPENCL});
    ASSERT_OK(hashing_check(job.hashing, graph, &error));
    weir_device_stats done = *weir_context_stats(weir_graph_context(graph)).devices;
    ck_assert(done.arcs > 0 && done.shards == 0 && done.vertex_phases == 0);
    close_alone(graph);
}
END_TEST

START_TEST(closing_a_graph_frees_what_the_device_kept_of_it) {
    job job = make_job(small, 1);
    weir_graph *graph = open_alone(job.path, (weir_context_options){.device = WEIR_DEVICE_OPENCL});
    weir_context *context = weir_graph_context(graph);
    ASSERT_OK(hashing_check(job.hashing, graph, &error));
    long before = driver.alive;
    weir_graph_close(graph);
    ck_assert_int_eq(before - driver.alive, 3); /* the lists' starts, other ends and weights */
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    require_device();
    TCase *tests = tcase_create("faults");
    tcase_add_loop_test(tests, each_call_may_fail, 0, 3);
    tcase_add_loop_test(tests, a_device_with_no_doubles_or_denormals_gives_the_floats_of_the_cpu, 0,
                        2);
    tcase_add_loop_test(tests, a_device_with_no_doubles_pushes_and_leaves_vertex_steps_to_the_host,
                        0, 2);
    tcase_add_test(tests, closing_a_graph_frees_what_the_device_kept_of_it);
    tcase_add_loop_test(tests, an_unfit_device_is_named_with_the_cause, 0, 3);
    tcase_add_test(tests, messages_need_not_fit_in_the_largest_buffer);
    tcase_add_test(tests, a_program_is_compiled_once_for_all_who_share_a_cache);
    Suite *suite = suite_create("faults");
    suite_add_tcase(suite, tests);
    return suite;
}
