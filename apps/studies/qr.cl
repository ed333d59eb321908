/* One time step of QR by Givens rotations. Stage j rotates row j against each row below it, to
 * clear column j. It is at block `time` - j of the rows, and has a work item for each column.
 *
 * All of them work out each rotation, so none waits for another. Column j is therefore only read:
 * what stays there defines Q, and R's diagonal goes from block to block through `diagonals`. */
kernel void rotate_block(global double *a, global double *diagonals, uint rows, uint columns,
                         uint block_rows, uint time, uint first_stage, uint stage_items) {
    uint stage = first_stage + (uint)get_global_id(0) / stage_items, block = time - stage;
    uint column = stage + (uint)get_global_id(0) % stage_items;
    if (column >= columns)
        return;
    uint first = max(block * block_rows, stage + 1), end = min((block + 1) * block_rows, rows);
    double diagonal =
        first == stage + 1 ? a[stage * columns + stage] : diagonals[2 * stage + (block - 1) % 2];
    double upper = a[stage * columns + column];
    for (uint row = first; row < end; row++) {
        double below = a[row * columns + stage], lower = a[row * columns + column];
        double norm = sqrt(diagonal * diagonal + below * below);
        if (norm < 0x1p-400) /* squares would lose digits */
            continue;
        double cosine = diagonal / norm, sine = below / norm;
        if (column > stage)
            a[row * columns + column] = cosine * lower - sine * upper;
        upper = cosine * upper + sine * lower;
        diagonal = norm;
    }
    if (column > stage)
        a[stage * columns + column] = upper;
    else
        diagonals[2 * stage + block % 2] = diagonal;
}
