/* The edges of a level. Each offers itself to both its ends, and a vertex chooses the offer with
 * the greatest tag: so the more edges join two vertices, the likelier they are to merge, with no
 * need to sort and count them. Only a sample goes on, so levels shrink even if edges do not. */
#include "hierarchy.h"

#include "context.h"
#include "fail.h"

#define AHEAD 24   /* records between fetching a cache line and using it */
#define BATCH 1024 /* records made at a time */

#define SAMPLED_EDGES UINT64_C(16) /* for each vertex */

weir_status level_create_array(const level *level, size_t entry_size, weir_array **created,
                               weir_error *error) {
    weir_context *context = level->job->arena.context;
    array_shape shape = {level->vertices, 8 * entry_size, false};
    shape.paged = array_bytes(shape) > MAX(budget_spare(context, level->room), ARRAY_PAGE);
    shape.paged &= level->vertices > BISECT_VERTICES; /* the room is then for these */
    return array_create(context, level->job->scratch_folder, shape, created, error);
}

weir_status level_create_relay(const level *level, const weir_relay_options *options,
                               weir_relay **created, weir_error *error) {
    return relay_create(options, level_relay_plan(level->job->scratch_folder, level->room), created,
                        error);
}

static weir_status take_offers(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    _Atomic uint64_t *choices = data;
    const tagged_edge *offers = delivery->records;
    for (size_t i = 0, count = delivery->count; i < count; i++) {
        __builtin_prefetch(&choices[offers[MIN(i + AHEAD, count - 1)].ends[0]], 1);
        _Atomic uint64_t *choice = &choices[offers[i].ends[0]];
        uint64_t offer = (uint64_t)(offers[i].tag | 1) << 32 | offers[i].ends[1];
        uint64_t held = atomic_load_explicit(choice, memory_order_relaxed);
        while (held < offer && !atomic_compare_exchange_weak(choice, &held, offer))
            ;
    }
    return WEIR_OK;
}

void level_add(level *level, const tagged_edge *edges, size_t count) {
    for (const tagged_edge *end = edges + count; edges < end;) {
        tagged_edge offers[2 * BATCH];
        tagged_edge sample[BATCH];
        size_t offered = 0;
        size_t sampled = 0;
        for (const tagged_edge *stop = edges + MIN(end - edges, BATCH); edges < stop; edges++) {
            uint64_t hash = mix_bits(edges->tag);
            bool joins = edges->ends[0] != edges->ends[1];
            sample[sampled] = offers[offered] =
                (tagged_edge){{edges->ends[0], edges->ends[1]}, (uint32_t)hash};
            offers[offered + 1] = (tagged_edge){{edges->ends[1], edges->ends[0]}, (uint32_t)hash};
            offered += joins ? 2 : 0;
            sampled += joins && hash >> 32 < level->tag_limit;
        }
        weir_relay_send(level->offers, offers, offered);
        weir_relay_send(level->waiting, sample, sampled);
        level->edges += sampled;
    }
}

/* Labels the first end of each edge of a batch, swaps the ends, and returns how many it took. */
static size_t label_ends(const level *level, const weir_delivery *delivery, size_t first,
                         tagged_edge *labelled) {
    const uint32_t *labels = weir_array_entries(level->labels);
    const tagged_edge *edges = (const tagged_edge *)delivery->records + first;
    size_t count = MIN(delivery->count - first, BATCH);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(&labels[edges[MIN(i + AHEAD, count - 1)].ends[0]]);
        labelled[i] = (tagged_edge){{edges[i].ends[1], labels[edges[i].ends[0]]}, edges[i].tag};
    }
    return count;
}

static weir_status take_waiting(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    level *level = data;
    tagged_edge edges[BATCH];
    const tagged_edge *waiting = delivery->records;
    for (size_t i = 0; !level->coarser && i < delivery->count; i++) {
        bisect_add(level->bisector, waiting[i].ends[0], waiting[i].ends[1]);
        bisect_add(level->bisector, waiting[i].ends[1], waiting[i].ends[0]);
    }
    for (size_t first = 0; level->coarser && first < delivery->count; first += BATCH)
        weir_relay_send(level->half_labelled, edges, label_ends(level, delivery, first, edges));
    return WEIR_OK;
}

static weir_status take_half_labelled(void *data, const weir_delivery *delivery,
                                      weir_error *error) {
    (void)error;
    const level *level = data;
    tagged_edge edges[BATCH];
    for (size_t first = 0; first < delivery->count; first += BATCH)
        level_add(level->coarser, edges, label_ends(level, delivery, first, edges));
    return WEIR_OK;
}

weir_status level_open(level *level, uint64_t most_edges, weir_error *error) {
    uint64_t quota = SAMPLED_EDGES * MAX(level->vertices, METIS_VERTICES);
    level->tag_limit = (uint64_t)(0x1p32 * (double)quota / (double)MAX(most_edges, quota));
    TRY(level_create_array(level, sizeof(uint32_t), &level->labels, error));
    TRY(level_create_array(level, sizeof(uint64_t), &level->choices, error));
    weir_relay_options offers = {
        sizeof(tagged_edge), {{level->choices, true}}, take_offers, .data = level->choices->bytes};
    weir_relay_options waiting = {
        sizeof(tagged_edge), {{level->labels, false}}, take_waiting, level, .waits = true};
    TRY(level_create_relay(level, &offers, &level->offers, error));
    return level_create_relay(level, &waiting, &level->waiting, error);
}

weir_status level_pass_edges(level *level, weir_error *error) {
    weir_relay_options half_labelled = {
        sizeof(tagged_edge), {{level->labels, false}}, take_half_labelled, .data = level};
    TRY(level_create_relay(level, &half_labelled, &level->half_labelled, error));
    TRY(weir_relay_flush(level->waiting, error));
    return weir_relay_flush(level->half_labelled, error);
}

void level_close(level *level) {
    weir_relay_free(level->offers);
    weir_relay_free(level->waiting);
    weir_relay_free(level->half_labelled);
    weir_array_free(level->choices);
    level->offers = level->waiting = level->half_labelled = NULL;
    level->choices = NULL;
}
