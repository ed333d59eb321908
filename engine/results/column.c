/* Putting columns in order, and reading them. */
#include "column.h"

#include "fail.h"
#include "ids.h"

#define AHEAD 16

void column_free(column *column) {
    array_free(column->entries);
    array_free(column->arranged);
    array_free(column->ids);
}

TEMPLATE void pick(const uint8_t *bytes, size_t stride, row_range rows, uint64_t *values,
                   size_t width) {
    for (uint32_t i = 0; i < rows.count; i++) {
        uint64_t value = 0;
        if (rows.indexes)
            __builtin_prefetch(bytes + rows.indexes[MIN(i + AHEAD, rows.count - 1)] * stride);
        memcpy(&value, bytes + (rows.indexes ? rows.indexes[i] : i) * stride, width);
        values[i] = value;
    }
}

static void pick_any(const uint8_t *bytes, size_t stride, row_range rows, uint64_t *values,
                     size_t width) {
    if (width == 4)
        pick(bytes, stride, rows, values, 4);
    else
        pick(bytes, stride, rows, values, 8);
}

weir_status column_read_entries(const entry_array *array, size_t width, uint32_t first,
                                uint32_t count, uint64_t *values, weir_error *error) {
    uint8_t bytes[64 * KIB]; /* the largest entry */
    size_t stride = array->entry_bits / 8;
    for (uint32_t done = 0, part; done < count; done += part) {
        part = (uint32_t)MIN(count - done, sizeof bytes / stride);
        TRY(array->pages ? array_read(array, first + done, part, bytes, error) : WEIR_OK);
        pick_any(array->pages ? bytes : array->bytes + (first + done) * stride, stride,
                 (row_range){.count = part}, values + done, width);
    }
    return WEIR_OK;
}

static weir_status arrange(column *column, const weir_graph *graph, entry_array **indexes,
                           weir_error *error) {
    weir_context *context = graph->context;
    uint32_t count = column->entries->count;
    bool translates = column->holds == HOLDS_INDEXES && !ids_follow_indexes(graph);
    bool has_ids = column->holds != HOLDS_NUMBERS && graph->header.id_bytes > 0;
    if ((column_needs_indexes(column, graph) &&
         (column->entries->pages || translates || has_ids)) ||
        (has_ids && column->entries->entry_bits != 32)) {
        TRY(array_create_to_fit(context, count, 8 * column->width, &column->arranged, error));
        TRY(array_load(graph, SECTION_INDEXES, array_shape_to_fit(context, count, 32), indexes,
                       error));
        TRY(array_gather(column->arranged, *indexes, column->entries, error));
        array_free(*indexes);
        *indexes = NULL;
    }
    entry_array *by_row = column->arranged ? column->arranged : column->entries;
    if (translates)
        TRY(ids_translate(graph, SECTION_POSITIONS, by_row, by_row, error));
    if (!has_ids)
        return WEIR_OK;
    TRY(array_create_to_fit(context, count, 8 * (uint64_t)graph->header.id_bytes, &column->ids,
                            error));
    return ids_translate(graph, SECTION_IDS, column->ids, by_row, error);
}

weir_status column_prepare(column *column, const weir_graph *graph, weir_error *error) {
    if (!column->entries || column->arranged || column->ids)
        return WEIR_OK;
    entry_array *indexes = NULL;
    array_complete(column->entries);
    weir_status status = arrange(column, graph, &indexes, error);
    array_free(indexes);
    if (status != WEIR_OK) {
        array_free(column->arranged);
        array_free(column->ids);
        column->arranged = column->ids = NULL;
    }
    return status;
}

weir_status column_refuse(uint64_t value, weir_error *error) {
    return weir_fail(error, WEIR_BAD_ARGUMENT,
                     "the result has the group or parent %u, and no vertex has that position",
                     (unsigned)value);
}

weir_status column_read(const column *column, const weir_graph *graph, row_range rows,
                        const weir_row *own, uint64_t *values, weir_error *error) {
    const store_header *header = &graph->header;
    const entry_array *entries = column->arranged ? column->arranged : column->entries;
    uint64_t stored[COLUMN_ROWS];
    if (column_needs_indexes(column, graph))
        pick_any(entries->bytes, entries->entry_bits / 8, rows, values, column->width);
    else
        TRY(column_read_entries(entries, column->width, rows.first, rows.count, values, error));
    if (column->ids)
        TRY(column_read_entries(column->ids, header->id_bytes, rows.first, rows.count, stored,
                                error));
    for (uint32_t i = 0; column->holds != HOLDS_NUMBERS && i < rows.count; i++)
        if (values[i] < header->vertices)
            values[i] = header->least_id + (column->ids ? stored[i] : values[i]);
        else if (own && values[i] == WEIR_NONE)
            values[i] = own[i].id;
        else
            return column_refuse(values[i], error);
    return WEIR_OK;
}
