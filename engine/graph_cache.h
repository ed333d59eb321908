/* What an open graph keeps between jobs: the indexes of its lists, and pages of the store. A job
 * takes it, and counts it against the budget. Between jobs it is *idle*: it stays in memory only
 * until the budget has another use for that. */
#ifndef WEIR_GRAPH_CACHE_H
#define WEIR_GRAPH_CACHE_H

#include "walker.h"

typedef struct graph_cache graph_cache;

/* For sections of the store, as a bit for each: what it takes with no pages, and for all those. */
uint64_t graph_cache_least_bytes(const weir_graph *graph, unsigned sections);
uint64_t graph_cache_bytes(const weir_graph *graph, unsigned sections);

/* With at most `bytes` for pages. It is the graph's own if that is still there and suits. `main`
 * are the sections that every step reads. The caller gives it back even after a failure. */
weir_status graph_cache_take(weir_graph *graph, unsigned sections, unsigned main, uint64_t bytes,
                             graph_cache **taken, weir_error *error);
void graph_cache_give_back(graph_cache *cache);

page_cache *graph_cache_pages(graph_cache *cache);
weir_status graph_cache_index(graph_cache *cache, list_side side, const list_index **index,
                              weir_error *error);

/* Comes before each step that reads pages. */
weir_status graph_cache_start_step(graph_cache *cache, walker *walkers, unsigned workers,
                                   weir_error *error);

#endif
