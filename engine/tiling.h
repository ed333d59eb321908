/* Which tiles a dense round takes, and in what order.
 *
 * It goes through the shards several times, each sweep for one *band* of source ranges. The band's
 * messages then stay in the processor's cache for the whole sweep, which makes a pass over a large
 * skewed graph about twice as fast as taking each shard whole. It also lets a search skip the later
 * tiles of a shard that the hot sources have settled. Where the inboxes do not fit, in the budget
 * or on a device, it does all that for one *window* of shards at a time. Each row meets its tiles
 * in stored order whatever the bands and windows are, so they never change a result. */
#ifndef WEIR_TILING_H
#define WEIR_TILING_H

#include "flow.h"
#include "tiles.h"

/* Consecutive shards, bands, ranges or vertices. */
typedef struct interval {
    uint32_t first, end;
} interval;

typedef struct tiling {
    const flow *flow;
    shard_table table;
    uint64_t window_rows; /* the most that the pager can hold; its owner sets this */
    interval *bands;      /* of ranges */
    uint32_t band_count;
    bool *active_ranges;    /* those that have messages to send */
    uint32_t *settled_rows; /* how many of each shard's first rows need no more messages */
    uint8_t *partials;      /* an inbox for each shard, used by those that continue a row */
    struct range_load {
        uint64_t arcs, tiles;
    } * loads;
} tiling;

uint64_t tiling_bytes(const flow *flow);

/* No band has more than `band_vertices`, unless it is one range. */
weir_status tiling_load(tiling *tiling, const flow *flow, uint64_t band_vertices, arena *arena,
                        weir_error *error);

/* Finds the ranges that the frontier has vertices in. */
void tiling_start_round(tiling *tiling);

/* Learns which of these shards need no more messages. Their inboxes must be held. */
weir_status tiling_settle(tiling *tiling, interval shards, weir_error *error);

/* The tiles of a shard, in these bands, that have something to do: perhaps none. */
shard_request tiling_request(const tiling *tiling, uint32_t shard, interval bands);

/* Lists those for each of the shards that has any, unless `requests` is NULL, and counts them. */
uint32_t tiling_requests(const tiling *tiling, interval shards, interval bands,
                         shard_request *requests);

/* What there is to read for a request. */
uint64_t tiling_request_bytes(const tiling *tiling, shard_request request);

/* The first of the shards, as many as have at most `most_rows` rows: at least one. */
interval tiling_window(const tiling *tiling, interval shards, uint64_t most_rows);

static inline interval tiling_next_window(const tiling *tiling, interval window) {
    return tiling_window(tiling, (interval){window.end, tiling->table.count}, tiling->window_rows);
}

/* The inboxes that some shards own, and the messages that a band reads. */
interval tiling_rows(const tiling *tiling, interval shards);
interval tiling_sources(const tiling *tiling, uint32_t band);

/* Another worker may own such a shard's row, so it has a partial inbox of its own. */
static inline bool tiling_continues(const tiling *tiling, uint32_t shard) {
    const shard_entry *shards = tiling->table.shards;
    return shard > 0 && shards[shard].first_row == shards[shard - 1].first_row;
}

/* Whether a shard is one of several of a row. */
static inline bool tiling_is_part(const tiling *tiling, uint32_t shard) {
    return tiling_continues(tiling, shard) ||
           (shard + 1 < tiling->table.count && tiling_continues(tiling, shard + 1));
}

/* The tiles that may have arcs from a shard's own rows. A part has none. */
shard_request tiling_own_tiles(const tiling *tiling, uint32_t shard);

/* Pulls those of a loaded shard's tiles that the job has sources in. */
void tiling_pull(const tiling *tiling, const loaded_shard *shard, const edge_job *job,
                 uint32_t first_row);

/* Adds a shard's partial inbox to a row, and empties it. */
void tiling_join_part(tiling *tiling, const edge_job *job, uint32_t shard, uint32_t row);

/* Likewise, in order, for each of these shards that continues a row. */
void tiling_join(tiling *tiling, interval shards);

#endif
