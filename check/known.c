/* Known answers: the algorithms on a small directed graph, against textbook loops over its edges
 * that share nothing with the engine. */
#include "checker.h"

#include "arithmetic.h"

#include <math.h>

enum { SCALE = 12, DEGREE = 8, VERTICES = 1 << SCALE, EDGES = DEGREE * VERTICES, PASSES = 3 };

#define DENORMAL 0x1p-140F /* and so is any sum of these along the graph's arcs */

typedef struct textbook {
    specimen specimen;
    uint64_t sources[EDGES], targets[EDGES];
    double weights[EDGES];
    double values[VERTICES], degrees[VERTICES], received[VERTICES];
    weir_row rows[VERTICES];
} textbook;

static void rank(textbook *book) {
    for (size_t vertex = 0; vertex < VERTICES; vertex++) {
        book->values[vertex] = 1.0 / VERTICES;
        book->degrees[vertex] = 0;
    }
    for (size_t edge = 0; edge < EDGES; edge++)
        book->degrees[book->sources[edge]]++;
    for (unsigned pass = 0; pass < PASSES; pass++) {
        double dangling = 0;
        for (size_t vertex = 0; vertex < VERTICES; vertex++) {
            dangling += book->degrees[vertex] > 0 ? 0 : book->values[vertex];
            book->received[vertex] = 0;
        }
        for (size_t edge = 0; edge < EDGES; edge++)
            book->received[book->targets[edge]] +=
                book->values[book->sources[edge]] / book->degrees[book->sources[edge]];
        for (size_t vertex = 0; vertex < VERTICES; vertex++)
            book->values[vertex] =
                (1 - WEIR_DEFAULT_DAMPING) / VERTICES +
                WEIR_DEFAULT_DAMPING * (book->received[vertex] + dangling / VERTICES);
    }
}

static bool lower(double *value, double offered) {
    bool falls = offered < *value;
    *value = falls ? offered : *value;
    return falls;
}

/* Bellman and Ford's method. For components every vertex is a source, and edges are free both ways.
 */
static void relax(textbook *book, weir_measure measure) {
    bool joins = measure == WEIR_WHOLE_WCC;
    for (size_t vertex = 0; vertex < VERTICES; vertex++)
        book->values[vertex] = joins ? (double)vertex : INFINITY;
    if (!joins)
        book->values[specimen_source(&book->specimen)] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t edge = 0; edge < EDGES; edge++) {
            double *from = &book->values[book->sources[edge]];
            double *to = &book->values[book->targets[edge]];
            double cost = joins ? 0 : measure == WEIR_WHOLE_BFS ? 1 : book->weights[edge];
            changed |= lower(to, *from + cost);
            changed |= joins && lower(from, *to);
        }
    }
}

// NOLINTBEGIN(readability-non-const-parameter): WEIR_VERTEX_PHASE sets the types
static bool start_sum(weir_vertex *vertex, double *sum) {
    (void)vertex, (void)sum;
    return true;
}

static bool keep_sum(weir_vertex *vertex, double *sum, float received) {
    (void)vertex;
    *sum = received;
    return false;
}

static float send_denormal(weir_vertex *vertex, const double *sum) {
    (void)vertex, (void)sum;
    return DENORMAL;
}
// NOLINTEND(readability-non-const-parameter)

WEIR_VERTEX_PHASE(denormal_sums, NULL, char, double, float, start_sum, keep_sum, send_denormal)

static weir_status sum_denormals(textbook *book, weir_graph *graph, weir_result **result,
                                 weir_error *error) {
    memset(book->values, 0, sizeof book->values);
    for (size_t edge = 0; edge < EDGES; edge++)
        book->values[book->targets[edge]] += DENORMAL;
    return weir_run(graph, &(weir_program){"a sum", .vertex_phase = &denormal_sums}, result, error);
}

typedef struct question {
    const char *name;
    algorithm algorithm;
    double tolerance; /* relative */
    bool fractions;   /* in the weights */
    bool doubles;     /* it needs them */
    bool denormals;   /* it is their sum, and not `algorithm` */
} question;

static const question questions[] = {
    {"PageRank", {.passes = PASSES}, 1e-12, .doubles = true},
    {"PageRank in floats", {.passes = PASSES, .single_precision = true}, .tolerance = 1e-4},
    {"sums of denormal floats", .denormals = true},
    {"BFS", .algorithm.measure = WEIR_WHOLE_BFS},
    {"SSSP", .algorithm.measure = WEIR_WHOLE_SSSP},
    {"WCC", .algorithm.measure = WEIR_WHOLE_WCC},
    {"SSSP with fractions", .algorithm.measure = WEIR_WHOLE_SSSP, .fractions = true,
     .doubles = true}};

static weir_status compare(textbook *book, const question *question, weir_result *result,
                           weir_error *error) {
    TRY(weir_result_read(result, 0, VERTICES, book->rows, error));
    for (size_t id = 0; id < VERTICES; id++) {
        const weir_row *row = &book->rows[id];
        double right = book->values[id];
        double given =
            question->algorithm.measure == WEIR_WHOLE_WCC ? (double)row->integer : row->real;
        if (given != right && !(fabs(given - right) < question->tolerance * right))
            return weir_fail(error, WEIR_BAD_INPUT, "vertex %zu has %.17g, and should have %.17g",
                             id, given, right);
    }
    return WEIR_OK;
}

static weir_status ask(checker *checker, textbook *book, weir_graph *graph,
                       const question *question, weir_error *error) {
    if (question->doubles && !checker->info.doubles) {
        checker_note(checker, question->name, WEIR_SKIPPED, "it has no doubles");
        return WEIR_OK;
    }
    if (question->algorithm.passes > 0)
        rank(book);
    else if (!question->denormals)
        relax(book, question->algorithm.measure);
    weir_result *result = NULL;
    uint64_t before = checker_totals(checker, graph).arcs;
    weir_status status = question->denormals ? sum_denormals(book, graph, &result, error)
                                             : specimen_run(&book->specimen, graph,
                                                            question->algorithm, &result, error);
    if (status == WEIR_OK)
        status = compare(book, question, result, error);
    weir_result_free(result);
    return checker_judge(checker, question->name, status,
                         checker_totals(checker, graph).arcs > before, error);
}

static weir_status ask_on_graph(checker *checker, textbook *book, bool fractions,
                                weir_error *error) {
    weir_graph *store = NULL, *graph = NULL;
    book->specimen = (specimen){
        {WEIR_KRONECKER, SCALE, DEGREE, .seed = 1}, WEIR_DIRECTED, .divisor = fractions ? 10 : 1};
    specimen_edges(&book->specimen, 0, EDGES, book->sources, book->targets, book->weights);
    TRY(checker_build(checker, &book->specimen, &store, error));
    weir_status status = checker_open(checker, store, 0, &graph, error);
    for (size_t i = 0; i < LENGTH(questions) && status == WEIR_OK; i++)
        if (questions[i].fractions == fractions)
            status = ask(checker, book, graph, &questions[i], error);
    checker_close(graph);
    checker_close(store);
    return status;
}

weir_status check_known_answers(checker *checker, weir_error *error) {
    void *book = NULL;
    TRY(weir_allocate(checker->host, sizeof(textbook), &book, error));
    weir_status status = ask_on_graph(checker, book, false, error);
    if (status == WEIR_OK)
        status = ask_on_graph(checker, book, true, error);
    weir_free(checker->host, book);
    return status;
}
