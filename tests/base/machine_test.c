/* The memory and CPUs that the defaults are taken from, on mock /proc and /sys trees. */
#include "machine.h"
#include "support.h"

#include <sys/stat.h>

static void put(const char *name, const char *text) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(test_path(test_format("%.*s", (int)(slash - name), name)), 0700);
    write_file(name, text);
}

START_TEST(the_tightest_enclosing_group_limits_memory) {
    put("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 8000 * KIB);
    put("proc/self/cgroup", "0::/outer/inner\n");
    put("sys/fs/cgroup/outer/inner/memory.max", "max\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 8000 * KIB);
    put("sys/fs/cgroup/outer/memory.max", "5000000\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 5000000);
}
END_TEST

START_TEST(a_container_with_version_1_groups_limits_memory) {
    put("proc/meminfo", "MemAvailable: 8000 kB\n");
    put("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000000\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 3000000);
}
END_TEST

START_TEST(the_point_of_throttling_limits_memory) {
    put("proc/self/cgroup", "0::/outer/inner\n");
    put("sys/fs/cgroup/outer/inner/memory.max", "5000000\n");
    put("sys/fs/cgroup/outer/inner/memory.high", "max\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 5000000);
    put("sys/fs/cgroup/outer/memory.high", "4000000\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 4000000);
}
END_TEST

START_TEST(what_a_group_uses_is_not_free_unless_it_is_a_cache) {
    put("proc/self/cgroup", "0::/outer/inner\n");
    put("sys/fs/cgroup/outer/inner/memory.max", "5000\n");
    put("sys/fs/cgroup/outer/inner/memory.current", "100\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 4900);
    put("sys/fs/cgroup/outer/memory.high", "9000\n");
    put("sys/fs/cgroup/outer/memory.current", "8000\n");
    put("sys/fs/cgroup/outer/memory.stat", "anon 7000\nfile 990\nshmem 690\ninactive_file 200\n"
                                           "active_file 100\nslab_reclaimable 10\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 1310);
    put("sys/fs/cgroup/outer/memory.current", "9500\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 0);
}
END_TEST

START_TEST(so_it_is_in_version_1_which_tells_of_hidden_ancestors) {
    put("proc/self/cgroup", "4:memory:/docker/abc\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "8000\n");
    put("sys/fs/cgroup/memory/memory.stat",
        "inactive_file 1\nactive_file 2\nhierarchical_memory_limit 9000\n"
        "total_inactive_file 200\ntotal_active_file 100\n");
    ck_assert_uint_eq(machine_memory(test_folder()), 1300);
}
END_TEST

static const char *const cpu_names[] = {"cpu", "cpu,cpuacct", "cpuacct,cpu"};

/* What the process lists, and the folder, need not be the same one. */
START_TEST(the_cpu_controller_is_found_by_each_of_its_names) {
    const char *folder = cpu_names[_i / 3];
    unsigned all = machine_cpus(test_folder());
    put(test_format("sys/fs/cgroup/%s/outer/cpu.cfs_quota_us", folder), "100000\n");
    put(test_format("sys/fs/cgroup/%s/outer/cpu.cfs_period_us", folder), "100000\n");
    put("proc/self/cgroup", "4:cpuset:/outer\n3:cpuacct:/outer\n");
    ck_assert_uint_eq(machine_cpus(test_folder()), all);
    put("proc/self/cgroup", test_format("4:cpuset:/\n3:%s:/outer/inner\n", cpu_names[_i % 3]));
    ck_assert_uint_eq(machine_cpus(test_folder()), 1);
}
END_TEST

START_TEST(a_quota_limits_the_cpus) {
    unsigned all = machine_cpus(test_folder());
    put("proc/self/cgroup", "3:cpu,cpuacct:/job\n0::/job\n");
    put("sys/fs/cgroup/job/cpu.max", "max 100000\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
    ck_assert_uint_eq(machine_cpus(test_folder()), all);
    put("sys/fs/cgroup/job/cpu.max", "150000 100000\n");
    ck_assert_uint_eq(machine_cpus(test_folder()), MIN(all, 2));
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000\n");
    ck_assert_uint_eq(machine_cpus(test_folder()), 1);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("machine");
    tcase_add_test(tests, the_tightest_enclosing_group_limits_memory);
    tcase_add_test(tests, a_container_with_version_1_groups_limits_memory);
    tcase_add_test(tests, the_point_of_throttling_limits_memory);
    tcase_add_test(tests, what_a_group_uses_is_not_free_unless_it_is_a_cache);
    tcase_add_test(tests, so_it_is_in_version_1_which_tells_of_hidden_ancestors);
    tcase_add_loop_test(tests, the_cpu_controller_is_found_by_each_of_its_names, 0, 3 * 3);
    tcase_add_test(tests, a_quota_limits_the_cpus);
    Suite *suite = suite_create("machine");
    suite_add_tcase(suite, tests);
    return suite;
}
