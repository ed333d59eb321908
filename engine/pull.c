/* A pull, in the parts that the pager allows: a window of shards, and all the bands or, if
 * the messages are paged, one. */
#include "pull.h"

#include "context.h"
#include "device_group.h"
#include "fail.h"

struct puller {
    arena arena;
    flow *flow;
    tiling tiling;
    device_group *group;
};

uint64_t puller_bytes(const flow *flow, unsigned workers) {
    return sizeof(puller) + tiling_bytes(flow) + group_bytes(flow, workers);
}

static interval all_shards(const puller *puller) {
    return (interval){0, puller->tiling.table.count};
}

static interval all_bands(const puller *puller) {
    return (interval){0, puller->tiling.band_count};
}

/* Each window reads the messages again, so windows get all the room that a range leaves. */
static uint64_t divide_pager(puller *puller) {
    const flow *flow = puller->flow;
    const store_header *header = &flow->graph->header;
    uint64_t room = 8 * (pager_room(flow->task->plan.pager_bytes) - TASK_RAGGED_BYTES);
    uint64_t row_bits = flow_row_bits(flow, &flow->task->plan);
    uint64_t message_bits = plan_paged_bits(&flow->task->plan, flow->messages);
    uint64_t range = MIN(UINT64_C(1) << header->range_shift, header->vertices);
    puller->tiling.window_rows = row_bits ? (room - range * message_bits) / row_bits : UINT32_MAX;
    return !message_bits ? UINT32_MAX : row_bits ? range : room / message_bits;
}

weir_status puller_create(flow *flow, puller **created, weir_error *error) {
    TRY(arena_object(flow->task->arena.context, sizeof **created, created, error));
    puller *puller = *created;
    puller->flow = flow;
    uint64_t band_vertices = divide_pager(puller);
    TRY(group_create(flow, &band_vertices, &puller->group, error));
    TRY(tiling_load(&puller->tiling, flow, band_vertices, &puller->arena, error));
    return group_open(puller->group, &puller->tiling, flow->task->plan.shard_cache_bytes, error);
}

void puller_free(puller *puller) {
    if (!puller)
        return;
    group_free(puller->group);
    arena_release(&puller->arena);
}

weir_status puller_cost(puller *puller, uint64_t *cost, weir_error *error) {
    tiling *tiling = &puller->tiling;
    tiling_start_round(tiling);
    if (!task_is_paged(puller->flow->task, puller->flow->given.inbox))
        TRY(tiling_settle(tiling, all_shards(puller), error));
    uint64_t bytes = 0;
    for (uint32_t shard = 0; shard < tiling->table.count; shard++)
        bytes += tiling_request_bytes(tiling, tiling_request(tiling, shard, all_bands(puller)));
    /* Once to read and once to decode. If rows settle early, so do most shards, and their later
     * tiles are never read. */
    *cost = puller->flow->given.once ? bytes / 2 : 2 * bytes;
    return WEIR_OK;
}

static weir_status hold_part(const puller *puller, interval window, interval bands,
                             weir_error *error) {
    const flow *flow = puller->flow;
    interval rows = tiling_rows(&puller->tiling, window);
    interval sources = tiling_sources(&puller->tiling, bands.first);
    task_access messages = {SLOT_BIT(flow->messages), 0};
    task_want(flow->task, flow_arrival(flow), rows.first, rows.end - rows.first);
    task_want(flow->task, messages, sources.first, sources.end - sources.first);
    task_want(flow->task, messages, flow->graph->header.vertices, 1);
    return pager_hold(flow->task->pager, error);
}

static weir_status pull_window(puller *puller, interval window, weir_error *error) {
    uint32_t band_count = puller->tiling.band_count;
    uint32_t stride = task_is_paged(puller->flow->task, puller->flow->messages) ? 1 : band_count;
    bool held = false;
    for (interval bands = {0, stride}; bands.first < band_count; bands.first = bands.end++) {
        if (tiling_requests(&puller->tiling, window, bands, NULL) == 0)
            continue;
        TRY(hold_part(puller, window, bands, error));
        TRY(group_pull(puller->group, window, bands, error));
        held = true;
    }
    if (held)
        tiling_join(&puller->tiling, window);
    return WEIR_OK;
}

weir_status puller_pull(puller *puller, weir_error *error) {
    for (interval window = {0}; window.end < puller->tiling.table.count;) {
        window = tiling_next_window(&puller->tiling, window);
        TRY(pull_window(puller, window, error));
    }
    puller->arena.context->pull_rounds++;
    return WEIR_OK;
}
