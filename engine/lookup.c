/* One vertex's neighbours by id. A scan gives their indexes, and two arrays turn those into
 * positions and then ids. */
#include "context.h"
#include "fail.h"
#include "ids.h"
#include "result.h"
#include "scan.h"
#include "sort.h"

struct weir_lookup {
    arena arena;
    weir_graph *graph;
    entry_array *positions, *ids;
    weir_scan *scan; /* NULL after a failure, which leaves a scan unfit */

    arena answer; /* holds the rest */
    uint32_t degree;
    uint64_t found;
    weir_neighbour *neighbours;
    uint32_t *targets; /* their indexes, then their positions; with room to sort the neighbours */
};

_Static_assert(sizeof(weir_neighbour) == 2 * sizeof(uint64_t), "they are sorted as records");

static weir_status start_scan(weir_lookup *lookup, weir_error *error) {
    return scan_create(lookup->graph, true, 1, &lookup->scan, error);
}

static weir_status start(weir_graph *graph, weir_lookup **started, weir_error *error) {
    TRY(budget_require(graph->context, result_least_bytes(graph), "looking up neighbours", error));
    TRY(arena_object(graph->context, sizeof **started, started, error));
    weir_lookup *lookup = *started;
    lookup->graph = graph;
    lookup->answer.context = graph->context;
    TRY(start_scan(lookup, error));
    TRY(ids_load_positions(graph, &lookup->positions, error));
    return ids_load(graph, &lookup->ids, error);
}

weir_status weir_lookup_create(weir_graph *graph, weir_lookup **lookup, weir_error *error) {
    *lookup = NULL;
    TRY(context_enter(graph->context, error));
    weir_status status = start(graph, lookup, error);
    if (status != WEIR_OK) {
        weir_lookup_free(*lookup);
        *lookup = NULL;
    }
    return context_leave(graph->context, status);
}

void weir_lookup_free(weir_lookup *lookup) {
    if (!lookup)
        return;
    arena_release(&lookup->answer);
    scan_free(lookup->scan);
    array_free(lookup->positions);
    array_free(lookup->ids);
    arena_release(&lookup->arena);
}

static void collect(void *data, const weir_arcs *arcs) {
    weir_lookup *lookup = data;
    for (size_t i = 0; i < arcs->count; i++, lookup->found++)
        if (lookup->found < lookup->degree) {
            lookup->targets[lookup->found] = arcs->targets[i];
            lookup->neighbours[lookup->found].weight = arcs->weights[i];
        }
}

static weir_status read_list(weir_lookup *lookup, uint32_t index, weir_error *error) {
    lookup->found = 0;
    weir_status status = lookup->scan ? WEIR_OK : start_scan(lookup, error);
    if (status == WEIR_OK)
        status = scan_visit(lookup->scan, &index, 1, collect, lookup, error);
    if (status != WEIR_OK) {
        scan_free(lookup->scan);
        lookup->scan = NULL;
        return status;
    }
    return lookup->found == lookup->degree
               ? WEIR_OK
               : store_malformed(lookup->graph, SECTION_OUT_DEGREES, error);
}

static weir_status find_ids(weir_lookup *lookup, weir_error *error) {
    const store_header *header = &lookup->graph->header;
    entry_array targets = {{.context = lookup->arena.context},
                           (uint8_t *)lookup->targets,
                           lookup->degree,
                           .entry_bits = 32};
    entry_array stored = targets; /* in the second half of their room */
    stored.bytes += sizeof(uint64_t) * lookup->degree;
    stored.entry_bits = lookup->ids ? lookup->ids->entry_bits : 32;
    TRY(array_gather(lookup->ids ? &targets : &stored, &targets, lookup->positions, error));
    if (lookup->ids)
        TRY(array_gather(&stored, &targets, lookup->ids, error));
    for (size_t i = 0; i < lookup->degree; i++)
        lookup->neighbours[i].id =
            header->least_id + (header->id_bytes == 8 ? ((const uint64_t *)stored.bytes)[i]
                                                      : ((const uint32_t *)stored.bytes)[i]);
    return WEIR_OK;
}

static uint64_t bytes_on_disk(const entry_array *array) {
    return array && array->pages ? array_entry_bytes(array->count, array->entry_bits) : 0;
}

/* A larger budget may bring the arrays into memory, so a refusal allows for that. */
static weir_status take_answer(weir_lookup *lookup, weir_error *error) {
    weir_context *context = lookup->arena.context;
    uint64_t on_disk = bytes_on_disk(lookup->positions) + bytes_on_disk(lookup->ids);
    uint64_t bytes = lookup->degree * sizeof(weir_neighbour);
    uint64_t need = 2 * bytes + (on_disk ? ARRAY_WORKSPACE : 0);
    if (budget_spare(context, 0) < need)
        return budget_refuse(context, need + on_disk, error);
    lookup->neighbours = arena_take(&lookup->answer, bytes, 1);
    lookup->targets = arena_take(&lookup->answer, bytes, 1);
    return arena_check(&lookup->answer, error);
}

static weir_status look_up(weir_lookup *lookup, uint64_t id, weir_error *error) {
    uint32_t index = 0;
    arena_release(&lookup->answer);
    TRY(ids_find(lookup->graph, lookup->ids, id, &(uint32_t){0}, &index, error));
    TRY(store_read_column(lookup->graph, SECTION_OUT_DEGREES, index, 1, &lookup->degree,
                          sizeof lookup->degree, error));
    if (lookup->degree > lookup->graph->header.arcs) /* before it sizes the answer */
        return store_malformed(lookup->graph, SECTION_OUT_DEGREES, error);
    TRY(take_answer(lookup, error));
    TRY(read_list(lookup, index, error));
    TRY(find_ids(lookup, error));
    TRY(sort_by_key(lookup->arena.context, &lookup->neighbours->id,
                    (uint64_t *)(void *)lookup->targets, lookup->degree, error));
    return WEIR_OK;
}

weir_status weir_lookup_neighbours(weir_lookup *lookup, uint64_t id,
                                   const weir_neighbour **neighbours, size_t *count,
                                   weir_error *error) {
    weir_context *context = lookup->arena.context;
    *neighbours = NULL;
    *count = 0;
    TRY(context_enter(context, error));
    weir_status status = look_up(lookup, id, error);
    if (status == WEIR_OK) {
        *neighbours = lookup->neighbours;
        *count = lookup->degree;
    }
    return context_leave(context, status);
}
