/* Synthetic graphs: Kronecker with the Graph500 parameters, uniform, and a grid.
 *
 * There is no running random state. An edge's number and the seed are hashed to a key, and all of
 * the edge's random bits come from that key, so any range of edges can be made alone. */
#include "weir.h"

typedef struct edge {
    uint64_t source, target;
} edge;

/* Word `number` of the SplitMix64 stream (Steele, Lea and Flood, 2014) that starts at `key`. */
static uint64_t draw(uint64_t key, uint64_t number) {
    uint64_t word = key + (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

static uint64_t low_bits(uint64_t value, uint32_t count) {
    return value & ((UINT64_C(1) << count) - 1);
}

/* Permutes the numbers of `scale` bits, so that an id says nothing of its degree. Each step can be
 * undone: adding, multiplying by an odd number, and folding the high half into the low. */
static uint64_t scramble(uint64_t id, uint32_t scale, uint64_t key) {
    uint32_t half = (scale + 1) / 2;
    id = low_bits((id + key) * UINT64_C(0xbf58476d1ce4e5b9), scale);
    id ^= id >> half;
    id = low_bits((id + (key >> 32)) * UINT64_C(0x94d049bb133111eb), scale);
    return id ^ (id >> half);
}

/* A word is four lanes of 16 bits, each holding a fraction of 15 bits under a spare top bit. */
#define EACH_LANE UINT64_C(0x0001000100010001)
#define LANE_ONE UINT64_C(0x8000)

/* The top bit of a lane says whether its fraction is at least `percent` hundredths. */
static uint64_t at_least(uint64_t fractions, uint64_t percent) {
    return fractions + (LANE_ONE - (LANE_ONE * percent + 50) / 100) * EACH_LANE;
}

/* The four top bits side by side: the product has a copy of each in bits 48 to 51. */
static uint64_t top_bits(uint64_t lanes) {
    return (((lanes >> 15) & EACH_LANE) * UINT64_C(0x0001000200040008)) >> 48;
}

/* Each bit of the two ids picks a quadrant of the adjacency matrix, with probabilities 0.57, 0.19,
 * 0.19 and 0.05. One random word settles four bits. */
static edge kronecker_edge(uint32_t scale, uint64_t key, uint64_t scramble_key) {
    uint64_t source = 0, target = 0;
    for (uint32_t level = 0; level < scale; level += 4) {
        uint64_t fractions = draw(key, level) & ((LANE_ONE - 1) * EACH_LANE);
        uint64_t lower = at_least(fractions, 57 + 19);
        uint64_t right = at_least(fractions, 57) ^ lower ^ at_least(fractions, 57 + 19 + 19);
        source = (source << 4) | top_bits(lower);
        target = (target << 4) | top_bits(right);
    }
    return (edge){scramble(source, scale, scramble_key), scramble(target, scale, scramble_key)};
}

static edge uniform_edge(uint32_t scale, uint64_t key) {
    uint64_t word = draw(key, 0);
    return (edge){low_bits(word, scale), low_bits(word >> 32, scale)};
}

static uint64_t grid_rows(uint32_t scale) {
    return UINT64_C(1) << (scale / 2);
}

static uint64_t grid_columns(uint32_t scale) {
    return UINT64_C(1) << ((scale + 1) / 2);
}

/* Ids run along the rows. The edges between rows come first, then those within a row. */
static edge grid_edge(uint32_t scale, uint64_t number) {
    uint64_t columns = grid_columns(scale);
    uint64_t between_rows = (grid_rows(scale) - 1) * columns;
    if (number < between_rows)
        return (edge){number, number + columns};
    number -= between_rows;
    uint64_t source = number + number / (columns - 1);
    return (edge){source, source + 1};
}

uint64_t weir_generator_edges(const weir_generator *generator) {
    uint32_t scale = generator->scale;
    if (scale > WEIR_MAX_SCALE || generator->shape > WEIR_GRID ||
        weir_check_reserved(generator->reserved, sizeof generator->reserved, "weir_generator",
                            NULL) != WEIR_OK)
        return 0;
    if (generator->shape == WEIR_GRID)
        return (UINT64_C(2) << scale) - grid_rows(scale) - grid_columns(scale);
    return (uint64_t)(generator->degree ? generator->degree : WEIR_DEFAULT_DEGREE) << scale;
}

size_t weir_generate(const weir_generator *generator, uint64_t first, size_t count,
                     uint64_t *sources, uint64_t *targets, double *weights) {
    uint64_t edges = weir_generator_edges(generator), left = first < edges ? edges - first : 0;
    count = count < left ? count : (size_t)left;
    weir_shape shape = generator->shape;
    uint32_t scale = generator->scale;
    uint64_t edges_key = draw(generator->seed, 0), scramble_key = draw(generator->seed, 1);
    for (size_t i = 0; i < count; i++) {
        uint64_t key = draw(edges_key, first + i);
        edge made = shape == WEIR_KRONECKER ? kronecker_edge(scale, key, scramble_key)
                    : shape == WEIR_UNIFORM ? uniform_edge(scale, key)
                                            : grid_edge(scale, first + i);
        sources[i] = made.source;
        targets[i] = made.target;
        if (weights)
            weights[i] = (double)(1 + (((key >> 32) * 255) >> 32));
    }
    return count;
}
