/* Memory-bound kernels on which SDAM is judged. Nothing in the model is fitted to them: work on it
 * with fitting.cl. compare.c describes the arguments. */
#define KERNEL(name)                                                                               \
    kernel void name(global float *out, global const float *in, global const uint *random, uint n)
#define ITEM ((uint)get_global_id(0))
#define WIDTH 256

KERNEL(triad) {
    global const float4 *values = (global const float4 *)in;
    global float4 *sums = (global float4 *)out;
    sums[ITEM] = sums[ITEM] + 3.0f * values[ITEM];
}

KERNEL(transpose) {
    for (uint cell = ITEM; cell < n; cell += n / 4)
        out[cell % WIDTH * (n / WIDTH) + cell / WIDTH] = in[cell];
}

KERNEL(stencil) {
    for (uint row = 0; row < 4; row++) {
        uint cell = (ITEM / WIDTH * 4 + row) * WIDTH + ITEM % WIDTH;
        if (cell >= WIDTH && cell < n - WIDTH)
            out[cell] = in[cell - WIDTH] + in[cell - 1] + in[cell + 1] + in[cell + WIDTH];
    }
}

/* A thread for each row. One row in 64 is long. */
KERNEL(sparse_product) {
    uint shape = random[ITEM];
    uint length = shape % 64 == 0 ? 16 : shape % 5;
    float sum = 0;
    for (uint entry = 4 * ITEM; entry < min(4 * ITEM + length, n); entry++)
        sum += in[entry] * in[random[entry]];
    out[ITEM] = sum;
}

KERNEL(histogram) {
    for (uint sample = ITEM; sample < n / 2; sample += n / 4)
        atomic_inc((global uint *)out + random[sample] % 4096);
}

KERNEL(binary_search) {
    if (get_group_id(0) % 3)
        return;
    float key = random[ITEM];
    uint low = 0;
    for (uint step = n / 2; step; step /= 2)
        if (in[low + step] <= key)
            low += step;
    out[ITEM] = low;
}

KERNEL(reduction) {
    local float sums[128];
    uint lane = get_local_id(0);
    sums[lane] = in[ITEM] + in[ITEM + n / 4] + in[ITEM + n / 2] + in[ITEM + n / 4 * 3];
    for (uint step = 64; step >= 16; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < step)
            sums[lane] += sums[lane + step];
    }
    if (lane < 16)
        out[16 * get_group_id(0) + lane] = sums[lane];
}

/* Linear probing in a table that is half full. */
KERNEL(hash_probe) {
    uint slot = (ITEM * 2654435761u >> 7) & (n - 1);
    while (random[slot] % 2 && slot + 1 < n)
        slot++;
    out[ITEM] = slot;
}

/* A thread for each row of a matrix that is stored by rows. */
KERNEL(dense_product) {
    if (ITEM >= n / 64)
        return;
    float sum = 0;
    for (uint column = 0; column < 64; column++)
        sum += in[64 * ITEM + column] * random[column];
    out[ITEM] = sum;
}

/* Two fields of an array of structures. */
KERNEL(particles) {
    if (ITEM >= n / 8)
        return;
    out[8 * ITEM] += in[8 * ITEM + 3];
    out[8 * ITEM + 1] += in[8 * ITEM + 4];
}

KERNEL(bitonic_step) {
    for (uint pair = ITEM; pair < n / 2; pair += n / 4) {
        uint low = pair / 4 * 8 + pair % 4;
        float first = out[low], second = out[low + 4];
        out[low] = fmin(first, second);
        out[low + 4] = fmax(first, second);
    }
}

/* A warp for each bag of four rows of 32. */
KERNEL(embedding) {
    float sum = 0;
    for (uint row = 0; row < 4; row++)
        sum += in[random[ITEM / 32 * 4 + row] / 32 * 32 + ITEM % 32];
    out[ITEM] = sum;
}
