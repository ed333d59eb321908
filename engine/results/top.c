/* The best rows of a result. Candidates collect in a buffer of twice the wanted size; each time it
 * fills, the better half stays and sets the bar for the rest. If the budget has no room for that,
 * full buffers are sorted on disk. */
#include "array_shuffle.h"
#include "context.h"
#include "fail.h"
#include "ids.h"
#include "merger.h"
#include "result.h"
#include "sort.h"

#include <math.h>

/* A candidate is two words: a key, less for better, then its position << 32 | its index. For a
 * group, its size stands in place of the index. */
#define CANDIDATE_BYTES 16

typedef struct ranking {
    arena arena;
    uint64_t *candidates, *spare;
    uint64_t wanted, capacity, count, seen;
    bool has_bar;
    uint64_t bar;
    merger *merger; /* NULL if all that are wanted fit the buffer */

    weir_result *top;
    entry_array *sizes;   /* of groups, by position */
    entry_array *details; /* the index or the size in each of the top rows */
    array_shuffle *shuffle;
} ranking;

static weir_status keep_best(ranking *ranking, weir_error *error) {
    TRY(sort_records(ranking->arena.context, &ranking->candidates, &ranking->spare, ranking->count,
                     2, error));
    if (ranking->count > ranking->wanted) {
        ranking->count = ranking->wanted;
        ranking->has_bar = true;
        ranking->bar = ranking->candidates[2 * ranking->count];
    }
    if (!ranking->merger)
        return WEIR_OK;
    uint64_t count = ranking->count;
    ranking->count = 0;
    return merger_add(ranking->merger, ranking->candidates, count, error);
}

/* Positions must rise, so that a later tie with the bar loses. */
static void consider(ranking *ranking, uint64_t key, uint32_t position, uint32_t detail) {
    ranking->seen++;
    if (ranking->has_bar && key >= ranking->bar)
        return;
    ranking->candidates[2 * ranking->count] = key;
    ranking->candidates[2 * ranking->count++ + 1] = (uint64_t)position << 32 | detail;
}

/* Integers that are ordered as the doubles are. */
static uint64_t ordered_bits(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

static weir_status rank_vertices(const weir_result *result, ranking *ranking, row_range rows,
                                 weir_error *error) {
    weir_kind kind = result->info.kind;
    uint64_t values[COLUMN_ROWS];
    TRY(column_read(&result->values, rows, values, error));
    for (uint32_t i = 0; i < rows.count; i++) {
        weir_row row = result_row(result, values[i]);
        if (kind == WEIR_COUNTS)
            consider(ranking, ~row.integer, rows.first + i, rows.indexes[i]);
        else if (kind == WEIR_SCORES)
            consider(ranking, ~ordered_bits(row.real), rows.first + i, rows.indexes[i]);
        else if (row.real < INFINITY)
            consider(ranking, ordered_bits(row.real), rows.first + i, rows.indexes[i]);
    }
    return WEIR_OK;
}

static weir_status rank_all(const weir_result *result, ranking *ranking, weir_error *error) {
    uint32_t vertices = result->graph->header.vertices;
    uint32_t details[3 * COLUMN_ROWS];
    for (uint32_t first = 0, count = 0; first < vertices; first += count) {
        count = (uint32_t)MIN(vertices - first, LENGTH(details));
        if (ranking->count + count > ranking->capacity)
            TRY(keep_best(ranking, error));
        TRY(weir_check_cancelled(ranking->arena.context, error));
        TRY(ranking->sizes ? array_read(ranking->sizes, first, count, details, error)
                           : ids_read_indexes(result->graph, first, count, details, error));
        for (uint32_t i = 0; !ranking->sizes && i < count; i += COLUMN_ROWS)
            TRY(rank_vertices(result, ranking,
                              (row_range){first + i, MIN(count - i, COLUMN_ROWS), details + i},
                              error));
        for (uint32_t i = 0; ranking->sizes && i < count; i++)
            if (details[i] > 0)
                consider(ranking, ~(uint64_t)details[i], first + i, details[i]);
    }
    return keep_best(ranking, error);
}

typedef struct members {
    uint32_t group, count;
} members;

static weir_status add_members(void *sizes, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const members *records = delivery->records;
    for (size_t i = 0; i < delivery->count; i++)
        ((uint32_t *)sizes)[records[i].group] += records[i].count;
    return WEIR_OK;
}

typedef struct census {
    const entry_array *groups;
    array_shuffle *shuffle;
} census;

static weir_status send_members(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const census *census = data;
    const entry_array *groups = census->groups;
    while (first < end) {
        members runs[1024];
        size_t count = 0;
        for (; first < end && count < LENGTH(runs); first++) {
            uint32_t group = 0;
            memcpy(&group, groups->bytes + first * (groups->entry_bits / 8), sizeof group);
            if (count > 0 && runs[count - 1].group == group)
                runs[count - 1].count++;
            else if (group < groups->count)
                runs[count++] = (members){group, 1};
            else
                return column_refuse(group, error);
        }
        array_shuffle_send(census->shuffle, runs, count);
    }
    return WEIR_OK;
}

static weir_status count_members(weir_result *result, ranking *ranking, weir_error *error) {
    entry_array *groups = result->values.entries;
    TRY(array_create_to_fit(ranking->arena.context, groups->count, 32, &ranking->sizes, error));
    shuffle_options options = {
        sizeof(members), {{ranking->sizes, true}}, add_members, .data = ranking->sizes->bytes};
    TRY(array_shuffle_create(&options, &ranking->shuffle, error));
    TRY(array_walk(&(array_use){groups, false}, 1, send_members,
                   &(census){groups, ranking->shuffle}, error));
    return array_shuffle_flush(ranking->shuffle, error);
}

static weir_status take_buffers(ranking *ranking, weir_error *error) {
    weir_context *context = ranking->arena.context;
    uint64_t slack = 3 * (uint64_t)COLUMN_ROWS;
    uint64_t fits = MAX(budget_spare(context, MERGER_BYTES) / (8 * CANDIDATE_BYTES), 2 * slack);
    ranking->capacity = MIN(2 * ranking->wanted + slack, MIN(fits, UINT32_MAX));
    if (ranking->capacity < 2 * ranking->wanted + slack)
        TRY(merger_create(context, NULL, 2, &ranking->merger, error));
    ranking->candidates = arena_take(&ranking->arena, ranking->capacity, CANDIDATE_BYTES);
    ranking->spare = arena_take(&ranking->arena, ranking->capacity, CANDIDATE_BYTES);
    return arena_check(&ranking->arena, error);
}

static weir_status fill_rows(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const ranking *ranking = data;
    uint32_t *positions = array_entries(ranking->top->positions.entries);
    uint8_t *details = ranking->details->bytes;
    size_t width = ranking->details->entry_bits / 8;
    while (first < end) {
        const uint64_t *candidate = ranking->candidates + (ranking->merger ? 0 : 2 * (size_t)first);
        size_t count = end - first;
        if (ranking->merger)
            TRY(merger_read(ranking->merger, ranking->candidates, MIN(count, ranking->capacity),
                            &count, error));
        for (; count > 0; count--, first++, candidate += 2) {
            positions[first] = (uint32_t)(candidate[1] >> 32);
            memcpy(details + first * width, &candidate[1], sizeof(uint32_t));
        }
    }
    return WEIR_OK;
}

static weir_status rank(weir_result *result, ranking *ranking, weir_error *error) {
    bool groups = result->info.kind == WEIR_GROUPS;
    TRY(result_settle(result, error));
    TRY(groups ? count_members(result, ranking, error)
               : column_arrange(&result->values, result->graph, error));
    array_shuffle_free(ranking->shuffle);
    ranking->shuffle = NULL;
    TRY(take_buffers(ranking, error));
    TRY(rank_all(result, ranking, error));
    array_free(ranking->sizes);
    ranking->sizes = NULL;
    arena_drop(&ranking->arena, ranking->spare);

    weir_result_info info = {groups ? WEIR_COUNTS : result->info.kind,
                             MIN(ranking->seen, ranking->wanted), result->info.parents && !groups,
                             groups ? NULL : result->info.column};
    TRY(result_create_list(result->graph, info, &ranking->top, error));
    TRY(array_create_to_fit(ranking->arena.context, (uint32_t)info.rows, groups ? 64 : 32,
                            &ranking->details, error));
    const array_use uses[] = {{ranking->top->positions.entries, true}, {ranking->details, true}};
    return array_walk(uses, LENGTH(uses), fill_rows, ranking, error);
}

weir_status weir_result_top(weir_result *result, uint64_t count, weir_result **top, uint64_t *among,
                            weir_error *error) {
    weir_context *context = result->arena.context;
    *top = NULL;
    TRY(result_enter(result, error));
    ranking ranking = {.arena.context = context, .wanted = MIN(count, result->info.rows)};
    weir_status status = rank(result, &ranking, error);
    array_shuffle_free(ranking.shuffle);
    array_free(ranking.sizes);
    merger_free(ranking.merger);
    arena_release(&ranking.arena);
    *top = ranking.top;
    if (status == WEIR_OK && result->info.kind == WEIR_GROUPS) {
        (*top)->values.entries = ranking.details;
    } else {
        if (status == WEIR_OK)
            status = result_select(*top, result, ranking.details, error);
        array_free(ranking.details);
    }
    if (among)
        *among = ranking.seen;
    return result_leave(context, top, status);
}
