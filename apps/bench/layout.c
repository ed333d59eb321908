/* A benchmark's JSON, laid out for people: tables in a terminal, charts too on a page, and the
 * chart of throughput alone as a picture. */
#include "algorithms.h"
#include "bench.h"

#include <math.h>
#include <string.h>

enum { SERIES_OWN = 0, SERIES_PEER = REPORT_PLAIN_SERIES };

typedef struct chart {
    const char *title;
    report_field field;
} chart;

static const chart charts[] = {
    {"Throughput: edges a second, more is better", {"edges_per_second", "edges/s", UNIT_RATE}},
    {"Peak memory: less is better", {"peak_memory_bytes", "memory", UNIT_BYTES}},
    {"Energy of computing: edges a joule, more is better",
     {"edges_per_joule", "edges/J", UNIT_RATE}}};

static const report_field time_columns[] = {
    {"platform", "platform", UNIT_PLAIN},         {"answer", "answer", UNIT_PLAIN},
    {"prepare_seconds", "prepare", UNIT_SECONDS}, {"load_seconds", "load", UNIT_SECONDS},
    {"seconds", "compute", UNIT_SECONDS},         {"ratio", "÷ first", UNIT_RATE},
    {"total_seconds", "total", UNIT_SECONDS},     {"edges_per_second", "edges/s", UNIT_RATE}};

static const report_field cost_columns[] = {
    {"platform", "platform", UNIT_PLAIN},   {"peak_memory_bytes", "memory", UNIT_BYTES},
    {"bytes_read", "read", UNIT_BYTES},     {"disk_share", "disk", UNIT_SHARE},
    {"joules", "compute", UNIT_JOULES},     {"edges_per_joule", "edges/J", UNIT_RATE},
    {"total_joules", "total", UNIT_JOULES}, {"energy_source", "source", UNIT_PLAIN}};

static const report_field setting_columns[] = {{"platform", "platform", UNIT_PLAIN},
                                               {"budget_bytes", "budget", UNIT_BYTES},
                                               {"threads", "threads offered", UNIT_COUNT}};

/* NaN if it is not known. */
static double figure_at(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool is_at(const json_t *object, const char *key, const char *text) {
    return strcmp(text_at(object, key), text) == 0;
}

/* A new array. */
static json_t *rows_of(const json_t *results, algorithm algorithm) {
    json_t *rows = json_array(), *row;
    size_t place;
    json_array_foreach(json_object_get(results, "rows"), place, row) {
        if (is_at(row, "algorithm", algorithm_at(algorithm).name))
            json_array_append(rows, row);
    }
    return rows;
}

/* ---- Tables ---- */

/* Half the range of the runs follows the median, unless it is under one per cent. */
static void add_spreads(json_t *shown, const report_field *fields, size_t count) {
    for (const report_field *field = fields; field < fields + count; field++) {
        double least = 0, most = 0, median = figure_at(shown, field->key);
        json_unpack(shown, "{s:{s:[FF]}}", "spread", field->key, &least, &most);
        double spread = 50 * (most - least) / median;
        if (spread >= 1 && isfinite(spread))
            json_object_set_new(
                shown, field->key,
                json_sprintf("%s ±%.0f%%", report_spell(median, field->unit).text, spread));
    }
}

static bool is_simulated(const json_t *row) {
    return is_at(row, "energy_source", "simulated");
}

static const char *answer_of(const json_t *row) {
    if (!is_at(row, "status", "ok"))
        return text_at(row, "status");
    if (json_is_true(json_object_get(row, "correct")))
        return "right";
    bool judged = *text_at(row, "device") || !isnan(figure_at(row, "modularity"));
    return judged ? "unconfirmed" : "unchecked";
}

static json_t *show_row(json_t *row, const json_t *first) {
    json_t *shown = json_copy(row);
    double seconds = figure_at(row, "seconds"), ratio = seconds / figure_at(first, "seconds");
    json_object_set_new(shown, "answer", json_string(answer_of(row)));
    json_object_set_new(shown, "disk_share", json_real(figure_at(row, "disk_seconds") / seconds));
    if (seconds == 0) { /* for its clock */
        json_object_set_new(shown, "seconds", json_string("too short"));
        json_object_del(shown, "joules");
    } else if (isfinite(ratio) && is_simulated(row) == is_simulated(first)) {
        json_object_set_new(shown, "ratio", json_sprintf(ratio < 0.1 ? "%.2g" : "%.2f", ratio));
    }
    if (is_at(row, "input", "kept"))
        json_object_set_new(shown, "prepare_seconds", json_string("kept"));
    add_spreads(shown, time_columns, LENGTH(time_columns));
    add_spreads(shown, cost_columns, LENGTH(cost_columns));
    return shown;
}

static void warn_of_sources(report *report, const json_t *rows) {
    const char *first = "";
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *source = text_at(json_array_get(rows, i), "energy_source");
        if (*first && *source && strcmp(source, first) != 0) {
            report_paragraph(report,
                             "These joules are of different kinds, %s and %s, and cannot "
                             "be ranked against each other.",
                             first, source);
            return;
        }
        first = *first ? first : source;
    }
}

enum { SENTENCE = 2048 };

static void append(char sentence[SENTENCE], const char *separator, const char *words) {
    size_t length = strlen(sentence);
    snprintf(sentence + length, SENTENCE - length, "%s%s", length ? separator : "", words);
}

/* A peer is "right" only as far as it shows its answer. */
static void append_checks(char sentence[SENTENCE], const json_t *row) {
    const json_t *checked = json_object_get(row, "checked");
    append(sentence, "; in ", text_at(row, "platform"));
    for (size_t i = 0; i < json_array_size(checked); i++)
        append(sentence, i == 0 ? ": " : ", ", json_string_value(json_array_get(checked, i)));
}

/* As "sssp, degree order, parameter 8". */
static void append_choice(char sentence[SENTENCE], const char *separator, const json_t *choice) {
    char words[SENTENCE] = "", part[64];
    append(words, "", text_at(choice, "program"));
    snprintf(part, sizeof part, "%s order", text_at(choice, "order"));
    if (*text_at(choice, "order"))
        append(words, ", ", part);
    snprintf(part, sizeof part, "parameter %.0f", figure_at(choice, "tuned"));
    if (figure_at(choice, "tuned") > 0)
        append(words, ", ", part);
    append(sentence, separator, words);
}

static void add_choices(report *report, const json_t *row) {
    const json_t *others = json_object_get(row, "others");
    char taken[SENTENCE] = "", rest[SENTENCE] = "";
    if (!is_at(row, "status", "ok") ||
        (json_array_size(others) == 0 && isnan(figure_at(row, "tuned"))))
        return;
    append_choice(taken, "", row);
    for (size_t i = 0; i < json_array_size(others); i++) {
        const json_t *other = json_array_get(others, i);
        bool timed = !isnan(figure_at(other, "seconds")), done = is_at(other, "status", "ok");
        double seconds = figure_at(other, timed ? "seconds" : "trial_seconds");
        append_choice(rest, "; ", other);
        append(rest, ": ",
               done ? report_spell(seconds, UNIT_SECONDS).text : text_at(other, "status"));
        if (done && !timed)
            append(rest, " ", "in a trial");
    }
    report_paragraph(report, "%s: fastest with %s%s%s%s", text_at(row, "platform"), taken,
                     *rest ? " (" : "", rest, *rest ? ")" : "");
}

static void add_remarks(report *report, const json_t *rows) {
    char listed[SENTENCE] = "", checks[SENTENCE] = "";
    json_t *row;
    size_t place;
    json_array_foreach(rows, place, row) {
        const char *name = text_at(row, "platform");
        if (*text_at(row, "note"))
            report_paragraph(report, "%s: %s", name, text_at(row, "note"));
        if (!isnan(figure_at(row, "modularity")))
            report_paragraph(report, "%s: modularity %.4f", name, figure_at(row, "modularity"));
        add_choices(report, row);
        if (is_at(row, "status", "ok") && is_at(row, "input", "list"))
            append(listed, ", ", name);
        if (json_is_true(json_object_get(row, "correct")) && !*text_at(row, "device"))
            append_checks(checks, row);
    }
    if (*listed && is_at(json_array_get(rows, 0), "input", "file"))
        report_paragraph(report, "%s: timed from a clean list of the edges, not from the file",
                         listed);
    if (*checks)
        report_paragraph(report, "Checked in %s", checks);
}

static void add_tables(report *report, const json_t *results, algorithm algorithm) {
    json_t *rows = rows_of(results, algorithm), *shown = json_array(), *row;
    const json_t *first = json_array_get(rows, 0);
    size_t place, sources = json_array_size(json_object_get(results, "sources"));
    char heading[96];
    json_array_foreach(rows, place, row) {
        if (json_array_append_new(shown, show_row(row, first)) != 0)
            report_abandon(report);
    }
    if (takes_passes(algorithm))
        snprintf(heading, sizeof heading, "%s, passes: %.0f", algorithm_at(algorithm).title,
                 figure_at(results, "iterations"));
    else if (takes_samples(algorithm))
        snprintf(heading, sizeof heading, "%s, sampled sources: %.0f",
                 algorithm_at(algorithm).title, figure_at(results, "samples"));
    else if (is_search(algorithm))
        snprintf(heading, sizeof heading, "%s, mean over sources: %zu",
                 algorithm_at(algorithm).title, sources);
    else
        snprintf(heading, sizeof heading, "%s", algorithm_at(algorithm).title);
    if (first) {
        report_heading(report, heading);
        report_table(report, time_columns, LENGTH(time_columns), shown);
        if (!report_is_page(report))
            report_paragraph(report, "%s", "");
        report_table(report, cost_columns, LENGTH(cost_columns), shown);
        warn_of_sources(report, rows);
        add_remarks(report, rows);
    }
    json_decref(shown);
    json_decref(rows);
}

/* ---- Charts ---- */

static void add_bar(report *report, const chart *chart, const json_t *row, double most) {
    double value = figure_at(row, chart->field.key);
    bool simulated = is_simulated(row) && chart->field.unit == UNIT_RATE;
    bool names_source = simulated || strcmp(chart->field.key, "edges_per_joule") == 0;
    char figure[96], doubt[24] = "";
    if (!json_is_true(json_object_get(row, "correct")))
        snprintf(doubt, sizeof doubt, " (%s)", answer_of(row));
    snprintf(figure, sizeof figure, "%s %s%s%s", report_spell(value, chart->field.unit).text,
             names_source ? text_at(row, "energy_source") : "",
             is_at(row, "rank_rule", "converged") && chart->field.unit == UNIT_RATE
                 ? " (to convergence)"
                 : "",
             doubt);
    report_bar bar = {text_at(row, "platform"), .figure = figure};
    if (isnan(value))
        bar.figure = is_at(row, "status", "ok") ? "too short to tell" : text_at(row, "status");
    else
        bar.shares[*text_at(row, "device") ? SERIES_OWN : SERIES_PEER] = value / most;
    report_add_bar(report, &bar);
}

/* Each algorithm has its own scale. */
static void add_chart(report *report, const json_t *results, const chart *chart) {
    report_heading(report, chart->title);
    FOR_ALGORITHMS (algorithm) {
        json_t *rows = rows_of(results, algorithm), *row;
        double most = 0;
        size_t place;
        json_array_foreach(rows, place, row) most = fmax(most, figure_at(row, chart->field.key));
        if (json_array_size(rows) > 0)
            report_paragraph(report, "%s", algorithm_at(algorithm).title);
        json_array_foreach(rows, place, row) add_bar(report, chart, row, most);
        if (strcmp(chart->field.key, "edges_per_joule") == 0)
            warn_of_sources(report, rows);
        json_decref(rows);
    }
}

/* ---- The whole ---- */

static void add_setting(report *report, const json_t *results) {
    const json_t *machine = json_object_get(results, "machine");
    const json_t *graph = json_object_get(results, "graph"),
                 *devices = json_object_get(machine, "devices");
    double rate = figure_at(machine, "disk_bytes_per_second");
    report_paragraph(report, "The graph is %s, with %s vertices and %s edges.",
                     json_is_true(json_object_get(graph, "directed")) ? "directed" : "undirected",
                     report_spell(figure_at(graph, "vertices"), UNIT_COUNT).text,
                     report_spell(figure_at(graph, "edges"), UNIT_COUNT).text);
    report_paragraph(report, "The machine has %.0f CPUs (%s), %s of memory and %s.",
                     figure_at(machine, "cpus"), text_at(machine, "processor"),
                     report_spell(figure_at(machine, "memory_bytes"), UNIT_BYTES).text,
                     text_at(machine, "system"));
    if (!isnan(rate))
        report_paragraph(report, "Its disk reads %s a second.",
                         report_spell(rate, UNIT_BYTES).text);
    for (size_t i = 0; i < json_array_size(devices); i++)
        report_paragraph(report, "weir used the device %s.",
                         json_string_value(json_array_get(devices, i)));
}

/* Each algorithm has a row for every platform. */
static void add_platforms(report *report, const json_t *results) {
    const char *first = text_at(json_array_get(json_object_get(results, "rows"), 0), "algorithm");
    json_t *rows = rows_of(results, algorithm_find(first));
    report_table(report, setting_columns, LENGTH(setting_columns), rows);
    json_decref(rows);
}

static void add_method(report *report, const json_t *results) {
    const json_t *graph = json_object_get(results, "graph");
    const json_t *machine = json_object_get(results, "machine");
    const json_t *estimate = json_object_get(machine, "energy_estimate");
    report_heading(report, "Method");
    add_platforms(report, results);
    report_paragraph(
        report,
        "Figures are medians of %.0f run%s, ± half their range. weir %s reads from disk "
        "while it computes, and \"disk\" is the share of that time which its bytes take "
        "at the disk's rate. Memory and bytes read from disk are those of a whole process. On "
        "every platform, the total joules are those of preparing and of that whole process, whose "
        "start the total time leaves out, and "
        "the joules of computing are that process's mean power for its compute time. weir's "
        "answers are compared at every vertex with a run of its library on the CPU, and are right "
        "if a peer agrees.",
        figure_at(results, "runs"), figure_at(results, "runs") == 1 ? "" : "s",
        text_at(machine, "weir"));
    report_paragraph(
        report, "All are credited with the same edges: the arcs for each pass, "
                "the edges that a search reaches, and otherwise every edge, once for each sample.");
    if (figure_at(graph, "peer_vertices") > figure_at(graph, "vertices"))
        report_paragraph(report,
                         "In file order peers get the graph's own ids, and so see %s vertices.",
                         report_spell(figure_at(graph, "peer_vertices"), UNIT_COUNT).text);
    if (*text_at(machine, "energy_note"))
        report_paragraph(report,
                         "Here %s. An estimate takes %g W for a busy thread, %g W for a busy GPU "
                         "and %g J for a GB read (--energy).",
                         text_at(machine, "energy_note"), figure_at(estimate, "cpu_watts"),
                         figure_at(estimate, "gpu_watts"),
                         figure_at(estimate, "read_joules_per_gb"));
}

static void compose_whole(report *report, const void *results) {
    add_setting(report, results);
    for (size_t i = 0; i < LENGTH(charts) && report_is_page(report); i++)
        add_chart(report, results, &charts[i]);
    FOR_ALGORITHMS (algorithm)
        add_tables(report, results, algorithm);
    add_method(report, results);
}

static void compose_picture(report *report, const void *results) {
    add_chart(report, results, charts);
}

weir_status bench_write(report_medium medium, const json_t *results, char **text,
                        weir_error *error) {
    char title[1024];
    snprintf(title, sizeof title, "Benchmark of %s",
             text_at(json_object_get(results, "graph"), "name"));
    return report_write(medium, title, medium == REPORT_PICTURE ? compose_picture : compose_whole,
                        results, text, error);
}
