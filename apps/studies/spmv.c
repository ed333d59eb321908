/* A sparse matrix times the vector 1, 2, 3, ... Vector expansion first copies the vector to one
 * value for each entry, so that the product itself reads all its memory in order. `staged` is the
 * same product without that, and so shows what expansion alone is worth. */
#include "workloads.h"

#include <float.h>
#include <math.h>

extern const char spmv_source[];

static const double *by_kernels(trial *trial, const matrix *a, const double *vector) {
    uint64_t entry_bytes = a->entries * sizeof(double);
    trial_build(trial, spmv_source);
    cl_mem starts = trial_buffer(trial, a->starts, (a->rows + 1) * sizeof(uint32_t));
    cl_mem columns = trial_buffer(trial, a->indexes, a->entries * sizeof(uint32_t));
    cl_mem values = a->values ? trial_buffer(trial, a->values, entry_bytes) : NULL;
    cl_mem x = trial_buffer(trial, vector, a->columns * sizeof(double));
    cl_mem y = trial_buffer(trial, NULL, a->rows * sizeof(double));
    if (trial->way == SPMV_EXPANDED) {
        cl_mem expanded = trial_buffer(trial, NULL, entry_bytes);
        trial_launch(trial, &(launch){"expand", a->entries,
                                      .arguments = {BUFFER(columns), BUFFER(x), BUFFER(expanded),
                                                    NUMBER(a->entries)}});
        x = expanded;
        columns = NULL;
    }
    static const char *const kernels[] = {"item_for_each_row", "warp_for_each_row", "staged",
                                          "staged"};
    trial_launch(trial, &(launch){kernels[trial->way],
                                  (uint64_t)a->rows * (trial->way == SPMV_WARPS ? WARP : 1),
                                  .arguments = {BUFFER(starts), BUFFER(columns), BUFFER(values),
                                                BUFFER(x), BUFFER(y), NUMBER(a->rows)}});
    return trial_read(trial, y, a->rows * sizeof(double));
}

/* A vertex program of one round. It has no source, so a device runs the edge phase alone. */
static bool start(weir_vertex *vertex, double *value) {
    *value = vertex->input;
    return true;
}

static bool apply(weir_vertex *vertex, double *value, double sum) {
    (void)vertex;
    *value = sum;
    return false;
}

static double send(weir_vertex *vertex, const double *value) {
    (void)vertex;
    return *value;
}

WEIR_VERTEX_PHASE(one_product, NULL, double, double, double, start, apply, send)

static const double *by_tiles(trial *trial, const matrix *a, const double *vector) {
    weir_graph *graph = input_tiles(trial, a);
    weir_input *inputs = trial_take(trial, a->columns, sizeof *inputs);
    for (uint32_t column = 0; inputs && column < a->columns; column++)
        inputs[column] = (weir_input){column, vector[column]};
    weir_program program = {.name = "spmv",
                            .vertex_phase = &one_product,
                            .combine = a->values ? WEIR_WEIGHT_MULTIPLY : WEIR_WEIGHT_IGNORE,
                            .inputs = inputs,
                            .input_count = a->columns};
    weir_result *result = NULL;
    TRIAL_CALL(trial, weir_run, graph, &program, &result);
    const weir_row *rows = read_result(trial, result, a->rows);
    double *product = trial_take(trial, a->rows, sizeof *product);
    for (uint32_t row = 0; product && row < a->rows; row++)
        product[row] = rows[row].real;
    return product;
}

bool run_spmv(trial *trial) {
    matrix a = input_matrix(trial);
    double *vector = trial_take(trial, a.columns, sizeof *vector), checksum = 0;
    if (!vector)
        return false;
    for (uint32_t column = 0; column < a.columns; column++)
        vector[column] = column + 1;
    const double *product = (trial->way == SPMV_TILES ? by_tiles : by_kernels)(trial, &a, vector);
    bool same = product;
    for (uint32_t row = 0; same && row < a.rows; row++) {
        long double sum = 0, size = 0; /* which do not overflow where the product may */
        for (uint32_t at = a.starts[row]; at < a.starts[row + 1]; at++) {
            long double term = (long double)matrix_value(&a, at) * vector[a.indexes[at]];
            sum += term;
            size += fabsl(term);
        }
        same = isfinite(product[row]) ? fabsl(product[row] - sum) <= 1e-12L * size : size > DBL_MAX;
        checksum += (row + 1) * product[row];
    }
    trial_note(trial, "checksum", checksum);
    return same;
}

const study spmv_study = {
    "spmv",
    "a sparse product by vector expansion, against CSR and weir's tiles",
    "Vector expansion copies the vector to one value for each entry, so that the product reads "
    "memory in order. Its cycles include the copying. csr has a work item for each row, and "
    "csr-warp a warp. staged is expansion's product reading the vector itself.",
    INPUT_MATRIX,
    .portable = true,
    .workloads = {{"product", .run = run_spmv},
                  {"product-grid", run_spmv, .shape = WEIR_GRID, .built_in = true}},
    .variants = {{"csr", .way = SPMV_ROWS},
                 {"csr-warp", .way = SPMV_WARPS},
                 {"staged", .way = SPMV_STAGED},
                 {"expanded", .way = SPMV_EXPANDED},
                 {"tiles", .way = SPMV_TILES}},
    .columns = {{{"expanding_cycles", "cycles expanding", UNIT_COUNT}, "expand", "cycles"},
                {.field = {"coalescing", "coalescing", UNIT_SHARE}},
                {.field = {"dram_bytes", "DRAM traffic", UNIT_BYTES}}}};
