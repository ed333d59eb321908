/* A record is a head and a label. The table has the records whole, in the order that they came. */
#include "labels.h"

#include "array_shuffle.h"
#include "context.h"
#include "fail.h"
#include "pager.h"
#include "result.h"

#include <inttypes.h>

typedef struct __attribute__((packed)) head {
    uint32_t position;
    uint16_t length;
} head;

static weir_status append(weir_result *result, head head, const char *label, weir_error *error) {
    void *room = NULL;
    if (!result->labels) {
        result->labels = arena_take(&result->arena, 1, sizeof(labels));
        TRY(arena_check(&result->arena, error));
        result->labels->shuffle.context = result->arena.context;
    }
    TRY(shuffle_add(&result->labels->shuffle, &result->labels->bin, sizeof head + head.length,
                    &room, error));
    memcpy(mempcpy(room, &head, sizeof head), label, head.length);
    return WEIR_OK;
}

weir_status weir_result_set_label(weir_result *result, uint32_t position, const char *label,
                                  size_t length, weir_error *error) {
    const weir_graph_info *info = &result->graph->info;
    if (position >= info->vertices)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "%s: no vertex has position %" PRIu32,
                         info->name, position);
    if (length > WEIR_MAX_NAME)
        return weir_fail(error, WEIR_BAD_INPUT,
                         "the label \"%.40s...\" has %zu bytes, and the limit is %d", label, length,
                         WEIR_MAX_NAME);
    TRY(context_enter(result->arena.context, error));
    return context_leave(result->arena.context,
                         append(result, (head){position, (uint16_t)length}, label, error));
}

typedef struct __attribute__((packed)) placement {
    uint32_t position;
    uint64_t place;
} placement;

/* A later label lies further on, and wins. */
static weir_status place(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    uint64_t *places = data;
    const placement *placements = delivery->records;
    for (const placement *at = placements; at < placements + delivery->count; at++)
        places[at->position] = MAX(places[at->position], at->place);
    return WEIR_OK;
}

typedef struct loading {
    entry_array *bytes;
    pager *pager; /* of those */
    array_shuffle *shuffle;
} loading;

static weir_status load_block(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                              weir_error *error) {
    const loading *loading = data;
    uint64_t first = offset / TEXT_ENTRY_BYTES;
    TRY(pager_hold_range(loading->pager, &(array_use){loading->bytes, true}, 1, (uint32_t)first,
                         (uint32_t)(divide_up(offset + bytes, TEXT_ENTRY_BYTES) - first), error));
    memcpy(loading->bytes->bytes + offset, records, bytes);
    head head;
    for (size_t at = 0; at < bytes; at += sizeof head + head.length) {
        memcpy(&head, records + at, sizeof head);
        array_shuffle_send(
            loading->shuffle,
            &(placement){head.position, text_place(offset + at + sizeof head, head.length)}, 1);
    }
    return WEIR_OK;
}

weir_status labels_load(text_table *table, const labels *labels, const weir_graph *graph,
                        weir_error *error) {
    TRY(texts_create(table, graph, labels->bin.filed + labels->bin.used, error));
    shuffle_options options = {
        sizeof(placement), {{table->places, true}}, place, .data = table->places->bytes};
    loading loading = {.bytes = table->bytes};
    weir_status status = array_shuffle_create(&options, &loading.shuffle, error);
    if (status == WEIR_OK && table->bytes->pages)
        status = pager_create(graph->context, 0, &loading.pager, error);
    if (status == WEIR_OK)
        status = shuffle_visit(&labels->shuffle, &labels->bin, load_block, &loading, error);
    if ((status = pager_close(loading.pager, status, error)) == WEIR_OK)
        status = array_shuffle_flush(loading.shuffle, error);
    array_shuffle_free(loading.shuffle);
    return status;
}
