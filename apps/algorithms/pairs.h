/* The two ways to find the distances of pairs, between which pairs.c chooses. Both give the very
 * bits that a search from the source would: the least sum of a path's weights, added in its order.
 */
#ifndef WEIR_PAIRS_H
#define WEIR_PAIRS_H

#include "algorithms.h"

/* Pairs that share an end with more than this many are quickest with one search from that end. */
#define FEW_SHARERS 32

typedef struct pair_job {
    weir_graph *graph;
    const char *name;
    weir_flow flow;       /* of distances, away from the source */
    weir_buckets buckets; /* their type and first width */
    bool exact;           /* no sum is rounded */
    double slack;         /* or else more than the share by which rounding can move one */
    double arcs;          /* that a whole search follows */

    uint64_t answered, total; /* of the pairs, for progress */
    double work, rounds;      /* so far: about how many arcs, and in how many rounds */
} pair_job;

static inline double share_answered(const pair_job *job, uint64_t more) {
    return (double)(job->answered + more) / (double)job->total;
}

/* ---- pairs_meeting.c: by steps, from both ends ---- */

weir_status meeting_needs(const pair_job *job, weir_memory_needs *needs, weir_error *error);

/* Answers those that have no distance yet. */
weir_status meeting_answer(pair_job *job, weir_pair *pairs, size_t count, weir_error *error);

/* ---- pairs_guide.c and pairs_guided.c: in memory, a pair to a thread ---- */

#define MOST_LANDMARKS 16
#define LANES 4 /* landmarks come in multiples of this */

typedef struct queued {
    double key;
    float guess; /* of the distance that is left */
    uint32_t vertex;
} queued;

/* One thread's search. It leaves all distances infinite, as it finds them. */
typedef struct seeker {
    double *distances;
    uint32_t *reached;
    queued *heap; /* from 1 */
    size_t reached_count, queued_count;
    uint64_t arcs;
    float below[MOST_LANDMARKS], above[MOST_LANDMARKS]; /* the target's distances, give or take */
    char padding[64];                                   /* between threads */
} seeker;

/* A copy of the arcs, and each vertex's distances from some landmarks. A zeroed one can be freed.
 */
typedef struct guide {
    const pair_job *job;
    uint32_t vertices;
    bool symmetric;
    uint32_t *starts, *targets;
    double *weights; /* NULL if each is 1 */
    float *marks;    /* by vertex, and then by landmark */
    size_t landmarks, heap_room;
    seeker *seekers;
    unsigned workers;
    weir_pair *pairs;  /* that are being answered, */
    uint64_t answered; /* and how many have been */
} guide;

/* `seed` is the first landmark. The guide has no workers if it does not suit the budget or the
 * graph. The caller frees it even after a failure. */
weir_status guide_build(guide *guide, const pair_job *job, uint32_t seed, weir_error *error);
void guide_free(guide *guide);

/* Searches towards the target, or everywhere if that is WEIR_NONE. It gives up, and leaves
 * something queued, if the heap is full. Call seeker_forget when the distances have been read. */
weir_status seeker_run(const guide *guide, seeker *seeker, uint32_t source, uint32_t target,
                       weir_error *error);
void seeker_forget(seeker *seeker);

/* Answers those with no distance yet and few sharers, unless it gives up. */
weir_status guide_answer(guide *guide, pair_job *job, weir_pair *pairs, size_t count,
                         weir_error *error);

#endif
