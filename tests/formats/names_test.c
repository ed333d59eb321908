/* Text ids through the builder, against sorted plain strings. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static int compare_strings(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Distinct names, in byte order: short and long, with shared beginnings and bytes past ASCII. */
static const char **random_names(uint64_t *state, size_t *count) {
    const char *beginnings[] = {"", "x", "https://example.org/wiki/", "\xc3\xa9\t\"", "1234567"};
    const char **names = test_allocate(*count, sizeof *names);
    for (size_t i = 0; i < *count; i++)
        names[i] = test_format("%s%0*u", beginnings[random_below(state, LENGTH(beginnings))],
                               i % 500 ? 1 : (int)random_below(state, 60000),
                               (unsigned)random_below(state, 10 * *count));
    qsort(names, *count, sizeof *names, compare_strings);
    size_t distinct = 1;
    for (size_t i = 1; i < *count; i++)
        if (strcmp(names[i], names[distinct - 1]) != 0)
            names[distinct++] = names[i];
    *count = distinct;
    return names;
}

/* A path that visits the names from last to first. */
static weir_status build_path(const char **names, size_t count, weir_context_options options,
                              const char *path, weir_error *failure) {
    weir_context *context = NULL;
    weir_builder *builder = NULL;
    ASSERT_OK(weir_context_create(&options, &context, &error));
    ASSERT_OK(weir_builder_create(context, test_path(path), NULL, &builder, &error));
    ASSERT_OK(weir_builder_add_named(builder, names + 1, names, NULL, count - 1, &error));
    ASSERT_OK(weir_builder_add_named(builder, names, NULL, NULL, count, &error));
    weir_status status = weir_builder_finish(builder, NULL, failure);
    weir_builder_free(builder);
    weir_context_free(context);
    return status;
}

START_TEST(names_come_back_in_byte_order_with_their_edges) {
    uint64_t state = (uint64_t)_i;
    size_t count = (size_t)2 << 4 * _i;
    const char **names = random_names(&state, &count);
    ASSERT_OK(build_path(names, count, (weir_context_options){.threads = 3}, "store", &error));
    weir_context *context = NULL;
    weir_graph *graph = NULL;
    weir_result *hops = NULL;
    weir_search_options search = {0};
    weir_row *rows = test_allocate(count, sizeof *rows);
    ASSERT_OK(weir_context_create(NULL, &context, &error));
    ASSERT_OK(weir_graph_open(context, test_path("store"), &graph, &error));
    ck_assert(weir_graph_describe(graph)->named);
    ck_assert_uint_eq(weir_graph_describe(graph)->vertices, count);
    ASSERT_OK(weir_graph_verify(graph, &error));
    ASSERT_OK(weir_graph_parse_id(graph, names[count - 1], &search.source, &error));
    ASSERT_OK(weir_bfs(graph, &search, &hops, &error));
    ASSERT_OK(weir_result_read(hops, 0, count, rows, &error));
    char *name = test_allocate(WEIR_MAX_NAME + 1, 1);
    for (size_t i = 0; i < count; i += 1 + count / 200) {
        uint64_t id = 0;
        ASSERT_OK(weir_graph_name(graph, rows[i].id, name, WEIR_MAX_NAME + 1, &error));
        ASSERT_OK(weir_graph_parse_id(graph, names[i], &id, &error));
        REQUIRE(strcmp(name, names[i]) == 0 && id == i && rows[i].integer == count - 1 - i,
                "vertex %zu is wrong", i);
    }
    ASSERT_FAILS(weir_graph_parse_id(graph, "absent", &search.source, &error), WEIR_NOT_FOUND,
                 "absent");
    weir_result_free(hops);
    weir_graph_close(graph);
    weir_context_free(context);
}
END_TEST

START_TEST(the_least_budget_named_gives_the_same_store) {
    uint64_t state = 9;
    size_t count = 100000;
    const char **names = random_names(&state, &count);
    weir_error refusal = {0};
    ck_assert_int_eq(
        build_path(names, count, (weir_context_options){.memory = 1}, "tight", &refusal),
        WEIR_OVER_BUDGET);
    ck_assert_uint_le(refusal.least_memory, 8 * MIB); /* less than the names take */
    weir_context_options tight = {.memory = refusal.least_memory, .threads = 1};
    ASSERT_OK(build_path(names, count, tight, "tight", &error));
    ASSERT_OK(build_path(names, count, (weir_context_options){.threads = 4}, "ample", &error));
    size_t sizes[2] = {0};
    const char *stores[] = {read_file("tight", &sizes[0]), read_file("ample", &sizes[1])};
    ck_assert(sizes[0] == sizes[1] && memcmp(stores[0], stores[1], sizes[0]) == 0);
}
END_TEST

START_TEST(one_name_makes_the_numeric_ids_text) {
    weir_context *context = NULL;
    weir_builder *builder = NULL;
    weir_graph *graph = NULL;
    ASSERT_OK(weir_context_create(NULL, &context, &error));
    ASSERT_OK(weir_builder_create(context, NULL, NULL, &builder, &error));
    ASSERT_OK(
        weir_builder_add_edges(builder, (uint64_t[]){9, 7}, (uint64_t[]){10, 10}, NULL, 2, &error));
    ASSERT_OK(weir_builder_add_named(builder, (const char *[]){"007"}, (const char *[]){"10"},
                                     (double[]){-2}, 1, &error));
    ASSERT_OK(weir_builder_add_edges(builder, (uint64_t[]){UINT64_MAX}, (uint64_t[]){9}, NULL, 1,
                                     &error));
    ASSERT_OK(weir_builder_finish(builder, &graph, &error));
    const char *expected[] = {"007", "10", "18446744073709551615", "7", "9"};
    ck_assert_uint_eq(weir_graph_describe(graph)->vertices, LENGTH(expected));
    ck_assert_uint_eq(weir_graph_describe(graph)->largest_in_degree, 3);
    for (size_t i = 0; i < LENGTH(expected); i++) {
        char name[32];
        ASSERT_OK(weir_graph_name(graph, i, name, sizeof name, &error));
        ck_assert_str_eq(name, expected[i]);
    }
    weir_result *distances = NULL;
    ASSERT_FAILS(weir_sssp(graph, NULL, &distances, &error), WEIR_BAD_INPUT, "from 007 to 10");
    weir_graph_close(graph);
    weir_builder_free(builder);
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("names");
    tcase_add_loop_test(tests, names_come_back_in_byte_order_with_their_edges, 0, 5);
    tcase_add_test(tests, the_least_budget_named_gives_the_same_store);
    tcase_add_test(tests, one_name_makes_the_numeric_ids_text);
    Suite *suite = suite_create("names");
    suite_add_tcase(suite, tests);
    return suite;
}
