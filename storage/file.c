/* Opening, reading, writing and publishing files. */
#include "file.h"

#include "context.h"
#include "errand.h"
#include "fail.h"
#include "format.h"
#include "guard.h"
#include "temporary.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define CANCEL_CHECK_MILLISECONDS 50
#define SYNC_STEP ((off_t)(4 * MIB))

/* Makes `file` own a descriptor, or explains from errno why there is none. */
static weir_status adopt(file *file, weir_context *context, int descriptor, const char *name,
                         const char *action, weir_error *error) {
    if (descriptor < 0) {
        int number = errno;
        TRY(weir_check_cancelled(context, error));
        return fail_system(error, number, name, action);
    }
    file->context = context;
    file->descriptor = descriptor;
    file->name = strdup(name);
    if (file->name)
        return WEIR_OK;
    close(descriptor);
    return fail_allocation(error);
}

static bool is_pipe(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* A plain open would wait for a named pipe's other end, deaf to cancelling. So a writer tries again
 * and again, and a reader waits at its first read. */
weir_status file_open(file *file, weir_context *context, const char *path, int flags,
                      weir_error *error) {
    *file = (struct file){0};
    int descriptor = -1;
    while ((descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK)) < 0) {
        int number = errno;
        TRY(weir_check_cancelled(context, error));
        if (number == ENXIO && is_pipe(path))
            (void)poll(NULL, 0, CANCEL_CHECK_MILLISECONDS);
        else if (number != EINTR)
            return fail_system(error, number, path, "open");
    }
    (void)fcntl(descriptor, F_SETFL, flags);
    return adopt(file, context, descriptor, path, "open", error);
}

weir_status file_look_up(const char *path, mode_t *type, weir_error *error) {
    struct stat status;
    *type = stat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
    if (*type || errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG)
        return WEIR_OK;
    return fail_system(error, errno, path, "open");
}

weir_status file_attach(file *file, weir_context *context, int descriptor, const char *name,
                        weir_error *error) {
    *file = (struct file){0};
    return adopt(file, context, fcntl(descriptor, F_DUPFD_CLOEXEC, 3), name, "open", error);
}

static bool is_on_disk(const char *folder) {
    struct statfs system;
    return folder && access(folder, W_OK | X_OK) == 0 && statfs(folder, &system) == 0 &&
           system.f_type != TMPFS_MAGIC && system.f_type != RAMFS_MAGIC;
}

static const char *usual_scratch_folder(const weir_context *context) {
    if (context->options.scratch)
        return context->options.scratch;
    const char *usual[] = {secure_getenv("TMPDIR"), "/var/tmp", "/tmp", "."};
    for (size_t i = 0; i < LENGTH(usual); i++)
        if (is_on_disk(usual[i]))
            return usual[i];
    return "/tmp";
}

weir_status file_scratch_folder(const weir_context *context, const char *store, char **folder,
                                weir_error *error) {
    char beside[PATH_MAX];
    if (store)
        path_folder(store, beside);
    *folder = strdup(store && !context->options.scratch ? beside : usual_scratch_folder(context));
    return *folder ? WEIR_OK : fail_allocation(error);
}

static void drop_name(file *file) {
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    file->temporary = NULL;
}

static int create(file *file, weir_context *context, const char *folder, mode_t mode) {
    /* A nameless file can get a name later only through /proc. */
    int descriptor = access("/proc/self/fd", X_OK) == 0
                         ? open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode)
                         : -1;
    if (descriptor >= 0)
        return descriptor;
    temporary_clear(context, folder);
    return temporary_create(folder, mode, &file->temporary);
}

weir_status file_scratch(file *file, weir_context *context, const char *folder, weir_error *error) {
    *file = (struct file){0};
    folder = folder ? folder : usual_scratch_folder(context);
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "scratch file in %s", folder);
    weir_status status =
        adopt(file, context, create(file, context, folder, 0600), name, "create", error);
    drop_name(file);
    return status;
}

static weir_status open_in_place(file *file, weir_context *context, const destination *found,
                                 weir_error *error) {
    if (found->descriptor < 0)
        return file_open(file, context, found->name, O_WRONLY | O_APPEND, error);
    /* Opening it again by name would lose its position, and fail on a socket. */
    if ((fcntl(found->descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return fail_system(error, EBADF, found->name, "write");
    return file_attach(file, context, found->descriptor, found->name, error);
}

static weir_status open_draft(file *file, weir_context *context, const destination *found,
                              weir_error *error) {
    char folder[PATH_MAX];
    bool replaces = found->old.st_mode != 0;
    TRY(destination_check_replaceable(found, error));
    path_folder(found->path, folder);
    temporary_clear(context, folder); /* it will have a name, as others may have had */
    TRY(adopt(file, context, create(file, context, folder, replaces ? 0600 : 0666), found->name,
              replaces ? "create its replacement in its folder" : "create", error));
    if (replaces)
        destination_pass_on_access(found, file->descriptor);
    return WEIR_OK;
}

static weir_status enter_guard(file *file, const destination *found, weir_error *error) {
    file->destination = malloc(sizeof *found);
    if (!file->destination)
        return fail_allocation(error);
    *file->destination = *found;
    file->destination->name = file->name;
    file->destination->opened = file->descriptor;
    return guard_enter_output(file->context, file->destination, error);
}

static void leave_guard(file *file) {
    if (file->destination)
        guard_remove_output(file->context, file->destination);
    free(file->destination);
    file->destination = NULL;
}

static weir_status check_is_store(weir_context *context, const char *path, weir_error *error) {
    char magic[sizeof STORE_MAGIC - 1] = {0};
    file old;
    TRY(file_open(&old, context, path, O_RDONLY, error));
    weir_status status = file_read_next(&old, magic, sizeof magic, &(size_t){0}, error);
    file_close(&old);
    if (status != WEIR_OK || memcmp(magic, STORE_MAGIC, sizeof magic) == 0)
        return status;
    return weir_fail(error, WEIR_BAD_ARGUMENT,
                     "%s: the store would replace a file that is not a store (remove it first, or "
                     "choose another name)",
                     path);
}

static weir_status open_output(file *file, weir_context *context, const destination *found,
                               bool in_place, weir_error *error) {
    weir_status status = in_place ? open_in_place(file, context, found, error)
                                  : open_draft(file, context, found, error);
    if (status == WEIR_OK)
        status = enter_guard(file, found, error);
    if (status == WEIR_OK && found->is_store && found->old.st_size > 0)
        status = check_is_store(context, found->name, error);
    if (status != WEIR_OK)
        file_close(file);
    return status;
}

weir_status file_draft(file *file, weir_context *context, const char *path, weir_error *error) {
    destination found;
    *file = (struct file){0};
    TRY(destination_find(&found, path, error));
    return open_output(file, context, &found, false, error);
}

weir_status file_draft_store(file *file, weir_context *context, const char *path,
                             weir_error *error) {
    destination found;
    *file = (struct file){0};
    TRY(destination_find(&found, path, error));
    found.is_store = true;
    return open_output(file, context, &found, false, error);
}

weir_status file_output(file *file, weir_context *context, const char *path, weir_error *error) {
    destination found;
    *file = (struct file){0};
    TRY(destination_find(&found, path, error));
    return open_output(file, context, &found, found.in_place, error);
}

weir_status file_attach_output(file *file, weir_context *context, int descriptor, const char *name,
                               weir_error *error) {
    destination found;
    *file = (struct file){0};
    TRY(destination_of_descriptor(&found, descriptor, name, error));
    return open_output(file, context, &found, true, error);
}

weir_status weir_make_folder(weir_context *context, const char *path, weir_error *error) {
    mode_t type = 0;
    TRY(file_look_up(path, &type, error));
    if (type)
        return S_ISDIR(type) ? WEIR_OK : fail_system(error, ENOTDIR, path, "hold files");
    char name[PATH_MAX];
    int length = snprintf(name, sizeof name, "%s", path);
    if (length >= PATH_MAX)
        return fail_system(error, ENAMETOOLONG, path, "create");
    while (length > 1 && name[length - 1] == '/')
        name[--length] = '\0';
    destination found;
    TRY(destination_find(&found, name, error));
    TRY(guard_check_output(context, &found, error));
    if (mkdir(found.path, 0777) != 0 && errno != EEXIST)
        return fail_system(error, errno, path, "create");
    return WEIR_OK;
}

/* Sends most of a file to the disk a step at a time, with the next under way, so that cancelling
 * saves the rest. A failed write is reported only once, so one that shows here must be passed on.
 */
static weir_status write_back(const file *file, weir_error *error) {
    off_t size = lseek(file->descriptor, 0, SEEK_END);
    for (off_t at = 0; at + SYNC_STEP < size; at += SYNC_STEP) {
        TRY(weir_check_cancelled(file->context, error));
        (void)sync_file_range(file->descriptor, at, 2 * SYNC_STEP, SYNC_FILE_RANGE_WRITE);
        if (sync_file_range(file->descriptor, at, SYNC_STEP, SYNC_FILE_RANGE_WAIT_AFTER) == 0)
            continue;
        if (errno == ENOSYS || errno == EINVAL || errno == EPERM) /* the call is not to be had */
            break;
        if (errno != EINTR)
            return fail_system(error, errno, file->name, "write");
    }
    return weir_check_cancelled(file->context, error);
}

static weir_status sync_file(const file *file, weir_error *error) {
    TRY(write_back(file, error));
    int copy = (int)TEMP_FAILURE_RETRY(fcntl(file->descriptor, F_DUPFD_CLOEXEC, 3));
    int number = copy < 0 ? errno : errand_close(file->context, copy, true);
    if (number == ECANCELED) /* whether or not the context has resumed since */
        return fail_cancelled(error);
    return number ? fail_system(error, number, file->name, "write") : WEIR_OK;
}

static weir_status put_in_place(file *file, const char *folder, int listing, weir_error *error) {
    if ((!file->temporary && temporary_link(folder, file->descriptor, &file->temporary) < 0) ||
        rename(file->temporary, file->destination->path) != 0)
        return fail_system(error, errno, file->name, "create");
    temporary_release(file->descriptor);
    free(file->temporary);
    file->temporary = NULL;
    leave_guard(file);
    if (listing >= 0 && TEMP_FAILURE_RETRY(fsync(listing)) != 0 && errno != EINVAL)
        return fail_system(error, errno, file->name,
                           "sync its folder, so the new file may not outlast a power cut");
    return WEIR_OK;
}

/* The folder is opened first, so that only its sync can fail once the old file is gone. */
weir_status file_publish(file *file, weir_error *error) {
    if (file->destination->in_place)
        return WEIR_OK;
    TRY(sync_file(file, error));
    TRY(weir_check_cancelled(file->context, error));
    char folder[PATH_MAX];
    path_folder(file->destination->path, folder);
    int listing = (int)TEMP_FAILURE_RETRY(open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (listing < 0 && errno != EACCES) /* a folder may be writable and not readable */
        return fail_system(error, errno, folder, "open");
    /* Or the rename would free its disk. */
    int old = open(file->destination->path, O_PATH | O_CLOEXEC);
    weir_status status = put_in_place(file, folder, listing, error);
    if (old >= 0)
        errand_close(file->context, old, false);
    if (listing >= 0)
        close(listing);
    return status;
}

bool file_try_direct_io(const file *file) {
    _Alignas(BUDGET_ALIGNMENT) uint8_t page[BUDGET_ALIGNMENT];
    int flags = fcntl(file->descriptor, F_GETFL);
    if (fcntl(file->descriptor, F_SETFL, flags | O_DIRECT) == 0 &&
        TEMP_FAILURE_RETRY(pread(file->descriptor, page, sizeof page, 0)) >= 0)
        return true;
    (void)fcntl(file->descriptor, F_SETFL, flags);
    return false;
}

/* A write to a closed pipe, or past the limit on a file's size, sends its thread a signal that
 * would end the host. So those two are held back meanwhile, and taken away if the write fails. */
typedef struct held_signals {
    sigset_t ours; /* those of the two that were not pending already */
    sigset_t before;
} held_signals;

static void hold_signals(held_signals *signals) {
    static const int numbers[] = {SIGPIPE, SIGXFSZ};
    sigemptyset(&signals->ours);
    for (size_t i = 0; i < LENGTH(numbers); i++)
        sigaddset(&signals->ours, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &signals->ours, &signals->before);
    sigset_t pending;
    for (size_t i = 0; i < LENGTH(numbers); i++)
        if (sigismember(&signals->before, numbers[i]) && sigpending(&pending) == 0 &&
            sigismember(&pending, numbers[i]))
            sigdelset(&signals->ours, numbers[i]);
}

static weir_status release_signals(const held_signals *signals, weir_status status) {
    if (status == WEIR_SYSTEM)
        (void)sigtimedwait(&signals->ours, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &signals->before, NULL);
    return status;
}

/* The file gets its size even with no disk set aside, so io_uring's writes meet no size limit. */
weir_status file_reserve(const file *file, uint64_t bytes, weir_error *error) {
    held_signals signals;
    hold_signals(&signals);
    bool sized =
        TEMP_FAILURE_RETRY(fallocate(file->descriptor, 0, 0, (off_t)bytes)) == 0 ||
        (errno == EOPNOTSUPP && TEMP_FAILURE_RETRY(ftruncate(file->descriptor, (off_t)bytes)) == 0);
    return release_signals(&signals,
                           sized ? WEIR_OK : fail_system(error, errno, file->name, "write"));
}

void file_punch(const file *file, uint64_t offset, uint64_t bytes) {
    (void)fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)bytes);
}

/* Direct I/O that passed its trial may still be refused: for writes, or for the odd rest of a short
 * transfer. The file then goes on without. Another thread may just have seen to that, so a first
 * EINVAL is always tried again. */
static weir_status transfer(const file *file, bool writes, uint64_t offset, char *buffer,
                            size_t bytes, weir_error *error) {
    bool refused = false;
    for (size_t done = 0; done < bytes;) {
        off_t at = (off_t)(offset + done);
        ssize_t moved = writes ? pwrite(file->descriptor, buffer + done, bytes - done, at)
                               : pread(file->descriptor, buffer + done, bytes - done, at);
        if (moved == 0 && !writes)
            return weir_fail(error, WEIR_DAMAGED, "%s: the file was cut short", file->name);
        if (moved < 0 && errno == EINVAL && !refused) {
            refused = true;
            file->context->direct_io = false;
            (void)fcntl(file->descriptor, F_SETFL, fcntl(file->descriptor, F_GETFL) & ~O_DIRECT);
        } else if (moved < 0 && errno != EINTR) {
            return fail_system(error, errno, file->name, writes ? "write" : "read");
        }
        done += (size_t)MAX(moved, 0);
    }
    file->context->file_bytes[writes] += bytes;
    return WEIR_OK;
}

weir_status file_read(const file *file, uint64_t offset, void *buffer, size_t bytes,
                      weir_error *error) {
    return bytes > 0 ? transfer(file, false, offset, buffer, bytes, error) : WEIR_OK;
}

weir_status file_write(const file *file, uint64_t offset, const void *buffer, size_t bytes,
                       weir_error *error) {
    if (bytes == 0)
        return WEIR_OK;
    held_signals signals;
    hold_signals(&signals);
    return release_signals(&signals, transfer(file, true, offset, (char *)buffer, bytes, error));
}

static weir_status await_ready(const file *file, short events, weir_error *error) {
    struct pollfd wanted = {.fd = file->descriptor, .events = events};
    for (;;) {
        TRY(weir_check_cancelled(file->context, error));
        int ready = poll(&wanted, 1, CANCEL_CHECK_MILLISECONDS);
        if (ready > 0)
            return WEIR_OK;
        if (ready < 0 && errno != EINTR)
            return fail_system(error, errno, file->name, "wait");
    }
}

weir_status file_read_next(const file *file, void *buffer, size_t capacity, size_t *bytes,
                           weir_error *error) {
    for (*bytes = 0; *bytes < capacity;) {
        TRY(await_ready(file, POLLIN, error));
        ssize_t moved = read(file->descriptor, (char *)buffer + *bytes, capacity - *bytes);
        if (moved == 0)
            break;
        if (moved < 0 && errno != EINTR && errno != EAGAIN)
            return fail_system(error, errno, file->name, "read");
        *bytes += (size_t)MAX(moved, 0);
    }
    file->context->file_bytes[0] += *bytes;
    return WEIR_OK;
}

static weir_status write_next(const file *file, const void *buffer, size_t bytes,
                              weir_error *error) {
    /* A pipe that is ready takes PIPE_BUF bytes without blocking, but perhaps no more. */
    size_t most = lseek(file->descriptor, 0, SEEK_CUR) < 0 ? PIPE_BUF : bytes;
    for (size_t done = 0; done < bytes;) {
        TRY(await_ready(file, POLLOUT, error));
        ssize_t moved =
            write(file->descriptor, (const char *)buffer + done, MIN(most, bytes - done));
        if (moved < 0 && errno != EINTR && errno != EAGAIN)
            return fail_system(error, errno, file->name, "write");
        done += (size_t)MAX(moved, 0);
    }
    file->context->file_bytes[1] += bytes;
    return WEIR_OK;
}

weir_status file_write_next(const file *file, const void *buffer, size_t bytes, weir_error *error) {
    held_signals signals;
    hold_signals(&signals);
    return release_signals(&signals, write_next(file, buffer, bytes, error));
}

void file_close(file *file) {
    drop_name(file);
    leave_guard(file);
    if (file->name)
        errand_close(file->context, file->descriptor, false);
    free(file->name);
    *file = (struct file){0};
}
