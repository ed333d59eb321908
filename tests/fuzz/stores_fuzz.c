/* Stores with valid checksums and any contents. A store is mostly padding, so an input is not one:
 * three bytes, which count from '0', choose a store that is built here, a machine and a job, and
 * the rest are edits to the bytes that the store uses. */
#include "harness.h"

#include "context.h"
#include "forgery.h"
#include "store.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATIENCE_SECONDS 20 /* of processor time */
#define BUDGET (64 * MIB)
#define CRAMPED_BUDGET                                                                             \
    (6 * MIB) /* what is left free, so that the widest store's state is paged                      \
               */
#define MOST_EDGES 2048

typedef struct recipe {
    weir_generator generator;
    double scale, shift; /* of the weights; a scale of 0 for none */
    uint64_t spread;     /* between ids */
    uint32_t listed;     /* the ids below this are vertices, with or without edges */
    bool named;
    weir_build_options options;
} recipe;

static const recipe recipes[] = {
    {{WEIR_UNIFORM, 3, .degree = 2}, .spread = 1},
    {{WEIR_KRONECKER, 4, .degree = 4}, 1, 0, 3, .options = {.direction = WEIR_UNDIRECTED}},
    {{WEIR_UNIFORM, 4, .degree = 2}, 0.1, 0, UINT64_C(1) << 40, .options = {.shard_size = 64}},
    {{WEIR_GRID, 4, .degree = 0}, 0.25, 0, 1, .named = true},
    {{WEIR_KRONECKER, 3, .degree = 8},
     1e7,
     -1e7,
     1,
     12,
     .options = {.duplicates = WEIR_DUPLICATES_KEEP}},
    {{WEIR_KRONECKER, 2, .degree = 128},
     200,
     0,
     1,
     .options = {.duplicates = WEIR_DUPLICATES_KEEP}},
    {{WEIR_KRONECKER, 6, .degree = 8},
     .spread = 1,
     .named = true,
     .options = {.direction = WEIR_UNDIRECTED, .drop_loops = true, .shard_size = 64}},
    {{WEIR_UNIFORM, 7, .degree = 16}, 0.1, 0, 1, .options = {.order = WEIR_ORDER_INPUT}},
    {{WEIR_UNIFORM, 6, .degree = 8}, 0.5, 0, 2200, 140000, .options = {.order = WEIR_ORDER_INPUT}},
};

typedef struct original {
    uint8_t *bytes;
    size_t size;
    store_header header;
} original;

typedef struct __attribute__((packed)) edit {
    uint8_t part; /* a section, or past those the header */
    uint8_t kind; /* the low two bits give the width, and the next says to add instead of set */
    uint16_t offset;
    uint64_t value;
} edit;

static original originals[LENGTH(recipes)];
static weir_context *contexts[WEIR_SIMD_AVX512]; /* one for each instruction set */
static int sink;
static bool verified;

static weir_status add_named(weir_builder *builder, uint64_t source, uint64_t target,
                             const double *weight) {
    char names[2][32];
    snprintf(names[0], sizeof *names, "v%d", (int)source);
    snprintf(names[1], sizeof *names, "v%d", (int)target);
    return weir_builder_add_named(builder, &(const char *){names[0]}, &(const char *){names[1]},
                                  weight, 1, &last_error);
}

static original build(const recipe *recipe) {
    uint64_t sources[MOST_EDGES], targets[MOST_EDGES];
    double weights[MOST_EDGES];
    size_t count = weir_generator_edges(&recipe->generator);
    weir_generate(&recipe->generator, 0, count, sources, targets, weights);
    weir_builder *builder = NULL;
    weir_status status =
        weir_builder_create(contexts[0], NULL, &recipe->options, &builder, &last_error);
    for (size_t i = 0; status == WEIR_OK && i < count; i++) {
        uint64_t source = sources[i] * recipe->spread, target = targets[i] * recipe->spread;
        weights[i] = weights[i] * recipe->scale + recipe->shift;
        const double *weight = recipe->scale > 0 ? &weights[i] : NULL;
        status = recipe->named
                     ? add_named(builder, source, target, weight)
                     : weir_builder_add_edges(builder, &source, &target, weight, 1, &last_error);
    }
    for (uint64_t id = 0; status == WEIR_OK && id < recipe->listed; id++)
        status = weir_builder_add_vertices(builder, &id, 1, &last_error);
    weir_graph *graph = NULL;
    require(status == WEIR_OK && weir_builder_finish(builder, &graph, &last_error) == WEIR_OK,
            "cannot make a store");
    weir_builder_free(builder);
    original made = {aligned_alloc(PAGE_BYTES, graph->info.bytes), graph->info.bytes,
                     graph->header};
    require(made.bytes && file_read(&graph->file, 0, made.bytes, made.size, &last_error) == WEIR_OK,
            "cannot read a store");
    weir_graph_close(graph);
    return made;
}

static void set_up(void) {
    for (size_t i = 0; i < LENGTH(contexts); i++) {
        weir_context_options options = {
            .memory = BUDGET, .threads = 1, .simd = (weir_simd)(i + 1), .scratch = "/dev/shm"};
        if (weir_context_create(&options, &contexts[i], &last_error) != WEIR_OK)
            contexts[i] = contexts[0];
    }
    require(contexts[0], "cannot start");
    for (size_t i = 0; i < LENGTH(recipes); i++)
        originals[i] = build(&recipes[i]);
    sink = open("/dev/null", O_WRONLY);
}

static bool is_lists(unsigned part) {
    return part == SECTION_LISTS || part == SECTION_IN_LISTS;
}

/* A part's bytes up to its last that is not zero, and a few more. */
static uint64_t used_bytes(const original *store, unsigned part) {
    if (part >= SECTIONS)
        return sizeof(store_header) + 8;
    uint64_t used = store->header.sections[part].bytes;
    while (is_lists(part) && used > 0 &&
           !store->bytes[forgery_place(&store->header, part, used - 1)])
        used--;
    return used + 8;
}

static void apply(edit edit, const original *store, uint8_t *bytes) {
    unsigned part = edit.part % (SECTIONS + 2);
    size_t width = (size_t)1 << edit.kind % 4;
    uint64_t offset = edit.offset % used_bytes(store, part);
    if (!is_lists(part)) /* where nothing is aligned */
        offset -= offset % width;
    uint64_t place = part < SECTIONS ? forgery_place(&store->header, part, offset) : offset;
    if (place + width > store->size)
        return;
    uint64_t value = 0;
    memcpy(&value, bytes + place, edit.kind & 4 ? width : 0);
    value += edit.value;
    memcpy(bytes + place, &value, width);
}

/* Says whether a call succeeded, and aborts if it had no right to fail in that way. */
static bool succeeds(weir_status status) {
    if (status == WEIR_OK)
        return true;
    require(last_error.status == status && *last_error.message, "the status is not the error's");
    require(status != WEIR_CANCELLED, "the call hangs");
    require(status != WEIR_SYSTEM, "the store is not blamed");
    require(status != WEIR_OVER_BUDGET || last_error.least_memory <= 2 * BUDGET,
            "a small store asks for much memory");
    require(!verified || (status != WEIR_DAMAGED && status != WEIR_BAD_ARGUMENT),
            "verify accepted a store that cannot be used");
    return false;
}

#define SUCCEEDS(call, ...) succeeds(call(__VA_ARGS__, &last_error))

static void write_result(weir_context *context, weir_result *result, unsigned variant) {
    weir_output *output = NULL;
    weir_row rows[64];
    uint64_t count = weir_result_describe(result)->rows, few = MIN(count, LENGTH(rows));
    SUCCEEDS(weir_result_read, result, count - few, few, rows);
    if (count <= MOST_EDGES && SUCCEEDS(weir_output_attach, context, sink, "sink", &output))
        SUCCEEDS(weir_output_result, output, result, variant % (WEIR_CSV_EXACT + 1));
    weir_output_free(output);
}

static void use_result(weir_graph *graph, weir_result *result, uint64_t id, unsigned variant) {
    weir_result *top = NULL;
    weir_row row;
    SUCCEEDS(weir_result_find, result, id, &row);
    if (SUCCEEDS(weir_result_top, result, 5, &top, NULL))
        write_result(graph->context, top, variant);
    weir_result_free(top);
}

static void export(weir_graph *graph, unsigned variant) {
    weir_output *output = NULL;
    if (SUCCEEDS(weir_output_attach, graph->context, sink, "sink", &output))
        SUCCEEDS(weir_export, graph, variant % 4, output, variant & 4 ? output : NULL);
    weir_output_free(output);
}

static void look_up(weir_graph *graph, uint64_t id) {
    weir_lookup *lookup = NULL;
    const weir_neighbour *neighbours = NULL;
    size_t count = 0;
    if (SUCCEEDS(weir_lookup_create, graph, &lookup))
        SUCCEEDS(weir_lookup_neighbours, lookup, id, &neighbours, &count);
    weir_lookup_free(lookup);
}

/* An id of the graph, looked up every way. */
static uint64_t choose_id(weir_graph *graph, uint32_t position) {
    uint64_t id = 0, found = 0;
    uint32_t index = 0;
    static char name[WEIR_MAX_NAME + 1];
    bool any = graph->info.vertices > 0;
    bool known = any && SUCCEEDS(weir_graph_ids, graph, position % graph->info.vertices, 1, &id);
    known &= SUCCEEDS(weir_graph_find, graph, id, &index);
    known &= SUCCEEDS(weir_graph_name, graph, id, name, sizeof name) &&
             SUCCEEDS(weir_graph_parse_id, graph, name, &found) && found == id;
    require(known || !any || !verified, "verify accepted a store whose ids cannot be found");
    return id;
}

static void run(weir_graph *graph, unsigned job) {
    enum { PAGERANK, BFS, SSSP, WCC, EXPORT, JOBS };
    unsigned variant = job / JOBS;
    weir_search_options search = {.source = choose_id(graph, variant / 4),
                                  .parents = variant & 1,
                                  .has_target = variant & 2,
                                  .target = choose_id(graph, variant * variant)};
    weir_input teleport = {search.source, 1};
    weir_pagerank_options ranking = {.damping = 0.85,
                                     .iterations = 2,
                                     .weighted = variant & 1,
                                     .single_precision = variant & 2,
                                     .teleports = &teleport,
                                     .teleport_count = variant / 4 % 2};
    weir_result *result = NULL;
    bool path = search.has_target && (job % JOBS == BFS || job % JOBS == SSSP);
    switch (job % JOBS) {
    case PAGERANK:
        SUCCEEDS(weir_pagerank, graph, &ranking, &result, NULL);
        break;
    case BFS:
        SUCCEEDS(weir_bfs, graph, &search, &result);
        break;
    case SSSP:
        SUCCEEDS(weir_sssp, graph, &search, &result);
        break;
    case WCC:
        SUCCEEDS(weir_wcc, graph, &result);
        look_up(graph, search.target);
        break;
    default:
        export(graph, variant);
    }
    if (result)
        write_result(graph->context, result, variant);
    if (result && !path)
        use_result(graph, result, search.target, variant);
    weir_result_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!contexts[0])
        set_up();
    if (size < 3)
        return 0;
    uint8_t choice = (uint8_t)(data[0] - '0'), machine = (uint8_t)(data[1] - '0');
    /* The widest is slow, so few choices lead to it. */
    size_t widest = LENGTH(originals) - 1;
    const original *store = &originals[choice == widest ? widest : choice % widest];
    uint8_t *bytes = malloc(store->size);
    require(bytes, "no memory");
    memcpy(bytes, store->bytes, store->size);
    for (size_t at = 3; at < size; at += sizeof(edit)) {
        edit edit = {0};
        memcpy(&edit, data + at, MIN(size - at, sizeof edit));
        apply(edit, store, bytes);
    }
    forgery_seal(bytes, store->size);
    const char *path = put_file(bytes, store->size);
    free(bytes);

    weir_context *context = contexts[machine % LENGTH(contexts)];
    weir_graph *graph = NULL;
    arena ballast = {.context = context};
    start_watch(context, PATIENCE_SECONDS);
    verified = false;
    if (SUCCEEDS(weir_graph_open, context, path, &graph)) {
        verified = SUCCEEDS(weir_graph_verify, graph);
        require(verified || size > 3, "verify refuses a sound store");
        arena_charge(&ballast, machine / LENGTH(contexts) % 2 ? BUDGET - CRAMPED_BUDGET : 0);
        run(graph, (uint8_t)(data[2] - '0'));
    }
    arena_release(&ballast);
    weir_graph_close(graph);
    require(context->used == 0, "some of the budget was kept");
    return 0;
}
