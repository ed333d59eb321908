/* The kernels of the timing and policy suites. Each takes a buffer and a number. */
#define ID ((uint)get_global_id(0))

/* Integer and float work by turns, so that neither unit is the limit. */
static uint busy_work(uint steps) {
    uint a = ID, b = ID + 1;
    float x = ID, y = 2 * x;
#pragma unroll 8
    for (uint i = 0; i < steps; i++) {
        a = a * a + b, x = fma(x, x, y);
        b = b * b + a, y = fma(y, y, x);
    }
    return b + as_uint(y);
}

kernel void fully_active(global uint *words, uint steps) {
    words[ID] = busy_work(steps);
}

kernel void partial_active(global uint *words, uint steps) {
    if (ID % 2)
        words[ID] = busy_work(steps);
}

kernel void idle(global uint *words, uint steps) {
    uint value = ID < 32 ? busy_work(steps) : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    words[ID] = value;
}

kernel void memory_stall(global uint *words, uint steps) {
    uint at = ID;
    for (uint i = 0; i < steps / 64; i++)
        at = at * 2654435761u + words[at >> 14];
    words[ID] = at == 1;
}

kernel void core_stall(global uint *words, uint steps) {
    double value = ID;
    for (uint i = 0; i < steps; i++)
        value = 1 / (value + 2);
    words[ID] = as_uint((float)value);
}

kernel void copy(global uint4 *vectors, uint count) {
    vectors[count + ID] = vectors[ID];
}

kernel void strided(global uint *words, uint stride) {
    words[ID * stride] += 1;
}

/* Each warp has its own amount of work, and a few have far more. */
kernel void uneven(global uint *words, uint size) {
    uint warp = ID / 32 * 2654435761u, sum = 0;
    for (uint i = 0; i < 2 + (warp >> 29) * (warp >> 29) / 4; i++)
        sum += words[(ID * 4 + i * 40503) % size];
    words[size + ID] += sum + 1;
}

kernel void wait_for_flag(global uint *words, uint unused) {
    while (atomic_or(words, 0) == 0)
        continue;
}

kernel void raise_flag(global uint *words, uint unused) {
    atomic_xchg(words, 1);
}

/* Warps read whole lines of a table, again and again, among scattered words that come once. */
kernel void table_among_scatter(global uint *words, uint table) {
    uint sum = 0;
    for (uint i = 0; i < 64; i++) {
        uint turn = i * (uint)get_global_size(0) + ID;
        sum += words[turn % table];
        if (ID % 8 == 0)
            sum += words[table + turn / 8 * 32];
    }
    words[ID] = sum;
}

/* The first warp follows a chain of single lines, while the others each want 32 at a time. */
kernel void chain_among_scatter(global uint *words, uint steps) {
    uint at = ID < 32 ? 0 : ID;
    for (uint i = 0; i < (ID < 32 ? 4 * steps : steps); i++)
        at = at * 2654435761u + 1 + words[at * 40503u % (1 << 20)];
    words[ID] = at == 1;
}

/* Loops of uneven lengths, local memory, barriers and an atomic sum. It changes its own words. */
static void stir(global uint *words, uint first, local uint *shared) {
    uint item = get_local_id(0), value = words[first + ID] + ID;
    for (uint round = 0; round < 1 + get_group_id(0) / 3 % 3; round++) {
        for (uint i = value % 4 * (get_group_id(0) % 5 == 4); i > 0; i--)
            value = value * 5 + words[first + ID];
        shared[item] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        value += shared[(item + 7) % get_local_size(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item >= 40)
        return;
    atomic_add(words, value);
    words[first + ID] = value * 3 + words[first + ID];
}

kernel void stir_one(global uint *words, uint first) {
    local uint shared[256];
    stir(words, first, shared);
}

kernel void stir_other(global uint *words, uint first) {
    local uint shared[256];
    stir(words, first, shared);
}

kernel void write_and_reread(global uint *words, uint size) {
    for (uint i = 0; i < 24; i++)
        for (uint at = ID; at < size; at += get_global_size(0))
            words[at] = ((volatile global uint *)words)[at] + 1;
}

kernel void scan(global uint *words, uint size) {
    uint sum = 0;
    for (uint at = ID; at < size; at += get_global_size(0))
        sum += words[size + at];
    if (sum)
        words[size] = sum;
}

kernel void count_up(global uint *words, uint unused) {
    atomic_inc(words);
}

/* All groups follow one path, and wait while one of them fetches each step. The last does the most,
 * so a sample takes that one and need not take the first. */
kernel void same_path(global uint *words, uint steps) {
    uint at = 0;
    for (uint i = 0; i < steps; i++)
        at += words[at] + 32;
    if (get_group_id(0) + 1 == get_num_groups(0))
        words[ID] = at;
    else if (at == 0)
        words[0] = 1;
}
