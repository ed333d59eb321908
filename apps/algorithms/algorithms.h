/* What the built-in algorithms share. Like them, it uses only the public API. */
#ifndef WEIR_ALGORITHMS_H
#define WEIR_ALGORITHMS_H

#include "weir.h"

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
    uint32_t rounds;         /* first, for shared code */
    uint32_t source, target; /* indexes; the second may be WEIR_NONE */
    uint32_t parents;        /* whether they are wanted */
    weir_buckets buckets;
    double farthest; /* that has been sent */
} search;

/* Runs a job whose state is a `search`, with the ends, and the parents or the path, that the
 * options ask for. */
weir_status run_search(weir_graph *graph, const weir_search_options *options, weir_job *job,
                       weir_result **result, weir_error *error);

/* For the start of such a job: reaches the source. */
weir_status start_search(weir_task *task, const search *search, weir_error *error);

/* Refuses a graph that has edges and no weights, and warns if its repeats were merged unasked. */
weir_status require_weights(weir_graph *graph, const char *algorithm, weir_error *error);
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
