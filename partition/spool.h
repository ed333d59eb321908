/* The edges and vertices as they were given, waiting on disk in blocks until all ids are known.
 * Their order is not kept, since a store does not depend on it. */
#ifndef WEIR_SPOOL_H
#define WEIR_SPOOL_H

#include "names.h"
#include "shuffle.h"
#include "team.h"
#include "weights.h"

#define BATCH_EDGES 16384

/* Up to BATCH_EDGES edges, or vertices, whose ids are then in `sources`. Fill it with spool_put and
 * spool_put_named. A tight loop may also fill the arrays itself, while the batch is not `named`. */
typedef struct edge_batch {
    uint32_t count;
    bool vertices_only;
    bool weighted; /* if not, `weights` means nothing */
    bool named;    /* its ids are text; it stays so when it is emptied */
    uint32_t name_bytes;
    uint64_t
        first; /* the filler's own number for its first entry, which moves on as it is written */
    /* A named batch has here where each name lies in `packed`, for batch_name. */
    uint64_t sources[BATCH_EDGES], targets[BATCH_EDGES];
    double weights[BATCH_EDGES];
    _Alignas(8) uint8_t packed[64 + BATCH_EDGES * 32]; /* the spool's own working space */
} edge_batch;

static inline text_span batch_name(const edge_batch *batch, uint64_t end) {
    const char *start = (const char *)batch->packed + (uint32_t)end;
    return (text_span){start, start + (end >> 32)};
}

static inline void batch_relabel(edge_batch *batch, const uint32_t *labels) {
    for (size_t i = 0, count = batch->count; i < count; i++) {
        batch->sources[i] = labels[batch->sources[i]];
        batch->targets[i] = labels[batch->targets[i]];
    }
}

typedef struct spool {
    shuffle shuffle;
    shuffle *shared; /* if it is set, the spool is one of its bins, and is not closed */
    shuffle_link bin;
    uint64_t origin; /* taken from every numeric id in a replay */
    bool last_use;   /* the next replay gives the disk back as it goes */

    pthread_rwlock_t reading;
    pthread_mutex_t lock; /* guards the rest */
    uint64_t bytes, blocks, edges, ids;
    uint64_t least_id, greatest_id;
    bool named, weighted; /* some batch was */
    weight_type widest;   /* of the batches' types */
    bool beyond_floats;   /* some integer weight is not exact in one */
} spool;

/* The narrowest type that holds all the weights, however they were batched. */
static inline weight_type spool_weight_type(const spool *spool) {
    return spool->widest == WEIGHTS_F32 && spool->beyond_floats ? WEIGHTS_F64 : spool->widest;
}

/* Makes it as though no batch had had weights. */
static inline void spool_drop_weights(spool *spool) {
    spool->weighted = spool->beyond_floats = false;
    spool->widest = WEIGHTS_ONE;
}

weir_status spool_open(spool *spool, weir_context *context, const char *folder, weir_error *error);
void spool_close(spool *spool);

static inline spool spool_within(shuffle *shared) {
    return (spool){.shared = shared, .last_use = true};
}

/* Closes `old` and puts `fresh` in its place. */
void spool_replace(spool *old, spool *fresh);

/* Both add an edge to a batch, or with `vertices_only` its source, and write the batch out as
 * needed. They can be mixed freely. A name has 1 to WEIR_MAX_NAME bytes, none of them NUL. */
weir_status spool_put(spool *spool, edge_batch *batch, weir_arc edge, weir_error *error);
weir_status spool_put_named(spool *spool, edge_batch *batch, text_span source, text_span target,
                            double weight, weir_error *error);

/* Writes a batch out and sets its count to 0. Any thread may call it. */
weir_status spool_add(spool *spool, edge_batch *batch, weir_error *error);

/* Reads the batch at `*next`, or for NULL passes it. That starts at the spool's bin, moves on to
 * older batches, and may be shared by threads. Each batch has weights if any had. */
weir_status spool_read(spool *spool, shuffle_link *next, edge_batch *batch, weir_error *error);

/* The batch is the visitor's to change. */
typedef weir_status spool_visitor(void *data, unsigned worker, edge_batch *batch,
                                  weir_error *error);

typedef struct replay {
    const char *stage;
    spool_visitor *visitor;
    void *data;
    const entry_array *labels; /* in memory; if it is set, each end is replaced by its entry */
    spool *fresh;              /* if it is set, takes each batch after the visitor */
    uint64_t skips;            /* batches that are passed over after each that is visited */
    unsigned workers;          /* by default, as many as the budget has an edge_batch for */
    bool vertices;             /* batches of vertices are visited too */
} replay;

weir_status spool_replay(spool *spool, replay replay, weir_error *error);

/* How many workers the spare budget allows a replay whose visitor needs `each` bytes a worker. */
unsigned spool_workers(spool *spool, uint64_t each);

/* Replaces the spool with what a replay makes of it. */
weir_status spool_rewrite(spool *spool, const char *folder, replay replay, weir_error *error);

#endif
