/* The answers that runs are checked against, worked out on the CPU beforehand. */
#ifndef WEIR_BENCH_ANSWER_H
#define WEIR_BENCH_ANSWER_H

#include "census.h"

#define TOP_RANKS 10

typedef struct ranked {
    uint32_t numbers[ORDERS];
    double rank;
} ranked;

/* The summary of one answer. */
typedef struct answer {
    algorithm algorithm;
    double figures[FIGURES]; /* NaN for those that the algorithm does not have */
    bool disconnected;       /* a community is */
    double edges;            /* the work done: the numerator of edges a second */
    ranked top[TOP_RANKS];
    size_t top_count;
} answer;

typedef struct source {
    uint64_t id;
    uint32_t numbers[ORDERS];
} source;

typedef struct question {
    algorithm algorithm;
    uint32_t iterations, samples;
    rank_rule rank_rule;
    uint32_t phantoms; /* numbers that no vertex has, which a peer's PageRank takes for vertices */
    source source;
    source *drawn; /* gets the samples, if they are fewer than the vertices */
} question;

/* Unless NULL, `file` gets the whole answer as weir writes it. */
weir_status answer_find(const census *census, const question *question, const char *file,
                        answer *answer, weir_error *error);

/* Draws up to `*count` sources from the largest component, the same ones each time. */
weir_status sources_draw(const census *census, source *sources, uint32_t *count, weir_error *error);

/* The source that a file would write as `text`. */
weir_status source_find(const census *census, const char *text, source *source, weir_error *error);

#endif
