/* weir as a stranger's program meets it. */
#include "command.h"
#include "fixture.h"

#include <math.h>
#include <pthread.h>

/* Builds ./host from the public header and the shared library alone. */
static void compile(const char *compiler, const char *source) {
    shell_output(
        test_format("libraries=$(dirname '" WEIR_COMMAND "') && %s -pedantic -Wall -Wextra "
                    "-Wconversion -Werror -I'" WEIR_SOURCE_DIR "/include' '" WEIR_SOURCE_DIR
                    "/%s' -L\"$libraries\" -Wl,-rpath,\"$libraries\" -lweir -lm -pthread "
                    "-o host",
                    compiler, source));
}

START_TEST(the_embedding_example_is_c99_and_knows_its_town) {
    enum { STREETS = 24 }; /* in a town of 4 by 4 */
    uint64_t sources[STREETS], targets[STREETS];
    weir_generate(&(weir_generator){.shape = WEIR_GRID, .scale = 4}, 0, STREETS, sources, targets,
                  NULL);
    plain_graph town = plain_build(&(sample){.edges = STREETS,
                                             .sources = sources,
                                             .targets = targets,
                                             .options.direction = WEIR_UNDIRECTED});
    double residual = 0;
    const double *ranks =
        plain_pagerank(&town, &(weir_pagerank_options){0}, &residual, &(uint32_t){0});
    compile("cc -std=c99", "apps/examples/embedding.c");
    /* Crossing 6 is in row 1 and column 2, so it is 2 * 50 + 80 from the last corner. */
    ck_assert_str_eq(shell_output("./host 4 6"),
                     test_format("rank %.5g\nmetres to a depot 180\n"
                                 "50 m to 2\n80 m to 5\n80 m to 7\n50 m to 10\n",
                                 ranks[6]));
    ASSERT_CONTAINS(shell_run("./host 4 16").messages, "the built graph: vertex 16 is not in");
}
END_TEST

START_TEST(a_vertex_program_can_be_written_in_cplusplus) {
    compile("c++ -std=c++11 -Wshadow", "tests/api/host.cpp");
    ck_assert_str_eq(shell_output("./host"), "5:0 6:1 7:2 " WEIR_VERSION "\n");
}
END_TEST

static bool give_up_on_ranks(void *data, const char *stage, double fraction) {
    (void)data, (void)fraction;
    return strcmp(stage, "PageRank") == 0;
}

static void *rank_for_ever(void *graph) {
    weir_result *ranks = NULL;
    ASSERT_FAILS(weir_pagerank(graph, &(weir_pagerank_options){.iterations = UINT32_MAX}, &ranks,
                               NULL, &error),
                 WEIR_CANCELLED, "cancelled");
    return NULL;
}

START_TEST(the_progress_callback_cancels_its_own_call_and_no_other) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_GRID, .size = 400});
    weir_context *context = test_context((weir_context_options){.progress = give_up_on_ranks});
    weir_graph *graph = NULL;
    uint64_t before = 0, meanwhile = 0;
    pthread_t ranker;
    ASSERT_OK(sample_build(&sample, context, NULL, &graph, &error));
    ASSERT_OK(job_digest(graph, JOB_BFS, 0, &before, &error));
    ck_assert_int_eq(pthread_create(&ranker, NULL, rank_for_ever, graph), 0);
    do {
        ASSERT_OK(job_digest(graph, JOB_BFS, 0, &meanwhile, &error));
        REQUIRE(meanwhile == before, "the search has changed");
    } while (pthread_tryjoin_np(ranker, NULL) != 0);
    weir_graph_close(graph);
    weir_context_free(context);
}
END_TEST

START_TEST(a_build_that_fails_leaves_no_graph_and_no_file) {
    weir_context *context = test_context((weir_context_options){0});
    weir_graph *graph = (weir_graph *)context;
    const uint64_t ids[] = {1, 2};
    ASSERT_FAILS(weir_build(context, ids, ids, (double[]){1, NAN}, 2, test_path("a.weir"), NULL,
                            &graph, &error),
                 WEIR_BAD_INPUT, "edge 1");
    ck_assert(!graph && count_files() == 0);
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("host");
    TCase *tests = tcase_create("calls");
    tcase_add_test(tests, the_progress_callback_cancels_its_own_call_and_no_other);
    tcase_add_test(tests, a_build_that_fails_leaves_no_graph_and_no_file);
    suite_add_tcase(suite, tests);
    tests = add_exhaustive_case(suite); /* a plain program cannot load a sanitized library */
    tcase_add_test(tests, the_embedding_example_is_c99_and_knows_its_town);
    tcase_add_test(tests, a_vertex_program_can_be_written_in_cplusplus);
    return suite;
}
