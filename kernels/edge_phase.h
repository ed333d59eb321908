/* The arithmetic of the edge phase, compiled for every message type, weight rule and reduction. */
#ifndef WEIR_EDGE_PHASE_H
#define WEIR_EDGE_PHASE_H

#include "decode.h"
#include "vertex_set.h"

typedef struct edge_job {
    decoder *decode;
    uint32_t vertices;
    const void *messages; /* the identity for a vertex that sends none, and at [vertices] */
    /* A pull may take only `vertices` sources from `origin`, whose messages then come first. If the
     * identity is not just behind those, it is `skipped` entries further on. */
    uint32_t origin, skipped;
    uint32_t source_mask; /* 0 if, in a push, all send the first message */
    bool sends_index;     /* or each its index */
    void *inbox;
    const vertex_set *changed; /* gets the vertices whose inbox changes; may be NULL */
    bool shared;               /* whether several threads are at work */
    bool near;                 /* the inboxes are in the processor's cache */
    bool first_only;           /* a row needs nothing more once it has any message */
    /* Unless NULL, a push owns the spans of its sources. It appends here, as `post` would, the
     * messages that would change an inbox in any other. */
    uint8_t **strays;
} edge_job;

/* Room for one message of any type. */
typedef union any_message {
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} any_message;

typedef struct edge_kernels {
    /* Reduces a tile into the inbox of the rows from `first_row`, which the caller owns: each
     * piece on its own, then the pieces in stored order. */
    void (*pull)(const edge_job *job, const tile *tile, uint32_t first_row);
    /* Reduces arcs into any vertex's inbox, in no fixed order. */
    void (*push)(const edge_job *job, const weir_arcs *arcs);
    /* Or writes them down for later: each target and its value, packed. Returns how many, leaving
     * out those that are no message. */
    size_t (*post)(const edge_job *job, const weir_arcs *arcs, uint8_t *records);
    /* Reduces such records into any inbox, as a push does. */
    void (*receive)(const edge_job *job, const void *records, size_t count);
    any_message identity;
    size_t size; /* of a message */
} edge_kernels;

/* False for a combination that does not exist. */
bool edge_kernels_for(weir_type type, weir_combine combine, weir_reduce reduce,
                      edge_kernels *kernels);

#endif
