/* The product of a tall matrix and a square one, with a work item for each entry. */
kernel void multiply(global const uint *restrict tall, global const uint *restrict square,
                     global uint *product, uint side) {
    uint entry = get_global_id(0), row = entry / side, column = entry % side, sum = 0;
    for (uint at = 0; at < side; at++)
        sum += tall[row * side + at] * square[at * side + column];
    product[entry] = sum;
}
