/* Replacing files among several users. It takes root to set these up. */
#include "fixture.h"

#include <errno.h>
#include <grp.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { OWNER = 60001, WRITER = 60002, TEAM = 60003 };

static void make_file(const char *name, mode_t mode) {
    ck_assert_int_eq(chdir(test_folder()), 0);
    write_file(name, "old");
    ck_assert_int_eq(chown(name, OWNER, TEAM), 0);
    ck_assert_int_eq(chmod(name, mode), 0);
}

/* Starts an output and commits it, as `user` with one more group. Only starting may fail. */
static weir_status replace_as(uid_t user, gid_t group, const char *name, weir_error *failure) {
    weir_context *context = test_context((weir_context_options){.threads = 1});
    weir_output *output = NULL;
    ck_assert(setgroups(1, &group) == 0 && setresgid(user, user, 0) == 0 &&
              setresuid(user, user, 0) == 0);
    weir_status status = weir_output_create(context, name, &output, failure);
    if (status == WEIR_OK)
        ASSERT_OK(weir_output_commit(output, &error));
    weir_output_free(output);
    ck_assert(setresuid(0, 0, 0) == 0 && setresgid(0, 0, 0) == 0);
    weir_context_free(context);
    return status;
}

static const struct {
    uid_t user;
    gid_t member_of;
    mode_t old_mode;
    uid_t owner;
    gid_t group;
    mode_t mode;
} replacements[] = {{0, 0, 0640, OWNER, TEAM, 0640},
                    {WRITER, TEAM, 0660, WRITER, TEAM, 0660},
                    {OWNER, OWNER, 0664, OWNER, OWNER, 0644}};

START_TEST(owner_and_group_are_kept_where_allowed_and_no_other_group_gains) {
    struct stat status;
    make_file("r", replacements[_i].old_mode);
    ck_assert_int_eq(chmod(".", 0777), 0);
    ASSERT_OK(replace_as(replacements[_i].user, replacements[_i].member_of, "r", &error));
    ck_assert(stat("r", &status) == 0 && status.st_size == 0);
    ck_assert_uint_eq(status.st_uid, replacements[_i].owner);
    ck_assert_uint_eq(status.st_gid, replacements[_i].group);
    ck_assert_uint_eq(status.st_mode & 0777, replacements[_i].mode);
}
END_TEST

/* The mode shows the list's mask as the group's rights, which the group does not have. */
START_TEST(an_access_list_is_kept) {
    const struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[5];
    } list = {{POSIX_ACL_XATTR_VERSION},
              {{ACL_USER_OBJ, 6, ~0U},
               {ACL_USER, 6, WRITER},
               {ACL_GROUP_OBJ, 0, ~0U},
               {ACL_MASK, 6, ~0U},
               {ACL_OTHER, 0, ~0U}}};
    char kept[sizeof list];
    make_file("r", 0600);
    if (setxattr("r", "system.posix_acl_access", &list, sizeof list, 0) != 0) {
        ck_assert_int_eq(errno, ENOTSUP);
        return;
    }
    ASSERT_OK(replace_as(0, 0, "r", &error));
    ck_assert_int_eq(getxattr("r", "system.posix_acl_access", kept, sizeof kept), sizeof kept);
    ck_assert_int_eq(memcmp(kept, &list, sizeof list), 0);
}
END_TEST

static const struct {
    mode_t folder, file;
    const char *words;
} obstacles[] = {{01777, 0666, "sticky folder"},
                 {01777, 0622, "sticky folder"},
                 {0777, 0444, "cannot replace: Permission denied"},
                 {0755, 0666, "in its folder: Permission denied"}};

START_TEST(what_cannot_be_replaced_is_found_at_the_start) {
    make_file("r", obstacles[_i].file);
    ck_assert_int_eq(chmod(".", obstacles[_i].folder), 0);
    ASSERT_FAILS(replace_as(WRITER, WRITER, "r", &error), WEIR_SYSTEM, obstacles[_i].words);
    ck_assert_str_eq(read_file("r", NULL), "old");
}
END_TEST

START_TEST(a_sticky_folder_stops_neither_the_owner_nor_root) {
    make_file("r", 0644);
    ck_assert(chown(".", WRITER, TEAM) == 0 && chmod(".", 01777) == 0);
    ASSERT_OK(replace_as(OWNER, TEAM, "r", &error));
    ASSERT_OK(replace_as(0, 0, "r", &error));
}
END_TEST

Suite *test_suite(void) {
    if (geteuid() != 0)
        skip_suite("only root can act as other users");
    Suite *suite = suite_create("ownership");
    TCase *tests = tcase_create("ownership");
    tcase_add_loop_test(tests, owner_and_group_are_kept_where_allowed_and_no_other_group_gains, 0,
                        LENGTH(replacements));
    tcase_add_test(tests, an_access_list_is_kept);
    tcase_add_loop_test(tests, what_cannot_be_replaced_is_found_at_the_start, 0, LENGTH(obstacles));
    tcase_add_test(tests, a_sticky_folder_stops_neither_the_owner_nor_root);
    suite_add_tcase(suite, tests);
    return suite;
}
