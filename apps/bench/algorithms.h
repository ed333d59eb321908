/* What the benchmark knows of each algorithm. How it checks one follows from its result's kind. */
#ifndef WEIR_BENCH_ALGORITHMS_H
#define WEIR_BENCH_ALGORITHMS_H

#include "basics.h"

enum { MOST_ALGORITHMS = WEIR_MAX_ALGORITHMS + 1 };

/* A place in a report, from 0. */
typedef size_t algorithm;

typedef struct algorithm_row {
    const char *name, *title;
    const weir_algorithm *own; /* its name is weir's command, and what a peer runs against it */
    bool parents;              /* weir finds them too */
} algorithm_row;

/* Past the last, the name is NULL. */
algorithm_row algorithm_at(algorithm place);

#define FOR_ALGORITHMS(each) for (algorithm each = 0; algorithm_at(each).name; (each)++)

/* The place past the last if there is none of that name. */
algorithm algorithm_find(const char *name);

/* Whether it is run when none is asked for. */
bool is_usual(algorithm algorithm);

static inline bool is_ranking(algorithm algorithm) {
    return algorithm_at(algorithm).own->takes_pagerank;
}

static inline bool needs_weights(algorithm algorithm) {
    return algorithm_at(algorithm).own->needs_weights;
}

static inline bool is_search(algorithm algorithm) {
    return algorithm_at(algorithm).own->takes_search;
}

#endif
