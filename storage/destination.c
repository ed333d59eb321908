/* Links are followed one at a time, since the last may lead to nothing, and one under /proc stands
 * for an open file and not for the name that it shows. */
#include "destination.h"

#include "fail.h"

#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as in the kernel */
#define ACCESS_LIST "system.posix_acl_access"

void path_folder(const char *path, char folder[PATH_MAX]) {
    char copy[PATH_MAX];
    (void)snprintf(copy, sizeof copy, "%s", path);
    (void)snprintf(folder, PATH_MAX, "%s", dirname(copy));
}

const char *destination_file_name(const destination *destination) {
    const char *slash = strrchr(destination->path, '/');
    return slash ? slash + 1 : destination->path;
}

static bool is_in_proc(const char *folder) {
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* The names are tried as they are first, since /proc need not be mounted. */
static bool lists_descriptors(const char *folder) {
    static const char *const lists[] = {"/dev/fd", "/proc/self/fd", "/proc/thread-self/fd"};
    char whole[PATH_MAX], own[PATH_MAX];
    bool comparable = is_in_proc(folder) && realpath(folder, whole);
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        if (strcmp(folder, lists[i]) == 0 ||
            (comparable && realpath(lists[i], own) && strcmp(whole, own) == 0))
            return true;
    return false;
}

static int parse_descriptor(const char *name) {
    size_t digits = strspn(name, "0123456789");
    return digits > 0 && digits < 10 && !name[digits] ? (int)strtol(name, NULL, 10) : -1;
}

/* The host may change its working folder before a draft is published. That folder may also be out
 * of reach by its path, which leaves only the relative one. */
static void make_absolute(char path[PATH_MAX]) {
    char here[PATH_MAX];
    if (*path == '/' || !getcwd(here, sizeof here) || eaccess(here, X_OK) != 0 ||
        strlen(here) + strlen(path) + NAME_MAX >= PATH_MAX)
        return;
    stpcpy(stpcpy(here + strlen(here), "/"), path);
    stpcpy(path, here);
}

/* Returns an errno value, or 0. */
static int follow_links(destination *destination) {
    char folder[PATH_MAX], target[PATH_MAX];
    for (int links = 0; links <= MOST_LINKS; links++) {
        path_folder(destination->path, folder);
        size_t kept = (size_t)(destination_file_name(destination) - destination->path);
        if (lists_descriptors(folder))
            destination->descriptor = parse_descriptor(destination->path + kept);
        if (destination->descriptor >= 0 || is_in_proc(folder)) {
            destination->in_place = true;
            return 0;
        }
        ssize_t length = readlink(destination->path, target, sizeof target);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        kept = *target == '/' ? 0 : kept;
        if (kept + (size_t)length >= PATH_MAX)
            return ENAMETOOLONG;
        *(char *)mempcpy(destination->path + kept, target, (size_t)length) = '\0';
    }
    return ELOOP;
}

weir_status destination_of_descriptor(destination *destination, int descriptor, const char *name,
                                      weir_error *error) {
    *destination = (struct destination){.name = name, .in_place = true, .descriptor = descriptor};
    if (fstat(descriptor, &destination->old) != 0)
        return fail_system(error, errno, name, "write");
    return WEIR_OK;
}

weir_status destination_find(destination *destination, const char *path, weir_error *error) {
    *destination = (struct destination){.name = path, .descriptor = -1};
    /* This also leaves it to the system whether a link of another user's may be followed. */
    if (stat(path, &destination->old) != 0 && (errno != ENOENT || !*path))
        return fail_system(error, errno, path, "create");
    (void)snprintf(destination->path, PATH_MAX, "%s", path);
    int number = follow_links(destination);
    if (number)
        return fail_system(error, number, path, "create");
    if (destination->descriptor >= 0)
        return destination_of_descriptor(destination, destination->descriptor, path, error);
    mode_t mode = destination->old.st_mode;
    if (S_ISDIR(mode) || !*destination_file_name(destination))
        return fail_system(error, EISDIR, path, "create");
    destination->in_place |= mode && !S_ISREG(mode);
    if (destination->in_place)
        return WEIR_OK;
    char folder[PATH_MAX];
    make_absolute(destination->path);
    path_folder(destination->path, folder);
    if (stat(folder, &destination->folder) != 0)
        return fail_system(error, errno, path, "create");
    return WEIR_OK;
}

static bool is_same_inode(const struct stat *one, const struct stat *other) {
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

bool destination_is_file(const destination *destination, const struct stat *file) {
    return S_ISREG(file->st_mode) && is_same_inode(&destination->old, file);
}

bool destination_is_in(const destination *destination, const struct stat *folder) {
    return S_ISDIR(folder->st_mode) && is_same_inode(&destination->folder, folder);
}

bool destinations_are_same(const destination *one, const destination *other) {
    return destination_is_file(one, &other->old) ||
           (destination_is_in(one, &other->folder) &&
            strcmp(destination_file_name(one), destination_file_name(other)) == 0);
}

/* None, where the system does not tell. */
static uint64_t attributes_of(const char *path) {
    struct statx status;
    return statx(AT_FDCWD, path, 0, 0, &status) == 0 ? status.stx_attributes : 0;
}

/* A sticky folder lets a file be replaced by the folder's owner, and by those who may open the file
 * with O_NOATIME: its own owner, and a process that is privileged over it. */
static bool is_kept_by_sticky_folder(const destination *destination) {
    if (!(destination->folder.st_mode & S_ISVTX) || destination->folder.st_uid == geteuid() ||
        destination->old.st_uid == geteuid())
        return false;
    int descriptor = open(destination->path, O_RDONLY | O_NOATIME | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return errno == EPERM || errno == EACCES;
    close(descriptor);
    return false;
}

static weir_status refuse(const destination *destination, int number, const char *reason,
                          weir_error *error) {
    weir_fail(error, WEIR_SYSTEM, "%s: cannot %s: %s (choose another path)", destination->name,
              destination->old.st_mode ? "replace" : "create", reason);
    if (error)
        error->system_error = number;
    return WEIR_SYSTEM;
}

/* Whether the folder takes new files at all shows when the draft is made. */
weir_status destination_check_replaceable(const destination *destination, weir_error *error) {
    char folder[PATH_MAX];
    if (destination->in_place)
        return refuse(destination, EINVAL, "it is not a regular file", error);
    path_folder(destination->path, folder);
    if (attributes_of(folder) & STATX_ATTR_APPEND)
        return refuse(destination, EPERM, "its folder is append-only", error);
    if (!destination->old.st_mode)
        return WEIR_OK;
    uint64_t attributes = attributes_of(destination->path);
    if (attributes & (STATX_ATTR_IMMUTABLE | STATX_ATTR_APPEND))
        return refuse(destination, EPERM, "it is immutable or append-only", error);
    if (attributes & STATX_ATTR_MOUNT_ROOT)
        return refuse(destination, EBUSY, "it is mounted on its own, and not with its folder",
                      error);
    if (access(destination->path, W_OK) != 0)
        return fail_system(error, errno, destination->name, "replace");
    if (is_kept_by_sticky_folder(destination))
        return refuse(destination, EPERM, "it is another user's, in a sticky folder", error);
    return WEIR_OK;
}

/* Any step may be refused, since some file systems have no owners, modes or access lists. The owner
 * comes last, as the rest is then no longer ours to change. */
void destination_pass_on_access(const destination *destination, int draft) {
    const struct stat *old = &destination->old;
    char list[4096];
    ssize_t bytes = getxattr(destination->path, ACCESS_LIST, list, sizeof list);
    bool has_list = bytes >= 0 || errno == ERANGE;
    bool same_group = fchown(draft, (uid_t)-1, old->st_gid) == 0;
    (void)fremovexattr(draft, ACCESS_LIST); /* the folder's default */
    /* Another group gets only what everyone had. Beside a list, the group's bits are its mask. */
    mode_t group = same_group && !has_list ? S_IRWXG : (old->st_mode & S_IRWXO) << 3;
    (void)fchmod(draft, old->st_mode & (S_IRWXU | group | S_IRWXO));
    if (same_group && bytes > 0)
        (void)fsetxattr(draft, ACCESS_LIST, list, (size_t)bytes, 0);
    (void)!fchown(draft, old->st_uid, (gid_t)-1);
}
