/* A fetch gathers the texts' places, and then a shuffle copies them out piece by piece. */
#include "texts.h"

#include "array_shuffle.h"
#include "fail.h"

#define LEAST_ROOM (3 * (uint64_t)WEIR_MAX_NAME)
#define LARGEST_BATCH (1024 * MIB)
#define LEAST_TEXTS 1024

weir_status texts_create(text_table *table, const weir_graph *graph, uint64_t size,
                         weir_error *error) {
    weir_context *context = graph->context;
    uint64_t entries = divide_up(size, TEXT_ENTRY_BYTES);
    *table = (text_table){.size = size, .arena.context = context};
    if (entries > UINT32_MAX)
        return weir_fail(error, WEIR_BAD_INPUT, "%s: names or labels may take at most 511 GiB",
                         graph->info.name);
    TRY(array_create_to_fit(context, graph->header.vertices, 64, &table->places, error));
    return array_create_to_fit(context, (uint32_t)entries, 8 * (uint64_t)TEXT_ENTRY_BYTES,
                               &table->bytes, error);
}

void texts_free(text_table *table) {
    array_free(table->places);
    array_free(table->bytes);
    arena_release(&table->arena);
    *table = (text_table){0};
}

weir_status texts_take_batch(text_table *table, uint64_t bytes, weir_error *error) {
    if (!texts_are_paged(table))
        return WEIR_OK;
    uint64_t usual_length = divide_up(table->size, MAX(table->places->count, 1));
    uint64_t count = MIN(bytes, LARGEST_BATCH) / (usual_length + 2 * sizeof *table->fetched);
    table->most = table->capacity = (uint32_t)MAX(count, LEAST_TEXTS);
    table->room_bytes = MAX(count * usual_length, LEAST_ROOM);
    table->fetched = arena_take(&table->arena, table->most, sizeof *table->fetched);
    table->room = arena_take(&table->arena, table->room_bytes, 1);
    return arena_check(&table->arena, error);
}

/* The part of a text that lies in one entry. */
typedef struct piece {
    uint32_t entry;
    uint16_t skip, length;
    uint32_t destination;
} piece;

static weir_status copy_pieces(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const text_table *table = data;
    const piece *pieces = delivery->records;
    for (const piece *at = pieces; at < pieces + delivery->count; at++)
        memcpy(table->room + at->destination,
               table->bytes->bytes + (uint64_t)at->entry * TEXT_ENTRY_BYTES + at->skip, at->length);
    return WEIR_OK;
}

/* Returns how many of the texts fit. Neighbours that are the same share their room. */
static uint32_t ask_for_pieces(text_table *table, array_shuffle *shuffle, uint32_t count) {
    piece pieces[1024];
    size_t waiting = 0;
    uint64_t used = 0;
    uint64_t previous = 0;
    uint32_t slot = 0;
    for (; slot < count; slot++) {
        uint64_t place = table->fetched[slot];
        uint64_t length = (uint16_t)place;
        uint64_t left = place == previous ? 0 : length;
        if (used + left > table->room_bytes)
            break;
        for (uint64_t offset = place >> 16, part; left > 0; left -= part, offset += part) {
            part = MIN(left, TEXT_ENTRY_BYTES - offset % TEXT_ENTRY_BYTES);
            pieces[waiting++] = (piece){(uint32_t)(offset / TEXT_ENTRY_BYTES),
                                        offset % TEXT_ENTRY_BYTES, (uint16_t)part, (uint32_t)used};
            used += part;
            if (waiting == LENGTH(pieces)) {
                array_shuffle_send(shuffle, pieces, waiting);
                waiting = 0;
            }
        }
        table->fetched[slot] = text_place(used - length, length);
        previous = place;
    }
    array_shuffle_send(shuffle, pieces, waiting);
    return slot;
}

weir_status texts_fetch(text_table *table, const uint32_t *positions, uint32_t *count,
                        weir_error *error) {
    if (!table->fetched)
        return WEIR_OK;
    uint32_t asked = MIN(*count, table->capacity);
    memset(table->fetched, 0, asked * sizeof *table->fetched);
    TRY(array_fetch(table->places, positions, asked, table->fetched, error));
    shuffle_options options = {sizeof(piece), {{table->bytes, false}}, copy_pieces, .data = table};
    array_shuffle *shuffle = NULL;
    weir_status made = array_shuffle_create(&options, &shuffle, error);
    if (made != WEIR_OK) {
        array_shuffle_free(shuffle);
        return made;
    }
    *count = ask_for_pieces(table, shuffle, asked);
    /* Where texts are longer than usual, most of a full batch would be asked for again. */
    uint64_t worth = 2 * (uint64_t)(*count < asked ? *count : table->capacity);
    table->capacity = (uint32_t)MIN(worth, table->most);
    weir_status status = array_shuffle_flush(shuffle, error);
    array_shuffle_free(shuffle);
    return status;
}
