/* Ordering a small graph by cutting it in two, again and again. */
#ifndef WEIR_BISECT_H
#define WEIR_BISECT_H

#include "budget.h"

/* The largest graphs. The second keeps each call to METIS to milliseconds. */
#define BISECT_VERTICES 32768
#define METIS_VERTICES 2048

#define MOST_TIES 12 /* twice the mean in a plane */

typedef struct __attribute__((packed)) tie {
    uint16_t neighbour;
    uint8_t edges;
} tie;

typedef struct ties {
    uint8_t count;
    tie each[MOST_TIES]; /* by rising neighbour */
} ties;

typedef struct bisector {
    arena arena;
    ties *ties;
    uint32_t *places;   /* by vertex; the caller's */
    uint16_t *vertices; /* by place */
    bool *halves;       /* by place, from the first of those being cut */
    uint16_t *queue, *hops[3];
    uint64_t *keys[2];
} bisector;

/* The caller releases the arena, even after a failure. */
weir_status bisect_start(bisector *bisector, uint32_t vertices, uint32_t *places,
                         weir_error *error);

/* Adds one of an edge's two arcs. Their order makes no difference. */
void bisect_add(bisector *bisector, uint32_t source, uint32_t target);

/* Fills in the places. */
weir_status bisect_order(bisector *bisector, uint32_t vertices, bool by_metis, weir_error *error);

/* These two are in metis/, and fail in a build without it. The second gives a half to each of the
 * `count` vertices at the places from `first`, and counts those in half 1. */
weir_status metis_check_built(weir_error *error);
weir_status metis_halve(bisector *bisector, uint32_t first, uint32_t count, uint32_t *ones,
                        weir_error *error);

#endif
