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

static weir_status read_store(reader *reader, const weir_import_options *options, disk_watch *watch,
                              heritage *heritage, weir_error *error) {
    const weir_graph_info *info = &reader->graph->info;
    TRY(inherit(info, options, heritage, error));
    memcpy(heritage->id_type, reader->graph->header.id_type, ID_TYPE_BYTES);
    disk_watch_expect(watch, info->edges, info->vertices);
    reader->batch = arena_take(&reader->arena, 1, sizeof *reader->batch);
    TRY(arena_check(&reader->arena, error));
    reader->batch->weighted = heritage->weighted;
    reader->spool->weighted |= heritage->weighted; /* even with no edges */
    edges_job job = {reader->graph,
                     .serial = true,
                     .stage = "reading the store",
                     .both_ways = options->build.direction == WEIR_DIRECTED,
                     .needs_ids = true,
                     .write = put_edge,
                     .data = reader};
    TRY(edges_write(&job, error));
    TRY(spool_add(reader->spool, reader->batch, error));
    reader->batch->vertices_only = true;
    TRY(edges_write_vertices(&job, error));
    TRY(spool_add(reader->spool, reader->batch, error));
    weir_tell(reader->arena.context, WEIR_SUMMARY, "%s: a store of format version %u", info->name,
              info->format_version);
    return WEIR_OK;
}

weir_status old_store_read(const char *path, const weir_import_options *options, spool *spool,
                           disk_watch *watch, heritage *heritage, weir_error *error) {
    reader reader = {.arena.context = spool->shuffle.context, .spool = spool};
    TRY(weir_graph_open(reader.arena.context, path, &reader.graph, error));
    weir_status status = read_store(&reader, options, watch, heritage, error);
    arena_release(&reader.arena);
    weir_graph_close(reader.graph);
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
