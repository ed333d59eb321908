/* Handing an order down a level: the vertices are sorted by their cluster's place, then by number.
 * Those in no cluster come last. */
#include "hierarchy.h"

#include "context.h"
#include "fail.h"
#include "merger.h"
#include "sort.h"

#define LONGEST_RUN (UINT64_C(1) << 26)
#define AHEAD 24
#define BATCH 2048

typedef struct placer {
    arena arena;
    level *level;
    merger *merger;
    weir_relay *relay;
    uint64_t *records, *spare; /* cluster's place << 32 | vertex */
    size_t count, capacity;
} placer;

typedef struct placement {
    uint32_t vertex, place;
} placement;

static weir_status write_runs(void *data, uint32_t first, uint32_t end, weir_error *error) {
    placer *placer = data;
    const uint32_t *labels = weir_array_entries(placer->level->labels);
    for (uint32_t vertex = first; vertex < end; vertex++) {
        placer->records[placer->count++] = (uint64_t)labels[vertex] << 32 | vertex;
        if (placer->count == placer->capacity || vertex + 1 == placer->level->vertices) {
            TRY(sort_records(placer->arena.context, &placer->records, &placer->spare, placer->count,
                             1, error));
            TRY(merger_add(placer->merger, placer->records, placer->count, error));
            placer->count = 0;
        }
    }
    return WEIR_OK;
}

static weir_status take_places(void *data, const weir_delivery *delivery, weir_error *error) {
    (void)error;
    uint32_t *places = data;
    const placement *placements = delivery->records;
    for (size_t i = 0, count = delivery->count; i < count; i++) {
        __builtin_prefetch(&places[placements[MIN(i + AHEAD, count - 1)].vertex], 1);
        places[placements[i].vertex] = placements[i].place;
    }
    return WEIR_OK;
}

static weir_status place(placer *placer, weir_error *error) {
    level *level = placer->level;
    weir_array *labels = level->labels;
    TRY(merger_create(placer->arena.context, level->job->scratch_folder, 1, &placer->merger,
                      error));
    placer->capacity = MIN(level->vertices, MIN(level->room / 32, LONGEST_RUN));
    placer->records = arena_take(&placer->arena, placer->capacity, sizeof(uint64_t));
    placer->spare = arena_take(&placer->arena, placer->capacity, sizeof(uint64_t));
    TRY(arena_check(&placer->arena, error));
    TRY(weir_array_walk(&(weir_use){labels, false}, 1, write_runs, placer, error));
    arena_release(&placer->arena);

    weir_relay_options options = {
        sizeof(placement), {{labels, true}}, take_places, .data = labels->bytes};
    TRY(level_create_relay(level, &options, &placer->relay, error));
    for (uint32_t next = 0; next < level->vertices;) {
        uint64_t records[BATCH];
        placement placements[BATCH];
        size_t count = 0;
        TRY(merger_read(placer->merger, records, BATCH, &count, error));
        for (size_t i = 0; i < count; i++)
            placements[i] = (placement){(uint32_t)records[i], next++};
        weir_relay_send(placer->relay, placements, count);
    }
    return weir_relay_flush(placer->relay, error);
}

weir_status level_place(level *level, weir_array *cluster_places, weir_error *error) {
    TRY(weir_array_gather(level->labels, level->labels, cluster_places, error));
    placer placer = {.arena.context = level->job->arena.context, .level = level};
    weir_status status = place(&placer, error);
    weir_relay_free(placer.relay);
    merger_free(placer.merger);
    arena_release(&placer.arena);
    return status;
}
