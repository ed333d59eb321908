/* What the benchmark knows of each algorithm. How it checks one follows from its result's kind, and
 * from the few traits below. */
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

/* An algorithm that the benchmark has never heard of has none of these. */
typedef struct traits {
    const char *name;
    bool usual;        /* it is run when none is asked for */
    bool counts_loops; /* so a peer that drops them answers another question */
    bool follows_ids;  /* its ties go by them, so a peer cannot be given another order */
    bool modularity;   /* that judges its communities, of which no two engines find the same */
    double error;      /* of an estimate: the relative standard error that weir states */
} traits;

traits traits_of(algorithm algorithm);

/* The option of that name in its row of the library's table, or NULL. */
const weir_parameter *parameter_of(algorithm algorithm, const char *name);

static inline bool is_ranking(algorithm algorithm) {
    return algorithm_at(algorithm).own->takes_pagerank;
}

static inline bool needs_weights(algorithm algorithm) {
    return algorithm_at(algorithm).own->needs_weights;
}

static inline bool is_search(algorithm algorithm) {
    return algorithm_at(algorithm).own->takes_search;
}

static inline bool takes_passes(algorithm algorithm) {
    return is_ranking(algorithm) || parameter_of(algorithm, "iterations");
}

static inline bool takes_samples(algorithm algorithm) {
    return algorithm == algorithm_find("betweenness");
}

#endif
