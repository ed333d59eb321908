/* Eight of the host's threads at once, each importing or not, and running every algorithm in an
 * order of its own. They share a graph, or only a context, or only a file, or nothing. */
#include "checks.h"

#include <liburing.h>
#include <pthread.h>
#include <unistd.h>

#define THREADS 8

static const sample_recipe recipe = {
    .shape = SHAPE_SKEWED, .size = 3000, .weights = WEIGHTS_REAL, .options.shard_size = 8192};

/* In place of liburing's, which unmaps by a raw system call. ThreadSanitizer does not see that, and
 * would take the next ring at the same address for the same memory. So here no address is reused.
 */
void io_uring_queue_exit(struct io_uring *ring) {
    close(ring->ring_fd);
}

typedef struct client {
    pthread_t thread;
    pthread_barrier_t *start;
    weir_context *context; /* or NULL to make one */
    weir_graph *graph;     /* or NULL to import or open one */
    const char *edges, *store;
    unsigned number;
    weir_error error;
    uint64_t digests[JOB_COUNT];
} client;

static weir_status obtain_graph(client *self, weir_context *context, weir_graph **graph) {
    weir_import_options options = {.build = recipe.options};
    return self->edges
               ? weir_import(context, &self->edges, 1, self->store, &options, graph, &self->error)
               : weir_graph_open(context, self->store, graph, &self->error);
}

static void *run_every_job(void *data) {
    client *self = data;
    weir_context *context = NULL;
    weir_graph *own = NULL;
    weir_context_options options = {
        .memory = 32 * MIB, .threads = 2, .io = self->number % 2 ? WEIR_IO_PREAD : WEIR_IO_AUTO};
    pthread_barrier_wait(self->start);
    weir_status status =
        self->context ? WEIR_OK : weir_context_create(&options, &context, &self->error);
    if (status == WEIR_OK && !self->graph)
        status = obtain_graph(self, context ? context : self->context, &own);
    weir_graph *graph = own ? own : self->graph;
    for (unsigned i = 0; status == WEIR_OK && i < JOB_COUNT; i++) {
        test_job job = (i + self->number) % JOB_COUNT;
        status = job_digest(graph, job, 0, &self->digests[job], &self->error);
    }
    if (status == WEIR_OK)
        weir_graph_verify(graph, &self->error);
    weir_graph_close(own);
    weir_context_free(context);
    return NULL;
}

START_TEST(eight_threads_get_the_answers_that_they_would_alone) {
    sample sample = sample_make(recipe);
    plain_graph plain = plain_build(&sample);
    const char *edges = write_edges("edges.txt", &sample), *store = store_sample(&sample);
    weir_graph *graph = open_alone(store, (weir_context_options){0});
    weir_context *context = weir_graph_context(graph);
    uint64_t alone[JOB_COUNT];
    for (test_job job = 0; job < JOB_COUNT; job++)
        alone[job] = check_job(graph, &plain, job);

    /* The last two replace the store that others are opening, with the same bytes. */
    client clients[THREADS] = {{.context = context, .graph = graph},
                               {.context = context, .graph = graph},
                               {.context = context, .edges = edges},
                               {.context = context, .store = store},
                               {.store = store},
                               {.edges = edges},
                               {.edges = edges, .store = store},
                               {.edges = edges, .store = store}};
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, THREADS);
    for (unsigned i = 0; i < THREADS; i++) {
        clients[i].number = i;
        clients[i].start = &start;
        ck_assert_int_eq(pthread_create(&clients[i].thread, NULL, run_every_job, &clients[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(clients[i].thread, NULL);
        ck_assert_msg(clients[i].error.status == WEIR_OK, "%s", clients[i].error.message);
        ck_assert_mem_eq(clients[i].digests, alone, sizeof alone);
    }
    pthread_barrier_destroy(&start);
    close_alone(graph);
}
END_TEST

#define ORDERINGS 4

static void *order_by_metis(void *data) {
    client *self = data;
    weir_import_options options = {.build.order = WEIR_ORDER_METIS};
    weir_import(self->context, &self->edges, 1, self->store, &options, NULL, &self->error);
    return NULL;
}

/* METIS keeps its state in the process. */
START_TEST(threads_that_order_by_metis_at_once_make_the_store_that_one_would) {
    sample sample = sample_make((sample_recipe){
        .shape = SHAPE_GRID, .size = 400, .ids = IDS_GAPPED, .options.order = WEIR_ORDER_METIS});
    const char *edges = write_edges("edges.txt", &sample);
    uint64_t alone = hash_file(store_sample(&sample));
    client clients[ORDERINGS];
    for (unsigned i = 0; i < ORDERINGS; i++) {
        clients[i] = (client){.context = test_context((weir_context_options){0}),
                              .edges = edges,
                              .store = test_path(test_format("%u.weir", i))};
        ck_assert_int_eq(pthread_create(&clients[i].thread, NULL, order_by_metis, &clients[i]), 0);
    }
    for (unsigned i = 0; i < ORDERINGS; i++) {
        pthread_join(clients[i].thread, NULL);
        ck_assert_msg(clients[i].error.status == WEIR_OK, "%s", clients[i].error.message);
        ck_assert_uint_eq(hash_file(clients[i].store), alone);
        weir_context_free(clients[i].context);
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("threads");
    tcase_add_loop_test(tests, eight_threads_get_the_answers_that_they_would_alone, 0, 2);
    tcase_add_test(tests, threads_that_order_by_metis_at_once_make_the_store_that_one_would);
    Suite *suite = suite_create("threads");
    suite_add_tcase(suite, tests);
    return suite;
}
