/* The room holds the places, then any hash table, and then the names in no order. */
#include "name_table.h"

#include "decimal.h"
#include "team.h"

#include <xxhash.h>

#define GOOD_WINDOW (32 * MIB) /* a larger one only misses the processor's cache more */
#define LEAST_WINDOW (256 * KIB)

_Static_assert(WEIR_MAX_NAME <= UINT16_MAX, "a name's length must fit its place");

void name_table_close(name_table *table) {
    file_close(&table->questions.shuffle.file);
    arena_release(&table->arena);
    *table =
        (name_table){{.context = table->graph->context}, table->graph, .findable = table->findable};
}

uint64_t name_table_mean_length(const weir_graph *graph) {
    const store_header *header = &graph->header;
    uint64_t span = header->id_bytes == 8 ? UINT64_MAX
                    : header->id_bytes    ? UINT32_MAX
                                          : header->vertices;
    char digits[DECIMAL_BYTES];
    return header->named ? divide_up(store_bytes(graph, SECTION_NAMES), MAX(header->vertices, 1))
                         : (uint64_t)(decimal_integer(digits, header->least_id +
                                                                  MIN(span, ~header->least_id)) -
                                      digits);
}

/* Beside the name itself. */
static uint64_t bytes_each(const name_table *table) {
    return sizeof *table->places + (table->findable ? 2 * sizeof *table->slots : 0);
}

/* What the names before a position take of a room. */
static weir_status bytes_before(const name_table *table, uint32_t position, uint64_t *bytes,
                                weir_error *error) {
    const weir_graph *graph = table->graph;
    *bytes = position * name_table_mean_length(graph);
    if (graph->header.named && position > 0)
        TRY(store_read(graph, SECTION_NAME_ENDS, 8 * (position - UINT64_C(1)), bytes, 8, error));
    if (graph->header.named && *bytes > store_bytes(graph, SECTION_NAMES))
        return store_malformed(graph, SECTION_NAME_ENDS, error);
    *bytes += position * bytes_each(table);
    return WEIR_OK;
}

/* The end of as many positions from `first`, up to `*end`, as take at most `bytes`. */
static weir_status fit(const name_table *table, uint32_t first, uint64_t bytes, uint32_t *end,
                       weir_error *error) {
    uint64_t before = 0, after = 0;
    TRY(bytes_before(table, first, &before, error));
    uint32_t high = (uint32_t)MIN(*end, first + bytes / bytes_each(table));
    for (uint32_t probe = high; first < high; probe = high - (high - first) / 2) {
        TRY(bytes_before(table, probe, &after, error));
        *(after - before <= bytes ? &first : &high) = probe - (after - before > bytes);
    }
    *end = first;
    return WEIR_OK;
}

/* The first slot to try. Its seed differs from run to run, so no file is always slow. */
static uint64_t slot_of(const name_table *table, text_span name) {
    uint64_t hash =
        XXH3_64bits_withSeed(name.start, (size_t)(name.end - name.start), (uintptr_t)table->room);
    return 2 * ((hash >> 32) * (table->end - table->first) >> 32);
}

static uint64_t next_slot(const name_table *table, uint64_t slot) {
    return slot + 1 < 2 * (uint64_t)(table->end - table->first) ? slot + 1 : 0;
}

uint32_t name_table_find(const name_table *table, text_span name) {
    for (uint64_t slot = slot_of(table, name); table->end > table->first && table->slots[slot];
         slot = next_slot(table, slot)) {
        uint32_t position = table->first + table->slots[slot] - 1;
        if (names_compare(name_table_get(table, position), name) == 0)
            return position;
    }
    return WEIR_NONE;
}

static void make_findable(const name_table *table, uint32_t first, uint32_t end) {
    uint64_t slots[CURSOR_NAMES];
    for (uint32_t position = first; position < end; position++)
        slots[position - first] = slot_of(table, name_table_get(table, position));
    for (uint32_t position = first; position < end; position++) {
        __builtin_prefetch(&table->slots[slots[MIN(position - first + 16, end - first - 1)]], 1);
        uint64_t slot = slots[position - first];
        while (!__sync_bool_compare_and_swap(&table->slots[slot], 0, position - table->first + 1))
            slot = next_slot(table, slot);
    }
}

/* Leaves `used` past the room if they do not fit. */
static weir_status load_piece(name_table *table, name_cursor *cursor, uint32_t first, uint32_t end,
                              weir_error *error) {
    uint64_t *places = table->places + (first - table->first);
    for (; table->sparse && first < end && !*places; places++)
        first++;
    while (table->sparse && first < end && !places[end - first - 1])
        end--;
    if (first == end)
        return WEIR_OK;
    TRY(name_cursor_hold(cursor, first, end, error));
    uint64_t bytes =
        table->graph->header.named ? 0 : (end - first) * name_table_mean_length(table->graph);
    for (uint32_t i = 0; table->graph->header.named && i < end - first; i++)
        bytes += !table->sparse || places[i] ? cursor->ends[i + 1] - cursor->ends[i] : 0;
    uint64_t at = atomic_fetch_add(&table->used, bytes);
    if (at + bytes > table->room_bytes)
        return WEIR_OK;
    for (uint32_t i = 0; i < end - first; i++) {
        text_span name = {0};
        if (table->sparse && !places[i])
            continue;
        TRY(names_read(cursor, first + i, end, &name, error));
        size_t length = (size_t)(name.end - name.start);
        memcpy(table->room + at, name.start, length);
        places[i] = at << 16 | length;
        at += length;
    }
    if (table->findable)
        make_findable(table, first, end);
    return WEIR_OK;
}

static weir_status load_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)worker;
    name_table *table = data;
    name_cursor cursor;
    name_cursor_start(&cursor, table->graph);
    for (uint64_t piece;
         (piece = table->first / CURSOR_NAMES + team_claim(team)) * CURSOR_NAMES < table->end &&
         table->used <= table->room_bytes;) {
        TRY(team_check(team, error));
        if (!table->asked || table->asked[piece])
            TRY(load_piece(table, &cursor, (uint32_t)MAX(piece * CURSOR_NAMES, table->first),
                           (uint32_t)MIN((piece + 1) * CURSOR_NAMES, table->end), error));
    }
    return WEIR_OK;
}

static weir_status load(name_table *table, uint32_t first, uint32_t end, weir_error *error) {
    weir_context *context = table->arena.context;
    table->slots = (uint32_t *)(table->places + (end - first));
    if (table->findable && table->end > 0) /* the room is not fresh */
        memset(table->slots, 0, 2 * sizeof *table->slots * (end - first));
    table->first = first;
    table->end = end;
    table->used = (end - first) * bytes_each(table);
    TRY(team_run(context, array_workers(context, (end - first) / CURSOR_NAMES), load_task, table,
                 error));
    return table->used <= table->room_bytes || table->sparse
               ? WEIR_OK
               : store_malformed(table->graph, SECTION_NAME_ENDS, error);
}

static weir_status take_room(name_table *table, uint64_t bytes, weir_error *error) {
    table->room_bytes = bytes;
    table->places = arena_take(&table->arena, bytes, 1);
    table->room = (uint8_t *)table->places;
    return arena_check(&table->arena, error);
}

static void drop_room(name_table *table) {
    arena_drop(&table->arena, table->room);
    table->room = NULL;
    table->first = table->end = 0;
    table->sparse = false;
}

weir_status name_table_load_all(name_table *table, uint64_t reserved, weir_error *error) {
    uint64_t bytes = 0;
    TRY(bytes_before(table, table->graph->header.vertices, &bytes, error));
    if (bytes > MAX(budget_spare(table->arena.context, reserved), LEAST_WINDOW))
        return WEIR_OK;
    TRY(take_room(table, bytes, error));
    return load(table, 0, table->graph->header.vertices, error);
}

weir_status name_table_take_sparse(name_table *table, uint64_t reserved, weir_error *error) {
    uint32_t vertices = table->graph->header.vertices;
    uint64_t bytes = 0;
    TRY(bytes_before(table, vertices, &bytes, error));
    bytes = MIN(bytes, MAX(budget_spare(table->arena.context, reserved), LEAST_WINDOW));
    table->sparse = bytes > vertices * bytes_each(table);
    return table->sparse ? take_room(table, bytes, error) : WEIR_OK;
}

weir_status name_table_load_marked(name_table *table, uint64_t count, weir_error *error) {
    const weir_graph *graph = table->graph;
    uint64_t bytes = MIN(count * name_table_mean_length(graph), store_bytes(graph, SECTION_NAMES));
    table->used = graph->header.vertices * bytes_each(table) + bytes;
    if (table->used <= table->room_bytes)
        TRY(load(table, 0, graph->header.vertices, error));
    if (table->used > table->room_bytes)
        drop_room(table);
    return WEIR_OK;
}

weir_status name_table_open_questions(name_table *table, weir_error *error) {
    weir_context *context = table->arena.context;
    uint32_t vertices = table->graph->header.vertices;
    uint64_t spare = budget_spare(context, 0), bytes = 0;
    TRY(bytes_before(table, vertices, &bytes, error));
    uint64_t most = MAX(spare / 5 / DEALER_LEAST_BYTES, 1), each = divide_up(bytes, most);
    table->room_bytes = MAX(MIN(spare / 5 * 2, MAX(GOOD_WINDOW, 4 * each)), LEAST_WINDOW);
    each = MAX(each + 2 * (uint64_t)WEIR_MAX_NAME, table->room_bytes); /* so `most` bins will do */
    table->bounds =
        arena_take(&table->arena, bytes / (each - WEIR_MAX_NAME - bytes_each(table)) + 2,
                   sizeof *table->bounds);
    TRY(arena_check(&table->arena, error));
    uint64_t bins = 0;
    for (uint64_t last = bytes / (each - WEIR_MAX_NAME - bytes_each(table));
         bins == 0 || table->bounds[bins] < vertices; bins++) {
        table->bounds[bins + 1] = vertices;
        if (bins < last)
            TRY(fit(table, table->bounds[bins], each, &table->bounds[bins + 1], error));
    }
    table->questions = (dealers){{.context = context}, .bins = bins};
    return dealers_open(&table->questions, &table->arena, spare / 5, error);
}

weir_status name_table_answer(name_table *table, block_visitor *answer, void *data,
                              weir_error *error) {
    TRY(take_room(table, table->room_bytes, error));
    for (uint64_t bin = 0; bin < table->questions.bins; bin++)
        for (uint32_t first = table->bounds[bin], end;
             first < table->bounds[bin + 1] && dealers_bytes(&table->questions, bin) > 0;
             first = end) {
            end = table->bounds[bin + 1];
            TRY(fit(table, first, table->room_bytes, &end, error));
            if (end == first)
                return store_malformed(table->graph, SECTION_NAME_ENDS, error);
            TRY(load(table, first, end, error));
            TRY(dealers_drain(&table->questions, bin, true, true, answer, data, error));
        }
    drop_room(table);
    return WEIR_OK;
}
