/* Betweenness by Brandes's algorithm. From each source, a breadth-first search counts the shortest
 * paths to each vertex. Then its levels are taken in reverse, and each vertex finds its
 * *dependency*: its share in the paths to all that lie beyond it.
 *
 * A vertex adds up whatever its neighbours *show*, and a level shows its values only when it is
 * done. Of the levels that are done, only the last can have neighbours in the next. */
#include "algorithms.h"
#include "wide.h"

#include <time.h>

#define LONG_SECONDS 3600 /* a job that will take more brings a warning */

/* QUEUE has the levels one after another, and STARTS says where a vertex's level begins in it. */
enum { SHOWN = 1, STARTS, VALUES, SCORES, QUEUE };
enum { LEVEL = 1, SEEN };
enum { NEXT_LEVEL = 1 };
enum { BEFORE = 1, BEYOND };

typedef struct sampling {
    uint64_t seed;
    uint32_t samples, done; /* sources */
    uint64_t passed;        /* vertices that were drawn or passed over */
    double scale;
    double squares, score_squares; /* totals for all dependencies, and for their sums */
    weir_graph *graph;             /* this and the next are not saved */
    uint64_t *drawn;
} sampling;

static bool count_paths(weir_visit *vertex, const weir_list *list) {
    *(double *)vertex->entries[0] = wide_pack(wide_sum(list->values, list->count));
    return false;
}

/* Its value was its count of paths, and becomes what each of those earns by reaching it. */
static bool find_dependency(weir_visit *vertex, const weir_list *list) {
    double *value = vertex->entries[0], *score = vertex->entries[1];
    wide paths = wide_unpack(*value), earned = wide_sum(list->values, list->count);
    double dependency = wide_value((wide){paths.part * earned.part, paths.power + earned.power});
    *value = wide_pack((wide){(1 + dependency) / paths.part, -paths.power});
    *score += dependency;
    vertex->sums[0] += dependency * dependency;
    return false;
}

static inline bool show_value(weir_visit *vertex) {
    *(double *)vertex->entries[1] = *(const double *)vertex->entries[0];
    return true;
}

static inline bool scale_score(weir_visit *vertex) {
    double *score = vertex->entries[0];
    vertex->sums[0] += *score * *score;
    *score *= ((const sampling *)vertex->state)->scale;
    return false;
}

WEIR_KERNEL(showing, show_value)
WEIR_KERNEL(scaling, scale_score)

static weir_status add_source(weir_task *task, sampling *state, uint32_t source,
                              weir_error *error) {
    weir_vertex_work show = {showing, {VALUES, SHOWN}, .from = LEVEL, .to = SEEN, .read_only = 1};
    const weir_row_work forwards = {BEFORE, count_paths, {VALUES}, .from = LEVEL};
    const weir_row_work backwards = {BEYOND, find_dependency, {VALUES, SCORES}, .from = LEVEL};
    weir_tally tally;
    uint32_t end = 0, start = 0, last = 0;
    TRY(weir_put(task, STARTS, source, &start, error));
    TRY(weir_put(task, VALUES, source, &(double){1}, error));
    TRY(weir_add(task, LEVEL, source, error));
    for (; !weir_is_empty(task, LEVEL); show.adds = true) {
        TRY(end > 0 ? weir_row_step(task, &forwards, NULL, error) : WEIR_OK);
        TRY(weir_vertex_step(task, &show, &tally, error));
        TRY(weir_list_set(task, LEVEL, QUEUE, end, error));
        end += (uint32_t)tally.count;
        TRY(weir_edge_step(task, NEXT_LEVEL, LEVEL, LEVEL, end, error));
    }
    TRY(weir_blank(task, SHOWN, SEEN, error));
    for (show.to = 0; end > 1; end = start) {
        TRY(weir_get(task, QUEUE, end - 1, &last, error));
        TRY(weir_get(task, STARTS, last, &start, error));
        TRY(weir_take_set(task, LEVEL, QUEUE, start, end - start, error));
        TRY(weir_row_step(task, &backwards, &tally, error));
        TRY(weir_vertex_step(task, &show, NULL, error));
        state->squares += tally.sums[0];
    }
    TRY(weir_take_set(task, LEVEL, QUEUE, 0, 0, error));
    TRY(weir_blank(task, SHOWN, SEEN, error));
    return weir_blank(task, STARTS, SEEN, error);
}

/* Each position in turn is drawn with the chance that the sources still wanted leave it. */
static weir_status draw_source(sampling *state, uint32_t *index, weir_error *error) {
    uint32_t vertices = weir_graph_describe(state->graph)->vertices;
    uint64_t own = 0, *id = state->drawn ? &state->drawn[state->done] : &own;
    while (scramble(scramble(state->seed) + scramble(state->passed + 1)) %
               (vertices - state->passed) >=
           state->samples - state->done)
        state->passed++;
    *index = (uint32_t)state->passed++;
    if (state->samples == vertices)
        return WEIR_OK;
    TRY(weir_graph_ids(state->graph, *index, 1, id, error));
    return weir_graph_find(state->graph, *id, index, error);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static weir_status add_sources(weir_task *task, void *data, weir_error *error) {
    sampling *state = data;
    double began = seconds();
    for (uint32_t source = 0, timed = 1, warned = false; state->done < state->samples; timed++) {
        TRY(draw_source(state, &source, error));
        TRY(add_source(task, state, source, error));
        double taken = seconds() - began, left = taken / timed * (state->samples - ++state->done);
        if (!warned && (warned = taken > 0.5 && left > LONG_SECONDS))
            weir_tell(weir_graph_context(state->graph), WEIR_WARNING,
                      "betweenness from %u sources will take about %.0f %s; --samples %.0f would "
                      "give an estimate in about ten minutes",
                      state->samples, left / (left < 2 * 86400 ? 3600 : 86400),
                      left < 5400        ? "hour"
                      : left < 2 * 86400 ? "hours"
                                         : "days",
                      ceil(600 * timed / taken));
        TRY(weir_end_round(task, (double)state->done / state->samples, error));
    }
    weir_tally tally;
    TRY(weir_vertex_step(task, &(weir_vertex_work){scaling, .arrays = {SCORES}}, &tally, error));
    state->score_squares = tally.sums[0];
    return WEIR_OK;
}

static const weir_job betweenness = {
    .name = "betweenness",
    .run = add_sources,
    .state_size = sizeof(sampling),
    .unsaved_size = 2 * sizeof(void *),
    .arrays = {[SHOWN] = {sizeof(double), .unsaved = true},
               [STARTS] = {sizeof(uint32_t), .unsaved = true},
               [VALUES] = {sizeof(double), .unsaved = true},
               [SCORES].size = sizeof(double),
               [QUEUE] = {sizeof(uint32_t), .unsaved = true}},
    .sets = SEEN,
    .flows[NEXT_LEVEL] = {.reduce = WEIR_MIN, .inbox = STARTS, .once = true},
    .rows = {[BEFORE] = {true, WEIR_IN_ARCS, .values = SHOWN},
             [BEYOND] = {true, WEIR_OUT_ARCS, .values = SHOWN}},
    .result = SCORES,
    .kind = WEIR_SCORES,
    .column = "betweenness",
    .checkpoints = true};

/* The variance of a total that is estimated from a sample, added up over the vertices. */
static void tell_error(const sampling *state, uint32_t vertices) {
    double samples = state->samples,
           spread = fmax(state->squares * samples - state->score_squares, 0);
    double variance = (1 - samples / vertices) * spread / (samples - 1);
    if (samples == 1 || state->score_squares == 0)
        weir_tell(weir_graph_context(state->graph), WEIR_WARNING,
                  "so few sources say nothing of the error of these estimates: raise --samples");
    else
        weir_tell(weir_graph_context(state->graph), WEIR_SUMMARY,
                  "these are estimates from %u of %u sources, with an expected error of %.3g, or "
                  "%.3g%% of the values (both as root mean squares)",
                  state->samples, vertices, state->scale * sqrt(variance / vertices),
                  100 * sqrt(variance / state->score_squares));
}

weir_status weir_betweenness(weir_graph *graph, const weir_betweenness_options *options,
                             weir_result **centralities, weir_error *error) {
    const weir_betweenness_options defaults = {0};
    const weir_graph_info *info = weir_graph_describe(graph);
    options = options ? options : &defaults;
    *centralities = NULL;
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_betweenness_options",
                            error));
    bool exact = options->samples == 0 || options->samples >= info->vertices;
    sampling state = {exact ? 0 : options->seed, exact ? info->vertices : options->samples,
                      .graph = graph, .drawn = options->drawn};
    state.scale = (info->directed ? 1 : 0.5) * (exact ? 1 : (double)info->vertices / state.samples);
    weir_job job = betweenness;
    job.state = &state;
    job.expected_rounds = state.samples;
    TRY(weir_job_run(graph, &job, centralities, error));
    if (!exact)
        tell_error(&state, info->vertices);
    return WEIR_OK;
}

weir_status weir_betweenness_needs(weir_graph *graph, weir_memory_needs *needs, weir_error *error) {
    return weir_job_needs(graph, &betweenness, needs, error);
}
