/* A store as an input: importing it, alone or with more edges, gives the store that all the edges
 * would. */
#include "command.h"
#include "fixture.h"

static const struct {
    const char *old, *more, *options;
} additions[] = {
    {"1 2\n2 3\n1 2\n3 3\n", "3 4\n1 2\n", ""},
    {"1 2\n2 1\n3 3\n", "3 4\n2 1\n", "--undirected"},
    {"1 2 0.5\n1 2 7\n", "1 2 0.25\n9000000000 1 -3\n", "--duplicates keep"},
    {"1 2\n1 2\n", "1 2\n2 3\n", "--duplicates sum"},
    {"a b\nb c\n", "1 2\n", ""},
    {"1 2\n", "a 1\n", ""},
    {"1 1\n1 2\n", "", "--drop-loops"},
    {"", "", ""},
};

START_TEST(a_store_and_new_edges_make_the_store_of_them_all) {
    write_file("old", additions[_i].old);
    write_file("more", additions[_i].more);
    shell_output(
        test_format("weir import old --no-header %s -o old.weir && "
                    "weir import old more --no-header %s -o all.weir && "
                    "weir import old.weir more --no-header -o new.weir && cmp all.weir new.weir",
                    additions[_i].options, additions[_i].options));
}
END_TEST

START_TEST(a_doubt_about_weights_is_handed_on_until_it_is_settled) {
    write_file("edges.csv", "source,target,a,b\n1,2,3,4\n1,2,5,6\n");
    shell_output(
        test_format("weir import edges.csv %s -o old.weir && weir import old.weir -o new.weir && "
                    "cmp old.weir new.weir",
                    _i ? "--duplicates sum" : ""));
    shell_expect("weir sssp new.weir --source 1", 1, "weight");
    shell_output("weir import new.weir --unweighted -o new.weir && weir sssp new.weir --source 1");
}
END_TEST

START_TEST(inputs_that_disagree_with_a_store_are_refused) {
    write_file("plain", "1 2\n");
    write_file("weighted", "1 2 -0.5\n");
    write_file("doubtful.csv", "source,target,a,b\n1,2,3,4\n");
    shell_output("weir import plain -o p.weir && weir import weighted -o w.weir && "
                 "weir import plain --undirected -o u.weir && "
                 "weir import plain --duplicates keep -o k.weir && cp w.weir copy");
    shell_expect("weir import w.weir plain -o w.weir", 1, "only one of");
    shell_expect("weir import w.weir doubtful.csv -o w.weir", 1, "none were taken");
    shell_expect("weir import p.weir w.weir -o w.weir", 1, "only one of");
    shell_expect("weir import p.weir u.weir -o w.weir", 1, "differ in direction");
    shell_expect("weir import p.weir k.weir -o w.weir", 1, "rule for repeats");
    shell_expect("weir import p.weir plain -o plain", 2, "is an input");
    shell_expect(
        "weir import p.weir p.weir -o twice && weir import twice --duplicates sum -o w.weir", 1,
        "merged by another rule");
    shell_output("cmp w.weir copy");
}
END_TEST

START_TEST(an_undirected_store_taken_as_directed_keeps_both_arcs) {
    shell_output("echo 1 2 | weir import - --undirected -o s && weir import s --directed -o s");
    ck_assert_str_eq(shell_output("weir export s"), "# source\ttarget\n1\t2\n2\t1\n");
}
END_TEST

START_TEST(a_store_whose_tables_are_paged_is_copied_exactly) {
    shell_output(test_format(
        "seq 600000 | awk '{ print \"%s\" $1 * 7919 %% 600011 \"000000\", \"%s\" int($1 / 9) "
        "\"000000\" }' | "
        "weir import - --no-header -o old.weir && weir import old.weir --memory 8M -o new.weir && "
        "cmp old.weir new.weir",
        _i ? "v" : "1", _i ? "v" : "1"));
}
END_TEST

START_TEST(options_that_would_quietly_give_another_graph_are_refused) {
    write_file("plain", "1 2\n1 2\n2 3\n");
    write_file("weighted", "1 2 0.2\n2 3 5\n");
    shell_expect("weir import plain -o g.weir && weir import g.weir plain --reverse -o g.weir", 1,
                 "store g.weir round too");
    shell_expect("weir import weighted --min-weight 1 --unweighted -o h.weir", 1, "ignores them");
    shell_expect("weir import plain --min-weight 2 --duplicates sum -o h.weir", 1,
                 "there are none");
    ck_assert_str_eq(shell_output("weir import plain --duplicates sum -o h.weir && "
                                  "weir import h.weir --min-weight 2 -o h.weir && weir wcc h.weir"),
                     "1\t1\n2\t1\n3\t3\n");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("old store");
    tcase_add_loop_test(tests, a_store_and_new_edges_make_the_store_of_them_all, 0,
                        LENGTH(additions));
    tcase_add_loop_test(tests, a_doubt_about_weights_is_handed_on_until_it_is_settled, 0, 2);
    tcase_add_test(tests, inputs_that_disagree_with_a_store_are_refused);
    tcase_add_test(tests, an_undirected_store_taken_as_directed_keeps_both_arcs);
    tcase_add_test(tests, options_that_would_quietly_give_another_graph_are_refused);
    Suite *suite = suite_create("old store");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite),
                        a_store_whose_tables_are_paged_is_copied_exactly, 0, 2);
    return suite;
}
