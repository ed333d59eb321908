/* `weir bench`: turns the request into the benchmark's options, and writes its reports. */
#include "bench.h"
#include "json.h"
#include "paths.h"
#include "signals.h"
#include "stores.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { DEFAULT_ITERATIONS = 10, DEFAULT_RUNS = 3, DEFAULT_SOURCES = 8, DEFAULT_TIMEOUT = 3600 };

static bench_list list_of(const option_value *value) {
    return (bench_list){value->paths, value->path_count};
}

static uint32_t count_or(const option_value *value, uint32_t otherwise) {
    return value->given ? (uint32_t)value->integer : otherwise;
}

static size_t choices_of(const option_value *value) {
    return value->given ? value->path_count : 1;
}

/* The text that the last digit of `*number` picks, which is taken off it, or NULL. */
static const char *pick(const option_value *value, size_t *number) {
    const char *text = value->given ? value->paths[*number % value->path_count] : NULL;
    *number /= choices_of(value);
    return text;
}

/* Every device with every budget and every count of threads. */
static weir_status list_settings(struct job *job, bench_options *options, weir_error *error) {
    const option_value *devices = &job->options[OPTION_DEVICES],
                       *budgets = &job->options[OPTION_BUDGETS],
                       *teams = &job->options[OPTION_THREAD_COUNTS];
    options->setting_count = choices_of(devices) * choices_of(budgets) * choices_of(teams);
    TRY(weir_allocate(job->context, options->setting_count * sizeof(bench_setting), &job->memory,
                      error));
    bench_setting *settings = job->memory;
    weir_stats defaults = weir_context_stats(job->context);
    for (size_t i = 0; i < options->setting_count; i++) {
        size_t number = i;
        const char *team = pick(teams, &number), *budget = pick(budgets, &number);
        const char *device = pick(devices, &number);
        uint64_t memory = defaults.memory, threads = defaults.threads;
        if (budget)
            value_size(budget, &memory);
        if (team)
            value_integer(team, &threads);
        settings[i] = (bench_setting){device ? device : "auto", memory, (uint32_t)threads};
        options->meter.gpus |= strcmp(settings[i].device, "cpu") != 0;
    }
    options->settings = settings;
    return WEIR_OK;
}

static json_t *add_word(json_t *words, const char *start, const char *end) {
    char word[PATH_MAX];
    snprintf(word, sizeof word, "%s%s", start, end);
    return list_add(words, json_string_nocheck(word));
}

/* Spells an option again, as often as it was given. */
static json_t *add_option(json_t *words, const option_value *given, option_id id) {
    const option_value *value = &given[id];
    for (size_t i = 0; value->given && (i == 0 || i < value->path_count); i++) {
        words = add_word(words, "--", option_table[id].name);
        if (value->text)
            words = add_word(words, "", value->path_count ? value->paths[i] : value->text);
    }
    return words;
}

static json_t *common_words(const option_value *given) {
    static const option_id passed[] = {OPTION_SCRATCH, OPTION_IO, OPTION_SIMD};
    json_t *words = json_pack("[s]", "--quiet");
    for (size_t i = 0; i < LENGTH(passed); i++)
        words = add_option(words, given, passed[i]);
    return words;
}

static json_t *import_words(const struct request *request) {
    json_t *words = json_array();
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (option_table[id].group & (GROUP_READ | GROUP_BUILD))
            words = add_option(words, request->options, id);
    words = add_word(words, "--", "");
    for (size_t i = 0; i < request->operand_count; i++)
        words = add_word(words, "", request->operands[i]);
    return words;
}

/* A child process has its own standard input, and a pipe can be read only once. */
static bool can_reread(weir_paths files) {
    struct stat status;
    for (size_t i = 0; i < files.count; i++)
        if (path_is_standard(files.paths[i]) || strncmp(files.paths[i], "/dev/", 5) == 0 ||
            stat(files.paths[i], &status) != 0 || S_ISFIFO(status.st_mode))
            return false;
    return true;
}

static const char *plain_file(const struct request *request) {
    static const option_id changes[] = {OPTION_INPUT_FORMAT, OPTION_REVERSE,   OPTION_VERTICES,
                                        OPTION_COLUMNS,      OPTION_DELIMITER, OPTION_ENCODING,
                                        OPTION_SKIP_LINES,   OPTION_BIPARTITE, OPTION_TEXT_IDS,
                                        OPTION_MIN_WEIGHT};
    for (size_t i = 0; i < LENGTH(changes); i++)
        if (request->options[changes[i]].given)
            return NULL;
    return request->operand_count == 1 ? request->operands[0] : NULL;
}

static weir_status write_report(report_medium medium, const json_t *results, weir_output *output,
                                weir_error *error) {
    char *text = NULL;
    if (!output)
        return WEIR_OK;
    TRY(bench_write(medium, results, &text, error));
    return output_and_free(output, text, error);
}

static weir_status write_reports(struct job *job, json_t *results, weir_error *error) {
    const option_value *given = job->options;
    job_start_writing(job);
    TRY(write_report(REPORT_PAGE, results, job->report_output, error));
    TRY(write_report(REPORT_PICTURE, results, job->chart_output, error));
    if (given[OPTION_JSON].given)
        return output_json(job->output, json_incref(results), error);
    if (!given[OPTION_OUTPUT].given &&
        (path_is_standard(given[OPTION_REPORT].text) || path_is_standard(given[OPTION_CHART].text)))
        return WEIR_OK;
    return write_report(REPORT_TERMINAL, results, job->output, error);
}

static weir_status run_bench(struct job *job, bench *bench, json_t **results, weir_error *error) {
    const char *store = job->request->operands[0], *saved = job->options[OPTION_SAVE].text;
    if (job->request->reads_store)
        TRY(obtain_graph(job, WEIGHTS_KEPT, error));
    else
        TRY(import_operands(job, store = saved ? saved : bench_scratch_store(bench), false, error));
    TRY(bench_run(bench, job->graph, store, results, error));
    (void)bench_verdict(bench, &job->verdict);
    return write_reports(job, *results, error);
}

/* The name comes first, since under Python the executable is the interpreter. */
static const char *own_program(char path[PATH_MAX]) {
    bool named = strchr(program_invocation_name, '/') && realpath(program_invocation_name, path);
    return named || realpath("/proc/self/exe", path) ? path : "weir";
}

weir_status command_bench(struct job *job, weir_error *error) {
    const struct request *request = job->request;
    const option_value *given = job->options;
    char program[PATH_MAX];
    bench_options options = {.peers = list_of(&given[OPTION_PEER]),
                             .algorithms = list_of(&given[OPTION_ALGORITHM]),
                             .sources = list_of(&given[OPTION_SOURCES_GIVEN]),
                             .source_count = count_or(&given[OPTION_SOURCE_COUNT], DEFAULT_SOURCES),
                             .iterations = count_or(&given[OPTION_PASSES], DEFAULT_ITERATIONS),
                             .runs = count_or(&given[OPTION_RUNS], DEFAULT_RUNS),
                             .timeout = given[OPTION_TIMEOUT].given ? given[OPTION_TIMEOUT].real
                                                                    : DEFAULT_TIMEOUT,
                             .peer_memory = given[OPTION_PEER_MEMORY].integer,
                             .device_memory = given[OPTION_DEVICE_MEMORY].integer,
                             .keep = given[OPTION_KEEP].text,
                             .scratch = given[OPTION_SCRATCH].text,
                             .name = request->operands[0],
                             .program = own_program(program),
                             .meter = request->meter,
                             .note = console_note,
                             .data = &job->console,
                             .interrupted = signals_caught};
    TRY(list_settings(job, &options, error));
    bool imports = !request->reads_store &&
                   can_reread((weir_paths){request->operands, request->operand_count}) &&
                   can_reread(request_paths(request, OPTION_VERTICES));
    options.common_words = common_words(given);
    options.import_words = imports ? import_words(request) : NULL;
    options.file = imports ? plain_file(request) : NULL;
    bench *bench = NULL;
    json_t *results = NULL;
    weir_status status = options.common_words && (options.import_words || !imports)
                             ? bench_open(&options, &bench, error)
                             : weir_fail(error, WEIR_SYSTEM, "out of memory in the benchmark");
    if (status == WEIR_OK)
        status = run_bench(job, bench, &results, error);
    json_decref(results);
    bench_close(bench);
    json_decref(options.import_words);
    json_decref(options.common_words);
    return status;
}
