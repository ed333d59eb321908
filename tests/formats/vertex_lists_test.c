/* Lists of vertices, of inputs and of labels. */
#include "tables.h"

#include <stdio.h>

#define NUMBERS "7 9\n1 3\n"
#define NAMES "source\ttarget\nNew York\tNew\nSmith, J.\t#tag\nid\t\" pad\"\n"

static const struct {
    const char *list, *vertices;
} vertex_lists[] = {
    {"1\n9\n7", "1|2|7|9|"},
    {"Towns\r\nId,Label\r\n9,\"Rome, Italy\"\r\n# c\r\n7,Bari\r\n", "1|2|7|9|"},
    {"9 New York\n7 Ulm\n", "1|2|7|9|"},
    {"town\n9\n7\n", "1|2|7|9|"},
    {"Label;Id\nRome;9\nBari;7\n", "1|2|7|9|"},
    {"New York\nSmith, J.\n3\n", "1|2|3|New York|Smith, J.|"},
    {"id\nDoe, K.\nSmith, J.\n", "1|2|Doe, K.|Smith, J.|"},
    {"a,first\nb,second\n", "1|2|a|b|"},
    {",town\n0,9\n1,7\n", "1|2|7|9|"},
    {"user_id,name\n9,Ann\n7,Bo\n", "1|2|7|9|"},
    {"\"x\"\n\"1\" 9\n\"2\" 7\n", "1|2|7|9|"},
    {"id\n9.0\n7e0\n", "1|2|7|9|"},
    {"edge\nnode\npath\n", "1|2|edge|node|path|"},
};

START_TEST(a_list_of_vertices_adds_its_ids) {
    weir_import_options options = {
        .vertices = {(const char *[]){write_file("vertices", vertex_lists[_i].list)}, 1}};
    weir_graph *graph = tables_graph_of("1 2\n", &options);
    const char *names = "";
    for (uint32_t position = 0; position < weir_graph_describe(graph)->vertices; position++)
        names = test_format("%s%s|", names, tables_name(graph, position));
    ck_assert_str_eq(names, vertex_lists[_i].vertices);
    weir_graph_close(graph);
}
END_TEST

typedef struct list_case {
    const char *graph, *list, *expected;
} list_case;

static const list_case input_lists[] = {
    {NUMBERS, "9\n7\t0.5\n", "9=1|7=0.5|"},
    {NUMBERS, "# seeds\n9\t1\n\n 7  0.5", "9=1|7=0.5|"},
    {NUMBERS, "9;1\r7;0,5\r", "9=1|7=0.5|"},
    {NUMBERS, "node,prior\n9\n7,0.5\n", "9=1|7=0.5|"},
    {NUMBERS, ",id,prior\n0,9.0,1\n1,7.0,0.5\n", "9=1|7=0.5|"},
    {NUMBERS, "Seeds\nWeight,Id\n1,9\n0.5,7\n", "9=1|7=0.5|"},
    {NAMES, "New York\nSmith, J.\t2\n#tag\n#note\n", "New York=1|Smith, J.=2|#tag=1|"},
    {NAMES, "New York 2\nNew 3\nSmith, J.,4\n", "New York=2|New=3|Smith, J.=4|"},
    {NAMES, "\"Smith, J.\",\"2\"\n pad\t3\n\" pad\"\n", "Smith, J.=2| pad=3| pad=1|"},
    {NAMES, "id\nNew\n", "id=1|New=1|"},
    {NAMES, "id\t2\nNew\t3\n", "id=2|New=3|"},
    {NAMES, "id,weight\n\"Smith, J.\",2\n", "Smith, J.=2|"},
};

START_TEST(inputs_keep_their_order_and_default_to_one) {
    weir_graph *graph = tables_graph_of(input_lists[_i].graph, NULL);
    weir_input *inputs;
    size_t count;
    ASSERT_OK(
        weir_read_inputs(graph, write_file("list", input_lists[_i].list), &inputs, &count, &error));
    const char *listed = "";
    for (size_t i = 0; i < count; i++) {
        char name[32];
        ASSERT_OK(weir_graph_name(graph, inputs[i].id, name, sizeof name, &error));
        listed = test_format("%s%s=%g|", listed, name, inputs[i].value);
    }
    ck_assert_str_eq(listed, input_lists[_i].expected);
    weir_free(tables_context, inputs);
    weir_graph_close(graph);
}
END_TEST

START_TEST(a_long_list_of_inputs_is_read_whole) {
    enum { COUNT = 100000 };
    char *text = test_allocate(COUNT, 16), *end = text;
    for (int i = 0; i < COUNT; i++)
        end += sprintf(end, "7\t%d\n", i);
    weir_graph *graph = tables_graph_of(NUMBERS, NULL);
    weir_input *inputs;
    size_t count;
    ASSERT_OK(weir_read_inputs(graph, write_file("list", text), &inputs, &count, &error));
    ck_assert_uint_eq(count, COUNT);
    for (size_t i = 0; i < count; i++)
        REQUIRE(inputs[i].id == 7 && inputs[i].value == (double)i, "input %zu", i);
    weir_free(tables_context, inputs);
    weir_graph_close(graph);
}
END_TEST

START_TEST(bad_inputs_are_refused) {
    const struct {
        const char *list;
        weir_status status;
        const char *words;
    } lists[] = {{"1\n3 -1\n", WEIR_BAD_INPUT, "list:2: value \"-1\" is negative"},
                 {"1 heavy\n", WEIR_BAD_INPUT, "list:1: value \"heavy\""},
                 {"1,2\n3,\n", WEIR_BAD_INPUT, "list:2: value \"\""},
                 {"1 2 3\n", WEIR_BAD_INPUT, "list:1: value \"2 3\""},
                 {"id,weight\n1,2,5\n", WEIR_BAD_INPUT, "list:2: \"1,2,5\" does not fit"},
                 {"id,age,score\n1,2,5\n", WEIR_BAD_INPUT, "more than one column that may be"},
                 {"Z\xfcrich\n", WEIR_BAD_INPUT, "is not UTF-8 (--encoding"},
                 {"# nothing\n", WEIR_BAD_INPUT, "lists no ids"},
                 {"1\n2\t5\n", WEIR_NOT_FOUND, "list:2: \"2\" is not a vertex"},
                 {"alice\n", WEIR_NOT_FOUND, "list:1: \"alice\" is not a vertex"}};
    weir_graph *graph = tables_graph_of(NUMBERS, NULL);
    for (size_t i = 0; i < LENGTH(lists); i++) {
        weir_input *inputs;
        size_t count;
        const char *path = write_file("list", lists[i].list);
        ASSERT_FAILS(weir_read_inputs(graph, path, &inputs, &count, &error), lists[i].status,
                     lists[i].words);
        ck_assert_ptr_null(inputs);
    }
    weir_graph_close(graph);
}
END_TEST

static const list_case label_lists[] = {
    {NUMBERS, "9\tRome, \"Italy\"\tEU\r\n7\t\"Bari\"\n1\t\n",
     "3=Rome, \"Italy\"\tEU|2=\"Bari\"|0=|"},
    {NUMBERS, "\"9\"\t\"Rome, \"\"Italy\"\"\"\n", "3=Rome, \"Italy\"|"},
    {NUMBERS, "9 New York\n7,\"a, b\"\n", "3=New York|2=a, b|"},
    {NUMBERS, "id\thost\n9\ta\tb\n", "3=a\tb|"},
    {NUMBERS, "Id,Label\n9,\"two\nlines\"\n7,Bari\n", "3=two\nlines|2=Bari|"},
    {NUMBERS, "Label;Size;Id\nRome;5;9\n", "3=Rome|"},
    {NAMES, "#tag\ta\nSmith, J.\tb c\n", "1=a|4=b c|"},
};

static weir_status keep_label(void *data, uint32_t position, const char *label, size_t length,
                              weir_error *error) {
    (void)error;
    const char **labels = data;
    *labels = test_format("%s%u=%.*s|", *labels, position, (int)length, label);
    return WEIR_OK;
}

START_TEST(a_label_is_the_rest_of_its_line_or_its_column) {
    weir_graph *graph = tables_graph_of(label_lists[_i].graph, NULL);
    const char *path = write_file("list", label_lists[_i].list), *labels = "";
    ASSERT_OK(weir_read_labels(graph, (weir_paths){&path, 1}, keep_label, &labels, &error));
    ck_assert_str_eq(labels, label_lists[_i].expected);
    weir_graph_close(graph);
}
END_TEST

START_TEST(labels_of_other_ids_are_counted_over_all_parts) {
    weir_graph *graph = tables_graph_of(NUMBERS, NULL);
    const char *paths[] = {write_file("one", "1\ta\n2\tb\n"), write_file("two", "8\tc\n9\td\n")};
    const char *labels = "";
    ASSERT_OK(weir_read_labels(graph, (weir_paths){paths, 2}, keep_label, &labels, &error));
    ck_assert_str_eq(labels, "0=a|3=d|");
    ck_assert_msg(strstr(tables_notes, "skipped 2 labels") && strstr(tables_notes, "one:2: \"2\""),
                  "the notes are: %s", tables_notes);
    write_file("one", "1\ta\n3\n");
    ASSERT_FAILS(weir_read_labels(graph, (weir_paths){paths, 1}, keep_label, &labels, &error),
                 WEIR_BAD_INPUT, "one:2: \"3\" has no label");
    write_file("one", "PAR1\x15\4");
    ASSERT_FAILS(weir_read_labels(graph, (weir_paths){paths, 1}, keep_label, &labels, &error),
                 WEIR_NOT_BUILT, "one: Parquet and Arrow files need PyArrow");
    weir_graph_close(graph);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("vertex lists");
    tcase_add_checked_fixture(tests, tables_set_up, tables_tear_down);
    tcase_add_loop_test(tests, a_list_of_vertices_adds_its_ids, 0, LENGTH(vertex_lists));
    tcase_add_loop_test(tests, inputs_keep_their_order_and_default_to_one, 0, LENGTH(input_lists));
    tcase_add_test(tests, a_long_list_of_inputs_is_read_whole);
    tcase_add_test(tests, bad_inputs_are_refused);
    tcase_add_loop_test(tests, a_label_is_the_rest_of_its_line_or_its_column, 0,
                        LENGTH(label_lists));
    tcase_add_test(tests, labels_of_other_ids_are_counted_over_all_parts);
    Suite *suite = suite_create("vertex lists");
    suite_add_tcase(suite, tests);
    return suite;
}
