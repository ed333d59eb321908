/* The graphs, the runs and the record that both halves of a check use. */
#include "checker.h"

#include "context.h"
#include "machine.h"
#include "store.h"

#include <stdio.h>

#define TEST_SECONDS 120 /* a device that is wrong may keep a search from ever ending */
#define BATCH 4096
#define SHARDS 16 /* about so many, or more */

static bool should_stop(void *data, const char *stage, double fraction) {
    (void)stage, (void)fraction;
    checker *checker = data;
    if (weir_check_cancelled(checker->host, NULL) != WEIR_OK ||
        weir_report_progress(checker->host, checker->stage, -1, NULL) != WEIR_OK)
        checker->cancelled = true;
    return checker->cancelled || machine_seconds() > checker->deadline;
}

static weir_status make_context(checker *checker, weir_device_choice device, uint64_t device_memory,
                                weir_context **context, weir_error *error) {
    const weir_context_options *host = &checker->host->options;
    checker->deadline = machine_seconds() + TEST_SECONDS;
    return context_create(&(weir_context_options){checker->memory, host->threads, host->scratch,
                                                  host->io, host->simd, device, checker->number,
                                                  device_memory, host->kernel_cache,
                                                  .progress = should_stop, .data = checker},
                          context, error);
}

size_t specimen_edges(const specimen *specimen, uint64_t first, size_t count, uint64_t *sources,
                      uint64_t *targets, double *weights) {
    count = weir_generate(&specimen->generator, first, count, sources, targets, weights);
    for (size_t i = 0; i < count; i++)
        weights[i] /= specimen->divisor;
    return count;
}

uint64_t specimen_source(const specimen *specimen) {
    uint64_t source = 0, target = 0;
    weir_generate(&specimen->generator, 0, 1, &source, &target, NULL);
    return source;
}

static weir_status fill(weir_builder *builder, const specimen *specimen, weir_graph **store,
                        weir_error *error) {
    uint64_t sources[BATCH], targets[BATCH];
    double weights[BATCH];
    for (uint64_t first = 0; first >> specimen->generator.scale == 0; first += BATCH) {
        for (size_t i = 0; i < BATCH; i++)
            sources[i] = first + i;
        TRY(weir_builder_add_vertices(builder, sources, BATCH, error));
    }
    for (size_t first = 0, count;
         (count = specimen_edges(specimen, first, BATCH, sources, targets, weights));
         first += count)
        TRY(weir_builder_add_edges(builder, sources, targets, weights, count, error));
    return weir_builder_finish(builder, store, error);
}

weir_status checker_build(checker *checker, const specimen *specimen, weir_graph **store,
                          weir_error *error) {
    weir_build_options options = {
        specimen->direction, .duplicates = WEIR_DUPLICATES_KEEP, .order = WEIR_ORDER_DEGREE,
        .shard_size = 2 * weir_generator_edges(&specimen->generator) / SHARDS};
    weir_context *context = NULL;
    weir_builder *builder = NULL;
    *store = NULL;
    TRY(make_context(checker, WEIR_DEVICE_CPU, 0, &context, error));
    weir_status status = weir_builder_create(context, NULL, &options, &builder, error);
    if (status == WEIR_OK)
        status = fill(builder, specimen, store, error);
    weir_builder_free(builder);
    if (status != WEIR_OK)
        weir_context_free(context);
    return status;
}

/* A scratch store has no other name. */
weir_status checker_open_in(weir_context *context, const weir_graph *store, weir_graph **graph,
                            weir_error *error) {
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", store->file.descriptor);
    return weir_graph_open(context, path, graph, error);
}

weir_status checker_open(checker *checker, const weir_graph *store, uint64_t device_memory,
                         weir_graph **graph, weir_error *error) {
    weir_context *context = NULL;
    *graph = NULL;
    TRY(make_context(checker, WEIR_DEVICE_NUMBERED, device_memory, &context, error));
    weir_status status = checker_open_in(context, store, graph, error);
    if (status != WEIR_OK)
        weir_context_free(context);
    return status;
}

void checker_close(weir_graph *graph) {
    weir_context *context = graph ? weir_graph_context(graph) : NULL;
    weir_graph_close(graph);
    weir_context_free(context);
}

weir_status specimen_run(const specimen *specimen, weir_graph *graph, algorithm algorithm,
                         weir_result **result, weir_error *error) {
    weir_search_options search = {.source = specimen_source(specimen)};
    weir_pagerank_options ranking = {.iterations = algorithm.passes,
                                     .single_precision = algorithm.single_precision};
    return algorithm.measure == WEIR_WHOLE_BFS    ? weir_bfs(graph, &search, result, error)
           : algorithm.measure == WEIR_WHOLE_SSSP ? weir_sssp(graph, &search, result, error)
           : algorithm.measure == WEIR_WHOLE_WCC
               ? weir_wcc(graph, result, error)
               : weir_pagerank(graph, &ranking, result, NULL, error);
}

weir_device_stats checker_totals(const checker *checker, const weir_graph *graph) {
    return weir_context_stats(weir_graph_context(graph)).devices[checker->number];
}

void checker_note(checker *checker, const char *name, weir_verdict verdict, const char *reason) {
    weir_device_report *report = checker->report;
    weir_device_test *test = &report->tests[report->test_count++];
    test->verdict = verdict;
    (void)snprintf(test->name, sizeof test->name, "%s", name);
    (void)snprintf(test->reason, sizeof test->reason, "%.467s", reason);
    if (report->test_count == 1 || verdict > report->outcome.verdict)
        report->outcome = *test;
    checker->deadline = machine_seconds() + TEST_SECONDS;
}

weir_status checker_judge(checker *checker, const char *name, weir_status status, bool on_device,
                          weir_error *error) {
    if (checker->cancelled || status == WEIR_OVER_BUDGET)
        return checker->cancelled ? fail_cancelled(error) : status;
    if (status == WEIR_OK)
        checker_note(checker, name, on_device ? WEIR_PASSED : WEIR_SKIPPED,
                     on_device ? "" : "it ran on the CPU");
    else if (status == WEIR_CANCELLED)
        checker_note(checker, name, WEIR_FAILED, "it did not end in two minutes");
    else
        checker_note(checker, name,
                     status == WEIR_DEVICE_FAILED || status == WEIR_SYSTEM ? WEIR_FAILED
                                                                           : WEIR_WRONG,
                     error->message);
    return WEIR_OK;
}
