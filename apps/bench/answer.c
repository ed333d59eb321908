/* Puts the questions, by choosing sources, and works out their answers. */
#include "answer.h"

#include "bench.h"
#include "communities.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DAMPING 0.85
#define CONVERGED 1e-9 /* the L1 change of a pass */

enum { ROWS_AT_ONCE = 8192 };

/* PageRank under a peer's conventions. The `phantoms` are numbers that no vertex has: they receive
 * nothing, so each holds just what teleports to it, and every vertex keeps a share of their books.
 */
// clang-format off
WEIR_SHARED(rank_source,
enum { STRANDED, MOVED };

typedef struct conventions {
    double damping, vertices, phantoms;
    double spread; /* 1 or 0 */
} conventions;

static inline bool settle(weir_vertex *vertex, double *rank, double teleported, double received) {
    const conventions *given = vertex->parameters;
    double before = *rank;
    *rank = teleported / (given->vertices + given->phantoms) + given->damping * received;
    vertex->sums[MOVED] += fabs(*rank - before);
    vertex->sums[STRANDED] += (vertex->out_weight > 0 ? 0 : *rank) +
        teleported / (given->vertices + given->phantoms) * given->phantoms / given->vertices;
    return true;
}

static inline bool begin_rank(weir_vertex *vertex, double *rank) {
    return settle(vertex, rank, 1, 0);
}

static inline bool next_rank(weir_vertex *vertex, double *rank, double received) {
    const conventions *given = vertex->parameters;
    double stranded = given->spread * vertex->totals[STRANDED];
    return settle(vertex, rank, 1 - given->damping + given->damping * stranded, received);
}

static inline double share_rank(weir_vertex *vertex, const double *rank) {
    return vertex->out_weight > 0 ? *rank / vertex->out_weight : 0;
})
// clang-format on

WEIR_VERTEX_PHASE(ranking, rank_source, conventions, double, double, begin_rank, next_rank,
                  share_rank)

static bool is_ranked(void *data, weir_round *round) {
    const question *question = data;
    return question->rank_rule == RANK_CONVERGED ? round->totals[MOVED] < CONVERGED
                                                 : round->number >= question->iterations;
}

static source source_at(const census *census, uint64_t id, uint32_t number) {
    return (source){id, {number, census_number(census, ORDER_DEGREE, number)}};
}

static weir_status source_of(const census *census, uint64_t id, source *source, weir_error *error) {
    uint32_t index = 0;
    TRY(weir_graph_find(census->graph, id, &index, error));
    *source = source_at(census, id, census->numbers[index]);
    return WEIR_OK;
}

/* The peers are given the sources that weir draws. */
static weir_status run_sampled(const census *census, const question *question, weir_result **result,
                               weir_error *error) {
    uint64_t ids[BENCH_MAX_SOURCES];
    bool draws = question->samples < weir_graph_describe(census->graph)->vertices;
    TRY(weir_betweenness(census->graph,
                         &(weir_betweenness_options){question->samples, .drawn = ids}, result,
                         error));
    for (uint32_t i = 0; draws && i < question->samples; i++)
        TRY(source_of(census, ids[i], &question->drawn[i], error));
    return WEIR_OK;
}

static void set_parameter(char *options, const weir_parameter *parameter, uint32_t number) {
    uint64_t wide = number;
    if (parameter)
        memcpy(options + parameter->offset,
               parameter->size == sizeof wide ? (const void *)&wide : &number, parameter->size);
}

static weir_status run_own(const census *census, const question *question, weir_result **result,
                           weir_error *error) {
    algorithm_row row = algorithm_at(question->algorithm);
    weir_search_options search = {.source = question->source.id, .parents = row.parents};
    char *options = calloc(1, row.own->options_size + 1);
    if (!options)
        return NO_MEMORY(error);
    set_parameter(options, parameter_of(question->algorithm, "iterations"), question->iterations);
    weir_status status = row.own->run(
        census->graph, &(weir_arguments){.search = &search, .options = options}, result, error);
    free(options);
    return status;
}

static weir_status solve(const census *census, question question, weir_result **result,
                         weir_error *error) {
    uint32_t vertices = weir_graph_describe(census->graph)->vertices;
    conventions given = {DAMPING, vertices, question.phantoms, question.rank_rule != RANK_DROPPED};
    weir_program pagerank = {"pagerank",
                             &ranking,
                             .kind = WEIR_SCORES,
                             .parameters = &given,
                             .needs_out_weight = true,
                             .done = is_ranked,
                             .data = &question};
    if (takes_samples(question.algorithm))
        return run_sampled(census, &question, result, error);
    return is_ranking(question.algorithm) ? weir_run(census->graph, &pagerank, result, error)
                                          : run_own(census, &question, result, error);
}

typedef void row_visitor(void *data, const weir_row *row, uint32_t number);

static weir_status visit_rows(const census *census, weir_result *result, row_visitor *visitor,
                              void *data, weir_error *error) {
    weir_row rows[ROWS_AT_ONCE];
    uint64_t total = weir_result_describe(result)->rows;
    for (uint64_t first = 0; first < total; first += ROWS_AT_ONCE) {
        size_t count = total - first < ROWS_AT_ONCE ? total - first : ROWS_AT_ONCE;
        TRY(weir_result_read(result, first, count, rows, error));
        for (size_t i = 0; i < count; i++)
            visitor(data, &rows[i], (uint32_t)(census->by_id ? rows[i].id : first + i));
    }
    return WEIR_OK;
}

typedef struct tally {
    const census *census;
    answer *answer;
} tally;

static void tally_rank(void *data, const weir_row *row, uint32_t number) {
    const tally *tally = data;
    answer *answer = tally->answer;
    size_t place = answer->top_count;
    answer->top_count += place < TOP_RANKS;
    for (; place > 0 && answer->top[place - 1].rank < row->real; place--)
        if (place < TOP_RANKS)
            answer->top[place] = answer->top[place - 1];
    if (place < TOP_RANKS)
        answer->top[place] =
            (ranked){{number, census_number(tally->census, ORDER_DEGREE, number)}, row->real};
    answer->figures[FIGURE_HIGHEST] = answer->top->rank;
}

static void tally_distance(void *data, const weir_row *row, uint32_t number) {
    const tally *tally = data;
    if (isinf(row->real))
        return;
    tally->answer->figures[FIGURE_REACHED]++;
    tally->answer->figures[FIGURE_TOTAL] += row->real;
    tally->answer->figures[FIGURE_FARTHEST] =
        fmax(tally->answer->figures[FIGURE_FARTHEST], row->real);
    tally->answer->edges += tally->census->edges[number];
}

static weir_status find_largest(weir_result *components, weir_row *largest, uint64_t *count,
                                weir_error *error) {
    weir_result *top = NULL;
    TRY(weir_result_top(components, 1, &top, count, error));
    weir_status status = weir_result_read(top, 0, 1, largest, error);
    weir_result_free(top);
    return status;
}

static void tally_value(void *data, const weir_row *row, uint32_t number) {
    double *figures = data;
    (void)number;
    figures[FIGURE_TOTAL] += row->real;
    figures[FIGURE_NORM] += row->real * row->real;
    figures[FIGURE_HIGHEST] = fmax(figures[FIGURE_HIGHEST], row->real);
}

/* None of these figures changes if a peer sees more vertices with no edge. */
static weir_status summarize_values(const census *census, const question *question,
                                    weir_result *result, answer *answer, weir_error *error) {
    double *figures = answer->figures;
    figures[FIGURE_TOTAL] = figures[FIGURE_NORM] = 0;
    TRY(visit_rows(census, result, tally_value, figures, error));
    figures[FIGURE_NORM] = sqrt(figures[FIGURE_NORM]);
    /* A peer adds up what its sources give, and does not scale that to the whole graph. */
    double share =
        fmin(question->samples / (double)weir_graph_describe(census->graph)->vertices, 1);
    static const figure scaled[] = {FIGURE_TOTAL, FIGURE_NORM, FIGURE_HIGHEST};
    for (size_t i = 0; takes_samples(answer->algorithm) && i < LENGTH(scaled); i++)
        figures[scaled[i]] *= share;
    if (answer->algorithm == algorithm_find("triangles"))
        figures[FIGURE_TRIANGLES] = figures[FIGURE_TOTAL] / 3;
    if (traits_of(answer->algorithm).error > 0) /* the highest of many estimates is too high */
        figures[FIGURE_HIGHEST] = NAN;
    return WEIR_OK;
}

static void keep_label(void *labels, const weir_row *row, uint32_t number) {
    ((uint64_t *)labels)[number] = row->integer;
}

static weir_status summarize_groups(const census *census, weir_result *result, answer *answer,
                                    weir_error *error) {
    weir_context *context = weir_graph_context(census->graph);
    weir_row largest;
    uint64_t count = 0, pieces = 0, *labels = NULL;
    TRY(find_largest(result, &largest, &count, error));
    if (!traits_of(answer->algorithm).modularity) {
        answer->figures[FIGURE_COMPONENTS] = (double)count;
        answer->figures[FIGURE_LARGEST] = largest.real;
        return WEIR_OK;
    }
    TRY(weir_allocate(context, census->spans[ORDER_FILE] * sizeof *labels, (void **)&labels,
                      error));
    weir_status status = visit_rows(census, result, keep_label, labels, error);
    if (status == WEIR_OK)
        status =
            communities_judge(census, labels, &answer->figures[FIGURE_MODULARITY], &pieces, error);
    answer->disconnected = pieces != count;
    weir_free(context, labels);
    return status;
}

static weir_status summarize(const census *census, const question *question, weir_result *result,
                             answer *answer, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    algorithm algorithm = question->algorithm;
    *answer = (struct answer){.algorithm = algorithm};
    for (figure figure = 0; figure < FIGURES; figure++)
        answer->figures[figure] = NAN;
    if (is_search(algorithm)) {
        answer->figures[FIGURE_REACHED] = answer->figures[FIGURE_TOTAL] = 0;
        return visit_rows(census, result, tally_distance, &(tally){census, answer}, error);
    }
    answer->edges = takes_passes(algorithm) ? (double)info->arcs * question->iterations
                    : takes_samples(algorithm)
                        ? (double)info->edges * fmin(question->samples, info->vertices)
                        : (double)info->edges;
    if (is_ranking(algorithm))
        return visit_rows(census, result, tally_rank, &(tally){census, answer}, error);
    return weir_result_describe(result)->kind == WEIR_GROUPS
               ? summarize_groups(census, result, answer, error)
               : summarize_values(census, question, result, answer, error);
}

weir_status answer_find(const census *census, const question *question, const char *file,
                        answer *answer, weir_error *error) {
    weir_result *result = NULL;
    weir_output *output = NULL;
    weir_status status = solve(census, *question, &result, error);
    if (status == WEIR_OK)
        status = summarize(census, question, result, answer, error);
    if (status == WEIR_OK && file)
        status = weir_output_create(weir_graph_context(census->graph), file, &output, error);
    if (output) {
        weir_output_result(output, result, WEIR_TSV, error);
        status = weir_output_commit(output, error);
    }
    weir_output_free(output);
    weir_result_free(result);
    return status;
}

/* ---- Sources ---- */

typedef struct reservoir {
    const census *census;
    uint64_t component, seen, state;
    source *sources;
    uint32_t room;
} reservoir;

/* The generator is Park and Miller's. */
static void offer_source(void *data, const weir_row *row, uint32_t number) {
    reservoir *reservoir = data;
    const census *census = reservoir->census;
    if (row->integer != reservoir->component ||
        (weir_graph_describe(census->graph)->directed && census->edges[number] == 0))
        return;
    reservoir->state = reservoir->state * 48271 % INT32_MAX;
    uint64_t place = reservoir->seen++;
    if (place >= reservoir->room)
        place = reservoir->state % reservoir->seen;
    if (place < reservoir->room)
        reservoir->sources[place] = source_at(census, row->id, number);
}

weir_status sources_draw(const census *census, source *sources, uint32_t *count,
                         weir_error *error) {
    weir_result *components = NULL;
    weir_row largest = {0};
    TRY(weir_wcc(census->graph, &components, error));
    weir_status status = find_largest(components, &largest, NULL, error);
    reservoir reservoir = {census, largest.id, .state = 1, .sources = sources, .room = *count};
    if (status == WEIR_OK)
        status = visit_rows(census, components, offer_source, &reservoir, error);
    weir_result_free(components);
    *count = reservoir.seen < *count ? (uint32_t)reservoir.seen : *count;
    return status;
}

weir_status source_find(const census *census, const char *text, source *source, weir_error *error) {
    weir_status status = weir_graph_parse_id(census->graph, text, &source->id, error);
    if (status == WEIR_NOT_FOUND)
        return weir_fail(error, status, "%s: the source \"%s\" is not in the graph",
                         weir_graph_describe(census->graph)->name, text);
    TRY(status);
    return source_of(census, source->id, source, error);
}
