/* The hardware policies: on cases worked out on paper, where they should help and where not, and
 * that none changes a result. */
#include "rig.h"

#include "cycle/machine.h"

typedef struct job {
    const char *kernel;
    cl_uint number;
    size_t items, group;
} job;

#define JOBS(...) ((const job[]){__VA_ARGS__, {0}})

/* Each job has its own queue, and all start together. */
static void run_together(const rig *rig, const job *jobs) {
    cl_command_queue queues[4];
    size_t count = 0;
    for (const job *at = jobs; at->kernel; at++) {
        cl_kernel kernel = rig_kernel(rig, at->kernel, at->number);
        queues[count] = clCreateCommandQueue(rig->context, rig->device, 0, NULL);
        ASSERT_CL(clEnqueueNDRangeKernel(queues[count++], kernel, 1, NULL, &at->items, &at->group,
                                         0, NULL, NULL));
        ASSERT_CL(clReleaseKernel(kernel));
    }
    for (size_t i = 0; i < count; i++)
        ASSERT_CL(clFinish(queues[i]) | clReleaseCommandQueue(queues[i]));
}

static json_t *report_on(weir_sim_options options, const job *jobs) {
    rig rig = rig_start(options, MIB);
    run_together(&rig, jobs);
    return rig_finish(&rig);
}

/* A figure with one more setting, over that without. `base` is a list of settings. */
static double change(const char *base, const char *setting, const job *jobs, const char *path) {
    const char *settings[8];
    size_t count = 0;
    for (char *rest = test_format("%s %s", base, setting); rest;)
        settings[count++] = strsep(&rest, " ");
    double figures[2];
    for (size_t with = 0; with < 2; with++) {
        json_t *report = report_on(
            (weir_sim_options){"c2050", .settings = settings, .setting_count = count - 1 + with},
            jobs);
        figures[with] = figure(report, path);
        json_decref(report);
    }
    return figures[1] / figures[0];
}

static gpu c2050_with(const char *const *settings) {
    gpu model;
    ASSERT_OK(gpu_load(&model, "c2050", &error));
    for (; *settings; settings++)
        ASSERT_OK(gpu_set(&model, *settings, &error));
    return model;
}

static tag_cache one_set(const char *setting) {
    tag_cache cache;
    ASSERT_OK(
        tags_open(&cache, 4, 4, c2050_with((const char *[]){setting, NULL}).l2_policy, &error));
    return cache;
}

/* Lines are letters, each with its addresses as a digit. Gives the lines evicted. */
static const char *evictions(tag_cache *cache, portion ways, const char *uses) {
    char *gone = test_allocate(strlen(uses), 1), *end = gone;
    for (; *uses; uses += 2) {
        eviction evicted;
        tags_use_within(cache, (uint64_t)uses[0], (unsigned)(uses[1] - '0'), ways, &evicted);
        if (evicted.line)
            *end++ = (char)evicted.line;
    }
    return gone;
}

/* The priorities after each use from e on:
 *   a4 c2 d0 e2,  a4 c2 e2 f1,  a4 c2 e5 f1,  a3 c1 e4 g1,  a2 e3 g0 h9,  a2 e3 h9 i9,  e1 h7 i7 */
START_TEST(eabp_evicts_the_line_of_fewest_addresses_and_ages_the_rest) {
    const char *uses = "a5b1c3d1e2f1e3g1h9i9j1";
    tag_cache eabp = one_set("l2_policy=eabp"), lru = one_set("l2_policy=lru");
    ck_assert_str_eq(evictions(&eabp, (portion){0, 4}, uses), "bdfcga");
    ck_assert_str_eq(evictions(&lru, (portion){0, 4}, uses), "abcdfe");
    tags_free(&eabp);
    tags_free(&lru);
}
END_TEST

START_TEST(eabp_keeps_a_table_from_scattered_reads_and_leaves_a_copy_alone) {
    const char *base = "sms=2 l2_bytes=128K";
    ck_assert_double_lt(change(base, "l2_policy=eabp",
                               JOBS({"table_among_scatter", 20480, 1024, 128}), "l2_miss_rate"),
                        0.7);
    ck_assert_double_eq(
        change(base, "l2_policy=eabp", JOBS({"copy", 32768, 32768, 128}), "l2_miss_rate"), 1);
}
END_TEST

/* Requests a to f reach one bank together. Each has a row, and the lines that its warp lacks. */
static const struct {
    const char *settings[2], *rows, *lacking, *order;
} banks[] = {{{"dram_scheduler=fr-fcfs", "dram_window=8"}, "123415", "980193", "aebcdf"},
             {{"dram_scheduler=dams", "dram_window=8"}, "123415", "980193", "aedfbc"},
             {{"dram_scheduler=dams", "dram_window=2"}, "123456", "981111", "acdbef"}};

START_TEST(dams_serves_the_warp_that_lacks_least_but_starves_none) {
    gpu model =
        c2050_with((const char *[]){"dram_channels=1", "dram_banks=1", "dram_gb_per_second=1",
                                    banks[_i].settings[0], banks[_i].settings[1], NULL});
    machine *bench = NULL;
    ASSERT_OK(machine_open(NULL, &model, NULL, NULL, &bench, &error));
    request accesses[6], requests[6];
    memory_counts counts = {0};
    for (size_t i = 0; i < LENGTH(requests); i++) {
        accesses[i] =
            (request){.awaited = (uint32_t)(banks[_i].lacking[i] - '0'), .counts = &counts};
        requests[i] = (request){
            .line = {(uint64_t)banks[_i].rows[i] * model.dram_row_bytes / model.line_bytes,
                     .sectors = 1},
            .access = accesses[i].awaited ? &accesses[i] : NULL};
        dram_submit(bench, &requests[i]);
    }
    char order[8] = "";
    for (; bench->banks->busy; bench->calendar.now++) {
        char served = (char)('a' + (bench->banks->chosen - requests));
        if (!strchr(order, served))
            order[strlen(order)] = served;
        calendar_run(&bench->calendar, bench);
    }
    ck_assert_str_eq(order, banks[_i].order);
    machine_close(bench);
}
END_TEST

START_TEST(dams_speeds_a_chain_among_scattered_reads_and_not_a_copy) {
    const char *base = "sms=4 l2_bytes=64K dram_channels=1 dram_banks=4 dram_window=64";
    ck_assert_double_lt(
        change(base, "dram_scheduler=dams", JOBS({"chain_among_scatter", 16, 256, 64}), "cycles"),
        0.9);
    ASSERT_NEAR(change(base, "dram_scheduler=dams", JOBS({"copy", 16384, 16384, 128}), "cycles"), 1,
                0.05);
}
END_TEST

/* A warp runs 4 instructions and exits, but that of group `odd` runs 2 more before it exits. */
static const char *const one_group_differs =
    ".version 6.0\n"
    ".entry run(.param .u64 .ptr .global .align 4 words, .param .u32 odd) {\n"
    "  .reg .b32 %r<3>; .reg .pred %p<2>;\n"
    "  ld.param.u32 %r1, [odd]; mov.u32 %r2, %ctaid.x; setp.ne.u32 %p1, %r1, %r2; @%p1 bra END;\n"
    "  add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, %r2;\n"
    "END: ret;\n"
    "}\n";

/* Four SMs hold one group each at a time. */
static const struct {
    const char *settings[2];
    cl_uint groups, odd, launches;
    double followed, groupings, ungroupings;
} clusters[] = {
    {{"buddy_sms=2", "buddy_regroup=launch"}, 4, 9, 1, 2 * 5, 2, 0},
    {{"buddy_sms=4", "buddy_regroup=launch"}, 4, 9, 1, 3 * 5, 1, 0},
    /* SMs 2 and 3 part at the branch, while 0 and 1 go on. A cluster of four parts as a whole. */
    {{"buddy_sms=2", "buddy_regroup=launch"}, 4, 3, 1, 5 + 4, 2, 1},
    {{"buddy_sms=4", "buddy_regroup=launch"}, 4, 3, 1, 3 * 4, 1, 1},
    /* SM 3 has no group; and then it is in no cluster. */
    {{"buddy_sms=4", "buddy_regroup=launch"}, 3, 9, 1, 2 * 5, 1, 0},
    {{"buddy_sms=3", "buddy_regroup=launch"}, 4, 3, 1, 2 * 5, 1, 0},
    /* They regroup for the next launch, and for the same one only by draining. */
    {{"buddy_sms=4", "buddy_regroup=launch"}, 4, 3, 2, 2 * 3 * 4, 2, 2},
    {{"buddy_sms=4", "buddy_regroup=launch"}, 8, 3, 1, 3 * 4, 1, 1},
    {{"buddy_sms=4", "buddy_regroup=drain"}, 8, 3, 1, 3 * 4 + 3 * 5, 2, 1}};

START_TEST(buddies_share_instructions_until_they_differ) {
    rig rig = rig_simulated(
        (weir_sim_options){SETTINGS("sms=4", "sm_groups=1", "front_end_pj=100", "buddy_pj=10",
                                    clusters[_i].settings[0], clusters[_i].settings[1])});
    rig_build_ptx(&rig, one_group_differs);
    rig_load(&rig, NULL, 1);
    for (cl_uint i = 0; i < clusters[_i].launches; i++)
        rig_run(&rig, "run", clusters[_i].odd, 32 * (size_t)clusters[_i].groups, 32);
    json_t *report = rig_finish(&rig);
    double followed = clusters[_i].followed;
    double all = clusters[_i].launches *
                 (5 * clusters[_i].groups + (clusters[_i].odd < clusters[_i].groups ? 2 : 0));
    ck_assert_double_eq(figure(report, "warp_instructions"), all);
    ASSERT_NEAR(figure(report, "share_followed"), followed / all, 1e-9);
    ASSERT_NEAR(figure(report, "energy.front_end"),
                (100 * (all - followed) + 10 * followed) * 1e-12, 1e-9);
    ck_assert_double_eq(figure(report, "policy_events.groupings"), clusters[_i].groupings);
    ck_assert_double_eq(figure(report, "policy_events.ungroupings"), clusters[_i].ungroupings);
    json_decref(report);
}
END_TEST

START_TEST(buddies_save_on_even_work_and_not_on_uneven) {
    const job *even = JOBS({"fully_active", 64, 8192, 128}),
              *uneven = JOBS({"uneven", 4096, 32768, 128});
    ASSERT_NEAR(change("sms=4", "buddy_sms=4", even, "energy.front_end"), (1 + 3 * 0.1) / 4, 1e-9);
    ASSERT_NEAR(change("sms=4", "buddy_sms=4", even, "cycles"), 1, 0.03);
    ck_assert_double_gt(change("sms=4", "buddy_sms=4", uneven, "energy.front_end"), 0.9);
}
END_TEST

/* Only the second stage switches lanes off. Of six SMs each stage gets one, and `stream` deals the
 * other four by 12 waiting groups to 4. */
START_TEST(stages_get_sms_by_their_backlogs) {
    static const char *const owners[][2] = {{"sm_sharing=static", "aaabbb"},
                                            {"sm_sharing=stream", "aaaabb"}};
    json_t *report = report_on((weir_sim_options){SETTINGS("sms=6", owners[_i][0])},
                               JOBS({"fully_active", 8, 384, 32}, {"partial_active", 8, 128, 32}));
    for (size_t i = 0; i < 6; i++) {
        json_t *states = json_at(report, test_format("per_sm.%zu.states", i));
        ck_assert_double_gt(figure(states, "fully_active"), 0);
        ck_assert_int_eq(figure(states, "partial_active") > 0 ? 'b' : 'a', owners[_i][1][i]);
    }
    ck_assert_double_eq(figure(report, "policy_events.moved_sms"), _i);
    json_decref(report);
}
END_TEST

START_TEST(portions_cover_all_places_and_leave_no_claimant_without) {
    uint64_t seed = 0;
    for (uint64_t total = 1; total <= 40; total++)
        for (uint32_t claimants = 1; claimants < 32; claimants++) {
            double weights[5];
            portion portions[5];
            uint64_t next = 0, count = (uint64_t)__builtin_popcount(claimants);
            for (size_t i = 0; i < LENGTH(weights); i++)
                weights[i] = (double)(mix_bits(++seed) % 4 << i * 3);
            apportion(weights, claimants, total, portions);
            for (size_t i = 0; i < LENGTH(weights); i++)
                if (claimants >> i & 1) {
                    REQUIRE(portions[i].count > 0 && portions[i].first == next % total, "%u of %u",
                            claimants, (unsigned)total);
                    next += portions[i].count;
                }
            REQUIRE(next == MAX(total, count), "%u of %u", claimants, (unsigned)total);
        }
}
END_TEST

START_TEST(a_stage_finds_lines_in_any_way_and_evicts_only_from_its_own) {
    tag_cache cache = one_set("l2_policy=lru");
    ck_assert_str_eq(evictions(&cache, (portion){0, 3}, "a1b1c1"), "");
    ck_assert_str_eq(evictions(&cache, (portion){3, 1}, "x1a1y1z1"), "xy");
    ck_assert_str_eq(evictions(&cache, (portion){0, 3}, "d1"), "b");
    tags_free(&cache);
}
END_TEST

/* The data that is written and read again needs five of the eight ways. */
START_TEST(ways_go_to_the_stage_whose_data_is_used) {
    const char *base = "sms=4 l2_bytes=64K sm_sharing=static l2_sharing=static";
    ck_assert_double_lt(
        change(base, "l2_sharing=stream",
               JOBS({"write_and_reread", 10240, 1024, 128}, {"scan", 262144, 1024, 128}),
               "dram_bytes"),
        0.7);
}
END_TEST

START_TEST(reassigning_sms_helps_unequal_stages_and_not_equal_ones) {
    const char *base = "sms=4 sm_groups=2 sm_sharing=static";
    const job first = {"fully_active", 64, 8192, 128};
    ck_assert_double_lt(
        change(base, "sm_sharing=stream", JOBS(first, {"partial_active", 64, 1024, 128}), "cycles"),
        0.7);
    ASSERT_NEAR(
        change(base, "sm_sharing=stream", JOBS(first, {"partial_active", 64, 8192, 128}), "cycles"),
        1, 0.05);
}
END_TEST

/* With a turn of 0.6 of its time, each of two launches is preempted once. So four times a context
 * moves, at 90% of 144 GB/s and 575 MHz. */
START_TEST(time_slices_cost_the_moving_of_contexts) {
    const job one = {"fully_active", 256, 1024, 1024};
    json_t *alone = report_on((weir_sim_options){"c2050", SETTINGS("sms=1")}, JOBS(one));
    double cycles = figure(alone, "cycles"),
           context = 4 * 1024 * figure(alone, "kernels.0.registers");
    json_t *sliced = report_on(
        (weir_sim_options){"c2050", SETTINGS("sms=1", "sm_sharing=time-slice",
                                             test_format("slice_us=%g", 0.6 * cycles / 575))},
        JOBS(one, one));
    ck_assert_double_eq(figure(sliced, "policy_events.preemptions"), 2);
    ck_assert_double_eq(figure(sliced, "dram_bytes"), 4 * context);
    ASSERT_NEAR(figure(sliced, "cycles") - 2 * cycles, 4 * context / (0.9 * 144e3 / 575), 0.15);
    json_decref(alone);
    json_decref(sliced);
}
END_TEST

/* Sharing has nothing to decide for a kernel that runs alone, and so changes no counter. */
START_TEST(a_kernel_alone_has_the_counters_of_no_policy) {
    static const char *const sharings[] = {"mixed", "static", "stream"};
    json_t *reports[LENGTH(sharings)];
    for (size_t i = 0; i < LENGTH(sharings); i++) {
        reports[i] = report_on(
            (weir_sim_options){"c2050", SETTINGS("sms=2", "l2_bytes=8K",
                                                 test_format("sm_sharing=%s", sharings[i]),
                                                 test_format("l2_sharing=%s", sharings[i]))},
            JOBS({"copy", 4096, 4096, 128}));
        ck_assert_int_eq(json_object_del(reports[i], "config"), 0);
        ck_assert(json_equal(reports[i], reports[0]));
    }
    for (size_t i = 0; i < LENGTH(sharings); i++)
        json_decref(reports[i]);
}
END_TEST

/* Each with a figure that shows it to have acted. */
static const struct {
    const char *settings[3], *acts;
} policies[] = {
    {{"l1_policy=eabp", "l2_policy=eabp", "dram_scheduler=dams"}, "dram_bytes"},
    {{"buddy_sms=2", "buddy_regroup=launch", "l2_sharing=stream"}, "policy_events.ungroupings"},
    {{"buddy_sms=4", "buddy_regroup=drain", "warp_scheduler=round-robin"},
     "policy_events.ungroupings"},
    {{"sm_sharing=static", "l2_sharing=static", "l2_policy=eabp"}, "dram_bytes"},
    {{"sm_sharing=stream", "l2_sharing=stream", "stream_period_us=0.5"},
     "policy_events.moved_ways"},
    {{"sm_sharing=time-slice", "slice_us=0.01", "l2_sharing=stream"}, "policy_events.preemptions"},
    {{"sm_sharing=time-slice", "slice_us=1", "dram_scheduler=dams"}, "policy_events.preemptions"}};

/* Random ranges on a random number of SMs. */
static const uint32_t *stirred(uint64_t seed, const char *const settings[3], json_t **report) {
    rig rig = rig_start(
        (weir_sim_options){"c2050", SETTINGS(test_format("sms=%u", (unsigned)(1 + seed * 3 % 7)),
                                             "l2_bytes=8K", "cycle_limit=4M", settings[0],
                                             settings[1], settings[2])},
        3 * 16384 + 1);
    for (int round = 0; round < 2; round++) {
        job jobs[4] = {0};
        for (cl_uint i = 0; i < 3; i++) {
            size_t group = 1 + mix_bits(++seed) % 256;
            jobs[i] = (job){i % 2 ? "stir_one" : "stir_other", 1 + i * 16384,
                            group * (1 + (mix_bits(seed) >> 32) % 64), group};
        }
        run_together(&rig, jobs);
    }
    const uint32_t *words = rig_read(&rig);
    *report = rig_finish(&rig);
    return words;
}

START_TEST(no_policy_changes_a_result) {
    double acted = 0;
    for (uint64_t seed = 0; seed < 4; seed++) {
        json_t *plain = NULL, *other = NULL;
        const uint32_t *expected = stirred(
            seed, (const char *[]){"buddy_sms=1", "sm_sharing=mixed", "l2_sharing=mixed"}, &plain);
        ck_assert_mem_eq(stirred(seed, policies[_i].settings, &other), expected,
                         sizeof *expected * (3 * 16384 + 1));
        ck_assert_double_eq(figure(other, "warp_instructions"), figure(plain, "warp_instructions"));
        acted += figure(other, policies[_i].acts) != figure(plain, policies[_i].acts);
        json_decref(plain);
        json_decref(other);
    }
    ck_assert_double_gt(acted, 0);
}
END_TEST

START_TEST(a_kernel_that_waits_for_another_ends_under_every_policy) {
    const char *const *settings = policies[_i].settings;
    json_t *report =
        report_on((weir_sim_options){"c2050", SETTINGS("sms=2", "cycle_limit=1M", settings[0],
                                                       settings[1], settings[2])},
                  JOBS({"wait_for_flag", 0, 64, 32}, {"raise_flag", 0, 1, 1}));
    ck_assert_double_lt(figure(report, "cycles"), 5000);
    json_decref(report);
}
END_TEST

START_TEST(estimates_refuse_the_policies_that_they_cannot_model) {
    const weir_sim_options refused[] = {{SETTINGS("buddy_sms=2"), .sample = 0.5},
                                        {SETTINGS("buddy_sms=2"), .model = "sdam"},
                                        {SETTINGS("sm_sharing=static"), .sample = 0.5},
                                        {SETTINGS("sm_sharing=stream"), .model = "sdam"},
                                        {SETTINGS("l2_sharing=stream"), .sample = 0.5},
                                        {SETTINGS("l2_sharing=static"), .model = "sdam"},
                                        {SETTINGS("l2_policy=eabp"), .sample = 0.5},
                                        {SETTINGS("l1_policy=eabp"), .model = "sdam"},
                                        {SETTINGS("dram_scheduler=dams"), .model = "sdam"},
                                        {SETTINGS("buddy_sms=2", "sm_sharing=stream")}};
    for (size_t i = 0; i < LENGTH(refused); i++) {
        weir_sim *sim = NULL;
        ck_assert_int_eq(weir_sim_open(&refused[i], &sim, &(weir_error){0}), WEIR_BAD_ARGUMENT);
    }
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("simulated policies");
    TCase *cases = tcase_create("policies");
    tcase_set_timeout(cases, 60);
    tcase_add_unchecked_fixture(cases, rig_compile_timing_kernels, NULL);
    tcase_add_test(cases, eabp_evicts_the_line_of_fewest_addresses_and_ages_the_rest);
    tcase_add_test(cases, eabp_keeps_a_table_from_scattered_reads_and_leaves_a_copy_alone);
    tcase_add_loop_test(cases, dams_serves_the_warp_that_lacks_least_but_starves_none, 0,
                        LENGTH(banks));
    tcase_add_test(cases, dams_speeds_a_chain_among_scattered_reads_and_not_a_copy);
    tcase_add_loop_test(cases, buddies_share_instructions_until_they_differ, 0, LENGTH(clusters));
    tcase_add_test(cases, buddies_save_on_even_work_and_not_on_uneven);
    tcase_add_loop_test(cases, stages_get_sms_by_their_backlogs, 0, 2);
    tcase_add_test(cases, portions_cover_all_places_and_leave_no_claimant_without);
    tcase_add_test(cases, a_stage_finds_lines_in_any_way_and_evicts_only_from_its_own);
    tcase_add_test(cases, ways_go_to_the_stage_whose_data_is_used);
    tcase_add_test(cases, reassigning_sms_helps_unequal_stages_and_not_equal_ones);
    tcase_add_test(cases, time_slices_cost_the_moving_of_contexts);
    tcase_add_test(cases, a_kernel_alone_has_the_counters_of_no_policy);
    tcase_add_loop_test(cases, no_policy_changes_a_result, 0, LENGTH(policies));
    tcase_add_loop_test(cases, a_kernel_that_waits_for_another_ends_under_every_policy, 0,
                        LENGTH(policies));
    tcase_add_test(cases, estimates_refuse_the_policies_that_they_cannot_model);
    suite_add_tcase(suite, cases);
    return suite;
}
