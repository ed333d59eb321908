/* What an algorithm's --report says, against the rows that the same command writes. */
#include "command.h"

#include <stdlib.h>

/* The page's body, with a space for each run of tags. */
static const char *page_text(void) {
    return shell_output("sed '1,/<main>/d' p.html | tr '\\n' ' ' | sed 's/<[^>]*>/ /g; s/  */ /g'");
}

static const char *report_of(const char *command) {
    shell_output(test_format("weir %s --report p.html", command));
    return page_text();
}

/* A triangle with a tail, a pair, and a vertex with only a loop. */
static void write_graph(void) {
    write_file("g", "1 2 1.5\n2 3 1\n3 1 1\n3 4 2\n5 6 1\n7 7 1\n");
}

static const struct {
    const char *command, *words[3];
} pages[] = {
    {"bfs g --source 1 --parents",
     {"BFS of g vertices 7 edges 6 directed yes", "reached 4 least 0 mean 1.5 greatest 3",
      "3 1 (14.3%) unreached 3 (42.9%) The nearest id hops parent 1 0 1 2 1 1 3 2 2 4 3 3 "}},
    {"sssp g --source 1 --target 4",
     {"&gt; weir sssp g --source 1 --target 4 --report p.html",
      "It has 3 edges, and a length of 4.5. id distance 1 0 2 1.5 3 2.5 4 4.5 "}},
    {"bfs g --source 1 --target 7", {"There is no path."}},
    {"wcc g --top 2",
     {"components 3 least 1 mean 2.33333 greatest 4 1 1 (33.3%) 2 1 (33.3%) 3 0 4 1 (33.3%)",
      "their component 1 1 (14.3%) 2 2 (28.6%) 3 0 4 4 (57.1%)", "component size 1 4 5 2 $"}},
    {"kcore g --top 4",
     {"by core", "0 1 (14.3%) 1 3 (42.9%) 2 3 (42.9%)", "id core 1 2 2 2 3 2 4 1 $"}},
    {"pagerank g --iterations 0", {"greatest 0.142857 0.142857 7 (100.0%) The highest"}}};

START_TEST(a_page_shows_the_run_the_distribution_and_the_best_rows) {
    write_graph();
    const char *text = test_format("%s$", report_of(pages[_i].command));
    for (size_t i = 0; i < LENGTH(pages->words) && pages[_i].words[i]; i++)
        ASSERT_CONTAINS(text, pages[_i].words[i]);
}
END_TEST

START_TEST(every_algorithm_has_a_page_and_the_same_rows) {
    write_graph();
    shell_output("weir import g -o g.weir; : >none; weir import none -o none.weir");
    const weir_algorithm *each;
    for (size_t number = 0; (each = weir_algorithm_at(number)); number++) {
        const char *command =
            test_format("%s g.weir %s", each->name, each->takes_search ? "--source 1" : "");
        ck_assert_str_eq(shell_output(test_format("weir %s --report p.html", command)),
                         shell_output(test_format("weir %s", command)));
        ASSERT_CONTAINS(page_text(), each->best);
        if (!each->takes_search)
            ASSERT_CONTAINS(report_of(test_format("%s none.weir", each->name)), "has no rows");
    }
}
END_TEST

START_TEST(piped_labels_reach_both_the_page_and_the_rows_and_stay_text) {
    write_file("g", "<i>\tb\nb\t\xff\n");
    const char *rows = shell_output("printf 'b\\t<script>&\\n<i>\\t%0500d\\n' 0 | weir bfs g "
                                    "--no-header --source '<i>' --labels - --report p.html");
    ASSERT_CONTAINS(rows, "0000\nb\t1\t<script>&\n");
    ASSERT_CONTAINS(page_text(), "0000… b 1 &lt;script&gt;&amp; \\xff 2 ");
    ASSERT_CONTAINS(page_text(), "--source &#39;&lt;i&gt;&#39;");
    ASSERT_CONTAINS(page_text(), "label &lt;i&gt; 0 000");
}
END_TEST

START_TEST(a_page_harms_no_file_and_has_standard_output_to_itself) {
    write_graph();
    shell_expect("weir wcc g --report g", 2, "is an input");
    shell_expect("weir wcc g --report p.html -o p.html", 2, "p.html");
    shell_expect("weir bfs g --source 99 --report p.html", 1, "not in the graph");
    ck_assert_str_eq(shell_output("ls"), "g\n");
    ck_assert_str_eq(shell_output("weir wcc g --report - | sed -n '1p; $p'"),
                     "<!DOCTYPE html>\n</html>\n");
}
END_TEST

/* 500,000 pairs and 200,000 triples. Their sizes do not fit the least budget. */
START_TEST(a_result_on_disk_gives_the_same_page) {
    shell_output("awk 'BEGIN { for (v = 0; v < 1600000; v++) if (v < 1000000 ? v % 2 : v % 3 != 1) "
                 "print v - 1, v }' | weir import - -o g.weir");
    const char *roomy = strstr(report_of("wcc g.weir --top 3"), "The components");
    ASSERT_CONTAINS(roomy, "2 500,000 (71.4%) 3 200,000 (28.6%)");
    ck_assert_str_eq(strstr(report_of("wcc g.weir --top 3 --memory 8M"), "The components"), roomy);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("result");
    tcase_add_loop_test(tests, a_page_shows_the_run_the_distribution_and_the_best_rows, 0,
                        LENGTH(pages));
    tcase_add_test(tests, every_algorithm_has_a_page_and_the_same_rows);
    tcase_add_test(tests, piped_labels_reach_both_the_page_and_the_rows_and_stay_text);
    tcase_add_test(tests, a_page_harms_no_file_and_has_standard_output_to_itself);
    Suite *suite = suite_create("result");
    suite_add_tcase(suite, tests);
    tcase_add_test(add_exhaustive_case(suite), a_result_on_disk_gives_the_same_page);
    return suite;
}
