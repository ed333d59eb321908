/* The sections of a simulation's report, in order. A terminal gets no plots and fewer columns. */
#include "simulation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const state_keys[STATES] = {"fully_active", "partial_active", "idle",
                                               "memory_stall", "core_stall"};
const char *const state_names[STATES] = {"fully active", "partial active", "idle", "memory stall",
                                         "core stall"};

static const char *const state_meanings[STATES] = {
    "A scheduler issued an instruction for all 32 lanes.", "It issued one for fewer lanes.",
    "It had no warp, or all were starting or at a barrier.",
    "A warp waited for memory, and none could issue.",
    "Warps waited only for a busy unit or its result."};

static const report_field run_fields[] = {{"cycles", "cycles", UNIT_COUNT},
                                          {"warp_instructions", "warp instructions", UNIT_COUNT},
                                          {"occupancy", "occupancy", UNIT_SHARE},
                                          {"lane_use", "lane use", UNIT_SHARE},
                                          {"memory_cycles", "memory cycles", UNIT_COUNT},
                                          {"coalescing", "coalescing", UNIT_SHARE},
                                          {"l1_miss_rate", "L1 miss rate", UNIT_SHARE},
                                          {"l2_miss_rate", "L2 miss rate", UNIT_SHARE},
                                          {"load_latency", "load latency, cycles", UNIT_COUNT},
                                          {"latency_divergence", "latency divergence", UNIT_COUNT},
                                          {"dram_bytes", "DRAM traffic", UNIT_BYTES},
                                          {"row_hit_rate", "DRAM row hits", UNIT_SHARE},
                                          {"link_bytes", "link traffic", UNIT_BYTES},
                                          {"pageable_bytes", "pageable traffic", UNIT_BYTES},
                                          {"link_seconds", "time on the link", UNIT_SECONDS},
                                          {"transfers", "transfers", UNIT_COUNT},
                                          {"launches", "launches", UNIT_COUNT}};

enum { TERMINAL_KERNEL_FIELDS = 7 };
static const report_field kernel_fields[] = {
    {"name", "kernel", UNIT_PLAIN},           {"launches", "launches", UNIT_COUNT},
    {"occupancy", "occupancy", UNIT_SHARE},   {"lane_use", "lane use", UNIT_SHARE},
    {"coalescing", "coalescing", UNIT_SHARE}, {"l1_miss_rate", "L1 miss", UNIT_SHARE},
    {"l2_miss_rate", "L2 miss", UNIT_SHARE},  {"load_latency", "load latency", UNIT_COUNT},
    {"registers", "registers", UNIT_COUNT},   {"occupancy_limit", "limited by", UNIT_PLAIN},
    {"joules", "energy", UNIT_JOULES}};

static const report_field design_fields[] = {{"l1_miss_rate", "L1 miss", UNIT_SHARE},
                                             {"l2_miss_rate", "L2 miss", UNIT_SHARE},
                                             {"memory_cycles", "memory cycles", UNIT_COUNT},
                                             {"cycles", "cycles", UNIT_COUNT}};

static const report_field time_fields[] = {{"kernels", "kernels", UNIT_SECONDS},
                                           {"copies", "copies in DRAM", UNIT_SECONDS},
                                           {"transfers", "transfers", UNIT_SECONDS},
                                           {"launch_delays", "launch delays", UNIT_SECONDS},
                                           {"transfer_delays", "transfer delays", UNIT_SECONDS}};

static const report_field energy_fields[] = {
    {"front_end", "front end", UNIT_JOULES}, {"lanes", "lanes", UNIT_JOULES},
    {"registers", "registers", UNIT_JOULES}, {"caches", "caches", UNIT_JOULES},
    {"dram", "DRAM", UNIT_JOULES},           {"link", "link", UNIT_JOULES},
    {"static", "static", UNIT_JOULES}};

static report_number spell_at(const json_t *object, const char *key, report_unit unit) {
    return report_spell(number_at(object, key), unit);
}

static json_t *parameters_of(const json_t *run) {
    return json_object_get(json_object_get(run, "config"), "parameters");
}

static double share_of_state(const json_t *figures, size_t state) {
    const json_t *states = json_object_get(figures, "states");
    double all = 0;
    for (size_t other = 0; other < STATES; other++)
        all += number_at(states, state_keys[other]);
    return all > 0 ? number_at(states, state_keys[state]) / all : 0;
}

static void add_opening(report *report, const json_t *run) {
    double share = number_at(run, "share_simulated");
    report_paragraph(report,
                     "Every figure is simulated, by the %s model, for %s SMs with %s schedulers "
                     "each at %s MHz.",
                     text_at(run, "model"), spell_at(run, "sms", UNIT_COUNT).text,
                     spell_at(run, "schedulers", UNIT_COUNT).text,
                     spell_at(run, "clock_mhz", UNIT_PLAIN).text);
    const json_t *graph = json_object_get(run, "graph"),
                 *error = json_object_get(run, "hardware_error");
    report_paragraph(report,
                     "On %s published measurements of simple kernels on V100, A100 and H100 cards, "
                     "the cycle model is off by a factor of %.2f at the median and %.2f at worst. "
                     "None is of random gathers or atomics.",
                     spell_at(error, "measurements", UNIT_COUNT).text, number_at(error, "median"),
                     number_at(error, "worst"));
    if (graph)
        report_paragraph(report, "The graph has %s vertices and %s arcs.",
                         spell_at(graph, "vertices", UNIT_COUNT).text,
                         spell_at(graph, "arcs", UNIT_COUNT).text);
    if (number_at(run, "share_unfilled") > 0.5)
        report_paragraph(report,
                         "The %s is too small to fill this GPU: %s of the time goes to delays, or "
                         "to launches that leave it more than half empty. A larger one may behave "
                         "differently.",
                         graph ? "graph" : "work",
                         spell_at(run, "share_unfilled", UNIT_SHARE).text);
    if (share < 1)
        report_paragraph(report,
                         "The figures cover %s of the run's arcs; the rest stayed on the CPU.",
                         report_spell(share, UNIT_SHARE).text);
    if (number_at(run, "warp_instructions") > 0 && number_at(run, "share_timed") < 1)
        report_paragraph(
            report,
            "The figures are extrapolated from a sample of %s of the warp instructions, and "
            "the cycles have an estimated error of %s.",
            spell_at(run, "share_timed", UNIT_SHARE).text,
            spell_at(run, "cycles_error", UNIT_SHARE).text);
}

static void add_states(report *report, const json_t *run) {
    report_heading(report, "Where the schedulers' cycles went");
    for (size_t state = 0; state < STATES; state++) {
        report_number figure = report_spell(share_of_state(run, state), UNIT_SHARE);
        report_bar bar = {state_names[state], .figure = figure.text,
                          .note = report_is_page(report) ? state_meanings[state] : NULL};
        bar.shares[state] = share_of_state(run, state);
        report_add_bar(report, &bar);
    }
    report_paragraph(report, "Main cause: %s", text_at(run, "main_cause"));
    report_heading(report, "The run");
    report_facts(report, run_fields, LENGTH(run_fields), run);
}

static void add_kernels(report *report, const json_t *kernels) {
    report_heading(report, "Each kernel's states");
    report_legend(report, state_names, STATES);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        char figure[sizeof(report_number) + sizeof " cycles"];
        snprintf(figure, sizeof figure, "%s cycles", spell_at(kernel, "cycles", UNIT_COUNT).text);
        report_bar bar = {text_at(kernel, "name"), .figure = figure,
                          .note = text_at(kernel, "main_cause")};
        for (size_t state = 0; state < STATES; state++)
            bar.shares[state] = share_of_state(kernel, state);
        report_add_bar(report, &bar);
    }
    report_heading(report, "Each kernel's figures");
    report_table(report, kernel_fields,
                 report_is_page(report) ? LENGTH(kernel_fields) : TERMINAL_KERNEL_FIELDS, kernels);
}

static void add_timeline(report *report, const json_t *run) {
    const json_t *timeline = json_object_get(run, "timeline");
    const json_t *series[STATES];
    for (size_t state = 0; state < STATES; state++)
        series[state] = json_object_get(json_object_get(timeline, "states"), state_keys[state]);
    double cycles = (double)json_array_size(*series) * number_at(timeline, "interval_cycles");
    report_axis time = {"simulated time in kernels", UNIT_SECONDS,
                        cycles / (1e6 * number_at(run, "clock_mhz"))};
    report_heading(report, "Timeline");
    report_legend(report, state_names, STATES);
    report_stack(report, "The whole GPU: each state's share", time, series, STATES);
    report_strips(report, "Each SM: its largest state", time, json_object_get(run, "per_sm"),
                  "timeline");
}

static void add_curves(report *report, const json_t *run) {
    static const struct {
        const char *key, *size, *title;
    } caches[] = {{"l1", "l1_bytes", "L1 of each SM"}, {"l2", "l2_bytes", "L2"}};
    const json_t *curves = json_object_get(run, "curves");
    report_heading(report, "Miss rate by cache size");
    report_paragraph(report,
                     curves ? "Estimated from stack distances, for LRU caches. A dashed line marks "
                              "this GPU's own size."
                            : "These curves need stack distances, which a sample does not give, "
                              "nor kernels that wait for each other.");
    for (size_t i = 0; i < LENGTH(caches); i++)
        report_add_curve(report, &(report_curve){caches[i].title,
                                                 json_object_get(curves, caches[i].key),
                                                 {"bytes", "cache size", UNIT_BYTES},
                                                 {"miss_rate", "miss rate", UNIT_SHARE},
                                                 number_at(parameters_of(run), caches[i].size)});
}

/* A heading with the total of a quantity, and a bar for each of its parts. */
static void add_parts(report *report, const char *quantity, double total, const json_t *parts,
                      const report_field *fields, size_t count) {
    char heading[sizeof(report_number) + 32];
    snprintf(heading, sizeof heading, "Simulated %s: %s", quantity,
             report_spell(total, fields->unit).text);
    report_heading(report, heading);
    for (const report_field *field = fields; field < fields + count; field++) {
        report_number figure = spell_at(parts, field->key, field->unit);
        report_bar bar = {field->label, .figure = figure.text};
        bar.shares[REPORT_PLAIN_SERIES] = total > 0 ? number_at(parts, field->key) / total : 0;
        report_add_bar(report, &bar);
    }
}

/* A field for each of the parameters in an object, up to `most`. Returns how many. */
static size_t list_parameters(json_t *parameters, report_field *fields, size_t most) {
    size_t count = 0;
    const char *key;
    const json_t *value;
    json_object_foreach(parameters, key, value) {
        const char *unit = strrchr(key, '_');
        if (count < most && (json_is_number(value) || json_is_string(value)))
            fields[count++] = (report_field){
                key, key, unit && strcmp(unit, "_bytes") == 0 ? UNIT_BYTES : UNIT_PLAIN};
    }
    return count;
}

static void add_sweep(report *report, const json_t *sweep) {
    report_field fields[REPORT_FIELDS];
    size_t count = list_parameters(json_object_get(json_array_get(sweep, 0), "settings"), fields,
                                   REPORT_FIELDS - LENGTH(design_fields));
    memcpy(fields + count, design_fields, sizeof design_fields);
    json_t *rows = json_deep_copy(sweep);
    for (size_t i = 0; i < json_array_size(sweep); i++)
        if (json_object_update(json_array_get(rows, i),
                               json_object_get(json_array_get(sweep, i), "settings")) != 0)
            report_abandon(report);
    report_heading(report, "Cache designs, estimated from one execution");
    report_table(report, fields, count + LENGTH(design_fields), rows);
    json_decref(rows);
}

static void add_parameters(report *report, const json_t *run) {
    report_field fields[REPORT_FIELDS];
    size_t count = list_parameters(parameters_of(run), fields, REPORT_FIELDS);
    report_heading(report, "The model's parameters");
    report_facts(report, fields, count, parameters_of(run));
}

static void add_sections(report *report, const void *run) {
    const json_t *kernels = json_object_get(run, "kernels"), *sweep = json_object_get(run, "sweep");
    if (json_array_size(kernels) == 0) {
        report_paragraph(report, "No kernel ran, so nothing was simulated: all the work stayed on "
                                 "the CPU.");
        return;
    }
    add_opening(report, run);
    add_parts(report, "time", number_at(run, "seconds"), json_object_get(run, "time"), time_fields,
              LENGTH(time_fields));
    add_states(report, run);
    add_kernels(report, kernels);
    if (report_is_page(report)) {
        add_timeline(report, run);
        add_curves(report, run);
    }
    add_parts(report, "energy", number_at(run, "joules"), json_object_get(run, "energy"),
              energy_fields, LENGTH(energy_fields));
    if (sweep)
        add_sweep(report, sweep);
    if (report_is_page(report))
        add_parameters(report, run);
}

weir_status simulation_write(report_medium medium, const char *subject, const json_t *simulation,
                             char **text, weir_error *error) {
    char title[1024];
    snprintf(title, sizeof title, "%.800s on a simulated %.100s", subject,
             text_at(simulation, "gpu"));
    return report_write(medium, title, add_sections, simulation, text, error);
}
