/* The journal is a row of records, each a head and a label. */
#include "labels.h"

#include "context.h"
#include "fail.h"
#include "result.h"

#include <inttypes.h>

typedef struct __attribute__((packed)) head {
    uint32_t position;
    uint16_t length;
} head;

static weir_status append(weir_result *result, head head, const char *label, weir_error *error) {
    void *room = NULL;
    if (!result->labels)
        TRY(journal_create(result->arena.context, &result->labels, error));
    TRY(journal_append(result->labels, sizeof head + head.length, &room, error));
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

static weir_status read_journal(void *labels, uint64_t offset, void *buffer, uint64_t bytes,
                                weir_error *error) {
    return journal_read(labels, offset, buffer, bytes, error);
}

typedef struct __attribute__((packed)) placement {
    uint32_t position;
    uint64_t place;
} placement;

/* A later label lies further on, and wins. */
static weir_status place(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    uint64_t *places = data;
    const placement *placements = delivery->records;
    for (const placement *at = placements; at < placements + delivery->count; at++)
        places[at->position] = MAX(places[at->position], at->place);
    return WEIR_OK;
}

static weir_status send_places(const journal *labels, weir_context *context, weir_relay *relay,
                               weir_error *error) {
    enum { TEXT_BYTES = 16 * KIB };
    char text[TEXT_BYTES];
    placement placements[TEXT_BYTES / sizeof(head)];
    for (uint64_t offset = 0, size = journal_size(labels); offset < size;) {
        uint64_t bytes = MIN(size - offset, sizeof text);
        uint64_t at = 0;
        size_t count = 0;
        TRY(weir_check_cancelled(context, error));
        TRY(journal_read(labels, offset, text, bytes, error));
        for (head head; at + sizeof head <= bytes; at += head.length) {
            memcpy(&head, text + at, sizeof head);
            at += sizeof head;
            placements[count++] = (placement){head.position, text_place(offset + at, head.length)};
        }
        weir_relay_send(relay, placements, count);
        offset += at;
    }
    return weir_relay_flush(relay, error);
}

weir_status labels_load(text_table *table, journal *labels, const weir_graph *graph,
                        weir_error *error) {
    TRY(texts_create(table, graph, journal_size(labels), read_journal, labels, error));
    weir_relay_options options = {
        sizeof(placement), {{table->places, true}}, place, .data = table->places->bytes};
    weir_relay *relay = NULL;
    TRY(weir_relay_create(&options, &relay, error));
    weir_status status = send_places(labels, graph->context, relay, error);
    weir_relay_free(relay);
    return status;
}
