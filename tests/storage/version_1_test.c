/* Stores of format version 1, which every later release must open and answer from.
 *
 * THE FILES IN version-1/ ARE NEVER REGENERATED OR EDITED. If this fails, the code has broken the
 * stores that users have. A new format version gets a folder of its own beside this one.
 *
 * NAME.weir.xz is the store that weir made of NAME.edges. NAME.results has, for each vertex
 * with an edge, its id, its rank after ten iterations, its hops and distance from the first edge's
 * source, and its component. Text ids begin with their positions. */
#include "command.h"
#include "fixture.h"

#include <archive.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define FOLDER WEIR_SOURCE_DIR "/tests/storage/version-1/"

static const struct kept {
    const char *name;
    weir_build_options options;
    uint32_t listed; /* the ids below this are vertices too */
} kept_stores[] = {
    /* Unweighted, with consecutive ids. */
    {"plain", .options = {.order = WEIR_ORDER_DEGREE}},
    /* Eight shards, 4-byte ids, and integer weights of each width. */
    {"roads", .options = {.direction = WEIR_UNDIRECTED, .order = WEIR_ORDER_METIS}},
    /* A row in two shards, full pieces, a list in two pages, 8-byte ids and weights. */
    {"hub", .options = {.duplicates = WEIR_DUPLICATES_KEEP, .order = WEIR_ORDER_DEGREE}},
    {"names", .options = {.direction = WEIR_UNDIRECTED,
                          .drop_loops = true,
                          .duplicates = WEIR_DUPLICATES_SUM,
                          .order = WEIR_ORDER_INPUT}},
    /* Three ranges of sources, and weights that are floats. */
    {"wide", {.order = WEIR_ORDER_INPUT}, 140000},
};

static const char *unpack(const char *name) {
    const char *path = test_path("graph.weir");
    int descriptor = open(path, O_WRONLY | O_CREAT, 0600);
    struct archive *packed = archive_read_new();
    struct archive_entry *entry = NULL;
    archive_read_support_filter_xz(packed);
    archive_read_support_format_raw(packed);
    ck_assert_msg(archive_read_open_filename(packed, test_format(FOLDER "%s.weir.xz", name),
                                             64 * KIB) == ARCHIVE_OK &&
                      archive_read_next_header(packed, &entry) == ARCHIVE_OK &&
                      archive_read_data_into_fd(packed, descriptor) == ARCHIVE_OK,
                  "%s", archive_error_string(packed));
    archive_read_free(packed);
    close(descriptor);
    return path;
}

/* The next id of a line, which must be spelt as the graph spells it. */
static uint64_t take_id(weir_graph *graph, char **line) {
    const char *text = strsep(line, "\t");
    char name[64];
    uint64_t id = strtoull(text, NULL, 10);
    ASSERT_OK(weir_graph_name(graph, id, name, sizeof name, &error));
    ck_assert_str_eq(name, text);
    return id;
}

static sample read_edges(weir_graph *graph, const struct kept *kept, char *text) {
    size_t most = strlen(text);
    sample read = {.sources = test_allocate(most, sizeof(uint64_t)),
                   .targets = test_allocate(most, sizeof(uint64_t)),
                   .listed = kept->listed,
                   .vertices = test_allocate(kept->listed, sizeof(uint64_t)),
                   .options = kept->options};
    double *weights = test_allocate(most, sizeof *weights);
    for (char *line; (line = strsep(&text, "\n"));) {
        if (*line < '0' || *line > '9')
            continue;
        read.sources[read.edges] = take_id(graph, &line);
        read.targets[read.edges] = take_id(graph, &line);
        read.weights = line ? weights : NULL;
        weights[read.edges++] = line ? strtod(line, NULL) : 1;
    }
    for (uint32_t id = 0; id < kept->listed; id++)
        read.vertices[id] = id;
    return read;
}

static void check_export(weir_graph *graph, const struct kept *kept, const plain_graph *plain) {
    sample exported =
        read_edges(graph, kept, test_format("%s", shell_output("weir export graph.weir")));
    plain_graph again = plain_build(&exported);
    ck_assert_uint_eq(exported.edges, plain->edges);
    ck_assert_uint_eq(again.vertices, plain->vertices);
    ck_assert_int_eq(memcmp(again.ids, plain->ids, plain->vertices * sizeof *plain->ids), 0);
    ck_assert_uint_eq(again.arc_count, plain->arc_count);
    ck_assert_int_eq(memcmp(again.arcs, plain->arcs, plain->arc_count * sizeof *plain->arcs), 0);
}

typedef struct answers {
    weir_row *ranks, *hops, *distances, *components;
} answers;

static answers check_against_plain(weir_graph *graph, const plain_graph *plain, uint64_t source) {
    const weir_pagerank_options ranking = {.damping = 0.85, .iterations = 10};
    weir_result *result = NULL;
    answers got;
    ASSERT_OK(weir_pagerank(graph, &ranking, &result, NULL, &error));
    got.ranks = take_rows(result, plain->vertices);
    ASSERT_OK(job_run(graph, JOB_BFS, source, &result, &error));
    got.hops = take_rows(result, plain->vertices);
    ASSERT_OK(job_run(graph, JOB_SSSP, source, &result, &error));
    got.distances = take_rows(result, plain->vertices);
    ASSERT_OK(job_run(graph, JOB_WCC, source, &result, &error));
    got.components = take_rows(result, plain->vertices);

    const double *ranks = plain_pagerank(plain, &ranking, &(double){0}, &(uint32_t){0});
    const double *hops = plain_hops(plain, plain_position(plain, source));
    const double *distances = plain_distances(plain, plain_position(plain, source));
    const uint32_t *components = plain_components(plain);
    for (uint32_t i = 0; i < plain->vertices; i++)
        REQUIRE(got.ranks[i].id == plain->ids[i] && fabs(got.ranks[i].real / ranks[i] - 1) < 1e-9 &&
                    got.hops[i].real == hops[i] && got.distances[i].real == distances[i] &&
                    got.components[i].integer == plain->ids[components[i]],
                "the vertex at position %u has a wrong answer", i);
    return got;
}

/* These need arcs that such a store lacks. */
static void check_derived(weir_graph *graph, const plain_graph *plain, uint64_t source) {
    weir_result *result = NULL;
    ASSERT_OK(weir_scc(graph, &result, &error));
    const weir_row *components = take_rows(result, plain->vertices);
    ASSERT_OK(weir_kcore(graph, &result, &error));
    const weir_row *cores = take_rows(result, plain->vertices);
    ASSERT_OK(
        weir_sssp(graph, &(weir_search_options){source, .along = WEIR_IN_ARCS}, &result, &error));
    const weir_row *backwards = take_rows(result, plain->vertices);

    const plain_graph reversed = plain_along(plain, WEIR_IN_ARCS);
    const double *distances = plain_distances(&reversed, plain_position(plain, source));
    const double *core_numbers = plain_cores(plain);
    const uint32_t *labels = plain_strong_components(plain);
    for (uint32_t i = 0; i < plain->vertices; i++)
        REQUIRE(components[i].integer == plain->ids[labels[i]] &&
                    cores[i].real == core_numbers[i] && backwards[i].real == distances[i],
                "the vertex at position %u has a wrong answer", i);
}

/* Both draw on positions, which a derived store does not have. */
static void check_estimates(weir_graph *graph, sample edges) {
    fixture today = fixture_open(edges);
    weir_graph *graphs[] = {graph, today.graph};
    const weir_row *harmonic[2], *between[2];
    weir_betweenness_options sampling = {.samples = 9};
    for (size_t i = 0; i < LENGTH(graphs); i++) {
        weir_result *result = NULL;
        ASSERT_OK(
            weir_harmonic(graphs[i], &(weir_harmonic_options){.registers = 8}, &result, &error));
        harmonic[i] = take_rows(result, today.plain.vertices);
        ASSERT_OK(weir_betweenness(graphs[i], &sampling, &result, &error));
        between[i] = take_rows(result, today.plain.vertices);
    }
    for (uint32_t i = 0; i < today.plain.vertices; i++)
        REQUIRE(harmonic[0][i].real == harmonic[1][i].real &&
                    fabs(between[0][i].real - between[1][i].real) <= 1e-12 * between[1][i].real,
                "the vertex at position %u has another estimate in today's store", i);
    fixture_close(&today);
}

static void check_against_kept(weir_graph *graph, const plain_graph *plain, answers got,
                               char *text) {
    ck_assert(*text);
    for (char *line; *(line = strsep(&text, "\n"));) {
        uint32_t i = plain_position(plain, take_id(graph, &line));
        ck_assert_double_eq_tol(got.ranks[i].real / strtod(strsep(&line, "\t"), NULL), 1, 1e-9);
        ck_assert_double_eq(got.hops[i].real, strtod(strsep(&line, "\t"), NULL));
        ck_assert_double_eq(got.distances[i].real, strtod(strsep(&line, "\t"), NULL));
        ck_assert_uint_eq(got.components[i].integer, take_id(graph, &line));
    }
}

START_TEST(a_kept_store_opens_verifies_exports_and_gives_its_results) {
    const struct kept *kept = &kept_stores[_i];
    weir_graph *graph = open_alone(unpack(kept->name), (weir_context_options){0});
    ASSERT_OK(weir_graph_verify(graph, &error));
    sample edges =
        read_edges(graph, kept, read_file(test_format(FOLDER "%s.edges", kept->name), NULL));
    plain_graph plain = plain_build(&edges);
    const weir_graph_info *info = weir_graph_describe(graph);
    ck_assert_uint_eq(info->format_version, 1);
    ck_assert(info->directed == plain.directed && info->weighted == plain.weighted &&
              info->order == kept->options.order && info->duplicates == kept->options.duplicates);
    ck_assert(info->edges == plain.edges && info->loops == plain.loops &&
              info->loops_dropped == plain.loops_dropped && info->repeats == plain.repeats);
    ck_assert(info->in_list_bytes == 0 && info->heaviest == (plain.weighted ? INFINITY : 1));
    check_export(graph, kept, &plain);
    check_derived(graph, &plain, edges.targets[0]);
    check_estimates(graph, edges);
    check_against_kept(graph, &plain, check_against_plain(graph, &plain, edges.sources[0]),
                       read_file(test_format(FOLDER "%s.results", kept->name), NULL));
    close_alone(graph);
}
END_TEST

/* These take rows from a copy, and positions from the store itself. */
START_TEST(neighbourhoods_are_those_of_the_upgraded_store) {
    unpack(kept_stores[_i].name);
    shell_output("weir import graph.weir -o new.weir --quiet");
    const char *command = "g=%s.weir; for name in triangles lcc cdlp 'degree --direction both'; do "
                          "weir $name $g --memory 8M; done && weir degree $g --top 20 | "
                          "weir subgraph $g --keep - -o part.weir && weir export part.weir";
    ck_assert_str_eq(shell_output(test_format(command, "graph")),
                     shell_output(test_format(command, "new")));
}
END_TEST

/* The moves follow the order. This store is directed, so its in-lists come from a copy. */
START_TEST(leiden_finds_what_it_does_in_an_upgraded_store_of_the_same_order) {
    unpack("hub");
    shell_output("weir import graph.weir -o new.weir --order degree --quiet");
    ck_assert_str_eq(shell_output("weir leiden graph.weir --weighted"),
                     shell_output("weir leiden new.weir --weighted"));
}
END_TEST

/* Only the order and the size of shards are chosen afresh. */
START_TEST(an_upgrade_in_place_loses_nothing) {
    const struct kept *kept = &kept_stores[_i];
    weir_graph *graph = open_alone(unpack(kept->name), (weir_context_options){0});
    const weir_graph_info old = *weir_graph_describe(graph);
    close_alone(graph);
    const char *listing = "weir export graph.weir --save-vertices ids | sort && cat ids";
    const char *before = shell_output(listing);
    shell_expect("weir import graph.weir -o graph.weir --memory 8M", 0,
                 "a store of format version 1");
    ck_assert_str_eq(shell_output(listing), before);

    graph = open_alone(test_path("graph.weir"), (weir_context_options){0});
    ASSERT_OK(weir_graph_verify(graph, &error));
    const weir_graph_info *info = weir_graph_describe(graph);
    ck_assert_uint_eq(info->format_version, 2);
    ck_assert(info->named == old.named && info->directed == old.directed &&
              info->weighted == old.weighted && info->duplicates == old.duplicates);
    ck_assert(info->vertices == old.vertices && info->edges == old.edges &&
              info->loops == old.loops && info->loops_dropped == old.loops_dropped &&
              info->repeats == old.repeats);
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("version 1");
    tcase_add_loop_test(tests, a_kept_store_opens_verifies_exports_and_gives_its_results, 0,
                        LENGTH(kept_stores));
    tcase_add_loop_test(tests, an_upgrade_in_place_loses_nothing, 0, LENGTH(kept_stores));
    tcase_add_loop_test(tests, neighbourhoods_are_those_of_the_upgraded_store, 0,
                        LENGTH(kept_stores));
    tcase_add_test(tests, leiden_finds_what_it_does_in_an_upgraded_store_of_the_same_order);
    Suite *suite = suite_create("version 1");
    suite_add_tcase(suite, tests);
    return suite;
}
