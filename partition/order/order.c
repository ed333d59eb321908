/* Choosing how to number the vertices. When a few are the source of most arcs, putting them first
 * makes most reads of a pass hit the cache, and most distances in a tile short. In meshes, roads
 * and crawls, putting neighbours together does that: a crawl's ids do so already. A mesh's may seem
 * to, but in rows, so that a search's wave would cross every page. */
#include "job.h"

#include "context.h"
#include "fail.h"
#include "hierarchy.h"

/* The messages of so few fit a processor's cache in any order, so blocks would not repay their
 * time. */
#define FEW_VERTICES 65536

/* Ids are local if the distance between neighbours takes at most this share of a position's bits.
 * Row by row, a square grid has 0.3 and a cube 0.4. Shuffled ids have 0.9. */
#define LOCAL_SHARE 0.6

#define FAR_SHARE 0.001 /* of the edges: with no more past NEAR_GAP, the ids run along a strip */

#define HUB_SHARE 0.1 /* of the arcs, on vertices of over four times the mean degree */

/* Degrees that agree in this many leading bits are ordered by id. */
#define CLASS_BITS 7
#define CLASSES ((35 - CLASS_BITS) << (CLASS_BITS - 1))

typedef struct ranking {
    job *job;
    uint64_t total, heavy; /* degrees: of all vertices, and of those over four times the mean */
    uint32_t next[CLASSES];
} ranking;

static uint64_t degree_at(const job *job, uint32_t position) {
    return (uint64_t)((const uint32_t *)job->in_degrees->bytes)[position] +
           ((const uint32_t *)job->out_degrees->bytes)[position];
}

static size_t class_of(uint64_t degree) {
    unsigned dropped = bit_width(degree >> CLASS_BITS);
    return ((size_t)dropped << (CLASS_BITS - 1)) + (degree >> dropped);
}

static weir_status count_classes(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    ranking *ranking = data;
    for (uint32_t position = first; position < end; position++)
        ranking->next[class_of(degree_at(ranking->job, position))]++;
    return WEIR_OK;
}

static weir_status weigh_hubs(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    ranking *ranking = data;
    const job *job = ranking->job;
    uint64_t threshold = 4 * (2 * job->most_arcs) / job->vertices; /* an arc has two ends */
    for (uint32_t position = first; position < end; position++) {
        uint64_t degree = degree_at(job, position);
        ranking->total += degree;
        ranking->heavy += degree > threshold ? degree : 0;
    }
    return WEIR_OK;
}

static weir_status number(void *data, uint32_t first, uint32_t end, weir_error *error) {
    (void)error;
    ranking *ranking = data;
    const job *job = ranking->job;
    uint32_t *indexes = array_entries(job->indexes);
    for (uint32_t position = first; position < end; position++)
        indexes[position] = ranking->next[class_of(degree_at(job, position))]++;
    return WEIR_OK;
}

static weir_status choose(ranking *ranking, const array_use *degrees, weir_order *order,
                          weir_error *error) {
    job *job = ranking->job;
    const weir_context *context = job->arena.context;
    TRY(array_walk(degrees, 2, weigh_hubs, ranking, error));
    double hub_share = (double)ranking->heavy / (double)MAX(ranking->total, 1);
    bool few = job->vertices <= FEW_VERTICES;
    bool local = !few && (double)job->gap_bits <=
                             LOCAL_SHARE * bit_width(job->vertices - 1) * (double)job->gaps;
    *order = WEIR_ORDER_INPUT;
    if (hub_share > HUB_SHARE && !local) {
        *order = WEIR_ORDER_DEGREE;
        weir_tell(context, WEIR_DETAIL,
                  "order degree: vertices of over four times the mean degree have %.0f%% of "
                  "the arcs",
                  100 * hub_share);
    } else if (few) {
        weir_tell(context, WEIR_DETAIL,
                  "order input: there are no hubs, and too few vertices for the order to matter");
    } else if (hub_share > HUB_SHARE || (double)job->far_gaps <= FAR_SHARE * (double)job->gaps) {
        weir_tell(context, WEIR_DETAIL, "order input: neighbours' ids are already close");
    } else {
        surroundings found = SURROUNDINGS_RANDOM;
        TRY(local ? WEIR_OK : probe_graph(job, &found, error));
        if (local || found != SURROUNDINGS_RANDOM)
            *order = WEIR_ORDER_BLOCKED;
        weir_tell(context, WEIR_DETAIL, "order %s: there are no hubs, and %s",
                  *order == WEIR_ORDER_INPUT ? "input" : "blocked",
                  local ? "neighbours' ids are close, as in the rows of a mesh"
                  : found == SURROUNDINGS_CYCLES
                      ? "a sample of edges close short cycles, as in a mesh"
                  : found == SURROUNDINGS_NARROW
                      ? "a sample of vertices have few others within some hops, as on roads"
                      : "a sample shows no compact parts");
    }
    return WEIR_OK;
}

uint64_t job_order_bytes(const job *job) {
    weir_order order = job->options->order;
    bool chosen = order == WEIR_ORDER_DEFAULT || order == WEIR_ORDER_AUTO;
    if (chosen ? job->vertices <= FEW_VERTICES
               : order == WEIR_ORDER_DEGREE || order == WEIR_ORDER_INPUT)
        return 0;
    return MAX(hierarchy_bytes(job->vertices), PROBE_BYTES);
}

weir_status job_order(job *job, weir_error *error) {
    array_use uses[] = {{job->in_degrees, false}, {job->out_degrees, false}, {NULL, true}};
    ranking ranking = {.job = job};
    weir_order order = job->options->order;
    if (order == WEIR_ORDER_DEFAULT || order == WEIR_ORDER_AUTO)
        TRY(choose(&ranking, uses, &order, error));
    job->writer->header.order = (uint8_t)order;
    if (order == WEIR_ORDER_BLOCKED || order == WEIR_ORDER_METIS)
        return hierarchy_order(job, error);
    if (order == WEIR_ORDER_INPUT)
        return WEIR_OK;

    TRY(array_walk(uses, 2, count_classes, &ranking, error));
    uint32_t total = 0;
    for (size_t class = CLASSES; class -- > 0;) {
        uint32_t members = ranking.next[class];
        ranking.next[class] = total;
        total += members;
    }
    TRY(job_create_array(job, sizeof(uint32_t), &job->indexes, error));
    uses[2].array = job->indexes;
    return array_walk(uses, 3, number, &ranking, error);
}
