/* A disk that takes for ever to sync a large file, or to delete one, holds up no cancelled call.
 * The stand-ins below return only when the test lets them, so a call that waited would hang. */
#include "fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LARGE (8 * MIB)

typedef enum disk { SOUND, SLOW_TO_SYNC, SLOW_TO_DELETE, FAILS_TO_SYNC } disk;

static _Atomic disk state;
static weir_context *context;
static sem_t released;
static atomic_int stalls;

static void stall_if(disk slow, int descriptor) {
    struct stat status;
    if (state != slow || fstat(descriptor, &status) != 0 || status.st_size < (off_t)LARGE)
        return;
    weir_cancel(context);
    sem_wait(&released);
    stalls++;
}

int fsync(int descriptor) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    stall_if(SLOW_TO_SYNC, descriptor);
    errno = EIO;
    return state == FAILS_TO_SYNC ? -1 : 0;
}

int close(int descriptor) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    stall_if(SLOW_TO_DELETE, descriptor);
    return (int)syscall(SYS_close, descriptor);
}

static uint64_t open_descriptors(void) {
    uint64_t set = 0;
    for (int descriptor = 0; descriptor < 64; descriptor++)
        set |= (uint64_t)(fcntl(descriptor, F_GETFD) >= 0) << descriptor;
    return set;
}

static weir_output *write_large(void) {
    weir_output *output = NULL;
    ASSERT_OK(weir_output_create(context, write_file("file", "old"), &output, &error));
    ASSERT_OK(weir_output_text(output, test_allocate(LARGE, 1), LARGE, &error));
    return output;
}

START_TEST(a_cancelled_call_leaves_the_wait_to_the_end_of_its_context) {
    enum { CALLS = 3 };
    uint64_t before = open_descriptors();
    context = test_context((weir_context_options){0});
    sem_init(&released, 0, 0);
    state = (disk)_i;
    for (int call = 0; call < CALLS; call++) {
        weir_output *output = write_large();
        if (state == SLOW_TO_SYNC)
            ASSERT_FAILS(weir_output_commit(output, &error), WEIR_CANCELLED, "cancel");
        weir_output_free(output);
        ck_assert_str_eq(read_file("file", NULL), "old");
        weir_resume(context);
        ck_assert_int_eq(sem_post(&released), 0);
    }
    weir_context_free(context);
    ck_assert_int_eq(stalls, CALLS);
    ck_assert_uint_eq(open_descriptors(), before);
    ck_assert_uint_eq(count_files(), 1);
}
END_TEST

START_TEST(a_large_file_that_fails_to_sync_replaces_nothing) {
    context = test_context((weir_context_options){0});
    weir_output *output = write_large();
    state = FAILS_TO_SYNC;
    ASSERT_FAILS(weir_output_commit(output, &error), WEIR_SYSTEM, "Input/output error");
    weir_output_free(output);
    ck_assert_str_eq(read_file("file", NULL), "old");
    weir_context_free(context);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("disk");
    TCase *tests = tcase_create("disk");
    tcase_add_loop_test(tests, a_cancelled_call_leaves_the_wait_to_the_end_of_its_context,
                        SLOW_TO_SYNC, SLOW_TO_DELETE + 1);
    tcase_add_test(tests, a_large_file_that_fails_to_sync_replaces_nothing);
    suite_add_tcase(suite, tests);
    return suite;
}
