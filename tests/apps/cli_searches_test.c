/* The command's searches: the files of sources and pairs that they read, and the rows they write.
 */
#include "command.h"

#define ROADS "from,to,weight\nOslo,New York,2\nNew York,NA,0.5\nRome,NA,2.5\nup,down,1\n"

static const struct {
    const char *list, *options, *output;
} good[] = {
    {"", "--source Rome --source Oslo --within 2.5 --nearest --output-format csv",
     "id,distance,source\nNA,2.5,Oslo\nNew York,2,Oslo\nOslo,0,Oslo\nRome,0,Rome\n"},
    {"", "--source Rome --source up --nearest",
     "NA\t2.5\tRome\nNew York\tinf\t-\nOslo\tinf\t-\nRome\t0\tRome\ndown\t1\tup\nup\t0\tup\n"},
    {"New York\tbig\n", "--source Oslo --within 2 --parents --labels list",
     "New York\t2\tOslo\tbig\nOslo\t0\tOslo\t\n"},
    {"New York\t0.3\nRome\n", "--sources list --target NA", "New York\t0\nNA\t0.5\n"},
    {"rank,id,label\n1,Oslo,x\n", "--sources list --within 2 --top 5", "Oslo\t0\nNew York\t2\n"},
    {"Oslo,NA\nNA,Oslo\n\"New York\",New York\n", "--pairs list --output-format csv",
     "source,target,distance\nOslo,NA,2.5\nNA,Oslo,inf\nNew York,New York,0\n"},
    {"trip;target;source\r\n7;Oslo;Rome\r\n\r\n", "--pairs list --direction both",
     "Rome\tOslo\t5\n"},
    {"up down\nRome NA\n", "--pairs list --pairs - < list --output-format graphalytics",
     "up down 1\nRome NA 2.5\nup down 1\nRome NA 2.5\n"},
};

START_TEST(a_search_writes_the_rows_that_were_asked_for) {
    write_file("roads.csv", ROADS);
    write_file("list", good[_i].list);
    ck_assert_str_eq(shell_output(test_format("weir sssp roads.csv %s", good[_i].options)),
                     good[_i].output);
}
END_TEST

static const struct {
    const char *list, *option, *words;
} bad[] = {
    {"1\n9\n", "--sources", "list:2: \"9\" is not a vertex"},
    {"1,2,3\n", "--sources", "list:1: \"1,2,3\" has more than an id"},
    {"depot_id,osm_node\n1,3\n", "--sources", "in column \"depot_id\" or in \"osm_node\""},
    {"# none\n", "--sources", "lists no ids"},
    {"1 2\n2 9\n", "--pairs", "list:2: the target \"9\" is not a vertex"},
    {"1,2\n2,3\n3\n", "--pairs", "list:3: \"3\" has no target"},
    {"red,green,blue\n1,2,3\n3,1,2\n", "--pairs", "below the header `source,target`"},
    {"source,target\n", "--pairs", "lists no pairs"},
};

START_TEST(a_wrong_list_is_refused_with_its_line) {
    write_file("g.txt", "1 2\n2 3\n");
    write_file("list", bad[_i].list);
    shell_expect(test_format("weir bfs g.txt %s list", bad[_i].option), 1, bad[_i].words);
}
END_TEST

START_TEST(advice_on_pairs_names_no_option_of_an_import) {
    write_file("g.txt", "1 2\n2 3\n");
    shell_expect("seq 30 | awk '{ print $1, $1 % 3 + 1, $1 % 2 + 1 }' | weir bfs g.txt --pairs -",
                 1, "below the header `source,target`");
}
END_TEST

START_TEST(pairs_are_read_as_they_were_written) {
    write_file("g.tsv", "source\ttarget\n@ann\tC:\\temp\nC:\\temp\t\"Heroes\"\n");
    const char *pairs = test_format("weir bfs g.tsv --pairs g.tsv --output-format %s 2>/dev/null | "
                                    "weir bfs g.tsv --pairs -",
                                    _i ? "csv" : "tsv");
    ck_assert_str_eq(shell_output(pairs), "@ann\tC:\\\\temp\t1\nC:\\\\temp\t\"Heroes\"\t1\n");
}
END_TEST

START_TEST(a_report_has_the_columns_of_the_result) {
    write_file("g.txt", "1 2\n2 3\n");
    ASSERT_CONTAINS(shell_output("weir bfs g.txt --pairs g.txt --report -"), ">target<");
    ASSERT_CONTAINS(shell_output("weir bfs g.txt --source 1 --within 1 --nearest --report -"),
                    ">source<");
}
END_TEST

/* Under 8M the names are looked up, and written, in passes over scratch files. */
START_TEST(pairs_of_names_that_do_not_fit_the_budget_are_found) {
    shell_output("awk 'BEGIN { for (i = 0; i < 30000; i++) printf \"a%0120d,b%0120d\\n\", i, i }' "
                 "> g.csv && weir import g.csv -o g.weir");
    shell_output("awk 'NR % 7 == 0' g.csv | tac > list && "
                 "weir bfs g.weir --pairs list --memory 8M | tr '\\t' , > got && "
                 "sed 's/$/,1/' list | cmp - got");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("searches");
    tcase_add_loop_test(tests, a_search_writes_the_rows_that_were_asked_for, 0, LENGTH(good));
    tcase_add_loop_test(tests, a_wrong_list_is_refused_with_its_line, 0, LENGTH(bad));
    tcase_add_test(tests, advice_on_pairs_names_no_option_of_an_import);
    tcase_add_loop_test(tests, pairs_are_read_as_they_were_written, 0, 2);
    tcase_add_test(tests, a_report_has_the_columns_of_the_result);
    tcase_add_test(tests, pairs_of_names_that_do_not_fit_the_budget_are_found);
    Suite *suite = suite_create("cli_searches");
    suite_add_tcase(suite, tests);
    return suite;
}
