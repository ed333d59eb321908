/* The command line itself: help, and what is refused as wrong usage before any work starts. */
#include "command.h"

static const char *const commands[] = {"import",   "info", "subgraph", "verify", "export",
                                       "generate", "sim",  "study",    "bench",  "devices"};

/* Those, then the algorithms, then NULL. */
static const char *command_at(int number) {
    if ((size_t)number < LENGTH(commands))
        return commands[number];
    const weir_algorithm *algorithm = weir_algorithm_at((size_t)number - LENGTH(commands));
    return algorithm ? algorithm->name : NULL;
}

static const struct {
    const char *arguments, *words;
} wrong[] = {
    {"", "a command is needed"},
    {"rank g", "no command \"rank\""},
    {"--quiet wcc g", "a command must come before --quiet"},
    {"help rank", "no command \"rank\""},
    {"--version wcc", "\"wcc\" is one argument too many"},
    {"wcc", "wcc needs GRAPH"},
    {"verify g h", "\"h\" is one argument too many"},
    {"wcc g --source 1", "wcc has no option --source (it is for bfs, sssp, sim, bench)"},
    {"wcc g --mem 1G", "no option --mem"},
    {"wcc g -x", "no option -x"},
    {"wcc g --memory", "--memory needs a value"},
    {"wcc g -o", "-o needs a value"},
    {"wcc g -o ''", "takes FILE"},
    {"wcc g --quiet=yes", "--quiet takes no value"},
    {"wcc g --memory 0", "--memory takes"},
    {"wcc g --memory -1G", "not \"-1G\""},
    {"wcc g --memory 1GG", "not \"1GG\""},
    {"wcc g --memory 1.5", "not \"1.5\""},
    {"wcc g --memory 1.2.3G", "not \"1.2.3G\""},
    {"wcc g --memory 1e9", "not \"1e9\""},
    {"wcc g --memory G", "not \"G\""},
    {"wcc g --memory 16777217T", "not \"16777217T\""},
    {"wcc g --shard-size 1G", "from 64 to 268435456"},
    {"wcc g --threads 0", "from 1 to 1024"},
    {"wcc g --threads 4294967297", "from 1 to 1024"},
    {"wcc g --threads 2x", "not \"2x\""},
    {"wcc g --top -1", "not \"-1\""},
    {"wcc g --io fast", "auto|uring|pread"},
    {"wcc g --device gpu", "auto|cpu"},
    {"wcc g --directed --undirected", "cannot be used together"},
    {"wcc g --quiet --verbose", "cannot be used together"},
    {"bfs g --source 1 --target 1 --target 2", "--target is given twice, as \"1\" and as \"2\""},
    {"wcc g -o a --output b", "--output is given twice"},
    {"wcc g --member a --member b", "--member is given twice"},
    {"wcc g --duplicates sum --duplicates min", "--duplicates is given twice"},
    {"wcc g --energy cpu_watts=1 --energy gpu_watts=1 --energy cpu_watts=2",
     "--energy is given twice"},
    {"sim wcc g --set l2_kib=1 --set l2_kib=2", "--set is given twice"},
    {"wcc - --vertices -", "only once"},
    {"wcc g --labels - --labels -", "only once"},
    {"wcc g --header --no-header", "cannot be used together"},
    {"wcc g --delimiter ab", "not \"ab\""},
    {"wcc g --delimiter '\"'", "not a quote"},
    {"wcc g --labels g --output-format graphalytics", "no column for --labels"},
    {"wcc /dev/null --format novel", "novel"},
    {"export s --format dot", "edges|csv|csv-exact|mtx|metis"},
    {"wcc g --save -", "must be written to a file"},
    {"bfs g", "--source is missing"},
    {"bfs g --source 1 --within -1", "--within takes a number from 0 up"},
    {"bfs g --source 1 --nearest --parents", "--nearest and --parents cannot be used together"},
    {"bfs g --source 1 --within 1 --target 2", "--within and --target cannot be used together"},
    {"sssp g --pairs p --labels l", "--pairs and --labels cannot be used together"},
    {"sssp g --pairs p --checkpoint c", "--pairs and --checkpoint cannot be used together"},
    {"bfs g --source ''", "takes ID"},
    {"bfs g --source 1 --target 2 --top 3", "cannot be used together"},
    {"pagerank g --iterations 3 --tolerance 0.1", "cannot be used together"},
    {"pagerank g --iterations 3 --max-iterations 5", "cannot be used together"},
    {"pagerank g --damping 1.5", "from 0 to 1"},
    {"pagerank g --damping nan", "from 0 to 1"},
    {"pagerank g --tolerance 0", "above 0"},
    {"pagerank g --tolerance -1", "above 0"},
    {"pagerank g --tolerance 1e999", "above 0"},
    {"degree g --direction up", "out|in|both"},
    {"degree g --direction in --direction out", "--direction is given twice"},
    {"sim --weighted wcc g", "wcc has no option --weighted"},
    {"import g", "--output is missing"},
    {"import g -o -", "must be written to a file"},
    {"verify -", "must be read from a file"},
    {"export g --save s", "export has no option --save"},
    {"generate ring --scale 3", "kronecker|uniform|grid"},
    {"generate grid", "--scale is missing"},
    {"generate grid --scale 33", "from 0 to 32"},
    {"generate grid --scale 3 --drop-loops -o g.txt", "-o FILE.weir"},
};

START_TEST(wrong_usage_exits_2_with_the_cause) {
    shell_expect(test_format("weir %s", wrong[_i].arguments), 2, wrong[_i].words);
    ck_assert_uint_eq(count_files(), 0);
}
END_TEST

START_TEST(every_command_has_help_with_examples) {
    ASSERT_CONTAINS(shell_output("weir --help"), test_format("\n  %s ", command_at(_i)));
    const char *help = shell_output(test_format("weir %s --help", command_at(_i)));
    ASSERT_CONTAINS(help, test_format("Examples:\n  weir %s", command_at(_i)));
    ASSERT_CONTAINS(help, "--memory SIZE");
    ck_assert_str_eq(shell_output(test_format("weir help %s", command_at(_i))), help);
}
END_TEST

START_TEST(the_docs_name_every_option) {
    const char *docs = shell_output(
        "cd '" WEIR_SOURCE_DIR "/docs' && cat algorithms.md command-line.md bench.md studies.md");
    const char *help = shell_output(test_format("weir %s --help", command_at(_i)));
    for (const char *option = help; (option = strstr(option + 1, "\n  --"));)
        ASSERT_CONTAINS(docs, test_format("`%.*s", (int)strcspn(option + 3, " \n"), option + 3));
}
END_TEST

START_TEST(the_version_is_the_headers) {
    ck_assert_str_eq(shell_output("weir --version"), "weir " WEIR_VERSION "\n");
}
END_TEST

START_TEST(options_go_anywhere_and_two_dashes_end_them) {
    write_file("-g", "1 2\n");
    ck_assert_str_eq(shell_output("weir bfs --source=1 -o- --device cpu -- -g"), "1\t0\n2\t1\n");
    ck_assert_str_eq(shell_output("POSIXLY_CORRECT=1 weir bfs ./-g --source 2"), "1\tinf\n2\t0\n");
}
END_TEST

START_TEST(sizes_are_powers_of_1024_however_they_are_spelled) {
    shell_output("for size in 256M 256m 256MB 256MiB 0.25G 262144K 268435456 268435456B; do "
                 "weir info \"$SAMPLE\" --shard-size $size || exit; done");
    shell_expect("weir info g --shard-size 262145K", 2, "to 268435456");
    shell_expect("weir info g --shard-size 0.251GiB", 2, "to 268435456");
}
END_TEST

START_TEST(a_store_takes_no_import_options) {
    shell_output("weir import \"$SAMPLE\" -o store");
    shell_expect("weir wcc store --undirected", 2, "--undirected is for importing");
    shell_expect("weir info store --save copy", 2, "--save is for importing");
    shell_expect("weir wcc \"$SAMPLE\" store", 2, "is a store already");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("cli_usage");
    TCase *tests = tcase_create("cli_usage");
    int count = 0;
    while (command_at(count))
        count++;
    tcase_add_loop_test(tests, wrong_usage_exits_2_with_the_cause, 0, LENGTH(wrong));
    tcase_add_loop_test(tests, every_command_has_help_with_examples, 0, count);
    tcase_add_loop_test(tests, the_docs_name_every_option, 0, count);
    tcase_add_test(tests, the_version_is_the_headers);
    tcase_add_test(tests, options_go_anywhere_and_two_dashes_end_them);
    tcase_add_test(tests, sizes_are_powers_of_1024_however_they_are_spelled);
    tcase_add_test(tests, a_store_takes_no_import_options);
    suite_add_tcase(suite, tests);
    return suite;
}
