/* Searching from both ends of a pair. The side whose next step leaves it with less work takes that
 * step, until no path can be shorter than the best on which they have met.
 *
 * A sum of reals depends on its order. So the side of the source then goes on to the target, but
 * only through vertices that the other side shows to be on a shortest path, give or take rounding.
 *
 * Where many pairs share an end, its side is *kept* from pair to pair, and alone takes steps. */
#include "pairs.h"

#define ROUND_ARCS 200        /* in the time that a round takes with none */
#define MOST_ROUNDS INT32_MAX /* after which a job ends, well before it must */

/* Each side has an array of distances and a flow, and its own FRONTIER, REACHED and WAITING. */
enum { NEITHER, FORWARD, BACKWARD };
#define SET(side, set) (WAITING * ((side)-FORWARD) + (set))

typedef struct meeting {
    pair_job *job;
    weir_pair *next, *end;
    struct side {
        weir_buckets buckets;
        double work, next_arcs; /* for this pair so far, and in its next step */
    } sides[1 + BACKWARD];
    double best;
} meeting;

static double floor_of(const meeting *meeting, unsigned side) {
    const weir_buckets *buckets = &meeting->sides[side].buckets;
    return buckets->count > 0 ? buckets->floor : INFINITY;
}

static inline double entry_of(const weir_visit *vertex, size_t number) {
    return distance_in(((const meeting *)vertex->state)->job->flow.type, vertex->entries[number]);
}

static inline bool lower_best(weir_visit *vertex) {
    double length = entry_of(vertex, 0) + entry_of(vertex, 1);
    vertex->least = length < vertex->least ? length : vertex->least;
    return false;
}

static inline bool is_on_the_way(weir_visit *vertex) {
    const meeting *meeting = vertex->state;
    return entry_of(vertex, 0) + fmin(entry_of(vertex, 1), floor_of(meeting, BACKWARD)) <=
           meeting->best * (1 + meeting->job->slack);
}

static inline bool forget(weir_visit *vertex) {
    if (((const meeting *)vertex->state)->job->flow.type == WEIR_F64)
        *(double *)vertex->entries[0] = INFINITY;
    else
        *(uint32_t *)vertex->entries[0] = WEIR_NONE;
    return false;
}

WEIR_KERNEL(lowering_best, lower_best)
WEIR_KERNEL(on_the_way, is_on_the_way)
WEIR_KERNEL(forgetting, forget)

/* Follows a change to the distances of a side's frontier. */
static weir_status take_in(weir_task *task, meeting *meeting, unsigned side, weir_error *error) {
    struct side *own = &meeting->sides[side];
    weir_vertex_work work = {
        lowering_best, {FORWARD, BACKWARD}, SET(side, FRONTIER), .read_only = 2};
    weir_tally tally;
    TRY(weir_vertex_step(task, &work, &tally, error));
    meeting->best = fmin(meeting->best, tally.least);
    TRY(weir_bucket_step(task, &own->buckets, SET(side, FRONTIER), error));
    return weir_weigh(task, side, SET(side, FRONTIER), &own->next_arcs, error);
}

static weir_status start_sides(weir_task *task, meeting *meeting, unsigned kept,
                               weir_error *error) {
    meeting->best = INFINITY;
    for (unsigned side = FORWARD; side <= BACKWARD; side++)
        for (unsigned set = SET(side, FRONTIER); set <= SET(side, WAITING) && side != kept; set++)
            TRY(weir_vertex_step(task,
                                 &(weir_vertex_work){forgetting, {side}, .from = set, .to = set},
                                 NULL, error));
    for (unsigned side = FORWARD; side <= BACKWARD; side++) {
        uint32_t end = meeting->next->ends[side - FORWARD];
        if (side == kept)
            continue;
        meeting->sides[side] = (struct side){
            .buckets = {side, meeting->job->flow.type, SET(side, WAITING), SET(side, REACHED),
                        .first_width = meeting->job->buckets.first_width}};
        TRY(weir_put(task, side, end, &(uint64_t){0}, error));
        TRY(weir_add(task, SET(side, FRONTIER), end, error));
        TRY(take_in(task, meeting, side, error));
    }
    return WEIR_OK;
}

/* Scattered buckets keep their floors low, so such a search goes on from the source alone. */
static weir_status answer(weir_task *task, meeting *meeting, unsigned kept, weir_error *error) {
    const weir_vertex_work narrow = {
        on_the_way, {FORWARD, BACKWARD}, FRONTIER, FRONTIER, .read_only = 2};
    pair_job *job = meeting->job;
    struct side *sides = meeting->sides;
    for (uint32_t rounds = 0; sides[FORWARD].buckets.count > 0; rounds++) {
        bool met = floor_of(meeting, FORWARD) + floor_of(meeting, BACKWARD) >= meeting->best;
        if (met && (job->exact || kept == FORWARD || meeting->best == INFINITY))
            break;
        bool narrows = met || (!kept && weir_is_scattered(task));
        bool behind = sides[BACKWARD].work + sides[BACKWARD].next_arcs <
                      sides[FORWARD].work + sides[FORWARD].next_arcs;
        unsigned side = narrows ? FORWARD : kept ? kept : behind ? BACKWARD : FORWARD;
        uint64_t arcs = (uint64_t)sides[side].next_arcs + ROUND_ARCS;
        TRY(check_round(&sides[side].buckets, rounds / 2, weir_graph_describe(job->graph)->vertices,
                        error));
        TRY(narrows ? weir_vertex_step(task, &narrow, NULL, error) : WEIR_OK);
        TRY(weir_edge_step(task, side, SET(side, FRONTIER), SET(side, FRONTIER),
                           sides[side].buckets.ceiling + 1, error));
        sides[side].work += (double)arcs;
        job->work += (double)arcs;
        job->rounds++;
        TRY(take_in(task, meeting, side, error));
        TRY(weir_end_round(task, share_answered(job, 0), error));
    }
    meeting->next->distance = meeting->best;
    job->answered++;
    if (!job->exact)
        TRY(distance_of(task, FORWARD, WEIR_F64, meeting->next->ends[1], &meeting->next->distance,
                        error));
    return weir_report_progress(weir_graph_context(job->graph), job->name, share_answered(job, 0),
                                error);
}

/* A side is kept once the pairs that are left promise to cost more than its whole search. */
static weir_status answer_sharers(weir_task *task, meeting *meeting, weir_error *error) {
    const weir_pair *first = meeting->next, *end = first + first->sharers;
    const double work_before = meeting->job->work;
    for (unsigned kept = NEITHER; meeting->next < end; meeting->next++) {
        if (!isnan(meeting->next->distance))
            continue;
        TRY(start_sides(task, meeting, kept, error));
        double work = meeting->job->work - work_before;
        if (end - meeting->next > 1 &&
            (weir_is_scattered(task) || work * (double)(end - meeting->next) >
                                            meeting->job->arcs * (double)(meeting->next - first)))
            kept = FORWARD + first->shared;
        TRY(answer(task, meeting, kept, error));
    }
    return WEIR_OK;
}

/* A task stays scattered, which the next pair may not deserve, so that too ends the job. */
static weir_status run(weir_task *task, void *state, weir_error *error) {
    meeting *meeting = state;
    double last_round = meeting->job->rounds + MOST_ROUNDS;
    do
        TRY(answer_sharers(task, meeting, error));
    while (meeting->next < meeting->end && !weir_is_scattered(task) &&
           meeting->job->rounds < last_round);
    return WEIR_OK;
}

static weir_job job_for(const pair_job *own, meeting *meeting) {
    weir_job job = {
        own->name,         run, meeting, sizeof *meeting, .sets = SET(BACKWARD, WAITING),
        .ends_early = true};
    for (unsigned side = FORWARD; side <= BACKWARD; side++) {
        job.arrays[side].size = own->flow.type == WEIR_F64 ? sizeof(double) : sizeof(uint32_t);
        job.flows[side] = own->flow;
        job.flows[side].inbox = side;
        job.flows[side].messages = own->flow.messages ? side : 0;
    }
    if (own->flow.along < WEIR_BOTH_WAYS)
        job.flows[BACKWARD].along = own->flow.along == WEIR_OUT_ARCS ? WEIR_IN_ARCS : WEIR_OUT_ARCS;
    return job;
}

weir_status meeting_needs(const pair_job *job, weir_memory_needs *needs, weir_error *error) {
    weir_job steps = job_for(job, NULL);
    return weir_job_needs(job->graph, &steps, needs, error);
}

weir_status meeting_answer(pair_job *job, weir_pair *pairs, size_t count, weir_error *error) {
    meeting meeting = {job, pairs, .end = pairs + count};
    weir_job steps = job_for(job, &meeting);
    while (meeting.next < meeting.end)
        TRY(weir_job_run(job->graph, &steps, NULL, error));
    return WEIR_OK;
}
