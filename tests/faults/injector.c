/* The stand-ins. The loader calls malloc before a sanitizer is ready, so this file is compiled
 * without any, and passes calls on to the sanitizer's versions where there are some. */
#include "injector.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <liburing.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MOST_BLOCKS 4096

static fault plan;
static atomic_bool running;
static _Atomic uint64_t calls, struck;
static _Atomic int64_t mapped_bytes;
static atomic_int threads;

static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MOST_BLOCKS];
static int block_count;

/* Inside a call that keeps memory for the whole process, and so counts as one step. */
static _Thread_local bool sheltered;
static _Thread_local unsigned interrupted; /* kinds whose last call on this thread was */

void injector_start(fault fault) {
    plan = fault;
    calls = struck = 0;
    mapped_bytes = block_count = 0;
    interrupted = 0;
    running = true;
}

injection injector_stop(void) {
    running = false;
    return (injection){calls, struck, block_count, mapped_bytes};
}

int injector_threads(void) {
    return threads;
}

/* The call's number if the fault strikes it, or else 0. */
static uint64_t strike(unsigned kinds) {
    if (!running || sheltered || !(kinds & plan.calls))
        return 0;
    uint64_t number = ++calls;
    if (!plan.first || number < plan.first || (number > plan.first && !plan.onward))
        return 0;
    if (plan.error == EINTR && !((interrupted ^= kinds) & kinds & plan.calls))
        return 0;
    struck++;
    if (plan.signal)
        return (void)raise(plan.signal), 0;
    errno = plan.error;
    return number;
}

static bool fails(unsigned kinds) {
    if (!running || !(kinds & plan.lacks))
        return strike(kinds);
    errno = EOPNOTSUPP;
    return true;
}

static _Thread_local volatile bool finding;

static void *find(_Atomic(void *) *real, const char *name) {
    if (!*real) {
        finding = true;
        *real = dlsym(RTLD_NEXT, name);
        finding = false;
    }
    return *real;
}

#define REAL(call)                                                                                 \
    __extension__({                                                                                \
        static _Atomic(void *) real;                                                               \
        (__typeof__(&(call)))find(&real, #call);                                                   \
    })

/* Whether a transfer fails. It may be shortened instead. */
static bool transfer_fails(bool writes, int descriptor, size_t *bytes) {
    unsigned kinds = writes ? CALL_WRITE : CALL_READ;
    unsigned direct = writes ? CALL_DIRECT_WRITE : CALL_DIRECT_READ;
    if (running && plan.calls & direct && REAL(fcntl)(descriptor, F_GETFL) & O_DIRECT)
        kinds |= direct;
    uint64_t number = strike(kinds);
    if (!number || (plan.error && (plan.error != ENOSPC || number > plan.first)))
        return number;
    *bytes -= *bytes / 2;
    return false;
}

static bool refused(size_t bytes) {
    return running && bytes > plan.spared && fails(CALL_ALLOCATE);
}

static void *remember(void *block) {
    if (!block || !running || sheltered)
        return block;
    pthread_mutex_lock(&blocks_lock);
    if (block_count == MOST_BLOCKS)
        abort();
    blocks[block_count++] = block;
    pthread_mutex_unlock(&blocks_lock);
    return block;
}

static void forget(const void *block) {
    if (!block || !running)
        return;
    pthread_mutex_lock(&blocks_lock);
    for (int i = block_count; i-- > 0;)
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    pthread_mutex_unlock(&blocks_lock);
}

#define PASS(kinds, call, ...) (fails(kinds) ? -1 : REAL(call)(__VA_ARGS__))
#define TAKE(bytes, call, ...) (refused(bytes) ? NULL : remember(REAL(call)(__VA_ARGS__)))
#define SHELTERED(call, ...)                                                                       \
    __extension__({                                                                                \
        sheltered = true;                                                                          \
        __auto_type result = REAL(call)(__VA_ARGS__);                                              \
        sheltered = false;                                                                         \
        result;                                                                                    \
    })

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

void *malloc(size_t size) {
    return TAKE(size, malloc, size);
}

void *calloc(size_t count, size_t size) {
    return TAKE(count * size, calloc, count, size);
}

void *realloc(void *block, size_t size) {
    if (refused(size))
        return NULL;
    forget(block);
    return remember(REAL(realloc)(block, size));
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    int number = refused(size) ? errno : REAL(posix_memalign)(block, alignment, size);
    remember(number ? NULL : *block);
    return number;
}

/* A sanitizer's own would not call malloc. */
char *strdup(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void free(void *block) {
    forget(block);
    if (block && !finding) /* dlsym frees its last message, and would come back here for ever */
        REAL(free)(block);
}

void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset) {
    void *range = fails(CALL_ALLOCATE)
                      ? MAP_FAILED
                      : REAL(mmap)(address, bytes, protection, flags, descriptor, offset);
    mapped_bytes += range == MAP_FAILED ? 0 : (int64_t)bytes;
    return range;
}

int munmap(void *address, size_t bytes) {
    mapped_bytes -= (int64_t)bytes;
    return REAL(munmap)(address, bytes);
}

locale_t newlocale(int categories, const char *name, locale_t base) {
    return fails(CALL_ALLOCATE) ? NULL : SHELTERED(newlocale, categories, name, base);
}

iconv_t iconv_open(const char *to, const char *from) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how it fails
    return fails(CALL_ALLOCATE) ? (iconv_t)-1 : SHELTERED(iconv_open, to, from);
}

time_t mktime(struct tm *time) {
    return SHELTERED(mktime, time);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                   void *argument) {
    int number = fails(CALL_THREAD)
                     ? errno
                     : SHELTERED(pthread_create, thread, attributes, routine, argument);
    threads += number == 0;
    return number;
}

/* A sanitizer calls this as a thread starts, and cannot do without. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    return SHELTERED(pthread_getattr_np, thread, attributes);
}

int pthread_join(pthread_t thread, void **result) {
    threads--;
    return REAL(pthread_join)(thread, result);
}

int open(const char *path, int flags, ...) {
    bool nameless = (flags & O_TMPFILE) == O_TMPFILE;
    bool creates = nameless || flags & O_CREAT;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = creates ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return PASS(CALL_OPEN | (creates ? CALL_CREATE : 0) | (nameless ? CALL_NAMELESS : 0), open,
                path, flags, mode);
}

/* What _FORTIFY_SOURCE makes of an open that has no mode. */
int __open64_2(const char *path, int flags) { // NOLINT(bugprone-reserved-identifier)
    return open(path, flags);
}

int fcntl(int descriptor, int command, ...) {
    va_list rest;
    va_start(rest, command);
    uintptr_t argument = va_arg(rest, uintptr_t);
    va_end(rest);
    return PASS(command == F_DUPFD_CLOEXEC                  ? CALL_OPEN
                : command == F_SETFL && argument & O_DIRECT ? CALL_ASK_DIRECT
                                                            : 0,
                fcntl, descriptor, command, argument);
}

/* Linux closes the descriptor even when it reports a failure. */
int close(int descriptor) {
    int result = REAL(close)(descriptor);
    return fails(CALL_CLOSE) ? -1 : result;
}

ssize_t read(int descriptor, void *buffer, size_t bytes) {
    return transfer_fails(false, descriptor, &bytes) ? -1 : REAL(read)(descriptor, buffer, bytes);
}

ssize_t write(int descriptor, const void *buffer, size_t bytes) {
    return transfer_fails(true, descriptor, &bytes) ? -1 : REAL(write)(descriptor, buffer, bytes);
}

ssize_t pread(int descriptor, void *buffer, size_t bytes, off_t offset) {
    return transfer_fails(false, descriptor, &bytes)
               ? -1
               : REAL(pread)(descriptor, buffer, bytes, offset);
}

ssize_t pwrite(int descriptor, const void *buffer, size_t bytes, off_t offset) {
    return transfer_fails(true, descriptor, &bytes)
               ? -1
               : REAL(pwrite)(descriptor, buffer, bytes, offset);
}

int fsync(int descriptor) {
    (void)descriptor;
    return fails(CALL_SYNC) ? -1 : 0;
}

int fallocate(int descriptor, int mode, off_t offset, off_t bytes) {
    return PASS(mode ? CALL_PUNCH : CALL_RESERVE, fallocate, descriptor, mode, offset, bytes);
}

int rename(const char *from, const char *to) {
    return PASS(CALL_RENAME, rename, from, to);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return PASS(CALL_LINK, linkat, from_folder, from, to_folder, to, flags);
}

int unlink(const char *path) {
    return PASS(CALL_UNLINK, unlink, path);
}

int flock(int descriptor, int operation) {
    return PASS(CALL_LOCK, flock, descriptor, operation);
}

int stat(const char *path, struct stat *status) {
    return PASS(CALL_LOOK_UP, stat, path, status);
}

int fstat(int descriptor, struct stat *status) {
    return PASS(CALL_LOOK_UP, fstat, descriptor, status);
}

int access(const char *path, int mode) {
    return PASS(CALL_LOOK_UP, access, path, mode);
}

int poll(struct pollfd *wanted, nfds_t count, int milliseconds) {
    return PASS(CALL_WAIT, poll, wanted, count, milliseconds);
}

int io_uring_queue_init(unsigned depth, struct io_uring *ring, unsigned flags) {
    return fails(CALL_RING_SETUP) ? -errno : REAL(io_uring_queue_init)(depth, ring, flags);
}

/* A transfer that is to fail loses its descriptor, so that the kernel itself fails it. */
int io_uring_submit(struct io_uring *ring) {
    if (fails(CALL_RING_SUBMIT))
        return -errno;
    for (unsigned next = ring->sq.sqe_head; next != ring->sq.sqe_tail; next++) {
        struct io_uring_sqe *entry = &ring->sq.sqes[next & *ring->sq.kring_mask];
        size_t bytes = entry->len;
        if (transfer_fails(entry->opcode == IORING_OP_WRITE, entry->fd, &bytes))
            entry->fd = -1;
        entry->len = (unsigned)bytes;
    }
    return REAL(io_uring_submit)(ring);
}

/* What io_uring_wait_cqe calls when it has to wait. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __io_uring_get_cqe(struct io_uring *ring, struct io_uring_cqe **completion, unsigned submit,
                       unsigned count, sigset_t *mask) {
    return fails(CALL_WAIT) ? -errno
                            : REAL(__io_uring_get_cqe)(ring, completion, submit, count, mask);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
