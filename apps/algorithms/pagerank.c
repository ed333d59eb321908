/* PageRank by Jacobi steps, as LDBC Graphalytics defines it. Each vertex sends its rank, split over
 * its out-arcs. The rank of vertices that have none is spread as teleports are.
 *
 * A fixed number of steps starts from even ranks, as LDBC's do. A run to a tolerance starts from
 * the teleport shares, so that a vertex which no teleport leads to never holds any rank. */
#include "algorithms.h"

#include <inttypes.h>
#include <math.h>

// clang-format off
WEIR_SHARED(source,
enum { DANGLING, CHANGE, TOTAL }; /* the global sums */

typedef struct parameters {
    double damping, even_rank;
    double uniform, per_input;    /* the terms of a teleport share */
    double tolerance, iterations; /* one is 0; a checkpoint must agree on them too */
} parameters;

static inline double teleport_share(const weir_vertex *vertex) {
    const parameters *given = vertex->parameters;
    return given->uniform + given->per_input * vertex->input;
}

static inline bool start(weir_vertex *vertex, double *rank) {
    const parameters *given = vertex->parameters;
    *rank = given->tolerance > 0 ? teleport_share(vertex) : given->even_rank;
    return true;
}

static inline bool apply(weir_vertex *vertex, double *rank, double received) {
    const parameters *given = vertex->parameters;
    double damping = given->damping;
    double teleport = teleport_share(vertex);
    double next =
        damping * received + (1 - damping + damping * vertex->totals[DANGLING]) * teleport;
    vertex->sums[CHANGE] += fabs(next - *rank);
    *rank = next;
    return true;
}

static inline double send(weir_vertex *vertex, const double *rank) {
    vertex->sums[TOTAL] += *rank;
    if (vertex->out_weight > 0)
        return *rank / vertex->out_weight;
    vertex->sums[DANGLING] += *rank;
    return 0;
})
// clang-format on

WEIR_VERTEX_PHASE(in_doubles, source, parameters, double, double, start, apply, send)
WEIR_VERTEX_PHASE(in_floats, source, parameters, double, float, start, apply, send)

typedef struct pagerank {
    weir_pagerank_options options;
    parameters parameters;
    double residual, total;
    bool converged;
} pagerank;

/* A rank divided by an extreme weight can leave the range of a message. */
static bool is_lost(const pagerank *run) {
    return run->options.weighted &&
           !(fabs(run->total - 1) < (run->options.single_precision ? 1e-3 : 1e-9));
}

static bool done(void *data, weir_round *round) {
    pagerank *run = data;
    double change = round->totals[CHANGE];
    double tolerance = run->options.tolerance;
    /* The change falls by a nearly constant factor, which tells how many steps are left. */
    double factor = change < run->residual ? change / run->residual : run->options.damping;
    double left =
        round->number > 0 && factor < 1 ? log(tolerance / change) / log(factor) : INFINITY;
    round->expected_rounds = fmin(round->number + ceil(left), run->options.max_iterations);
    run->residual = change;
    run->total = round->totals[TOTAL];
    run->converged = round->number > 0 && change < tolerance;
    return run->converged || is_lost(run) || round->number >= run->options.max_iterations;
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

static weir_status prepare(weir_graph *graph, pagerank *run, weir_error *error) {
    const weir_pagerank_options *options = &run->options;
    const weir_graph_info *info = weir_graph_describe(graph);
    TRY(settle(&run->options, error));
    TRY(check_weights(graph, options->weighted, error));

    double total = 0;
    for (size_t i = 0; i < options->teleport_count; i++)
        total += options->teleports[i].value >= 0 ? options->teleports[i].value : NAN;
    if (options->teleport_count > 0 && !isnormal(total))
        return weir_fail(
            error, WEIR_BAD_INPUT,
            "the personalisation weights must not be negative, and need a positive, finite sum");
    double even = info->vertices > 0 ? 1.0 / info->vertices : 0;
    run->parameters =
        (parameters){.damping = options->damping,
                     .even_rank = even,
                     .uniform = options->teleport_count > 0 ? 0 : even,
                     .per_input = options->teleport_count > 0 ? 1 / total : 0,
                     .tolerance = options->tolerance,
                     .iterations = options->tolerance > 0 ? 0 : options->max_iterations};
    return WEIR_OK;
}

static weir_status judge(weir_graph *graph, const pagerank *run, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    if (is_lost(run) && info->vertices > 0)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the weights are too extreme for PageRank at this precision",
                         info->name);
    if (run->options.tolerance > 0 && !run->converged && info->vertices > 0)
        return weir_fail(
            error, WEIR_NOT_CONVERGED,
            "%s: PageRank has not converged after %u iterations: the last changed the "
            "ranks by %g, and the tolerance is %g (raise --max-iterations or --tolerance)",
            info->name, run->options.max_iterations, run->residual, run->options.tolerance);
    return WEIR_OK;
}

/* The damping bounds the steps to a tolerance, and real graphs take about half of those. */
static double expected_steps(const weir_pagerank_options *options) {
    return options->tolerance > 0 && options->damping < 1
               ? fmin(1 + log(options->tolerance) / log(options->damping) / 2,
                      options->max_iterations)
               : fmax(options->max_iterations, 1);
}

static weir_program program_for(pagerank *run) {
    const weir_pagerank_options *options = &run->options;
    return (weir_program){.name = "PageRank",
                          .combine = options->weighted ? WEIR_WEIGHT_MULTIPLY : WEIR_WEIGHT_IGNORE,
                          .reduce = WEIR_SUM,
                          .trigger = WEIR_ON_EVERY_ROUND,
                          .vertex_phase = options->single_precision ? &in_floats : &in_doubles,
                          .kind = WEIR_SCORES,
                          .parameters = &run->parameters,
                          .needs_out_weight = true,
                          .inputs = options->teleports,
                          .input_count = options->teleport_count,
                          .done = done,
                          .data = run};
}

weir_status weir_pagerank(weir_graph *graph, const weir_pagerank_options *options,
                          weir_result **ranks, double *residual, weir_error *error) {
    pagerank run = {0};
    if (options)
        run.options = *options;
    weir_program program = program_for(&run);
    *ranks = NULL;
    weir_status status = prepare(graph, &run, error);
    program.expected_rounds = expected_steps(&run.options);
    if (status == WEIR_OK)
        status = weir_run(graph, &program, ranks, error);
    if (status == WEIR_OK)
        status = judge(graph, &run, error);
    if (residual)
        *residual = run.residual;
    return keep_if_ok(status, ranks);
}

weir_status weir_pagerank_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    pagerank run = {0};
    weir_program program = program_for(&run);
    return weir_program_needs(graph, &program, needs, error);
}
