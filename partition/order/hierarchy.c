/* The way up the levels and down again, and the memory for it. */
#include "hierarchy.h"

#include "bisect.h"
#include "context.h"
#include "fail.h"

#define STAGE "ordering vertices"
#define LEAST_ROOM (4 * MIB + 512 * KIB) /* holds the last level and its bisector */

/* The least room in which the shuffles of so many vertices leave a pager its half. */
static uint64_t least_room(uint32_t vertices) {
    uint64_t room = LEAST_ROOM;
    while (3 * shuffle_bytes(level_shuffle_plan(NULL, room), vertices, 64) + sizeof(edge_batch) >
           room / 2)
        room += room / 8;
    return room;
}

/* Paged arrays take a little each. There are at most 32 levels, each half as large as the last. */
static uint64_t page_table_bytes(uint32_t vertices) {
    return array_bytes((array_shape){vertices, 8 * 20, true}) + 32 * ARRAY_PAGE / 4;
}

uint64_t hierarchy_bytes(uint32_t vertices) {
    return least_room(vertices) + page_table_bytes(vertices);
}

static weir_status add_ties(void *bisector, unsigned worker, edge_batch *batch, weir_error *error) {
    (void)worker, (void)error;
    for (size_t i = 0; i < batch->count; i++) {
        bisect_add(bisector, (uint32_t)batch->sources[i], (uint32_t)batch->targets[i]);
        bisect_add(bisector, (uint32_t)batch->targets[i], (uint32_t)batch->sources[i]);
    }
    return WEIR_OK;
}

static weir_status order_last(level *level, bisector *bisector, bool by_metis, weir_error *error) {
    TRY(bisect_start(bisector, level->vertices, array_entries(level->labels), error));
    TRY(spool_replay(&level->edges, (replay){STAGE, add_ties, bisector, .workers = 1}, error));
    level_close(level);
    return bisect_order(bisector, level->vertices, by_metis, error);
}

static weir_status order(level *level, weir_error *error);

// NOLINTNEXTLINE(misc-no-recursion): there are at most 32 levels
static weir_status order_by_clusters(level *level, struct level *coarser, weir_error *error) {
    TRY(level_find_clusters(level, &coarser->vertices, error));
    TRY(level_open(coarser, level->edges.edges, error));
    TRY(relabel(&level->edges, level->labels,
                level_shuffle_plan(level->job->scratch_folder, level->room), STAGE, level_add,
                coarser, error));
    level_close(level);
    TRY(order(coarser, error));
    return level_place(level, coarser->labels, error);
}

/* Turns a level's labels into places, once it has all its edges. */
// NOLINTNEXTLINE(misc-no-recursion)
static weir_status order(level *level, weir_error *error) {
    bisector bisector = {.arena.context = level->job->arena.context};
    bool by_metis = level->job->options->order == WEIR_ORDER_METIS;
    struct level coarser = {.job = level->job, .room = level->room};
    TRY(weir_report_progress(bisector.arena.context, STAGE, -1, error));
    weir_status status = level->vertices <= (by_metis ? METIS_VERTICES : BISECT_VERTICES)
                             ? order_last(level, &bisector, by_metis, error)
                             : order_by_clusters(level, &coarser, error);
    level_close(&coarser);
    array_free(coarser.labels);
    arena_release(&bisector.arena);
    return status;
}

static weir_status add_batch(void *level, unsigned worker, edge_batch *batch, weir_error *error) {
    for (size_t i = 0, count = batch->count; i < count; i++) {
        uint64_t low = MIN(batch->sources[i], batch->targets[i]);
        uint64_t high = MAX(batch->sources[i], batch->targets[i]);
        batch->weights[i] = (uint32_t)mix_bits(low << 32 | high);
    }
    return level_add(level, worker, batch, error);
}

static weir_status order_positions(level *level, weir_error *error) {
    job *job = level->job;
    TRY(level_open(level, job->spool->edges, error));
    TRY(spool_replay(job->spool, (replay){STAGE, add_batch, .data = level}, error));
    return order(level, error);
}

weir_status hierarchy_order(job *job, weir_error *error) {
    uint64_t spare = budget_spare(job->arena.context, 0);
    level level = {job, MAX(spare / 4, least_room(job->vertices)), .vertices = job->vertices};
    weir_status status = order_positions(&level, error);
    level_close(&level);
    job->indexes = level.labels;
    return status;
}
