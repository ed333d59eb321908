/* One command at work. The job owns every handle that the command makes, so a command returns at
 * its first failure and leaves cleaning up to job_run. */
#ifndef WEIR_CLI_JOB_H
#define WEIR_CLI_JOB_H

#include "console.h"
#include "request.h"
#include "stats.h"

struct job {
    const struct request *request;
    const option_value *options; /* the request's */
    struct console console;
    struct measurement measured;
    weir_context *context;
    weir_guard *guards[OPTION_COUNT]; /* of the inputs */
    const char *gpu;                  /* one of those, if it is a model's file */

    /* These are open before the command starts, and committed if it succeeds. */
    weir_output *output; /* -o or standard output, unless -o is a store */
    weir_output *vertices_output, *stats_output, *report_output, *chart_output;
    weir_error verdict; /* a failure to end with after that: the command has found a wrong answer */

    weir_builder *builder;
    weir_graph *graph;
    weir_pairs *pairs;
    weir_result *result, *top;
    void *own_options; /* the algorithm's, for free */
    void *memory;      /* the library's, for weir_free */

    struct weir_sim *sim; /* the context's, if the device is simulated */
};

weir_status job_run(const struct request *request, weir_error *error);

/* Clears the progress, and ends it if the output may reach the same terminal. */
void job_start_writing(struct job *job);

/* Writes a line or two to the output. */
weir_status job_print(struct job *job, weir_error *error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
