/* Checking an OpenCL device: whether it gives the right answers, and how fast.
 *
 * A check runs the built-in algorithms on generated graphs, as a user would. It compares their
 * results with a textbook's on a small graph, and with the CPU's on the larger one that it times.
 * WEIR_DEVICE_AUTO makes the same check before it first uses a device. */
#ifndef WEIR_CHECK_H
#define WEIR_CHECK_H

#include "weir.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* From the least to the gravest. */
typedef enum weir_verdict {
    WEIR_SKIPPED, /* the device lacks what it takes, and says so */
    WEIR_PASSED,
    WEIR_FAILED, /* it gave an error, or no answer in time */
    WEIR_WRONG
} weir_verdict;

typedef struct weir_device_test {
    char name[40];
    weir_verdict verdict;
    char reason[468]; /* unless it passed */
} weir_device_test;

/* What is timed. */
typedef enum weir_measure {
    WEIR_RESIDENT_PASS, /* of PageRank, with the graph on the device */
    WEIR_STREAMED_PASS, /* with most of it crossing the link */
    WEIR_WHOLE_BFS,
    WEIR_WHOLE_SSSP,
    WEIR_WHOLE_WCC,
    WEIR_SENDING_LISTS, /* with the first BFS of a graph; the CPU has no such rate */
    WEIR_MEASURES
} weir_measure;

#define WEIR_MAX_DEVICE_TESTS 24
#define WEIR_MAX_MEASURES 16

typedef struct weir_device_report {
    weir_device_test outcome; /* the first of the gravest tests, which is the verdict */
    uint32_t test_count;
    weir_device_test tests[WEIR_MAX_DEVICE_TESTS];

    /* The rest means nothing unless the device passed. */
    double start_seconds; /* to open it and run a small job, with the program already compiled */
    uint64_t arcs;        /* of the graph that was timed */
    uint32_t threads;     /* of the CPU */
    /* By weir_measure, those arcs divided by the seconds taken; 0 for work that the device does
     * not do. */
    double rates[WEIR_MAX_MEASURES], cpu_rates[WEIR_MAX_MEASURES];
    uint64_t reserved[8];
} weir_device_report;

/* Checks the device of that number in weir_list_devices. That takes some seconds, and from 32 MiB
 * to 1 GiB of the budget. A device that fails is no failure of the call. The outcome is kept in the
 * context's `kernel_cache`, in place of any earlier one for this device and driver. */
weir_status weir_check_device(weir_context *context, uint32_t number, weir_device_report *report,
                              weir_error *error);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
