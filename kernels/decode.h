/* Decoding the steps of a slice and the runs of a list: the only code that differs between
 * instruction sets. The vertices land in a small buffer, from which plain loads fetch messages as
 * fast as hardware gathers do. */
#ifndef WEIR_DECODE_H
#define WEIR_DECODE_H

#include "tile.h"
#include "weir.h"

/* Adds each of `steps` steps to `lanes`, and stores the sums, capped at `limit`, as a row of
 * `sources`. Returns the end of the words it used. */
typedef const uint8_t *decoder(const uint8_t *words, const uint8_t *widths, uint32_t steps,
                               uint32_t limit, uint32_t lanes[LANES], uint32_t sources[][LANES]);

decoder decode_scalar, decode_avx2, decode_avx512;

/* For an instruction set that this machine runs. */
decoder *decoder_for(weir_simd simd);

#define RUN_SLACK 8

/* Stores the running sums from `sum` of `count` distances, and perhaps RUN_SLACK more numbers, and
 * says whether the sums are all under `limit`. It may read 7 bytes past the distances. */
typedef bool run_decoder(const uint8_t *distances, size_t count, unsigned width, uint32_t sum,
                         uint32_t limit, uint32_t *sums);

run_decoder decode_run_scalar, decode_run_avx2;
run_decoder *run_decoder_for(weir_simd simd);

/* A slice being read, some steps at a time. */
typedef struct slice_reader {
    const uint8_t *words;
    uint32_t slice, first_step; /* in the tile */
    uint32_t step, steps;       /* in the slice: the next, and how many */
    uint32_t lanes[LANES];
} slice_reader;

static inline void slice_start(slice_reader *reader, const tile *tile, uint32_t slice,
                               uint32_t origin) {
    const slice_entry *entry = &tile->slices[slice];
    reader->words = tile->words + sizeof(uint32_t) * entry->first_word;
    reader->slice = slice;
    reader->first_step = entry->first_step;
    reader->step = 0;
    reader->steps = entry[1].first_step - entry->first_step;
    for (size_t lane = 0; lane < LANES; lane++)
        reader->lanes[lane] = entry->base - origin;
}

/* Decodes up to `most` steps and returns their number. A lane with no arc gets `limit`. */
static inline uint32_t slice_read(slice_reader *reader, const tile *tile, decoder *decode,
                                  uint32_t most, uint32_t limit, uint32_t sources[][LANES]) {
    uint32_t first = reader->step;
    uint32_t count = reader->steps - first < most ? reader->steps - first : most;
    reader->words = decode(reader->words, tile->widths + reader->first_step + first, count, limit,
                           reader->lanes, sources);
    reader->step += count;
    for (uint32_t step = count; step-- > 0;) {
        uint32_t lane = tile_lanes(tile, reader->slice, first + step);
        if (lane == LANES)
            break;
        for (; lane < LANES; lane++)
            sources[step][lane] = limit;
    }
    return count;
}

#endif
