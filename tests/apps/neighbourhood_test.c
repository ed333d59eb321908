/* Triangles, clustering coefficients and label propagation against their definitions. */
#include "fixture.h"

#include <stdlib.h>

static int compare_numbers(const void *first, const void *second) {
    uint32_t one = *(const uint32_t *)first, other = *(const uint32_t *)second;
    return (one > other) - (one < other);
}

static int compare_targets(const void *target, const void *arc) {
    return compare_numbers(target, &((const plain_arc *)arc)->target);
}

static size_t degree_of(const plain_graph *graph, uint32_t vertex) {
    return graph->starts[vertex + 1] - graph->starts[vertex];
}

static bool has_arc(const plain_graph *graph, uint32_t source, uint32_t target) {
    return source != target &&
           bsearch(&target, graph->arcs + graph->starts[source], degree_of(graph, source),
                   sizeof(plain_arc), compare_targets);
}

/* Whether an arc is no loop, and no repeat of the one before. */
static bool is_new(const plain_graph *graph, size_t at) {
    const plain_arc *arc = &graph->arcs[at];
    return arc->source != arc->target &&
           (at == graph->starts[arc->source] || arc[-1].target != arc->target);
}

/* How many of the arcs of `counted` join two of each vertex's neighbours. */
static double *arcs_among_neighbours(const plain_graph *counted, const plain_graph *both) {
    double *counts = test_allocate(both->vertices, sizeof *counts);
    for (size_t at = 0; at < counted->arc_count; at++) {
        plain_arc arc = counted->arcs[at];
        bool swaps = degree_of(both, arc.source) > degree_of(both, arc.target);
        uint32_t few = swaps ? arc.target : arc.source, many = swaps ? arc.source : arc.target;
        for (size_t i = both->starts[few]; is_new(counted, at) && i < both->starts[few + 1]; i++)
            counts[both->arcs[i].target] +=
                is_new(both, i) && has_arc(both, many, both->arcs[i].target);
    }
    return counts;
}

static void check_triangles(const fixture *fixture) {
    const plain_graph *plain = &fixture->plain, both = plain_along(plain, WEIR_BOTH_WAYS);
    const double *twice = arcs_among_neighbours(&both, &both);
    const double *arcs = plain->directed ? arcs_among_neighbours(plain, &both) : twice;
    weir_result *result = NULL;
    ASSERT_OK(weir_triangles(fixture->graph, &result, &error));
    const weir_row *triangles = take_rows(result, plain->vertices);
    ASSERT_OK(weir_lcc(fixture->graph, &result, &error));
    const weir_row *clustering = take_rows(result, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++) {
        double degree = 0;
        for (size_t at = both.starts[vertex]; at < both.starts[vertex + 1]; at++)
            degree += is_new(&both, at);
        double expected = degree < 2 ? 0 : arcs[vertex] / (degree * (degree - 1));
        REQUIRE(triangles[vertex].real == twice[vertex] / 2 && clustering[vertex].real == expected,
                "position %u has %g triangles and a coefficient of %g, not %g and %g", vertex,
                triangles[vertex].real, clustering[vertex].real, twice[vertex] / 2, expected);
    }
}

static uint32_t commonest(uint32_t *labels, size_t count, uint32_t own) {
    qsort(labels, count, sizeof *labels, compare_numbers);
    for (size_t i = 0, run = 0, longest = 0; i < count; i++) {
        run = i > 0 && labels[i] == labels[i - 1] ? run + 1 : 1;
        own = run > longest ? labels[i] : own;
        longest = MAX(longest, run);
    }
    return own;
}

static void check_labels(const fixture *fixture, uint32_t iterations) {
    const plain_graph *plain = &fixture->plain, reversed = plain_along(plain, WEIR_IN_ARCS);
    uint32_t *labels = test_allocate(plain->vertices, sizeof *labels);
    uint32_t *seen = test_allocate(2 * plain->arc_count, sizeof *seen);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        labels[vertex] = vertex;
    for (uint32_t round = 0; round < (iterations ? iterations : 10); round++) {
        uint32_t *next = test_allocate(plain->vertices, sizeof *next);
        for (uint32_t vertex = 0; vertex < plain->vertices; vertex++) {
            size_t count = 0;
            for (int in = 0; in <= plain->directed; in++) {
                const plain_graph *side = in ? &reversed : plain;
                for (size_t at = side->starts[vertex]; at < side->starts[vertex + 1]; at++)
                    seen[count++] = labels[side->arcs[at].target];
            }
            next[vertex] = commonest(seen, count, labels[vertex]);
        }
        labels = next;
    }
    weir_result *result = NULL;
    ASSERT_OK(
        weir_cdlp(fixture->graph, &(weir_cdlp_options){.iterations = iterations}, &result, &error));
    const weir_row *rows = take_rows(result, plain->vertices);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        REQUIRE(rows[vertex].integer == plain->ids[labels[vertex]],
                "position %u does not have the label of position %u", vertex, labels[vertex]);
}

START_TEST(small_graphs_agree_with_the_definitions) {
    fixture fixture = fixture_open(sample_make(varied_recipe(_i)));
    check_triangles(&fixture);
    check_labels(&fixture, (uint32_t)_i % 4);
    fixture_close(&fixture);
}
END_TEST

START_TEST(graphs_with_no_edge_work) {
    fixture fixture =
        fixture_open((sample){.listed = 3 * (size_t)_i, .vertices = (uint64_t[]){9, 4, 7}});
    check_triangles(&fixture);
    check_labels(&fixture, 3);
    fixture_close(&fixture);
}
END_TEST

/* With the least budget there are many blocks of lists, and the counts and labels are on disk. */
START_TEST(answers_hold_under_the_least_budget) {
    const sample_shape shapes[] = {SHAPE_SKEWED, SHAPE_HUBS, SHAPE_ISLANDS};
    fixture fixture = fixture_open(sample_make(
        (sample_recipe){shapes[_i], 60000, 600000, WEIGHTS_NONE, IDS_GAPPED,
                        .options = {_i == 1 ? WEIR_UNDIRECTED : WEIR_DIRECTED,
                                    .order = _i ? WEIR_ORDER_INPUT : WEIR_ORDER_DEGREE}}));
    weir_memory_needs needs;
    ASSERT_OK(weir_lcc_needs(fixture.graph, &needs, &error));
    fixture_leave(&fixture, needs.least);
    check_triangles(&fixture);
    check_labels(&fixture, 3);
    ck_assert_uint_gt(weir_context_stats(fixture.context).bytes_written, 8 * (uint64_t)600000);
    fixture_close(&fixture);
}
END_TEST

START_TEST(a_clique_has_every_triangle) {
    enum { SIZE = 700 };
    sample clique = {.sources = test_allocate((size_t)SIZE * SIZE, 8),
                     .targets = test_allocate((size_t)SIZE * SIZE, 8)};
    for (uint64_t pair = 0; pair < (uint64_t)SIZE * SIZE; pair++) {
        clique.sources[clique.edges] = pair / SIZE;
        clique.targets[clique.edges] = pair % SIZE;
        clique.edges += pair / SIZE < pair % SIZE;
    }
    fixture fixture = fixture_open(clique);
    weir_result *result = NULL;
    ASSERT_OK(weir_triangles(fixture.graph, &result, &error));
    const weir_row *rows = take_rows(result, SIZE);
    for (size_t vertex = 0; vertex < SIZE; vertex++)
        REQUIRE(rows[vertex].integer == (SIZE - 1) * (SIZE - 2) / 2, "%zu has too few", vertex);
    fixture_close(&fixture);
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("neighbourhood");
    tcase_add_loop_test(tests, small_graphs_agree_with_the_definitions, 0, VARIED_RECIPES);
    tcase_add_loop_test(tests, graphs_with_no_edge_work, 0, 2);
    tcase_add_test(tests, a_clique_has_every_triangle);
    tcase_add_loop_test(tests, answers_hold_under_the_least_budget, 0, 1);
    Suite *suite = suite_create("neighbourhood");
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(add_exhaustive_case(suite), answers_hold_under_the_least_budget, 1, 3);
    return suite;
}
