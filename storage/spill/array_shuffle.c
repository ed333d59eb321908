/* Each window has a bin of a shuffle. */
#include "array_shuffle.h"

#include "context.h"
#include "dealers.h"

#define GROUP_SHIFT 11 /* entries are marked, and held, in groups of this many */

typedef struct layout {
    unsigned window_shift;
    uint64_t bins, groups;
} layout;

struct array_shuffle {
    arena arena;
    shuffle_options options;
    shuffle_plan plan;
    uint32_t count; /* of entries */
    layout layout;
    dealers dealers;         /* none if records never wait */
    bool *marks;             /* for each group: whether a record waits for it */
    shuffle_delivery window; /* that is being delivered */
    atomic_bool waiting, failed;
    weir_error failure; /* written by whoever set `failed` */
};

static layout lay_out(shuffle_plan plan, uint32_t count, uint64_t paged_bits) {
    uint64_t room = pager_room(plan.pager_bytes);
    room -= MIN(room / 2, 2 * MOST_USES * ARRAY_PAGE); /* for ragged ends */
    uint64_t entries = paged_bits ? 8 * room / paged_bits : UINT64_MAX;
    unsigned shift = bit_width(clamp(entries, 1, UINT64_C(1) << 32)) - 1;
    return (layout){shift, ((uint64_t)count >> shift) + 1,
                    ((uint64_t)count >> MIN(shift, GROUP_SHIFT)) + 1};
}

uint64_t shuffle_bytes(shuffle_plan plan, uint32_t count, uint64_t paged_bits) {
    layout layout = lay_out(plan, count, paged_bits);
    return sizeof(array_shuffle) + layout.groups +
           MAX(plan.buffer_bytes, sizeof(dealer) + layout.bins * DEALER_LEAST_BYTES);
}

weir_status array_shuffle_create_planned(const shuffle_options *options, shuffle_plan plan,
                                         array_shuffle **created, weir_error *error) {
    weir_context *context = options->uses->array->arena.context;
    TRY(arena_object(context, sizeof **created, created, error));
    array_shuffle *shuffle = *created;
    uint64_t paged_bits = uses_paged_bits(options->uses, MOST_USES);
    shuffle->options = *options;
    shuffle->plan = plan;
    shuffle->count = options->uses->array->count;
    shuffle->window.end = shuffle->count;
    if (paged_bits == 0)
        return WEIR_OK;
    shuffle->layout = lay_out(plan, shuffle->count, paged_bits);
    shuffle->dealers =
        (dealers){{context, .scratch_folder = plan.scratch_folder}, .bins = shuffle->layout.bins};
    shuffle->marks = arena_take(&shuffle->arena, shuffle->layout.groups, 1);
    return dealers_open(&shuffle->dealers, &shuffle->arena, plan.buffer_bytes, error);
}

weir_status array_shuffle_create(const shuffle_options *options, array_shuffle **created,
                                 weir_error *error) {
    uint64_t spare = budget_spare(options->uses->array->arena.context, 0);
    return array_shuffle_create_planned(options, (shuffle_plan){NULL, spare / 8, spare / 2},
                                        created, error);
}

void array_shuffle_replace(array_shuffle *shuffle, size_t use, entry_array *array) {
    shuffle->options.uses[use].array = array;
}

void array_shuffle_free(array_shuffle *shuffle) {
    if (!shuffle)
        return;
    file_close(&shuffle->dealers.shuffle.file);
    arena_release(&shuffle->arena);
}

TEMPLATE weir_status deal(array_shuffle *shuffle, dealer *dealer, const uint8_t *record,
                          size_t count, size_t size, weir_error *error) {
    const unsigned window_shift = shuffle->layout.window_shift;
    const unsigned group_shift = MIN(window_shift, GROUP_SHIFT);
    for (; count > 0; count--, record += size) {
        uint32_t entry = 0;
        void *room = NULL;
        memcpy(&entry, record, sizeof entry);
        if (entry >= shuffle->count)
            return weir_fail(error, WEIR_BAD_ARGUMENT, "a shuffle's arrays have no entry %u",
                             entry);
        if (!__atomic_load_n(&shuffle->marks[entry >> group_shift], __ATOMIC_RELAXED))
            __atomic_store_n(&shuffle->marks[entry >> group_shift], true, __ATOMIC_RELAXED);
        TRY(dealer_add(dealer, (uint64_t)entry >> window_shift, size, &room, error));
        memcpy(room, record, size);
    }
    return WEIR_OK;
}

/* The usual sizes get copies of their own. */
static weir_status deal_any(array_shuffle *shuffle, const void *records, size_t count,
                            weir_error *error) {
    size_t size = shuffle->options.record_size;
    dealer *dealer = dealers_lock(&shuffle->dealers);
    weir_status status = size == 8    ? deal(shuffle, dealer, records, count, 8, error)
                         : size == 12 ? deal(shuffle, dealer, records, count, 12, error)
                                      : deal(shuffle, dealer, records, count, size, error);
    pthread_mutex_unlock(&dealer->lock);
    shuffle->waiting = true;
    return status;
}

static weir_status receive(void *data, const uint8_t *records, uint64_t offset, size_t bytes,
                           weir_error *error) {
    (void)offset;
    const array_shuffle *shuffle = data;
    shuffle_delivery delivery = {records, bytes / shuffle->options.record_size,
                                 shuffle->window.first, shuffle->window.end};
    return shuffle->options.receive(shuffle->options.data, &delivery, error);
}

void array_shuffle_send(array_shuffle *shuffle, const void *records, size_t count) {
    weir_error error;
    if (count == 0 || shuffle->failed)
        return;
    weir_status status =
        shuffle->marks ? deal_any(shuffle, records, count, &error)
                       : receive(shuffle, records, 0, count * shuffle->options.record_size, &error);
    if (status != WEIR_OK && !atomic_exchange(&shuffle->failed, true))
        shuffle->failure = error;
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

weir_status array_shuffle_flush_on(array_shuffle *shuffle, pager *pager, weir_error *error) {
    unsigned shift = shuffle->layout.window_shift;
    while (atomic_exchange(&shuffle->waiting, false))
        for (uint64_t bin = shuffle->layout.bins; bin-- > 0 && !shuffle->failed;) {
            if (dealers_bytes(&shuffle->dealers, bin) == 0)
                continue;
            shuffle->window.first = (uint32_t)(bin << shift);
            shuffle->window.end = (uint32_t)MIN((bin + 1) << shift, shuffle->count);
            TRY(hold_window(shuffle, pager, &shuffle->window, error));
            TRY(dealers_drain(&shuffle->dealers, bin, shuffle->options.parallel, false, receive,
                              shuffle, error));
        }
    shuffle->dealers.shuffle.end = 0;
    return shuffle->failed ? fail_with(error, &shuffle->failure) : WEIR_OK;
}

weir_status array_shuffle_flush(array_shuffle *shuffle, weir_error *error) {
    pager *pager = NULL;
    if (shuffle->waiting)
        TRY(pager_create(shuffle->arena.context, shuffle->plan.pager_bytes, &pager, error));
    return pager_close(pager, array_shuffle_flush_on(shuffle, pager, error), error);
}
