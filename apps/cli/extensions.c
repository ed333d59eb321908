/* Any name will do for any output, but for the extensions of formats with a structure of their own,
 * which only that format may have. */
#include "extensions.h"

#include "paths.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef enum content { ROWS, JSON, PAGE, PICTURE, EXPORT, PARQUET, ARROW, NEVER_WRITTEN } content;

static const char *const content_names[] = {[ROWS] = "plain lines",
                                            [JSON] = "JSON",
                                            [PAGE] = "HTML",
                                            [PICTURE] = "SVG",
                                            [EXPORT] = "an edge list, CSV, Matrix Market or METIS",
                                            [PARQUET] = "Parquet",
                                            [ARROW] = "Arrow"};

static const struct {
    content content;
    const char *title, *extensions;
} promises[] = {
    {JSON, "JSON", " json jsonl ndjson "},
    {PAGE, "a web page", " html htm "},
    {PICTURE, "a picture", " svg "},
    {EXPORT, "a format that only weir export writes", " mtx graph metis mgraph "},
    {PARQUET, "Parquet", " parquet parq pq "},
    {ARROW, "Arrow", " arrow feather ipc "},
    {NEVER_WRITTEN, "a graph format that weir does not write",
     " graphml gexf gml gdf net paj dot gv xgmml cx cx2 cyjs sif tlp g6 s6 gr dimacs adjlist "},
    {NEVER_WRITTEN, "a format that weir does not write",
     " xml yaml yml toml geojson jsonld rdf ttl nt sql arff "}};

static content main_content(const struct request *request) {
    if (request->options[OPTION_JSON].given)
        return JSON;
    if (request->command->groups & GROUP_EXPORT) {
        int format = request_format(request, OPTION_EXPORT_FORMAT, export_extensions);
        return format == WEIR_EXPORT_PARQUET ? PARQUET
               : format == WEIR_EXPORT_ARROW ? ARROW
                                             : EXPORT;
    }
    weir_format format =
        request->command->groups & GROUP_RESULT ? request_result_format(request) : WEIR_TSV;
    return format == WEIR_PARQUET ? PARQUET : format == WEIR_ARROW ? ARROW : ROWS;
}

bool extensions_want_arrow(const struct request *request) {
    return main_content(request) == PARQUET || main_content(request) == ARROW;
}

static content content_of(const struct request *request, option_id id) {
    switch (id) {
    case OPTION_STATS:
        return JSON;
    case OPTION_REPORT:
        return PAGE;
    case OPTION_CHART:
        return PICTURE;
    case OPTION_OUTPUT:
        return main_content(request);
    default:
        return ROWS;
    }
}

static weir_status check_name(const struct request *request, option_id id, weir_error *error) {
    const char *path = request->options[id].text;
    content written = content_of(request, id);
    char word[16];
    if (snprintf(word, sizeof word, " %s ", path_extension(path)) >= (int)sizeof word)
        return WEIR_OK;
    for (size_t i = 0; i < LENGTH(promises); i++) {
        /* A list of vertices takes these by its name alone. */
        bool follows = id == OPTION_SAVE_VERTICES &&
                       (promises[i].content == PARQUET || promises[i].content == ARROW);
        if (follows || promises[i].content == written || !strcasestr(promises[i].extensions, word))
            continue;
        bool has_json = id == OPTION_OUTPUT && request->command->groups & GROUP_INFO;
        return WRONG_USAGE(error, "--%s writes %s, and %s is named like %s (%s)",
                           option_table[id].name, content_names[written], path, promises[i].title,
                           has_json && promises[i].content == JSON ? "add --json"
                                                                   : "give it another extension");
    }
    return WEIR_OK;
}

weir_status extensions_check(const struct request *request, weir_error *error) {
    const char *path = request->options[OPTION_OUTPUT].text;
    if (extensions_want_arrow(request) && (!path || path_is_standard(path)) &&
        isatty(STDOUT_FILENO))
        return WRONG_USAGE(error, "%s is not for a terminal (give -o FILE)",
                           content_names[main_content(request)]);
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        bool store = id == OPTION_SAVE || (id == OPTION_OUTPUT && request->writes_store);
        if (option_table[id].kind == TAKES_OUTPUT && request->options[id].given && !store)
            TRY(check_name(request, id, error));
    }
    return WEIR_OK;
}

static bool is_named_csv(const option_value *output) {
    return output->given && strcasecmp(path_extension(output->text), "csv") == 0;
}

/* The output that nothing but its name has made CSV, or NULL. A list of vertices is spelled as its
 * export is. */
static const option_value *unsettled_csv(const struct request *request, option_id format) {
    const option_value *output = &request->options[OPTION_OUTPUT];
    const option_value *vertices = &request->options[OPTION_SAVE_VERTICES];
    const option_value *asked = &request->options[format];
    if (!asked->given && is_named_csv(output))
        return output;
    bool settled = asked->chosen == WEIR_EXPORT_CSV || asked->chosen == WEIR_EXPORT_CSV_EXACT;
    return is_named_csv(vertices) && !settled ? vertices : NULL;
}

weir_status extensions_check_ids(const struct request *request, weir_graph *graph,
                                 weir_error *error) {
    if (!(request->command->groups & (GROUP_RESULT | GROUP_EXPORT)))
        return WEIR_OK;
    option_id format =
        request->command->groups & GROUP_EXPORT ? OPTION_EXPORT_FORMAT : OPTION_OUTPUT_FORMAT;
    const option_value *output = unsettled_csv(request, format);
    uint32_t position = WEIR_NONE;
    if (output)
        TRY(weir_graph_find_formula(graph, &position, error));
    if (position == WEIR_NONE)
        return WEIR_OK;
    char id[100];
    const char *option = option_table[format].name;
    TRY(weir_graph_name(graph, position, id, sizeof id, error));
    if (output == &request->options[OPTION_SAVE_VERTICES])
        return WRONG_USAGE(error,
                           "%s: a spreadsheet would run the id \"%s\" as a formula (name the list "
                           ".txt, or export with --format csv or csv-exact)",
                           output->text, id);
    return WRONG_USAGE(error,
                       "%s: a spreadsheet would run the id \"%s\" as a formula (--%s csv puts an "
                       "apostrophe before such ids, and --%s csv-exact changes none)",
                       output->text, id, option, option);
}
