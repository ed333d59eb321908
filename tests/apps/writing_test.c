/* docs/writing-algorithms.md: its code is the example's, its commands print what it shows, and the
 * example is right. */
#include "command.h"
#include "examples.h"
#include "fixture.h"

#include <math.h>

/* Cuts the next block that opens with `fence` out of `*page`, or gives NULL. */
static const char *next_block(char **page, const char *fence) {
    char *start = strstr(*page, fence), *end = start ? strstr(start + strlen(fence), "```") : NULL;
    if (!end)
        return NULL;
    *end = 0;
    *page = end + strlen("```");
    return start + strlen(fence);
}

static char *read_page(void) {
    return read_file(WEIR_SOURCE_DIR "/docs/writing-algorithms.md", NULL);
}

START_TEST(the_pages_code_is_that_of_the_example) {
    const char *code = read_file(WEIR_SOURCE_DIR "/apps/examples/layers.c", NULL);
    char *page = read_page();
    size_t shown = 0;
    for (const char *block; (block = next_block(&page, "```c\n")); shown += strlen(block))
        ASSERT_CONTAINS(code, block);
    ck_assert_uint_gt(shown, strlen(code) * 3 / 4);
}
END_TEST

START_TEST(the_pages_commands_print_what_it_shows) {
    char *page = read_page();
    const char *commands = next_block(&page, "```sh\n"), *shown = next_block(&page, "```text\n");
    REQUIRE(commands && shown, "the page has no commands with their output");
    shell_output("ln -s \"$(dirname '" WEIR_COMMAND "')\" build; echo : >dev; chmod +x dev");
    ck_assert_str_eq(shell_output(test_format("set -e\n%s", commands)), shown);
}
END_TEST

enum { VERTICES = 300000, EDGES = 2 * VERTICES };

/* Arcs lead to greater ids, but for a few loops, so one pass in order finds the longest paths. */
START_TEST(layers_are_the_longest_paths_in_memory_and_on_disk) {
    uint64_t seed = 5, *sources = test_allocate(EDGES, 8), *targets = test_allocate(EDGES, 8);
    double *expected = test_allocate(VERTICES, sizeof *expected);
    for (size_t edge = 0; edge < EDGES; edge++) {
        uint64_t target = targets[edge] = edge / 2;
        bool loop = target % 1000 == 999;
        sources[edge] = loop ? target : random_below(&seed, MAX(target, 1));
        targets[edge] += target == 0;
        expected[targets[edge]] =
            loop ? INFINITY : fmax(expected[targets[edge]], expected[sources[edge]] + 1);
    }
    fixture built = {.context = test_context((weir_context_options){0})};
    weir_result *result = NULL;
    ASSERT_OK(
        weir_build(built.context, sources, targets, NULL, EDGES, NULL, NULL, &built.graph, &error));
    if (_i)
        fixture_starve(&built);
    ASSERT_OK(layers(built.graph, &result, &error));
    const weir_row *rows = take_rows(result, VERTICES);
    for (size_t vertex = 0; vertex < VERTICES; vertex++)
        REQUIRE(rows[vertex].real == expected[vertex], "vertex %zu is in layer %g, not %g", vertex,
                rows[vertex].real, expected[vertex]);
    ck_assert_int_eq(weir_context_stats(built.context).bytes_written > 0, _i);
    fixture_close(&built);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("writing");
    tcase_add_test(tests, the_pages_code_is_that_of_the_example);
    tcase_add_test(tests, the_pages_commands_print_what_it_shows);
    tcase_add_loop_test(tests, layers_are_the_longest_paths_in_memory_and_on_disk, 0, 2);
    Suite *suite = suite_create("writing");
    suite_add_tcase(suite, tests);
    return suite;
}
