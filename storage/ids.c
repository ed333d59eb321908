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
static weir_status load_numbers(const weir_graph *graph, entry_array **array, weir_error *error) {
    TRY(array_create_to_fit(graph->context, graph->header.vertices, 32, array, error));
    return array_walk(&(array_use){*array, true}, 1, load_range, &(loading){graph, *array}, error);
}

weir_status ids_load_positions(const weir_graph *graph, entry_array **positions,
                               weir_error *error) {
    if (ids_have_positions(graph))
        return load_numbers(graph, positions, error);
    TRY(array_create_to_fit(graph->context, graph->header.vertices, 32, positions, error));
    entry_array *indexes = NULL;
    weir_status status = load_numbers(graph, &indexes, error);
    if (status == WEIR_OK)
        status = array_scatter(*positions, indexes, NULL, NULL, error);
    array_free(indexes);
    return status;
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

static weir_status fail_absent(const weir_graph *graph, uint64_t id, weir_error *error) {
    return weir_fail(error, WEIR_NOT_FOUND, "%s: vertex %" PRIu64 " is not in the graph",
                     graph->info.name, id);
}

weir_status ids_search(const weir_graph *graph, const entry_array *ids, uint64_t id,
                       uint32_t *index, weir_error *error) {
    for (uint32_t low = 0, high = graph->header.vertices; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        uint64_t offset = ids ? 0 : middle; /* from the least id; an entry fills its low bytes */
        if (ids)
            TRY(array_read(ids, middle, 1, &offset, error));
        uint64_t found = graph->header.least_id + offset;
        if (found == id)
            return ids_read_indexes(graph, middle, 1, index, error);
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return fail_absent(graph, id, error);
}

/* Reads the only window that could hold `id`, galloping on from the last one if it lies beyond. */
static weir_status seek(id_finder *finder, uint64_t id, weir_error *error) {
    weir_graph *graph = finder->graph;
    bool onward = finder->count > 0 && id > finder->ids[0];
    uint32_t low = onward ? finder->first / FINDER_WINDOW : 0;
    uint32_t high = (uint32_t)divide_up(graph->header.vertices, FINDER_WINDOW);
    for (uint64_t stride = onward ? 1 : high; high - low > 1; stride *= 2) {
        uint32_t middle = low + (uint32_t)MIN(stride, (high - low) / 2);
        uint64_t leading = 0;
        TRY(weir_graph_ids(graph, middle * FINDER_WINDOW, 1, &leading, error));
        *(leading <= id ? &low : &high) = middle;
    }
    uint32_t first = low * FINDER_WINDOW;
    uint32_t count = MIN(graph->header.vertices - first, FINDER_WINDOW);
    finder->count = 0;
    TRY(weir_graph_ids(graph, first, count, finder->ids, error));
    TRY(ids_read_indexes(graph, first, count, finder->indexes, error));
    finder->first = first;
    finder->count = count;
    return WEIR_OK;
}

weir_status ids_find(id_finder *finder, uint64_t id, uint32_t *index, weir_error *error) {
    if (!finder->count || id < finder->ids[0] || id > finder->ids[finder->count - 1])
        TRY(seek(finder, id, error));
    uint32_t low = 0;
    for (uint32_t high = finder->count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(finder->ids[middle] <= id ? &low : &high) = middle;
    }
    if (!finder->count || finder->ids[low] != id)
        return fail_absent(finder->graph, id, error);
    finder->position = finder->first + low;
    *index = finder->indexes[low];
    return WEIR_OK;
}

weir_status weir_graph_find(weir_graph *graph, uint64_t id, uint32_t *index, weir_error *error) {
    id_finder finder = {.graph = graph};
    return ids_find(&finder, id, index, error);
}
