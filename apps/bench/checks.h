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

/* Checks what a peer revealed, and returns a bit for each figure that was checked. */
unsigned answer_check_peer(const census *census, const answer *expected, const evidence *evidence,
                           verdict *verdict);

#endif
