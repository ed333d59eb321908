/* Making arrays, and copying from them. */
#include "array.h"

#include "context.h"
#include "fail.h"
#include "team.h"

#include <math.h>
#include <sys/mman.h>

static uint64_t pages_of(uint64_t count, uint64_t entry_bits) {
    return MAX(divide_up(array_entry_bytes(count, entry_bits), ARRAY_PAGE), 1);
}

uint64_t array_bytes(array_shape shape) {
    return sizeof(entry_array) + (shape.paged ? pages_of(shape.count, shape.entry_bits)
                                              : array_entry_bytes(shape.count, shape.entry_bits) +
                                                    divide_up(shape.count, ARRAY_CHUNK));
}

/* Windows narrow as memory shrinks, so the need grows as the root of the vertices. */
uint64_t array_least_workspace(uint32_t vertices) {
    return ARRAY_WORKSPACE + (uint64_t)(1200 * sqrt(vertices));
}

unsigned array_workers(weir_context *context, uint64_t pieces) {
    return team_size(context, budget_spare(context, 0) + BUDGET_FLOOR, WEIR_MIN_STACK / 2, pieces);
}

array_shape array_shape_to_fit(weir_context *context, uint32_t count, uint64_t entry_bits) {
    array_shape shape = {count, entry_bits, false};
    uint64_t room = budget_spare(context, MAX(context->options.memory / 4, ARRAY_WORKSPACE));
    shape.paged = array_bytes(shape) > MAX(room, sizeof(entry_array) + ARRAY_PAGE);
    return shape;
}

static weir_status open_file(entry_array *array, const char *folder, uint64_t bytes,
                             weir_error *error) {
    TRY(file_scratch(&array->file, array->arena.context, folder, error));
    file_try_direct_io(&array->file);
    /* A full disk shows now, and writes need not wait for the file to grow. */
    return file_reserve(&array->file, bytes, error);
}

weir_status array_create(weir_context *context, const char *scratch_folder, array_shape shape,
                         entry_array **created, weir_error *error) {
    TRY(arena_object(context, sizeof **created, created, error));
    entry_array *array = *created;
    array->count = shape.count;
    array->entry_bits = shape.entry_bits;
    void *memory = arena_take(&array->arena, array_bytes(shape) - sizeof *array, 1);
    TRY(arena_check(&array->arena, error));
    if (!shape.paged) {
        array->bytes = memory;
        array->filled = (bool *)array->bytes + array_entry_bytes(shape.count, shape.entry_bits);
        return WEIR_OK;
    }
    uint64_t bytes = pages_of(shape.count, shape.entry_bits) * ARRAY_PAGE;
    void *range = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED)
        return fail_system(
            error, errno, "weir",
            "reserve addresses for an array on disk (raise ulimit -v and -d, or lower --threads)");
    (void)madvise(range, bytes, MADV_NOHUGEPAGE); /* one would hold more than was charged */
    array->bytes = range;
    array->pages = memory;
    return open_file(array, scratch_folder, bytes, error);
}

void array_free(entry_array *array) {
    if (!array)
        return;
    if (array->pages)
        munmap(array->bytes, pages_of(array->count, array->entry_bits) * ARRAY_PAGE);
    file_close(&array->file);
    arena_release(&array->arena);
}

void *array_entries(entry_array *array) {
    return array->bytes;
}

bool array_is_paged(const entry_array *array) {
    return array->pages != NULL;
}

void array_fill_bytes(uint8_t *bytes, uint64_t size, uint64_t word) {
    for (uint64_t at = 0; at < size; at += sizeof word)
        memcpy(bytes + at, &word, sizeof word);
}

/* A huge page is cleared whole at its first touch, which is a waste if touches are few. */
static void advise(const entry_array *array, int advice) {
    uint64_t bytes = array_entry_bytes(array->count, array->entry_bits);
    if (bytes >= 2 * MIB)
        (void)madvise(array->bytes, bytes, advice);
}

void array_blank(entry_array *array, uint64_t word) {
    array->blank = word;
    array->has_blanks = !array->pages && array->entry_bits > 1;
    if (array->pages)
        memset(array->pages, 0, pages_of(array->count, array->entry_bits));
    else
        advise(array, MADV_NOHUGEPAGE);
}

void array_fill_blanks(entry_array *array, uint32_t first, uint32_t count) {
    uint64_t all = array_entry_bytes(array->count, array->entry_bits),
             size = array->entry_bits / 8 * ARRAY_CHUNK;
    uint32_t filled = 0;
    for (uint64_t chunk = first / ARRAY_CHUNK; chunk * ARRAY_CHUNK < (uint64_t)first + count;
         chunk++) {
        if (!array->filled[chunk] && array->blank != 0)
            array_fill_bytes(array->bytes + chunk * size, MIN(size, all - chunk * size),
                             array->blank);
        filled += !array->filled[chunk];
        array->filled[chunk] = true;
    }
    __atomic_fetch_add(&array->filled_count, filled, __ATOMIC_RELAXED);
}

bool array_start_filling(entry_array *array) {
    if (array && array->has_blanks)
        advise(array, MADV_HUGEPAGE);
    return array && array->has_blanks;
}

void array_complete(entry_array *array) {
    if (array_start_filling(array)) {
        array_fill_blanks(array, 0, array->count);
        array->has_blanks = false;
    }
}

weir_status array_fill(entry_array *array, uint64_t word, weir_error *error) {
    const uint64_t step = CANCEL_STEPS * sizeof word;
    uint64_t bytes = array_entry_bytes(array->count, array->entry_bits);
    if (array->pages)
        array_blank(array, word);
    for (uint64_t done = 0; !array->pages && done < bytes; done += step) {
        TRY(weir_check_cancelled(array->arena.context, error));
        array_fill_bytes(array->bytes + done, MIN(bytes - done, step), word);
    }
    return WEIR_OK;
}

static weir_status copy_pages(const entry_array *array, uint64_t offset, uint64_t bytes,
                              uint8_t *copy, weir_error *error) {
    _Alignas(BUDGET_ALIGNMENT) uint8_t buffer[STORE_READ_BYTES];
    while (bytes > 0) {
        uint64_t page = offset / ARRAY_PAGE;
        uint64_t skip = offset % ARRAY_PAGE;
        uint64_t size = ARRAY_PAGE;
        uint8_t known = array->pages[page];
        while (size < MIN(sizeof buffer, skip + bytes) &&
               array->pages[page + size / ARRAY_PAGE] == known)
            size += ARRAY_PAGE;
        const uint8_t *source = buffer;
        if ((known & (PAGE_PRESENT | PAGE_COMING)) == PAGE_PRESENT) {
            source = array->bytes + page * ARRAY_PAGE;
        } else if (known & PAGE_STORED) {
            TRY(file_read(&array->file, page * ARRAY_PAGE, buffer, size, error));
            array->arena.context->bytes_read += size;
        } else {
            array_fill_bytes(buffer, size, array->blank);
        }
        uint64_t part = MIN(bytes, size - skip);
        copy = mempcpy(copy, source + skip, part);
        offset += part;
        bytes -= part;
    }
    return WEIR_OK;
}

weir_status array_read_bytes(const entry_array *array, uint64_t offset, uint64_t bytes, void *copy,
                             weir_error *error) {
    if (array->pages)
        return copy_pages(array, offset, bytes, copy, error);
    memcpy(copy, array->bytes + offset, bytes);
    return WEIR_OK;
}

weir_status array_read(const entry_array *array, uint32_t first, uint32_t count, void *entries,
                       weir_error *error) {
    if ((uint64_t)first + count > array->count)
        return weir_fail(error, WEIR_BAD_ARGUMENT, "the array has only %u entries", array->count);
    uint64_t size = array->entry_bits / 8;
    return array_read_bytes(array, first * size, count * size, entries, error);
}
