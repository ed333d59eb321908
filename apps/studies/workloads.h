/* The workloads that several studies list, and their ways. Way 0 is the plainest. */
#ifndef WEIR_WORKLOADS_H
#define WEIR_WORKLOADS_H

#include "inputs.h"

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
