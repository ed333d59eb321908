/* What the built-in algorithms share. Like them, it uses only the public API. */
#ifndef WEIR_ALGORITHMS_H
#define WEIR_ALGORITHMS_H

#include "weir.h"

#include <math.h>

#define TRY WEIR_TRY

/* The arrays, sets and flows of a search. */
enum { DISTANCES = 1, PARENTS };
enum { FRONTIER = 1, REACHED, WAITING };
enum { SPREAD = 1, CLAIM, CLAIM_LATER, REVISE };

/* A flow after SPREAD, by which a vertex takes its least sender for its parent. run_search gives it
 * its inbox, if parents are wanted. */
#define CLAIMING(...)                                                                              \
    { .sends_index = true, .reduce = WEIR_MIN, .once = true, __VA_ARGS__ }

/* A search's state. */
typedef struct search {
    uint32_t rounds;  /* first, for shared code */
    uint32_t target;  /* an index, or WEIR_NONE */
    uint32_t parents; /* whether they are wanted */
    enum { NEAREST_UNWANTED, NEAREST_WANTED, NEAREST_BEGUN } nearest;
    uint32_t flat_arcs; /* whether an arc may add nothing to a distance */
    uint32_t vertices;
    uint64_t waves; /* one source in so many is spreading its position */
    weir_buckets buckets;
    double lightest; /* of the arcs */
    double within;   /* or infinite */
    double farthest; /* that has been sent */
} search;

/* What an entry of WEIR_U32 or WEIR_F64 stands for. */
static inline double distance_in(weir_type type, const void *entry) {
    if (type == WEIR_F64)
        return *(const double *)entry;
    return *(const uint32_t *)entry == WEIR_NONE ? INFINITY : (double)*(const uint32_t *)entry;
}

weir_status distance_of(weir_task *task, unsigned array, weir_type type, uint32_t vertex,
                        double *distance, weir_error *error);

/* Runs a job whose state is a `search`, with the ends, and the parents or the path, that the
 * options ask for. */
weir_status run_search(weir_graph *graph, const weir_search_options *options, const weir_job *job,
                       weir_result **result, weir_error *error);

/* For the start of such a job: reaches the sources. */
weir_status start_search(weir_task *task, const search *search, weir_error *error);

/* Refuses a graph that has edges and no weights, and warns if its repeats were merged unasked. */
weir_status require_weights(weir_graph *graph, const char *algorithm, weir_error *error);

/* Takes out of the frontier those from which no arc can end within the search's limit. */
weir_status drop_far(weir_task *task, const search *search, weir_error *error);

/* For its end, when the distances are known: finds each vertex's nearest source, if that is wanted.
 */
weir_status find_nearest(weir_task *task, search *search, weir_error *error);

/* Fails if a search's buckets, or its many rounds, show a negative weight that the store hides. */
weir_status check_round(const weir_buckets *buckets, uint32_t rounds, uint32_t vertices,
                        weir_error *error);

/* As run_search, for the options' pairs. */
weir_status search_pairs(weir_graph *graph, const weir_search_options *options, const weir_job *job,
                         weir_result **result, weir_error *error);

weir_status refuse_negative_weights(weir_graph *graph, const char *algorithm, weir_error *error);

/* Each bit of the outcome depends on every bit that is given: SplitMix64's last step. */
static inline uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Returns `status`, having freed the result if that is a failure. */
static inline weir_status keep_if_ok(weir_status status, weir_result **result) {
    if (status != WEIR_OK) {
        weir_result_free(*result);
        *result = NULL;
    }
    return status;
}

#endif
