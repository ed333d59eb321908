/* The best rows of a result. Workers pass candidates to a buffer of twice the wanted size; each
 * time it fills, the better half stays and sets the bar for the rest. If the budget has no room for
 * that, full buffers are sorted on disk. The rows within a limit are the best with all keys equal.
 */
#include "array_shuffle.h"
#include "context.h"
#include "fail.h"
#include "ids.h"
#include "merger.h"
#include "result.h"
#include "sort.h"
#include "team.h"

#include <float.h>
#include <math.h>

#define PIECE 8192         /* entries that a worker takes at a time: whole chunks */
#define LIST_BUFFER 262144 /* candidates, where there may be any number and there often are few */

typedef struct candidate {
    uint64_t key;    /* less for better */
    uint32_t detail; /* its index, or a group's size */
    uint32_t position;
} candidate;

typedef struct ranking {
    arena arena;
    const weir_result *result;
    entry_array *sizes;     /* of groups, by position */
    entry_array *positions; /* by index, if the store lacks them */
    array_shuffle *shuffle;
    uint64_t wanted, capacity;
    bool in_id_order;
    _Atomic uint64_t seen;

    pthread_mutex_t lock; /* guards the next three lines */
    uint64_t *candidates, *spare;
    uint64_t count;
    candidate bar;  /* those that are not better are not wanted */
    merger *merger; /* NULL if all that are wanted fit the buffer */

    weir_result *top;
    entry_array *details; /* in each of the top rows */
} ranking;

static weir_status keep_best(ranking *ranking, weir_error *error) {
    TRY(sort_records(ranking->arena.context, &ranking->candidates, &ranking->spare, ranking->count,
                     2, error));
    if (ranking->count > ranking->wanted) {
        ranking->count = ranking->wanted;
        memcpy(&ranking->bar, ranking->candidates + 2 * ranking->count, sizeof(candidate));
    }
    uint64_t count = ranking->count;
    ranking->count = ranking->merger ? 0 : count;
    return ranking->merger ? merger_add(ranking->merger, ranking->candidates, count, error)
                           : WEIR_OK;
}

/* Says whether a value is ranked at all. Keys are ordered as the doubles are. */
TEMPLATE bool find_key(const weir_result *result, uint64_t value, uint64_t *key) {
    weir_kind kind = result->info.kind;
    double real = result_row(result, value).real;
    memcpy(key, &real, sizeof *key);
    *key = *key >> 63 ? ~*key : *key | UINT64_C(1) << 63;
    *key = kind == WEIR_SCORES ? ~*key : kind == WEIR_COUNTS || kind == WEIR_GROUPS ? ~value : *key;
    return kind == WEIR_GROUPS ? value > 0 : kind == WEIR_SCORES || real <= result->limit;
}

static bool is_untouched(const entry_array *array, uint64_t first, uint64_t end) {
    const uint8_t *marks = array->pages ? array->pages : (const uint8_t *)array->filled;
    uint64_t size = array->pages ? array->entry_bits / 8 : 1;
    uint64_t unit = array->pages ? ARRAY_PAGE : ARRAY_CHUNK;
    bool untouched = array->pages || array->has_blanks;
    for (uint64_t at = first * size / unit; untouched && at * unit < end * size; at++)
        untouched = !marks[at];
    return untouched;
}

/* Finds those of a piece that pass the bar. Only their positions are read. */
static weir_status rank_piece(ranking *ranking, uint32_t first, candidate bar, candidate *found,
                              uint32_t *kept, weir_error *error) {
    const weir_result *result = ranking->result;
    entry_array *array = ranking->sizes ? ranking->sizes : result->values.entries;
    uint32_t count = MIN(array->count - first, PIECE), seen = 0, near = 0, positions[PIECE];
    uint64_t values[PIECE], key = 0;
    if (is_untouched(array, first, first + count) &&
        !find_key(result, array->blank >> (64 - 8 * result->values.width), &key))
        return WEIR_OK;
    if (array->has_blanks)
        array_fill_blanks(array, first, count);
    TRY(column_read_entries(array, result->values.width, first, count, values, error));
    for (uint32_t i = 0; i < count; i++) {
        bool ranked = find_key(result, values[i], &key);
        found[near] = (candidate){key, ranking->sizes ? (uint32_t)values[i] : first + i, first + i};
        seen += ranked;
        near += ranked & (key <= bar.key);
    }
    ranking->seen += seen;
    first = near > 0 ? found->position : first;
    count = near > 0 && !ranking->sizes ? found[near - 1].position - first + 1 : 0;
    TRY(ranking->positions ? array_read(ranking->positions, first, count, positions, error)
                           : ids_read_positions(result->graph, first, count, positions, error));
    for (const candidate *next = found; next < found + near; next++) {
        uint32_t position = ranking->sizes ? next->position : positions[next->position - first];
        if (next->key < bar.key || position < bar.position)
            found[(*kept)++] =
                (candidate){ranking->in_id_order ? 0 : next->key, next->detail, position};
    }
    return WEIR_OK;
}

static weir_status rank_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)worker;
    ranking *ranking = data;
    candidate found[PIECE], bar = {UINT64_MAX, .position = WEIR_NONE};
    for (uint64_t first; (first = team_claim(team) * PIECE) < ranking->result->info.rows;) {
        uint32_t count = 0;
        TRY(team_check(team, error));
        TRY(rank_piece(ranking, (uint32_t)first, bar, found, &count, error));
        if (count == 0)
            continue;
        pthread_mutex_lock(&ranking->lock);
        memcpy(ranking->candidates + 2 * ranking->count, found, count * sizeof *found);
        ranking->count += count;
        weir_status status =
            ranking->count + PIECE > ranking->capacity ? keep_best(ranking, error) : WEIR_OK;
        ranking->count = status == WEIR_OK ? ranking->count : 0;
        bar = ranking->bar;
        pthread_mutex_unlock(&ranking->lock);
        TRY(status);
    }
    return WEIR_OK;
}

typedef struct members {
    uint32_t group, count;
} members;

static weir_status add_members(void *sizes, const shuffle_delivery *delivery, weir_error *error) {
    (void)error;
    const members *records = delivery->records;
    for (size_t i = 0; i < delivery->count; i++)
        __atomic_fetch_add((uint32_t *)sizes + records[i].group, records[i].count,
                           __ATOMIC_RELAXED);
    return WEIR_OK;
}

/* Large groups stay among the recent ones, so threads seldom meet at their sizes. */
static weir_status send_members(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const ranking *ranking = data;
    const entry_array *groups = ranking->result->values.entries;
    members recent[64] = {0}, done[1024];
    size_t count = 0;
    for (uint32_t group = 0; first < end; first++) {
        memcpy(&group, groups->bytes + first * (groups->entry_bits / 8), sizeof group);
        if (group >= groups->count)
            return column_refuse(group, error);
        members *same = &recent[group % LENGTH(recent)];
        if (same->group != group) {
            done[count++] = *same;
            *same = (members){group, 0};
        }
        same->count++;
        if (count == LENGTH(done)) {
            array_shuffle_send(ranking->shuffle, done, count);
            count = 0;
        }
    }
    array_shuffle_send(ranking->shuffle, done, count);
    array_shuffle_send(ranking->shuffle, recent, groups->count > 0 ? LENGTH(recent) : 0);
    return WEIR_OK;
}

static weir_status count_members(ranking *ranking, weir_error *error) {
    entry_array *groups = ranking->result->values.entries;
    array_complete(groups);
    TRY(array_create_to_fit(ranking->arena.context, groups->count, 32, &ranking->sizes, error));
    shuffle_options options = {sizeof(members),
                               {{ranking->sizes, true}},
                               add_members,
                               ranking->sizes->bytes,
                               .parallel = true};
    TRY(array_shuffle_create(&options, &ranking->shuffle, error));
    TRY(array_walk_parallel(&(array_use){groups, false}, 1, send_members, ranking, error));
    return array_shuffle_flush(ranking->shuffle, error);
}

static weir_status take_buffers(ranking *ranking, weir_error *error) {
    weir_context *context = ranking->arena.context;
    uint64_t fits =
        MAX(budget_spare(context, MERGER_BYTES) / (8 * sizeof(candidate)), 3 * (uint64_t)PIECE);
    ranking->capacity = MIN(2 * ranking->wanted + PIECE,
                            MIN(fits, ranking->in_id_order ? LIST_BUFFER : UINT32_MAX));
    if (ranking->capacity < 2 * ranking->wanted + PIECE)
        TRY(merger_create(context, NULL, 2, &ranking->merger, error));
    ranking->candidates = arena_take(&ranking->arena, ranking->capacity, sizeof(candidate));
    ranking->spare = arena_take(&ranking->arena, ranking->capacity, sizeof(candidate));
    return arena_check(&ranking->arena, error);
}

static weir_status fill_rows(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const ranking *ranking = data;
    uint32_t *positions = array_entries(ranking->top->positions.entries);
    uint8_t *details = ranking->details->bytes;
    size_t width = ranking->details->entry_bits / 8;
    while (first < end) {
        const uint64_t *words = ranking->candidates + (ranking->merger ? 0 : 2 * (size_t)first);
        size_t count = end - first;
        if (ranking->merger)
            TRY(merger_read(ranking->merger, ranking->candidates, MIN(count, ranking->capacity),
                            &count, error));
        for (; count > 0; count--, first++, words += 2) {
            positions[first] = (uint32_t)(words[1] >> 32);
            memcpy(details + first * width, &words[1], sizeof(uint32_t));
        }
    }
    return WEIR_OK;
}

static weir_status rank(weir_result *result, ranking *ranking, weir_error *error) {
    bool groups = result->info.kind == WEIR_GROUPS;
    if (groups)
        TRY(count_members(ranking, error));
    else if (!ids_have_positions(result->graph))
        TRY(ids_load_positions(result->graph, &ranking->positions, error));
    array_shuffle_free(ranking->shuffle);
    ranking->shuffle = NULL;
    TRY(take_buffers(ranking, error));
    TRY(team_run(ranking->arena.context,
                 array_workers(ranking->arena.context, result->info.rows / PIECE), rank_task,
                 ranking, error));
    TRY(keep_best(ranking, error));
    array_free(ranking->sizes);
    array_free(ranking->positions);
    ranking->sizes = ranking->positions = NULL;
    arena_drop(&ranking->arena, ranking->spare);

    weir_result_info info = {groups ? WEIR_COUNTS : result->info.kind,
                             MIN(ranking->seen, ranking->wanted), result->info.parents && !groups,
                             groups ? NULL : result->info.column,
                             .nearest = result->info.nearest && !groups};
    TRY(result_create_list(result->graph, info, &ranking->top, error));
    TRY(array_create_to_fit(ranking->arena.context, (uint32_t)info.rows, groups ? 64 : 32,
                            &ranking->details, error));
    const array_use uses[] = {{ranking->top->positions.entries, true}, {ranking->details, true}};
    return array_walk(uses, LENGTH(uses), fill_rows, ranking, error);
}

/* The caller frees `*list` even after a failure. */
static weir_status make_list(weir_result *result, uint64_t count, bool in_id_order,
                             weir_result **list, uint64_t *among, weir_error *error) {
    ranking ranking = {{.context = result->arena.context},
                       result,
                       .wanted = MIN(count, result->info.rows),
                       .in_id_order = in_id_order,
                       .bar = {UINT64_MAX, .position = WEIR_NONE}};
    weir_status status = rank(result, &ranking, error);
    array_shuffle_free(ranking.shuffle);
    array_free(ranking.sizes);
    array_free(ranking.positions);
    merger_free(ranking.merger);
    arena_release(&ranking.arena);
    *list = ranking.top;
    if (status == WEIR_OK && result->info.kind == WEIR_GROUPS) {
        (*list)->values.entries = ranking.details;
    } else {
        if (status == WEIR_OK)
            status = result_select(*list, result, ranking.details, error);
        array_free(ranking.details);
    }
    if (among)
        *among = ranking.seen;
    return status;
}

weir_status weir_result_top(weir_result *result, uint64_t count, weir_result **top, uint64_t *among,
                            weir_error *error) {
    *top = NULL;
    result = result->whole ? result->whole : result;
    TRY(result_enter(result, error));
    return result_leave(result->arena.context, top,
                        make_list(result, count, false, top, among, error));
}

weir_status result_keep_within(weir_result **result, double limit, weir_error *error) {
    weir_result *list = NULL;
    (*result)->limit = MIN(limit, DBL_MAX);
    weir_status status = make_list(*result, UINT64_MAX, true, &list, NULL, error);
    if (list) {
        list->whole = *result;
        *result = list;
    }
    return status;
}
