/* Distances between pairs. Searches from both ends need no preparing, and work in any budget. But
 * where paths are long, as on roads, each covers much of the graph, and for many pairs it pays to
 * build a guide in memory. A trial on a few of them decides. */
#include "pairs.h"

#include <float.h>

#define TRIAL_PAIRS 8
#define LONG_SEARCH 32    /* rounds, with fewer of which landmarks tell little */
#define HUB_ARCS 32       /* of a hub's, about as many may lead into a first bucket */
#define GUIDE_SEARCHES 32 /* whole ones, in the time that it takes to build a guide */

/* Gives the guide the pairs that suit it, if it proves quicker on those that were tried. */
static weir_status try_guide(guide *guide, pair_job *job, weir_pair_batch batch, weir_pair *tried,
                             weir_error *error) {
    const weir_pair *farthest = tried;
    for (const weir_pair *pair = tried; pair < tried + TRIAL_PAIRS; pair++)
        if (pair->distance < INFINITY &&
            (pair->distance > farthest->distance || farthest->distance == INFINITY))
            farthest = pair;
    TRY(guide_build(guide, job, farthest->ends[0], error));
    if (guide->workers == 0)
        return WEIR_OK;
    pair_job again = *job;
    again.work = 0;
    for (size_t i = 0; i < TRIAL_PAIRS; i++)
        tried[i].distance = NAN;
    TRY(guide_answer(guide, &again, tried, TRIAL_PAIRS, error));
    if (again.work >= job->work)
        return WEIR_OK;
    weir_tell(weir_graph_context(job->graph), WEIR_DETAIL,
              "%zu landmarks guide the searches between pairs, in memory", guide->landmarks);
    return guide_answer(guide, job, batch.pairs, batch.count, error);
}

/* `lone` of the pairs have few sharers, and those that are tried are spread evenly among them. */
static weir_status hold_trial(pair_job *job, weir_pair_batch batch, size_t lone,
                              weir_error *error) {
    weir_pair tried[TRIAL_PAIRS], *places[TRIAL_PAIRS], *next = batch.pairs;
    for (size_t taken = 0, seen = 0; taken < TRIAL_PAIRS; next++)
        if (next->sharers <= FEW_SHARERS && seen++ == taken * lone / TRIAL_PAIRS) {
            tried[taken] = (weir_pair){{next->ends[0], next->ends[1]}, 0, 1, NAN};
            places[taken++] = next;
        }
    job->work = job->rounds = 0;
    TRY(meeting_answer(job, tried, TRIAL_PAIRS, error));
    for (size_t i = 0; i < TRIAL_PAIRS; i++)
        places[i]->distance = tried[i].distance;
    if (job->rounds / TRIAL_PAIRS < LONG_SEARCH ||
        job->work / TRIAL_PAIRS * (double)lone < GUIDE_SEARCHES * job->arcs)
        return WEIR_OK;
    guide guide = {0};
    weir_status status = try_guide(&guide, job, batch, tried, error);
    guide_free(&guide);
    return status;
}

static weir_status solve(void *data, weir_pair_batch batch, weir_error *error) {
    pair_job *job = data;
    size_t lone = 0;
    for (size_t i = 0; i < batch.count; i++)
        lone += batch.pairs[i].sharers <= FEW_SHARERS;
    job->answered = batch.before;
    job->total = batch.total;
    if (lone > GUIDE_SEARCHES)
        TRY(hold_trial(job, batch, lone, error));
    return meeting_answer(job, batch.pairs, batch.count, error);
}

weir_status search_pairs(weir_graph *graph, const weir_search_options *options, const weir_job *job,
                         weir_result **result, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    pair_job own = {graph,
                    job->name,
                    job->flows[job->flows[REVISE].inbox ? REVISE : SPREAD],
                    ((const search *)job->state)->buckets,
                    .slack = 0x1p-50 * (info->vertices + 1.0),
                    .arcs = (double)info->arcs};
    own.flow.along = options->along;
    /* Among hubs, buckets that suit a whole search cover the graph before the sides see that they
     * have met. Narrow ones widen by themselves. */
    double degree = fmax(fmax(info->largest_out_degree, info->largest_in_degree), 1);
    own.buckets.first_width =
        fmin(own.buckets.first_width, fmax(HUB_ARCS * info->typical_weight / degree, DBL_MIN));
    own.exact = own.flow.type == WEIR_U32 ||
                (info->integer_weights && info->heaviest * info->vertices < 0x1p52);
    own.arcs *= info->directed && options->along == WEIR_BOTH_WAYS ? 2 : 1;
    weir_memory_needs needs;
    TRY(meeting_needs(&own, &needs, error));
    return weir_pairs_solve(graph, options->pairs, job->kind, needs.least, solve, &own, result,
                            error);
}
