/* What surrounds every command: the context, the outputs, --stats, and cleaning up. */
#include "job.h"

#include "devices.h"
#include "extensions.h"
#include "paths.h"
#include "signals.h"
#include "simulate.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool on_progress(void *console, const char *stage, double fraction) {
    console_progress(console, stage, fraction);
    return false;
}

static weir_status create_context(struct job *job, weir_error *error) {
    weir_context_options options = {
        .memory = job->options[OPTION_MEMORY].integer,
        .threads = (uint32_t)job->options[OPTION_THREADS].integer,
        .scratch = job->options[OPTION_SCRATCH].text,
        .io = (weir_io)job->options[OPTION_IO].chosen,
        .simd = (weir_simd)job->options[OPTION_SIMD].chosen,
        .checkpoint = job->options[OPTION_CHECKPOINT].text,
        .checkpoint_seconds = job->options[OPTION_CHECKPOINT_EVERY].real,
        .encoding = job->options[OPTION_ENCODING].text,
        .arrow_files = job->request->arrow_files,
        .note = console_note,
        .warning = console_warning,
        .brief = !job->options[OPTION_VERBOSE].given,
        .progress = on_progress,
        .data = &job->console,
    };
    char cache[PATH_MAX];
    devices_configure(job->options, &options, cache);
    weir_status status = weir_context_create(&options, &job->context, error);
    /* An instruction set that the machine lacks is not wrong usage. */
    return status == WEIR_BAD_ARGUMENT && options.simd ? WEIR_SYSTEM : status;
}

/* A NULL path opens nothing. */
static weir_status open_output(struct job *job, const char *path, weir_output **output,
                               weir_error *error) {
    if (path_is_standard(path))
        return weir_output_attach(job->context, STDOUT_FILENO, "standard output", output, error);
    return path ? weir_output_create(job->context, path, output, error) : WEIR_OK;
}

static weir_status commit_output(weir_output *output, weir_error *error) {
    return output ? weir_output_commit(output, error) : WEIR_OK;
}

static const char *output_path(const struct job *job) {
    return job->options[OPTION_OUTPUT].given ? job->options[OPTION_OUTPUT].text : "-";
}

/* Some are used only after hours of work. This opens none of them, since one may be a pipe. */
static weir_status check_option_paths(const option_value *options, weir_error *error) {
    const char *scratch = options[OPTION_SCRATCH].text;
    if (scratch && access(scratch, W_OK | X_OK) != 0)
        return weir_fail(error, WEIR_SYSTEM, "%s: cannot write scratch files there: %s", scratch,
                         strerror(errno));
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        for (size_t i = 0; option_table[id].kind == TAKES_INPUT && i < options[id].path_count;
             i++) {
            const char *path = options[id].paths[i];
            if (!path_is_standard(path) && access(path, R_OK) != 0)
                return weir_fail(error, WEIR_SYSTEM, "%s: cannot open: %s", path, strerror(errno));
        }
    }
    return WEIR_OK;
}

/* Outputs are opened first, and some inputs only after hours of work, so the library is told of
 * them all now. */
static weir_status guard_inputs(struct job *job, weir_error *error) {
    const struct request *request = job->request;
    weir_guard **guard = job->guards;
    if (request->command->operand != OPERAND_SHAPE)
        TRY(weir_guard_create(job->context, (weir_paths){request->operands, request->operand_count},
                              guard++, error));
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (job->options[id].given && (option_table[id].kind == TAKES_INPUT || id == OPTION_PEER))
            TRY(weir_guard_create(job->context, request_paths(request, id), guard++, error));
    job->gpu = request_gpu(request);
    return job->gpu ? weir_guard_create(job->context, (weir_paths){&job->gpu, 1}, guard, error)
                    : WEIR_OK;
}

/* Other outputs may lie in these. */
static weir_status make_folders(struct job *job, weir_error *error) {
    static const option_id folders[] = {OPTION_CHECKPOINT, OPTION_KEEP};
    for (size_t i = 0; i < LENGTH(folders); i++)
        if (job->options[folders[i]].given)
            TRY(weir_make_folder(job->context, job->options[folders[i]].text, error));
    return WEIR_OK;
}

/* The run would find the same faults, but only after an import. */
static weir_status try_checkpoint(struct job *job, weir_error *error) {
    const char *folder = job->options[OPTION_CHECKPOINT].text;
    char path[PATH_MAX];
    weir_output *trial = NULL;
    if (!folder)
        return WEIR_OK;
    snprintf(path, sizeof path, "%s/" WEIR_CHECKPOINT_FILE, folder);
    TRY(weir_output_create(job->context, path, &trial, error));
    weir_output_free(trial);
    return WEIR_OK;
}

static weir_status work(struct job *job, weir_error *error) {
    const option_value *options = job->options;
    TRY(check_option_paths(options, error));
    TRY(create_context(job, error));
    signals_catch(job->context);
    TRY(simulate_open(job, error));
    if (job->request->command->groups & GROUP_RESULT)
        TRY(weir_context_device(job->context, &(struct _cl_device_id *){NULL}, error));
    if (extensions_want_arrow(job->request))
        TRY(weir_check_arrow_files(
            job->context, job->options[OPTION_OUTPUT].given ? output_path(job) : "standard output",
            error));
    TRY(guard_inputs(job, error));
    TRY(make_folders(job, error));
    if (!job->request->writes_store)
        TRY(open_output(job, output_path(job), &job->output, error));
    TRY(open_output(job, options[OPTION_SAVE_VERTICES].text, &job->vertices_output, error));
    TRY(open_output(job, options[OPTION_STATS].text, &job->stats_output, error));
    TRY(open_output(job, options[OPTION_REPORT].text, &job->report_output, error));
    TRY(open_output(job, options[OPTION_CHART].text, &job->chart_output, error));
    TRY(try_checkpoint(job, error));

    TRY(weir_meter_create(job->context, &job->request->meter, &job->measured.meter, error));
    measure_start(&job->measured, job->context);
    TRY(job->request->command->run(job, error));
    measure_stop(&job->measured, job->context);
    console_clear(&job->console);

    TRY(commit_output(job->output, error));
    TRY(commit_output(job->vertices_output, error));
    TRY(commit_output(job->report_output, error));
    TRY(commit_output(job->chart_output, error));
    if (job->result)
        measure_writing(&job->measured, job->context);
    if (job->stats_output)
        TRY(measure_write(&job->measured, job->stats_output, error));
    TRY(commit_output(job->stats_output, error));
    if (job->verdict.status != WEIR_OK)
        return (*error = job->verdict).status;
    /* If the algorithm saves no checkpoint, one in the folder is another run's. */
    const weir_algorithm *algorithm = job->request->subject->algorithm;
    return algorithm && algorithm->checkpoints ? weir_remove_checkpoint(job->context, error)
                                               : WEIR_OK;
}

weir_status job_run(const struct request *request, weir_error *error) {
    struct job job = {.request = request,
                      .options = request->options,
                      .console = console_open(request->options[OPTION_QUIET].given)};
    weir_status status = work(&job, error);
    console_clear(&job.console);
    weir_result_free(job.top);
    weir_result_free(job.result);
    weir_pairs_free(job.pairs);
    weir_graph_close(job.graph);
    weir_builder_free(job.builder);
    json_decref(job.measured.simulation);
    weir_meter_free(job.measured.meter);
    weir_output_free(job.chart_output);
    weir_output_free(job.report_output);
    weir_output_free(job.stats_output);
    weir_output_free(job.vertices_output);
    weir_output_free(job.output);
    for (size_t i = 0; i < LENGTH(job.guards); i++)
        weir_guard_free(job.guards[i]);
    if (job.memory)
        weir_free(job.context, job.memory);
    free(job.own_options);
    signals_forget_context();
    weir_context_free(job.context);
    return status;
}

void job_start_writing(struct job *job) {
    const char *path = output_path(job);
    console_clear(&job->console);
    if (path_is_stream(path_is_standard(path) ? "/dev/stdout" : path))
        job->console.shows_progress = false;
}

weir_status job_print(struct job *job, weir_error *error, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return weir_output_text(job->output, text, strlen(text), error);
}
