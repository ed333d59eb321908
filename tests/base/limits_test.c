/* The library and the command under the limits that `ulimit` sets. */
#include "budget.h"
#include "command.h"
#include "fixture.h"
#include "machine.h"
#include "team.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static const int resources[] = {RLIMIT_AS, RLIMIT_DATA};

static void limit_to(int resource, uint64_t bytes) {
    ck_assert_int_eq(setrlimit((unsigned)resource, &(struct rlimit){bytes, bytes}), 0);
}

static weir_context *context_with(uint32_t threads) {
    weir_context *context = NULL;
    ASSERT_OK(weir_context_create(&(weir_context_options){.threads = threads}, &context, &error));
    return context;
}

static weir_status use_the_heap(team *team, unsigned worker, void *context, weir_error *error) {
    (void)team, (void)worker;
    arena arena = {.context = context};
    arena_take(&arena, 1, 1);
    weir_status status = arena_check(&arena, error);
    arena_release(&arena);
    return status;
}

/* Blocks of this size are aligned for huge pages, which must leave nothing over. */
START_TEST(all_of_the_default_budget_and_all_threads_fit) {
    limit_to(resources[_i], 1024 * MIB);
    void *host = mmap(NULL, 400 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(host, MAP_FAILED);
    weir_context *context = context_with(64);
    weir_stats stats = weir_context_stats(context);
    ck_assert_uint_gt(stats.threads, 1);
    ASSERT_OK(team_run(context, stats.threads, use_the_heap, context, &error));
    ck_assert_uint_eq(weir_context_stats(context).threads, stats.threads);
    void *block = NULL;
    for (uint64_t i = 0; i < stats.memory / (2 * MIB); i++)
        ASSERT_OK(weir_allocate(context, 2 * MIB, &block, &error));
    ck_assert_uint_gt(machine_addresses(), stats.memory * 9 / 10);
    weir_context_free(context);
}
END_TEST

START_TEST(the_default_budget_is_at_least_what_the_smallest_job_needs) {
    limit_to(RLIMIT_DATA, 12 * MIB);
    weir_context *context = context_with(0);
    ck_assert_uint_eq(weir_context_stats(context).memory, BUDGET_FLOOR);
    weir_context_free(context);
}
END_TEST

/* No limit on processes binds the real user root, or one with these capabilities. */
#define NOT_AS_ROOT "setpriv --ruid 65534 --bounding-set -sys_resource,-sys_admin "

/* Each limit has its arguments for prlimit, those for weir, and what weir must say. */
static const struct {
    const char *limit, *options, *words;
} limits[] = {{"--as=83886080", "", ""},
              {"--data=25165824", "", ""},
              {"--as=536870912 --stack=1073741824", "--threads 32", "using 2 of 32 threads"},
              {"--nproc=1", "--threads 4", "using 1 of 4 threads"},
              {"--nproc=1", "--threads 4 --io pread", "using 1 of 4 threads"}};

START_TEST(commands_give_the_same_answers_under_a_limit) {
    static const char *const commands[] = {"pagerank", "bfs --source 1", "sssp --source 1", "wcc"};
    bool on_processes = strstr(limits[_i].limit, "nproc");
    const char *user = getuid() == 0 && on_processes ? NOT_AS_ROOT : "";
    const char *limited = test_format("%sprlimit %s weir", user, limits[_i].limit);
    shell_output("weir generate uniform --scale 17 --degree 8 --weighted -o edges.txt && "
                 "weir import edges.txt -o free.weir");
    shell import = shell_run(
        test_format("%s import edges.txt -o limited.weir %s", limited, limits[_i].options));
    REQUIRE(import.status == 0, "%s", import.messages);
    ASSERT_CONTAINS(import.messages, limits[_i].words);
    REQUIRE(on_processes || !strstr(import.messages, "ulimit -u"), "%s", import.messages);
    for (size_t i = 0; i < LENGTH(commands); i++)
        shell_output(test_format("weir %s free.weir -o free.tsv && %s %s limited.weir %s -o "
                                 "limited.tsv && cmp free.tsv limited.tsv && rm limited.tsv",
                                 commands[i], limited, commands[i], limits[_i].options));
}
END_TEST

Suite *test_suite(void) {
    if (SANITIZED)
        skip_suite("sanitizers need vast addresses, and a thread of their own");
    TCase *tests = tcase_create("limits");
    tcase_set_timeout(tests, 120);
    tcase_add_loop_test(tests, all_of_the_default_budget_and_all_threads_fit, 0, LENGTH(resources));
    tcase_add_test(tests, the_default_budget_is_at_least_what_the_smallest_job_needs);
    tcase_add_loop_test(tests, commands_give_the_same_answers_under_a_limit, 0, LENGTH(limits));
    Suite *suite = suite_create("limits");
    suite_add_tcase(suite, tests);
    return suite;
}
