/* Each window has a bin of a shuffle, and one open block that all senders share. */
#include "array_shuffle.h"

#include "context.h"
#include "fail.h"
#include "shuffle.h"

#define LEAST_BLOCK (4 * KIB)
#define LARGEST_BLOCK (64 * KIB) /* a full one is written from the stack */
#define LARGEST_RECORD 1024
#define GROUP_SHIFT 11 /* entries are marked, and held, in groups of this many */

typedef struct bin {
    shuffle_link last;
    size_t used; /* bytes of records in memory */
} bin;

typedef struct layout {
    unsigned window_shift;
    uint64_t bins, block_bytes, groups;
} layout;

struct array_shuffle {
    arena arena;
    shuffle_options options;
    shuffle_plan plan;
    uint32_t count; /* of entries */
    layout layout;
    shuffle spilled;

    pthread_mutex_t lock; /* guards the rest */
    bin *bins;            /* NULL if records never wait */
    uint8_t *blocks;      /* one for each bin, and one to deliver from */
    bool *marks;          /* for each group: whether a record waits for it */
    uint64_t waiting;
    weir_error failure;
};

static layout lay_out(shuffle_plan plan, uint32_t count, uint64_t paged_bits) {
    uint64_t room = pager_room(plan.pager_bytes);
    room -= MIN(room / 2, 2 * MOST_USES * ARRAY_PAGE); /* for ragged ends */
    uint64_t entries = paged_bits ? 8 * room / paged_bits : UINT64_MAX;
    layout layout = {.window_shift = bit_width(clamp(entries, 1, UINT64_C(1) << 32)) - 1};
    layout.bins = ((uint64_t)count >> layout.window_shift) + 1;
    layout.groups = ((uint64_t)count >> MIN(layout.window_shift, GROUP_SHIFT)) + 1;
    layout.block_bytes = clamp(plan.buffer_bytes / (layout.bins + 1) / LEAST_BLOCK * LEAST_BLOCK,
                               LEAST_BLOCK, LARGEST_BLOCK);
    return layout;
}

static uint64_t take_buffers(array_shuffle *shuffle, arena *arena) {
    const layout *layout = &shuffle->layout;
    const arena_part parts[] = {{&shuffle->bins, layout->bins * sizeof(bin)},
                                {&shuffle->blocks, (layout->bins + 1) * layout->block_bytes},
                                {&shuffle->marks, layout->groups}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t shuffle_bytes(shuffle_plan plan, uint32_t count, uint64_t paged_bits) {
    array_shuffle shuffle = {.layout = lay_out(plan, count, paged_bits)};
    return sizeof shuffle + take_buffers(&shuffle, NULL);
}

weir_status array_shuffle_create_planned(const shuffle_options *options, shuffle_plan plan,
                                         array_shuffle **created, weir_error *error) {
    weir_context *context = options->uses->array->arena.context;
    TRY(arena_object(context, sizeof **created, created, error));
    array_shuffle *shuffle = *created;
    uint64_t paged_bits = uses_paged_bits(options->uses, MOST_USES);
    shuffle->options = *options;
    shuffle->plan = plan;
    shuffle->spilled = (struct shuffle){context, .scratch_folder = plan.scratch_folder};
    shuffle->count = options->uses->array->count;
    shuffle->layout = lay_out(plan, shuffle->count, paged_bits);
    pthread_mutex_init(&shuffle->lock, NULL);
    if (paged_bits == 0 && !options->waits)
        return WEIR_OK;
    take_buffers(shuffle, &shuffle->arena);
    return arena_check(&shuffle->arena, error);
}

void array_shuffle_replace(array_shuffle *shuffle, size_t use, entry_array *array) {
    shuffle->options.uses[use].array = array;
}

void array_shuffle_free(array_shuffle *shuffle) {
    if (!shuffle)
        return;
    file_close(&shuffle->spilled.file);
    pthread_mutex_destroy(&shuffle->lock);
    arena_release(&shuffle->arena);
}

weir_status array_shuffle_create(const shuffle_options *options, array_shuffle **shuffle,
                                 weir_error *error) {
    *shuffle = NULL;
    size_t size = options->record_size;

    if (size == 0 || size % 4 != 0 || size > LARGEST_RECORD || !options->uses->array ||
        !options->receive)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "a shuffle needs an array, a receiver, and records of a multiple of 4 "
                         "bytes, up to %d",
                         LARGEST_RECORD);
    weir_context *context = options->uses->array->arena.context;
    TRY(context_enter(context, error));
    uint64_t spare = budget_spare(context, 0);
    weir_status status = array_shuffle_create_planned(
        options, (shuffle_plan){NULL, spare / 8, spare / 2}, shuffle, error);
    if (status != WEIR_OK) {
        array_shuffle_free(*shuffle);
        *shuffle = NULL;
    }
    return context_leave(context, status);
}

static uint8_t *block_of(const array_shuffle *shuffle, uint64_t bin) {
    return shuffle->blocks + bin * shuffle->layout.block_bytes;
}

static size_t full_bytes(const array_shuffle *shuffle) {
    size_t size = shuffle->options.record_size;
    return (shuffle->layout.block_bytes - LINK_BYTES) / size * size;
}

/* Lets go of the lock while it writes. */
__attribute__((noinline)) static weir_status spill(array_shuffle *shuffle, uint64_t number,
                                                   weir_error *error) {
    uint8_t block[LARGEST_BLOCK];
    bin *bin = &shuffle->bins[number];
    size_t bytes = bin->used;
    memcpy(block, block_of(shuffle, number), LINK_BYTES + bytes);
    bin->used = 0;
    pthread_mutex_unlock(&shuffle->lock);
    weir_status status = shuffle_write(&shuffle->spilled, &bin->last, block, bytes, error);
    pthread_mutex_lock(&shuffle->lock);
    return status;
}

TEMPLATE weir_status deal(array_shuffle *shuffle, const uint8_t *record, size_t count, size_t size,
                          weir_error *error) {
    const unsigned window_shift = shuffle->layout.window_shift;
    const unsigned group_shift = MIN(window_shift, GROUP_SHIFT);
    const size_t full = full_bytes(shuffle);
    shuffle->waiting += count;
    for (; count > 0; count--, record += size) {
        uint32_t entry = 0;
        memcpy(&entry, record, sizeof entry);
        if (entry >= shuffle->count)
            return weir_fail(error, WEIR_BAD_ARGUMENT, "a shuffle's arrays have no entry %u",
                             entry);
        uint64_t number = (uint64_t)entry >> window_shift;
        bin *bin = &shuffle->bins[number];
        shuffle->marks[entry >> group_shift] = true;
        memcpy(block_of(shuffle, number) + LINK_BYTES + bin->used, record, size);
        if ((bin->used += size) == full)
            TRY(spill(shuffle, number, error));
    }
    return WEIR_OK;
}

/* The usual sizes get copies of their own. */
static weir_status deal_any(array_shuffle *shuffle, const void *records, size_t count,
                            weir_error *error) {
    switch (shuffle->options.record_size) {
    case 8:
        return deal(shuffle, records, count, 8, error);
    case 12:
        return deal(shuffle, records, count, 12, error);
    default:
        return deal(shuffle, records, count, shuffle->options.record_size, error);
    }
}

/* A receiver may fail without saying why. */
static weir_status receive(array_shuffle *shuffle, const shuffle_delivery *delivery,
                           weir_error *error) {
    weir_fail(error, WEIR_OK, "a shuffle's receiver failed");
    return error->status = shuffle->options.receive(shuffle->options.data, delivery, error);
}

void array_shuffle_send(array_shuffle *shuffle, const void *records, size_t count) {
    weir_error error;
    shuffle_delivery all = {records, count, 0, shuffle->count};
    if (count == 0 || (!shuffle->bins && receive(shuffle, &all, &error) == WEIR_OK))
        return;
    pthread_mutex_lock(&shuffle->lock);
    if (shuffle->failure.status == WEIR_OK &&
        (!shuffle->bins || deal_any(shuffle, records, count, &error) != WEIR_OK))
        shuffle->failure = error;
    pthread_mutex_unlock(&shuffle->lock);
}

static weir_status hold_window(array_shuffle *shuffle, pager *pager, const shuffle_delivery *window,
                               weir_error *error) {
    const array_use *uses = shuffle->options.uses;
    unsigned shift = MIN(shuffle->layout.window_shift, GROUP_SHIFT);
    bool fits = true;
    for (uint64_t group = window->first >> shift, end; group << shift < window->end; group = end) {
        bool marked = shuffle->marks[group];
        for (end = group; end << shift < window->end && shuffle->marks[end] == marked; end++)
            shuffle->marks[end] = false;
        if (marked)
            fits &= pager_want(pager, uses, MOST_USES, (uint32_t)(group << shift),
                               (uint32_t)(MIN(end << shift, window->end) - (group << shift)));
    }
    if (fits && !shuffle->options.whole_windows)
        return pager_hold(pager, error);
    return pager_hold_range(pager, uses, MOST_USES, window->first, window->end - window->first,
                            error);
}

/* Records that are sent meanwhile start the bin afresh. */
static weir_status deliver_bin(array_shuffle *shuffle, pager *pager, uint64_t number,
                               weir_error *error) {
    const layout *layout = &shuffle->layout;
    bin bin = shuffle->bins[number];
    uint8_t *block = block_of(shuffle, layout->bins);
    shuffle_delivery delivery = {
        block + LINK_BYTES, 0, (uint32_t)(number << layout->window_shift),
        (uint32_t)MIN((number + 1) << layout->window_shift, shuffle->count)};
    shuffle->bins[number] = (struct bin){0};
    memcpy(block + LINK_BYTES, block_of(shuffle, number) + LINK_BYTES, bin.used);
    TRY(pager ? hold_window(shuffle, pager, &delivery, error) : WEIR_OK);
    for (;;) {
        delivery.count = bin.used / shuffle->options.record_size;
        shuffle->waiting -= delivery.count;
        if (delivery.count > 0)
            TRY(receive(shuffle, &delivery, error));
        if (bin.last.bytes == 0)
            return WEIR_OK;
        TRY(shuffle_read(&shuffle->spilled, bin.last, false, block, error));
        bin.used = bin.last.bytes;
        memcpy(&bin.last, block, LINK_BYTES);
    }
}

weir_status array_shuffle_flush_on(array_shuffle *shuffle, pager *pager, weir_error *error) {
    for (uint64_t number = 0; shuffle->waiting > 0 && shuffle->failure.status == WEIR_OK;) {
        number = (number > 0 ? number : shuffle->layout.bins) - 1;
        weir_error failure;
        if ((shuffle->bins[number].used > 0 || shuffle->bins[number].last.bytes > 0) &&
            deliver_bin(shuffle, pager, number, &failure) != WEIR_OK)
            shuffle->failure = failure;
    }
    shuffle->spilled.end = 0;
    return shuffle->failure.status == WEIR_OK ? WEIR_OK : fail_with(error, &shuffle->failure);
}

static weir_status flush_alone(array_shuffle *shuffle, weir_error *error) {
    weir_context *context = shuffle->arena.context;
    pager *pager = NULL;
    if (shuffle->waiting > 0 && uses_paged_bits(shuffle->options.uses, MOST_USES) > 0)
        TRY(pager_create(context, shuffle->plan.pager_bytes, &pager, error));
    return pager_close(pager, array_shuffle_flush_on(shuffle, pager, error), error);
}

weir_status array_shuffle_flush(array_shuffle *shuffle, weir_error *error) {
    TRY(context_enter(shuffle->arena.context, error));
    return context_leave(shuffle->arena.context, flush_alone(shuffle, error));
}
