/* Compares SDAM with the cycle model: kernel by kernel, or design by design for a sweep.
 *
 * Every kernel of a file is launched twice, in groups of 128, with n/4 work-items. Its arguments
 * are three buffers of n elements, written afresh, and n: floats that are zero, floats that count
 * from 0, and random integers below n. */
#include "weir_sim.h"

#include <CL/cl.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define BUFFERS 3
#define GROUP_ITEMS 128
#define LAUNCHES 2
#define MOST_KERNELS 64
#define MOST_SETTINGS 64
#define MOST_SWEEPS 5

#define MOST_CYCLE_ERROR 0.2
#define MOST_RATE_ERROR 0.05
#define MOST_TIME_SHARE 0.1

static const char usage[] =
    "Usage: compare-sdam KERNELS.cl SCALE GPU [KEY=VALUE | KEY=V1,V2,...]...\n\n"
    "Buffers have 2^SCALE elements, with SCALE from 14 to 26. A list of values is a sweep.\n"
    "The exit status is 0 if the mean errors are within 20% of memory cycles and 5 points of\n"
    "miss rates, or if a sweep takes at most a tenth of the cycle model's time; 1 if not or on\n"
    "failure; and 2 for wrong usage.\n";

typedef struct workload {
    char *source;
    cl_uint elements;
    void *contents[BUFFERS];
} workload;

/* Sums of absolute errors. */
typedef struct errors {
    double rows, cycles, memory_cycles, l1, l2;
} errors;

static void require(bool condition, const char *what, const char *detail) {
    if (!condition) {
        fprintf(stderr, "compare-sdam: %s: %s\n", what, detail);
        exit(1);
    }
}

static void check(weir_sim *sim, cl_int code) {
    weir_error error = {.message = "an OpenCL call failed"};
    if (code != CL_SUCCESS)
        weir_sim_failure(sim, &error);
    require(code == CL_SUCCESS, "cannot run the kernels", error.message);
}

static double processor_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static workload make_workload(const char *path, cl_uint elements) {
    workload work = {.elements = elements};
    FILE *file = fopen(path, "r");
    size_t capacity = 0;
    require(file && getdelim(&work.source, &capacity, '\0', file) > 0, path, "cannot read it");
    fclose(file);
    for (unsigned i = 0; i < BUFFERS; i++) {
        work.contents[i] = calloc(elements, sizeof(cl_uint));
        require(work.contents[i], path, "no memory for its buffers");
    }
    unsigned short seed[3] = {1, 2, 3};
    for (cl_uint i = 0; i < elements; i++) {
        ((float *)work.contents[1])[i] = (float)i;
        ((cl_uint *)work.contents[2])[i] = (cl_uint)(erand48(seed) * elements);
    }
    return work;
}

/* Returns the seconds that the launches took, which leaves out compiling. */
static double launch_all(weir_sim *sim, cl_context context, cl_program program,
                         const workload *work) {
    cl_int code;
    cl_command_queue queue = clCreateCommandQueue(context, weir_sim_device(sim), 0, &code);
    check(sim, code);
    size_t bytes = work->elements * sizeof(cl_uint), items = work->elements / 4;
    cl_mem buffers[BUFFERS];
    for (unsigned i = 0; i < BUFFERS; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &code);
        check(sim, code);
    }
    cl_kernel kernels[MOST_KERNELS];
    cl_uint count;
    check(sim, clCreateKernelsInProgram(program, MOST_KERNELS, kernels, &count));
    double start = processor_seconds();
    for (cl_kernel *kernel = kernels; kernel < kernels + count; kernel++) {
        for (cl_uint i = 0; i < BUFFERS; i++) {
            check(sim, clEnqueueWriteBuffer(queue, buffers[i], CL_TRUE, 0, bytes, work->contents[i],
                                            0, NULL, NULL));
            check(sim, clSetKernelArg(*kernel, i, sizeof(cl_mem), &buffers[i]));
        }
        check(sim, clSetKernelArg(*kernel, BUFFERS, sizeof work->elements, &work->elements));
        for (unsigned i = 0; i < LAUNCHES; i++)
            check(sim, clEnqueueNDRangeKernel(queue, *kernel, 1, NULL, &items,
                                              &(size_t){GROUP_ITEMS}, 0, NULL, NULL));
        check(sim, clFinish(queue));
        clReleaseKernel(*kernel);
    }
    double seconds = processor_seconds() - start;
    for (unsigned i = 0; i < BUFFERS; i++)
        clReleaseMemObject(buffers[i]);
    clReleaseCommandQueue(queue);
    return seconds;
}

/* Returns the report, and adds to `*seconds`. */
static json_t *simulate(const weir_sim_options *options, const workload *work, double *seconds) {
    weir_sim *sim;
    weir_error error;
    require(weir_sim_open(options, &sim, &error) == WEIR_OK, options->model, error.message);
    cl_int code;
    cl_device_id device = weir_sim_device(sim);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(sim, code);
    cl_program program =
        clCreateProgramWithSource(context, 1, &(const char *){work->source}, NULL, &code);
    check(sim, code);
    check(sim, clBuildProgram(program, 1, &device, "", NULL, NULL));
    *seconds += launch_all(sim, context, program, work);
    json_t *report;
    require(weir_sim_report(sim, &report, &error) == WEIR_OK, options->model, error.message);
    clReleaseProgram(program);
    clReleaseContext(context);
    weir_sim_close(sim);
    return report;
}

static double figure(const json_t *figures, const char *key) {
    return json_number_value(json_object_get(figures, key));
}

static double compare_cycles(const json_t *exact, const json_t *estimate, const char *key) {
    double error = figure(estimate, key) / fmax(figure(exact, key), 1) - 1;
    printf("%10.0f %+6.1f%%", figure(exact, key), 100 * error);
    return fabs(error);
}

static double compare_rates(const json_t *exact, const json_t *estimate, const char *key) {
    double error = figure(estimate, key) - figure(exact, key);
    printf("%8.1f%% %+6.1f", 100 * figure(exact, key), 100 * error);
    return fabs(error);
}

static void compare(const json_t *exact, const json_t *estimate, errors *errors) {
    errors->rows++;
    errors->cycles += compare_cycles(exact, estimate, "cycles");
    errors->memory_cycles += compare_cycles(exact, estimate, "memory_cycles");
    errors->l1 += compare_rates(exact, estimate, "l1_miss_rate");
    errors->l2 += compare_rates(exact, estimate, "l2_miss_rate");
}

static void compare_kernels(const weir_sim_options *options, const workload *work,
                            const json_t *estimates, errors *errors, double *seconds) {
    json_t *report = simulate(options, work, seconds);
    for (size_t i = 0; i < json_array_size(estimates); i++) {
        const json_t *estimate = json_array_get(estimates, i);
        compare(json_array_get(json_object_get(report, "kernels"), i), estimate, errors);
        printf("  %s\n", json_string_value(json_object_get(estimate, "name")));
    }
    json_decref(report);
}

static void compare_design(weir_sim_options options, const workload *work, const json_t *estimate,
                           errors *errors, double *seconds) {
    char texts[MOST_SWEEPS][64];
    const char *settings[MOST_SETTINGS + MOST_SWEEPS];
    options.settings = memcpy(settings, options.settings, options.setting_count * sizeof *settings);
    size_t count = 0;
    const char *key;
    json_t *value;
    json_object_foreach(json_object_get(estimate, "settings"), key, value) {
        snprintf(texts[count], sizeof *texts, "%s=%.0f", key, json_number_value(value));
        settings[options.setting_count++] = texts[count++];
    }
    json_t *report = simulate(&options, work, seconds);
    compare(report, estimate, errors);
    json_decref(report);
    for (size_t i = 0; i < count; i++)
        printf("  %s", texts[i]);
    putchar('\n');
}

int main(int count, char **arguments) {
    char *end = NULL;
    long scale = count < 4 ? 0 : strtol(arguments[2], &end, 10);
    if (scale < 14 || scale > 26 || *end || count > MOST_SETTINGS) {
        fputs(usage, stderr);
        return 2;
    }
    const char *settings[MOST_SETTINGS], *sweeps[MOST_SETTINGS];
    weir_sim_options options = {
        .gpu = arguments[3], .settings = settings, .model = "sdam", .sweeps = sweeps};
    for (int i = 4; i < count; i++) {
        if (strchr(arguments[i], ','))
            sweeps[options.sweep_count++] = arguments[i];
        else
            settings[options.setting_count++] = arguments[i];
    }
    workload work = make_workload(arguments[1], 1U << scale);
    double sdam_seconds = 0, cycle_seconds = 0;
    json_t *report = simulate(&options, &work, &sdam_seconds);
    const json_t *sweep = json_object_get(report, "sweep");

    options.model = "cycle";
    options.sweep_count = 0;
    errors sum = {0};
    printf("The cycle model's figures, and SDAM's errors\n%18s%18s%16s%16s\n", "cycles",
           "memory cycles", "L1 misses", "L2 misses");
    if (!sweep)
        compare_kernels(&options, &work, json_object_get(report, "kernels"), &sum, &cycle_seconds);
    for (size_t i = 0; i < json_array_size(sweep); i++)
        compare_design(options, &work, json_array_get(sweep, i), &sum, &cycle_seconds);
    printf("%17.1f%%%17.1f%%%16.1f%16.1f  mean absolute error\n", 100 * sum.cycles / sum.rows,
           100 * sum.memory_cycles / sum.rows, 100 * sum.l1 / sum.rows, 100 * sum.l2 / sum.rows);
    printf("Processor time: cycle model %.2f s, SDAM %.2f s, ratio %.3f\n", cycle_seconds,
           sdam_seconds, sdam_seconds / cycle_seconds);
    bool met = sweep ? sdam_seconds <= MOST_TIME_SHARE * cycle_seconds
                     : sum.memory_cycles <= MOST_CYCLE_ERROR * sum.rows &&
                           fmax(sum.l1, sum.l2) <= MOST_RATE_ERROR * sum.rows;
    json_decref(report);
    free(work.source);
    for (unsigned i = 0; i < BUFFERS; i++)
        free(work.contents[i]);
    return !met;
}
