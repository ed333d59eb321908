/* Choosing bands, windows and the tiles worth reading. */
#include "tiling.h"

#include "fail.h"
#include "team.h"

#define USUAL_BANDS 32 /* at most, where memory does not call for more */

static uint32_t ranges_of(const flow *flow) {
    return range_count(flow->graph->header.vertices, flow->graph->header.range_shift);
}

static uint64_t take_arrays(tiling *tiling, const flow *flow, arena *arena) {
    uint64_t shards = flow->graph->info.shards;
    const arena_part parts[] = {{&tiling->bands, ranges_of(flow) * sizeof *tiling->bands},
                                {&tiling->active_ranges, ranges_of(flow)},
                                {&tiling->loads, ranges_of(flow) * sizeof *tiling->loads},
                                {&tiling->settled_rows, shards * sizeof *tiling->settled_rows},
                                {&tiling->partials, shards * flow->kernels.size}};
    return arena_take_parts(arena, parts, LENGTH(parts));
}

uint64_t tiling_bytes(const flow *flow) {
    tiling tiling;
    return take_arrays(&tiling, flow, NULL) + shard_table_bytes(flow->graph);
}

static void weigh_ranges(tiling *tiling) {
    const shard_table *table = &tiling->table;
    for (uint32_t shard = 0; shard < table->count; shard++) {
        shard_request whole = shard_whole(table, shard);
        for (uint32_t i = whole.first_tile; i < whole.end_tile; i++) {
            tiling->loads[table->tiles[i].range].arcs += table->tiles[i].arc_count;
            tiling->loads[table->tiles[i].range].tiles++;
        }
    }
}

/* A band takes ranges until it has enough arcs to repay a sweep and enough tiles to share out. */
static void choose_bands(tiling *tiling, uint64_t band_vertices) {
    const store_header *header = &tiling->flow->graph->header;
    struct range_load load = {0};
    interval *band = tiling->bands;
    for (uint32_t range = 0; range < ranges_of(tiling->flow); range++) {
        uint64_t vertices = MIN(range_end(range, header->range_shift), header->vertices) -
                            range_start(band->first, header->range_shift);
        if ((!graph_is_local(tiling->flow->graph) && load.arcs > header->arcs / USUAL_BANDS &&
             load.tiles > tiling->table.count / 2) ||
            (range > 0 && vertices > band_vertices)) {
            (++band)->first = range;
            load = (struct range_load){0};
        }
        band->end = range + 1;
        load.arcs += tiling->loads[range].arcs;
        load.tiles += tiling->loads[range].tiles;
    }
    tiling->band_count = (uint32_t)(band - tiling->bands) + 1;
}

static void empty_partial(tiling *tiling, uint32_t shard) {
    const edge_kernels *kernels = &tiling->flow->kernels;
    memcpy(tiling->partials + shard * kernels->size, &kernels->identity, kernels->size);
}

weir_status tiling_load(tiling *tiling, const flow *flow, uint64_t band_vertices, arena *arena,
                        weir_error *error) {
    tiling->flow = flow;
    take_arrays(tiling, flow, arena);
    TRY(tiles_load_table(flow->graph, arena, &tiling->table, error));
    weigh_ranges(tiling);
    choose_bands(tiling, band_vertices);
    memset(tiling->active_ranges, true, ranges_of(flow));
    for (uint32_t shard = 0; shard < tiling->table.count; shard++)
        empty_partial(tiling, shard);
    return WEIR_OK;
}

void tiling_start_round(tiling *tiling) {
    const flow *flow = tiling->flow;
    const vertex_set *frontier = flow->from;
    memset(tiling->active_ranges, !frontier, ranges_of(flow));
    for (uint32_t span = 0; frontier && span < frontier->span_count; span++)
        if (frontier->spans[span])
            tiling->active_ranges[range_of(span * SPAN_VERTICES, flow->graph->header.range_shift)] =
                true;
}

typedef struct settling {
    tiling *tiling;
    interval shards;
} settling;

static weir_status settle_task(team *team, unsigned worker, void *data, weir_error *error) {
    (void)worker;
    const settling *job = data;
    const tiling *tiling = job->tiling;
    for (uint64_t shard; (shard = job->shards.first + team_claim(team)) < job->shards.end;) {
        const shard_entry *entry = &tiling->table.shards[shard];
        TRY(team_check(team, error));
        uint32_t settled = tiling->settled_rows[shard];
        while (settled < entry->rows &&
               !task_is_blank(tiling->flow->task, tiling->flow->given.inbox,
                              entry->first_row + settled))
            settled++;
        tiling->settled_rows[shard] = settled;
    }
    return WEIR_OK;
}

weir_status tiling_settle(tiling *tiling, interval shards, weir_error *error) {
    const flow *flow = tiling->flow;
    if (!flow->given.once)
        return WEIR_OK;
    return team_run(flow->task->arena.context,
                    (unsigned)clamp(shards.end - shards.first, 1, flow->task->plan.workers),
                    settle_task, &(settling){tiling, shards}, error);
}

static bool is_wanted(const tiling *tiling, uint32_t tile, interval bands) {
    uint32_t range = tiling->table.tiles[tile].range;
    return range >= tiling->bands[bands.first].first && range < tiling->bands[bands.end - 1].end &&
           tiling->active_ranges[range];
}

static bool has_sources(const tiling *tiling, uint32_t tile, uint32_t first, uint32_t count) {
    uint32_t range = tiling->table.tiles[tile].range;
    unsigned shift = tiling->flow->graph->header.range_shift;
    return range >= range_of(first, shift) && range <= range_of(first + count - 1, shift);
}

shard_request tiling_own_tiles(const tiling *tiling, uint32_t shard) {
    const shard_entry *entry = &tiling->table.shards[shard];
    shard_request all = shard_whole(&tiling->table, shard), own = {.shard = shard};
    for (uint32_t tile = all.first_tile; tile < all.end_tile && !tiling_is_part(tiling, shard);
         tile++)
        if (has_sources(tiling, tile, entry->first_row, entry->rows))
            own =
                (shard_request){shard, own.end_tile ? own.first_tile : tile, .end_tile = tile + 1};
    return own;
}

shard_request tiling_request(const tiling *tiling, uint32_t shard, interval bands) {
    shard_request request =
        tiling->flow->local ? tiling_own_tiles(tiling, shard) : shard_whole(&tiling->table, shard);
    if (tiling->settled_rows[shard] == tiling->table.shards[shard].rows)
        request.end_tile = request.first_tile;
    while (request.first_tile < request.end_tile && !is_wanted(tiling, request.first_tile, bands))
        request.first_tile++;
    while (request.first_tile < request.end_tile && !is_wanted(tiling, request.end_tile - 1, bands))
        request.end_tile--;
    return request;
}

uint32_t tiling_requests(const tiling *tiling, interval shards, interval bands,
                         shard_request *requests) {
    uint32_t count = 0;
    for (uint32_t shard = shards.first; shard < shards.end; shard++) {
        shard_request request = tiling_request(tiling, shard, bands);
        if (request.first_tile < request.end_tile && requests)
            requests[count] = request;
        count += request.first_tile < request.end_tile;
    }
    return count;
}

uint64_t tiling_request_bytes(const tiling *tiling, shard_request request) {
    const tile_entry *tiles = tiling->table.tiles;
    uint64_t bytes = 0;
    for (uint32_t i = request.first_tile; i < request.end_tile; i++)
        bytes += tiles[i].arcs.bytes + (tiling->flow->weights ? tiles[i].weights.bytes : 0);
    return bytes;
}

interval tiling_window(const tiling *tiling, interval shards, uint64_t most_rows) {
    const shard_entry *entries = tiling->table.shards;
    interval window = {shards.first, shards.first + 1};
    while (window.end < shards.end && entries[window.end].first_row + entries[window.end].rows -
                                              entries[window.first].first_row <=
                                          most_rows)
        window.end++;
    return window;
}

interval tiling_rows(const tiling *tiling, interval shards) {
    const shard_entry *last = &tiling->table.shards[shards.end - 1];
    return (interval){tiling->table.shards[shards.first].first_row +
                          tiling_continues(tiling, shards.first),
                      last->first_row + last->rows};
}

interval tiling_sources(const tiling *tiling, uint32_t band) {
    const store_header *header = &tiling->flow->graph->header;
    interval ranges = tiling->bands[band];
    return (interval){
        range_start(ranges.first, header->range_shift),
        (uint32_t)MIN(range_end(ranges.end - 1, header->range_shift), header->vertices)};
}

void tiling_pull(const tiling *tiling, const loaded_shard *shard, const edge_job *job,
                 uint32_t first_row) {
    const shard_table *table = &tiling->table;
    uint64_t arcs = 0;
    for (uint32_t i = shard->wanted.first_tile; i < shard->wanted.end_tile; i++) {
        if (!tiling->active_ranges[table->tiles[i].range] ||
            !has_sources(tiling, i, job->origin, job->vertices))
            continue;
        tile tile = tiles_open(table, shard, i, tiling->flow->weights);
        tiling->flow->kernels.pull(job, &tile, first_row);
        arcs += table->tiles[i].arc_count;
    }
    tiling->flow->task->arena.context->arcs += arcs;
}

void tiling_join_part(tiling *tiling, const edge_job *job, uint32_t shard, uint32_t row) {
    const edge_kernels *kernels = &tiling->flow->kernels;
    uint32_t record[3] = {row};
    memcpy(record + 1, tiling->partials + shard * kernels->size, kernels->size);
    kernels->receive(job, record, 1);
    empty_partial(tiling, shard);
}

void tiling_join(tiling *tiling, interval shards) {
    edge_job job = flow_edge_job(tiling->flow, true, 1);
    for (uint32_t shard = shards.first; shard < shards.end; shard++)
        if (tiling_continues(tiling, shard))
            tiling_join_part(tiling, &job, shard, tiling->table.shards[shard].first_row);
}
