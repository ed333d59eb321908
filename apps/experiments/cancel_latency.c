/* How long a job takes to notice weir_cancel and return. The script `cancelling` drives this:
 *
 *     cancel-latency JOB INPUT OUTPUT MEBIBYTES CANCELS
 *
 * One run on one thread finds the longest gap between checks, which covers every moment: the linker
 * sends the library's calls of weir_check_cancelled through here. Then runs on all threads are
 * really cancelled, at moments spread over the job, which also counts the cleaning up. */
#include "weir.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

typedef struct trial {
    const char *job, *input, *output;
    weir_context *context;
    weir_graph *graph;
    weir_result *ranks; /* for the jobs that start from a result */
} trial;

static weir_error error;
static weir_context *_Atomic running;
static _Thread_local double last_check, longest_gap;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void end_gap(void) {
    double time = now();
    longest_gap = time - last_check > longest_gap ? time - last_check : longest_gap;
    last_check = time;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
weir_status __real_weir_check_cancelled(const weir_context *context, weir_error *failure);

weir_status __wrap_weir_check_cancelled(const weir_context *context, weir_error *failure) {
    end_gap();
    return __real_weir_check_cancelled(context, failure);
}
// NOLINTEND(bugprone-reserved-identifier)

static void cancel(int number) {
    (void)number;
    weir_cancel(running); // NOLINT(bugprone-signal-handler,cert-sig30-c): weir.h allows it
}

static void require(bool condition) {
    if (condition)
        return;
    fprintf(stderr, "cancel-latency: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static bool is(const trial *trial, const char *job) {
    return strncmp(trial->job, job, strlen(job)) == 0;
}

static weir_status write_out(const trial *trial) {
    weir_output *output = NULL;
    weir_status status = weir_output_create(trial->context, trial->output, &output, &error);
    if (status == WEIR_OK)
        status = trial->ranks ? weir_output_result(output, trial->ranks, WEIR_TSV, &error)
                              : weir_export(trial->graph, WEIR_EXPORT_EDGES, output, NULL, &error);
    if (status == WEIR_OK)
        status = weir_output_commit(output, &error);
    weir_output_free(output);
    return status;
}

static weir_status work(const trial *trial, weir_result **result) {
    weir_search_options search = {.parents = true};
    if (is(trial, "import")) {
        weir_import_options options = {.build.order = is(trial, "import-metis") ? WEIR_ORDER_METIS
                                                      : is(trial, "import-input")
                                                          ? WEIR_ORDER_INPUT
                                                          : WEIR_ORDER_DEGREE,
                                       .build.direction = WEIR_UNDIRECTED};
        return weir_import(trial->context, &trial->input, 1, trial->output, &options, NULL, &error);
    }
    search.source = weir_graph_describe(trial->graph)->lightest.source;
    if (is(trial, "pagerank"))
        return weir_pagerank(trial->graph, &(weir_pagerank_options){.iterations = 3}, result, NULL,
                             &error);
    if (is(trial, "bfs") || is(trial, "sssp"))
        return (is(trial, "bfs") ? weir_bfs : weir_sssp)(trial->graph, &search, result, &error);
    if (is(trial, "wcc"))
        return weir_wcc(trial->graph, result, &error);
    if (is(trial, "verify"))
        return weir_graph_verify(trial->graph, &error);
    if (is(trial, "top"))
        return weir_result_top(trial->ranks, UINT64_MAX, result, NULL, &error);
    if (is(trial, "write") || is(trial, "export"))
        return write_out(trial);
    return weir_fail(&error, WEIR_BAD_ARGUMENT, "no job is called %s", trial->job);
}

/* Returns the seconds that the job took, or 0 if it ended before it was to be cancelled. */
static double attempt(trial trial, weir_context_options options, double cancel_at) {
    require(weir_context_create(&options, &trial.context, &error) == WEIR_OK);
    if (!is(&trial, "import"))
        require(weir_graph_open(trial.context, trial.input, &trial.graph, &error) == WEIR_OK);
    if (is(&trial, "top") || is(&trial, "write"))
        require(weir_pagerank(trial.graph, &(weir_pagerank_options){.iterations = 1}, &trial.ranks,
                              NULL, &error) == WEIR_OK);
    running = trial.context;
    long microseconds = (long)(1e6 * cancel_at);
    struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    double start = last_check = now();
    longest_gap = 0;
    setitimer(ITIMER_REAL, &timer, NULL);
    weir_result *result = NULL;
    weir_status status = work(&trial, &result);
    end_gap();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    require(status == WEIR_OK || status == WEIR_CANCELLED);
    double seconds = last_check - start;
    weir_result_free(result);
    weir_result_free(trial.ranks);
    weir_graph_close(trial.graph);
    weir_context_free(trial.context);
    return seconds > cancel_at ? seconds : 0;
}

int main(int count, char **words) {
    weir_fail(&error, WEIR_BAD_ARGUMENT, "give JOB INPUT OUTPUT MEBIBYTES CANCELS");
    require(count == 6);
    trial trial = {.job = words[1], .input = words[2], .output = words[3]};
    weir_context_options options = {.memory = strtoull(words[4], NULL, 10) << 20, .threads = 1};
    int cancels = (int)strtol(words[5], NULL, 10), made = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = cancel}, NULL);
    double whole = attempt(trial, options, 0), gap = longest_gap, worst = 0;
    options.threads = 0;
    for (int i = 0; i < cancels; i++) {
        double moment = whole * (i + 0.5) / cancels;
        double seconds = attempt(trial, options, moment);
        worst = seconds - moment > worst ? seconds - moment : worst;
        made += seconds > 0;
    }
    printf("%.2f s\tlongest gap %.0f ms\tworst of %d cancels %.0f ms\n", whole, 1e3 * gap, made,
           1e3 * worst);
    return EXIT_SUCCESS;
}
