/* Reading the two columns that are kept by position: the ids, which rise, and the indexes. */
#include "ids.h"

#include "array_shuffle.h"
#include "context.h"
#include "fail.h"

#include <inttypes.h>

weir_status weir_graph_ids(weir_graph *graph, uint32_t first, uint32_t count, uint64_t *ids,
                           weir_error *error) {
    const store_header *header = &graph->header;
    if ((uint64_t)first + count > header->vertices)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: there are only %u vertices",
                         graph->info.name, header->vertices);
    if (header->id_bytes > 0)
        TRY(store_read_column(graph, SECTION_IDS, first, count, ids, sizeof *ids, error));
    for (size_t i = 0; i < count; i++)
        ids[i] = header->least_id + (header->id_bytes > 0 ? ids[i] : first + i);
    return WEIR_OK;
}

/* Reads part of SECTION_INDEXES or SECTION_POSITIONS. */
static weir_status read_numbers(const weir_graph *graph, section section, uint32_t first,
                                uint32_t count, uint32_t *numbers, weir_error *error) {
    TRY(store_read_column(graph, section, first, count, numbers, sizeof *numbers, error));
    for (uint32_t i = 0; i < count; i++)
        if (numbers[i] >= graph->header.vertices)
            return store_malformed(graph, section, error);
    return WEIR_OK;
}

weir_status ids_read_indexes(const weir_graph *graph, uint32_t first, uint32_t count,
                             uint32_t *indexes, weir_error *error) {
    return read_numbers(graph, SECTION_INDEXES, first, count, indexes, error);
}

weir_status ids_read_positions(const weir_graph *graph, uint32_t first, uint32_t count,
                               uint32_t *positions, weir_error *error) {
    if (!ids_follow_indexes(graph))
        return read_numbers(graph, SECTION_POSITIONS, first, count, positions, error);
    for (uint32_t i = 0; i < count; i++)
        positions[i] = first + i;
    return WEIR_OK;
}

typedef struct loading {
    const weir_graph *graph;
    entry_array *array;
} loading;

static weir_status load_range(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const loading *loading = data;
    uint32_t *numbers = (uint32_t *)loading->array->bytes + first;
    return ids_have_positions(loading->graph)
               ? ids_read_positions(loading->graph, first, end - first, numbers, error)
               : ids_read_indexes(loading->graph, first, end - first, numbers, error);
}

/* The positions if the store has them, and otherwise the indexes. */
static weir_status load_numbers(const weir_graph *graph, entry_array *array, weir_error *error) {
    return array_walk_parallel(&(array_use){array, true}, 1, load_range, &(loading){graph, array},
                               error);
}

weir_status ids_fill_positions(const weir_graph *graph, entry_array *positions, weir_error *error) {
    if (ids_have_positions(graph))
        return load_numbers(graph, positions, error);
    entry_array *indexes = NULL;
    weir_status status =
        array_create_to_fit(graph->context, graph->header.vertices, 32, &indexes, error);
    if (status == WEIR_OK)
        status = load_numbers(graph, indexes, error);
    if (status == WEIR_OK)
        status = array_scatter(positions, indexes, NULL, NULL, error);
    array_free(indexes);
    return status;
}

weir_status ids_load_positions(const weir_graph *graph, entry_array **positions,
                               weir_error *error) {
    TRY(array_create_to_fit(graph->context, graph->header.vertices, 32, positions, error));
    return ids_fill_positions(graph, *positions, error);
}

weir_status weir_graph_read_positions(weir_graph *graph, uint32_t *positions, weir_error *error) {
    entry_array *array = NULL;
    TRY(context_enter(graph->context, error));
    weir_status status = ids_load_positions(graph, &array, error);
    if (status == WEIR_OK)
        status = array_read(array, 0, graph->header.vertices, positions, error);
    array_free(array);
    return context_leave(graph->context, status);
}

weir_status ids_load(const weir_graph *graph, entry_array **ids, weir_error *error) {
    const store_header *header = &graph->header;
    *ids = NULL;
    if (header->id_bytes == 0)
        return WEIR_OK;
    array_shape shape =
        array_shape_to_fit(graph->context, header->vertices, 8 * (uint64_t)header->id_bytes);
    return array_load(graph, SECTION_IDS, shape, ids, error);
}

weir_status ids_translate(const weir_graph *graph, section section, entry_array *output,
                          entry_array *keys, weir_error *error) {
    if (section == SECTION_POSITIONS && ids_follow_indexes(graph))
        return WEIR_OK;
    if (keys->pages || output->pages ||
        keys->count * RANDOM_READ_BYTES >= store_bytes(graph, section)) {
        entry_array *all = NULL;
        weir_status status =
            (section == SECTION_IDS ? ids_load : ids_load_positions)(graph, &all, error);
        status = status == WEIR_OK ? array_gather(output, keys, all, error) : status;
        array_free(all);
        return status;
    }
    for (uint64_t i = 0, size = output->entry_bits / 8; i < keys->count; i++) {
        uint32_t key = ((const uint32_t *)keys->bytes)[i];
        void *entry = output->bytes + i * size;
        if (key < graph->header.vertices)
            TRY(section == SECTION_IDS ? store_read(graph, section, key * size, entry, size, error)
                                       : read_numbers(graph, section, key, 1, entry, error));
    }
    return WEIR_OK;
}

weir_status ids_find(weir_graph *graph, const entry_array *ids, uint64_t id, uint32_t *position,
                     uint32_t *index, weir_error *error) {
    uint32_t low = *position, high = graph->header.vertices;
    for (uint64_t stride = low > 0 ? 1 : high; low < high; stride = MIN(2 * stride, high)) {
        uint64_t found = 0; /* an entry fills its low bytes */
        *position = low + (uint32_t)MIN(stride, (high - low) / 2);
        TRY(ids ? array_read(ids, *position, 1, &found, error)
                : weir_graph_ids(graph, *position, 1, &found, error));
        found += ids ? graph->header.least_id : 0;
        if (found == id)
            return index ? ids_read_indexes(graph, *position, 1, index, error) : WEIR_OK;
        *(found < id ? &low : &high) = *position + (found < id);
    }
    return weir_fail(error, WEIR_NOT_FOUND, "%s: vertex %" PRIu64 " is not in the graph",
                     graph->info.name, id);
}

weir_status weir_graph_find(weir_graph *graph, uint64_t id, uint32_t *index, weir_error *error) {
    return ids_find(graph, NULL, id, &(uint32_t){0}, index, error);
}
