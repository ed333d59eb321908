/* Communities by modularity, after Traag, Waltman and van Eck's Leiden algorithm.
 *
 * Vertices move between communities while that pays. Each community is then divided into connected
 * parts, and those become the vertices of a smaller store, in which they move in turn. A *pass*
 * ends at the level where no vertices merge, so each of those is a connected community. The next
 * pass starts from them, on the graph itself. */
#include "leiden.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define VERTEX_BYTES 32 /* 31 in arrays, and the jobs' sets */
#define LEAST_PASSES 2
#define MOST_PASSES 24
#define PASSES_WORK (1 << 20) /* arcs and vertices, in all the passes over a small graph */
#define LEAST_RISE 0.002      /* a share of the modularity */
#define MIB (UINT64_C(1) << 20)

enum { COMMUNITIES = 1 };

/* NULL after a failure, which `*status` keeps. */
static void *take(const leiden *leiden, uint64_t count, size_t size, weir_status *status,
                  weir_error *error) {
    void *memory = NULL;
    if (*status == WEIR_OK)
        *status = weir_allocate(leiden->context, count * size, &memory, error);
    return memory;
}

/* Numbers the parts in order, and gives their degrees and communities to those vertices of the next
 * level. A part's label is one of its members. The totals then make room for tables of numbers. */
static weir_status number_parts(leiden *leiden, weir_error *error) {
    uint32_t *parts = leiden->parts, *communities = leiden->communities, count = 0;
    int64_t *numbers = leiden->totals;
    for (uint32_t vertex = 0; vertex < leiden->vertices; vertex++) {
        TRY(check_at(leiden, vertex, error));
        if (parts[vertex] == vertex) {
            leiden->degrees[count] = leiden->totals[vertex];
            communities[count] = communities[vertex];
            numbers[vertex] = count++;
        }
    }
    leiden->part_count = count;
    for (uint32_t vertex = 0; vertex < leiden->vertices; vertex++) {
        TRY(check_at(leiden, vertex, error));
        parts[vertex] = (uint32_t)numbers[parts[vertex]];
    }
    /* A community takes the number of its first part, which is kept as a complement. */
    for (uint32_t part = 0; part < count; part++) {
        TRY(check_at(leiden, part, error));
        int64_t *first = &numbers[communities[part]];
        *first = *first < 0 ? *first : ~(int64_t)part;
        communities[part] = (uint32_t) ~*first;
    }
    for (uint32_t vertex = 0, all = weir_graph_describe(leiden->graph)->vertices; vertex < all;
         vertex++) {
        TRY(check_at(leiden, vertex, error));
        leiden->places[vertex] = parts[leiden->places[vertex]];
    }
    return WEIR_OK;
}

/* A message about a scratch store must tell the user which graph it comes from. */
static weir_status name_graph(const leiden *leiden, weir_status status, weir_error *error) {
    if (status == WEIR_SYSTEM && error) {
        weir_error cause = *error;
        weir_fail(error, status, "a contraction of %s: %s",
                  weir_graph_describe(leiden->graph)->name, cause.message);
        error->system_error = cause.system_error;
    }
    return status;
}

/* Goes to the next level, which is NULL after the last. */
static weir_status climb(leiden *leiden, weir_error *error) {
    weir_status status = WEIR_OK;
    weir_graph *next = NULL;
    uint64_t count = leiden->vertices;
    leiden->parts = take(leiden, count, sizeof *leiden->parts, &status, error);
    leiden->totals = take(leiden, count, sizeof *leiden->totals, &status, error);
    leiden->stirred = take(leiden, count, sizeof *leiden->stirred, &status, error);
    leiden->proposals = take(leiden, count / LEAST_ROUNDS + 1, sizeof(proposal), &status, error);
    weir_job job = leiden_moves(leiden);
    if (status == WEIR_OK)
        status = weir_job_run(leiden->level, &job, NULL, error);
    if (leiden->level != leiden->graph)
        status = name_graph(leiden, status, error);
    if (status == WEIR_OK)
        status = number_parts(leiden, error);
    weir_free(leiden->context, leiden->totals);
    weir_free(leiden->context, (void *)leiden->stirred);
    weir_free(leiden->context, leiden->proposals);
    if (status == WEIR_OK && leiden->part_count < leiden->vertices)
        status = name_graph(leiden, leiden_contract(leiden, &next, error), error);
    weir_free(leiden->context, leiden->parts);
    if (leiden->level != leiden->graph)
        weir_graph_close(leiden->level);
    leiden->level = next;
    leiden->vertices = leiden->part_count;
    return status;
}

/* Starts from the communities in `places`, or from none, and leaves better ones there. */
static weir_status run_pass(leiden *leiden, bool first, double *modularity, weir_error *error) {
    leiden->vertices = weir_graph_describe(leiden->graph)->vertices;
    for (uint32_t vertex = 0; vertex < leiden->vertices; vertex++) {
        TRY(check_at(leiden, vertex, error));
        leiden->communities[vertex] = first ? vertex : leiden->places[vertex];
        leiden->places[vertex] = vertex;
    }
    for (leiden->level = leiden->graph; leiden->level;)
        TRY(climb(leiden, error));
    double total = (double)leiden->total, squares = 0;
    for (uint32_t community = 0; community < leiden->vertices; community++)
        squares += (double)leiden->degrees[community] * (double)leiden->degrees[community];
    *modularity = total == 0 ? 0
                             : 1 - 2 * (double)leiden->cut / total -
                                   leiden->resolution * (squares / total / total);
    return WEIR_OK;
}

/* On a small graph luck matters more, and passes are cheap. */
static uint64_t count_passes(const weir_graph_info *info) {
    uint64_t passes = PASSES_WORK / (info->arcs + info->vertices + 1);
    return passes < LEAST_PASSES ? LEAST_PASSES : passes < MOST_PASSES ? passes : MOST_PASSES;
}

/* A pass that adds little is followed by a fresh start, unless three starts have led to the best
 * modularity. `best` keeps the communities that have it. If it is NULL, the last ones count. */
static weir_status run_passes(leiden *leiden, uint32_t *best, double *modularity,
                              weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(leiden->graph);
    uint64_t passes = count_passes(info), agreeing = 0;
    double before = -INFINITY, reached = 0;
    leiden->share = 0.3 / (double)passes / fmax(info->vertices, 1);
    for (uint64_t pass = 1; pass <= passes && agreeing < 3; pass++) {
        TRY(run_pass(leiden, isinf(before), &reached, error));
        weir_tell(leiden->context, WEIR_DETAIL, "pass %" PRIu64 " reached a modularity of %.6f",
                  pass, reached);
        if (!best || pass == 1 || reached > *modularity) {
            *modularity = reached;
            agreeing = 0;
            if (best)
                memcpy(best, leiden->places, info->vertices * sizeof *best);
        }
        before = reached - before > LEAST_RISE * fabs(reached) ? reached : -INFINITY;
        agreeing += isinf(before) && reached == *modularity;
    }
    if (best)
        memcpy(leiden->places, best, info->vertices * sizeof *best);
    return WEIR_OK;
}

static inline bool take_place(weir_visit *vertex) {
    *(uint32_t *)vertex->entries[0] = ((const leiden *)vertex->state)->places[vertex->index];
    return false;
}

WEIR_KERNEL(placing, take_place)

static weir_status copy_places(weir_task *task, void *state, weir_error *error) {
    (void)state;
    return weir_vertex_step(task, &(weir_vertex_work){placing, .arrays = {COMMUNITIES}}, NULL,
                            error);
}

/* Beside the arrays and a job on the graph, there are a builder, the tables that feed it, a small
 * graph's best communities, and the index of a level whose lists are longer for their weights. */
static weir_status find_needs(weir_graph *graph, bool weighted, weir_memory_needs *needs,
                              weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    weir_job job = leiden_moves(&(leiden){.graph = graph, .weighted = weighted, .level = graph});
    TRY(weir_job_needs(graph, &job, needs, error));
    uint64_t own =
        (uint64_t)VERTEX_BYTES * info->vertices + 3 * MIB + LEAST_TABLES + info->arcs / 16;
    *needs = (weir_memory_needs){own + needs->least, own + needs->streaming, own + needs->cached};
    return WEIR_OK;
}

/* Memory that is never touched costs nothing, so this asks for it all. */
static weir_status require_memory(const leiden *leiden, weir_error *error) {
    weir_memory_needs needs;
    weir_error refusal;
    weir_status status = find_needs(leiden->graph, leiden->weighted, &needs, &refusal);
    weir_free(leiden->context, take(leiden, status ? 0 : needs.least, 1, &status, &refusal));
    if (status == WEIR_OVER_BUDGET) {
        uint64_t least = refusal.least_memory;
        weir_fail(&refusal, status,
                  "the memory budget of %" PRIu64 " bytes is too small: Leiden keeps %d bytes a "
                  "vertex in memory, and needs at least %" PRIu64 "M (raise --memory)",
                  weir_context_stats(leiden->context).memory, VERTEX_BYTES,
                  (least + MIB - 1) / MIB);
        refusal.least_memory = least;
    }
    if (status != WEIR_OK && error)
        *error = refusal;
    return status;
}

static weir_status prepare(weir_graph *graph, weir_leiden_options options, leiden *leiden,
                           weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    *leiden = (struct leiden){.context = weir_graph_context(graph),
                              .graph = graph,
                              .resolution = options.resolution == 0 ? 1 : options.resolution,
                              .weighted = options.weighted && info->arcs > 0,
                              .random = options.seed};
    leiden->scale = leiden->weighted ? 0 : 1;
    TRY(weir_check_reserved(options.reserved, sizeof options.reserved, "weir_leiden_options",
                            error));
    if (!(leiden->resolution > 0) || isinf(leiden->resolution))
        return weir_fail(error, WEIR_BAD_ARGUMENT, "the resolution must be positive and finite");
    if (options.weighted) {
        TRY(require_weights(graph, "weighted Leiden", error));
        TRY(refuse_negative_weights(graph, "weighted Leiden", error));
    } else if (info->weighted || info->weight_doubt) {
        weir_tell(leiden->context, WEIR_SUMMARY,
                  "Leiden ignores the weights (--weighted counts them)");
    }
    return require_memory(leiden, error);
}

weir_status weir_leiden(weir_graph *graph, const weir_leiden_options *options,
                        weir_result **communities, double *modularity, weir_error *error) {
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    leiden leiden;
    double reached = 0;
    *communities = NULL;
    weir_status status =
        prepare(graph, options ? *options : (weir_leiden_options){0}, &leiden, error);
    leiden.places = take(&leiden, vertices, sizeof *leiden.places, &status, error);
    leiden.degrees = take(&leiden, vertices, sizeof *leiden.degrees, &status, error);
    leiden.communities = take(&leiden, vertices, sizeof *leiden.communities, &status, error);
    uint32_t *best = count_passes(weir_graph_describe(graph)) > LEAST_PASSES
                         ? take(&leiden, vertices, sizeof *best, &status, error)
                         : NULL;
    if (status == WEIR_OK)
        status = run_passes(&leiden, best, &reached, error);
    weir_free(leiden.context, best);
    weir_free(leiden.context, leiden.degrees);
    weir_free(leiden.context, leiden.communities);
    weir_job job = {"Leiden",
                    copy_places,
                    &leiden,
                    sizeof leiden,
                    .arrays[COMMUNITIES].size = sizeof(uint32_t),
                    .result = COMMUNITIES,
                    .kind = WEIR_GROUPS,
                    .column = "community"};
    if (status == WEIR_OK)
        status = weir_job_run(graph, &job, communities, error);
    weir_free(leiden.context, leiden.places);
    if (status == WEIR_OK)
        weir_tell(leiden.context, WEIR_SUMMARY, "the modularity is %.6f", reached);
    if (status == WEIR_OK && modularity)
        *modularity = reached;
    return status;
}

weir_status weir_leiden_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return find_needs(graph, false, needs, error);
}
