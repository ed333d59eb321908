/* `weir devices`, and the devices' side of other commands. */
#include "devices.h"

#include "device_check.h"
#include "weir_sim.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *find_cache(char cache[PATH_MAX]) {
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    bool named = base && *base == '/';
    if (!named && !(home && *home == '/'))
        return NULL;
    int length =
        snprintf(cache, PATH_MAX, named ? "%s/weir" : "%s/.cache/weir", named ? base : home);
    return length < PATH_MAX ? cache : NULL;
}

void devices_configure(const option_value *given, weir_context_options *options,
                       char cache[PATH_MAX]) {
    setenv("POCL_SIGFPE_HANDLER", "0", 0); /* or PoCL would hide a division by zero */
    options->device = given[OPTION_DEVICE].given ? (weir_device_choice)given[OPTION_DEVICE].chosen
                                                 : WEIR_DEVICE_AUTO;
    options->device_number = (uint32_t)given[OPTION_DEVICE].integer;
    options->device_memory = given[OPTION_DEVICE_MEMORY].integer;
    options->kernel_cache = find_cache(cache);
}

void devices_note_shares(struct job *job) {
    const struct measurement *measured = &job->measured;
    device_share shares[1 + WEIR_MAX_DEVICES];
    size_t count = measure_shares(measured, shares);
    uint64_t arcs = measured->after.arcs - measured->before.arcs;
    if (count == 1 && job->options[OPTION_DEVICE].chosen >= WEIR_DEVICE_HYBRID)
        weir_tell(
            job->context, WEIR_SUMMARY,
            "the CPU did all the work: no round was dense enough to repay reading the shards, "
            "and a device takes other rounds only if it works alone and the whole job fits");
    for (const device_share *share = shares; count > 1 && share < shares + count; share++)
        weir_tell(job->context, WEIR_SUMMARY, "%s%s%s: %.1f%% of the arcs; %" PRIu64 " %s",
                  share->id, share > shares ? ", " : "", share > shares ? share->stats.name : "",
                  arcs > 0 ? 100 * (double)share->stats.arcs / (double)arcs : 0,
                  COUNTED(share->stats.shards, "visit to a shard", "visits to shards"));
}

static json_t *device_to_json(const weir_device_info *device, uint32_t number) {
    const member members[] = {
        {"device", json_sprintf("opencl:%" PRIu32, number)},
        {"kind", json_string("opencl")},
        {"name", json_string(device->name)},
        {"platform", json_string(device->platform)},
        {"driver", json_string(device->driver)},
        {"accelerator", json_boolean(device->accelerator)},
        {"compute_units", count_to_json(device->compute_units)},
        {"memory_bytes", count_to_json(device->memory)},
        {"largest_buffer_bytes", count_to_json(device->largest_buffer)},
        {"shares_memory", json_boolean(device->shares_memory)},
        {"doubles", json_boolean(device->doubles)},
        {"denormals", json_boolean(device->denormals)},
        {"card", json_sprintf("opencl:%" PRIu32, device->card)},
        {"unusable", device->unusable ? json_string(device->unusable) : json_null()},
        {0}};
    return members_add(json_object(), members);
}

/* From the report of a simulator that has run nothing. */
static weir_status describe_model(const char *name, weir_device_info *info, weir_error *error) {
    weir_sim *sim;
    json_t *report = NULL;
    TRY(weir_sim_open(&(weir_sim_options){.gpu = name}, &sim, error));
    weir_status status = weir_sim_report(sim, &report, error);
    weir_sim_close(sim);
    const json_t *model = json_object_get(json_object_get(report, "config"), "parameters");
    info->compute_units = (uint32_t)number_at(model, "sms");
    info->memory = (uint64_t)number_at(model, "dram_bytes");
    json_decref(report);
    return status;
}

static json_t *model_to_json(const char *name) {
    weir_device_info model;
    if (describe_model(name, &model, NULL) != WEIR_OK)
        return NULL;
    const member members[] = {{"device", json_sprintf("sim:%s", name)},
                              {"kind", json_string("sim")},
                              {"name", json_string(name)},
                              {"compute_units", count_to_json(model.compute_units)},
                              {"memory_bytes", count_to_json(model.memory)},
                              {0}};
    return members_add(json_object(), members);
}

static weir_status print_model(struct job *job, const char *name, weir_error *error) {
    weir_device_info model;
    TRY(describe_model(name, &model, error));
    return job_print(job, error, "sim:%-6sa simulated GPU, %" PRIu32 " SMs, %s of memory\n", name,
                     model.compute_units, size_spell(model.memory).text);
}

static json_t *cpu_to_json(const weir_stats *host) {
    const member cpu[] = {{"device", json_string("cpu")},
                          {"kind", json_string("cpu")},
                          {"name", json_string("cpu")},
                          {"threads", count_to_json(host->threads)},
                          {"simd", json_string(choice_name(simd_choices, (int)host->simd))},
                          {"memory_bytes", count_to_json(host->memory)},
                          {0}};
    return members_add(json_object(), cpu);
}

static weir_status print_device(struct job *job, const weir_device_info *device, uint32_t number,
                                weir_error *error) {
    TRY(job_print(job, error, "opencl:%-3" PRIu32 "%s (%s, driver %s)\n", number, device->name,
                  device->platform, device->driver));
    if (device->card != number)
        TRY(job_print(job, error, "%10sthe same card as opencl:%" PRIu32 "\n", "", device->card));
    if (device->unusable)
        return job_print(job, error, "%10scannot be used: %s\n", "", device->unusable);
    return job_print(job, error, "%10s%s, %" PRIu64 " compute %s, %s of %smemory%s%s\n", "",
                     device->accelerator ? "an accelerator" : "not an accelerator",
                     COUNTED(device->compute_units, "unit", "units"),
                     size_spell(device->memory).text, device->shares_memory ? "the host's " : "",
                     device->doubles ? "" : ", no doubles",
                     device->denormals ? "" : ", no denormal floats");
}

/* What a build lacks is worth a note, and the rest is still worth listing. */
static weir_status list_devices(struct job *job, weir_device_info *devices, uint32_t *count,
                                weir_error *error) {
    weir_status status = weir_list_devices(devices, count, error);
    if (status == WEIR_NOT_BUILT)
        weir_tell(job->context, WEIR_SUMMARY, "%s", error->message);
    else if (status != WEIR_OK)
        return status;
    else if (*count == 0 && !job->options[OPTION_JSON].given)
        weir_tell(job->context, WEIR_SUMMARY, "no OpenCL device was found");
    if (!weir_sim_gpu_name(0) && weir_sim_open(NULL, &(weir_sim *){NULL}, error) == WEIR_NOT_BUILT)
        weir_tell(job->context, WEIR_SUMMARY, "%s", error->message);
    return WEIR_OK;
}

/* With --json the entries gather in `list`, and otherwise each is printed when it is known. */
typedef struct listing {
    bool as_json;
    json_t *list;
    int unsound; /* the first device that has failed its check, or -1 */
} listing;

static weir_status show_device(struct job *job, const weir_device_info *device, uint32_t number,
                               listing *listing, weir_error *error) {
    const option_value *named = &job->options[OPTION_DEVICE];
    bool checks = job->options[OPTION_CHECK].given && !device->unusable &&
                  (named->chosen != WEIR_DEVICE_NUMBERED || named->integer == number);
    weir_device_report report = {0};
    /* First, so that a driver which ends the process has been named. */
    TRY(listing->as_json ? WEIR_OK : print_device(job, device, number, error));
    TRY(checks ? weir_check_device(job->context, number, &report, error) : WEIR_OK);
    console_clear(&job->console);
    if (report.outcome.verdict > WEIR_PASSED && listing->unsound < 0)
        listing->unsound = (int)number;
    if (!listing->as_json)
        return checks ? check_print(job, &report, error) : WEIR_OK;
    json_t *entry = device_to_json(device, number);
    if (checks)
        entry = members_add(entry, (member[]){{"check", check_to_json(&report)}, {0}});
    listing->list = list_add(listing->list, entry);
    return WEIR_OK;
}

static weir_status show_all(struct job *job, listing *listing, weir_error *error) {
    weir_device_info devices[WEIR_MAX_DEVICES];
    uint32_t count = 0;
    weir_stats host = weir_context_stats(job->context);
    bool checks = job->options[OPTION_CHECK].given;
    if (checks && job->options[OPTION_DEVICE].chosen == WEIR_DEVICE_SIM)
        return WRONG_USAGE(error, "--check is for the machine's OpenCL devices, not --device sim");
    TRY(checks ? weir_context_device(job->context, &(struct _cl_device_id *){NULL}, error)
               : WEIR_OK);
    TRY(list_devices(job, devices, &count, error));
    TRY(checks && !listing->as_json ? check_print_heading(job, error) : WEIR_OK);
    if (listing->as_json)
        listing->list = list_add(json_array(), cpu_to_json(&host));
    else
        TRY(job_print(job, error, "%-10s%" PRIu64 " %s, %s, a budget of %s\n", "cpu",
                      COUNTED(host.threads, "thread", "threads"),
                      choice_name(simd_choices, (int)host.simd), size_spell(host.memory).text));
    for (uint32_t number = 0; number < count; number++)
        TRY(show_device(job, &devices[number], number, listing, error));
    for (size_t number = 0; !checks && weir_sim_gpu_name(number); number++)
        if (listing->as_json)
            listing->list = list_add(listing->list, model_to_json(weir_sim_gpu_name(number)));
        else
            TRY(print_model(job, weir_sim_gpu_name(number), error));
    return listing->as_json ? output_json(job->output, json_incref(listing->list), error) : WEIR_OK;
}

weir_status command_devices(struct job *job, weir_error *error) {
    listing listing = {job->options[OPTION_JSON].given, .unsound = -1};
    weir_status status = show_all(job, &listing, error);
    json_decref(listing.list);
    if (status != WEIR_OK || listing.unsound < 0)
        return status;
    TRY(weir_output_commit(job->output, error)); /* the report matters most now */
    return weir_fail(error, WEIR_DEVICE_FAILED,
                     "opencl:%d did not pass its check, so --device auto will not use it",
                     listing.unsound);
}
