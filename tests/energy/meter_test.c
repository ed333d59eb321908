/* The energy meter, on mock powercap and hwmon trees and a mock NVML. */
#include "command.h"
#include "fixture.h"
#include "machine.h"
#include "meter.h"
#include "mock_nvml.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <jansson.h>
#include <linux/capability.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define JOULE UINT64_C(1000000)
#define RANGE (1000 * JOULE)

/* In one step, since the meter's thread may be reading. */
static void put(const char *name, const char *text) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(test_path(test_format("%.*s", (int)(slash - name), name)), 0700);
    ck_assert_int_eq(rename(write_file("next", test_format("%s\n", text)), test_path(name)), 0);
}

static const char *counter_of(const char *zone) {
    return test_format("class/powercap/intel-rapl%s/energy_uj", zone);
}

static void set_counter(const char *zone, uint64_t microjoules) {
    put(counter_of(zone), test_format("%" PRIu64, microjoules));
}

static void add_zone(const char *zone, const char *name) {
    put(test_format("class/powercap/intel-rapl%s/name", zone), name);
    put(test_format("class/powercap/intel-rapl%s/max_energy_range_uj", zone),
        test_format("%" PRIu64, RANGE));
    set_counter(zone, 0);
}

static void add_hwmon(unsigned number, const char *name, const char *file, const char *value) {
    put(test_format("class/hwmon/hwmon%u/name", number), name);
    put(test_format("class/hwmon/hwmon%u/%s", number, file), value);
}

/* Once it is loaded, its soname finds it before any real one. */
static mock_nvml *load_nvml(void) {
    void *library = dlopen(MOCK_NVML, RTLD_NOW);
    REQUIRE(library, "%s", dlerror());
    return dlsym(library, "mock");
}

static weir_meter *open_meter(weir_context *context, bool gpus) {
    weir_meter *meter;
    weir_meter_options options = {3, 100, 5, gpus, .sysfs = test_folder()};
    ASSERT_OK(weir_meter_create(context, &options, &meter, &error));
    return meter;
}

/* As "SOURCE: NAME=JOULES ...". */
static const char *summary(weir_meter *meter, weir_work work) {
    weir_energy energy = weir_meter_read(meter, &work);
    const char *text = test_format("%s:", weir_energy_source_name(energy.source));
    double sum = 0;
    for (uint32_t i = 0; i < energy.part_count; i++) {
        text = test_format("%s %s=%g", text, energy.parts[i].name, energy.parts[i].joules);
        sum += energy.parts[i].joules;
    }
    ck_assert_double_eq(sum, energy.joules);
    return text;
}

static const weir_work some_work = {.cpu_seconds = 2, .bytes_read = 4000000000};
#define ITS_ESTIMATE "estimated: cpu=6 disk=20"

START_TEST(nested_and_mirrored_zones_are_counted_once) {
    static const char *const zones[][2] = {
        {":0", "package-0"}, {":0:0", "core"}, {":0:1", "uncore"}, {":0:2", "dram"},
        {":1", "package-1"}, {":1:0", "dram"}, {":2", "psys"},     {"-mmio:0", "package-0"}};
    for (size_t i = 0; i < LENGTH(zones); i++)
        add_zone(zones[i][0], zones[i][1]);
    put("class/powercap/intel-rapl/enabled", "1");
    weir_meter *meter = open_meter(NULL, false);
    for (size_t i = 0; i < LENGTH(zones); i++)
        set_counter(zones[i][0], JOULE << i);
    ck_assert_str_eq(summary(meter, some_work),
                     "measured: package-0 (intel-rapl:0)=1 dram (intel-rapl:0:2)=8 "
                     "package-1 (intel-rapl:1)=16 dram (intel-rapl:1:0)=32");
    ck_assert_ptr_null(weir_meter_read(meter, NULL).note);
    ck_assert_double_eq(weir_meter_window(meter), 0.1);
    weir_meter_free(meter);
}
END_TEST

START_TEST(the_platform_is_read_if_there_is_no_package) {
    add_zone(":0", "psys");
    weir_meter *meter = open_meter(NULL, false);
    set_counter(":0", 7 * JOULE);
    ck_assert_str_eq(summary(meter, some_work), "measured: psys (intel-rapl:0)=7");
    weir_meter_free(meter);
}
END_TEST

START_TEST(any_steps_add_up_across_wraps_and_restarts) {
    add_zone(":0", "package-0");
    weir_meter *meter = open_meter(NULL, false);
    uint64_t seed = 1, total = 0, at_start = 0;
    for (unsigned step = 0; step < 200; step++) {
        total += 1 + random_below(&seed, RANGE - 1);
        set_counter(":0", total % RANGE);
        ck_assert_double_eq_tol(weir_meter_read(meter, NULL).joules,
                                (double)(total - at_start) / JOULE, 1e-7);
        if (random_below(&seed, 20) == 0) {
            weir_meter_start(meter);
            at_start = total;
        }
    }
    weir_meter_free(meter);
}
END_TEST

/* Returns once someone has read the file that is there now. */
static void await_reading(const char *name) {
    struct inotify_event event;
    int watcher = inotify_init1(IN_CLOEXEC);
    ck_assert_int_ge(inotify_add_watch(watcher, test_path(name), IN_CLOSE_NOWRITE), 0);
    ck_assert_int_gt(read(watcher, &event, sizeof event), 0);
    close(watcher);
}

START_TEST(a_long_run_may_wrap_many_times_unwatched) {
    add_zone(":0", "package-0");
    weir_meter *meter = open_meter(NULL, false);
    for (uint64_t step = 1; step <= 4; step++) {
        set_counter(":0", step * 800 * JOULE % RANGE);
        await_reading(counter_of(":0"));
    }
    ck_assert_str_eq(summary(meter, some_work), "measured: package-0 (intel-rapl:0)=3200");
    weir_meter_free(meter);
}
END_TEST

/* Root reads any file by its capabilities, which last only for this test's process. */
static void drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    ck_assert_int_eq(syscall(SYS_capset, &header, none), 0);
}

START_TEST(one_forbidden_zone_gives_an_estimate_and_says_how_to_allow_it) {
    add_zone(":0", "package-0");
    add_zone(":1", "package-1");
    ck_assert_int_eq(chmod(test_path(counter_of(":1")), 0), 0);
    drop_capabilities();
    weir_meter *meter = open_meter(NULL, false);
    set_counter(":0", JOULE);
    ck_assert_str_eq(summary(meter, some_work), ITS_ESTIMATE);
    ASSERT_CONTAINS(weir_meter_read(meter, NULL).note, "chmod");
    ck_assert_double_eq(weir_meter_window(meter), 0);
    weir_meter_free(meter);
}
END_TEST

START_TEST(a_counter_that_breaks_or_stands_still_is_not_believed) {
    add_zone(":0", "package-0");
    add_zone(":1", "package-1");
    weir_meter *meter = open_meter(NULL, false);
    ck_assert_str_eq(summary(meter, some_work), ITS_ESTIMATE);
    set_counter(":0", JOULE);
    put(counter_of(":1"), "-5");
    ck_assert_str_eq(summary(meter, some_work), ITS_ESTIMATE);
    ASSERT_CONTAINS(weir_meter_read(meter, NULL).note, "modprobe");
    weir_meter_free(meter);
}
END_TEST

/* The part is of a steady power, from a start after `before` to a reading after a known pause. */
static void assert_power(weir_meter *meter, uint32_t part, const char *name, double watts) {
    double before = machine_seconds();
    weir_meter_start(meter);
    usleep(10000);
    weir_energy_part found = weir_meter_read(meter, NULL).parts[part];
    ck_assert_str_eq(found.name, name);
    ck_assert(found.source == WEIR_MEASURED && found.joules >= watts * 0.01 &&
              found.joules <= watts * (machine_seconds() - before));
}

START_TEST(the_power_of_amd_gpus_is_summed_over_time) {
    load_nvml()->refusal = NO_PERMISSION;
    add_hwmon(0, "nvme", "power1_input", "5000000");
    add_hwmon(2, "amdgpu", "power1_average", "40000000");
    add_hwmon(10, "amdgpu", "power1_input", "900000000");
    add_hwmon(11, "amdgpu", "temp1_input", "40000");
    weir_meter *meter = open_meter(NULL, true);
    assert_power(meter, 2, "amdgpu (hwmon2)", 40);
    assert_power(meter, 3, "amdgpu (hwmon10)", 900);
    weir_energy energy = weir_meter_read(meter, NULL);
    ck_assert(energy.part_count == 4 && energy.source == WEIR_MIXED && energy.window == 5);

    /* A burst between two readings is seen. */
    put("class/hwmon/hwmon2/power1_average", "0");
    weir_meter_start(meter);
    put("class/hwmon/hwmon2/power1_average", "40000000");
    await_reading("class/hwmon/hwmon2/power1_average");
    put("class/hwmon/hwmon2/power1_average", "0");
    ck_assert_double_gt(weir_meter_read(meter, NULL).parts[2].joules, 0);
    weir_meter_free(meter);
}
END_TEST

START_TEST(an_apu_and_its_processor_are_counted_once) {
    load_nvml()->refusal = NO_PERMISSION;
    add_hwmon(0, "amdgpu", "power1_input", "15000000");
    add_hwmon(0, "amdgpu", "in1_input", "800");
    const weir_work work = {.cpu_seconds = 1, .gpu_seconds = 1};
    weir_meter *meter = open_meter(NULL, true);
    assert_power(meter, 0, "amdgpu (hwmon0)", 15);
    ck_assert_uint_eq(weir_meter_read(meter, &work).part_count, 1);
    weir_meter_free(meter);
    add_zone(":0", "package-0");
    meter = open_meter(NULL, true);
    set_counter(":0", JOULE);
    ck_assert_str_eq(summary(meter, work), "measured: package-0 (intel-rapl:0)=1");
    weir_meter_free(meter);
}
END_TEST

START_TEST(nvml_starts_only_once_the_context_uses_a_gpu) {
    mock_nvml *mock = load_nvml();
    mock->millijoules = UINT64_C(1) << 40;
    weir_context *context = test_context((weir_context_options){0});
    weir_meter *gone = open_meter(context, false), *meter = open_meter(context, false);
    weir_meter_free(gone);
    ck_assert_str_eq(summary(meter, some_work), ITS_ESTIMATE);
    ck_assert_int_eq(mock->users, 0);
    ASSERT_OK(meters_include_gpus(context, &error));
    ASSERT_OK(meters_include_gpus(context, &error));
    mock->millijoules += 12500;
    ASSERT_CONTAINS(summary(meter, some_work), "mixed: cpu=6 disk=20 New (nvml:0)=12.5 Old");
    assert_power(meter, 3, "Old (nvml:1)", 60);
    ck_assert_uint_eq(weir_meter_read(meter, NULL).part_count, 4);
    weir_meter_free(meter);
    ck_assert_int_eq(mock->users, 0);
    meter = open_meter(context, false);
    ck_assert_double_eq(weir_meter_window(meter), 5);
    weir_meter_free(meter);
    weir_context_free(context);
}
END_TEST

START_TEST(a_gpu_with_no_sensor_is_estimated) {
    mock_nvml *mock = load_nvml();
    mock->refusal = _i == 0 ? NO_PERMISSION : NVML_SUCCESS;
    mock->lost = _i == 1;
    add_zone(":0", "package-0");
    weir_meter *meter = open_meter(NULL, true);
    set_counter(":0", JOULE);
    const weir_work work = {.gpu_seconds = 2};
    ck_assert_str_eq(summary(meter, work), "mixed: package-0 (intel-rapl:0)=1 gpu=200");
    ASSERT_CONTAINS(weir_meter_read(meter, &work).note, "libnvidia-ml");
    weir_meter_free(meter);
    ck_assert_int_eq(mock->users, 0);
}
END_TEST

START_TEST(stats_give_the_joules_and_their_source) {
    double joules = 0, cpu = 0, bytes = 0;
    const char *source, *note;
    json_t *stats =
        json_loads(shell_output("WEIR_SYSFS=$PWD weir pagerank $SAMPLE -o ranks --stats - "
                                "--energy cpu_watts=0 --energy read_joules_per_gb=1e9"),
                   0, NULL);
    ck_assert_int_eq(json_unpack(stats, "{sF s{sF ss ss s[{sF}]}}", "bytes_read", &bytes, "energy",
                                 "joules", &joules, "source", &source, "note", &note, "parts",
                                 "joules", &cpu),
                     0);
    ck_assert_str_eq(source, "estimated");
    ck_assert(cpu == 0 && bytes > 0);
    ck_assert_double_eq_tol(joules, bytes, 1e-6);
    json_decref(stats);

    /* The command meters before it opens its input, and the counter moves while it waits. */
    add_zone(":0", "package-0");
    const char *text = shell_output(
        test_format("mkfifo edges; WEIR_SYSFS=$PWD weir import edges -o g.weir --stats - & "
                    "exec 3>edges; echo 4000000 >next; mv next %s; echo 1 2 >&3; exec 3>&-; wait",
                    counter_of(":0")));
    stats = json_loads(text, 0, NULL);
    json_t *expected = json_pack("{sf ss s[{ss sf ss}] sf sn}", "joules", 4.0, "source", "measured",
                                 "parts", "name", "package-0 (intel-rapl:0)", "joules", 4.0,
                                 "source", "measured", "window_seconds", 0.1, "note");
    ck_assert_msg(json_equal(json_object_get(stats, "energy"), expected), "%s", text);
    json_decref(expected);
    json_decref(stats);
}
END_TEST

START_TEST(wrong_coefficients_are_refused) {
    shell_expect("weir wcc $SAMPLE --energy cpu_watts=-1", 2, "not \"cpu_watts=-1\"");
    shell_expect("weir wcc $SAMPLE --energy watts=1", 2, "--energy takes cpu_watts=N");
    weir_meter *meter;
    ASSERT_FAILS(weir_meter_create(NULL, &(weir_meter_options){.gpu_watts = -2}, &meter, &error),
                 WEIR_BAD_ARGUMENT, "-2");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("meter");
    tcase_set_timeout(tests, 60);
    tcase_add_test(tests, nested_and_mirrored_zones_are_counted_once);
    tcase_add_test(tests, the_platform_is_read_if_there_is_no_package);
    tcase_add_test(tests, any_steps_add_up_across_wraps_and_restarts);
    tcase_add_test(tests, a_long_run_may_wrap_many_times_unwatched);
    tcase_add_test(tests, one_forbidden_zone_gives_an_estimate_and_says_how_to_allow_it);
    tcase_add_test(tests, a_counter_that_breaks_or_stands_still_is_not_believed);
    tcase_add_test(tests, the_power_of_amd_gpus_is_summed_over_time);
    tcase_add_test(tests, an_apu_and_its_processor_are_counted_once);
    tcase_add_test(tests, nvml_starts_only_once_the_context_uses_a_gpu);
    tcase_add_loop_test(tests, a_gpu_with_no_sensor_is_estimated, 0, 2);
    tcase_add_test(tests, stats_give_the_joules_and_their_source);
    tcase_add_test(tests, wrong_coefficients_are_refused);
    Suite *suite = suite_create("meter");
    suite_add_tcase(suite, tests);
    return suite;
}
