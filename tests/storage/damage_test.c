/* When the disk or the kernel lets a run down: a damaged store never gives a wrong answer, and a
 * machine that denies io_uring gives the right one. */
#include "fixture.h"

#include "store.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/io_uring.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STORE "graph.weir"
#define MOST_ADDED (2 * (size_t)PAGE_BYTES)

typedef struct intact {
    weir_context *context;
    char *bytes;
    size_t size;
    uint64_t source, digests[JOB_COUNT];
    size_t unopened, unverified, right_runs, refused_runs;
} intact;

static intact build_intact(weir_context_options options) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_SKEWED,
                                                .size = 1000,
                                                .weights = WEIGHTS_16_BITS,
                                                .ids = IDS_SPARSE,
                                                .options.shard_size = 4096});
    intact store = {.context = test_context(options), .source = sample.sources[0]};
    weir_graph *graph = NULL;
    ASSERT_OK(sample_build(&sample, store.context, test_path(STORE), &graph, &error));
    ASSERT_OK(weir_graph_verify(graph, &error));
    for (test_job job = 0; job < JOB_COUNT; job++)
        ASSERT_OK(job_digest(graph, job, store.source, &store.digests[job], &error));
    weir_graph_close(graph);
    const char *bytes = read_file(STORE, &store.size);
    store.bytes = memcpy(test_allocate(store.size + MOST_ADDED, 1), bytes, store.size);
    return store;
}

static void check_refusal(weir_status status, const weir_error *error, const char *damage) {
    bool unknown = status == WEIR_BAD_INPUT && strstr(error->message, "not a weir store");
    REQUIRE((status == WEIR_DAMAGED || unknown) && strstr(error->message, STORE),
            "%s gave status %d: %s", damage, status, error->message);
}

static void check_runs(intact *store, weir_graph *graph, const char *damage) {
    weir_error error = {0};
    for (test_job job = 0; job < JOB_COUNT; job++) {
        uint64_t digest = 0;
        weir_status status = job_digest(graph, job, store->source, &digest, &error);
        if (status == WEIR_OK)
            REQUIRE(digest == store->digests[job], "%s changed the answer of job %d", damage, job);
        else
            check_refusal(status, &error, damage);
        ++*(status == WEIR_OK ? &store->right_runs : &store->refused_runs);
    }
    check_refusal(weir_graph_verify(graph, &error), &error, damage);
}

/* Writes the first `size` of the store's bytes, as they are now. */
static void check_caught(intact *store, size_t size, const char *damage) {
    weir_graph *graph = NULL;
    weir_error error = {0};
    weir_status status =
        weir_graph_open(store->context, write_bytes(STORE, store->bytes, size), &graph, &error);
    if (status == WEIR_OK)
        check_runs(store, graph, damage);
    else
        check_refusal(status, &error, damage);
    ++*(status == WEIR_OK ? &store->unverified : &store->unopened);
    weir_graph_close(graph);
}

static void check_change(intact *store, size_t offset, unsigned bits) {
    unsigned char *byte = (unsigned char *)store->bytes + offset, original = *byte;
    *byte ^= (unsigned char)bits;
    check_caught(store, store->size,
                 test_format("a change at byte %zu of %zu", offset, store->size));
    *byte = original;
}

START_TEST(a_flipped_bit_in_the_header_is_caught) {
    intact store = build_intact((weir_context_options){0});
    uint64_t random = 1;
    for (size_t offset = 0; offset < sizeof(store_header); offset += 4)
        check_change(&store, offset + random_below(&random, 4), 1U << random_below(&random, 8));
    weir_context_free(store.context);
}
END_TEST

/* `_i` of them. The changes go through the pages in turn, so that every section has its share. */
START_TEST(random_changes_cuts_and_additions_are_caught) {
    intact store = build_intact((weir_context_options){.threads = _i < 1000 ? 3 : 1});
    uint64_t random = (uint64_t)_i;
    size_t changes = 0, cuts = 0, additions = 0;
    for (int trial = 0; trial < _i; trial++) {
        if (trial % 10 < 8) {
            size_t page = changes++ * PAGE_BYTES % store.size;
            check_change(&store, page + random_below(&random, PAGE_BYTES),
                         1 + (unsigned)random_below(&random, 255));
            continue;
        }
        bool longer = trial % 20 == 9;
        size_t size = longer ? store.size + 1 + random_below(&random, MOST_ADDED)
                             : random_below(&random, store.size);
        for (size_t at = store.size; at < size; at++)
            store.bytes[at] = (char)random_next(&random);
        check_caught(&store, size, test_format("a length of %zu", size));
        ++*(longer ? &additions : &cuts);
    }
    ck_assert_uint_ge(changes, store.size / PAGE_BYTES);
    printf("%zu changed bytes, %zu cuts and %zu additions to %zu bytes: %zu refused on opening, "
           "%zu by verify; of the runs on those, %zu were right and %zu refused\n",
           changes, cuts, additions, store.size, store.unopened, store.unverified, store.right_runs,
           store.refused_runs);
    weir_context_free(store.context);
}
END_TEST

START_TEST(a_store_of_the_wrong_length_is_caught) {
    intact store = build_intact((weir_context_options){0});
    for (size_t page = 0; page < store.size; page += 4096)
        check_caught(&store, page, test_format("a cut at byte %zu", page));
    check_caught(&store, store.size - 1, "a missing last byte");
    check_caught(&store, store.size + 1, "an extra byte");
    weir_context_free(store.context);
}
END_TEST

START_TEST(a_page_written_in_the_wrong_place_is_caught) {
    intact store = build_intact((weir_context_options){0});
    char original[4096];
    for (size_t offset = 4096; offset + 4096 <= store.size; offset += 4096) {
        char *page = store.bytes + offset;
        memcpy(original, page, 4096);
        memcpy(page, page - 4096, 4096);
        check_caught(&store, store.size, test_format("a repeated page at byte %zu", offset));
        memcpy(page, original, 4096);
    }
    weir_context_free(store.context);
}
END_TEST

START_TEST(a_store_cut_short_while_it_is_open_is_caught) {
    intact store = build_intact((weir_context_options){.io = _i ? WEIR_IO_PREAD : WEIR_IO_AUTO});
    weir_graph *graph = NULL;
    ASSERT_OK(weir_graph_open(store.context, test_path(STORE), &graph, &error));
    ck_assert_int_eq(truncate(test_path(STORE), (off_t)store.size / 3), 0);
    check_runs(&store, graph, "a cut after opening");
    weir_graph_close(graph);
    weir_context_free(store.context);
}
END_TEST

static bool uring_allowed(void) {
    int ring = (int)syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0});
    return ring >= 0 && close(ring) == 0;
}

START_TEST(io_uring_is_used_wherever_it_is_allowed) {
    intact store = build_intact((weir_context_options){0});
    ck_assert_int_eq(weir_context_stats(store.context).io,
                     uring_allowed() ? WEIR_IO_URING : WEIR_IO_PREAD);
    weir_context_free(store.context);
}
END_TEST

/* As a container does, for this test's process alone. */
static void deny_uring(void) {
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {LENGTH(filter), filter};
    ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L), 0);
    ck_assert_int_eq(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &program), 0);
}

static void count_uring_notes(void *count, const char *text) {
    *(int *)count += strstr(text, "io_uring") != NULL;
}

START_TEST(denied_io_uring_gives_way_to_pread_with_one_note) {
    intact before = build_intact((weir_context_options){0});
    weir_context_free(before.context);
    deny_uring();
    int notes = 0;
    intact after = build_intact((weir_context_options){.note = count_uring_notes, .data = &notes});
    ck_assert_mem_eq(after.digests, before.digests, sizeof after.digests);
    ck_assert_int_eq(weir_context_stats(after.context).io, WEIR_IO_PREAD);
    ck_assert_int_eq(notes, 1);
    weir_context_free(after.context);
}
END_TEST

START_TEST(denied_io_uring_fails_a_run_that_asked_for_it) {
    weir_context_free(build_intact((weir_context_options){0}).context);
    deny_uring();
    weir_context *context = test_context((weir_context_options){.io = WEIR_IO_URING});
    weir_graph *graph = NULL;
    uint64_t digest = 0;
    ASSERT_OK(weir_graph_open(context, test_path(STORE), &graph, &error));
    ASSERT_FAILS(job_digest(graph, JOB_PAGERANK, 0, &digest, &error), WEIR_SYSTEM, "io_uring");
    weir_graph_close(graph);
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("damage");
    tcase_add_test(tests, a_flipped_bit_in_the_header_is_caught);
    tcase_add_loop_test(tests, random_changes_cuts_and_additions_are_caught, 100, 101);
    tcase_add_test(tests, a_store_of_the_wrong_length_is_caught);
    tcase_add_test(tests, a_page_written_in_the_wrong_place_is_caught);
    tcase_add_loop_test(tests, a_store_cut_short_while_it_is_open_is_caught, 0, 2);
    tcase_add_test(tests, io_uring_is_used_wherever_it_is_allowed);
    tcase_add_test(tests, denied_io_uring_gives_way_to_pread_with_one_note);
    tcase_add_test(tests, denied_io_uring_fails_a_run_that_asked_for_it);
    Suite *suite = suite_create("damage");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite), random_changes_cuts_and_additions_are_caught,
                        1100, 1101);
    return suite;
}
