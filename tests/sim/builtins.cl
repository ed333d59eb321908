/* The built-ins that move data or take whole vectors, against plain loops and worked examples.
 *
 * Each kernel runs as one group, and leaves in words[0] the line of an expectation that failed.
 * Then come 255 words of random inputs, and room to write in. `one` is 1, which the compiler cannot
 * know. */
// clang-format off
#define EXPECT(condition) if (!(condition)) words[0] = __LINE__;
#define KERNEL(name) kernel void name(global uint *words, uint one)
#define INPUT(T) ((global T *)(words + 32))
#define ROOM(T) ((global T *)(words + 256))
#define AT(T, vector, i) ((T *)&(vector))[i]
#define EACH(i, n) _Pragma("nounroll") for (uint i = 0; i < (n) * one; i++)
#define NEAR(a, b) (fabs((a) - (b)) <= 1e-6f * fabs(b))
#define WAIT barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

constant ushort table[] = {0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600, 0x4700, 0x4800}; /* 1 to 8 */

/* The pointer is aligned only for an element, and nothing beside the vector is written. */
#define MOVE(T, n, room) { \
    EACH(i, 2 * n + 2) room[i] = 7; \
    vstore##n(vload##n(one, INPUT(T) + 1), one, room + 1); \
    T##n back = vload##n(one, room + 1); \
    EACH(i, n) EXPECT(AT(T, back, i) == INPUT(T)[n + 1 + i] && room[n + 1 + i] == AT(T, back, i)) \
    EXPECT(room[n] == 7 && room[2 * n + 1] == 7) }
#define MOVE_HALVES(space, room, a, stride) { \
    EACH(i, 8) room[i] = 0; \
    vstore##a##_half3(vload##a##_half3(one, (constant half *)table), one, (space half *)room); \
    EACH(i, 8) EXPECT(room[i] == (i >= stride && i < stride + 3 ? table[i] : 0)) \
    EXPECT(vload##a##_half3(one, (space half *)room).z == stride + 3) }
#define SECOND_RESULTS(space, room) { \
    space float2 *real = (space float2 *)room; space int2 *whole = (space int2 *)room; \
    EXPECT(fract((float2)(one, -2.25f * one), real).y == 0.75f && real->y == -3) \
    EXPECT(remquo((float2)(one, 299 * one), (float2)-3, whole).y == -1 && whole->y == -100) }

KERNEL(spaces) {
    local long16 shared[3];
    long16 own[3];
    if (get_local_id(0) > 0)
        return;
    MOVE(char, 16, ROOM(char)) MOVE(short, 3, ((local short *)shared)) MOVE(uint, 8, ((uint *)own))
    MOVE(long, 2, ((local long *)shared)) MOVE(uchar, 4, ((uchar *)own)) MOVE(ulong, 3, ROOM(ulong))
    EXPECT(vload3(one, table).z == table[5] && vload_half(one, (constant half *)table) == 2)
    MOVE_HALVES(global, ROOM(ushort), , 3) MOVE_HALVES(global, ROOM(ushort), a, 4)
    MOVE_HALVES(local, ((local ushort *)shared), a, 4) MOVE_HALVES(private, ((ushort *)own), , 3)
    SECOND_RESULTS(global, ROOM(int)) SECOND_RESULTS(local, shared) SECOND_RESULTS(private, own)
}

#define SHUFFLE(T, U, m, n) { \
    T##m a = vload##m(0, INPUT(T)), b = vload##m(1, INPUT(T)); \
    U##n mask = vload##n(0, INPUT(U) + get_local_id(0)); \
    T##n first = shuffle(a, mask), both = shuffle2(a, b, mask); \
    EACH(i, n) EXPECT(AT(U, first, i) == INPUT(U)[AT(U, mask, i) % m] && \
                      AT(U, both, i) == INPUT(U)[AT(U, mask, i) % (2 * m)]) }
/* A vector is chosen from by its highest bits, and a scalar by any. */
#define CHOOSE(T, S, U, n) { \
    global T *in = INPUT(T) + get_local_id(0); global S *bits = (global S *)in; \
    T##n a = vload##n(0, in), b = vload##n(1, in); S##n c = vload##n(2, bits); \
    T##n chosen = select(a, b, c), same = select(a, b, as_##U##n(c)), mixed = bitselect(a, b, as_##T##n(c)); \
    uint set = 0; \
    EACH(i, n) { S mask = bits[2 * n + i]; set += mask < 0; \
        EXPECT(AT(S, chosen, i) == bits[mask < 0 ? n + i : i] && AT(S, same, i) == AT(S, chosen, i)) \
        EXPECT(AT(S, mixed, i) == (bits[i] & ~mask | bits[n + i] & mask)) } \
    EXPECT(any(c) == (set > 0) && all(c) == (set == n) && all(c | (S)(1L << 8 * sizeof(S) - 1))) \
    EXPECT(any(c.x) == (c.x < 0) && as_##S(select(a.x, b.x, (S)(c.x & 2))) == bits[c.x & 2 ? n : 0]) }

KERNEL(choices) {
    SHUFFLE(char, uchar, 16, 2) SHUFFLE(ushort, ushort, 2, 16) SHUFFLE(float, uint, 4, 8) SHUFFLE(double, ulong, 8, 4)
    CHOOSE(uchar, char, uchar, 4) CHOOSE(short, short, ushort, 2) CHOOSE(float, int, uint, 3)
    CHOOSE(double, long, ulong, 2) CHOOSE(int, int, uint, 8)
}

/* The squares of `large` and of its inverse do not fit the type. */
#define GEOMETRY(T, large) { \
    T u = one; T##4 v = (T##4)(1, 2, -2, 4) * u, w = (T##4)(3, -5, 7, 11) * u; \
    EXPECT(dot(v.y, w.y) == -10 && dot(v.xy, w.xy) == -7 && dot(v.xyz, w.xyz) == -21 && dot(v, w) == 23) \
    EXPECT(all(cross(v, w) == (T##4)(4, -13, -11, 0)) && all(cross(w.xyz, v.xyz) == (T##3)(-4, 13, 11))) \
    EACH(i, 3) { T scale = i == 0 ? 1 : i == 1 ? large : 1 / large; T##4 x = v * scale; \
        EXPECT(length(x.z) == 2 * scale && length(x.xyz) == 3 * scale && length(x) == 5 * scale) \
        EXPECT(distance(x, 3 * x) == 10 * scale && NEAR(distance(x.xy, x.zw), sqrt((T)13) * scale)) \
        EXPECT(normalize(x.z) == -1 && NEAR(normalize(x).w, 0.8f) && NEAR(normalize(x.xyz).z, -2 / 3.0f)) } \
    EXPECT(all(normalize(v * 0) == 0) && length(v * 0) == 0 && isinf(length(v * INFINITY))) \
    EXPECT(all(normalize((T##2)(u, -u * INFINITY)) == (T##2)(0, -1))) \
    EXPECT(all(isnan(normalize((T##3)(u * NAN, u, u * INFINITY))))) \
    EXPECT(all(mix(v, w, u / 4) == (T##4)(1.5f, 0.25f, 0.25f, 5.75f)) && mix(v, w, v / 4).w == 11) \
    EXPECT(all(smoothstep(-u, 3 * u, v) == (T##4)(0.5f, 0.84375f, 0, 1))) \
    EXPECT(all(step(2 * u, v) == (T##4)(0, 1, 0, 1)) && all(clamp(v, -u, u) == (T##4)(1, 1, -1, 1))) \
    EXPECT(all(ldexp(v, (int)one) == 2 * v) && all(fmax(v, u) == max(v, u)) && fmin(v, u).w == 1) }

KERNEL(geometry) {
    GEOMETRY(float, 0x1p120f) GEOMETRY(double, 0x1p1000)
    float3 v = (float3)(1, 2, -2) * one;
    EXPECT(NEAR(fast_length(v), 3.0f) && NEAR(fast_distance(v, -v), 6.0f) && NEAR(fast_normalize(v).y, 2 / 3.0f))
    EXPECT(all(fast_normalize(v * 0) == 0))
}

/* More elements than work-items go in, and out again. */
#define COPY(T, V, size, count) { \
    local V *into = (local V *)shared; \
    prefetch(INPUT(V), count); \
    event_t events[] = {async_work_group_copy(into, INPUT(V), count, 0), \
                        async_work_group_strided_copy(into + count, INPUT(V), count, 2 * one, 0)}; \
    wait_group_events(2, events); \
    events[0] = async_work_group_copy(ROOM(V), into + count, count, 0); \
    async_work_group_strided_copy(ROOM(V) + count, into, count, 3 * one, events[0]); \
    wait_group_events(1, events); \
    EACH(i, count) EXPECT(ROOM(T)[size * i] == INPUT(T)[size * 2 * i] && \
                          ROOM(T)[size * (count + 3 * i)] == INPUT(T)[size * i]) \
    WAIT }

KERNEL(copies) {
    local long16 shared[8];
    COPY(char, char, 1, 100) COPY(short, short3, 4, 45) COPY(int, float2, 2, 9) COPY(long, double16, 16, 2)
}

/* Every work-item applies its own input, in some order, and none of these depends on the order. */
#define FOLD(T, place, call, step) { \
    T want = INPUT(T)[99], a = INPUT(T)[get_local_id(0)]; \
    WAIT *place = want; WAIT call; WAIT \
    EACH(i, get_local_size(0)) { a = INPUT(T)[i]; want = step; } \
    EXPECT(*place == want) }
#define ATOMICS(T, U, place, f) \
    FOLD(T, place, f##_add(place, a), (U)want + a) FOLD(T, place, f##_sub(place, a), (U)want - a) \
    FOLD(T, place, f##_inc(place), want + 1) FOLD(T, place, f##_dec(place), want - 1) \
    FOLD(T, place, f##_min(place, a), a < want ? a : want) FOLD(T, place, f##_max(place, a), a > want ? a : want) \
    FOLD(T, place, f##_and(place, a | 0xff0), want & (a | 0xff0)) \
    FOLD(T, place, f##_or(place, a & 0xff0), want | (a & 0xff0)) FOLD(T, place, f##_xor(place, a), want ^ a) WAIT \
    if (get_local_id(0) == 0) { *place = 5; \
        EXPECT(f##_xchg(place, (T)6) == 5 && f##_cmpxchg(place, (T)5, (T)7) == 6) \
        EXPECT(f##_cmpxchg(place, (T)6, (T)8) == 6 && f##_inc(place) == 8 && *place == 9) }

KERNEL(atomics) {
    local long shared[1];
    ATOMICS(int, uint, ROOM(int), atomic) ATOMICS(uint, uint, ((local uint *)shared), atomic)
    ATOMICS(ulong, ulong, ROOM(ulong), atom) ATOMICS(long, ulong, shared, atom)
    if (get_local_id(0) == 0) {
        ROOM(float)[9] = 1.5f;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        EXPECT(atomic_xchg(ROOM(float) + 9, 2.5f) == 1.5f && ROOM(float)[9] == 2.5f)
    }
}

/* That a failure shows. */
KERNEL(fails) {
    EXPECT(one == 0)
}
