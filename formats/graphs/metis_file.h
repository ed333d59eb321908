/* What the reader of METIS files shares with the code that recognises them.
 *
 * The header is `vertices edges [fmt [ncon]]`. Line v below it has vertex v's own numbers, and then
 * its neighbours, each perhaps with a weight. So every edge is listed from both its ends. */
#ifndef WEIR_METIS_FILE_H
#define WEIR_METIS_FILE_H

#include "preamble.h"

enum { METIS_VERTICES, METIS_EDGES, METIS_FMT, METIS_NCON, METIS_WORDS };

typedef struct metis_lines {
    uint64_t own_numbers; /* the vertex's size and weights */
    unsigned stride;      /* words for a neighbour: 2 with edge weights */
} metis_lines;

/* For preamble_find: whether the line opens with two numbers, of any size. */
bool metis_is_header(const preamble *walk);

/* False if the header's fmt and ncon mean nothing. */
bool metis_lines_of(const word_list *header, metis_lines *lines);

/* An arc's share of a checksum. Its mirror's is the negative, so those of symmetric lists sum to 0
 * in any order. */
uint64_t metis_share(weir_arc arc);

bool metis_recognize(text_chunk opening, bool whole, const char *name);

#endif
