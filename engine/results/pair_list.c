/* Pairs on their way to a result. They are read in batches, and sorted so that those with an end in
 * common lie together. The answers wait in a second file, and then become the result's columns. */
#include "pair_list.h"

#include "context.h"
#include "fail.h"
#include "ids.h"
#include "result.h"
#include "sort.h"

#define AT_ONCE 1024
#define LEAST_BATCH 4096
#define MOST_BATCH 4194304

struct weir_pairs {
    arena arena;
    weir_graph *graph;
    file file;
    uint32_t count;
    uint64_t last[AT_ONCE][2]; /* not yet written */
};

weir_status pairs_start(weir_graph *graph, weir_pairs **pairs, weir_error *error) {
    TRY(arena_object(graph->context, sizeof **pairs, pairs, error));
    (*pairs)->graph = graph;
    return file_scratch(&(*pairs)->file, graph->context, NULL, error);
}

static weir_status write_last(const weir_pairs *pairs, uint32_t count, weir_error *error) {
    TRY(weir_check_cancelled(pairs->arena.context, error));
    return file_write(&pairs->file, (pairs->count - count) * sizeof *pairs->last, pairs->last,
                      count * sizeof *pairs->last, error);
}

weir_status pairs_add(weir_pairs *pairs, const uint64_t ids[2], weir_error *error) {
    if (pairs->count == WEIR_NONE - 1)
        return weir_fail(error, WEIR_BAD_INPUT, "there may be at most %u pairs", pairs->count);
    memcpy(pairs->last[pairs->count++ % AT_ONCE], ids, sizeof *pairs->last);
    return pairs->count % AT_ONCE ? WEIR_OK : write_last(pairs, AT_ONCE, error);
}

uint32_t pairs_count(const weir_pairs *pairs) {
    return pairs->count;
}

weir_status pairs_leave(weir_context *context, weir_pairs **pairs, weir_status status,
                        weir_error *error) {
    if (status == WEIR_OK)
        status = write_last(*pairs, (*pairs)->count % AT_ONCE, error);
    if (status != WEIR_OK) {
        weir_pairs_free(*pairs);
        *pairs = NULL;
    }
    return context_leave(context, status);
}

weir_status weir_pairs_create(weir_graph *graph, const uint64_t *sources, const uint64_t *targets,
                              size_t count, weir_pairs **pairs, weir_error *error) {
    *pairs = NULL;
    TRY(context_enter(graph->context, error));
    weir_status status = pairs_start(graph, pairs, error);
    for (size_t i = 0; i < count && status == WEIR_OK; i++)
        status = pairs_add(*pairs, (uint64_t[]){sources[i], targets[i]}, error);
    return pairs_leave(graph->context, pairs, status, error);
}

void weir_pairs_free(weir_pairs *pairs) {
    if (!pairs)
        return;
    file_close(&pairs->file);
    arena_release(&pairs->arena);
}

typedef struct pair_row {
    uint32_t positions[2], indexes[2];
    union {
        uint32_t sharers[2];
        double distance; /* later */
    };
} pair_row;

typedef struct solving {
    arena arena;
    const weir_pairs *pairs;
    weir_pair_batch batch;
    pair_row *rows;         /* in the list's order */
    uint64_t *keys, *spare; /* of two words; the second ends with the row */
    file answers;
    weir_result *result;
} solving;

/* How many sorted keys, from the one at `first`, begin alike. */
static uint32_t count_run(const solving *job, size_t first) {
    size_t end = first + 1;
    while (end < job->batch.count && job->keys[2 * end] == job->keys[2 * first])
        end++;
    return (uint32_t)(end - first);
}

static weir_status find_ends(solving *job, unsigned end, weir_error *error) {
    const size_t count = job->batch.count, size = sizeof *job->pairs->last;
    TRY(file_read(&job->pairs->file, job->batch.before * size, job->keys, count * size, error));
    for (size_t i = 0; i < count; i++) {
        job->keys[2 * i] = job->keys[2 * i + end];
        job->keys[2 * i + 1] = i;
    }
    TRY(sort_records(job->arena.context, &job->keys, &job->spare, count, 2, error));
    for (uint32_t i = 0, position = 0, index = 0; i < count;) {
        TRY(ids_find(job->pairs->graph, NULL, job->keys[2 * (size_t)i], &position, &index, error));
        for (uint32_t run = count_run(job, i), left = run; left > 0; left--, i++) {
            pair_row *row = &job->rows[job->keys[2 * (size_t)i + 1]];
            row->positions[end] = position;
            row->indexes[end] = index;
            row->sharers[end] = run;
        }
    }
    return WEIR_OK;
}

/* Each pair goes with those that share whichever of its ends is the commoner. */
static weir_status arrange(solving *job, weir_error *error) {
    TRY(find_ends(job, 0, error));
    TRY(find_ends(job, 1, error));
    for (size_t i = 0; i < job->batch.count; i++) {
        const pair_row *row = &job->rows[i];
        bool end = row->sharers[1] > row->sharers[0];
        job->keys[2 * i] = (uint64_t)end << 32 | row->indexes[end];
        job->keys[2 * i + 1] = (uint64_t)row->indexes[!end] << 32 | i;
    }
    TRY(sort_records(job->arena.context, &job->keys, &job->spare, job->batch.count, 2, error));
    for (size_t i = 0; i < job->batch.count;)
        for (uint32_t run = count_run(job, i), left = run; left > 0; left--, i++) {
            const uint32_t *ends = job->rows[(uint32_t)job->keys[2 * i + 1]].indexes;
            job->batch.pairs[i] =
                (weir_pair){{ends[0], ends[1]}, (uint32_t)(job->keys[2 * i] >> 32), run, NAN};
        }
    return WEIR_OK;
}

static weir_status answer_all(solving *job, uint64_t reserved, weir_pair_solver *solver, void *data,
                              weir_error *error) {
    weir_pair_batch *batch = &job->batch;
    const size_t key = 2 * sizeof *job->keys, each = sizeof(pair_row) + sizeof(weir_pair) + 2 * key;
    uint64_t fit = budget_spare(job->arena.context, reserved) / 4 / each;
    uint64_t room = MIN(batch->total, clamp(fit, LEAST_BATCH, MOST_BATCH));
    batch->pairs = arena_take(&job->arena, room, sizeof(weir_pair));
    job->rows = arena_take(&job->arena, room, sizeof(pair_row));
    job->keys = arena_take(&job->arena, room, key);
    job->spare = arena_take(&job->arena, room, key);
    TRY(arena_check(&job->arena, error));
    TRY(file_scratch(&job->answers, job->arena.context, NULL, error));
    for (; batch->before < batch->total; batch->before += batch->count) {
        batch->count = MIN(batch->total - batch->before, room);
        TRY(arrange(job, error));
        TRY(solver(data, *batch, error));
        for (size_t i = 0; i < batch->count; i++)
            job->rows[(uint32_t)job->keys[2 * i + 1]].distance = batch->pairs[i].distance;
        TRY(file_write(&job->answers, batch->before * sizeof(pair_row), job->rows,
                       batch->count * sizeof(pair_row), error));
    }
    return WEIR_OK;
}

static weir_status fill_columns(void *data, uint32_t first, uint32_t end, weir_error *error) {
    const solving *job = data;
    uint32_t *sources = array_entries(job->result->positions.entries);
    uint32_t *targets = array_entries(job->result->parents.entries);
    void *values = array_entries(job->result->values.entries);
    while (first < end) {
        pair_row rows[AT_ONCE];
        uint32_t count = MIN(end - first, AT_ONCE);
        TRY(weir_check_cancelled(job->arena.context, error));
        TRY(file_read(&job->answers, first * sizeof *rows, rows, count * sizeof *rows, error));
        for (const pair_row *row = rows; row < rows + count; row++, first++) {
            sources[first] = row->positions[0];
            targets[first] = row->positions[1];
            if (job->result->info.kind == WEIR_HOPS)
                ((uint32_t *)values)[first] = (uint32_t)fmax(fmin(row->distance, WEIR_NONE), 0);
            else
                ((double *)values)[first] = row->distance;
        }
    }
    return WEIR_OK;
}

static weir_status make_result(solving *job, weir_kind kind, weir_error *error) {
    weir_result_info info = {kind, job->batch.total, .parents = true, .pairs = true};
    TRY(result_create_list(job->pairs->graph, info, &job->result, error));
    weir_result *result = job->result;
    TRY(result_add_column(result, &result->parents, error));
    TRY(result_add_column(result, &result->values, error));
    const array_use uses[] = {{result->positions.entries, true},
                              {result->parents.entries, true},
                              {result->values.entries, true}};
    return array_walk(uses, LENGTH(uses), fill_columns, job, error);
}

weir_status weir_pairs_solve(weir_graph *graph, const weir_pairs *pairs, weir_kind kind,
                             uint64_t reserved, weir_pair_solver *solver, void *data,
                             weir_result **result, weir_error *error) {
    *result = NULL;
    if (pairs->graph != graph || (kind != WEIR_HOPS && kind != WEIR_DISTANCES))
        return weir_fail(error, WEIR_BAD_ARGUMENT,
                         "%s: pairs must be made for this graph, and get hops or distances",
                         graph->info.name);
    TRY(context_enter(graph->context, error));
    solving job = {{.context = graph->context}, pairs, .batch.total = pairs->count};
    weir_status status = answer_all(&job, reserved, solver, data, error);
    arena_release(&job.arena);
    if (status == WEIR_OK)
        status = make_result(&job, kind, error);
    file_close(&job.answers);
    *result = job.result;
    return result_leave(graph->context, result, status);
}
