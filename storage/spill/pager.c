/* The pager. Pages leave in the order they came, and neighbours move in one read or write. */
#include "pager.h"

#include "context.h"
#include "fail.h"
#include "prefetcher.h"

#include <sys/mman.h>

#define TRANSFER_PAGES (512 * KIB / ARRAY_PAGE)
#define ENOUGH_PAGES                                                                               \
    (64 * MIB / ARRAY_PAGE)             /* in a step, for it to keep any disk and team busy        \
                                         */
#define WALK_ENTRIES (8 * CANCEL_STEPS) /* the most in one visit, which cannot be cancelled */

typedef struct frame {
    entry_array *array;
    uint64_t page;
} frame;

#define FRAME_BYTES (ARRAY_PAGE + 3 * sizeof(frame))

struct pager {
    arena arena;
    prefetcher *prefetcher;
    unsigned transfers; /* under way */
    uint64_t capacity;  /* of each list */
    frame *present;     /* a ring, from `oldest` */
    frame *wanted, *moving;
    uint64_t oldest, present_count, wanted_count;
    uint64_t coming;    /* the first so many of `moving` are being read ahead */
    weir_error failure; /* for the next hold to give */
};

static uint64_t capacity_of(uint64_t bytes) {
    return (MAX(bytes, PAGER_LEAST_BYTES) - sizeof(pager) - PREFETCHER_BYTES) / FRAME_BYTES;
}

uint64_t pager_room(uint64_t bytes) {
    return capacity_of(bytes) * ARRAY_PAGE;
}

/* A quarter, so that what takes a step past that still leaves it within a third. */
static uint64_t enough_pages(uint64_t capacity) {
    return capacity < 8 * TRANSFER_PAGES ? capacity : MIN(capacity / 4, ENOUGH_PAGES);
}

uint64_t pager_step_room(uint64_t bytes) {
    return enough_pages(capacity_of(bytes)) * ARRAY_PAGE;
}

uint64_t pager_bytes_for(uint64_t room) {
    return MAX(divide_up(room, ARRAY_PAGE) * FRAME_BYTES + sizeof(pager) + PREFETCHER_BYTES,
               PAGER_LEAST_BYTES);
}

static weir_status prepare(pager *pager, uint64_t bytes, weir_error *error) {
    pager->capacity = capacity_of(bytes);
    pager->present = arena_take(&pager->arena, pager->capacity, sizeof(frame));
    pager->wanted = arena_take(&pager->arena, pager->capacity, sizeof(frame));
    pager->moving = arena_take(&pager->arena, pager->capacity, sizeof(frame));
    arena_charge(&pager->arena, pager_room(bytes) + PREFETCHER_BYTES);
    TRY(arena_check(&pager->arena, error));
    TRY(prefetcher_create(pager->arena.context, &pager->prefetcher, error));
    prefetcher_offload(pager->prefetcher);
    return WEIR_OK;
}

weir_status pager_create(weir_context *context, uint64_t bytes, pager **created,
                         weir_error *error) {
    TRY(arena_object(context, sizeof **created, created, error));
    weir_status status = prepare(*created, bytes, error);
    if (status != WEIR_OK) {
        arena_release(&(*created)->arena);
        *created = NULL;
    }
    return status;
}

static bool is_paged(array_use use) {
    return use.array && use.array->pages;
}

uint64_t uses_paged_bits(const array_use *uses, size_t use_count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < use_count; i++)
        bits += is_paged(uses[i]) ? uses[i].array->entry_bits : 0;
    return bits;
}

typedef struct page_range {
    uint64_t first, end;
} page_range;

static page_range pages_under(array_use use, uint64_t first, uint64_t count) {
    if (!is_paged(use) || count == 0 || first >= use.array->count)
        return (page_range){0};
    uint64_t bits = use.array->entry_bits;
    return (page_range){first * bits / (8 * ARRAY_PAGE),
                        divide_up(MIN(first + count, use.array->count) * bits, 8 * ARRAY_PAGE)};
}

bool pager_want(pager *pager, const array_use *uses, size_t use_count, uint32_t first,
                uint32_t count) {
    if (!pager)
        return true;
    uint64_t total = pager->wanted_count;
    for (const array_use *use = uses; use < uses + use_count; use++) {
        if (is_paged(*use) && use->array->held > 0 && use->array->pager != pager)
            return weir_fail(&pager->failure, WEIR_BAD_ARGUMENT,
                             "an array is in two walks or flushes at once") != WEIR_OK;
        for (page_range at = pages_under(*use, first, count); at.first < at.end; at.first++)
            if (!(use->array->pages[at.first] & PAGE_WANTED) && ++total > pager->capacity)
                return false;
    }
    for (const array_use *use = uses; use < uses + use_count; use++)
        for (page_range at = pages_under(*use, first, count); at.first < at.end; at.first++) {
            uint8_t *known = &use->array->pages[at.first];
            use->array->held += !(*known & (PAGE_WANTED | PAGE_PRESENT));
            if (!(*known & PAGE_WANTED))
                pager->wanted[pager->wanted_count++] = (frame){use->array, at.first};
            *known |= PAGE_WANTED | (use->writes ? PAGE_TO_WRITE : 0);
            use->array->pager = pager;
        }
    return true;
}

bool pager_has_enough(const pager *pager) {
    return pager && pager->wanted_count >= enough_pages(pager->capacity);
}

static uint8_t *known_of(frame frame) {
    return &frame.array->pages[frame.page];
}

static uint8_t *bytes_of(frame frame) {
    return frame.array->bytes + frame.page * ARRAY_PAGE;
}

/* How many of the frames are neighbours that agree in `flags`. */
static uint64_t run_length(const frame *frames, uint64_t count, unsigned flags) {
    uint64_t length = 1;
    while (length < count && frames[length].array == frames->array &&
           frames[length].page == frames->page + length &&
           !((*known_of(frames[length]) ^ *known_of(*frames)) & flags))
        length++;
    return length;
}

static weir_status await_transfers(pager *pager, unsigned most, weir_error *error) {
    while (pager->transfers > most) {
        pager->transfers--;
        TRY(prefetcher_claim(pager->prefetcher, error));
    }
    return WEIR_OK;
}

/* Starts to write those of the frames that are dirty, or to read those that are stored. */
static weir_status transfer(pager *pager, const frame *frames, uint64_t count, bool writes,
                            weir_error *error) {
    unsigned flag = writes ? PAGE_DIRTY : PAGE_STORED;
    uint64_t most = MAX(TRANSFER_PAGES, count / (PREFETCH_DEPTH / 3));
    for (uint64_t i = 0, length; i < count; i += length) {
        frame first = frames[i];
        TRY(weir_check_cancelled(pager->arena.context, error));
        length = run_length(frames + i, MIN(count - i, MIN(most, ENOUGH_PAGES / 4)), flag);
        if (*known_of(first) & flag) {
            TRY(await_transfers(pager, PREFETCH_DEPTH - 1, error));
            (writes ? prefetcher_write : prefetcher_read)(pager->prefetcher, &first.array->file,
                                                          first.page * ARRAY_PAGE, bytes_of(first),
                                                          length * ARRAY_PAGE);
            pager->transfers++;
            TRY(prefetcher_start(pager->prefetcher, error));
        } else if (!writes && first.array->blank != 0) {
            array_fill_bytes(bytes_of(first), length * ARRAY_PAGE, first.array->blank);
        }
    }
    return WEIR_OK;
}

/* Waits for every transfer, and keeps the first failure. */
static weir_status settle(pager *pager, weir_error *error) {
    weir_error failure;
    while (await_transfers(pager, 0, &failure) != WEIR_OK)
        pager->failure = pager->failure.status == WEIR_OK ? failure : pager->failure;
    for (; pager->coming > 0; pager->coming--)
        *known_of(pager->moving[pager->coming - 1]) &= (uint8_t)~PAGE_COMING;
    return pager->failure.status == WEIR_OK ? WEIR_OK : fail_with(error, &pager->failure);
}

/* Gives the memory of `count` moving pages back to the system. */
static void release(pager *pager, uint64_t count) {
    for (uint64_t i = 0, length; i < count; i += length) {
        length = run_length(pager->moving + i, count - i, 0);
        (void)madvise(bytes_of(pager->moving[i]), length * ARRAY_PAGE, MADV_DONTNEED);
    }
    for (const frame *frame = pager->moving; frame < pager->moving + count; frame++) {
        *known_of(*frame) = *known_of(*frame) & (PAGE_STORED | PAGE_DIRTY) ? PAGE_STORED : 0;
        frame->array->held--;
    }
}

static frame take_oldest(pager *pager) {
    frame oldest = pager->present[pager->oldest];
    pager->oldest = (pager->oldest + 1) % pager->capacity;
    pager->present_count--;
    return oldest;
}

static void add_newest(pager *pager, frame frame) {
    pager->present[(pager->oldest + pager->present_count++) % pager->capacity] = frame;
}

/* Sends out pages that are not wanted until at most `kept` are left. After a failure, too, they
 * are gone. */
static weir_status evict(pager *pager, uint64_t kept, bool saves, weir_error *error) {
    uint64_t count = 0;
    while (pager->present_count > kept) {
        frame oldest = take_oldest(pager);
        if (*known_of(oldest) & PAGE_WANTED)
            add_newest(pager, oldest);
        else
            pager->moving[count++] = oldest;
    }
    weir_status status = saves ? transfer(pager, pager->moving, count, true, error) : WEIR_OK;
    weir_status settled = settle(pager, status == WEIR_OK ? error : NULL);
    release(pager, count);
    return status == WEIR_OK ? settled : status;
}

/* The pages of one array that the step before left behind, and that the next is expected to want.
 */
typedef struct forecast {
    entry_array *array;
    page_range behind, ahead;
} forecast;

/* Returns how many arrays the steps go through in order. */
static size_t foresee(const pager *pager, forecast forecasts[MOST_USES]) {
    entry_array *seen[MOST_USES];
    size_t count = 0, arrays = 0;
    for (const frame *frame = pager->wanted;
         frame < pager->wanted + pager->wanted_count && arrays < MOST_USES; frame++) {
        entry_array *array = frame->array;
        size_t known = 0;
        while (known < arrays && seen[known] != array)
            known++;
        if (known < arrays)
            continue;
        seen[arrays++] = array;
        uint64_t pages = pages_under((array_use){array, false}, 0, array->count).end;
        uint64_t first = frame->page, end = first;
        while (end < pages && array->pages[end] & PAGE_WANTED)
            end++;
        uint64_t behind = first;
        while (behind > array->run_first && first <= array->run_end &&
               !(array->pages[behind - 1] & PAGE_WANTED))
            behind--;
        if (first + 1 >= array->run_end && first <= array->run_end && first > array->run_first &&
            end - first >= TRANSFER_PAGES / 4 && pager->wanted_count <= pager->capacity / 3)
            forecasts[count++] =
                (forecast){array, {behind, first}, {end, MIN(2 * end - first, pages)}};
        array->run_first = first;
        array->run_end = end;
    }
    return count;
}

/* Adds to `moving` those of the pages whose flags under `mask` are `flags`, and changes those. */
static uint64_t mark_pages(pager *pager, uint64_t count, entry_array *array, page_range pages,
                           unsigned mask, unsigned flags, unsigned after) {
    for (uint64_t page = pages.first; page < pages.end; page++)
        if ((array->pages[page] & mask) == flags) {
            array->pages[page] |= (uint8_t)after;
            pager->moving[count++] = (frame){array, page};
        }
    return count;
}

static weir_status look_ahead(pager *pager, const forecast *forecasts, size_t arrays,
                              weir_error *error) {
    uint64_t count = 0;
    for (const forecast *at = forecasts; at < forecasts + arrays; at++)
        count =
            mark_pages(pager, count, at->array, at->behind, PAGE_DIRTY, PAGE_DIRTY, PAGE_STORED);
    TRY(transfer(pager, pager->moving, count, true, error));
    while (count > 0)
        *known_of(pager->moving[--count]) &= (uint8_t)~PAGE_DIRTY;
    for (const forecast *at = forecasts; at < forecasts + arrays; at++)
        count = mark_pages(pager, count, at->array, at->ahead, PAGE_PRESENT | PAGE_STORED,
                           PAGE_STORED, PAGE_PRESENT | PAGE_COMING);
    for (pager->coming = 0; pager->coming < count; pager->coming++) {
        add_newest(pager, pager->moving[pager->coming]);
        pager->moving[pager->coming].array->held++;
    }
    return transfer(pager, pager->moving, count, false, error);
}

weir_status pager_hold(pager *pager, weir_error *error) {
    if (!pager)
        return WEIR_OK;
    TRY(settle(pager, error));
    TRY(weir_check_cancelled(pager->arena.context, error));
    forecast forecasts[MOST_USES];
    size_t arrays = foresee(pager, forecasts);
    const frame *end = pager->wanted + pager->wanted_count;
    uint64_t missing = 0;
    for (const frame *frame = pager->wanted; frame < end; frame++)
        missing += !(*known_of(*frame) & PAGE_PRESENT);
    for (const forecast *at = forecasts; at < forecasts + arrays; at++)
        missing += at->ahead.end - at->ahead.first;
    TRY(evict(pager, pager->capacity - missing, true, error));
    missing = 0;
    for (const frame *frame = pager->wanted; frame < end; frame++) {
        uint8_t *known = known_of(*frame);
        if (!(*known & PAGE_PRESENT))
            add_newest(pager, pager->moving[missing++] = *frame);
        *known = (*known & (PAGE_STORED | PAGE_DIRTY)) | PAGE_PRESENT |
                 (*known & PAGE_TO_WRITE ? PAGE_DIRTY : 0);
    }
    pager->wanted_count = 0;
    TRY(transfer(pager, pager->moving, missing, false, error));
    TRY(settle(pager, error));
    return look_ahead(pager, forecasts, arrays, error);
}

weir_status pager_hold_range(pager *pager, const array_use *uses, size_t use_count, uint32_t first,
                             uint32_t count, weir_error *error) {
    if (!pager || pager_want(pager, uses, use_count, first, count))
        return pager_hold(pager, error);
    uint64_t bytes = array_entry_bytes(count, uses_paged_bits(uses, use_count));
    return budget_refuse(pager->arena.context, bytes + bytes / 16, error);
}

void pager_discard(pager *pager, entry_array *array) {
    uint64_t count = 0;
    (void)settle(pager, NULL);
    for (uint64_t left = pager->present_count; left > 0; left--) {
        frame oldest = take_oldest(pager);
        if (oldest.array == array)
            pager->moving[count++] = oldest;
        else
            add_newest(pager, oldest);
    }
    release(pager, count);
    array_blank(array, array->blank);
}

weir_status pager_close(pager *pager, weir_status status, weir_error *error) {
    if (!pager)
        return status;
    (void)settle(pager, NULL);
    for (const frame *frame = pager->wanted; frame < pager->wanted + pager->wanted_count; frame++) {
        *known_of(*frame) &= PAGE_STORED | PAGE_PRESENT | PAGE_DIRTY;
        frame->array->held -= !(*known_of(*frame) & PAGE_PRESENT);
    }
    weir_status saved = evict(pager, 0, status == WEIR_OK, status == WEIR_OK ? error : NULL);
    prefetcher_free(pager->prefetcher);
    arena_release(&pager->arena);
    return status == WEIR_OK ? saved : status;
}

/* How many entries of these arrays, from anywhere, surely fit in `room`; at least 1. */
static uint32_t uses_fit(const array_use *uses, size_t use_count, uint64_t room) {
    uint64_t bits = uses_paged_bits(uses, use_count);
    uint64_t ragged = 2 * use_count * ARRAY_PAGE;
    return (uint32_t)clamp(bits ? 8 * (MAX(room, ragged) - ragged) / bits : UINT32_MAX, 1,
                           UINT32_MAX);
}

weir_status pager_walk(pager *pager, const array_use *uses, size_t use_count,
                       range_visitor *visitor, void *data, weir_error *error) {
    uint32_t entries = uses->array->count;
    uint32_t step =
        uses_fit(uses, use_count, pager ? enough_pages(pager->capacity) * ARRAY_PAGE : 0);
    step = (uint32_t)MIN(step, WALK_ENTRIES);
    step = step < 64 ? step : step / 64 * 64; /* whole words of a bitmap */
    for (uint32_t first = 0, count = 0; first < entries; first += count) {
        count = MIN(entries - first, step);
        TRY(weir_check_cancelled(uses->array->arena.context, error));
        TRY(pager_hold_range(pager, uses, use_count, first, count, error));
        TRY(visitor(data, first, first + count, error));
    }
    return WEIR_OK;
}
