/* --encoding, and what is said when it is missing or wrong. */
#include "command.h"

#define ROADS "source,target\nZ\xfcrich,Bern\n" /* in windows-1252 */

START_TEST(every_text_file_of_a_command_is_converted) {
    write_file("g", ROADS);
    write_file("v", "id\nGen\xe8ve\n");
    write_file("l", "Z\xfcrich\t5 \x80\n");
    write_file("p", "Z\xfcrich\n");
    ck_assert_str_eq(shell_output("gzip <g | weir bfs - --vertices v --source Zürich --labels l "
                                  "--encoding windows-1252 --save s"),
                     "Bern\t1\t\nGenève\tinf\t\nZürich\t0\t5 €\n");
    ck_assert_str_eq(shell_output("weir pagerank s --personalize p --damping 0 --top 1 --labels l "
                                  "--encoding windows-1252"),
                     "Zürich\t1\t5 €\n");
    shell_expect("weir wcc s --encoding windows-1252", 2, "--encoding is for importing");
}
END_TEST

/* Shift JIS has trailing bytes in ASCII, and a reader of windows-1258 holds back its last letter.
 */
static const struct {
    const char *encoding, *id;
} encodings[] = {{"UTF-16", "𝔸"},     {"UTF-16BE", "é"},     {"UTF-32", "é"},       {"UTF-8", "é"},
                 {"SHIFT_JIS", "表"}, {"ISO-2022-JP", "表"}, {"WINDOWS-1258", "ea"}};

START_TEST(text_of_many_blocks_is_converted_to_its_last_letter) {
    const char *encoding = encodings[_i].encoding, *id = encodings[_i].id;
    shell_output(
        test_format("{ echo source,target; seq 30000 | sed 's/.*/&%s,%s/'; printf x,x%s; } "
                    ">g && iconv -f UTF-8 -t %s g >h && weir import g -o s && "
                    "weir import h --encoding %s -o t && cmp s t",
                    id, id, id, encoding, encoding));
}
END_TEST

START_TEST(a_byte_order_mark_is_no_part_of_an_id) {
    write_bytes("g",
                "\xff\xfe"
                "1\0 \0"
                "2\0",
                8);
    ck_assert_str_eq(shell_output("weir wcc g --encoding UTF-16LE"), "1\t1\n2\t1\n");
    write_file("g", "\xef\xbb\xbf"
                    "1 2");
    ck_assert_str_eq(shell_output("weir wcc g --encoding latin1"), "1\t1\n2\t1\n");
}
END_TEST

START_TEST(an_invalid_byte_is_placed_and_an_unknown_name_refused) {
    write_file("g", ROADS "Bern,\x81\n");
    shell_expect("weir wcc g --encoding windows-1252", 1,
                 "g:3: the windows-1252 text has an invalid");
    shell_expect("weir wcc g --encoding UTF-8", 1, "g:2: the UTF-8 text has an invalid byte");
    shell_expect("weir wcc absent --encoding klingon", 2, "unknown encoding \"klingon\"");
    weir_context *context;
    ASSERT_FAILS(weir_context_create(&(weir_context_options){.encoding = ""}, &context, &error),
                 WEIR_BAD_ARGUMENT, "`encoding` is empty");
}
END_TEST

START_TEST(a_miss_says_that_the_ids_are_not_utf_8_only_if_so) {
    write_file("g", ROADS);
    shell_output("seq 5000 | sed 's/.*/Z&,Zz&/' >>g");
    const char *words =
        "the source \"Zürich\" is not in the graph, whose ids are not UTF-8 (import "
        "its file with --encoding";
    shell_expect("weir bfs g --source Zürich --save s", 1, words);
    shell_expect("weir bfs s --source Zürich", 1, words);
    shell_expect("weir bfs g --source Zürch --encoding latin1", 1, "is not in the graph\n");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("encoding");
    TCase *all = tcase_create("all");
    tcase_add_test(all, every_text_file_of_a_command_is_converted);
    tcase_add_loop_test(all, text_of_many_blocks_is_converted_to_its_last_letter, 0,
                        LENGTH(encodings));
    tcase_add_test(all, a_byte_order_mark_is_no_part_of_an_id);
    tcase_add_test(all, an_invalid_byte_is_placed_and_an_unknown_name_refused);
    tcase_add_test(all, a_miss_says_that_the_ids_are_not_utf_8_only_if_so);
    suite_add_tcase(suite, all);
    return suite;
}
