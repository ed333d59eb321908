/* A store's edges and vertices are spooled as an export would write them. */
#include "old_store.h"

#include "edges.h"

#include <stdio.h>

typedef struct reader {
    arena arena;
    weir_graph *graph;
    spool *spool;
    edge_batch *batch;
} reader;

static void put_edge(void *data, const edge *edge, pen *pen) {
    const reader *reader = data;
    size_t last = !reader->batch->vertices_only;
    double weight = edge->weight ? *edge->weight : 1;
    pen->status = reader->graph->header.named
                      ? spool_put_named(reader->spool, reader->batch, edge->names[0],
                                        edge->names[last], weight, pen->error)
                      : spool_put(reader->spool, reader->batch,
                                  (weir_arc){edge->ids[0], edge->ids[last], weight}, pen->error);
}

static weir_status inherit(const weir_graph_info *info, const weir_import_options *options,
                           heritage *heritage, weir_error *error) {
    bool weighted = info->weighted && !options->unweighted;
    bool sums = info->duplicates == WEIR_DUPLICATES_SUM;
    weir_duplicates rule = options->build.duplicates ? options->build.duplicates
                           : sums && !weighted       ? WEIR_DUPLICATES_DEFAULT
                                                     : info->duplicates;
    bool merged = info->repeats > 0 && info->duplicates != WEIR_DUPLICATES_KEEP;
    bool differs = MAX(rule, WEIR_DUPLICATES_MIN) != MAX(info->duplicates, WEIR_DUPLICATES_MIN);
    if (merged && differs &&
        (weighted || rule == WEIR_DUPLICATES_KEEP || rule == WEIR_DUPLICATES_SUM))
        return weir_fail(
            error, WEIR_BAD_INPUT,
            "%s: its repeats were merged by another rule (import the edges that it was made from)",
            info->name);
    bool later = heritage->name[0];
    if (later && MAX(rule, WEIR_DUPLICATES_MIN) != MAX(heritage->duplicates, WEIR_DUPLICATES_MIN))
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s and %s differ in their rule for repeats (give --duplicates)",
                         heritage->name, info->name);
    if (later && weighted != heritage->weighted)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "only one of %s and %s has weights (--unweighted ignores them)",
                         heritage->name, info->name);
    if (weighted && options->refuse_negative && info->lightest.weight < 0)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "%s: the weight %g is negative (--unweighted ignores weights)", info->name,
                         info->lightest.weight);
    (void)snprintf(heritage->name, sizeof heritage->name, "%s", info->name);
    heritage->direction = info->directed ? WEIR_DIRECTED : WEIR_UNDIRECTED;
    heritage->duplicates = MAX(rule, heritage->duplicates);
    heritage->weighted = weighted;
    heritage->counted = (!later || heritage->counted) && sums && info->integer_weights &&
                        rule == WEIR_DUPLICATES_SUM;
    heritage->loops_dropped += info->loops_dropped;
    heritage->repeats += merged ? info->repeats : 0;
    if (info->weighted && options->ignores_weights)
        snprintf(heritage->weight_doubt, WEIR_MAX_DOUBT, "the import ignored them");
    else if (info->weight_doubt && (!options->unweighted || options->ignores_weights))
        memcpy(heritage->weight_doubt, info->weight_doubt, WEIR_MAX_DOUBT);
    return WEIR_OK;
}

static weir_status pass(reader *reader, edges_job *job, const heritage *heritage,
                        weir_error *error) {
    reader->batch = arena_take(&reader->arena, 1, sizeof *reader->batch);
    TRY(arena_check(&reader->arena, error));
    reader->batch->weighted = heritage->weighted;
    reader->spool->weighted |= heritage->weighted; /* even with no edges */
    TRY(edges_write(job, error));
    TRY(spool_add(reader->spool, reader->batch, error));
    reader->batch->vertices_only = true;
    TRY(edges_write_vertices(job, error));
    return spool_add(reader->spool, reader->batch, error);
}

weir_status old_store_pass(weir_graph *graph, entry_array *kept, const weir_import_options *options,
                           spool *spool, heritage *heritage, weir_error *error) {
    TRY(inherit(&graph->info, options, heritage, error));
    memcpy(heritage->id_type, graph->header.id_type, ID_TYPE_BYTES);
    reader reader = {{.context = graph->context}, graph, .spool = spool};
    edges_job job = {graph,
                     .serial = true,
                     .stage = "reading the store",
                     .both_ways = options->build.direction == WEIR_DIRECTED,
                     .needs_ids = true,
                     .kept = kept,
                     .write = put_edge,
                     .data = &reader};
    weir_status status = pass(&reader, &job, heritage, error);
    arena_release(&reader.arena);
    return status;
}

weir_status old_store_read(const char *path, const weir_import_options *options, spool *spool,
                           disk_watch *watch, heritage *heritage, weir_error *error) {
    weir_graph *graph = NULL;
    TRY(weir_graph_open(spool->shuffle.context, path, &graph, error));
    disk_watch_expect(watch, graph->info.edges, graph->info.vertices);
    weir_status status = old_store_pass(graph, NULL, options, spool, heritage, error);
    if (status == WEIR_OK)
        weir_tell(graph->context, WEIR_SUMMARY, "%s: a store of format version %u",
                  graph->info.name, graph->info.format_version);
    weir_graph_close(graph);
    return status;
}

weir_status old_store_compare(const heritage *heritage, const reading *others, const char *name,
                              const char *doubt, weir_error *error) {
    if (!heritage->name[0] || !others->has_edges)
        return WEIR_OK;
    if (*doubt && heritage->weighted)
        return weir_fail(error, WEIR_BAD_INPUT, "%s has weights, and none were taken from %s: %s",
                         heritage->name, name, doubt);
    if (!*doubt && others->weighted != heritage->weighted && !heritage->counted)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "only one of %s and %s has weights (--unweighted ignores them)",
                         heritage->name, name);
    return WEIR_OK;
}
