/* `weir study`: the list of studies, or one of them on the user's input. */
#include "study.h"

#include "json.h"
#include "paths.h"
#include "stores.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_GPU "c2050" /* small enough to fill with work that is simulated in seconds */

static weir_status list_studies(struct job *job, weir_error *error) {
    static const char *const inputs[] = {"GRAPH", "MATRIX", "MATRIX", "TEXT"};
    if (job->options[OPTION_JSON].given) {
        json_t *list = json_array();
        for (const study *const *row = study_table; *row; row++)
            list = list_add(list, json_pack("{ss ss ss sb}", "study", (*row)->name, "summary",
                                            (*row)->summary, "input", inputs[(*row)->input],
                                            "real_devices", (*row)->portable));
        return output_json(job->output, list, error);
    }
    for (const study *const *row = study_table; *row; row++)
        TRY(job_print(job, error, "%-10s%-8s%s\n", (*row)->name, inputs[(*row)->input],
                      (*row)->summary));
    return WEIR_OK;
}

static weir_status read_inputs(struct job *job, study_request *wanted, weir_error *error) {
    const struct request *request = job->request;
    if (job->options[OPTION_PATTERNS].given)
        TRY(study_read_file(job->context, job->options[OPTION_PATTERNS].text, &wanted->patterns,
                            error));
    if (request->operand_count == 0)
        return WEIR_OK;
    if (wanted->study->input == INPUT_TEXT)
        return study_read_file(job->context, request->operands[0], &wanted->text, error);
    TRY(obtain_graph(job, WEIGHTS_KEPT, error));
    wanted->graph = job->graph;
    wanted->from_store = request->reads_store;
    return WEIR_OK;
}

static weir_status write_for_people(const json_t *result, report_medium medium, weir_output *output,
                                    weir_error *error) {
    char *text;
    TRY(study_write(medium, result, &text, error));
    return output_and_free(output, text, error);
}

static weir_status write_result(struct job *job, json_t *result, weir_error *error) {
    const json_t *rows = json_object_get(result, "rows");
    job_start_writing(job);
    if (job->report_output)
        TRY(write_for_people(result, REPORT_PAGE, job->report_output, error));
    if (job->options[OPTION_JSON].given)
        TRY(output_json(job->output, json_incref(result), error));
    else if (!path_is_standard(job->options[OPTION_REPORT].text))
        TRY(write_for_people(result, REPORT_TERMINAL, job->output, error));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (json_is_true(json_object_get(row, "correct")))
            continue;
        TRY(weir_output_commit(job->output, error));
        if (job->report_output)
            TRY(weir_output_commit(job->report_output, error));
        return weir_fail(error, WEIR_DEVICE_FAILED, "%s by %s did not give the CPU's result",
                         json_string_value(json_object_get(row, "workload")),
                         json_string_value(json_object_get(row, "variant")));
    }
    return WEIR_OK;
}

weir_status command_study(struct job *job, weir_error *error) {
    const option_value *given = job->options;
    const char *gpu = request_gpu(job->request);
    if (!job->request->study)
        return list_studies(job, error);
    weir_sim_options sim = {.gpu = gpu ? gpu : USUAL_GPU,
                            .settings = given[OPTION_SET].paths,
                            .setting_count = given[OPTION_SET].path_count};
    study_request wanted = {.study = job->request->study,
                            .context = job->context,
                            .sim = given[OPTION_DEVICE].chosen == WEIR_DEVICE_SIM ? &sim : NULL,
                            .size = given[OPTION_SIZE].given ? given[OPTION_SIZE].real : 1,
                            .only = given[OPTION_ONLY].paths,
                            .only_count = given[OPTION_ONLY].path_count};
    json_t *result = NULL;
    weir_status status = read_inputs(job, &wanted, error);
    job->console.quiet = true; /* about the stores that each trial builds */
    if (status == WEIR_OK)
        status = study_run(&wanted, &result, error);
    if (status == WEIR_OK)
        status = write_result(job, result, error);
    json_decref(result);
    weir_free(job->context, wanted.text.bytes);
    weir_free(job->context, wanted.patterns.bytes);
    return status;
}
