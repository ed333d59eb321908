/* The kernels with which SDAM's formulas were chosen and its constants fitted. Each leans on one
 * part of the memory system. compare.c describes the arguments. */
#define KERNEL(name)                                                                               \
    kernel void name(global float *out, global const float *in, global const uint *random, uint n)
#define ITEM ((uint)get_global_id(0))

KERNEL(copy) {
    out[ITEM] = in[ITEM];
}

KERNEL(long_copy) {
    for (uint i = ITEM; i < n; i += get_global_size(0))
        out[i] = in[i];
}

KERNEL(fill) {
    ((global float4 *)out)[ITEM] = 1.0f;
}

KERNEL(wide_read) {
    float4 value = ((global const float4 *)in)[ITEM];
    if (value.x + value.y + value.z + value.w < 0)
        out[0] = 1;
}

KERNEL(strided_read) {
    out[ITEM] = in[ITEM * 33 & (n - 1)];
}

KERNEL(gather) {
    out[ITEM] = in[random[ITEM]];
}

KERNEL(skewed_gather) {
    uint index = random[ITEM];
    out[ITEM] = in[index >> index % 16] + in[index >> index / 16 % 16];
}

KERNEL(scatter) {
    out[random[ITEM]] = ITEM;
}

KERNEL(scatter_add) {
    atomic_add((global uint *)out + random[ITEM], 1);
}

KERNEL(counter) {
    if (ITEM % 8 == 0)
        out[ITEM + 1] = atomic_inc((global uint *)out);
}

KERNEL(chase) {
    if (ITEM >= 1024 || ITEM % 16)
        return;
    uint next = ITEM;
    for (uint step = 0; step < 100; step++)
        next = (random[next] + step) & (n - 1);
    out[ITEM] = next;
}

KERNEL(uneven_chase) {
    uint next = ITEM / 32, steps = random[next] % 128 ? 2 : 40;
    for (uint step = 0; step < steps; step++)
        next = (random[next] + step) & (n - 1);
    out[ITEM] = next;
}

KERNEL(small_table) {
    uint next = ITEM;
    for (uint step = 0; step < 4; step++)
        next = random[next % 2048];
    out[ITEM] = next;
}

KERNEL(own_chunk) {
    if (ITEM >= n / 16)
        return;
    uint sum = 0;
#pragma unroll 1
    for (uint i = 0; i < 16; i++)
        sum += random[16 * ITEM + i];
    out[ITEM] = sum;
}

/* Its local memory keeps occupancy low. */
KERNEL(staged) {
    local float stage[4096];
    stage[32 * get_local_id(0)] = in[ITEM];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ITEM] = stage[32 * (127 - get_local_id(0))] + in[n - 1 - ITEM];
}

KERNEL(polynomial) {
    float x = in[ITEM], sum = 0;
    for (uint term = 0; term < 64; term++)
        sum = sum * x + 1.0f;
    out[ITEM] = sum;
}
