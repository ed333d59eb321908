/* What surrounds a search: its sources and its limit, and its parents, path or nearest sources. */
#include "algorithms.h"

#include <inttypes.h>
#include <string.h>

#define MOST_VISITS 64 /* rounds for each vertex; there is one at most unless work is corrected */

weir_status refuse_negative_weights(weir_graph *graph, const char *algorithm, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    if (info->lightest.weight >= 0)
        return WEIR_OK;
    char source[200];
    char target[200];
    TRY(weir_graph_name(graph, info->lightest.source, source, sizeof source, error));
    TRY(weir_graph_name(graph, info->lightest.target, target, sizeof target, error));
    return weir_fail(error, WEIR_BAD_INPUT,
                     "%s: the edge from %s to %s has the negative weight %g, and %s takes none",
                     info->name, source, target, info->lightest.weight, algorithm);
}

static weir_status find_end(weir_graph *graph, const char *end, uint64_t id, uint32_t *index,
                            weir_error *error) {
    weir_status status = weir_graph_find(graph, id, index, error);
    if (status != WEIR_NOT_FOUND)
        return status;
    return weir_fail(error, status, "%s: the %s %" PRIu64 " is not in the graph",
                     weir_graph_describe(graph)->name, end, id);
}

weir_status distance_of(weir_task *task, unsigned array, weir_type type, uint32_t vertex,
                        double *distance, weir_error *error) {
    uint32_t narrow = 0;
    if (type == WEIR_F64)
        return weir_get(task, array, vertex, distance, error);
    TRY(weir_get(task, array, vertex, &narrow, error));
    *distance = distance_in(type, &narrow);
    return WEIR_OK;
}

/* Rounds settle vertices, unless a negative weight leads round a cycle. */
weir_status check_round(const weir_buckets *buckets, uint32_t rounds, uint32_t vertices,
                        weir_error *error) {
    if (buckets->floor < 0 || rounds / MOST_VISITS > vertices)
        return weir_fail(error, WEIR_DAMAGED,
                         "the store is damaged: it has a negative weight "
                         "that its header denies (import the graph again)");
    return WEIR_OK;
}

static inline bool is_near(weir_visit *vertex) {
    const search *search = vertex->state;
    return distance_in(search->buckets.type, vertex->entries[0]) + search->lightest <=
           search->within;
}

static inline bool start_here(weir_visit *vertex) {
    const search *search = vertex->state;
    memset(vertex->entries[0], 0, search->buckets.type == WEIR_F64 ? 8 : 4);
    if (search->parents)
        *(uint32_t *)vertex->entries[1] = vertex->index;
    return is_near(vertex);
}

WEIR_KERNEL(near_ones, is_near)
WEIR_KERNEL(starting, start_here)

weir_status start_search(weir_task *task, const search *search, weir_error *error) {
    weir_vertex_work work = {
        starting, {DISTANCES, search->parents ? PARENTS : 0}, .from = FRONTIER, .to = FRONTIER};
    TRY(weir_take_inputs(task, FRONTIER, 0, error));
    return weir_vertex_step(task, &work, NULL, error);
}

weir_status drop_far(weir_task *task, const search *search, weir_error *error) {
    weir_vertex_work work = {near_ones, {DISTANCES}, FRONTIER, FRONTIER, .read_only = 1};
    return search->within < INFINITY ? weir_vertex_step(task, &work, NULL, error) : WEIR_OK;
}

static inline bool is_in_wave(weir_visit *vertex) {
    return (scramble(vertex->index) & (((const search *)vertex->state)->waves - 1)) == 0;
}

WEIR_KERNEL(wave, is_in_wave)

/* The sources' positions spread along the arcs that lie on shortest paths, and the least wins.
 * Over arcs that add nothing, each could sweep the graph before a lesser one came. So the sources
 * then start in random *waves* that double, and each wave changes a vertex about once. */
weir_status find_nearest(weir_task *task, search *search, weir_error *error) {
    const weir_vertex_work join = {.from = WAITING, .to = FRONTIER, .adds = true};
    const weir_vertex_work choose = {wave, .from = FRONTIER, .to = FRONTIER};
    if (search->nearest == NEAREST_WANTED) {
        search->nearest = NEAREST_BEGUN;
        TRY(weir_take_inputs(task, FRONTIER, PARENTS, error));
        TRY(search->waves > 1 ? weir_vertex_step(task, &choose, NULL, error) : WEIR_OK);
    }
    while (search->nearest && (!weir_is_empty(task, FRONTIER) || search->waves > 1)) {
        if (weir_is_empty(task, FRONTIER)) {
            search->waves /= 2;
            TRY(weir_take_inputs(task, FRONTIER, 0, error));
            TRY(weir_vertex_step(task, &choose, NULL, error));
        }
        TRY(drop_far(task, search, error));
        if (search->flat_arcs)
            TRY(weir_edge_step(task, CLAIM_LATER, FRONTIER, WAITING, 0, error));
        TRY(weir_edge_step(task, CLAIM, FRONTIER, FRONTIER, 0, error));
        TRY(search->flat_arcs ? weir_vertex_step(task, &join, NULL, error) : WEIR_OK);
        TRY(weir_end_round(task, -1, error));
    }
    return WEIR_OK;
}

static weir_status check_options(const weir_search_options *options, weir_error *error) {
    bool within = options->within != 0, target = options->has_target;
    const char *clash = options->nearest && (options->parents || target)
                            ? "`nearest` cannot go with `parents` or a target"
                        : within && target ? "`within` cannot go with a target"
                        : options->pairs && (options->source_count > 0 || options->parents ||
                                             options->nearest || within || target)
                            ? "`pairs` can go with no other option but `along`"
                            : NULL;
    if (clash)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "in a search, %s", clash);
    return weir_check_reserved(options->reserved, sizeof options->reserved, "weir_search_options",
                               error);
}

static void fit_job(weir_job *job, const weir_search_options *options) {
    search *search = job->state;
    search->parents = options->parents || options->has_target;
    search->nearest = options->nearest ? NEAREST_WANTED : NEAREST_UNWANTED;
    search->within = options->within == 0 ? INFINITY : fmax(options->within, 0);
    for (search->waves = 1; search->flat_arcs && search->waves <= job->input_count / 8;)
        search->waves *= 2;
    job->within = options->within;
    job->nearest = options->nearest;
    job->ends_early = options->has_target || search->within < INFINITY;
    job->parents = search->parents || search->nearest ? PARENTS : 0;
    job->arrays[PARENTS].size = job->parents ? sizeof(uint32_t) : 0;
    if (search->nearest && !job->flows[CLAIM].guard)
        job->flows[CLAIM] = job->flows[CLAIM_LATER];
    for (weir_flow *flow = &job->flows[SPREAD]; flow <= &job->flows[REVISE]; flow++) {
        flow->along = options->along;
        flow->inbox = flow->sends_index ? job->parents : flow->inbox;
        if (flow->sends_index && search->nearest) {
            flow->sends_index = flow->once = false;
            flow->messages = PARENTS;
        }
    }
}

weir_status run_search(weir_graph *graph, const weir_search_options *options, const weir_job *job,
                       weir_result **result, weir_error *error) {
    const weir_search_options defaults = {0};
    options = options ? options : &defaults;
    search *search = job->state;
    *result = NULL;
    TRY(check_options(options, error));
    if (options->pairs)
        return search_pairs(graph, options, job, result, error);
    const weir_input source = {.id = options->source};
    weir_job own = *job;
    own.inputs = options->source_count > 0 ? options->sources : &source;
    own.input_count = options->source_count > 0 ? options->source_count : 1;
    TRY(find_end(graph, "source", own.inputs->id, &(uint32_t){0}, error));
    search->target = WEIR_NONE;
    if (options->has_target)
        TRY(find_end(graph, "target", options->target, &search->target, error));
    fit_job(&own, options);
    if (!options->has_target)
        return weir_job_run(graph, &own, result, error);
    weir_result *all = NULL;
    TRY(weir_job_run(graph, &own, &all, error));
    weir_status status = weir_result_path(all, options->target, options->parents, result, error);
    weir_result_free(all);
    return status;
}
