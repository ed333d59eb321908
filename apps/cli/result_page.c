/* Reads a result twice, a batch at a time, for its distribution and its best rows, and lays those
 * out. Groups are read as the list of their sizes. */
#include "result_page.h"

#include "distribution.h"
#include "json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { BATCH = 8192, USUAL_ROWS = 20, MOST_ROWS = 500, MOST_TEXT = 400 /* bytes in a cell */ };

typedef struct summary {
    const result_page *page;
    const weir_result_info *info;
    weir_result *sizes; /* of groups */
    distribution spread;
    weir_row best[MOST_ROWS];
    uint32_t positions[MOST_ROWS];
    size_t wanted, kept;
    json_t *table; /* an object for each of the best */
} summary;

static weir_status need(bool allocated, weir_error *error) {
    return allocated ? WEIR_OK : weir_fail(error, WEIR_SYSTEM, "out of memory in the report");
}

static bool is_distance(const summary *summary) {
    return summary->info->kind == WEIR_HOPS || summary->info->kind == WEIR_DISTANCES;
}

/* Ties stay in the order of the rows, so a path does. */
static void survey_row(summary *summary, const weir_row *row) {
    double sign = is_distance(summary) ? -1 : 1;
    distribution_survey(&summary->spread, row->real);
    if (is_distance(summary) && isinf(row->real))
        return;
    size_t place = summary->kept;
    summary->kept += place < summary->wanted;
    for (; place > 0 && sign * summary->best[place - 1].real < sign * row->real; place--)
        if (place < summary->wanted)
            summary->best[place] = summary->best[place - 1];
    if (place < summary->wanted)
        summary->best[place] = *row;
}

static void count_row(summary *summary, const weir_row *row) {
    distribution_count(&summary->spread, row->real);
}

static weir_status read_rows(summary *summary, void (*visit)(struct summary *, const weir_row *),
                             double done, weir_error *error) {
    weir_result *result = summary->sizes ? summary->sizes : summary->page->result;
    weir_row rows[BATCH];
    uint64_t total = weir_result_describe(result)->rows;
    for (uint64_t first = 0; first < total; first += BATCH) {
        size_t count = total - first < BATCH ? total - first : BATCH;
        TRY(weir_report_progress(weir_graph_context(summary->page->graph), "making the report",
                                 done + (double)first / (double)total / 2, error));
        TRY(weir_result_read(result, first, count, rows, error));
        for (size_t i = 0; i < count; i++)
            visit(summary, &rows[i]);
    }
    return WEIR_OK;
}

/* ---- Names and labels ---- */

/* It need not be UTF-8. */
static weir_status set_text(json_t *row, const char *key, const char *text, size_t length,
                            weir_error *error) {
    char cell[MOST_TEXT + sizeof "…"];
    size_t kept = length < MOST_TEXT ? length : MOST_TEXT;
    while (kept < length && kept > MOST_TEXT - 3 && (text[kept] & 0xc0) == 0x80)
        kept--;
    snprintf(cell, sizeof cell, "%.*s%s", (int)kept, text, kept < length ? "…" : "");
    return need(json_object_set_new(row, key, json_string_nocheck(cell)) == 0, error);
}

static weir_status set_name(const summary *summary, json_t *row, const char *key, uint64_t id,
                            weir_error *error) {
    char name[MOST_TEXT + 2];
    TRY(weir_graph_name(summary->page->graph, id, name, sizeof name, error));
    return set_text(row, key, name, strlen(name), error);
}

static weir_status find_position(weir_graph *graph, uint64_t id, uint32_t *position,
                                 weir_error *error) {
    *position = 0;
    for (uint32_t left = weir_graph_describe(graph)->vertices; left > 1; left -= left / 2) {
        uint64_t found = 0;
        TRY(weir_graph_ids(graph, *position + left / 2, 1, &found, error));
        *position += found <= id ? left / 2 : 0;
    }
    return WEIR_OK;
}

static weir_status take_label(void *data, uint32_t position, const char *label, size_t length,
                              weir_error *error) {
    const summary *summary = data;
    weir_result *labelled = summary->page->labelled;
    for (size_t place = 0; place < summary->kept; place++)
        if (summary->positions[place] == position)
            TRY(set_text(json_array_get(summary->table, place), "label", label, length, error));
    return labelled ? weir_result_set_label(labelled, position, label, length, error) : WEIR_OK;
}

static weir_status read_labels(summary *summary, weir_error *error) {
    const result_page *page = summary->page;
    for (size_t place = 0; place < summary->kept; place++)
        TRY(find_position(page->graph, summary->best[place].id, &summary->positions[place], error));
    if (page->labelled) /* so that it has the column even if no line matches */
        TRY(weir_result_read_labels(page->labelled, (weir_paths){0}, error));
    return weir_read_labels(page->graph, page->labels, take_label, summary, error);
}

static weir_status fill_table(summary *summary, weir_error *error) {
    for (const weir_row *best = summary->best; best < summary->best + summary->kept; best++) {
        json_t *row =
            json_pack("{s:o, s:s}", "value",
                      isfinite(best->real) ? json_real(best->real) : json_sprintf("%f", best->real),
                      "label", "");
        TRY(need(json_array_append_new(summary->table, row) == 0, error));
        TRY(set_name(summary, row, "id", best->id, error));
        if (summary->info->parents)
            TRY(set_name(summary, row, "parent", best->parent, error));
    }
    return summary->page->labels.count > 0 ? read_labels(summary, error) : WEIR_OK;
}

/* ---- The page ---- */

static void add_facts(report *report, const report_field *fields, size_t count, json_t *object) {
    if (!object)
        report_abandon(report);
    report_facts(report, fields, count, object);
    json_decref(object);
}

static void add_run(report *report, const result_page *page) {
    static const report_field fields[] = {{"vertices", "vertices", UNIT_COUNT},
                                          {"edges", "edges", UNIT_COUNT},
                                          {"directed", "directed", UNIT_PLAIN},
                                          {"seconds", "time", UNIT_SECONDS},
                                          {"weir", "weir", UNIT_PLAIN}};
    const weir_graph_info *graph = weir_graph_describe(page->graph);
    add_facts(
        report, fields, LENGTH(fields),
        json_pack("{s:f, s:o, s:b, s:f, s:s}", "vertices", (double)graph->vertices, "edges",
                  graph->only_components ? json_string("not counted") : count_to_json(graph->edges),
                  "directed", graph->directed, "seconds", page->seconds, "weir", WEIR_VERSION));
    report_quote(report, "> ", page->call, strlen(page->call));
    for (const char *line = page->notes, *end; (end = strchr(line, '\n')); line = end + 1)
        report_quote(report, "weir: ", line, (size_t)(end - line));
}

static void add_distribution(report *report, const summary *summary) {
    const distribution *spread = &summary->spread;
    const char *column = summary->info->column;
    const char *counted = summary->sizes         ? summary->page->algorithm->groups
                          : summary->info->pairs ? "pairs"
                                                 : "vertices";
    const report_field fields[] = {
        {"count", is_distance(summary) ? "reached" : counted, UNIT_COUNT},
        {"least", "least", UNIT_VALUE},
        {"mean", "mean", UNIT_VALUE},
        {"greatest", "greatest", UNIT_VALUE}};
    char heading[96];
    snprintf(heading, sizeof heading, "The %s by %s", counted, summary->sizes ? "size" : column);
    report_heading(report, heading);
    if (spread->count > 0)
        add_facts(report, fields, LENGTH(fields),
                  json_pack("{s:f, s:f, s:o, s:f}", "count", spread->count, "least", spread->least,
                            "mean", real_to_json(spread->total / spread->count), "greatest",
                            spread->greatest));
    report_distribution(report, spread, false, is_distance(summary) ? "unreached" : "infinite");
    if (summary->sizes && spread->bin_count > 1) {
        snprintf(heading, sizeof heading, "The vertices by the size of their %s", column);
        report_heading(report, heading);
        report_distribution(report, spread, true, NULL);
    }
}

static void add_rows(report *report, const summary *summary) {
    const result_page *page = summary->page;
    report_field fields[4] = {
        {"id", summary->sizes ? summary->info->column : "id", UNIT_PLAIN},
        {"value", summary->sizes ? "size" : summary->info->column, UNIT_VALUE}};
    size_t count = 2;
    if (summary->info->parents)
        fields[count++] =
            (report_field){"parent", summary->info->nearest ? "source" : "parent", UNIT_PLAIN};
    if (summary->info->pairs) {
        fields[0].label = "source";
        fields[2] = fields[1];
        fields[1] = (report_field){"parent", "target", UNIT_PLAIN};
    }
    if (page->labels.count > 0)
        fields[count++] = (report_field){"label", "label", UNIT_PLAIN};
    report_heading(report, page->path ? "The path" : page->algorithm->best);
    if (page->path)
        report_paragraph(report, "It has %s %s, and a length of %s.%s",
                         report_spell(summary->spread.count - 1, UNIT_COUNT).text,
                         summary->spread.count == 2 ? "edge" : "edges",
                         report_spell(summary->spread.greatest, UNIT_VALUE).text,
                         (double)summary->kept < summary->spread.count ? " It begins so:" : "");
    report_table(report, fields, count, summary->table);
}

static void compose(report *report, const void *data) {
    const summary *summary = data;
    add_run(report, summary->page);
    if (summary->info->rows == 0)
        report_paragraph(report, "The result has no rows.");
    else if (!summary->page->path)
        add_distribution(report, summary);
    else if (summary->kept == 0)
        report_paragraph(report, "There is no path.");
    if (summary->kept > 0)
        add_rows(report, summary);
}

static weir_status write_page(summary *summary, weir_output *output, weir_error *error) {
    const result_page *page = summary->page;
    char title[1024], *text = NULL;
    if (summary->info->kind == WEIR_GROUPS)
        TRY(weir_result_top(page->result, UINT64_MAX, &summary->sizes, NULL, error));
    TRY(read_rows(summary, survey_row, 0, error));
    distribution_choose_bins(&summary->spread);
    TRY(read_rows(summary, count_row, 0.5, error));
    TRY(fill_table(summary, error));
    snprintf(title, sizeof title, "%s of %s", page->algorithm->title,
             weir_graph_describe(page->graph)->name);
    TRY(report_write(REPORT_PAGE, title, compose, summary, &text, error));
    return output_and_free(output, text, error);
}

weir_status result_page_write(const result_page *page, weir_output *output, weir_error *error) {
    uint64_t wanted = page->path ? MOST_ROWS : page->top ? page->top : USUAL_ROWS;
    summary summary = {page, weir_result_describe(page->result),
                       .wanted = wanted < MOST_ROWS ? wanted : MOST_ROWS, .table = json_array()};
    weir_status status = write_page(&summary, output, error);
    weir_result_free(summary.sizes);
    json_decref(summary.table);
    return status;
}
