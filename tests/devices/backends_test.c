/* Every program gives the same answer on every backend. The device is the one that --device opencl
 * would take, so on a machine with a GPU these tests run there. */
#include "examples.h"
#include "hashing.h"
#include "weir_sim.h"

#include <math.h>
#include <stdlib.h>

static const weir_context_options backends[] = {{.device = WEIR_DEVICE_CPU},
                                                {.device = WEIR_DEVICE_OPENCL},
                                                {.device = WEIR_DEVICE_HYBRID},
                                                {.device = WEIR_DEVICE_SIM}};

static const sample_recipe skewed = {
    .shape = SHAPE_SKEWED,
    .size = 3000,
    .isolated = 40,
    .weights = WEIGHTS_8_BITS,
    .options = {.direction = WEIR_UNDIRECTED, .drop_loops = true, .shard_size = 1024}};

static weir_device_stats on_devices(weir_graph *graph) {
    weir_stats stats = weir_context_stats(weir_graph_context(graph));
    weir_device_stats total = {0};
    for (size_t i = 0; i < WEIR_MAX_DEVICES; i++) {
        total.shards += stats.devices[i].shards;
        total.arcs += stats.devices[i].arcs;
        total.vertex_phases += stats.devices[i].vertex_phases;
        total.bytes_sent += stats.devices[i].bytes_sent;
    }
    return total;
}

enum { WIDEST_PATH = JOB_COUNT, HITS, TOTAL_HOPS, PROGRAMS };

static weir_row *run_program(weir_graph *graph, int program, const uint64_t *sources) {
    weir_result *result = NULL;
    /* With parents, a BFS could not pull. */
    ASSERT_OK(program == JOB_BFS
                  ? weir_bfs(graph, &(weir_search_options){.source = *sources}, &result, &error)
              : program == WIDEST_PATH ? widest_path(graph, *sources, &result, &error)
              : program == HITS        ? hits(graph, 3, true, &result, &error)
              : program == TOTAL_HOPS
                  ? total_hops(graph, sources, MOST_SOURCES, &result, &error)
                  : job_run(graph, (test_job)program, *sources, &result, &error));
    return take_rows(result, weir_graph_describe(graph)->vertices);
}

static void compare_rows(const weir_row *rows, const weir_row *expected, uint32_t count,
                         int program) {
    for (const weir_row *row = rows; row < rows + count; row++, expected++)
        REQUIRE(row->integer == expected->integer && row->parent == expected->parent &&
                    row->real == expected->real,
                "program %d gives id %ju %.17g, not %.17g", program, (uintmax_t)row->id, row->real,
                expected->real);
}

START_TEST(every_program_agrees_on_every_backend) {
    sample sample = sample_make(skewed);
    const char *path = store_sample(&sample);
    const weir_row *on_cpu[PROGRAMS] = {0};
    const abilities real = device_abilities(), all = {true, true, true};
    for (const weir_context_options *backend = backends; backend < backends + LENGTH(backends);
         backend++) {
        weir_graph *graph = open_alone(path, *backend);
        weir_sim_options small = {.settings = (const char *[]){"sms=1"}, .setting_count = 1};
        if (backend->device == WEIR_DEVICE_SIM)
            ASSERT_OK(weir_context_simulate(weir_graph_context(graph), &small, NULL, &error));
        for (int program = 0; program < PROGRAMS; program++) {
            abilities able =
                backend->device == WEIR_DEVICE_OPENCL || backend->device == WEIR_DEVICE_HYBRID
                    ? real
                    : all;
            bool ranks = program <= JOB_SINGLE_PAGERANK;
            bool pushes_wide = program == WIDEST_PATH || program == TOTAL_HOPS;
            if (!able.doubles &&
                (program < JOB_SINGLE_PAGERANK || program == WIDEST_PATH || program == HITS))
                continue;
            weir_device_stats before = on_devices(graph);
            uint64_t arcs_before = weir_context_stats(weir_graph_context(graph)).arcs;
            const weir_row *rows = run_program(graph, program, sample.sources);
            weir_device_stats after = on_devices(graph);
            uint64_t arcs = weir_context_stats(weir_graph_context(graph)).arcs - arcs_before;
            bool alone = backend->device >= WEIR_DEVICE_OPENCL,
                 searches = program == JOB_BFS || program == JOB_SSSP;
            bool shares = backend->device == WEIR_DEVICE_HYBRID && program != JOB_WCC;
            REQUIRE((after.arcs > before.arcs) == (alone || shares) &&
                        (!alone || (pushes_wide && !able.long_atomics) ||
                         after.arcs - before.arcs == arcs),
                    "program %d, backend %d", program, backend->device);
            REQUIRE(!alone || searches || !able.doubles || (ranks && !able.denormals) ||
                        (pushes_wide && !able.long_atomics) ||
                        after.vertex_phases > before.vertex_phases,
                    "program %d has no vertex step on the device", program);
            if (!on_cpu[program]) /* the first backend is the CPU */
                on_cpu[program] = rows;
            compare_rows(rows, on_cpu[program], weir_graph_describe(graph)->vertices, program);
        }
        close_alone(graph);
    }
}
END_TEST

START_TEST(the_examples_agree_with_textbook_algorithms) {
    sample_recipe recipe = skewed;
    recipe.shape = (sample_shape)_i;
    recipe.size = 300;
    recipe.options.direction = _i % 2 ? WEIR_DIRECTED : WEIR_UNDIRECTED;
    sample sample = sample_make(recipe);
    fixture fixture = fixture_open(sample);
    const plain_graph *plain = &fixture.plain;
    double *totals = test_allocate(plain->vertices, sizeof *totals);
    for (size_t i = 0; i < MOST_SOURCES; i++) {
        const double *hops = plain_hops(plain, plain_position(plain, sample.sources[i]));
        for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
            totals[vertex] += isinf(hops[vertex]) ? 0 : hops[vertex];
    }
    const double *expected[] = {plain_widths(plain, plain_position(plain, *sample.sources)),
                                plain_hubs(plain, 3), totals};
    for (int program = WIDEST_PATH; program < PROGRAMS; program++) {
        const weir_row *rows = run_program(fixture.graph, program, sample.sources);
        for (uint32_t vertex = 0; vertex < plain->vertices; vertex++)
            REQUIRE(rows[vertex].real == expected[program - WIDEST_PATH][vertex] ||
                        (program == HITS && fabs(rows[vertex].real - expected[1][vertex]) < 1e-12),
                    "program %d is wrong at position %u", program, vertex);
    }
    fixture_close(&fixture);
}
END_TEST

/* Its hubs span several shards, and its messages several ranges. */
static const sample_recipe large = {
    .shape = SHAPE_HUBS,
    .size = 280000,
    .weights = WEIGHTS_8_BITS,
    .options = {.direction = WEIR_UNDIRECTED, .shard_size = 32 * KIB}};

START_TEST(a_device_takes_graphs_and_messages_larger_than_itself) {
    setenv("POCL_DEVICES", "pthread basic", 1); /* so that hybrid has several */
    sample sample = sample_make(large);
    fixture fixture = fixture_open(sample);
    const char *path = store_sample(&sample);
    hashing *hashing =
        hashing_simulate(hashing_kinds[_i], &fixture.plain, read_positions(fixture.graph));
    const weir_context_options settings[] = {
        {.device = WEIR_DEVICE_OPENCL},
        {.device = WEIR_DEVICE_OPENCL, .device_memory = 5 * MIB},
        {.device = WEIR_DEVICE_OPENCL, .device_memory = 2 * MIB},
        {.device = WEIR_DEVICE_OPENCL, .memory = 9 * MIB},
        {.device = WEIR_DEVICE_HYBRID, .device_memory = 3 * MIB}};
    for (size_t i = 0; i < LENGTH(settings); i++) {
        weir_graph *graph = open_alone(path, settings[i]);
        ASSERT_OK(hashing_check(hashing, graph, &error));
        weir_stats stats = weir_context_stats(weir_graph_context(graph));
        weir_device_stats done = on_devices(graph);
        ck_assert_uint_gt(done.arcs, 0);
        ck_assert_int_eq(done.shards < stats.shards, settings[i].device == WEIR_DEVICE_HYBRID);
        ck_assert_int_eq(done.vertex_phases > 0, i == 0 && device_abilities().doubles);
        ck_assert_int_eq(stats.bytes_written > 0, settings[i].memory != 0);
        close_alone(graph);
    }
    fixture_close(&fixture);
}
END_TEST

/* A second run sends no edges, and its rounds send little more than the job's state. */
START_TEST(a_graph_that_fits_crosses_the_link_once) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_UNIFORM,
                                                .size = 20000,
                                                .weights = WEIGHTS_8_BITS,
                                                .options.shard_size = 64 * KIB});
    weir_graph *graph = open_alone(store_sample(&sample), backends[1]);
    const weir_graph_info *info = weir_graph_describe(graph);
    bool doubles = device_abilities().doubles;
    const test_job jobs[] = {doubles ? JOB_PAGERANK : JOB_SINGLE_PAGERANK, JOB_SSSP, JOB_BFS,
                             JOB_WCC};
    uint64_t sent[2] = {0};
    for (size_t run = 0; run < 2 * LENGTH(jobs); run++) {
        uint64_t before = on_devices(graph).bytes_sent;
        run_program(graph, (int)jobs[run % LENGTH(jobs)], sample.sources);
        sent[run / LENGTH(jobs)] += on_devices(graph).bytes_sent - before;
    }
    ck_assert_uint_ge(sent[0] - sent[1], info->tile_bytes + 5 * info->arcs);
    ck_assert_uint_lt(sent[1], 40 * (uint64_t)info->vertices);
    close_alone(graph);
}
END_TEST

/* Parents, guards, both sides of the lists, integer sums, joins and real weights. */
START_TEST(every_algorithm_gives_the_bytes_of_the_cpu_on_a_device) {
    sample_recipe recipe = skewed;
    recipe.shape = (sample_shape)_i;
    recipe.size = _i == SHAPE_PATH ? 100 : 1000;
    abilities able = device_abilities();
    recipe.weights = able.doubles && able.long_atomics ? WEIGHTS_EIGHTHS : WEIGHTS_8_BITS;
    recipe.options = (weir_build_options){.direction = _i % 2 ? WEIR_UNDIRECTED : WEIR_DIRECTED};
    sample sample = sample_make(recipe);
    const char *path = store_sample(&sample);
    weir_graph *graphs[] = {open_alone(path, backends[0]), open_alone(path, backends[1])};
    uint32_t vertices = weir_graph_describe(*graphs)->vertices;
    const weir_algorithm *algorithm = NULL;
    weir_pagerank_options ranking = {.single_precision = !able.doubles};
    for (int number = 0; (algorithm = weir_algorithm_at((size_t)number)); number++)
        for (weir_along along = 0; along <= (algorithm->takes_search ? WEIR_BOTH_WAYS : 0);
             along++) {
            weir_search_options search = {
                .source = *sample.sources, .parents = true, .along = along};
            const weir_row *rows[2];
            const weir_stats before = weir_context_stats(weir_graph_context(graphs[1]));
            uint64_t there = on_devices(graphs[1]).arcs;
            for (size_t i = 0; i < LENGTH(graphs); i++) {
                weir_result *result = NULL;
                ASSERT_OK(algorithm->run(graphs[i], &(weir_arguments){&ranking, .search = &search},
                                         &result, &error));
                rows[i] = take_rows(result, vertices);
            }
            compare_rows(rows[1], rows[0], vertices, number);
            bool idle = weir_context_stats(weir_graph_context(graphs[1])).arcs == before.arcs;
            bool unable = !able.long_atomics && strcmp(algorithm->name, "degree") == 0;
            REQUIRE(algorithm->only_cpu || idle || unable || along == WEIR_IN_ARCS ||
                        on_devices(graphs[1]).arcs > there,
                    "%s ran on the CPU", algorithm->name);
        }
    close_alone(graphs[0]);
    close_alone(graphs[1]);
}
END_TEST

typedef struct bucketed {
    weir_buckets buckets;
    uint32_t source, rounds;
} bucketed;

/* Shortest paths from a source that starts at -40 if the type has a sign. The floor must not lie.
 */
static weir_status relax_by_buckets(weir_task *task, void *data, weir_error *error) {
    bucketed *state = data;
    WEIR_TRY(weir_put(task, 1, state->source,
                      state->buckets.type == WEIR_F32 ? (void *)&(float){-40} : &(uint64_t){0},
                      error));
    WEIR_TRY(weir_add(task, 1, state->source, error));
    for (double floor = -INFINITY;; state->rounds++) {
        WEIR_TRY(weir_bucket_step(task, &state->buckets, 1, error));
        if (state->buckets.count == 0)
            return WEIR_OK;
        ck_assert(floor <= state->buckets.floor && state->buckets.floor <= state->buckets.ceiling);
        ck_assert(state->buckets.first_width > 0 || state->buckets.floor == state->buckets.ceiling);
        floor = state->buckets.floor;
        WEIR_TRY(weir_edge_step(task, 1, 1, 1, 0, error));
    }
}

START_TEST(buckets_slide_on_a_device_unless_they_hold_one_priority) {
    sample sample = sample_make(skewed);
    const char *path = store_sample(&sample);
    weir_type type = _i % 2 ? WEIR_F32 : WEIR_U64;
    size_t size = _i % 2 ? sizeof(float) : sizeof(uint64_t);
    bucketed states[2];
    void *entries[2];
    uint32_t vertices = 0;
    for (size_t side = 0; side < LENGTH(states); side++) {
        weir_graph *graph = open_alone(path, backends[side]);
        weir_result *result = NULL;
        vertices = weir_graph_describe(graph)->vertices;
        states[side] = (bucketed){.buckets = {1, type, 2, 3, .first_width = _i < 2}};
        weir_job job = {.run = relax_by_buckets,
                        .state = &states[side],
                        .state_size = sizeof *states,
                        .arrays[1].size = size,
                        .sets = 3,
                        .flows[1] = {.type = type,
                                     .messages = 1,
                                     .combine = WEIR_WEIGHT_ADD,
                                     .reduce = WEIR_MIN,
                                     .inbox = 1},
                        .result = 1,
                        .kind = WEIR_DISTANCES};
        ASSERT_OK(weir_job_run(graph, &job, &result, &error));
        ASSERT_OK(weir_result_read_states(result, 0, vertices,
                                          entries[side] = test_allocate(vertices, size), &error));
        weir_result_free(result);
        close_alone(graph);
    }
    ck_assert(memcmp(entries[0], entries[1], vertices * size) == 0);
    REQUIRE(_i < 2 ? 2 * states[1].rounds < states[0].rounds : states[1].rounds == states[0].rounds,
            "%u rounds on the CPU, and %u on the device", states[0].rounds, states[1].rounds);
}
END_TEST

static bool start_flag(weir_vertex *vertex, uint32_t *state) {
    *state = vertex->index;
    return true;
}

static bool apply_flag(weir_vertex *vertex, uint32_t *state, uint32_t received) {
    *state += received + vertex->round;
    return false;
}

static uint32_t send_flag(weir_vertex *vertex, const uint32_t *state) {
    return *state + vertex->round;
}

WEIR_VERTEX_PHASE(unshared, NULL, char, uint32_t, uint32_t, start_flag, apply_flag, send_flag)
WEIR_VERTEX_PHASE(broken, "int f(void) { return undeclared_name; }", char, uint32_t, uint32_t,
                  start_flag, apply_flag, send_flag)

START_TEST(a_program_that_does_not_build_gets_the_compilers_log) {
    sample sample = sample_make(skewed);
    weir_graph *graph = open_alone(store_sample(&sample), backends[1]);
    weir_result *result = NULL;
    weir_program program = {.vertex_phase = &broken, .kind = WEIR_HOPS};
    if (device_abilities().doubles) /* or it is given no vertex step */
        ASSERT_FAILS(weir_run(graph, &program, &result, &error), WEIR_DEVICE_FAILED,
                     "undeclared_name");
    program.vertex_phase = &unshared;
    ASSERT_OK(weir_run(graph, &program, &result, &error));
    ck_assert(on_devices(graph).arcs > 0 && on_devices(graph).vertex_phases == 0);
    weir_result_free(result);
    close_alone(graph);
}
END_TEST

// clang-format off
WEIR_SHARED(bulky_source,
typedef struct bulky {
    uint32_t words[16384];
} bulky;

static bool start_bulky(weir_vertex *vertex, bulky *state) {
    state->words[0] = vertex->index;
    return true;
}

static bool apply_bulky(weir_vertex *vertex, bulky *state, uint32_t received) {
    state->words[received % 16384] += vertex->round;
    return false;
}

static uint32_t send_bulky(weir_vertex *vertex, const bulky *state) {
    return state->words[vertex->round];
})
// clang-format on

WEIR_VERTEX_PHASE(bulky_phase, bulky_source, char, bulky, uint32_t, start_bulky, apply_bulky,
                  send_bulky)

START_TEST(states_too_large_for_a_work_item_stay_on_the_host) {
    sample sample = sample_make((sample_recipe){.shape = SHAPE_UNIFORM, .size = 200});
    weir_graph *graph = open_alone(store_sample(&sample), backends[1]);
    weir_result *result = NULL;
    ASSERT_OK(weir_run(graph, &(weir_program){.vertex_phase = &bulky_phase}, &result, &error));
    ck_assert(on_devices(graph).arcs > 0 && on_devices(graph).vertex_phases == 0);
    weir_result_free(result);
    close_alone(graph);
}
END_TEST

Suite *test_suite(void) {
    require_device();
    require_program("clang");
    TCase *tests = tcase_create("backends");
    tcase_add_test(tests, every_program_agrees_on_every_backend);
    tcase_add_loop_test(tests, the_examples_agree_with_textbook_algorithms, 0, SHAPE_COUNT);
    tcase_add_loop_test(tests, a_device_takes_graphs_and_messages_larger_than_itself, 1, 2);
    tcase_add_loop_test(tests, every_algorithm_gives_the_bytes_of_the_cpu_on_a_device, SHAPE_SKEWED,
                        SHAPE_ISLANDS);
    tcase_add_loop_test(tests, buckets_slide_on_a_device_unless_they_hold_one_priority, 1, 3);
    tcase_add_test(tests, a_graph_that_fits_crosses_the_link_once);
    tcase_add_test(tests, a_program_that_does_not_build_gets_the_compilers_log);
    tcase_add_test(tests, states_too_large_for_a_work_item_stay_on_the_host);
    Suite *suite = suite_create("backends");
    suite_add_tcase(suite, tests);
    TCase *exhaustive = add_exhaustive_case(suite);
    tcase_add_loop_test(exhaustive, a_device_takes_graphs_and_messages_larger_than_itself, 0, 1);
    tcase_add_loop_test(exhaustive, every_algorithm_gives_the_bytes_of_the_cpu_on_a_device, 0,
                        SHAPE_COUNT);
    return suite;
}
