/* Putting columns in order, and reading them. */
#include "column.h"

#include "fail.h"
#include "ids.h"

#define AHEAD 16

/* A read at random costs about as much as this many bytes in sequence. */
#define RANDOM_READ_BYTES (128 * KIB)

void column_free(column *column) {
    array_free(column->entries);
    array_free(column->arranged);
    array_free(column->ids);
}

/* Keeps a new array only if it was made and filled. */
static weir_status keep(entry_array **kept, entry_array *made, weir_status status) {
    if (status == WEIR_OK)
        *kept = made;
    else
        array_free(made);
    return status;
}

static weir_status gather_by_row(column *column, const weir_graph *graph, weir_error *error) {
    uint32_t count = column->entries->count;
    entry_array *arranged = NULL;
    entry_array *indexes = NULL;
    weir_status status =
        array_create_to_fit(graph->context, count, 8 * column->width, &arranged, error);
    if (status == WEIR_OK)
        status = array_load(graph, SECTION_INDEXES, array_shape_to_fit(graph->context, count, 32),
                            &indexes, error);
    if (status == WEIR_OK)
        status = array_gather(arranged, indexes, column->entries, error);
    array_free(indexes);
    return keep(&column->arranged, arranged, status);
}

weir_status column_settle(column *column, const weir_graph *graph, weir_error *error) {
    entry_array *entries = column->entries, *positions = NULL;
    array_complete(entries);
    if (!entries || !column->holds_indexes || ids_follow_indexes(graph))
        return WEIR_OK;
    entry_array *made = NULL;
    weir_status status = array_create_to_fit(graph->context, entries->count, 32, &made, error);
    if (status == WEIR_OK)
        status = array_fill(made, UINT64_MAX, error);
    bool few = status == WEIR_OK && !entries->pages && !made->pages &&
               entries->count * RANDOM_READ_BYTES < store_bytes(graph, SECTION_POSITIONS);
    for (uint32_t row = 0; few && status == WEIR_OK && row < entries->count; row++) {
        uint32_t index = ((const uint32_t *)entries->bytes)[row];
        if (index < graph->header.vertices)
            status = ids_read_positions(graph, index, 1, (uint32_t *)made->bytes + row, error);
    }
    if (status == WEIR_OK && !few)
        status = ids_load_positions(graph, &positions, error);
    if (status == WEIR_OK && !few)
        status = array_gather(made, entries, positions, error);
    array_free(positions);
    TRY(keep(&column->entries, made, status));
    array_free(entries);
    column->holds_indexes = false;
    return WEIR_OK;
}

/* The bare values by row, or NULL if there is no such array yet. */
static entry_array *by_row(const column *column, const weir_graph *graph) {
    bool serves = column->entries->entry_bits == 8 * column->width &&
                  (!column->by_index || ids_follow_indexes(graph));
    return serves ? column->entries : column->arranged;
}

weir_status column_arrange(column *column, const weir_graph *graph, weir_error *error) {
    return column->entries && column->entries->pages && !by_row(column, graph)
               ? gather_by_row(column, graph, error)
               : WEIR_OK;
}

static weir_status read_each_id(const weir_graph *graph, const entry_array *positions,
                                entry_array *ids, weir_error *error) {
    uint64_t width = graph->header.id_bytes;
    for (uint32_t row = 0; row < positions->count; row++) {
        uint32_t position = 0;
        TRY(array_read(positions, row, 1, &position, error));
        if (position < graph->header.vertices)
            TRY(store_read(graph, SECTION_IDS, position * width, ids->bytes + row * width, width,
                           error));
    }
    return WEIR_OK;
}

weir_status column_translate(column *column, const weir_graph *graph, entry_array **ids,
                             weir_error *error) {
    TRY(column_arrange(column, graph, error));
    if (!column->entries || column->ids || graph->header.id_bytes == 0)
        return WEIR_OK;
    uint32_t count = column->entries->count;
    uint64_t bits = 8 * (uint64_t)graph->header.id_bytes;
    array_shape shape = array_shape_to_fit(graph->context, count, bits);
    bool few = !shape.paged && count * RANDOM_READ_BYTES < store_bytes(graph, SECTION_IDS);
    entry_array *made = NULL;
    if (!few && !*ids) {
        weir_status status = ids_load(graph, &made, error);
        TRY(keep(ids, made, status));
    }
    if (!few && !(*ids)->pages)
        return WEIR_OK;
    if (!by_row(column, graph))
        TRY(gather_by_row(column, graph, error));
    weir_status status = few ? array_create(graph->context, NULL, shape, &made, error)
                             : array_create_to_fit(graph->context, count, bits, &made, error);
    if (status == WEIR_OK)
        status = few ? read_each_id(graph, by_row(column, graph), made, error)
                     : array_gather(made, by_row(column, graph), *ids, error);
    return keep(&column->ids, made, status);
}

weir_status column_entry(const column *column, uint32_t entry, uint64_t *value, weir_error *error) {
    *value = 0;
    array_touch(column->entries, &entry, 1);
    return array_read_bytes(column->entries, entry * (column->entries->entry_bits / 8),
                            column->width, value, error);
}

/* From an array of 4-byte or 8-byte entries. */
static weir_status read_wide(const entry_array *array, row_range rows, uint64_t *values,
                             weir_error *error) {
    uint32_t narrow[COLUMN_ROWS];
    if (array->entry_bits == 64)
        return array_read(array, rows.first, rows.count, values, error);
    TRY(array_read(array, rows.first, rows.count, narrow, error));
    for (uint32_t i = 0; i < rows.count; i++)
        values[i] = narrow[i];
    return WEIR_OK;
}

TEMPLATE void pick(const entry_array *entries, row_range rows, uint64_t *values, size_t width) {
    const uint8_t *bytes = entries->bytes;
    size_t stride = entries->entry_bits / 8;
    for (uint32_t i = 0; i < rows.count; i++) {
        uint64_t value = 0;
        __builtin_prefetch(bytes + rows.indexes[MIN(i + AHEAD, rows.count - 1)] * stride);
        memcpy(&value, bytes + rows.indexes[i] * stride, width);
        values[i] = value;
    }
}

weir_status column_read(const column *column, row_range rows, uint64_t *values, weir_error *error) {
    const entry_array *entries = column->entries;
    if (entries->pages || !column->by_index)
        return read_wide(column->arranged ? column->arranged : entries, rows, values, error);
    if (column->width == 4)
        pick(entries, rows, values, 4);
    else
        pick(entries, rows, values, 8);
    return WEIR_OK;
}

weir_status column_refuse(uint64_t value, weir_error *error) {
    return weir_fail(error, WEIR_BAD_ARGUMENT,
                     "the result has the group or parent %u, and no vertex has that position",
                     (unsigned)value);
}

weir_status column_read_ids(const column *column, const weir_graph *graph, const entry_array *ids,
                            row_range rows, const weir_row *own, uint64_t *values,
                            weir_error *error) {
    const store_header *header = &graph->header;
    uint64_t stored[COLUMN_ROWS];
    TRY(column_read(column, rows, values, error));
    if (column->ids)
        TRY(read_wide(column->ids, rows, stored, error));
    for (uint32_t i = 0; i < rows.count; i++)
        if (values[i] < header->vertices)
            values[i] = column->ids ? header->least_id + stored[i]
                        : ids       ? ids_at(header, ids->bytes, (uint32_t)values[i])
                                    : header->least_id + values[i];
        else if (own && values[i] == WEIR_NONE)
            values[i] = own[i].id;
        else
            return column_refuse(values[i], error);
    return WEIR_OK;
}
