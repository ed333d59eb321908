/* Sums a benchmark up as JSON: the machine, the graph, and medians and spreads for each row. */
#include "contest.h"

#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DISK_BLOCK (16 << 20)
#define DISK_BLOCKS 128
#define NEARLY 0.99 /* of the best modularity */

static const char *const outcome_names[] = {"ok",    "failed",     "timed out", "out of memory",
                                            "wrong", "unsupported"};
static const char *const measure_names[MEASURES] = {
    "seconds", "load_seconds", "peak_memory_bytes", "bytes_read", "joules", "process_joules"};

/* Bytes that are not UTF-8, or cannot be shown, become question marks. */
static json_t *text(const char *bytes) {
    char *copy = strdup(bytes ? bytes : "");
    for (char *next = copy; next && *next; next++) {
        size_t length = weir_printable_character(next, strlen(next));
        if (length == 0)
            *next = *next == '\t' ? ' ' : '?';
        else
            next += length - 1;
    }
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

static json_t *real(double number) {
    return isfinite(number) ? json_real(number) : json_null();
}

/* ---- The machine ---- */

/* Bytes a second, in direct reads of the store, or NaN if the file system has none or the store
 * is too small to tell. */
static double disk_rate(const char *store) {
    void *block = aligned_alloc(4096, DISK_BLOCK);
    int file = block ? open(store, O_RDONLY | O_DIRECT | O_CLOEXEC) : -1;
    double bytes = 0, start = clock_seconds();
    ssize_t count = DISK_BLOCK;
    for (int i = 0; file >= 0 && i < DISK_BLOCKS && count == DISK_BLOCK; i++)
        bytes += fmax(0, (double)(count = read(file, block, DISK_BLOCK)));
    double seconds = clock_seconds() - start;
    if (file >= 0)
        close(file);
    free(block);
    return bytes >= DISK_BLOCK ? bytes / seconds : NAN;
}

static json_t *processor_name(const char *otherwise) {
    FILE *stream = fopen("/proc/cpuinfo", "re");
    char line[256], name[256] = "";
    while (stream && !*name && fgets(line, sizeof line, stream))
        (void)sscanf(line, "model name : %255[^\n]", name);
    if (stream)
        fclose(stream);
    return text(*name ? name : otherwise);
}

static json_t *describe_machine(const bench *bench, double rate) {
    const weir_meter_options *meter = &bench->options->meter;
    struct utsname system = {0};
    json_t *devices = json_array(), *unused;
    const char *name;
    uname(&system);
    json_object_foreach(bench->devices, name, unused) json_array_append_new(devices, text(name));
    return json_pack("{s:o, s:i, s:I, s:s++, s:o, s:o, s:s, s:s?, s:{s:f, s:f, s:f}}", "processor",
                     processor_name(system.machine), "cpus", (int)sysconf(_SC_NPROCESSORS_ONLN),
                     "memory_bytes", (json_int_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                     "system", system.sysname, " ", system.release, "disk_bytes_per_second",
                     real(rate), "devices", devices, "weir", WEIR_VERSION, "energy_note",
                     bench->energy_note, "energy_estimate", "cpu_watts", fmax(meter->cpu_watts, 0),
                     "gpu_watts", fmax(meter->gpu_watts, 0), "read_joules_per_gb",
                     fmax(meter->read_joules_per_gb, 0));
}

/* ---- Rows ---- */

static int by_value(const void *first, const void *second) {
    double one = *(const double *)first, other = *(const double *)second;
    return (one > other) - (one < other);
}

/* Sorts the series. */
static double median_of(series *series) {
    qsort(series->values, series->count, sizeof *series->values, by_value);
    return (series->values[(series->count - 1) / 2] + series->values[series->count / 2]) / 2;
}

/* Adds the median of a series to a row, and its ends to the row's spread. Returns the median. */
static double add_series(json_t *row, const char *key, series series) {
    uint32_t count = series.count;
    for (uint32_t run = 0; run < count; run++)
        count = isfinite(series.values[run]) ? count : 0;
    if (count == 0) {
        json_object_set_new(row, key, json_null());
        return NAN;
    }
    double median = median_of(&series);
    json_object_set_new(row, key,
                        strstr(key, "bytes") ? json_integer(llround(median)) : real(median));
    json_object_set_new(json_object_get(row, "spread"), key,
                        json_pack("[f, f]", series.values[0], series.values[count - 1]));
    return median;
}

/* Adds the edges for each unit of a figure that the row has already, and the ends of that rate. */
static void add_rate(json_t *row, const char *key, double edges, measure measure) {
    json_t *spread = json_object_get(row, "spread");
    double least = 0, most = 0;
    json_unpack(spread, "{s:[FF]}", measure_names[measure], &least, &most);
    json_object_set_new(row, key, real(edges / number_at(row, measure_names[measure])));
    if (least > 0)
        json_object_set_new(spread, key, json_pack("[f, f]", edges / most, edges / least));
}

static json_t *describe_checks(const row *row) {
    json_t *names = json_array();
    if (row->platform->own && row->checked)
        json_array_append_new(names, json_string("every vertex"));
    for (figure figure = 0; figure < FIGURES && !row->platform->own; figure++)
        if (row->checked >> figure & 1)
            json_array_append_new(names, json_string(figure_names[figure]));
    return names;
}

static bool was_checked(const row *row) {
    return row->verdict.outcome == DONE && row->checked & ~(1U << FIGURE_EDGES);
}

static bool has_modularity(const row *row) {
    return traits_of(row->algorithm).modularity && was_checked(row);
}

static bool falls_short(const bench *bench, const row *row) {
    bool beaten = false;
    for (const struct row *each = bench->rows; each < bench->rows + bench->row_count; each++)
        beaten |= each->algorithm == row->algorithm && has_modularity(each) &&
                  row->modularity < NEARLY * each->modularity - DBL_EPSILON;
    return beaten && has_modularity(row);
}

/* The expected answers are weir's own, so it takes a peer that agrees with them to make weir right.
 */
static bool is_right(const bench *bench, const row *row) {
    bool witnessed = false;
    for (const struct row *each = bench->rows; each < bench->rows + bench->row_count; each++)
        witnessed |= each->algorithm == row->algorithm && !each->platform->own && was_checked(each);
    return witnessed && was_checked(row) && !falls_short(bench, row);
}

/* Why a row has no figures or no check, or else what to know about them. */
static json_t *describe_note(const bench *bench, const row *row) {
    if (row->verdict.outcome != DONE)
        return text(row->verdict.reason);
    if (row->energy_source == WEIR_SIMULATED)
        return text("its seconds and joules are simulated, and cover only the GPU's kernels; its "
                    "memory includes the simulator's");
    const char *own = row->task->note;
    if (is_right(bench, row))
        return own ? text(own) : json_null();
    if (falls_short(bench, row))
        return text("its modularity is more than 1% under the best");
    if (was_checked(row))
        return text("checked only against weir itself (a --peer that agrees would confirm it)");
    return json_sprintf("not checked: %s%s%s",
                        !answer_is_comparable(&bench->census, row->algorithm, row->platform->peer)
                            ? "it drops the graph's loops (import with --drop-loops)"
                            : "it reveals nothing of its answer",
                        own ? "; " : "", own ? own : "");
}

static const char *origin_of(const preparation *preparation) {
    if (!preparation || preparation->kept)
        return preparation ? "kept" : NULL;
    return preparation->from_file ? "file" : preparation->platform->own ? "store" : "list";
}

/* NaN unless it was timed in full. */
static double seconds_of(const row *row) {
    series seconds = row->measures[MEASURE_SECONDS];
    return row->shortlisted && row->verdict.outcome == DONE ? median_of(&seconds) : NAN;
}

/* The fastest that was timed in full, or else the first that has a failure to report. */
static const row *best_of(const row *rivals, size_t count) {
    const row *best = NULL;
    for (const row *each = rivals; each < rivals + count; each++)
        if (seconds_of(each) < (best ? seconds_of(best) : INFINITY))
            best = each;
    for (const row *each = rivals; !best && each < rivals + count; each++)
        if (each->verdict.outcome != DONE && each->verdict.outcome != UNSUPPORTED)
            best = each;
    return best ? best : rivals;
}

/* The keys that tell rivals apart. */
static json_t *describe_choice(const row *row) {
    bool ordered = row->preparation && peer_takes_input(row->platform->peer);
    return json_pack("{s:o, s:s?, s:o}", "program",
                     row->task->name ? text(row->task->name) : json_null(), "order",
                     ordered ? order_names[row->order] : NULL, "tuned",
                     row->tuned ? json_integer(row->tuned) : json_null());
}

static json_t *describe_others(const row *rivals, size_t count, const row *best) {
    json_t *others = json_array();
    for (const row *each = rivals; each < rivals + count; each++) {
        if (each == best)
            continue;
        bool done = each->verdict.outcome == DONE;
        json_t *other = json_pack(
            "{s:s, s:o, s:o, s:o}", "status", outcome_names[each->verdict.outcome], "seconds",
            real(seconds_of(each)), "trial_seconds", real(done ? each->trial_seconds : NAN), "note",
            done ? json_null() : text(each->verdict.reason));
        json_object_update_new(other, describe_choice(each));
        json_array_append_new(others, other);
    }
    return others;
}

static json_t *describe_row(const bench *bench, const row *rivals, size_t count, double rate) {
    const row *row = best_of(rivals, count);
    const platform *platform = row->platform;
    bool done = row->verdict.outcome == DONE;
    weir_energy_source source = row->energy_source;
    const preparation *preparation = row->preparation;
    if (done && source != WEIR_SIMULATED && preparation->joules.count > 0 &&
        preparation->energy_source != source)
        source = WEIR_MIXED;
    json_t *object = json_pack(
        "{s:o, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:i, s:s?, s:o, s:i, s:s?, s:s?, s:{}}",
        "platform", text(platform->name), "algorithm", algorithm_at(row->algorithm).name, "status",
        outcome_names[row->verdict.outcome], "correct",
        row->verdict.outcome == WRONG ? json_false()
        : is_right(bench, row)        ? json_true()
                                      : json_null(),
        "checked", describe_checks(row), "note", describe_note(bench, row), "device",
        platform->own ? text(platform->setting.device) : json_null(), "budget_bytes",
        platform->setting.memory ? json_integer((json_int_t)platform->setting.memory) : json_null(),
        "threads", platform->setting.threads, "input", origin_of(row->preparation), "others",
        describe_others(rivals, count, row), "processes", row->processes, "energy_source",
        done ? weir_energy_source_name(source) : NULL, "rank_rule",
        is_ranking(row->algorithm) && row->task->run ? rule_names[row->task->rank_rule] : NULL,
        "spread");
    json_object_update_new(object, describe_choice(row));
    const series none = {0};
    double edges = done ? 0 : NAN, medians[MEASURES];
    for (uint32_t i = 0; done && i < questions_of(bench, row->algorithm); i++)
        edges += row->answers[i].edges / questions_of(bench, row->algorithm);
    double prepared =
        add_series(object, "prepare_seconds", preparation ? preparation->seconds : none);
    double prepared_joules =
        add_series(object, "prepare_joules", preparation ? preparation->joules : none);
    for (measure measure = 0; measure < MEASURES; measure++)
        medians[measure] =
            add_series(object, measure_names[measure], done ? row->measures[measure] : none);
    add_rate(object, "edges_per_second", edges, MEASURE_SECONDS);
    add_rate(object, "edges_per_joule", edges, MEASURE_JOULES);

    bool real_time = row->energy_source != WEIR_SIMULATED;
    double total = (platform->peer->prepare ? prepared : 0) + medians[MEASURE_SECONDS] +
                   fmax(0, medians[MEASURE_LOAD_SECONDS]);
    json_object_set_new(object, "edges", real(edges));
    json_object_set_new(object, "modularity", real(has_modularity(row) ? row->modularity : NAN));
    json_object_set_new(object, "total_seconds", real(real_time ? total : NAN));
    json_object_set_new(
        object, "total_joules",
        real((platform->peer->prepare ? prepared_joules : 0) + medians[MEASURE_PROCESS_JOULES]));
    json_object_set_new(
        object, "disk_seconds",
        real(platform->own && real_time ? medians[MEASURE_BYTES_READ] / rate : NAN));
    if (json_object_get(object, "disk_seconds"))
        return object;
    json_decref(object);
    return NULL;
}

json_t *results_gather(const bench *bench) {
    const weir_graph_info *info = weir_graph_describe(bench->census.graph);
    double rate = disk_rate(bench->store);
    json_t *rows = json_array(), *sources = json_array();
    bool whole = true;
    for (size_t first = 0, count = 0; first < bench->row_count; first += count) {
        count = rivals_from(bench, &bench->rows[first]);
        whole &=
            json_array_append_new(rows, describe_row(bench, &bench->rows[first], count, rate)) == 0;
    }
    for (size_t i = 0; i < json_array_size(bench->source_names); i++)
        whole &= json_array_append_new(
                     sources, text(json_string_value(json_array_get(bench->source_names, i)))) == 0;
    json_t *graph =
        json_pack("{s:o, s:I, s:I, s:I, s:b, s:b, s:I}", "name", text(bench->options->name),
                  "vertices", (json_int_t)info->vertices, "edges", (json_int_t)info->edges, "arcs",
                  (json_int_t)info->arcs, "directed", info->directed, "weighted", info->weighted,
                  "peer_vertices", (json_int_t)bench->census.spans[ORDER_FILE]);
    json_t *results =
        json_pack("{s:o, s:o, s:I, s:i, s:i, s:o, s:o}", "machine", describe_machine(bench, rate),
                  "graph", graph, "iterations", (json_int_t)bench->options->iterations, "samples",
                  bench->options->source_count, "runs", bench->options->runs, "sources", sources,
                  "rows", rows);
    if (whole)
        return results;
    json_decref(results);
    return NULL;
}
