/* A programmer's ordinary mistakes and surprises get an error, or what was meant. */
#include "fixture.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const uint64_t sources[] = {10, 20}, targets[] = {20, 30};

static weir_graph *build_chain(void) {
    weir_graph *graph = NULL;
    ASSERT_OK(weir_build(test_context((weir_context_options){0}), sources, targets, NULL,
                         LENGTH(sources), NULL, &(weir_build_options){.order = WEIR_ORDER_INPUT},
                         &graph, &error));
    return graph;
}

START_TEST(an_output_stays_in_the_folder_where_it_was_started) {
    weir_context *context = test_context((weir_context_options){0});
    weir_output *output = NULL;
    ck_assert(chdir(test_folder()) == 0 && mkdir("other", 0777) == 0);
    write_file("other/file", "mine");
    ASSERT_OK(weir_output_create(context, "file", &output, &error));
    ASSERT_OK(weir_output_text(output, "weir's", 6, &error));
    ck_assert_int_eq(chdir("other"), 0);
    ASSERT_OK(weir_output_commit(output, &error));
    ck_assert_str_eq(read_file("file", NULL), "weir's");
    ck_assert_str_eq(read_file("other/file", NULL), "mine");
    weir_output_free(output);
    weir_context_free(context);
}
END_TEST

START_TEST(an_empty_folder_name_is_not_the_root) {
    weir_context *context = NULL;
    ASSERT_FAILS(weir_context_create(&(weir_context_options){.scratch = ""}, &context, &error),
                 WEIR_BAD_ARGUMENT, "empty");
}
END_TEST

static bool start(weir_vertex *vertex, uint64_t *state) {
    return (*state = vertex->index) > 0;
}

static bool apply(weir_vertex *vertex, uint64_t *state, int32_t message) {
    return (*state = (uint64_t)message) > vertex->index;
}

static int32_t send(weir_vertex *vertex, const uint64_t *state) {
    return (int32_t)(*state - vertex->round);
}

WEIR_VERTEX_PHASE(signed_phase, NULL, int, uint64_t, int32_t, start, apply, send)

START_TEST(signed_messages_are_not_taken_for_unsigned) {
    weir_graph *graph = build_chain();
    weir_result *result = NULL;
    weir_program program = {"signed", &signed_phase, .reduce = WEIR_MIN, .kind = WEIR_COUNTS};
    ASSERT_FAILS(weir_run(graph, &program, &result, &error), WEIR_BAD_ARGUMENT, "unsigned");
    close_alone(graph);
}
END_TEST

START_TEST(an_id_in_place_of_a_position_is_refused) {
    weir_graph *graph = build_chain();
    weir_result *result = NULL, *path = NULL;
    weir_row rows[3];
    ASSERT_OK(result_blank(graph, _i ? WEIR_HOPS : WEIR_GROUPS, _i, &result, &error));
    entry_array *array = _i ? result->parents.entries : result->values.entries;
    ((uint32_t *)array_entries(array))[1] = 10;
    ASSERT_FAILS(weir_result_find(result, 20, rows, &error), WEIR_BAD_ARGUMENT, "position");
    ASSERT_FAILS(weir_result_read(result, 0, 3, rows, &error), WEIR_BAD_ARGUMENT, "position");
    ASSERT_FAILS(_i ? weir_result_path(result, 20, true, &path, &error)
                    : weir_result_top(result, 3, &path, NULL, &error),
                 WEIR_BAD_ARGUMENT, "position");
    weir_result_free(result);
    close_alone(graph);
}
END_TEST

START_TEST(a_vertex_with_no_parent_is_its_own) {
    weir_graph *graph = build_chain();
    weir_result *hops = NULL;
    weir_row row;
    ASSERT_OK(
        weir_bfs(graph, &(weir_search_options){.source = 20, .parents = true}, &hops, &error));
    ASSERT_OK(weir_result_find(hops, 10, &row, &error));
    const weir_row *rows = take_rows(hops, 3);
    ck_assert(row.parent == 10 && rows[0].parent == 10 && rows[1].parent == 20 &&
              rows[2].parent == 20);
    close_alone(graph);
}
END_TEST

/* A square has four sides, and one vertex none. */
START_TEST(a_generator_stops_at_its_last_edge) {
    uint64_t ends[2][8];
    weir_generator grid = {.shape = WEIR_GRID};
    ck_assert_uint_eq(weir_generate(&grid, 0, 1, ends[0], ends[1], NULL), 0);
    grid.scale = 2;
    ck_assert_uint_eq(weir_generate(&grid, 1, 8, ends[0], ends[1], NULL), 3);
    ck_assert_uint_eq(weir_generate(&grid, 5, 8, ends[0], ends[1], NULL), 0);
    ck_assert_uint_eq(weir_generator_edges(&(weir_generator){.scale = 1}), 32);
}
END_TEST

/* As after a daemon has dropped its privileges. The second replaces the first. */
START_TEST(an_output_can_be_written_in_a_folder_that_no_path_reaches) {
    ck_assert(chdir(test_folder()) == 0 && mkdir("outer", 0700) == 0 &&
              mkdir("outer/inner", 0) == 0);
    ck_assert(chmod("outer/inner", 0777) == 0 && chdir("outer/inner") == 0 && chmod("..", 0) == 0);
    uid_t user = geteuid();
    ck_assert(user != 0 || seteuid(65534) == 0);
    weir_context *context = test_context((weir_context_options){0});
    weir_status status = WEIR_OK;
    for (int i = 0; i < 2 && status == WEIR_OK; i++) {
        weir_output *output = NULL;
        status = weir_output_create(context, "file", &output, NULL);
        status = status == WEIR_OK ? weir_output_commit(output, NULL) : status;
        weir_output_free(output);
    }
    weir_context_free(context);
    ck_assert(seteuid(user) == 0 && chmod("..", 0700) == 0);
    ck_assert(status == WEIR_OK && access("file", F_OK) == 0);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("mistakes");
    TCase *tests = tcase_create("mistakes");
    tcase_add_test(tests, an_output_stays_in_the_folder_where_it_was_started);
    tcase_add_test(tests, an_empty_folder_name_is_not_the_root);
    tcase_add_test(tests, signed_messages_are_not_taken_for_unsigned);
    tcase_add_loop_test(tests, an_id_in_place_of_a_position_is_refused, 0, 2);
    tcase_add_test(tests, a_vertex_with_no_parent_is_its_own);
    tcase_add_test(tests, a_generator_stops_at_its_last_edge);
    tcase_add_test(tests, an_output_can_be_written_in_a_folder_that_no_path_reaches);
    suite_add_tcase(suite, tests);
    return suite;
}
