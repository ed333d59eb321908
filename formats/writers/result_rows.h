/* A result as rows, for a writer of any format. The values of a page are weir_rows. A row names its
 * own vertex, then its group, then its parent. */
#ifndef WEIR_RESULT_ROWS_H
#define WEIR_RESULT_ROWS_H

#include "rows.h"

typedef struct result_rows {
    weir_result *result;
    const void *writer; /* for `write`, whose data is this struct */
    rows *rows;
} result_rows;

/* Makes `rows`, which the caller frees even after a failure. */
weir_status result_rows_create(result_rows *listed, weir_output *output, speller *spell,
                               void (*write)(void *data, const row *row, pen *pen),
                               weir_error *error);

#endif
