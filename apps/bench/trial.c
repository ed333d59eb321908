/* Single processes: fills in a platform's command line, runs it and reads what it reports. */
#include "contest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Paths need not be UTF-8. */
static json_t *text(const char *bytes) {
    return json_string_nocheck(bytes ? bytes : "");
}

static json_t *number(uint64_t integer) {
    return json_sprintf("%ju", (uintmax_t)integer);
}

typedef struct trial {
    const platform *platform;
    const preparation *preparation;
    const row *row; /* NULL for the preparation itself */
    uint32_t question;
    bool checking;
} trial;

/* weir's command, and the options that put the question. */
static json_t *question_words(const bench *bench, const trial *trial) {
    if (!trial->row)
        return json_array();
    algorithm algorithm = trial->row->algorithm;
    const char *command = algorithm_at(algorithm).own->name;
    if (takes_passes(algorithm))
        return json_pack("[s, s, o]", command, "--iterations", number(bench->options->iterations));
    if (takes_samples(algorithm))
        return json_pack("[s, s, o]", command, "--samples", number(bench->options->source_count));
    if (!is_search(algorithm))
        return json_pack("[s]", command);
    return json_pack("[s, s, O, s*]", command, "--source",
                     json_array_get(bench->source_names, trial->question),
                     algorithm_at(algorithm).parents ? "--parents" : NULL);
}

/* None if every vertex is a source. */
static json_t *drawn_words(const bench *bench, order order) {
    uint32_t count = bench->options->source_count;
    json_t *words = json_array();
    for (uint32_t i = 0; count < bench->census.spans[ORDER_DEGREE] && i < count; i++)
        json_array_append_new(words, number(bench->drawn[i].numbers[order]));
    return words;
}

static json_t *variables_of(const bench *bench, const trial *trial) {
    const bench_options *options = bench->options;
    const platform *platform = trial->platform;
    const char *folder = bench->folder.text;
    bool limited =
        platform->own && options->device_memory && strcmp(platform->setting.device, "cpu") != 0;
    bool searches = trial->row && is_search(trial->row->algorithm);
    order order = trial->preparation->order;
    const struct {
        const char *name;
        json_t *value;
    } variables[] = {
        {"home", text(platform->own ? options->program : platform->peer->home)},
        {"here", text(platform->peer->here.text)},
        {"adapter", text(path_in(folder, "adapter.py").text)},
        {"input", text(trial->preparation->input.text)},
        {"prepared", text(path_in(trial->preparation->folder.text, "graph").text)},
        {"vertices", number(bench->census.spans[order])},
        {"undirected", json_boolean(!weir_graph_describe(bench->census.graph)->directed)},
        {"weighted", json_boolean(trial->preparation->weighted)},
        {"source", searches ? number(bench->sources[trial->question].numbers[order]) : text(NULL)},
        {"iterations", number(options->iterations)},
        {"samples", number(options->source_count)},
        {"drawn", drawn_words(bench, order)},
        {"threads", number(platform->setting.threads)},
        {"memory", number(platform->setting.memory)},
        {"memory_gib", number(((platform->setting.memory - 1) >> 30) + 1)},
        {"tuned", number(trial->row ? trial->row->tuned : 0)},
        {"checking", json_boolean(trial->checking)},
        {"question", question_words(bench, trial)},
        {"timing", json_boolean(!trial->checking)},
        {"store", text(bench->store)},
        {"answer", text(trial->checking ? path_in(folder, "found.tsv").text : "/dev/null")},
        {"stats", text(path_in(folder, "stats.json").text)},
        {"device", text(platform->setting.device)},
        {"device_memory",
         limited ? json_sprintf("--device-memory=%ju", (uintmax_t)options->device_memory)
                 : text(NULL)},
        {"common", json_incref(options->common_words)},
        {"import", options->import_words ? json_incref(options->import_words) : json_array()}};
    json_t *object = json_object();
    bool whole = true;
    for (size_t i = 0; i < LENGTH(variables); i++)
        whole &= json_object_set_new(object, variables[i].name, variables[i].value) == 0;
    if (whole)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *fill(const bench *bench, const trial *trial, const json_t *words) {
    json_t *variables = variables_of(bench, trial);
    json_t *filled = variables && words ? words_fill(words, variables) : NULL;
    json_decref(variables);
    return filled;
}

static weir_status run(bench *bench, const trial *trial, verdict *verdict, weir_error *error) {
    const platform *platform = trial->platform;
    json_t *words =
        fill(bench, trial, trial->row ? trial->row->task->run : platform->peer->prepare);
    launch launch = {words,
                     platform->setting.threads,
                     platform->own ? 0 : bench->options->peer_memory,
                     bench->options->timeout,
                     bench->options->interrupted,
                     .huge_pages = !platform->own};
    weir_status status = WEIR_OK;
    if (!words)
        status = NO_MEMORY(error);
    else if (json_array_size(words) == 0)
        verdict_set(verdict, FAILED, "its command line is empty");
    else
        status = process_run(&launch, &bench->process, verdict, error);
    json_decref(words);
    return status;
}

static void add_work(weir_work *work, const process *process) {
    work->cpu_seconds += process->cpu_seconds;
    work->bytes_read += process->bytes_read;
}

/* The joules since the meter started. `*source` becomes mixed if it was `known`, and differs. */
static double read_joules(bench *bench, const weir_work *work, bool known,
                          weir_energy_source *source) {
    weir_energy energy = weir_meter_read(bench->meter, work);
    *source = !known || *source == energy.source ? energy.source : WEIR_MIXED;
    bench->energy_note = energy.note ? energy.note : bench->energy_note;
    return energy.joules;
}

weir_status trial_prepare(bench *bench, preparation *preparation, weir_error *error) {
    const char *folder = preparation->folder.text;
    weir_work work = {0};
    double repeats = 0, seconds = 0;
    remove_tree(folder);
    double end = clock_seconds() + weir_meter_window(bench->meter);
    weir_meter_start(bench->meter);
    do {
        remove_tree(folder);
        TRY(weir_make_folder(weir_graph_context(bench->census.graph), folder, error));
        TRY(run(bench, &(trial){preparation->platform, .preparation = preparation},
                &preparation->verdict, error));
        if (preparation->verdict.outcome != DONE)
            return WEIR_OK;
        repeats++;
        seconds += bench->process.seconds;
        add_work(&work, &bench->process);
    } while (clock_seconds() < end);
    double joules =
        read_joules(bench, &work, preparation->joules.count > 0, &preparation->energy_source);
    preparation->seconds.values[preparation->seconds.count++] = seconds / repeats;
    preparation->joules.values[preparation->joules.count++] = joules / repeats;
    return WEIR_OK;
}

static weir_status check_peer(bench *bench, row *row, const trial *trial, weir_error *error) {
    json_t *file = NULL;
    if (row->task->ranks_file) {
        json_t *words = json_pack("[s]", row->task->ranks_file);
        file = fill(bench, trial, words);
        json_decref(words);
        if (!file)
            return NO_MEMORY(error);
    }
    evidence evidence = {row->platform->peer, row->task, row->order, bench->process.output,
                         json_string_value(json_array_get(file, 0))};
    row->checked = answer_check_peer(&bench->census, &row->answers[trial->question], &evidence,
                                     &row->modularity, &row->verdict);
    json_decref(file);
    return WEIR_OK;
}

weir_status trial_check(bench *bench, row *row, uint32_t question, const char *expected,
                        weir_error *error) {
    trial trial = {row->platform, row->preparation, row, question, true};
    TRY(run(bench, &trial, &row->verdict, error));
    if (row->verdict.outcome != DONE)
        return WEIR_OK;
    if (!row->platform->own)
        return check_peer(bench, row, &trial, error);
    path found = path_in(bench->folder.text, "found.tsv");
    weir_kind kind = algorithm_at(row->algorithm).own->kind;
    answer_check_file(expected, found.text, kind == WEIR_SCORES || kind == WEIR_DISTANCES,
                      &row->verdict);
    row->checked = ~0U;
    unlink(found.text);
    return WEIR_OK;
}

/* With no pattern for its seconds, a peer takes those of its whole process. */
static void read_peer_times(const bench *bench, row *row, double figures[MEASURES]) {
    double times[] = {[FIGURE_SECONDS] = bench->process.seconds, [FIGURE_LOAD_SECONDS] = NAN};
    for (figure figure = 0; figure < LENGTH(times); figure++) {
        if (!row->task->patterns[figure])
            continue;
        if (!pattern_read(row->task->patterns[figure], bench->process.output, 1, &times[figure]))
            verdict_set(&row->verdict, FAILED, "its output has no \"%s\"", figure_names[figure]);
        times[figure] *= row->platform->peer->time_unit;
    }
    if (row->task->includes_load && times[FIGURE_SECONDS] >= times[FIGURE_LOAD_SECONDS])
        times[FIGURE_SECONDS] -= times[FIGURE_LOAD_SECONDS];
    figures[MEASURE_SECONDS] += times[FIGURE_SECONDS];
    figures[MEASURE_LOAD_SECONDS] += times[FIGURE_LOAD_SECONDS];
}

/* On a simulated GPU, the seconds and the joules are the simulator's. */
static void read_own_times(bench *bench, row *row, double figures[MEASURES], weir_work *work) {
    json_t *stats = json_load_file(path_in(bench->folder.text, "stats.json").text, 0, NULL);
    json_t *simulation = json_object_get(stats, "sim"), *device;
    json_t *seconds = json_object_get(simulation ? simulation : stats, "seconds");
    size_t place;
    if (!seconds)
        verdict_set(&row->verdict, FAILED, "it wrote no --stats");
    figures[MEASURE_SECONDS] += json_number_value(seconds);
    figures[MEASURE_LOAD_SECONDS] = NAN;
    if (simulation) {
        if (json_number_value(seconds) == 0)
            verdict_set(&row->verdict, UNSUPPORTED,
                        "all its work stays on the CPU, which is not simulated");
        figures[MEASURE_JOULES] += number_at(simulation, "joules");
        row->energy_source = WEIR_SIMULATED;
    }
    json_array_foreach(json_object_get(stats, "devices"), place, device) {
        const char *name = "", *kind = "";
        double busy = 0;
        json_unpack(device, "{s:s, s:s, s:F}", "name", &name, "kind", &kind, "seconds", &busy);
        if (strcmp(kind, "opencl") == 0)
            json_object_set_new(bench->devices, name, json_true());
        if (json_is_true(json_object_get(device, "accelerator")) && !simulation)
            *(json_is_true(json_object_get(device, "shares_memory")) ? &work->cpu_seconds
                                                                     : &work->gpu_seconds) += busy;
    }
    json_decref(stats);
}

weir_status trial_time(bench *bench, row *row, uint32_t question, double figures[MEASURES],
                       weir_error *error) {
    const process *process = &bench->process;
    trial trial = {row->platform, row->preparation, row, question, false};
    weir_work work = {0};
    double repeats = 0, seconds = 0, end = clock_seconds() + weir_meter_window(bench->meter);
    memset(figures, 0, MEASURES * sizeof *figures);
    weir_meter_start(bench->meter);
    do {
        TRY(run(bench, &trial, &row->verdict, error));
        if (row->verdict.outcome != DONE)
            return WEIR_OK;
        repeats++;
        seconds += process->seconds;
        add_work(&work, process);
        figures[MEASURE_PEAK_MEMORY] =
            fmax(figures[MEASURE_PEAK_MEMORY], (double)process->peak_memory);
        if (row->platform->own)
            read_own_times(bench, row, figures, &work);
        else
            read_peer_times(bench, row, figures);
        if (!words_use(row->task->run, "checking") && !row->platform->own)
            TRY(check_peer(bench, row, &trial, error));
    } while (clock_seconds() < end && row->verdict.outcome == DONE &&
             row->energy_source != WEIR_SIMULATED);

    /* A peer tells how long it computed, but not when. So every platform is charged its process's
     * mean power for that long. */
    figures[MEASURE_PROCESS_JOULES] = NAN;
    if (row->energy_source != WEIR_SIMULATED) {
        double joules = read_joules(bench, &work, row->processes > 0, &row->energy_source);
        figures[MEASURE_PROCESS_JOULES] = joules;
        figures[MEASURE_JOULES] = joules * fmin(figures[MEASURE_SECONDS] / seconds, 1);
    }
    row->processes += (uint32_t)repeats;
    figures[MEASURE_BYTES_READ] = (double)work.bytes_read;
    for (measure measure = 0; measure < MEASURES; measure++)
        figures[measure] /= measure == MEASURE_PEAK_MEMORY ? 1 : repeats;
    return WEIR_OK;
}
