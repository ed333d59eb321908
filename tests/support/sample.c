/* A shape is drawn on vertices numbered from 0, which then get their ids. */
#include "sample.h"

#include "arithmetic.h"

#include <math.h>

enum { DEGREE = 6, ISLAND = 7, REPEATS = 5000 };

static void add_edge(sample *sample, uint64_t source, uint64_t target) {
    sample->sources[sample->edges] = source;
    sample->targets[sample->edges++] = target;
}

static uint64_t random_skewed(uint64_t *random, uint32_t size) {
    return (uint64_t)(pow(random_fraction(random), 4) * size);
}

/* Adds at most DEGREE edges. */
static void add_share(sample *sample, sample_shape shape, uint32_t size, uint32_t vertex,
                      uint64_t *random) {
    uint32_t side = (uint32_t)sqrt(size);
    switch (shape) {
    case SHAPE_OUT_STAR:
        add_edge(sample, 0, vertex);
        break;
    case SHAPE_IN_STAR:
        add_edge(sample, vertex, size - 1);
        break;
    case SHAPE_PATH:
        if (vertex + 1 < size)
            add_edge(sample, vertex, vertex + 1);
        break;
    case SHAPE_GRID:
        if (vertex + 1 < size && (vertex + 1) % side != 0)
            add_edge(sample, vertex, vertex + 1);
        if (vertex + side < size)
            add_edge(sample, vertex, vertex + side);
        break;
    case SHAPE_UNIFORM:
        for (int i = 0; i < DEGREE; i++)
            add_edge(sample, vertex, random_below(random, size));
        break;
    case SHAPE_SKEWED:
        for (int i = 0; i < DEGREE; i++) {
            uint64_t source = random_skewed(random, size);
            add_edge(sample, source, random_skewed(random, size));
        }
        break;
    case SHAPE_HUBS:
        add_edge(sample, vertex, random_below(random, size));
        if (vertex % 2 == 0)
            add_edge(sample, 0, vertex);
        else
            add_edge(sample, vertex, size / 2);
        break;
    case SHAPE_ISLANDS:
        for (uint64_t i = random_below(random, 4); i > 0; i--)
            add_edge(sample, vertex,
                     (vertex - vertex % ISLAND + random_below(random, ISLAND)) % size);
        break;
    default:
        add_edge(sample, vertex, (vertex + 1) % size);
    }
}

static double random_weight(sample_weights weights, uint64_t *random) {
    switch (weights) {
    case WEIGHTS_MOSTLY_ZERO:
        return fmax(0, (double)random_below(random, 5) - 2);
    case WEIGHTS_8_BITS:
        return (double)(1 + random_below(random, UINT8_MAX));
    case WEIGHTS_16_BITS:
        return (double)(1 + random_below(random, UINT16_MAX));
    case WEIGHTS_32_BITS:
        return (double)(1 + random_below(random, UINT32_MAX));
    case WEIGHTS_EIGHTHS:
        return (double)random_below(random, 64) / 8;
    case WEIGHTS_REAL:
        return random_fraction(random);
    default:
        return pow(10, 60 * random_fraction(random) - 30);
    }
}

static uint64_t *make_ids(sample_ids kind, uint32_t count, uint64_t *random) {
    uint64_t *ids = test_allocate(count, sizeof *ids);
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        if (kind == IDS_GAPPED) {
            uint64_t other = random_below(random, vertex + 1);
            ids[vertex] = ids[other];
            ids[other] = 1000 + 3 * vertex;
        } else {
            ids[vertex] = kind == IDS_DENSE ? vertex : random_next(random);
        }
    }
    if (kind == IDS_SPARSE) {
        ids[0] = UINT64_MAX;
        ids[1] = 0;
    }
    return ids;
}

sample sample_make(sample_recipe recipe) {
    uint64_t random = recipe.seed;
    size_t capacity = (size_t)recipe.size * DEGREE + REPEATS;
    uint64_t *ids = make_ids(recipe.ids, recipe.size + recipe.isolated, &random);
    sample made = {
        .sources = test_allocate(capacity, sizeof(uint64_t)),
        .targets = test_allocate(capacity, sizeof(uint64_t)),
        .weights = recipe.weights == WEIGHTS_NONE ? NULL : test_allocate(capacity, sizeof(double)),
        .listed = recipe.isolated,
        .vertices = ids + recipe.size,
        .options = recipe.options,
    };
    for (uint32_t vertex = 0; vertex < recipe.size; vertex++)
        add_share(&made, recipe.shape, recipe.size, vertex, &random);
    for (int i = 0; recipe.shape == SHAPE_REPEATS && i < REPEATS; i++)
        add_edge(&made, 0, 1);
    for (size_t edge = 0; edge < made.edges; edge++) {
        made.sources[edge] = ids[made.sources[edge]];
        made.targets[edge] = ids[made.targets[edge]];
        if (made.weights)
            made.weights[edge] = random_weight(recipe.weights, &random);
    }
    return made;
}

sample_recipe varied_recipe(int number) {
    static const uint64_t shard_sizes[] = {WEIR_MIN_SHARD_SIZE, 200, 1024, 4096, 0};
    uint64_t random = (uint64_t)number;
    sample_recipe recipe = {.shape = (sample_shape)(number % SHAPE_COUNT),
                            .weights = (sample_weights)(number / SHAPE_COUNT)};
    recipe.size = 20 + (uint32_t)random_below(&random, 700);
    recipe.isolated = 20 * (uint32_t)random_below(&random, 3);
    recipe.ids = (sample_ids)random_below(&random, IDS_COUNT);
    recipe.options.direction = (weir_direction)random_below(&random, WEIR_UNDIRECTED + 1);
    recipe.options.reverse = random_below(&random, 4) == 0;
    recipe.options.drop_loops = random_below(&random, 4) == 0;
    recipe.options.duplicates = (weir_duplicates)random_below(&random, WEIR_DUPLICATES_MAX + 1);
    recipe.options.order = (weir_order)random_below(&random, WEIR_ORDER_AUTO + 1);
    recipe.options.shard_size = shard_sizes[random_below(&random, LENGTH(shard_sizes))];
    recipe.seed = random;
    return recipe;
}

sample_recipe large_recipe(int number) {
    static const sample_recipe recipes[LARGE_RECIPES] = {
        {.shape = SHAPE_HUBS,
         .size = 150000,
         .isolated = 1000,
         .weights = WEIGHTS_REAL,
         .ids = IDS_SPARSE,
         .options = {.order = WEIR_ORDER_DEGREE, .shard_size = 16 * KIB}},
        {.shape = SHAPE_GRID,
         .size = 141000,
         .weights = WEIGHTS_8_BITS,
         .options = {.direction = WEIR_UNDIRECTED}},
    };
    return recipes[number];
}

weir_status sample_build(const sample *sample, weir_context *context, const char *path,
                         weir_graph **graph, weir_error *error) {
    weir_builder *builder = NULL;
    weir_status status = weir_builder_create(context, path, &sample->options, &builder, error);
    if (status == WEIR_OK)
        status = weir_builder_add_edges(builder, sample->sources, sample->targets, sample->weights,
                                        sample->edges, error);
    if (status == WEIR_OK)
        status = weir_builder_add_vertices(builder, sample->vertices, sample->listed, error);
    if (status == WEIR_OK)
        status = weir_builder_finish(builder, graph, error);
    weir_builder_free(builder);
    return status;
}

sample sample_web(uint32_t pages, bool directed) {
    sample web = {
        .sources = test_allocate(pages, 2 * sizeof(uint64_t)),
        .targets = test_allocate(pages, 2 * sizeof(uint64_t)),
        .options = {directed ? WEIR_DIRECTED : WEIR_UNDIRECTED, .order = WEIR_ORDER_INPUT}};
    for (uint64_t page = 0; page < pages; page++) {
        uint64_t site = page / 6 * 6, luck = mix_bits(page);
        for (int link = 0; link < 2 && luck % 50; link++) {
            web.sources[web.edges] = page;
            web.targets[web.edges++] = link == 0        ? site + (page + 1) % 6
                                       : luck % 29 == 0 ? luck / 29 % pages
                                                        : site + luck / 64 % 6;
        }
    }
    return web;
}
