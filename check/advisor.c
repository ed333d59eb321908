/* What WEIR_DEVICE_AUTO decides by. Each cost is paid only when the work has grown long enough to
 * repay it: loading the drivers, checking a device, starting it and sending it a graph. The work of
 * earlier jobs on the context counts too, so that many short searches come to use a GPU, having
 * lost at most what starting it costs. */
#include "context.h"
#include "devices.h"
#include "fail.h"
#include "kept_file.h"
#include "verdict.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Seconds of the CPU's work that justify loading the drivers, a check, and one that is forgotten
 * with the process. */
#define WORTH_LOOKING 0.5
#define WORTH_CHECKING 2
#define WORTH_CHECKING_AGAIN 60

#define LEAST_GAIN 0.1 /* of a job's time; the rates are no better than that */

/* About what a device needs: for each vertex, and for each arc of a search. */
#define DEVICE_VERTEX_BYTES 24.0
#define DEVICE_ARC_BYTES 8

/* Arcs a second on one thread, rounded from docs/performance.md, until a check has measured them.
 */
static const double usual_rates[WEIR_MEASURES] = {5e8, 5e8, 1.5e9, 6e7, 1e9};

typedef struct candidate {
    weir_device_info info;
    bool judged, started;
    weir_device_report report;
    const weir_graph *graph; /* that it was last given; only compared */
    double forgone;          /* seconds that it would have saved since */
} candidate;

typedef struct advisor_state {
    advisor advisor;
    double worked; /* seconds of the CPU's, by the usual rates, in all jobs so far and this one */
    bool looked;
    uint32_t count;
    candidate candidates[WEIR_MAX_DEVICES];
} advisor_state;

/* Listing the platforms loads every driver, and one for the CPU brings a whole compiler with it. */
static bool may_have_accelerator(void) {
    glob_t found;
    int code = glob("/dev/{nvidiactl,kfd,dri/renderD*,dxg,mali*,kgsl-3d0}",
                    GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    if (code == 0)
        globfree(&found);
    return code == 0;
}

static void look(weir_context *context, advisor_state *state) {
    weir_device_info devices[WEIR_MAX_DEVICES];
    weir_error failure;
    state->looked = true;
    if (may_have_accelerator() && weir_list_devices(devices, &state->count, &failure) != WEIR_OK)
        weir_tell(context, WEIR_WARNING, "%s", failure.message);
    for (uint32_t number = 0; number < state->count; number++)
        state->candidates[number].info = devices[number];
}

static const char *lack_of(const weir_device_info *info, const job_outline *job) {
    return info->unusable                   ? info->unusable
           : !info->accelerator             ? "it is the CPU itself"
           : job->doubles && !info->doubles ? "it has no doubles"
                                            : NULL;
}

/* Leaves the candidate unjudged, and says why, if it is too soon or the check cannot be made. */
static weir_status judge(weir_context *context, advisor_state *state, uint32_t number,
                         const char *label, weir_error *error) {
    candidate *one = &state->candidates[number];
    if (one->judged || (one->judged = verdict_recall(context, &one->info, &one->report)))
        return WEIR_OK;
    if (state->worked <
        (kept_folder_is_writable(context) ? WORTH_CHECKING : WORTH_CHECKING_AGAIN)) {
        weir_tell(context, WEIR_DETAIL,
                  "auto leaves out %s: the job is too short to repay checking it (weir devices "
                  "--check does that)",
                  label);
        return WEIR_OK;
    }
    weir_error failure;
    weir_tell(context, WEIR_SUMMARY, "checking %s before its first use", label);
    weir_status status = verdict_reach(context, number, &one->info, &one->report, &failure);
    one->judged = status == WEIR_OK;
    if (status != WEIR_OK && status != WEIR_CANCELLED)
        weir_tell(context, WEIR_SUMMARY, "auto leaves out %s, which cannot be checked: %s", label,
                  failure.message);
    return status == WEIR_CANCELLED ? fail_with(error, &failure) : WEIR_OK;
}

typedef struct forecast {
    double alone, helped; /* seconds: of the CPU, and with the device once that is ready */
    double readying;
} forecast;

static double room_of(const weir_context *context, const weir_device_info *info) {
    uint64_t most = context->options.device_memory ? context->options.device_memory : UINT64_MAX;
    return (double)MIN(most,
                       info->shares_memory ? context->options.memory / 2 : info->memory / 8 * 7);
}

/* Passes are shared, so their rates add up. A search goes to a device whole, if its lists fit. The
 * rates were measured on a graph with hubs, and say nothing of the many small rounds of others. */
static forecast foresee(const weir_context *context, const candidate *one, const job_outline *job) {
    const weir_graph_info *graph = weir_graph_describe(job->graph);
    const weir_device_report *report = &one->report;
    double arcs = (double)graph->arcs, rate = report->rates[job->measure];
    double cpu = report->cpu_rates[job->measure] * context->options.threads / report->threads;
    double room = room_of(context, &one->info) - DEVICE_VERTEX_BYTES * graph->vertices;
    double sending = arcs / report->rates[WEIR_SENDING_LISTS];
    if (job->measure == WEIR_RESIDENT_PASS) {
        double kept = fmax(fmin(room / (double)graph->tile_bytes, 1), 0);
        double link =
            report->rates[WEIR_STREAMED_PASS] > 0 ? report->rates[WEIR_STREAMED_PASS] : rate;
        rate = cpu + 1 / (kept / rate + (1 - kept) / link);
        sending = kept * arcs / link;
    } else if (graph->order != WEIR_ORDER_DEGREE || arcs * DEVICE_ARC_BYTES > room) {
        rate = 0;
    }
    return (forecast){arcs * job->passes / cpu, arcs * job->passes / rate,
                      (one->started ? 0 : report->start_seconds) +
                          (one->graph == job->graph ? 0 : sending)};
}

static weir_status weigh(weir_context *context, advisor_state *state, const job_outline *job,
                         uint32_t number, double *saving, weir_error *error) {
    candidate *one = &state->candidates[number];
    const weir_device_test *outcome = &one->report.outcome;
    char label[160];
    (void)snprintf(label, sizeof label, "opencl:%u (%s)", number, one->info.name);
    if (lack_of(&one->info, job)) {
        weir_tell(context, WEIR_DETAIL, "auto leaves out %s: %s", label, lack_of(&one->info, job));
        return WEIR_OK;
    }
    TRY(judge(context, state, number, label, error));
    if (one->judged && outcome->verdict != WEIR_PASSED)
        weir_tell(context, WEIR_SUMMARY,
                  "auto leaves out %s, which failed its check (weir devices --check repeats it): "
                  "%s: %s",
                  label, outcome->name, outcome->reason);
    if (!one->judged || outcome->verdict != WEIR_PASSED)
        return WEIR_OK;
    forecast times = foresee(context, one, job);
    if (!(times.helped < (1 - LEAST_GAIN) * times.alone)) {
        weir_tell(context, WEIR_DETAIL, "auto leaves out %s: it would not speed %s up", label,
                  job->name);
        return WEIR_OK;
    }
    weir_tell(context, WEIR_DETAIL,
              "auto expects %s to take %.3g s on the CPU, and with %s %.3g s after %.3g s to start",
              job->name, times.alone, label, times.helped, times.readying);
    one->forgone += times.alone - times.helped;
    if (one->forgone > times.readying) {
        *saving = times.alone - times.helped;
        one->forgone = 0;
        one->started = true;
        one->graph = job->graph;
    }
    return WEIR_OK;
}

static weir_status advise(weir_context *context, const job_outline *job,
                          double savings[WEIR_MAX_DEVICES], weir_error *error) {
    advisor_state *state = (advisor_state *)context->advisor;
    double seconds = (double)weir_graph_describe(job->graph)->arcs * job->passes /
                     usual_rates[job->measure] / context->options.threads;
    state->worked += seconds;
    if (state->worked < WORTH_LOOKING || seconds == 0) {
        weir_tell(context, WEIR_DETAIL,
                  "auto looks for no device: %s should take the CPU less time than one takes to "
                  "start",
                  job->name);
        return WEIR_OK;
    }
    if (!state->looked)
        look(context, state);
    if (state->count == 0)
        weir_tell(context, WEIR_DETAIL, "auto found no accelerator with an OpenCL driver");
    for (uint32_t number = 0; number < state->count; number++)
        TRY(weigh(context, state, job, number, &savings[number], error));
    return WEIR_OK;
}

/* The engine cannot name what runs on the engine, so a context is given its advisor from here. */
weir_status weir_context_create(const weir_context_options *options, weir_context **context,
                                weir_error *error) {
    TRY(context_create(options, context, error));
    if ((*context)->options.device != WEIR_DEVICE_AUTO)
        return WEIR_OK;
    advisor_state *state = calloc(1, sizeof *state);
    if (!state) {
        weir_context_free(*context);
        *context = NULL;
        return fail_allocation(error);
    }
    state->advisor.advise = advise;
    (*context)->advisor = &state->advisor;
    return WEIR_OK;
}
