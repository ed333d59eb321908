/* The generators: their counts, their distributions, and that an edge depends only on its number.
 */
#include "support.h"

#include <math.h>

typedef struct edges {
    size_t count;
    uint64_t *sources, *targets;
    double *weights;
} edges;

static edges room_for(size_t count) {
    return (edges){count, test_allocate(count, sizeof(uint64_t)),
                   test_allocate(count, sizeof(uint64_t)), test_allocate(count, sizeof(double))};
}

static edges generate_all(weir_generator generator) {
    edges made = room_for(weir_generator_edges(&generator));
    weir_generate(&generator, 0, made.count, made.sources, made.targets, made.weights);
    return made;
}

static size_t *tally(const uint64_t *ids, size_t count, uint32_t scale) {
    size_t *counts = test_allocate((size_t)1 << scale, sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(ids[i] >> scale == 0, "edge %zu has an id past scale %u", i, scale);
        counts[ids[i]]++;
    }
    return counts;
}

static size_t commonest(const size_t *counts, uint32_t scale) {
    size_t best = 0;
    for (size_t id = 0; id >> scale == 0; id++)
        if (counts[id] > counts[best])
            best = id;
    return best;
}

/* Within five standard deviations. */
static void assert_share(size_t found, size_t trials, double chance) {
    double expected = (double)trials * chance;
    REQUIRE(fabs((double)found - expected) <= 5 * sqrt(expected * (1 - chance)),
            "%zu of %zu, where %.1f were expected", found, trials, expected);
}

START_TEST(edge_counts_follow_scale_and_degree) {
    ck_assert_uint_eq(weir_generator_edges(&(weir_generator){WEIR_KRONECKER, 10, 16, .seed = 0}),
                      16384);
    ck_assert_uint_eq(weir_generator_edges(&(weir_generator){WEIR_UNIFORM, 32, 3, .seed = 0}),
                      UINT64_C(3) << 32);
    ck_assert_uint_eq(weir_generator_edges(&(weir_generator){WEIR_GRID, 32, 3, .seed = 0}),
                      UINT64_C(2) * 65536 * 65535);
    ck_assert_uint_eq(weir_generator_edges(&(weir_generator){WEIR_KRONECKER, 33, 16, .seed = 0}),
                      0);
}
END_TEST

START_TEST(an_edge_is_the_same_in_any_batch_and_without_weights) {
    weir_generator generator = {(weir_shape)_i, 9, 4, .seed = 7};
    edges whole = generate_all(generator), part = room_for(37);
    for (size_t first = 0; first + part.count <= whole.count; first += 101) {
        weir_generate(&generator, first, part.count, part.sources, part.targets, part.weights);
        ck_assert_mem_eq(part.weights, whole.weights + first, part.count * sizeof(double));
        weir_generate(&generator, first + 1, 1, part.sources, part.targets, NULL);
        ck_assert_uint_eq(part.sources[0], whole.sources[first + 1]);
        ck_assert_uint_eq(part.targets[0], whole.targets[first + 1]);
    }
}
END_TEST

START_TEST(another_seed_gives_other_edges) {
    edges one = generate_all((weir_generator){(weir_shape)_i, 9, 4, .seed = 1});
    edges other = generate_all((weir_generator){(weir_shape)_i, 9, 4, .seed = 2});
    ck_assert_mem_ne(one.weights, other.weights, 16 * sizeof(double));
    if (_i != WEIR_GRID)
        ck_assert_mem_ne(one.sources, other.sources, 16 * sizeof(uint64_t));
}
END_TEST

START_TEST(weights_are_spread_evenly_from_1_to_255) {
    edges made = generate_all((weir_generator){(weir_shape)_i, 15, 2, .seed = 3});
    size_t counts[256] = {0};
    for (size_t i = 0; i < made.count; i++) {
        double weight = made.weights[i];
        REQUIRE(weight >= 1 && weight <= 255 && weight == floor(weight), "a weight of %g", weight);
        counts[(size_t)weight]++;
    }
    for (size_t weight = 1; weight <= 255; weight++)
        assert_share(counts[weight], made.count, 1.0 / 255);
}
END_TEST

/* Scrambling hides which id is which, but the hub is the id that took the first half at every
 * level, and a loop took the first or the last quadrant at every level. */
START_TEST(kronecker_quadrants_have_the_graph500_chances) {
    uint32_t scale = (uint32_t)_i;
    edges made =
        generate_all((weir_generator){WEIR_KRONECKER, scale, (1U << 18) >> scale, .seed = 5});
    size_t *out = tally(made.sources, made.count, scale);
    size_t *in = tally(made.targets, made.count, scale);
    size_t hub = commonest(out, scale), loops = 0, hub_loops = 0;
    for (size_t i = 0; i < made.count; i++) {
        loops += made.sources[i] == made.targets[i];
        hub_loops += made.sources[i] == hub && made.targets[i] == hub;
    }
    assert_share(out[hub], made.count, pow(0.57 + 0.19, scale));
    assert_share(in[hub], made.count, pow(0.57 + 0.19, scale));
    assert_share(hub_loops, made.count, pow(0.57, scale));
    assert_share(loops, made.count, pow(0.57 + 0.05, scale));
}
END_TEST

START_TEST(scrambling_loses_no_id) {
    uint32_t scale = (uint32_t)_i;
    edges made =
        generate_all((weir_generator){WEIR_KRONECKER, scale, (1U << 17) >> scale, .seed = 9});
    size_t *counts = tally(made.sources, made.count, scale);
    for (size_t id = 0; id >> scale == 0; id++)
        REQUIRE(counts[id] > 0, "id %zu of scale %u is never a source", id, scale);
}
END_TEST

/* Unscrambled, each bit would be set in 24% of the sources. */
START_TEST(no_bit_of_an_id_gives_away_its_degree) {
    weir_generator generator = {WEIR_KRONECKER, WEIR_MAX_SCALE, 16, .seed = 1};
    edges made = room_for(1 << 14);
    weir_generate(&generator, UINT64_C(1) << 35, made.count, made.sources, made.targets, NULL);
    for (unsigned bit = 0; bit < 64; bit++) {
        size_t set = 0;
        for (size_t i = 0; i < made.count; i++)
            set += made.sources[i] >> bit & 1;
        assert_share(set, made.count, bit < WEIR_MAX_SCALE ? 0.5 : 0);
    }
}
END_TEST

START_TEST(uniform_edges_are_spread_evenly_over_all_pairs) {
    edges made = generate_all((weir_generator){WEIR_UNIFORM, 4, 4096, .seed = 1});
    for (size_t i = 0; i < made.count; i++)
        made.sources[i] = made.sources[i] * 16 + made.targets[i];
    size_t *counts = tally(made.sources, made.count, 8);
    for (size_t pair = 0; pair < 256; pair++)
        assert_share(counts[pair], made.count, 1.0 / 256);
}
END_TEST

START_TEST(a_grid_joins_each_pair_of_neighbours_once) {
    size_t vertices = (size_t)1 << _i, columns = (size_t)1 << (_i - _i / 2);
    edges made = generate_all((weir_generator){WEIR_GRID, (uint32_t)_i, 16, .seed = 1});
    size_t *right = test_allocate(vertices, sizeof *right);
    size_t *down = test_allocate(vertices, sizeof *down);
    for (size_t i = 0; i < made.count; i++) {
        uint64_t source = made.sources[i], step = made.targets[i] - source;
        REQUIRE(source < vertices && (step == 1 || step == columns), "edge %zu is astray", i);
        (step == 1 ? right : down)[source]++;
    }
    for (size_t id = 0; id < vertices; id++)
        REQUIRE(right[id] == (id % columns < columns - 1) && down[id] == (id + columns < vertices),
                "vertex %zu has %zu edges right and %zu down", id, right[id], down[id]);
}
END_TEST

Suite *test_suite(void) {
    Suite *suite = suite_create("generate");
    TCase *tests = tcase_create("generate");
    tcase_add_test(tests, edge_counts_follow_scale_and_degree);
    tcase_add_loop_test(tests, an_edge_is_the_same_in_any_batch_and_without_weights, 0, 3);
    tcase_add_loop_test(tests, another_seed_gives_other_edges, 0, 3);
    tcase_add_loop_test(tests, weights_are_spread_evenly_from_1_to_255, 0, 3);
    tcase_add_loop_test(tests, kronecker_quadrants_have_the_graph500_chances, 0, 11);
    tcase_add_loop_test(tests, scrambling_loses_no_id, 0, 7);
    tcase_add_test(tests, no_bit_of_an_id_gives_away_its_degree);
    tcase_add_test(tests, uniform_edges_are_spread_evenly_over_all_pairs);
    tcase_add_loop_test(tests, a_grid_joins_each_pair_of_neighbours_once, 0, 8);
    suite_add_tcase(suite, tests);
    return suite;
}
