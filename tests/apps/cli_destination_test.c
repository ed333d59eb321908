/* Outputs harm nothing: what the command refuses to write, and how it writes the rest. */
#include "command.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#define RESULT "1\t1\n2\t1\n"
#define SNAPSHOT "find . | sort; find . -type f | sort | xargs cksum"

static void make_inputs(void) {
    shell_output("set -e; echo 1 2 >g; echo 1 >v; ln -s g link; ln g hard; weir import g -o s;"
                 "cp g a.e; cp v a.v; echo graph.a.directed = false >a.properties; cp g b.e;"
                 "cp g c.e; gzip <v >c.v.gz; ln -s c.v.gz packed;"
                 "mkdir d w; cp g d/part; cp g linked; ln -s ../linked d/other; cp v w/ids;"
                 "ln -s d/new dangling; ln -s new soon; : >d/empty");
}

static const struct {
    const char *arguments, *words;
} harmful[] = {
    {"import g -o g", "would replace g, which is an input"},
    {"import v g -o ./g", "is an input"},
    {"import - -o g <g", "standard input, which is an input"},
    {"wcc g -o link", "is an input"},
    {"wcc g -o hard", "is an input"},
    {"wcc link --save g", "is an input"},
    {"wcc g >>g", "would change g"},
    {"wcc g -o /dev/stdout >>g", "would change g"},
    {"wcc g --vertices v --stats v", "is an input"},
    {"pagerank g --personalize v -o v", "is an input"},
    {"wcc g --labels v --labels link -o v", "is an input"},
    {"export s -o s", "is an input"},
    {"export s --save-vertices s", "is an input"},
    {"verify s -o s", "is an input"},
    {"bench g --report g", "is an input"},
    {"bench g --peer v --chart v", "is an input"},

    {"import a.e -o a.v", "would replace a.v, which is read along with a.e"},
    {"wcc a.e -o a.properties", "read along with"},
    {"wcc a.e --stats ./a.v", "read along with"},
    {"wcc b.e -o b.v", "would make b.v"},
    {"wcc c.e -o packed", "c.v.gz"},

    {"wcc d -o d/part", "part, a part of the input folder d"},
    {"wcc d -o linked", "other, a part of the input folder d"},
    {"wcc d >>d/empty", "empty, a part of the input folder d"},
    {"wcc d -o d/new", "the next run would read this"},
    {"wcc d/ -o dangling", "the next run"},
    {"import d -o d/g.weir", "the next run"},
    {"wcc g --vertices w --stats w/new", "the next run"},
    {"wcc g --labels w -o w/new", "the next run"},
    {"pagerank d --checkpoint d", "the next run"},
    {"pagerank d --checkpoint d/saved/", "the next run"},
    {"bench d --keep d/kept", "the next run"},

    {"export s -o new --save-vertices ./new", "one output would replace the other"},
    {"wcc g -o new --save new", "one output"},
    {"wcc g -o new --stats soon", "one output"},
    {"wcc g --stats v >>v", "one output"},
    {"generate grid --scale 2 -o new --stats new", "one output"},
    {"pagerank g --checkpoint w -o w/checkpoint", "one output"},

    {"import g -o v", "v: the store would replace a file that is not a store"},
    {"wcc g --save v", "not a store"},

    {"wcc g -o r.orc", "r.orc is named like a binary format"},
    {"wcc g -o r.parquet --output-format csv", "r.parquet is named like Parquet"},
    {"wcc g -o r.NPY", "binary format"},
    {"wcc g -o r.xlsx --output-format csv", "a spreadsheet opens .csv"},
    {"wcc g --stats x.weir", "named like a store"},
    {"export s -o x.txt.gz", "pipe the output to a compressor"},
    {"export s --save-vertices v.avro", "binary format"},
    {"export s -o e.graphml", "a graph format that weir does not write"},
    {"export s -o e.json", "named like JSON"},
    {"pagerank g -o ranks.JSON", "named like JSON"},
    {"generate grid --scale 2 -o g.mtx", "only weir export"},
    {"info s -o i.json", "add --json"},
    {"bench g --chart c.png", "a picture"},
    {"bench g --report r.svg", "--report writes HTML"},
};

START_TEST(a_harmful_output_is_wrong_usage_and_changes_nothing) {
    make_inputs();
    const char *before = shell_output(SNAPSHOT);
    for (size_t i = 0; i < LENGTH(harmful); i++) {
        shell_expect(test_format("weir %s", harmful[i].arguments), 2, harmful[i].words);
        REQUIRE(strcmp(shell_output(SNAPSHOT), before) == 0, "`%s` changed a file",
                harmful[i].arguments);
    }
}
END_TEST

START_TEST(harmless_outputs_are_written) {
    make_inputs();
    shell_output("set -e; weir wcc s -o /dev/null --stats /dev/null; weir wcc s --stats - >both;"
                 "weir wcc d -o d/_r; weir wcc d -o d/_r; weir wcc d/part -o d/r;"
                 "weir wcc a.e -o a.tsv; weir import g -o s; : >blank; weir import g -o blank;"
                 "weir info s --json -o i.json --stats t.json; weir wcc g -o r.parquet.txt");
}
END_TEST

/* Standard input stays open and empty, so a command that began to read it would never end. */
static void assert_fails_at_once(const char *line, int status, const char *words) {
    shell running = shell_start(line, false);
    shell_finish(&running);
    ASSERT_CONTAINS(running.messages, words);
    ck_assert_int_eq(running.status, status);
}

START_TEST(a_bad_destination_is_found_before_the_work) {
    make_inputs();
    shell_output("ln -s loop loop");
    assert_fails_at_once("weir wcc - --labels w -o w/new", 2, "the next run");
    assert_fails_at_once("weir import - a.e -o a.v", 2, "read along with");
    assert_fails_at_once("weir import - -o v", 2, "not a store");
    assert_fails_at_once("weir pagerank - --checkpoint w -o w/checkpoint", 2, "one output");
    assert_fails_at_once("weir pagerank - --checkpoint v", 1, "Not a directory");
    assert_fails_at_once("weir wcc - -o d", 1, "Is a directory");
    assert_fails_at_once("weir wcc - -o absent/", 1, "Is a directory");
    assert_fails_at_once("weir wcc - -o loop", 1, "symbolic links");
    assert_fails_at_once("weir import - -o /dev/null", 1, "not a regular file");
    assert_fails_at_once("weir wcc - -o /dev/fd/7 7<v", 1, "Bad file descriptor");
    for (int number = 3; number < 7; number++)
        assert_fails_at_once(
            test_format("weir wcc - -o r --stats /dev/fd/%d 3>&- 4>&- 5>&- 6>&-", number), 1,
            "Bad file descriptor");
}
END_TEST

START_TEST(a_descriptor_is_written_where_the_shell_left_it) {
    static const char *const names[] = {"/dev/stdout",     "/dev/stderr 2>&1",  "/dev/fd/5 5>&1",
                                        "/proc/self/fd/1", "/dev/./fd/../fd/1", "to-stdout"};
    shell_output("echo 1 2 >g; ln -s /dev/stdout to-stdout");
    for (size_t i = 0; i < LENGTH(names); i++) {
        shell_output(test_format("both() { echo before; weir wcc g --quiet -o %s; echo after; };"
                                 "both >r; both >>r",
                                 names[i]));
        ck_assert_str_eq(read_file("r", NULL),
                         "before\n" RESULT "after\nbefore\n" RESULT "after\n");
    }
}
END_TEST

START_TEST(standard_output_may_be_a_socket) {
    int ends[2];
    char text[64] = "";
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    int reader = fcntl(ends[0], F_DUPFD_CLOEXEC, 10);
    ck_assert_int_eq(dup2(ends[1], 9), 9);
    shell_output("echo 1 2 | weir wcc - -o /dev/stdout >&9");
    ck_assert_int_gt(read(reader, text, sizeof text - 1), 0);
    ck_assert_str_eq(text, RESULT);
}
END_TEST

START_TEST(links_are_followed_even_to_nothing) {
    shell_output("set -e; echo 1 2 >g; mkdir d e; ln -s ../e/r d/next; ln -s d/next first;"
                 "weir wcc g -o first; weir wcc g -o first; test -L first; test -L d/next;"
                 "ln -s e/s store; weir import g -o store; test -L store; weir verify e/s");
    ck_assert_str_eq(read_file("e/r", NULL), RESULT);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("cli_destination");
    TCase *tests = tcase_create("cli_destination");
    tcase_add_test(tests, a_harmful_output_is_wrong_usage_and_changes_nothing);
    tcase_add_test(tests, harmless_outputs_are_written);
    tcase_add_test(tests, a_bad_destination_is_found_before_the_work);
    tcase_add_test(tests, a_descriptor_is_written_where_the_shell_left_it);
    tcase_add_test(tests, standard_output_may_be_a_socket);
    tcase_add_test(tests, links_are_followed_even_to_nothing);
    suite_add_tcase(suite, tests);
    return suite;
}
