/* What workloads work on: the user's input, or a default that is made from a fixed seed. */
#ifndef WEIR_INPUTS_H
#define WEIR_INPUTS_H

#include "trial.h"

/* Compressed sparse rows. A graph's row has its vertex's out-arcs. */
typedef struct matrix {
    uint32_t rows, columns, entries;
    uint32_t *starts;  /* of each row, and then the end */
    uint32_t *indexes; /* each entry's column, rising within a row */
    double *values;    /* NULL if all are 1 */
} matrix;

static inline double matrix_value(const matrix *matrix, uint32_t entry) {
    return matrix->values ? matrix->values[entry] : 1;
}

/* The user's, or else a weighted, undirected one of the workload's shape. It has an arc. */
weir_graph *input_graph(trial *trial);

/* A graph's arcs, with the vertices in id order. */
matrix input_arcs(trial *trial, weir_graph *graph);

/* That graph as the matrix that its file meant. A rectangular one has its own shape again, and a
 * store keeps its own order. */
matrix input_matrix(trial *trial);

/* A store whose tiles hold the matrix: each entry is an arc from its column to its row. */
weir_graph *input_tiles(trial *trial, const matrix *matrix);

/* Says in the row what the input was: a file's name, or NULL, and then more. */
void input_describe(trial *trial, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Well mixed bits, from a state that starts as any seed. */
static inline uint32_t input_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 32);
}

/* That many random words, or NULL after a failure. */
const uint32_t *input_words(trial *trial, uint64_t count, uint64_t seed);

#endif
