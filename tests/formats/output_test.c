/* Names and labels in written results: their spellings, their sizes and their cost. */
#include "fixture.h"
#include "names.h"
#include "spelling.h"

static const struct {
    speller *spell;
    const char *text, *spelled;
} spellings[] = {
    {spell_for_tsv, "a\tb\nc\rd", "a\\tb\\nc\\rd"},
    {spell_for_tsv, "C:\\temp\\data\\", "C:\\\\temp\\data\\"},
    {spell_for_safe_csv, "Cy Lee", "Cy Lee"},
    {spell_for_safe_csv, "Smith, \"Jo\"", "\"Smith, \"\"Jo\"\"\""},
    {spell_for_safe_csv, "a\nb", "\"a\nb\""},
    {spell_for_safe_csv, "a ", "\"a \""},
    {spell_for_safe_csv, "=1+2", "'=1+2"},
    {spell_for_safe_csv, "@home", "'@home"},
    {spell_for_safe_csv, "-1+A1", "'-1+A1"},
    {spell_for_safe_csv, "-1e", "'-1e"},
    {spell_for_safe_csv, "-", "'-"},
    {spell_for_safe_csv, "+f(\"a\",1)", "\"'+f(\"\"a\"\",1)\""},
    {spell_for_safe_csv, "\t=1", "\"'\t=1\""},
    {spell_for_safe_csv, "\r=1", "\"'\r=1\""},
    {spell_for_safe_csv, "-1", "-1"},
    {spell_for_safe_csv, "-.5e-3", "-.5e-3"},
    {spell_for_safe_csv, "", ""},
    {spell_for_safe_csv, "a;=1", "\"a;=1\""},
    {spell_for_safe_csv, "a\t=1", "\"a\t=1\""},
    {spell_for_csv, "=1+2", "=1+2"},
    {spell_for_csv, "+f(a,1)", "\"+f(a,1)\""},
    {spell_quoted, "=1", "\"=1\""},
    {spell_quoted_safely, "=1", "\"'=1\""},
    {spell_quoted_safely, "-1", "\"-1\""},
};

static text_span span_of(const char *text) {
    return (text_span){text, text + strlen(text)};
}

START_TEST(text_is_spelled_for_its_reader) {
    char text[64];
    *spellings[_i].spell(text, span_of(spellings[_i].text)) = '\0';
    ck_assert_str_eq(text, spellings[_i].spelled);
}
END_TEST

START_TEST(names_that_import_might_misread_are_known) {
    static const char *const plain[] = {"=sourced#", "sour", "nat", "10.0.0.1", "3rd"};
    static const char *const ambiguous[] = {"Target", "%25", "\\N", "a|b", "a b", "NULL",
                                            "NA",     "NaN", "2.0", "7",   "1e3"};
    for (size_t i = 0; i < LENGTH(plain); i++)
        REQUIRE(!spelling_is_ambiguous(span_of(plain[i])), "%s", plain[i]);
    for (size_t i = 0; i < LENGTH(ambiguous); i++)
        REQUIRE(spelling_is_ambiguous(span_of(ambiguous[i])), "%s", ambiguous[i]);
}
END_TEST

/* By the rule in the manual. */
static void decode_tsv(char *text) {
    static const char letters[] = "tnr\\";
    for (const char *at = text; (*text = *at); text++, at++) {
        const char *letter = *at == '\\' && at[1] ? strchr(letters, at[1]) : NULL;
        if (letter) {
            *text = "\t\n\r\\"[letter - letters];
            at++;
        }
    }
}

START_TEST(every_short_text_reads_back_from_tsv) {
    static const char bytes[9] = "\\tnr\t\n\ra";
    for (unsigned code = 0; code < 9 * 9 * 9 * 9 * 9; code++) {
        char field[6] = {0};
        char text[SPELLED_BYTES(5)];
        for (unsigned i = 0, rest = code; i < 5; i++, rest /= 9)
            field[i] = bytes[rest % 9];
        *spell_for_tsv(text, span_of(field)) = '\0';
        REQUIRE(!strpbrk(text, "\t\n\r"), "\"%s\" would break its line", text);
        decode_tsv(text);
        REQUIRE(strcmp(text, field) == 0, "\"%s\" came back as \"%s\"", field, text);
    }
}
END_TEST

START_TEST(the_worst_text_fits_its_room_when_made_harmless) {
    char text[SPELLED_BYTES(3)];
    char *end = spell_for_safe_csv(text, span_of("\r\033\xc2"));
    end = spelling_make_harmless(text, end, text + sizeof text);
    ck_assert_ptr_eq(end, text + sizeof text);
    ck_assert_mem_eq(text, "\"'\\x0d\\x1b\\xc2\"", sizeof text);
}
END_TEST

/* The name of a vertex in a chain. They rise, and some fill a pen on their own. */
static const char *name_at(uint32_t position, size_t usual_length) {
    size_t length = position % 1000 < 5 ? WEIR_MAX_NAME : usual_length;
    char *name = memset(test_allocate(length + 1, 1), 'x', length);
    return memcpy(name, test_format("%06u", position), 6);
}

static const char **build_chain(uint32_t vertices, size_t usual_length) {
    const char **names = test_allocate(vertices, sizeof *names);
    for (uint32_t position = 0; position < vertices; position++)
        names[position] = name_at(position, usual_length);
    weir_context *context = test_context((weir_context_options){0});
    weir_builder *builder = NULL;
    ASSERT_OK(weir_builder_create(context, test_path("s"), NULL, &builder, &error));
    ASSERT_OK(weir_builder_add_named(builder, names, names + 1, NULL, vertices - 1, &error));
    ASSERT_OK(weir_builder_finish(builder, NULL, &error));
    weir_builder_free(builder);
    weir_context_free(context);
    return names;
}

static fixture open_chain(uint64_t memory) {
    fixture opened = {.context = test_context((weir_context_options){.memory = memory})};
    ASSERT_OK(weir_graph_open(opened.context, test_path("s"), &opened.graph, &error));
    return opened;
}

/* Frees the result. */
static const char *written(weir_context *context, weir_result *result) {
    weir_output *output = NULL;
    ASSERT_OK(weir_output_create(context, test_path("r"), &output, &error));
    ASSERT_OK(weir_output_result(output, result, WEIR_TSV, &error));
    ASSERT_OK(weir_output_commit(output, &error));
    weir_output_free(output);
    weir_result_free(result);
    return read_file("r", NULL);
}

static const char *pass_over(const char *text, const char *field, char after) {
    size_t length = strlen(field);
    REQUIRE(strncmp(text, field, length) == 0 && text[length] == after,
            "\"%.20s\" stands where \"%.20s\" should", text, field);
    return text + length + 1;
}

START_TEST(long_names_and_labels_stay_in_order_on_many_threads) {
    enum { VERTICES = 13000 };
    const char **names = build_chain(VERTICES, 100);
    fixture chain = open_chain(64 * MIB);
    weir_result *result = NULL;
    ASSERT_OK(weir_wcc(chain.graph, &result, &error));
    uint32_t *groups = array_entries(result->values.entries);
    const uint32_t *positions = read_positions(chain.graph);
    for (uint32_t index = 0; index < VERTICES; index++) {
        uint32_t position = positions[index];
        groups[index] = position / 2;
        const char *label = names[VERTICES - 1 - position];
        if (position % 3)
            ASSERT_OK(weir_result_set_label(result, position, label, strlen(label), &error));
    }
    const char *text = written(chain.context, result);
    for (uint32_t position = 0; position < VERTICES; position++) {
        text = pass_over(text, names[position], '\t');
        text = pass_over(text, names[position / 2], '\t');
        text = pass_over(text, position % 3 ? names[VERTICES - 1 - position] : "", '\n');
    }
    ck_assert_str_eq(text, "");
    fixture_close(&chain);
}
END_TEST

START_TEST(a_cursor_and_a_search_see_each_name_whole) {
    const char **names = build_chain(9100, 100);
    fixture chain = open_chain(1);
    name_cursor *cursor = name_cursor_start(test_allocate(1, sizeof *cursor), chain.graph);
    for (uint32_t position = 0, sought = 0; position < 9100; position++) {
        text_span name, expected = {names[position], strchr(names[position], 0)};
        bool found = false;
        ASSERT_OK(names_read(cursor, position, 9100, &name, &error));
        REQUIRE(names_compare(name, expected) == 0, "name %u is wrong", position);
        if (position % 1000 != 4)
            continue;
        ASSERT_OK(names_search(cursor, expected, &sought, &found, &error));
        ck_assert(found && sought == position);
    }
    uint32_t position = 0;
    ASSERT_OK(weir_graph_find_formula(chain.graph, &position, &error));
    ck_assert_uint_eq(position, WEIR_NONE);
    fixture_close(&chain);
}
END_TEST

START_TEST(the_budget_that_a_refusal_names_covers_the_names) {
    build_chain(200, 60000);
    weir_search_options options = {.source = 190, .parents = true};
    weir_result *result = NULL;
    weir_error refusal = {0};
    fixture chain = open_chain(1);
    ck_assert_int_eq(weir_bfs(chain.graph, &options, &result, &refusal), WEIR_OVER_BUDGET);
    fixture_close(&chain);
    chain = open_chain(refusal.least_memory);
    ASSERT_OK(weir_bfs(chain.graph, &options, &result, &error));
    ck_assert_uint_gt(strlen(written(chain.context, result)), 200 * 60000);
    fixture_close(&chain);
}
END_TEST

START_TEST(labels_may_exceed_the_budget_and_replace_each_other) {
    const char **names = build_chain(500, 6);
    const char *label = names[0];
    fixture chain = open_chain(12 * MIB);
    weir_result *all = NULL;
    weir_result *top = NULL;
    ASSERT_OK(weir_bfs(chain.graph, &(weir_search_options){.source = 400}, &all, &error));
    ASSERT_OK(weir_result_top(all, 2, &top, NULL, &error));
    for (uint32_t position = 0; position < 500; position++)
        ASSERT_OK(weir_result_set_label(top, position, label, WEIR_MAX_NAME, &error));
    weir_result_free(all);

    ASSERT_OK(weir_result_set_label(top, 400, "start", 5, &error));
    ASSERT_OK(weir_result_set_label(top, 401, "a\tb", 3, &error));
    ASSERT_FAILS(weir_result_set_label(top, 500, "", 0, &error), WEIR_BAD_ARGUMENT, "500");
    ASSERT_FAILS(weir_result_set_label(top, 0, label, WEIR_MAX_NAME + 1, &error), WEIR_BAD_INPUT,
                 "65535");
    ck_assert_str_eq(written(chain.context, top), "000400\t0\tstart\n000401\t1\ta\\tb\n");
    fixture_close(&chain);
}
END_TEST

START_TEST(an_output_that_failed_cannot_be_committed) {
    build_chain(10, 6);
    fixture chain = open_chain(64 * MIB);
    weir_result *result = NULL;
    weir_output *output = NULL;
    ASSERT_OK(weir_wcc(chain.graph, &result, &error));
    ASSERT_OK(weir_output_create(chain.context, write_file("r", "old"), &output, &error));
    ASSERT_OK(weir_output_text(output, "half", 4, &error));
    weir_cancel(chain.context);
    weir_status status = _i == 0   ? weir_output_text(output, "way", 3, NULL)
                         : _i == 1 ? weir_output_result(output, result, WEIR_TSV, NULL)
                         : _i == 2 ? weir_export(chain.graph, WEIR_EXPORT_EDGES, output, NULL, NULL)
                                   : weir_output_commit(output, NULL);
    ck_assert_int_eq(status, WEIR_CANCELLED);
    weir_resume(chain.context);
    ASSERT_FAILS(weir_output_commit(output, &error), WEIR_CANCELLED, "cancelled");
    weir_output_free(output);
    ck_assert_str_eq(read_file("r", NULL), "old");
    weir_result_free(result);
    fixture_close(&chain);
}
END_TEST

START_TEST(a_commit_gives_the_cause_of_a_failure_that_went_unchecked) {
    weir_context *context = test_context((weir_context_options){0});
    weir_output *output = NULL;
    ASSERT_OK(weir_output_create(context, "/dev/full", &output, &error));
    (void)weir_output_text(output, "text", 4, NULL);
    ASSERT_FAILS(weir_output_edges(output, NULL, NULL, NULL, 0, &error), WEIR_SYSTEM, "is full");
    ASSERT_FAILS(weir_output_commit(output, &error), WEIR_SYSTEM, "the disk is full");
    weir_output_free(output);
    weir_context_free(context);
}
END_TEST

START_TEST(a_committed_output_takes_no_more) {
    weir_context *context = test_context((weir_context_options){0});
    weir_output *output = NULL;
    ASSERT_OK(weir_output_create(context, test_path("r"), &output, &error));
    ASSERT_OK(weir_output_text(output, "all", 3, &error));
    ASSERT_OK(weir_output_commit(output, &error));
    ASSERT_FAILS(weir_output_text(output, "more", 4, &error), WEIR_BAD_ARGUMENT, "committed");
    ASSERT_FAILS(weir_output_commit(output, &error), WEIR_BAD_ARGUMENT, "committed");
    weir_output_free(output);
    ck_assert_str_eq(read_file("r", NULL), "all");
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("output");
    TCase *tests = tcase_create("output");
    tcase_add_loop_test(tests, text_is_spelled_for_its_reader, 0, LENGTH(spellings));
    tcase_add_test(tests, names_that_import_might_misread_are_known);
    tcase_add_test(tests, a_cursor_and_a_search_see_each_name_whole);
    tcase_add_test(tests, every_short_text_reads_back_from_tsv);
    tcase_add_test(tests, the_worst_text_fits_its_room_when_made_harmless);
    tcase_add_test(tests, long_names_and_labels_stay_in_order_on_many_threads);
    tcase_add_test(tests, the_budget_that_a_refusal_names_covers_the_names);
    tcase_add_test(tests, labels_may_exceed_the_budget_and_replace_each_other);
    tcase_add_loop_test(tests, an_output_that_failed_cannot_be_committed, 0, 4);
    tcase_add_test(tests, a_commit_gives_the_cause_of_a_failure_that_went_unchecked);
    tcase_add_test(tests, a_committed_output_takes_no_more);
    suite_add_tcase(suite, tests);
    return suite;
}
