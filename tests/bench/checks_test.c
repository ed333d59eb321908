/* The benchmark passes right answers and catches wrong ones. plain.awk gives the right ones. */
#include "benching.h"

#undef LENGTH
#include "checks.h"
#include "communities.h"
#include "fixture.h"

#define FIGURES_OF_PLAIN                                                                           \
    "`figures`: {`edges`: `^edges (.*)`, `reached`: `^reached (.*)`, `total`: `^total (.*)`, "     \
    "`farthest`: `^farthest (.*)`, `highest`: `^highest (.*)`, "                                   \
    "`components`: `^components (.*)`, `largest`: `^largest (.*)`, `ranks`: `^rank (.*) (.*)`}"

/* `last` is an argument that overrules an earlier one. */
static void describe_plain(const char *name, const char *rule, const char *last) {
    const char *tasks = "";
    for (algorithm algorithm = 0; algorithm <= algorithm_find("wcc"); algorithm++)
        tasks = test_format(
            "%s%s`%s`: {`rank_rule`: `%s`, `run`: [`awk`, `-f`, `" WEIR_SOURCE_DIR
            "/tests/bench/plain.awk`, `algorithm=%s`, `vertices={vertices}`, `source={source}`, "
            "`undirected={undirected}`, `passes={iterations}`, `spread=%d`, `%s`, `{input}`]}",
            tasks, *tasks ? ", " : "", algorithm_at(algorithm).name, rule,
            algorithm_at(algorithm).own->name, strcmp(rule, "dropped") != 0, last);
    describe_peer(name, test_format(FIGURES_OF_PLAIN ", `algorithms`: {%s}", tasks));
}

/* With loops, repeats, sinks and several components. `form` spells an id. */
static void write_graph(uint64_t seed, const char *form, uint64_t stride) {
    const char *text = "from to weight\n";
    for (int edge = 0; edge < 60; edge++) {
        uint64_t source = random_below(&seed, 40) * stride,
                 target = random_below(&seed, 55) * stride;
        text = test_format("%s%s%ju %s%ju %.2f\n", text, form, (uintmax_t)source, form,
                           (uintmax_t)target, 9 * random_fraction(&seed));
    }
    write_file("graph.txt", text);
}

/* In file order and in degree order. */
static void expect_right_in_both(const char *arguments, size_t count) {
    const json_t *rows = bench_rows(arguments);
    expect_right(rows, count);
    for (size_t row = 0; row < count; row++)
        if (strcmp(row_text(rows, row, "device"), "null") == 0)
            ASSERT_CONTAINS(row_text(rows, row, "others"), "\"status\": \"ok\"");
}

START_TEST(right_answers_pass_whatever_the_ids_and_the_rule_for_ranks) {
    static const struct {
        const char *form;
        uint64_t stride;
    } ids[] = {{"", 1}, {"", 2}, {"", UINT64_C(1) << 50}, {"-v", 1}};
    write_graph((uint64_t)_i, ids[_i].form, ids[_i].stride);
    describe_plain("spread", "spread", "unused=0");
    describe_plain("dropped", "dropped", "unused=0");
    describe_plain("converged", "converged", "passes=150");
    describe_plain("in-place", "in-place", "{checking:passes=150}");
    const char *graph =
        test_format("graph.txt --header --columns 1,2,3 %s --iterations 4 --sources %d ",
                    _i % 2 ? "--undirected" : "", _i == 0 ? 2 : 1);
    expect_right_in_both(test_format("%s --peer spread.json", graph), 8);
    expect_right_in_both(test_format("%s --algorithm pagerank --peer dropped.json --peer "
                                     "converged.json --peer in-place.json",
                                     graph),
                         4);
}
END_TEST

START_TEST(a_peer_that_does_other_work_is_wrong) {
    write_graph(7, "", 1);
    describe_plain("doubled", "spread", "undirected=1");
    describe_plain("short", "spread", "passes=3");
    describe_plain("leaky", "spread", "spread=0");
    describe_plain("shrunk", "spread", "vertices=99");
    const json_t *rows = bench_rows("graph.txt --iterations 4 --sources 2 --peer doubled.json "
                                    "--peer short.json --peer leaky.json --peer shrunk.json");
    const char *wrong = "01111"
                        "01000"
                        "01000"
                        "00001"; /* by algorithm, and then by platform */
    for (size_t row = 0; wrong[row]; row++) {
        /* No peer confirms weir's ranks. */
        ck_assert_str_eq(row_text(rows, row, "correct"), row == 0            ? "null"
                                                         : wrong[row] == '1' ? "false"
                                                                             : "true");
        ck_assert_int_eq(strcmp(row_text(rows, row, "seconds"), "null") == 0, wrong[row] == '1');
    }
}
END_TEST

START_TEST(one_distance_or_one_rank_is_checked_too) {
    write_file("graph.txt", "0 1 2.5\n");
    describe_peer("a", "`figures`: {`highest`: `(.*)`, `farthest`: `(.*)`}, `algorithms`: {"
                       "`pagerank`: {`run`: [`echo`, `0.7125`]}, `bfs`: {`run`: [`echo`, `2.5`]}, "
                       "`sssp`: {`run`: [`echo`, `2.5`]}}");
    const json_t *rows = bench_rows("graph.txt --iterations 1 --source 0 --peer a.json");
    ck_assert_str_eq(row_text(rows, 1, "correct"), "true");
    ASSERT_CONTAINS(row_text(rows, 3, "note"), "\"farthest\" is 2.5, not 1");
    ck_assert_str_eq(row_text(rows, 5, "correct"), "true");
    rows = bench_rows("graph.txt --iterations 2 --algorithm pagerank --peer a.json");
    ASSERT_CONTAINS(row_text(rows, 1, "note"), "\"highest\" is 0.7125, not");
}
END_TEST

/* Two triangles and an edge between them. */
#define BARBELL "0 1\n1 2\n2 0\n2 3\n3 4\n4 5\n5 3\n"
#define BARBELL_MODULARITY (6.0 / 7 - 0.5)

/* Each figure is worked out by hand. */
static const struct {
    const char *algorithm, *figure, *said, *weir, *peer;
} claims[] = {{"triangles", "triangles", "2", "true", "true"},
              {"triangles", "triangles", "3", "null", "false"},
              {"degree", "norm", "5.830952", "true", "true"},
              {"degree", "highest", "2", "null", "false"},
              {"lcc", "total", "4.666667", "true", "true"},
              {"betweenness", "highest", "6", "true", "true"},
              {"harmonic", "total", "20.66667", "true", "true"},
              {"harmonic", "total", "50", "null", "false"},
              {"leiden", "modularity", "0.357", "true", "true"},
              {"leiden", "modularity", "0.35", "true", "null"},
              {"leiden", "modularity", "0.37", "null", "true"}};

START_TEST(values_estimates_and_communities_each_get_a_fitting_check) {
    write_file("graph.txt", BARBELL);
    describe_peer("a", test_format("`figures`: {`%s`: `(.*)`}, `algorithms`: {`%s`: {`run`: "
                                   "[`echo`, `%s`]}}",
                                   claims[_i].figure, claims[_i].algorithm, claims[_i].said));
    const json_t *rows = bench_rows(
        test_format("graph.txt --undirected --algorithm %s --peer a.json", claims[_i].algorithm));
    ck_assert_str_eq(row_text(rows, 0, "correct"), claims[_i].weir);
    ck_assert_str_eq(row_text(rows, 1, "correct"), claims[_i].peer);
    if (strcmp(claims[_i].algorithm, "leiden") == 0)
        ck_assert_double_eq_tol(row_number(rows, 0, "modularity"), BARBELL_MODULARITY, 1e-12);
}
END_TEST

START_TEST(every_algorithm_runs_and_is_not_right_without_a_peer) {
    const char *asked = "";
    FOR_ALGORITHMS (algorithm)
        asked = test_format("%s --algorithm %s", asked, algorithm_at(algorithm).name);
    write_graph(3, "v", 1);
    const json_t *rows = bench_rows(
        test_format("graph.txt --header --columns 1,2,3 --sources 2 --iterations 1%s", asked));
    FOR_ALGORITHMS (algorithm) {
        ck_assert_str_eq(row_text(rows, algorithm, "status"), "ok");
        ck_assert_str_eq(row_text(rows, algorithm, "correct"), "null");
    }
}
END_TEST

START_TEST(a_community_in_pieces_is_found_out) {
    write_file("graph.txt", BARBELL);
    shell_output("weir import graph.txt -o graph.weir");
    weir_graph *graph = open_alone(test_path("graph.weir"), (weir_context_options){0});
    census census;
    double modularity = 0;
    uint64_t pieces = 0;
    ASSERT_OK(census_take(graph, false, &census, &error));
    ASSERT_OK(
        communities_judge(&census, (uint64_t[]){0, 0, 0, 3, 3, 3}, &modularity, &pieces, &error));
    ck_assert_uint_eq(pieces, 2);
    ck_assert_double_eq_tol(modularity, BARBELL_MODULARITY, 1e-12);
    ASSERT_OK(
        communities_judge(&census, (uint64_t[]){0, 0, 2, 2, 0, 0}, &modularity, &pieces, &error));
    ck_assert_uint_eq(pieces, 3);
    close_alone(graph);
}
END_TEST

START_TEST(ranks_are_read_from_a_file_of_floats_at_any_scale) {
    write_file("graph.txt", "0 1\n");
    write_bytes("ranks", (float[]){0.2875F * 8, 0.7125F * 8}, 8); /* after one pass */
    write_bytes("even", (float[]){1, 1}, 8);
    describe_peer("good",
                  "`algorithms`: {`pagerank`: {`run`: [`true`], `ranks_file`: `{here}/ranks`}}");
    describe_peer("bad", "`algorithms`: {`pagerank`: {`run`: [`true`], `ranks_file`: `even`}}");
    const json_t *rows = bench_rows(
        "graph.txt --algorithm pagerank --iterations 1 --peer good.json --peer bad.json");
    ck_assert_str_eq(row_text(rows, 1, "correct"), "true");
    ck_assert_str_eq(row_text(rows, 2, "correct"), "false");
}
END_TEST

START_TEST(weirs_own_answer_may_differ_only_in_the_last_digits_of_a_real) {
    static const struct {
        const char *expected, *found;
        bool agree, labels;
    } cases[] = {{"1\t0.25\n2\tinf\n", "1\t0.2500000000000001\n2\tinf\n", .agree = true},
                 {"1\t3\n", "1\t3.0000000000000004\n", .agree = true},
                 {"1\t0.25\n", "1\t0.2500001\n", .agree = false},
                 {"1\t0.25\n", "2\t0.25\n", .agree = false},
                 {"1\t0.25\n", "1\tinf\n", .agree = false},
                 {"1\tinf\n", "1\t3\n", .agree = false},
                 {"1\t0\n", "1\tx\n", .agree = false},
                 {"1\t2\n2\t3\n", "1\t2\n", .agree = false},
                 {"1\t2\n", "1\t2\n2\t3\n", .agree = false},
                 {"1\t9000000000000001\n", "1\t9000000000000002\n", .labels = true},
                 {"a\t10.1.0.1\n", "a\t10.1.0.2\n", .labels = true},
                 {"a\t1.10\n", "a\t1.1\n", .labels = true}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        verdict verdict = {0};
        answer_check_file(write_file("expected", cases[i].expected),
                          write_file("found", cases[i].found), !cases[i].labels, &verdict);
        REQUIRE(verdict.outcome == (cases[i].agree ? DONE : WRONG), "case %zu", i);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("checks");
    tcase_add_loop_test(tests, right_answers_pass_whatever_the_ids_and_the_rule_for_ranks, 0, 4);
    tcase_add_test(tests, a_peer_that_does_other_work_is_wrong);
    tcase_add_test(tests, one_distance_or_one_rank_is_checked_too);
    tcase_add_loop_test(tests, values_estimates_and_communities_each_get_a_fitting_check, 0,
                        LENGTH(claims));
    tcase_add_test(tests, every_algorithm_runs_and_is_not_right_without_a_peer);
    tcase_add_test(tests, a_community_in_pieces_is_found_out);
    tcase_add_test(tests, ranks_are_read_from_a_file_of_floats_at_any_scale);
    tcase_add_test(tests, weirs_own_answer_may_differ_only_in_the_last_digits_of_a_real);
    Suite *suite = suite_create("checks");
    suite_add_tcase(suite, tests);
    return suite;
}
