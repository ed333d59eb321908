/* The dense step, where no device shares in it. */
#ifndef WEIR_DENSE_H
#define WEIR_DENSE_H

#include "flow.h"

typedef struct dense dense;

/* What it takes from the budget, besides its cache. */
uint64_t dense_bytes(const flow *flow, const task_plan *plan);

/* As weir_dense_step. It makes the flow's `dense`, which the task frees. */
weir_status dense_step(flow *flow, const weir_dense_work *work, weir_tally tallies[2],
                       weir_error *error);
void dense_free(dense *dense);

#endif
