/* Dense rounds: pulling messages through the tiles. */
#ifndef WEIR_PULL_H
#define WEIR_PULL_H

#include "flow.h"

typedef struct puller puller;

/* What a puller takes from the budget, besides its cache. */
uint64_t puller_bytes(const flow *flow, unsigned workers);

/* The caller frees `*created` even after a failure. */
weir_status puller_create(flow *flow, puller **created, weir_error *error);
void puller_free(puller *puller);

/* For a run that also pushes: finds what this round would take, and estimates the bytes moved. */
weir_status puller_cost(puller *puller, uint64_t *cost, weir_error *error);

weir_status puller_pull(puller *puller, weir_error *error);

#endif
