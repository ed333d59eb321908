/* Fault sweeps through making a store. Its bytes must be those of a store that met no fault, whose
 * weighted PageRank, which every arc and weight goes into, is the textbook's. */
#include "injector.h"
#include "packing.h"
#include "sweep.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct making {
    sample sample;
    const char *input; /* NULL for the builder */
} making;

static weir_status make_store(const swept_job *job, weir_context *context, uint64_t *answer,
                              weir_error *error) {
    const making *making = job->data;
    weir_graph *graph = NULL;
    weir_status status =
        making->input
            ? weir_import(context, &making->input, 1, job->outputs[0],
                          &(weir_import_options){.build = making->sample.options}, &graph, error)
            : sample_build(&making->sample, context, job->outputs[0], &graph, error);
    *answer = graph ? weir_graph_describe(graph)->arcs : 0;
    weir_graph_close(graph);
    return status;
}

static void check_store(const swept_job *job, weir_context *context, uint64_t answer) {
    (void)context;
    plain_graph plain = plain_build(&((const making *)job->data)->sample);
    weir_graph *graph = open_alone(job->outputs[0], (weir_context_options){0});
    ck_assert_uint_eq(answer, plain.arc_count);
    ASSERT_OK(weir_graph_verify(graph, &error));
    check_job(graph, &plain, JOB_WEIGHTED_PAGERANK);
    close_alone(graph);
}

static void sweep_making(making making, swept_job job) {
    job.run = make_store;
    job.check = check_store;
    job.data = &making;
    job.outputs[0] = test_path("graph.weir");
    sweep(&job);
}

static sample small_sample(sample_ids ids, uint32_t isolated) {
    return sample_make((sample_recipe){.shape = SHAPE_HUBS,
                                       .size = 100,
                                       .isolated = isolated,
                                       .weights = WEIGHTS_8_BITS,
                                       .ids = ids});
}

/* A line for each edge, from a format that takes two ids and a weight. */
static char *spell_edges(const sample *sample, const char *header, const char *format) {
    char *text = test_allocate(sample->edges + 1, 80), *end = stpcpy(text, header);
    for (size_t i = 0; i < sample->edges; i++)
        end += sprintf(end, format, (uintmax_t)sample->sources[i], (uintmax_t)sample->targets[i],
                       sample->weights[i]);
    return text;
}

#define PLAIN_LINE "%ju %ju %g\n"

START_TEST(an_import_replaces_a_store_or_fails_cleanly) {
    sample sample = small_sample(IDS_GAPPED, 0);
    sweep_making((making){sample, write_file("edges", spell_edges(&sample, "", PLAIN_LINE))},
                 (swept_job){"plain text", .options.threads = 1});
}
END_TEST

/* The names are in the order of the dense ids, which are thus their positions. */
START_TEST(so_does_one_of_text_ids_in_gzip_on_several_threads) {
    sample sample = small_sample(IDS_DENSE, 0);
    sample.options = (weir_build_options){.direction = WEIR_UNDIRECTED, .shard_size = 600};
    const char *text =
        spell_edges(&sample, "source,target,weight\n", "\"v,%03ju\",\"v,%03ju\",%g\n");
    bytes packed = pack_members("raw", "gzip", (member[]){{"edges", text, 0}, {0}});
    sweep_making((making){sample, write_bytes("edges.csv.gz", packed.start, packed.size)},
                 (swept_job){"text ids in gzip", .fresh = true});
}
END_TEST

static const struct {
    const char *format, *filter;
} archives[] = {{"zip", NULL}, {"ustar", "xz"}, {"pax", "zstd"}, {"raw", "bzip2"}};

/* libarchive ends the process when it cannot get a few bytes for a string, so only its buffers and
 * its decoders' tables are refused. */
START_TEST(a_failure_under_an_archive_is_not_taken_for_damage) {
    sample sample = small_sample(IDS_DENSE, 0);
    sample.options.direction = WEIR_UNDIRECTED;
    bytes packed =
        pack_members(archives[_i].format, archives[_i].filter,
                     (member[]){{"graph/edges.txt", spell_edges(&sample, "", PLAIN_LINE), 0}, {0}});
    sweep_making((making){sample, write_bytes("packed", packed.start, packed.size)},
                 (swept_job){archives[_i].format, .options.threads = 1, .spared = 4 * KIB,
                             .only = CALL_ALLOCATE | CALL_READ});
}
END_TEST

/* Without its companions the edge file would still import, as another graph. */
START_TEST(a_file_that_cannot_be_looked_up_is_not_taken_for_absent) {
    sample sample = small_sample(IDS_DENSE, 1);
    sample.options.direction = WEIR_UNDIRECTED;
    ck_assert_int_eq(mkdir(test_path("parts"), 0777), 0);
    write_file("parts/g.e", spell_edges(&sample, "", PLAIN_LINE));
    char *vertices = test_allocate(101, 8), *end = mempcpy(vertices, "\xff\xfe", 2);
    for (unsigned id = 0; id <= 100; id++) /* in UTF-16 */
        for (const char *digit = test_format("%u\n", id); *digit; end += 2)
            *end = *digit++;
    write_bytes("parts/g.v", vertices, (size_t)(end - vertices));
    sweep_making((making){sample, test_path("parts")},
                 (swept_job){"folder", .options.threads = 1,
                             .only = CALL_ALLOCATE | CALL_LOOK_UP | CALL_OPEN});
}
END_TEST

START_TEST(a_builder_leaves_no_named_file_where_there_are_no_nameless_ones) {
    sample sample = small_sample(IDS_SPARSE, 10);
    sample.options.direction = WEIR_UNDIRECTED;
    sweep_making((making){sample, NULL},
                 (swept_job){"builder", .options.threads = 1, .lacks = CALL_NAMELESS});
}
END_TEST

/* In the least budget the arrays are paged, and the hubs' rows are sorted on disk. */
START_TEST(an_import_that_spills_gives_the_same_store_or_fails_cleanly) {
    sample sample = small_sample(IDS_DENSE, 4200);
    sample.options = (weir_build_options){
        .direction = WEIR_UNDIRECTED, .order = WEIR_ORDER_DEGREE, .shard_size = 256};
    sweep_making((making){sample, NULL},
                 (swept_job){"paged arrays", .options.threads = 1, .room = 4 * MIB});
}
END_TEST

START_TEST(so_does_one_whose_ids_are_split_into_parts) {
    sweep_making((making){small_sample(IDS_SPARSE, 120000), NULL},
                 (swept_job){"split ids", .room = 4 * MIB, .stride = 61});
}
END_TEST

/* METIS reports each on the stream `stderr`. Check and the sanitizers do not use that here. */
START_TEST(metis_survives_refused_allocations) {
    stderr = fopen("/dev/null", "w");
    ck_assert(stderr && setvbuf(stderr, NULL, _IONBF, 0) == 0);
    sample sample = sample_make(
        (sample_recipe){.shape = SHAPE_HUBS,
                        .size = 6,
                        .weights = WEIGHTS_8_BITS,
                        .options = {.direction = WEIR_UNDIRECTED, .order = WEIR_ORDER_METIS}});
    sweep_making((making){sample, NULL}, (swept_job){"METIS", .options.threads = 1});
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = sweep_suite("import");
    TCase *tests = tcase_create("import");
    tcase_add_test(tests, an_import_replaces_a_store_or_fails_cleanly);
    tcase_add_test(tests, so_does_one_of_text_ids_in_gzip_on_several_threads);
    tcase_add_loop_test(tests, a_failure_under_an_archive_is_not_taken_for_damage, 0,
                        LENGTH(archives));
    tcase_add_test(tests, a_file_that_cannot_be_looked_up_is_not_taken_for_absent);
    tcase_add_test(tests, a_builder_leaves_no_named_file_where_there_are_no_nameless_ones);
    tcase_add_test(tests, metis_survives_refused_allocations);
    tcase_add_test(tests, an_import_that_spills_gives_the_same_store_or_fails_cleanly);
    suite_add_tcase(suite, tests);
    tests = add_exhaustive_case(suite);
    tcase_add_test(tests, so_does_one_whose_ids_are_split_into_parts);
    return suite;
}
