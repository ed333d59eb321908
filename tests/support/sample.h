/* Seeded random edge lists, in the shapes that find an engine's boundaries. */
#ifndef WEIR_TEST_SAMPLE_H
#define WEIR_TEST_SAMPLE_H

#include "support.h"

typedef enum sample_shape {
    SHAPE_OUT_STAR,
    SHAPE_IN_STAR,
    SHAPE_PATH,
    SHAPE_GRID,
    SHAPE_UNIFORM,
    SHAPE_SKEWED,  /* a few vertices have many of the arcs, in and out */
    SHAPE_HUBS,    /* sparse, but one vertex points at half the rest, and half point at another */
    SHAPE_ISLANDS, /* many small components, full of loops and repeats */
    SHAPE_REPEATS, /* a ring with one edge given thousands of times */
    SHAPE_COUNT
} sample_shape;

typedef enum sample_weights {
    WEIGHTS_NONE,
    WEIGHTS_MOSTLY_ZERO, /* and otherwise 1 or 2 */
    WEIGHTS_8_BITS,      /* positive integers, as are the next two */
    WEIGHTS_16_BITS,
    WEIGHTS_32_BITS,
    WEIGHTS_EIGHTHS, /* below 8, and exact in a float */
    WEIGHTS_REAL,    /* below 1 */
    WEIGHTS_SPREAD,  /* over 60 powers of ten, so that adding a small one often changes nothing */
    WEIGHTS_COUNT
} sample_weights;

typedef enum sample_ids {
    IDS_DENSE,  /* from 0 */
    IDS_GAPPED, /* small, shuffled, and not from 0 */
    IDS_SPARSE, /* of 64 bits, with the least and the greatest among them */
    IDS_COUNT
} sample_ids;

typedef struct sample_recipe {
    sample_shape shape;
    uint32_t size;     /* the most vertices that have edges; at least 2 */
    uint32_t isolated; /* how many more have none */
    sample_weights weights;
    sample_ids ids;
    uint64_t seed;
    weir_build_options options;
} sample_recipe;

/* All that a builder is given. */
typedef struct sample {
    size_t edges;
    uint64_t *sources, *targets;
    double *weights; /* or NULL */
    size_t listed;
    uint64_t *vertices; /* `listed` ids, which may have no edge */
    weir_build_options options;
} sample;

sample sample_make(sample_recipe recipe);

/* Sites of a few pages that link within themselves, round a cycle too, and seldom elsewhere. Plain
 * steps of PageRank are slow on them. */
sample sample_web(uint32_t pages, bool directed);

/* Small recipes that between them pair every shape with every kind of weight, and draw on every
 * build option. `number` is below VARIED_RECIPES. */
enum { VARIED_RECIPES = SHAPE_COUNT * WEIGHTS_COUNT };
sample_recipe varied_recipe(int number);

/* Recipes with several row blocks and source ranges. `number` is below LARGE_RECIPES. */
enum { LARGE_RECIPES = 2 };
sample_recipe large_recipe(int number);

/* Builds a store from the whole sample. `path` and `graph` are as for a builder. */
weir_status sample_build(const sample *sample, weir_context *context, const char *path,
                         weir_graph **graph, weir_error *error);

#endif
