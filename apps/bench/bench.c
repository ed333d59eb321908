/* The stages of a benchmark, in order: list the rows, work out the answers, prepare each platform's
 * input, shortlist and time. Timed runs take turns, so that a busy moment slows all alike. */
#include "contest.h"

#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

extern const char adapter_source[];

void bench_note(const bench *bench, const char *format, ...) {
    char text[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    bench->options->note(bench->options->data, text);
}

/* The usual temporary folder is often in RAM. */
static weir_status make_folder(bench *bench, weir_error *error) {
    const char *parent = bench->options->scratch ? bench->options->scratch : getenv("TMPDIR");
    parent = parent && *parent ? parent : "/var/tmp";
    path folder = path_in(parent, "weir-bench-XXXXXX");
    if (!mkdtemp(folder.text))
        return fail_on(parent, "make a scratch folder", error);
    bench->folder = folder;
    bench->scratch_store = path_in(folder.text, "graph.weir");
    path adapter = path_in(folder.text, "adapter.py");
    FILE *stream = fopen(adapter.text, "we");
    if (stream)
        fputs(adapter_source, stream);
    return stream && fclose(stream) == 0 ? WEIR_OK : fail_on(adapter.text, "write", error);
}

weir_status bench_open(const bench_options *options, bench **opened, weir_error *error) {
    bench *bench = *opened = calloc(1, sizeof *bench);
    if (!bench)
        return NO_MEMORY(error);
    size_t platforms = (1 + options->peers.count) * options->setting_count;
    bench->options = options;
    bench->peers = calloc(1 + options->peers.count, sizeof *bench->peers);
    bench->platforms = calloc(platforms, sizeof *bench->platforms);
    bench->preparations = calloc(platforms * 2 * ORDERS, sizeof *bench->preparations);
    bench->rows = calloc(platforms * MOST_ALGORITHMS * MOST_TASKS * ORDERS, sizeof *bench->rows);
    bench->sources = calloc(options->source_count + options->sources.count, sizeof *bench->sources);
    bench->source_names = json_array();
    bench->devices = json_object();
    if (!bench->peers || !bench->platforms || !bench->preparations || !bench->rows ||
        !bench->sources || !bench->source_names || !bench->devices)
        return NO_MEMORY(error);

    for (size_t i = 0; i < options->algorithms.count; i++) {
        algorithm algorithm = algorithm_find(options->algorithms.texts[i]);
        if (!algorithm_at(algorithm).name)
            return weir_fail(error, WEIR_BAD_ARGUMENT, "--algorithm takes %s, not \"%s\"",
                             list_names(bench_algorithm_name).text, options->algorithms.texts[i]);
        bench->chosen[algorithm] = true;
    }
    TRY(platforms_list(bench, error));
    return make_folder(bench, error);
}

void bench_close(bench *bench) {
    if (!bench)
        return;
    if (*bench->folder.text)
        remove_tree(bench->folder.text);
    for (size_t i = 0; i < bench->peer_count; i++)
        json_decref(bench->peers[i].description);
    FOR_ALGORITHMS (algorithm)
        for (size_t set = 0; set < ANSWER_SETS; set++)
            free(bench->answers[algorithm][set]);
    census_shrink(&bench->census);
    weir_meter_free(bench->meter);
    json_decref(bench->devices);
    json_decref(bench->source_names);
    free(bench->sources);
    free(bench->rows);
    free(bench->preparations);
    free(bench->platforms);
    free(bench->peers);
    free(bench);
}

const char *bench_scratch_store(const bench *bench) {
    return bench->scratch_store.text;
}

/* ---- Rows ---- */

/* Devices share an import, and budgets share a conversion that takes none. */
static preparation *preparation_for(bench *bench, const row *row) {
    const platform *platform = row->platform;
    bool weighted = needs_weights(row->algorithm) && !platform->own;
    preparation *preparation = bench->preparations;
    for (; preparation < bench->preparations + bench->preparation_count; preparation++) {
        const struct platform *other = preparation->platform;
        if (other->peer == platform->peer && preparation->weighted == weighted &&
            preparation->order == row->order &&
            other->setting.threads == platform->setting.threads &&
            (other->setting.memory == platform->setting.memory ||
             !takes_budget(platform->peer->prepare)))
            return preparation;
    }
    bench->preparation_count++;
    preparation->platform = platform;
    preparation->weighted = weighted;
    preparation->order = row->order;
    return preparation;
}

/* Returns whether the platform supports it. */
static bool add_row(bench *bench, const platform *platform, algorithm algorithm, const task *task,
                    order order) {
    const weir_graph_info *info = weir_graph_describe(bench->census.graph);
    const peer *peer = platform->peer;
    row *row = &bench->rows[bench->row_count++];
    *row = (struct row){platform, algorithm, .task = task, .order = order};
    verdict *verdict = &row->verdict;
    if (!row->task->run)
        verdict_set(verdict, UNSUPPORTED, "it has no such algorithm");
    if (row->task->undirected_only && info->directed)
        verdict_set(verdict, UNSUPPORTED, "it needs an undirected graph");
    if (row->task->directed_only && !info->directed)
        verdict_set(verdict, UNSUPPORTED, "it needs a directed graph");
    if (needs_weights(algorithm) && info->lightest.weight < 0)
        verdict_set(verdict, UNSUPPORTED, "the graph has a negative weight");
    if (needs_weights(algorithm) && peer->integer_weights && !bench->census.integer_weights)
        verdict_set(verdict, UNSUPPORTED, "it needs weights that are 32-bit integers");
    if (peer->simplifies && info->repeats > 0 && info->duplicates == WEIR_DUPLICATES_KEEP)
        verdict_set(verdict, UNSUPPORTED, "it cannot keep repeated edges");
    if (is_search(algorithm) && bench->source_count == 0)
        verdict_set(verdict, UNSUPPORTED, "the largest component has no edge (give a --source)");
    if (verdict->outcome == DONE)
        row->preparation = preparation_for(bench, row);
    return verdict->outcome == DONE;
}

/* A platform that lacks the algorithm still gets a row, which says so. */
static void add_rivals(bench *bench, const platform *platform, algorithm algorithm) {
    const task *tasks = platform->peer->tasks[algorithm];
    for (size_t i = 0; i == 0 || (i < MOST_TASKS && tasks[i].run); i++)
        if (add_row(bench, platform, algorithm, &tasks[i], ORDER_FILE) &&
            peer_takes_input(platform->peer) && !traits_of(algorithm).follows_ids)
            add_row(bench, platform, algorithm, &tasks[i], ORDER_DEGREE);
}

static weir_status choose_sources(bench *bench, weir_error *error) {
    const bench_list *given = &bench->options->sources;
    bench->source_count = given->count ? (uint32_t)given->count : bench->options->source_count;
    if (given->count == 0)
        TRY(sources_draw(&bench->census, bench->sources, &bench->source_count, error));
    for (uint32_t i = 0; i < bench->source_count; i++) {
        char name[WEIR_MAX_NAME + 1];
        if (given->count)
            TRY(source_find(&bench->census, given->texts[i], &bench->sources[i], error));
        TRY(weir_graph_name(bench->census.graph, bench->sources[i].id, name, sizeof name, error));
        if (json_array_append_new(bench->source_names, json_string_nocheck(name)) != 0)
            return NO_MEMORY(error);
    }
    return WEIR_OK;
}

static weir_status list_rows(bench *bench, weir_error *error) {
    bool weighted = weir_graph_describe(bench->census.graph)->weighted, searches = false;
    FOR_ALGORITHMS (algorithm) {
        if (bench->options->algorithms.count == 0)
            bench->chosen[algorithm] =
                traits_of(algorithm).usual && (weighted || !needs_weights(algorithm));
        searches |= bench->chosen[algorithm] && is_search(algorithm);
    }
    if (searches)
        TRY(choose_sources(bench, error));
    FOR_ALGORITHMS (algorithm)
        for (size_t i = 0; bench->chosen[algorithm] && i < bench->platform_count; i++)
            add_rivals(bench, &bench->platforms[i], algorithm);
    return WEIR_OK;
}

#define FOR_LIVE_ROWS(each, bench)                                                                 \
    for (row * (each) = (bench)->rows; (each) < (bench)->rows + (bench)->row_count; (each)++)      \
        if ((each)->verdict.outcome == DONE)

/* ---- Answers ---- */

/* weir's rows are checked here, while each whole answer is at hand. */
static weir_status find_answers(bench *bench, question question, size_t set, weir_error *error) {
    algorithm algorithm = question.algorithm;
    uint32_t count = questions_of(bench, algorithm);
    answer *answers = bench->answers[algorithm][set] = calloc(count, sizeof *answers);
    path file = path_in(bench->folder.text, "expected.tsv");
    if (!answers)
        return NO_MEMORY(error);
    bench_note(bench, "%s: %s", algorithm_at(algorithm).name,
               set == 0 ? "finding the answers, and checking weir's"
                        : "finding it by a peer's rule");
    for (uint32_t i = 0; i < count; i++) {
        question.source = bench->sources[i];
        question.drawn = bench->drawn;
        TRY(answer_find(&bench->census, &question, set == 0 ? file.text : NULL, &answers[i],
                        error));
        FOR_LIVE_ROWS(each, bench) {
            if (set > 0 || !each->platform->own || each->algorithm != algorithm)
                continue;
            TRY(trial_check(bench, each, i, file.text, error));
            each->modularity = answers[i].figures[FIGURE_MODULARITY];
            if (answers[i].disconnected)
                verdict_set(&each->verdict, WRONG, "one of its communities is not connected");
        }
        unlink(file.text);
    }
    return WEIR_OK;
}

/* Phantoms change the proportions of ranks only if rank is spread, and otherwise just their scale.
 */
static question question_for(const bench *bench, const row *row) {
    const task *task = row->task;
    const uint32_t *spans = bench->census.spans;
    bool phantoms =
        !row->platform->own && (task->rank_rule == RANK_SPREAD || task->patterns[FIGURE_HIGHEST]);
    return (question){row->algorithm, bench->options->iterations, bench->options->source_count,
                      task->rank_rule == RANK_IN_PLACE ? RANK_CONVERGED : task->rank_rule,
                      .phantoms = phantoms ? spans[row->order] - spans[ORDER_DEGREE] : 0};
}

static weir_status give_answers(bench *bench, weir_error *error) {
    FOR_LIVE_ROWS(each, bench) {
        question question = question_for(bench, each);
        size_t set = 0;
        if (is_ranking(each->algorithm) && !each->platform->own)
            set = 1 + 2 * (size_t)question.rank_rule + (question.phantoms > 0);
        if (!bench->answers[each->algorithm][set])
            TRY(find_answers(bench, question, set, error));
        each->answers = bench->answers[each->algorithm][set];
    }
    return WEIR_OK;
}

/* ---- Runs ---- */

static weir_status time_row(bench *bench, row *row, uint32_t run, uint32_t question,
                            weir_error *error) {
    double figures[MEASURES];
    TRY(trial_time(bench, row, question, figures, error));
    for (measure measure = 0; measure < MEASURES; measure++) {
        double *value = &row->measures[measure].values[run];
        *value = measure == MEASURE_PEAK_MEMORY
                     ? fmax(*value, figures[measure])
                     : *value + figures[measure] / questions_of(bench, row->algorithm);
        row->measures[measure].count = run + 1;
    }
    return WEIR_OK;
}

static weir_status time_algorithm(bench *bench, algorithm algorithm, weir_error *error) {
    for (size_t first = 0, count = 0; first < bench->row_count; first += count) {
        count = rivals_from(bench, &bench->rows[first]);
        if (bench->rows[first].algorithm == algorithm)
            TRY(shortlist(bench, &bench->rows[first], count, error));
    }
    for (uint32_t run = 0; run < bench->options->runs; run++) {
        bench_note(bench, "%s: run %u of %u", algorithm_at(algorithm).name, run + 1,
                   bench->options->runs);
        for (uint32_t question = 0; question < questions_of(bench, algorithm); question++) {
            FOR_LIVE_ROWS(each, bench) {
                if (each->algorithm == algorithm && each->shortlisted)
                    TRY(time_row(bench, each, run, question, error));
            }
        }
    }
    return WEIR_OK;
}

weir_status bench_run(bench *bench, weir_graph *graph, const char *store, json_t **results,
                      weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(graph);
    if (info->edges == 0)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: a graph with no edge leaves nothing to time",
                         info->name);
    bench->store = store;
    TRY(weir_meter_create(NULL, &bench->options->meter, &bench->meter, error));
    if (weir_meter_window(bench->meter) >= 1)
        bench_note(bench,
                   "each run is repeated for %g s, for the GPUs' energy sensors (--device cpu "
                   "leaves those out)",
                   weir_meter_window(bench->meter));
    bool by_degree = false;
    for (size_t i = 0; i < bench->peer_count; i++)
        by_degree |= peer_takes_input(&bench->peers[i]);
    TRY(census_take(graph, by_degree, &bench->census, error));
    TRY(list_rows(bench, error));
    TRY(inputs_write(bench, error));
    TRY(give_answers(bench, error));
    /* What this process holds from here on is the least that a child's peak can be. */
    census_shrink(&bench->census);
    malloc_trim(0);
    TRY(inputs_prepare(bench, error));
    FOR_ALGORITHMS (algorithm)
        if (bench->chosen[algorithm])
            TRY(time_algorithm(bench, algorithm, error));
    *results = results_gather(bench);
    return *results ? WEIR_OK : NO_MEMORY(error);
}

weir_status bench_verdict(const bench *bench, weir_error *error) {
    for (const row *each = bench->rows; each < bench->rows + bench->row_count; each++)
        if (each->verdict.outcome == WRONG)
            return weir_fail(error, WEIR_BAD_INPUT, "%s: %s gave a wrong answer for %s: %s",
                             bench->options->name, each->platform->name,
                             algorithm_at(each->algorithm).name, each->verdict.reason);
    return WEIR_OK;
}
