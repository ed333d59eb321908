/* Scratch stores made from another, with the same indexes, for jobs that need its arcs otherwise.
 */
#ifndef WEIR_DERIVE_H
#define WEIR_DERIVE_H

#include "store.h"

/* The first call for each sort costs an import. The graph owns what it makes, until it is closed.
 */
weir_status graph_derive(weir_graph *graph, derivation sort, weir_graph **derived,
                         weir_error *error);

#endif
