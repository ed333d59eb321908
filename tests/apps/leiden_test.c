/* Leiden against the definitions of its promises, against a textbook Louvain, and on graphs whose
 * best communities are known. */
#include "command.h"
#include "fixture.h"

#include <math.h>
#include <stdlib.h>

/* Every edge both ways, so a loop twice, with weights that are shares of their total. */
static plain_graph symmetric(const plain_graph *graph, bool weighted) {
    plain_graph both = {graph->vertices,
                        .arcs = test_allocate(2 * graph->arc_count, sizeof(plain_arc))};
    long double total = 0;
    for (size_t i = 0; i < graph->arc_count; i++) {
        plain_arc arc = graph->arcs[i];
        arc.weight = weighted ? arc.weight : 1;
        if (arc.weight == 0 || (!graph->directed && arc.source > arc.target))
            continue;
        both.arcs[both.arc_count++] = arc;
        both.arcs[both.arc_count++] = (plain_arc){arc.target, arc.source, arc.weight};
        total += 2.0L * arc.weight;
    }
    for (size_t i = 0; i < both.arc_count; i++)
        both.arcs[i].weight = (double)(both.arcs[i].weight / total);
    return both;
}

static double modularity_of(const plain_graph *both, const uint32_t *labels, double resolution) {
    double *totals = test_allocate(both->vertices, sizeof *totals), modularity = 0;
    for (const plain_arc *arc = both->arcs; arc < both->arcs + both->arc_count; arc++) {
        totals[labels[arc->source]] += arc->weight;
        modularity += labels[arc->source] == labels[arc->target] ? arc->weight : 0;
    }
    for (uint32_t label = 0; label < both->vertices; label++)
        modularity -= resolution * totals[label] * totals[label];
    return modularity;
}

/* Blondel and others' local moves, on sorted arcs. Returns whether there were any. */
static bool louvain_moves(const plain_graph *both, uint32_t *labels, double resolution) {
    double *totals = test_allocate(both->vertices, sizeof *totals);
    double *links = test_allocate(both->vertices, sizeof *links);
    const plain_arc *last = both->arcs + both->arc_count;
    for (const plain_arc *arc = both->arcs; arc < last; arc++)
        totals[arc->source] += arc->weight;
    for (bool any = false;; any = true) {
        bool moved = false;
        for (const plain_arc *first = both->arcs, *end = first; first < last; first = end) {
            uint32_t vertex = first->source, best = labels[vertex];
            double degree = 0;
            for (; end < last && end->source == vertex; end++) {
                degree += end->weight;
                links[labels[end->target]] += end->target == vertex ? 0 : end->weight;
            }
            totals[best] -= degree;
            for (const plain_arc *arc = first; arc < end; arc++) {
                uint32_t label = labels[arc->target];
                if (links[label] - links[best] >
                    resolution * degree * (totals[label] - totals[best]) + 1e-12)
                    best = label;
            }
            for (const plain_arc *arc = first; arc < end; arc++)
                links[labels[arc->target]] = 0;
            totals[best] += degree;
            moved |= best != labels[vertex];
            labels[vertex] = best;
        }
        if (!moved)
            return any;
    }
}

/* The modularity that it reaches. It uses the arcs up. */
static double louvain(plain_graph *both, double resolution) {
    uint32_t *labels = test_allocate(both->vertices, sizeof *labels);
    for (;;) {
        for (uint32_t vertex = 0; vertex < both->vertices; vertex++)
            labels[vertex] = vertex;
        qsort(both->arcs, both->arc_count, sizeof *both->arcs, plain_compare_arcs);
        if (!louvain_moves(both, labels, resolution))
            return modularity_of(both, labels, resolution);
        for (plain_arc *arc = both->arcs; arc < both->arcs + both->arc_count; arc++)
            *arc = (plain_arc){labels[arc->source], labels[arc->target], arc->weight};
    }
}

static uint32_t root_of(uint32_t *parents, uint32_t vertex) {
    while (parents[vertex] != vertex)
        vertex = parents[vertex] = parents[parents[vertex]];
    return vertex;
}

/* Each label must be the first id that the edges within the community reach, and the modularity
 * that is told must be the true one. Returns that. */
static double check_promises(const fixture *fixture, weir_leiden_options options) {
    const plain_graph *plain = &fixture->plain, both = symmetric(plain, options.weighted);
    weir_result *result = NULL;
    double told = NAN;
    ASSERT_OK(weir_leiden(fixture->graph, &options, &result, &told, &error));
    const weir_row *rows = take_rows(result, plain->vertices);
    uint32_t *labels = test_allocate(plain->vertices, sizeof *labels);
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
        labels[vertex] = vertex;
    for (const plain_arc *arc = both.arcs; arc < both.arcs + both.arc_count; arc++) {
        uint32_t one = root_of(labels, arc->source), other = root_of(labels, arc->target);
        if (rows[one].integer == rows[other].integer)
            labels[MAX(one, other)] = MIN(one, other);
    }
    for (uint32_t vertex = 0; vertex < plain->vertices; vertex++) {
        labels[vertex] = root_of(labels, vertex);
        REQUIRE(rows[vertex].integer == plain->ids[labels[vertex]],
                "position %u is not joined to the first of its community", vertex);
    }
    ck_assert_double_eq_tol(
        told, modularity_of(&both, labels, options.resolution > 0 ? options.resolution : 1), 1e-9);
    return told;
}

START_TEST(communities_are_connected_and_as_good_as_louvains) {
    static const double resolutions[] = {1, 1, 0.3, 1, 4};
    sample_recipe recipe = varied_recipe(_i * 7 % VARIED_RECIPES);
    fixture fixture = fixture_open(sample_make(recipe));
    weir_leiden_options options = {resolutions[_i % 5], (uint64_t)_i,
                                   .weighted = recipe.weights != WEIGHTS_NONE && _i % 6 != 5};
    plain_graph both = symmetric(&fixture.plain, options.weighted);
    double textbook = louvain(&both, options.resolution);
    ck_assert_double_ge(check_promises(&fixture, options), textbook - 0.01 * fabs(textbook) - 1e-9);
    fixture_close(&fixture);
}
END_TEST

/* Cliques of five, each with an edge to the next. */
static sample ring_of_cliques(uint64_t cliques, double weight) {
    sample ring = {.sources = test_allocate(11 * cliques, sizeof(uint64_t)),
                   .targets = test_allocate(11 * cliques, sizeof(uint64_t)),
                   .weights = test_allocate(11 * cliques, sizeof(double))};
    for (uint64_t vertex = 0; vertex < 5 * cliques; vertex++)
        for (uint64_t other = vertex + 1;
             other == vertex + 1 || (other % 5 != 0 && vertex % 5 != 4); other++) {
            ring.sources[ring.edges] = vertex;
            ring.targets[ring.edges] = other % (5 * cliques);
            ring.weights[ring.edges++] = weight;
        }
    return ring;
}

START_TEST(a_ring_of_cliques_falls_into_them_whatever_the_unit_of_weight) {
    static const double weights[] = {1, 0.1, 4e9, 1.7e308, 5e-324};
    fixture fixture = fixture_open(ring_of_cliques(12, weights[_i]));
    ck_assert_double_eq_tol(check_promises(&fixture, (weir_leiden_options){.weighted = true}),
                            10.0 / 11 - 1.0 / 12, 1e-12);
    ck_assert_double_eq_tol(check_promises(&fixture, (weir_leiden_options){.resolution = 1e-3}),
                            1 - 1e-3, 1e-12);
    fixture_close(&fixture);
}
END_TEST

START_TEST(graphs_with_no_edges_have_the_modularity_zero) {
    fixture fixture = fixture_open((sample){.listed = (size_t)_i, .vertices = (uint64_t[]){7, 3}});
    ck_assert_double_eq(check_promises(&fixture, (weir_leiden_options){.weighted = _i == 2}), 0);
    fixture_close(&fixture);
}
END_TEST

/* The hub has more labels round it than it can choose among. A path of n edges is best cut into
 * about √n pieces. */
START_TEST(a_star_stays_whole_and_a_long_path_is_cut_evenly) {
    fixture fixture =
        fixture_open(sample_make((sample_recipe){_i ? SHAPE_PATH : SHAPE_IN_STAR, .size = 40000}));
    ck_assert_double_eq_tol(check_promises(&fixture, (weir_leiden_options){0}), _i ? 0.99 : 0,
                            _i ? 0.001 : 1e-12);
    fixture_close(&fixture);
}
END_TEST

static uint64_t digest_of(weir_graph *graph, uint64_t seed) {
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    weir_result *result = NULL;
    ASSERT_OK(weir_leiden(graph, &(weir_leiden_options){.seed = seed, .weighted = true}, &result,
                          NULL, &error));
    const weir_row *rows = take_rows(result, vertices);
    uint64_t digest = 0;
    for (uint32_t vertex = 0; vertex < vertices; vertex++)
        digest = random_next(&digest) + rows[vertex].integer;
    close_alone(graph);
    return digest;
}

START_TEST(a_seed_gives_one_answer_down_to_the_budget_that_a_refusal_names) {
    sample sample =
        sample_make((sample_recipe){SHAPE_GRID, 70000, 100, WEIGHTS_REAL, .ids = IDS_GAPPED});
    const char *path = store_sample(&sample);
    weir_graph *graph = open_alone(path, (weir_context_options){8 * MIB, .threads = 5});
    weir_result *result = NULL;
    weir_error refusal;
    ck_assert_int_eq(
        weir_leiden(graph, &(weir_leiden_options){.weighted = true}, &result, NULL, &refusal),
        WEIR_OVER_BUDGET);
    ck_assert_ptr_nonnull(strstr(refusal.message, "Leiden keeps 32 bytes a vertex in memory"));
    ck_assert_uint_eq(weir_context_stats(weir_graph_context(graph)).rounds, 0);
    close_alone(graph);

    uint64_t digest = digest_of(open_alone(path, (weir_context_options){.threads = 1}), 1);
    weir_context_options least = {refusal.least_memory, .threads = 5, .io = WEIR_IO_PREAD};
    ck_assert_uint_eq(digest_of(open_alone(path, least), 1), digest);
    ck_assert_uint_ne(digest_of(open_alone(path, (weir_context_options){0}), 2), digest);
}
END_TEST

static bool cancel_now(void *data, const char *stage, double fraction) {
    (void)fraction;
    return *(bool *)data && strcmp(stage, "Leiden") == 0;
}

START_TEST(a_run_that_its_progress_callback_cancels_keeps_no_memory) {
    sample sample = sample_make((sample_recipe){SHAPE_GRID, .size = 70000});
    bool cancels = true;
    weir_graph *graph = open_alone(
        store_sample(&sample), (weir_context_options){.progress = cancel_now, .data = &cancels});
    weir_context *context = weir_graph_context(graph);
    uint64_t spare = budget_spare(context, 0);
    weir_result *result = NULL;
    weir_status status;
    while ((status = weir_leiden(graph, NULL, &result, NULL, NULL)) == WEIR_OK)
        weir_result_free(result); /* no report was due yet */
    ck_assert(status == WEIR_CANCELLED && !result && budget_spare(context, 0) == spare);
    close_alone(graph);
}
END_TEST

START_TEST(the_command_tells_the_modularity_and_refuses_what_it_cannot_do) {
    write_file("two.txt", "a b 1\nb c 1\nc a 1\nc d 9\nd e 1\ne f 1\nf d 1\n");
    shell_expect("weir leiden two.txt -o out", 0, "the modularity is 0.357143");
    ck_assert_str_eq(read_file("out", NULL), "a\ta\nb\ta\nc\ta\nd\td\ne\td\nf\td\n");
    ck_assert_str_eq(shell_output("weir leiden two.txt --weighted --seed 3 --output-format csv"),
                     "id,community\na,a\nb,a\nc,c\nd,c\ne,e\nf,e\n");
    shell_expect("weir leiden two.txt --resolution 0", 2, "--resolution");
    shell_expect("echo 1 2 | weir leiden - --weighted", 1, "weights");
    shell_expect("echo 1 2 -1 | weir import - -o signed.weir && weir leiden signed.weir --weighted",
                 1, "the negative weight -1");
}
END_TEST

Suite *test_suite(void) {
    TCase *tests = tcase_create("leiden");
    tcase_add_loop_test(tests, communities_are_connected_and_as_good_as_louvains, 0, 18);
    tcase_add_loop_test(tests, a_ring_of_cliques_falls_into_them_whatever_the_unit_of_weight, 0, 5);
    tcase_add_loop_test(tests, graphs_with_no_edges_have_the_modularity_zero, 0, 3);
    tcase_add_loop_test(tests, a_star_stays_whole_and_a_long_path_is_cut_evenly, 0, 2);
    tcase_add_test(tests, a_seed_gives_one_answer_down_to_the_budget_that_a_refusal_names);
    tcase_add_test(tests, a_run_that_its_progress_callback_cancels_keeps_no_memory);
    tcase_add_test(tests, the_command_tells_the_modularity_and_refuses_what_it_cannot_do);
    Suite *suite = suite_create("leiden");
    suite_add_tcase(suite, tests);
    return suite;
}
