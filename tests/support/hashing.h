/* A vertex program that hashes all that a vertex is ever shown into its state, and draws its next
 * message from that hash. So one wrong, lost or extra call anywhere changes the result, which is
 * checked against a plain simulation of the rounds that weir.h describes. */
#ifndef WEIR_TEST_HASHING_H
#define WEIR_TEST_HASHING_H

#include "edge_phase.h"
#include "fixture.h"

typedef struct hashing_kind {
    weir_type message;
    weir_combine combine;
    weir_reduce reduce;
    weir_trigger trigger;
} hashing_kind;

/* Between them, these have every message type, weight rule, reduction and trigger. */
enum { HASHING_KINDS = 6 };
extern const hashing_kind hashing_kinds[HASHING_KINDS];

enum { HASHING_LAST_ROUND = 8 };

typedef struct hashing {
    weir_program program;
    weir_round last; /* that `done` saw */
    /* For the run to be cancelled after a round. */
    weir_context *cancelled;
    uint32_t cancelled_round;
    /* What the simulation found. */
    weir_round expected;
    uint64_t *hashes; /* by index */
} hashing;

/* The program alone. */
hashing *hashing_make(hashing_kind kind);

/* The program with its answer for a graph. `positions` are those of read_positions. */
hashing *hashing_simulate(hashing_kind kind, const plain_graph *plain, const uint32_t *positions);

/* Runs it. If that succeeds, the answer must be the simulation's. */
weir_status hashing_check(hashing *hashing, weir_graph *graph, weir_error *error);

#endif
