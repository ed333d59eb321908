/* Whether a platform's answer is right. */
#ifndef WEIR_BENCH_CHECKS_H
#define WEIR_BENCH_CHECKS_H

#include "answer.h"
#include "process.h"

/* Compares two files of weir's, line by line. Their values are `reals`, or else hops or labels. */
void answer_check_file(const char *expected, const char *found, bool reals, verdict *verdict);

typedef struct evidence {
    const peer *peer;
    const task *task;
    order order;
    const char *output;
    const char *ranks_file; /* with its variables filled in, or NULL */
} evidence;

/* False if the peer drops loops that would change the answer. */
bool answer_is_comparable(const census *census, algorithm algorithm, const peer *peer);

/* Checks what a peer revealed, and returns a bit for each figure that was checked. No modularity is
 * wrong: it raises `*modularity`, to be compared with the others' at the end. */
unsigned answer_check_peer(const census *census, const answer *expected, const evidence *evidence,
                           double *modularity, verdict *verdict);

#endif
