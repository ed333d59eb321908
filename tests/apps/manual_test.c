/* The manual page and the shells' completion, which are made from the same tables as --help. */
#include "command.h"

#define SCRIPTS WEIR_SOURCE_DIR "/apps/cli/completion"

/* Each line that --help indents, as a list for the shell to read. */
#define HELP_LINES(command) "weir " command " --help | sed -n 's/^  \\([^ ]\\)/\\1/p'"

START_TEST(the_page_renders_without_a_warning) {
    shell_output("weir --manual >weir.1");
    shell rendered = shell_run("groff -man -ww -z -Tutf8 weir.1 && groff -man -ww -z -Tps weir.1");
    ck_assert_int_eq(rendered.status, 0);
    ck_assert_str_eq(rendered.messages, "");
}
END_TEST

/* Lines so long that none is broken, and as a UTF-8 terminal shows them, where a careless hyphen or
 * quote is not the one on the keyboard. */
START_TEST(the_page_has_every_command_option_and_example_as_help_spells_them) {
    const char *page = shell_output("weir --manual | groff -man -Tutf8 -P-cbou -rLL=400n");
    char *commands = test_format("%s", shell_output(HELP_LINES("") " | grep -v ^weir"));
    size_t found = 0;
    for (char *command; (command = strsep(&commands, "\n")) && *command;) {
        command = strsep(&command, " ");
        ASSERT_CONTAINS(page, test_format("\n   weir %s ", command));
        char *lines = test_format(
            "%s", shell_output(test_format(HELP_LINES("%s") " | sed 's/  .*//'", command)));
        for (const char *line; (line = strsep(&lines, "\n")) && *line; found++)
            ASSERT_CONTAINS(page, test_format("  %s", line));
    }
    ck_assert_uint_gt(found, 300);
}
END_TEST

static const struct {
    const char *words, *answer;
} offers[] = {
    {"i", "words import info"},
    {"--", "words --help --version --manual"},
    {"help w", "words wcc"},
    {"rank ''", "words"},
    {"wcc ''", "files"},
    {"wcc g --s", "words --skip-missing --skip-lines --shard-size --save --scratch --stats --simd"},
    {"verify g --s", "words --scratch --stats --simd"},
    {"wcc g --top ''", "words"},
    {"wcc g --top 3 ''", "files"},
    {"wcc g -o ''", "files"},
    {"wcc g --scratch=", "files"},
    {"wcc g --order ''", "words auto degree blocked metis input"},
    {"wcc g --order=d", "words --order=degree"},
    {"wcc g --quiet=", "words"},
    {"wcc g --format b", "words binary32 binary64"},
    {"export g --format ''", "words edges csv csv-exact mtx metis parquet arrow"},
    {"wcc g --device ''", "words auto cpu opencl hybrid sim"},
    {"wcc g --device sim:", "words sim:c2050 sim:v100 sim:a100 sim:h100"},
    {"wcc g --member --or", "words"},
    {"wcc -- --or", "files"},
    {"sim i", "words"},
    {"sim w", "words wcc"},
    {"sim --gpu h100 -ox --top=1 --quiet p", "words pagerank"},
    {"sim bfs ''", "files"},
    {"degree g --direction ''", "words out in both"},
    {"sim --direction in degree g --w", "words --weighted"},
    {"sim bfs g --p", "words --pairs --parents"},
    {"sim bfs g --gpu h", "files h100"},
    {"study s", "words spmv stream states"},
    {"study spmv --only c", "words csr csr-warp"},
    {"study --only ''", "words"},
    {"generate ''", "words kronecker uniform grid"},
    {"bench g --peer g", "files gap gbbs gridgraph"},
    {"bench g --algorithm pa", "words pagerank parents"},
    {"bench g --memo", "words --memory"},
};

START_TEST(only_what_fits_the_line_is_offered) {
    const char *answer =
        shell_output(test_format("weir --complete %s | cut -f1 | paste -sd' '", offers[_i].words));
    ck_assert_str_eq(answer, test_format("%s\n", offers[_i].answer));
}
END_TEST

/* What is typed, and the words that the shell then has. */
static const struct {
    const char *keys, *words;
} typings[] = {
    {"weir pag\t--ma\t3", "weir|pagerank|--max-iterations|3|"},
    {"weir wcc --order de\t", "weir|wcc|--order|degree|"},
    {"weir wcc --order=de\t", "weir|wcc|--order=degree|"},
    {"weir wcc --device=sim:h\t", "weir|wcc|--device=sim:h100|"},
    {"weir sim --device sim:v\t--stats 'a b' ss\t", "weir|sim|--device|sim:v100|--stats|a b|sssp|"},
    {"weir wcc my\t", "weir|wcc|my links.txt|"},
    {"weir wcc 'my l\t", "weir|wcc|my links.txt|"},
    {"weir wcc --labels=my\\ \t", "weir|wcc|--labels=my links.txt|"},
    {"weir wcc -o fol\ti\t", "weir|wcc|-o|folder/inner.tsv|"},
    {"weir sim bfs --gpu my\t", "weir|sim|bfs|--gpu|my links.txt|"},
    {"weir wcc --threads my\t", "weir|wcc|--threads|my|"},
};

static const struct {
    const char *start, *load;
} shells[] = {
    {"bash --norc -i", ". " SCRIPTS "/weir.bash"},
    {"zsh -f -i", "ln -s " SCRIPTS "/weir.zsh _weir; fpath=($PWD $fpath); bindkey -e; "
                  "autoload compinit; compinit -u -D"},
    {"fish --no-config -i", "source " SCRIPTS "/weir.fish"},
};

/* `script` gives the shell a terminal. Control-A goes to the start of the line. */
START_TEST(the_tab_key_completes_words_and_files) {
    const char *keys = test_format("%s\n", shells[_i].load), *expected = "";
    for (size_t i = 0; i < LENGTH(typings); i++) {
        keys = test_format("%s%s\001printf '%%s|' >>typed \necho >>typed\n", keys, typings[i].keys);
        expected = test_format("%s%s\n", expected, typings[i].words);
    }
    write_file("keys", test_format("%sexit\n", keys));
    shell_output("mkdir folder && touch 'my links.txt' folder/inner.tsv");
    shell_output(test_format("env -i PATH=\"$PATH\" HOME=\"$PWD\" TERM=dumb LANG=C.UTF-8 "
                             "script -qec '%s' /dev/null <keys",
                             shells[_i].start));
    ck_assert_str_eq(read_file("typed", NULL), expected);
}
END_TEST

Suite *test_suite(void) {
    static const char *const programs[] = {"groff", "script", "zsh", "fish"};
    for (size_t i = 0; i < LENGTH(programs); i++)
        require_program(programs[i]);
    Suite *suite = suite_create("manual");
    TCase *tests = tcase_create("manual");
    tcase_add_test(tests, the_page_renders_without_a_warning);
    tcase_add_test(tests, the_page_has_every_command_option_and_example_as_help_spells_them);
    tcase_add_loop_test(tests, only_what_fits_the_line_is_offered, 0, LENGTH(offers));
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite), the_tab_key_completes_words_and_files, 0,
                        LENGTH(shells));
    return suite;
}
