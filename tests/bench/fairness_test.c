/* A peer gets its best order and program, and what else weir has. The mocks print their times. */
#include "benching.h"

#include <stdlib.h>

#define FIGURES "`figures`: {`seconds`: `^took (.*)`, `reached`: `^reached (.*)`}, "
#define BFS "graph.txt --algorithm bfs --peer a.json "

START_TEST(degree_order_is_compact_keeps_ties_and_ends_with_an_edge) {
    /* 5 has three arcs, 1 and 7 have two, 3 has one, and 2 has only a loop. */
    write_file("graph.txt", "1 5\n3 5\n5 7\n7 1\n2 2\n");
    write_file("a.sh", "sort $1 >source-$2-of-$3; echo took $3; echo reached 3");
    describe_peer(
        "a", FIGURES
        "`algorithms`: {`bfs`: {`run`: [`sh`, `a.sh`, `{input}`, `{source}`, `{vertices}`]}}");
    const json_t *rows = bench_rows(BFS "--source 7 --drop-loops");
    expect_right(rows, 2);
    ck_assert_str_eq(read_file("source-7-of-8", NULL), "1\t5\n3\t5\n5\t7\n7\t1\n");
    ck_assert_str_eq(read_file("source-2-of-5", NULL), "0\t2\n1\t0\n2\t1\n4\t0\n");
    ck_assert_str_eq(row_text(rows, 1, "order"), "degree");
    ck_assert_double_eq(row_number(rows, 1, "seconds"), 5);
    ck_assert_str_eq(row_text(rows, 0, "order"), "null");
}
END_TEST

START_TEST(the_files_order_is_taken_when_it_is_faster) {
    write_file("graph.txt", "0 1\n1 2\n");
    describe_peer("a", FIGURES "`prepare`: [`cp`, `{input}`, `{prepared}`], `algorithms`: {`bfs`: "
                               "{`run`: [`sh`, `-c`, `echo took 1{source}; echo reached 3`]}}");
    for (int turn = 0; turn < 2; turn++) {
        const json_t *rows = bench_rows(BFS "--source 0 --keep kept");
        ck_assert_str_eq(row_text(rows, 1, "order"), "file");
        ck_assert_str_eq(row_text(rows, 1, "input"), turn == 0 ? "file" : "kept");
        ASSERT_CONTAINS(row_text(rows, 1, "others"), "\"trial_seconds\": 11.0");
    }
    ck_assert_str_eq(shell_output("cat kept/*[0-9a-f][0-9a-f][0-9a-f]/graph"), "0 1\n1 2\n");
    ck_assert_str_eq(shell_output("sort kept/*-degree/graph"), "0\t2\n1\t0\n");
}
END_TEST

/* Each program logs its name, and prints the time of its first run and then that of later ones. */
static void describe_programs(const char *const programs[][4], size_t count) {
    const char *list = "";
    write_file("graph.txt", "0 1\n");
    write_file("a.sh", "grep -qs $1 log && echo took $3 || echo took $2; echo $1 >>log; test $4 != "
                       "crash && echo reached $4");
    for (size_t i = 0; i < count; i++)
        list = test_format(
            "%s%s{`name`: `%s`, `run`: [`sh`, `a.sh`, `%s`, `%s`, `%s`, `%s`, `{checking:}`]}",
            list, i ? ", " : "", programs[i][0], programs[i][0], programs[i][1], programs[i][2],
            programs[i][3]);
    describe_peer("a", test_format(FIGURES "`algorithms`: {`bfs`: [%s]}", list));
}

START_TEST(the_best_right_program_wins_by_its_median_and_not_by_its_trial) {
    static const char *const programs[][4] = {{"slow", "90", "90", "2"},
                                              {"lucky", "10", "20", "2"},
                                              {"steady", "12", "12", "2"},
                                              {"cheat", "1", "1", "1"},
                                              {"broken", "1", "1", "crash"}};
    describe_programs(programs, LENGTH(programs));
    const json_t *rows = bench_rows(BFS "--source 0 --runs 3");
    expect_right(rows, 2);
    ck_assert_str_eq(row_text(rows, 1, "program"), "steady");
    ck_assert_double_eq(row_number(rows, 1, "seconds"), 12);
    ck_assert_double_eq(row_number(rows, 1, "processes"), 3);
    ck_assert_str_eq(shell_output("grep -c slow log"), "2\n");
    ASSERT_CONTAINS(row_text(rows, 1, "others"), "is 1, not 2");

    const char *shown =
        shell_output("rm log; " BENCH BFS "--source 0 --device cpu | tr -s ' \n' ' '");
    ASSERT_CONTAINS(shown, "a: fastest with steady (slow: 90 s in a trial; lucky: 20 s; ");
    ASSERT_CONTAINS(shown, "; cheat: wrong; broken: failed)");
}
END_TEST

START_TEST(a_peer_with_no_right_program_is_wrong) {
    static const char *const programs[][4] = {{"one", "1", "1", "1"}, {"two", "9", "9", "3"}};
    describe_programs(programs, LENGTH(programs));
    const json_t *rows = bench_rows(BFS "--source 0");
    ck_assert_str_eq(row_text(rows, 1, "status"), "wrong");
    ck_assert_str_eq(row_text(rows, 1, "seconds"), "null");
}
END_TEST

START_TEST(parents_are_timed_against_a_peers_bfs_when_asked_for) {
    static const char *const programs[][4] = {{"only", "7", "7", "2"}};
    describe_programs(programs, LENGTH(programs));
    const json_t *rows = bench_rows("graph.txt --algorithm parents --source 0 --peer a.json");
    expect_right(rows, 2);
    ck_assert_str_eq(row_text(rows, 0, "algorithm"), "parents");
    ck_assert_double_eq(row_number(rows, 1, "seconds"), 7);
    ck_assert_uint_eq(json_array_size(bench_rows("graph.txt --source 0")), 3);
}
END_TEST

START_TEST(a_peer_gets_the_threads_and_huge_pages_unless_the_user_says_otherwise) {
    write_file("graph.txt", "0 1\n");
    describe_peer("a", "`algorithms`: {`bfs`: {`run`: [`sh`, `-c`, `echo $PARLAY_NUM_THREADS "
                       "$GLIBC_TUNABLES >>log`]}}");
    setenv("PARLAY_NUM_THREADS", "9", 1);
    unsetenv("GLIBC_TUNABLES");
    bench_rows(BFS "--source 0 --threads 3");
    setenv("GLIBC_TUNABLES", "glibc.malloc.hugetlb=0", 1);
    bench_rows(BFS "--source 0 --threads 1");
    ck_assert_str_eq(read_file("log", NULL),
                     "3 glibc.malloc.hugetlb=1\n1 glibc.malloc.hugetlb=0\n");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("fairness");
    tcase_add_test(tests, degree_order_is_compact_keeps_ties_and_ends_with_an_edge);
    tcase_add_test(tests, the_files_order_is_taken_when_it_is_faster);
    tcase_add_test(tests, the_best_right_program_wins_by_its_median_and_not_by_its_trial);
    tcase_add_test(tests, a_peer_with_no_right_program_is_wrong);
    tcase_add_test(tests, parents_are_timed_against_a_peers_bfs_when_asked_for);
    tcase_add_test(tests, a_peer_gets_the_threads_and_huge_pages_unless_the_user_says_otherwise);
    Suite *suite = suite_create("fairness");
    suite_add_tcase(suite, tests);
    return suite;
}
