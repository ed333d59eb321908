/* The out-lists are read in order, and their ends translated to ids or names a batch at a time. */
#include "old_store.h"

#include "context.h"
#include "fail.h"
#include "ids.h"
#include "out_list.h"

#include <stdio.h>

#define PAGES_AT_ONCE 16
#define LEAST_ENDS 8192 /* in a batch, which is enough unless something is paged */
#define MOST_ENDS (256 * MIB)

typedef struct reader {
    arena arena;
    weir_graph *graph;
    spool *spool;
    bool both_ways; /* each arc is an edge, even in an undirected graph */
    entry_array *positions, *ids;
    text_table names;
    edge_batch *batch;
    uint8_t *pages;
    weir_error failure; /* while visiting those */

    /* Arcs that wait to be translated have two ends each, and vertices one. */
    uint32_t capacity, count;
    uint32_t *ends;
    void *end_ids;
    double *weights;
} reader;

static uint64_t id_of(const reader *reader, uint32_t end) {
    return ids_at(&reader->graph->header, reader->end_ids, reader->ids ? end : reader->ends[end]);
}

/* Spools the ends, which are positions. */
static weir_status put_ends(reader *reader, weir_error *error) {
    const uint32_t *ends = reader->ends;
    const text_table *names = &reader->names;
    const uint32_t stride = reader->batch->vertices_only ? 1 : 2;
    if (reader->ids)
        TRY(array_fetch(reader->ids, ends, reader->count, reader->end_ids, error));
    for (uint32_t end = 0; end < reader->count;) {
        uint32_t first = end;
        uint32_t count = reader->count - end;
        TRY(weir_check_cancelled(reader->arena.context, error));
        TRY(texts_fetch(&reader->names, ends + first, &count, error));
        for (; count >= stride; count -= stride, end += stride) {
            uint32_t last = end + stride - 1;
            double weight = reader->weights[end / 2];
            TRY(reader->graph->header.named
                    ? spool_put_named(reader->spool, reader->batch,
                                      texts_get(names, end - first, ends[end]),
                                      texts_get(names, last - first, ends[last]), weight, error)
                    : spool_put(reader->spool, reader->batch,
                                (weir_arc){id_of(reader, end), id_of(reader, last), weight},
                                error));
        }
    }
    reader->count = 0;
    return WEIR_OK;
}

static weir_status put_arcs(reader *reader, weir_error *error) {
    if (reader->positions)
        TRY(array_fetch(reader->positions, reader->ends, reader->count, reader->ends, error));
    return put_ends(reader, error);
}

static void add_run(void *data, uint32_t source, const uint32_t *targets, const double *weights,
                    size_t count) {
    reader *reader = data;
    for (size_t i = 0; i < count && reader->failure.status == WEIR_OK; i++) {
        reader->weights[reader->count / 2] = weights[i];
        reader->ends[reader->count] = source;
        reader->ends[reader->count + 1] = targets[i];
        reader->count += reader->both_ways || source <= targets[i] ? 2 : 0;
        if (reader->count == reader->capacity)
            reader->failure.status = put_arcs(reader, &reader->failure);
    }
}

static weir_status read_edges(reader *reader, weir_error *error) {
    const weir_graph *graph = reader->graph;
    uint64_t pages = store_bytes(graph, SECTION_LISTS) / PAGE_PAYLOAD;
    for (uint64_t first = 0; first < pages; first += PAGES_AT_ONCE) {
        list_entry entries[PAGES_AT_ONCE];
        uint64_t count = MIN(pages - first, PAGES_AT_ONCE);
        TRY(weir_report_progress(graph->context, "reading the store", (double)first / (double)pages,
                                 error));
        TRY(store_read(graph, SECTION_LIST_TABLE, first * sizeof *entries, entries,
                       count * sizeof *entries, error));
        TRY(store_read(graph, SECTION_LISTS, first * PAGE_PAYLOAD, reader->pages,
                       count * PAGE_PAYLOAD, error));
        if (!list_table_is_sound(entries, count, graph->header.vertices))
            return store_malformed(graph, SECTION_LIST_TABLE, error);
        for (uint64_t i = 0; i < count; i++)
            if (!list_visit_page(reader->pages + i * PAGE_PAYLOAD, entries[i], entries[i],
                                 graph->header.vertices, add_run, reader))
                return store_malformed(graph, SECTION_LISTS, error);
        if (reader->failure.status != WEIR_OK)
            return fail_with(error, &reader->failure);
    }
    TRY(put_arcs(reader, error));
    return spool_add(reader->spool, reader->batch, error);
}

static weir_status read_vertices(reader *reader, weir_error *error) {
    uint32_t vertices = reader->graph->header.vertices;
    reader->batch->vertices_only = true;
    for (uint32_t position = 0; position < vertices;) {
        while (position < vertices && reader->count < reader->capacity)
            reader->ends[reader->count++] = position++;
        TRY(put_ends(reader, error));
    }
    return spool_add(reader->spool, reader->batch, error);
}

/* Each batch costs a pass over whatever is paged, so it is then as large as can be. */
static weir_status prepare(reader *reader, weir_error *error) {
    const weir_graph *graph = reader->graph;
    reader->batch = arena_take(&reader->arena, 1, sizeof *reader->batch);
    reader->pages = arena_take(&reader->arena, PAGES_AT_ONCE, PAGE_BYTES);
    TRY(arena_check(&reader->arena, error));
    if (!ids_follow_indexes(graph))
        TRY(ids_load_positions(graph, &reader->positions, error));
    TRY(graph->header.named ? names_load(&reader->names, graph, error)
                            : ids_load(graph, &reader->ids, error));
    uint64_t bytes =
        budget_spare(graph->context, array_least_workspace(graph->header.vertices)) / 2;
    uint64_t ends = 0;
    if (texts_are_paged(&reader->names)) {
        TRY(texts_take_batch(&reader->names, bytes, error));
        ends = reader->names.capacity;
    } else if ((reader->positions && reader->positions->pages) ||
               (reader->ids && reader->ids->pages)) {
        ends = bytes / 16;
    }
    reader->capacity = (uint32_t)clamp(ends, LEAST_ENDS, MOST_ENDS) / 2 * 2;
    reader->ends = arena_take(&reader->arena, reader->capacity, sizeof *reader->ends);
    reader->end_ids = arena_take(&reader->arena, reader->capacity, graph->header.id_bytes);
    reader->weights = arena_take(&reader->arena, reader->capacity / 2, sizeof *reader->weights);
    return arena_check(&reader->arena, error);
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
    disk_watch_expect(watch, info->edges, info->vertices);
    TRY(prepare(reader, error));
    reader->both_ways = info->directed || options->build.direction == WEIR_DIRECTED;
    reader->batch->weighted = heritage->weighted;
    reader->spool->weighted |= heritage->weighted; /* even with no edges */
    TRY(read_edges(reader, error));
    TRY(read_vertices(reader, error));
    weir_tell(reader->arena.context, WEIR_SUMMARY, "%s: a store of format version %u", info->name,
              info->format_version);
    return WEIR_OK;
}

weir_status old_store_read(const char *path, const weir_import_options *options, spool *spool,
                           disk_watch *watch, heritage *heritage, weir_error *error) {
    reader reader = {.arena.context = spool->shuffle.context, .spool = spool};
    TRY(weir_graph_open(reader.arena.context, path, &reader.graph, error));
    weir_status status = read_store(&reader, options, watch, heritage, error);
    array_free(reader.positions);
    array_free(reader.ids);
    texts_free(&reader.names);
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
