/* Fault sweeps through using a store: each attempt opens it, works and closes it. */
#include "ids.h"
#include "injector.h"
#include "sweep.h"

#include "budget.h"
#include "fail.h"

#include <stdio.h>

typedef struct task task;
typedef weir_status work(const task *task, weir_graph *graph, uint64_t *answer, weir_error *error);

struct task {
    work *work;
    test_job algorithm;
    bool paged;
    const weir_algorithm *listed;
    const char *store, *labels;
    const char *const *outputs;
    plain_graph plain;
};

static weir_status open_and_work(const swept_job *job, weir_context *context, uint64_t *answer,
                                 weir_error *error) {
    const task *task = job->data;
    weir_graph *graph = NULL;
    TRY(weir_graph_open(context, task->store, &graph, error));
    weir_status status = task->work(task, graph, answer, error);
    weir_graph_close(graph);
    return status;
}

static void sweep_task(sample_recipe recipe, task task, swept_job job) {
    recipe.shape = SHAPE_HUBS;
    recipe.weights = WEIGHTS_8_BITS;
    sample sample = sample_make(recipe);
    task.store = store_sample(&sample);
    task.plain = plain_build(&sample);
    task.outputs = job.outputs;
    job.run = job.run ? job.run : open_and_work;
    job.data = &task;
    sweep(&job);
}

static const sample_recipe small = {.size = 300, .ids = IDS_GAPPED, .options.shard_size = KIB};

/* ---- Algorithms ---- */

static const struct {
    const char *name;
    test_job job;
    uint32_t many_vertices; /* more than fit in the least budget */
} algorithms[] = {{"PageRank", JOB_PAGERANK, 200000},
                  {"BFS", JOB_BFS, 400000},
                  {"SSSP", JOB_SSSP, 220000},
                  {"WCC", JOB_WCC, 100000}};

static weir_status compute(const task *task, weir_graph *graph, uint64_t *answer,
                           weir_error *error) {
    return job_digest(graph, task->algorithm, task->plain.ids[0], answer, error);
}

static void check_computed(const swept_job *job, weir_context *context, uint64_t answer) {
    const task *task = job->data;
    ck_assert_int_eq(weir_context_stats(context).bytes_written > 0, task->paged);
    weir_graph *graph = open_alone(task->store, (weir_context_options){0});
    ck_assert_uint_eq(answer, check_job(graph, &task->plain, task->algorithm));
    close_alone(graph);
}

START_TEST(an_algorithm_in_memory_is_right_or_fails_cleanly) {
    bool alone = _i % 2;
    sweep_task(small, (task){compute, .algorithm = algorithms[_i / 2].job},
               (swept_job){algorithms[_i / 2].name, .check = check_computed,
                           .options = {.threads = alone ? 1 : 3,
                                       .io = (_i / 2 + _i) % 2 ? WEIR_IO_PREAD : WEIR_IO_AUTO}});
}
END_TEST

/* The rest of the table, each of which has a suite that holds it to an independent answer. */
static weir_status compute_listed(const task *task, weir_graph *graph, uint64_t *answer,
                                  weir_error *error) {
    weir_result *result = NULL, *top = NULL;
    weir_row rows[8];
    TRY(task->listed->run(graph, &(weir_arguments){0}, &result, error));
    weir_status status = weir_result_top(result, LENGTH(rows), &top, answer, error);
    size_t count = status == WEIR_OK ? weir_result_describe(top)->rows : 0;
    status = status == WEIR_OK ? weir_result_read(top, 0, count, rows, error) : status;
    for (size_t i = 0; i < count && status == WEIR_OK; i++)
        *answer = mix_bits(*answer + rows[i].id) + (uint64_t)(rows[i].real * 0x1p30);
    weir_result_free(top);
    weir_result_free(result);
    return status;
}

static void check_listed(const swept_job *job, weir_context *context, uint64_t answer) {
    const task *task = job->data;
    uint64_t expected = 0;
    ck_assert(!task->paged || weir_context_stats(context).bytes_written > 0);
    weir_graph *graph = open_alone(task->store, (weir_context_options){0});
    ASSERT_OK(compute_listed(task, graph, &expected, &error));
    ck_assert_uint_eq(answer, expected);
    close_alone(graph);
}

START_TEST(every_other_algorithm_is_right_or_fails_cleanly) {
    const weir_algorithm *listed = weir_algorithm_at((size_t)_i);
    if (!listed->takes_pagerank && !listed->takes_search && !listed->only_components)
        sweep_task((sample_recipe){.size = 30}, (task){compute_listed, .listed = listed},
                   (swept_job){listed->name, .check = check_listed, .options.threads = 1,
                               .stride = strcmp(listed->name, "leiden") == 0 ? 151 : 0});
}
END_TEST

START_TEST(rows_with_values_on_disk_are_right_or_fail_cleanly) {
    const weir_algorithm *listed = weir_algorithm_at(0);
    while (strcmp(listed->name, "lcc") != 0)
        listed++;
    sweep_task((sample_recipe){.size = 2000, .isolated = 500000},
               (task){compute_listed, .paged = true, .listed = listed},
               (swept_job){"LCC on disk", .check = check_listed, .options.threads = 1, .room = MIB,
                           .stride = 11});
}
END_TEST

static void sweep_paged(size_t algorithm, uint32_t vertices, weir_io io, unsigned stride) {
    sweep_task(
        (sample_recipe){.size = 100, .isolated = vertices, .options.order = WEIR_ORDER_DEGREE},
        (task){compute, .algorithm = algorithms[algorithm].job, .paged = true},
        (swept_job){algorithms[algorithm].name, .check = check_computed, .room = 4 * MIB,
                    .options.io = io, .stride = stride});
}

/* In the least budget, even so few states and parents are paged. */
START_TEST(an_algorithm_with_state_on_disk_is_right_or_fails_cleanly) {
    sweep_paged((size_t)_i, 5000, _i % 2 ? WEIR_IO_PREAD : WEIR_IO_AUTO, 1);
}
END_TEST

/* Now messages are paged too, pagers evict and shuffles spill. */
START_TEST(so_is_one_whose_state_is_larger_than_the_budget) {
    sweep_paged((size_t)_i, algorithms[_i].many_vertices, _i % 2 ? WEIR_IO_AUTO : WEIR_IO_PREAD,
                101);
}
END_TEST

/* The second run resumes from the last save of the first. After a failure, the first resumes from
 * whatever was left. */
static weir_status compute_twice(const task *task, weir_graph *graph, uint64_t *answer,
                                 weir_error *error) {
    uint64_t resumed = 0;
    TRY(compute(task, graph, answer, error));
    TRY(compute(task, graph, &resumed, error));
    *answer = resumed == *answer ? resumed : 0;
    return weir_remove_checkpoint(weir_graph_context(graph), error);
}

START_TEST(a_checkpoint_that_a_failure_leaves_resumes_to_the_right_answer) {
    sweep_task(
        (sample_recipe){.size = 50}, (task){compute_twice, .algorithm = JOB_PAGERANK},
        (swept_job){
            "checkpoints", .check = check_computed,
            .options = {.threads = 1, .checkpoint = test_folder(), .checkpoint_seconds = 1e-9}});
}
END_TEST

static weir_status in_own_context(const swept_job *job, weir_context *context, uint64_t *answer,
                                  weir_error *error) {
    TRY(weir_context_create(&(weir_context_options){.io = WEIR_IO_PREAD}, &context, error));
    weir_status status = open_and_work(job, context, answer, error);
    weir_context_free(context);
    return status;
}

static weir_status verify(const task *task, weir_graph *graph, uint64_t *answer,
                          weir_error *error) {
    (void)task;
    *answer = weir_graph_describe(graph)->arcs;
    return weir_graph_verify(graph, error);
}

static void check_arcs(const swept_job *job, weir_context *context, uint64_t answer) {
    (void)context;
    ck_assert_uint_eq(answer, ((const task *)job->data)->plain.arc_count);
}

START_TEST(verify_in_a_new_context_never_takes_a_fault_for_damage) {
    sweep_task(small, (task){.work = verify},
               (swept_job){"verify", in_own_context, .check = check_arcs});
}
END_TEST

static weir_status count_neighbours(const task *task, weir_graph *graph, uint64_t *answer,
                                    weir_error *error) {
    weir_lookup *lookup = NULL;
    weir_status status = weir_lookup_create(graph, &lookup, error);
    *answer = 0;
    for (uint32_t at = 0; status == WEIR_OK && at < task->plain.vertices; at++) {
        const weir_neighbour *neighbours = NULL;
        size_t count = 0;
        status = weir_lookup_neighbours(lookup, task->plain.ids[at], &neighbours, &count, error);
        *answer += count;
    }
    weir_lookup_free(lookup);
    return status;
}

START_TEST(a_lookup_gives_every_neighbour_or_fails_cleanly) {
    sweep_task((sample_recipe){.size = 20, .ids = IDS_GAPPED}, (task){.work = count_neighbours},
               (swept_job){"lookup", .check = check_arcs});
}
END_TEST

/* ---- Writing ---- */

typedef struct writing {
    weir_output *outputs[2];
    weir_result *result, *top;
    entry_array *positions;
    void *squeeze;
} writing;

static weir_status create_outputs(const task *task, weir_graph *graph, writing *writing,
                                  weir_error *error) {
    weir_context *context = weir_graph_context(graph);
    TRY(weir_output_create(context, task->outputs[0], &writing->outputs[0], error));
    return weir_output_create(context, task->outputs[1], &writing->outputs[1], error);
}

static weir_status finish(writing *writing, weir_graph *graph, weir_status status,
                          weir_error *error) {
    for (size_t i = 0; i < LENGTH(writing->outputs); i++) {
        status = status == WEIR_OK ? weir_output_commit(writing->outputs[i], error) : status;
        weir_output_free(writing->outputs[i]);
    }
    weir_result_free(writing->top);
    weir_result_free(writing->result);
    array_free(writing->positions);
    weir_free(weir_graph_context(graph), writing->squeeze);
    return status;
}

static weir_status export(const task *task, weir_graph *graph, uint64_t *answer,
                          weir_error *error) {
    writing writing = {0};
    *answer = 0;
    weir_status status = create_outputs(task, graph, &writing, error);
    if (status == WEIR_OK)
        status = weir_export(graph, WEIR_EXPORT_CSV, writing.outputs[0], writing.outputs[1], error);
    return finish(&writing, graph, status, error);
}

static void check_exported(const swept_job *job, weir_context *context, uint64_t answer) {
    (void)answer;
    weir_graph *graph = NULL;
    ASSERT_OK(weir_import(context, job->outputs, 1, NULL,
                          &(weir_import_options){.vertices = {job->outputs + 1, 1}}, &graph,
                          &error));
    check_job(graph, &((const task *)job->data)->plain, JOB_WEIGHTED_PAGERANK);
    weir_graph_close(graph);
}

static weir_status take_subgraph(const task *task, weir_graph *graph, uint64_t *answer,
                                 weir_error *error) {
    weir_subgraph_options options = {{&task->labels, 1}, task->plain.ids, 9, .largest = weir_wcc};
    *answer = 0;
    return weir_subgraph(graph, &options, *task->outputs, NULL, error);
}

static void check_subgraph(const swept_job *job, weir_context *context, uint64_t answer) {
    const task *task = job->data;
    weir_graph *graph = NULL;
    uint64_t hash = hash_file(*job->outputs);
    ASSERT_OK(weir_graph_open(context, task->store, &graph, &error));
    ASSERT_OK(take_subgraph(task, graph, &answer, &error));
    ck_assert_uint_eq(hash, hash_file(*job->outputs));
    weir_graph_close(graph);
}

START_TEST(a_subgraph_is_whole_or_absent) {
    sweep_task((sample_recipe){.size = 30, .isolated = 5},
               (task){take_subgraph, .labels = write_file("list", "34\n2\n")},
               (swept_job){"subgraph", .check = check_subgraph, .options.threads = 1,
                           .outputs = {test_path("part.weir")}});
}
END_TEST

START_TEST(an_export_is_whole_or_absent) {
    sweep_task(small, (task){.work = export},
               (swept_job){"export", .check = check_exported,
                           .outputs = {test_path("edges.csv"), test_path("vertices.csv")}});
}
END_TEST

#define LARGE (8 * MIB) /* so that it is synced and deleted on another thread */

static char zeros[LARGE];

static weir_status write_large(const task *task, weir_graph *graph, uint64_t *answer,
                               weir_error *error) {
    weir_output *output = NULL;
    *answer = 0;
    TRY(weir_output_create(weir_graph_context(graph), task->outputs[0], &output, error));
    (void)weir_output_text(output, zeros, sizeof zeros, NULL);
    weir_status status = weir_output_commit(output, error);
    weir_output_free(output);
    return status;
}

static void check_large(const swept_job *job, weir_context *context, uint64_t answer) {
    (void)context, (void)answer;
    size_t size = 0;
    ck_assert(memcmp(read_file(job->outputs[0], &size), zeros, LARGE) == 0 && size == LARGE);
}

START_TEST(so_is_a_large_file) {
    sweep_task(small, (task){.work = write_large},
               (swept_job){"large file", .check = check_large, .outputs = {test_path("large")},
                           .only = CALL_ALLOCATE | CALL_THREAD | CALL_SYNC});
}
END_TEST

#define TOP 3

/* Each vertex counts its position. */
static weir_status count_positions(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    const writing *writing = data;
    uint64_t *counts = array_entries(writing->result->values.entries);
    for (const uint32_t *positions = array_entries(writing->positions); first < end; first++)
        counts[first] = positions[first];
    return WEIR_OK;
}

static weir_status label(void *data, uint32_t position, const char *text, size_t length,
                         weir_error *error) {
    return weir_result_set_label(data, position, text, length, error);
}

/* Arrays that are made while the budget is short are paged, however small. */
static weir_status rank_and_write(const task *task, weir_graph *graph, writing *writing,
                                  weir_error *error) {
    weir_context *context = weir_graph_context(graph);
    if (task->paged)
        TRY(weir_allocate(context, budget_spare(context, 3 * MIB), &writing->squeeze, error));
    TRY(result_blank(graph, WEIR_COUNTS, false, &writing->result, error));
    weir_free(context, writing->squeeze);
    writing->squeeze = NULL;
    TRY(ids_load_positions(graph, &writing->positions, error));
    const array_use uses[] = {{writing->positions, false}, {writing->result->values.entries, true}};
    TRY(array_walk(uses, LENGTH(uses), count_positions, writing, error));
    TRY(weir_result_top(writing->result, TOP, &writing->top, NULL, error));
    TRY(weir_read_labels(graph, (weir_paths){&task->labels, 1}, label, writing->result, error));
    TRY(create_outputs(task, graph, writing, error));
    TRY(weir_output_result(writing->outputs[0], writing->result, WEIR_TSV, error));
    return weir_output_result(writing->outputs[1], writing->top, WEIR_TSV, error);
}

static weir_status report(const task *task, weir_graph *graph, uint64_t *answer,
                          weir_error *error) {
    writing writing = {0};
    *answer = 0;
    return finish(&writing, graph, rank_and_write(task, graph, &writing, error), error);
}

/* The ids are dense, and so are their positions. */
static void check_reported(const swept_job *job, weir_context *context, uint64_t answer) {
    (void)answer;
    const task *task = job->data;
    ck_assert_int_eq(weir_context_stats(context).bytes_written > 0, task->paged);
    char *all = test_allocate(task->plain.vertices, 32), *top = test_allocate(TOP, 32);
    for (uint32_t id = 0, used = 0; id < task->plain.vertices; id++)
        used += (uint32_t)sprintf(all + used, "%u\t%u\t%s\n", id, id, id == 7 ? "seven" : "");
    for (uint32_t id = task->plain.vertices - 1; id >= task->plain.vertices - TOP; id--)
        sprintf(top + strlen(top), "%u\t%u\n", id, id);
    ck_assert(strcmp(read_file(job->outputs[0], NULL), all) == 0);
    ck_assert_str_eq(read_file(job->outputs[1], NULL), top);
}

START_TEST(a_result_with_labels_and_its_top_are_whole_or_absent) {
    bool paged = _i;
    sweep_task((sample_recipe){.size = 100, .isolated = paged ? 5000 : 0},
               (task){report, .paged = paged, .labels = write_file("labels", "7\tseven\n")},
               (swept_job){"results", .check = check_reported, .room = paged ? 4 * MIB : 0,
                           .outputs = {test_path("all.tsv"), test_path("top.tsv")},
                           .fresh = paged});
}
END_TEST

START_TEST(io_uring_asked_for_by_name_is_never_replaced) {
    sample sample = sample_make(small);
    weir_graph *graph =
        open_alone(store_sample(&sample), (weir_context_options){.io = WEIR_IO_URING});
    weir_result *ranks = NULL;
    injector_start((fault){.calls = CALL_RING_SETUP, .first = 1, .onward = true, .error = EPERM});
    ASSERT_FAILS(weir_pagerank(graph, NULL, &ranks, NULL, &error), WEIR_SYSTEM,
                 "io_uring is not available: Operation not permitted");
    injector_stop();
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = sweep_suite("run");
    TCase *tests = tcase_create("run");
    tcase_add_loop_test(tests, an_algorithm_in_memory_is_right_or_fails_cleanly, 0,
                        2 * LENGTH(algorithms));
    tcase_add_loop_test(tests, an_algorithm_with_state_on_disk_is_right_or_fails_cleanly, 0, 2);
    tcase_add_test(tests, a_checkpoint_that_a_failure_leaves_resumes_to_the_right_answer);
    tcase_add_test(tests, verify_in_a_new_context_never_takes_a_fault_for_damage);
    tcase_add_test(tests, a_lookup_gives_every_neighbour_or_fails_cleanly);
    tcase_add_test(tests, an_export_is_whole_or_absent);
    tcase_add_test(tests, a_subgraph_is_whole_or_absent);
    tcase_add_test(tests, so_is_a_large_file);
    tcase_add_loop_test(tests, a_result_with_labels_and_its_top_are_whole_or_absent, 0, 2);
    tcase_add_test(tests, io_uring_asked_for_by_name_is_never_replaced);
    suite_add_tcase(suite, tests);
    tests = add_exhaustive_case(suite);
    int listed = 0;
    while (weir_algorithm_at((size_t)listed))
        listed++;
    tcase_add_loop_test(tests, every_other_algorithm_is_right_or_fails_cleanly, 0, listed);
    tcase_add_test(tests, rows_with_values_on_disk_are_right_or_fail_cleanly);
    tcase_add_loop_test(tests, an_algorithm_with_state_on_disk_is_right_or_fails_cleanly, 2,
                        LENGTH(algorithms));
    tcase_add_loop_test(tests, so_is_one_whose_state_is_larger_than_the_budget, 0,
                        LENGTH(algorithms));
    return suite;
}
