/* Choosing between plain steps and faster ones. On an undirected graph those have momentum, as in
 * Golub and Varga's second-order Richardson method. On a directed one that can diverge, so there
 * they follow the arcs within each shard twice. */
#include "pagerank.h"

#include <math.h>

#define MOST_STALLS 8 /* faster steps with no progress, after which the rest are plain */
#define MOST_SETBACKS 32

pace pace_start(const weir_graph_info *info, const weir_pagerank_options *options) {
    bool hastens = options->tolerance > 0 && options->damping < 1;
    return (pace){options->damping, options->tolerance,
                  .may_sweep = hastens && info->directed && info->cut_edges <= info->edges / 2,
                  .may_push = hastens && !info->directed, .personal = options->teleport_count > 0};
}

/* The rate that momentum can give where plain steps have this one, in a few bits, so that the
 * residuals' last ones do not matter. */
static double rate_with_momentum(double plain) {
    return ceil(256 * plain / (1 + sqrt(1 - plain * plain))) / 256;
}

/* Chooses the kind of the next step. Faster ones need a few to repay their start. While ranks are
 * still spreading out from a few teleports, every graph looks slow. Second sweeps move rank
 * between closed parts, which then returns at the damping squared, so plain steps must be slower.
 */
static void steer(pace *pace) {
    double ratio = pace->ratio, rate = pace->rate;
    pace->slow_steps =
        pace->steps > 1 && ratio > pace->damping * pace->damping ? pace->slow_steps + 1 : 0;
    bool slow = pace->steps >= (pace->personal ? 12U : 3U) &&
                (pace->may_push ? ratio > 0.3 : pace->slow_steps >= 3) &&
                pace->residual * pow(ratio, 3) > pace->tolerance;
    if ((rate == 0 && !slow) || !(pace->may_push || pace->may_sweep))
        return;
    /* From the mean ratio at this rate, Young's relation gives that of plain steps. */
    double mean =
        pow(pace->residual / pace->marked_residual, 1.0 / (pace->steps - pace->marked_step));
    double plain = rate == 0 ? ratio
                   : mean > rate && pace->steps >= pace->marked_step + 2
                       ? (mean * mean + rate * rate) / (mean * (1 + rate * rate))
                       : 0;
    if (plain > 0) {
        pace->rate = fmax(rate, rate_with_momentum(fmin(plain, pace->damping)));
        pace->marked_step = pace->steps;
        pace->marked_residual = pace->residual;
    }
    bool better = rate == 0 || pace->residual < pace->least_residual;
    pace->stalls = better && pace->stalls < MOST_STALLS ? 0 : pace->stalls + 1;
    pace->least_residual = better ? pace->residual : pace->least_residual;
    pace->fast = pace->stalls < MOST_STALLS && pace->residual * fmin(ratio, 1) > pace->tolerance;
}

void pace_learn(pace *pace, double residual) {
    pace->ratio = pace->steps++ ? residual / pace->residual : pace->damping;
    pace->residual = residual;
    pace->setbacks += pace->ratio >= 1 && pace->damping < 1 && pace->tolerance > 0 &&
                      (pace->rate == 0 || pace->stalls > MOST_STALLS);
    steer(pace);
}

bool pace_is_stuck(const pace *pace) {
    return pace->setbacks > MOST_SETBACKS;
}

/* The residual falls by a nearly constant ratio. Before that is known, the damping bounds the
 * steps, and real graphs take about a third of those. */
double pace_steps(const pace *pace, uint64_t most) {
    double ratio = !pace->steps      ? pow(pace->damping, 3)
                   : pace->ratio < 1 ? pace->ratio
                                     : pace->damping;
    double left = pace->tolerance > 0 && ratio < 1
                      ? ceil(log(pace->tolerance / (pace->steps ? pace->residual : 1)) / log(ratio))
                      : INFINITY;
    return fmax(fmin(pace->steps + fmax(left, 1), (double)most), 1);
}
