/* Reaching a verdict on a device, and remembering it. */
#include "verdict.h"

#include "checker.h"
#include "context.h"
#include "kept_file.h"
#include "store.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define LEAST_MEMORY (32 * MIB)
#define MOST_MEMORY (1024 * MIB)
#define HOST_MEMORY (2 * MIB) /* for the textbook */

/* An error may pass, as when another program had filled the device. A wrong answer is for ever. */
#define FAILURE_SECONDS (24 * 3600)

typedef struct remembered {
    double until; /* by time() */
    weir_device_report report;
} remembered;

/* Two cards of one model may differ in health. */
static uint64_t key_of(const weir_device_info *info) {
    char text[512];
    int length =
        snprintf(text, sizeof text, "check\n" WEIR_VERSION "\n%s\n%s\n%s\n%u %d %d", info->name,
                 info->platform, info->driver, info->card, info->doubles, info->denormals);
    return store_checksum(text, (size_t)length, sizeof(remembered));
}

static bool load(weir_context *context, const weir_device_info *info, remembered *found) {
    size_t size = 0;
    remembered *kept = kept_file_load(context, key_of(info), &size);
    bool holds = kept && size == sizeof *kept && kept->until > (double)time(NULL);
    *found = holds ? *kept : (remembered){0};
    free(kept);
    return holds;
}

static void save(weir_context *context, const weir_device_info *info, const remembered *kept) {
    kept_file_save(context, key_of(info), kept, sizeof *kept);
}

bool verdict_recall(weir_context *context, const weir_device_info *info,
                    weir_device_report *report) {
    remembered found;
    bool holds = load(context, info, &found);
    *report = found.report;
    return holds;
}

void verdict_remember(weir_context *context, const weir_device_info *info,
                      const weir_device_report *report, double seconds) {
    save(context, info, &(remembered){(double)time(NULL) + seconds, *report});
}

static weir_status examine(checker *checker, arena *lent, weir_error *error) {
    arena_charge(lent, checker->memory);
    TRY(arena_check(lent, error));
    TRY(check_known_answers(checker, error));
    return checker->report->outcome.verdict == WEIR_PASSED ? check_rates(checker, error) : WEIR_OK;
}

/* A driver may end the process, or hang it. So a failure is on record until the check has ended. */
weir_status verdict_reach(weir_context *context, uint32_t number, const weir_device_info *info,
                          weir_device_report *report, weir_error *error) {
    static const weir_device_report unfinished = {
        .outcome = {"the check", WEIR_FAILED, "it crashed, was killed or is still running"}};
    checker checker = {context, number, *info, .report = report,
                       .memory = MIN(budget_spare(context, HOST_MEMORY), MOST_MEMORY)};
    *report = (weir_device_report){0};
    if (info->unusable) {
        checker_note(&checker, "the driver", WEIR_SKIPPED, info->unusable);
        return WEIR_OK;
    }
    TRY(budget_require(context, LEAST_MEMORY, "checking a device", error));
    (void)snprintf(checker.stage, sizeof checker.stage, "checking opencl:%u", number);
    remembered before;
    (void)load(context, info, &before);
    verdict_remember(context, info, &unfinished, INFINITY);
    arena lent = {.context = context};
    weir_error failure;
    weir_status status = examine(&checker, &lent, &failure);
    arena_release(&lent);
    weir_verdict verdict = report->outcome.verdict;
    if (status == WEIR_OK || verdict == WEIR_WRONG)
        verdict_remember(context, info, report,
                         verdict == WEIR_FAILED ? FAILURE_SECONDS : INFINITY);
    else
        save(context, info, &before);
    return status == WEIR_OK ? WEIR_OK : fail_with(error, &failure);
}

weir_status weir_check_device(weir_context *context, uint32_t number, weir_device_report *report,
                              weir_error *error) {
    weir_device_info devices[WEIR_MAX_DEVICES];
    uint32_t count = 0;
    TRY(weir_list_devices(devices, &count, error));
    if (number >= count)
        return weir_fail(error, WEIR_DEVICE_FAILED,
                         "there is no device opencl:%u (weir devices lists them)", number);
    TRY(context_enter(context, error));
    return context_leave(context, verdict_reach(context, number, &devices[number], report, error));
}
