/* Tables of many chunks: boundaries, threads, pipes, and text ids that come late. */
#include "tables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHUNK (256 * KIB)
#define PLAIN "1>2,3>4"

START_TEST(a_line_may_fill_a_chunk_and_no_more) {
    const char *longest = test_format("1 2\n3%*s\n", (int)CHUNK - 2, "4");
    ck_assert_str_eq(tables_edges_of(write_file("edges", longest), NULL), PLAIN);
    ASSERT_FAILS(tables_import_text(test_format("1 2\n3%*s\n", (int)CHUNK - 1, "4"), NULL, &error),
                 WEIR_BAD_INPUT, "edges:2: the line is past the limit of 256 KiB");
}
END_TEST

START_TEST(crlf_across_a_chunk_boundary_ends_one_line) {
    for (int shift = 0; shift < 4; shift++) {
        const char *text = test_format("1 2\r\n3%*s\r\n5\r\n", (int)CHUNK - 9 + shift, "4");
        ASSERT_FAILS(tables_import_text(text, NULL, &error), WEIR_BAD_INPUT,
                     "edges:3: \"5\" has no target");
    }
}
END_TEST

START_TEST(long_comments_hide_no_data) {
    char *comments = test_format("#%*s\n#%*s\n", (int)CHUNK - 9, "", (int)CHUNK - 9, "");
    const char *above = test_format("%starget,source\n2,1\n4,3\n", comments);
    ck_assert_str_eq(tables_edges_of(write_file("edges", above), NULL), PLAIN);
    ASSERT_FAILS(tables_import_text(test_format("target,source\n%s2,1\n", comments), NULL, &error),
                 WEIR_BAD_INPUT, "edges:1: no data follow this header");
}
END_TEST

/* ---- Many edges in many styles ---- */

typedef struct sample {
    uint64_t seed;
    size_t count;
    bool weighted;
    uint64_t *sources, *targets, *lines;
    double *weights;
    const char **weight_texts;
} sample;

#define PICK(sample, choices) (choices)[random_below(&(sample)->seed, LENGTH(choices))]

static sample make_sample(uint64_t seed) {
    enum { POOL = 200 };
    size_t count = 1000 + seed * 2500;
    sample made = {seed,
                   count,
                   seed % 2,
                   test_allocate(count, sizeof(uint64_t)),
                   test_allocate(count, sizeof(uint64_t)),
                   test_allocate(count, sizeof(uint64_t)),
                   test_allocate(count, sizeof(double)),
                   test_allocate(count, sizeof(char *))};
    uint64_t ids[POOL];
    const char *reals[POOL];
    for (int i = 0; i < POOL; i++) {
        ids[i] = random_next(&made.seed) >> i % 64;
        double scale = (double)(UINT64_C(1) << i % 41);
        reals[i] =
            test_format(i % 7 ? "%.*f" : "%.*e", i % 18, random_fraction(&made.seed) * scale);
    }
    for (size_t i = 0; i < count; i++) {
        made.sources[i] = PICK(&made, ids);
        made.targets[i] = PICK(&made, ids);
        made.weight_texts[i] = PICK(&made, reals);
        made.weights[i] = strtod(made.weight_texts[i], NULL);
    }
    return made;
}

/* Writes the sample in a random style, and records each edge's line. From edge `first_text` on, one
 * target in a hundred is text. */
static const char *write_sample(sample *sample, size_t first_text) {
    const char *separators[] = {" ", "\t", ",", ";", "|", " , "}, *ends[] = {"\n", "\r\n", "\r"};
    const char *asides[] = {"# a comment", "% 1 2", " "};
    const char *separator = PICK(sample, separators), *end = PICK(sample, ends);
    FILE *file = fopen(test_path("edges"), "w");
    uint64_t line = random_below(&sample->seed, 2);
    if (line)
        fprintf(file, "source,target%s%s", sample->weighted ? ",weight" : "", end);
    for (size_t i = 0; i < sample->count; i++) {
        uint64_t quirk = random_below(&sample->seed, 20);
        if (quirk == 0) {
            fprintf(file, "%s%s", PICK(sample, asides), end);
            line++;
        }
        const char *quote = quirk == 1 ? "\"" : "";
        fprintf(file, "%s%" PRIu64 "%s%s%" PRIu64 "%s", quote, sample->sources[i], quote, separator,
                sample->targets[i], i >= first_text && (i - first_text) % 100 == 0 ? "x" : "");
        if (sample->weighted)
            fprintf(file, "%s%s", separator, sample->weight_texts[i]);
        fprintf(file, "%s%s", quirk == 2 ? separator : "", end);
        sample->lines[i] = ++line;
    }
    ck_assert_int_eq(fclose(file), 0);
    return test_path("edges");
}

static const weir_import_options keep_all = {.build.duplicates = WEIR_DUPLICATES_KEEP};

static char *edges_as_built(const sample *sample) {
    weir_builder *builder;
    weir_graph *graph;
    ASSERT_OK(weir_builder_create(tables_context, NULL, &keep_all.build, &builder, &error));
    ASSERT_OK(weir_builder_add_edges(builder, sample->sources, sample->targets,
                                     sample->weighted ? sample->weights : NULL, sample->count,
                                     &error));
    ASSERT_OK(weir_builder_finish(builder, &graph, &error));
    weir_builder_free(builder);
    return tables_list_edges(graph);
}

START_TEST(every_style_gives_the_graph_that_a_builder_makes) {
    sample sample = make_sample((uint64_t)_i);
    const char *expected = edges_as_built(&sample);
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        tables_use_context(threads, 64 * MIB);
        ck_assert(strcmp(tables_edges_of(write_sample(&sample, SIZE_MAX), &keep_all), expected) ==
                  0);
    }
}
END_TEST

START_TEST(the_earliest_rare_word_is_refused_on_any_threads) {
    sample sample = make_sample(5);
    size_t first = sample.count / 2 + random_below(&sample.seed, sample.count / 4);
    const char *path = write_sample(&sample, first), *expected = NULL;
    const char *words = test_format("edges:%" PRIu64 ": ", sample.lines[first]);
    weir_import_options as_text = keep_all;
    as_text.text_ids = true;
    for (uint32_t threads = 1; threads <= 4; threads += 3) {
        tables_use_context(threads, 64 * MIB);
        ASSERT_FAILS(tables_import(path, &keep_all, NULL, &error), WEIR_BAD_INPUT, words);
        const char *edges = tables_edges_of(path, &as_text);
        expected = expected ? expected : edges;
        ck_assert(strcmp(edges, expected) == 0);
    }
}
END_TEST

START_TEST(quoted_line_ends_survive_chunk_boundaries) {
    enum { ROWS = 40000 };
    char *text = test_allocate(ROWS + 2, 32), *end = text;
    for (int row = 0; row < ROWS; row++)
        end += sprintf(end, "\"a\n\n%d\",\"\"\"\r\n\"\n", row % 100);
    tables_use_context(3, 64 * MIB);
    weir_graph *graph = tables_graph_of(text, &keep_all);
    ck_assert_uint_eq(weir_graph_describe(graph)->edges, ROWS);
    ck_assert_uint_eq(weir_graph_describe(graph)->vertices, 101);
    weir_graph_close(graph);
    sprintf(end, "a\n");
    ASSERT_FAILS(tables_import_text(text, NULL, &error), WEIR_BAD_INPUT,
                 "edges:160001: \"a\" has no");
}
END_TEST

START_TEST(the_earliest_bad_line_is_reported_on_any_threads) {
    enum { ROWS = 200000, FIRST_BAD = 65000 };
    char *text = test_allocate(ROWS + 1, 4), *end = text;
    for (int row = 1; row <= ROWS; row++)
        end = stpcpy(end, row >= FIRST_BAD && row % 1000 == 0 ? "123\n" : "1 2\n");
    for (uint32_t threads = 1; threads <= 4; threads++) {
        tables_use_context(threads, 64 * MIB);
        ASSERT_FAILS(tables_import_text(text, NULL, &error), WEIR_BAD_INPUT, "edges:65000: ");
    }
}
END_TEST

/* What follows a long run of numbers, how many times, and the graph or the refusal. */
static const struct {
    const char *first, *late;
    int times;
    const char *edges, *refusal;
} late_rows[] = {
    {"1\t2\n", "c d\te # f\n", 300, .edges = "1>2,c d>e # f"},
    {"1\t2\n", "Total\t2\n", 1, .refusal = "edges:1502: \"Total\" is not an integer"},
    {"#5\t6\n", "c\td\n", 300, .refusal = "edges:1: \"#5\\t6\" may be a comment, or an edge"},
    {"1\t2.0\n", "c\td\n", 300, .refusal = "edges:1: \"2.0\" may be an integer, or text"},
    {"1\t2\n", "1\t2.0\n", 1, .edges = "1>2"},
    {"1\t2\n", "1\tNaN\n", 1, .refusal = "edges:1502: \"1\\tNaN\" has no target"},
    {"1\t2\n", "1\t2\t5\n", 1, .refusal = "edges:1502: "},
    {"user\titem\n", "2\t3\n", 1, .refusal = "--bipartite"},
    {"u\tv\n", "v\t3\n", 1, .refusal = "edges:1: \"u\\tv\" looks like a header, but"},
    {"2\t1501\n", "2\t1\n", 1, .refusal = "looks like counts"},
};

START_TEST(rows_far_below_the_sample_are_judged_too) {
    char *text = test_allocate(2000, 16), *end = stpcpy(text, late_rows[_i].first);
    for (int row = 0; row < 1500 + late_rows[_i].times; row++)
        end = stpcpy(end, row < 1500 ? "1\t2\n" : late_rows[_i].late);
    if (late_rows[_i].edges)
        ck_assert_str_eq(tables_edges_of(write_file("edges", text), NULL), late_rows[_i].edges);
    else
        ASSERT_FAILS(tables_import_text(text, NULL, &error), WEIR_BAD_INPUT, late_rows[_i].refusal);
}
END_TEST

START_TEST(a_pipe_is_read_like_a_file) {
    sample sample = make_sample(5);
    write_sample(&sample, SIZE_MAX);
    const char *text = read_file("edges", NULL);
    int ends[2], status;
    ck_assert_int_eq(pipe(ends), 0);
    if (fork() == 0) {
        close(ends[0]);
        _exit(dprintf(ends[1], "%s", text) < 0);
    }
    close(ends[1]);
    dup2(ends[0], STDIN_FILENO);
    tables_use_context(3, 64 * MIB);
    ck_assert(strcmp(tables_edges_of("-", &keep_all), edges_as_built(&sample)) == 0);
    wait(&status);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("table chunks");
    tcase_add_checked_fixture(tests, tables_set_up, tables_tear_down);
    tcase_add_test(tests, a_line_may_fill_a_chunk_and_no_more);
    tcase_add_test(tests, crlf_across_a_chunk_boundary_ends_one_line);
    tcase_add_test(tests, long_comments_hide_no_data);
    tcase_add_loop_test(tests, every_style_gives_the_graph_that_a_builder_makes, 0, 4);
    tcase_add_test(tests, the_earliest_rare_word_is_refused_on_any_threads);
    tcase_add_test(tests, quoted_line_ends_survive_chunk_boundaries);
    tcase_add_test(tests, the_earliest_bad_line_is_reported_on_any_threads);
    tcase_add_loop_test(tests, rows_far_below_the_sample_are_judged_too, 0, LENGTH(late_rows));
    tcase_add_test(tests, a_pipe_is_read_like_a_file);
    Suite *suite = suite_create("table chunks");
    suite_add_tcase(suite, tests);
    return suite;
}
