/* The graph as peers see it: a number for each vertex, and files of edges between those numbers. */
#ifndef WEIR_BENCH_CENSUS_H
#define WEIR_BENCH_CENSUS_H

#include "peer.h"

typedef enum order { ORDER_FILE, ORDER_DEGREE, ORDERS } order;

extern const char *const order_names[ORDERS];

typedef struct census {
    weir_graph *graph;
    /* In file order, a vertex's number is its id if the ids are integers that fill a quarter of
     * their range, and otherwise its position. To a peer, a number that no vertex has is a vertex
     * with no edge. */
    bool by_id;
    uint32_t spans[ORDERS]; /* every number is below it */
    bool integer_weights;
    uint64_t fingerprints[2]; /* of the numbered arcs, in any order: without weights, and with */
    uint32_t *numbers;        /* by index */
    uint32_t *edges;          /* by number; an edge counts at its source, or at just one end */
    uint32_t *by_degree; /* by number, the number in degree order; NULL if none was asked for */
} census;

/* Reads every arc once. */
weir_status census_take(weir_graph *graph, bool by_degree, census *census, weir_error *error);

/* What stands in `order` for a number of file order. */
static inline uint32_t census_number(const census *census, order order, uint32_t number) {
    return order == ORDER_DEGREE && census->by_degree ? census->by_degree[number] : number;
}

/* Gives the visitor every arc. */
weir_status census_scan(const census *census, weir_scan_options options, weir_visitor *visitor,
                        void *data, weir_error *error);

/* Frees the arrays, and keeps the rest. */
void census_shrink(census *census);

/* Weights are written if `weighted`, as 1 if the graph has none. */
weir_status census_write(const census *census, order order, input_format format, bool weighted,
                         const char *file, weir_error *error);

/* Whether `file`, which the graph was imported from, is as good as INPUT_EDGES, but for repeated
 * edges and dropped loops. Its weights may have decimal `points`, or not. */
bool census_is_plain(const census *census, bool weighted, bool points, const char *file);

#endif
