/* Any name will do for any output, but for the extensions of formats with a structure of their own,
 * which only that format may have. */
#include "extensions.h"

#include "paths.h"

#include <stdio.h>
#include <string.h>

typedef enum content { ROWS, JSON, PAGE, PICTURE, EXPORT, NEVER_WRITTEN } content;

static const char *const content_names[] = {[ROWS] = "plain lines",
                                            [JSON] = "JSON",
                                            [PAGE] = "HTML",
                                            [PICTURE] = "SVG",
                                            [EXPORT] = "an edge list, CSV, Matrix Market or METIS"};

static const struct {
    content content;
    const char *title, *extensions;
} promises[] = {
    {JSON, "JSON", " json jsonl ndjson "},
    {PAGE, "a web page", " html htm "},
    {PICTURE, "a picture", " svg "},
    {EXPORT, "a format that only weir export writes", " mtx graph metis mgraph "},
    {NEVER_WRITTEN, "a graph format that weir does not write",
     " graphml gexf gml gdf net paj dot gv xgmml cx cx2 cyjs sif tlp g6 s6 gr dimacs adjlist "},
    {NEVER_WRITTEN, "a format that weir does not write",
     " xml yaml yml toml geojson jsonld rdf ttl nt sql arff "}};

static content content_of(const struct request *request, option_id id) {
    switch (id) {
    case OPTION_STATS:
        return JSON;
    case OPTION_REPORT:
        return PAGE;
    case OPTION_CHART:
        return PICTURE;
    case OPTION_OUTPUT:
        if (request->options[OPTION_JSON].given)
            return JSON;
        return request->command->groups & GROUP_EXPORT ? EXPORT : ROWS;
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
        if (promises[i].content == written || !strcasestr(promises[i].extensions, word))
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
    for (option_id id = 0; id < OPTION_COUNT; id++) {
        bool store = id == OPTION_SAVE || (id == OPTION_OUTPUT && request->writes_store);
        if (option_table[id].kind == TAKES_OUTPUT && request->options[id].given && !store)
            TRY(check_name(request, id, error));
    }
    return WEIR_OK;
}
