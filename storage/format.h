/* The store's bytes, apart from the insides of tiles and out-lists. docs/store-format.md is the
 * specification. These structs are the file's own layout, so they have no padding. */
#ifndef WEIR_FORMAT_H
#define WEIR_FORMAT_H

#include "weir.h"

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "weir needs a little-endian machine"
#endif

#define STORE_MAGIC "\x89WEIR\r\n\x1a"
#define STORE_VERSION 2

/* Everything but the tiles lies in pages that end with their own checksum. */
#define PAGE_BYTES 4096
#define PAGE_PAYLOAD (PAGE_BYTES - 8)

#define SHARD_ROWS 65536
#define ID_TYPE_BYTES 16

/* In file order, but since version 2 any names come first. */
typedef enum section {
    SECTION_TILES,
    SECTION_LISTS,
    SECTION_SHARD_TABLE, /* a shard_entry for each shard */
    SECTION_TILE_TABLE,  /* a tile_entry for each tile */
    SECTION_LIST_TABLE,  /* the first and last vertex of each page of out-lists */
    SECTION_IDS,         /* by position: the id less `least_id`, in `id_bytes` bytes */
    SECTION_NAME_ENDS,   /* by position: uint64_t, where its name ends in the next section */
    SECTION_NAMES,       /* both are empty unless the ids are text */
    SECTION_INDEXES,     /* by position: uint32_t */
    SECTION_OUT_DEGREES, /* by index: all in 1, 2 or 4 bytes */
    SECTION_OUT_WEIGHTS, /* by index: double; empty in an unweighted store */
    /* Version 1 lacks the rest, and they are then empty. */
    SECTION_IN_LISTS,         /* as SECTION_LISTS, with sources for targets; empty if undirected */
    SECTION_IN_LIST_TABLE,    /* as SECTION_LIST_TABLE */
    SECTION_FIRST_NEIGHBOURS, /* by index: uint32_t, the least other with an arc to it, or WEIR_NONE
                               */
    SECTION_POSITIONS,        /* by index: uint32_t; empty in the input order */
    SECTIONS
} section;

typedef struct section_entry {
    uint64_t first_page;
    uint64_t bytes; /* without the pages' checksums and the padding */
} section_entry;

typedef struct store_header {
    char magic[8];
    uint32_t version;
    uint32_t vertices;
    uint64_t edges, arcs, loops, loops_dropped, repeats;
    uint64_t least_id;
    weir_arc lightest;
    double typical_weight;
    uint64_t tile_bytes;                           /* without the weights */
    uint32_t largest_shard, largest_shard_weights; /* bytes */
    uint32_t largest_out_degree;
    uint8_t directed, weighted;
    uint8_t integer_weights; /* all are integers from 0 to 2^32 - 1 */
    uint8_t duplicates, order;
    uint8_t id_bytes;    /* 4 or 8, or 0 when the ids are consecutive */
    uint8_t range_shift; /* see range_of */
    uint8_t named;       /* its ids are then the positions */
    uint32_t largest_in_degree;
    section_entry sections[SECTIONS];
    uint64_t cut_arcs; /* whose source is not a row of their shard */
    uint64_t largest_shard_arcs;
    double heaviest; /* the greatest weight; INFINITY in a weighted store of version 1 */
    char weight_doubt[WEIR_MAX_DOUBT];
    char id_type[ID_TYPE_BYTES]; /* as Arrow names it, if the ids came from there */
} store_header;

/* A shard with the same `first_row` as the one before continues that one's single row. */
typedef struct shard_entry {
    uint32_t first_row, rows;
    uint32_t first_tile, tiles;
} shard_entry;

typedef struct extent {
    uint64_t offset; /* in the file */
    uint64_t bytes;
    uint64_t checksum;
} extent;

/* A shard's tiles lie together, followed by their weights. */
typedef struct tile_entry {
    extent arcs, weights;
    uint32_t arc_count;
    uint16_t range;
    uint16_t weight_type;
} tile_entry;

_Static_assert(sizeof(store_header) == 152 + 16 * SECTIONS + WEIR_MAX_DOUBT + ID_TYPE_BYTES,
               "the header has padding");
_Static_assert(sizeof(tile_entry) == 56, "a tile entry has padding");

#endif
