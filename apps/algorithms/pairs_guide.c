/* Building a guide: a copy of the arcs, and the distances from landmarks, each of which is the
 * vertex farthest from those before it. It takes what the budget has room for. */
#include "pairs.h"

#include <string.h>

#define AT_ONCE 4096   /* vertices of a scan */
#define SPARE_TRIES 16 /* at landmarks, since some may lead nowhere */

/* Leaves `*pointer` NULL if the budget has no room. */
static weir_status take(const guide *guide, uint64_t bytes, void *pointer, weir_error *error) {
    void *memory = NULL;
    weir_status status =
        weir_allocate(weir_graph_context(guide->job->graph), bytes + 1, &memory, error);
    memcpy(pointer, &memory, sizeof memory);
    return status == WEIR_OVER_BUDGET ? WEIR_OK : status;
}

typedef struct copying {
    guide *guide;
    bool fills; /* or else it counts */
    bool odd;   /* floats could not hold the distances, or the store is not as it says */
    uint64_t arcs;
} copying;

/* Counts go two places up, and filling then moves each start to its own place. */
static void copy_arcs(void *data, const weir_arcs *arcs) {
    copying *copying = data;
    guide *guide = copying->guide;
    weir_along along = guide->job->flow.along;
    bool directed = weir_graph_describe(guide->job->graph)->directed;
    const uint32_t *ends[] = {arcs->sources, arcs->targets};
    for (unsigned way = directed && along == WEIR_IN_ARCS;
         way <= (directed && along != WEIR_OUT_ARCS); way++) {
        copying->arcs += arcs->count;
        copying->odd |= (double)copying->arcs > guide->job->arcs;
        for (size_t i = 0; i < arcs->count && !copying->odd; i++) {
            double weight = arcs->weights ? arcs->weights[i] : 1;
            uint32_t place = guide->starts[(size_t)ends[way][i] + 2 - copying->fills]++;
            copying->odd =
                (weight != 0 && !(weight > 1e-30 && weight < 1e25)) || place >= guide->job->arcs;
            if (copying->fills && !copying->odd)
                guide->targets[place] = ends[!way][i];
            if (copying->fills && !copying->odd && guide->weights)
                guide->weights[place] = weight;
        }
    }
}

static weir_status scan_twice(copying *copying, weir_scan *scan, weir_error *error) {
    const guide *guide = copying->guide;
    for (int fills = 0; fills < 2; fills++) {
        copying->fills = fills;
        copying->arcs = 0;
        for (uint32_t first = 0, count = 0; first < guide->vertices; first += count) {
            uint32_t indexes[AT_ONCE];
            for (count = 0; count < AT_ONCE && first + count < guide->vertices; count++)
                indexes[count] = first + count;
            TRY(weir_scan_visit(scan, indexes, count, copy_arcs, copying, error));
        }
        for (size_t vertex = 0; vertex <= guide->vertices && !fills; vertex++)
            guide->starts[vertex + 1] += guide->starts[vertex];
    }
    return WEIR_OK;
}

static weir_status copy_graph(guide *guide, bool *copied, weir_error *error) {
    const pair_job *job = guide->job;
    bool weights = job->flow.combine && weir_graph_describe(job->graph)->weighted;
    uint64_t arcs = (uint64_t)job->arcs;
    copying copying = {.guide = guide};
    weir_scan *scan = NULL;
    TRY(take(guide, (guide->vertices + UINT64_C(2)) * sizeof(uint32_t), &guide->starts, error));
    TRY(take(guide, arcs * sizeof(uint32_t), &guide->targets, error));
    TRY(weights ? take(guide, arcs * sizeof(double), &guide->weights, error) : WEIR_OK);
    if (arcs >= UINT32_MAX || !guide->starts || !guide->targets || (weights && !guide->weights))
        return WEIR_OK;
    weir_status status =
        weir_scan_open(job->graph, &(weir_scan_options){weights, .in_order = true}, &scan, error);
    if (status == WEIR_OK)
        status = scan_twice(&copying, scan, error);
    weir_scan_close(scan);
    *copied = status == WEIR_OK && !copying.odd;
    return status == WEIR_OVER_BUDGET ? WEIR_OK : status;
}

static weir_status add_worker(guide *guide, weir_error *error) {
    seeker *seeker = &guide->seekers[guide->workers];
    size_t heap_bytes = (1 + guide->heap_room) * sizeof(queued);
    TRY(take(guide, heap_bytes + guide->vertices * (sizeof(double) + sizeof(uint32_t)),
             &seeker->heap, error));
    if (!seeker->heap)
        return WEIR_OK;
    seeker->distances = (double *)(seeker->heap + 1 + guide->heap_room);
    seeker->reached = (uint32_t *)(seeker->distances + guide->vertices);
    for (size_t vertex = 0; vertex < guide->vertices; vertex++)
        seeker->distances[vertex] = INFINITY;
    guide->workers++;
    return weir_check_cancelled(weir_graph_context(guide->job->graph), error);
}

/* Of those that the first landmark reaches, the farthest from the nearest of the first `count`. */
static uint32_t find_farthest(const guide *guide, size_t count, uint32_t farthest) {
    float most = 0;
    for (uint32_t vertex = 0; vertex < guide->vertices; vertex++) {
        const float *marks = guide->marks + vertex * guide->landmarks;
        float least = *marks;
        for (size_t i = 1; i < count; i++)
            least = marks[i] < least ? marks[i] : least;
        if (least > most && *marks < INFINITY) {
            most = least;
            farthest = vertex;
        }
    }
    return farthest;
}

/* NaN is a distance that bounds nothing. It also rules out the vertices in a dead end. */
static weir_status place_landmarks(guide *guide, uint32_t seed, bool *placed, weir_error *error) {
    seeker *seeker = guide->seekers;
    for (size_t count = 0, first_reach = 0, spare = SPARE_TRIES; count < guide->landmarks;) {
        TRY(seeker_run(guide, seeker, count > 0 ? find_farthest(guide, count, seed) : seed,
                       WEIR_NONE, error));
        if (seeker->queued_count > 0)
            return WEIR_OK;
        first_reach = count > 0 ? first_reach : seeker->reached_count;
        if (seeker->reached_count < first_reach / 2 && spare > 0) {
            spare--;
            for (size_t i = 0; i < seeker->reached_count; i++)
                guide->marks[seeker->reached[i] * guide->landmarks] = NAN;
        } else {
            for (size_t vertex = 0; vertex < guide->vertices; vertex++)
                guide->marks[vertex * guide->landmarks + count] = (float)seeker->distances[vertex];
            count++;
        }
        seeker_forget(seeker);
    }
    *placed = true;
    return WEIR_OK;
}

weir_status guide_build(guide *guide, const pair_job *job, uint32_t seed, weir_error *error) {
    const weir_graph_info *info = weir_graph_describe(job->graph);
    unsigned threads = weir_context_stats(weir_graph_context(job->graph)).threads;
    bool copied = false, placed = false;
    *guide = (struct guide){job, info->vertices,
                            .symmetric = !info->directed || job->flow.along == WEIR_BOTH_WAYS,
                            .heap_room = info->vertices / 8 + 1024};
    TRY(take(guide, threads * sizeof(seeker), &guide->seekers, error));
    TRY(guide->seekers ? copy_graph(guide, &copied, error) : WEIR_OK);
    TRY(copied ? add_worker(guide, error) : WEIR_OK);
    for (size_t count = MOST_LANDMARKS; guide->workers && !guide->marks && count > 0;
         count -= LANES) {
        guide->landmarks = count;
        TRY(take(guide, info->vertices * count * sizeof(float), &guide->marks, error));
    }
    TRY(guide->marks ? place_landmarks(guide, seed, &placed, error) : WEIR_OK);
    for (unsigned tried = 1; placed && tried < threads && tried == guide->workers; tried++)
        TRY(add_worker(guide, error));
    if (!placed)
        guide_free(guide);
    return WEIR_OK;
}

void guide_free(guide *guide) {
    weir_context *context = guide->job ? weir_graph_context(guide->job->graph) : NULL;
    void *blocks[] = {guide->starts, guide->targets, guide->weights, guide->marks, guide->seekers};
    for (unsigned worker = 0; worker < guide->workers; worker++)
        weir_free(context, guide->seekers[worker].heap);
    for (size_t i = 0; context && i < sizeof blocks / sizeof *blocks; i++)
        weir_free(context, blocks[i]);
    *guide = (struct guide){0};
}
