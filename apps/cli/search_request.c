/* From the words and files of a search to its sources, target and pairs. */
#include "search_request.h"

#include <math.h>
#include <string.h>

/* Says which end is missing, and keeps the library's advice, which follows the last quote. */
static weir_status find_end(struct job *job, const char *end, const char *text, uint64_t *id,
                            weir_error *error) {
    weir_status status = weir_graph_parse_id(job->graph, text, id, error);
    if (status != WEIR_NOT_FOUND)
        return status;
    weir_error missed = *error;
    const char *rest = strrchr(missed.message, '"');
    return weir_fail(error, status, "%s: the %s \"%s%s", weir_graph_describe(job->graph)->name, end,
                     text, rest ? rest : "\" is not in the graph");
}

static weir_status find_sources(struct job *job, weir_search_options *search, weir_error *error) {
    weir_paths ids = request_paths(job->request, OPTION_SOURCE);
    weir_input *sources = NULL;
    if (ids.count > 0) {
        TRY(weir_allocate(job->context, ids.count * sizeof *sources, &job->memory, error));
        sources = job->memory;
        search->source_count = ids.count;
    } else {
        TRY(weir_read_vertices(job->graph, request_paths(job->request, OPTION_SOURCES), &sources,
                               &search->source_count, error));
    }
    search->sources = job->memory = sources;
    for (size_t i = 0; i < ids.count; i++)
        TRY(find_end(job, "source", ids.paths[i], &sources[i].id, error));
    return WEIR_OK;
}

weir_status search_prepare(struct job *job, weir_search_options *search, weir_error *error) {
    const option_value *given = job->options;
    *search = (weir_search_options){
        .parents = given[OPTION_PARENTS].given,
        .has_target = given[OPTION_TARGET].given,
        .along = (weir_along)given[OPTION_DIRECTION].chosen,
        .nearest = given[OPTION_NEAREST].given,
        .within = given[OPTION_WITHIN].given ? literally(given[OPTION_WITHIN].real) : 0};
    if (given[OPTION_PAIRS].given)
        TRY(weir_read_pairs(job->graph, request_paths(job->request, OPTION_PAIRS), &job->pairs,
                            error));
    else
        TRY(find_sources(job, search, error));
    search->pairs = job->pairs;
    return search->has_target
               ? find_end(job, "target", given[OPTION_TARGET].text, &search->target, error)
               : WEIR_OK;
}

weir_status search_note_missing_path(struct job *job, weir_error *error) {
    const option_value *source = &job->options[OPTION_SOURCE];
    weir_row first;
    if (!job->options[OPTION_TARGET].given)
        return WEIR_OK;
    TRY(weir_result_read(job->result, 0, 1, &first, error));
    if (isinf(first.real))
        weir_tell(job->context, WEIR_SUMMARY, "there is no path from %s to %s",
                  source->path_count == 1 ? source->text : "any source",
                  job->options[OPTION_TARGET].text);
    return WEIR_OK;
}
