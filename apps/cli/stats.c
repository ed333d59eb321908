/* Measures a run, and writes the figures as JSON. */
#include "stats.h"

#include "clock.h"
#include "json.h"
#include "values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void measure_start(struct measurement *measured, weir_context *context) {
    weir_meter_start(measured->meter);
    *measured = (struct measurement){.meter = measured->meter,
                                     .import = measured->import,
                                     .running = true,
                                     .before = weir_context_stats(context),
                                     .start = clock_seconds()};
}

void measure_stop(struct measurement *measured, weir_context *context) {
    if (!measured->running)
        return;
    measured->running = false;
    measured->seconds = clock_seconds() - measured->start;
    measured->energy = weir_meter_read(measured->meter, NULL);
    measured->after = weir_context_stats(context);
    weir_meter_start(measured->meter);
}

/* The meter must have started then too. */
static struct side_work work_since(double start, const weir_stats *before, weir_meter *meter,
                                   weir_context *context) {
    weir_stats now = weir_context_stats(context);
    return (struct side_work){true, clock_seconds() - start, weir_meter_read(meter, NULL).joules,
                              now.file_bytes_read - before->file_bytes_read,
                              now.file_bytes_written - before->file_bytes_written};
}

void measure_import(struct measurement *measured, weir_context *context) {
    measured->import = work_since(measured->start, &measured->before, measured->meter, context);
}

void measure_writing(struct measurement *measured, weir_context *context) {
    measured->writing =
        work_since(measured->start + measured->seconds, &measured->after, measured->meter, context);
}

uint64_t measure_rounds(const struct measurement *measured) {
    return measured->after.rounds - measured->before.rounds;
}

/* Devices work only for an algorithm, so none had totals when measuring started. */
size_t measure_shares(const struct measurement *measured,
                      device_share shares[1 + WEIR_MAX_DEVICES]) {
    const weir_stats *before = &measured->before, *after = &measured->after;
    weir_device_stats cpu = {"cpu", .shards = after->shards - before->shards,
                             .arcs = after->arcs - before->arcs, .seconds = measured->seconds};
    size_t count = 1;
    for (unsigned number = 0; number < WEIR_MAX_DEVICES; number++) {
        const weir_device_stats *device = &after->devices[number];
        if (!device->used)
            continue;
        shares[count] = (device_share){"sim", device->simulated ? "sim" : "opencl", *device};
        if (!device->simulated)
            snprintf(shares[count].id, sizeof shares->id, "opencl:%u", number);
        count++;
        cpu.shards -= device->shards;
        cpu.arcs -= device->arcs;
    }
    *shares = (device_share){"cpu", "cpu", cpu};
    return count;
}

static json_t *shares_to_json(const struct measurement *measured) {
    device_share shares[1 + WEIR_MAX_DEVICES];
    size_t count = measure_shares(measured, shares);
    json_t *list = json_array();
    for (const device_share *share = shares; share < shares + count; share++) {
        const member members[] = {{"name", json_string(share->stats.name)},
                                  {"kind", json_string(share->kind)},
                                  {"device", json_string(share->id)},
                                  {"accelerator", json_boolean(share->stats.accelerator)},
                                  {"shares_memory", json_boolean(share->stats.shares_memory)},
                                  {"shards", count_to_json(share->stats.shards)},
                                  {"edges", count_to_json(share->stats.arcs)},
                                  {"seconds", real_to_json(share->stats.seconds)},
                                  {"bytes_sent", count_to_json(share->stats.bytes_sent)},
                                  {0}};
        list = list_add(list, members_add(json_object(), members));
    }
    return list;
}

/* Null without /proc. getrusage would not do: its peak includes the parent's from before exec. */
static json_t *peak_resident_bytes(void) {
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return json_null();
    char line[256];
    json_t *bytes = NULL;
    while (!bytes && fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0)
            bytes = count_to_json(1024 * strtoull(line + strlen(label), NULL, 10));
    fclose(status);
    return bytes ? bytes : json_null();
}

static json_t *joules_to_json(json_t *object, double joules, weir_energy_source source) {
    return members_add(object,
                       (const member[]){{"joules", real_to_json(joules)},
                                        {"source", json_string(weir_energy_source_name(source))},
                                        {0}});
}

static json_t *energy_to_json(const weir_energy *energy) {
    json_t *parts = json_array();
    for (const weir_energy_part *part = energy->parts; part < energy->parts + energy->part_count;
         part++)
        parts = list_add(parts, joules_to_json(json_pack("{s:s}", "name", part->name), part->joules,
                                               part->source));
    const member members[] = {{"parts", parts},
                              {"window_seconds", real_to_json(energy->window)},
                              {"note", energy->note ? json_string(energy->note) : json_null()},
                              {0}};
    return members_add(joules_to_json(json_object(), energy->joules, energy->source), members);
}

static json_t *side_work_to_json(const struct side_work *work) {
    return members_add(json_object(),
                       (const member[]){{"seconds", real_to_json(work->seconds)},
                                        {"joules", real_to_json(work->joules)},
                                        {"bytes_read", count_to_json(work->bytes_read)},
                                        {"bytes_written", count_to_json(work->bytes_written)},
                                        {0}});
}

weir_status measure_write(const struct measurement *measured, weir_output *output,
                          weir_error *error) {
    const weir_stats *before = &measured->before, *after = &measured->after;
    json_t *object = members_add(
        json_object(),
        (const member[]){
            {"seconds", real_to_json(measured->seconds)},
            {"iterations", count_to_json(measure_rounds(measured))},
            {"pull_rounds", count_to_json(after->pull_rounds - before->pull_rounds)},
            {"edges_processed", count_to_json(after->arcs - before->arcs)},
            {"bytes_read", count_to_json(after->bytes_read - before->bytes_read)},
            {"bytes_written", count_to_json(after->bytes_written - before->bytes_written)},
            {"peak_memory_bytes", peak_resident_bytes()},
            {"io", json_string(choice_name(io_choices, (int)after->io))},
            {"direct_io", json_boolean(after->direct_io)},
            {"simd", json_string(choice_name(simd_choices, (int)after->simd))},
            {"threads", count_to_json(after->threads)},
            {"devices", shares_to_json(measured)},
            {"energy", energy_to_json(&measured->energy)},
            {0}});
    if (measured->import.done)
        object = members_add(
            object, (const member[]){{"import", side_work_to_json(&measured->import)}, {0}});
    if (measured->writing.done)
        object = members_add(
            object, (const member[]){{"writing", side_work_to_json(&measured->writing)}, {0}});
    if (measured->has_residual)
        object =
            members_add(object, (const member[]){{"converged", json_boolean(measured->converged)},
                                                 {"residual", real_to_json(measured->residual)},
                                                 {0}});
    if (measured->simulation)
        object =
            members_add(object, (const member[]){{"sim", json_incref(measured->simulation)}, {0}});
    return output_json(output, object, error);
}
