/* Into a store and out of it: import, subgraph, verify and export. */
#include "stores.h"

#include "extensions.h"
#include "info.h"

#include <inttypes.h>

weir_status import_operands(struct job *job, const char *path, weight_use use, weir_error *error) {
    const struct request *request = job->request;
    const option_value *given = job->options;
    weir_import_options options = {.build = request_build_options(request),
                                   .format = given[OPTION_INPUT_FORMAT].text,
                                   .member = given[OPTION_MEMBER].text,
                                   .vertices = request_paths(request, OPTION_VERTICES),
                                   .columns = given[OPTION_COLUMNS].text,
                                   .header = given[OPTION_HEADER].given      ? WEIR_HEADER_YES
                                             : given[OPTION_NO_HEADER].given ? WEIR_HEADER_NO
                                                                             : WEIR_HEADER_AUTO,
                                   .delimiter = (char)given[OPTION_DELIMITER].chosen,
                                   .skip_missing = given[OPTION_SKIP_MISSING].given,
                                   .unweighted = given[OPTION_UNWEIGHTED].given,
                                   .skip_lines = given[OPTION_SKIP_LINES].integer,
                                   .bipartite = given[OPTION_BIPARTITE].given,
                                   .text_ids = given[OPTION_TEXT_IDS].given,
                                   .allow_partial = given[OPTION_ALLOW_PARTIAL].given,
                                   .needs_weights = use >= WEIGHTS_NEEDED,
                                   .ignores_weights = use == WEIGHTS_IGNORED && !path};
    /* Kept apart, repeats add up, and a graph with no weights still has none. */
    if (use == WEIGHTS_ADDED && !path && !given[OPTION_DUPLICATES].given)
        options.build.duplicates = WEIR_DUPLICATES_KEEP;
    const weir_algorithm *algorithm = request->subject->algorithm;
    options.build.only_components = !path && algorithm && algorithm->only_components;
    options.build.for_run = !request->writes_store;
    if (request->writes_store && !path) /* the order that was asked for is the subgraph's */
        options.build.order = WEIR_ORDER_INPUT;
    /* A negative weight may be part of a sum that is not. */
    options.refuse_negative = options.needs_weights && !(algorithm && algorithm->signed_weights) &&
                              !options.build.has_min_weight &&
                              options.build.duplicates != WEIR_DUPLICATES_SUM;
    TRY(weir_import(job->context, request->operands, request->operand_count, path, &options,
                    &job->graph, error));
    measure_import(&job->measured, job->context);
    note_graph(job, "imported");
    return WEIR_OK;
}

weir_status obtain_graph(struct job *job, weight_use use, weir_error *error) {
    const struct request *request = job->request;
    if (request->reads_store)
        TRY(weir_graph_open(job->context, request->operands[0], &job->graph, error));
    else
        TRY(import_operands(job, job->options[OPTION_SAVE].text, use, error));
    TRY(extensions_check_ids(request, job->graph, error));
    if (!request->reads_store)
        measure_start(&job->measured, job->context);
    return WEIR_OK;
}

weir_status command_import(struct job *job, weir_error *error) {
    return import_operands(job, job->options[OPTION_OUTPUT].text, WEIGHTS_KEPT, error);
}

weir_status command_subgraph(struct job *job, weir_error *error) {
    const option_value *largest = &job->options[OPTION_LARGEST];
    const char *path = job->options[OPTION_OUTPUT].text;
    weir_build_options layout = request_build_options(job->request);
    weir_subgraph_options options = {request_paths(job->request, OPTION_KEPT_VERTICES),
                                     .order = layout.order, .shard_size = layout.shard_size};
    if (largest->given)
        options.largest = largest->chosen == LARGEST_STRONG ? weir_scc : weir_wcc;
    /* A path that cannot be written should fail before an import, not after. */
    weir_builder *trial = NULL;
    TRY(weir_builder_create(job->context, path, &layout, &trial, error));
    weir_builder_free(trial);

    TRY(obtain_graph(job, WEIGHTS_KEPT, error));
    weir_graph *part = NULL;
    TRY(weir_subgraph(job->graph, &options, path, &part, error));
    const weir_graph_info *kept = weir_graph_describe(part), *all = weir_graph_describe(job->graph);
    weir_tell(job->context, WEIR_SUMMARY,
              "kept %" PRIu32 " of %" PRIu64 " %s, and %" PRIu64 " of %" PRIu64 " %s",
              kept->vertices, COUNTED(all->vertices, "vertex", "vertices"), kept->edges,
              COUNTED(all->edges, "edge", "edges"));
    weir_graph_close(part);
    return WEIR_OK;
}

weir_status command_verify(struct job *job, weir_error *error) {
    TRY(obtain_graph(job, WEIGHTS_KEPT, error));
    TRY(weir_graph_verify(job->graph, error));
    job_start_writing(job);
    return job_print(job, error, "ok: %" PRIu64 " bytes checked\n",
                     weir_graph_describe(job->graph)->bytes);
}

weir_status command_export(struct job *job, weir_error *error) {
    int format = request_format(job->request, OPTION_EXPORT_FORMAT, export_extensions);
    TRY(obtain_graph(job, WEIGHTS_KEPT, error));
    job_start_writing(job);
    return weir_export(job->graph, (weir_export_format)format, job->output, job->vertices_output,
                       error);
}
