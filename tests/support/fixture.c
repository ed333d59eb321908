/* Everything here goes through the public API. */
#include "fixture.h"

#include "device.h"
#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

weir_context *test_context(weir_context_options options) {
    options.memory = options.memory ? options.memory : 64 * MIB;
    options.threads = options.threads ? options.threads : 3;
    options.scratch = options.scratch ? options.scratch : test_folder();
    weir_context *context = NULL;
    ASSERT_OK(weir_context_create(&options, &context, &error));
    return context;
}

bool has_simd(weir_simd simd) {
    weir_context *context = NULL;
    weir_status status = weir_context_create(&(weir_context_options){.simd = simd}, &context, NULL);
    weir_context_free(context);
    return status != WEIR_BAD_ARGUMENT;
}

fixture fixture_open(sample sample) {
    fixture opened = {.context = test_context((weir_context_options){0}),
                      .plain = plain_build(&sample)};
    ASSERT_OK(sample_build(&sample, opened.context, NULL, &opened.graph, &error));
    return opened;
}

void fixture_close(fixture *fixture) {
    weir_graph_close(fixture->graph);
    weir_context_free(fixture->context);
}

const char *store_sample(const sample *sample) {
    const char *path = test_path("graph.weir");
    weir_context *context = test_context((weir_context_options){0});
    ASSERT_OK(sample_build(sample, context, path, NULL, &error));
    weir_context_free(context);
    return path;
}

weir_graph *open_alone(const char *path, weir_context_options options) {
    weir_graph *graph = NULL;
    ASSERT_OK(weir_graph_open(test_context(options), path, &graph, &error));
    return graph;
}

void fixture_leave(const fixture *fixture, uint64_t bytes) {
    void *taken = NULL;
    ASSERT_OK(
        weir_allocate(fixture->context, budget_spare(fixture->context, bytes), &taken, &error));
}

void fixture_starve(const fixture *fixture) {
    fixture_leave(fixture, result_least_bytes(fixture->graph) + 64 * KIB);
}

void close_alone(weir_graph *graph) {
    weir_context *context = weir_graph_context(graph);
    weir_graph_close(graph);
    weir_context_free(context);
}

void require_device(void) {
    int status = 0;
    if (fork() == 0) {
        weir_device_info devices[WEIR_MAX_DEVICES];
        uint32_t count = 0;
        _exit(weir_list_devices(devices, &count, NULL) == WEIR_OK && count == 0);
    }
    if (wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 1)
        skip_suite("there is no OpenCL device");
}

abilities device_abilities(void) {
    weir_context *context = test_context((weir_context_options){.device = WEIR_DEVICE_OPENCL});
    device_list chosen;
    ASSERT_OK(devices_choose(context, &(job_outline){0}, &chosen, &error));
    const device *one = *chosen.devices;
    abilities found = {one->info.doubles, one->info.denormals, one->long_atomics};
    weir_context_free(context);
    return found;
}

weir_row *take_rows(weir_result *result, uint64_t count) {
    ck_assert_uint_eq(weir_result_describe(result)->rows, count);
    weir_row *rows = test_allocate(count, sizeof *rows);
    ASSERT_OK(weir_result_read(result, 0, count, rows, &error));
    weir_result_free(result);
    return rows;
}

uint32_t *read_positions(weir_graph *graph) {
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    uint32_t *positions = test_allocate(vertices, sizeof *positions);
    ASSERT_OK(weir_graph_read_positions(graph, positions, &error));
    return positions;
}

weir_status result_blank(weir_graph *graph, weir_kind kind, bool parents, weir_result **result,
                         weir_error *error) {
    entry_array *arrays[2] = {NULL, NULL};
    uint32_t vertices = graph->header.vertices;
    weir_status status =
        array_create_to_fit(graph->context, vertices, 8 * result_value_bytes(kind), arrays, error);
    if (status == WEIR_OK && parents)
        status = array_create_to_fit(graph->context, vertices, 32, arrays + 1, error);
    if (status == WEIR_OK)
        status = result_adopt(graph, &(weir_job){.kind = kind}, arrays, result, error);
    array_free(arrays[0]);
    array_free(arrays[1]);
    return status;
}

weir_status job_run(weir_graph *graph, test_job job, uint64_t source, weir_result **result,
                    weir_error *error) {
    weir_search_options search = {.source = source, .parents = true};
    weir_pagerank_options ranking = {.iterations = 3,
                                     .weighted = job == JOB_WEIGHTED_PAGERANK,
                                     .single_precision = job == JOB_SINGLE_PAGERANK};
    switch (job) {
    case JOB_BFS:
        return weir_bfs(graph, &search, result, error);
    case JOB_SSSP:
        return weir_sssp(graph, &search, result, error);
    case JOB_WCC:
        return weir_wcc(graph, result, error);
    default:
        return weir_pagerank(graph, &ranking, result, NULL, error);
    }
}

weir_status job_digest(weir_graph *graph, test_job job, uint64_t source, uint64_t *digest,
                       weir_error *error) {
    weir_result *result = NULL;
    weir_status status = job_run(graph, job, source, &result, error);
    weir_row rows[5000];
    uint32_t vertices = weir_graph_describe(graph)->vertices;
    *digest = 0;
    for (size_t first = 0; status == WEIR_OK && first < vertices; first += LENGTH(rows)) {
        size_t count = MIN(LENGTH(rows), vertices - first);
        status = weir_result_read(result, first, count, rows, error);
        if (status == WEIR_OK)
            *digest = XXH3_64bits_withSeed(rows, count * sizeof *rows, *digest);
    }
    weir_result_free(result);
    return status;
}

uint64_t hash_file(const char *path) {
    static char bytes[64 * KIB];
    FILE *stream = fopen(path, "rb");
    uint64_t hash = 0;
    for (size_t count = sizeof bytes; stream && count == sizeof bytes;) {
        count = fread(bytes, 1, sizeof bytes, stream);
        hash = XXH3_64bits_withSeed(bytes, count, hash);
    }
    if (stream)
        fclose(stream);
    return hash;
}

uint64_t check_job(weir_graph *graph, const plain_graph *plain, test_job job) {
    double tolerance = job == JOB_SINGLE_PAGERANK ? 1e-5 : 1e-10;
    bool searches = job == JOB_BFS || job == JOB_SSSP;
    weir_pagerank_options ranking = {.iterations = 3, .weighted = job == JOB_WEIGHTED_PAGERANK};
    const double *reals = searches ? (job == JOB_BFS ? plain_hops : plain_distances)(plain, 0)
                                   : plain_pagerank(plain, &ranking, &(double){0}, &(uint32_t){0});
    const uint32_t *others =
        searches ? plain_parents(plain, read_positions(graph), 0, reals, job == JOB_SSSP)
                 : plain_components(plain);
    weir_result *result = NULL;
    ASSERT_OK(job_run(graph, job, plain->ids[0], &result, &error));
    const weir_row *rows = take_rows(result, plain->vertices);
    for (uint32_t at = 0; at < plain->vertices; at++) {
        weir_row row = rows[at];
        bool right = job == JOB_WCC ? row.integer == plain->ids[others[at]]
                     : searches     ? row.real == reals[at] &&
                                      (isinf(row.real) || row.parent == plain->ids[others[at]])
                                : fabs(row.real - reals[at]) <= tolerance * reals[at];
        REQUIRE(right && row.id == plain->ids[at], "job %d is wrong at position %u", job, at);
    }
    uint64_t digest = 0;
    ASSERT_OK(job_digest(graph, job, plain->ids[0], &digest, &error));
    return digest;
}
