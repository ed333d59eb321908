/* The dense step on the CPU. The vertices are cut into *blocks*: a shard's rows, or a run of rows
 * that no shard has. A worker calls the kernels for a block as soon as its inboxes are complete, so
 * those need no array.
 *
 * Where arcs are short, a worker takes each shard whole. Otherwise, or if the messages are paged,
 * the step is *banded*: it sweeps a window of blocks once for each band, and once more to finish
 * them. Every step makes the same requests, so the stream reads ahead from one to the next. */
#include "dense.h"

#include "fail.h"
#include "tiling.h"

#define VISITED_AT_ONCE 2048

typedef struct block {
    interval rows, shards; /* none, one, or the several of a single row */
    weir_tally tallies[2];
} block;

struct dense {
    arena arena;
    const flow *flow;
    tiling tiling;
    block *blocks;
    uint32_t block_count;
    shard_request *requests; /* a tag is 1 + the block that is then finished, or 0 */
    uint32_t cycle;
    shard_stream *stream; /* NULL while the requests are being listed */
    uint8_t *window;      /* the inboxes of a banded step, */
    uint32_t first_row;   /* from this row */
    uint8_t *scratch;     /* for each worker, the inboxes and the changes of a block */

    const weir_dense_work *work;
    edge_job job;
    uint32_t swept; /* requests */
};

static uint64_t scratch_bytes(const flow *flow) {
    return round_up((MIN(flow->graph->header.vertices, SHARD_ROWS) + 1) * flow->kernels.size, 64);
}

static uint64_t take_buffers(dense *dense, const flow *flow, const task_plan *plan, arena *arena) {
    const weir_graph *graph = flow->graph;
    uint64_t blocks = 2 * graph->info.shards + graph->header.vertices / SHARD_ROWS + 1;
    uint64_t tiles = store_bytes(graph, SECTION_TILE_TABLE) / sizeof(tile_entry);
    const arena_part parts[] = {
        {&dense->blocks, blocks * sizeof *dense->blocks},
        {&dense->requests, (tiles + blocks) * sizeof *dense->requests},
        {&dense->window, plan->window_rows * flow->kernels.size},
        {&dense->scratch, (flow->given.changes ? 2 : 1) * scratch_bytes(flow) * plan->workers}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t dense_bytes(const flow *flow, const task_plan *plan) {
    dense dense;
    return sizeof dense + take_buffers(&dense, flow, plan, NULL) + tiling_bytes(flow) +
           shard_stream_bytes(flow->graph, flow->weights, plan->workers);
}

static void cut_blocks(dense *dense) {
    const shard_table *table = &dense->tiling.table;
    uint32_t vertices = dense->flow->graph->header.vertices;
    for (uint32_t row = 0, shard = 0; row < vertices;) {
        block *next = &dense->blocks[dense->block_count++];
        uint32_t gap = (shard < table->count ? table->shards[shard].first_row : vertices) - row;
        next->rows =
            (interval){row, row + (gap ? MIN(gap, SHARD_ROWS) : table->shards[shard].rows)};
        next->shards.first = shard;
        while (shard < table->count && table->shards[shard].first_row == row)
            shard++;
        next->shards.end = shard;
        row = next->rows.end;
    }
}

/* From a block up to `end`, as many as have at most `rows` rows: at least one. */
static interval some_blocks(const dense *dense, uint32_t first, uint32_t end, uint64_t rows) {
    interval some = {first, first + 1};
    while (some.end < end &&
           dense->blocks[some.end].rows.end - dense->blocks[first].rows.first <= rows)
        some.end++;
    return some;
}

static void call_kernel(const dense *dense, const weir_vertex_work *work, interval rows,
                        unsigned worker, uint8_t *inbox, uint8_t *changes, weir_tally *tally) {
    const flow *flow = dense->flow;
    uint32_t *indexes = flow->task->members + worker * WORKER_MEMBERS;
    weir_visits visits = task_visits(flow->task, work, indexes);
    for (size_t i = 0; i < WEIR_STEP_ARRAYS; i++) {
        uint8_t *own = work->arrays[i] == flow->given.inbox ? inbox : changes;
        if (work->arrays[i] && !flow->task->arrays[work->arrays[i]]) {
            visits.arrays[i] = (char *)own - rows.first * flow->kernels.size;
            visits.sizes[i] = flow->kernels.size;
        }
    }
    *tally = (weir_tally){0};
    for (uint32_t first = rows.first, count = 0; first < rows.end; first += count) {
        visits.count = count = MIN(rows.end - first, VISITED_AT_ONCE);
        vertex_set_list(NULL, first, first + count, indexes);
        work->kernel->host(&visits);
        tally->count += visits.count;
    }
    memcpy(tally->sums, visits.visit.sums, sizeof tally->sums);
    tally->least = visits.visit.least;
}

static void finish_block(dense *dense, block *block, const loaded_shard *shard, uint8_t *inbox,
                         uint8_t *changes) {
    const flow *flow = dense->flow;
    const weir_dense_work *work = dense->work;
    uint32_t rows = block->rows.end - block->rows.first;
    size_t size = flow->kernels.size;
    edge_job job = dense->job;
    job.inbox = inbox;
    for (uint32_t part = block->shards.first;
         part < block->shards.end && tiling_is_part(&dense->tiling, part); part++)
        tiling_join_part(&dense->tiling, &job, part, 0);
    if (work->blanks)
        task_blank(flow->task, flow_other_messages(flow), block->rows.first, rows);
    if (flow->given.changes)
        memset(changes, 0, (rows + 1) * size);
    call_kernel(dense, &work->first, block->rows, shard->worker, inbox, changes,
                &block->tallies[0]);
    if (work->again.kernel) {
        job.messages = changes;
        job.origin = block->rows.first;
        job.vertices = rows;
        tiling_pull(&dense->tiling, shard, &job, 0);
        call_kernel(dense, &work->again, block->rows, shard->worker, inbox, changes,
                    &block->tallies[1]);
    }
    memset(inbox, 0, rows * size);
}

/* A block's own messages are wanted in no order, and reach the processor's cache faster in order.
 * It drops most prefetches that come so fast, so these are loads. */
static void warm(const flow *flow, interval rows) {
    const volatile uint8_t *end = task_entry(flow->task, flow->messages, rows.end);
    for (const volatile uint8_t *line = task_entry(flow->task, flow->messages, rows.first);
         line < end; line += 64)
        (void)*line;
}

static weir_status visit(void *data, const loaded_shard *shard, weir_error *error) {
    dense *dense = data;
    const flow *flow = dense->flow;
    const tiling *tiling = &dense->tiling;
    bool banded = flow->task->plan.window_rows > 0;
    uint32_t number = shard->wanted.shard, tag = shard->wanted.tag;
    uint32_t row = tag ? dense->blocks[tag - 1].rows.first : tiling->table.shards[number].first_row;
    uint8_t *own =
        dense->scratch + scratch_bytes(flow) * (flow->given.changes ? 2 : 1) * shard->worker;
    edge_job job = dense->job;
    job.inbox = !tag && tiling_is_part(tiling, number)
                    ? tiling->partials + number * flow->kernels.size
                : banded ? dense->window + (row - dense->first_row) * flow->kernels.size
                         : own;
    TRY(tiles_check(flow->graph, &tiling->table, shard, error));
    if (tag && !banded)
        warm(flow, dense->blocks[tag - 1].rows);
    if (!shard->wanted.again)
        tiling_pull(tiling, shard, &job, 0);
    if (tag)
        finish_block(dense, &dense->blocks[tag - 1], shard, job.inbox, own + scratch_bytes(flow));
    return WEIR_OK;
}

/* Holds some entries, and visits the next `count` requests. */
static weir_status sweep_on(dense *dense, uint32_t count, task_access access, interval held,
                            weir_error *error) {
    const weir_task *task = dense->flow->task;
    sweep sweep = {dense->requests,  count,         dense->cycle,
                   .visitor = visit, .data = dense, .stage = task->job->name};
    dense->swept += count;
    if (!dense->stream || count == 0)
        return WEIR_OK;
    sweep.share = task->round_share * count / dense->cycle;
    sweep.progress = task->progress + task->round_share * (dense->swept - count) / dense->cycle;
    task_want(task, access, held.first, held.end - held.first);
    task_want(task, (task_access){SLOT_BIT(dense->flow->messages), 0}, task->graph->header.vertices,
              1);
    TRY(pager_hold(task->pager, error));
    return shard_stream_sweep(dense->stream, &sweep, error);
}

/* Where they are not banded, only the shards of a single row come before their block. */
static weir_status sweep_band(dense *dense, interval shards, uint32_t band, weir_error *error) {
    const tiling *tiling = &dense->tiling;
    uint32_t count = 0;
    for (uint32_t shard = shards.first; shard < shards.end; shard++)
        if (dense->flow->task->plan.window_rows > 0 || tiling_is_part(tiling, shard))
            count +=
                tiling_requests(tiling, (interval){shard, shard + 1}, (interval){band, band + 1},
                                dense->stream ? NULL : dense->requests + dense->swept + count);
    return sweep_on(dense, count, (task_access){SLOT_BIT(dense->flow->messages), 0},
                    tiling_sources(tiling, band), error);
}

static weir_status sweep_blocks(dense *dense, interval blocks, task_access access,
                                weir_error *error) {
    const tiling *tiling = &dense->tiling;
    bool banded = dense->flow->task->plan.window_rows > 0;
    for (uint32_t number = blocks.first; number < blocks.end && !dense->stream; number++) {
        interval shards = dense->blocks[number].shards;
        shard_request request = {0};
        if (shards.end - shards.first == 1 && (!banded || dense->flow->given.changes))
            request = banded ? tiling_own_tiles(tiling, shards.first)
                             : shard_whole(&tiling->table, shards.first);
        request.tag = number + 1;
        request.again = banded;
        dense->requests[dense->swept + number - blocks.first] = request;
    }
    interval rows = {dense->blocks[blocks.first].rows.first,
                     dense->blocks[blocks.end - 1].rows.end};
    return sweep_on(dense, blocks.end - blocks.first, access, rows, error);
}

static uint64_t step_bits(const task_plan *plan) {
    return 8 * (pager_step_room(plan->pager_bytes) - TASK_RAGGED_BYTES);
}

static weir_status sweep_all(dense *dense, task_access access, weir_error *error) {
    const task_plan *plan = &dense->flow->task->plan;
    uint64_t bits = 0;
    for (unsigned slot = 1; slot < SLOT_STAGED; slot++)
        bits += plan_paged_bits(plan, slot);
    uint64_t held_rows = bits ? step_bits(plan) / bits : UINT32_MAX;
    dense->swept = 0;
    for (interval window = {0}; window.end < dense->block_count;) {
        window = some_blocks(dense, window.end, dense->block_count,
                             plan->window_rows ? plan->window_rows : UINT32_MAX);
        dense->first_row = dense->blocks[window.first].rows.first;
        interval shards = {dense->blocks[window.first].shards.first,
                           dense->blocks[window.end - 1].shards.end};
        for (uint32_t band = 0; band < dense->tiling.band_count; band++)
            TRY(sweep_band(dense, shards, band, error));
        for (interval part = {0, window.first}; part.end < window.end;) {
            part = some_blocks(dense, part.end, window.end, held_rows);
            TRY(sweep_blocks(dense, part, access, error));
        }
    }
    return WEIR_OK;
}

static weir_status create(const flow *flow, dense **created, weir_error *error) {
    const weir_task *task = flow->task;
    TRY(arena_object(task->arena.context, sizeof **created, created, error));
    dense *dense = *created;
    dense->flow = flow;
    take_buffers(dense, flow, &task->plan, &dense->arena);
    uint64_t band_vertices = task_is_paged(task, flow->messages)
                                 ? step_bits(&task->plan) / 8 / flow->kernels.size
                                 : UINT32_MAX;
    TRY(tiling_load(&dense->tiling, flow, band_vertices, &dense->arena, error));
    cut_blocks(dense);
    TRY(sweep_all(dense, (task_access){0}, error));
    dense->cycle = dense->swept;
    stream_options options = {flow->weights, task->plan.workers,
                              .cache_bytes = task->plan.shard_cache_bytes};
    return shard_stream_open(flow->graph, &dense->tiling.table, options, &dense->stream, error);
}

void dense_free(dense *dense) {
    if (!dense)
        return;
    shard_stream_free(dense->stream);
    arena_release(&dense->arena);
}

weir_status dense_step(flow *flow, const weir_dense_work *work, weir_tally tallies[2],
                       weir_error *error) {
    weir_task *task = flow->task;
    task_access access = task_work_access(&work->first), more = task_work_access(&work->again);
    access = (task_access){access.reads | more.reads, access.writes | more.writes};
    access.writes |= work->blanks ? SLOT_BIT(flow_other_messages(flow)) : 0;
    TRY(flow->dense ? WEIR_OK : create(flow, &flow->dense, error));
    TRY(task_fill(task, access.reads | access.writes | SLOT_BIT(flow->messages), error));
    if (work->blanks && task_is_paged(task, flow->messages))
        pager_discard(task->pager, task->arrays[flow_other_messages(flow)]);
    dense *dense = flow->dense;
    dense->work = work;
    dense->job = (edge_job){
        decoder_for(task->arena.context->options.simd), task->graph->header.vertices,
        .messages = task->arrays[flow->messages]->bytes, .near = task->plan.window_rows == 0};
    TRY(sweep_all(dense, access, error));
    for (size_t call = 0; call < (work->again.kernel ? 2 : 1); call++) {
        tallies[call] = (weir_tally){.least = __builtin_inf()};
        for (const block *block = dense->blocks; block < dense->blocks + dense->block_count;
             block++)
            tally_add(&tallies[call], &block->tallies[call]);
    }
    task->arena.context->pull_rounds++;
    return WEIR_OK;
}
