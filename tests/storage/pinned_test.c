/* Files that not even root can replace. The mounts are private to this suite's processes. */
#include "fixture.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <unistd.h>

static weir_status start_output(const char *path, weir_error *error) {
    weir_context *context = test_context((weir_context_options){0});
    weir_output *output = NULL;
    weir_status status = weir_output_create(context, path, &output, error);
    weir_output_free(output);
    weir_context_free(context);
    return status;
}

static bool toggle(int descriptor, int flag) {
    int flags = 0;
    return ioctl(descriptor, FS_IOC_GETFLAGS, &flags) == 0 &&
           ioctl(descriptor, FS_IOC_SETFLAGS, &(int){flags ^ flag}) == 0;
}

static const struct {
    const char *name;
    int flag;
    const char *words;
} flagged[] = {{"r", FS_IMMUTABLE_FL, "immutable"},
               {"r", FS_APPEND_FL, "append-only"},
               {".", FS_APPEND_FL, "its folder is append-only"},
               {".", FS_IMMUTABLE_FL, "not permitted"}};

START_TEST(an_immutable_or_append_only_destination_is_found_at_the_start) {
    const char *path = write_file("r", "old");
    int descriptor = open(test_path(flagged[_i].name), O_RDONLY);
    weir_error failure = {0};
    if (!toggle(descriptor, flagged[_i].flag)) /* then no such file can be there */
        return;
    weir_status status = start_output(path, &failure);
    ck_assert(toggle(descriptor, flagged[_i].flag));
    ck_assert_int_eq(status, WEIR_SYSTEM);
    REQUIRE(strstr(failure.message, flagged[_i].words), "%s", failure.message);
}
END_TEST

START_TEST(a_file_that_is_mounted_alone_is_found_at_the_start) {
    const char *path = write_file("r", "old");
    weir_error failure = {0};
    ck_assert_int_eq(mount(write_file("other", ""), path, "", MS_BIND, NULL), 0);
    weir_status status = start_output(path, &failure);
    ck_assert_int_eq(umount(path), 0);
    ck_assert_int_eq(status, WEIR_SYSTEM);
    REQUIRE(strstr(failure.message, "mounted on its own"), "%s", failure.message);
}
END_TEST

Suite *test_suite(void) {
    if (unshare(CLONE_NEWNS) != 0 || mount("", "/", "", MS_REC | MS_PRIVATE, NULL) != 0)
        skip_suite("this process may not have mounts of its own");
    Suite *suite = suite_create("pinned");
    TCase *tests = tcase_create("pinned");
    tcase_add_loop_test(tests, an_immutable_or_append_only_destination_is_found_at_the_start, 0,
                        LENGTH(flagged));
    tcase_add_test(tests, a_file_that_is_mounted_alone_is_found_at_the_start);
    suite_add_tcase(suite, tests);
    return suite;
}
