/* A C caller's outputs cannot harm its inputs either, whichever is opened first. */
#include "fixture.h"

#include <stdio.h>

static weir_context *new_context(void) {
    return test_context((weir_context_options){0});
}

/* As an input, as a list of vertices, as a part in a folder, as standard input, as a companion. */
START_TEST(an_import_does_not_replace_its_input) {
    weir_context *context = new_context();
    const char *path = write_file("g.v", ""), *other = write_file("other", "3 4\n");
    const char *inputs[] = {path, other, test_folder(), "-", write_file("g.e", "1 2\n")};
    weir_import_options options = {.vertices = {&path, _i == 1}};
    ck_assert_ptr_nonnull(freopen(path, "r", stdin));
    ASSERT_FAILS(weir_import(context, &inputs[_i], 1, path, &options, NULL, &error),
                 WEIR_BAD_ARGUMENT, "would replace");
    ck_assert_str_eq(read_file(path, NULL), "");
    weir_context_free(context);
}
END_TEST

START_TEST(a_file_that_an_output_will_replace_is_not_read) {
    weir_context *context = new_context();
    const char *edges = write_file("g", "1 2\n"), *seeds = write_file("seeds", "1\n");
    weir_graph *graph = NULL;
    weir_output *output = NULL;
    weir_input *inputs = NULL;
    size_t count = 0;
    ASSERT_OK(weir_import(context, &edges, 1, NULL, NULL, &graph, &error));
    ASSERT_OK(weir_output_create(context, seeds, &output, &error));
    ASSERT_FAILS(weir_read_inputs(graph, seeds, &inputs, &count, &error), WEIR_BAD_ARGUMENT,
                 "is an input");
    ASSERT_OK(weir_output_text(output, "2\n", 2, &error));
    ASSERT_OK(weir_output_commit(output, &error));
    ASSERT_OK(weir_read_inputs(graph, seeds, &inputs, &count, &error));
    weir_free(context, inputs);
    weir_output_free(output);
    weir_graph_close(graph);
    weir_context_free(context);
}
END_TEST

START_TEST(only_a_store_replaces_an_open_store) {
    weir_context *context = new_context();
    const char *edges = write_file("g", "1 2\n"), *path = test_path("s");
    weir_graph *older = NULL, *newer = NULL;
    weir_output *output = NULL;
    ASSERT_OK(weir_import(context, &edges, 1, path, NULL, &older, &error));
    ASSERT_FAILS(weir_output_create(context, path, &output, &error), WEIR_BAD_ARGUMENT, "an input");
    ASSERT_OK(weir_import(context, &edges, 1, path, NULL, &newer, &error));
    weir_graph_close(newer);
    ASSERT_OK(weir_output_create(context, path, &output, &error));
    ASSERT_FAILS(weir_graph_open(context, path, &newer, &error), WEIR_BAD_ARGUMENT, "an input");
    weir_output_free(output);
    weir_graph_close(older);
    weir_context_free(context);
}
END_TEST

START_TEST(a_builder_replaces_nothing_but_a_store) {
    weir_context *context = new_context();
    weir_builder *builder = NULL;
    ASSERT_FAILS(weir_builder_create(context, write_file("notes", "x"), NULL, &builder, &error),
                 WEIR_BAD_ARGUMENT, "not a store");
    weir_context_free(context);
}
END_TEST

START_TEST(a_guard_lasts_until_it_is_freed) {
    weir_context *context = new_context();
    const char *folder = test_folder();
    weir_guard *guard = NULL;
    weir_output *output = NULL;
    ASSERT_OK(weir_guard_create(context, (weir_paths){&folder, 1}, &guard, &error));
    ASSERT_FAILS(weir_output_create(context, test_path("r"), &output, &error), WEIR_BAD_ARGUMENT,
                 "input folder");
    ASSERT_FAILS(weir_make_folder(context, test_path("d"), &error), WEIR_BAD_ARGUMENT,
                 "input folder");
    ck_assert_uint_eq(count_files(), 0);
    weir_guard_free(guard);
    ASSERT_OK(weir_make_folder(context, test_path("d"), &error));
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("guard");
    TCase *tests = tcase_create("guard");
    tcase_add_loop_test(tests, an_import_does_not_replace_its_input, 0, 5);
    tcase_add_test(tests, a_file_that_an_output_will_replace_is_not_read);
    tcase_add_test(tests, only_a_store_replaces_an_open_store);
    tcase_add_test(tests, a_builder_replaces_nothing_but_a_store);
    tcase_add_test(tests, a_guard_lasts_until_it_is_freed);
    suite_add_tcase(suite, tests);
    return suite;
}
