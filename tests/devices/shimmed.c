/* Setting the scene for the shim, and for `auto`. */
#include "shimmed.h"

#include "store.h"
#include "verdict.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

char notes[16384];

void imitate(const char *habits) {
    shell_output("mkdir -p dev/dri && touch dev/dri/renderD129");
    setenv("WEIR_SHIM", habits, 1);
    setenv("WEIR_SHIM_ROOT", test_folder(), 1);
    setenv("XDG_CACHE_HOME", test_path("cache"), 1);
}

static void keep_note(void *data, const char *text) {
    (void)data;
    size_t used = strlen(notes);
    snprintf(notes + used, sizeof notes - used, "%s\n", text);
}

weir_context_options noting(weir_device_choice device) {
    *notes = '\0';
    return (weir_context_options){.memory = 256 * MIB,
                                  .threads = 1,
                                  .device = device,
                                  .kernel_cache = test_path("cache/weir"),
                                  .note = keep_note};
}

void forge_report(uint32_t number, double speed, double start_seconds) {
    weir_device_info devices[WEIR_MAX_DEVICES];
    weir_device_report report = {
        .outcome.verdict = WEIR_PASSED, .start_seconds = start_seconds, .threads = 1};
    for (weir_measure measure = 0; measure < WEIR_MEASURES; measure++) {
        report.cpu_rates[measure] = 1e6;
        report.rates[measure] = speed * 1e6;
    }
    weir_context *context = test_context(noting(WEIR_DEVICE_CPU));
    ASSERT_OK(weir_list_devices(devices, &(uint32_t){0}, &error));
    verdict_remember(context, &devices[number], &report, INFINITY);
    weir_context_free(context);
}

uint64_t arcs_on(weir_graph *graph, uint32_t number) {
    return weir_context_stats(weir_graph_context(graph)).devices[number].arcs;
}

/* With next to no damping only `max_iterations` bounds the passes, and a skewed graph mixes fast.
 */
uint64_t rank_as_if_for(weir_graph *graph, double seconds, bool single_precision) {
    const weir_graph_info *info = weir_graph_describe(graph);
    weir_pagerank_options options = {.damping = 1 - 1e-9,
                                     .tolerance = 1e-3,
                                     .max_iterations =
                                         (uint32_t)(seconds * 5e8 / (double)info->arcs),
                                     .single_precision = single_precision};
    weir_result *ranks = NULL;
    ASSERT_OK(weir_pagerank(graph, &options, &ranks, NULL, &error));
    return store_checksum(take_rows(ranks, info->vertices), info->vertices * sizeof(weir_row), 0);
}

const char *store_skewed(void) {
    sample sample =
        sample_make((sample_recipe){.shape = SHAPE_SKEWED,
                                    .size = 3000,
                                    .isolated = 40,
                                    .weights = WEIGHTS_8_BITS,
                                    .options = {.direction = WEIR_UNDIRECTED, .shard_size = 1024}});
    return store_sample(&sample);
}
