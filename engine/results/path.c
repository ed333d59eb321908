/* Paths: following the parents back from a vertex, once to count the rows and once to list them. */
#include "context.h"
#include "fail.h"
#include "ids.h"
#include "result.h"
#include "section_cache.h"

#define NEARBY 4096 /* parents that are read together if they are paged */

typedef struct step {
    uint32_t row, position, index;
} step;

typedef struct tracer {
    arena arena;
    const weir_result *all;
    weir_result **path;
    section_cache index_cache;
    weir_array *indexes; /* of the path's rows */
    weir_relay *steps;   /* NULL while counting */
    uint32_t nearby_first, nearby[NEARBY];
} tracer;

static weir_status read_parent(tracer *tracer, uint32_t index, uint32_t *parent,
                               weir_error *error) {
    const weir_array *parents = tracer->all->parents.entries;
    uint32_t first = index / NEARBY * NEARBY;
    if (!parents->pages)
        return weir_array_read(parents, index, 1, parent, error);
    if (first != tracer->nearby_first)
        TRY(weir_array_read(parents, first, MIN(parents->count - first, NEARBY), tracer->nearby,
                            error));
    tracer->nearby_first = first;
    *parent = tracer->nearby[index - first];
    return WEIR_OK;
}

/* `at` is the path's end. Its rows are counted down from there. */
static weir_status follow(tracer *tracer, step at, uint64_t *rows, weir_error *error) {
    const weir_graph *graph = tracer->all->graph;
    uint32_t vertices = graph->header.vertices;
    for (*rows = 1; *rows <= vertices; ++*rows, at.row--) {
        uint32_t parent = 0;
        if (tracer->steps)
            weir_relay_send(tracer->steps, &at, 1);
        TRY(weir_check_cancelled(graph->context, error));
        TRY(read_parent(tracer, at.index, &parent, error));
        if (parent == WEIR_NONE || parent == at.position)
            return WEIR_OK;
        if (parent >= vertices)
            return column_refuse(parent, error);
        at.position = parent;
        TRY(section_cache_read(&tracer->index_cache, parent * sizeof at.index, &at.index,
                               sizeof at.index, error));
        if (at.index >= vertices)
            return store_malformed(graph, SECTION_INDEXES, error);
    }
    return weir_fail(error, WEIR_BAD_ARGUMENT, "the parents form a cycle");
}

static weir_status keep_steps(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    const tracer *tracer = data;
    uint32_t *positions = weir_array_entries((*tracer->path)->positions.entries);
    uint32_t *indexes = weir_array_entries(tracer->indexes);
    const step *steps = delivery->records;
    for (const step *at = steps; at < steps + delivery->count; at++) {
        positions[at->row] = at->position;
        indexes[at->row] = at->index;
    }
    return WEIR_OK;
}

static weir_status list_steps(tracer *tracer, uint64_t id, bool parents, weir_error *error) {
    weir_graph *graph = tracer->all->graph;
    if (!tracer->all->info.parents)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "a path needs a result with parents");
    id_finder finder = {.graph = graph};
    step end = {0};
    TRY(ids_find(&finder, id, &end.index, error));
    end.position = finder.position;
    section_cache_take(&tracer->index_cache, graph, SECTION_INDEXES, &tracer->arena,
                       budget_spare(graph->context, array_least_workspace(graph->header.vertices)));
    TRY(arena_check(&tracer->arena, error));
    weir_result_info info = {tracer->all->info.kind, 0, parents};
    TRY(follow(tracer, end, &info.rows, error));

    TRY(result_create_list(graph, info, tracer->path, error));
    TRY(array_create_to_fit(graph->context, (uint32_t)info.rows, 32, &tracer->indexes, error));
    weir_relay_options options = {
        sizeof(step),
        {{(*tracer->path)->positions.entries, true}, {tracer->indexes, true}},
        keep_steps,
        .data = tracer};
    TRY(weir_relay_create(&options, &tracer->steps, error));
    end.row = (uint32_t)info.rows - 1;
    TRY(follow(tracer, end, &info.rows, error));
    return weir_relay_flush(tracer->steps, error);
}

weir_status weir_result_path(weir_result *result, uint64_t id, bool parents, weir_result **path,
                             weir_error *error) {
    weir_context *context = result->arena.context;
    *path = NULL;
    TRY(result_enter(result, error));
    tracer tracer = {
        .arena.context = context, .all = result, .path = path, .nearby_first = WEIR_NONE};
    weir_status status = list_steps(&tracer, id, parents, error);
    weir_relay_free(tracer.steps);
    arena_release(&tracer.arena);
    if (status == WEIR_OK)
        status = result_select(*path, result, tracer.indexes, error);
    weir_array_free(tracer.indexes);
    return result_leave(context, path, status);
}
