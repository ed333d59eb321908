/* The studies of hardware policies, each on the workload that its policy is meant for. The command
 * itself fails if a result is not the CPU's. */
#include "command.h"
#include "json_path.h"

/* Each has two rows, of which the second must have under `share` of the first's figure. */
static const struct {
    const char *arguments, *key;
    double share;
} gains[] = {
    {"eabp --size 0.4 --only table --only lru --only eabp", "l2_miss_rate", 0.8},
    {"dams --size 0.1 --only walks --only fr-fcfs --only dams", "cycles", 0.97},
    {"buddy --size 0.06 --only dense --only alone --only buddy-4", "front_end_joules", 0.5},
    {"stream --size 0.06 --set sms=3 --only shifting --only static --only stream", "cycles", 0.9}};

START_TEST(a_policy_helps_the_workload_that_it_is_meant_for) {
    json_t *result =
        json_loads(shell_output(test_format("weir study %s --json", gains[_i].arguments)), 0, NULL);
    ck_assert_uint_eq(json_array_size(json_at(result, "rows")), 2);
    ck_assert(json_is_true(json_at(result, "rows.1.correct")));
    ck_assert_double_lt(figure(json_at(result, "rows.1"), gains[_i].key),
                        gains[_i].share * figure(json_at(result, "rows.0"), gains[_i].key));
    json_decref(result);
}
END_TEST

/* Most of its batches are empty, and one vertex has no arcs out. */
START_TEST(a_pipeline_takes_a_graph_with_fewer_vertices_than_batches) {
    write_file("g.txt", "1 2\n1 3\n2 3\n");
    json_t *result = json_loads(
        shell_output("weir study stream g.txt --only steady --only stream --json"), 0, NULL);
    ck_assert(json_is_true(json_at(result, "rows.0.correct")));
    json_decref(result);
}
END_TEST

Suite *test_suite(void) {
    require_program("clang");
    Suite *suite = suite_create("studies of hardware");
    TCase *cases = tcase_create("studies");
    tcase_set_timeout(cases, 60);
    tcase_add_loop_test(cases, a_policy_helps_the_workload_that_it_is_meant_for, 0, LENGTH(gains));
    tcase_add_test(cases, a_pipeline_takes_a_graph_with_fewer_vertices_than_batches);
    suite_add_tcase(suite, cases);
    return suite;
}
