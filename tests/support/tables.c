/* Keeps the notes of a context, and spells a graph's arcs. */
#include "tables.h"

#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

weir_context *tables_context;
char tables_notes[8192];

static void keep_note(void *data, const char *text) {
    (void)data;
    size_t used = strlen(tables_notes);
    snprintf(tables_notes + used, sizeof tables_notes - used, "%s\n", text);
}

void tables_use_context(uint32_t threads, uint64_t memory) {
    weir_context_free(tables_context);
    tables_notes[0] = '\0';
    tables_context = test_context(
        (weir_context_options){.memory = memory, .threads = threads, .note = keep_note});
}

void tables_set_up(void) {
    tables_use_context(1, 16 * MIB);
}

void tables_tear_down(void) {
    weir_context_free(tables_context);
    tables_context = NULL;
}

weir_status tables_import(const char *path, const weir_import_options *options, weir_graph **graph,
                          weir_error *error) {
    return weir_import(tables_context, &path, 1, NULL, options, graph, error);
}

weir_status tables_import_text(const char *text, const weir_import_options *options,
                               weir_error *error) {
    return tables_import(write_file("edges", text), options, NULL, error);
}

weir_graph *tables_graph_of(const char *text, const weir_import_options *options) {
    weir_graph *graph = NULL;
    ASSERT_OK(tables_import(write_file("edges", text), options, &graph, &error));
    return graph;
}

const char *tables_name(weir_graph *graph, uint32_t position) {
    uint64_t id;
    char name[WEIR_MAX_NAME + 1];
    ASSERT_OK(weir_graph_ids(graph, position, 1, &id, &error));
    ASSERT_OK(weir_graph_name(graph, id, name, sizeof name, &error));
    return test_format("%s", name);
}

typedef struct arc_texts {
    const char **names; /* by index */
    bool weighted;
    char **texts;
    size_t count, bytes;
} arc_texts;

static void spell_arcs(void *data, const weir_arcs *arcs) {
    arc_texts *all = data;
    for (size_t i = 0; i < arcs->count; i++) {
        const char *source = all->names[arcs->sources[i]], *target = all->names[arcs->targets[i]];
        char *text = all->weighted ? test_format("%s>%s %.17g", source, target, arcs->weights[i])
                                   : test_format("%s>%s", source, target);
        all->texts[all->count++] = text;
        all->bytes += strlen(text) + 1;
    }
}

static int compare_texts(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

char *tables_list_edges(weir_graph *graph) {
    const weir_graph_info *info = weir_graph_describe(graph);
    arc_texts all = {.names = test_allocate(info->vertices + 1, sizeof(char *)),
                     .weighted = info->weighted,
                     .texts = test_allocate(info->arcs + 1, sizeof(char *))};
    uint32_t *positions = read_positions(graph);
    uint32_t *indexes = test_allocate(info->vertices + 1, sizeof *indexes);
    for (uint32_t index = 0; index < info->vertices; index++) {
        indexes[index] = index;
        all.names[index] = tables_name(graph, positions[index]);
    }
    weir_scan *scan;
    weir_scan_options options = {.weights = all.weighted, .in_order = true};
    ASSERT_OK(weir_scan_open(graph, &options, &scan, &error));
    ASSERT_OK(weir_scan_visit(scan, indexes, info->vertices, spell_arcs, &all, &error));
    weir_scan_close(scan);
    weir_graph_close(graph);

    qsort(all.texts, all.count, sizeof *all.texts, compare_texts);
    char *joined = test_allocate(all.bytes + 1, 1), *end = joined;
    for (size_t i = 0; i < all.count; i++)
        end = stpcpy(stpcpy(end, i ? "," : ""), all.texts[i]);
    return joined;
}

char *tables_edges_of(const char *path, const weir_import_options *options) {
    weir_graph *graph = NULL;
    ASSERT_OK(tables_import(path, options, &graph, &error));
    return tables_list_edges(graph);
}
