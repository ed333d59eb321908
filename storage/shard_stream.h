/* Streaming shards to workers. Each worker claims a few shards ahead and reads them while it
 * computes. Spare budget keeps some shards in a cache, and those are read only once. */
#ifndef WEIR_SHARD_STREAM_H
#define WEIR_SHARD_STREAM_H

#include "store.h"

typedef struct shard_table {
    const shard_entry *shards;
    const tile_entry *tiles;
    uint32_t count; /* of shards */
} shard_table;

uint64_t shard_table_bytes(const weir_graph *graph);

/* Loads the tables into `arena`, and checks that they describe the store's tiles exactly. */
weir_status shard_table_load(const weir_graph *graph, arena *arena, shard_table *table,
                             weir_error *error);

/* Some consecutive tiles of a shard, by their numbers in the table: perhaps none. */
typedef struct shard_request {
    uint32_t shard, first_tile, end_tile;
    uint32_t tag; /* for its visitor */
    bool again;   /* an earlier request of its cycle has these tiles */
} shard_request;

static inline shard_request shard_whole(const shard_table *table, uint32_t shard) {
    const shard_entry *entry = &table->shards[shard];
    return (shard_request){shard, entry->first_tile, .end_tile = entry->first_tile + entry->tiles};
}

/* Some of the file's bytes, from `offset`. */
typedef struct file_view {
    uint8_t *bytes;
    uint64_t offset;
} file_view;

static inline const uint8_t *view_bytes(file_view view, const extent *extent) {
    return view.bytes + (extent->offset - view.offset);
}

#define STREAM_SLACK 64

typedef struct loaded_shard {
    shard_request wanted;
    shard_request fresh; /* the tiles that were just read, and have passed their checksums */
    file_view arcs, weights;
    unsigned worker;
    bool cached; /* its bytes stay after the visit */
} loaded_shard;

typedef struct stream_options {
    bool weights;
    unsigned workers;
    uint64_t cache_bytes;
    /* For a stream that will see only some of the shards: the cache takes those that come first.
     * Otherwise it takes shards spread evenly, which keeps both the disk and the CPUs busy. */
    bool first_come;
    /* Unless NULL, the owner's memory for one worker's ring and then the cache, aligned for direct
     * I/O. Such a stream runs on the calling thread, apart from the team, in order of request. */
    uint8_t *memory;
} stream_options;

uint64_t shard_stream_ring_bytes(const weir_graph *graph, bool weights);

/* What a stream takes from the budget, besides its cache. */
uint64_t shard_stream_bytes(const weir_graph *graph, bool weights, unsigned workers);

/* A cache of this size holds every shard. */
uint64_t shard_stream_cache_bytes(const weir_graph *graph, bool weights);

typedef struct shard_stream shard_stream;

/* The caller frees `*opened` even after a failure. */
weir_status shard_stream_open(const weir_graph *graph, const shard_table *table,
                              stream_options options, shard_stream **opened, weir_error *error);
void shard_stream_free(shard_stream *stream);

/* STREAM_SLACK bytes behind any tile can be read. */
typedef weir_status shard_visitor(void *data, const loaded_shard *shard, weir_error *error);

typedef struct sweep {
    const shard_request *requests;
    uint32_t count; /* to visit now, each of a different shard */
    /* 0, or the length of `requests` when this sweep and all later ones go round them in order,
     * each from where the last stopped. Their reads can then start early. Such requests must cover
     * each shard, with its tiles in rising order. */
    uint32_t cycle;
    bool once; /* these shards will not be wanted again, so do not cache them */
    shard_visitor *visitor;
    void *data;
    const char *stage; /* progress runs from `progress` to `progress + share` */
    double progress, share;
} sweep;

/* Visits the requests on the stream's workers. Only shard_stream_free may follow a failure. */
weir_status shard_stream_sweep(shard_stream *stream, const sweep *sweep, weir_error *error);

#endif
