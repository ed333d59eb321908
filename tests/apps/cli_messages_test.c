/* What the command says by default, with --quiet and with --verbose, and what C callers are told.
 */
#include "command.h"

#include <stdio.h>

static size_t count_lines(const char *text) {
    size_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n';
    return lines;
}

START_TEST(an_import_reports_in_a_line_or_two_unless_asked_for_more_or_less) {
    write_file("g", "source,target\nAnn,Bob\nBob,Cy\n");
    const char *usual = shell_run("weir import g -o s").messages;
    ASSERT_CONTAINS(usual, "imported 3 vertices and 2 edges, directed, unweighted");
    ck_assert_uint_le(count_lines(usual), 2);
    const char *all = shell_run("weir import g -o s --verbose").messages;
    ASSERT_CONTAINS(all, "imported 3 vertices");
    ASSERT_CONTAINS(all, "weir: order ");
    ASSERT_CONTAINS(all, "largest out-degree 1");
    ck_assert_str_eq(shell_run("weir import g -o s --quiet").messages, "");
}
END_TEST

START_TEST(a_warning_survives_quiet) {
    write_file("g", "1 2\n");
    shell_expect("weir wcc g --checkpoint c --quiet -o r", 0, "weir: warning: WCC saves no");
}
END_TEST

START_TEST(pagerank_says_that_it_ignores_weights) {
    write_file("g", "source,target,weight\n1,2,3\n2,1,1\n");
    shell_output("weir import g -o s && weir import g --unweighted -o plain");
    shell_expect("weir pagerank s -o r", 0, "ignores the weights (--weighted");
    shell_expect("weir pagerank g -o r", 0, "ignores the weights (--weighted");
    ck_assert_str_eq(shell_run("weir pagerank s --weighted; weir pagerank plain").messages, "");
}
END_TEST

START_TEST(repeated_lists_add_up_and_a_repeated_value_is_harmless) {
    write_file("g", "1 2\n2 3\n3 4\n");
    shell_output("echo 1 >a && echo 3 3 >b");
    ck_assert_str_eq(shell_output("weir pagerank g --personalize a --personalize b --damping 0 "
                                  "--damping 0 --directed --directed -o - -o -"),
                     "1\t0.25\n2\t0\n3\t0.75\n4\t0\n");
}
END_TEST

typedef struct heard {
    char notes[4096], warnings[4096];
} heard;

static void hear_note(void *data, const char *text) {
    char *notes = ((heard *)data)->notes;
    (void)snprintf(notes + strlen(notes), 1024, "%s\n", text);
}

static void hear_warning(void *data, const char *text) {
    char *warnings = ((heard *)data)->warnings;
    (void)snprintf(warnings + strlen(warnings), 1024, "%s\n", text);
}

static heard *tell_all(weir_context_options options) {
    options.data = test_allocate(1, sizeof(heard));
    weir_context *context;
    ASSERT_OK(weir_context_create(&options, &context, &error));
    weir_tell(context, WEIR_DETAIL, "detail %d", 1);
    weir_tell(context, WEIR_SUMMARY, "summary");
    weir_tell(context, WEIR_WARNING, "beware");
    weir_context_free(context);
    return options.data;
}

START_TEST(a_caller_can_tell_the_severities_apart) {
    ck_assert_str_eq(tell_all((weir_context_options){.note = hear_note})->notes,
                     "detail 1\nsummary\nwarning: beware\n");
    heard *apart =
        tell_all((weir_context_options){.note = hear_note, .warning = hear_warning, .brief = true});
    ck_assert_str_eq(apart->notes, "summary\n");
    ck_assert_str_eq(apart->warnings, "beware\n");
    ck_assert_str_eq(tell_all((weir_context_options){.warning = hear_warning})->warnings,
                     "beware\n");
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("cli_messages");
    TCase *tests = tcase_create("cli_messages");
    tcase_add_test(tests, an_import_reports_in_a_line_or_two_unless_asked_for_more_or_less);
    tcase_add_test(tests, a_warning_survives_quiet);
    tcase_add_test(tests, pagerank_says_that_it_ignores_weights);
    tcase_add_test(tests, repeated_lists_add_up_and_a_repeated_value_is_harmless);
    tcase_add_test(tests, a_caller_can_tell_the_severities_apart);
    suite_add_tcase(suite, tests);
    return suite;
}
