/* The commands that run an algorithm, and the writing of their results. */
#include "devices.h"
#include "simulate.h"
#include "stores.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define ROWS_ON_A_TERMINAL 10

typedef weir_status search_function(weir_graph *graph, const weir_search_options *options,
                                    weir_result **result, weir_error *error);

/* `among` is as weir_result_top gave it. */
static weir_status print_summary(struct job *job, uint64_t among, weir_error *error) {
    const struct measurement *measured = &job->measured;
    const char *heading;
    TRY(job_print(job, error, "%" PRIu64 " %s, ",
                  COUNTED(weir_graph_describe(job->graph)->vertices, "vertex", "vertices")));
    switch (weir_result_describe(job->result)->kind) {
    case WEIR_SCORES:
        heading = "The highest ranks";
        TRY(job_print(job, error, "ranked by %" PRIu64 " %s",
                      COUNTED(measure_rounds(measured), "iteration", "iterations")));
        break;
    case WEIR_GROUPS:
        heading = "The largest components and their sizes";
        TRY(job_print(job, error, "%" PRIu64 " %s found",
                      COUNTED(among, "component", "components")));
        break;
    default:
        heading = "The nearest";
        TRY(job_print(job, error, "%" PRIu64 " reached", among));
    }
    return job_print(
        job, error, " in %.3f s, for %.3f J (%s%s)\n%s (-o FILE writes every vertex):\n",
        measured->seconds, measured->energy.joules,
        weir_energy_source_name(measured->energy.source),
        measured->seconds < measured->energy.window ? ", but too brief for the sensors" : "",
        heading);
}

static weir_status set_label(void *result, uint32_t position, const char *label, size_t length,
                             weir_error *error) {
    return weir_result_set_label(result, position, label, length, error);
}

static weir_status add_labels(struct job *job, weir_result *result, weir_error *error) {
    if (weir_graph_describe(job->graph)->vertices > 0) /* the column, even if no line matches */
        TRY(weir_result_set_label(result, 0, "", 0, error));
    return weir_read_labels(job->graph, request_paths(job->request, OPTION_LABELS), set_label,
                            result, error);
}

static weir_status write_result(struct job *job, weir_error *error) {
    const option_value *top = &job->options[OPTION_TOP];
    bool asked = job->options[OPTION_OUTPUT].given || job->options[OPTION_TARGET].given;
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
    if (job->options[OPTION_LABELS].given)
        TRY(add_labels(job, shown, error));
    job_start_writing(job);
    if (summarize)
        TRY(print_summary(job, among, error));
    int format = request_format(job->request, OPTION_OUTPUT_FORMAT, format_choices);
    return weir_output_result(job->output, shown, (weir_format)format, error);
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
static weir_status refuse_lost_repeats(const weir_graph_info *info, weir_error *error) {
    if (!info->weighted || info->repeats == 0 || info->duplicates != WEIR_DUPLICATES_DEFAULT ||
        info->format_version == 1)
        return WEIR_OK;
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: %" PRIu64
                     " repeated %s kept only the least weight, where weighted PageRank "
                     "would add them (import with --duplicates sum, or with --duplicates min if "
                     "that is meant)",
                     info->name, COUNTED(info->repeats, "edge", "edges"));
}

weir_status command_pagerank(struct job *job, weir_error *error) {
    weir_pagerank_options options = pagerank_options(job->options);
    struct measurement *measured = &job->measured;
    TRY(obtain_graph(job, options.weighted ? WEIGHTS_ADDED : WEIGHTS_IGNORED, error));
    if (options.weighted)
        TRY(refuse_lost_repeats(weir_graph_describe(job->graph), error));
    weir_paths seeds = request_paths(job->request, OPTION_PERSONALIZE);
    for (size_t i = 0; i < seeds.count; i++)
        TRY(read_teleports(job, seeds.paths[i], &options, error));
    TRY(weir_pagerank(job->graph, &options, &job->result, &measured->residual, error));
    measured->has_residual = true;
    measured->converged = options.iterations == 0 ||
                          (options.iterations > 0 && measured->residual < WEIR_DEFAULT_TOLERANCE);
    return write_result(job, error);
}

/* Says which end is missing, and keeps the library's advice, which follows the last quote. */
static weir_status find_end(struct job *job, option_id end, uint64_t *id, weir_error *error) {
    const char *text = job->options[end].text;
    weir_status status = weir_graph_parse_id(job->graph, text, id, error);
    if (status != WEIR_NOT_FOUND)
        return status;
    weir_error missed = *error;
    const char *rest = strrchr(missed.message, '"');
    return weir_fail(error, status, "%s: the %s \"%s%s", weir_graph_describe(job->graph)->name,
                     option_table[end].name, text, rest ? rest : "\" is not in the graph");
}

static weir_status run_search(struct job *job, search_function *search, weir_error *error) {
    weir_search_options options = {.parents = job->options[OPTION_PARENTS].given,
                                   .has_target = job->options[OPTION_TARGET].given};
    TRY(find_end(job, OPTION_SOURCE, &options.source, error));
    if (options.has_target)
        TRY(find_end(job, OPTION_TARGET, &options.target, error));
    TRY(search(job->graph, &options, &job->result, error));
    if (options.has_target) {
        weir_row first;
        TRY(weir_result_read(job->result, 0, 1, &first, error));
        if (isinf(first.real))
            weir_tell(job->context, WEIR_SUMMARY, "there is no path from %s to %s",
                      job->options[OPTION_SOURCE].text, job->options[OPTION_TARGET].text);
    }
    return write_result(job, error);
}

weir_status command_bfs(struct job *job, weir_error *error) {
    TRY(obtain_graph(job, WEIGHTS_IGNORED, error));
    return run_search(job, weir_bfs, error);
}

weir_status command_sssp(struct job *job, weir_error *error) {
    TRY(obtain_graph(job, WEIGHTS_NEEDED, error));
    return run_search(job, weir_sssp, error);
}

weir_status command_wcc(struct job *job, weir_error *error) {
    TRY(obtain_graph(job, WEIGHTS_IGNORED, error));
    if (job->options[OPTION_DEVICE].chosen >= WEIR_DEVICE_HYBRID)
        weir_tell(job->context, WEIR_SUMMARY,
                  "WCC scans the edges on the CPU, whatever the --device");
    if (job->options[OPTION_CHECKPOINT].given)
        weir_tell(job->context, WEIR_WARNING,
                  "WCC reads the edges once, so it has no rounds to save in a checkpoint");
    TRY(weir_wcc(job->graph, &job->result, error));
    return write_result(job, error);
}
