/* PageRank's faster steps on devices, where they are taken apart, against the CPU's. */
#include "fixture.h"

static const weir_row *rank(const char *path, weir_context_options settings, uint32_t *vertices) {
    weir_graph *graph = open_alone(path, settings);
    weir_result *result = NULL;
    weir_pagerank_options options = {.tolerance = 1e-4};
    ASSERT_OK(weir_pagerank(graph, &options, &result, NULL, &error));
    const weir_row *rows = take_rows(result, *vertices = weir_graph_describe(graph)->vertices);
    close_alone(graph);
    return rows;
}

START_TEST(a_device_gives_the_same_bits_resident_streaming_and_shared) {
    const weir_context_options ways[] = {{.device = WEIR_DEVICE_OPENCL},
                                         {.device = WEIR_DEVICE_OPENCL, .device_memory = 3 * MIB},
                                         {.device = WEIR_DEVICE_HYBRID, .device_memory = 3 * MIB}};
    sample web = sample_web(150000, _i);
    const char *path = store_sample(&web);
    uint32_t vertices = 0;
    const weir_row *expected =
        rank(path, (weir_context_options){.device = WEIR_DEVICE_CPU}, &vertices);
    for (size_t way = 0; way < LENGTH(ways); way++) {
        const weir_row *found = rank(path, ways[way], &vertices);
        for (uint32_t vertex = 0; vertex < vertices; vertex++)
            REQUIRE(found[vertex].real == expected[vertex].real,
                    "way %zu: position %u has %.17g, not %.17g", way, vertex, found[vertex].real,
                    expected[vertex].real);
    }
}
END_TEST

Suite *test_suite(void) {
    require_device();
    Suite *suite = suite_create("pagerank");
    tcase_add_loop_test(add_exhaustive_case(suite),
                        a_device_gives_the_same_bits_resident_streaming_and_shared, 0, 2);
    return suite;
}
