/* Passing a store's arcs to a builder, with their indexes for ids. */
#include "derive.h"

#include "fail.h"
#include "scan.h"

#include <stdio.h>
#include <stdlib.h>

#define VERTICES_AT_ONCE 4096

typedef struct deriving {
    weir_builder *builder;
    bool weights, one_way; /* an undirected edge is passed from only its lesser end */
    weir_error failure;
} deriving;

static void pass_arcs(void *data, const weir_arcs *arcs) {
    deriving *deriving = data;
    uint64_t sources[SCAN_BATCH], targets[SCAN_BATCH];
    size_t count = 0;
    for (size_t i = 0; i < arcs->count; i++) {
        sources[count] = arcs->sources[i];
        targets[count] = arcs->targets[i];
        count += !deriving->one_way || arcs->sources[i] <= arcs->targets[i];
    }
    if (deriving->failure.status == WEIR_OK)
        deriving->failure.status = weir_builder_add_edges(deriving->builder, sources, targets,
                                                          arcs->weights, count, &deriving->failure);
}

static weir_status pass_graph(weir_graph *graph, deriving *deriving, weir_scan *scan,
                              weir_error *error) {
    uint32_t vertices = graph->header.vertices;
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        uint32_t indexes[VERTICES_AT_ONCE];
        uint64_t ids[VERTICES_AT_ONCE];
        count = MIN(vertices - first, VERTICES_AT_ONCE);
        for (uint32_t i = 0; i < count; i++)
            ids[i] = indexes[i] = first + i;
        TRY(weir_builder_add_vertices(deriving->builder, ids, count, error));
        TRY(scan_visit(scan, indexes, count, pass_arcs, deriving, error));
        if (deriving->failure.status != WEIR_OK)
            return fail_with(error, &deriving->failure);
        TRY(weir_report_progress(graph->context, "deriving a store", (double)first / vertices,
                                 error));
    }
    return WEIR_OK;
}

/* Its messages must tell the user which graph they are about. */
static weir_status finish(weir_graph *graph, weir_builder *builder, weir_graph **derived,
                          weir_error *error) {
    char *name = NULL;
    if (asprintf(&name, "the scratch copy of %s", graph->info.name) < 0)
        return fail_allocation(error);
    weir_status status = weir_builder_finish(builder, derived, error);
    if (status == WEIR_OK) {
        free((*derived)->file.name);
        (*derived)->info.name = (*derived)->file.name = name;
        return WEIR_OK;
    }
    if (error && status == WEIR_SYSTEM) {
        weir_error cause = *error;
        weir_fail(error, status, "%s: %s", name, cause.message);
        error->system_error = cause.system_error;
    }
    free(name);
    return status;
}

weir_status graph_derive(weir_graph *graph, derivation sort, weir_graph **derived,
                         weir_error *error) {
    bool simple = sort == DERIVED_SIMPLE;
    weir_build_options options = {.direction = simple ? WEIR_UNDIRECTED : WEIR_DIRECTED,
                                  .reverse = sort == DERIVED_REVERSED,
                                  .duplicates = simple ? WEIR_DUPLICATES_MIN : WEIR_DUPLICATES_KEEP,
                                  .order = WEIR_ORDER_INPUT};
    deriving deriving = {.weights = graph->header.weighted && !simple,
                         .one_way = !graph->header.directed};
    weir_status status = WEIR_OK;
    if (!graph->derived[sort]) {
        weir_scan *scan = NULL;
        status = weir_builder_create(graph->context, NULL, &options, &deriving.builder, error);
        if (status == WEIR_OK)
            status = scan_create(graph, deriving.weights, 1, &scan, error);
        if (status == WEIR_OK)
            status = pass_graph(graph, &deriving, scan, error);
        scan_free(scan);
        if (status == WEIR_OK)
            status = finish(graph, deriving.builder, &graph->derived[sort], error);
        weir_builder_free(deriving.builder);
    }
    *derived = graph->derived[sort];
    return status;
}
