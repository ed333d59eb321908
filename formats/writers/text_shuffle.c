/* A window's room holds its index, and then its blocks as they come. */
#include "text_shuffle.h"

#define GOOD_WINDOW (16 * MIB) /* a larger one only misses the processor's cache more */
#define LARGEST_WINDOW (2048 * MIB)
#define LARGEST_RECORD (sizeof(text_record) + WEIR_MAX_NAME)

__attribute__((noinline)) static weir_status
deal_alone(dealer *dealer, uint64_t bin, text_record record, const char *text, weir_error *error) {
    uint8_t block[SHUFFLE_LARGEST_BLOCK];
    memcpy(mempcpy(block + LINK_BYTES, &record, sizeof record), text, record.length);
    return dealer_write(dealer, bin, block, sizeof record + record.length, error);
}

weir_status text_deal(dealer *dealer, uint64_t bin, text_record record, const char *text,
                      weir_error *error) {
    void *room = NULL;
    if (LINK_BYTES + sizeof record + record.length > dealer->block_bytes)
        return deal_alone(dealer, bin, record, text, error);
    TRY(dealer_add(dealer, bin, sizeof record + record.length, &room, error));
    memcpy(mempcpy(room, &record, sizeof record), text, record.length);
    return WEIR_OK;
}

static uint64_t index_bytes(const text_shuffle *shuffle, uint64_t keys) {
    return keys * shuffle->fields * sizeof(uint32_t);
}

weir_status text_shuffle_open(text_shuffle *shuffle, uint64_t bytes, weir_error *error) {
    weir_context *context = shuffle->arena.context;
    uint64_t spare = budget_spare(context, 0), keys = MAX(shuffle->end - shuffle->first, 1);
    uint64_t window = clamp(spare / 2, 1, GOOD_WINDOW);
    uint64_t bins = clamp(divide_up(bytes + index_bytes(shuffle, keys), window), 1,
                          MAX(spare / 10 / DEALER_LEAST_BYTES, 2));
    shuffle->shift = bit_width(divide_up(keys, bins) / 2) + (bins == 1);
    shuffle->dealers = (dealers){{.context = context}, .bins = ((keys - 1) >> shuffle->shift) + 1};
    return dealers_open(&shuffle->dealers, &shuffle->arena, spare / 5, error);
}

void text_shuffle_close(text_shuffle *shuffle) {
    file_close(&shuffle->dealers.shuffle.file);
    arena_release(&shuffle->arena);
}

static weir_status copy_block(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                              weir_error *error) {
    (void)offset;
    text_shuffle *shuffle = data;
    dealer *dealer = dealers_lock(&shuffle->dealers);
    weir_status status = WEIR_OK;
    EACH_TEXT (record, records, bytes)
        if (status == WEIR_OK)
            status = text_shuffle_put(shuffle, dealer, *record, text_of(record).start, error);
    pthread_mutex_unlock(&dealer->lock);
    return status;
}

weir_status text_shuffle_copy(text_shuffle *shuffle, dealers *from, uint64_t bin,
                              weir_error *error) {
    return dealers_drain(from, bin, true, true, copy_block, shuffle, error);
}

static uint32_t *entry_of(const text_window *window, const text_record *record) {
    return &window->index[(size_t)(record->key - window->first) * window->fields + record->field];
}

static bool replaces(const text_window *window, const text_record *record, uint32_t held) {
    return !held || record->tag > ((const text_record *)(window->room + held))->tag;
}

static weir_status load_block(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                              weir_error *error) {
    (void)offset, (void)error;
    text_window *window = data;
    const uint8_t *copy =
        memcpy(window->room + atomic_fetch_add(&window->used, bytes), records, bytes);
    EACH_TEXT (record, copy, bytes) {
        uint32_t *entry = entry_of(window, record), held = 0;
        uint32_t at = (uint32_t)((const uint8_t *)record - window->room);
        while (replaces(window, record, held) &&
               !__atomic_compare_exchange_n(entry, &held, at, false, __ATOMIC_ACQ_REL,
                                            __ATOMIC_ACQUIRE))
            ;
    }
    return WEIR_OK;
}

/* One key may have any number of records, so each field gets a place that they overwrite. */
static weir_status load_lone_key(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                                 weir_error *error) {
    (void)offset, (void)error;
    const text_window *window = data;
    EACH_TEXT (record, records, bytes) {
        uint32_t *entry = entry_of(window, record);
        if (replaces(window, record, *entry)) {
            *entry = (uint32_t)(window->used + record->field * LARGEST_RECORD);
            memcpy(window->room + *entry, record, sizeof *record + record->length);
        }
    }
    return WEIR_OK;
}

static void drop_room(text_shuffle *shuffle) {
    if (shuffle->room)
        arena_drop(&shuffle->arena, shuffle->room);
    shuffle->room = NULL;
    shuffle->room_bytes = 0;
}

/* Unless it has too many records, and `room` is left NULL. */
static weir_status load_window(text_shuffle *shuffle, uint64_t bin, text_window *window,
                               weir_error *error) {
    bool lone = window->end - window->first == 1;
    window->used = index_bytes(shuffle, window->end - window->first);
    uint64_t bytes = window->used + (lone ? shuffle->fields * LARGEST_RECORD
                                          : dealers_bytes(&shuffle->dealers, bin));
    if (bytes > shuffle->room_bytes) {
        drop_room(shuffle);
        uint64_t most = MIN(budget_spare(shuffle->arena.context, 0), LARGEST_WINDOW);
        if (bytes > most && !lone)
            return WEIR_OK;
        shuffle->room_bytes = MAX(bytes, MIN(bytes + bytes / 4, most));
        shuffle->room = arena_take(&shuffle->arena, shuffle->room_bytes, 1);
        TRY(arena_check(&shuffle->arena, error));
    }
    window->room = shuffle->room;
    window->index = memset(window->room, 0, window->used);
    return dealers_drain(&shuffle->dealers, bin, !lone, true, lone ? load_lone_key : load_block,
                         window, error);
}

// NOLINTNEXTLINE(misc-no-recursion): each level has fewer keys
weir_status text_shuffle_visit(text_shuffle *shuffle, window_visitor *visitor, void *data,
                               weir_error *error) {
    for (uint64_t bin = 0; bin < shuffle->dealers.bins; bin++) {
        uint64_t bytes = dealers_bytes(&shuffle->dealers, bin);
        text_window window = {
            (uint32_t)(shuffle->first + (bin << shuffle->shift)),
            (uint32_t)MIN(shuffle->first + ((bin + 1) << shuffle->shift), shuffle->end),
            .fields = shuffle->fields};
        TRY(bytes > 0 ? load_window(shuffle, bin, &window, error) : WEIR_OK);
        if (bytes == 0 || window.room) {
            TRY(visitor(data, &window, error));
            continue;
        }
        text_shuffle finer = {
            {.context = shuffle->arena.context}, window.first, window.end, .fields = window.fields};
        weir_status status = text_shuffle_open(&finer, 4 * bytes, error);
        if (status == WEIR_OK)
            status = text_shuffle_copy(&finer, &shuffle->dealers, bin, error);
        if (status == WEIR_OK)
            status = text_shuffle_visit(&finer, visitor, data, error);
        text_shuffle_close(&finer);
        TRY(status);
    }
    drop_room(shuffle);
    return WEIR_OK;
}
