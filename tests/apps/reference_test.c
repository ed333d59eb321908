/* Published answers: the validation graphs of LDBC Graphalytics, and figures for files of every
 * format. WEIR_TEST_DATA names the folder that holds `graphalytics/`, and `expected.tsv` with the
 * files that it lists. */
#include "command.h"
#include "fixture.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *data_folder;

static const char *data_path(const char *name) {
    return test_format("%s/%s", data_folder, name);
}

static uint64_t integer(const char *text) {
    return strtoull(text, NULL, 10);
}

static weir_graph *import(weir_context *context, const char *path, weir_import_options options) {
    weir_graph *graph = NULL;
    ASSERT_OK(weir_import(context, &path, 1, NULL, &options, &graph, &error));
    return graph;
}

enum { JOB_LCC = JOB_COUNT, JOB_CDLP };

static weir_row *solve(weir_graph *graph, unsigned job, uint64_t source,
                       weir_pagerank_options ranking) {
    weir_result *result = NULL;
    weir_search_options search = {.source = source};
    weir_cdlp_options labelling = {.iterations = (uint32_t)ranking.iterations};
    ASSERT_OK(job == JOB_BFS    ? weir_bfs(graph, &search, &result, &error)
              : job == JOB_SSSP ? weir_sssp(graph, &search, &result, &error)
              : job == JOB_WCC  ? weir_wcc(graph, &result, &error)
              : job == JOB_LCC  ? weir_lcc(graph, &result, &error)
              : job == JOB_CDLP ? weir_cdlp(graph, &labelling, &result, &error)
                                : weir_pagerank(graph, &ranking, &result, NULL, &error));
    return take_rows(result, weir_graph_describe(graph)->vertices);
}

static const struct validation {
    const char *input; /* an adjacency list, or an edge list `.e` beside its vertices `.v` */
    const char *output;
    unsigned job;
    weir_direction direction;
    uint32_t source, iterations;
} validations[] = {
    {"bfs/dir-input", "bfs/dir-output", JOB_BFS, WEIR_DIRECTED, 1, 0},
    {"bfs/undir-input", "bfs/undir-output", JOB_BFS, WEIR_UNDIRECTED, 1, 0},
    {"pr/dir-input", "pr/dir-output", JOB_PAGERANK, WEIR_DIRECTED, 0, 14},
    {"pr/undir-input", "pr/undir-output", JOB_PAGERANK, WEIR_UNDIRECTED, 0, 26},
    {"sssp/dir-input.e", "sssp/dir-output", JOB_SSSP, WEIR_DIRECTED, 1, 0},
    {"sssp/undir-input.e", "sssp/undir-output", JOB_SSSP, WEIR_UNDIRECTED, 1, 0},
    {"wcc/dir-input", "wcc/dir-output", JOB_WCC, WEIR_DIRECTED, 0, 0},
    {"wcc/undir-input", "wcc/undir-output", JOB_WCC, WEIR_UNDIRECTED, 0, 0},
    {"lcc/dir-input", "lcc/dir-output", JOB_LCC, WEIR_DIRECTED, 0, 0},
    {"lcc/undir-input", "lcc/undir-output", JOB_LCC, WEIR_UNDIRECTED, 0, 0},
    {"cdlp/dir-input", "cdlp/dir-output", JOB_CDLP, WEIR_DIRECTED, 0, 5},
    {"cdlp/undir-input", "cdlp/undir-output", JOB_CDLP, WEIR_UNDIRECTED, 0, 5},
#define EXAMPLE(name, input, answer)                                                               \
    "example/example-" name input, "example/example-" name "-" answer
    {EXAMPLE("directed", ".e", "BFS"), JOB_BFS, WEIR_DIRECTED, 1, 0},
    {EXAMPLE("directed", ".e", "PR"), JOB_PAGERANK, WEIR_DIRECTED, 0, 2},
    {EXAMPLE("directed", ".e", "SSSP"), JOB_SSSP, WEIR_DIRECTED, 1, 0},
    {EXAMPLE("directed", ".e", "WCC"), JOB_WCC, WEIR_DIRECTED, 0, 0},
    {EXAMPLE("directed", ".e", "LCC"), JOB_LCC, WEIR_DIRECTED, 0, 0},
    {EXAMPLE("directed", ".e", "CDLP"), JOB_CDLP, WEIR_DIRECTED, 0, 2},
    {EXAMPLE("directed", "-input", "BFS"), JOB_BFS, WEIR_DIRECTED, 1, 0},
    {EXAMPLE("directed", "-input", "PR"), JOB_PAGERANK, WEIR_DIRECTED, 0, 2},
    {EXAMPLE("undirected", ".e", "BFS"), JOB_BFS, WEIR_UNDIRECTED, 2, 0},
    {EXAMPLE("undirected", ".e", "PR"), JOB_PAGERANK, WEIR_UNDIRECTED, 0, 2},
    {EXAMPLE("undirected", ".e", "SSSP"), JOB_SSSP, WEIR_UNDIRECTED, 2, 0},
    {EXAMPLE("undirected", ".e", "WCC"), JOB_WCC, WEIR_UNDIRECTED, 0, 0},
    {EXAMPLE("undirected", ".e", "LCC"), JOB_LCC, WEIR_UNDIRECTED, 0, 0},
    {EXAMPLE("undirected", ".e", "CDLP"), JOB_CDLP, WEIR_UNDIRECTED, 0, 2},
    {EXAMPLE("undirected", "-input", "BFS"), JOB_BFS, WEIR_UNDIRECTED, 2, 0},
    {EXAMPLE("undirected", "-input", "PR"), JOB_PAGERANK, WEIR_UNDIRECTED, 0, 2},
};

static weir_graph *load(weir_context *context, const char *input, weir_direction direction) {
    const char *path = data_path(test_format("graphalytics/%s", input));
    /* The examples' edge lists say their own direction, in `.properties`. */
    bool edges = strcmp(strchrnul(input, '.'), ".e") == 0;
    weir_import_options options = {
        .build.direction = edges && strstr(input, "example") ? WEIR_DIRECTION_AUTO : direction};
    if (!edges)
        options.format = "adjacency";
    return import(context, path, options);
}

static bool matches(unsigned job, const weir_row *row, const char *text) {
    if (job == JOB_WCC || job == JOB_CDLP)
        return row->integer == integer(text);
    if (job == JOB_BFS)
        return (isinf(row->real) ? INT64_MAX : row->integer) == integer(text);
    double expected = strtod(text, NULL),
           tolerance = job == JOB_PAGERANK || job == JOB_LCC ? 1e-4 : 1e-12;
    return isinf(expected) ? row->real == expected
                           : fabs(row->real - expected) <= tolerance * expected;
}

START_TEST(graphalytics_references_are_matched) {
    const struct validation *validation = &validations[_i];
    weir_context *context = test_context((weir_context_options){0});
    weir_graph *graph = load(context, validation->input, validation->direction);
    const weir_row *rows = solve(graph, validation->job, validation->source,
                                 (weir_pagerank_options){.iterations = validation->iterations});
    char *text = read_file(data_path(test_format("graphalytics/%s", validation->output)), NULL);
    for (uint32_t vertex = 0; vertex < weir_graph_describe(graph)->vertices; vertex++) {
        char *line = strtok_r(NULL, "\n", &text), *value = NULL;
        REQUIRE(line && strtoull(line, &value, 10) == rows[vertex].id &&
                    matches(validation->job, &rows[vertex], value),
                "%s:%u: weir has %ju %.17g", validation->output, vertex + 1,
                (uintmax_t)rows[vertex].id, rows[vertex].real);
    }
    ck_assert_ptr_null(strtok_r(NULL, "\n", &text));
    weir_graph_close(graph);
    weir_context_free(context);
}
END_TEST

/* The algorithms of these are not built in, but their outputs have a line for each vertex. */
START_TEST(other_graphalytics_inputs_have_the_vertices_of_their_outputs) {
    const char *stems[] = {"cdlp/dir", "cdlp/undir", "lcc/dir", "lcc/undir"};
    weir_context *context = test_context((weir_context_options){0});
    for (size_t i = 0; i < LENGTH(stems); i++) {
        weir_graph *graph = load(context, test_format("%s-input", stems[i]),
                                 strstr(stems[i], "undir") ? WEIR_UNDIRECTED : WEIR_DIRECTED);
        char *text = read_file(data_path(test_format("graphalytics/%s-output", stems[i])), NULL);
        uint32_t lines = 0, index;
        for (char *line; (line = strtok_r(NULL, "\n", &text)); lines++)
            ASSERT_OK(weir_graph_find(graph, integer(line), &index, &error));
        ck_assert_uint_eq(weir_graph_describe(graph)->vertices, lines);
        weir_graph_close(graph);
    }
    weir_context_free(context);
}
END_TEST

/* The columns of expected.tsv. */
enum {
    FILE_NAME,
    IMPORT_FLAGS,
    DIRECTED,
    VERTICES,
    EDGES,
    SOURCE,
    REACHED,
    MAX_DEPTH,
    COMPONENTS,
    TOP_VERTEX,
    TOP_RANK,
    FARTHEST,
    COLUMNS
};

static weir_import_options options_of(char *flags) {
    weir_import_options options = {0};
    for (char *flag; (flag = strtok_r(NULL, " ", &flags));)
        if (strcmp(flag, "--undirected") == 0)
            options.build.direction = WEIR_UNDIRECTED;
        else if (strcmp(flag, "--columns") == 0)
            options.columns = strtok_r(NULL, " ", &flags);
        else
            ck_abort_msg("this test does not know the flag %s", flag);
    return options;
}

/* The greatest finite value. */
static double farthest(const weir_row *rows, uint32_t count) {
    double most = 0;
    for (const weir_row *row = rows; row < rows + count; row++)
        most = isfinite(row->real) ? MAX(most, row->real) : most;
    return most;
}

static void check_figures(char *const *figures) {
    weir_context *context = test_context((weir_context_options){0});
    weir_graph *graph =
        import(context, data_path(figures[FILE_NAME]), options_of(figures[IMPORT_FLAGS]));
    const weir_graph_info *info = weir_graph_describe(graph);
    ck_assert_str_eq(info->directed ? "yes" : "no", figures[DIRECTED]);
    ck_assert_uint_eq(info->vertices, integer(figures[VERTICES]));
    ck_assert_uint_eq(info->edges, integer(figures[EDGES]));

    uint64_t source;
    ASSERT_OK(weir_graph_parse_id(graph, figures[SOURCE], &source, &error));
    weir_pagerank_options ranking = {.tolerance = 1e-12, .max_iterations = 1000};
    const weir_row *hops = solve(graph, JOB_BFS, source, ranking);
    const weir_row *labels = solve(graph, JOB_WCC, 0, ranking);
    const weir_row *ranks = solve(graph, JOB_PAGERANK, 0, ranking), *top = ranks;
    uint64_t reached = 0, components = 0;
    for (uint32_t vertex = 0; vertex < info->vertices; vertex++) {
        reached += isfinite(hops[vertex].real) != 0;
        components += labels[vertex].integer == labels[vertex].id;
        if (ranks[vertex].real > top->real)
            top = &ranks[vertex];
    }
    ck_assert_uint_eq(reached, integer(figures[REACHED]));
    ck_assert_double_eq(farthest(hops, info->vertices), strtod(figures[MAX_DEPTH], NULL));
    ck_assert_uint_eq(components, integer(figures[COMPONENTS]));
    ck_assert_double_eq_tol(top->real, strtod(figures[TOP_RANK], NULL), 1e-8 * top->real);

    char name[256];
    ASSERT_OK(weir_graph_name(graph, top->id, name, sizeof name, &error));
    if (*figures[TOP_VERTEX]) /* it is empty on a tie */
        ck_assert_str_eq(name, figures[TOP_VERTEX]);
    ck_assert_int_eq(info->weighted && info->lightest.weight >= 0, *figures[FARTHEST] != '\0');
    if (*figures[FARTHEST]) {
        double distance = farthest(solve(graph, JOB_SSSP, source, ranking), info->vertices);
        ck_assert_double_eq_tol(distance, strtod(figures[FARTHEST], NULL), 1e-8 * distance);
    }
    weir_graph_close(graph);
    weir_context_free(context);
}

/* Row `_i` of expected.tsv, whose header is row 0. */
START_TEST(figures_of_real_files_are_matched) {
    char *text = read_file(data_path("expected.tsv"), NULL), *line = NULL, *figures[COLUMNS];
    for (int row = 0; row <= _i; row++)
        line = strsep(&text, "\n");
    for (int column = 0; column < COLUMNS; column++)
        REQUIRE((figures[column] = strsep(&line, "\t")), "the row lacks column %d", column + 1);
    check_figures(figures);
}
END_TEST

/* The Laboratory for Web Algorithmics publishes these counts. The first line is that of the pages.
 */
START_TEST(a_real_crawl_in_webgraph_makes_the_store_of_its_text_form) {
    const char *stem = data_path("webgraph/cnr-2000");
    shell_output(test_format("gzip -dc '%s.graph-txt.gz' | awk 'NR > 1 { print NR - 2, $0 }' | "
                             "weir import - --format adjacency -o text.weir && "
                             "weir import '%s' --memory 8M -o bits.weir && cmp text.weir bits.weir",
                             stem, stem));
}
END_TEST

START_TEST(a_real_crawl_has_its_published_strong_components) {
    shell_output(
        test_format("weir import '%s' -o crawl.weir", data_path("webgraph/cnr-2000.graph")));
    weir_graph *graph =
        open_alone(test_path("crawl.weir"), (weir_context_options){.memory = (_i ? 8 : 64) * MIB});
    weir_result *components = NULL, *largest = NULL;
    uint64_t count = 0;
    ASSERT_OK(weir_scc(graph, &components, &error));
    ASSERT_OK(weir_result_top(components, 1, &largest, &count, &error));
    ck_assert_uint_eq(count, 100977);
    ck_assert_uint_eq(take_rows(largest, 1)->integer, 112023);
    weir_result_free(components);
    close_alone(graph);
}
END_TEST

/* With the header. It is at least 2, so that a missing or empty table fails a test. */
static int count_rows(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/expected.tsv", data_folder);
    FILE *table = fopen(path, "r");
    int rows = 0;
    for (char line[1024]; table && fgets(line, sizeof line, table);)
        rows++;
    if (table)
        fclose(table);
    return MAX(rows, 2);
}

Suite *test_suite(void) {
    data_folder = getenv("WEIR_TEST_DATA");
    if (!data_folder || data_folder[0] != '/')
        skip_suite("WEIR_TEST_DATA is not the absolute path of the reference graphs");
    TCase *tests = tcase_create("reference");
    tcase_add_loop_test(tests, graphalytics_references_are_matched, 0, LENGTH(validations));
    tcase_add_test(tests, other_graphalytics_inputs_have_the_vertices_of_their_outputs);
    tcase_add_loop_test(tests, figures_of_real_files_are_matched, 1, count_rows());
    tcase_add_test(tests, a_real_crawl_in_webgraph_makes_the_store_of_its_text_form);
    Suite *suite = suite_create("reference");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite),
                        a_real_crawl_has_its_published_strong_components, 0, 2);
    return suite;
}
