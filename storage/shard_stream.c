/* The shard stream. Requests are numbered by tickets, which in a cycle run on into the next sweep,
 * so the disk keeps working between sweeps and while the rest of a round is done. */
#include "shard_stream.h"

#include "context.h"
#include "fail.h"
#include "prefetcher.h"
#include "team.h"

#define CLAIMS (PREFETCH_DEPTH / 2) /* the most requests a worker holds, cached ones included */

/* A worker's buffer is a ring of this many of the largest reads, and room for one to run over. */
#define RING_READS 2

typedef struct claim {
    uint64_t ticket;
    loaded_shard shard;
    unsigned reads;
    uint64_t ring_bytes;
} claim;

typedef struct reader {
    prefetcher *prefetcher;
    uint8_t *ring;
    uint64_t ring_next, ring_used;
    uint64_t first, end; /* claims */
    claim claims[CLAIMS];
} reader;

typedef struct cache_slot {
    uint8_t *bytes; /* NULL for a shard that is not cached */
    bool loaded;
} cache_slot;

struct shard_stream {
    arena arena;
    const weir_graph *graph;
    const shard_table *table;
    stream_options options;
    cache_slot *slots;
    uint8_t *cache;
    _Atomic uint64_t cache_used; /* under CACHE_FIRST_COME */
    reader *readers;

    const sweep *sweep;
    _Atomic uint64_t tickets;
    uint64_t first_ticket; /* of this sweep */
};

static uint64_t page_start(uint64_t offset) {
    return offset / PAGE_BYTES * PAGE_BYTES;
}

static uint64_t page_end(const extent *extent) {
    return round_up(extent->offset + extent->bytes, PAGE_BYTES);
}

static uint64_t largest_read(const weir_graph *graph, bool weights) {
    uint64_t largest = graph->header.largest_shard;
    largest += weights ? graph->header.largest_shard_weights : 0;
    return round_up(largest, PAGE_BYTES) + 5 * (uint64_t)PAGE_BYTES;
}

uint64_t shard_stream_ring_bytes(const weir_graph *graph, bool weights) {
    return (RING_READS + 1) * largest_read(graph, weights);
}

uint64_t shard_stream_bytes(const weir_graph *graph, bool weights, unsigned workers) {
    uint64_t ring = shard_stream_ring_bytes(graph, weights);
    return sizeof(shard_stream) + graph->info.shards * sizeof(cache_slot) +
           workers * (sizeof(reader) + ring + PREFETCHER_BYTES);
}

uint64_t shard_stream_cache_bytes(const weir_graph *graph, bool weights) {
    return (weights ? store_bytes(graph, SECTION_TILES) : graph->header.tile_bytes) +
           graph->info.shards * 5 * PAGE_BYTES;
}

/* Where some tiles of a shard lie in the file, in whole pages. */
typedef struct placement {
    uint64_t arcs, arcs_end, weights, weights_end;
    uint64_t bytes; /* in memory, with the slack */
} placement;

static placement place(const shard_stream *stream, shard_request request) {
    const tile_entry *first = &stream->table->tiles[request.first_tile];
    const tile_entry *last = &stream->table->tiles[request.end_tile - 1];
    placement at = {page_start(first->arcs.offset), page_end(&last->arcs), 0, 0, 0};
    if (stream->options.weights) {
        at.weights = page_start(first->weights.offset);
        at.weights_end = page_end(&last->weights);
    }
    at.bytes = round_up(last->arcs.offset + last->arcs.bytes + STREAM_SLACK, PAGE_BYTES) - at.arcs +
               (at.weights_end - at.weights);
    return at;
}

static uint64_t slot_bytes(const shard_stream *stream, uint32_t shard) {
    return place(stream, shard_whole(stream->table, shard)).bytes;
}

/* Gives shards their slots in `cache`, or with none only counts the bytes. */
static uint64_t settle(shard_stream *stream, uint8_t *cache) {
    uint32_t count = stream->table->count;
    uint64_t total = 0;
    for (uint32_t shard = 0; shard < count; shard++)
        total += slot_bytes(stream, shard);
    uint64_t room = stream->options.cache_bytes;
    if (stream->options.first_come)
        return MIN(room, total);
    uint64_t seen = 0;
    uint64_t used = 0;
    for (uint32_t shard = count; shard-- > 0;) {
        uint64_t bytes = slot_bytes(stream, shard);
        seen += bytes;
        bool due = room >= total ||
                   (double)used / (double)room < ((double)seen - (double)bytes / 2) / (double)total;
        if (!due || used + bytes > room)
            continue;
        if (cache)
            stream->slots[shard].bytes = cache + used;
        used += bytes;
    }
    return used;
}

weir_status shard_stream_open(const weir_graph *graph, const shard_table *table,
                              stream_options options, shard_stream **opened, weir_error *error) {
    TRY(arena_object(graph->context, sizeof **opened, opened, error));
    shard_stream *stream = *opened;
    arena *arena = &stream->arena;
    stream->graph = graph;
    stream->table = table;
    stream->options = options;
    stream->slots = arena_take(arena, table->count, sizeof(cache_slot));
    stream->readers = arena_take(arena, options.workers, sizeof(reader));
    uint64_t ring_bytes = shard_stream_ring_bytes(graph, options.weights);
    stream->cache =
        options.memory ? options.memory + ring_bytes : arena_take(arena, settle(stream, NULL), 1);
    TRY(arena_check(arena, error));
    settle(stream, stream->cache);
    for (reader *reader = stream->readers; reader < stream->readers + options.workers; reader++) {
        reader->ring = options.memory ? options.memory : arena_take(arena, ring_bytes, 1);
        TRY(arena_check(arena, error));
        TRY(prefetcher_create(graph->context, &reader->prefetcher, error));
    }
    return WEIR_OK;
}

void shard_stream_free(shard_stream *stream) {
    if (!stream)
        return;
    for (unsigned worker = 0; stream->readers && worker < stream->options.workers; worker++)
        prefetcher_free(stream->readers[worker].prefetcher);
    arena_release(&stream->arena);
}

static void add_read(const file *file, reader *reader, claim *claim, file_view view, uint64_t end) {
    if (end > view.offset) {
        prefetcher_read(reader->prefetcher, file, view.offset, view.bytes, end - view.offset);
        claim->reads++;
    }
}

/* A slot is filled whole. In a cycle its first request does that, whichever is claimed first. */
static bool fills_slot(shard_stream *stream, uint64_t ticket, shard_request wanted) {
    uint32_t cycle = stream->sweep->cycle;
    if (cycle)
        return ticket < cycle && !wanted.again &&
               wanted.first_tile == stream->table->shards[wanted.shard].first_tile;
    bool loaded = stream->slots[wanted.shard].loaded;
    stream->slots[wanted.shard].loaded = true;
    return !loaded;
}

static uint8_t *find_slot(shard_stream *stream, uint32_t shard) {
    cache_slot *slot = &stream->slots[shard];
    if (slot->bytes || !stream->options.first_come || stream->sweep->once)
        return slot->bytes;
    uint64_t bytes = slot_bytes(stream, shard);
    uint64_t used = stream->cache_used;
    while (!slot->bytes && used + bytes <= stream->options.cache_bytes)
        if (atomic_compare_exchange_weak(&stream->cache_used, &used, used + bytes))
            slot->bytes = stream->cache + used;
    return slot->bytes;
}

static void take(shard_stream *stream, reader *reader, uint64_t ticket, uint64_t ring_bytes) {
    const sweep *sweep = stream->sweep;
    shard_request wanted = sweep->requests[sweep->cycle ? ticket % sweep->cycle : ticket];
    claim *claim = &reader->claims[reader->end++ % CLAIMS];
    *claim = (struct claim){
        ticket, {wanted, .worker = (unsigned)(reader - stream->readers)}, .reads = 0};
    if (wanted.first_tile == wanted.end_tile)
        return;
    uint8_t *slot = find_slot(stream, wanted.shard);
    shard_request held = slot ? shard_whole(stream->table, wanted.shard) : wanted;
    placement at = place(stream, held);
    uint8_t *bytes = slot ? slot : reader->ring + reader->ring_next;
    claim->shard.arcs = (file_view){bytes, at.arcs};
    claim->shard.weights =
        (file_view){bytes + at.bytes - (at.weights_end - at.weights), at.weights};
    claim->shard.cached = slot != NULL;
    claim->ring_bytes = slot ? 0 : at.bytes;
    reader->ring_next = (reader->ring_next + claim->ring_bytes) % ring_bytes;
    reader->ring_used += claim->ring_bytes;
    if (slot && !fills_slot(stream, ticket, wanted))
        return;
    claim->shard.fresh = held;
    add_read(&stream->graph->file, reader, claim, claim->shard.arcs, at.arcs_end);
    add_read(&stream->graph->file, reader, claim, claim->shard.weights, at.weights_end);
}

static weir_status check_extent(const shard_stream *stream, file_view view, const extent *extent,
                                weir_error *error) {
    if (store_checksum(view_bytes(view, extent), extent->bytes, 0) == extent->checksum)
        return WEIR_OK;
    return store_damaged(stream->graph, "a tile fails its checksum", extent->offset, error);
}

static weir_status finish_reads(const shard_stream *stream, reader *reader, const claim *claim,
                                weir_error *error) {
    for (unsigned read = 0; read < claim->reads; read++)
        TRY(prefetcher_claim(reader->prefetcher, error));
    const loaded_shard *shard = &claim->shard;
    for (uint32_t number = shard->fresh.first_tile; number < shard->fresh.end_tile; number++) {
        const tile_entry *tile = &stream->table->tiles[number];
        TRY(check_extent(stream, shard->arcs, &tile->arcs, error));
        if (stream->options.weights)
            TRY(check_extent(stream, shard->weights, &tile->weights, error));
    }
    return WEIR_OK;
}

static weir_status sweep_task(team *team, unsigned worker, void *data, weir_error *error) {
    shard_stream *stream = data;
    const sweep *sweep = stream->sweep;
    reader *reader = &stream->readers[worker];
    uint64_t end_ticket = stream->first_ticket + sweep->count;
    uint64_t largest = largest_read(stream->graph, stream->options.weights);
    /* What one worker holds, no other can take at the sweep's end. */
    uint64_t most_claims = clamp(sweep->count / stream->options.workers / 4, 2, CLAIMS);
    for (;;) {
        while (reader->end - reader->first < most_claims &&
               reader->ring_used <= (RING_READS - 1) * largest) {
            uint64_t ticket = stream->tickets++;
            if (ticket >= end_ticket && !sweep->cycle)
                break;
            take(stream, reader, ticket, RING_READS * largest);
        }
        TRY(prefetcher_start(reader->prefetcher, error));
        const claim *claim = &reader->claims[reader->first % CLAIMS];
        if (reader->first == reader->end || claim->ticket >= end_ticket)
            return WEIR_OK;
        TRY(team ? team_check(team, error) : weir_check_cancelled(stream->arena.context, error));
        TRY(finish_reads(stream, reader, claim, error));
        TRY(sweep->visitor(sweep->data, &claim->shard, error));
        reader->first++;
        reader->ring_used -= claim->ring_bytes;
        double done = (double)(claim->ticket - stream->first_ticket) / sweep->count;
        if (worker == 0)
            TRY(weir_report_progress(stream->arena.context, sweep->stage,
                                     sweep->progress + sweep->share * done, error));
    }
}

weir_status shard_stream_sweep(shard_stream *stream, const sweep *sweep, weir_error *error) {
    if (sweep->count == 0)
        return WEIR_OK;
    stream->sweep = sweep;
    if (!sweep->cycle)
        stream->tickets = stream->first_ticket = 0;
    if (stream->options.memory)
        return sweep_task(NULL, 0, stream, error);
    TRY(team_run(stream->arena.context, stream->options.workers, sweep_task, stream, error));
    stream->first_ticket += sweep->count;
    stream->arena.context->shards += sweep->count;
    return WEIR_OK;
}
