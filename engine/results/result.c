/* Holding results, and reading them in the users' terms. */
#include "result.h"

#include "context.h"
#include "fail.h"
#include "ids.h"
#include "names.h"

#include <math.h>
#include <stdio.h>

uint64_t result_bytes(array_shape shape) {
    return sizeof(weir_result) + array_bytes(shape);
}

uint64_t result_least_bytes(const weir_graph *graph) {
    return 2 * MIB + array_least_workspace(graph->header.vertices);
}

uint64_t result_full_speed_bytes(const weir_graph *graph, weir_kind kind) {
    uint64_t sizes = sizeof(uint32_t) * (uint64_t)graph->header.vertices;
    uint64_t ids = kind == WEIR_GROUPS ? MAX(store_bytes(graph, SECTION_IDS), sizes) : 0;
    return result_least_bytes(graph) + names_bytes(graph) + ids;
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
    (*result)->info.column = (*result)->column_name;
    (*result)->values.width = result_value_bytes(info.kind);
    (*result)->positions.width = (*result)->parents.width = sizeof(uint32_t);
    return WEIR_OK;
}

weir_status result_adopt(weir_graph *graph, const weir_job *job, entry_array *arrays[2],
                         weir_result **result, weir_error *error) {
    TRY(start(graph,
              (weir_result_info){job->kind, graph->header.vertices, arrays[1] != NULL, job->column},
              result, error));
    arrays[0]->count = graph->header.vertices; /* messages have an entry more */
    (*result)->values = (column){
        arrays[0], MIN(arrays[0]->entry_bits / 8, result_value_bytes(job->kind)), .by_index = true};
    (*result)->parents =
        (column){arrays[1], sizeof(uint32_t), .by_index = true, .holds_indexes = true};
    arrays[0] = arrays[1] = NULL;
    return WEIR_OK;
}

static weir_status add_column(weir_result *result, column *column, weir_error *error) {
    return array_create_to_fit(result->arena.context, (uint32_t)result->info.rows,
                               8 * column->width, &column->entries, error);
}

weir_status result_create_list(weir_graph *graph, weir_result_info info, weir_result **result,
                               weir_error *error) {
    TRY(start(graph, info, result, error));
    return add_column(*result, &(*result)->positions, error);
}

weir_status result_select(weir_result *list, const weir_result *all, entry_array *indexes,
                          weir_error *error) {
    list->values.width = all->values.width;
    list->parents.holds_indexes = all->parents.holds_indexes;
    entry_array *const columns[] = {all->values.entries, all->parents.entries};
    for (size_t i = 0; i < LENGTH(columns); i++)
        if (indexes->pages)
            array_complete(columns[i]);
        else
            array_touch(columns[i], array_entries(indexes), indexes->count);
    TRY(add_column(list, &list->values, error));
    TRY(array_gather(list->values.entries, indexes, all->values.entries, error));
    if (!list->info.parents)
        return WEIR_OK;
    TRY(add_column(list, &list->parents, error));
    return array_gather(list->parents.entries, indexes, all->parents.entries, error);
}

weir_status result_leave(weir_context *context, weir_result **result, weir_status status) {
    if (status != WEIR_OK) {
        weir_result_free(*result);
        *result = NULL;
    }
    return context_leave(context, status);
}

void weir_result_free(weir_result *result) {
    if (!result)
        return;
    column_free(&result->positions);
    column_free(&result->values);
    column_free(&result->parents);
    array_free(result->ids);
    if (result->labels)
        file_close(&result->labels->shuffle.file);
    arena_release(&result->arena);
}

const weir_result_info *weir_result_describe(const weir_result *result) {
    return &result->info;
}

weir_status result_enter(weir_result *result, weir_error *error) {
    if (result->positions.entries)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "this needs a result for every vertex, not a top list or a path");
    return context_enter(result->arena.context, error);
}

weir_status weir_result_read_states(weir_result *result, uint32_t first, uint32_t count,
                                    void *states, weir_error *error) {
    TRY(result_enter(result, error));
    array_complete(result->values.entries);
    return context_leave(result->arena.context,
                         array_read(result->values.entries, first, count, states, error));
}

weir_status result_settle(weir_result *result, weir_error *error) {
    TRY(column_settle(&result->values, result->graph, error));
    TRY(column_settle(&result->positions, result->graph, error));
    return column_settle(&result->parents, result->graph, error);
}

weir_status result_prepare(weir_result *result, weir_error *error) {
    const weir_graph *graph = result->graph;
    TRY(result_settle(result, error));
    TRY(result->info.kind == WEIR_GROUPS
            ? column_translate(&result->values, graph, &result->ids, error)
            : column_arrange(&result->values, graph, error));
    TRY(column_translate(&result->parents, graph, &result->ids, error));
    return column_translate(&result->positions, graph, &result->ids, error);
}

weir_row result_row(const weir_result *result, uint64_t value) {
    weir_kind kind = result->info.kind;
    weir_row row = {0};
    if (kind == WEIR_DISTANCES && result->values.width == 4) {
        row.real = value == WEIR_NONE ? INFINITY : (double)value;
    } else if (kind == WEIR_SCORES || kind == WEIR_DISTANCES) {
        memcpy(&row.real, &value, sizeof row.real);
    } else {
        row.integer = value;
        row.real = kind == WEIR_HOPS && value == WEIR_NONE ? INFINITY : (double)value;
    }
    return row;
}

weir_status result_read(const weir_result *result, uint32_t first, uint32_t count, weir_row *rows,
                        uint32_t *positions, weir_error *error) {
    weir_graph *graph = result->graph;
    bool list = result->positions.entries;
    uint32_t indexes[COLUMN_ROWS];
    uint64_t values[COLUMN_ROWS];
    row_range range = {first, count, indexes};
    if (!list)
        TRY(ids_read_indexes(graph, first, count, indexes, error));
    TRY(result->info.kind == WEIR_GROUPS
            ? column_read_ids(&result->values, graph, result->ids, range, NULL, values, error)
            : column_read(&result->values, range, values, error));
    for (uint32_t i = 0; i < count; i++)
        rows[i] = result_row(result, values[i]);
    TRY(list ? column_read_ids(&result->positions, graph, result->ids, range, NULL, values, error)
             : weir_graph_ids(graph, first, count, values, error));
    for (uint32_t i = 0; i < count; i++)
        rows[i].id = values[i];
    if (result->info.parents)
        TRY(column_read_ids(&result->parents, graph, result->ids, range, rows, values, error));
    for (uint32_t i = 0; result->info.parents && i < count; i++)
        rows[i].parent = values[i];
    if (positions && list)
        return array_read(result->positions.entries, first, count, positions, error);
    for (uint32_t i = 0; positions && i < count; i++)
        positions[i] = first + i;
    return WEIR_OK;
}

static weir_status read_rows(weir_result *result, uint64_t first, size_t count, weir_row *rows,
                             weir_error *error) {
    TRY(result_prepare(result, error));
    for (size_t done = 0; done < count; done += COLUMN_ROWS)
        TRY(result_read(result, (uint32_t)(first + done), (uint32_t)MIN(count - done, COLUMN_ROWS),
                        rows + done, NULL, error));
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

static weir_status find_id(const weir_result *result, const column *column, uint32_t index,
                           uint64_t *id, weir_error *error) {
    uint64_t position = 0;
    TRY(column_entry(column, index, &position, error));
    if (column == &result->parents && position == WEIR_NONE)
        return WEIR_OK;
    return position < result->graph->header.vertices
               ? weir_graph_ids(result->graph, (uint32_t)position, 1, id, error)
               : column_refuse(position, error);
}

static weir_status find_row(weir_result *result, uint64_t id, weir_row *row, weir_error *error) {
    uint32_t index = 0;
    uint64_t value = 0;
    TRY(weir_graph_find(result->graph, id, &index, error));
    TRY(column_settle(&result->parents, result->graph, error));
    TRY(result->info.kind == WEIR_GROUPS ? find_id(result, &result->values, index, &value, error)
                                         : column_entry(&result->values, index, &value, error));
    *row = result_row(result, value);
    row->id = id;
    row->parent = result->info.parents ? id : 0;
    return result->info.parents ? find_id(result, &result->parents, index, &row->parent, error)
                                : WEIR_OK;
}

weir_status weir_result_find(weir_result *result, uint64_t id, weir_row *row, weir_error *error) {
    TRY(result_enter(result, error));
    return context_leave(result->arena.context, find_row(result, id, row, error));
}
