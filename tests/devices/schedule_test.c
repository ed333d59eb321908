/* The hybrid scheduler on a virtual clock. Each executor has a true speed and link, which the
 * scheduler sees only through the times of its own rounds. */
#include "schedule.h"
#include "support.h"

#include <math.h>

enum { SHARDS = 200, ROUNDS = 12, CHANGING_ROUND = 6, MOST_LANES = 4 };

/* In units of the time that the CPU takes for an average shard. */
#define SHARD_BYTES 1000000

typedef struct virtual_lane {
    double speed;    /* as a multiple of the CPU's */
    double link;     /* likewise, for a device */
    double setup;    /* sending the messages, in every round that it takes part in */
    double slowdown; /* from CHANGING_ROUND on; 0 for none */
} virtual_lane;

/* Uploads overlap kernels, so the slower of the two sets the pace. */
static double shard_time(const virtual_lane *executor, unsigned round, uint64_t bytes) {
    double speed = executor->speed /
                   (round >= CHANGING_ROUND && executor->slowdown > 0 ? executor->slowdown : 1);
    return (double)bytes / SHARD_BYTES / (executor->link > 0 ? fmin(speed, executor->link) : speed);
}

static double time_alone(const virtual_lane *executor, unsigned round, const uint64_t *bytes) {
    double time = executor->setup;
    for (unsigned shard = 0; shard < SHARDS; shard++)
        time += shard_time(executor, round, bytes[shard]);
    return time;
}

/* No split can beat one that may cut shards anywhere, and leave any executors out. */
static double best_time(const virtual_lane *executors, unsigned count, unsigned round,
                        const uint64_t *bytes) {
    double best = INFINITY;
    for (unsigned subset = 1; subset < 1U << count; subset++) {
        double work = 1, rate = 0, longest_setup = 0;
        for (unsigned i = 0; i < count; i++)
            if (subset >> i & 1) {
                double own = 1 / (time_alone(&executors[i], round, bytes) - executors[i].setup);
                work += own * executors[i].setup;
                rate += own;
                longest_setup = fmax(longest_setup, executors[i].setup);
            }
        best = fmin(best, fmax(work / rate, longest_setup));
    }
    return best;
}

static double run_round(const virtual_lane *executors, pace *paces, unsigned count, unsigned round,
                        const uint64_t *bytes) {
    uint32_t ends[MOST_LANES], shard = 0;
    double longest = 0;
    schedule_split(paces, count, (workload){bytes, 0, SHARDS, 0}, ends);
    for (unsigned i = 0; i < count; i++) {
        pull_times times = {.setup = shard < ends[i] ? executors[i].setup : 0};
        for (; shard < ends[i]; shard++) {
            times.streamed.bytes += bytes[shard];
            times.streamed.seconds += shard_time(&executors[i], round, bytes[shard]);
        }
        schedule_learn(&paces[i], &times);
        longest = fmax(longest, times.setup + times.streamed.seconds);
    }
    ck_assert_uint_eq(shard, SHARDS);
    return longest;
}

/* The last executor is the CPU. */
static void check_rounds(const virtual_lane *executors, unsigned count, uint64_t *random) {
    pace paces[MOST_LANES] = {0};
    uint64_t bytes[SHARDS];
    for (unsigned shard = 0; shard < SHARDS; shard++)
        bytes[shard] = SHARD_BYTES / 4 * 3 + random_below(random, SHARD_BYTES / 2);
    for (unsigned round = 0; round < ROUNDS; round++) {
        double time = run_round(executors, paces, count, round, bytes), alone = INFINITY;
        double best = best_time(executors, count, round, bytes);
        for (unsigned i = 0; i < count; i++)
            alone = fmin(alone, time_alone(&executors[i], round, bytes));
        REQUIRE(round == 0 || round == CHANGING_ROUND ||
                    (time <= 1.1 * best && time <= 1.05 * alone),
                "round %u takes %g, the best split %g and the best executor %g, with %u executors "
                "and a "
                "first of speed %g",
                round, time, best, alone, count, executors->speed);
    }
}

START_TEST(one_device_of_any_speed_gets_its_share) {
    static const double speeds[] = {0.1, 0.3, 1, 2, 5, 10, 20, 50};
    uint64_t random = 1;
    for (size_t i = 0; i < LENGTH(speeds); i++)
        for (unsigned costs = 0; costs < 8; costs++) {
            const virtual_lane executors[] = {
                {speeds[i], costs & 1 ? 4 : 0, costs & 2 ? 3 : 0, costs & 4 ? 5 : 0}, {.speed = 1}};
            check_rounds(executors, LENGTH(executors), &random);
        }
}
END_TEST

START_TEST(several_devices_share_a_round) {
    uint64_t random = 2;
    for (unsigned trial = 0; trial < 500; trial++) {
        unsigned count = 3 + trial % 2;
        virtual_lane executors[MOST_LANES] = {0};
        for (unsigned i = 0; i + 1 < count; i++)
            executors[i] = (virtual_lane){0.1 * pow(500, random_fraction(&random)),
                                          2 + 60 * random_fraction(&random),
                                          .setup = 2 * random_fraction(&random)};
        executors[count - 1].speed = 1;
        executors[random_below(&random, count)].slowdown = 2 + 8 * random_fraction(&random);
        check_rounds(executors, count, &random);
    }
}
END_TEST

START_TEST(a_device_that_holds_the_state_works_alone_when_that_is_quicker) {
    uint64_t bytes[SHARDS];
    for (unsigned shard = 0; shard < SHARDS; shard++)
        bytes[shard] = 1;
    const pace paces[] = {{.streamed_cost = 0.1, .holds_state = true}, {.streamed_cost = 1}};
    uint32_t ends[2];
    schedule_split(paces, 2, (workload){bytes, 0, SHARDS, .vertex_seconds = 1}, ends);
    ck_assert_uint_eq(ends[0], 182);
    schedule_split(paces, 2, (workload){bytes, 0, SHARDS, .vertex_seconds = 3}, ends);
    ck_assert_uint_eq(ends[0], SHARDS);
}
END_TEST

START_TEST(every_lane_is_tried_when_shards_are_few) {
    pace paces[3] = {0};
    for (unsigned round = 0; round < LENGTH(paces); round++) {
        uint32_t ends[LENGTH(paces)];
        schedule_split(paces, LENGTH(paces), (workload){&(uint64_t){5}, 0, 1, 0}, ends);
        ck_assert(ends[round] == 1 && (round == 0 || ends[round - 1] == 0));
        schedule_learn(&paces[round], &(pull_times){.streamed = {5, 1}});
    }
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("schedule");
    tcase_add_test(tests, one_device_of_any_speed_gets_its_share);
    tcase_add_test(tests, several_devices_share_a_round);
    tcase_add_test(tests, a_device_that_holds_the_state_works_alone_when_that_is_quicker);
    tcase_add_test(tests, every_lane_is_tried_when_shards_are_few);
    Suite *suite = suite_create("schedule");
    suite_add_tcase(suite, tests);
    return suite;
}
