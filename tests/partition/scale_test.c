/* Imports that are large for their budget, their disk or 32 bits. */
#include "builder.h"
#include "command.h"
#include "context.h"
#include "fixture.h"
#include "shard_stream.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define TWO_TO_32 (UINT64_C(1) << 32)

static void check_same_stores(void) {
    size_t sizes[2] = {0};
    const char *stores[] = {read_file("tight", &sizes[0]), read_file("ample", &sizes[1])};
    ck_assert_msg(sizes[0] == sizes[1] && memcmp(stores[0], stores[1], sizes[0]) == 0,
                  "the stores differ");
}

static void build(const sample *sample, const char *name, weir_context_options options) {
    weir_context *context = test_context(options);
    ASSERT_OK(sample_build(sample, context, test_path(name), NULL, &error));
    ck_assert_uint_le(weir_context_stats(context).peak_memory, options.memory);
    weir_context_free(context);
}

/* In the least budget, no array of these vertices fits, nor a table of the sparse ids. */
static const sample_recipe many_vertices[] = {
    {.ids = IDS_GAPPED, .options = {.direction = WEIR_UNDIRECTED, .order = WEIR_ORDER_DEGREE}},
    {.ids = IDS_SPARSE,
     .weights = WEIGHTS_REAL,
     .options = {.order = WEIR_ORDER_DEGREE, .reverse = true, .drop_loops = true}},
    {.weights = WEIGHTS_16_BITS, .options.order = WEIR_ORDER_INPUT},
    /* More bins than one pass can deal to. */
    {.options = {.order = WEIR_ORDER_DEGREE, .shard_size = 512}},
};

START_TEST(vertices_that_do_not_fit_give_the_same_store_with_few_open_files) {
    sample_recipe recipe = many_vertices[_i];
    recipe.shape = SHAPE_SKEWED;
    recipe.size = 20000;
    recipe.isolated = 1200000;
    sample sample = sample_make(recipe);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){48, 48}), 0);
    build(&sample, "ample", (weir_context_options){.threads = 1, .memory = 256 * MIB});
    build(&sample, "tight", (weir_context_options){.threads = 3, .memory = BUDGET_FLOOR});
    check_same_stores();
}
END_TEST

/* Bytes read to import pairs of URLs, all different, in a small budget. */
static uint64_t import_urls(unsigned count, const char *store, weir_context_options options) {
    const char *path = test_path("urls");
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (unsigned i = 0; i < count; i++)
        fprintf(file, "https://www.site%u.example/pages/%jx%c", i % 977, (uintmax_t)mix_bits(i),
                i % 2 ? '\n' : ' ');
    ck_assert_int_eq(fclose(file), 0);
    weir_context *context = test_context(options);
    weir_graph *graph = NULL;
    ASSERT_OK(weir_import(context, &path, 1, test_path(store), NULL, &graph, &error));
    ck_assert_uint_eq(weir_graph_describe(graph)->vertices, count);
    weir_stats stats = weir_context_stats(context);
    weir_graph_close(graph);
    weir_context_free(context);
    ck_assert_uint_gt(stats.file_bytes_read, 2 * 40 * (uint64_t)count);
    return stats.file_bytes_read;
}

START_TEST(ten_times_the_text_ids_read_at_most_twenty_times_the_bytes) {
    weir_context_options tight = {.threads = 4, .memory = 16 * MIB};
    uint64_t few = import_urls(120000, "tight", tight);
    import_urls(120000, "ample", (weir_context_options){.threads = 1, .memory = 256 * MIB});
    check_same_stores();
    ck_assert_uint_le(import_urls(1200000, "tight", tight), 20 * few);
}
END_TEST

/* Few of these fit a table, so parts are split again, and some are all copies of one name. */
START_TEST(the_longest_names_are_ranked_in_the_least_budget) {
    enum { NAMES = 300, EDGES = 600 };
    weir_context *context =
        test_context((weir_context_options){.threads = 3, .memory = BUDGET_FLOOR});
    weir_builder *builder = NULL;
    weir_graph *graph = NULL;
    ASSERT_OK(weir_builder_create(context, NULL, NULL, &builder, &error));
    char *names[2];
    for (unsigned i = 0; i < 2; i++)
        names[i] = memset(test_allocate(WEIR_MAX_NAME + 1, 1), 'x', WEIR_MAX_NAME);
    sprintf(names[0] + WEIR_MAX_NAME - 3, "150");
    for (unsigned i = 0; i < EDGES; i++) {
        sprintf(names[1] + WEIR_MAX_NAME - 3, "%03u", i * 7 % NAMES);
        ASSERT_OK(weir_builder_add_named(builder, (const char *[]){names[0]},
                                         (const char *[]){names[1]}, NULL, 1, &error));
    }
    ASSERT_OK(weir_builder_finish(builder, &graph, &error));
    weir_builder_free(builder);
    const weir_graph_info *info = weir_graph_describe(graph);
    ck_assert(info->vertices == NAMES && info->edges == NAMES && info->lightest.source == 150);
    ASSERT_OK(weir_graph_verify(graph, &error));
    weir_graph_close(graph);
    weir_context_free(context);
}
END_TEST

START_TEST(a_graph_of_components_alone_has_those_of_the_whole_and_refuses_other_jobs) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_ISLANDS,
                                                .size = 40000,
                                                .isolated = 100,
                                                .ids = _i ? IDS_SPARSE : IDS_GAPPED});
    weir_context *context = test_context((weir_context_options){.threads = 3, .memory = 64 * MIB});
    weir_row *rows[2];
    size_t bytes = 0;
    for (unsigned only = 0; only < 2; only++) {
        weir_graph *graph = NULL;
        weir_result *result = NULL;
        sample.options.only_components = only;
        ASSERT_OK(sample_build(&sample, context, NULL, &graph, &error));
        const weir_graph_info *info = weir_graph_describe(graph);
        ck_assert(info->only_components == only && (info->tile_bytes == 0) == only);
        ASSERT_OK(weir_wcc(graph, &result, &error));
        bytes = info->vertices * sizeof(weir_row);
        ASSERT_OK(weir_result_read(result, 0, info->vertices, rows[only] = test_allocate(bytes, 1),
                                   &error));
        weir_result_free(result);
        if (only)
            ASSERT_FAILS(weir_pagerank(graph, NULL, &result, NULL, &error), WEIR_BAD_ARGUMENT,
                         "only_components");
        weir_graph_close(graph);
    }
    ck_assert(memcmp(rows[0], rows[1], bytes) == 0);
    ASSERT_FAILS(sample_build(&sample, context, test_path("kept"), NULL, &error), WEIR_BAD_ARGUMENT,
                 "scratch");
    weir_context_free(context);
}
END_TEST

/* The integer is no float and the fraction no integer, so together they need a double. */
START_TEST(the_store_does_not_depend_on_which_weights_share_a_batch) {
    sample sample = sample_make((sample_recipe){
        .shape = SHAPE_PATH, .size = 40000, .weights = WEIGHTS_8_BITS, .options.shard_size = KIB});
    sample.weights[0] = (1 << 24) + 1;
    sample.weights[1] = 0.5;
    build(&sample, "ample", (weir_context_options){.memory = 64 * MIB});
    size_t last = sample.edges - 1;
    ck_assert_uint_gt(last, BATCH_EDGES);
    weir_arc moved = {sample.sources[1], sample.targets[1], 0.5};
    sample.sources[1] = sample.sources[last];
    sample.targets[1] = sample.targets[last];
    sample.weights[1] = sample.weights[last];
    sample.sources[last] = moved.source;
    sample.targets[last] = moved.target;
    sample.weights[last] = moved.weight;
    build(&sample, "tight", (weir_context_options){.memory = 64 * MIB});
    check_same_stores();
}
END_TEST

START_TEST(a_vertex_past_the_limit_is_refused) {
    weir_context *context = test_context((weir_context_options){0});
    weir_builder *builder = NULL;
    ASSERT_OK(weir_builder_create(context, NULL, NULL, &builder, &error));
    builder->writer.header.vertices = WEIR_MAX_VERTICES - 2;
    const uint64_t ids[][3] = {{1, 2, 3}, {1, 2, UINT64_MAX}};
    if (_i < 2)
        ASSERT_OK(weir_builder_add_vertices(builder, ids[_i], 3, &error));
    else
        ASSERT_OK(weir_builder_add_named(builder, (const char *[]){"a", "b", "c"}, NULL, NULL, 3,
                                         &error));
    ASSERT_FAILS(weir_builder_finish(builder, NULL, &error), WEIR_BAD_INPUT,
                 "limit of 4294967294 vertices");
    weir_builder_free(builder);
    weir_context_free(context);
}
END_TEST

/* Starts the store with a shard that is a hole of nearly 2^32 bytes. */
static void pad_store(store_writer *writer) {
    uint32_t hole = (uint32_t)(TWO_TO_32 - 3 * (uint64_t)PAGE_BYTES);
    tile_entry entry = {.arcs = {PAGE_BYTES, hole, 0}, .weights = {PAGE_BYTES + hole, 0, 0}};
    shard_entry shard = {.rows = 1, .tiles = 1};
    ASSERT_OK(store_writer_append(writer, SECTION_SHARD_TABLE, &shard, sizeof shard, &error));
    ASSERT_OK(store_writer_append(writer, SECTION_TILE_TABLE, &entry, sizeof entry, &error));
    writer->header.sections[SECTION_TILES].bytes += hole;
    writer->header.tile_bytes = writer->header.largest_shard = hole;
}

/* The tiles behind the padding are where the table says, on both sides of 2^32. */
static void check_tiles(const weir_graph *graph, uint64_t arcs) {
    arena arena = {.context = graph->context};
    shard_table table;
    file store;
    ASSERT_OK(shard_table_load(graph, &arena, &table, &error));
    ASSERT_OK(file_open(&store, graph->context, graph->file.name, O_RDONLY, &error));
    uint8_t *bytes = test_allocate(graph->header.tile_bytes - table.tiles[0].arcs.bytes, 1);
    const tile_entry *end = table.tiles + store_bytes(graph, SECTION_TILE_TABLE) / sizeof *end;
    ck_assert(table.tiles[1].arcs.offset < TWO_TO_32 && end[-1].arcs.offset > TWO_TO_32);
    for (const tile_entry *tile = table.tiles + 1; tile < end; arcs -= tile++->arc_count) {
        ASSERT_OK(file_read(&store, tile->arcs.offset, bytes, tile->arcs.bytes, &error));
        REQUIRE(store_checksum(bytes, tile->arcs.bytes, 0) == tile->arcs.checksum,
                "a tile differs");
    }
    ck_assert_uint_eq(arcs, 0);
    file_close(&store);
    arena_release(&arena);
}

/* The spool, the tiles and the counts all start just short of 2^32. The first row is a hub, so that
 * its shards can follow the padding. */
START_TEST(counts_and_offsets_pass_2_to_the_32) {
    sample sample = sample_make((sample_recipe){
        .shape = SHAPE_HUBS,
        .size = 20000,
        .options = {.direction = WEIR_UNDIRECTED, .order = WEIR_ORDER_DEGREE, .shard_size = 8192}});
    build(&sample, "small.weir", (weir_context_options){.memory = 64 * MIB});
    plain_graph plain = plain_build(&sample);
    weir_context *context = test_context((weir_context_options){.memory = 64 * MIB});
    weir_builder *builder = NULL;
    weir_graph *graph = NULL;
    ASSERT_OK(
        weir_builder_create(context, test_path("large.weir"), &sample.options, &builder, &error));
    const uint64_t start = TWO_TO_32 - 1000;
    builder->spool.shuffle.end = start;
    builder->writer.header.arcs = start;
    builder->writer.header.lightest.weight = 1;
    builder->writer.header.repeats = UINT32_MAX;
    pad_store(&builder->writer);
    ASSERT_OK(weir_builder_add_edges(builder, sample.sources, sample.targets, NULL, sample.edges,
                                     &error));
    ASSERT_OK(weir_builder_add_vertices(builder, sample.vertices, sample.listed, &error));
    ASSERT_OK(weir_builder_finish(builder, &graph, &error));
    weir_builder_free(builder);

    const weir_graph_info *info = weir_graph_describe(graph);
    ck_assert_uint_eq(info->arcs, start + plain.arc_count);
    ck_assert_uint_eq(info->edges, start / 2 + plain.edges);
    ck_assert_uint_eq(info->repeats, UINT32_MAX + plain.repeats);
    ck_assert(info->arcs > TWO_TO_32 && info->bytes > TWO_TO_32 && info->tile_bytes > TWO_TO_32);
    ck_assert_ptr_nonnull(
        strstr(shell_output("weir info large.weir"), test_format("%ju", (uintmax_t)info->arcs)));

    check_tiles(graph, plain.arc_count);
    weir_graph_close(graph);

    ASSERT_OK(weir_graph_open(context, test_path("small.weir"), &graph, &error));
    context->arcs = start;
    weir_result *ranks = NULL;
    ASSERT_OK(weir_pagerank(graph, NULL, &ranks, NULL, &error));
    weir_stats stats = weir_context_stats(context);
    ck_assert_uint_eq(stats.arcs, start + stats.rounds * plain.arc_count);
    weir_result_free(ranks);
    weir_graph_close(graph);
    weir_context_free(context);

    /* It reads the out-lists and indexes, which lie behind the tiles. */
    ck_assert(strcmp(shell_output("weir wcc large.weir -o -"),
                     shell_output("weir wcc small.weir -o -")) == 0);
}
END_TEST

static void count_warnings(void *data, const char *text) {
    *(int *)data += strstr(text, "of disk") != NULL;
}

START_TEST(a_file_too_large_for_the_disk_brings_one_warning_soon_after_its_start) {
    int warnings = 0;
    weir_context *context = test_context(
        (weir_context_options){.threads = 1, .note = count_warnings, .data = &warnings});
    const char *path = test_path("edges");
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (unsigned i = 0; i < 600000; i++)
        fprintf(file, "%u %u\n", i * 7919 % 100, i % 1000);
    ck_assert_int_eq(fclose(file), 0);
    ASSERT_OK(weir_import(context, &path, 1, test_path("store"), NULL, NULL, &error));
    ck_assert_int_eq(warnings, 0);
    /* The rest is a hole, where the import stops. */
    ck_assert_int_eq(truncate(path, (off_t)15 << 40), 0);
    ck_assert_int_eq(weir_import(context, &path, 1, test_path("store"), NULL, NULL, NULL),
                     WEIR_BAD_INPUT);
    ck_assert_int_eq(warnings, 1);
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("scale");
    tcase_add_loop_test(tests, vertices_that_do_not_fit_give_the_same_store_with_few_open_files, 0,
                        1);
    tcase_add_test(tests, the_store_does_not_depend_on_which_weights_share_a_batch);
    tcase_add_loop_test(tests, a_vertex_past_the_limit_is_refused, 0, 3);
    tcase_add_test(tests, a_file_too_large_for_the_disk_brings_one_warning_soon_after_its_start);
    tcase_add_test(tests, the_longest_names_are_ranked_in_the_least_budget);
    tcase_add_loop_test(
        tests, a_graph_of_components_alone_has_those_of_the_whole_and_refuses_other_jobs, 0, 2);
    Suite *suite = suite_create("scale");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_test(exhaustive, ten_times_the_text_ids_read_at_most_twenty_times_the_bytes);
    tcase_add_test(exhaustive, counts_and_offsets_pass_2_to_the_32);
    tcase_add_loop_test(exhaustive,
                        vertices_that_do_not_fit_give_the_same_store_with_few_open_files, 1,
                        LENGTH(many_vertices));
    return suite;
}
