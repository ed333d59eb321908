/* `weir sim`, and --device sim in the algorithms' own commands. */
#include "simulate.h"

#include "json.h"
#include "paths.h"
#include "simulation.h"
#include "weir_sim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

weir_status simulate_open(struct job *job, weir_error *error) {
    const option_value *given = job->options;
    if (given[OPTION_DEVICE].chosen != WEIR_DEVICE_SIM ||
        !(job->request->command->groups & GROUP_RESULT))
        return WEIR_OK;
    weir_sim_options options = {
        .gpu = request_gpu(job->request),
        .settings = given[OPTION_SET].paths,
        .setting_count = given[OPTION_SET].path_count,
        .model = given[OPTION_MODEL].given ? choice_name(model_choices, given[OPTION_MODEL].chosen)
                                           : NULL,
        .sample = given[OPTION_SAMPLE].real,
        .seed = given[OPTION_SAMPLE_SEED].integer,
        .curves = given[OPTION_REPORT].given && job->request->command->run == command_sim,
        .sweeps = given[OPTION_SWEEP].paths,
        .sweep_count = given[OPTION_SWEEP].path_count};
    return weir_context_simulate(job->context, &options, &job->sim, error);
}

weir_status simulate_collect(struct job *job, weir_error *error) {
    struct measurement *measured = &job->measured;
    if (!job->sim)
        return WEIR_OK;
    TRY(weir_sim_report(job->sim, &measured->simulation, error));
    /* What the host spent was mostly on simulating, and says nothing of the GPU. */
    measured->energy = (weir_energy){0};
    const char *name;
    json_t *joules;
    json_object_foreach(json_object_get(measured->simulation, "energy"), name, joules) {
        weir_energy_add(&measured->energy, name, json_number_value(joules), WEIR_SIMULATED);
    }
    double arcs = (double)(measured->after.arcs - measured->before.arcs);
    double share = arcs > 0 ? (double)measured->after.devices->arcs / arcs : 0;
    json_real_set(json_object_get(measured->simulation, "share_simulated"), share);
    const weir_graph_info *graph = weir_graph_describe(job->graph);
    json_t *size = json_pack("{sI sI}", "vertices", (json_int_t)graph->vertices, "arcs",
                             (json_int_t)graph->arcs);
    return json_object_set_new(measured->simulation, "graph", size)
               ? weir_fail(error, WEIR_SYSTEM, "out of memory in the report")
               : WEIR_OK;
}

static weir_status write_report(struct job *job, report_medium medium, weir_output *output,
                                weir_error *error) {
    char subject[1024], *text;
    snprintf(subject, sizeof subject, "%s of %s", job->request->subject->name,
             weir_graph_describe(job->graph)->name);
    TRY(simulation_write(medium, subject, job->measured.simulation, &text, error));
    console_clear(&job->console);
    return output_and_free(output, text, error);
}

/* A program that reads a result, JSON or a page there must get nothing else. */
static bool is_output_taken(const option_value *given) {
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (option_table[id].kind == TAKES_OUTPUT && path_is_standard(given[id].text))
            return true;
    return false;
}

static weir_status run_and_report(struct job *job, weir_output *terminal, weir_error *error) {
    TRY(job->request->subject->run(job, error));
    if (terminal)
        TRY(write_report(job, REPORT_TERMINAL, terminal, error));
    return job->report_output ? write_report(job, REPORT_PAGE, job->report_output, error) : WEIR_OK;
}

weir_status command_sim(struct job *job, weir_error *error) {
    weir_output *terminal = NULL; /* the job's own output may be the result's file */
    if (!is_output_taken(job->options))
        TRY(weir_output_attach(job->context, STDOUT_FILENO, "standard output", &terminal, error));
    weir_status status = run_and_report(job, terminal, error);
    weir_output_free(terminal);
    return status;
}
