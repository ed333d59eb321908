/* Runs an example on a store, and prints its result. */
#include "examples.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define HITS_ITERATIONS 20

static const char usage[] =
    "usage: weir-example cpu|opencl|hybrid|sim STORE widest-path SOURCE\n"
    "       weir-example cpu|opencl|hybrid|sim STORE layers|hubs|authorities\n"
    "       weir-example cpu|opencl|hybrid|sim STORE total-hops SOURCE...\n";

static weir_status choose_device(const char *name, weir_device_choice *device, weir_error *error) {
    static const char *const names[] = {[WEIR_DEVICE_CPU] = "cpu",
                                        [WEIR_DEVICE_AUTO] = "auto",
                                        [WEIR_DEVICE_HYBRID] = "hybrid",
                                        [WEIR_DEVICE_OPENCL] = "opencl",
                                        [WEIR_DEVICE_SIM] = "sim"};
    for (*device = WEIR_DEVICE_CPU; *device <= WEIR_DEVICE_SIM; ++*device)
        if (names[*device] && strcmp(name, names[*device]) == 0)
            return WEIR_OK;
    return weir_fail(error, WEIR_BAD_ARGUMENT, "there is no device \"%s\"", name);
}

static weir_status run(weir_graph *graph, const char *name, char **ids, size_t count,
                       weir_result **result, weir_error *error) {
    uint64_t sources[MOST_SOURCES];
    for (size_t i = 0; i < count && i < MOST_SOURCES; i++)
        if (weir_graph_parse_id(graph, ids[i], &sources[i], error))
            return error->status;
    if (strcmp(name, "layers") == 0 && count == 0)
        return layers(graph, result, error);
    if (strcmp(name, "widest-path") == 0 && count == 1)
        return widest_path(graph, sources[0], result, error);
    if ((strcmp(name, "hubs") == 0 || strcmp(name, "authorities") == 0) && count == 0)
        return hits(graph, HITS_ITERATIONS, *name == 'h', result, error);
    if (strcmp(name, "total-hops") == 0 && count > 0)
        return total_hops(graph, sources, count, result, error);
    return weir_fail(error, WEIR_BAD_ARGUMENT, "no example is \"%s\" with %zu sources", name,
                     count);
}

int main(int count, char **words) {
    if (count < 4) {
        fputs(usage, stderr);
        return 2;
    }
    weir_context_options options = {0};
    weir_context *context = NULL;
    weir_graph *graph = NULL;
    weir_result *result = NULL;
    weir_output *output = NULL;
    weir_error error;
    bool failed = choose_device(words[1], &options.device, &error) ||
                  weir_context_create(&options, &context, &error) ||
                  weir_graph_open(context, words[2], &graph, &error) ||
                  run(graph, words[3], words + 4, (size_t)count - 4, &result, &error) ||
                  weir_output_attach(context, STDOUT_FILENO, "standard output", &output, &error) ||
                  weir_output_result(output, result, WEIR_TSV, &error) ||
                  weir_output_commit(output, &error);
    if (failed)
        fprintf(stderr, "%s\n%s", error.message, error.status == WEIR_BAD_ARGUMENT ? usage : "");
    weir_output_free(output);
    weir_result_free(result);
    weir_graph_close(graph);
    weir_context_free(context);
    return !failed ? 0 : error.status == WEIR_BAD_ARGUMENT ? 2 : 1;
}
