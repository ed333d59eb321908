/* A breadth-first search from scattered seeds, of a few hops and a bounded size. In a random graph
 * nearly every edge leads to a new vertex. In one that can be cut into compact parts, either many
 * lead back, or there are few to follow. */
#include "hierarchy.h"

#include "context.h"
#include "fail.h"
#include "sort.h"

#define MOST_REACHED 16384
#define LEAST_BALL 64 /* vertices that are planned around each seed */
#define LEAST_SEEDS 8
#define MOST_HOPS 6
#define MOST_ARCS 131072   /* in one hop */
#define FILTER_BITS 262144 /* so that few edges need a search of the frontier */

/* Short cycles are common if this many edges close one, and this share beyond twice the chance. */
#define LEAST_CLOSINGS 32
#define CLOSING_SHARE 0.02

/* Rising positions. */
typedef struct layer {
    uint32_t count, positions[MOST_REACHED];
} layer;

typedef struct probe {
    arena arena;
    layer behind, frontier, ahead;
    uint64_t reached, edges; /* vertices, and the edges that it followed */
    uint64_t closings;       /* edges that led to a vertex it had reached already */
    uint64_t filter[FILTER_BITS / 64];
    _Atomic uint64_t count;      /* of the arcs out of the frontier, even those that did not fit */
    uint64_t arcs[2][MOST_ARCS]; /* target << 32 | source; and room to sort them */
} probe;

_Static_assert(sizeof(probe) + sizeof(edge_batch) <= PROBE_BYTES, "PROBE_BYTES is too small");

static bool layer_has(const layer *layer, uint64_t position) {
    uint32_t low = 0;
    for (uint32_t high = layer->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (layer->positions[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < layer->count && layer->positions[low] == position;
}

static inline void follow(probe *probe, uint64_t source, uint64_t target) {
    if (probe->filter[source % FILTER_BITS / 64] >> source % 64 & 1 && source != target &&
        layer_has(&probe->frontier, source)) {
        uint64_t slot = probe->count++;
        if (slot < MOST_ARCS)
            probe->arcs[0][slot] = target << 32 | source;
    }
}

static weir_status follow_batch(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    (void)error;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        follow(data, batch->sources[i], batch->targets[i]);
        follow(data, batch->targets[i], batch->sources[i]);
    }
    return WEIR_OK;
}

/* Counts the frontier's edges, each once, and moves it on. */
static void advance(probe *probe) {
    uint64_t *arcs = probe->arcs[0];
    uint64_t *spare = probe->arcs[1];
    (void)sort_records(NULL, &arcs, &spare, probe->count, 1, NULL);
    probe->ahead.count = 0;
    for (size_t i = 0, count = probe->count; i < count; i++) {
        uint64_t target = arcs[i] >> 32;
        bool sideways = layer_has(&probe->frontier, target);
        if ((i > 0 && arcs[i] == arcs[i - 1]) || layer_has(&probe->behind, target) ||
            (sideways && target < (uint32_t)arcs[i]))
            continue;
        probe->edges++;
        if (sideways || (i > 0 && target == arcs[i - 1] >> 32)) {
            probe->closings++;
            continue;
        }
        probe->reached++;
        if (probe->ahead.count < MOST_REACHED) /* or else this is the last hop */
            probe->ahead.positions[probe->ahead.count++] = (uint32_t)target;
    }
    probe->behind = probe->frontier;
    probe->frontier = probe->ahead;
}

/* One seed in each of some equal stretches of the positions. Returns how many vertices the search
 * should reach, which is few enough that seeds seldom meet. */
static uint64_t sow(probe *probe, const job *job) {
    uint64_t degree = MIN(2 * job->spool->edges / job->vertices, MOST_REACHED);
    uint64_t ball = MAX(degree * degree, LEAST_BALL);
    uint64_t seeds = MAX(MIN(job->vertices / 16, MOST_REACHED) / ball, LEAST_SEEDS);
    uint64_t stretch = job->vertices / seeds;
    for (uint64_t i = 0; i < seeds; i++)
        probe->frontier.positions[i] = (uint32_t)(i * stretch + mix_bits(i) % stretch);
    probe->reached = probe->frontier.count = (uint32_t)seeds;
    return MIN(seeds * ball, MOST_REACHED) / 2;
}

static weir_status search(probe *probe, job *job, surroundings *found, weir_error *error) {
    uint64_t goal = sow(probe, job);
    for (int hop = 0; hop < MOST_HOPS && probe->frontier.count > 0; hop++) {
        memset(probe->filter, 0, sizeof probe->filter);
        for (uint32_t i = 0; i < probe->frontier.count; i++) {
            uint32_t position = probe->frontier.positions[i];
            probe->filter[position % FILTER_BITS / 64] |= UINT64_C(1) << position % 64;
        }
        probe->count = 0;
        TRY(spool_replay(job->spool, (replay){"choosing an order", follow_batch, .data = probe},
                         error));
        if (probe->count > MOST_ARCS)
            return WEIR_OK;
        advance(probe);
        double share = CLOSING_SHARE + 2 * (double)probe->reached / job->vertices;
        if (probe->closings >= LEAST_CLOSINGS &&
            (double)probe->closings >= share * (double)probe->edges)
            *found = SURROUNDINGS_CYCLES;
        if (*found == SURROUNDINGS_CYCLES || probe->reached >= goal)
            return WEIR_OK;
    }
    *found = SURROUNDINGS_NARROW;
    return WEIR_OK;
}

weir_status probe_graph(job *job, surroundings *found, weir_error *error) {
    probe *probe = NULL;
    *found = SURROUNDINGS_RANDOM;
    TRY(arena_object(job->arena.context, sizeof *probe, &probe, error));
    weir_status status = search(probe, job, found, error);
    arena_release(&probe->arena);
    return status;
}
