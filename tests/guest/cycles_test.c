/* What weir leaves of the process: as it found it. */
#include "checks.h"

#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WARM_CYCLES 24 /* in which the C library fills its caches of stacks and blocks */
#define MOST_DESCRIPTORS 256

static const sample_recipe recipe = {
    .shape = SHAPE_SKEWED, .size = 200, .weights = WEIGHTS_8_BITS, .options.shard_size = 2048};

typedef struct process {
    int64_t heap_bytes, mapped_bytes;
    struct exact {
        int descriptors, threads;
        struct {
            void (*handler)(int);
            int flags, blocked;
        } signals[NSIG];
        locale_t locale;
        char global_locale[256];
    } exact;
} process;

/* The kernel runs io_uring's helpers as threads, and keeps one for as long as its user lasts. */
static int count_threads(void) {
    DIR *folder = opendir("/proc/self/task");
    int count = 0;
    ck_assert_ptr_nonnull(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char path[300], name[16] = "";
        snprintf(path, sizeof path, "%s/comm", entry->d_name);
        int descriptor = openat(dirfd(folder), path, O_RDONLY);
        if (descriptor < 0)
            continue;
        count += *entry->d_name != '.' && read(descriptor, name, sizeof name - 1) > 0 &&
                 strncmp(name, "iou-", 4) != 0;
        close(descriptor);
    }
    closedir(folder);
    return count;
}

static int64_t mapped_bytes(void) {
    char text[64] = "";
    int descriptor = open("/proc/self/statm", O_RDONLY);
    ck_assert_int_gt(read(descriptor, text, sizeof text - 1), 0);
    close(descriptor);
    return strtoll(text, NULL, 10) * getpagesize();
}

/* glibc counts as in use the few small blocks of each size that a thread keeps for itself. */
static void fill_block_cache(void) {
    for (size_t size = 24; size <= 1032; size += 16) {
        void *volatile blocks[8];
        for (size_t i = 0; i < LENGTH(blocks); i++)
            blocks[i] = malloc(size);
        for (size_t i = 0; i < LENGTH(blocks); i++)
            free(blocks[i]);
    }
}

static void observe(process *seen) {
    struct exact *exact = memset(&seen->exact, 0, sizeof seen->exact);
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        exact->descriptors += fcntl(descriptor, F_GETFD) >= 0;
    /* A thread that has been joined stays listed for a moment. */
    for (int tries = 0; (exact->threads = count_threads()) > 1 && tries < 5000; tries++)
        usleep(1000);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        exact->signals[number].handler = action.sa_handler;
        exact->signals[number].flags = action.sa_flags;
        exact->signals[number].blocked = sigismember(&blocked, number);
    }
    exact->locale = uselocale((locale_t)0);
    snprintf(exact->global_locale, sizeof exact->global_locale, "%s", setlocale(LC_ALL, NULL));
    fill_block_cache();
    struct mallinfo2 heap = mallinfo2();
    seen->heap_bytes = (int64_t)(heap.uordblks + heap.hblkhd);
    seen->mapped_bytes = mapped_bytes();
}

typedef struct subject {
    const char *edges, *store;
    weir_context_options options;
    uint64_t digests[JOB_COUNT];
} subject;

static subject prepare(void) {
    sample sample = sample_make(recipe);
    plain_graph plain = plain_build(&sample);
    subject made = {write_edges("edges.txt", &sample), store_sample(&sample),
                    .options = {.threads = 2, .scratch = test_folder()}};
    weir_graph *graph = open_alone(made.store, made.options);
    for (test_job job = 0; job < JOB_COUNT; job++)
        made.digests[job] = check_job(graph, &plain, job);
    close_alone(graph);
    return made;
}

/* Each job meets both ways of reading, and now and then the graph is imported, by METIS. Sums then
 * have another order. */
static void cycle(const subject *subject, int number) {
    weir_context_options options = subject->options;
    options.io = number / JOB_COUNT % 2 ? WEIR_IO_PREAD : WEIR_IO_AUTO;
    weir_context *context = test_context(options);
    bool imports = number % (4 * JOB_COUNT) == JOB_SSSP;
    weir_import_options by_metis = {.build.order = WEIR_ORDER_METIS};
    weir_graph *graph = NULL;
    uint64_t digest = 0;
    ASSERT_OK(imports ? weir_import(context, &subject->edges, 1, NULL, &by_metis, &graph, &error)
                      : weir_graph_open(context, subject->store, &graph, &error));
    ASSERT_OK(job_digest(graph, (test_job)(number % JOB_COUNT), 0, &digest, &error));
    REQUIRE(digest == subject->digests[number % JOB_COUNT], "cycle %d is wrong", number);
    close_alone(graph);
}

static void ignore(int number) {
    (void)number;
}

// NOLINTBEGIN(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp): rand() is what is tested
/* `_i` of them. */
START_TEST(cycles_of_opening_running_and_closing_leave_the_process_as_it_was) {
    (void)mallopt(M_ARENA_MAX, 1); /* or each new thread may map a heap of its own */
    struct sigaction action = {.sa_handler = ignore, .sa_flags = SA_RESTART | SA_NODEFER};
    ck_assert(sigaction(SIGTERM, &action, NULL) == 0 && sigaction(SIGABRT, &action, NULL) == 0);
    sigaddset(&action.sa_mask, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "C.UTF-8"));
    srand(7);
    int first_random = rand();
    srand(7);
    process fresh, warm, after;
    observe(&fresh);
    subject subject = prepare();
    for (int number = 0; number < WARM_CYCLES; number++)
        cycle(&subject, number);
    observe(&warm);
    for (int number = 0; number < _i; number++)
        cycle(&subject, number);
    observe(&after);
    ck_assert_int_eq(after.exact.descriptors, fresh.exact.descriptors);
    ck_assert_int_eq(after.exact.threads, fresh.exact.threads);
    ck_assert_mem_eq(&after.exact, &fresh.exact, sizeof fresh.exact);
    ck_assert_int_eq(rand(), first_random);
    ck_assert_uint_eq(count_files(), 2);
    if (_i < 1000) /* the sanitizers, which run the short one, look for leaks themselves */
        return;
    int64_t heap = after.heap_bytes - warm.heap_bytes,
            mapped = after.mapped_bytes - warm.mapped_bytes;
    printf("%d cycles: the heap grew by %lld bytes, and the mappings by %lld\n", _i,
           (long long)heap, (long long)mapped);
    /* The caches may still vary a little, by much less than a block or a page a cycle. */
    ck_assert_int_lt(heap, 4 * (int64_t)_i);
    ck_assert_int_lt(mapped, 1024 * (int64_t)_i);
}
END_TEST
// NOLINTEND(cert-msc30-c,cert-msc50-cpp,cert-msc32-c,cert-msc51-cpp)

static void *do_everything(void *unused) {
    subject subject = prepare();
    for (int number = 0; number < 2 * JOB_COUNT; number++)
        cycle(&subject, number);
    weir_graph *graph = open_alone(subject.store, subject.options);
    ASSERT_OK(weir_graph_verify(graph, &error));
    close_alone(graph);
    return unused;
}

/* New threads get the 128 KiB that they would from musl, unless they ask for more. */
START_TEST(the_least_stack_is_enough_whatever_the_default) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 * KIB);
    ck_assert_int_eq(pthread_setattr_default_np(&attributes), 0);
    pthread_attr_setstacksize(&attributes, WEIR_MIN_STACK);
    ck_assert_int_eq(pthread_create(&thread, &attributes, do_everything, NULL), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}
END_TEST

static bool inherited[MOST_DESCRIPTORS];
static atomic_int most_open;

static void check_descriptors(weir_context *context) {
    (void)context;
    int open = 0;
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++) {
        int flags = inherited[descriptor] ? -1 : fcntl(descriptor, F_GETFD);
        REQUIRE(flags < 0 || flags & FD_CLOEXEC, "descriptor %d would pass to a child", descriptor);
        open += flags >= 0;
    }
    most_open = MAX(most_open, open);
}

START_TEST(no_descriptor_passes_to_a_program_that_the_host_starts) {
    subject subject = prepare();
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        inherited[descriptor] = fcntl(descriptor, F_GETFD) >= 0;
    weir_context *context = test_context(subject.options);
    weir_output *outputs[3] = {NULL};
    ASSERT_OK(weir_output_create(context, test_path("output"), &outputs[0], &error));
    ASSERT_OK(weir_output_create(context, "/dev/null", &outputs[1], &error));
    ASSERT_OK(weir_output_attach(context, STDOUT_FILENO, "output", &outputs[2], &error));
    before_check = check_descriptors;
    cycle(&subject, JOB_PAGERANK);
    cycle(&subject, JOB_SSSP);
    ck_assert_int_gt(most_open, LENGTH(outputs));
    for (size_t i = 0; i < LENGTH(outputs); i++)
        weir_output_free(outputs[i]);
    weir_context_free(context);
}
END_TEST

/* A search along a list for each would take minutes. */
START_TEST(many_allocations_are_freed_oldest_first) {
    enum { BLOCKS = 200000 };
    weir_context *context = test_context((weir_context_options){.memory = 16 * MIB});
    void **blocks = test_allocate(BLOCKS, sizeof *blocks);
    for (size_t i = 0; i < BLOCKS; i++)
        ASSERT_OK(weir_allocate(context, 64, &blocks[i], &error));
    for (size_t i = 0; i < BLOCKS; i++)
        weir_free(context, blocks[i]);
    ASSERT_OK(weir_allocate(context, 16 * MIB, blocks, &error));
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("cycles");
    tcase_add_loop_test(tests, cycles_of_opening_running_and_closing_leave_the_process_as_it_was,
                        WARM_CYCLES, WARM_CYCLES + 1);
    tcase_add_test(tests, the_least_stack_is_enough_whatever_the_default);
    tcase_add_test(tests, no_descriptor_passes_to_a_program_that_the_host_starts);
    tcase_add_test(tests, many_allocations_are_freed_oldest_first);
    Suite *suite = suite_create("cycles");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite),
                        cycles_of_opening_running_and_closing_leave_the_process_as_it_was, 1000,
                        1001);
    return suite;
}
