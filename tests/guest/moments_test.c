/* Cancelling at any moment. Each job is cancelled at one check after another, and must fail with
 * WEIR_CANCELLED and leave no file, no memory and no harm. No test here reads a clock: the
 * experiment `cancelling` measures the time between checks. */
#include "checks.h"
#include "command.h"

#include "array.h"
#include "context.h"
#include "format.h"
#include "sort.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic uint64_t checks;
static uint64_t fatal_check;

static void count_check(weir_context *context) {
    if (++checks == fatal_check)
        weir_cancel(context);
}

/* Counting from 1, or 0 for never. */
static void cancel_at_check(uint64_t number) {
    checks = 0;
    fatal_check = number;
    before_check = count_check;
}

typedef struct scene {
    weir_graph *graph;
    weir_result *ranks;
    const char *inputs[2], *output; /* numbers as text, and names in gzip */
} scene;

/* These follow the jobs of fixture.h. */
enum { TOP = JOB_COUNT, VERIFY, EXPORT, IMPORT_DEGREE, IMPORT_METIS, IMPORT_NAMES, TASKS };

static weir_status write_out(const scene *scene, int task, weir_error *error) {
    weir_output *output = NULL;
    weir_result *top = NULL;
    weir_status status =
        weir_output_create(weir_graph_context(scene->graph), scene->output, &output, error);
    if (status == WEIR_OK && task == TOP)
        status = weir_result_top(scene->ranks, UINT64_MAX, &top, NULL, error);
    if (status == WEIR_OK)
        status = top ? weir_output_result(output, top, WEIR_TSV, error)
                     : weir_export(scene->graph, WEIR_EXPORT_EDGES, output, NULL, error);
    if (status == WEIR_OK)
        status = weir_output_commit(output, error);
    weir_output_free(output);
    weir_result_free(top);
    return status;
}

static weir_status perform(const scene *scene, int task, uint64_t *digest, weir_error *error) {
    weir_import_options options = {.build.order =
                                       task == IMPORT_METIS ? WEIR_ORDER_METIS : WEIR_ORDER_DEGREE};
    if (task < JOB_COUNT)
        return job_digest(scene->graph, (test_job)task, 0, digest, error);
    if (task == VERIFY)
        return weir_graph_verify(scene->graph, error);
    if (task < IMPORT_DEGREE)
        return write_out(scene, task, error);
    return weir_import(weir_graph_context(scene->graph), &scene->inputs[task == IMPORT_NAMES], 1,
                       scene->output, &options, NULL, error);
}

/* At every check, or at `most` of them spread evenly. */
static void cancel_throughout(sample_recipe recipe, uint64_t memory, int task, uint64_t most) {
    sample sample = sample_make(recipe);
    weir_context_options options = {.memory = memory, .threads = 2};
    scene scene = {open_alone(store_sample(&sample), options), .output = test_path("output")};
    weir_context *context = weir_graph_context(scene.graph);
    if (task == TOP)
        ASSERT_OK(job_run(scene.graph, JOB_PAGERANK, 0, &scene.ranks, &error));
    if (task >= IMPORT_DEGREE)
        scene.inputs[0] = write_edges("edges.txt", &sample);
    if (task == IMPORT_NAMES)
        shell_output("sed 's/^/v/' edges.txt | gzip -1 >names.gz");
    scene.inputs[1] = test_path("names.gz");

    uint64_t expected = 0, digest = 0;
    ASSERT_OK(perform(&scene, task, &expected, &error));
    uint64_t expected_file = hash_file(scene.output), used = context->used;
    cancel_at_check(0);
    ASSERT_OK(perform(&scene, task, &digest, &error));
    uint64_t total = checks, cancelled = 0, trials = MIN(total, most);
    uint64_t old_file = hash_file(write_file("output", STORE_MAGIC "old"));
    size_t files = count_files();
    for (uint64_t trial = 0; trial < trials; trial++) {
        weir_error error = {0};
        cancel_at_check(1 + trial * (total - 1) / MAX(trials - 1, 1));
        weir_status status = perform(&scene, task, &digest, &error);
        before_check = NULL;
        weir_resume(context);
        if (checks < fatal_check && status == WEIR_OK) { /* threads vary their number a little */
            write_file("output", STORE_MAGIC "old");
            continue;
        }
        REQUIRE(status == WEIR_CANCELLED && error.status == status, "check %llu gave %d: %s",
                (unsigned long long)fatal_check, status, error.message);
        REQUIRE(hash_file(scene.output) == old_file && count_files() == files, "a file changed");
        REQUIRE(context->used == used, "some of the budget was kept");
        cancelled++;
    }
    ck_assert_uint_gt(cancelled, trials / 2);
    unlink(scene.output);
    ASSERT_OK(perform(&scene, task, &digest, &error));
    ck_assert(digest == expected && hash_file(scene.output) == expected_file);
    ck_assert(memory > BUDGET_FLOOR || weir_context_stats(context).bytes_written > 0);
    weir_result_free(scene.ranks);
    close_alone(scene.graph);
}

START_TEST(a_job_in_memory_can_be_cancelled_at_every_check) {
    sample_recipe recipe = {.shape = SHAPE_SKEWED,
                            .size = 60,
                            .weights = WEIGHTS_MOSTLY_ZERO,
                            .options.shard_size = 512};
    cancel_throughout(recipe, 64 * MIB, _i, UINT64_MAX);
}
END_TEST

static const int paged_tasks[] = {JOB_PAGERANK, JOB_SSSP, JOB_WCC, TOP, IMPORT_DEGREE};

START_TEST(a_job_on_disk_can_be_cancelled_throughout) {
    sample_recipe recipe = {
        .shape = SHAPE_SKEWED, .size = 2000, .isolated = 600000, .weights = WEIGHTS_8_BITS};
    if (paged_tasks[_i] == IMPORT_DEGREE) /* a file of edges has no isolated vertices */
        recipe = (sample_recipe){.shape = SHAPE_OUT_STAR, .size = 400000};
    cancel_throughout(recipe, BUDGET_FLOOR, paged_tasks[_i], 10);
}
END_TEST

static weir_status note_range(void *longest, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    *(uint32_t *)longest = MAX(*(uint32_t *)longest, end - first);
    return WEIR_OK;
}

START_TEST(long_sorts_fills_and_walks_in_memory_have_checks_along_the_way) {
    enum { ENTRIES = 3 << 20, RECORDS = 1 << 19 };
    weir_context *context = test_context((weir_context_options){0});
    uint64_t *records = test_allocate(RECORDS, 16), *spare = test_allocate(RECORDS, 16);
    entry_array *array = NULL;
    uint32_t longest = 0;
    ASSERT_OK(array_create(context, NULL, (array_shape){ENTRIES, 32, false}, &array, &error));
    cancel_at_check(_i < 2 ? 1 : 2);
    ASSERT_FAILS(_i == 0   ? sort_records(context, &records, &spare, RECORDS, 2, &error)
                 : _i == 1 ? sort_by_key(context, records, spare, RECORDS, &error)
                 : _i == 2
                     ? array_fill(array, 1, &error)
                     : array_walk(&(array_use){array, false}, 1, note_range, &longest, &error),
                 WEIR_CANCELLED, "cancel");
    ck_assert_uint_lt(longest, ENTRIES);
    array_free(array);
    weir_context_free(context);
}
END_TEST

/* A call that waited for the other end without checking would never reach the fatal check. */
START_TEST(a_wait_for_a_pipe_can_be_cancelled) {
    static const char text[MIB];
    weir_context *context = test_context((weir_context_options){0});
    const char *path = test_path("pipe");
    weir_output *output = NULL;
    bool writes = _i % 2, opened = _i / 2;
    ck_assert(mkfifo(path, 0600) == 0 && (!opened || open(path, O_RDWR) >= 0));
    if (writes && opened)
        ASSERT_OK(weir_output_create(context, path, &output, &error));
    cancel_at_check(output ? 64 * KIB / PIPE_BUF + 4 : 6);
    ASSERT_FAILS(output ? weir_output_text(output, text, sizeof text, &error)
                 : writes
                     ? weir_output_create(context, path, &output, &error)
                     : weir_import(context, &path, 1, test_path("graph.weir"), NULL, NULL, &error),
                 WEIR_CANCELLED, "cancel");
    weir_output_free(output);
    weir_context_free(context);
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("moments");
    tcase_add_loop_test(tests, a_job_in_memory_can_be_cancelled_at_every_check, JOB_SINGLE_PAGERANK,
                        TASKS);
    tcase_add_loop_test(tests, a_job_on_disk_can_be_cancelled_throughout, 0, LENGTH(paged_tasks));
    tcase_add_loop_test(tests, long_sorts_fills_and_walks_in_memory_have_checks_along_the_way, 0,
                        4);
    tcase_add_loop_test(tests, a_wait_for_a_pipe_can_be_cancelled, 0, 4);
    Suite *suite = suite_create("moments");
    suite_add_tcase(suite, tests);
    return suite;
}
