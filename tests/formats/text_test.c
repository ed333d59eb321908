/* Where a text is cut into chunks. */
#include "source.h"
#include "tables.h"
#include "tokenizer.h"

static weir_status log_chunk(void *data, unsigned worker, text_chunk chunk, weir_error *error) {
    (void)worker, (void)error;
    char **log = data;
    *log = test_format("%s%d:%d%s ", *log, (int)chunk.line, (int)(chunk.end - chunk.next),
                       chunk.continues ? ">" : "");
    return WEIR_OK;
}

/* "LINE:BYTES " for each chunk, or else the failure. With no separator, lines may be long. */
static const char *chunks_of(const char *content, char separator) {
    source *top = NULL;
    text_file text;
    ASSERT_OK(source_open(&top, tables_context, write_file("file", content), "file", &error));
    ASSERT_OK(text_open(&text, top, "file", &error));
    text.end_of_rows = separator ? tokenizer_end_of_rows : NULL;
    text.long_lines = separator == 0;
    text.separator = separator;
    const char *log = "";
    weir_error error;
    if (text_visit(&text, 1, log_chunk, &log, &error) != WEIR_OK)
        log = test_format("%s", error.message);
    arena_release(&text.arena);
    source_close(top, NULL);
    return log;
}

START_TEST(a_chunk_ends_outside_quoted_fields) {
    const int chunk = TEXT_CHUNK;
    const char *open[] = {"a, \"b\"\"\n", "\"a\",\"b,\n"}, *closed[] = {"a,b\"c,d\n", "# a,\"bc\n"};
    for (size_t i = 0; i < 2; i++) {
        ck_assert_str_eq(chunks_of(test_format("%*s\n%sxyz\"\n", chunk - 11, "", open[i]), ','),
                         "1:262134 2:13 ");
        ck_assert_str_eq(chunks_of(test_format("%*s\n%sxyz\"\n", chunk - 11, "", closed[i]), ','),
                         "1:262142 3:5 ");
    }
    ck_assert_str_eq(chunks_of(test_format("a,b\nc,\"d\n%*s\n", chunk, ""), ','),
                     "file:2: a quote that opens in this row is not closed within 256 KiB");
}
END_TEST

START_TEST(a_long_line_comes_in_pieces_and_always_ends) {
    const int chunk = TEXT_CHUNK;
    ck_assert_str_eq(chunks_of(test_format("1\n%*s1234\n5\n", chunk - 2, ""), 0),
                     "1:2 2:262142> 2:7 ");
    ck_assert_str_eq(chunks_of(test_format("%*s", chunk, ""), 0), "1:262144> 1:1 ");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("text");
    TCase *all = tcase_create("all");
    tcase_add_checked_fixture(all, tables_set_up, tables_tear_down);
    tcase_add_test(all, a_chunk_ends_outside_quoted_fields);
    tcase_add_test(all, a_long_line_comes_in_pieces_and_always_ends);
    suite_add_tcase(suite, all);
    return suite;
}
