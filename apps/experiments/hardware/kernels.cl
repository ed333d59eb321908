/* Kernels that make the accesses and do the arithmetic of the benchmarks in measurements.tsv. Each
 * takes a buffer to write, one to read, and two numbers. */
#define KERNEL(name, type)                                                                         \
    kernel void name(global type *out, global const type *restrict in, int size, int count)
#define ID ((int)get_global_id(0))
#define ITEM ((int)get_local_id(0))
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")

/* Keeps a result alive without storing it: the buffers hold zeros. */
#define KEEP(value)                                                                                \
    if ((value) == 77)                                                                             \
    out[ID] = 1

/* ---- Streams. `in` holds up to three arrays of `size`. ---- */

KERNEL(init, double) {
    out[ID] = 1;
}

KERNEL(read, double) {
    KEEP(in[ID]);
}

KERNEL(scale, double) {
    out[ID] = 3 * in[ID];
}

KERNEL(triad, double) {
    out[ID] = in[ID] + in[size + ID] * in[2 * size + ID];
}

KERNEL(stencil, double) {
    global const double *middle = in + 16 + ID;
    out[ID] = (middle[-1] + middle[1]) / 2 - middle[0];
}

/* ---- A ring of pointers through `size` lines, with no locality ---- */

static global ulong *stop_of(global ulong *ring, ulong step, ulong size) {
    return ring + 16 * (step * 2654435761u % size);
}

KERNEL(lay_ring, ulong) {
    if (ID < size)
        *stop_of(out, ID, size) = (ulong)stop_of(out, ID + 1, size);
}

/* One group leaves the L2 as a lap of the ring would, in far fewer cycles. */
KERNEL(lap_ring, ulong) {
    for (int step = ITEM; step < size; step += get_local_size(0))
        KEEP(*stop_of(out, step, size));
}

KERNEL(chase, ulong) {
    global ulong *at = out;
#pragma unroll 32
    for (int step = 0; step < count; step++)
        at = (global ulong *)*at;
    KEEP((ulong)at);
}

/* ---- Caches. A loop moves by `count >> 30`, which the compiler cannot know to be 0. ---- */

/* Eight loads a turn, with `size` elements between lanes. */
#define STRIDED(type)                                                                              \
    KERNEL(strided_##type, type) {                                                                 \
        type sum = 0;                                                                              \
        in += ITEM % 64 * size;                                                                    \
        NOT_UNROLLED for (int turn = 0; turn < count; turn++, in += count >> 30) {                 \
            UNROLLED for (int at = 0; at < 32; at += 8) sum += in[at] * in[at + 4];                \
        }                                                                                          \
        KEEP(sum);                                                                                 \
    }
STRIDED(float)
STRIDED(double)

/* A group of 512 reads 32 KiB a turn. */
KERNEL(reread, float) {
    float sum = 0;
    in += ITEM;
#pragma unroll 4
    for (int turn = 0; turn < count; turn++, in += count >> 30) {
        UNROLLED for (int at = 0; at < 8192; at += 1024) sum += in[at] * in[at + 512];
    }
    KEEP(sum);
}

/* A group of 1024 reads 512 KiB: one of `size` interleaved sets. The first `count` groups begin
 * part of the way through, the oldest furthest, as they would be in the middle of a long run. */
KERNEL(read_set, double) {
    double sum = 0;
    int group = get_group_id(0), turn = group < count ? 31 - 32 * group / count : 0;
    in += (turn * size + group % size) * 2048 + ITEM;
#pragma unroll 4
    for (; turn < 32; turn++, in += size * 2048)
        sum += in[0] * in[1024];
    KEEP(sum);
}

/* ---- Sixteen floats a work-item: `size` apart, or side by side ---- */

#define SIXTEEN(name, place)                                                                       \
    KERNEL(write_##name, float) {                                                                  \
        UNROLLED for (int i = 0; i < 16; i++) out[place] = as_float(ID);                           \
    }                                                                                              \
    KERNEL(read_##name, float) {                                                                   \
        float sum = 0;                                                                             \
        UNROLLED for (int i = 0; i < 16; i++) sum += in[place];                                    \
        KEEP(sum);                                                                                 \
    }
SIXTEEN(columns, ID + size * i)
SIXTEEN(rows, 16 * ID + i)

/* ---- Arithmetic ---- */

#define CHAIN(type, length)                                                                        \
    KERNEL(chain_##type##_##length, type) {                                                        \
        type one = ID, other = ITEM;                                                               \
        UNROLLED for (int i = 0; i < (length); i += 2) {                                           \
            one = one * other + other;                                                             \
            other = other * one + one;                                                             \
        }                                                                                          \
        out[ID] = other;                                                                           \
    }
CHAIN(float, 1024)
CHAIN(int, 1024)
CHAIN(double, 256)
CHAIN(long, 16)

/* `length` multiply-adds for each two floats that are read. `in` holds two arrays of `size`. */
#define MIXED(length)                                                                              \
    KERNEL(mixed_##length, float) {                                                                \
        float sum = 0;                                                                             \
        global const float *first = in + (int)get_group_id(0) * 256 * count + ITEM;                \
        global const float *second = first + size;                                                 \
        for (int turn = 0; turn < count; turn += 2, first += 512, second += 512) {                 \
            float factor = first[0], term = second[0];                                             \
            float one = factor - term, other = first[256] - second[256];                           \
            UNROLLED for (int i = 0; i < (length); i++) {                                          \
                one = one * factor - term;                                                         \
                other = other * factor - term;                                                     \
            }                                                                                      \
            sum += one + other;                                                                    \
        }                                                                                          \
        KEEP(sum);                                                                                 \
    }
MIXED(0)
MIXED(24)
MIXED(32)
MIXED(72)
MIXED(128)
MIXED(200)
MIXED(488)
