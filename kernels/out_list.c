/* Encoding lists into pages, and reading whole pages back. */
#include "out_list.h"

#include "arithmetic.h"

#define RUN_BYTES (RUN_HEADER_BYTES + RUN_ARCS * (sizeof(uint32_t) + sizeof(double)))

uint64_t list_bound(uint64_t arcs, uint64_t rows, size_t weight_bytes) {
    uint64_t bytes = arcs * (RUN_HEADER_BYTES + weight_bytes) + rows * sizeof(uint16_t);
    return bytes / (LIST_PAGE_BYTES - RUN_BYTES - sizeof(uint16_t)) + 1;
}

/* Encodes the run that starts at arc `*next`, moves that past it, and returns its size. */
static size_t encode_run(sorted_arcs arcs, size_t *next, uint8_t *run) {
    size_t first = *next;
    size_t most = MIN(arcs.count - first, RUN_ARCS);
    uint32_t distances[RUN_ARCS];
    uint32_t any = 0;
    size_t count = 1;
    for (; count < most && arc_row(arcs, first + count) == arc_row(arcs, first); count++)
        any |= distances[count] =
            arc_column(arcs, first + count) - arc_column(arcs, first + count - 1);
    uint32_t row = arc_row(arcs, first);
    uint32_t target = arc_column(arcs, first);
    unsigned width = bit_width(any);
    unsigned near_width = MAX(width, bit_width(target < row ? row - target - 1 : target - row) + 1);
    bool near = count * near_width < 32 + (count - 1) * width;
    width = near ? near_width : width;
    distances[0] = target - near_origin(row, width);
    weight_type type = arcs_weight_type(arcs, first, count);
    uint64_t header = (count - 1) | width << 6 | (unsigned)type << 12 | (unsigned)near << 15 |
                      (uint64_t)target << 16;
    memcpy(run, &header, RUN_HEADER_BYTES);
    uint8_t *end = bits_pack(distances + !near, count - !near, width,
                             run + (near ? NEAR_HEADER_BYTES : RUN_HEADER_BYTES));
    *next += count;
    return (size_t)(arcs_pack_weights(arcs, first, count, type, end) - run);
}

/* Fills a page with the arcs from `next`, and returns the first that did not fit. */
static size_t encode_page(sorted_arcs arcs, size_t next, uint8_t *page, list_entry *entry) {
    uint16_t ends[LIST_PAGE_BYTES / 2];
    uint8_t runs[LIST_PAGE_BYTES + RUN_BYTES + 8];
    size_t slots = 0;
    size_t used = 0;
    entry->first = arc_row(arcs, next);
    while (next < arcs.count) {
        size_t slot = arc_row(arcs, next) - entry->first;
        size_t after = next;
        size_t bytes = encode_run(arcs, &after, runs + used);
        if (sizeof *ends * (slot + 1) + used + bytes > LIST_PAGE_BYTES)
            break;
        while (slots <= slot)
            ends[slots++] = (uint16_t)used;
        used += bytes;
        ends[slot] = (uint16_t)used;
        next = after;
    }
    entry->last = entry->first + (uint32_t)slots - 1;
    uint8_t *end = mempcpy(mempcpy(page, ends, sizeof *ends * slots), runs, used);
    memset(end, 0, (size_t)(page + LIST_PAGE_BYTES - end));
    return next;
}

size_t list_encode(sorted_arcs arcs, uint8_t *pages, list_entry *entries) {
    size_t count = 0;
    for (size_t next = 0; next < arcs.count; count++)
        next = encode_page(arcs, next, pages + count * LIST_PAGE_BYTES, &entries[count]);
    return count;
}

bool list_table_is_sound(const list_entry *entries, uint64_t pages, uint32_t vertices) {
    for (uint64_t page = 0; page < pages; page++)
        if (!list_entry_is_sound(entries[page]) || entries[page].last >= vertices ||
            (page > 0 && entries[page].first < entries[page - 1].last))
            return false;
    return true;
}

bool list_visit_page(const uint8_t *page, list_entry entry, list_entry wanted, uint32_t vertices,
                     run_visitor *visitor, void *data) {
    for (uint32_t vertex = MAX(entry.first, wanted.first); vertex <= MIN(entry.last, wanted.last);
         vertex++) {
        list_reader reader;
        if (!list_start(&reader, page, entry, vertex))
            return false;
        while (reader.next < reader.end) {
            uint32_t others[RUN_ROOM];
            double weights[RUN_ARCS];
            size_t count = 0;
            if (!list_read_run(&reader, decode_run_scalar, vertices, others, weights, &count))
                return false;
            for (size_t i = 1; i < count; i++)
                if (others[i] < others[i - 1])
                    return false;
            visitor(data, vertex, others, weights, count);
        }
    }
    return true;
}
