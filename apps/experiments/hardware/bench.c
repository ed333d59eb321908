/* The published benchmarks run for milliseconds, and the simulator cannot. So most figures here are
 * a *slope*: the difference between a longer and a shorter run, which leaves out start and end. */
#include "bench.h"

#include "arithmetic.h"
#include "weir_sim.h"

#include <CL/cl.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SETTINGS 16
#define MOST_HELD 32

typedef struct card {
    weir_sim *sim;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    double sms, hertz;
    double whole; /* how many times as many SMs the built-in model has */
    cl_mem buffers[MOST_HELD];
    size_t buffer_count;
} card;

typedef struct launch {
    const char *kernel;
    double items, group;
    cl_mem out, in;
    double size, count;
} launch;

static unsigned char binary[1 << 20];

void require(bool condition, const char *what, const char *detail) {
    if (!condition) {
        fprintf(stderr, "compare-hardware: %s: %s\n", what, detail);
        exit(1);
    }
}

static void check(const card *card, cl_int code) {
    weir_error error = {.message = "an OpenCL call failed"};
    if (code != CL_SUCCESS)
        weir_sim_failure(card->sim, &error);
    require(code == CL_SUCCESS, "cannot run the kernels", error.message);
}

/* The report's figure, or the parameter if it has none. */
static double figure(const card *card, const char *key) {
    json_t *report;
    weir_error error;
    require(weir_sim_report(card->sim, &report, &error) == WEIR_OK, key, error.message);
    const json_t *parameters = json_object_get(json_object_get(report, "config"), "parameters");
    double value =
        json_number_value(json_object_get(json_object_get(report, key) ? report : parameters, key));
    json_decref(report);
    return value;
}

/* Settings have commas between them, and "-" is none. */
static card open_card(const char *gpu, const char *list) {
    char copy[256], *rest = copy;
    const char *settings[MOST_SETTINGS];
    weir_sim_options options = {.gpu = gpu, .settings = settings};
    snprintf(copy, sizeof copy, "%s", list);
    for (const char *setting;
         options.setting_count < MOST_SETTINGS && (setting = strsep(&rest, ","));)
        if (strcmp(setting, "-") != 0)
            settings[options.setting_count++] = setting;
    card card = {0};
    weir_error error;
    require(weir_sim_open(&options, &card.sim, &error) == WEIR_OK, gpu, error.message);
    cl_int code;
    cl_device_id device = weir_sim_device(card.sim);
    card.context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(&card, code);
    card.queue = clCreateCommandQueue(card.context, device, CL_QUEUE_PROFILING_ENABLE, &code);
    check(&card, code);
    card.sms = figure(&card, "sms");
    card.hertz = 1e6 * figure(&card, "clock_mhz");
    return card;
}

static void close_card(card *card) {
    while (card->buffer_count > 0)
        clReleaseMemObject(card->buffers[--card->buffer_count]);
    if (card->program)
        clReleaseProgram(card->program);
    clReleaseCommandQueue(card->queue);
    clReleaseContext(card->context);
    weir_sim_close(card->sim);
}

void bench_compile(const char *path) {
    char *source = NULL;
    size_t bytes = 0;
    FILE *file = fopen(path, "r");
    require(file && getdelim(&source, &bytes, '\0', file) > 0, path, "cannot read it");
    fclose(file);
    card card = open_card(NULL, "-");
    card.program = clCreateProgramWithSource(card.context, 1, &(const char *){source}, NULL, NULL);
    check(&card, clBuildProgram(card.program, 0, NULL, "", NULL, NULL));
    check(&card,
          clGetProgramInfo(card.program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    require(bytes < sizeof binary, path, "its code is too long");
    check(&card, clGetProgramInfo(card.program, CL_PROGRAM_BINARIES, sizeof(void *),
                                  &(unsigned char *){binary}, NULL));
    close_card(&card);
    free(source);
}

/* Zeros that are in no cache, with some to spare. */
static cl_mem fresh(card *card, double bytes) {
    cl_int code;
    cl_mem made = clCreateBuffer(card->context, 0, (size_t)bytes + (64 << 10), NULL, &code);
    check(card, code);
    return card->buffers[card->buffer_count++] = made;
}

static cl_event enqueue(const card *card, launch launch) {
    cl_int code, numbers[] = {(cl_int)launch.size, (cl_int)launch.count};
    cl_kernel kernel = clCreateKernel(card->program, launch.kernel, &code);
    require(code == CL_SUCCESS, launch.kernel, "there is no such kernel");
    cl_mem buffers[] = {launch.out, launch.in ? launch.in : launch.out};
    for (cl_uint i = 0; i < 2; i++) {
        check(card, clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
        check(card, clSetKernelArg(kernel, 2 + i, sizeof(cl_int), &numbers[i]));
    }
    size_t group = (size_t)launch.group, items = round_up((size_t)launch.items, MAX(group, 1));
    cl_event event;
    check(card,
          clEnqueueNDRangeKernel(card->queue, kernel, 1, NULL, &items, &group, 0, NULL, &event));
    clReleaseKernel(kernel);
    return event;
}

/* Waits for the command, and lets it go. */
static double seconds_of(const card *card, cl_event event, cl_profiling_info from,
                         cl_profiling_info to) {
    cl_ulong first, last;
    check(card, clGetEventProfilingInfo(event, from, sizeof first, &first, NULL));
    check(card, clGetEventProfilingInfo(event, to, sizeof last, &last, NULL));
    clReleaseEvent(event);
    return 1e-9 * (double)(last - first);
}

static double run(const card *card, launch launch) {
    return seconds_of(card, enqueue(card, launch), CL_PROFILING_COMMAND_START,
                      CL_PROFILING_COMMAND_END);
}

/* The seconds that `count` turns of a kernel's loop add, once the L1 is warm. */
static double slope_by_count(const card *card, launch launch) {
    run(card, launch);
    double shorter = run(card, launch);
    launch.count *= 2;
    return run(card, launch) - shorter;
}

static double run_on_new_data(card *card, const point *point, double items, double bytes) {
    return run(card, (launch){point->kernel, items, point->group, fresh(card, items * bytes),
                              fresh(card, items * bytes), items, 0});
}

/* In GB/s, for a kernel whose work-items each move `bytes`. A first run leaves the L2 as dirty as
 * it is in a long one. */
static double slope_by_items(card *card, const point *point, double items, double bytes) {
    run_on_new_data(card, point, round(figure(card, "l2_bytes") / bytes), bytes);
    double shorter = run_on_new_data(card, point, items, bytes);
    return 2 * items * bytes / (run_on_new_data(card, point, 3 * items, bytes) - shorter) * 1e-9;
}

/* GB/s. `size` is the bytes that a work-item moves. */
static double stream(card *card, const point *point) {
    double resident = point->group * figure(card, "sm_groups");
    return slope_by_items(card, point, card->sms * resident * (resident < 1000 ? 6 : 2),
                          point->size);
}

/* GB/s. `size` is the work-items of the shorter run. */
static double sixteen(card *card, const point *point) {
    return slope_by_items(card, point, point->size, 16 * sizeof(float));
}

/* Cycles a load, round a ring of `size` KiB. Only a small ring is followed for whole laps. */
static double latency(card *card, const point *point) {
    double lines = floor(point->size * 8);
    cl_mem ring = fresh(card, 128 * lines);
    run(card, (launch){"lay_ring", lines, 256, ring, NULL, lines, 0});
    launch chase = {point->kernel, 1, 1, ring, NULL, lines, MIN(lines, 4096)};
    if (chase.count == lines)
        return slope_by_count(card, chase) * card->hertz / chase.count;
    run(card, (launch){"lap_ring", 256, 256, ring, NULL, lines, 0});
    return run(card, chase) * card->hertz / chase.count;
}

/* GB/s of launches that are queued together, each of `size` work-items, with their gaps. */
static double back_to_back(card *card, const point *point) {
    cl_mem arrays[] = {fresh(card, 8 * point->size), fresh(card, 8 * point->size)};
    cl_event events[3];
    for (size_t i = 0; i < LENGTH(events); i++)
        events[i] = enqueue(card, (launch){point->kernel, point->size, point->group, arrays[i % 2],
                                           arrays[1 - i % 2], 0, 0});
    double ends[LENGTH(events)];
    for (size_t i = 0; i < LENGTH(events); i++)
        ends[i] =
            seconds_of(card, events[i], CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_END);
    return 16 * point->size / (ends[2] - ends[1]) * 1e-9;
}

/* Cycles for each load of a warp, with a stride of `size`. */
static double strides(card *card, const point *point) {
    launch loads = {point->kernel,
                    point->group,
                    point->group,
                    fresh(card, 512 * point->size),
                    NULL,
                    point->size,
                    32};
    return slope_by_count(card, loads) * card->hertz / (8 * loads.count * point->group / 32);
}

/* GB/s of all SMs. `size` is the KiB that the kernel reads in a turn. */
static double l1(card *card, const point *point) {
    double bytes = 1024 * point->size;
    launch loads = {point->kernel, point->group, point->group, fresh(card, bytes), NULL, 0, 64};
    return card->whole * bytes * loads.count / slope_by_count(card, loads) * 1e-9;
}

/* GB/s of the whole card, which reads `size` KiB again and again. */
static double l2(card *card, const point *point) {
    const double set_bytes = 512 << 10, resident = 2 * card->sms;
    double sets = round(1024 * point->size / set_bytes / card->whole);
    launch loads = {point->kernel, 3 * resident * point->group,
                    point->group,  fresh(card, sets * set_bytes),
                    NULL,          sets,
                    resident};
    double shorter = run(card, loads);
    loads.items *= 2;
    loads.out = fresh(card, sets * set_bytes);
    return card->whole * 3 * resident * set_bytes / (run(card, loads) - shorter) * 1e-9;
}

/* Billions of operations a second on all SMs, for `size` multiply-adds a work-item. */
static double arithmetic(card *card, const point *point) {
    double items = card->sms * (point->size < 256 ? 65536 : 8192);
    launch chains = {point->kernel, items, point->group, fresh(card, 8 * items), NULL, 0, 0};
    return card->whole * 2 * point->size * items / run(card, chains) * 1e-9;
}

/* Watts of the whole card, for `size` turns. */
static double power(card *card, const point *point) {
    double items = card->sms * 2048, floats = items * point->size;
    run(card, (launch){point->kernel, items, point->group, fresh(card, 8 * floats), NULL, floats,
                       point->size});
    double idle = figure(card, "static_watts");
    return idle + card->whole * (figure(card, "joules") - idle * figure(card, "seconds")) /
                      figure(card, "kernel_seconds");
}

/* Microseconds from queueing a lone kernel to its start. */
static double delay(card *card, const point *point) {
    launch lone = {
        point->kernel, point->size, point->group, fresh(card, 8 * point->size), NULL, 0, 0};
    return 1e6 * seconds_of(card, enqueue(card, lone), CL_PROFILING_COMMAND_QUEUED,
                            CL_PROFILING_COMMAND_START);
}

/* GB/s for `size` KiB of pageable memory. The "kernel" is send or receive. */
static double transfer(card *card, const point *point) {
    size_t bytes = (size_t)point->size << 10;
    void *host = calloc(bytes, 1);
    require(host, point->kernel, "no memory for it");
    cl_mem buffer = fresh(card, (double)bytes);
    cl_event event;
    check(card,
          strcmp(point->kernel, "send") == 0
              ? clEnqueueWriteBuffer(card->queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, &event)
              : clEnqueueReadBuffer(card->queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, &event));
    free(host);
    return 1e-9 * (double)bytes /
           seconds_of(card, event, CL_PROFILING_COMMAND_QUEUED, CL_PROFILING_COMMAND_END);
}

double bench_simulate(const point *point) {
    static const struct {
        const char *name;
        double (*simulate)(card *card, const struct point *point);
    } benchmarks[] = {{"stream", stream},
                      {"sixteen", sixteen},
                      {"latency", latency},
                      {"back-to-back", back_to_back},
                      {"strides", strides},
                      {"l1", l1},
                      {"l2", l2},
                      {"arithmetic", arithmetic},
                      {"power", power},
                      {"delay", delay},
                      {"transfer", transfer}};
    size_t row = 0;
    while (row < LENGTH(benchmarks) && strcmp(benchmarks[row].name, point->benchmark) != 0)
        row++;
    require(row < LENGTH(benchmarks), point->benchmark, "there is no such benchmark");
    card built_in = open_card(point->gpu, "-"), card = open_card(point->gpu, point->settings);
    card.whole = built_in.sms / card.sms;
    close_card(&built_in);
    cl_device_id device = weir_sim_device(card.sim);
    card.program =
        clCreateProgramWithBinary(card.context, 1, &device, &(size_t){strlen((const char *)binary)},
                                  &(const unsigned char *){binary}, NULL, NULL);
    check(&card, clBuildProgram(card.program, 0, NULL, NULL, NULL, NULL));
    double value = benchmarks[row].simulate(&card, point);
    close_card(&card);
    return value;
}
