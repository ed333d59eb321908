/* What the steps that turn a spool into a store share. build.c runs them in this order. */
#ifndef WEIR_JOB_H
#define WEIR_JOB_H

#include "array_shuffle.h"
#include "spool.h"
#include "store_writer.h"

/* Arcs are grouped by row: by target for tiles and in-lists, by source for out-lists. In an
 * undirected graph the two are the same, so one sort serves both. */
typedef enum side { SIDE_TARGETS = 1, SIDE_SOURCES = 2, SIDE_BOTH = 3 } side;

/* A positive double's leading bits grow as its logarithm does. */
#define LOGARITHM_SHIFT 44

#define NEAR_GAP 64

typedef struct job {
    arena arena;
    const weir_build_options *options;
    const char *scratch_folder;
    spool *spool; /* of ids, then of positions, and perhaps at last of indexes */
    store_writer *writer;
    bool spool_has_indexes;

    uint32_t vertices;
    uint64_t most_arcs;   /* before repeats are merged */
    uint64_t shard_arcs;  /* the most in a shard */
    uint64_t order_bytes; /* as job_order_bytes gives them, for so many vertices */
    unsigned width;       /* of an arc's record, as in arcs.h */
    size_t weight_bytes;  /* the most that a weight takes in the store */

    /* A uint32_t for each position; any of them may be paged. Degrees count repeats, and in an
     * undirected graph the two are one array. */
    entry_array *in_degrees, *out_degrees;
    entry_array *indexes;
    uint32_t largest_out_degree; /* with repeats; known once the bins are planned */

    /* The edges that are not loops, the bits in the distances between their ends' positions, and
     * those whose distance is over NEAR_GAP. */
    _Atomic uint64_t gaps, gap_bits, far_gaps;

    uint64_t positive_weights, weight_logarithms; /* for the typical weight */
} job;

/* Runs them all, for a job that has its first five members. The caller has the context's turn, and
 * finishes the writer afterwards. */
weir_status job_build(job *job, weir_error *error);

#define ID_MAP_BYTES (5 * MIB) /* the least that it needs of the budget */

/* Writes the store's ids and their count, and leaves the spool with positions for the ends of its
 * edges: the ranks of their ids. Nothing stays in memory. */
weir_status job_map_ids(job *job, weir_error *error);

/* Sets the sizes above, and those of the header, for so many vertices. */
void job_size(job *job, uint32_t vertices);

/* The least budget for the steps after the id map. */
uint64_t job_least_bytes(const job *job);

/* A zeroed array with an entry for each vertex, paged unless it leaves room for the job's buffers.
 * The caller frees `*created` even after a failure. */
weir_status job_create_array(const job *job, size_t entry_size, entry_array **created,
                             weir_error *error);

/* As array_shuffle_create would have, in the job's scratch folder. */
shuffle_plan job_shuffle_plan(const job *job);

/* In place of all the steps below, makes a store of components alone. `links` is in memory. */
weir_status job_join(job *job, entry_array *links, weir_error *error);

/* As spool_replay, but the labels may be paged, and the visitor is then on one thread. It
 * uses the spool up, and needs no more than one batch and two shuffles of `plan`. */
weir_status relabel(spool *spool, entry_array *labels, shuffle_plan plan, const char *stage,
                    spool_visitor *visitor, void *data, weir_error *error);

/* Creates and fills the degrees, and measures the gaps. */
weir_status job_count_degrees(job *job, weir_error *error);

/* Chooses an order, and unless that is the input's, creates and fills the indexes. */
weir_status job_order(job *job, weir_error *error);

/* The least spare budget for that, beyond what a walk of the degrees and indexes needs. */
uint64_t job_order_bytes(const job *job);

/* Appends `size` bytes for each vertex, from the start of an array. */
weir_status job_save_column(const job *job, section section, entry_array *array, size_t size,
                            weir_error *error);

/* Writes the indexes and positions to the store, and frees the arrays. */
weir_status job_save_indexes(job *job, weir_error *error);
void job_free_arrays(job *job);

/* Readies the spool for dealing: either it has indexes, or they are in memory to look up. */
weir_status job_load_indexes(job *job, weir_error *error);

/* Consecutive rows whose arcs make one shard, or else one row that has too many for that. */
typedef struct bin {
    uint32_t first_row, rows;
    uint64_t arcs;
    shuffle_link link;
} bin;

/* Some of a side's bins, and the shuffle that holds their arcs in no order. */
typedef struct bin_group {
    side side;
    bin *bins;
    uint32_t total; /* of the side */
    uint32_t first, count;
    shuffle shuffle;
} bin_group;

/* The most bins that a side can have. */
uint64_t job_bin_bound(const job *job);

/* Cuts the rows of the group's side into its bins, which lie in the job's arena. */
weir_status job_plan_bins(job *job, bin_group *group, weir_error *error);

/* Fills as many bins from the group's first as the budget allows in one pass, and sets its
 * count. The last pass of the last side uses the spool up. */
weir_status job_fill_bins(job *job, bin_group *group, weir_error *error);

/* A block takes at most this much more than the records of its arcs. */
#define BIN_SLACK 32

/* Moves whole blocks of a bin to `records`, until the next would pass shard_arcs, and gives
 * their disk back. `spare` is working space for as many records and BIN_SLACK. */
weir_status job_read_bin(const job *job, const bin_group *group, bin *bin, uint64_t *records,
                         void *spare, size_t *count, weir_error *error);

/* Sorts the bins, and appends their side's tiles and lists to the store. */
weir_status job_cut(job *job, const bin_group *group, weir_error *error);

/* What job_cut needs for each worker. */
uint64_t job_cutter_bytes(const job *job);

#endif
