/* Runs the commands that the README and --help show, as they are written, on small made-up files.
 * An example that names another file needs it added here. */
#include "command.h"

/* Its ids are below 2048, and all are within reach of each other. */
#define ROADS "weir generate grid --scale 11 --weighted | "

/* Not the real `dev`, which would build weir a second time. */
static const char files[] =
    "ln -s '" WEIR_SOURCE_DIR "/graphs' graphs\n"
    "printf '#!/bin/sh\\ntest $1 = run && shift && exec weir \"$@\"' >dev; chmod +x dev\n"
    "mkdir bin; ln -s " SYSTEM_PYTHON " bin/python3\n"
    "weir generate uniform --scale 7 --degree 8 | awk '$1 != $2' >small.txt\n"
    "gzip <small.txt >web.txt.gz\n"
    "mkdir edges hosts; split -l 400 small.txt edges/part-; seq 200 >hosts/part-0\n"
    "awk '{ print $0, 2 }' small.txt | sort -u >links.txt\n"
    "weir import links.txt -o links.weir; cp links.weir large.weir\n"
    "{ echo p sp 2048 4000; " ROADS "awk '{ print \"a\", $1 + 1, $2 + 1, $3 }'; } >roads.gr\n"
    "{ echo from,to,km; " ROADS "tr '\\t' ,; } | gzip >roads.csv.gz\n"
    "weir import roads.gr -o roads.weir; weir export links.weir -o matrix.mtx\n"
    "printf '1\\tOne\\n' >titles.tsv; echo 1 >seeds.txt; printf 'Ann Cy\\nCy Bob\\n' >friends.txt\n"
    "cp '" WEIR_SOURCE_DIR "/LICENSE' book.txt; echo the >words.txt\n";

/* Each file that the line names for writing, or else its standard output. */
static const char *written_by(const char *line, const char *output) {
    static const char *const options[] = {" -o ", " --report ", " --stats "};
    const char *all = output;
    for (size_t i = 0; i < LENGTH(options); i++) {
        const char *name = strstr(line, options[i]);
        if (!name)
            continue;
        name += strlen(options[i]);
        name = test_format("%.*s", (int)strcspn(name, " "), name);
        const char *text = strstr(name, ".weir") ? shell_output(test_format("weir verify %s", name))
                                                 : read_file(name, NULL);
        REQUIRE(*text, "`%s` left %s empty", line, name);
        all = test_format("%s%s", all, text);
    }
    return all;
}

static void run_example(const char *line) {
    static const char *const troubles[] = {"warning", "failed", "wrong", "no path", "nan\n"};
    shell ended = shell_run(test_format("export WEIR_SYSFS=none PATH=$PWD/bin:$PATH; %s", line));
    REQUIRE(ended.status == 0, "`%s` gave %d: %.1500s", line, ended.status, ended.messages);
    REQUIRE(strpbrk(written_by(line, ended.output), "0123456789"), "`%s` gave no figure", line);
    for (size_t i = 0; i < LENGTH(troubles); i++)
        REQUIRE(!strstr(ended.output, troubles[i]) && !strstr(ended.messages, troubles[i]),
                "`%s` said \"%s\": %.1500s%.1500s", line, troubles[i], ended.messages,
                ended.output);
}

/* `listing` is a shell line that prints them. */
static void run_examples(const char *listing, size_t least) {
    shell_output(test_format("set -e\n%s", files));
    char *lines = test_format("%s", shell_output(listing));
    size_t count = 0;
    for (const char *line; (line = strsep(&lines, "\n")) && *line; count++)
        run_example(line);
    ck_assert_uint_ge(count, least);
}

/* The others, which build, test and install weir, are CI's own commands or tests/install's. */
START_TEST(the_readmes_commands_work) {
    run_examples("sed -n '/^```sh/,/^```/p' '" WEIR_SOURCE_DIR "/README.md' | "
                 "grep -E '(^|[|&;] )(weir|\\./dev run) '",
                 8);
}
END_TEST

/* Those of bench need other engines, and the README has one like them. */
START_TEST(the_examples_in_help_work) {
    run_examples("for command in '' $(weir --complete '' | sed 1d | cut -f1 | grep -vx bench); do "
                 "weir help $command | sed -n '/^Examples:/,/^$/s/^  //p'; done",
                 30);
}
END_TEST

Suite *test_suite(void) {
    require_program("clang");
    require_python_module("igraph");
    Suite *suite = suite_create("examples");
    TCase *tests = add_exhaustive_case(suite);
    tcase_add_test(tests, the_readmes_commands_work);
    tcase_add_test(tests, the_examples_in_help_work);
    return suite;
}
