/* How the command fails: the message, the exit status, and that it leaves nothing behind. */
#include "command.h"

#include <signal.h>
#include <unistd.h>

static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};

/* Each runs with its text in the file g. */
static const struct {
    const char *text, *arguments, *words;
} failures[] = {
    {"", "wcc absent", "absent: "},
    {"1 2\n3\n", "wcc g", "g:2: "},
    {"1 2\n", "bfs g --source 99", "99"},
    {"1 7\n", "bfs g --source 007", "the source \"007\" is not in the graph"},
    {"1 2\n", "bfs g --source 1 --target abc", "the target \"abc\" is not in the graph"},
    {"0 1\n", "bfs g --source 18446744073709551616", "\"18446744073709551616\" is not"},
    {"source,target\nAnn,Bob\n", "bfs g --source 0", "the source \"0\" is not in the graph"},
    {"source,target\nAnn Lee,Bob\n", "wcc g --output-format graphalytics", "\"Ann Lee\""},
    {"1 2\n", "sssp g --source 1 --target 98", "98"},
    {"1 2 1\n2 3 -4\n", "sssp g --source 1", "g:2: "},
    {"1 2 1\n2 3 -4\n", "pagerank g --weighted", "g:2: "},
    {"1 2 1\n1 2 -4\n", "sssp g --source 1 --duplicates sum", "-3"},
    {"1 2\n", "pagerank g --weighted", "weight"},
    {"# nobody\n", "pagerank \"$SAMPLE\" --personalize g", "lists no ids"},
    {"97\n", "pagerank \"$SAMPLE\" --personalize g", "97"},
    {"", "pagerank \"$SAMPLE\" --max-iterations 2", "converge"},
    {"1 2\n", "export g", "store"},
};

START_TEST(a_failure_exits_1_with_the_cause_and_leaves_nothing) {
    write_file("g", failures[_i].text);
    shell_expect(test_format("weir %s --quiet -o r --stats s --scratch .", failures[_i].arguments),
                 1, failures[_i].words);
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

START_TEST(a_missing_scratch_folder_is_found_before_it_is_needed) {
    shell_expect("weir import \"$SAMPLE\" -o a.weir && weir wcc a.weir --scratch absent", 1,
                 "absent: cannot write scratch files there");
}
END_TEST

START_TEST(a_store_cannot_come_from_standard_input) {
    shell_expect("weir import \"$SAMPLE\" -o a.weir && weir wcc - <a.weir", 1,
                 "a store cannot come from standard input");
}
END_TEST

START_TEST(a_failure_keeps_the_old_output) {
    write_file("r", "old\n");
    shell_expect("weir bfs \"$SAMPLE\" --source 99 -o r", 1, "99");
    ck_assert_str_eq(read_file("r", NULL), "old\n");
}
END_TEST

/* Standard input stays open and empty, so a command that began to read it would never end. */
START_TEST(a_bad_path_fails_before_the_work) {
    static const char *const lines[] = {"weir wcc - -o no/file",
                                        "weir wcc - --stats no/file",
                                        "weir wcc - --save no/file",
                                        "weir import - -o no/file",
                                        "weir wcc - --labels no/file --labels .",
                                        "weir pagerank - --personalize no/file"};
    for (size_t i = 0; i < LENGTH(lines); i++) {
        shell running = shell_start(lines[i], false);
        shell_finish(&running);
        ck_assert_int_eq(running.status, 1);
        ASSERT_CONTAINS(running.messages, "no/file");
    }
}
END_TEST

START_TEST(a_damaged_store_is_reported) {
    shell_output("weir import \"$SAMPLE\" -o s");
    size_t size;
    char *bytes = read_file("s", &size);
    write_bytes("short", bytes, size / 2);
    shell_expect("weir pagerank short", 1, "short: ");
    bytes[size / 2] ^= 1;
    write_bytes("flipped", bytes, size);
    shell_expect("weir verify flipped", 1, "flipped: ");
    write_file("emptied.weir", "");
    shell_expect("weir pagerank emptied.weir", 1, "emptied.weir: ");
    shell_expect("weir import emptied.weir \"$SAMPLE\" -o new.weir", 1, "emptied.weir: ");
    shell_expect("weir wcc \"$SAMPLE\" emptied.weir", 1, "emptied.weir: ");
}
END_TEST

static const char *const budgeted[] = {"weir pagerank s.weir -o r",
                                       "weir wcc s.weir --top 3",
                                       "weir bfs s.weir --source 0 --parents",
                                       "weir sssp s.weir --source 0 --target 9",
                                       "weir export s.weir",
                                       "weir verify s.weir",
                                       "weir import g -o t",
                                       "weir pagerank g --stats t",
                                       "weir generate grid --scale 12 -o t.weir"};

/* The size that follows "at least " in the message of a line that fails. */
static const char *named_budget(const char *line) {
    shell refused = shell_run(line);
    ck_assert_int_eq(refused.status, 1);
    ASSERT_CONTAINS(refused.messages, "at least ");
    const char *size = strstr(refused.messages, "at least ") + strlen("at least ");
    return test_format("%.*s", (int)strspn(size, "0123456789.KMG"), size);
}

START_TEST(the_budget_that_a_refusal_names_is_enough) {
    shell_output("weir generate grid --scale 12 -o g && weir import g -o s.weir");
    const char *least = named_budget(test_format("%s --memory 1K", budgeted[_i]));
    shell_output(test_format("%s --memory %s", budgeted[_i], least));
}
END_TEST

START_TEST(a_full_disk_is_named_and_harms_nothing) {
    shell_output("weir generate grid --scale 14 -o g && weir import g -o s && cp s copy");
    shell_expect("ulimit -f 32; weir import g --undirected -o s", 1, "File too large");
    shell_expect("ulimit -f 32; weir pagerank s --iterations 1 -o r", 1, "File too large");
    shell_expect("weir wcc s --stats t >/dev/full", 1, "No space left");
    shell_expect("weir info s -o /dev/full", 1, "No space left");
    shell_expect("weir info s -o /dev/null --stats /dev/full", 1, "No space left");
    shell_expect("weir --help >/dev/full", 1, "No space left");
    shell_output("cmp s copy");
    ck_assert_uint_eq(count_files(), 3);
}
END_TEST

START_TEST(a_closed_standard_output_is_a_failure) {
    shell_expect("weir wcc \"$SAMPLE\" --stats t >&-", 1, "standard output");
    ck_assert_uint_eq(count_files(), 0);
}
END_TEST

START_TEST(a_closed_pipe_ends_the_command_quietly) {
    shell_output("weir generate grid --scale 16 -o s.weir");
    shell ended = shell_run("weir generate grid --scale 32 --stats t | head -n 1;"
                            "weir wcc s.weir --threads 4 --stats t | head -n 30000 | tail -n 1;"
                            "trap '' PIPE; weir generate grid --scale 32 | head -n 1");
    ck_assert_str_eq(ended.output, "0\t65536\n29999\t0\n0\t65536\n");
    ck_assert_str_eq(ended.messages, "");
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

/* More than a pipe holds, so the command is at work by the time this returns. */
static void feed_edges(const shell *running) {
    static const char line[] = "1000000 2000000\n";
    for (int i = 0; i < 20000; i++)
        REQUIRE(write(running->input, line, strlen(line)) > 0, "the command stopped reading");
}

START_TEST(an_interrupted_import_leaves_the_old_store_alone) {
    shell_output("weir import \"$SAMPLE\" -o s && cp s copy");
    shell running = shell_start("exec weir import - -o s --stats t --quiet", false);
    feed_edges(&running);
    kill(running.process, interrupts[_i]);
    shell_finish(&running);
    ck_assert_int_eq(running.status, -interrupts[_i]);
    ck_assert_str_eq(running.messages, "");
    shell_output("cmp s copy");
    ck_assert_uint_eq(count_files(), 2);
}
END_TEST

START_TEST(an_interrupted_run_leaves_nothing) {
    shell running = shell_start(
        "exec weir pagerank \"$SAMPLE\" --iterations 4000000000 -o r --stats t --scratch .", false);
    shell_await(&running, "imported");
    kill(running.process, interrupts[_i]);
    shell_finish(&running);
    ck_assert_int_eq(running.status, -interrupts[_i]);
    ck_assert_uint_eq(count_files(), 0);
}
END_TEST

START_TEST(a_signal_that_was_ignored_stays_ignored) {
    shell running = shell_start("trap '' HUP; exec weir wcc -", false);
    feed_edges(&running);
    kill(running.process, SIGHUP);
    feed_edges(&running);
    kill(running.process, SIGTERM);
    shell_finish(&running);
    ck_assert_int_eq(running.status, -SIGTERM);
}
END_TEST

START_TEST(control_characters_never_reach_the_messages) {
    write_file("\033[2J\xc2\x9b\x9b\xc3\xa9", "1 2 1\n3 4 \a\n");
    shell ended = shell_run("weir sssp * --source 1");
    ck_assert_int_eq(ended.status, 1);
    ASSERT_CONTAINS(ended.messages, "\xc3\xa9:2: ");
    ck_assert_ptr_null(strpbrk(ended.messages, "\033\a\x9b"));
    shell_expect("weir wcc g --io \"$(printf 'a\\rb')\"", 2, "\"a\\x0db\"");
}
END_TEST

/* In each, a later step could need more than the first, and than the floor of 8M. */
START_TEST(the_budget_that_a_refusal_names_does_the_whole_command) {
    static const char *const lines[] = {"weir sssp g --source 1 --target 3",
                                        "weir pagerank g --iterations 1 --top 3000000",
                                        "weir pagerank g --iterations 1 --personalize seeds"};
    write_file("g", _i == 0   ? "p sp 3000000 2\na 1 2 0\na 2 3 1\n"
                    : _i == 1 ? "p sp 300000 1\na 1 2 1\n"
                              : "1 2\n");
    shell_output(_i == 0 ? "true" : "weir import g -o g.weir && mv g.weir g");
    shell_output(_i == 2 ? "yes 1 | head -600000 >seeds" : "true");
    const char *least = named_budget(test_format("%s --memory 1K", lines[_i]));
    shell_output(test_format("%s --memory %s -o r", lines[_i], least));
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("cli_failure");
    TCase *tests = tcase_create("cli_failure");
    tcase_add_loop_test(tests, a_failure_exits_1_with_the_cause_and_leaves_nothing, 0,
                        LENGTH(failures));
    tcase_add_test(tests, a_failure_keeps_the_old_output);
    tcase_add_test(tests, a_bad_path_fails_before_the_work);
    tcase_add_test(tests, a_missing_scratch_folder_is_found_before_it_is_needed);
    tcase_add_test(tests, a_store_cannot_come_from_standard_input);
    tcase_add_test(tests, a_damaged_store_is_reported);
    tcase_add_loop_test(tests, the_budget_that_a_refusal_names_does_the_whole_command, 0, 3);
    tcase_add_loop_test(tests, the_budget_that_a_refusal_names_is_enough, 0, LENGTH(budgeted));
    tcase_add_test(tests, a_full_disk_is_named_and_harms_nothing);
    tcase_add_test(tests, a_closed_standard_output_is_a_failure);
    tcase_add_test(tests, a_closed_pipe_ends_the_command_quietly);
    tcase_add_loop_test(tests, an_interrupted_import_leaves_the_old_store_alone, 0,
                        LENGTH(interrupts));
    tcase_add_loop_test(tests, an_interrupted_run_leaves_nothing, 0, LENGTH(interrupts));
    tcase_add_test(tests, a_signal_that_was_ignored_stays_ignored);
    tcase_add_test(tests, control_characters_never_reach_the_messages);
    suite_add_tcase(suite, tests);
    return suite;
}
