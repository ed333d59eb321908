/* Times searches of a graph that is already on a simulated GPU, and checks them against the CPU:
 *
 *     resident-searches GPU STORE bfs|sssp SOURCES
 *
 * A time runs from the first command to the last, so it has every launch and transfer, and that of
 * the result. A rate counts each arc of the reached vertices once, as Gunrock does. The sources are
 * spread evenly over the ids. */
#include "weir.h"
#include "weir_sim.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY WEIR_TRY

enum { CPU, GPU, DEGREES }; /* the last only has rows */

typedef struct trial {
    weir_status (*search)(weir_graph *, const weir_search_options *, weir_result **, weir_error *);
    weir_context *contexts[2];
    weir_graph *graphs[2];
    weir_result *result;
    weir_row *rows[3];
    weir_sim *sim;
    double seconds, kernel_seconds; /* so far */
} trial;

/* Prints what the GPU has done since the last call, and gives the seconds. */
static weir_status show_time(trial *trial, double *seconds, weir_error *error) {
    json_t *report = NULL;
    TRY(weir_sim_report(trial->sim, &report, error));
    *seconds = json_number_value(json_object_get(report, "seconds")) - trial->seconds;
    double in_kernels =
        json_number_value(json_object_get(report, "kernel_seconds")) - trial->kernel_seconds;
    json_decref(report);
    trial->seconds += *seconds;
    trial->kernel_seconds += in_kernels;
    printf("%.0f simulated microseconds, %.0f of them in kernels\n", 1e6 * *seconds,
           1e6 * in_kernels);
    return WEIR_OK;
}

static weir_status keep_rows(trial *trial, int side, weir_error *error) {
    uint64_t rows = weir_result_describe(trial->result)->rows;
    free(trial->rows[side]);
    weir_status status = (trial->rows[side] = calloc(rows + 1, sizeof(weir_row)))
                             ? weir_result_read(trial->result, 0, rows, trial->rows[side], error)
                             : weir_fail(error, WEIR_SYSTEM, "there is no memory for the rows");
    weir_result_free(trial->result);
    return status;
}

static weir_status search(trial *trial, int side, weir_search_options options, weir_error *error) {
    TRY(trial->search(trial->graphs[side], &options, &trial->result, error));
    return keep_rows(trial, side, error);
}

static weir_status do_nothing(weir_task *task, void *state, weir_error *error) {
    (void)task, (void)state, (void)error;
    return WEIR_OK;
}

static const weir_job degrees = {"degrees", do_nothing,
                                 .arrays[1] = {sizeof(uint32_t), .start = WEIR_OUT_DEGREES},
                                 .result = 1, .kind = WEIR_COUNTS};

/* A search along the lightest arc is short, and leaves the lists on the device. */
static weir_status load(trial *trial, weir_error *error) {
    weir_arc arc = weir_graph_describe(trial->graphs[GPU])->lightest;
    weir_search_options options = {
        .source = arc.source, .has_target = arc.source != arc.target, .target = arc.target};
    double seconds = 0;
    TRY(search(trial, GPU, options, error));
    printf("loading: ");
    return show_time(trial, &seconds, error);
}

static weir_status measure(trial *trial, uint64_t source, double *rate, weir_error *error) {
    weir_stats before = weir_context_stats(trial->contexts[GPU]);
    uint64_t arcs = 0;
    for (int side = CPU; side <= GPU; side++)
        TRY(search(trial, side, (weir_search_options){.source = source}, error));
    for (uint32_t row = 0; row < weir_graph_describe(trial->graphs[CPU])->vertices; row++) {
        if (trial->rows[CPU][row].real != trial->rows[GPU][row].real)
            return weir_fail(error, WEIR_DEVICE_FAILED, "the GPU is wrong in row %u", row);
        arcs += isfinite(trial->rows[CPU][row].real) ? trial->rows[DEGREES][row].integer : 0;
    }
    weir_stats after = weir_context_stats(trial->contexts[GPU]);
    printf("from %" PRIu64 ": %" PRIu64 " arcs reached, %" PRIu64 " followed in %" PRIu64
           " rounds: ",
           source, arcs, after.arcs - before.arcs, after.rounds - before.rounds);
    double seconds = 0;
    TRY(show_time(trial, &seconds, error));
    *rate = (double)arcs / seconds;
    return WEIR_OK;
}

static weir_status run(trial *trial, char **words, uint32_t sources, weir_error *error) {
    for (int side = CPU; side <= GPU; side++) {
        weir_context_options options = {.device = side == GPU ? WEIR_DEVICE_SIM : WEIR_DEVICE_CPU};
        TRY(weir_context_create(&options, &trial->contexts[side], error));
        TRY(weir_graph_open(trial->contexts[side], words[2], &trial->graphs[side], error));
    }
    TRY(weir_context_simulate(trial->contexts[GPU], &(weir_sim_options){.gpu = words[1]},
                              &trial->sim, error));
    TRY(weir_job_run(trial->graphs[CPU], &degrees, &trial->result, error));
    TRY(keep_rows(trial, DEGREES, error));
    TRY(load(trial, error));
    double slowness = 0;
    for (uint64_t i = 0, source = 0; i < sources; i++) {
        double rate = 0;
        uint64_t position = i * weir_graph_describe(trial->graphs[CPU])->vertices / sources;
        TRY(weir_graph_ids(trial->graphs[CPU], (uint32_t)position, 1, &source, error));
        TRY(measure(trial, source, &rate, error));
        slowness += 1 / rate / sources;
    }
    printf("%.1f billion arcs a simulated second, as a harmonic mean\n", 1e-9 / slowness);
    return WEIR_OK;
}

int main(int count, char **words) {
    uint32_t sources = count == 5 ? (uint32_t)strtoul(words[4], NULL, 10) : 0;
    if (sources == 0 || (strcmp(words[3], "bfs") != 0 && strcmp(words[3], "sssp") != 0)) {
        (void)fputs("usage: resident-searches GPU STORE bfs|sssp SOURCES\n", stderr);
        return 2;
    }
    trial trial = {.search = *words[3] == 'b' ? weir_bfs : weir_sssp};
    weir_error error;
    weir_status status = run(&trial, words, sources, &error);
    if (status != WEIR_OK)
        (void)fprintf(stderr, "resident-searches: %s\n", error.message);
    free(trial.rows[DEGREES]);
    for (int side = CPU; side <= GPU; side++) {
        free(trial.rows[side]);
        weir_graph_close(trial.graphs[side]);
        weir_context_free(trial.contexts[side]);
    }
    return status != WEIR_OK;
}
