/* What binaries built against release 2.0 rely on. These numbers may be added to, never changed. */
#include "fixture.h"
#include "weir_sim.h"

/* The last field of a struct, and the last value of an enum, move if any is put before them. */
#define PLACE(type, field, offset) _Static_assert(offsetof(type, field) == (offset), #type)
#define FIXED(type, size, field, offset)                                                           \
    PLACE(type, field, offset);                                                                    \
    _Static_assert(sizeof(type) == (size), #type)
#define VALUE(name, value) _Static_assert((name) == (value), #name)

FIXED(weir_error, 1112, message, 20);
FIXED(weir_context_options, 160, data, 88);
FIXED(weir_arc, 24, weight, 16);
PLACE(weir_graph_info, list_bytes, 160);
FIXED(weir_build_options, 96, for_run, 24);
FIXED(weir_paths, 16, count, 8);
FIXED(weir_import_options, 208, refuse_negative, 143);
FIXED(weir_input, 16, value, 8);
FIXED(weir_neighbour, 16, weight, 8);
FIXED(weir_row, 32, parent, 24);
PLACE(weir_result_info, column, 24);
FIXED(weir_pagerank_options, 120, teleport_count, 48);
FIXED(weir_search_options, 88, pairs, 56);
FIXED(weir_degree_options, 72, weighted, 4);
FIXED(weir_subgraph_options, 128, shard_size, 56);
FIXED(weir_memory_needs, 24, cached, 16);
FIXED(weir_vertex, 160, sums, 64);
PLACE(weir_batch, inputs, 216);
FIXED(weir_phase, 152, real_messages, 80);
PLACE(weir_round, expected_rounds, 64);
FIXED(weir_program, 160, watched, 88);
FIXED(weir_scan_options, 72, in_order, 1);
PLACE(weir_arcs, weights, 24);
FIXED(weir_arguments, 88, search, 16);
FIXED(weir_parameter, 104, choices, 64);
PLACE(weir_algorithm, checkpoints, 75);
FIXED(weir_flow, 88, changes, 48);
FIXED(weir_job, 1376, checkpoints, 1305);
FIXED(weir_dense_work, 104, again, 56);
FIXED(weir_visits, 224, count, 216);
FIXED(weir_vertex_work, 48, read_only, 44);
FIXED(weir_tally, 48, least, 40);
FIXED(weir_buckets, 128, limit, 48);
FIXED(weir_device_info, 480, unusable, 408);
FIXED(weir_device_stats, 240, seconds, 168);
FIXED(weir_stats, 3984, devices, 80);
FIXED(weir_energy_part, 80, source, 72);
FIXED(weir_energy, 5232, parts, 48);
FIXED(weir_meter_options, 104, sysfs, 32);
FIXED(weir_work, 24, bytes_read, 16);
FIXED(weir_generator, 88, seed, 16);
FIXED(weir_sim_options, 160, data, 88);

VALUE(WEIR_NOT_BUILT, 10);
VALUE(WEIR_IO_PREAD, 2);
VALUE(WEIR_SIMD_AVX512, 3);
VALUE(WEIR_DEVICE_SIM, 5);
VALUE(WEIR_DUPLICATES_KEEP, 3);
VALUE(WEIR_DUPLICATES_MAX, 4);
VALUE(WEIR_ORDER_AUTO, 4);
VALUE(WEIR_ORDER_BLOCKED, 5);
VALUE(WEIR_UNDIRECTED, 2);
VALUE(WEIR_HEADER_NO, 2);
VALUE(WEIR_GROUPS, 4);
VALUE(WEIR_TAKES_CHOICE, 3);
VALUE(WEIR_GRAPHALYTICS, 2);
VALUE(WEIR_CSV_EXACT, 3);
VALUE(WEIR_EXPORT_METIS, 3);
VALUE(WEIR_EXPORT_CSV_EXACT, 4);
VALUE(WEIR_WEIGHT_MIN, 3);
VALUE(WEIR_JOIN, 4);
VALUE(WEIR_BOTH_WAYS, 2);
VALUE(WEIR_F64, 3);
VALUE(WEIR_ONE_MORE, 3);
VALUE(WEIR_OUT_WEIGHTS, 2);
VALUE(WEIR_ON_FIRST_MESSAGE, 3);
VALUE(WEIR_MIXED, 3);
VALUE(WEIR_GRID, 2);

/* Options as a later header might fill them. */
#define LATER(type, ...) (&(type){.reserved[LENGTH(((type *)NULL)->reserved) - 1] = 1, __VA_ARGS__})
#define ASSERT_REFUSED(call) ASSERT_FAILS(call, WEIR_BAD_ARGUMENT, "came after weir " WEIR_VERSION)

START_TEST(an_option_of_a_later_release_is_refused_and_not_ignored) {
    fixture fixture = fixture_open(sample_make((sample_recipe){.shape = SHAPE_PATH, .size = 4}));
    weir_graph *graph = fixture.graph, *other = NULL;
    weir_context *context = NULL;
    weir_result *result = NULL;
    weir_scan *scan = NULL;
    weir_meter *meter = NULL;
    weir_sim *sim = NULL;
    const char *path = write_file("edges.txt", "1 2\n");
    ASSERT_REFUSED(weir_context_create(LATER(weir_context_options, ), &context, &error));
    ASSERT_REFUSED(weir_build(fixture.context, NULL, NULL, NULL, 0, NULL,
                              LATER(weir_build_options, ), &other, &error));
    ASSERT_REFUSED(
        weir_import(fixture.context, &path, 1, NULL, LATER(weir_import_options, ), &other, &error));
    ASSERT_REFUSED(weir_pagerank(graph, LATER(weir_pagerank_options, ), &result, NULL, &error));
    ASSERT_REFUSED(weir_bfs(graph, LATER(weir_search_options, ), &result, &error));
    ASSERT_REFUSED(
        weir_run(graph, LATER(weir_program, .vertex_phase = &(weir_phase){0}), &result, &error));
    ASSERT_REFUSED(
        weir_run(graph, &(weir_program){.vertex_phase = LATER(weir_phase, )}, &result, &error));
    ASSERT_REFUSED(weir_degree(graph, LATER(weir_degree_options, ), &result, &error));
    ASSERT_REFUSED(weir_subgraph(graph, LATER(weir_subgraph_options, ), NULL, &other, &error));
    ASSERT_REFUSED(weir_scan_open(graph, LATER(weir_scan_options, ), &scan, &error));
    ASSERT_REFUSED(weir_meter_create(NULL, LATER(weir_meter_options, ), &meter, &error));
    ASSERT_REFUSED(weir_sim_open(LATER(weir_sim_options, ), &sim, &error));
    ASSERT_REFUSED(weir_job_run(graph, LATER(weir_job, ), &result, &error));
    ck_assert_uint_eq(weir_generator_edges(LATER(weir_generator, .scale = 4, .degree = 4)), 0);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("promise");
    TCase *tests = tcase_create("promise");
    tcase_add_test(tests, an_option_of_a_later_release_is_refused_and_not_ignored);
    suite_add_tcase(suite, tests);
    return suite;
}
