/* The `main` of every suite, and the folders, memory and random numbers that tests draw on.
 * Tests' folders lie in one that `main` removes, so even a test that crashes leaves nothing. */
#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SKIPPED = 77 };

/* /tmp is often RAM, which cannot do direct I/O. */
static char suite_folder[] = "/var/tmp/weir-test-XXXXXX";

/* Allocations stay on a list, so that the leak checker reports only the library's. */
typedef struct allocation {
    struct allocation *next;
    max_align_t bytes[];
} allocation;

static allocation *allocations;

void *test_allocate(size_t count, size_t size) {
    allocation *block = calloc(1, sizeof *block + count * size);
    REQUIRE(block, "no memory for %zu items of %zu bytes", count, size);
    block->next = allocations;
    allocations = block;
    return block->bytes;
}

char *test_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = test_allocate(size, 1);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *test_folder(void) {
    static char *folder;
    if (!folder) {
        folder = test_format("%s/XXXXXX", suite_folder);
        REQUIRE(mkdtemp(folder), "cannot make %s: %s", folder, strerror(errno));
    }
    return folder;
}

const char *test_path(const char *name) {
    return name[0] == '/' ? name : test_format("%s/%s", test_folder(), name);
}

const char *write_file(const char *name, const char *text) {
    return write_bytes(name, text, strlen(text));
}

const char *write_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = test_path(name);
    FILE *stream = fopen(path, "wb");
    REQUIRE(stream && fwrite(bytes, 1, size, stream) == size && fclose(stream) == 0,
            "cannot write %s: %s", path, strerror(errno));
    return path;
}

char *read_file(const char *name, size_t *size) {
    const char *path = test_path(name);
    FILE *stream = fopen(path, "rb");
    struct stat status;
    REQUIRE(stream && fstat(fileno(stream), &status) == 0, "cannot open %s: %s", path,
            strerror(errno));
    size_t length = (size_t)status.st_size;
    char *bytes = test_allocate(length + 1, 1);
    REQUIRE(fread(bytes, 1, length, stream) == length, "cannot read all of %s", path);
    fclose(stream);
    if (size)
        *size = length;
    return bytes;
}

size_t count_files(void) {
    DIR *folder = opendir(test_folder());
    REQUIRE(folder, "cannot list %s: %s", test_folder(), strerror(errno));
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(folder);
    return count;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t bound) {
    return random_next(state) % bound;
}

double random_fraction(uint64_t *state) {
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

void skip_suite(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIPPED);
}

void require_program(const char *name) {
    char path[PATH_MAX];
    for (const char *folder = getenv("PATH"); folder && *folder; folder += strspn(folder, ":")) {
        int length = (int)strcspn(folder, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, folder, name);
        if (access(path, X_OK) == 0)
            return;
        folder += length;
    }
    snprintf(path, sizeof path, "%s is not installed", name);
    skip_suite(path);
}

void require_python_module(const char *name) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/usr/lib/python3/dist-packages/%s", name);
    if (access(path, F_OK) == 0)
        return;
    snprintf(path, sizeof path, "python3-%s is not installed", name);
    skip_suite(path);
}

TCase *add_exhaustive_case(Suite *suite) {
    TCase *tests = tcase_create("exhaustive");
    tcase_set_tags(tests, "exhaustive");
    suite_add_tcase(suite, tests);
    return tests;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* The user's verdicts on devices must neither steer a test nor be replaced by one. Drivers' own
 * caches stay where they are, since compiling is most of the time of the tests on devices. */
static void keep_cache_apart(void) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    base = base ? base : test_format("%s/.cache", home ? home : suite_folder);
    setenv("POCL_CACHE_DIR", test_format("%s/pocl/kcache", base), 0);
    setenv("MESA_SHADER_CACHE_DIR", base, 0);
    setenv("XDG_CACHE_HOME", test_format("%s/cache", suite_folder), 1);
}

int main(void) {
    /* In seconds, and there only to end a hang. Check reads it as test cases are made. */
    setenv("CK_DEFAULT_TIMEOUT", "300", 0);
    SRunner *runner = srunner_create(test_suite());
    if (!mkdtemp(suite_folder)) {
        perror(suite_folder);
        return EXIT_FAILURE;
    }
    keep_cache_apart();
    srunner_run_all(runner, CK_ENV);
    int run = srunner_ntests_run(runner), failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (nftw(suite_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0) {
        perror(suite_folder);
        return EXIT_FAILURE;
    }
    if (run == 0 && getenv("CK_EXCLUDE_TAGS"))
        skip_suite("every test is excluded");
    return run > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
