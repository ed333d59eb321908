/* A file's owner holds flock(2)'s lock on it, which the kernel drops however the owner ends. So
 * process ids, which mean nothing in another container or machine, play no part. A name is the time
 * in nanoseconds, and so is never used again for another file. */
#include "temporary.h"

#include "context.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#define PREFIX ".weir-"
#define DIGITS 16
#define SUFFIX ".tmp"

/* Without locks a file goes unguarded, but then nothing can clear it either. */
static bool lock(int descriptor) {
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Another process may clear the name before it is locked. That counts as finding it taken. */
static int create_locked(const char *name, mode_t mode) {
    int descriptor = open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0 || (lock(descriptor) && (access(name, F_OK) == 0 || errno != ENOENT)))
        return descriptor;
    close(descriptor);
    errno = EEXIST;
    return -1;
}

/* For the file at `link`, or else a new one. */
static int take_name(const char *folder, const char *link, mode_t mode, char **name) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    for (uint64_t number = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;; number++) {
        char *tried = NULL;
        if (asprintf(&tried, "%s/" PREFIX "%0*" PRIx64 SUFFIX, folder, DIGITS, number) < 0)
            return -1;
        int result = link ? linkat(AT_FDCWD, link, AT_FDCWD, tried, AT_SYMLINK_FOLLOW)
                          : create_locked(tried, mode);
        if (result >= 0) {
            *name = tried;
            return result;
        }
        int reason = errno;
        free(tried);
        errno = reason;
        if (reason != EEXIST && reason != EINTR)
            return -1;
    }
}

int temporary_create(const char *folder, mode_t mode, char **name) {
    return take_name(folder, NULL, mode, name);
}

int temporary_link(const char *folder, int nameless, char **name) {
    char link[64];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", nameless);
    (void)lock(nameless); /* no other process can have it yet */
    return take_name(folder, link, 0, name);
}

void temporary_release(int descriptor) {
    (void)flock(descriptor, LOCK_UN);
}

static bool is_temporary(const char *name) {
    size_t prefix = strlen(PREFIX);
    return strncmp(name, PREFIX, prefix) == 0 &&
           strspn(name + prefix, "0123456789abcdef") == DIGITS &&
           strcmp(name + prefix + DIGITS, SUFFIX) == 0;
}

static void remove_if_dead(int folder, const char *name) {
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode))
        return;
    int descriptor = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        (void)unlinkat(folder, name, 0);
    close(descriptor);
}

void temporary_clear(weir_context *context, const char *folder) {
    uint64_t hash = XXH3_64bits_withSeed(folder, strlen(folder), (uint64_t)time(NULL) / 60);
    DIR *listing = context->cleared_folder == hash ? NULL : opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; !context->cancelled && (entry = readdir(listing));)
        if (is_temporary(entry->d_name))
            remove_if_dead(dirfd(listing), entry->d_name);
    closedir(listing);
    if (!context->cancelled)
        context->cleared_folder = hash;
}
