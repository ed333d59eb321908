/* Relays. Each window has a bin of a shuffle, and one open block that all senders share. */
#include "relay.h"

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

struct weir_relay {
    arena arena;
    weir_relay_options options;
    relay_plan plan;
    uint32_t count; /* of entries */
    layout layout;
    shuffle shuffle;

    pthread_mutex_t lock; /* guards the rest */
    bin *bins;            /* NULL if records never wait */
    uint8_t *blocks;      /* one for each bin, and one to deliver from */
    bool *marks;          /* for each group: whether a record waits for it */
    uint64_t waiting;
    weir_error failure;
};

static layout lay_out(relay_plan plan, uint32_t count, uint64_t paged_bits) {
    uint64_t room = pager_room(plan.pager_bytes);
    room -= MIN(room / 2, 2 * WEIR_MAX_USES * ARRAY_PAGE); /* for ragged ends */
    uint64_t entries = paged_bits ? 8 * room / paged_bits : UINT64_MAX;
    layout layout = {.window_shift = bit_width(clamp(entries, 1, UINT64_C(1) << 32)) - 1};
    layout.bins = ((uint64_t)count >> layout.window_shift) + 1;
    layout.groups = ((uint64_t)count >> MIN(layout.window_shift, GROUP_SHIFT)) + 1;
    layout.block_bytes = clamp(plan.buffer_bytes / (layout.bins + 1) / LEAST_BLOCK * LEAST_BLOCK,
                               LEAST_BLOCK, LARGEST_BLOCK);
    return layout;
}

static uint64_t take_buffers(weir_relay *relay, arena *arena) {
    const layout *layout = &relay->layout;
    const arena_part parts[] = {{&relay->bins, layout->bins * sizeof(bin)},
                                {&relay->blocks, (layout->bins + 1) * layout->block_bytes},
                                {&relay->marks, layout->groups}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t relay_bytes(relay_plan plan, uint32_t count, uint64_t paged_bits) {
    weir_relay relay = {.layout = lay_out(plan, count, paged_bits)};
    return sizeof relay + take_buffers(&relay, NULL);
}

weir_status relay_create(const weir_relay_options *options, relay_plan plan, weir_relay **created,
                         weir_error *error) {
    weir_context *context = options->uses->array->arena.context;
    TRY(arena_object(context, sizeof **created, created, error));
    weir_relay *relay = *created;
    uint64_t paged_bits = uses_paged_bits(options->uses, WEIR_MAX_USES);
    relay->options = *options;
    relay->plan = plan;
    relay->shuffle = (shuffle){context, .scratch_folder = plan.scratch_folder};
    relay->count = options->uses->array->count;
    relay->layout = lay_out(plan, relay->count, paged_bits);
    pthread_mutex_init(&relay->lock, NULL);
    if (paged_bits == 0 && !options->waits)
        return WEIR_OK;
    take_buffers(relay, &relay->arena);
    return arena_check(&relay->arena, error);
}

void weir_relay_free(weir_relay *relay) {
    if (!relay)
        return;
    file_close(&relay->shuffle.file);
    pthread_mutex_destroy(&relay->lock);
    arena_release(&relay->arena);
}

weir_status weir_relay_create(const weir_relay_options *options, weir_relay **relay,
                              weir_error *error) {
    *relay = NULL;
    size_t size = options->record_size;

    if (size == 0 || size % 4 != 0 || size > LARGEST_RECORD || !options->uses->array ||
        !options->receive)
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "a relay needs an array, a receiver, and records of a multiple of 4 "
                         "bytes, up to %d",
                         LARGEST_RECORD);
    weir_context *context = options->uses->array->arena.context;
    TRY(context_enter(context, error));
    uint64_t spare = budget_spare(context, 0);
    weir_status status =
        relay_create(options, (relay_plan){NULL, spare / 8, spare / 2}, relay, error);
    if (status != WEIR_OK) {
        weir_relay_free(*relay);
        *relay = NULL;
    }
    return context_leave(context, status);
}

static uint8_t *block_of(const weir_relay *relay, uint64_t bin) {
    return relay->blocks + bin * relay->layout.block_bytes;
}

static size_t full_bytes(const weir_relay *relay) {
    size_t size = relay->options.record_size;
    return (relay->layout.block_bytes - LINK_BYTES) / size * size;
}

/* Lets go of the lock while it writes. */
__attribute__((noinline)) static weir_status spill(weir_relay *relay, uint64_t number,
                                                   weir_error *error) {
    uint8_t block[LARGEST_BLOCK];
    bin *bin = &relay->bins[number];
    size_t bytes = bin->used;
    memcpy(block, block_of(relay, number), LINK_BYTES + bytes);
    bin->used = 0;
    pthread_mutex_unlock(&relay->lock);
    weir_status status = shuffle_write(&relay->shuffle, &bin->last, block, bytes, error);
    pthread_mutex_lock(&relay->lock);
    return status;
}

TEMPLATE weir_status deal(weir_relay *relay, const uint8_t *record, size_t count, size_t size,
                          weir_error *error) {
    const unsigned window_shift = relay->layout.window_shift;
    const unsigned group_shift = MIN(window_shift, GROUP_SHIFT);
    const size_t full = full_bytes(relay);
    relay->waiting += count;
    for (; count > 0; count--, record += size) {
        uint32_t entry = 0;
        memcpy(&entry, record, sizeof entry);
        if (entry >= relay->count)
            return weir_fail(error, WEIR_BAD_ARGUMENT, "a relay's arrays have no entry %u", entry);
        uint64_t number = (uint64_t)entry >> window_shift;
        bin *bin = &relay->bins[number];
        relay->marks[entry >> group_shift] = true;
        memcpy(block_of(relay, number) + LINK_BYTES + bin->used, record, size);
        if ((bin->used += size) == full)
            TRY(spill(relay, number, error));
    }
    return WEIR_OK;
}

/* The usual sizes get copies of their own. */
static weir_status deal_any(weir_relay *relay, const void *records, size_t count,
                            weir_error *error) {
    switch (relay->options.record_size) {
    case 8:
        return deal(relay, records, count, 8, error);
    case 12:
        return deal(relay, records, count, 12, error);
    default:
        return deal(relay, records, count, relay->options.record_size, error);
    }
}

/* A receiver may fail without saying why. */
static weir_status receive(weir_relay *relay, const weir_delivery *delivery, weir_error *error) {
    weir_fail(error, WEIR_OK, "a relay's receiver failed");
    return error->status = relay->options.receive(relay->options.data, delivery, error);
}

void weir_relay_send(weir_relay *relay, const void *records, size_t count) {
    weir_error error;
    weir_delivery all = {records, count, 0, relay->count};
    if (count == 0 || (!relay->bins && receive(relay, &all, &error) == WEIR_OK))
        return;
    pthread_mutex_lock(&relay->lock);
    if (relay->failure.status == WEIR_OK &&
        (!relay->bins || deal_any(relay, records, count, &error) != WEIR_OK))
        relay->failure = error;
    pthread_mutex_unlock(&relay->lock);
}

static weir_status hold_window(weir_relay *relay, pager *pager, const weir_delivery *window,
                               weir_error *error) {
    const weir_use *uses = relay->options.uses;
    unsigned shift = MIN(relay->layout.window_shift, GROUP_SHIFT);
    bool fits = true;
    for (uint64_t group = window->first >> shift, end; group << shift < window->end; group = end) {
        bool marked = relay->marks[group];
        for (end = group; end << shift < window->end && relay->marks[end] == marked; end++)
            relay->marks[end] = false;
        if (marked)
            fits &= pager_want(pager, uses, WEIR_MAX_USES, (uint32_t)(group << shift),
                               (uint32_t)(MIN(end << shift, window->end) - (group << shift)));
    }
    if (fits && !relay->options.whole_windows)
        return pager_hold(pager, error);
    return pager_hold_range(pager, uses, WEIR_MAX_USES, window->first, window->end - window->first,
                            error);
}

/* Records that are sent meanwhile start the bin afresh. */
static weir_status deliver_bin(weir_relay *relay, pager *pager, uint64_t number,
                               weir_error *error) {
    const layout *layout = &relay->layout;
    bin bin = relay->bins[number];
    uint8_t *block = block_of(relay, layout->bins);
    weir_delivery delivery = {block + LINK_BYTES, 0, (uint32_t)(number << layout->window_shift),
                              (uint32_t)MIN((number + 1) << layout->window_shift, relay->count)};
    relay->bins[number] = (struct bin){0};
    memcpy(block + LINK_BYTES, block_of(relay, number) + LINK_BYTES, bin.used);
    TRY(pager ? hold_window(relay, pager, &delivery, error) : WEIR_OK);
    for (;;) {
        delivery.count = bin.used / relay->options.record_size;
        relay->waiting -= delivery.count;
        if (delivery.count > 0)
            TRY(receive(relay, &delivery, error));
        if (bin.last.bytes == 0)
            return WEIR_OK;
        TRY(shuffle_read(&relay->shuffle, bin.last, false, block, error));
        bin.used = bin.last.bytes;
        memcpy(&bin.last, block, LINK_BYTES);
    }
}

weir_status relay_flush(weir_relay *relay, pager *pager, weir_error *error) {
    for (uint64_t number = 0; relay->waiting > 0 && relay->failure.status == WEIR_OK;) {
        number = (number > 0 ? number : relay->layout.bins) - 1;
        weir_error failure;
        if ((relay->bins[number].used > 0 || relay->bins[number].last.bytes > 0) &&
            deliver_bin(relay, pager, number, &failure) != WEIR_OK)
            relay->failure = failure;
    }
    relay->shuffle.end = 0;
    return relay->failure.status == WEIR_OK ? WEIR_OK : fail_with(error, &relay->failure);
}

static weir_status flush_alone(weir_relay *relay, weir_error *error) {
    weir_context *context = relay->arena.context;
    pager *pager = NULL;
    if (relay->waiting > 0 && uses_paged_bits(relay->options.uses, WEIR_MAX_USES) > 0)
        TRY(pager_create(context, relay->plan.pager_bytes, &pager, error));
    return pager_close(pager, relay_flush(relay, pager, error), error);
}

weir_status weir_relay_flush(weir_relay *relay, weir_error *error) {
    TRY(context_enter(relay->arena.context, error));
    return context_leave(relay->arena.context, flush_alone(relay, error));
}
