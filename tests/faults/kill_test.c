/* An import that replaces a store is killed, or held still, just before each of its system calls in
 * turn. */
#include "injector.h"
#include "sweep.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSTEM_CALLS (~(unsigned)CALL_ALLOCATE)

static const char *input, *store;
static uint64_t old_store, new_store;
static const char *old_bytes;
static size_t old_size;

static weir_status import(weir_direction direction, weir_error *error) {
    weir_context *context = test_context((weir_context_options){.threads = 1});
    weir_import_options options = {.build = {.direction = direction, .shard_size = KIB}};
    weir_status status = weir_import(context, &input, 1, store, &options, NULL, error);
    weir_context_free(context);
    return status;
}

/* The old store is undirected, and the new one directed. */
static void set_up(void) {
    char *text = test_allocate(5000, 16);
    for (unsigned i = 0, used = 0; i < 5000; i++)
        used += (unsigned)sprintf(text + used, "%u %u\n", i * 7 % 1009, i * 13 % 997);
    input = write_file("edges", text);
    store = test_path("graph.weir");
    ASSERT_OK(import(WEIR_UNDIRECTED, &error));
    old_store = hash_file(store);
    old_bytes = read_file(store, &old_size);
    ASSERT_OK(import(WEIR_DIRECTED, &error));
    new_store = hash_file(store);
    ck_assert_uint_ne(old_store, new_store);
}

static uint64_t count_calls(fault fault) {
    injector_start(fault);
    ASSERT_OK(import(WEIR_DIRECTED, &error));
    return injector_stop().calls;
}

/* Returns when the signal has ended or stopped a process that imports over the old store. */
static pid_t signal_import(fault fault) {
    write_bytes(store, old_bytes, old_size);
    pid_t process = fork();
    REQUIRE(process >= 0, "cannot fork");
    if (process == 0) {
        injector_start(fault);
        _exit((int)import(WEIR_DIRECTED, NULL));
    }
    int status = 0;
    REQUIRE(waitpid(process, &status, WUNTRACED) == process && !WIFEXITED(status) &&
                (WIFSTOPPED(status) ? WSTOPSIG(status) : WTERMSIG(status)) == fault.signal,
            "the signal at call %ju did not come", (uintmax_t)fault.first);
    return process;
}

START_TEST(a_killed_import_leaves_the_old_store_or_the_new_and_nothing_past_the_next) {
    fault fault = {.calls = SYSTEM_CALLS, .signal = SIGKILL, .lacks = _i ? CALL_NAMELESS : 0};
    unsigned kills = (unsigned)count_calls(fault), olds = 0, littered = 0;
    for (fault.first = 1; fault.first <= kills; fault.first++) {
        signal_import(fault);
        uint64_t left = hash_file(store);
        REQUIRE(left == old_store || left == new_store, "call %ju left a broken store",
                (uintmax_t)fault.first);
        olds += left == old_store;
        littered += count_files() > 2;
        count_calls((struct fault){.lacks = fault.lacks});
        REQUIRE(hash_file(store) == new_store && count_files() == 2,
                "what call %ju left outlived the next import", (uintmax_t)fault.first);
    }
    printf("%s O_TMPFILE, %u kills: %u old stores, %u new, %u with a temporary file\n",
           _i ? "without" : "with", kills, olds, kills - olds, littered);
    fflush(stdout);
    ck_assert(kills >= 200 && olds > 0 && olds < kills && littered > 0);
}
END_TEST

/* These calls bound every step in the life of a temporary name. */
START_TEST(an_import_that_is_held_still_loses_nothing_to_another) {
    fault fault = {.calls = CALL_CREATE | CALL_LOCK | CALL_LOOK_UP | CALL_LINK | CALL_RENAME |
                            CALL_UNLINK | CALL_SYNC,
                   .signal = SIGSTOP,
                   .lacks = _i ? CALL_NAMELESS : 0};
    for (fault.first = count_calls(fault); fault.first > 0; fault.first--) {
        pid_t process = signal_import(fault);
        weir_status other = import(WEIR_DIRECTED, NULL);
        int status = -1;
        kill(process, SIGCONT);
        waitpid(process, &status, 0);
        REQUIRE(other == WEIR_OK && status == 0 && hash_file(store) == new_store &&
                    count_files() == 2,
                "an import that was held at call %ju went wrong", (uintmax_t)fault.first);
    }
}
END_TEST

START_TEST(a_dead_scratch_file_goes_from_its_own_folder) {
    const char *beside = store;
    signal_import((fault){CALL_UNLINK, 1, .signal = SIGKILL, .lacks = CALL_NAMELESS});
    ck_assert_uint_gt(count_files(), 2);
    store = NULL;
    count_calls((fault){.lacks = CALL_NAMELESS});
    ck_assert_uint_eq(count_files(), 2);
    ck_assert_uint_eq(hash_file(beside), old_store);
}
END_TEST

START_TEST(files_that_only_resemble_temporary_ones_are_kept) {
    static const char *const names[] = {".weir-notes.tmp", ".weir-0123456789abcde.tmp",
                                        ".weir-0123456789abcdef.tmp.saved",
                                        ".weir-0123456789ABCDEF.tmp", "weir-0123456789abcdef.tmp"};
    for (size_t i = 0; i < LENGTH(names); i++)
        write_file(names[i], "mine");
    ck_assert_int_eq(symlink(input, test_path(".weir-0000000000000001.tmp")), 0);
    ck_assert_int_eq(mkfifo(test_path(".weir-0000000000000002.tmp"), 0600), 0);
    size_t files = count_files();
    write_file(".weir-0123456789abcdef.tmp", "dead");
    ASSERT_OK(import(WEIR_DIRECTED, &error));
    ck_assert_uint_eq(count_files(), files);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("kill");
    TCase *tests = tcase_create("kill");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, an_import_that_is_held_still_loses_nothing_to_another, 0, 2);
    tcase_add_test(tests, a_dead_scratch_file_goes_from_its_own_folder);
    tcase_add_test(tests, files_that_only_resemble_temporary_ones_are_kept);
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_checked_fixture(exhaustive, set_up, NULL);
    tcase_add_loop_test(exhaustive,
                        a_killed_import_leaves_the_old_store_or_the_new_and_nothing_past_the_next,
                        0, 2);
    return suite;
}
