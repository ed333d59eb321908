/* Handing an order down a level: the vertices are sorted by their cluster's place, then by number.
 * Those in no cluster come last. */
#include "hierarchy.h"

#include "context.h"
#include "fail.h"
#include "merger.h"
#include "sort.h"

#define LONGEST_RUN (UINT64_C(1) << 26)
#define BATCH 2048

typedef struct placer {
    arena arena;
    level *level;
    merger *merger;
    entry_array *vertices;     /* by place */
    uint64_t *records, *spare; /* cluster's place << 32 | vertex */
    size_t count, capacity;
} placer;

static weir_status write_runs(void *data, uint32_t first, uint32_t end, weir_error *error) {
    placer *placer = data;
    const uint32_t *labels = array_entries(placer->level->labels);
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

static weir_status read_order(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const placer *placer = data;
    uint32_t *vertices = array_entries(placer->vertices);
    while (first < end) {
        uint64_t records[BATCH];
        size_t count = 0;
        TRY(merger_read(placer->merger, records, MIN(end - first, BATCH), &count, error));
        for (size_t i = 0; i < count; i++)
            vertices[first++] = (uint32_t)records[i];
    }
    return WEIR_OK;
}

static weir_status place(placer *placer, weir_error *error) {
    level *level = placer->level;
    entry_array *labels = level->labels;
    TRY(merger_create(placer->arena.context, level->job->scratch_folder, 1, &placer->merger,
                      error));
    placer->capacity = MIN(level->vertices, MIN(level->room / 32, LONGEST_RUN));
    placer->records = arena_take(&placer->arena, placer->capacity, sizeof(uint64_t));
    placer->spare = arena_take(&placer->arena, placer->capacity, sizeof(uint64_t));
    TRY(arena_check(&placer->arena, error));
    TRY(array_walk(&(array_use){labels, false}, 1, write_runs, placer, error));
    arena_release(&placer->arena);

    TRY(level_create_array(level, sizeof(uint32_t), &placer->vertices, error));
    TRY(array_walk(&(array_use){placer->vertices, true}, 1, read_order, placer, error));
    return array_scatter(labels, placer->vertices, NULL, level->job->scratch_folder, error);
}

weir_status level_place(level *level, entry_array *cluster_places, weir_error *error) {
    TRY(array_gather(level->labels, level->labels, cluster_places, error));
    placer placer = {.arena.context = level->job->arena.context, .level = level};
    weir_status status = place(&placer, error);
    array_free(placer.vertices);
    merger_free(placer.merger);
    arena_release(&placer.arena);
    return status;
}
