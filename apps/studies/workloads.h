/* The workloads that any study may list, and their ways. Way 0 is the plainest. */
#ifndef WEIR_WORKLOADS_H
#define WEIR_WORKLOADS_H

#include "inputs.h"

/* Uneven tasks: a breadth-first search, a Monte Carlo walk, and Collatz sequences. */
enum { TASKS_PLAIN, TASKS_LAUNCH_POOL, TASKS_GROUP_POOL };
bool run_frontier(trial *trial);
bool run_photons(trial *trial);
bool run_collatz(trial *trial);

/* Many patterns in a text. The last two ways may be combined. */
enum { MATCH_LINES, MATCH_PARTITIONED, MATCH_REORDERED };
bool run_match(trial *trial);

/* The QR factors of a dense matrix, which by default is square, or else short and wide. */
enum { QR_COLUMNS, QR_PIPELINED };
bool run_qr(trial *trial);

/* A sparse matrix times a vector. */
enum { SPMV_ROWS, SPMV_WARPS, SPMV_STAGED, SPMV_EXPANDED, SPMV_TILES };
bool run_spmv(trial *trial);

/* weir's own kernels: one pass of PageRank, and whole searches from the vertex with most arcs. */
bool run_pagerank(trial *trial);
enum { SEARCH_HOPS, SEARCH_WEIGHTS };
bool run_search_of_weir(trial *trial);

/* ---- What they share ---- */

/* Reads the first `count` rows of a result, and frees it. */
const weir_row *read_result(trial *trial, weir_result *result, uint32_t count);

uint32_t longest_row(const matrix *matrix);

/* From a vertex along the arcs, worked out plainly on the CPU. No value may be negative. */
const double *plain_distances(trial *trial, const matrix *arcs, uint32_t source);

#endif
