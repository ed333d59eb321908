/* What every program for a device begins with: what weir.h and the C library give shared code, and
 * what the kernels have in common. The host puts its definitions before this. Every name that the
 * kernels declare begins with weir_, to keep out of shared code's way. */
#if WEIR_DOUBLES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT OFF

#define int8_t char
#define uint8_t uchar
#define int16_t short
#define uint16_t ushort
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong
#define INT8_MIN CHAR_MIN
#define INT8_MAX CHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LONG_MIN
#define INT64_MAX LONG_MAX
#define UINT64_MAX ULONG_MAX
#define INT32_C(value) value
#define UINT32_C(value) value##U
#define INT64_C(value) value##L
#define UINT64_C(value) value##UL

#define WEIR_NONE UINT32_MAX
#define WEIR_SUMS 4
#define WEIR_STEP_ARRAYS 6

enum { WEIR_WEIGHT_IGNORE, WEIR_WEIGHT_ADD, WEIR_WEIGHT_MULTIPLY, WEIR_WEIGHT_MIN };
enum { WEIR_SUM, WEIR_MIN, WEIR_MAX, WEIR_OR, WEIR_JOIN, WEIR_BYTEWISE_MAX };
enum { WEIR_U32, WEIR_U64, WEIR_F32, WEIR_F64 };
enum { WEIR_SAME, WEIR_WEIGHT_MORE, WEIR_WEIGHT_FLAT, WEIR_ONE_MORE };
enum { WEIR_ON_EVERY_ROUND, WEIR_ON_MESSAGE, WEIR_ON_IMPROVEMENT, WEIR_ON_FIRST_MESSAGE };

#if WEIR_DOUBLES
typedef struct weir_vertex {
    uint32_t index, round;
    double out_weight, input;
    const void *parameters;
    double totals[WEIR_SUMS], sums[WEIR_SUMS];
} weir_vertex;

typedef struct weir_visit {
    uint32_t index;
    void *entries[WEIR_STEP_ARRAYS];
    const void *state;
    double sums[WEIR_SUMS], least;
} weir_visit;
#endif

/* A work item's vertices. Neighbouring items take neighbouring ones, so that loads coalesce. */
#define WEIR_EACH_VERTEX(vertex)                                                                   \
    for (uint vertex = (uint)get_global_id(0); vertex < vertices;                                  \
         vertex = add_sat(vertex, (uint)get_global_size(0)))

/* A vertex has a byte, with a bit for each set, and another for the edge step at hand: */
enum { WEIR_UNCHANGED, WEIR_CHANGED, WEIR_CLOSED };

/* Keys are integers in the order of the values that they stand for. */
static inline ulong weir_key(uint type, ulong bits) {
    ulong sign = type == WEIR_F32 ? 1UL << 31 : 1UL << 63;
    return type < WEIR_F32 ? bits : bits ^ (bits & sign ? sign | (sign - 1) : sign);
}

/* What a group found, as site_outcome on the host. */
enum { WEIR_LEAST, WEIR_LEAST_HELD, WEIR_NOT_MOST, WEIR_KEYS };
enum { WEIR_GIVEN, WEIR_MEMBERS, WEIR_HELD, WEIR_RESENT, WEIR_ARCS, WEIR_COUNTS };
typedef struct weir_outcome {
    uint highs[WEIR_KEYS], lows[WEIR_KEYS], counts[WEIR_COUNTS], padding;
    ulong sums[WEIR_SUMS];
} weir_outcome;

#define WEIR_UNROLLED(i, count) _Pragma("unroll") for (uint i = 0; i < (count); i++)

/* Writes the least of the group's keys and the totals of its counts. Not every device has atomic
 * operations on 64 bits, so the keys' halves take turns. */
static inline void weir_report(local weir_outcome *group, const ulong *keys, const uint *counts,
                               global weir_outcome *outcomes) {
    if (get_local_id(0) == 0) {
        WEIR_UNROLLED(i, WEIR_KEYS) group->highs[i] = group->lows[i] = UINT_MAX;
        WEIR_UNROLLED(i, WEIR_COUNTS) group->counts[i] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    WEIR_UNROLLED(i, WEIR_KEYS) {
        if (keys[i] != ULONG_MAX)
            atomic_min(&group->highs[i], (uint)(keys[i] >> 32));
    }
    WEIR_UNROLLED(i, WEIR_COUNTS) {
        if (counts[i] > 0)
            atomic_add(&group->counts[i], counts[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    WEIR_UNROLLED(i, WEIR_KEYS) {
        if (keys[i] != ULONG_MAX && keys[i] >> 32 == group->highs[i])
            atomic_min(&group->lows[i], (uint)keys[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    outcomes += 1 + get_group_id(0); /* the first is the edge step's */
    for (uint i = (uint)get_local_id(0); i < WEIR_COUNTS; i += WEIR_GROUP) {
        outcomes->counts[i] = group->counts[i];
        if (i < WEIR_KEYS) {
            outcomes->highs[i] = group->highs[i];
            outcomes->lows[i] = group->lows[i];
        }
    }
}
