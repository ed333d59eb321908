/* Paths: following the parents back from a vertex, once to count the rows and once to list them.
 * Paged parents come through a pager, so a path costs the pages that it crosses. */
#include "context.h"
#include "fail.h"
#include "ids.h"
#include "pager.h"
#include "result.h"

typedef struct tracer {
    weir_result *all;
    pager *pager;
    entry_array *indexes; /* of the path's rows; NULL while counting */
} tracer;

/* `index` is the path's end. Its rows are counted down from `*rows`, if that is known. */
static weir_status follow(const tracer *tracer, uint32_t index, uint32_t *rows, weir_error *error) {
    const weir_graph *graph = tracer->all->graph;
    entry_array *parents = tracer->all->parents.entries;
    for (uint32_t count = 1; count <= graph->header.vertices; count++) {
        TRY(context_check_at(graph->context, count, error));
        array_touch(parents, &index, 1);
        if (tracer->indexes)
            pager_want(tracer->pager, &(array_use){tracer->indexes, true}, 1, *rows - count, 1);
        TRY(pager_hold_range(tracer->pager, &(array_use){parents, false}, 1, index, 1, error));
        if (tracer->indexes)
            ((uint32_t *)tracer->indexes->bytes)[*rows - count] = index;
        uint32_t parent = ((const uint32_t *)parents->bytes)[index];
        if (parent == WEIR_NONE || parent == index) {
            *rows = count;
            return WEIR_OK;
        }
        if (parent >= graph->header.vertices)
            return column_refuse(parent, error);
        index = parent;
    }
    return weir_fail(error, WEIR_BAD_ARGUMENT, "the parents form a cycle");
}

static weir_status list_rows(tracer *tracer, uint64_t id, bool parents, weir_result **path,
                             weir_error *error) {
    weir_graph *graph = tracer->all->graph;
    uint32_t end = 0, rows = 0;
    if (!tracer->all->parents.entries || tracer->all->info.nearest)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "a path needs a result with parents");
    TRY(weir_graph_find(graph, id, &end, error));
    TRY(pager_create(graph->context, MIN(budget_spare(graph->context, 0) / 4, ARRAY_WORKSPACE),
                     &tracer->pager, error));
    TRY(follow(tracer, end, &rows, error));
    TRY(result_create_list(graph,
                           (weir_result_info){tracer->all->info.kind, rows, parents,
                                              .column = tracer->all->info.column},
                           path, error));
    tracer->indexes = (*path)->positions.entries;
    return follow(tracer, end, &rows, error);
}

weir_status weir_result_path(weir_result *result, uint64_t id, bool parents, weir_result **path,
                             weir_error *error) {
    *path = NULL;
    TRY(result_enter(result, error));
    tracer tracer = {.all = result};
    weir_status status = list_rows(&tracer, id, parents, path, error);
    status = pager_close(tracer.pager, status, error);
    if (status == WEIR_OK)
        status = result_select(*path, result, tracer.indexes, error);
    if (status == WEIR_OK)
        status =
            ids_translate(result->graph, SECTION_POSITIONS, tracer.indexes, tracer.indexes, error);
    return result_leave(result->arena.context, path, status);
}
