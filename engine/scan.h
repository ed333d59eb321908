/* The library's side of weir_scan. */
#ifndef WEIR_SCAN_H
#define WEIR_SCAN_H

#include "walker.h"

/* The most arcs that a visitor is given at once. */
#define SCAN_BATCH WALKER_ARCS

/* What a scan takes from the budget. */
uint64_t scan_bytes(const weir_graph *graph, unsigned workers);

/* For a caller that has the context's turn. It frees `*created` even after a failure. */
weir_status scan_create(const weir_graph *graph, bool weights, unsigned workers,
                        weir_scan **created, weir_error *error);
void scan_free(weir_scan *scan);

/* As weir_scan_visit, for indexes known to be in range. With one worker, the visitor may use the
 * team. */
weir_status scan_visit(weir_scan *scan, const uint32_t *indexes, size_t count,
                       weir_visitor *visitor, void *data, weir_error *error);

#endif
