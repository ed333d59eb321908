/* What every suite shares. Check runs each test in a process of its own, so the folder and the
 * memory handed out here last until that test ends and need no cleaning up. They are for the
 * test's first thread only. */
#ifndef WEIR_TEST_SUPPORT_H
#define WEIR_TEST_SUPPORT_H

#include "arithmetic.h"
#include "weir.h"

#include <check.h>
#include <string.h>

/* Each suite defines this, and `main` runs it. */
Suite *test_suite(void);

/* For test_suite to call when the machine lacks what the suite needs. CTest shows the skip. */
_Noreturn void skip_suite(const char *reason);

/* Skips the suite unless a program of this name is on the PATH. */
void require_program(const char *name);

/* Likewise unless SYSTEM_PYTHON has this module. Another Python may come first on the PATH. */
void require_python_module(const char *name);
#define SYSTEM_PYTHON "/usr/bin/python3"

/* A new case of `suite` for long tests of code that shorter ones reach too. `dev test-long`
 * runs it, and `dev test` and `dev sanitize` leave it out. */
TCase *add_exhaustive_case(Suite *suite);

/* As ck_assert_msg, which makes a system call even when it passes: this one suits long loops. */
#define REQUIRE(condition, ...) ((condition) ? (void)0 : ck_abort_msg(__VA_ARGS__))

/* These two declare `error` for the call to use: ASSERT_OK(weir_graph_verify(graph, &error)). */
#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        weir_error error = {0};                                                                    \
        weir_status returned = (call);                                                             \
        REQUIRE(returned == WEIR_OK, "%s gave status %d: %s", #call, returned, error.message);     \
    } while (0)

/* The call fails with `expected`, and its message contains `words`. */
#define ASSERT_FAILS(call, expected, words)                                                        \
    do {                                                                                           \
        weir_error error = {0};                                                                    \
        weir_status returned = (call);                                                             \
        REQUIRE(returned == (expected) && error.status == returned &&                              \
                    strstr(error.message, words),                                                  \
                "%s gave status %d and \"%s\", not %s and \"%s\"", #call, returned, error.message, \
                #expected, words);                                                                 \
    } while (0)

/* Zeroed memory. */
void *test_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *test_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* The test's own folder, empty at first and on a real disk. */
const char *test_folder(void);

/* The path of `name` in that folder, or `name` itself if it is an absolute path. */
const char *test_path(const char *name);

/* Both replace the file at test_path(name), and return that path. */
const char *write_file(const char *name, const char *text);
const char *write_bytes(const char *name, const void *bytes, size_t size);

/* The bytes of the file at test_path(name), and then a NUL. `size` may be NULL. */
char *read_file(const char *name, size_t *size);

/* How many entries the test's folder has, hidden ones too. */
size_t count_files(void);

/* A seeded generator: `state` starts as any seed. */
uint64_t random_next(uint64_t *state);
uint64_t random_below(uint64_t *state, uint64_t bound);
double random_fraction(uint64_t *state); /* from 0 up to 1 */

#endif
