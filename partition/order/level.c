/* The edges of a level. Each offers itself to both its ends, and a vertex chooses the offer with
 * the greatest tag: so the more edges join two vertices, the likelier they are to merge, with no
 * need to sort and count them. Only a sample goes on, so levels shrink even if edges do not. */
#include "hierarchy.h"

#include "bisect.h"
#include "context.h"
#include "fail.h"

#define AHEAD 24 /* records between fetching a cache line and using it */

#define SAMPLED_EDGES UINT64_C(16) /* for each vertex */

weir_status level_create_array(const level *level, size_t entry_size, entry_array **created,
                               weir_error *error) {
    weir_context *context = level->job->arena.context;
    array_shape shape = {level->vertices, 8 * entry_size, false};
    shape.paged = array_bytes(shape) > MAX(budget_spare(context, level->room), ARRAY_PAGE);
    shape.paged &= level->vertices > BISECT_VERTICES; /* the room is then for these */
    return array_create(context, level->job->scratch_folder, shape, created, error);
}

typedef struct offer {
    uint32_t vertex, neighbour, tag;
} offer;

static weir_status take_offers(void *data, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    _Atomic uint64_t *choices = data;
    const offer *offers = delivery->records;
    for (size_t i = 0, count = delivery->count; i < count; i++) {
        __builtin_prefetch(&choices[offers[MIN(i + AHEAD, count - 1)].vertex], 1);
        _Atomic uint64_t *choice = &choices[offers[i].vertex];
        uint64_t offered = (uint64_t)(offers[i].tag | 1) << 32 | offers[i].neighbour;
        uint64_t held = atomic_load_explicit(choice, memory_order_relaxed);
        while (held < offered && !atomic_compare_exchange_weak(choice, &held, offered))
            ;
    }
    return WEIR_OK;
}

_Static_assert(2 * sizeof(offer) * BATCH_EDGES <= sizeof((edge_batch *)NULL)->packed,
               "offers do not fit");

weir_status level_add(void *data, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker;
    level *level = data;
    offer *offers = (offer *)batch->packed;
    size_t offered = 0;
    uint32_t sampled = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint32_t source = (uint32_t)(batch->sources[sampled] = batch->sources[i]);
        uint32_t target = (uint32_t)(batch->targets[sampled] = batch->targets[i]);
        uint64_t hash = mix_bits((uint32_t)batch->weights[i]);
        batch->weights[sampled] = (uint32_t)hash;
        offers[offered] = (offer){source, target, (uint32_t)hash};
        offers[offered + 1] = (offer){target, source, (uint32_t)hash};
        offered += source != target ? 2 : 0;
        sampled += source != target && hash >> 32 < level->tag_limit;
    }
    array_shuffle_send(level->offers, offers, offered);
    batch->count = sampled;
    batch->weighted = true;
    return spool_add(&level->edges, batch, error);
}

weir_status level_open(level *level, uint64_t most_edges, weir_error *error) {
    uint64_t quota = SAMPLED_EDGES * MAX(level->vertices, METIS_VERTICES);
    level->tag_limit = (uint64_t)(0x1p32 * (double)quota / (double)MAX(most_edges, quota));
    TRY(level_create_array(level, sizeof(uint32_t), &level->labels, error));
    TRY(level_create_array(level, sizeof(uint64_t), &level->choices, error));
    TRY(spool_open(&level->edges, level->job->arena.context, level->job->scratch_folder, error));
    shuffle_options offers = {sizeof(offer),
                              {{level->choices, true}},
                              take_offers,
                              .data = level->choices->bytes,
                              .parallel = true};
    return array_shuffle_create_planned(&offers,
                                        level_shuffle_plan(level->job->scratch_folder, level->room),
                                        &level->offers, error);
}

void level_close(level *level) {
    array_shuffle_free(level->offers);
    array_free(level->choices);
    spool_close(&level->edges);
    level->offers = NULL;
    level->choices = NULL;
}
