/* QR by Givens rotations. The stage that clears a column needs only the rows that the stage before
 * has finished, so in a pipeline each follows one block of rows behind. Without one, all the rows
 * are one block. Both do the same arithmetic. */
#include "workloads.h"

#include <math.h>
#include <string.h>

#define USUAL_SIDE 160
#define WIDE_ROWS 12
#define WIDE_COLUMNS 16384
#define BLOCK_ROWS 8
#define MOST_CELLS (1 << 26)

enum { QR_COLUMNS, QR_PIPELINED };

extern const char qr_source[];

/* By rows, times 2^-exponent, so that no square overflows. */
typedef struct dense {
    uint32_t rows, columns, stages;
    double *cells;
    int exponent;
} dense;

static double *cell(const dense *a, uint32_t row, uint32_t column) {
    return &a->cells[(size_t)row * a->columns + column];
}

static dense make_dense(trial *trial, uint32_t rows, uint32_t columns) {
    if ((uint64_t)rows * columns > MOST_CELLS && trial->status == WEIR_OK)
        trial->status =
            weir_fail(trial->error, WEIR_BAD_INPUT,
                      "qr works on every cell, and %u by %u are more than 2^26", rows, columns);
    return (dense){rows, columns, rows > columns ? columns : rows - 1,
                   trial_take(trial, (uint64_t)rows * columns, sizeof(double)), 0};
}

static dense read_dense(trial *trial) {
    matrix sparse = input_matrix(trial);
    dense a = make_dense(trial, sparse.rows, sparse.columns);
    double largest = 0;
    for (uint32_t at = 0; at < sparse.entries; at++)
        largest = fmax(largest, fabs(matrix_value(&sparse, at)));
    frexp(largest, &a.exponent);
    for (uint32_t row = 0; a.cells && row < a.rows; row++)
        for (uint32_t at = sparse.starts[row]; at < sparse.starts[row + 1]; at++)
            *cell(&a, row, sparse.indexes[at]) += ldexp(matrix_value(&sparse, at), -a.exponent);
    return a;
}

static dense random_dense(trial *trial) {
    uint32_t side = (uint32_t)sqrt(trial_scaled(trial, USUAL_SIDE * USUAL_SIDE));
    dense a = trial->workload->shape == WEIR_KRONECKER
                  ? make_dense(trial, side, side)
                  : make_dense(trial, WIDE_ROWS, trial_scaled(trial, WIDE_COLUMNS));
    uint64_t seed = 1;
    for (size_t i = 0; a.cells && i < (size_t)a.rows * a.columns; i++)
        a.cells[i] = ldexp(input_random(&seed), -31) - 1;
    input_describe(trial, NULL, "random, %s by %s", report_spell(a.rows, UNIT_COUNT).text,
                   report_spell(a.columns, UNIT_COUNT).text);
    return a;
}

/* R, and below its diagonal the values that each rotation cleared. `*pivots` gets the diagonal as
 * each stage found it. With those values it defines Q. */
static dense factor_on_device(trial *trial, dense a, double **pivots) {
    uint32_t block_rows = trial->way == QR_PIPELINED ? BLOCK_ROWS : a.rows;
    uint32_t last_block = (a.rows - 1) / block_rows, launches = 0;
    size_t bytes = sizeof(double) * a.rows * a.columns;
    trial_build(trial, qr_source);
    cl_mem cells = trial_buffer(trial, a.cells, bytes);
    cl_mem diagonals = trial_buffer(trial, NULL, a.stages * sizeof(double[2]));
    for (uint32_t time = 0, first = 0, end = 0; first < a.stages; time++) {
        while (end < a.stages && end + (end + 1) / block_rows <= time)
            end++;
        uint32_t items = (a.columns - first + TRIAL_GROUP - 1) / TRIAL_GROUP * TRIAL_GROUP;
        launches += end > first;
        if (end > first)
            trial_launch(trial,
                         &(launch){"rotate_block", (uint64_t)(end - first) * items,
                                   .arguments = {BUFFER(cells), BUFFER(diagonals), NUMBER(a.rows),
                                                 NUMBER(a.columns), NUMBER(block_rows),
                                                 NUMBER(time), NUMBER(first), NUMBER(items)}});
        first += time == first + last_block;
    }
    trial_note(trial, "launches", launches);
    a.cells = trial_read(trial, cells, bytes);
    const double *ended = trial_read(trial, diagonals, a.stages * sizeof(double[2]));
    *pivots = trial_take(trial, a.stages, sizeof **pivots);
    for (uint32_t stage = 0; trial->status == WEIR_OK && stage < a.stages; stage++) {
        (*pivots)[stage] = *cell(&a, stage, stage);
        *cell(&a, stage, stage) = ended[2 * stage + last_block % 2];
    }
    return a;
}

typedef struct rotation {
    double cosine, sine;
} rotation;

static rotation clearing(double *diagonal, double below) {
    double norm = sqrt(*diagonal * *diagonal + below * below);
    if (norm < 0x1p-400)
        return (rotation){1, 0};
    rotation found = {*diagonal / norm, below / norm};
    *diagonal = norm;
    return found;
}

static void rotate(const dense *a, uint32_t stage, uint32_t row, uint32_t first_column,
                   rotation by) {
    for (uint32_t column = first_column; column < a->columns; column++) {
        double upper = *cell(a, stage, column), lower = *cell(a, row, column);
        *cell(a, stage, column) = by.cosine * upper + by.sine * lower;
        *cell(a, row, column) = by.cosine * lower - by.sine * upper;
    }
}

static void factor_on_cpu(trial *trial, const dense *a) {
    for (uint32_t stage = 0; stage < a->stages && trial_goes_on(trial); stage++)
        for (uint32_t row = stage + 1; row < a->rows; row++)
            rotate(a, stage, row, stage + 1, clearing(cell(a, stage, stage), *cell(a, row, stage)));
}

/* Replaces the factors by Q times R, by undoing each rotation. */
static void multiply_factors(trial *trial, const dense *a, double *pivots, rotation *rotations) {
    for (uint32_t stage = a->stages; stage-- > 0 && trial_goes_on(trial);) {
        for (uint32_t row = stage + 1; row < a->rows; row++) {
            rotations[row] = clearing(&pivots[stage], *cell(a, row, stage));
            *cell(a, row, stage) = 0;
        }
        for (uint32_t row = a->rows - 1; row > stage; row--)
            rotate(a, stage, row, stage, (rotation){rotations[row].cosine, -rotations[row].sine});
    }
}

static bool are_close(const dense *a, const dense *b) {
    for (size_t i = 0; i < (size_t)a->rows * a->columns; i++)
        if (!(fabs(a->cells[i] - b->cells[i]) <= 1e-13 * (a->rows + a->stages)))
            return false;
    return true;
}

static bool run_qr(trial *trial) {
    const study_request *request = trial->request;
    dense a = request->graph && request->study->input == INPUT_DENSE ? read_dense(trial)
                                                                     : random_dense(trial);
    dense plain = make_dense(trial, a.rows, a.columns);
    rotation *rotations = trial_take(trial, a.rows, sizeof *rotations);
    double *pivots = NULL, diagonal_sum = 0;
    if (trial->status != WEIR_OK)
        return false;
    dense factors = factor_on_device(trial, a, &pivots);
    if (trial->status != WEIR_OK)
        return false;
    for (uint32_t i = 0; i < a.rows && i < a.columns; i++)
        diagonal_sum += fabs(*cell(&factors, i, i));
    trial_note(trial, "checksum", ldexp(diagonal_sum, a.exponent));
    memcpy(plain.cells, a.cells, sizeof(double) * a.rows * a.columns);
    factor_on_cpu(trial, &plain);
    bool same = are_close(&factors, &plain);
    multiply_factors(trial, &factors, pivots, rotations);
    return same && are_close(&factors, &a);
}

const study qr_study = {
    "qr",
    "QR by Givens rotations, pipelined along their dependences",
    "Rotations clear a matrix one column after another. In a pipeline the next column starts as "
    "soon as the first rows are ready for it, so many are cleared at once, in more launches.",
    INPUT_DENSE,
    .portable = true,
    .workloads = {{"factors", .run = run_qr},
                  {"factors-wide", run_qr, .shape = WEIR_UNIFORM, .built_in = true}},
    .variants = {{"columns", .way = QR_COLUMNS}, {"pipelined", .way = QR_PIPELINED}},
    .columns = {{.field = {"launches", "launches", UNIT_COUNT}},
                {.field = {"seconds", "time with launches and reading", UNIT_SECONDS}},
                {.field = {"occupancy", "occupancy", UNIT_SHARE}}}};
