/* Dense rounds, in the steps that the pager allows: a window of shards, and all the bands or, if
 * the messages are paged, one. */
#include "pull.h"

#include "context.h"
#include "crew.h"
#include "fail.h"

struct puller {
    arena arena;
    run *run;
    tiling tiling;
    uint64_t window_rows;
    edge_job job;
    shard_stream *stream;
    shard_request *requests;
    uint32_t cycle; /* a run on the CPU alone that never pushes repeats this many requests */
    uint64_t cache_bytes;
    crew *crew; /* if there are devices */
};

static uint64_t request_bytes(const weir_graph *graph) {
    return store_bytes(graph, SECTION_TILE_TABLE) / sizeof(tile_entry) * sizeof(shard_request);
}

uint64_t puller_bytes(const run *run, unsigned workers) {
    return sizeof(puller) + request_bytes(run->graph) + tiling_bytes(run) + crew_bytes(run) +
           shard_stream_bytes(run->graph, run->weights, workers);
}

static stretch all_shards(const puller *puller) {
    return (stretch){0, puller->tiling.table.count};
}

static stretch all_bands(const puller *puller) {
    return (stretch){0, puller->tiling.band_count};
}

static stretch window_from(const puller *puller, uint32_t first) {
    return tiling_window(&puller->tiling, (stretch){first, puller->tiling.table.count},
                         puller->window_rows);
}

/* Each window reads the messages again, so windows get all the room that a range leaves. */
static uint64_t divide_pager(puller *puller) {
    const run *run = puller->run;
    const store_header *header = &run->graph->header;
    uint64_t room = 8 * (pager_room(run->plan.pager_bytes) - RUN_RAGGED_BYTES);
    uint64_t row_bits = plan_row_bits(&run->plan);
    uint64_t message_bits = plan_paged_bits(&run->plan, RUN_MESSAGES);
    uint64_t range = MIN(UINT64_C(1) << header->range_shift, header->vertices);
    puller->window_rows = row_bits ? (room - range * message_bits) / row_bits : UINT32_MAX;
    return !message_bits ? UINT32_MAX : row_bits ? range : room / message_bits;
}

weir_status puller_create(run *run, puller **created, weir_error *error) {
    TRY(arena_object(run->arena.context, sizeof **created, created, error));
    puller *puller = *created;
    puller->run = run;
    puller->job = run_edge_job(run, run->plan.workers + (run->devices != NULL));
    puller->cache_bytes = run->plan.shard_cache_bytes;
    puller->requests = arena_take(&puller->arena, request_bytes(run->graph), 1);
    TRY(arena_check(&puller->arena, error));
    uint64_t band_vertices = divide_pager(puller);
    if (run->devices)
        TRY(crew_create(run, &band_vertices, &puller->crew, error));
    TRY(tiling_load(&puller->tiling, run, band_vertices, &puller->arena, error));
    if (run->devices)
        return crew_open(puller->crew, &puller->tiling, &puller->cache_bytes, error);
    for (stretch window = {0}; !run->pushes && window.end < puller->tiling.table.count;) {
        window = window_from(puller, window.end);
        for (uint32_t band = 0; band < puller->tiling.band_count; band++)
            puller->cycle += tiling_requests(&puller->tiling, window, (stretch){band, band + 1},
                                             puller->requests + puller->cycle);
    }
    return WEIR_OK;
}

void puller_free(puller *puller) {
    if (!puller)
        return;
    crew_free(puller->crew);
    shard_stream_free(puller->stream);
    arena_release(&puller->arena);
}

weir_status puller_cost(puller *puller, uint64_t *cost, weir_error *error) {
    tiling *tiling = &puller->tiling;
    tiling_start_round(tiling);
    if (!run_is_paged(puller->run, RUN_INBOX))
        TRY(tiling_settle(tiling, all_shards(puller), error));
    uint64_t bytes = 0;
    for (uint32_t shard = 0; shard < tiling->table.count; shard++)
        bytes += tiling_request_bytes(tiling, tiling_request(tiling, shard, all_bands(puller)));
    /* Once to read and once to decode. If rows settle early, so do most shards, and their later
     * tiles are never read. */
    *cost = puller->job.first_only ? bytes / 2 : 2 * bytes;
    return WEIR_OK;
}

static weir_status pull_shard(void *data, const loaded_shard *shard, weir_error *error) {
    puller *puller = data;
    const run *run = puller->run;
    const shard_table *table = &puller->tiling.table;
    edge_job job = puller->job;
    uint32_t number = shard->wanted.shard;
    uint32_t first_row = table->shards[number].first_row;
    if (tiling_continues(&puller->tiling, number)) {
        job.inbox = puller->tiling.partials + number * run->kernels.size;
        job.changed = NULL;
        first_row = 0;
    }
    TRY(tiles_check(run->graph, table, shard, error));
    uint64_t arcs = 0;
    for (uint32_t i = shard->wanted.first_tile; i < shard->wanted.end_tile; i++) {
        if (!puller->tiling.active_ranges[table->tiles[i].range])
            continue;
        tile tile = tiles_open(table, shard, i, run->weights);
        run->kernels.pull(&job, &tile, first_row);
        arcs += table->tiles[i].arc_count;
    }
    run->arena.context->arcs += arcs;
    return WEIR_OK;
}

static weir_status pull_on_cpu(void *data, stretch shards, stretch bands, weir_error *error) {
    puller *puller = data;
    const run *run = puller->run;
    tiling *tiling = &puller->tiling;
    /* What a search pulls a second time is the last shards, whose vertices have few arcs. */
    home_rule homes = puller->job.first_only ? HOMES_LAST : HOMES_SPREAD;
    stream_options options = {run->weights, run->plan.workers, puller->cache_bytes,
                              .homes = puller->crew ? HOMES_FIRST_COME : homes};
    if (!puller->stream)
        TRY(shard_stream_open(run->graph, &tiling->table, options, &puller->stream, error));
    double rounds = run->mark.round.expected_rounds;
    double per_shard = rounds > 0 ? 1 / rounds / tiling->table.count : 0;
    sweep sweep = {.requests = puller->requests,
                   .cycle = puller->cycle,
                   .visitor = pull_shard,
                   .data = puller,
                   .stage = run->program->name,
                   .share = per_shard * (shards.end - shards.first) / tiling->band_count};
    for (uint32_t band = bands.first; band < bands.end; band++) {
        TRY(tiling_settle(tiling, shards, error));
        sweep.count = tiling_requests(tiling, shards, (stretch){band, band + 1},
                                      puller->cycle ? NULL : puller->requests);
        sweep.progress = run_progress(run) + per_shard * shards.first + sweep.share * band;
        TRY(shard_stream_sweep(puller->stream, &sweep, error));
    }
    return WEIR_OK;
}

static weir_status hold_step(const puller *puller, stretch window, stretch bands,
                             weir_error *error) {
    const run *run = puller->run;
    stretch rows = tiling_rows(&puller->tiling, window);
    stretch sources = tiling_sources(&puller->tiling, bands.first);
    run_access messages = {ARRAY_BIT(RUN_MESSAGES), 0};
    run_want(run, (run_access){0, ARRAY_BIT(RUN_INBOX) | ARRAY_BIT(RUN_TOUCHED)}, rows.first,
             rows.end - rows.first);
    run_want(run, messages, sources.first, sources.end - sources.first);
    run_want(run, messages, run->graph->header.vertices, 1);
    return pager_hold(run->pager, error);
}

static weir_status pull_window(puller *puller, stretch window, weir_error *error) {
    uint32_t band_count = puller->tiling.band_count;
    uint32_t stride = run_is_paged(puller->run, RUN_MESSAGES) ? 1 : band_count;
    bool held = false;
    for (stretch bands = {0, stride}; bands.first < band_count; bands.first = bands.end++) {
        if (tiling_requests(&puller->tiling, window, bands, NULL) == 0)
            continue;
        TRY(hold_step(puller, window, bands, error));
        TRY(puller->crew ? crew_pull(puller->crew, window, bands, pull_on_cpu, puller, error)
                         : pull_on_cpu(puller, window, bands, error));
        held = true;
    }
    if (held && !puller->run->holder)
        tiling_join(&puller->tiling, window);
    return WEIR_OK;
}

weir_status puller_pull(puller *puller, weir_error *error) {
    for (stretch window = {0}; window.end < puller->tiling.table.count;) {
        window = window_from(puller, window.end);
        TRY(pull_window(puller, window, error));
    }
    puller->arena.context->pull_rounds++;
    return WEIR_OK;
}
