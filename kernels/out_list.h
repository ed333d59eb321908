/* The out-list encoding. A page holds the lists of consecutive vertices, behind a table of where
 * each ends. A list is a series of runs of up to 64 arcs, each complete in itself, so a long list
 * simply goes on in the next page. */
#ifndef WEIR_OUT_LIST_H
#define WEIR_OUT_LIST_H

#include "arcs.h"
#include "decode.h"

#include <stdbool.h>

/* A page's bytes. Eight more must be readable behind them. */
#define LIST_PAGE_BYTES 4088
#define RUN_ARCS 64
#define RUN_ROOM (RUN_ARCS + RUN_SLACK) /* for decoding one */

/* The vertices of a page, both included. */
typedef struct list_entry {
    uint32_t first, last;
} list_entry;

/* The most pages that `arcs` arcs from `rows` consecutive vertices take. */
uint64_t list_bound(uint64_t arcs, uint64_t rows, size_t weight_bytes);

/* Encodes pages back to back, with an entry for each, and returns their number. */
size_t list_encode(sorted_arcs arcs, uint8_t *pages, list_entry *entries);

/* Whether a table's entries rise, are sound, and stay under `vertices`. */
bool list_table_is_sound(const list_entry *entries, uint64_t pages, uint32_t vertices);

/* Shown each run of a vertex's list in turn. */
typedef void run_visitor(void *data, uint32_t vertex, const uint32_t *others, const double *weights,
                         size_t count);

/* Shows those of a page's lists that are `wanted`, and says whether they were well formed. */
bool list_visit_page(const uint8_t *page, list_entry entry, list_entry wanted, uint32_t vertices,
                     run_visitor *visitor, void *data);

/* Whether the page's table fits in it. */
static inline bool list_entry_is_sound(list_entry entry) {
    return entry.first <= entry.last && entry.last - entry.first < LIST_PAGE_BYTES / 2;
}

/* The bytes of one vertex's list that are yet to be decoded. */
typedef struct list_reader {
    const uint8_t *next, *end;
    uint32_t vertex;
} list_reader;

/* These two return false for bytes that are malformed. */
static inline bool list_start(list_reader *reader, const uint8_t *page, list_entry entry,
                              uint32_t vertex) {
    const uint16_t *ends = (const uint16_t *)page;
    size_t table = sizeof *ends * (entry.last - entry.first + 1);
    size_t slot = vertex - entry.first;
    size_t start = table + (slot ? ends[slot - 1] : 0);
    size_t end = table + ends[slot];
    if (start > end || end > LIST_PAGE_BYTES)
        return false;
    *reader = (list_reader){page + start, page + end, vertex};
    return true;
}

/* A run begins with 6 bits for its length less one, 6 for its width, 3 for its weight type and 1
 * that says it is *near*. Its first target follows, then the distances to the others, then the
 * weights. A near run has one more distance in place of that target: from near_origin. */
#define RUN_HEADER_BYTES 6 /* with the first target */
#define NEAR_HEADER_BYTES 2

/* It wraps around, and so does the sum with the first distance. */
static inline uint32_t near_origin(uint32_t vertex, unsigned width) {
    return vertex - (uint32_t)(UINT64_C(1) << width >> 1);
}

#define SHORT_RUN 4

/* Most lists of meshes and roads are one near run whose distances fit a word. This takes such a run
 * with no call or branch, and may store SHORT_RUN of everything. */
TEMPLATE bool read_short_run(const uint8_t *distances, size_t count, unsigned width,
                             uint32_t origin, uint32_t vertices, uint32_t *targets) {
    uint64_t bits = 0, mask = (UINT64_C(1) << width) - 1;
    memcpy(&bits, distances, sizeof bits);
    bits &= (UINT64_C(1) << count * width) - 1;
    uint64_t sum = targets[0] = origin + (uint32_t)(bits & mask);
#pragma GCC unroll 4
    for (size_t i = 1; i < SHORT_RUN; i++)
        targets[i] = (uint32_t)(sum += (bits >>= width) & mask);
    return sum < vertices;
}

TEMPLATE void read_short_weights(const uint8_t *packed, size_t count, size_t size,
                                 double *weights) {
#pragma GCC unroll 4
    for (size_t i = 0; i < SHORT_RUN; i++) {
        uint32_t weight = 0;
        memcpy(&weight, packed + MIN(i, count - 1) * size, sizeof weight);
        weights[i] = (weight & (uint32_t)((UINT64_C(1) << 8 * size) - 1)) | (size == 0);
    }
}

/* Decodes a run, whose targets must be under `vertices`. `weights` may be NULL. */
TEMPLATE bool list_read_run(list_reader *reader, run_decoder *decode, uint32_t vertices,
                            uint32_t *targets, double *weights, size_t *count) {
    uint64_t header = 0;
    memcpy(&header, reader->next, sizeof header);
    size_t arcs = header % RUN_ARCS + 1;
    unsigned width = header >> 6 & 63;
    weight_type type = header >> 12 & 7;
    size_t near = header >> 15 & 1;
    if (width > 32 || type >= WEIGHT_TYPES)
        return false;
    size_t distances_at = near ? NEAR_HEADER_BYTES : RUN_HEADER_BYTES;
    size_t weights_at = distances_at + ((arcs - 1 + near) * width + 7) / 8;
    size_t bytes = weights_at + arcs * weight_bytes(type);
    if (bytes > (size_t)(reader->end - reader->next))
        return false;
    const uint8_t *run = reader->next;
    uint32_t first = targets[0] =
        near ? near_origin(reader->vertex, width) : (uint32_t)(header >> 16);
    reader->next += bytes;
    *count = arcs;
    if (near && arcs <= SHORT_RUN && width < 64 / SHORT_RUN && type <= WEIGHTS_U32) {
        if (weights)
            read_short_weights(run + weights_at, arcs, weight_bytes(type), weights);
        return read_short_run(run + distances_at, arcs, width, first, vertices, targets);
    }
    if (weights)
        weights_unpack(type, run + weights_at, arcs, weights);
    return decode(run + distances_at, arcs - 1 + near, width, first, vertices, targets + 1 - near) &
           (targets[0] < vertices);
}

#endif
