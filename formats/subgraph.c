/* The store of the edges among some vertices. Those are marked in an array by position, and the old
 * store is then read as an import reads one, but past the vertices that have no mark. */
#include "context.h"
#include "fail.h"
#include "ids.h"
#include "import.h"
#include "result.h"
#include "vertex_lists.h"

#include <sys/stat.h>

typedef struct choosing {
    arena arena;
    weir_graph *graph;
    entry_array *kept; /* as in an edges_job */
    array_shuffle *marks;
    uint32_t count; /* of those kept */
    entry_array *ids;
    weir_result *groups, *largest;
} choosing;

static weir_status mark(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    choosing *choosing = data;
    uint32_t *kept = array_entries(choosing->kept);
    const uint32_t *positions = delivery->records;
    for (size_t i = 0; i < delivery->count; i++) {
        choosing->count += kept[positions[i]] == WEIR_NONE;
        kept[positions[i]] = positions[i];
    }
    return WEIR_OK;
}

static weir_status choose_ids(choosing *choosing, const uint64_t *ids, size_t count,
                              weir_error *error) {
    weir_graph *graph = choosing->graph;
    TRY(ids_load(graph, &choosing->ids, error));
    uint32_t position = 0;
    for (size_t i = 0; i < count; i++) {
        position = i > 0 && ids[i] >= ids[i - 1] ? position : 0;
        TRY(context_check_at(graph->context, i, error));
        TRY(ids_find(graph, choosing->ids, ids[i], &position, NULL, error));
        array_shuffle_send(choosing->marks, &position, 1);
    }
    return WEIR_OK;
}

/* The vertices of a result's rows. Unless `group` is NULL, only of those in the group so named. */
static weir_status choose_rows(choosing *choosing, weir_result *result, const uint64_t *group,
                               weir_error *error) {
    uint32_t *positions = arena_take(&choosing->arena, COLUMN_ROWS, sizeof *positions);
    weir_row *rows = arena_take(&choosing->arena, COLUMN_ROWS, sizeof *rows);
    TRY(arena_check(&choosing->arena, error));
    TRY(group ? result_prepare(result, error) : WEIR_OK);
    for (uint32_t first = 0, count = 0; first < result->info.rows; first += count) {
        uint32_t chosen = 0;
        count = (uint32_t)MIN(result->info.rows - first, COLUMN_ROWS);
        TRY(weir_check_cancelled(choosing->arena.context, error));
        TRY(group ? result_read(result, first, count, rows, error) : WEIR_OK);
        for (uint32_t i = 0; i < count; i++) {
            positions[chosen] = first + i;
            chosen += !group || rows[i].integer == *group;
        }
        if (result->positions.entries)
            TRY(array_read(result->positions.entries, first, count, positions, error));
        array_shuffle_send(choosing->marks, positions, chosen);
    }
    return WEIR_OK;
}

/* It comes first, so that the algorithm has all the budget. */
static weir_status find_largest(choosing *choosing, const weir_subgraph_options *options,
                                weir_row *largest, weir_error *error) {
    TRY(options->largest(choosing->graph, &choosing->groups, error));
    if (choosing->groups->info.kind != WEIR_GROUPS || choosing->groups->graph != choosing->graph)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "`largest` must give groups of the graph");
    TRY(weir_result_top(choosing->groups, 1, &choosing->largest, NULL, error));
    return weir_result_read(choosing->largest, 0, choosing->largest->info.rows, largest, error);
}

static weir_status choose(choosing *choosing, const weir_subgraph_options *options,
                          weir_error *error) {
    weir_graph *graph = choosing->graph;
    weir_row largest = {0};
    TRY(options->largest ? find_largest(choosing, options, &largest, error) : WEIR_OK);
    /* It must leave room for the scan, and for the positions and ids that follow. */
    array_shape shape = {graph->header.vertices, 32, false};
    shape.paged = array_bytes(shape) >
                  MAX(budget_spare(graph->context, 2 * ARRAY_WORKSPACE) / 4, 2 * ARRAY_PAGE);
    TRY(array_create(graph->context, NULL, shape, &choosing->kept, error));
    TRY(array_fill(choosing->kept, UINT64_MAX, error));
    shuffle_options marking = {sizeof(uint32_t), {{choosing->kept, true}}, mark, .data = choosing};
    TRY(array_shuffle_create(&marking, &choosing->marks, error));
    if (options->largest)
        TRY(choose_rows(choosing, choosing->groups, &largest.id, error));
    if (options->rows)
        TRY(choose_rows(choosing, options->rows, NULL, error));
    if (options->id_count > 0)
        TRY(choose_ids(choosing, options->ids, options->id_count, error));
    if (options->lists.count > 0)
        TRY(vertex_lists_send(graph, options->lists, choosing->marks, error));
    TRY(array_shuffle_flush(choosing->marks, error));
    if (!options->largest && choosing->count == graph->header.vertices && choosing->count > 0)
        weir_tell(graph->context, WEIR_WARNING,
                  "every vertex is listed, so the subgraph is all of %s (a result lists fewer with "
                  "--top or --within)",
                  graph->info.name);
    return WEIR_OK;
}

static weir_status fill(weir_builder *builder, weir_graph *graph,
                        const weir_subgraph_options *options, weir_error *error) {
    choosing choosing = {{.context = graph->context}, .graph = graph};
    import_findings findings = {0};
    weir_status status = choose(&choosing, options, error);
    array_shuffle_free(choosing.marks);
    array_free(choosing.ids);
    weir_result_free(choosing.largest);
    weir_result_free(choosing.groups);
    arena_release(&choosing.arena);
    if (status == WEIR_OK)
        status = old_store_pass(graph, choosing.kept, &(weir_import_options){0}, &builder->spool,
                                &findings.heritage, error);
    array_free(choosing.kept);
    findings.direction = findings.heritage.direction;
    memcpy(findings.weight_doubt, findings.heritage.weight_doubt, WEIR_MAX_DOUBT);
    memcpy(findings.id_type, findings.heritage.id_type, ID_TYPE_BYTES);
    import_hand_over(&findings, builder);
    return status;
}

/* The guard lets a store replace one that is open, since an import loses none of its edges. */
static weir_status check_request(const weir_graph *graph, const weir_subgraph_options *options,
                                 const char *path, weir_error *error) {
    TRY(weir_check_reserved(options->reserved, sizeof options->reserved, "weir_subgraph_options",
                            error));
    if (options->rows && options->rows->graph != graph)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "`rows` is a result of another graph");
    if (options->rows && options->rows->info.pairs)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "a subgraph needs a list of vertices, not a result for pairs");
    struct stat input, output;
    if (path && stat(path, &output) == 0 && fstat(graph->file.descriptor, &input) == 0 &&
        input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s: the subgraph would replace the graph that it is taken from (write it "
                         "elsewhere)",
                         path);
    return WEIR_OK;
}

weir_status weir_subgraph(weir_graph *graph, const weir_subgraph_options *options, const char *path,
                          weir_graph **subgraph, weir_error *error) {
    const weir_subgraph_options defaults = {0};
    options = options ? options : &defaults;
    if (subgraph)
        *subgraph = NULL;
    TRY(check_request(graph, options, path, error));
    TRY(context_enter(graph->context, error));
    weir_build_options layout = {.order = options->order, .shard_size = options->shard_size};
    weir_builder *builder = NULL;
    weir_status status = weir_builder_create(graph->context, path, &layout, &builder, error);
    if (status == WEIR_OK) {
        builder->name = "the subgraph";
        status = fill(builder, graph, options, error);
    }
    if (status == WEIR_OK)
        status = weir_builder_finish(builder, subgraph, error);
    weir_builder_free(builder);
    return context_leave(graph->context, status);
}
