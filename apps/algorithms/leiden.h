/* What the files of Leiden share. A *level* is the graph, or a contraction of it, whose vertices
 * are the *parts* of the level below. Weights are counted in whole units, so that sums are exact,
 * and so the same in any order. */
#ifndef WEIR_LEIDEN_H
#define WEIR_LEIDEN_H

#include "algorithms.h"

#define LEAST_ROUNDS 4         /* in a sweep */
#define LEAST_TABLES (1 << 20) /* bytes, for combining edges */

/* A vertex's wish to change its label. */
typedef struct proposal {
    uint32_t label; /* plus 1, or 0 for no wish */
    float margin;   /* the weight of its edges to that label, less that to its own */
} proposal;

/* It is the state of each job. */
typedef struct leiden {
    weir_context *context;
    weir_graph *graph; /* of the caller */
    double resolution;
    bool weighted;
    uint64_t random;
    double scale;       /* the units in a weight of 1 in that graph, or 0 until they are known */
    int64_t total;      /* of the degrees */
    double done, share; /* of the work: so far, and of what is left for a sweep of the graph */
    uint32_t *places;   /* for each of its vertices: that of this level which holds it */

    weir_graph *level;
    uint32_t vertices, part_count;
    int64_t cut;           /* the weight of its edges, but for loops */
    int64_t *degrees;      /* which include the edges that were contracted */
    uint32_t *communities; /* labels, which are below `vertices` */
    uint32_t *parts;       /* labels likewise, and then numbers below `part_count` */

    /* For moves. */
    bool refining;
    uint32_t *labels; /* `parts` if so, and otherwise `communities` */
    int64_t *totals;  /* of the degrees with each label */
    _Atomic bool *stirred;
    proposal *proposals; /* one for each `rounds` consecutive vertices */
    uint32_t rounds, round, vacant;

    struct contraction *contraction;
} leiden;

/* Weights are rounded up, so that an edge is never lost. */
static inline int64_t units_of(const leiden *leiden, const weir_list *list, size_t arc) {
    if (!list->weights)
        return 1;
    double exact = list->weights[arc] * (leiden->level == leiden->graph ? leiden->scale : 1);
    return (int64_t)exact + ((double)(int64_t)exact < exact);
}

static inline weir_rows rows_of(const leiden *leiden, weir_along along) {
    return (weir_rows){true, along, .weights = leiden->weighted || leiden->level != leiden->graph};
}

/* For the top of a long loop. */
static inline weir_status check_at(const leiden *leiden, uint32_t turn, weir_error *error) {
    return turn % 65536 ? WEIR_OK : weir_check_cancelled(leiden->context, error);
}

/* A job that improves the level's communities, and divides each into connected parts. It leaves the
 * parts' degrees in `totals`. On the caller's graph it first finds `degrees`, `total` and `cut`. */
weir_job leiden_moves(leiden *leiden);

/* Makes the level whose vertices are the numbered parts, and sets `cut` to its own. With no edge
 * left, `*next` stays NULL. */
weir_status leiden_contract(leiden *leiden, weir_graph **next, weir_error *error);

#endif
