/* y = A x for compressed sparse rows. `values` is NULL when all of them are 1. */
#define PRODUCT_ARGUMENTS                                                                          \
    global const uint *restrict starts, global const uint *restrict columns,                       \
        global const double *restrict values, global const double *restrict x, global double *y,   \
        uint rows
#define TERM(at, factor) (values ? values[at] * (factor) : (factor))
#define STAGE (4 * TRIAL_GROUP) /* products in local memory at a time */

kernel void item_for_each_row(PRODUCT_ARGUMENTS) {
    uint row = get_global_id(0);
    if (row >= rows)
        return;
    double sum = 0;
    for (uint at = starts[row], end = starts[row + 1]; at < end; at++)
        sum += TERM(at, x[columns[at]]);
    y[row] = sum;
}

kernel void warp_for_each_row(PRODUCT_ARGUMENTS) {
    local double sums[TRIAL_GROUP];
    uint item = get_local_id(0), lane = item % WARP, row = get_global_id(0) / WARP;
    uint first = starts[min(row, rows)], end = starts[min(row + 1, rows)];
    double sum = 0;
    for (uint at = first + lane; at < end; at += WARP)
        sum += TERM(at, x[columns[at]]);
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane == 0 && row < rows) {
        for (uint other = 1; other < min(end - first, (uint)WARP); other++)
            sum += sums[item + other];
        y[row] = sum;
    }
}

kernel void expand(global const uint *restrict columns, global const double *restrict x,
                   global double *expanded, uint entries) {
    uint at = get_global_id(0);
    if (at < entries)
        expanded[at] = x[columns[at]];
}

/* A group goes through its rows' entries in order, with a work item for each product. Then each row
 * adds its own from local memory. If `columns` is NULL, `x` is expanded already. */
kernel void staged(PRODUCT_ARGUMENTS) {
    local double products[STAGE];
    uint item = get_local_id(0), row = get_global_id(0);
    uint first_row = get_group_id(0) * TRIAL_GROUP;
    uint own = starts[min(row, rows)], own_end = starts[min(row + 1, rows)];
    uint end = starts[min(first_row + TRIAL_GROUP, rows)];
    double sum = 0;
    for (uint first = starts[first_row]; first < end; first += STAGE) {
        for (uint at = first + item; at < min(first + STAGE, end); at += TRIAL_GROUP)
            products[at - first] = TERM(at, x[columns ? columns[at] : at]);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (; own < min(own_end, first + STAGE); own++)
            sum += products[own - first];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < rows)
        y[row] = sum;
}
