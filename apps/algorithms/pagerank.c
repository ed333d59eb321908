/* PageRank. In a *plain step*, as LDBC Graphalytics defines it, each vertex sends its rank split
 * over its out-arcs, and the rank of those that have none is spread as teleports are. Only the
 * messages are kept, in two arrays that take turns: a rank is its message times its out-weight.
 *
 * A fixed number of steps are all plain, and start from even ranks. A run to a tolerance starts
 * from the teleport shares, so that a vertex which no teleport leads to never holds any rank. If
 * plain steps prove slow, it takes faster ones, and a plain one again at the end. */
#include "pagerank.h"

#include "pagerank_kernels.h"

enum { EVEN = 1, ODD, INBOX, CHANGES, OUT_WEIGHTS, TELEPORTS, WIDE_RANKS }; /* arrays */
enum { SHARE = 1 };                                                         /* the flow */

#define FEW_VERTICES 65536 /* whose ranks cost next to nothing to split in a step of their own */

typedef struct pagerank {
    terms terms;
    pace pace;
    uint32_t kind;                 /* the first three flags */
    uint32_t vertices, iterations; /* the second is 0 in a run to a tolerance */
    uint32_t started, whole, done;
    double uniform, per_input; /* the terms of a teleport share */
    double dangling, total_before;
    uint64_t most_steps; /* last, since a run that is resumed may be allowed more */
} pagerank;

static unsigned messages_of(const pagerank *run) {
    return run->pace.steps % 2 ? ODD : EVEN;
}

static weir_vertex_work work_for(pagerank *run, uint32_t how, unsigned own, unsigned next) {
    run->terms.how = how |= run->kind;
    bool dense = !(how & (STARTS | SPLITS | MERGES | WIDENS));
    return (weir_vertex_work){kernel_for(how),
                              {[OUT_WEIGHT] = OUT_WEIGHTS,
                               [TELEPORT] = how & PERSONAL ? TELEPORTS : 0,
                               [OWN] = own,
                               [RECEIVED] = dense ? INBOX : 0,
                               [NEXT] = next},
                              .any_order = true,
                              .read_only = NEXT};
}

static weir_status start(weir_task *task, pagerank *run, weir_error *error) {
    bool even = run->pace.tolerance == 0;
    run->terms.uniform = even ? 1.0 / fmax(run->vertices, 1) : run->uniform;
    run->terms.per_input = even ? 0 : run->per_input;
    run->done = run->whole = run->most_steps == 0 || run->vertices == 0;
    weir_vertex_work work = work_for(run, STARTS | (run->whole ? WHOLE : 0), 0, EVEN);
    weir_tally tally;
    TRY(weir_vertex_step(task, &work, &tally, error));
    run->dangling = tally.sums[DANGLING] + tally.sums[FINE_DANGLING];
    run->started = true;
    return WEIR_OK;
}

static weir_status step(weir_task *task, pagerank *run, weir_error *error) {
    terms *terms = &run->terms;
    terms->scale = 1 / terms->total;
    terms->following = run->pace.damping * terms->scale;
    double jumping = 1 - run->pace.damping + terms->following * run->dangling;
    terms->momentum = run->pace.rate * run->pace.rate;
    terms->uniform = jumping * run->uniform;
    terms->per_input = jumping * run->per_input;
    terms->grain = ldexp(192, ilogb(fmax(run->pace.residual, 0x1p-100))); /* far above any gain */
    bool sweeps = run->pace.fast && run->pace.may_sweep,
         pushes = run->pace.fast && run->pace.may_push;
    uint32_t how = sweeps                    ? CORRECTS
                   : pushes                  ? MEASURES | MOMENTUM
                   : run->whole              ? MEASURES | WHOLE
                   : run->pace.tolerance > 0 ? MEASURES
                                             : 0;
    unsigned own = messages_of(run);
    weir_dense_work work = {SHARE, own == ODD, !pushes,
                            .first = work_for(run, how, own, own ^ EVEN ^ ODD)};
    if (sweeps) {
        work.again = work.first;
        work.first.kernel = run->kind ? any_foresight : foresight;
        work.first.arrays[NEXT] = 0;
        work.first.arrays[CHANGE] = CHANGES;
    }
    weir_tally tallies[2];
    TRY(weir_dense_step(task, &work, tallies, error));
    const double *sums = tallies[sweeps].sums;
    double total = 1 + sums[GAIN] + (pushes ? terms->momentum * (1 - run->total_before) : 0);
    run->total_before = terms->total;
    terms->total = total;
    run->dangling = sums[DANGLING] + sums[FINE_DANGLING];
    pace_learn(&run->pace, tallies->sums[RESIDUAL]);
    return WEIR_OK;
}

static weir_status finish(weir_task *task, pagerank *run, weir_error *error) {
    unsigned own = messages_of(run), ranks = run->kind & SINGLE ? WIDE_RANKS : EVEN;
    uint32_t how = (run->whole ? 0U : MERGES) | (own != ranks ? WIDENS : 0U);
    weir_vertex_work work = work_for(run, how, own != ranks ? own : 0, ranks);
    TRY(how ? weir_vertex_step(task, &work, NULL, error) : WEIR_OK);
    weir_tally tally = {.sums = {1}};
    if (run->kind & WEIGHTED)
        TRY(weir_vertex_step(task, &(weir_vertex_work){adding, {ranks}, .read_only = 1}, &tally,
                             error));
    run->terms.total = tally.sums[0];
    return WEIR_OK;
}

static weir_status iterate(weir_task *task, void *state, weir_error *error) {
    pagerank *run = state;
    TRY(run->started ? WEIR_OK : start(task, run, error));
    while (!run->done && !pace_is_stuck(&run->pace) && run->pace.steps < run->most_steps) {
        /* A message gives its rank back but for the last bit, which could part equal ranks. So a
         * step that is likely to be the last leaves them whole. */
        bool likely =
            run->vertices <= FEW_VERTICES ||
            (run->pace.steps > 0 && run->pace.residual * run->pace.ratio < 2 * run->pace.tolerance);
        run->whole = run->pace.steps + 1 == run->iterations ||
                     (run->pace.tolerance > 0 && !run->pace.fast && likely);
        bool plain = !run->pace.fast;
        TRY(step(task, run, error));
        run->done = run->pace.steps == run->iterations || !isfinite(run->pace.residual) ||
                    (plain && run->pace.residual < run->pace.tolerance);
        if (run->whole && !run->done) {
            weir_vertex_work work = work_for(run, SPLITS, 0, messages_of(run));
            TRY(weir_vertex_step(task, &work, NULL, error));
            run->whole = false;
        }
        TRY(weir_end_round(
            task, run->done ? 1 : run->pace.steps / pace_steps(&run->pace, run->most_steps),
            error));
    }
    return finish(task, run, error);
}

static weir_job job_for(const weir_graph *graph, const weir_pagerank_options *options,
                        pagerank *run) {
    const weir_graph_info *info = weir_graph_describe(graph);
    bool single = options->single_precision, personal = options->teleport_count > 0;
    bool weighted = options->weighted && info->weighted;
    *run =
        (pagerank){{.total = 1},
                   pace_start(info, options),
                   (weighted ? WEIGHTED : 0U) | (personal ? PERSONAL : 0U) | (single ? SINGLE : 0U),
                   info->vertices,
                   options->tolerance > 0 ? 0 : options->max_iterations,
                   .uniform = personal ? 0 : 1.0 / fmax(info->vertices, 1),
                   .most_steps = options->max_iterations};
    size_t size = single ? sizeof(float) : sizeof(double);
    return (weir_job){
        "PageRank",
        iterate,
        run,
        sizeof *run,
        sizeof run->most_steps,
        .arrays = {[EVEN].size = size,
                   [ODD].size = size,
                   [INBOX].size = size,
                   [CHANGES].size = run->pace.may_sweep ? size : 0,
                   [OUT_WEIGHTS] = {weighted ? sizeof(double) : sizeof(uint32_t),
                                    weighted ? WEIR_OUT_WEIGHTS : WEIR_OUT_DEGREES, true},
                   [TELEPORTS] = {personal ? sizeof(double) : 0,
                                  personal ? WEIR_INPUTS : WEIR_ZEROS, true},
                   [WIDE_RANKS] = {single ? sizeof(double) : 0, .unsaved = true}},
        .flows[SHARE] = {.type = single ? WEIR_F32 : WEIR_F64,
                         .messages = EVEN,
                         .combine = options->weighted ? WEIR_WEIGHT_MULTIPLY : WEIR_WEIGHT_IGNORE,
                         .reduce = WEIR_SUM,
                         .inbox = INBOX,
                         .complete = true,
                         .alternate = ODD,
                         .changes = run->pace.may_sweep ? CHANGES : 0},
        .inputs = options->teleports,
        .input_count = options->teleport_count,
        .result = single ? WIDE_RANKS : EVEN,
        .kind = WEIR_SCORES,
        .checkpoints = true,
        .expected_rounds = pace_steps(&run->pace, run->most_steps)};
}

static weir_status judge(const weir_graph_info *info, const pagerank *run, weir_error *error) {
    /* A rank divided by an extreme weight can leave the range of a message. */
    if (info->vertices > 0 && !(isfinite(run->pace.residual) &&
                                fabs(run->terms.total - 1) < (run->kind & SINGLE ? 1e-3 : 1e-9)))
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the weights are too extreme for PageRank at this precision",
                         info->name);
    if (!run->done && pace_is_stuck(&run->pace))
        return weir_fail(error, WEIR_NOT_CONVERGED,
                         "%s: PageRank has not converged: rounding keeps each step's change near "
                         "%g, and the tolerance is %g (raise --tolerance%s)",
                         info->name, run->pace.residual, run->pace.tolerance,
                         run->kind & SINGLE ? ", or use --precision f64" : "");
    if (info->vertices > 0 && !run->done)
        return weir_fail(
            error, WEIR_NOT_CONVERGED,
            "%s: PageRank has not converged after %u iterations: the last changed the "
            "ranks by %g, and the tolerance is %g (raise --max-iterations or --tolerance)",
            info->name, run->pace.steps, run->pace.residual, run->pace.tolerance);
    return WEIR_OK;
}

weir_status weir_pagerank(weir_graph *graph, const weir_pagerank_options *options,
                          weir_result **ranks, double *residual, weir_error *error) {
    weir_pagerank_options settled = options ? *options : (weir_pagerank_options){0};
    pagerank run;
    *ranks = NULL;
    if (residual)
        *residual = 0;
    double teleported = 0;
    TRY(pagerank_settle(graph, &settled, &teleported, error));
    weir_job job = job_for(graph, &settled, &run);
    run.per_input = teleported > 0 ? 1 / teleported : 0;
    TRY(weir_job_run(graph, &job, ranks, error));
    if (residual)
        *residual = run.pace.residual;
    return keep_if_ok(judge(weir_graph_describe(graph), &run, error), ranks);
}

weir_status weir_pagerank_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    weir_pagerank_options options = {WEIR_DEFAULT_DAMPING, .tolerance = WEIR_DEFAULT_TOLERANCE};
    pagerank run;
    weir_job job = job_for(graph, &options, &run);
    return weir_job_needs(graph, &job, needs, error);
}
