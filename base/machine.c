/* Asking the kernel and the CPU what they have. */
#include "machine.h"

#include "arithmetic.h"

#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define NO_LIMIT UINT64_MAX

static FILE *open_in(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* The number after `key` on the first line of folder/name that starts with it, or `otherwise`. */
static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t otherwise) {
    FILE *stream = open_in(folder, name);
    if (!stream)
        return otherwise;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, stream))
        found = !strncmp(line, key, strlen(key));
    (void)fclose(stream);
    char *end = NULL;
    uint64_t number = found ? strtoull(line + strlen(key), &end, 10) : 0;
    return found && end != line + strlen(key) ? number : otherwise;
}

static uint64_t left_of(uint64_t limit, uint64_t used) {
    return limit == NO_LIMIT ? NO_LIMIT : limit - MIN(used, limit);
}

/* What one control group allows, in either version's files. */
typedef uint64_t limit_reader(const char *folder);

/* Passing memory.high only throttles, but to a crawl. Cached files count as used, and yet the
 * kernel gives them up. Version 1 also tells the limits of ancestors that a container hides. */
static uint64_t memory_left(const char *folder) {
    static const char *const limits[][2] = {{"memory.max", ""},
                                            {"memory.high", ""},
                                            {"memory.limit_in_bytes", ""},
                                            {"memory.stat", "hierarchical_memory_limit "}};
    static const char *const caches[] = {"active_file ", "inactive_file ", "slab_reclaimable "};
    static const char *const old_caches[] = {"total_active_file ", "total_inactive_file "};
    uint64_t limit = NO_LIMIT;
    for (size_t i = 0; i < LENGTH(limits); i++) {
        uint64_t next = read_number(folder, limits[i][0], limits[i][1], NO_LIMIT);
        limit = MIN(limit, next);
    }
    uint64_t used = read_number(folder, "memory.current", "", 0);
    for (size_t i = 0; used && i < LENGTH(caches); i++)
        used = left_of(used, read_number(folder, "memory.stat", caches[i], 0));
    uint64_t old_used = read_number(folder, "memory.usage_in_bytes", "", 0);
    for (size_t i = 0; old_used && i < LENGTH(old_caches); i++)
        old_used = left_of(old_used, read_number(folder, "memory.stat", old_caches[i], 0));
    return left_of(limit, used + old_used);
}

/* Version 2 has "QUOTA PERIOD" in one file. Version 1 writes -1 for no quota, which reads as a vast
 * one. */
static uint64_t cpus_allowed(const char *folder) {
    char quota_key[32];
    uint64_t quota = read_number(folder, "cpu.max", "", 0);
    (void)snprintf(quota_key, sizeof quota_key, "%" PRIu64 " ", quota);
    uint64_t period = quota ? read_number(folder, "cpu.max", quota_key, 0)
                            : read_number(folder, "cpu.cfs_period_us", "", 0);
    quota = quota ? quota : read_number(folder, "cpu.cfs_quota_us", "", 0);
    return quota && period ? 1 + (quota - 1) / period : NO_LIMIT;
}

/* The tightest limit on the way from a group up to the root of its hierarchy. */
static uint64_t path_limit(const char *root, const char *mount, const char *group,
                           limit_reader *read_limit) {
    char folder[2 * PATH_MAX];
    size_t top = (size_t)snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, mount);
    (void)snprintf(folder + top, sizeof folder - top, "%s", group);
    for (uint64_t tightest = NO_LIMIT;;) {
        uint64_t limit = read_limit(folder);
        tightest = MIN(tightest, limit);
        char *slash = strrchr(folder + top, '/');
        if (!slash)
            return tightest;
        *slash = '\0';
    }
}

static bool lists(char *names, const char *wanted) {
    for (const char *name; (name = strsep(&names, ","));)
        if (!strcmp(name, wanted))
            return true;
    return false;
}

/* The process has a line "NUMBER:CONTROLLERS:GROUP" for each hierarchy, with no controllers for
 * that of version 2. `mounts` are the folders that version 1's may be in, the first being the
 * controller's name, and end with NULL. */
static uint64_t group_limit(const char *root, const char *const *mounts, limit_reader *read_limit) {
    static const char *const unified[] = {"", NULL};
    FILE *stream = open_in(root, "proc/self/cgroup");
    uint64_t tightest = NO_LIMIT;
    if (!stream)
        return tightest;
    for (char line[PATH_MAX]; fgets(line, sizeof line, stream);) {
        char *group = line;
        line[strcspn(line, "\n")] = '\0';
        (void)strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        if (!group)
            continue;
        const char *const *mount = *controllers ? mounts : unified;
        for (bool applies = lists(controllers, *mount); applies && *mount; mount++) {
            uint64_t limit = path_limit(root, *mount, group, read_limit);
            tightest = MIN(tightest, limit);
        }
    }
    (void)fclose(stream);
    return tightest;
}

uint64_t machine_memory(const char *root) {
    uint64_t available = read_number(root, "proc/meminfo", "MemAvailable:", 0) * KIB;
    if (!available)
        available = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t allowed = group_limit(root, (const char *[]){"memory", NULL}, memory_left);
    return MIN(available, allowed);
}

unsigned machine_cpus(const char *root) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t quota = group_limit(root, (const char *[]){"cpu", "cpu,cpuacct", "cpuacct,cpu", NULL},
                                 cpus_allowed);
    return (unsigned)MIN((uint64_t)MAX(count, 1), quota);
}

/* `key` is the line of the process's status that says how much of the resource it has. */
static uint64_t resource_left(unsigned resource, const char *key) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return NO_LIMIT;
    return left_of(limit.rlim_cur, read_number("/proc/self", "status", key, 0) * KIB);
}

uint64_t machine_addresses(void) {
    uint64_t all = resource_left(RLIMIT_AS, "VmSize:");
    uint64_t writable = resource_left(RLIMIT_DATA, "VmData:");
    return MIN(all, writable);
}

bool machine_runs(weir_simd simd) {
#ifdef __x86_64__
    if (simd == WEIR_SIMD_AVX512)
        return __builtin_cpu_supports("avx512f");
    if (simd == WEIR_SIMD_AVX2)
        return __builtin_cpu_supports("avx2");
#endif
    return simd == WEIR_SIMD_SCALAR;
}

weir_simd machine_fastest_simd(void) {
#ifdef __x86_64__
    /* The first processors with AVX-512, which lack VBMI2, slow their clock for it. That costs the
     * rest of a pass more than the decoding gains. */
    if (machine_runs(WEIR_SIMD_AVX512) && __builtin_cpu_supports("avx512vbmi2"))
        return WEIR_SIMD_AVX512;
#endif
    return machine_runs(WEIR_SIMD_AVX2) ? WEIR_SIMD_AVX2 : WEIR_SIMD_SCALAR;
}

double machine_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
