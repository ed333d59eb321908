/* `weir bench` with mock peers: what it runs, what it measures and what it makes of failures. */
#include "benching.h"

#include <signal.h>
#include <stdlib.h>

/* A path of three edges from 1, with a way back, and an edge apart. */
#define EDGES "1 2\n2 3\n3 4\n4 3\n7 8\n"
#define WCC "graph.txt --algorithm wcc "

/* A peer whose every algorithm is a shell script, which prints `took SECONDS`. */
static void mock(const char *name, const char *members, const char *script, const char *arguments) {
    const char *task = test_format("{`run`: [`sh`, `{here}/%s.sh`%s]}", name, arguments);
    write_file("graph.txt", EDGES);
    write_file(test_format("%s.sh", name), script);
    describe_peer(
        name, test_format("%s `figures`: {`seconds`: `^took (.*)`, `components`: `^parts (.*)`}, "
                          "`algorithms`: {`wcc`: %s, `bfs`: %s, `sssp`: %s}",
                          members, task, task, task));
}

/* Ids 0, 5 and 6 are vertices to a peer. */
#define RIGHT "echo took 1; echo parts 5\n"

START_TEST(every_setting_gets_a_row_with_the_same_numerator) {
    write_file("graph.txt", EDGES);
    const json_t *rows = bench_rows("graph.txt --memory 32M --memory 64M --threads 1 --threads 2 "
                                    "--iterations 3 --source 1 --source 3");
    static const double edges[] = {5 * 3, (4 + 2) / 2.0, 5};
    ck_assert_uint_eq(json_array_size(rows), 12);
    ck_assert_str_eq(row_text(rows, 2, "platform"), "weir cpu 64 MiB 1 thread");
    for (size_t row = 0; row < 12; row++) {
        ck_assert_double_eq(row_number(rows, row, "edges"), edges[row / 4]);
        ck_assert_double_eq_tol(row_number(rows, row, "edges_per_second") *
                                    row_number(rows, row, "seconds"),
                                edges[row / 4], 1e-9);
        ck_assert_double_gt(row_number(rows, row, "total_seconds"),
                            row_number(rows, row, "prepare_seconds"));
        ck_assert_str_eq(row_text(rows, row, "energy_source"), "estimated");
        ck_assert_double_gt(row_number(rows, row, "prepare_joules"), 0);
        ck_assert_double_lt(row_number(rows, row, "joules"),
                            row_number(rows, row, "process_joules"));
        ck_assert_double_eq_tol(row_number(rows, row, "total_joules"),
                                row_number(rows, row, "prepare_joules") +
                                    row_number(rows, row, "process_joules"),
                                1e-9);
        ck_assert_str_eq(row_text(rows, row, "correct"), "null");
        ASSERT_CONTAINS(row_text(rows, row, "note"), "only against weir itself");
    }
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

START_TEST(a_peer_that_goes_wrong_is_a_row_that_says_how) {
    static const struct {
        const char *members, *script, *status, *note;
    } peers[] = {{"", "printf 'no \\377 licence' >&2; exit 3", "failed", "status 3: no ? licence"},
                 {"", "kill -SEGV $$", "failed", "signal 11"},
                 {"", "kill -KILL $$", "out of memory", "killed"},
                 {"", "exec dd if=/dev/zero of=/dev/null bs=200M count=1", "out of memory", "dd: "},
                 {"", "echo parts 5", "failed", "no \"seconds\""},
                 {"", "echo took soon; echo parts 5", "failed", "no \"seconds\""},
                 {"", "echo took 1; echo parts 2", "wrong", "\"components\" is 2, not 5"},
                 {"`prepare`: [`./absent`],", RIGHT, "failed",
                  "in preparation, ./absent ended with status 127: there is no such program"},
                 {"", "echo took 1; head -c 3000000 /dev/zero; echo parts 5", "ok", "null"}};
    const char *arguments = WCC "--peer-memory 100M";
    for (size_t i = 0; i < LENGTH(peers); i++) {
        mock(test_format("peer%zu", i), peers[i].members, peers[i].script, "");
        arguments = test_format("%s --peer peer%zu.json", arguments, i);
    }
    const json_t *rows = bench_rows(arguments);
    for (size_t i = 0; i < LENGTH(peers); i++) {
        ck_assert_str_eq(row_text(rows, i + 1, "status"), peers[i].status);
        ASSERT_CONTAINS(row_text(rows, i + 1, "note"), peers[i].note);
    }
}
END_TEST

/* The peer inherits descriptor 3, a pipe that stays open while anything it started is alive. */
#define HANGS "sleep 600 & echo begun >&3; wait"

START_TEST(a_timeout_ends_the_peer_and_its_children) {
    mock("slow", "", HANGS, "");
    const char *shown =
        shell_output(BENCH WCC "--device cpu --peer slow.json --timeout 0.5 3>&1 | cat");
    ASSERT_CONTAINS(shown, "timed out");
    ASSERT_CONTAINS(shown, "slow: sh was stopped after 0.5 s");
}
END_TEST

START_TEST(an_interrupt_leaves_no_process_and_no_file) {
    mock("slow", "", HANGS, "");
    shell running = shell_start(
        "exec " BENCH WCC "--device cpu --peer slow.json --report page.html 3>&2", false);
    shell_await(&running, "begun");
    kill(running.process, SIGINT);
    shell_finish(&running);
    ck_assert_int_eq(running.status, -SIGINT);
    ck_assert_uint_eq(count_files(), 3);
}
END_TEST

START_TEST(runs_take_turns_and_give_a_median_and_a_spread) {
    const char *script = "echo $1$2 >>log; set -- $(wc -l <log); echo took $(($1 * $1))";
    mock("a", "", script, ", `a`, `{source}`");
    mock("b", "", script, ", `b`, `{source}`");
    const json_t *rows = bench_rows(
        "graph.txt --algorithm bfs --source 1 --source 7 --runs 4 --peer a.json --peer b.json");
    ck_assert_str_eq(shell_output("echo $(cat log)"),
                     "a1 b1 a7 b7 a1 b1 a7 b7 a1 b1 a7 b7 a1 b1 a7 b7\n");
    ck_assert_double_eq(row_number(rows, 1, "seconds"), (5 * 5 + 7 * 7 + 9 * 9 + 11 * 11) / 4.0);
    ASSERT_CONTAINS(row_text(rows, 1, "spread"), "\"seconds\": [5.0, 197.0]");
    ck_assert_double_eq(row_number(rows, 1, "edges_per_second"),
                        row_number(rows, 1, "edges") / row_number(rows, 1, "seconds"));
    ck_assert_str_eq(row_text(rows, 1, "correct"), "null");
    ASSERT_CONTAINS(row_text(rows, 1, "note"), "not checked");
}
END_TEST

START_TEST(drawn_sources_have_an_edge_in_the_largest_component) {
    mock("a", "", "echo $1 >>log; echo took 1", ", `{source}`");
    write_file("graph.txt", "0 1\n2 3\n3 4\n4 5\n");
    bench_rows("graph.txt --algorithm bfs --peer a.json");
    ck_assert_str_eq(read_file("log", NULL), "2\n3\n4\n");
}
END_TEST

/* 1 runs out of memory, 4 is disturbed, 8 is the best, and 32 runs out again. */
START_TEST(a_parameter_is_doubled_until_it_is_twice_past_its_best) {
    mock("a", "",
         "echo $1 >>log; case $1 in 1|32) kill -KILL $$;; 2) echo took 3;; 8) echo took 2;; *) "
         "echo took 9;; esac",
         ", `{tuned}`");
    mock("b", "", "kill -KILL $$", ", `{tuned}`");
    const json_t *rows =
        bench_rows("graph.txt --algorithm sssp --source 1 --peer a.json --peer b.json");
    ck_assert_str_eq(shell_output("echo $(cat log)"), "1 2 4 8 16 32 8\n");
    ck_assert_double_eq(row_number(rows, 1, "tuned"), 8);
    ck_assert_double_eq(row_number(rows, 1, "seconds"), 2);
    ck_assert_str_eq(row_text(rows, 2, "status"), "out of memory");
}
END_TEST

START_TEST(variables_hold_with_a_converter_and_without) {
    mock("a", "`prepare`: [`sh`, `-c`, `echo {memory_gib} >{prepared}`],", "echo took $(cat $1)",
         ", `{prepared}`");
    mock("b", "`time_unit`: `ms`,", "echo took 1500 >$1 && cat $1", ", `{prepared}.out`");
    const json_t *rows = bench_rows("graph.txt --algorithm bfs --source 1 --memory 1G --memory 3G "
                                    "--peer a.json --peer b.json --peer b.json");
    ck_assert_double_eq(row_number(rows, 2, "seconds"), 1);
    ck_assert_double_eq(row_number(rows, 3, "seconds"), 3);
    ck_assert_double_eq_tol(row_number(rows, 4, "seconds"), 1.5, 1e-12);
    ck_assert_str_eq(row_text(rows, 5, "platform"), "b (2)");
}
END_TEST

START_TEST(a_report_says_what_was_given_and_checked_and_ranks_no_zero) {
    mock("a", "", "echo took 0.00; echo parts 5", "");
    describe_peer(
        "b",
        "`algorithms`: {`pagerank`: {`run`: [`true`], `rank_rule`: `converged`, `note`: `mine`}}");
    const char *shown = shell_output(
        BENCH WCC "--algorithm pagerank --device cpu --memory 48M --energy cpu_watts=7 --peer "
                  "a.json --peer b.json --chart chart.svg | tr -s ' \n' ' '");
    ASSERT_CONTAINS(shown, "a right - - too short - ");
    ASSERT_CONTAINS(shown, "nothing of its answer; mine");
    ASSERT_CONTAINS(shown, "Checked in a: components");
    ASSERT_CONTAINS(shown, "weir cpu 48 MiB");
    ASSERT_CONTAINS(shown, "7 W for a busy thread");
    ASSERT_CONTAINS(read_file("chart.svg", NULL), "(to convergence)");
}
END_TEST

START_TEST(arguments_reach_a_peer_without_a_shell) {
    mock("a", "", "printf '<%s>' \"$@\" $OMP_NUM_THREADS >>log;" RIGHT,
         ", `{home}`, `$(touch x) *; {A}`, `{undirected:-s}`, `{checking:-a}`, `{memory_gib}`");
    bench_rows(WCC "--peer 'a.json=a b' --threads 3 --memory 1.5G --memory 2G");
    ck_assert_str_eq(read_file("log", NULL),
                     "<a b><$(touch x) *; {A}><-a><2><3><a b><$(touch x) *; {A}><2><3>");
}
END_TEST

START_TEST(peak_memory_is_the_peers_own) {
    mock("large", "", "dd if=/dev/zero of=/dev/null bs=100M count=1;" RIGHT, "");
    const json_t *rows = bench_rows(WCC "--peer large.json");
    ck_assert_double_ge(row_number(rows, 1, "peak_memory_bytes"), 100 << 20);
    ck_assert_double_lt(row_number(rows, 1, "peak_memory_bytes"), 110 << 20);
    ck_assert_double_lt(row_number(rows, 0, "peak_memory_bytes"), 100 << 20);
}
END_TEST

START_TEST(a_peer_reads_the_users_file_only_if_it_is_plain) {
    static const struct {
        const char *text, *options, *members, *input, *edges;
    } cases[] = {{"2 1\n1 0\n", "", "", "file", "2 1\n1 0\n"},
                 {"# title\n2 1\n", "", "", "list", "2\t1\n"},
                 {"2 1\n", "--reverse", "", "list", "1\t2\n"},
                 {"2 1 5\n", "", "", "list", "2\t1\n"},
                 {"2 1\n2 1\n", "", "", "list", "2\t1\n"},
                 {"2 1\n2 1\n", "", "`simplifies`: true,", "file", "2 1\n2 1\n"},
                 {"2 1 5\n2 1 4\n", "--algorithm sssp",
                  "`simplifies`: true, `keeps_any_repeat`: true,", "list", "2\t1\t4\n"},
                 {"2 1 5.0\n", "--algorithm sssp", "", "file", "2 1 5.0\n"},
                 {"2 1 5.0\n", "--algorithm sssp", "`integer_weights`: true,", "list", "2\t1\t5\n"},
                 {"900 100\n", "", "", "list", "1\t0\n"},
                 {"1 1\n", "--undirected", "`input`: `arcs`,", "list", "1\t1\n"},
                 {"2 1\n", "", "`input`: `binary-arcs`,", "list", "\2\1"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        mock("a", cases[i].members,
             "tr -d '\\0' <$1 >log; case $1 in *degree*) false;; *) mv log first;; esac",
             ", `{input}`");
        write_file("graph.txt", cases[i].text);
        const json_t *rows = bench_rows(
            test_format("%s --peer a.json %s", strstr(cases[i].options, "sssp") ? "graph.txt" : WCC,
                        cases[i].options));
        ck_assert_str_eq(row_text(rows, 1, "input"), cases[i].input);
        ck_assert_str_eq(read_file("first", NULL), cases[i].edges);
    }
}
END_TEST

START_TEST(a_kept_input_serves_the_same_graph_and_no_other) {
    static const struct {
        const char *text, *options;
        bool kept;
    } turns[] = {{"0 1 1\n1 2 1\n2 3 1\n2 4 1\n", "--undirected --order input", false},
                 {"4 2 1\n1 0 1\n3 2 1\n1 2 1\n", "--undirected --order degree", true},
                 {"0 1 1\n1 2 1\n2 3 1\n2 4 1\n", "", false},
                 {"0 1 1\n1 2 1\n2 3 1\n2 4 2\n", "--undirected", false},
                 {"0 2 1\n1 2 1\n1 3 1\n2 4 1\n", "--undirected", false}};
    mock("a", "`prepare`: [`cp`, `{input}`, `{prepared}`],",
         "test -s $1 && test -s \"$2\" && echo took 1", ", `{prepared}`, `{input}`");
    for (size_t i = 0; i < LENGTH(turns); i++) {
        write_file("graph.txt", turns[i].text);
        const json_t *rows = bench_rows(
            test_format("graph.txt --algorithm sssp --source 0 --keep kept --peer a.json %s",
                        turns[i].options));
        ck_assert_str_eq(row_text(rows, 1, "status"), "ok");
        ck_assert_int_eq(strcmp(row_text(rows, 1, "input"), "kept") == 0, turns[i].kept);
        ck_assert_int_eq(strcmp(row_text(rows, 1, "prepare_seconds"), "null") == 0, turns[i].kept);
    }
}
END_TEST

START_TEST(only_a_peer_that_agrees_makes_weir_right_and_a_wrong_one_fails_the_command) {
    mock("silent", "", "echo took 1", "");
    mock("good", "", RIGHT, "");
    mock("bad", "", "echo took 1; echo parts 2", "");
    const json_t *rows = bench_rows(WCC "--algorithm bfs --source 1 --peer good.json");
    ck_assert_str_eq(row_text(rows, 0, "correct"), "null");
    ck_assert_str_eq(row_text(rows, 2, "correct"), "true");
    shell ran =
        shell_run(BENCH WCC "--device cpu --peer bad.json --peer silent.json --chart chart.svg");
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.messages, "bad gave a wrong answer for wcc");
    ASSERT_CONTAINS(ran.output, "unconfirmed");
    ASSERT_CONTAINS(read_file("chart.svg", NULL), "(unconfirmed)");
}
END_TEST

/* The peers add to a mock RAPL counter, which stays still for weir: two joules in a run, and three
 * in preparing. One computes throughout, and one for at most a hundredth of its process. */
START_TEST(a_sensor_is_read_round_preparing_and_running_and_unlike_joules_are_flagged) {
    shell_output(
        "d=sys/class/powercap/intel-rapl:0; mkdir -p $d; ln -s $d/energy_uj counter; cd $d; "
        "echo package-0 >name; echo 99000000000 >max_energy_range_uj; echo 10000000000 >energy_uj");
    write_file("use.sh", "read now <counter; echo $((now + ${1}000000)) 1<>counter");
    mock("a", "", "sh use.sh 2; echo took 1000; echo parts 5", "");
    mock("b", "`prepare`: [`sh`, `use.sh`, `3`],",
         "sh use.sh 2; sleep 0.1; echo took 0.001; echo parts 5", "");
    const json_t *rows = bench_rows(WCC "--peer a.json --peer b.json --report page.html");
    for (size_t row = 1; row <= 2; row++) {
        ck_assert_str_eq(row_text(rows, row, "energy_source"), "measured");
        ck_assert_double_eq_tol(row_number(rows, row, "process_joules"), 2, 1e-6);
        ck_assert_double_eq_tol(row_number(rows, row, "total_joules"), row == 1 ? 2 : 5, 1e-6);
    }
    ck_assert_double_eq_tol(row_number(rows, 1, "joules"), 2, 1e-6);
    ck_assert_double_eq_tol(row_number(rows, 1, "edges_per_joule"), 2.5, 1e-6);
    ck_assert(row_number(rows, 2, "joules") > 0 && row_number(rows, 2, "joules") <= 0.02);
    ASSERT_CONTAINS(read_file("page.html", NULL), "different kinds, estimated and measured");
}
END_TEST

START_TEST(a_bad_description_is_refused_with_its_place) {
    static const char *const faults[][2] = {
        {"\n\n`algorithms`", "a.json:3: "},
        {"`algorithms`: {}", "a.json: in the description, \"algorithms\""},
        {"`algorithms`: {`sort`: {}}", "\"sort\" is not pagerank"},
        {"`inptu`: `arcs`, `algorithms`: {}", "inptu"},
        {"`simplifies`: 1, `algorithms`: {}", "\"simplifies\" must be true or false"},
        {"`algorithms`: {`bfs`: {`run`: [`ls`], `note`: 1}}", "in bfs, \"note\" must be a string"},
        {"`algorithms`: {`bfs`: {`run`: [`ls`], `tolerance`: 1}}", "to under 1, not 1"},
        {"`algorithms`: {`bfs`: []}", "from 1 to 8 programs, not 0"},
        {"`algorithms`: {`bfs`: [{`run`: [`ls`]}]}", "in bfs, \"name\" is missing"},
        {"`algorithms`: {`bfs`: {}}", "in bfs, \"run\" is missing"},
        {"`algorithms`: {`bfs`: {`run`: [`{store}`]}}", "{store} is no variable"},
        {"`algorithms`: {`bfs`: {`run`: [`{source:-r}`]}}", "takes no :TEXT"},
        {"`input`: `xml`, `algorithms`: {}", "not \"xml\""},
        {"`algorithms`: {`bfs`: {`run`: `ls -l`}}", "in bfs, \"run\" must be a list of words"},
        {"`algorithms`: {`bfs`: {`run`: [`{sorce}`]}}", "{sorce} is no variable"},
        {"`algorithms`: {`bfs`: {`run`: [`ls`], `figures`: {`seconds`: `(`}}}",
         "regular expression"},
        {"`algorithms`: {`bfs`: {`run`: [`ls`], `figures`: {`seconds`: `s`}}}", "needs 1 group"}};
    for (size_t i = 0; i < LENGTH(faults); i++) {
        describe_peer("a", faults[i][0]);
        shell_expect(BENCH "$SAMPLE --peer a.json", 1, faults[i][1]);
    }
    shell_expect(BENCH "$SAMPLE --peer gap", 2, "--peer gap=FOLDER");
    shell_expect(BENCH "$SAMPLE --peer ligra", 2, "\"ligra\" is none");
    shell_expect(BENCH "$SAMPLE --peer .", 2, "\".\" is none");
    shell_expect(BENCH "$SAMPLE --algorithm sort", 2, "not \"sort\"");
    shell_expect(BENCH "$SAMPLE --source nobody --quiet", 1, "\"nobody\" is not in the graph");
}
END_TEST

START_TEST(the_built_in_peers_say_what_they_cannot_do) {
    write_file("graph.txt", "0 1 0.5\n");
    const json_t *rows = bench_rows(
        "- --algorithm sssp --algorithm wcc --peer gap=. --peer gridgraph=. "
        "--peer scipy=./none --peer networkit=./none --peer gbbs=. --peer kuzu=./none <graph.txt");
    ck_assert_str_eq(row_text(rows, 0, "status"), "ok");
    ASSERT_CONTAINS(row_text(rows, 1, "note"), "32-bit integers");
    ASSERT_CONTAINS(row_text(rows, 2, "note"), "no such algorithm");
    ASSERT_CONTAINS(row_text(rows, 3, "note"), "./none ended");
    ASSERT_CONTAINS(row_text(rows, 5, "note"), "32-bit integers");
    ASSERT_CONTAINS(row_text(rows, 6, "note"), "in preparation, ./none ended");
    ASSERT_CONTAINS(row_text(rows, 8, "note"), "./converter ended");
    ASSERT_CONTAINS(row_text(rows, 9, "note"), "needs an undirected graph");
    ASSERT_CONTAINS(row_text(rows, 12, "note"), "needs an undirected graph");
}
END_TEST

START_TEST(a_simulated_device_says_so_and_an_absent_one_fails) {
    setenv("OCL_ICD_VENDORS", test_folder(), 1);
    setenv("XDG_CACHE_HOME", test_folder(), 1);
    write_file("graph.txt", EDGES);
    const json_t *rows = bench_rows("graph.txt --algorithm pagerank --iterations 1 --device "
                                    "sim:c2050 --device opencl:15 --device-memory 64M");
    ck_assert_str_eq(row_text(rows, 1, "checked"), "[\"every vertex\"]");
    ck_assert_str_eq(row_text(rows, 1, "status"), "ok");
    ck_assert_str_eq(row_text(rows, 1, "total_joules"), "null");
    ck_assert_str_eq(row_text(rows, 1, "energy_source"), "simulated");
    ck_assert_str_eq(row_text(rows, 1, "total_seconds"), "null");
    ck_assert_str_eq(row_text(rows, 2, "status"), "failed");
    ck_assert_str_eq(
        row_text(bench_rows(WCC "--device sim:c2050 --device-memory 100"), 1, "status"),
        "unsupported");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("command");
    tcase_add_test(tests, every_setting_gets_a_row_with_the_same_numerator);
    tcase_add_test(tests, a_peer_that_goes_wrong_is_a_row_that_says_how);
    tcase_add_test(tests, a_timeout_ends_the_peer_and_its_children);
    tcase_add_test(tests, an_interrupt_leaves_no_process_and_no_file);
    tcase_add_test(tests, runs_take_turns_and_give_a_median_and_a_spread);
    tcase_add_test(tests, drawn_sources_have_an_edge_in_the_largest_component);
    tcase_add_test(tests, a_parameter_is_doubled_until_it_is_twice_past_its_best);
    tcase_add_test(tests, variables_hold_with_a_converter_and_without);
    tcase_add_test(tests, a_report_says_what_was_given_and_checked_and_ranks_no_zero);
    tcase_add_test(tests, arguments_reach_a_peer_without_a_shell);
    tcase_add_test(tests, peak_memory_is_the_peers_own);
    tcase_add_test(tests, a_peer_reads_the_users_file_only_if_it_is_plain);
    tcase_add_test(tests, a_kept_input_serves_the_same_graph_and_no_other);
    tcase_add_test(tests,
                   a_sensor_is_read_round_preparing_and_running_and_unlike_joules_are_flagged);
    tcase_add_test(tests,
                   only_a_peer_that_agrees_makes_weir_right_and_a_wrong_one_fails_the_command);
    tcase_add_test(tests, a_bad_description_is_refused_with_its_place);
    tcase_add_test(tests, the_built_in_peers_say_what_they_cannot_do);
    tcase_add_test(tests, a_simulated_device_says_so_and_an_absent_one_fails);
    Suite *suite = suite_create("command");
    suite_add_tcase(suite, tests);
    return suite;
}
