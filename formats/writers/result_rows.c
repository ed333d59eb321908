/* Reading a result's pages, and the positions that their rows name. */
#include "result_rows.h"

static weir_status read_rows(void *data, uint32_t first, uint32_t count, void *values,
                             uint32_t *positions, weir_error *error) {
    const weir_result *result = ((const result_rows *)data)->result;
    weir_row *rows = values;
    TRY(result_read(result, first, count, rows, error));
    for (const weir_row *row = rows; positions && row < rows + count; row++) {
        *positions++ = (uint32_t)row->id;
        if (result->info.kind == WEIR_GROUPS)
            *positions++ = (uint32_t)row->integer;
        if (result->info.parents)
            *positions++ = (uint32_t)row->parent;
    }
    return WEIR_OK;
}

weir_status result_rows_create(result_rows *listed, weir_output *output, speller *spell,
                               void (*write)(void *data, const row *row, pen *pen),
                               weir_error *error) {
    weir_result *result = listed->result;
    rows_job job = {result->graph,
                    output,
                    spell,
                    .names = 1U + (result->info.kind == WEIR_GROUPS) + result->info.parents,
                    .by_position = !result->positions.entries,
                    .labelled = result->labels.count > 0 ? result : NULL,
                    .value_bytes = COLUMN_ROWS * sizeof(weir_row),
                    .most_rows = result->info.rows,
                    .stage = "writing",
                    read_rows,
                    write,
                    listed};
    TRY(result_prepare(result, error));
    return rows_create(&job, &listed->rows, error);
}
