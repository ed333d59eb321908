/* A device's report, as text for a bug report and as JSON. */
#include "device_check.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

static const char *const verdicts[] = {[WEIR_SKIPPED] = "skipped",
                                       [WEIR_PASSED] = "passed",
                                       [WEIR_FAILED] = "failed",
                                       [WEIR_WRONG] = "wrong"};

static const struct {
    const char *key, *title;
} measures[WEIR_MEASURES] = {{"resident_pass", "PageRank, resident"},
                             {"streamed_pass", "PageRank, streamed"},
                             {"bfs", "BFS"},
                             {"sssp", "SSSP"},
                             {"wcc", "WCC"},
                             {"sending_lists", "sending the lists"}};

weir_status check_print_heading(struct job *job, weir_error *error) {
    struct utsname system = {0};
    (void)uname(&system);
    return job_print(job, error, "weir %s on %s %s, %s\n", weir_version(), system.sysname,
                     system.release, system.machine);
}

typedef struct spelt_rate {
    char text[32];
} spelt_rate;

static spelt_rate spell_rate(double rate) {
    spelt_rate spelt = {"-"};
    if (rate > 0)
        snprintf(spelt.text, sizeof spelt.text, "%.1f", rate / 1e6);
    return spelt;
}

static weir_status print_rates(struct job *job, const weir_device_report *report,
                               weir_error *error) {
    TRY(job_print(job, error, "%10s%-25s%10s%10s\n", "", "million arcs a second", "device", "cpu"));
    for (weir_measure measure = 0; measure < WEIR_MEASURES; measure++)
        TRY(job_print(job, error, "%12s%-23s%10s%10s\n", "", measures[measure].title,
                      spell_rate(report->rates[measure]).text,
                      spell_rate(report->cpu_rates[measure]).text));
    return job_print(job, error, "%10son %" PRIu64 " arcs; the device starts in %.3f s\n", "",
                     report->arcs, report->start_seconds);
}

weir_status check_print(struct job *job, const weir_device_report *report, weir_error *error) {
    for (const weir_device_test *test = report->tests; test < report->tests + report->test_count;
         test++)
        TRY(job_print(job, error, "%10s%-9s%s%s%.440s\n", "", verdicts[test->verdict], test->name,
                      *test->reason ? ": " : "", test->reason));
    if (report->outcome.verdict == WEIR_PASSED)
        TRY(print_rates(job, report, error));
    return job_print(job, error, "%10sverdict: %s\n", "", verdicts[report->outcome.verdict]);
}

static json_t *test_to_json(const weir_device_test *test) {
    json_t *reason = *test->reason ? json_string(test->reason) : NULL; /* or it is not UTF-8 */
    const member members[] = {{"name", json_string(test->name)},
                              {"verdict", json_string(verdicts[test->verdict])},
                              {"reason", reason ? reason : json_null()},
                              {0}};
    return members_add(json_object(), members);
}

static json_t *rates_to_json(const double *rates) {
    member members[WEIR_MEASURES + 1] = {{0}};
    for (weir_measure measure = 0; measure < WEIR_MEASURES; measure++)
        members[measure] = (member){measures[measure].key,
                                    rates[measure] > 0 ? json_real(rates[measure]) : json_null()};
    return members_add(json_object(), members);
}

json_t *check_to_json(const weir_device_report *report) {
    json_t *tests = json_array();
    for (uint32_t i = 0; i < report->test_count; i++)
        tests = list_add(tests, test_to_json(&report->tests[i]));
    const member members[] = {{"verdict", json_string(verdicts[report->outcome.verdict])},
                              {"tests", tests},
                              {"arcs", count_to_json(report->arcs)},
                              {"start_seconds", real_to_json(report->start_seconds)},
                              {"arcs_per_second", rates_to_json(report->rates)},
                              {"cpu_arcs_per_second", rates_to_json(report->cpu_rates)},
                              {0}};
    return members_add(json_object(), members);
}
