/* An open store. Nothing read through these calls is used before its checksum has been checked.
 * Any number of threads may make them at once. */
#ifndef WEIR_STORE_H
#define WEIR_STORE_H

#include "budget.h"
#include "file.h"
#include "format.h"
#include "guard.h"

/* The scratch stores that the engine may make from one. */
typedef enum derivation { DERIVED_COPY, DERIVED_REVERSED, DERIVED_SIMPLE, DERIVATIONS } derivation;

#define RECENT_PAGES 64

struct weir_graph {
    weir_context *context;
    file file;
    guarded_input input;
    store_header header;
    weir_graph_info info;
    weir_graph *derived[DERIVATIONS];
    struct recent_pages *recent; /* those that lookups of ids read last */
};

/* Opens the store in `file`, which the graph takes over even if this fails. */
weir_status store_open(file *file, weir_graph **graph, weir_error *error);

/* Fails with WEIR_DAMAGED. `what` is a clause: "a tile is malformed". */
weir_status store_damaged(const weir_graph *graph, const char *what, uint64_t offset,
                          weir_error *error);

/* Likewise for a section whose checksums hold and whose contents cannot be right. */
weir_status store_malformed(const weir_graph *graph, section section, weir_error *error);

uint64_t store_checksum(const void *bytes, size_t count, uint64_t seed);

/* The pages that `bytes` of a section take. */
uint64_t store_pages(section section, uint64_t bytes);

/* Where a section must begin, given the sizes of those before it in the file. */
uint64_t store_first_page(const store_header *header, section wanted);

/* Checks a page that was read from page `number` of the file. */
weir_status store_check_page(const weir_graph *graph, const uint8_t *page, uint64_t number,
                             weir_error *error);

/* Checks that zeros fill each section's last page. */
weir_status store_check_padding(const weir_graph *graph, weir_error *error);

/* What store_read needs of the stack. */
#define STORE_READ_BYTES (64 * KIB)

/* Reads part of any section but the tiles. */
weir_status store_read(const weir_graph *graph, section section, uint64_t offset, void *buffer,
                       uint64_t bytes, weir_error *error);

/* Reads `count` entries from `first` of a section that has one for each vertex, and widens them to
 * `size` bytes if the store has them narrower. */
weir_status store_read_column(const weir_graph *graph, section section, uint32_t first,
                              uint32_t count, void *entries, size_t size, weir_error *error);

/* Reads a whole section into memory taken from `arena`; `memory` is the address of a pointer. */
weir_status store_load(const weir_graph *graph, section section, arena *arena, void *memory,
                       weir_error *error);

static inline uint64_t store_bytes(const weir_graph *graph, section section) {
    return graph->header.sections[section].bytes;
}

#endif
