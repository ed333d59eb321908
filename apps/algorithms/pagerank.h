/* What the files of PageRank share. */
#ifndef WEIR_PAGERANK_H
#define WEIR_PAGERANK_H

#include "algorithms.h"

/* ---- pagerank_options.c ---- */

/* Checks the options against the graph, and fills in the defaults. A fixed number of steps becomes
 * a most, with no tolerance. `teleported` gets the total of the teleports' values. */
weir_status pagerank_settle(weir_graph *graph, weir_pagerank_options *options, double *teleported,
                            weir_error *error);

/* ---- pagerank_pace.c ---- */

/* How fast the residual, a step's L1 change, is falling, and so what kind of step comes next. */
typedef struct pace {
    double damping, tolerance; /* the second is 0 for a fixed number of steps */
    uint32_t may_sweep;        /* follow the arcs within a shard twice */
    uint32_t may_push;         /* add momentum */
    uint32_t personal;

    uint32_t steps, fast; /* taken so far; whether the next is faster than a plain one */
    uint32_t stalls, marked_step, slow_steps;
    uint32_t setbacks,
        unused;             /* plain steps that did not shrink it, which only rounding can cause */
    double residual, ratio; /* the last, and that over the one before */
    double rate;            /* by which momentum should shrink it; 0 before any faster step */
    double least_residual, marked_residual;
} pace;

pace pace_start(const weir_graph_info *info, const weir_pagerank_options *options);

/* Counts a step, and chooses the kind of the next. */
void pace_learn(pace *pace, double residual);

bool pace_is_stuck(const pace *pace);

/* About how many steps there will be in all, and at most `most`. */
double pace_steps(const pace *pace, uint64_t most);

#endif
