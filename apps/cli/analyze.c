/* The commands that run an algorithm, and the writing of their results. */
#include "devices.h"
#include "paths.h"
#include "result_page.h"
#include "search_request.h"
#include "simulate.h"
#include "stores.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ROWS_ON_A_TERMINAL 10

/* `among` is as weir_result_top gave it. */
static weir_status print_summary(struct job *job, uint64_t among, weir_error *error) {
    const struct measurement *measured = &job->measured;
    const weir_algorithm *algorithm = job->request->subject->algorithm;
    TRY(job_print(job, error, "%" PRIu64 " %s, ",
                  COUNTED(weir_graph_describe(job->graph)->vertices, "vertex", "vertices")));
    if (algorithm->takes_pagerank)
        TRY(job_print(job, error, "ranked by %" PRIu64 " %s",
                      COUNTED(measure_rounds(measured), "iteration", "iterations")));
    else if (algorithm->takes_search)
        TRY(job_print(job, error, "%" PRIu64 " %s", among,
                      job->options[OPTION_WITHIN].given ? "within the limit" : "reached"));
    else if (algorithm->kind == WEIR_GROUPS)
        TRY(job_print(job, error, "%" PRIu64 " %s found",
                      COUNTED(among, algorithm->group, algorithm->groups)));
    else
        TRY(job_print(job, error, "%s done", algorithm->title));
    return job_print(
        job, error, " in %.3f s, for %.3f J (%s%s)\n%s (-o FILE writes every vertex):\n",
        measured->seconds, measured->energy.joules,
        weir_energy_source_name(measured->energy.source),
        measured->seconds < measured->energy.window ? ", but too brief for the sensors" : "",
        algorithm->best);
}

/* It reads the labels for `shown` too. */
static weir_status write_page(struct job *job, weir_result *shown, weir_error *error) {
    result_page page = {job->graph,
                        job->request->subject->algorithm,
                        job->result,
                        job->request->line,
                        job->console.said,
                        job->measured.seconds,
                        .path = job->options[OPTION_TARGET].given,
                        .top = job->options[OPTION_TOP].integer,
                        .labels = request_paths(job->request, OPTION_LABELS),
                        .labelled = shown};
    return result_page_write(&page, job->report_output, error);
}

static weir_status write_result(struct job *job, weir_error *error) {
    const option_value *top = &job->options[OPTION_TOP];
    bool asked = job->options[OPTION_OUTPUT].given || job->options[OPTION_TARGET].given ||
                 job->options[OPTION_PAIRS].given;
    bool summarize = !asked && isatty(STDOUT_FILENO);
    uint64_t among = 0;
    measure_stop(&job->measured, job->context);
    devices_note_shares(job);
    TRY(simulate_collect(job, error));
    if (job->request->command->run == command_sim && !asked && !top->given)
        return WEIR_OK;
    if (summarize || top->given)
        TRY(weir_result_top(job->result, top->given ? top->integer : ROWS_ON_A_TERMINAL, &job->top,
                            &among, error));
    weir_result *shown = job->top ? job->top : job->result;
    if (job->report_output && job->request->command->run != command_sim) {
        TRY(write_page(job, shown, error));
        if (path_is_standard(job->options[OPTION_REPORT].text) &&
            !job->options[OPTION_OUTPUT].given)
            return WEIR_OK;
    } else if (job->options[OPTION_LABELS].given) {
        TRY(weir_result_read_labels(shown, request_paths(job->request, OPTION_LABELS), error));
    }
    job_start_writing(job);
    if (summarize)
        TRY(print_summary(job, among, error));
    return weir_output_result(job->output, shown, request_result_format(job->request), error);
}

/* Adds a file's vertices to those of the files before it. */
static weir_status read_teleports(struct job *job, const char *path, weir_pagerank_options *options,
                                  weir_error *error) {
    weir_input *more;
    size_t before = options->teleport_count, count;
    TRY(weir_read_inputs(job->graph, path, &more, &count, error));
    void *all = more;
    if (before > 0) {
        weir_status status =
            weir_allocate(job->context, (before + count) * sizeof *more, &all, error);
        if (status == WEIR_OK) {
            memcpy(all, job->memory, before * sizeof *more);
            memcpy((weir_input *)all + before, more, count * sizeof *more);
        }
        weir_free(job->context, more);
        weir_free(job->context, job->memory);
        job->memory = NULL;
        TRY(status);
    }
    options->teleports = job->memory = all;
    options->teleport_count += count;
    return WEIR_OK;
}

static weir_pagerank_options pagerank_options(const option_value *given) {
    weir_pagerank_options options = {.tolerance = given[OPTION_TOLERANCE].real,
                                     .max_iterations =
                                         (uint32_t)given[OPTION_MAX_ITERATIONS].integer,
                                     .weighted = given[OPTION_WEIGHTED_RANK].given,
                                     .single_precision = given[OPTION_PRECISION].chosen == 32};
    if (given[OPTION_DAMPING].given)
        options.damping = literally(given[OPTION_DAMPING].real);
    if (given[OPTION_ITERATIONS].given)
        options.iterations = (int64_t)literally((double)given[OPTION_ITERATIONS].integer);
    return options;
}

/* The library takes a store as its options made it. A store of format 1 was released to run so. */
static weir_status refuse_lost_repeats(const struct job *job, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(job->graph);
    if (!info->weighted || info->repeats == 0 || info->duplicates != WEIR_DUPLICATES_DEFAULT ||
        info->format_version == 1)
        return WEIR_OK;
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: %" PRIu64 " repeated %s kept only the least weight, where weighted %s "
                     "would add them (import with --duplicates sum, or with --duplicates min if "
                     "that is meant)",
                     info->name, COUNTED(info->repeats, "edge", "edges"),
                     job->request->subject->algorithm->title);
}

static weir_status prepare_ranking(struct job *job, weir_pagerank_options *options,
                                   weir_error *error) {
    weir_paths seeds = request_paths(job->request, OPTION_PERSONALIZE);
    for (size_t i = 0; i < seeds.count; i++)
        TRY(read_teleports(job, seeds.paths[i], options, error));
    return WEIR_OK;
}

/* What the algorithm's row in the library's table asks for, or warns of. */
static weir_status prepare_own(struct job *job, weir_error *error) {
    const weir_algorithm *algorithm = job->request->subject->algorithm;
    const option_value *device = &job->options[OPTION_DEVICE];
    if (request_weighted(job->request))
        TRY(refuse_lost_repeats(job, error));
    if (algorithm->only_cpu && device->given && device->chosen > WEIR_DEVICE_AUTO)
        weir_tell(job->context, WEIR_WARNING, "%s runs only on the CPU", algorithm->title);
    if (algorithm->options_size == 0)
        return WEIR_OK;
    if (!(job->own_options = calloc(1, algorithm->options_size)))
        return weir_fail(error, WEIR_SYSTEM, "cannot get memory for the options");
    request_own_options(job->request, job->own_options);
    return WEIR_OK;
}

weir_status command_analyze(struct job *job, weir_error *error) {
    const weir_algorithm *algorithm = job->request->subject->algorithm;
    const option_value *given = job->options;
    struct measurement *measured = &job->measured;
    weir_pagerank_options ranking = pagerank_options(given);
    weir_search_options search = {0};
    TRY(obtain_graph(job,
                     request_weighted(job->request) ? WEIGHTS_ADDED
                     : algorithm->needs_weights     ? WEIGHTS_NEEDED
                                                    : WEIGHTS_IGNORED,
                     error));
    TRY(prepare_own(job, error));
    TRY(prepare_ranking(job, &ranking, error));
    if (algorithm->takes_search)
        TRY(search_prepare(job, &search, error));
    if (given[OPTION_CHECKPOINT].given && !algorithm->checkpoints)
        weir_tell(job->context, WEIR_WARNING,
                  "%s saves no checkpoint, so after a kill it starts again", algorithm->title);

    TRY(algorithm->run(job->graph,
                       &(weir_arguments){&ranking, &measured->residual, .search = &search,
                                         .options = job->own_options},
                       &job->result, error));
    measured->has_residual = algorithm->takes_pagerank;
    measured->converged = ranking.iterations == 0 ||
                          (ranking.iterations > 0 && measured->residual < WEIR_DEFAULT_TOLERANCE);
    TRY(search_note_missing_path(job, error));
    return write_result(job, error);
}
