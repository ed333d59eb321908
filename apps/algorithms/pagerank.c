/* PageRank. In a *plain step*, as LDBC Graphalytics defines it, each vertex sends its rank split
 * over its out-arcs, and the rank of those that have none is spread as teleports are. Only the
 * messages are kept, in two arrays that take turns: a rank is its message times its out-weight.
 *
 * A fixed number of steps are all plain, and start from even ranks. A run to a tolerance starts
 * from the teleport shares, so that a vertex which no teleport leads to never holds any rank. If
 * plain steps prove slow, it takes faster ones, and a plain one again at the end. On an undirected
 * graph they have momentum, as in Golub and Varga's second-order Richardson method. On a directed
 * one that can diverge, so there they follow the arcs within each shard twice. */
#include "algorithms.h"

#include <inttypes.h>
#include <math.h>

enum { EVEN = 1, ODD, INBOX, CHANGES, OUT_WEIGHTS, TELEPORTS, WIDE_RANKS }; /* arrays */
enum { SHARE = 1 };                                                         /* the flow */

// clang-format off
WEIR_SHARED(source,
enum { OUT_WEIGHT, TELEPORT, OWN, RECEIVED, NEXT, CHANGE };  /* a kernel's entries */
enum { RESIDUAL, GAIN, DANGLING, FINE_DANGLING };            /* and its sums */
/* What a kernel does, as flags. */
enum { WEIGHTED = 1, PERSONAL = 2, SINGLE = 4,
       MEASURES = 8,  /* it sums the residual */
       MOMENTUM = 16,
       FORESEES = 32, /* it only says how the message would change */
       CORRECTS = 64, /* it follows that */
       WHOLE = 128,   /* it leaves the rank in place of its message */
       STARTS = 256, SPLITS = 512, MERGES = 1024, WIDENS = 2048 };

typedef struct terms {
    uint32_t how, unused;
    double total, scale;       /* of the last ranks, which faster steps move from 1; 1 over that */
    double following;          /* the damping, times that scale */
    double uniform, per_input; /* what teleports bring */
    double momentum, grain;
} terms;

static inline double load(const weir_visit *vertex, int entry, uint32_t how) {
    return how & SINGLE ? *(const float *)vertex->entries[entry]
                        : *(const double *)vertex->entries[entry];
}

static inline void store(weir_visit *vertex, int entry, uint32_t how, double value) {
    if (how & SINGLE)
        *(float *)vertex->entries[entry] = (float)value;
    else
        *(double *)vertex->entries[entry] = value;
}

static inline double rounded(double value, uint32_t how) {
    return how & SINGLE ? (double)(float)value : value;
}

static inline bool dangles(const weir_visit *vertex, uint32_t how) {
    return how & WEIGHTED ? !(*(const double *)vertex->entries[OUT_WEIGHT] > 0)
                          : *(const uint32_t *)vertex->entries[OUT_WEIGHT] == 0;
}

/* How many parts a rank is split into. A vertex with no out-arcs keeps it in one. */
static inline double parts_of(const weir_visit *vertex, uint32_t how) {
    if (how & WEIGHTED)
        return dangles(vertex, how) ? 1 : *(const double *)vertex->entries[OUT_WEIGHT];
    return *(const uint32_t *)vertex->entries[OUT_WEIGHT] + dangles(vertex, how);
}

/* The sums that steer later steps have their terms rounded to a grain, by adding and subtracting a
 * large number. That makes them exact, and so the same in any order. */
static inline bool update(weir_visit *vertex, uint32_t how) {
    const terms *given = vertex->state;
    double parts = parts_of(vertex, how);
    double rank = given->uniform, last = 0;
    if (how & PERSONAL)
        rank += given->per_input * *(const double *)vertex->entries[TELEPORT];
    if (!(how & STARTS)) {
        rank += given->following * load(vertex, RECEIVED, how);
        last = given->scale * load(vertex, OWN, how);
    }
    double message = rounded(rounded(rank, how) / parts, how);
    if (how & MEASURES)
        vertex->sums[RESIDUAL] += fabs(message - last) * parts;
    if (how & FORESEES) {
        store(vertex, CHANGE, how, (message - last) * given->total);
        return false;
    }
    if (how & MOMENTUM)
        message = rounded(message + given->momentum * (message - load(vertex, NEXT, how)), how);
    if (how & (MOMENTUM | CORRECTS) && message < 0) {
        vertex->sums[GAIN] += how & MOMENTUM ? given->grain - message * parts - given->grain : 0;
        message = 0;
    }
    if (how & CORRECTS)
        vertex->sums[GAIN] += given->grain + (message - last) * parts - given->grain;
    store(vertex, NEXT, how, how & WHOLE ? rank : message);
    if (dangles(vertex, how)) {
        vertex->sums[DANGLING] += message + 2 - 2;
        vertex->sums[FINE_DANGLING] += message - (message + 2 - 2) + 0x1.8p-18 - 0x1.8p-18;
    }
    return false;
}

static inline bool do_anything(weir_visit *vertex) {
    uint32_t how = ((const terms *)vertex->state)->how;
    if (!(how & (SPLITS | MERGES | WIDENS)))
        return update(vertex, how);
    double parts = parts_of(vertex, how);
    double value = load(vertex, how & WIDENS ? OWN : NEXT, how);
    store(vertex, NEXT, how & WIDENS ? 0 : how,
          how & SPLITS ? value / parts : how & MERGES ? value * parts : value);
    return false;
}

static inline bool foresee_anything(weir_visit *vertex) {
    return update(vertex, ((const terms *)vertex->state)->how | FORESEES | MEASURES);
}

static inline bool add_rank(weir_visit *vertex) {
    vertex->sums[0] += *(const double *)vertex->entries[0];
    return false;
}

/* The usual cases, with no test for each vertex. */
static inline bool step_blindly(weir_visit *vertex) { return update(vertex, 0); }
static inline bool step_plainly(weir_visit *vertex) { return update(vertex, MEASURES); }
static inline bool step_further(weir_visit *vertex) { return update(vertex, MEASURES | MOMENTUM); }
static inline bool foresee(weir_visit *vertex) { return update(vertex, MEASURES | FORESEES); }
static inline bool correct(weir_visit *vertex) { return update(vertex, CORRECTS); })
// clang-format on

WEIR_SHARED_KERNEL(anything, source, do_anything)
WEIR_SHARED_KERNEL(any_foresight, source, foresee_anything)
WEIR_SHARED_KERNEL(adding, source, add_rank)
WEIR_SHARED_KERNEL(blind_step, source, step_blindly)
WEIR_SHARED_KERNEL(plain_step, source, step_plainly)
WEIR_SHARED_KERNEL(further_step, source, step_further)
WEIR_SHARED_KERNEL(foresight, source, foresee)
WEIR_SHARED_KERNEL(correction, source, correct)

#define FEW_VERTICES 65536 /* whose ranks cost next to nothing to split in a step of their own */
#define MOST_STALLS 8      /* faster steps with no progress, after which the rest are plain */

typedef struct pagerank {
    terms terms;
    uint32_t kind;                 /* the first three flags */
    uint32_t vertices, iterations; /* the second is 0 in a run to a tolerance */
    uint32_t may_sweep, may_push;  /* which faster steps suit the graph */
    double damping, tolerance;     /* the second may be 0 */
    double uniform, per_input;     /* the terms of a teleport share */

    uint32_t steps, stalls, marked_step, slow_steps;
    uint32_t started, fast, whole, done;
    double dangling, residual, least_residual, ratio;
    double rate; /* by which faster steps should shrink the residual; 0 before any */
    double marked_residual, total_before;
    uint64_t most_steps; /* last, since a run that is resumed may be allowed more */
} pagerank;

static unsigned messages_of(const pagerank *run) {
    return run->steps % 2 ? ODD : EVEN;
}

static weir_vertex_work work_for(pagerank *run, uint32_t how, unsigned own, unsigned next) {
    run->terms.how = how |= run->kind;
    bool dense = !(how & (STARTS | SPLITS | MERGES | WIDENS));
    return (weir_vertex_work){how == 0                       ? blind_step
                              : how == MEASURES              ? plain_step
                              : how == (MEASURES | MOMENTUM) ? further_step
                              : how == CORRECTS              ? correction
                                                             : anything,
                              {[OUT_WEIGHT] = OUT_WEIGHTS,
                               [TELEPORT] = how & PERSONAL ? TELEPORTS : 0,
                               [OWN] = own,
                               [RECEIVED] = dense ? INBOX : 0,
                               [NEXT] = next},
                              .read_only = NEXT};
}

static weir_status start(weir_task *task, pagerank *run, weir_error *error) {
    bool even = run->tolerance == 0;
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
    terms->following = run->damping * terms->scale;
    double jumping = 1 - run->damping + terms->following * run->dangling;
    terms->uniform = jumping * run->uniform;
    terms->per_input = jumping * run->per_input;
    terms->grain = ldexp(192, ilogb(fmax(run->residual, 0x1p-100))); /* far above any gain */
    bool sweeps = run->fast && run->may_sweep, pushes = run->fast && run->may_push;
    uint32_t how = sweeps               ? CORRECTS
                   : pushes             ? MEASURES | MOMENTUM
                   : run->whole         ? MEASURES | WHOLE
                   : run->tolerance > 0 ? MEASURES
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
    run->ratio = run->steps++ ? tallies->sums[RESIDUAL] / run->residual : run->damping;
    run->residual = tallies->sums[RESIDUAL];
    return WEIR_OK;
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
static void steer(pagerank *run) {
    double ratio = run->ratio, rate = run->rate;
    run->slow_steps =
        run->steps > 1 && ratio > run->damping * run->damping ? run->slow_steps + 1 : 0;
    bool slow = run->steps >= (run->kind & PERSONAL ? 12U : 3U) &&
                (run->may_push ? ratio > 0.3 : run->slow_steps >= 3) &&
                run->residual * pow(ratio, 3) > run->tolerance;
    if ((rate == 0 && !slow) || !(run->may_push || run->may_sweep))
        return;
    /* From the mean ratio at this rate, Young's relation gives that of plain steps. */
    double mean = pow(run->residual / run->marked_residual, 1.0 / (run->steps - run->marked_step));
    double plain = rate == 0 ? ratio
                   : mean > rate && run->steps >= run->marked_step + 2
                       ? (mean * mean + rate * rate) / (mean * (1 + rate * rate))
                       : 0;
    if (plain > 0) {
        run->rate = fmax(rate, rate_with_momentum(fmin(plain, run->damping)));
        run->marked_step = run->steps;
        run->marked_residual = run->residual;
    }
    run->terms.momentum = run->rate * run->rate;
    bool better = rate == 0 || run->residual < run->least_residual;
    run->stalls = better && run->stalls < MOST_STALLS ? 0 : run->stalls + 1;
    run->least_residual = better ? run->residual : run->least_residual;
    run->fast = run->stalls < MOST_STALLS && run->residual * fmin(ratio, 1) > run->tolerance;
}

/* The residual falls by a nearly constant ratio, which tells how many steps are left. */
static double share_done(const pagerank *run) {
    double ratio = run->ratio < 1 ? run->ratio : run->damping;
    double left = run->tolerance > 0 && ratio < 1 && ratio > 0
                      ? ceil(log(run->tolerance / run->residual) / log(ratio))
                      : INFINITY;
    return run->steps / fmin(run->steps + fmax(left, 1), (double)run->most_steps);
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
    while (!run->done && run->steps < run->most_steps) {
        /* A message gives its rank back but for the last bit, which could part equal ranks. So a
         * step that is likely to be the last leaves them whole. */
        bool likely = run->vertices <= FEW_VERTICES ||
                      (run->steps > 0 && run->residual * run->ratio < 2 * run->tolerance);
        run->whole =
            run->steps + 1 == run->iterations || (run->tolerance > 0 && !run->fast && likely);
        TRY(step(task, run, error));
        run->done = run->steps == run->iterations || !isfinite(run->residual) ||
                    (!run->fast && run->residual < run->tolerance);
        if (run->whole && !run->done) {
            weir_vertex_work work = work_for(run, SPLITS, 0, messages_of(run));
            TRY(weir_vertex_step(task, &work, NULL, error));
        }
        steer(run);
        TRY(weir_end_round(task, run->done ? 1 : share_done(run), error));
    }
    return finish(task, run, error);
}

/* Fills in the defaults. A fixed number of steps becomes a most, with no tolerance. */
static weir_status settle(weir_pagerank_options *options, weir_error *error) {
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_pagerank_options",
                            error));
    if (options->damping == 0 || options->damping == WEIR_ZERO)
        options->damping = options->damping == 0 ? WEIR_DEFAULT_DAMPING : 0;
    if (!(options->damping >= 0 && options->damping <= 1 && options->tolerance >= 0))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "the damping must be from 0 to 1, and the tolerance not negative");
    if (options->iterations == 0) {
        if (options->tolerance == 0)
            options->tolerance = WEIR_DEFAULT_TOLERANCE;
        if (options->max_iterations == 0)
            options->max_iterations = WEIR_DEFAULT_MAX_ITERATIONS;
        return WEIR_OK;
    }
    if (options->iterations < WEIR_ZERO || options->iterations > UINT32_MAX ||
        options->tolerance > 0 || options->max_iterations > 0)
        return weir_fail(
            error, WEIR_BAD_ARGUMENT,
            "`iterations` must be under 2^32, with no `tolerance` or `max_iterations`");
    options->max_iterations = options->iterations == WEIR_ZERO ? 0 : (uint32_t)options->iterations;
    return WEIR_OK;
}

static weir_status check_weights(weir_graph *graph, bool used, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    bool has_weights = info->weighted || info->weight_doubt;
    if (!used && has_weights)
        weir_tell(weir_graph_context(graph), WEIR_SUMMARY,
                  "PageRank ignores the weights (--weighted follows them)");
    if (!used)
        return WEIR_OK;
    if (!has_weights && info->arcs > 0)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: weighted PageRank needs weights, and the graph has none", info->name);
    if (info->weighted && info->repeats > 0 && info->duplicates == WEIR_DUPLICATES_DEFAULT)
        weir_tell(weir_graph_context(graph), WEIR_WARNING,
                  "%" PRIu64
                  " repeated edge%s kept only the least weight (import with --duplicates "
                  "sum to add the weights)",
                  info->repeats, info->repeats == 1 ? "" : "s");
    return refuse_negative_weights(graph, "weighted PageRank", error);
}

/* The damping bounds the steps to a tolerance, and real graphs take about a third of those. */
static double expected_steps(const weir_pagerank_options *options) {
    return options->tolerance > 0 && options->damping < 1
               ? fmin(1 + log(options->tolerance) / log(options->damping) / 3,
                      options->max_iterations)
               : fmax(options->max_iterations, 1);
}

static weir_job job_for(const weir_graph *graph, const weir_pagerank_options *options,
                        pagerank *run) {
    const weir_graph_info *info = weir_graph_describe(graph);
    bool single = options->single_precision, personal = options->teleport_count > 0;
    bool weighted = options->weighted && info->weighted;
    bool hastens = options->tolerance > 0 && options->damping < 1;
    *run =
        (pagerank){{.total = 1},
                   (weighted ? WEIGHTED : 0U) | (personal ? PERSONAL : 0U) | (single ? SINGLE : 0U),
                   info->vertices,
                   options->tolerance > 0 ? 0 : options->max_iterations,
                   .may_sweep = hastens && info->directed && info->cut_edges <= info->edges / 2,
                   .may_push = hastens && !info->directed,
                   .damping = options->damping,
                   .tolerance = options->tolerance,
                   .most_steps = options->max_iterations,
                   .uniform = personal ? 0 : 1.0 / fmax(info->vertices, 1)};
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
                   [CHANGES].size = run->may_sweep ? size : 0,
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
                         .changes = run->may_sweep ? CHANGES : 0},
        .inputs = options->teleports,
        .input_count = options->teleport_count,
        .result = single ? WIDE_RANKS : EVEN,
        .kind = WEIR_SCORES,
        .checkpoints = true,
        .expected_rounds = expected_steps(options)};
}

static weir_status weigh_teleports(const weir_pagerank_options *options, pagerank *run,
                                   weir_error *error) {
    double sum = 0;
    for (size_t i = 0; i < options->teleport_count; i++)
        sum += options->teleports[i].value >= 0 ? options->teleports[i].value : NAN;
    if (options->teleport_count > 0 && !isnormal(sum))
        return weir_fail(
            error, WEIR_BAD_INPUT,
            "the personalisation weights must not be negative, and need a positive, finite sum");
    run->per_input = options->teleport_count > 0 ? 1 / sum : 0;
    return WEIR_OK;
}

static weir_status judge(const weir_graph_info *info, const pagerank *run, weir_error *error) {
    /* A rank divided by an extreme weight can leave the range of a message. */
    if (info->vertices > 0 && !(isfinite(run->residual) &&
                                fabs(run->terms.total - 1) < (run->kind & SINGLE ? 1e-3 : 1e-9)))
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the weights are too extreme for PageRank at this precision",
                         info->name);
    if (info->vertices > 0 && !run->done)
        return weir_fail(
            error, WEIR_NOT_CONVERGED,
            "%s: PageRank has not converged after %u iterations: the last changed the "
            "ranks by %g, and the tolerance is %g (raise --max-iterations or --tolerance)",
            info->name, run->steps, run->residual, run->tolerance);
    return WEIR_OK;
}

weir_status weir_pagerank(weir_graph *graph, const weir_pagerank_options *options,
                          weir_result **ranks, double *residual, weir_error *error) {
    weir_pagerank_options settled = options ? *options : (weir_pagerank_options){0};
    pagerank run;
    *ranks = NULL;
    if (residual)
        *residual = 0;
    TRY(settle(&settled, error));
    TRY(check_weights(graph, settled.weighted, error));
    weir_job job = job_for(graph, &settled, &run);
    TRY(weigh_teleports(&settled, &run, error));
    TRY(weir_job_run(graph, &job, ranks, error));
    if (residual)
        *residual = run.residual;
    return keep_if_ok(judge(weir_graph_describe(graph), &run, error), ranks);
}

weir_status weir_pagerank_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    weir_pagerank_options options = {0};
    pagerank run;
    TRY(settle(&options, error));
    weir_job job = job_for(graph, &options, &run);
    return weir_job_needs(graph, &job, needs, error);
}
