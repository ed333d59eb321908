/* A study's result for people: a table and the five states of each workload's variants, or for a
 * survey, of all its workloads together. */
#include "simulation.h"
#include "study.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const report_field simulated_fields[] = {
    {"cycles", "cycles", UNIT_COUNT},        {"speedup", "speed-up", UNIT_PLAIN},
    {"lane_use", "lane use", UNIT_SHARE},    {"l1_miss_rate", "L1 miss", UNIT_SHARE},
    {"l2_miss_rate", "L2 miss", UNIT_SHARE}, {"joules", "energy", UNIT_JOULES},
    {"correct", "correct", UNIT_PLAIN}};

static const report_field real_fields[] = {{"kernel_seconds", "time", UNIT_SECONDS},
                                           {"speedup", "speed-up", UNIT_PLAIN},
                                           {"correct", "correct", UNIT_PLAIN}};

typedef struct section {
    const study *study;
    bool simulated;
    report_field label; /* what tells its rows apart */
    json_t *rows;
} section;

static bool any_has(const json_t *rows, const char *key) {
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_object_get(json_array_get(rows, i), key))
            return true;
    return false;
}

/* A terminal has no room for the study's own columns beside the others. */
static void add_tables(report *report, const section *section) {
    report_field fields[1 + LENGTH(simulated_fields) + MOST_COLUMNS] = {section->label};
    const report_field *common = section->simulated ? simulated_fields : real_fields;
    size_t count = 1;
    for (size_t i = 0; i < (section->simulated ? LENGTH(simulated_fields) : LENGTH(real_fields));
         i++)
        if (!section->study->surveys || strcmp(common[i].key, "speedup") != 0)
            fields[count++] = common[i];
    if (section->simulated && !report_is_page(report)) {
        report_table(report, fields, count, section->rows);
        count = 1;
    }
    const study_column *columns = section->study->columns;
    for (size_t i = 0; i < MOST_COLUMNS && columns[i].field.key; i++)
        if (any_has(section->rows, columns[i].field.key))
            fields[count++] = columns[i].field;
    if (count > 1)
        report_table(report, fields, count, section->rows);
}

/* Variants' bars are as long as their cycles, so that a gain shows as a shorter one. */
static void add_states(report *report, const section *section) {
    double longest = 1;
    size_t index;
    json_t *row;
    json_array_foreach(section->rows, index, row) {
        double cycles = number_at(row, "cycles");
        longest = cycles > longest ? cycles : longest;
    }
    report_legend(report, state_names, STATES);
    json_array_foreach(section->rows, index, row) {
        double cycles = number_at(row, "cycles");
        double whole = number_at(row, "sms") * number_at(row, "schedulers") *
                       (section->study->surveys && cycles > 0 ? cycles : longest);
        report_number figure = report_spell(cycles, UNIT_COUNT);
        report_bar bar = {text_at(row, section->label.key), .figure = figure.text};
        if (section->study->surveys || report_is_page(report))
            bar.note =
                cycles > 0 ? text_at(row, "main_cause") : "No round was dense: no kernel ran.";
        const char *key;
        json_t *state;
        size_t series = 0;
        json_object_foreach(json_object_get(row, "states"), key, state) {
            bar.shares[series++] = json_number_value(state) / whole;
        }
        report_add_bar(report, &bar);
    }
}

/* Ratios are shown to two places. */
static void add_row(report *report, section *section, json_t *row) {
    json_t *shown = json_copy(row), *speedup = json_object_get(row, "speedup");
    const char *key;
    json_t *value;
    json_object_foreach(row, key, value) {
        if (json_is_real(value) && json_real_value(value) > 1)
            json_object_set_new(shown, key, json_real(round(100 * json_real_value(value)) / 100));
    }
    if (json_is_number(speedup))
        json_object_set_new(shown, "speedup", json_sprintf("%5.2f×", json_number_value(speedup)));
    if (json_array_append_new(section->rows, shown) != 0)
        report_abandon(report);
}

static void add_sections(report *report, const void *result) {
    const json_t *rows = json_object_get(result, "rows");
    const study *study = study_find(text_at(result, "study"));
    const char *label = study->surveys ? "workload" : "variant";
    section section = {study, json_is_true(json_object_get(result, "simulated")),
                       (report_field){label, label, UNIT_PLAIN}, json_array()};
    report_paragraph(report, "%s", study->idea);
    report_paragraph(report,
                     section.simulated
                         ? "Every figure is simulated. Cycles and energy are the kernels' own."
                         : "Times are measured, in one run of the kernels.");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i), *next = json_array_get(rows, i + 1);
        add_row(report, &section, row);
        if (next &&
            (study->surveys || strcmp(text_at(row, "workload"), text_at(next, "workload")) == 0))
            continue;
        char heading[1024];
        snprintf(heading, sizeof heading, "%s%s%s", text_at(row, "workload"),
                 *text_at(row, "input") ? ": " : "", text_at(row, "input"));
        report_heading(report, study->surveys ? "Every workload" : heading);
        add_tables(report, &section);
        if (section.simulated)
            add_states(report, &section);
        json_array_clear(section.rows);
    }
    json_decref(section.rows);
}

weir_status study_write(report_medium medium, const json_t *result, char **text,
                        weir_error *error) {
    char title[512];
    snprintf(title, sizeof title, "The study %s, on %s", text_at(result, "study"),
             text_at(result, "device"));
    return report_write(medium, title, add_sections, result, text, error);
}
