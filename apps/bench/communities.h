/* Judges a partition by the arcs themselves, with nothing from the algorithm that found it. */
#ifndef WEIR_BENCH_COMMUNITIES_H
#define WEIR_BENCH_COMMUNITIES_H

#include "census.h"

/* `labels` has each vertex's community, by number. `pieces` gets how many connected parts those
 * have in all. Every arc of a directed graph counts as an edge. */
weir_status communities_judge(const census *census, const uint64_t *labels, double *modularity,
                              uint64_t *pieces, weir_error *error);

#endif
