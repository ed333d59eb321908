/* Text ids and labels through the command, and exports that import as the same graph. */
#include "command.h"

#define FRIENDS "source,target,weight\nAnn,Bob,1\nBob,Cy Lee,2\nAnn,Cy Lee,5\n007,7,1\n"
#define LABELS "Bob\tthe builder\nnobody\tunused\nAnn\t=first\n"

/* Every way in which plain text could be taken for something else. */
#define AWKWARD                                                                                    \
    "source,target,weight\n"                                                                       \
    "\"#hash\",\"%25\",1\n\"\\N\",\"source\",2\n\"Source\",\"Target\",3\n\"id\",\"type\",4\n"      \
    "\" a\",\"a \",5\n\"a,b\",\"a;b\",6\n\"a|b\",\"a\tb\",7\n\"a\nb\",\"a\rb\",8\n"                \
    "\"\"\"\",\"say \"\"a\"\"\",9\n\"a # b\",C:\\temp,0.1\n=1+2,@home,-3\n007,7,0\n"               \
    "Z\xc3\xbcrich,NA,1e-300\nNA,NA,1\n"

#define NUMERALS                                                                                   \
    "source,target\n\"1\",\"2\"\n\"2\",\"2.0\"\n\"3\",\"NULL\"\n\"4\",\"NA\"\n\"5\",\"word\"\n"

/* Each runs with FRIENDS in the file g, and LABELS in the file l. */
static const struct {
    const char *line, *output;
} expected[] = {
    {"weir wcc g", "007\t007\n7\t007\nAnn\tAnn\nBob\tAnn\nCy Lee\tAnn\n"},
    {"weir wcc g --top 2", "Ann\t3\n007\t2\n"},
    {"weir bfs g --source 007 --parents | head -n 3", "007\t0\t007\n7\t1\t007\nAnn\tinf\t-\n"},
    {"weir sssp g --source Ann --target 'Cy Lee' --labels l",
     "Ann\t0\t=first\nBob\t1\tthe builder\nCy Lee\t3\t\n"},
    {"weir bfs g --source Bob --top 1 --labels l --parents -o r.csv && cat r.csv",
     "id,hops,parent,label\nBob,0,Bob,the builder\n"},
    {"echo Bob | weir pagerank g --personalize - --damping 0 --top 1", "Bob\t1\n"},
    {"printf '7\\tseven\\n' | gzip >m.gz && weir wcc g --labels l --labels m.gz | cut -f 3",
     "\nseven\n=first\nthe builder\n\n"},
    {"mkdir d && mv l d && weir wcc g --labels d --top 1", "Ann\t3\t=first\n"},
    {"printf '5\\tfive\\n' >l && echo 5 90 | weir wcc - --labels l", "5\t5\tfive\n90\t5\t\n"},
    {"printf 'Di\\tnew\\n' >l && weir wcc g --labels l --top 1", "Ann\t3\t\n"},
    {"weir info g --json | grep -c 'text_ids.: true'", "1\n"},
};

START_TEST(text_reaches_the_result) {
    write_file("g", FRIENDS);
    write_file("l", LABELS);
    ck_assert_str_eq(shell_output(expected[_i].line), expected[_i].output);
}
END_TEST

START_TEST(notes_tell_of_text_ids_and_guarded_formulas) {
    write_file("g", FRIENDS);
    write_file("l", LABELS);
    shell_expect("weir import g -o s --verbose", 0, "ids are text");
    shell_expect("weir bfs s --source Bob --target Ann -o r", 0, "no path from Bob to Ann");
    shell_expect("weir wcc s --labels l -o r.csv", 0, "apostrophe");
    ASSERT_CONTAINS(read_file("r.csv", NULL), "\nAnn,Ann,'=first\n");
    shell unguarded = shell_run("weir wcc s -o r.csv; weir wcc s --labels l");
    ck_assert_ptr_null(strstr(unguarded.messages, "apostrophe"));
}
END_TEST

START_TEST(control_characters_reach_a_file_but_never_a_terminal) {
    static const char *const lines[] = {"weir pagerank s --labels l", "weir export s",
                                        "weir wcc s --labels l -o - --output-format csv",
                                        "weir export s -o e --save-vertices /dev/stdout"};
    write_file("g", "source,target\n\"a\033[2J\x7f\",\"\xc2\x9b\x9b\xc3\xa9\"\n");
    write_file("l", "a\033[2J\x7f\tring\a\n");
    shell_output("weir import g -o s");
    for (size_t i = 0; i < LENGTH(lines); i++) {
        const char *shown = shell_run_on_terminal(lines[i]).messages;
        ASSERT_CONTAINS(shown, "a\\x1b[2J\\x7f");
        ASSERT_CONTAINS(shown, "\\xc2\\x9b\\x9b\xc3\xa9");
        ck_assert_ptr_null(strpbrk(shown, "\033\a\x7f\x9b"));
    }
    ck_assert_str_eq(shell_output("weir wcc s --labels l --top 1"), "a\033[2J\x7f\t2\tring\a\n");
}
END_TEST

#define GRID "weir generate grid --scale 6 --weighted | awk '{ print $1 + 1, $2 + 1, $3 }' >g"

/* The store made from the file g must come back byte for byte. */
static const struct {
    const char *prepare, *options, *file;
} round_trips[] = {
    {"cp awkward g", "", "e.txt"},
    {"cp awkward g", "", "e.csv --format csv-exact"},
    {"cp awkward g", "--undirected --unweighted", "e.txt"},
    {"cp awkward g", "--undirected --unweighted", "e.csv --format csv-exact"},
    {"cp numerals g", "", "e.txt"},
    {"cp numerals g", "", "e.csv"},
    {GRID, "--undirected", "e.csv"},
    {GRID "; echo 5 5 0.1 >>g", "--reverse", "e.mtx"},
    {GRID "; echo 5 5 -2 >>g", "--undirected", "e.mtx"},
    {GRID, "--undirected --unweighted", "e.mtx"},
    {GRID "; seq 70 >v", "--undirected --vertices v", "e.graph"},
    {GRID, "--undirected --unweighted", "e.metis"},
};

START_TEST(an_export_imports_as_the_same_store) {
    write_file("awkward", AWKWARD);
    write_file("numerals", NUMERALS);
    shell_output(test_format("set -e; %s; weir import g %s --order degree -o s;"
                             "set -- %s; weir export s -o \"$@\";"
                             "weir import $1 --order degree -o again; cmp s again",
                             round_trips[_i].prepare, round_trips[_i].options,
                             round_trips[_i].file));
}
END_TEST

START_TEST(saved_names_restore_the_vertices_with_no_edge) {
    write_file("g", AWKWARD);
    write_file("v", "id\n\"all alone\"\n");
    shell_output("weir import g --vertices v -o s");
    shell_expect("weir export s -o e", 0, "1 vertex has no edge");
    ck_assert_str_eq(shell_run("weir export s -o e --save-vertices w").messages, "");
    shell_output("weir import e --vertices w -o again && cmp s again");
}
END_TEST

START_TEST(a_csv_name_alone_neither_changes_an_id_nor_leaves_a_formula) {
    write_file("g", "source,target\n@ann,bob\n");
    shell_output("weir import g -o s");
    shell_expect("weir bfs g --source nobody -o r.csv", 2,
                 "\"@ann\" as a formula (--output-format csv puts an apostrophe before such ids, "
                 "and --output-format csv-exact");
    shell_expect("weir export s -o e.CSV", 2, "--format csv-exact");
    shell_expect("weir export s -o e.mtx --save-vertices v.csv", 2, "v.csv: a spreadsheet");
    ck_assert_uint_eq(count_files(), 2);
    shell_output("printf 'source,target\\n-1,a=b\\n' | weir wcc - -o r.csv");
}
END_TEST

START_TEST(csv_is_safe_and_csv_exact_changes_nothing) {
    write_file("g", "source,target\n@ann,bob\n");
    write_file("l", "bob\t=1\n");
    shell_output("weir import g -o s");
    shell_expect("weir wcc s --labels l -o r.csv --output-format csv", 0, "warning: r.csv: text");
    ck_assert_str_eq(read_file("r.csv", NULL), "id,component,label\n'@ann,'@ann,\nbob,'@ann,'=1\n");
    shell_expect("weir export s -o e.csv --format csv --save-vertices v.csv", 0, "apostrophe");
    ck_assert_str_eq(shell_output("cat e.csv v.csv"),
                     "Source,Target,Type\n'@ann,bob,Directed\nid\n'@ann\nbob\n");
    shell exact = shell_run("weir wcc s --labels l -o r.csv --output-format csv-exact;"
                            "weir export s -o e.csv --format csv-exact --save-vertices v.csv;"
                            "cat r.csv e.csv v.csv");
    ck_assert_ptr_null(strstr(exact.messages, "warning"));
    ck_assert_str_eq(exact.output, "id,component,label\n@ann,@ann,\nbob,@ann,=1\n"
                                   "Source,Target,Type\n@ann,bob,Directed\nid\n@ann\nbob\n");
}
END_TEST

START_TEST(an_export_quotes_every_name_or_none) {
    shell_output("printf 'source,target\\na,b\\n' | weir import - -o plain;"
                 "printf 'source,target\\n\"a\",\"NULL\"\\n' | weir import - -o awkward");
    ck_assert_str_eq(shell_output("weir export plain"), "source\ttarget\na\tb\n");
    ck_assert_str_eq(shell_output("weir export awkward"), "source\ttarget\n\"a\"\t\"NULL\"\n");
}
END_TEST

START_TEST(whatever_an_export_loses_is_a_warning) {
    write_file("g", "10 20\n10 20\n");
    shell_output("echo 5 | weir import g --vertices - --duplicates keep -o s");
    shell_expect("weir export s -o e --quiet", 0, "warning: 1 vertex has no edge");
    shell_expect("weir export s -o e --quiet", 0, "warning: the graph has repeated edges");
    shell_expect("weir export s -o e.mtx --quiet", 0, "warning: this format numbers the vertices");
    ck_assert_ptr_null(
        strstr(shell_run("weir export s -o e.mtx --save-vertices v").messages, "numbers"));
}
END_TEST

START_TEST(exports_follow_their_formats) {
    write_file("g", "30 20 5\n20 40 7\n");
    shell_output(
        "printf '10\\n50\\n' | weir import g --vertices - --undirected --order input -o s");
    ck_assert_str_eq(shell_output("weir export s --format metis"),
                     "5 2 001\n\n3 5 4 7\n2 5\n2 7\n\n");
    ck_assert_str_eq(shell_output("weir export s --format mtx"),
                     "%%MatrixMarket matrix coordinate real symmetric\n5 5 2\n3 2 5\n4 2 7\n");
    ck_assert_str_eq(shell_output("weir export s --format csv"),
                     "Source,Target,Type,Weight\n20,30,Undirected,5\n20,40,Undirected,7\n");
    shell_expect("weir export s -o e.mtx", 0, "--save-vertices");
    shell_output("weir import e.mtx -o numbered");
    ck_assert_str_eq(shell_run("weir export numbered -o e.graph").messages, "");
}
END_TEST

START_TEST(metis_refuses_what_it_cannot_hold) {
    static const struct {
        const char *text, *options, *cause;
    } cases[] = {{"1 2\n", "", "a directed graph"},
                 {"1 1\n", "--undirected", "loops"},
                 {"1 2\n2 1\n", "--undirected --duplicates keep", "repeated edges"},
                 {"1 2 1.5\n", "--undirected", "weights that"},
                 {"1 2 0\n", "--undirected", "weights that"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_file("g", cases[i].text);
        shell_output(test_format("weir import g %s -o s", cases[i].options));
        shell_expect("weir export s --format metis", 1, cases[i].cause);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("cli_text");
    TCase *tests = tcase_create("cli_text");
    tcase_add_loop_test(tests, text_reaches_the_result, 0, LENGTH(expected));
    tcase_add_test(tests, notes_tell_of_text_ids_and_guarded_formulas);
    tcase_add_test(tests, control_characters_reach_a_file_but_never_a_terminal);
    tcase_add_loop_test(tests, an_export_imports_as_the_same_store, 0, LENGTH(round_trips));
    tcase_add_test(tests, saved_names_restore_the_vertices_with_no_edge);
    tcase_add_test(tests, a_csv_name_alone_neither_changes_an_id_nor_leaves_a_formula);
    tcase_add_test(tests, csv_is_safe_and_csv_exact_changes_nothing);
    tcase_add_test(tests, an_export_quotes_every_name_or_none);
    tcase_add_test(tests, whatever_an_export_loses_is_a_warning);
    tcase_add_test(tests, exports_follow_their_formats);
    tcase_add_test(tests, metis_refuses_what_it_cannot_hold);
    suite_add_tcase(suite, tests);
    return suite;
}
