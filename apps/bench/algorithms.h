/* All that the benchmark knows of each algorithm. The rest follows from the kind of its result. */
#ifndef WEIR_BENCH_ALGORITHMS_H
#define WEIR_BENCH_ALGORITHMS_H

#include "basics.h"

enum { ALGORITHMS = 5 };

/* A place in the table. */
typedef size_t algorithm;

typedef struct algorithm_row {
    const char *name, *title;
    const char *command; /* weir's, and the name of what a peer runs against it */
    weir_kind kind;
    /* NULL for PageRank, whose answer must follow each peer's rule. */
    weir_status (*solve)(weir_graph *graph, const weir_search_options *search, weir_result **result,
                         weir_error *error);
    bool parents; /* weir finds them too; it is run only when asked for */
} algorithm_row;

extern const algorithm_row algorithm_table[ALGORITHMS];

/* ALGORITHMS if there is none of that name. */
algorithm algorithm_find(const char *name);

static inline bool is_ranking(algorithm algorithm) {
    return algorithm_table[algorithm].kind == WEIR_SCORES;
}

static inline bool needs_weights(algorithm algorithm) {
    return algorithm_table[algorithm].kind == WEIR_DISTANCES;
}

static inline bool is_search(algorithm algorithm) {
    return algorithm_table[algorithm].kind == WEIR_HOPS || needs_weights(algorithm);
}

#endif
