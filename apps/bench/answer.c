/* Works out the expected answers and compares what platforms give with them. */
#include "answer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DAMPING 0.85
#define CONVERGED 1e-9      /* the L1 change of a pass */
#define OWN_TOLERANCE 1e-10 /* relative, for weir's reals */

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

static weir_status solve(const census *census, question question, weir_result **result,
                         weir_error *error) {
    uint32_t vertices = weir_graph_describe(census->graph)->vertices;
    conventions given = {DAMPING, vertices, question.for_peer ? census->span - vertices : 0,
                         question.rank_rule != RANK_DROPPED};
    weir_program pagerank = {"pagerank",
                             &ranking,
                             .kind = WEIR_SCORES,
                             .parameters = &given,
                             .needs_out_weight = true,
                             .done = is_ranked,
                             .data = &question};
    weir_search_options search = {.source = question.source.id};
    switch (question.algorithm) {
    case PAGERANK:
        return weir_run(census->graph, &pagerank, result, error);
    case BFS:
        return weir_bfs(census->graph, &search, result, error);
    case SSSP:
        return weir_sssp(census->graph, &search, result, error);
    default:
        return weir_wcc(census->graph, result, error);
    }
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
    answer *answer = ((tally *)data)->answer;
    size_t place = answer->top_count;
    answer->top_count += place < TOP_RANKS;
    for (; place > 0 && answer->top[place - 1].rank < row->real; place--)
        if (place < TOP_RANKS)
            answer->top[place] = answer->top[place - 1];
    if (place < TOP_RANKS)
        answer->top[place] = (ranked){number, row->real};
}

static void tally_distance(void *data, const weir_row *row, uint32_t number) {
    const tally *tally = data;
    if (isinf(row->real))
        return;
    tally->answer->figures[FIGURE_REACHED]++;
    tally->answer->figures[FIGURE_TOTAL] += row->real;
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

static weir_status summarize(const census *census, const question *question, weir_result *result,
                             answer *answer, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    *answer = (struct answer){0};
    for (figure figure = 0; figure < FIGURES; figure++)
        answer->figures[figure] = NAN;
    if (question->algorithm == PAGERANK) {
        answer->edges = (double)info->arcs * question->iterations;
        return visit_rows(census, result, tally_rank, &(tally){census, answer}, error);
    }
    if (is_search(question->algorithm)) {
        answer->figures[FIGURE_REACHED] = answer->figures[FIGURE_TOTAL] = 0;
        return visit_rows(census, result, tally_distance, &(tally){census, answer}, error);
    }
    weir_row largest;
    uint64_t count = 0;
    TRY(find_largest(result, &largest, &count, error));
    answer->figures[FIGURE_COMPONENTS] = (double)count;
    answer->figures[FIGURE_LARGEST] = largest.real;
    answer->edges = (double)info->edges;
    return WEIR_OK;
}

weir_status answer_find(const census *census, const question *question, const char *file,
                        answer *answer, weir_error *error) {
    weir_result *result = NULL;
    weir_output *output = NULL;
    TRY(solve(census, *question, &result, error));
    weir_status status = summarize(census, question, result, answer, error);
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
        reservoir->sources[place] = (source){row->id, number};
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
    uint32_t index = 0;
    weir_status status = weir_graph_parse_id(census->graph, text, &source->id, error);
    if (status == WEIR_NOT_FOUND)
        return weir_fail(error, status, "%s: the source \"%s\" is not in the graph",
                         weir_graph_describe(census->graph)->name, text);
    TRY(status);
    TRY(weir_graph_find(census->graph, source->id, &index, error));
    source->number = census->numbers[index];
    return WEIR_OK;
}

/* ---- Checks ---- */

static bool is_near(double found, double expected, double tolerance) {
    return fabs(found - expected) <= tolerance * fabs(expected);
}

/* NaN unless the rest of the line is one real. */
static double read_real(const char *text) {
    char *end = NULL;
    double real = strtod(text, &end);
    return *end == '\n' ? real : NAN;
}

/* Only a real may differ, and only in its last digits. */
static bool lines_agree(const char *expected, const char *found, bool reals) {
    size_t id = strcspn(expected, "\t") + 1;
    return strcmp(expected, found) == 0 ||
           (reals && strncmp(expected, found, id) == 0 && isfinite(read_real(expected + id)) &&
            is_near(read_real(found + id), read_real(expected + id), OWN_TOLERANCE));
}

void answer_check_file(const char *expected, const char *found, bool reals, verdict *verdict) {
    FILE *streams[] = {fopen(expected, "re"), fopen(found, "re")};
    char *lines[2] = {0};
    size_t sizes[2] = {0};
    for (bool more = true; more && verdict->outcome == DONE;) {
        const char *texts[2];
        for (size_t i = 0; i < 2; i++)
            texts[i] = streams[i] && getline(&lines[i], &sizes[i], streams[i]) > 0 ? lines[i] : "";
        more = *texts[0];
        if (!streams[0] || !lines_agree(texts[0], texts[1], reals))
            verdict_set(verdict, WRONG, "it wrote \"%.*s\" for \"%.*s\"",
                        (int)strcspn(texts[1], "\n"), texts[1], (int)strcspn(texts[0], "\n"),
                        texts[0]);
    }
    for (size_t i = 0; i < 2; i++) {
        free(lines[i]);
        if (streams[i])
            fclose(streams[i]);
    }
}

/* Returns how many it found. A file holds a float for every number. */
static size_t read_ranks(const answer *expected, const evidence *evidence, ranked *found) {
    size_t count = 0;
    if (evidence->ranks_file) {
        int file = open(evidence->ranks_file, O_RDONLY | O_CLOEXEC);
        for (float rank; file >= 0 && count < expected->top_count; count++) {
            double number = expected->top[count].number;
            if (pread(file, &rank, sizeof rank, (off_t)number * (off_t)sizeof rank) != sizeof rank)
                break;
            found[count] = (ranked){number, rank};
        }
        if (file >= 0)
            close(file);
        return count;
    }
    double pair[2];
    for (const char *rest = evidence->output;
         count < expected->top_count &&
         (rest = pattern_read(evidence->task->patterns[FIGURE_RANKS], rest, 2, pair));)
        found[count++] = (ranked){pair[0], pair[1]};
    return count;
}

/* Peers scale ranks in many ways, so only their proportions count. Ties may come in any order. */
static void check_ranks(const answer *expected, const evidence *evidence, verdict *verdict) {
    ranked found[TOP_RANKS];
    size_t count = read_ranks(expected, evidence, found);
    double tolerance = evidence->task->tolerance;
    if (count == 0)
        verdict_set(verdict, FAILED, "it gave no ranks");
    for (size_t place = 0; place < count; place++) {
        double rank = found[place].rank / found->rank * expected->top->rank;
        size_t own = 0;
        while (own + 1 < expected->top_count && expected->top[own].number != found[place].number)
            own++;
        if (!is_near(rank, expected->top[place].rank, tolerance) ||
            !is_near(rank, expected->top[own].rank, tolerance))
            verdict_set(verdict, WRONG,
                        "in place %zu it has vertex %.0f with %.7g of the highest rank, not vertex "
                        "%.0f with %.7g",
                        place + 1, found[place].number, found[place].rank / found->rank,
                        expected->top[place].number,
                        expected->top[place].rank / expected->top->rank);
    }
}

unsigned answer_check_peer(const census *census, const answer *expected, const evidence *evidence,
                           verdict *verdict) {
    const weir_graph_info *info = weir_graph_describe(census->graph);
    const char *const *patterns = evidence->task->patterns;
    uint64_t lost_loops = evidence->peer->simplifies ? info->loops : 0;
    double wanted[FIGURES], vertices = census->span;
    unsigned checked = 0;
    if (patterns[FIGURE_VERTICES] &&
        !pattern_read(patterns[FIGURE_VERTICES], evidence->output, 1, &vertices))
        verdict_set(verdict, FAILED, "its output has no \"vertices\"");
    memcpy(wanted, expected->figures, sizeof wanted);
    wanted[FIGURE_EDGES] = (double)(info->edges - lost_loops);
    wanted[FIGURE_COMPONENTS] += vertices - info->vertices;
    for (figure figure = FIGURE_EDGES; figure < FIGURE_RANKS; figure++) {
        double found = 0;
        if (!patterns[figure] || isnan(wanted[figure]))
            continue;
        bool real = figure == FIGURE_TOTAL && wanted[figure] != floor(wanted[figure]);
        if (!pattern_read(patterns[figure], evidence->output, 1, &found))
            verdict_set(verdict, FAILED, "its output has no \"%s\"", figure_names[figure]);
        else if (!is_near(found, wanted[figure], real ? evidence->task->tolerance : 1e-12))
            verdict_set(verdict, WRONG, "its \"%s\" is %.15g, not %.15g", figure_names[figure],
                        found, wanted[figure]);
        checked |= 1U << figure;
    }
    if (expected->top_count > 0 && lost_loops == 0 &&
        (patterns[FIGURE_RANKS] || evidence->ranks_file)) {
        check_ranks(expected, evidence, verdict);
        checked |= 1U << FIGURE_RANKS;
    }
    return checked;
}
