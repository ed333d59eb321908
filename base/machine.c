/* Asking the kernel and the CPU what they have. */
#include "machine.h"

#include "arithmetic.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* What follows `key` on the first line of folder/name that holds it. */
static bool read_after(const char *folder, const char *name, const char *key, char *value,
                       size_t size) {
    char path[2 * PATH_MAX];
    char line[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *stream = fopen(path, "re");
    if (!stream)
        return false;
    const char *found = NULL;
    while (!found && fgets(line, sizeof line, stream))
        found = strstr(line, key);
    (void)fclose(stream);
    if (found) {
        found += strlen(key);
        (void)snprintf(value, size, "%.*s", (int)strcspn(found, "\n"), found);
    }
    return found != NULL;
}

/* 0 if there is no such number. */
static uint64_t read_number(const char *folder, const char *name, const char *key) {
    char text[64];
    return read_after(folder, name, key, text, sizeof text) ? strtoull(text, NULL, 10) : 0;
}

/* The limit that one control group sets, or 0. */
typedef uint64_t limit_reader(const char *folder);

static uint64_t memory_limit(const char *folder) {
    return MAX(read_number(folder, "memory.max", ""),
               read_number(folder, "memory.limit_in_bytes", ""));
}

/* Version 1 writes -1 for no quota, which reads as a vast one. */
static uint64_t cpu_limit(const char *folder) {
    uint64_t quota =
        MAX(read_number(folder, "cpu.max", ""), read_number(folder, "cpu.cfs_quota_us", ""));
    uint64_t period =
        MAX(read_number(folder, "cpu.max", " "), read_number(folder, "cpu.cfs_period_us", ""));
    return quota && period ? 1 + (quota - 1) / period : 0;
}

/* The tightest limit on the way from the process's group up to the hierarchy's root. */
static uint64_t group_limit(const char *root, const char *mount, const char *key,
                            limit_reader *read_limit) {
    char folder[PATH_MAX];
    size_t top = (size_t)snprintf(folder, sizeof folder, "%s%s", root, mount);
    uint64_t tightest = UINT64_MAX;
    if (!read_after(root, "proc/self/cgroup", key, folder + top, sizeof folder - top))
        return tightest;
    for (;;) {
        uint64_t limit = read_limit(folder);
        if (limit)
            tightest = MIN(tightest, limit);
        char *slash = strrchr(folder + top, '/');
        if (!slash)
            return tightest;
        *slash = '\0';
    }
}

uint64_t machine_memory(const char *root) {
    uint64_t available = read_number(root, "proc/meminfo", "MemAvailable:") * KIB;
    if (!available)
        available = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t version2 = group_limit(root, "/sys/fs/cgroup", "0::", memory_limit);
    uint64_t version1 = group_limit(root, "/sys/fs/cgroup/memory", ":memory:", memory_limit);
    return MIN(available, MIN(version1, version2));
}

unsigned machine_cpus(const char *root) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t version2 = group_limit(root, "/sys/fs/cgroup", "0::", cpu_limit);
    uint64_t version1 = group_limit(root, "/sys/fs/cgroup/cpu", ":cpu,cpuacct:", cpu_limit);
    return (unsigned)MIN((uint64_t)MAX(count, 1), MIN(version1, version2));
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
