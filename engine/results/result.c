/* Holding results, and reading them in the users' terms. */
#include "result.h"

#include "context.h"
#include "fail.h"
#include "ids.h"

#include <float.h>
#include <stdio.h>

uint64_t result_bytes(array_shape shape) {
    return sizeof(weir_result) + array_bytes(shape);
}

uint64_t result_least_bytes(const weir_graph *graph) {
    return 2 * MIB + array_least_workspace(graph->header.vertices);
}

uint64_t result_full_speed_bytes(const weir_graph *graph, weir_kind kind) {
    uint64_t vertices = graph->header.vertices;
    uint64_t ids = 2 * store_bytes(graph, SECTION_IDS) + store_bytes(graph, SECTION_NAME_ENDS) +
                   store_bytes(graph, SECTION_NAMES);
    return result_least_bytes(graph) + (kind == WEIR_GROUPS ? 4 * vertices + ids : 0);
}

static weir_status start(weir_graph *graph, weir_result_info info, weir_result **result,
                         weir_error *error) {
    static const char *const columns[] = {[WEIR_SCORES] = "rank",
                                          [WEIR_COUNTS] = "count",
                                          [WEIR_DISTANCES] = "distance",
                                          [WEIR_HOPS] = "hops",
                                          [WEIR_GROUPS] = "component"};
    TRY(arena_object(graph->context, sizeof **result, result, error));
    snprintf((*result)->column_name, sizeof(*result)->column_name, "%s",
             info.column ? info.column : columns[info.kind]);
    (*result)->graph = graph;
    (*result)->info = info;
    (*result)->limit = DBL_MAX;
    (*result)->info.column = (*result)->column_name;
    (*result)->values =
        (column){.width = result_value_bytes(info.kind),
                 .holds = info.kind == WEIR_GROUPS ? HOLDS_POSITIONS : HOLDS_NUMBERS};
    (*result)->positions = (*result)->parents = (column){.width = 4, .holds = HOLDS_POSITIONS};
    return WEIR_OK;
}

weir_status result_adopt(weir_graph *graph, const weir_job *job, entry_array *arrays[2],
                         weir_result **result, weir_error *error) {
    TRY(start(graph,
              (weir_result_info){job->kind, graph->header.vertices, arrays[1] != NULL, job->column,
                                 .nearest = arrays[1] && job->nearest},
              result, error));
    arrays[0]->count = graph->header.vertices; /* messages have an entry more */
    (*result)->values =
        (column){arrays[0], MIN(arrays[0]->entry_bits / 8, result_value_bytes(job->kind)), true,
                 .holds = (*result)->values.holds};
    (*result)->parents = (column){arrays[1], sizeof(uint32_t), .by_index = true,
                                  .holds = job->nearest ? HOLDS_POSITIONS : HOLDS_INDEXES};
    arrays[0] = arrays[1] = NULL;
    return WEIR_OK;
}

weir_status result_add_column(weir_result *result, column *column, weir_error *error) {
    return array_create_to_fit(result->arena.context, (uint32_t)result->info.rows,
                               8 * column->width, &column->entries, error);
}

weir_status result_create_list(weir_graph *graph, weir_result_info info, weir_result **result,
                               weir_error *error) {
    TRY(start(graph, info, result, error));
    return result_add_column(*result, &(*result)->positions, error);
}

weir_status result_select(weir_result *list, const weir_result *all, entry_array *indexes,
                          weir_error *error) {
    list->values.width = all->values.width;
    entry_array *const columns[] = {all->values.entries, all->parents.entries};
    for (size_t i = 0; i < LENGTH(columns); i++)
        if (indexes->pages)
            array_complete(columns[i]);
        else
            array_touch(columns[i], array_entries(indexes), indexes->count);
    TRY(result_add_column(list, &list->values, error));
    TRY(array_gather(list->values.entries, indexes, all->values.entries, error));
    if (!list->info.parents)
        return WEIR_OK;
    TRY(result_add_column(list, &list->parents, error));
    entry_array *parents = list->parents.entries;
    TRY(array_gather(parents, indexes, all->parents.entries, error));
    return all->info.nearest
               ? WEIR_OK
               : ids_translate(list->graph, SECTION_POSITIONS, parents, parents, error);
}

weir_status result_leave(weir_context *context, weir_result **result, weir_status status) {
    if (status != WEIR_OK) {
        weir_result_free(*result);
        *result = NULL;
    }
    return context_leave(context, status);
}

void weir_result_free(weir_result *result) {
    for (weir_result *whole; result; result = whole) {
        whole = result->whole;
        column_free(&result->positions);
        column_free(&result->values);
        column_free(&result->parents);
        file_close(&result->labels.shuffle.file);
        arena_release(&result->arena);
    }
}

const weir_result_info *weir_result_describe(const weir_result *result) {
    return &result->info;
}

weir_status result_enter(weir_result *result, weir_error *error) {
    if (result->positions.entries)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "this needs a result for every vertex, not %s",
                         result->info.pairs ? "one for pairs"
                         : result->whole    ? "only those within a distance"
                                            : "a top list or a path");
    return context_enter(result->arena.context, error);
}

weir_status weir_result_read_states(weir_result *result, uint32_t first, uint32_t count,
                                    void *states, weir_error *error) {
    TRY(result_enter(result, error));
    array_complete(result->values.entries);
    return context_leave(result->arena.context,
                         array_read(result->values.entries, first, count, states, error));
}

weir_status result_prepare(weir_result *result, weir_error *error) {
    TRY(column_prepare(&result->values, result->graph, error));
    TRY(column_prepare(&result->parents, result->graph, error));
    return column_prepare(&result->positions, result->graph, error);
}

weir_status result_read(const weir_result *result, uint32_t first, uint32_t count, weir_row *rows,
                        weir_error *error) {
    weir_graph *graph = result->graph;
    uint32_t indexes[COLUMN_ROWS];
    uint64_t values[COLUMN_ROWS];
    row_range range = {first, count, indexes};
    if (column_needs_indexes(&result->values, graph) ||
        column_needs_indexes(&result->parents, graph))
        TRY(ids_read_indexes(graph, first, count, indexes, error));
    TRY(column_read(&result->values, graph, range, NULL, values, error));
    for (uint32_t i = 0; i < count; i++)
        rows[i] = result_row(result, values[i]);
    TRY(result->positions.entries
            ? column_read(&result->positions, graph, range, NULL, values, error)
            : weir_graph_ids(graph, first, count, values, error));
    for (uint32_t i = 0; i < count; i++)
        rows[i].id = values[i];
    if (result->info.parents)
        TRY(column_read(&result->parents, graph, range, rows, values, error));
    for (uint32_t i = 0; result->info.parents && i < count; i++)
        rows[i].parent = values[i];
    return WEIR_OK;
}

static weir_status read_rows(weir_result *result, uint64_t first, size_t count, weir_row *rows,
                             weir_error *error) {
    TRY(result_prepare(result, error));
    for (size_t done = 0; done < count; done += COLUMN_ROWS)
        TRY(result_read(result, (uint32_t)(first + done), (uint32_t)MIN(count - done, COLUMN_ROWS),
                        rows + done, error));
    return WEIR_OK;
}

weir_status weir_result_read(weir_result *result, uint64_t first, size_t count, weir_row *rows,
                             weir_error *error) {
    if (first > result->info.rows || count > result->info.rows - first)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "the result has only %llu rows",
                         (unsigned long long)result->info.rows);
    TRY(context_enter(result->arena.context, error));
    return context_leave(result->arena.context, read_rows(result, first, count, rows, error));
}

/* One vertex's value, or the id that it stands for. A missing parent leaves `*found` alone. */
static weir_status find_value(weir_graph *graph, const column *column, bool parents, uint32_t index,
                              uint64_t *found, weir_error *error) {
    uint64_t value = 0;
    array_touch(column->entries, &index, 1);
    TRY(column_read_entries(column->entries, column->width, index, 1, &value, error));
    if (column->holds == HOLDS_NUMBERS)
        *found = value;
    if (column->holds == HOLDS_NUMBERS || (parents && value == WEIR_NONE))
        return WEIR_OK;
    uint32_t position = (uint32_t)value;
    if (position >= graph->header.vertices)
        return column_refuse(value, error);
    if (column->holds == HOLDS_INDEXES)
        TRY(ids_read_positions(graph, position, 1, &position, error));
    return weir_graph_ids(graph, position, 1, found, error);
}

static weir_status find_row(weir_result *result, uint64_t id, weir_row *row, weir_error *error) {
    uint32_t position = 0, index = 0;
    uint64_t value = 0;
    TRY(ids_find(result->graph, NULL, id, &position, &index, error));
    if (result->info.parents && !ids_have_positions(result->graph))
        return read_rows(result, position, 1, row, error);
    TRY(find_value(result->graph, &result->values, false, index, &value, error));
    *row = result_row(result, value);
    row->id = id;
    row->parent = result->info.parents ? id : 0;
    return result->info.parents
               ? find_value(result->graph, &result->parents, true, index, &row->parent, error)
               : WEIR_OK;
}

weir_status weir_result_find(weir_result *result, uint64_t id, weir_row *row, weir_error *error) {
    TRY(result_enter(result, error));
    return context_leave(result->arena.context, find_row(result, id, row, error));
}
