/* The answers that runs are checked against, worked out on the CPU beforehand, and the checks. */
#ifndef WEIR_BENCH_ANSWER_H
#define WEIR_BENCH_ANSWER_H

#include "census.h"
#include "process.h"

#define TOP_RANKS 10

typedef struct ranked {
    double number, rank;
} ranked;

/* The summary of one answer. */
typedef struct answer {
    double figures[FIGURES]; /* NaN for those that the algorithm does not have */
    double edges;            /* the work done: the numerator of edges a second */
    ranked top[TOP_RANKS];
    size_t top_count;
} answer;

typedef struct source {
    uint64_t id;
    uint32_t number;
} source;

typedef struct question {
    algorithm algorithm;
    uint32_t iterations;
    rank_rule rank_rule;
    bool for_peer; /* whose PageRank has a vertex for every number */
    source source;
} question;

/* Unless NULL, `file` gets the whole answer as weir writes it. */
weir_status answer_find(const census *census, const question *question, const char *file,
                        answer *answer, weir_error *error);

/* Draws up to `*count` sources from the largest component, the same ones each time. */
weir_status sources_draw(const census *census, source *sources, uint32_t *count, weir_error *error);

/* The source that a file would write as `text`. */
weir_status source_find(const census *census, const char *text, source *source, weir_error *error);

/* Compares two files of weir's, line by line. Their values are `reals`, or else hops or labels. */
void answer_check_file(const char *expected, const char *found, bool reals, verdict *verdict);

typedef struct evidence {
    const peer *peer;
    const task *task;
    const char *output;
    const char *ranks_file; /* with its variables filled in, or NULL */
} evidence;

/* Checks what a peer revealed, and returns a bit for each figure that was checked. */
unsigned answer_check_peer(const census *census, const answer *expected, const evidence *evidence,
                           verdict *verdict);

#endif
